"""The two tests of a group against the reference within a unit. Weights are frequencies."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.reading.table import Codes, Flags, Floats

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


class RankSums(NamedTuple):
    """For each unit, the share of pairs in which the group's value is over the reference's, a tie being half.

    That is Mann and Whitney's U over the number of pairs. Its `variance` is theirs, corrected for ties, and
    `robust_variance` is Brunner and Munzel's (2000), which holds where the two sides differ in spread.
    """

    share: Floats
    variance: Floats
    robust_variance: Floats


def rank_sums(values: Floats, own: Flags, weight: Floats, units: Codes, count: int) -> RankSums:
    """The rank sums of `count` units, each of which must have more than one applicant a side."""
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
    return RankSums(share, np.maximum(variance, 0), robust[0] + robust[1])
