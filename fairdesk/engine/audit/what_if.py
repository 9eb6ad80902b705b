"""The officer's what-ifs: measured on the rows that choose, and on the held-out rows only once they are kept."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.base_policy import Earnings
from fairdesk.engine.audit.cautions import reads_excluded, unknown_outcomes, widened
from fairdesk.engine.audit.results import ALL, TUNE, Audit, Candidate, Results
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.rule import SCENARIO, AttributeUse, Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.remedies.drop_input import LEAST_FIT, imitation_of
from fairdesk.engine.remedies.own_score import Imitation, reweighted
from fairdesk.engine.remedies.scorecards.optimism import optimism
from fairdesk.engine.stats.counts import total
from fairdesk.engine.stats.cutoff_curve import overall_curve, roundest
from fairdesk.engine.study.schema import WhatIf

DIGEST_LENGTH, NEAR_ENOUGH = 12, 0.005


def card_key(policy: Policy) -> str | None:
    """What names a remedy's scorecard in a what-if. None if it has none to start from."""
    card = policy.rule.card
    usable = policy.setting is not None and policy.method != SCENARIO
    return card.digest[:DIGEST_LENGTH] if card and usable and not card.corrects else None


class Workbench:
    """Makes a policy of a what-if, and measures it on the rows that choose. Each step may raise FairDeskError."""

    def __init__(self, rows: StudyRows, results: Results) -> None:
        if not rows.problem:
            raise FairDeskError(say("what_if.needs_repair"))
        self.rows, self._problem, self._results = rows, rows.problem, results
        self._starts = {card_key(x.policy): x.policy for x in results.candidates.values()} | {"": results.base.policy}

    def inputs(self, card: str) -> tuple[str, ...]:
        """Those that can be given a weight."""
        start = self._starts[card].rule.score
        own = (start and start.card) or (self._imitation and self._imitation.card)
        return own.names if own else ()

    @cached_property
    def _imitation(self) -> Imitation | None:
        own = self._problem.base.score
        found = imitation_of(self._problem, own) if own and own.column else None
        return found if found and found.fit >= LEAST_FIT else None

    def score(self, card: str, weights: Mapping[str, float]) -> Score:
        if not (card in self._starts and (start := self._starts[card].rule.score)):
            raise FairDeskError(say("what_if.card_gone" if card else "what_if.needs_score"))
        if unknown := tuple(name for name in weights if name not in self.inputs(card)):
            raise FairDeskError(say("what_if.no_such_input", inputs=unknown))
        if weights and start.column and self._imitation:
            return self._imitation.without(weights, weights)
        if not (score := reweighted(start, weights)):
            raise FairDeskError(say("what_if.no_input"))
        return score

    def cutoff_for(self, score: Score, rate: float) -> float:
        """The cut-off that approves the nearest to that share of the applicants, within the reach of the evidence."""
        problem, higher, lender = self._problem, score.higher_is_better, self._results.study.existing
        values = np.where(problem.reachable(score), score.values(problem.applicants), np.nan)
        curve = overall_curve(problem.tune, values, higher)
        rank = 1 + int(np.abs(curve.approved[1:, :3].sum(axis=1) - rate * curve.everyone.sum()).argmin())
        for usual in (problem.base.common_cutoff, lender.cutoff if lender else None):
            if usual is not None and curve.rank(usual) == rank:
                return usual
        worst = float(curve.scores[-1])
        if rank < len(curve.scores):
            return curve.cutoff(rank)
        return worst if higher else roundest(worst, worst + abs(worst) / 100 + 1e-4)

    def policy(self, what_if: WhatIf, number: float = 0.0) -> Policy:
        rule, start = Cutoff(self.score(what_if.card, what_if.weights), what_if.cutoff), self._starts[what_if.card]
        weights, name = what_if.weights.items(), what_if.name or say("what_if.name", number=number)
        moves = tuple(_move(start.rule.score, *each) for each in weights)
        origin = say("what_if.on_card", policy=start.name) if what_if.card else say("what_if.on_today")
        key = "what_if.change" if moves else "what_if.cutoff"
        change = say(key, name=name, start=origin, moves=moves, cutoff=what_if.cutoff)
        use: AttributeUse = "training" if start.attribute_use == "training" else "selection"
        return self._problem.policy(SCENARIO, number, use, rule, change)

    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def tried(self, what_if: WhatIf, asked: float | None = None) -> tuple[Results, Candidate]:
        """Results that hold only today's policy and the what-if, both on the rows that choose; and the what-if."""
        (today, before), (found, after) = self.today, self._measured(policy := self.policy(what_if))
        cautions, gap = [*unknown_outcomes(found), *reads_excluded(policy, self._problem.roles)], self._problem.gap
        for old, new in zip(before, after, strict=True):
            cautions += widened(gap.criterion, new.attribute, old.known, new.known)
        if asked is not None and abs((rate := found.total.rate("approval_rate") or 0.0) - asked) > NEAR_ENOUGH:
            cautions.insert(0, say("what_if.nearest", asked=asked, rate=rate))
        if (excess := optimism(self._problem, policy.rule)) and (base := today.revenue_per_applicant):
            found = _earning_less(found, excess, base)
            cautions.append(say("what_if.optimism", share=excess / abs(base)))
        found = replace(found, cautions=tuple(cautions))
        return replace(self._results, candidates={x.name: x for x in (today, found)}, audits=(*before, *after)), found

    @cached_property
    def today(self) -> tuple[Candidate, list[Audit]]:
        return self._measured(self._results.base.policy)

    @cached_property
    def _auditor(self) -> tuple[Auditor, Earnings]:
        problem, part = self._problem, ALL if self.rows.study.split.in_sample else TUNE
        auditor = Auditor(part, problem.tune, problem.applicants, {})
        auditor.hides_errors = self.rows.reported.hides_errors
        return auditor, Earnings(problem.base, auditor, problem.evidence)

    def _measured(self, policy: Policy) -> tuple[Candidate, list[Audit]]:
        (auditor, earnings), problem = self._auditor, self._problem
        audits = auditor.overall(policy, approval := policy.rule.approval(problem.applicants))
        counts = next(each.counts for each in audits if each.attribute == problem.gap.attribute)
        tune = problem.today if policy.setting is None else None
        found = Candidate(policy, auditor.rows, total(counts.values()), problem.gap.estimate(counts), tune)
        return earnings.add_to(found, approval), audits


def _move(score: Score | None, name: str, weight: float) -> Message:
    """Everyone gets the best points of an input that is switched off, and the cut-off counts them."""
    if weight or not (score and (card := score.card)):
        return say("what_if.weight" if weight else "what_if.offset", input=name, weight=weight)
    return say("what_if.without", input=name, points=card.best_points(score.higher_is_better)[name])


def _earning_less(found: Candidate, less: float, base: float) -> Candidate:
    """Both figures are revenues per applicant."""
    kept = {key: x - less / base for key in ("value", "low", "high") if (x := getattr(found.kept, key)) is not None}
    counts = replace(found.total, earned=found.total.earned - less * found.total.priced)
    return replace(found, total=counts, kept=replace(found.kept, **kept))


def with_what_ifs(results: Results, builder: ResultsBuilder) -> Results:
    """With its study's what-ifs in place of any that it had. They come after the choices, and so change none."""
    warnings = [each for each in results.warnings if each.kind != "what_if"]
    for number, what_if in results.study.what_if.items():
        try:
            builder.add(policy := Workbench(builder.rows, results).policy(what_if, float(number)))
            builder.examine(policy)
        except FairDeskError as error:
            warnings.append(say("what_if.lost", name=what_if.name or number, why=error.message))
    built = builder.results()
    old, new = results.what_ifs, built.what_ifs
    audits = [x for x in results.audits if x.policy not in old] + [x for x in built.audits if x.policy in new]
    candidates = {name: each for name, each in results.candidates.items() if name not in old} | new
    return replace(results, candidates=candidates, audits=tuple(audits), warnings=tuple(warnings))
