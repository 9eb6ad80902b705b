"""The frontier, each method's choice for a limit, and the recommendation: all from the rows that choose."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.remedies.constraints import Constraint
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.remedies.registry import complexity
from fairdesk.engine.stats.criteria import smallest_sample, why_no_gap
from fairdesk.engine.stats.intervals import Z95
from fairdesk.engine.study.schema import Criterion, Repair


def conflict(constraints: Sequence[Constraint], tried: Sequence[TuneMetrics]) -> Message:
    """The fewest that no policy meets, and of those the furthest out of reach. Each in turn is then eased."""

    limit = constraints[0].limit

    def meeting(places: Sequence[int]) -> list[TuneMetrics]:
        return [each for each in tried if all(constraints[at].holds(each.figures(limit)[at]) for at in places)]

    def shortfall(places: Sequence[int]) -> float:
        return min(sum(max(constraints[at].excess(each.figures(limit)[at]), 0) for at in places) for each in tried)

    by_size = (combinations(range(len(constraints)), size) for size in range(1, len(constraints) + 1))
    unmet = next(found for sets in by_size if (found := [each for each in sets if not meeting(each)]))
    places = max(unmet, key=shortfall)
    wanted = {at: constraints[at].describe(constraints[at].limit) for at in places}
    message = say("verdict.conflict" if len(places) > 1 else "verdict.out_of_reach", limits=tuple(wanted.values()))
    for eased in places:
        others, own = [at for at in places if at != eased], constraints[eased]
        if figures := [x for each in meeting(others) if (x := each.figures(limit)[eased]) is not None]:
            figure, held = min(figures, key=own.excess), tuple(wanted[at] for at in others)
            # Rounded outwards, so that what is quoted can really be had.
            figure = (math.ceil if figure > own.limit else math.floor)(figure * 1000) / 1000
            key = "verdict.nearest_with" if held else "verdict.nearest"
            message = say("then", first=message, second=say(key, nearest=own.describe(figure), held=held))
    return message


SMALLEST_SAMPLE = 100
LEAST_KEPT = 0.5
NOISIEST = 0.2
"""The largest standard error, as a share of the revenue, at which the tune rows can still rank remedies."""
LARGE_CHANGE = 0.05
"""A remedy whose paired error against the base is over this share of the revenue decides many applicants otherwise."""


class TunedPolicy(NamedTuple):
    """A policy with its metrics on the rows that choose."""

    policy: Policy
    metrics: TuneMetrics

    @property
    def revenue(self) -> float:
        return self.metrics.revenue


class Grounds(NamedTuple):
    """What a choice is judged on.

    `paired_error` is the standard error of one policy's revenue less another's, or less nothing.
    """

    base: TunedPolicy
    criterion: Criterion
    confidence: float | None
    paired_error: Callable[[Policy, Policy | None], float]
    constraints: Sequence[Constraint] = ()


@dataclass(frozen=True)
class Verdict:
    """One limit. `choices` holds each method's most profitable policy within it, or None.

    `for_review` is the best that used the attribute in training. `reasons` say why nothing is recommended, and
    `why` says why something is. `notes` are by method.
    """

    limit: float
    choices: dict[str, str | None]
    recommended: str | None
    for_review: str | None
    reasons: tuple[Message, ...]
    why: Message | None = None
    notes: dict[str, Message] = field(default_factory=dict)

    def without(self, withdrawn: Message | None) -> "Verdict":
        """With its recommendation withdrawn, if there is a reason."""
        return replace(self, recommended=None, reasons=(withdrawn,), why=None) if withdrawn else self


def frontier(policies: Iterable[TunedPolicy]) -> list[str]:
    """The policies that no other beats on revenue or gap while matching it on the other, narrowest gap first."""
    points = sorted(
        (round(each.metrics.gap, 12), -round(each.revenue, 12), each.policy.name)
        for each in policies
        if each.metrics.gap is not None and each.metrics.revenue_per_applicant is not None
    )
    names, last = [], None
    for gap, cost, name in points:
        if last is None or cost < last[1] or (gap, cost) == last:
            names.append(name)
            last = gap, cost
    return names


def decide_limit(limit: float, repair: Repair, policies: Sequence[TunedPolicy], grounds: Grounds) -> Verdict:
    """Of a method's policies that earn the same, the one with the narrower gap is taken."""
    remedies = [each for each in policies if each.policy.method in repair.methods]
    meeting = [each for each in remedies if each.metrics.meets(limit)]
    meeting.sort(key=lambda each: (-each.revenue, each.metrics.gap, abs((each.policy.setting or 0) - limit)))
    choices = {name: next((each for each in meeting if each.policy.method == name), None) for name in repair.methods}
    chosen = [each for each in meeting if each is choices[each.policy.method]]
    harmless = {each.policy.method: each for each in reversed(meeting) if not each.metrics.harm}
    usable = [each for each in meeting if each is harmless.get(each.policy.method) and is_usable(each, repair)]
    reasons, recommended, why = _why_none(limit, repair, remedies, usable, grounds), None, None
    if remedies and not meeting and len(grounds.constraints) > 1:
        reasons = (conflict(grounds.constraints, [each.metrics for each in remedies]), *reasons[1:])
    elif not usable and (best := next((x for x in chosen if is_usable(x, repair) and x.revenue > 0), None)):
        reasons = (*_too_noisy(best, grounds), *reasons)
    if not reasons:
        found, why = _recommend(limit, usable, grounds)
        reasons, recommended, why = ((), found.policy.name, why) if found else ((why,), None, None)
        choices |= {found.policy.method: found} if found else {}
    names = {method: each.policy.name if each else None for method, each in choices.items()}
    trained = (x.policy.name for x in chosen if x.policy.attribute_use == "training" and not x.metrics.harm)
    reasons = (*reasons, *_met_already(limit, policies)) if reasons else ()
    return Verdict(limit, names, recommended, next(trained, None), reasons, why)


def _recommend(limit: float, usable: list[TunedPolicy], grounds: Grounds) -> tuple[TunedPolicy | None, Message]:
    """The simplest within one paired standard error of the best, and why; or else why there is none.

    `usable` has the most profitable first.
    """
    best, base, error = usable[0], grounds.base, grounds.paired_error
    if base.revenue > 0 and best.revenue < LEAST_KEPT * base.revenue:
        return None, say("verdict.ruinous", kept=best.revenue / base.revenue)
    if noisy := _too_noisy(best, grounds):
        return None, noisy[0]
    worthwhile = [each for each in usable if each.revenue >= LEAST_KEPT * base.revenue and each.revenue > 0]
    close = [each for each in worthwhile if best.revenue - each.revenue <= error(best.policy, each.policy)]
    simplest = min(close, key=lambda each: complexity(each.policy))
    if base.metrics.meets(limit) and base.policy.attribute_use == "none" and base.revenue > 0:
        gain, apart = simplest.revenue - base.revenue, error(simplest.policy, base.policy)
        # The lender's own policy is in use, so any change of it needs a clear gain.
        disrupts = apart > (0 if base.policy.name == "existing" else LARGE_CHANGE * base.revenue)
        if gain < -apart or (gain < Z95 * apart and disrupts):
            return None, say("verdict.no_better")
    if simplest is not best:
        return simplest, say("why.simplest", method=say(f"method.{best.policy.method}"))
    return best, say("why.earns_most" if len(usable) > 1 else "why.alone")


def _too_noisy(best: TunedPolicy, grounds: Grounds) -> list[Message]:
    noise, revenue = grounds.paired_error(best.policy, None), best.revenue
    return [say("verdict.too_small", revenue=revenue, margin=Z95 * noise)] if noise > NOISIEST * revenue else []


def is_usable(tuned: TunedPolicy, repair: Repair) -> bool:
    """Whether the way that it uses the attribute lets it be recommended."""
    uses = ("selection", "training") if repair.allow_training else ("selection",)
    return tuned.policy.attribute_use in uses and not tuned.policy.rule.randomised


def _met_already(limit: float, policies: Sequence[TunedPolicy]) -> Iterator[Message]:
    """The baselines that need no remedy, so that the lack of one is not read as a limit out of reach."""
    for each in policies:
        if each.policy.attribute_use == "none" and each.revenue > 0 and each.metrics.meets(limit):
            yield say("verdict.met_already", policy=say(f"method.{each.policy.method}"))


def _why_none(
    limit: float, repair: Repair, remedies: list[TunedPolicy], usable: list[TunedPolicy], grounds: Grounds
) -> tuple[Message, ...]:
    if not remedies:
        return (say("verdict.no_policies"),)
    measured = [each for each in remedies if each.metrics.bound is not None]
    if not measured:
        return (say("verdict.no_gap", reason=why_no_gap(grounds.criterion, remedies[0].metrics.groups)),)
    reasons = []
    if not usable or usable[0].revenue <= 0:
        reasons += _why_none_usable(limit, repair, measured, bool(usable), grounds.confidence)
    if limit <= (too_tight := grounds.base.metrics.too_tight):
        key = "verdict.too_tight" if too_tight < 1 else "verdict.other_too_tight"
        reasons.append(say(key, confidence=grounds.confidence, limit=math.ceil(too_tight * 1000) / 1000))
    return *reasons, *too_few(grounds.criterion, measured[0].metrics)


def too_few(criterion: Criterion, metrics: TuneMetrics) -> list[Message]:
    """That a group's rate rests on too few applicants for any recommendation, if it does."""
    fewest, group = smallest_sample(criterion, metrics.groups)
    return [say("verdict.thin", group=group, rows=fewest, least=SMALLEST_SAMPLE)] if fewest < SMALLEST_SAMPLE else []


def _why_none_usable(
    limit: float, repair: Repair, measured: list[TunedPolicy], only_losses: bool, confidence: float | None
) -> list[Message]:
    meeting = [each for each in measured if each.metrics.meets(limit)]
    earning = {each.policy.attribute_use for each in meeting if each.revenue > 0}
    harmful = [each for each in meeting if each.revenue > 0 and each.metrics.harm and is_usable(each, repair)]
    if harmful:
        return [say("verdict.harmful", harm=max(harmful, key=lambda each: each.revenue).metrics.harm)]
    reasons = []
    if not meeting:
        reasons.append(say("verdict.unmet"))
    elif not earning:
        reasons.append(say("verdict.earns_nothing"))
    elif only_losses:
        reasons.append(say("verdict.usable_earn_nothing"))
    if "training" in earning:
        reasons.append(say("verdict.only_training"))
    elif earning:
        reasons.append(say("verdict.only_decision"))
    elif bounds := [each.metrics.bound or 0.0 for each in measured if each.revenue > 0 and each.metrics.feasible]:
        # Rounded up, so that the limit which is quoted can really be met.
        smallest = -(-min(bounds) // 0.001) / 1000
        key = "verdict.smallest_vouched" if confidence else "verdict.smallest_reached"
        reasons.append(say(key, limit=smallest, confidence=confidence))
    return reasons
