"""Group membership: the weight that each group puts on each row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairdesk.engine.reading.table import Codes, Flags, Floats


@dataclass(frozen=True, eq=False)
class Declared:
    """A membership that is known.

    Each row is wholly in the group of its label, so a sum by group is one pass over the rows.
    """

    labels: Codes
    size: int

    def weights(self, group: int) -> Floats:
        return np.asarray(self.labels == group, float)

    def sums(self, values: Floats) -> Floats:
        """Σ weight × value, for each group."""
        return np.bincount(self.labels, values, self.size).astype(float)

    def squares(self, values: Floats, weight: Floats, means: Floats) -> Floats:
        """Each group's weighted sum of squares about its own mean."""
        return self.sums(weight * (values - means[self.labels]) ** 2)

    def members(self, order: Codes) -> Iterator[tuple[Codes, float]]:
        """Each group's rows, in that order, with their weights."""
        order = order[np.argsort(self.labels[order], kind="stable")]
        return ((rows, 1.0) for rows in np.split(order, np.cumsum(np.bincount(self.labels, minlength=self.size))[:-1]))

    def within(self, strata: Codes, count: int) -> "Declared":
        """The groups of the first of `count` strata, then those of the second, and so on."""
        return Declared(strata.astype(np.intp) * self.size + self.labels, count * self.size)

    def take(self, rows: Codes) -> "Declared":
        return Declared(self.labels[rows], self.size)


@dataclass(frozen=True, eq=False)
class Estimated:
    """Signed weights: `matrix` has a line for each group. Where there are several `strata`, each has those groups.

    `separable` marks, among all `size` of them, the groups whose weights are unbiased. `scales` has, for each, the
    least and the most that a true gap may be, as multiples of its estimate. `chances` are the probabilities that the
    weights were fitted to, as long as each stratum has the very rows of its fit.
    """

    matrix: Floats
    separable: Flags
    scales: Floats
    strata: Declared
    chances: Floats | None = None

    @classmethod
    def of(cls, matrix: Floats) -> "Estimated":
        return cls(matrix, np.ones(len(matrix), bool), np.ones((len(matrix), 2)), one_group(matrix.shape[1]))

    @property
    def size(self) -> int:
        return len(self.separable)

    def weights(self, group: int) -> Floats:
        stratum, line = divmod(group, len(self.matrix))
        return np.asarray(self.matrix[line] * self.strata.weights(stratum))

    def sums(self, values: Floats) -> Floats:
        return np.concatenate([matrix @ values[rows] for rows, matrix in self._by_stratum])

    def products(self, values: Floats) -> Floats:
        """Σ value × the weights of two groups: a line for each group, and a column for each group of its stratum."""
        return np.concatenate([(matrix * values[rows]) @ matrix.T for rows, matrix in self._by_stratum])

    def products_of(self, rows: Codes, values: Floats) -> Floats:
        """The same over a few rows of one stratum, for each line of `values`: groups × groups × lines."""
        matrix = self.matrix.take(rows, axis=1)
        return np.moveaxis((matrix * values[:, None]) @ matrix.T, 0, -1)

    def residuals(self, values: Floats, weight: Floats) -> Floats:
        """What the `chances` leave of each line of `values`. Only that varies in a sum with weights fitted to them."""
        left = values.copy()
        if self.chances is not None:
            for rows, _ in self._by_stratum:
                weighted = (own := self.chances[:, rows]) * weight[rows]
                left[:, rows] -= np.linalg.lstsq(weighted @ own.T, weighted @ values[:, rows].T)[0].T @ own
        return left

    def squares(self, values: Floats, weight: Floats, means: Floats) -> Floats:
        return np.asarray(self.sums(weight * values**2) - means**2 * self.sums(weight))

    def members(self, order: Codes) -> Iterator[tuple[Codes, Floats]]:
        return ((rows, line[rows]) for rows, _ in self.strata.members(order) for line in self.matrix)

    def within(self, strata: Codes, count: int) -> "Estimated":
        separable, scales = np.tile(self.separable, count), np.tile(self.scales, (count, 1))
        return Estimated(self.matrix, separable, scales, self.strata.within(strata, count))

    def take(self, rows: Codes) -> "Estimated":
        return Estimated(self.matrix.take(rows, axis=1), self.separable, self.scales, self.strata.take(rows))

    @cached_property
    def _by_stratum(self) -> list[tuple[Codes | slice, Floats]]:
        if self.strata.size == 1:
            return [(slice(None), self.matrix)]
        strata = self.strata.members(np.arange(len(self.matrix[0])))
        return [(rows, self.matrix.take(rows, axis=1)) for rows, _ in strata]


Membership = Declared | Estimated
"""The rows' weights in `size` groups. Every count, rate and mean by group is a sum with these weights."""


def one_group(rows: int) -> Declared:
    return Declared(np.zeros(rows, np.int8), 1)


def sums_within(membership: Membership, values: Floats, strata: int) -> Floats:
    """The sums of a `within` membership, as a groups × strata matrix."""
    return membership.sums(values).reshape(strata, -1).T.copy()
