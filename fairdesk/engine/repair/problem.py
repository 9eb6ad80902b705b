"""What every repair method is given. The test rows cannot be reached from here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fairdesk.engine.data.groups import Grouping
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.roles import Roles
from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.counts import Counts, Tally, total
from fairdesk.engine.measure.criteria import gap_bound, widest_gap, within
from fairdesk.engine.measure.cutoff_curve import CutoffCurve, cutoff_curves
from fairdesk.engine.models.model import Applicants
from fairdesk.engine.models.trainer import Trainer
from fairdesk.engine.policy.policy import AttributeUse, Policy, Rule
from fairdesk.engine.policy.rules import BaseRule, mark_unseen
from fairdesk.engine.policy.scores import Score
from fairdesk.engine.study.schema import Repair

MOST_TIGHTENINGS = 12


@dataclass(frozen=True)
class TuneMetrics:
    """A policy on the tune rows, where every choice is made.

    `bound` is what must be within a limit: the gap or, under `confidence`, its upper bound.
    """

    groups: dict[str, Counts]
    revenue_per_applicant: float | None
    gap: float | None
    bound: float | None


@dataclass(frozen=True, eq=False)
class Problem:
    """`groups` are those that the limit binds. `inputs` are the columns for any model that a method trains."""

    repair: Repair
    attribute: str
    groups: tuple[str, ...]
    base: BaseRule
    inputs: tuple[str, ...]
    roles: Roles
    trainer: Trainer

    @property
    def tune(self) -> Portfolio:
        return self.trainer.tune

    @property
    def grouping(self) -> Grouping:
        return self.tune.attributes[self.attribute]

    @property
    def limits(self) -> list[float]:
        """From the loosest to the tightest."""
        return sorted(set(self.repair.limits), reverse=True)

    @cached_property
    def applicants(self) -> Applicants:
        """The tune rows, to be decided."""
        return self.trainer.applicants(self.tune.table)

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.tune, self.grouping.codes, len(self.grouping.names))

    def curves(self, score: Score) -> dict[str, CutoffCurve]:
        """Each group of the attribute, bound by the limit or not, at every cut-off of `score`."""
        names, values = self.grouping.names, score.values(self.applicants)
        curves = cutoff_curves(self.tune, values, score.higher_is_better, self.grouping.codes, len(names))
        return dict(zip(names, curves, strict=True))

    def assess(self, rule: Rule) -> TuneMetrics:
        return self.standing(mark_unseen(rule, self.tally.count(rule.approval(self.applicants))))

    def standing(self, counts: list[Counts]) -> TuneMetrics:
        """From the counts of every group of the attribute, in its order."""
        groups = {name: counts[self.grouping.names.index(name)] for name in self.groups}
        criterion, confidence = self.repair.criterion, self.repair.confidence
        gap = widest_gap(criterion, groups)
        bound = gap_bound(criterion, groups, confidence) if confidence else gap
        return TuneMetrics(groups, total(counts).revenue_per_applicant, gap, bound)

    def policy(
        self, method: str, setting: float, use: AttributeUse, rule: Rule, change: Message | None = None
    ) -> Policy:
        """A rule that reads a protected column uses the attribute to decide, whatever its method."""
        reads_protected = not set(self.roles.protected).isdisjoint(rule.columns())
        return Policy(method, setting, "decision" if reads_protected else use, rule, change)

    def holding(self, limit: float, solve: Callable[[float], Rule]) -> Rule:
        """`solve` for the limit or, under `confidence`, for the loosest tighter one whose bound is within it.

        Where there is none, the rule for a limit of 0 comes back: its bound is the smallest that can be vouched for.
        """
        rule = solve(limit)
        if not self.repair.confidence or within(self.assess(rule).bound, limit):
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


Method = Callable[[Problem], Iterator[Policy | Message]]
"""Gives its policies as it finds them. A message tells the user why there are none, or fewer than asked for."""
