"""Each row's chances of being in each group: estimated, declared, or those of an intersection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from fairdesk.engine.reading.table import Codes, Flags, Floats

LIKELY = 0.8
"""Above this probability, a row is taken to be in a group where weights cannot serve."""


@dataclass(frozen=True, eq=False)
class Doubt:
    """What is in doubt of a race that is estimated from names.

    `settled` has a line for each class, and a column for each factor of the lender's mix that names can settle.
    `unsettled` marks the classes whose share of the applicants is not known. `errors` is the relative error
    that each class's gaps get from a correction on few declared rows. In a segment, `odds` are each class's, over its
    odds in the whole file.
    """

    settled: Floats
    unsettled: Flags
    errors: Floats
    odds: Floats | None = None


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Each row's probability of each group.

    `chances` has a line for each class and a column for each row, which sums to 1. `by_place` has the same from the
    place alone, where that is known. A `certain` row was declared, or nothing is known of it. An `unplaced` row has no
    place to go by. Each class belongs to one of `size` groups, as `groups` says: an intersection has several unknown
    classes. `usual` is the mean of the file's estimated rows. Where the mix of applicants is known, and they have been
    brought into line with it, `uncorrected` has the chances as the tables give them.
    """

    chances: Floats
    by_place: Floats | None
    certain: Flags
    unplaced: Flags
    groups: Codes
    size: int
    usual: Floats
    doubt: Doubt | None = None
    uncorrected: Floats | None = None

    @classmethod
    def of(cls, chances: Floats, by_place: Floats | None, certain: Flags, unplaced: Flags) -> "Probabilities":
        usual = chances @ ~certain / max(1, int(np.count_nonzero(~certain)))
        return cls(chances, by_place, certain, unplaced, np.arange(len(chances)), len(chances), usual)

    def __len__(self) -> int:
        return len(self.certain)

    @property
    def is_exact(self) -> bool:
        return bool(self.certain.all() or (self.chances.max(axis=0) == 1).all())

    def take(self, rows: Codes) -> "Probabilities":
        by_place, raw = (x if x is None else x.take(rows, axis=1) for x in (self.by_place, self.uncorrected))
        taken = replace(self, chances=self.chances.take(rows, axis=1), by_place=by_place, uncorrected=raw)
        return replace(taken, certain=self.certain[rows], unplaced=self.unplaced[rows])

    @property
    def as_in_tables(self) -> Floats:
        return self.chances if self.uncorrected is None else self.uncorrected

    @property
    def from_place(self) -> Floats:
        """`by_place`, where the usual chances stand in for a place that is not known."""
        return np.where(self.certain, self.chances, self.usual[:, None]) if self.by_place is None else self.by_place

    def merged(self, by_class: Floats) -> Floats:
        """A line for each group, from one for each class."""
        if np.array_equal(self.groups, np.arange(self.size)):
            return by_class
        return np.asarray((self.groups == np.arange(self.size)[:, None]) @ by_class)

    def regrouped(self, groups: Codes, size: int) -> "Probabilities":
        """The same probabilities in other groups. `groups` has each present group's new place."""
        return replace(self, groups=groups[self.groups], size=size)

    def likely(self) -> Codes:
        """Each row's group if its probability is above `LIKELY`, or else −1."""
        chances = self.merged(self.chances)
        return np.where(chances.max(axis=0) > LIKELY, chances.argmax(axis=0), -1)

    def drawn(self) -> Codes:
        """A group for each row, by lot. The rows of a split come in an order that their content sets."""
        draws = np.random.default_rng(0).random(len(self))
        classes = (np.cumsum(self.chances[:-1], axis=0) <= draws).sum(axis=0)
        return np.asarray(self.groups[classes])


def for_certain(codes: Codes, size: int) -> Floats:
    return np.asarray(codes == np.arange(size)[:, None], float)


def with_declared(chances: Floats, by_place: Floats | None, declared: Codes, unplaced: Flags) -> Probabilities:
    """Probabilities in which a `declared` group, if not −1, wins. A last class, `unknown`, takes what is left."""
    certain = (declared >= 0) | ~chances.any(axis=0)
    rows = np.flatnonzero(certain)
    known = for_certain(declared[rows] % (len(chances) + 1), len(chances) + 1)

    def completed(lines: Floats) -> Floats:
        rest = 1 - lines.sum(axis=0)
        lines = np.vstack([lines, np.where(rest > 1e-9, rest, 0)])
        lines[:, rows] = known
        return lines

    placed = None if by_place is None else completed(by_place)
    return Probabilities.of(completed(chances), placed, certain, unplaced & ~certain)


def crossed(parts: Sequence[Probabilities]) -> Probabilities:
    """The intersection of parts that are taken to be independent. Its last group is `unknown`, as each part's is."""

    def product(lines: list[Floats]) -> Floats:
        return reduce(lambda first, second: (first[:, None] * second).reshape(-1, len(parts[0])), lines)

    placed = product([x.from_place for x in parts]) if any(x.by_place is not None for x in parts) else None
    shape = np.array([part.size for part in parts])
    classes = np.indices(shape.tolist()).reshape(len(parts), -1)
    known, size = (classes < shape[:, None] - 1).all(axis=0), int((shape - 1).prod())
    certain = np.all([x.certain for x in parts], axis=0) | np.any([x.chances[-1] == 1 for x in parts], axis=0)
    unplaced = np.any([part.unplaced for part in parts], axis=0)
    together = Probabilities.of(product([part.chances for part in parts]), placed, certain, unplaced)
    if any(part.uncorrected is not None for part in parts):
        together = replace(together, uncorrected=product([part.as_in_tables for part in parts]))
    together = replace(together, doubt=_crossed_doubt(parts, classes))
    return together.regrouped(np.where(known, np.cumsum(known) - 1, size), size + 1)


def _crossed_doubt(parts: Sequence[Probabilities], classes: Codes) -> Doubt | None:
    """A race's factors are fitted within each group of the other parts, and so is a factor for each such group."""
    races = [(part.doubt, own) for part, own in zip(parts, classes, strict=True) if part.doubt]
    if not races:
        return None
    others = np.unique(classes[[not part.doubt for part in parts]], axis=1, return_inverse=True)[1].ravel()
    within = for_certain(others, int(others.max(initial=0)) + 1).T if len(others) else np.ones((classes.shape[1], 1))
    settled = [within * factor[own, None] for doubt, own in races for factor in doubt.settled.T]
    unsettled = np.any([doubt.unsettled[own] for doubt, own in races], axis=0)
    return Doubt(np.hstack([within, *settled]), unsettled, np.max([doubt.errors[own] for doubt, own in races], axis=0))
