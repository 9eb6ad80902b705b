"""The errors of weighted means over estimated groups. Every row counts in every group, so two groups' means covary."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.membership import Estimated, Membership
from fairdesk.engine.reading.table import Floats

MOST_DILUTED = 50
"""Where so many applicants are worth one of a declared group, a slight fault in the Census tables outweighs them."""
FEWEST_EFFECTIVE = 10


@dataclass(frozen=True, slots=True)
class CrossProducts:
    """The sums behind an estimated group's errors.

    For each group of the attribute, sums over the rows of its weight times that of this `group`, by its place. Behind a
    mean there are three: of 1, the value and its square. Where those are of residuals, the plain one of 1 comes before
    them. Means over different `rows` are independent.
    """

    group: int
    separable: bool
    sums: tuple[tuple[float, ...], ...]
    rows: str = ""
    scales: tuple[float, ...] = (1.0, 1.0)
    """The least and the most that the group's true gaps may be, as multiples of their estimates."""

    def times(self, factor: float) -> "CrossProducts":
        return replace(self, sums=tuple(tuple(factor * each for each in sums) for sums in self.sums))


class WeightedMean(NamedTuple):
    size: float
    mean: float
    products: CrossProducts

    @property
    def effective_size(self) -> float:
        """The applicants of a declared group who would give as precise a mean (Kish 1965)."""
        squares = self.products.sums[self.products.group][0]
        return self.size**2 / squares if self.products.separable and min(self.size, squares) > 0 else 0.0

    def why_not(self, group: str) -> Message | None:
        """A small group that is nearly all declared is as measurable as any declared one."""
        effective = self.effective_size
        if not effective or self.size > MOST_DILUTED * effective:
            return say("reason.inseparable", group=group)
        return say("reason.few_effective", group=group) if effective < min(FEWEST_EFFECTIVE, 0.9 * self.size) else None


def covariance(first: WeightedMean, second: WeightedMean) -> float:
    """By the sandwich formula. A mean with itself gives its variance."""
    if first.products.rows != second.products.rows or not (sums := first.products.sums[second.products.group]):
        return 0.0
    ones, values, squares = sums[-3:]
    spread = squares - (first.mean + second.mean) * values + first.mean * second.mean * ones
    return spread / (first.size * second.size)


def variance(terms: list[tuple[float, WeightedMean]]) -> float:
    """Of Σ coefficient × mean."""
    return max(0.0, sum(a * b * covariance(first, second) for a, first in terms for b, second in terms))


def gap_dilution(first: WeightedMean, second: WeightedMean) -> float:
    """The variance of the difference of two means, for rows whose variance is 1."""
    shared = (first.products.sums[second.products.group] or (0.0,))[0] / (first.size * second.size)
    return 1 / first.effective_size + 1 / second.effective_size - 2 * shared


def gap_variance(first: WeightedMean, second: WeightedMean, row_variance: float) -> float:
    """The sandwich's, or what rows of that variance would give if that is more.

    A small group's sandwich rests on the few rows that weigh most, and is too small as often as not.
    """
    return max(variance([(1.0, first), (-1.0, second)]), row_variance * gap_dilution(first, second))


def cross_products(membership: Estimated, sums: Floats, first: int = 0) -> list[CrossProducts]:
    """`sums` is groups × groups of a stratum × values, from the group `first` on. Zeros are not kept."""
    found = []
    for place, own in enumerate(sums.tolist(), first):
        group, scales = place % sums.shape[1], tuple(membership.scales[place].tolist())
        kept = tuple(tuple(each) if any(each) or other == group else () for other, each in enumerate(own))
        found.append(CrossProducts(group, bool(membership.separable[place]), kept, scales=scales))
    return found


def products_behind_means(membership: Membership, *powers: Floats) -> list[CrossProducts | None]:
    """Each group's, from the rows' weights times 1, the value and its square. A declared group has none."""
    if not isinstance(membership, Estimated):
        return [None] * membership.size
    return list(cross_products(membership, np.stack([membership.products(each) for each in powers], axis=-1)))
