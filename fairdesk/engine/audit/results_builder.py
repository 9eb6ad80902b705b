"""Audits a run's policies as they are found, and gives the Results so far."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.base_policy import loss_scenarios, roc_planes
from fairdesk.engine.audit.cautions import UNPRICED_SHARE, elders, levelled_down, unpriced_share, widened
from fairdesk.engine.audit.examined_gaps import Unmeasured, with_adjusted_gaps
from fairdesk.engine.audit.limitations import limitations
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.counts import total
from fairdesk.engine.measure.swap_sets import compare_decisions
from fairdesk.engine.models.applicants import Applicants
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.repair.choice import TunedPolicy, decide_limit, frontier
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.results import ALL, Audit, Candidate, Remedies, Results

RUINOUS = 0.5


class ResultsBuilder:
    def __init__(self, rows: StudyRows) -> None:
        self.rows, self.context, self.study, context = rows, rows.context, rows.study, rows.context
        self._candidates: dict[str, Candidate] = {}
        self._audits: list[Audit] = []
        self._before: dict[str, Audit] = {}
        self._unpriced_on_tune: dict[str, bool] = {}
        limits = limitations(self.study, context.everyone, rows.reported.portfolio, self._decided())
        self._warnings = [*context.warnings, *limits, *rows.notes]
        for policy in rows.baselines.values():
            self.add(policy)
        start = Results(self.study, context.profile, context.provenance(), context.groups(), {}, (), ())
        self._start = replace(start, planes=roc_planes(rows), loss_scenarios=loss_scenarios(rows))

    def add(self, policy: Policy | Message) -> None:
        if isinstance(policy, Message):
            self._warnings.append(policy)
            return
        auditors = [self.rows.reported]
        if policy.name == "existing":
            auditors = list(self.rows.auditors.values()) if self.study.repair else [self.rows.auditors[ALL]]
        for auditor in auditors:
            self.context.progress.check()
            audits = self._audited(auditor, policy)
            self._audits += audits
        overall = {audit.attribute: audit for audit in audits if audit.segment is None}
        if policy.name == self.study.base:
            self._before = overall
        candidate = Candidate(policy, auditor.rows, total(next(iter(overall.values())).counts.values()))
        if problem := self.rows.problem:
            gap = problem.gap.estimate(overall[problem.gap.attribute].counts)
            cautions = () if policy.name in self.rows.baselines else tuple(self._cautions(problem, policy, overall))
            candidate = replace(candidate, gap=gap, tune=problem.assess(policy.rule), cautions=cautions)
        if (share := self._unpriced(policy, auditor.portfolio, auditor.applicants)) > UNPRICED_SHARE:
            candidate = replace(candidate, cautions=(say("caution.unpriced", share=share), *candidate.cautions))
        if problem and self.study.base == "existing":
            on_tune = self._unpriced(policy, problem.tune, problem.applicants)
            self._unpriced_on_tune[policy.name] = on_tune > UNPRICED_SHARE
        self._candidates[policy.name] = candidate

    def results(self) -> Results:
        """The results so far, with no policy chosen until every method has run."""
        remedies = None
        if problem := self.rows.problem:
            tuned = self._tuned()
            blind = frontier(each for each in tuned if each.policy.attribute_use != "decision")
            remedies = Remedies(problem.gap.attribute, problem.gap.groups, tuple(frontier(tuned)), tuple(blind))
        candidates, audits, warnings = dict(self._candidates), tuple(self._audits), tuple(self._warnings)
        return replace(self._start, candidates=candidates, audits=audits, warnings=warnings, remedies=remedies)

    def with_choices(self) -> Results:
        """With each limit's choices, and what each of those changes against the base policy."""
        results = self.results()
        if not (problem := self.rows.problem) or not results.remedies:
            return results
        verdicts = tuple(decide_limit(limit, problem.repair, self._tuned()) for limit in problem.limits)
        remedies = replace(results.remedies, verdicts=verdicts)
        auditor, base = self.rows.reported, self.study.base
        comparisons = []
        for name in replace(results, remedies=remedies).chosen:
            self.context.progress.check()
            self._examine(name)
            self.rows.chosen.append(self._policy(name))
            approvals = self._approval(name), self._approval(base)
            comparisons.append(compare_decisions(name, base, auditor.rows, auditor.portfolio, *approvals))
        return replace(results, audits=tuple(self._audits), remedies=replace(remedies, comparisons=tuple(comparisons)))

    def _decided(self) -> Floats | None:
        """The lender's own decisions, on every row."""
        policy = self.rows.baselines.get("existing")
        if policy is None or not policy.rule.is_observed:
            return None
        return policy.rule.approval(self.context.applicants(self.context.everyone))

    def _audited(self, auditor: Auditor, policy: Policy) -> list[Audit]:
        """A run tries hundreds of remedies, so a remedy's gap after controls waits until it is chosen."""
        rows, own = self.rows, policy.name == "existing"
        if own and auditor.rows == ALL:
            return rows.own_audits
        audits = auditor.audit(policy, rows.price(auditor) if own else None)
        if not any(rows.controls.values()):
            return audits
        later = Unmeasured({"denial": rows.controls["denial"]}, say("controls.not_chosen"))
        gaps = rows.adjusted_on(auditor, policy) if policy.name in rows.baselines else later
        return with_adjusted_gaps(audits, gaps, rows.thresholds)

    def _examine(self, name: str) -> None:
        if self.rows.controls["denial"] and name not in self.rows.baselines:
            places = [place for place, audit in enumerate(self._audits) if audit.policy == name]
            own, gaps = slice(places[0], places[-1] + 1), self.rows.adjusted_on(self.rows.reported, self._policy(name))
            self._audits[own] = with_adjusted_gaps(self._audits[own], gaps, self.rows.thresholds)

    def _policy(self, name: str) -> Policy:
        return self._candidates[name].policy

    def _approval(self, policy: str) -> Floats:
        return self._policy(policy).rule.approval(self.rows.reported.applicants)

    def _unpriced(self, policy: Policy, portfolio: Portfolio, applicants: Applicants) -> float:
        own = self.rows.baselines.get("existing")
        if own is None or policy is own or not self.study.outcome:
            return 0.0
        return unpriced_share(portfolio, policy.rule.approval(applicants), own.rule.approval(applicants))

    def _tuned(self) -> list[TunedPolicy]:
        return [
            TunedPolicy(each.policy, each.tune, self._unpriced_on_tune.get(name, False))
            for name, each in self._candidates.items()
            if each.tune
        ]

    def _cautions(self, problem: Problem, policy: Policy, after: dict[str, Audit]) -> Iterator[Message]:
        criterion = problem.gap.criterion
        old, new = (problem.gap.among(side[problem.gap.attribute].counts) for side in (self._before, after))
        before, now = (total(side[problem.gap.attribute].counts.values()).revenue for side in (self._before, after))
        if before and before > 0 and now is not None and now < RUINOUS * before:
            yield say("caution.ruinous", lost=1 - now / before)
        if group := levelled_down(criterion, old, new):
            rates = {"before": old[group].rate("approval_rate"), "after": new[group].rate("approval_rate")}
            yield say("caution.levels_down", group=group, **rates)
            portfolio = self.rows.reported.portfolio
            if self._elders is not None:
                weight = portfolio.weight * self._elders * portfolio.attributes[problem.gap.attribute].weights(group)
                if weight @ (policy.rule.approval(self.rows.reported.applicants) - self._approval(self.study.base)) < 0:
                    yield say("caution.elders", age=self.context.profile.elder_age)
        for name, audit in after.items():
            if name != problem.gap.attribute and not self.context.everyone.attributes[name].rule.parts:
                yield from widened(criterion, name, self._before[name].known, audit.known)

    @cached_property
    def _elders(self) -> Flags | None:
        """The applicants whom the profile protects specially, if the repair is by age."""
        assert self.rows.problem
        profile, portfolio = self.context.profile, self.rows.reported.portfolio
        grouping = portfolio.attributes[self.rows.problem.gap.attribute]
        if not profile.elder_age or not grouping.rule.column:
            return None
        by_age = "age" in (profile.characteristic(grouping.rule.column), profile.characteristic(grouping.name))
        return elders(portfolio, grouping, profile.elder_age) if by_age else None
