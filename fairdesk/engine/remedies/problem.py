"""A repair's problem: the rows that a method may see, its limits, and the notes that a search leaves on each."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.rule import AttributeUse, Policy, Rule
from fairdesk.engine.policies.scores import ModelScore, learn_payoffs
from fairdesk.engine.policies.tilt import Tilt
from fairdesk.engine.portfolio.grouping import Grouping
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.calibration import calibrate_score
from fairdesk.engine.remedies.constraints import Constraint, GapLimit, members
from fairdesk.engine.remedies.linear_programme import LinearProgramme
from fairdesk.engine.remedies.unknown_outcomes import RiskModel, has_unknown_outcomes
from fairdesk.engine.stats.counts import Counts, Tally, total
from fairdesk.engine.stats.criteria import gap_bound, widest_gap, within
from fairdesk.engine.stats.cutoff_curve import CutoffCurve, cutoff_curves
from fairdesk.engine.stats.swap_sets import revenue_difference
from fairdesk.engine.study.schema import Money, Repair

MOST_TIGHTENINGS = 12
ByAttribute = dict[str, list[Counts]]
"""The counts of every group of each attribute that a constraint names."""
Curves = dict[str, list[CutoffCurve]]


@dataclass(frozen=True)
class TuneMetrics:
    """A policy on the tune rows, where every choice is made.

    `bound` is what must be within a limit: the gap or, under `confidence`, its upper bound. `feasible` says that
    the other constraints hold, and `others` has the figure of each. `counts` are not kept in a project.
    """

    groups: dict[str, Counts]
    revenue_per_applicant: float | None
    gap: float | None
    bound: float | None
    feasible: bool = True
    others: tuple[float | None, ...] = ()
    counts: dict[str, dict[str, Counts]] = field(default_factory=dict, compare=False, repr=False)

    def meets(self, limit: float) -> bool:
        return self.feasible and within(self.bound, limit)

    @property
    def figures(self) -> tuple[float | None, ...]:
        """One for each of the problem's constraints."""
        return self.bound, *self.others


class LimitNote(NamedTuple):
    """What a method has to say about one limit, whichever of its policies is chosen for it."""

    method: str
    limit: float
    note: Message


@dataclass(frozen=True, eq=False)
class Problem:
    """The first of `constraints` is the study's gap, which is solved for at each of `limits`; any others always apply.

    `inputs` are the columns for any model that a method trains, and no method drops those that are `kept`.
    """

    repair: Repair
    constraints: tuple[GapLimit, *tuple[Constraint, ...]]
    base: Rule
    inputs: tuple[str, ...]
    roles: Roles
    trainer: Trainer
    kept: tuple[str, ...] = ()

    @property
    def gap(self) -> GapLimit:
        return self.constraints[0]

    def at_limit(self, limit: float) -> tuple[Constraint, ...]:
        return replace(self.gap, limit=limit), *self.constraints[1:]

    def excess(self, metrics: TuneMetrics, limit: float) -> float:
        """How far a policy is beyond all the constraints together: 0 if it meets them."""
        pairs = zip(self.at_limit(limit), metrics.figures, strict=True)
        return sum(each.excess(figure) for each, figure in pairs if not each.holds(figure))

    def levels(self, metrics: TuneMetrics) -> Floats:
        return np.concatenate([each.levels(metrics.counts[each.attribute]) for each in self.constraints])

    def system(self, metrics: TuneMetrics, limit: float, spare: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Every constraint as `matrix @ levels ≤ bounds`, each with its `spare`. See `Constraint.system`."""
        pairs = zip(self.at_limit(limit), np.broadcast_to(spare, len(self.constraints)).tolist(), strict=True)
        matrices, bounds = zip(*(each.system(metrics.counts[each.attribute], own) for each, own in pairs), strict=True)
        return block_diag(*matrices), np.concatenate(bounds)

    @cached_property
    def risk(self) -> RiskModel | None:
        """A model of the inputs or, for want of any, the lender's own score. None if the fit rows teach neither."""
        trainer, score = self.trainer, self.base.score
        if not all(members(trainer.fit, population).any() for population in ("good", "bad")):
            return None
        payoffs = learn_payoffs(trainer.study.money or Money(), trainer.fit)
        if score and score.is_calibrated:
            return RiskModel(Tilt(score, payoffs))
        if trainer.can_learn_from(self.inputs):
            (model,) = trainer.train([trainer.job(self.inputs_and_score)])
            return RiskModel(Tilt(ModelScore(model), payoffs))
        calibration = score and calibrate_score(score, trainer)
        return RiskModel(Tilt(score, payoffs, calibration=calibration)) if score and calibration else None

    @property
    def inputs_and_score(self) -> tuple[str, ...]:
        """With the lender's own score, where the remedies start from that column."""
        column = self.base.score.column if self.base.score else None
        return tuple(dict.fromkeys([*self.inputs, *filter(None, [column])]))

    @cached_property
    def costs_unknown(self) -> bool:
        """Whether the loans with no outcome are many enough to be costed, and can be."""
        return has_unknown_outcomes(self.trainer.tune) and self.risk is not None

    @cached_property
    def tune(self) -> Portfolio:
        """Its unknown outcomes are costed at the stressed odds, so every method chooses on the worse case."""
        tune = self.trainer.tune
        return self.risk.costed(tune, self.applicants) if self.costs_unknown and self.risk else tune

    @property
    def grouping(self) -> Grouping:
        return self.tune.attributes[self.gap.attribute]

    @property
    def limits(self) -> list[float]:
        """From the loosest to the tightest."""
        return sorted(set(self.repair.limits), reverse=True)

    @cached_property
    def applicants(self) -> Applicants:
        """The tune rows, to be decided."""
        return self.trainer.applicants(self.trainer.tune.table)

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
        """The standard error of the difference in revenue per applicant between two sets of approvals."""
        return revenue_difference(self.tune, first, second)[1]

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
        bound = gap_bound(main.criterion, groups, main.confidence) if main.confidence else gap
        others = tuple(each.figure(counts[each.attribute]) for each in self.constraints[1:])
        feasible = all(each.holds(figure) for each, figure in zip(self.constraints[1:], others, strict=True))
        return TuneMetrics(groups, total(own.values()).revenue_per_applicant, gap, bound, feasible, others, counts)

    def programme(self, options: Mapping[str, Sequence[Counts]]) -> LinearProgramme:
        """Over the options of the gap's groups. Any other group keeps the base policy's decisions."""
        counts = self.assess(self.base).counts[self.gap.attribute]
        others = total(own for group, own in counts.items() if group not in options)
        return LinearProgramme(self.gap.attribute, options, others)

    def policy(
        self, method: str, setting: float, use: AttributeUse, rule: Rule, change: Message | None = None
    ) -> Policy:
        """A rule that reads a protected column uses the attribute to decide, whatever its method."""
        reads_protected = not set(self.roles.protected).isdisjoint(rule.columns())
        return Policy(method, setting, "decision" if reads_protected else use, rule, change)

    def best_rule(self, programme: LinearProgramme, limit: float, build: Callable[[dict[str, Floats]], Rule]) -> Rule:
        """The rule that `build` makes of the programme's solution, within every constraint.

        Under `confidence` the limit is tightened until the gap's bound is within it, or else to 0.
        If the constraints conflict, the gap's limit alone applies: refusing everyone meets it.
        """
        others = [row for each in self.constraints[1:] for row in each.inequalities(programme)]

        def solve(tightened: float) -> Rule:
            main = replace(self.gap, limit=tightened).inequalities(programme)
            try:
                shares = programme.solve([*main, *others])
            except ArithmeticError:
                shares = programme.solve(main)
            return build(shares)

        rule = solve(limit)
        if not self.gap.confidence or within(self.assess(rule).bound, limit):
            return rule
        holds, fails, rule = 0.0, limit, solve(0.0)
        if within(self.assess(rule).bound, limit):
            for _ in range(MOST_TIGHTENINGS):
                trial = solve(middle := (holds + fails) / 2)
                if within(self.assess(trial).bound, limit):
                    holds, rule = middle, trial
                else:
                    fails = middle
        return rule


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
    base = problem.assess(problem.base).revenue_per_applicant or 0.0
    if len(best) < BEST_USED or base <= 0:
        return LimitNote(method, limit, say("search.unknown_gain", tried=tried, meeting=len(best)))
    scale = float(np.mean(-np.diff(best) * np.arange(1, len(best))))
    return LimitNote(method, limit, say("search.gain", tried=tried, gain=scale * math.log(2) / base))
