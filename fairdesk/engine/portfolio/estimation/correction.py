"""The corrected estimator: signed row weights under which a weighted mean is a group's own (McCartan et al. 2023).

Regress a value on the probabilities, and on those from the place alone. A group's mean is its coefficient, plus the
part of the place averaged over the group. That is linear in the values, and so is a weight for each row.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from fairdesk.engine.portfolio.estimation.probabilities import Probabilities
from fairdesk.engine.reading.table import Flags, Floats

MOST_STEPS, SETTLED, BY_CHANCE = 50, 1e-9, 0.01
PRIOR = 0.5
"""The precision of a normal prior on each factor's logarithm, which steadies a group that names say little of."""
UNSETTLED_ODDS, STRETCH = (0.3, 1.5), 0.25
"""The range of an unknown mix, as multiples of the neighbours' odds; and how much less real names may tell than the
tables say. docs/estimation.md says how they were set."""
LEAST_SHOWN, SHARPER = 0.1, 0.05
"""The least that a segment is taken to show of its true gap; and how much more names may tell than the tables say."""
FEWEST_AMONG_DECLARED = 100
"""Fewer estimated rows would add more noise to the declared ones than they could take away bias."""
FEWEST_TO_SHOW = 5
"""The sizes of the groups among fewer rows would give away an applicant's probabilities."""
MOST_INFLATED = 1e5
"""Of a class's variance. Beyond it, its weights would lose their digits."""
MOST_SHARED_OUT = 0.1
"""Rows whose groups cannot be told apart are shared out evenly, and spoil a group of which they are more."""


@dataclass(frozen=True, eq=False)
class Correction:
    """The estimator, fitted to one population. `coefficients` has a line for each class and a column for each term.

    `separable` marks the groups for which it is unbiased.
    """

    factors: Floats | None
    coefficients: Floats
    separable: Flags

    def weights(self, rows: Probabilities) -> Floats:
        """The rows' weights, a line for each group. Each row's sum to 1, and a declared row is wholly in its group."""
        weights = self.coefficients @ _terms(rows, self.factors)
        np.copyto(weights, rows.chances, where=rows.certain)
        return rows.merged(weights)

    def chances(self, rows: Probabilities) -> Floats:
        """The rows' probabilities of each class, at this lender's mix."""
        return _terms(rows, self.factors)[: len(rows.chances)]

    def scales(self, rows: Probabilities, weights: Floats, weight: Floats) -> Floats:
        """For each group, the least and the most that its true gap from the first may be, as multiples of its estimate.

        If the applicants were of another mix, a gap of 1 would show in the `weights` as one over such a multiple.
        """
        scales = np.ones((rows.size, 2))
        if not rows.doubt:
            return scales
        weighted, chances = weights * weight, self.chances(rows)
        sizes = np.maximum(weighted.sum(axis=1), 1e-9)
        for odds in UNSETTLED_ODDS if rows.doubt.unsettled.any() else ():
            other = rows.merged(_scale(chances * np.where(rows.doubt.unsettled, odds, 1)[:, None]))
            shown = weighted @ other.T / sizes[:, None]
            scale = 1 / np.clip(np.append(1, (np.diag(shown) - shown[0])[1:]), *np.sort(UNSETTLED_ODDS))
            scales = np.column_stack([np.minimum(scales[:, 0], scale), np.maximum(scales[:, 1], scale)])
        estimated, errors = np.clip(weighted @ ~rows.certain / sizes, 0, 1), np.zeros(rows.size)
        np.maximum.at(errors, rows.groups, 2 * rows.doubt.errors)
        scales *= np.column_stack([1 / (1 + errors * estimated), 1 + np.hypot(STRETCH, errors) * estimated])
        if rows.doubt.odds is None:
            return scales
        # White applicants are taken for a group as often as ever, and so are more of it where it is rarer beside them.
        counts = _scale(rows.chances * rows.doubt.odds[:, None]) @ (weight * ~rows.certain)
        rarer = rows.merged(rows.usual) / np.maximum(rows.merged(counts), 1e-9)
        rarer = np.maximum(rarer / max(rarer[rows.groups[rows.doubt.unsettled.argmin()]], 1e-9), 1)[:, None]
        shown = 1 - (1 - 1 / scales) * rarer + (rarer - 1) * np.outer(estimated, [SHARPER, 0])
        return np.asarray(1 / np.clip(shown, LEAST_SHOWN, 1 / LEAST_SHOWN))


@dataclass(frozen=True, eq=False)
class WholeFile:
    """All the applicants. Names cannot tell their mix, but do tell how a segment's differs from it."""

    rows: Probabilities
    weight: Floats

    def segment(self, rows: Probabilities, weight: Floats) -> Probabilities:
        """Some of the rows, with their own odds if those differ from the file's beyond chance."""
        if not (doubt := rows.doubt):
            return rows
        usual, factors = self._mix
        rows, least = replace(rows, usual=usual), float(chdtri(len(usual) - 1, BY_CHANCE))
        odds = _fit_factors(rows, weight * ~rows.certain, np.eye(len(usual)), factors, least)
        return replace(rows, doubt=replace(doubt, odds=odds))

    @cached_property
    def _mix(self) -> tuple[Floats, Floats]:
        """The estimated rows' mean probabilities, and the factors that their names would give every class."""
        weight, ones = self.weight * ~self.rows.certain, np.ones(len(self.rows.chances))
        usual = self.rows.chances @ weight / weight.sum() if weight.any() else self.rows.usual
        return usual, _fit_factors(replace(self.rows, usual=usual), weight, np.diag(ones), ones)


def fit_correction(rows: Probabilities, weight: Floats) -> Correction:
    estimated, factors = weight * ~rows.certain, None
    if rows.by_place is not None:
        # The rows with no place start from the nation's mix, which is no lender's, so names must settle all of theirs.
        every = np.eye(len(rows.chances))
        settled = rows.doubt.settled if rows.doubt else every
        of_unplaced = every if rows.doubt and rows.doubt.unsettled.any() else settled
        kinds = (~rows.unplaced, settled), (rows.unplaced, of_unplaced)
        odds = rows.doubt.odds if rows.doubt and rows.doubt.odds is not None else np.ones(len(every))
        factors = odds * [_fit_factors(rows, estimated * x, own, odds) for x, own in kinds]
    terms = _terms(rows, factors) * np.sqrt(estimated)
    products, classes, count = terms @ terms.T, len(rows.chances), np.count_nonzero(~rows.certain)
    sizes, certain = products[:classes, :classes].sum(axis=0), rows.chances @ (weight - estimated)
    coefficients, solved = _solve(products, sizes)
    solved &= count >= (FEWEST_AMONG_DECLARED if certain.sum() > sizes.sum() else FEWEST_TO_SHOW)
    # What the solved classes leave of each row goes to the others, so that totals stay exact.
    shares = sizes * ~solved if count >= FEWEST_TO_SHOW else rows.usual
    shares = shares if shares.any() else np.arange(classes) == sizes.argmax()
    coefficients *= solved[:, None]
    coefficients += np.outer(shares / shares.sum(), (np.arange(len(products)) < classes) - coefficients.sum(axis=0))
    spoilt = rows.merged(sizes * ~solved) > MOST_SHARED_OUT * rows.merged(sizes + certain)
    return Correction(factors, coefficients, ~spoilt)


def _solve(products: Floats, sizes: Floats) -> tuple[Floats, Flags]:
    """Each class's coefficients, and whether the terms can tell it from the others, from their cross products."""
    wanted = np.hstack([np.diag(sizes), products[: len(sizes), len(sizes) :]])
    scale = np.sqrt(np.where(np.diag(products) > 0, np.diag(products), 1))
    coefficients = (wanted / scale) @ np.linalg.pinv(products / np.outer(scale, scale), 1e-10, True) / scale
    missed = np.abs((coefficients @ products - wanted) / scale).max(axis=1)
    solved = (missed <= 1e-6 * np.abs(wanted / scale).max(axis=1)) & (sizes > 0)
    return coefficients, solved & ((coefficients * wanted).sum(axis=1) < MOST_INFLATED * sizes)


def _fit_factors(rows: Probabilities, weight: Floats, fitted: Floats, start: Floats, least: float = 0) -> Floats:
    """How much more often each class applies to this lender than its neighbours do, over `start` and up to a constant.

    With the right factors, names and places give each class as many applicants as places alone do. That maximises
    the likelihood of the names given the places, and is found by Fisher's scoring. `fitted` has a column for each
    factor, with the classes that it multiplies. They stay at 1 if the score test's statistic is under `least`.
    """
    chances, by_place = rows.chances, rows.from_place
    if 2 * len(at := np.flatnonzero(weight)) < len(weight):
        chances, by_place, weight = chances[:, at], by_place[:, at], weight[at]
    logs = np.zeros(fitted.shape[1])
    for _ in range(MOST_STEPS if len(logs) else 0):
        factors = (start * np.exp(fitted @ logs))[:, None]
        scores = fitted.T @ (_scale(chances * factors) - _scale(by_place * factors))
        gradient = scores @ weight - PRIOR * logs
        scores *= np.sqrt(weight)
        step = np.linalg.solve(scores @ scores.T + PRIOR * np.eye(len(logs)), gradient)
        if step @ gradient < max(SETTLED, least * (not logs.any())):
            break
        logs += step / max(1, np.abs(step).max())
    return np.asarray(np.exp(fitted @ logs))


def _scale(chances: Floats) -> Floats:
    """Scale the chances in place, to a sum of 1 in each row."""
    chances /= chances.sum(axis=0)
    return chances


def _terms(rows: Probabilities, factors: Floats | None) -> Floats:
    if factors is None or rows.by_place is None:
        return rows.chances
    terms = np.vstack([rows.chances, rows.by_place])
    for half in np.split(terms, 2):
        half *= factors[0][:, None]
        half[:, rows.unplaced] *= (factors[1] / factors[0])[:, None]
        _scale(half)
    return terms
