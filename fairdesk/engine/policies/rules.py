"""The rules that treat every group alike: the lender's recorded decision, a cut-off, and break-even."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Reach, Rule
from fairdesk.engine.policies.scores import Amount, ModelScore, Payoffs, Reasons, Score, cutoff_in_words, passes
from fairdesk.engine.policies.tilt import Tilt
from fairdesk.engine.reading.table import Columns, Floats, Table
from fairdesk.engine.study.cells import Cell

POSITIVE_MARGIN = math.nextafter(0.5, 1)


@dataclass(frozen=True)
class Recorded(Rule):
    """The lender's own decision, read from its column. With no column, the file holds only loans that were made."""

    decision_column: str | None = None
    approved: tuple[Cell, ...] = ()
    score: Score | None = None
    is_record = is_actual = True

    @property
    def is_observed(self) -> bool:
        return self.decision_column is not None

    def _approval(self, applicants: Applicants) -> Floats:
        if self.decision_column is None:
            return np.ones(len(applicants))
        return applicants.table.column(self.decision_column).is_among(self.approved).astype(float)

    def columns(self) -> Columns:
        return {self.decision_column: "text"} if self.decision_column else {}

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return [(say("refusal.recorded", column=self.decision_column),)] * len(refused)

    def for_file(self, table: Table) -> Rule:
        lacking = self.score and any(table.find(name) is None for name in self.score.columns())
        return replace(self, score=None) if lacking else self


@dataclass(frozen=True)
class Cutoff(Rule):
    """One cut-off for all. It `is_actual` if it is how the lender really decided."""

    score: Score
    cutoff: float
    is_actual: bool = False
    reach: Reach = Reach()  # noqa: RUF009

    @property
    def common_cutoff(self) -> float:
        return self.cutoff

    def _approval(self, applicants: Applicants) -> Floats:
        return self.passes(self.score.values(applicants))

    def passes(self, scores: Floats) -> Floats:
        return passes(self.score, scores, self.cutoff)

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return [each or (say("refusal.cutoff"),) for each in self.score.reasons(refused)]

    def disclosures(self) -> list[Message]:
        return [say("rule.corrects", columns=card.names[1:])] if (card := self.card) and card.corrects else []

    def describe(self) -> list[Message]:
        if self.cutoff == POSITIVE_MARGIN:
            return [say("rule.margin")]
        return [say("rule.card" if self.card else "rule.one_cutoff", rule=cutoff_in_words(self.score, self.cutoff))]


@dataclass(frozen=True)
class BreakEven(Rule):
    """Approve where the expected profit is positive. The amount multiplies gain and loss alike, so plays no part."""

    score: ModelScore
    gain: Amount
    loss: Amount
    reach: Reach = Reach()  # noqa: RUF009
    why_no_cutoff = say("deploy.per_loan")

    @property
    def amounts(self) -> tuple[Amount, ...]:
        return self.gain, self.loss

    @property
    def common_cutoff(self) -> float | None:
        if self.gain.column or self.loss.column:
            return None
        return self.loss.typical / (self.gain.typical + self.loss.typical)

    def _approval(self, applicants: Applicants) -> Floats:
        chance, table = self.score.values(applicants), applicants.table
        return (chance * self.gain.values(table) > (1 - chance) * self.loss.values(table)).astype(float)

    def passes(self, scores: Floats) -> Floats:
        return (scores * self.gain.typical > (1 - scores) * self.loss.typical).astype(float)

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return Tilt(self.score, Payoffs(self.gain, self.loss, Amount(1.0))).reasons(refused)

    def describe(self) -> list[Message]:
        return [say("rule.break_even") if self.common_cutoff is None else say("rule.chance", cutoff=self.common_cutoff)]
