"""Gaps in a mean: of scores, and of prices."""

import math
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.membership import Estimated, Membership
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.intervals import Z95, Estimate, normal_estimate, normal_test, student_estimate
from fairdesk.engine.stats.sandwich import CrossProducts, WeightedMean, gap_variance, products_behind_means


class Moments(NamedTuple):
    """The applicants who have a value, its mean, and the sum of squares about that mean."""

    size: float
    mean: float
    squares: float
    products: CrossProducts | None = None

    @property
    def weighted(self) -> WeightedMean:
        assert self.products
        return WeightedMean(self.size, self.mean, self.products)

    def why_not(self, group: str) -> Message | None:
        """Why an estimated group's mean is no figure."""
        return self.weighted.why_not(group) if self.products else None


def moments_by(values: Floats, weight: Floats, groups: Membership, spread: Floats | None = None) -> list[Moments]:
    """Each group's moments. Weights are frequencies.

    Where each value is itself a mean, `spread` is the variance about it.
    """
    filled = ~np.isnan(values)
    values, counted = np.where(filled, values, 0), weight * filled
    within = np.zeros(len(values)) if spread is None else np.where(filled, weight * spread, 0)
    counts = groups.sums(counted)
    means = groups.sums(counted * values) / np.where(counts > 0, counts, 1)
    squares = groups.squares(values, counted, means) + groups.sums(within)
    powers = []
    if isinstance(groups, Estimated):
        one, value = groups.residuals(np.vstack([filled, values]), weight)
        powers = [counted, weight * one**2, weight * one * value, weight * value**2 + within]
    products = products_behind_means(groups, *powers)
    return list(map(Moments, counts.tolist(), means.tolist(), squares.tolist(), products))


def mean_gap(first: Moments, second: Moments) -> Estimate:
    """The first mean minus the second, with Welch's interval and test, or the sandwich's."""
    if not (first.size and second.size):
        return Estimate(reason=say("reason.no_spread"))
    value, freedoms = first.mean - second.mean, (first.size - 1, second.size - 1)
    if first.products:
        if (error := _sandwich_error(first, second)) <= 1e-7 * max(abs(first.mean), abs(second.mean)):
            return Estimate(value, reason=say("reason.no_spread"))
        return Estimate(value, value - Z95 * error, value + Z95 * error, normal_test(value / error))
    if min(freedoms) < 1:
        return Estimate(value, reason=say("reason.no_spread"))
    variances = [side.squares / (side.size - 1) / side.size for side in (first, second)]
    error = math.sqrt(sum(variances))
    if error <= 1e-12 * max(abs(first.mean), abs(second.mean)):
        return Estimate(value, reason=say("reason.no_spread"))
    freedom = error**4 / sum(variance**2 / each for variance, each in zip(variances, freedoms, strict=True))
    return student_estimate(value, error, freedom)


def standardised_gap(first: Moments, second: Moments) -> Estimate:
    """The gap in means over the pooled standard deviation (Cohen's d), with Hedges and Olkin's interval."""
    sizes = first.size, second.size
    freedom = sum(sizes) - 2
    spread = math.sqrt(max(0.0, first.squares + second.squares) / freedom) if freedom > 0 and all(sizes) else 0.0
    if spread <= 1e-12 * max(abs(first.mean), abs(second.mean)):
        return Estimate(reason=say("reason.no_spread"))
    value = (first.mean - second.mean) / spread
    of_gap = (_sandwich_error(first, second) / spread) ** 2 if first.products else 1 / sizes[0] + 1 / sizes[1]
    return normal_estimate(value, math.sqrt(of_gap + value**2 / (2 * sum(sizes))))


def _sandwich_error(first: Moments, second: Moments) -> float:
    pooled = (first.squares + second.squares) / (first.size + second.size)
    return math.sqrt(gap_variance(first.weighted, second.weighted, pooled))
