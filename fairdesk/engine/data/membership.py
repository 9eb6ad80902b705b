"""Group membership: the weight that each group puts on each row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fairdesk.engine.data.table import Codes, Floats


class Membership(Protocol):
    """The rows' weights in `size` groups. Every count, rate and mean by group is a sum with these weights."""

    @property
    def size(self) -> int: ...

    @property
    def labels(self) -> Codes:
        """One group per row, where weights cannot be used: sampling and training labels."""

    def weights(self, group: int) -> Floats: ...

    def sums(self, values: Floats) -> Floats:
        """Σ weight × value, for each group."""

    def squares(self, values: Floats, weight: Floats, means: Floats) -> Floats:
        """Each group's weighted sum of squares about its own mean."""

    def members(self, order: Codes) -> Iterator[tuple[Codes, Floats | float]]:
        """Each group's rows, in that order, with their weights."""

    def within(self, strata: Codes, count: int) -> "Membership":
        """The groups of the first of `count` strata, then those of the second, and so on."""

    def take(self, rows: Codes) -> "Membership": ...


@dataclass(frozen=True, eq=False)
class Declared:
    """Each row is wholly in the group of its label, so a sum by group is one pass over the rows."""

    labels: Codes
    size: int

    def weights(self, group: int) -> Floats:
        return np.asarray(self.labels == group, float)

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.labels, values, self.size).astype(float)

    def squares(self, values: Floats, weight: Floats, means: Floats) -> Floats:
        return self.sums(weight * (values - means[self.labels]) ** 2)

    def members(self, order: Codes) -> Iterator[tuple[Codes, float]]:
        order = order[np.argsort(self.labels[order], kind="stable")]
        return ((rows, 1.0) for rows in np.split(order, np.cumsum(np.bincount(self.labels, minlength=self.size))[:-1]))

    def within(self, strata: Codes, count: int) -> "Declared":
        return Declared(strata.astype(np.intp) * self.size + self.labels, count * self.size)

    def take(self, rows: Codes) -> "Declared":
        return Declared(self.labels[rows], self.size)


def one_group(rows: int) -> Declared:
    return Declared(np.zeros(rows, np.int8), 1)


def sums_within(membership: Membership, values: Floats, strata: int) -> Floats:
    """The sums of a `within` membership, as a groups × strata matrix."""
    return membership.sums(values).reshape(strata, -1).T.copy()
