"""Each limit's recommendation in words: what it keeps, its bad rate, and what it does to the other attributes."""

from collections.abc import Iterable, Iterator

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.phrases import joined, policy_in_words, policy_notes
from fairdesk.engine.remedies.choice import Verdict
from fairdesk.engine.remedies.registry import UNORDERED
from fairdesk.engine.stats.criteria import why_no_gap, widest_gap, within
from fairdesk.engine.stats.sizes import large_groups
from fairdesk.engine.study.schema import Criterion

WIDEST_INTERVAL = 1.0
"""A share of the revenue whose interval is wider than the whole revenue is not quoted.

One that takes in unknown outcomes may be twice as wide."""


def verdict_headline(results: Results, verdict: Verdict) -> Message:
    """The recommendation, or why there is none, with the best policies that cannot be recommended outright."""

    def offer(key: str, name: str | None) -> Message | None:
        if name is None:
            return None
        policy, figures = policy_in_words(results.candidates[name].policy), _figures(results, name, verdict)
        return say(key, limit=verdict.limit, policy=policy, figures=figures)

    first = offer("headline.recommended", verdict.recommended) or none_recommended(verdict)
    other = results.candidates.get(verdict.for_review or "") if verdict.for_review != verdict.recommended else None
    review = offer("headline.for_review", other.name if other and not other.overturned(verdict.limit) else None)
    choices = (results.candidates[name] for name in verdict.choices.values() if name)
    best = most_profitable(each for each in choices if each.policy.attribute_use == "decision")
    benchmark = offer("headline.benchmark", None if verdict.recommended else best)
    return joined([first, review, benchmark]) or first


def none_recommended(verdict: Verdict) -> Message:
    return say("headline.none_recommended", limit=verdict.limit, reasons=joined(verdict.reasons))


def most_profitable(candidates: Iterable[Candidate]) -> str | None:
    """The name of the candidate with the highest revenue on the tune rows."""
    best = max(candidates, key=lambda each: (each.tune and each.tune.revenue_per_applicant) or 0.0, default=None)
    return best.name if best else None


def is_unsure(results: Results, candidate: Candidate) -> bool:
    """Whether the rows are too few to say what share of the revenue it keeps."""
    kept = candidate.kept
    if kept.value is None or candidate is results.base:
        return False
    return kept.low is None or kept.high is None or kept.high - kept.low > WIDEST_INTERVAL * (1 + has_range(candidate))


def has_range(candidate: Candidate) -> bool:
    """Whether its intervals take in the range of the loans that have no outcome."""
    return bool(candidate.costing and candidate.costing.bad_rates)


def why_unpriced(candidate: Candidate, otherwise: str) -> Message:
    """Why its revenue or its bad rate is absent."""
    return say(otherwise) if candidate.is_priced else say("caution.out_of_reach", share=candidate.out_of_reach)


def revenue_kept(results: Results, candidate: Candidate) -> Message:
    """A phrase, such as "keeps 93% of the revenue"."""
    kept = results.revenue_kept_estimate(candidate.name)
    if not candidate.is_priced:
        return say("kept.unpriced")
    if has_range(candidate) and None not in (kept.low, kept.high):
        return say("kept.estimated", value=kept.value, low=kept.low, high=kept.high)
    if kept.value is None or is_unsure(results, candidate):
        return say("kept.absent" if kept.value is None else "kept.unsure", revenue=candidate.revenue_per_applicant)
    if kept.low is None or kept.high is None:
        return say("kept.share" if kept.value <= 1 else "kept.all", value=kept.value)
    if kept.value <= 1:
        return say("kept.ranged", value=kept.value, low=kept.low, high=kept.high)
    return say("kept.more" if kept.low > 1 else "kept.all_ranged", low=kept.low - 1, high=kept.high - 1)


def revenue_and_gap(results: Results, candidate: Candidate) -> Message:
    estimate = candidate.gap
    gap = say("headline.gap", value=estimate.value, span=(estimate.low, estimate.high))
    gap = say("headline.gap_absent") if estimate.value is None else gap
    return say("headline.figures", rows=say(f"rows.{candidate.rows}"), kept=revenue_kept(results, candidate), gap=gap)


def credit_figures(results: Results, candidate: Candidate) -> Iterator[Message]:
    """The approvals and the bad rate, before and after."""
    before, after = (each.total.rate("approval_rate") for each in (results.base, candidate))
    if candidate is not results.base and None not in (before, after, results.base.bad_rate, candidate.bad_rate):
        yield say("headline.credit", before=before, after=after, bad=results.base.bad_rate, now=candidate.bad_rate)


def other_attributes(results: Results, candidate: Candidate) -> Message | None:
    """Each other attribute's widest gap, before and after: by its own limit's criterion, or else the repair's."""
    remedies, repair = results.remedies, results.study.repair
    if not remedies or not repair or candidate is results.base or candidate.policy.setting is None:
        return None
    measures: list[tuple[str, tuple[str, ...], Criterion]] = [
        (x.attribute, x.groups, x.criterion) for x in remedies.also
    ]
    for name, groups in results.attributes.items():
        if not groups.crossed and name not in (remedies.attribute, *(each.attribute for each in remedies.also)):
            known = results.audit(results.base.name, name, rows=candidate.rows).known
            large = {x: known[x] for x in large_groups({x: counts.applicants for x, counts in known.items()})}
            criterion = "demographic_parity" if why_no_gap(remedies.criterion, large) else remedies.criterion
            measures += [(name, tuple(large), criterion)] if len(large) > 1 else []
    changes = []
    for name, groups_named, criterion in measures:
        audits = (results.audit(each.name, name, rows=candidate.rows) for each in (results.base, candidate))
        before, after = (widest_gap(criterion, {x: each.counts[x] for x in groups_named}) for each in audits)
        key = "effect.unmeasured" if before is None or after is None else "effect.gap"
        changes.append(say(key, attribute=name, before=before, after=after, gap=say(f"criterion.{criterion}")))
    return say("headline.other_attributes", changes=tuple(changes)) if changes else None


def _figures(results: Results, policy: str, verdict: Verdict) -> Message | None:
    candidate, recommended = results.candidates[policy], policy == verdict.recommended
    over = candidate.gap.value is not None and not within(candidate.gap.value, verdict.limit)
    sentences = [revenue_and_gap(results, candidate), say("headline.overshoot") if over else None]
    # The sentence before these says what the policy's use of the attribute means, unless it is recommended.
    notes = [each for each in policy_notes(candidate) if recommended or each.kind != "attribute_use"]
    if not recommended:
        return joined([*sentences, *notes])
    change = candidate.policy.change if candidate.policy.method in UNORDERED else None
    effects = [*credit_figures(results, candidate), other_attributes(results, candidate)]
    notes = [each for each in notes if each.kind not in ("bad_rate", "other_gap")]
    return joined([verdict.why, *sentences, *effects, change, *notes])
