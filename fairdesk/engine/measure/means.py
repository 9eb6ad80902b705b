"""Gaps in a mean, raw or within strata: of scores, of prices, and of approvals among like applicants."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from fairdesk.engine.data.membership import Membership
from fairdesk.engine.data.table import Codes, Floats
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.intervals import ALPHA, Z95, Estimate, normal_test


class Moments(NamedTuple):
    """For each stratum: the applicants who have a value, its mean, and the sum of squares about that mean."""

    size: Floats
    mean: Floats
    squares: Floats


def moments_by(
    values: Floats, weight: Floats, groups: Membership, strata: Codes | None = None, spread: Floats | None = None
) -> list[Moments]:
    """Each group's moments, in one stratum unless `strata` is given. Weights are frequencies.

    Where each value is itself a mean, `spread` is the variance about it.
    """
    layers = 1 if strata is None else int(strata.max(initial=0)) + 1
    filled = np.flatnonzero(~np.isnan(values))
    cells = (groups if strata is None else groups.within(strata, layers)).take(filled)
    values, weight = values[filled], weight[filled]
    counts = cells.sums(weight)
    means = cells.sums(weight * values) / np.where(counts > 0, counts, 1)
    squares = cells.squares(values, weight, means) + (0 if spread is None else cells.sums(weight * spread[filled]))
    by_group = (each.reshape(layers, -1).T.copy() for each in (counts, means, squares))
    return [Moments(*line) for line in zip(*by_group, strict=True)]


def mean_gap(first: Moments, second: Moments) -> Estimate:
    """The first mean minus the second, averaged over the strata that hold both, with Mantel and Haenszel's weights.

    The interval and test are Welch's, with each group's variance pooled within its strata.
    """
    first, second, weights = _shared(first, second)
    if not len(weights):
        return Estimate(reason=say("reason.no_like_applicants"))
    weights = weights / weights.sum()
    value = float(weights @ (first.mean - second.mean))
    freedoms = [float(np.maximum(side.size - 1, 0).sum()) for side in (first, second)]
    if min(freedoms) < 1:
        return Estimate(value, reason=say("reason.no_spread"))
    variances = [
        float(side.squares.sum() / freedom * (weights**2 / side.size).sum())
        for side, freedom in zip((first, second), freedoms, strict=True)
    ]
    error = math.sqrt(sum(variances))
    if error <= 1e-12 * max(np.abs(first.mean).max(), np.abs(second.mean).max()):
        return Estimate(value, reason=say("reason.no_spread"))
    freedom = error**4 / sum(variance**2 / each for variance, each in zip(variances, freedoms, strict=True))
    half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Estimate(value, value - half, value + half, float(2 * stdtr(freedom, -abs(value) / error)))


def standardised_gap(first: Moments, second: Moments) -> Estimate:
    """The gap in means over the pooled standard deviation (Cohen's d), with Hedges and Olkin's interval."""
    sizes = float(first.size[0]), float(second.size[0])
    freedom = sum(sizes) - 2
    spread = math.sqrt((first.squares[0] + second.squares[0]) / freedom) if freedom > 0 and all(sizes) else 0.0
    if spread <= 1e-12 * max(abs(first.mean[0]), abs(second.mean[0])):
        return Estimate(reason=say("reason.no_spread"))
    value = float(first.mean[0] - second.mean[0]) / spread
    half = Z95 * math.sqrt(1 / sizes[0] + 1 / sizes[1] + value**2 / (2 * sum(sizes)))
    return Estimate(value, value - half, value + half)


def stratified_rate_gap(first: Moments, second: Moments) -> Estimate:
    """The Mantel–Haenszel risk difference, with Sato's variance (1989) and the Cochran–Mantel–Haenszel test."""
    first, second, weights = _shared(first, second)
    if not len(weights):
        return Estimate(reason=say("reason.no_like_applicants"))
    n, m = first.size, second.size
    a, b, both = n * first.mean, m * second.mean, n + m
    excess = float(weights @ (first.mean - second.mean))
    value = excess / float(weights.sum())
    p = ((n * n * b - m * m * a + n * m * (m - n) / 2) / both**2).sum()
    q = ((a * (m - b) + b * (n - a)) / (2 * both)).sum()
    variance = float((value * p + q) / weights.sum() ** 2)
    # Where every stratum is all approved or all refused the variance is 0, and Wilson's limit for no event stands in.
    half = Z95 * math.sqrt(variance) if variance > 1e-15 else Z95**2 / (float(weights.sum()) + Z95**2)
    under_parity = float((n * m * (a + b) * (both - a - b) / (both**2 * np.maximum(both - 1, 1))).sum())
    p_value = normal_test(excess / math.sqrt(under_parity)) if under_parity > 1e-15 else 1.0
    return Estimate(value, max(-1.0, value - half), min(1.0, value + half), p_value)


def _shared(first: Moments, second: Moments) -> tuple[Moments, Moments, Floats]:
    both = (first.size > 0) & (second.size > 0)
    first, second = (Moments(*(figure[both] for figure in side)) for side in (first, second))
    return first, second, first.size * second.size / (first.size + second.size)
