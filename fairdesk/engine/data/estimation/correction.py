"""The corrected estimator: signed row weights under which a weighted mean is a group's own (McCartan et al. 2023).

Regress a value on the probabilities, and on those from the place alone. A group's mean is its coefficient, plus the
part of the place averaged over the group. That is linear in the values, and so is a weight for each row.
"""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.estimation.probabilities import Probabilities
from fairdesk.engine.data.table import Flags, Floats

MOST_STEPS, SETTLED = 50, 1e-7
PRIOR = 0.5
"""The precision of a normal prior on each factor's logarithm, which steadies a group that names say little of."""
FEWEST_AMONG_DECLARED = 100
"""Fewer estimated rows would add more noise to the declared ones than they could take away bias."""
FEWEST_TO_SHOW = 5
"""The sizes of the groups among fewer rows would give away an applicant's probabilities."""
MOST_DILUTED = 1e5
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
        """A line for each group. Each row's weights sum to 1, and a declared row is wholly in its group."""
        weights = self.coefficients @ _terms(rows, self.factors)
        np.copyto(weights, rows.chances, where=rows.certain)
        return rows.merged(weights)


@dataclass(frozen=True, eq=False)
class RegressionSums:
    """The cross products of the estimated rows' terms, and each class's certain rows."""

    products: Floats
    certain: Floats
    rows: int

    @classmethod
    def of(cls, rows: Probabilities, weight: Floats, factors: Floats | None) -> "RegressionSums":
        terms = _terms(rows, factors) * np.sqrt(weight * ~rows.certain)
        return cls(terms @ terms.T, rows.chances @ (weight * rows.certain), int(np.count_nonzero(~rows.certain)))

    def correction(self, factors: Floats | None, like: Probabilities) -> Correction:
        classes, products = len(self.certain), self.products
        sizes = products[:classes, :classes].sum(axis=0)
        wanted = np.hstack([np.diag(sizes), products[:classes, classes:]])
        scale = np.sqrt(np.where(np.diag(products) > 0, np.diag(products), 1))
        coefficients = (wanted / scale) @ np.linalg.pinv(products / np.outer(scale, scale), 1e-10, True) / scale
        missed = np.abs((coefficients @ products - wanted) / scale).max(axis=1)
        solved = (missed <= 1e-6 * np.abs(wanted / scale).max(axis=1)) & (sizes > 0)
        solved &= (coefficients * wanted).sum(axis=1) < MOST_DILUTED * sizes
        solved &= self.rows >= (FEWEST_AMONG_DECLARED if self.certain.sum() > sizes.sum() else FEWEST_TO_SHOW)
        # What the solved classes leave of each row goes to the others, so that totals stay exact.
        shares = sizes * ~solved if self.rows >= FEWEST_TO_SHOW else like.usual
        shares = shares if shares.any() else np.arange(classes) == sizes.argmax()
        coefficients *= solved[:, None]
        coefficients += np.outer(shares / shares.sum(), (np.arange(len(products)) < classes) - coefficients.sum(axis=0))
        spoilt = like.merged(sizes * ~solved) > MOST_SHARED_OUT * like.merged(sizes + self.certain)
        return Correction(factors, coefficients, ~spoilt)


def fit_correction(rows: Probabilities, weight: Floats) -> Correction:
    factors = fit_factors(rows, weight)
    return RegressionSums.of(rows, weight, factors).correction(factors, rows)


def fit_factors(rows: Probabilities, weight: Floats) -> Floats | None:
    """How much more often each class applies to this lender than its neighbours do, up to a constant.

    With the right factors, names and places give each class as many applicants as places alone do. That maximises
    the likelihood of the names given the places, and is found by Fisher's scoring.
    """
    if rows.by_place is None:
        return None
    weight, logs = weight * ~rows.certain, np.zeros(len(rows.chances))
    for _ in range(MOST_STEPS):
        scores = _scaled(rows.chances, np.exp(logs))
        scores -= _scaled(rows.by_place, np.exp(logs))
        gradient = scores @ weight - PRIOR * logs
        scores *= np.sqrt(weight)
        step = np.linalg.solve(scores @ scores.T + PRIOR * np.eye(len(logs)), gradient)
        logs += step / max(1, np.abs(step).max())
        if step @ gradient < SETTLED:
            break
    return np.exp(logs)


def _scaled(chances: Floats, factors: Floats) -> Floats:
    scaled = chances * factors[:, None]
    scaled /= factors @ chances
    return scaled


def _terms(rows: Probabilities, factors: Floats | None) -> Floats:
    if factors is None or rows.by_place is None:
        return rows.chances
    return np.vstack([_scaled(rows.chances, factors), _scaled(rows.by_place, factors)])
