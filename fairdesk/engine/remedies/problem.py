"""A repair's problem: the rows that a method may see, its limits, and the notes that a search leaves on each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.rule import AttributeUse, Policy, Reach, Rule
from fairdesk.engine.policies.scores import ModelScore, Score, learn_payoffs
from fairdesk.engine.policies.tilt import Tilt
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.unknown_outcomes import CENTRAL
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.remedies.calibration import calibrate_score
from fairdesk.engine.remedies.constraints import Constraint, GapLimit, members
from fairdesk.engine.remedies.own_score import without
from fairdesk.engine.remedies.reach import Evidence, binding
from fairdesk.engine.stats.counts import Counts, Tally, total
from fairdesk.engine.stats.criteria import extremes, widest_gap, within
from fairdesk.engine.stats.cutoff_curve import CutoffCurve, cutoff_curves
from fairdesk.engine.stats.swap_sets import revenue_difference
from fairdesk.engine.study.schema import Repair

ByAttribute = dict[str, list[Counts]]
"""The counts of every group of each attribute that a constraint names."""
Curves = dict[str, list[CutoffCurve]]


@dataclass(frozen=True)
class TuneMetrics:
    """A policy on the rows that choose.

    `bound` is what must be within a limit: the gap or, under `confidence`, its upper bound. `feasible` says that
    the other constraints hold, and `others` has the figure of each. `counts` are not kept in a project.
    A limit up to `too_tight` leaves no room for the margin, and is met without one. `harm` says why it must not be
    recommended. `shift` makes its revenue comparable with the others', if it was chosen on the tune rows alone, or is a
    card that was learnt on these rows.
    """

    groups: dict[str, Counts]
    revenue_per_applicant: float | None
    gap: float | None
    bound: float | None
    feasible: bool = True
    others: tuple[float | None, ...] = ()
    counts: dict[str, dict[str, Counts]] = field(default_factory=dict, compare=False, repr=False)
    too_tight: float = -1.0
    harm: Message | None = None
    shift: float = 0.0

    @property
    def revenue(self) -> float:
        """Per applicant, with the `shift`, and 0 where it is not known."""
        return (self.revenue_per_applicant or 0.0) + self.shift

    def meets(self, limit: float) -> bool:
        return self.feasible and within(self.figures(limit)[0], limit)

    def figures(self, limit: float) -> tuple[float | None, ...]:
        """One for each of the problem's constraints."""
        return self.gap if limit <= self.too_tight else self.bound, *self.others


class LimitNote(NamedTuple):
    """What a method has to say about one limit, whichever of its policies is chosen for it."""

    method: str
    limit: float
    note: Message


class OutOfFold(Applicants):
    """The fit rows and then the tune rows, which each model that was trained here scores as if they were new to it."""

    def __init__(self, table: Table, trainer: Trainer) -> None:
        super().__init__(table, trainer.predictions, trainer.progress.check)
        self._trainer = trainer

    def margins(self, model: Model) -> Floats:
        own = super().margins(model)
        if not model.is_trained_here:
            return own
        key = model.digest, f"{self._encoded(model)[1]} out of fold", False
        return self._predictions.get(key, lambda: self._trainer.out_of_fold(model, own))


@dataclass(frozen=True, eq=False)
class Problem:
    """What a method is given: the rows that choose, which are `tune`, and the constraints.

    The first of `constraints` is the study's gap, which is solved for at each of `limits`; any others always apply.

    `inputs` are the columns for any model that a method trains, and no method drops those that are `kept`.
    `evidence` is there if refused applicants have no outcome.
    """

    repair: Repair
    constraints: tuple[GapLimit, *tuple[Constraint, ...]]
    base: Rule
    inputs: tuple[str, ...]
    roles: Roles
    trainer: Trainer
    tune: Portfolio
    limits: tuple[float, ...]
    """From the loosest to the tightest."""
    kept: tuple[str, ...] = ()
    evidence: Evidence | None = None
    too_tight: float = -1.0

    @property
    def gap(self) -> GapLimit:
        return self.constraints[0]

    def at_limit(self, limit: float) -> tuple[Constraint, ...]:
        confidence = None if limit <= self.too_tight else self.gap.confidence
        return replace(self.gap, limit=limit, confidence=confidence), *self.constraints[1:]

    @cached_property
    def on_tune_rows(self) -> "Problem":
        """For models that are not fitted again in folds."""
        return self if self.tune is self.trainer.tune else replace(self, tune=self.trainer.tune)

    @cached_property
    def for_benchmarks(self) -> "Problem":
        """With no reach, and no margin unless the study asks for one."""
        return replace(self if self.repair.confidence else self.without_margin, evidence=None)

    @cached_property
    def for_searches(self) -> "Problem":
        """With the wider margin of a method that picks its inputs on the rows that choose."""
        return self._with_gaps(searched=len(self.inputs)) if self.gap.confidence else self

    @cached_property
    def without_margin(self) -> "Problem":
        return self._with_gaps(confidence=None)

    def _with_gaps(self, **changes: Any) -> "Problem":
        others = (replace(x, **changes) if isinstance(x, GapLimit) else x for x in self.constraints[1:])
        return replace(self, constraints=(replace(self.gap, **changes), *others))

    @cached_property
    def score(self) -> Score | None:
        """The base policy's score without any excluded input. None if it has no score, or cannot do without one."""
        return self.base.score and without(self.base.score, self.roles.having("excluded"))

    def reachable(self, score: Score | None = None) -> Flags:
        """The applicants whom a remedy that decides by `score` may approve."""
        return (self.evidence.reach(score) if self.evidence else Reach()).passes(self.applicants)

    @cached_property
    def today(self) -> TuneMetrics:
        return self.assess(self.base)

    @cached_property
    def booked(self) -> Portfolio:
        """The rows that choose and have an outcome."""
        return self.tune.take(np.flatnonzero(self.tune.outcome != NO_OUTCOME))

    @cached_property
    def worst_off(self) -> str | None:
        """The group that fares worst under the base policy."""
        return None if self.today.gap is None else extremes(self.gap.criterion, self.today.groups)[0]

    def excess(self, metrics: TuneMetrics, limit: float) -> float:
        """How far a policy is beyond all the constraints together: 0 if it meets them."""
        pairs = zip(self.at_limit(limit), metrics.figures(limit), strict=True)
        return sum(each.excess(figure) for each, figure in pairs if not each.holds(figure))

    def levels(self, metrics: TuneMetrics) -> Floats:
        return np.concatenate([each.levels(metrics.counts[each.attribute]) for each in self.constraints])

    def system(self, metrics: TuneMetrics, limit: float, spare: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Every constraint as `matrix @ levels ≤ bounds`, each with its `spare`. See `Constraint.system`."""
        pairs = zip(self.at_limit(limit), np.broadcast_to(spare, len(self.constraints)).tolist(), strict=True)
        matrices, bounds = zip(*(each.system(metrics.counts[each.attribute], own) for each, own in pairs), strict=True)
        return block_diag(*matrices), np.concatenate(bounds)

    @cached_property
    def chances(self) -> Floats | None:
        """Each applicant's chance of repayment by a model of the inputs or, for want of any, by the lender's score."""
        trainer, score = self.trainer, self.score
        if not all(members(trainer.fit, population).any() for population in ("good", "bad")):
            return None
        if score and score.is_calibrated:
            return score.values(self.applicants)
        if trainer.can_learn_from(self.inputs):
            (model,) = trainer.train([trainer.job(self.inputs_and_score)])
            return ModelScore(model).values(self.applicants)
        if not score or not (calibration := calibrate_score(score, trainer)):
            return None
        rule = Tilt(score, learn_payoffs(None, trainer.fit), calibration=calibration)
        return np.nan_to_num(rule.chance([self.applicants.margins(each) for each in rule.models], self.tune.table))

    @property
    def inputs_and_score(self) -> tuple[str, ...]:
        """With the lender's own score, where the remedies start from that column."""
        column = self.base.score.column if self.base.score else None
        return tuple(dict.fromkeys([*self.inputs, *filter(None, [column])]))

    @property
    def grouping(self) -> Grouping:
        return self.tune.attributes[self.gap.attribute]

    @cached_property
    def applicants(self) -> Applicants:
        """The rows that choose, to be decided."""
        table = self.tune.table
        return self.trainer.applicants(table) if self.tune is self.trainer.tune else OutOfFold(table, self.trainer)

    @cached_property
    def _tallies(self) -> dict[str, Tally]:
        attributes = {each.attribute for each in self.constraints}
        return {name: Tally(self.tune, self.tune.attributes[name].membership) for name in attributes}

    def count(self, approval: Floats) -> ByAttribute:
        return {name: tally.count(approval) for name, tally in self._tallies.items()}

    def curves(self, scores: Floats, higher_is_better: bool) -> Curves:
        groups = {name: self.tune.attributes[name].membership for name in self._tallies}
        return {name: cutoff_curves(self.tune, scores, higher_is_better, each) for name, each in groups.items()}

    def assess(self, rule: Rule) -> TuneMetrics:
        return self.metrics(self.count(rule.approval(self.applicants)), rule)

    def paired_error(self, first: Floats, second: Floats) -> float:
        """The standard error of the difference in revenue per applicant between two sets of approvals.

        A loan with no outcome is known no better than if its outcome had been drawn.
        """
        rows, error = self.tune, revenue_difference(self.tune, first, second)[1]
        if not (unknown := rows.unknown):
            return error
        chance = unknown.defaults[CENTRAL]
        drawn = rows.weight @ (np.abs(first - second) * chance * (1 - chance) * unknown.stake**2)
        return math.hypot(error, math.sqrt(drawn) / (rows.weight @ rows.priced))

    def at_cutoff(self, curves: Curves, cutoff: float, rule: Rule | None = None) -> TuneMetrics:
        return self.metrics({name: [each.at(cutoff) for each in own] for name, own in curves.items()}, rule)

    def metrics(self, counted: ByAttribute, rule: Rule | None = None) -> TuneMetrics:
        """`rule` is needed where the counts may be of the lender's own decisions."""
        counts = {
            name: dict(zip(self.tune.attributes[name].names, rule.mark_unseen(own) if rule else own, strict=True))
            for name, own in counted.items()
        }
        main, own = self.gap, counts[self.gap.attribute]
        gap = widest_gap(main.criterion, groups := main.among(own))
        bound = main.figure(own) if main.confidence else gap
        others = tuple(each.figure(counts[each.attribute]) for each in self.constraints[1:])
        feasible = all(each.holds(figure) for each, figure in zip(self.constraints[1:], others, strict=True))
        revenue = total(own.values()).revenue_per_applicant
        return TuneMetrics(groups, revenue, gap, bound, feasible, others, counts, self.too_tight)

    def policy(
        self, method: str, setting: float, use: AttributeUse, rule: Rule, change: Message | None = None
    ) -> Policy:
        """The rule, kept within reach. One that reads a protected column uses the attribute to decide."""
        if self.evidence:
            approved = rule.approval(self.applicants) > 0
            rule = rule.within(binding(self.evidence.reach(rule.score), approved, self.applicants))
        reads_protected = not set(self.roles.protected).isdisjoint(rule.columns())
        return Policy(method, setting, "decision" if reads_protected else use, rule, change)


def even_limits(least: float, top: float, count: int) -> list[float]:
    """Round limits, evenly spaced from `top` down to just above `least`."""
    if (step := (top - least) / count) < 1e-6:
        return []
    scale = 10 ** math.ceil(-math.log10(step / 2))
    return [math.ceil((least + step * rank) * scale) / scale for rank in range(count, 0, -1)]


BEST_USED = 5


def search_note(problem: Problem, method: str, limit: float, tried: int, earned: Iterable[float]) -> LimitNote:
    """`earned` is the tune revenue of each model that meets the limit.

    The best of them are taken to have an exponential tail, whose scale is the mean of k × (the k-th best less the next)
    (Weissman 1978). Twice the trials then raise the best by that scale × log 2, on average.
    """
    best = np.sort([each for each in earned if each > 0])[::-1][:BEST_USED]
    base = problem.today.revenue
    if len(best) < BEST_USED or base <= 0:
        return LimitNote(method, limit, say("search.unknown_gain", tried=tried, meeting=len(best)))
    scale = float(np.mean(-np.diff(best) * np.arange(1, len(best))))
    return LimitNote(method, limit, say("search.gain", tried=tried, gain=scale * math.log(2) / base))
