"""Audits a run's policies as they are found, and gives the Results so far."""

from dataclasses import replace

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.base_policy import Earnings, gini, loss_scenarios, out_of_reach, roc_planes
from fairdesk.engine.audit.cautions import limitations, remedy_cautions, unknown_outcomes
from fairdesk.engine.audit.examined_gaps import KnownGaps, with_adjusted_gaps
from fairdesk.engine.audit.repair_problem import confidence_of
from fairdesk.engine.audit.results import ALL, Audit, Candidate, OtherLimit, Remedies, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.portfolio.young_loans import months_in
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.choice import Grounds, TunedPolicy, decide_limit, frontier, is_usable
from fairdesk.engine.remedies.constraints import GapLimit
from fairdesk.engine.remedies.harm import Harm
from fairdesk.engine.remedies.problem import LimitNote, Problem, TuneMetrics
from fairdesk.engine.remedies.proposal import costs_nothing, propose
from fairdesk.engine.remedies.registry import problem_of
from fairdesk.engine.remedies.scorecards.optimism import optimism
from fairdesk.engine.stats.counts import total
from fairdesk.engine.stats.criteria import threshold_of
from fairdesk.engine.stats.stages import DENIAL, have_controls
from fairdesk.engine.stats.swap_sets import compare_decisions


class ResultsBuilder:
    def __init__(self, rows: StudyRows, raw: bool = False) -> None:
        """`raw` results are for a first look: they do without the gaps after controls, which take longest."""
        self._raw = raw
        self.rows, self.context, self.study, context = rows, rows.context, rows.study, rows.context
        self._candidates: dict[str, Candidate] = {}
        self._audits: list[Audit] = []
        self._before: dict[str, Audit] = {}
        self._harms: dict[Portfolio, Harm] = {}
        self._notes: list[LimitNote] = []
        self._ginis: dict[Score, float | None] = {}
        self._earnings = Earnings(rows.base, rows.reported, context.evidence)
        limits = limitations(self.study, context.everyone, rows.reported.portfolio, rows.own_approval)
        self._warnings = [*context.warnings, *limits, *rows.notes]
        for policy in rows.baselines.values():
            self.add(policy)
        self._start = replace(context.first_results(), planes=roc_planes(rows), loss_scenarios=loss_scenarios(rows))

    def add(self, policy: Policy | Message | LimitNote) -> None:
        if isinstance(policy, LimitNote):
            self._notes.append(policy)
            return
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
        candidate = replace(candidate, gini=self._gini(policy.rule, auditor))
        problem, approval = self.rows.problem, policy.rule.approval(auditor.applicants)
        if auditor is self.rows.reported and (problem or (auditor.portfolio.unknown and self.study.trains)):
            candidate = self._earnings.add_to(candidate, approval)
        cautions = list(unknown_outcomes(candidate))
        if problem:
            gap = problem.gap.estimate(overall[problem.gap.attribute].counts)
            tune = self._tune_metrics(problem, policy)
            candidate = replace(candidate, gap=gap, tune=tune)
            if policy.name not in self.rows.baselines:
                cautions += remedy_cautions(self.rows, problem, candidate, self._before, overall)
            if not tune.harm and is_usable(TunedPolicy(policy, tune), problem.repair):
                candidate = replace(candidate, harm=self._harm_on_test(problem, approval, overall))
        self._candidates[policy.name] = replace(candidate, cautions=tuple(cautions))

    def _tune_metrics(self, problem: Problem, policy: Policy) -> TuneMetrics:
        own = problem_of(problem, policy)
        approval = policy.rule.approval(own.applicants)
        metrics = own.metrics(own.count(approval), policy.rule)
        if policy.attribute_use in ("none", "decision"):
            return metrics
        beyond = out_of_reach(policy.rule, own.tune, own.applicants, problem.evidence)
        weight = own.tune.weight
        share = 0.0 if beyond is None else float(weight @ (approval * beyond) / (weight @ approval or 1))
        harm = say("harm.out_of_reach", share=share) if share > MOST_OUT_OF_REACH else None
        harm = harm or self._harm(problem, own.tune, own.applicants).when_choosing(approval)
        return replace(metrics, harm=harm, shift=problem.today.revenue - own.today.revenue - optimism(own, policy.rule))

    def _harm(self, problem: Problem, rows: Portfolio, applicants: Applicants) -> Harm:
        if rows not in self._harms:
            self._harms[rows] = Harm(rows, problem.base.approval(applicants), problem, self.rows.thresholds)
        return self._harms[rows]

    def _harm_on_test(self, problem: Problem, approval: Floats, after: dict[str, Audit]) -> Message | None:
        if any(each.is_surely_broken(after[each.attribute].counts) for each in problem.constraints[1:]):
            return say("harm.limit")
        return self._harm(problem, self.rows.reported.portfolio, self.rows.reported.applicants).when_testing(approval)

    def results(self) -> Results:
        """The results so far, with no policy chosen until every method has run."""
        remedies = None
        if problem := self.rows.problem:
            tuned = self._tuned()
            blind = frontier(each for each in tuned if each.policy.attribute_use != "decision")
            as_counted = frontier(TunedPolicy(policy, replace(metrics, shift=0.0)) for policy, metrics in tuned)
            remedies = Remedies(problem.gap.attribute, problem.gap.groups, tuple(as_counted), tuple(blind))
            gaps = (each for each in problem.constraints[1:] if isinstance(each, GapLimit))
            remedies = replace(
                remedies,
                also=tuple(OtherLimit(x.attribute, x.groups, x.criterion, x.limit) for x in gaps),
                criterion=problem.gap.criterion,
                limits=problem.limits,
                confidence=confidence_of(problem.repair),
                threshold=threshold_of(problem.gap.criterion, self.rows.thresholds),
            )
        candidates, audits, warnings = dict(self._candidates), tuple(self._audits), tuple(self._warnings)
        return replace(self._start, candidates=candidates, audits=audits, warnings=warnings, remedies=remedies)

    def with_choices(self) -> Results:
        """With each limit's choices, and what each of those changes against the base policy."""
        results = self.results()
        if not (problem := self.rows.problem) or not results.remedies:
            return results
        remedies = self._decided_on(problem, results.remedies)
        auditor, base = self.rows.reported, self.study.base
        comparisons = []
        for name in replace(results, remedies=remedies).chosen:
            self.context.progress.check()
            self.examine(policy := self._candidates[name].policy)
            self.rows.chosen.append(policy)
            approvals = policy.rule.approval(auditor.applicants), self.rows.base.approval(auditor.applicants)
            beyond = self._earnings.beyond(policy.rule)
            comparisons.append(compare_decisions(name, base, auditor.rows, auditor.portfolio, *approvals, beyond))
        return replace(results, audits=tuple(self._audits), remedies=replace(remedies, comparisons=tuple(comparisons)))

    def _decided_on(self, problem: Problem, remedies: Remedies) -> Remedies:
        """With the verdicts and the proposal. The test rows then withdraw what they show to be wrong."""

        def paired_error(first: Policy, second: Policy | None) -> float:
            own = (problem_of(problem, each) for each in (first, second or first))
            on = min(own, key=lambda each: len(each.tune))
            new = first.rule.approval(on.applicants)
            return on.paired_error(new, second.rule.approval(on.applicants) if second else 0 * new)

        tuned = {each.policy.name: each for each in self._tuned()}
        every, base, verdicts = list(tuned.values()), tuned[self.study.base], []
        for limit in problem.limits:
            grounds = Grounds(base, remedies.criterion, remedies.confidence, paired_error, problem.at_limit(limit))
            notes = {each.method: each.note for each in self._notes if each.limit == limit}
            verdicts.append(replace(decide_limit(limit, problem.repair, every, grounds), notes=notes))
        free = costs_nothing(problem, every, grounds)
        recommended = {each.limit: tuned[each.recommended] for each in verdicts if each.recommended}
        proposals = propose(problem, recommended, free, remedies.threshold or 0.0, months_in(self._warnings))
        held = [(x.policy.name, limit) for limit, x in recommended.items()] + [(x.policy, x.limit) for x in proposals]
        overturned = {name: why for name, limit in held if (why := self._candidates[name].overturned(limit))}
        refuted = dict(overturned)
        if free and (high := self._candidates[free.policy.name].kept.high) is not None and high < 1:
            refuted.setdefault(free.policy.name, say("verdict.withdrawn", harm=say("harm.costs")))
        standing = tuple(x for x in proposals if x.policy not in (refuted if x.kind == "no_cost" else overturned))
        withdrawn = refuted[proposals[0].policy] if proposals and proposals[0] not in standing else None
        overturned |= {proposals[0].policy: withdrawn} if withdrawn else {}
        return replace(
            remedies,
            verdicts=tuple(each.without(overturned.get(each.recommended or "")) for each in verdicts),
            proposals=() if withdrawn else standing,
            no_cost=free.policy.name if free and free.policy.name not in refuted else None,
            withdrawn=withdrawn,
            overturned=overturned,
        )

    def _gini(self, rule: Rule, auditor: Auditor) -> float | None:
        """The cut-offs on one score share theirs."""
        if rule.score is None or rule.common_cutoff is None or auditor is not self.rows.reported:
            return gini(rule, auditor)
        if rule.score not in self._ginis:
            self._ginis[rule.score] = gini(rule, auditor)
        return self._ginis[rule.score]

    def _audited(self, auditor: Auditor, policy: Policy) -> list[Audit]:
        """A run tries hundreds of remedies, so a remedy's gap after controls waits until it is chosen."""
        rows, own = self.rows, policy.name == "existing"
        if own and auditor.rows == ALL:
            if self._raw and rows.adjusted:
                later = KnownGaps(rows.adjusted.stages, reason=say("controls.not_yet"))
                return with_adjusted_gaps(rows.own_raw_audits, later, rows.thresholds)
            return rows.own_audits
        audits = auditor.audit(policy, rows.price(auditor) if own else None)
        if not have_controls(rows.stages):
            return audits
        why = say("controls.not_yet" if self._raw else "controls.not_chosen")
        later = KnownGaps({DENIAL.name: rows.stages[DENIAL.name]}, reason=why)
        gaps = rows.adjusted_on(auditor, policy) if policy.name in rows.baselines and not self._raw else later
        return with_adjusted_gaps(audits, gaps, rows.thresholds)

    def examine(self, policy: Policy) -> None:
        """Give a remedy its gaps after controls."""
        if self.rows.stages[DENIAL.name].controls and policy.name not in self.rows.baselines:
            places = [place for place, audit in enumerate(self._audits) if audit.policy == policy.name]
            own, gaps = slice(places[0], places[-1] + 1), self.rows.adjusted_on(self.rows.reported, policy)
            self._audits[own] = with_adjusted_gaps(self._audits[own], gaps, self.rows.thresholds)

    def _tuned(self) -> list[TunedPolicy]:
        return [TunedPolicy(each.policy, each.tune) for each in self._candidates.values() if each.tune]
