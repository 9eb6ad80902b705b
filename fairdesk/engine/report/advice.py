"""The advice in sentences, for the brief, the annex, the terminal and the window alike."""

from collections import Counter

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.phrases import joined, money_words, policy_in_words, policy_title
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.remedies.proposal import PILOT_BEYOND, Pilot
from fairdesk.engine.report.recommendation import has_range, none_recommended, revenue_kept
from fairdesk.engine.stats.criteria import within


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
