"""The scores that a rule may read, the reasons that they give for a refusal, and the payoffs of a loan."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit, logit

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.portfolio.banding import weighted_median
from fairdesk.engine.portfolio.loan_fields import amounts_of, expected_profit, numbers_of
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Columns, Floats, Table
from fairdesk.engine.study.schema import Money

MOST_REASONS = 4

Reasons = tuple[Message | str, ...]
"""Most important first. Text is a column's name."""


def principal_reasons(parts: dict[str, Floats]) -> list[Reasons]:
    """From each column's contributions, the columns that count most against each applicant."""
    names, figures = list(parts), np.column_stack(list(parts.values()))
    ranks = np.argsort(figures, axis=1, kind="stable")[:, :MOST_REASONS]
    against = (figures < 0).sum(axis=1).tolist()
    return [tuple(names[at] for at in line[:count]) for line, count in zip(ranks.tolist(), against, strict=True)]


@dataclass(frozen=True)
class ModelScore:
    """A model's probability that the loan is repaid or, where lower is better, that it is not."""

    model: Model
    higher_is_better: bool = True
    column: ClassVar[None] = None
    card: ClassVar[None] = None

    @property
    def is_calibrated(self) -> bool:
        return self.model.is_trained_here

    def values(self, applicants: Applicants) -> Floats:
        return np.asarray(expit(applicants.margins(self.model)))

    def columns(self) -> Columns:
        return {each.name: each.type for each in self.model.inputs}

    def reasons(self, refused: Applicants) -> list[Reasons]:
        parts = refused.contributions(self.model).T * (1 if self.higher_is_better else -1)
        return principal_reasons(dict(zip(self.model.names, parts, strict=False)))


@dataclass(frozen=True)
class CardScore:
    """A scorecard's total points."""

    model: Scorecard
    higher_is_better: bool = True
    column: ClassVar[None] = None
    is_calibrated: ClassVar[bool] = False

    @property
    def card(self) -> Scorecard:
        return self.model

    def values(self, applicants: Applicants) -> Floats:
        return applicants.margins(self.model)

    def columns(self) -> Columns:
        return {each.name: each.type for each in self.model.inputs}

    @property
    def best_points(self) -> Floats:
        """Those of each input's best bin."""
        return np.array([*self.model.best_points(self.higher_is_better).values()])

    def reasons(self, refused: Applicants) -> list[Reasons]:
        """The inputs that lose the most points against their best bin. A blank is named as one."""
        card, matrix = self.model, self.model.encode(refused.model_table)
        if card.corrects:
            return ColumnScore(card.names[0]).reasons(refused)
        lost = (card.points(matrix) - self.best_points).T * (1 if self.higher_is_better else -1)
        ranked = principal_reasons(dict(zip(card.names, lost, strict=True)))
        blank = dict(zip(card.names, np.isnan(matrix).T.tolist(), strict=True))
        return [
            tuple(say("refusal.no_value", column=x) if isinstance(x, str) and blank[x][row] else x for x in reasons)
            for row, reasons in enumerate(ranked)
        ]


@dataclass(frozen=True)
class ColumnScore:
    """The lender's own score."""

    column: str
    higher_is_better: bool = True
    model: ClassVar[None] = None
    card: ClassVar[None] = None
    is_calibrated: ClassVar[bool] = False

    def values(self, applicants: Applicants) -> Floats:
        return numbers_of(applicants.table, self.column, "existing.score")

    def columns(self) -> Columns:
        return {self.column: "number"}

    def reasons(self, refused: Applicants) -> list[Reasons]:
        absent = (say("refusal.no_score", column=self.column),)
        return [absent if empty else (self.column,) for empty in np.isnan(self.values(refused)).tolist()]


Score = ModelScore | CardScore | ColumnScore


def passes(score: Score, values: Floats, cutoff: float) -> Floats:
    """1 at or above the cut-off, or strictly below it where lower is better. A missing score fails."""
    return (values >= cutoff if score.higher_is_better else values < cutoff).astype(float)


class Waterfall(NamedTuple):
    """A score as a `start`, which `origin` names, and each input's step: in `points`, `log_odds` or `money`."""

    unit: str
    start: float
    steps: dict[str, float]
    cutoff: float | None
    higher_is_better: bool = True
    origin: str = "start"


def waterfall_of(score: Score, applicant: Applicants, cutoff: float | None) -> Waterfall:
    """Each step is measured as the reasons are, so that a reason counts against the applicant."""
    origin, unit = "start", "points"
    if isinstance(score, ModelScore):
        *steps, start = applicant.contributions(score.model)[0].tolist()
        unit, cutoff = "log_odds", None if cutoff is None else float(logit(cutoff))
    elif isinstance(score, CardScore) and not (card := score.card).corrects:
        origin, start = "best", card.base + float(score.best_points.sum())
        steps = (card.points(card.encode(applicant.model_table))[0] - score.best_points).tolist()
    else:
        total = float(score.values(applicant)[0])
        origin, start = ("cutoff", cutoff) if cutoff is not None and math.isfinite(cutoff) else (origin, total)
        added = score.card.points(score.card.encode(applicant.model_table))[0, 1:].tolist() if score.card else []
        steps = [total - sum(added) - start, *added]
    by_input = dict(zip(score.columns(), steps, strict=True))
    return Waterfall(unit, start, by_input, cutoff, score.higher_is_better, origin)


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


@dataclass(frozen=True)
class Payoffs:
    gain: Amount
    loss: Amount
    amount: Amount

    def expected_profit(self, chance: Floats, table: Table) -> Floats:
        return expected_profit(chance, self.gain.values(table), self.loss.values(table)) * self.amount.values(table)


def learn_payoffs(money: Money | None, fit: Portfolio) -> Payoffs:
    money = money or Money()

    def amount(given: float | str) -> Amount:
        if not isinstance(given, str):
            return Amount(given)
        median = weighted_median(amounts_of(fit.table, given, None), fit.weight)
        return Amount(median or 0.0, fit.table.column(given).name)

    return Payoffs(amount(money.gain), amount(money.loss), amount(money.amount or 1.0))
