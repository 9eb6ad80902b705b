"""The ways to decide. Each gives every applicant's chance of approval: 0 or 1, unless it draws lots."""

from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.data.groups import GroupRule
from fairdesk.engine.data.table import Floats
from fairdesk.engine.measure.counts import Counts
from fairdesk.engine.models.model import Applicants
from fairdesk.engine.policy.scores import Amount, Columns, ColumnScore, ModelScore, Score, passes
from fairdesk.engine.study.cells import Cell


@dataclass(frozen=True)
class Recorded:
    """The lender's own decision, read from its column. With no column, the file holds only loans that were made."""

    column: str | None
    approved: tuple[Cell, ...] = ()
    score: ColumnScore | None = None

    def approval(self, applicants: Applicants) -> Floats:
        if self.column is None:
            return np.ones(len(applicants))
        return applicants.table.column(self.column).is_among(self.approved).astype(float)

    def columns(self) -> Columns:
        return {self.column: "text"} if self.column else {}


@dataclass(frozen=True)
class Cutoff:
    """One cut-off for all. It is `recorded` if it is how the lender really decided."""

    score: Score
    cutoff: float
    recorded: bool = False

    def approval(self, applicants: Applicants) -> Floats:
        return passes(self.score, self.score.values(applicants), self.cutoff)

    def columns(self) -> Columns:
        return self.score.columns()


@dataclass(frozen=True)
class BreakEven:
    """Approve where the expected profit is positive. The amount multiplies gain and loss alike, so plays no part."""

    score: ModelScore
    gain: Amount
    loss: Amount

    @property
    def cutoff(self) -> float | None:
        """The one cut-off that this comes to, unless each loan has its own."""
        if self.gain.column or self.loss.column:
            return None
        return self.loss.typical / (self.gain.typical + self.loss.typical)

    def approval(self, applicants: Applicants) -> Floats:
        chance, table = self.score.values(applicants), applicants.table
        return (chance * self.gain.values(table) > (1 - chance) * self.loss.values(table)).astype(float)

    def columns(self) -> Columns:
        return self.score.columns() | self.gain.columns() | self.loss.columns()


BaseRule = Recorded | Cutoff | BreakEven


@dataclass(frozen=True)
class FlipRates:
    """The share of a group's approvals that stand, and the share of its refusals that become approvals."""

    keep: float
    lift: float


@dataclass(frozen=True)
class Flip:
    """Overturns a share of the base decisions in each group, by lot. Any other group keeps the base decision."""

    base: BaseRule
    attribute: GroupRule
    groups: dict[str, FlipRates]

    @property
    def score(self) -> Score | None:
        return self.base.score

    def approval(self, applicants: Applicants) -> Floats:
        approval, codes = self.base.approval(applicants), self.attribute.assign(applicants.table)
        for group, flips in self.groups.items():
            members = codes == self.attribute.names.index(group)
            approval[members] = np.where(approval[members] > 0, flips.keep, flips.lift)
        return approval

    def columns(self) -> Columns:
        return self.attribute.columns() | self.base.columns()


@dataclass(frozen=True)
class CutoffShare:
    """A cut-off, and the share of a group that is held to it. An infinite one refuses or approves them all."""

    cutoff: float
    share: float


@dataclass(frozen=True)
class GroupCutoffs:
    """A cut-off for each group, or a draw among two or three. Any other group keeps the base decision."""

    base: BaseRule
    score: Score
    attribute: GroupRule
    groups: dict[str, tuple[CutoffShare, ...]]

    def approval(self, applicants: Applicants) -> Floats:
        approval, codes = self.base.approval(applicants), self.attribute.assign(applicants.table)
        scores = self.score.values(applicants)
        for group, lots in self.groups.items():
            members = codes == self.attribute.names.index(group)
            passed = sum(lot.share * passes(self.score, scores[members], lot.cutoff) for lot in lots)
            # Divided by the shares' own sum, so that passing every cut-off is exactly 1.
            approval[members] = passed / sum(lot.share for lot in lots)
        return approval

    def columns(self) -> Columns:
        return self.attribute.columns() | self.base.columns() | self.score.columns()


def mark_unseen(rule: object, groups: list[Counts]) -> list[Counts]:
    """The groups' counts under `rule`, marked with what the file hides of a decision that the lender really made.

    A lender never learns whether a refused applicant would have repaid. Error rates over the rows with an outcome
    would then show a TPR of 100% in every group, for any lender at all.
    """
    if isinstance(rule, Recorded) and rule.column is None:
        return [replace(counts, unseen="decisions") for counts in groups]
    if not isinstance(rule, Recorded) and not (isinstance(rule, Cutoff) and rule.recorded):
        return groups
    seen = [counts.good_refused + counts.bad_refused > 0 for counts in groups]
    return [
        replace(counts, unseen="outcomes") if not any(seen) or (counts.unknown_refused and not own) else counts
        for counts, own in zip(groups, seen, strict=True)
    ]
