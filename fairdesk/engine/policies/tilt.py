"""The rule of `blind_tilt`: expected profit, plus a sum of money that depends on the groups an applicant may be in.

The groups are estimated from the inputs, so the rule needs no protected column (Xian and Zhao, arXiv:2405.04025).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.rule import Reach, Rule
from fairdesk.engine.policies.scores import Amount, Payoffs, Reasons, Score, Waterfall, principal_reasons
from fairdesk.engine.reading.table import Column, Columns, Flags, Floats, Table

PATH_STEPS = 32
NUDGE = 1e-6
Population = Literal["good", "bad", "all"]


@dataclass(frozen=True)
class Calibration:
    """Maps a score to the log-odds of repayment: linear between the knots, constant beyond them."""

    scores: tuple[float, ...]
    log_odds: tuple[float, ...]


@dataclass(frozen=True)
class SecondModel:
    """Another model of repayment. Its output plus `shift` is the log-odds, which are averaged with the score's."""

    model: Model
    shift: float


@dataclass(frozen=True)
class GroupAdjustment:
    """One term of a tilt.

    `model` predicts the group within one population. `bonuses` is the money added for each of its classes.
    """

    population: Population
    model: Model
    bonuses: tuple[float, ...]


@dataclass(frozen=True)
class Tilt(Rule):
    """Approve where `margin` is positive. The lender's own score or model has a `calibration`.

    Only a model's score can have a `second` model, on the same inputs. `offset` is money added for every applicant,
    and `default_cost` is money taken off for a default, beyond its loss.
    """

    score: Score
    payoffs: Payoffs
    adjustments: tuple[GroupAdjustment, ...] = ()
    calibration: Calibration | None = None
    offset: float = 0.0
    second: SecondModel | None = None
    default_cost: float = 0.0
    reach: Reach = Reach()  # noqa: RUF009
    why_no_cutoff = say("deploy.tilt")

    @property
    def models(self) -> tuple[Model, ...]:
        """The score's model, if it has one, then `second`, then each adjustment's."""
        return (*super().models, *(each.model for each in (self.second, *self.adjustments) if each))

    @property
    def amounts(self) -> tuple[Amount, ...]:
        return self.payoffs.gain, self.payoffs.loss, self.payoffs.amount

    def log_odds(self, outputs: Sequence[Floats], table: Table) -> Floats:
        raw = outputs[0] if self.score.model else self.score.values(Applicants(table))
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
        margin = self.payoffs.expected_profit(chance, table) + self.offset - self.default_cost * (1 - chance)
        for adjustment, output in zip(self.adjustments, outputs[len(outputs) - len(self.adjustments) :], strict=True):
            shares = memberships(adjustment.population, chance, output)
            # Class by class: a matrix product rounds differently with the size of the batch.
            for bonus, share in zip(adjustment.bonuses, shares, strict=True):
                margin = margin + bonus * share
        return margin

    def _merit(self, applicants: Applicants) -> Floats:
        return self.margin([applicants.margins(model) for model in self.models], applicants.table)

    def ranking(self, applicants: Applicants) -> Floats | None:
        """The margin for each unit lent, since a large loan is no better a risk than a small one."""
        amount = self.payoffs.amount.values(applicants.table)
        return np.asarray(self._merit(applicants) / np.where(amount > 0, amount, 1.0))

    def waterfall(self, applicant: Applicants) -> Waterfall:
        steps = {name: float(each[0]) for name, each in margin_contributions(self, applicant).items()}
        return Waterfall("money", float(self._merit(applicant)[0]) - sum(steps.values()), steps, 0.0)

    def _approval(self, applicants: Applicants) -> Floats:
        return (self._merit(applicants) > 0).astype(float)

    def columns(self) -> Columns:
        read = {each.name: each.type for adjustment in self.adjustments for each in adjustment.model.inputs}
        return self.reach.columns() | read | self.score.columns() | self._amount_columns()

    def reasons(self, refused: Applicants) -> list[Reasons]:
        scored, no_score = ~np.isnan(self.score.values(refused)), say("refusal.no_score", column=self.score.column)
        found = zip(principal_reasons(margin_contributions(self, refused)), scored.tolist(), strict=True)
        return [(each or (say("refusal.margin"),)) if has_score else (no_score,) for each, has_score in found]

    def disclosures(self) -> list[Message]:
        return [say("use.estimates_groups")]

    def decision_notes(self, applicants: Applicants, approved: Flags) -> list[Message]:
        untilted = replace(self, adjustments=(), offset=0.0, default_cost=0.0).approval(applicants) > 0
        moved = {"refused": int((untilted & ~approved).sum()), "approved": int((approved & ~untilted).sum())}
        return [say("apply.tilted", **moved)] if any(moved.values()) else []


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


def margin_contributions(rule: Tilt, applicants: Applicants) -> dict[str, Floats]:
    """Each column's part, in money, in how far an applicant's margin is from that of the average applicant.

    TreeSHAP shares each model's output among its inputs. The margin is not linear in those outputs, so each is
    weighed by the margin's mean slope on the line from the average applicant to this one: an integrated gradient
    (Sundararajan, Taly and Yan 2017). A column that the rule reads itself, such as the loss, moves along that line too.
    """
    rows, models = len(applicants), rule.models
    shaps = [applicants.contributions(model).reshape(rows, -1, len(model.inputs) + 1) for model in models]
    outputs = [(model, own) for model, shap in zip(models, shaps, strict=True) for own in shap.swapaxes(0, 1)]
    read = _read_directly(rule, applicants)
    start = [shap[:, -1] for _, shap in outputs] + [np.full(rows, usual) for usual, _ in read.values()]
    end = [sum(shap.T, np.zeros(rows)) for _, shap in outputs] + [values for _, values in read.values()]

    def margin(point: list[Floats]) -> Floats:
        figures = iter(point)
        by_model = [[next(figures) for _ in range(shap.shape[1])] for shap in shaps]
        table = Table("", rows, {name: Column(name, "number", next(figures)) for name in read})
        return rule.margin([each[0] if len(each) == 1 else np.column_stack(each) for each in by_model], table)

    slopes = np.zeros((len(start), rows))
    for step in range(PATH_STEPS):
        point = [first + (last - first) * (step + 0.5) / PATH_STEPS for first, last in zip(start, end, strict=True)]
        here = margin(point)
        for place, figure in enumerate(point):
            nudge = NUDGE * (1 + np.abs(figure))
            nudged = margin([*point[:place], figure + nudge, *point[place + 1 :]])
            slopes[place] += (nudged - here) / nudge / PATH_STEPS
    parts: dict[str, Floats] = {}
    for (model, shap), slope in zip(outputs, slopes, strict=False):
        for name, share in zip(model.names, shap.T, strict=False):
            parts[name] = parts.get(name, 0.0) + share * slope
    for (name, (usual, values)), slope in zip(read.items(), slopes[len(outputs) :], strict=True):
        parts[name] = parts.get(name, 0.0) + (values - usual) * slope
    return parts


def _read_directly(rule: Tilt, applicants: Applicants) -> dict[str, tuple[float, Floats]]:
    """Each column that reaches the margin through no model, with its usual value and the applicants' own."""
    read = {}
    if rule.score.column is not None:
        usual = float(np.median(rule.calibration.scores)) if rule.calibration else 0.0
        values = rule.score.values(applicants)
        read[rule.score.column] = usual, np.where(np.isfinite(values), values, usual)
    return read | {each.column: (each.typical, each.values(applicants.table)) for each in rule.amounts if each.column}
