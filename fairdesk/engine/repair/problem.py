"""What every repair method is given. The test rows cannot be reached from here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from fairdesk.engine.data.grouping import Grouping
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.roles import Roles
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.counts import Counts, Tally, total
from fairdesk.engine.measure.criteria import gap_bound, widest_gap, within
from fairdesk.engine.measure.cutoff_curve import CutoffCurve, cutoff_curves
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.models.trainer import Trainer
from fairdesk.engine.policy.policy import AttributeUse, Policy
from fairdesk.engine.policy.rule import Rule
from fairdesk.engine.repair.constraints import Constraint, GapLimit
from fairdesk.engine.repair.linear_programme import LinearProgramme
from fairdesk.engine.study.schema import Repair

MOST_TIGHTENINGS = 12
ByAttribute = dict[str, list[Counts]]
"""The counts of every group of each attribute that a constraint names."""
Curves = dict[str, list[CutoffCurve]]


@dataclass(frozen=True)
class TuneMetrics:
    """A policy on the tune rows, where every choice is made.

    `bound` is what must be within a limit: the gap or, under `confidence`, its upper bound. `feasible` says that
    the other constraints hold.
    """

    groups: dict[str, Counts]
    revenue_per_applicant: float | None
    gap: float | None
    bound: float | None
    feasible: bool = True

    def meets(self, limit: float) -> bool:
        return self.feasible and within(self.bound, limit)


@dataclass(frozen=True, eq=False)
class Problem:
    """The first of `constraints` is the study's gap, which is solved for at each of `limits`; any others always apply.

    `inputs` are the columns for any model that a method trains.
    """

    repair: Repair
    constraints: tuple[GapLimit, *tuple[Constraint, ...]]
    base: Rule
    inputs: tuple[str, ...]
    roles: Roles
    trainer: Trainer

    @property
    def gap(self) -> GapLimit:
        return self.constraints[0]

    @property
    def tune(self) -> Portfolio:
        return self.trainer.tune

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
        return self.trainer.applicants(self.tune.table)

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
        feasible = all(each.holds(counts[each.attribute]) for each in self.constraints[1:])
        return TuneMetrics(groups, total(own.values()).revenue_per_applicant, gap, bound, feasible)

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
