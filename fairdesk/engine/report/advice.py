"""The advice in sentences, for the brief, the annex, the terminal and the window alike."""

from collections import Counter
from collections.abc import Iterable, Iterator

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.phrases import joined, money_words, policy_in_words, policy_notes, policy_title
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.remedies.choice import Verdict
from fairdesk.engine.remedies.proposal import PILOT_BEYOND, Pilot
from fairdesk.engine.remedies.registry import UNORDERED
from fairdesk.engine.stats.criteria import why_no_gap, widest_gap, within
from fairdesk.engine.stats.sizes import large_groups
from fairdesk.engine.study.schema import Criterion


def what_it_does(results: Results, candidate: Candidate) -> Message:
    """The gap before and after, and the share of the revenue that is kept, with its range."""
    base, kept = results.base, revenue_kept(results, candidate)
    attribute = results.remedies.attribute if results.remedies else ""
    if base.gap.value is None or candidate.gap.value is None:
        return say("proposal.keeps", kept=kept)
    return say("proposal.does", attribute=attribute, before=base.gap.value, after=candidate.gap.value, kept=kept)


def bad_rate_range(candidate: Candidate) -> Message | None:
    rate, key = candidate.bad_rate_estimate, "advice.bad_rate_estimated" if has_range(candidate) else "advice.bad_rate"
    return None if rate.value is None else say(key, value=rate.value, low=rate.low, high=rate.high)


def card_costs(results: Results, candidate: Candidate) -> Message | None:
    """A new card's change in revenue, parted into that of being a card and that of the limit."""
    policy, kept = candidate.policy, results.revenue_kept(candidate.name)
    free = results.kept_without_limit(policy.method)
    if policy.method not in ("scorecard", "scorecard_search") or policy.dropped_from_own or None in (kept, free):
        return None
    kept, free = round(kept or 0, 3), round(free or 0, 3)
    return say("advice.card_costs", free=free, card=free - 1, limit=kept - free)


def why_proposed(results: Results, candidate: Candidate) -> Message | None:
    """None for any other policy, and for the proposal of an earlier release, which had no threshold."""
    proposal, left = results.proposal, gap_left(results, candidate)
    is_proposal = proposal and left and proposal.policy == candidate.name
    return joined([say(f"advice.why.{proposal.kind}"), left]) if proposal and is_proposal else None


def gap_left(results: Results, candidate: Candidate) -> Message | None:
    """Whether it leaves a material gap, on the rows that choose or on the test rows."""
    threshold, tune, gap = results.remedies.threshold if results.remedies else None, candidate.tune, candidate.gap
    if threshold is None or not tune or tune.gap is None:
        return None
    if not within(tune.gap, threshold) or (gap.low or 0) > threshold:
        reached = "leaves"
    else:
        reached = "within" if within(tune.bound, threshold) and within(gap.value, threshold) else "may_leave"
    return say(f"advice.{reached}", threshold=threshold)


def no_cost_policy(results: Results, shown: Candidate | None) -> Message | None:
    """The less discriminatory alternative beside the policy on show, or that none was found."""
    if not (remedies := results.remedies) or not remedies.verdicts or remedies.threshold is None:
        return None
    if not (free := results.candidates.get(remedies.no_cost or "")):
        return say("advice.no_free")
    if free is shown:
        said = results.proposal and (results.proposal.policy, results.proposal.kind) == (free.name, "no_cost")
        return None if said else say("advice.why.no_cost")
    kept = revenue_kept(results, free)
    return say("advice.free", policy=policy_title(free.policy), gap=free.gap.value, kept=kept)


def why_no_proposal(results: Results) -> Message | None:
    """With what the best policy for legal review would do, if there is one, and what was tried."""
    if not (remedies := results.remedies) or not remedies.verdicts:
        return None
    threshold, today = remedies.threshold, results.base.tune
    verdict = min(remedies.verdicts, key=lambda each: abs(each.limit - (threshold or 0.0)))
    why: list[Message | None] = [None if verdict.recommended else none_recommended(verdict)]
    if remedies.withdrawn:
        why = [remedies.withdrawn]
    elif threshold is not None and today and within(today.gap, threshold):
        why = [say("advice.within_already", threshold=threshold)]
    else:
        why.insert(0, None if threshold is None else say("advice.unreached", threshold=threshold))
        if (review := results.candidates.get(verdict.for_review or "")) and not objection(results, review):
            kept = revenue_kept(results, review)
            why.append(say("proposal.for_review", policy=policy_title(review.policy), kept=kept))
    tried = Counter(each.policy.method for each in results.candidates.values() if each.policy.setting is not None)
    return joined([*why, say("advice.tried", policies=tried.total(), methods=len(tried))])


def withdrawal(results: Results, candidate: Candidate) -> Message | None:
    """Why the test rows withdrew it, if they did."""
    return results.remedies.overturned.get(candidate.name) if results.remedies else None


def objection(results: Results, candidate: Candidate, limit: float | None = None) -> Message | None:
    """Why it must not be adopted: it does harm, it was withdrawn or breaks that limit, or it is out of reach."""
    overturned = withdrawal(results, candidate) or candidate.overturned(1.0 if limit is None else limit)
    if overturned:
        return say("advice.against_held_out", harm=overturned.values["harm"])
    if candidate.out_of_reach > MOST_OUT_OF_REACH:
        return say("advice.against", harm=say("harm.out_of_reach", share=candidate.out_of_reach))
    return say("advice.against", harm=candidate.tune.harm) if candidate.tune and candidate.tune.harm else None


def pilot_of(results: Results, policy: str) -> Pilot | None:
    return next((x.pilot for x in results.remedies.proposals if x.policy == policy), None) if results.remedies else None


def pilot_asked(results: Results, candidate: Candidate) -> Message | None:
    """Only a proposal has a pilot with a size. Any other policy that is as unsure is told to have one."""
    if pilot := pilot_of(results, candidate.name):
        most, cautious = (money_words(results, each) for each in (pilot.most_loss, pilot.cautious_loss))
        time = say("pilot.months" if pilot.months else "pilot.window", months=pilot.months, window=pilot.window)
        asked = say("pilot.asked", loans=pilot.loans, time=time, most=most, cautious=cautious)
        return asked if results.study.money and results.study.money.currency else joined([asked, say("pilot.unit")])
    costing, today = candidate.costing, abs(results.base.revenue_per_applicant or 0.0)
    judged = results.remedies and any(each.policy == candidate.name for each in results.remedies.proposals)
    if costing and not judged and candidate.policy.setting is not None:
        return say("pilot.unsized") if costing.estimated - costing.stressed > PILOT_BEYOND * today else None
    return None


def advice(results: Results) -> list[Message]:
    """The proposal or why there is none, its pilot, and the policy that costs nothing."""
    if not (proposal := results.proposal):
        why = why_no_proposal(results)
        return list(filter(None, [why and say("advice.none", why=why), no_cost_policy(results, None)]))
    own = results.candidates[proposal.policy]
    about = [why_proposed(results, own), what_it_does(results, own), bad_rate_range(own), card_costs(results, own)]
    first = say("advice.proposal", policy=policy_in_words(own.policy), about=joined(about))
    return list(filter(None, [first, pilot_asked(results, own), no_cost_policy(results, own)]))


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
    best = max(candidates, key=lambda each: each.tune.revenue if each.tune else 0.0, default=None)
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
    measures = [(x.attribute, x.groups, x.criterion) for x in remedies.also]
    for name, groups in results.attributes.items():
        if not groups.crossed and name not in (remedies.attribute, *(each.attribute for each in remedies.also)):
            known = results.audit(results.base.name, name, rows=candidate.rows).known
            large = {x: known[x] for x in large_groups({x: counts.applicants for x, counts in known.items()})}
            criterion: Criterion = "demographic_parity" if why_no_gap(remedies.criterion, large) else remedies.criterion
            measures += [(name, tuple(large), criterion)] if len(large) > 1 else []
    changes = []
    for name, groups_named, criterion in measures:
        audits = (results.audit(each.name, name, rows=candidate.rows) for each in (results.base, candidate))
        before, after = (widest_gap(criterion, {x: each.counts[x] for x in groups_named}) for each in audits)
        key = "effect.unmeasured" if before is None or after is None else "effect.gap"
        changes.append(say(key, attribute=name, before=before, after=after, gap=say(f"criterion.{criterion}")))
    return say("headline.other_attributes", changes=tuple(changes)) if changes else None


def _figures(results: Results, policy: str, verdict: Verdict) -> Message | None:
    candidate = results.candidates[policy]
    value, span, kept = candidate.gap.value, (candidate.gap.low, candidate.gap.high), revenue_kept(results, candidate)
    gap = say("headline.gap_absent") if value is None else say("headline.gap", value=value, span=span)
    over = say("headline.overshoot") if value is not None and not within(value, verdict.limit) else None
    sentences = [say("headline.figures", rows=say(f"rows.{candidate.rows}"), kept=kept, gap=gap), over]
    if policy != verdict.recommended:
        # The sentence before these says what the policy's use of the attribute means.
        return joined([*sentences, *(each for each in policy_notes(candidate) if each.kind != "attribute_use")])
    change = candidate.policy.change if candidate.policy.method in UNORDERED else None
    effects = [*credit_figures(results, candidate), other_attributes(results, candidate)]
    notes = [each for each in policy_notes(candidate) if each.kind not in ("bad_rate", "other_gap")]
    return joined([verdict.why, *sentences, *effects, change, *notes])
