"""The rule of `blind_tilt`: expected profit, plus a sum of money that depends on the groups an applicant may be in.

The groups are estimated from the inputs, so the rule needs no protected column (Xian and Zhao, arXiv:2405.04025).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from fairdesk.engine.data.table import Floats, Table
from fairdesk.engine.models.model import Applicants, Model
from fairdesk.engine.policy.scores import Columns, ColumnScore, ModelScore, Payoffs, Score

Population = Literal["good", "bad", "all"]


@dataclass(frozen=True)
class Calibration:
    """From a score to the log-odds of repayment: straight between the knots, and level beyond them."""

    scores: tuple[float, ...]
    log_odds: tuple[float, ...]


@dataclass(frozen=True)
class SecondModel:
    """Another model of repayment. Its output plus `shift` is the log-odds, which are averaged with the score's."""

    model: Model
    shift: float


@dataclass(frozen=True)
class GroupAdjustment:
    """`model` tells the groups apart among one population. `bonuses` is the money added for each of its classes."""

    population: Population
    model: Model
    bonuses: tuple[float, ...]


@dataclass(frozen=True)
class Tilt:
    """Approve where `margin` is positive. The lender's own score has a `calibration`; a model's needs none.

    Only a model's score can have a `second` opinion, of the same inputs. `offset` is money added for every applicant.
    """

    score: Score
    payoffs: Payoffs
    adjustments: tuple[GroupAdjustment, ...] = ()
    calibration: Calibration | None = None
    offset: float = 0.0
    second: SecondModel | None = None

    @property
    def models(self) -> tuple[Model, ...]:
        """The score's model, if it has one, then the second opinion's, and then each leaning's."""
        scoring = (self.score.model,) if isinstance(self.score, ModelScore) else ()
        return (*scoring, *(each.model for each in (self.second, *self.adjustments) if each))

    def log_odds(self, outputs: Sequence[Floats], table: Table) -> Floats:
        raw = self.score.values(Applicants(table)) if isinstance(self.score, ColumnScore) else outputs[0]
        if self.second:
            raw = (raw + outputs[1] + self.second.shift) / 2
        if self.calibration:
            raw = np.where(np.isnan(raw), np.nan, np.interp(raw, self.calibration.scores, self.calibration.log_odds))
        return raw

    def chance(self, outputs: Sequence[Floats], table: Table) -> Floats:
        """The probability of repayment."""
        return np.asarray(expit(self.log_odds(outputs, table)))

    def margin(self, outputs: Sequence[Floats], table: Table) -> Floats:
        """In money, from the raw output of each of `models` for the rows of `table`. NaN where there is no score."""
        chance = self.chance(outputs, table)
        margin = self.payoffs.expected_profit(chance, table) + self.offset
        for adjustment, output in zip(self.adjustments, outputs[len(outputs) - len(self.adjustments) :], strict=True):
            # Class by class: a matrix product rounds differently with the size of the batch.
            for bonus, share in zip(
                adjustment.bonuses, memberships(adjustment.population, chance, output), strict=True
            ):
                margin = margin + bonus * share
        return margin

    def approval(self, applicants: Applicants) -> Floats:
        outputs = [applicants.margins(model) for model in self.models]
        return (self.margin(outputs, applicants.table) > 0).astype(float)

    def columns(self) -> Columns:
        read = {each.name: each.type for adjustment in self.adjustments for each in adjustment.model.inputs}
        return read | self.score.columns() | self.payoffs.columns()


def memberships(population: Population, chance: Floats, output: Floats) -> list[Floats]:
    """For each class, the probability that an applicant is both of that class and of the population.

    A model of two classes has one output, the log-odds of the second.
    """
    inside = {"good": chance, "bad": 1 - chance, "all": np.ones_like(chance)}[population]
    if output.ndim == 1:
        return [inside * expit(-output), inside * expit(output)]
    by_class = np.ascontiguousarray(output.T)
    odds = np.exp(by_class - by_class.max(axis=0))
    scale = inside / sum(odds)
    return [each * scale for each in odds]
