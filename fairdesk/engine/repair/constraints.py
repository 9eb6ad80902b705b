"""The constraints on a remedy. Each is linear in the approvals, and is measured on the tune rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Protocol

from fairdesk.engine.measure.counts import Counts
from fairdesk.engine.measure.criteria import gap_bound, gap_estimate, within
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.repair.linear_programme import Inequality, LinearProgramme
from fairdesk.engine.study.schema import Criterion


class Constraint(Protocol):
    @property
    def attribute(self) -> str:
        """The attribute by whose groups it is counted."""

    def holds(self, counts: Mapping[str, Counts]) -> bool: ...

    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        """Empty if the programme's options cannot express it. Its policies are then only filtered by `holds`."""


@dataclass(frozen=True)
class GapLimit:
    """The widest gap among `groups` is at most `limit`: under `confidence`, the gap's upper bound is."""

    attribute: str
    groups: tuple[str, ...]
    criterion: Criterion
    limit: float = 1.0
    confidence: float | None = None

    def among(self, counts: Mapping[str, Counts]) -> dict[str, Counts]:
        return {group: counts[group] for group in self.groups}

    def estimate(self, counts: Mapping[str, Counts]) -> Estimate:
        return gap_estimate(self.criterion, self.among(counts))

    def holds(self, counts: Mapping[str, Counts]) -> bool:
        return within(gap_bound(self.criterion, self.among(counts), self.confidence), self.limit)

    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        if programme.attribute != self.attribute or not set(self.groups) <= set(programme.options):
            return []
        scale, slack = (1 - self.limit, 0.0) if self.criterion == "relative_approval_gap" else (1.0, self.limit)
        pairs = list(permutations(map(list(programme.options).index, self.groups), 2))
        rates = programme.rates(self.criterion)
        return [(scale * lines[high] - lines[low], slack) for lines in rates for high, low in pairs]
