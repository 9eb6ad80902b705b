"""The policies of a run, entered as they are found, and the Results that they come to at any moment."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.cautions import UNPRICED_SHARE, elders, levelled_down, unpriced_share, widened
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.audit.limitations import limitations
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.counts import Tally, total
from fairdesk.engine.measure.criteria import gap_estimate
from fairdesk.engine.measure.cutoff_curve import cutoff_curves
from fairdesk.engine.measure.swap_sets import compare_decisions
from fairdesk.engine.models.model import Applicants
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import BaseRule, Recorded, mark_unseen
from fairdesk.engine.policy.scores import ModelScore
from fairdesk.engine.repair.choice import TunedPolicy, decide_limit, frontier
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.repair.roc_regions import RocPlane, roc_plane
from fairdesk.engine.results import ALL, TUNE, Audit, Candidate, LossScenario, Remedies, Results

RUINOUS = 0.5
OTHER_LOSSES = (5.0, 20.0)


class ResultsBuilder:
    def __init__(self, context: RunContext, baselines: list[Policy]) -> None:
        self.context, self.study = context, context.study
        self.baselines = {policy.name: policy for policy in baselines}
        base = self.baselines[self.study.base].rule
        assert isinstance(base, BaseRule)
        self.base = base
        self.auditors = self._auditors()
        self.problem: Problem | None = None
        self._candidates: dict[str, Candidate] = {}
        self._audits: list[Audit] = []
        self._before: dict[str, Audit] = {}
        self._on_trust: dict[str, bool] = {}
        self._warnings = [
            *context.warnings,
            *limitations(self.study, context.everyone, self.reporter.portfolio, self._decided()),
        ]
        if self.study.repair:
            self.problem, warnings = context.problem(base)
            self._warnings += warnings
        for policy in baselines:
            self.enter(policy)
        self._start = Results(
            self.study,
            context.profile,
            context.provenance(),
            context.groups(),
            {},
            (),
            (),
            self._planes(),
            self._loss_scenarios(),
        )

    @property
    def reporter(self) -> Auditor:
        """The rows on which the policies stand side by side."""
        return self.auditors.get(self.context.reported) or self.auditors[ALL]

    def enter(self, policy: Policy | Message) -> None:
        if isinstance(policy, Message):
            self._warnings.append(policy)
            return
        auditors = [self.reporter]
        if policy.name == "existing":
            auditors = list(self.auditors.values()) if self.study.repair else [self.auditors[ALL]]
        for auditor in auditors:
            self.context.progress.check()
            audits = auditor.audit(policy, self._price(auditor) if policy.name == "existing" else None)
            self._audits += audits
        overall = {audit.attribute: audit for audit in audits if audit.segment is None}
        if policy.name == self.study.base:
            self._before = overall
        candidate = Candidate(policy, auditor.rows, total(next(iter(overall.values())).counts.values()))
        if problem := self.problem:
            counts = overall[problem.attribute].counts
            gap = gap_estimate(problem.repair.criterion, {group: counts[group] for group in problem.groups})
            cautions = () if policy.name in self.baselines else tuple(self._cautions(problem, policy, overall))
            candidate = replace(candidate, gap=gap, tune=problem.assess(policy.rule), cautions=cautions)
        if (share := self._unpriced(policy, auditor.portfolio, auditor.applicants)) > UNPRICED_SHARE:
            candidate = replace(candidate, cautions=(say("caution.unpriced", share=share), *candidate.cautions))
        if problem and self.study.base == "existing":
            self._on_trust[policy.name] = self._unpriced(policy, problem.tune, problem.applicants) > UNPRICED_SHARE
        self._candidates[policy.name] = candidate

    def results(self) -> Results:
        """So far. Nothing is chosen until every method has had its turn."""
        remedies = None
        if problem := self.problem:
            contenders = self._contenders()
            blind = frontier(each for each in contenders if each.policy.attribute_use != "decision")
            remedies = Remedies(problem.attribute, problem.groups, tuple(frontier(contenders)), tuple(blind))
        return replace(
            self._start,
            candidates=dict(self._candidates),
            audits=tuple(self._audits),
            warnings=tuple(self._warnings),
            remedies=remedies,
        )

    def decided(self) -> Results:
        """With each limit's choices, and what each of those changes against the base policy."""
        results = self.results()
        if not self.problem or not results.remedies:
            return results
        verdicts = tuple(decide_limit(limit, self.problem.repair, self._contenders()) for limit in self.problem.limits)
        remedies = replace(results.remedies, verdicts=verdicts)
        auditor, base = self.reporter, self.study.base
        comparisons = []
        for name in replace(results, remedies=remedies).chosen:
            self.context.progress.check()
            approvals = self._approval(name), self._approval(base)
            comparisons.append(compare_decisions(name, base, auditor.rows, auditor.portfolio, *approvals))
        return replace(results, remedies=replace(remedies, comparisons=tuple(comparisons)))

    def _auditors(self) -> dict[str, Auditor]:
        context, portfolios = self.context, {}
        if self.study.existing:
            portfolios[ALL] = context.everyone
        if self.study.trains or self.study.repair:
            portfolios[context.reported] = context.test
        thresholds = {**context.profile.thresholds, **self.study.thresholds}
        return {
            rows: Auditor(rows, portfolio, context.applicants(portfolio), thresholds)
            for rows, portfolio in portfolios.items()
        }

    def _decided(self) -> Floats | None:
        """The lender's own decisions, on every row."""
        policy = self.baselines.get("existing")
        if policy is None or (isinstance(policy.rule, Recorded) and policy.rule.column is None):
            return None
        return policy.rule.approval(self.context.applicants(self.context.everyone))

    def _price(self, auditor: Auditor) -> Floats | None:
        column = self.study.existing and self.study.existing.price
        return numbers_of(auditor.portfolio.table, column, "existing.price") if column else None

    def _approval(self, policy: str) -> Floats:
        return self._candidates[policy].policy.rule.approval(self.reporter.applicants)

    def _unpriced(self, policy: Policy, portfolio: Portfolio, applicants: Applicants) -> float:
        own = self.baselines.get("existing")
        if own is None or policy is own or not self.study.outcome:
            return 0.0
        return unpriced_share(portfolio, policy.rule.approval(applicants), own.rule.approval(applicants))

    def _contenders(self) -> list[TunedPolicy]:
        return [
            TunedPolicy(each.policy, each.tune, self._on_trust.get(name, False))
            for name, each in self._candidates.items()
            if each.tune
        ]

    def _cautions(self, problem: Problem, policy: Policy, after: dict[str, Audit]) -> Iterator[Message]:
        criterion = problem.repair.criterion
        old, new = (
            {group: side[problem.attribute].counts[group] for group in problem.groups} for side in (self._before, after)
        )
        before, now = (total(side[problem.attribute].counts.values()).revenue for side in (self._before, after))
        if before and before > 0 and now is not None and now < RUINOUS * before:
            yield say("caution.ruinous", lost=1 - now / before)
        if group := levelled_down(criterion, old, new):
            rates = {"before": old[group].rate("approval_rate"), "after": new[group].rate("approval_rate")}
            yield say("caution.levels_down", group=group, **rates)
            portfolio = self.reporter.portfolio
            if self._elders is not None:
                weight = portfolio.weight * self._elders * portfolio.attributes[problem.attribute].members(group)
                if weight @ (policy.rule.approval(self.reporter.applicants) - self._approval(self.study.base)) < 0:
                    yield say("caution.elders", age=self.context.profile.elder_age)
        for name, audit in after.items():
            if name != problem.attribute and not self.context.everyone.attributes[name].rule.parts:
                yield from widened(criterion, name, self._before[name].known, audit.known)

    @cached_property
    def _elders(self) -> Flags | None:
        """The applicants whom the profile protects specially, if the repair is by age."""
        assert self.problem
        profile, portfolio = self.context.profile, self.reporter.portfolio
        grouping = portfolio.attributes[self.problem.attribute]
        if not profile.elder_age or not grouping.rule.column:
            return None
        by_age = "age" in (profile.characteristic(grouping.rule.column), profile.characteristic(grouping.name))
        return elders(portfolio, grouping, profile.elder_age) if by_age else None

    def _planes(self) -> tuple[RocPlane, ...]:
        """The repaired attribute on the tune rows, where its programme is solved; the others where they are audited."""
        planes, score, problem = [], self.base.score, self.problem
        for name in self.context.everyone.attributes:
            auditor = self.auditors[self._candidates[self.study.base].rows]
            rows, portfolio, applicants = auditor.rows, auditor.portfolio, auditor.applicants
            groups = portfolio.attributes[name].known
            if problem and name == problem.attribute:
                rows = ALL if self.study.split.in_sample else TUNE
                portfolio, applicants, groups = problem.tune, problem.applicants, problem.groups
            grouping = portfolio.attributes[name]
            counted = Tally(portfolio, grouping.codes, len(grouping.names)).count(self.base.approval(applicants))
            counts = dict(zip(grouping.names, mark_unseen(self.base, counted), strict=True))
            curves = {}
            if score is not None and self.study.outcome:
                built = cutoff_curves(
                    portfolio, score.values(applicants), score.higher_is_better, grouping.codes, len(counts)
                )
                curves = {group: built[grouping.names.index(group)] for group in groups}
            plane = roc_plane(name, rows, {group: counts[group] for group in groups}, curves)
            if plane.points or plane.curves:
                planes.append(plane)
        return tuple(planes)

    def _loss_scenarios(self) -> tuple[LossScenario, ...]:
        score, auditor = self.base.score, self.reporter
        if self.study.money or self.study.model.cutoff is not None or not isinstance(score, ModelScore):
            return ()
        found = []
        for loss in OTHER_LOSSES:
            approval = (score.values(auditor.applicants) > loss / (1 + loss)).astype(np.float64)
            for name, grouping in auditor.portfolio.attributes.items():
                counts = Tally(auditor.portfolio, grouping.codes, len(grouping.names)).count(approval)
                found.append(LossScenario(loss, name, dict(zip(grouping.known, counts, strict=False))))
        return tuple(found)
