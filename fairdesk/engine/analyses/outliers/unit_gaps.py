"""Each unit's gap between a group and the reference, in what the controls leave unexplained, against the others'.

It has two tests, of denials and of prices. Weights are frequencies.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr, ndtri

from fairdesk.engine.base import Check
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.stats.intervals import ALPHA
from fairdesk.engine.stats.means import Moments
from fairdesk.engine.stats.sandwich import gap_dilution
from fairdesk.engine.stats.sandwich import variance as sandwich_variance

FREQUENCIES = 49
"""Beyond these, the characteristic function of a count is under 1e-12 on the window that `count_chances` takes."""
ROWS_AT_ONCE = 10_000
MOST_APPLICANTS = 1e7
SMALLEST_TAIL = 1e-13


def count_chances(chances: Floats, copies: Floats) -> tuple[int, Floats]:
    """The Poisson-binomial distribution, from its characteristic function (Hong 2013). `copies` are whole numbers.

    Gives the lowest count of a window about the mean, at least 20 standard deviations wide, and each count's chance.
    """
    mean, spread = float(copies @ chances), math.sqrt(copies @ (chances * (1 - chances)))
    width = max(2 * (FREQUENCIES - 1), 2 * math.ceil(10 * spread))
    turns = np.exp(-2j * np.pi * np.arange(FREQUENCIES) / width) - 1
    function: NDArray[np.complex128] = np.ones(FREQUENCIES, complex)
    for start in range(0, len(chances), ROWS_AT_ONCE):
        factors, powers = 1 + chances[start : start + ROWS_AT_ONCE, None] * turns, copies[start : start + ROWS_AT_ONCE]
        factors[powers != 1] **= powers[powers != 1, None]
        function *= factors.prod(axis=0)
    lowest = max(0, round(mean) - width // 2)
    return lowest, np.maximum(np.fft.irfft(function, width)[(lowest + np.arange(width)) % width], 0)


def denial_tails(chances: Floats, denied: Flags, own: Flags, weight: Floats) -> tuple[float, float]:
    """The chances that the group has so few of a unit's denials, and so many, given their total.

    Only the rows' relative odds count, but the `chances` must add up to about that total for the tails to be precise.
    """
    copies = _whole(weight, chances, 2 * own + denied)
    seen, total = round(float(copies @ (denied & own))), round(float(copies @ denied))
    (lowest, of_group), (other_lowest, of_reference) = (count_chances(chances[at], copies[at]) for at in (own, ~own))
    counts = lowest + np.arange(len(of_group))
    rest = total - counts - other_lowest
    joint = of_group * np.where((rest >= 0) & (rest < len(of_reference)), of_reference.take(rest, mode="clip"), 0)
    if not joint.sum() > SMALLEST_TAIL:
        return 1.0, 1.0
    few, many = (max(SMALLEST_TAIL, float(joint[at].sum() / joint.sum())) for at in (counts <= seen, counts >= seen))
    return few, many


def _whole(weight: Floats, chances: Floats, kinds: Codes) -> Floats:
    """The weights as whole applicants, rounded so as to keep each kind's total."""
    weight = weight * min(1.0, MOST_APPLICANTS / weight.sum())
    if not (weight % 1).any():
        return weight
    copies = np.empty(len(weight))
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        rows = rows[np.argsort(chances[rows])]
        copies[rows] = np.diff(np.round(np.cumsum(weight[rows])), prepend=0)
    return copies


def rank_sums(values: Floats, own: Flags, weight: Floats, units: Codes, count: int) -> tuple[Floats, Floats, Floats]:
    """For each unit, the share of pairs in which the group's value is over the reference's, and two variances of it.

    That is Mann and Whitney's U over the number of pairs, a tie being half. The first variance is theirs, corrected for
    ties. The second is Brunner and Munzel's (2000), which holds where the two sides differ in spread.
    Each of the `count` units must have more than one applicant a side.
    """
    order = np.lexsort((values, units))
    values, own, weight, units = values[order], own[order], weight[order], units[order]
    starts = np.flatnonzero(np.append(True, (np.diff(values) != 0) | (np.diff(units) != 0)))
    units = units[starts]

    def sums(each: Floats) -> Floats:
        return np.bincount(units, each, count).astype(float)

    tied = [np.add.reduceat(weight * side, starts) for side in (own, ~own)]
    sizes = [sums(each) for each in tied]
    below = [
        (np.cumsum(each) - each / 2 - (np.cumsum(size) - size)[units]) / size[units]
        for each, size in zip(tied, sizes, strict=True)
    ]
    share, both = sums(tied[0] * below[1]) / sizes[0], sizes[0] + sizes[1]
    ties = tied[0] + tied[1]
    variance = (both + 1 - sums(ties**3 - ties) / (both * (both - 1))) / (12 * sizes[0] * sizes[1])
    robust = [
        sums(each * (placed - mean[units]) ** 2) / (size * (size - 1))
        for each, placed, mean, size in zip(tied, below[::-1], (share, 1 - share), sizes, strict=True)
    ]
    return share, np.maximum(variance, 0), robust[0] + robust[1]


FEWEST_A_SIDE = 10
FAR = 3.0
"""A unit so many errors from the rest is left out of what others are compared with; one too small to test, twice."""
LEAST_CHANCE = 0.002
TINY = 1e-12


@dataclass(eq=False)
class UnitRows:
    """The rows of a group (`own`) and of the reference, in `count` units that each have both."""

    units: Codes
    count: int
    own: Flags
    weight: Floats
    values: Floats
    expected: Floats

    def __post_init__(self) -> None:
        self.cells: Codes = self.units + self.count * self.own
        self.sizes = self.sums(np.ones(len(self.units)))
        self.tested: Flags = self.sizes.min(axis=0) >= FEWEST_A_SIDE - 1e-9
        self.information: Floats = 1 / (1 / self.sizes).sum(axis=0)
        """One over the variance of a unit's gap, for rows whose variance is 1."""

    def sums(self, values: Floats) -> Floats:
        """The weighted sums by unit: the reference's in the first line, and the group's in the second."""
        return np.bincount(self.cells, self.weight * values, 2 * self.count).reshape(2, -1).astype(float)


class UnitGaps(NamedTuple):
    """The gaps of all the units, by unit.

    `p_value` is NaN for one that is too small to test, or that has no others to be compared with. `others` is the other
    units' gap, `excess_error` the error of the difference from it, and `row_variance` the variance of one row about
    what is expected.
    """

    gap: Floats
    error: Floats
    others: Floats
    excess_error: Floats
    p_value: Floats
    overall: float
    row_variance: float


def unit_gaps(rows: UnitRows, binary: bool, check: Check = lambda: None) -> UnitGaps:
    """Each unit's gap and its test. An error is the larger of the unit's own and the one that its size suggests.

    The tests go by odds or by ranks. Where the plain difference in gaps does not bear one out at 5%, its p-value is
    that difference's: prices on a few steps of a rate sheet, for one, can differ in rank and in nothing else.
    """
    residuals = rows.values - rows.expected
    means = rows.sums(residuals) / rows.sizes
    gap, squares = means[1] - means[0], rows.sums((residuals - means.ravel()[rows.cells]) ** 2)
    freedom = np.maximum(rows.sizes - 1, 0)
    if binary:
        kept, z = _denial_test(rows, check)
    else:
        kept = _usual_units(gap, rows.information, rows.tested, (squares.sum(axis=0), freedom.sum(axis=0)))
    row_variance = float(squares[:, kept].sum() / max(freedom[:, kept].sum(), 1))
    own = (squares / np.maximum(freedom, 1) / rows.sizes).sum(axis=0)
    variance = np.maximum(own, row_variance / rows.information)
    overall = float(np.average(gap[kept], weights=rows.information[kept]))
    others, others_variance = _others(gap, variance, rows.information, kept)
    if not binary:
        z = _price_test(rows, residuals, kept, overall)
    excess_error = np.sqrt(variance + others_variance)
    plain = (gap - others) / np.maximum(excess_error, TINY * max(np.abs(rows.values).max(), TINY) * 1e3)
    p_value, plain_p = 2 * ndtr(-np.abs(z)), 2 * ndtr(-np.abs(plain))
    p_value = np.where(z * plain < 0, 1.0, np.where(plain_p < ALPHA, p_value, np.maximum(p_value, plain_p)))
    p_value[~rows.tested | np.isnan(others)] = np.nan
    return UnitGaps(gap, np.sqrt(variance), others, excess_error, p_value, overall, row_variance)


def estimated_unit_gaps(units: list[tuple[Moments, Moments]]) -> tuple[UnitGaps, Floats]:
    """The units' gaps and information, by a normal test on their residuals in the group and the reference."""
    gap = np.array([own.mean - other.mean for own, other in units])
    sandwich = np.array([sandwich_variance([(1.0, own.weighted), (-1.0, other.weighted)]) for own, other in units])
    information = 1 / np.array([gap_dilution(own.weighted, other.weighted) for own, other in units])
    row_variance = max(float(sandwich @ information**2 / information.sum()), TINY)
    variance = np.maximum(sandwich, row_variance / information)
    kept = _usual_units(gap, 1 / variance, np.ones(len(gap), bool))
    others, others_variance = _others(gap, variance, information, kept)
    excess_error, overall = np.sqrt(variance + others_variance), np.average(gap[kept], weights=information[kept])
    p_value = 2 * ndtr(-np.abs(gap - others) / excess_error)
    return UnitGaps(gap, np.sqrt(variance), others, excess_error, p_value, float(overall), row_variance), information


def _rest(values: Floats, kept: Flags) -> Floats:
    """Each unit's sum over the other kept units."""
    return np.asarray(values[kept].sum() - values * kept)


def _others(values: Floats, variance: Floats, weights: Floats, kept: Flags) -> tuple[Floats, Floats]:
    """Each unit's weighted mean of the other kept units' values, and its variance. NaN if there are none."""
    total = np.where(kept.sum() > kept, _rest(weights, kept), np.nan)
    return _rest(weights * values, kept) / total, np.maximum(_rest(weights**2 * variance, kept), 0) / total**2


def _usual_units(gap: Floats, information: Floats, tested: Flags, noise: tuple[Floats, Floats] | None = None) -> Flags:
    """The units that others are compared with. Those far from the rest are left out, the farthest first.

    Otherwise one large unit would pull the lender-wide gap its way, and make outliers of all who are unlike it.
    `noise` is each unit's sum of squares and degrees of freedom, where a row's variance is not 1.
    """
    kept, far = np.ones(len(gap), bool), np.where(tested, FAR, 2 * FAR)
    while kept.sum() > 1:
        scale = noise[0][kept].sum() / max(noise[1][kept].sum(), 1) if noise else 1.0
        others, variance = _others(gap, 1 / information, information, kept)
        distance = np.abs(gap - others) * kept / np.sqrt(1 / information + variance) / far
        if not distance.max() > np.sqrt(scale) + TINY * np.abs(gap).max():
            break
        # Of the last two, each is as far as the other: the one nearer parity stays.
        kept[np.argmax(np.abs(gap) * kept if kept.sum() == 2 else distance)] = False
    return kept


def _price_test(rows: UnitRows, residuals: Floats, kept: Flags, overall: float) -> Floats:
    """The rank-sum test once the lender-wide gap is taken off, about the other units' rank sums, as a normal deviate.

    Theirs is the even share of pairs unless the two groups' prices differ in shape, or are often tied.
    """
    z, ranked = np.zeros(rows.count), np.asarray(rows.sizes.min(axis=0) > 1)
    at = ranked[rows.units]
    # Rounded, so that prices which are equal stay tied.
    step = TINY * 1e3 * max(np.abs(rows.values).max(), TINY)
    shifted = np.round(residuals[at] / step) - round(overall / step) * rows.own[at]
    places = (np.cumsum(ranked) - 1)[rows.units[at]]
    share, plain, robust = rank_sums(shifted, rows.own[at], rows.weight[at], places, int(ranked.sum()))
    variance = np.maximum(plain, robust)
    others, others_variance = _others(share, variance, rows.information[ranked], kept[ranked])
    z[ranked] = np.nan_to_num((share - others) / np.sqrt(np.maximum(variance + others_variance, TINY**2)))
    return z


def _denial_test(rows: UnitRows, check: Check) -> tuple[Flags, Floats]:
    """The usual units, and the exact test at their odds ratio as a normal deviate, shrunk for that ratio's error."""
    fitted, denied = np.clip(rows.expected, LEAST_CHANCE, 1 - LEAST_CHANCE), rows.values > 0.5
    # Mantel and Haenszel's odds ratio, on the fitted odds. Unlike a regression's, it is right for tiny units.
    hits, misses = rows.sums(denied * (1 - fitted)), rows.sums(~denied * fitted)
    spread = rows.sums(fitted * (1 - fitted)).sum(axis=0)
    against, in_favour = hits[1] * misses[0] / spread, hits[0] * misses[1] / spread
    start = np.log((against.sum() + 0.1) / (in_favour.sum() + 0.1))
    chances = _at_unit_totals(rows, logit(fitted) + start * rows.own, denied)
    information = 1 / (1 / np.maximum(rows.sums(chances * (1 - chances)), TINY)).sum(axis=0)
    varies = ((total := rows.sums(denied.astype(float)).sum(axis=0)) > 0) & (total < rows.sizes.sum(axis=0) - 1e-9)
    kept = _usual_units((start + rows.sums(denied - chances)[1] / information) * varies, information, rows.tested)
    ratios = np.log((_rest(against, kept) + 0.1) / (_rest(in_favour, kept) + 0.1))
    chances = _at_unit_totals(rows, logit(fitted) + ratios[rows.units] * rows.own, denied)
    z, order = np.zeros(rows.count), np.argsort(rows.units, kind="stable")
    ends = np.searchsorted(rows.units[order], np.arange(rows.count + 1))
    for unit in np.flatnonzero(rows.tested & varies):
        check()
        at = order[ends[unit] : ends[unit + 1]]
        few, many = denial_tails(chances[at], denied[at], rows.own[at], rows.weight[at])
        z[unit] = ndtri(min(few, 0.5)) if few < many else -ndtri(min(many, 0.5))
    rest = np.maximum(_rest(information, kept), 0)
    return kept, z * np.sqrt(rest / (rest + information))


def _at_unit_totals(rows: UnitRows, log_odds: Floats, denied: Flags) -> Floats:
    """The rows' chances, with each unit's odds scaled so that they add up to its denials."""
    totals, shifts = rows.sums(denied.astype(float)).sum(axis=0), np.zeros(rows.count)
    varies = (totals > 0) & (totals < rows.sizes.sum(axis=0) - 1e-9)
    for turn in range(100):
        chances = expit(log_odds + shifts[rows.units])
        missing = (totals - rows.sums(chances).sum(axis=0)) * varies
        variance = np.maximum(rows.sums(chances * (1 - chances)).sum(axis=0), TINY)
        if (missing**2 < 1e-4 * variance).all():
            break
        shifts += np.clip(missing / variance, -(most := 2 * 0.9**turn), most)
    return np.where(varies[rows.units], chances, denied)
