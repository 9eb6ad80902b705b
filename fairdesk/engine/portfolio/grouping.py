"""An attribute's groups on some rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.portfolio.estimated_groups import EstimatedRows
from fairdesk.engine.portfolio.estimation.correction import WholeFile, fit_correction
from fairdesk.engine.portfolio.estimation.probabilities import Probabilities
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.portfolio.membership import Declared, Estimated, Membership, one_group
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.study.cells import UNKNOWN, Cell, cell_key, cell_text

ESTIMATORS = ("corrected", "weighted", "threshold", "linear")
"""The one behind every finding, and the three that examiners use (Chen et al. 2019)."""
ROWS_FOR_ONE = 10
"""A sample takes so many rows of estimated groups in place of one of a declared group."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """The applicants, in the groups of one attribute.

    `names` are those of `membership`, and end with `unknown` if any row is. Here, each row's group is known.
    """

    rule: GroupRule
    names: tuple[str, ...]
    membership: Membership
    reference: str
    source: EstimatedRows | None = field(default=None, kw_only=True)
    """How the whole file's groups were estimated, if they were."""

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def known(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name != UNKNOWN)

    @property
    def judged(self) -> tuple[str, ...]:
        """The known groups that are judged against the reference."""
        return tuple(name for name in self.known if name not in (self.reference, *self.rule.not_judged))

    @property
    def labels(self) -> Codes:
        """One group for each row, for a model to learn from."""
        assert isinstance(self.membership, Declared)
        return self.membership.labels

    def members(self, group: str) -> Flags:
        """The rows that can be named as the group's."""
        return np.asarray(self.labels == self.names.index(group))

    def weights(self, group: str) -> Floats:
        return self.membership.weights(self.names.index(group))

    def relabelled(self, classes: Mapping[str, float], other: float) -> Floats:
        """Each row's class for training: its group's in `classes`, or else `other`."""
        return np.array([classes.get(name, other) for name in self.names], float)[self.labels]

    def sample(self, group: str, weight: Floats, most: int, among: Flags) -> tuple[Codes, Floats]:
        """Rows that stand for up to `most` of the group, and their weights. The rows must be in a random order."""
        rows = np.flatnonzero(self.members(group) & among)[:most]
        return rows, weight[rows]

    def take(self, rows: Codes) -> "Grouping":
        """Rows that a decision or an outcome picked, such as the approved. They keep their weights."""
        return replace(self, membership=self.membership.take(rows))

    def part(self, rows: Codes, weight: Floats, is_segment: bool = False) -> "Grouping":
        """Applicants in their own right: the test rows, say, or a segment with its own mix. `weight` is theirs."""
        return self.take(rows)

    def in_parts(self, parts: Declared, weight: Floats) -> Membership:
        """The groups of each of those parts in turn, each as a segment in `part`."""
        return self.membership.within(parts.labels, parts.size)

    def by_estimator(self, weight: Floats) -> dict[str, Membership]:
        """The membership under each of `ESTIMATORS`. They agree where every row's group is known."""
        return dict.fromkeys(ESTIMATORS, self.membership)


@dataclass(frozen=True, eq=False)
class EstimatedGrouping(Grouping):
    """A grouping that is estimated.

    Only the rows' probabilities are known. Each part has the corrected estimator fitted to it alone.
    """

    membership: Estimated
    probabilities: Probabilities
    whole: WholeFile

    @cached_property
    def labels(self) -> Codes:
        return self.probabilities.drawn()

    def members(self, group: str) -> Flags:
        return np.asarray(self._likely == self.names.index(group))

    def sample(self, group: str, weight: Floats, most: int, among: Flags) -> tuple[Codes, Floats]:
        """Every group has the same rows."""
        first = np.arange(min(len(weight), most * ROWS_FOR_ONE))
        own = weight[first] * self.part(first, weight[first]).weights(group)
        return first[among[first]], own[among[first]]

    def take(self, rows: Codes) -> "EstimatedGrouping":
        return replace(self, membership=self.membership.take(rows), probabilities=self.probabilities.take(rows))

    def part(self, rows: Codes, weight: Floats, is_segment: bool = False) -> "EstimatedGrouping":
        own = self.probabilities.take(rows)
        own = self.whole.segment(own, weight) if is_segment else own
        return replace(self, membership=corrected(own, weight), probabilities=own)

    def in_parts(self, parts: Declared, weight: Floats) -> Estimated:
        matrix, separable, scales = np.empty_like(self.membership.matrix), [], []
        for rows, _ in parts.members(np.arange(len(weight))):
            own = self.part(rows, weight[rows], is_segment=True).membership
            matrix[:, rows] = own.matrix
            separable.append(own.separable)
            scales.append(own.scales)
        chances = self.probabilities.merged(self.probabilities.chances)
        return Estimated(matrix, np.concatenate(separable), np.concatenate(scales), parts, chances)

    def by_estimator(self, weight: Floats) -> dict[str, Membership]:
        raw, size = replace(self.probabilities, chances=self.probabilities.as_in_tables, doubt=None), len(self.names)
        pooled = replace(raw, by_place=None, certain=np.zeros(len(raw), bool))
        return {
            "corrected": self.membership,
            "weighted": Estimated.of(raw.merged(raw.chances)),
            # One more group takes the rows that are likely in none.
            "threshold": Declared(raw.likely() % (size + 1), size + 1),
            "linear": corrected(pooled, weight),
        }

    @cached_property
    def _likely(self) -> Codes:
        return self.probabilities.likely()


def corrected(probabilities: Probabilities, weight: Floats) -> Estimated:
    correction = fit_correction(probabilities, weight)
    weights = correction.weights(probabilities)
    scales = correction.scales(probabilities, weights, weight)
    chances = probabilities.merged(probabilities.chances)
    return Estimated(weights, correction.separable, scales, one_group(len(weight)), chances)


def find_group(attribute: str, names: tuple[str, ...], group: Cell, setting: str) -> str:
    for name in sorted(names, key=lambda name: name != group):
        if cell_key(name) == cell_key(group):
            return name
    if not names:
        raise FairDeskError(say("groups.all_unknown", group=cell_text(group), name=attribute), setting)
    raise FairDeskError(say("groups.unknown", group=cell_text(group), name=attribute, known=names), setting)
