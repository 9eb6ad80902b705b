"""Score sources, and a loan's payoffs."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from fairdesk.engine.data.banding import weighted_median
from fairdesk.engine.data.loan_fields import amounts_of, numbers_of
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Columns, Floats, Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.models.model import Model
from fairdesk.engine.policy.reasons import Reasons, principal_reasons
from fairdesk.engine.study.schema import Money


@dataclass(frozen=True)
class ModelScore:
    """A model's probability that the loan is repaid."""

    model: Model
    higher_is_better: bool = True
    column: ClassVar[None] = None

    def values(self, applicants: Applicants) -> Floats:
        return np.asarray(expit(applicants.margins(self.model)))

    def columns(self) -> Columns:
        return {each.name: each.type for each in self.model.inputs}

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return principal_reasons(dict(zip(self.model.names, refused.contributions(self.model).T, strict=False)))


@dataclass(frozen=True)
class ColumnScore:
    """The lender's own score."""

    column: str
    higher_is_better: bool = True
    model: ClassVar[None] = None

    def values(self, applicants: Applicants) -> Floats:
        return numbers_of(applicants.table, self.column, "existing.score")

    def columns(self) -> Columns:
        return {self.column: "number"}

    def reasons(self, refused: Applicants) -> list[Reasons]:
        absent = (say("refusal.no_score", column=self.column),)
        return [absent if empty else (self.column,) for empty in np.isnan(self.values(refused)).tolist()]


Score = ModelScore | ColumnScore


def passes(score: Score, values: Floats, cutoff: float) -> Floats:
    """1 at or above the cut-off, or strictly below it where lower is better. A missing score fails."""
    return (values >= cutoff if score.higher_is_better else values < cutoff).astype(float)


def cutoff_in_words(score: Score, cutoff: float) -> Message:
    if math.isinf(cutoff):
        return say("rule.everyone" if (cutoff < 0) == score.higher_is_better else "rule.no_one")
    return say("rule.at_or_above" if score.higher_is_better else "rule.below", cutoff=cutoff)


@dataclass(frozen=True)
class Amount:
    """A sum of money: `typical` for every loan or, with a `column`, for those that it leaves empty."""

    typical: float
    column: str | None = None

    def values(self, table: Table) -> Floats:
        amounts = amounts_of(table, self.column or self.typical, None)
        return np.where(np.isnan(amounts), self.typical, amounts) if self.column else amounts

    def columns(self) -> Columns:
        return {self.column: "number"} if self.column else {}


@dataclass(frozen=True)
class Payoffs:
    gain: Amount
    loss: Amount
    amount: Amount

    @property
    def amounts(self) -> tuple[Amount, ...]:
        return self.gain, self.loss, self.amount

    def expected_profit(self, chance: Floats, table: Table) -> Floats:
        return (chance * self.gain.values(table) - (1 - chance) * self.loss.values(table)) * self.amount.values(table)

    def columns(self) -> Columns:
        return self.gain.columns() | self.loss.columns() | self.amount.columns()


def learn_payoffs(money: Money, fit: Portfolio) -> Payoffs:
    def amount(given: float | str) -> Amount:
        if not isinstance(given, str):
            return Amount(given)
        median = weighted_median(amounts_of(fit.table, given, None), fit.weight)
        return Amount(median or 0.0, fit.table.column(given).name)

    return Payoffs(amount(money.gain), amount(money.loss), amount(money.amount or 1.0))
