"""The frontier, each method's choice for a limit, and the recommendation: all from the tune rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import smallest_sample, why_no_gap
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.repair.problem import TuneMetrics
from fairdesk.engine.study.schema import Repair

SMALLEST_SAMPLE = 100


class TunedPolicy(NamedTuple):
    """An `unpriced` policy owes its metrics to approving applicants whose loans cannot be priced."""

    policy: Policy
    metrics: TuneMetrics
    unpriced: bool = False

    @property
    def revenue(self) -> float:
        return self.metrics.revenue_per_applicant or 0.0


@dataclass(frozen=True)
class Verdict:
    """One limit. `choices` holds each method's most profitable policy within it, or None.

    `for_review` is the best that used the attribute in training. `reasons` say why nothing is recommended.
    """

    limit: float
    choices: dict[str, str | None]
    recommended: str | None
    for_review: str | None
    reasons: tuple[Message, ...]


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


def decide_limit(limit: float, repair: Repair, policies: Sequence[TunedPolicy]) -> Verdict:
    """Of policies that earn the same, the one with the narrower gap is taken."""
    remedies = [each for each in policies if each.policy.method in repair.methods]
    meeting = [each for each in remedies if each.metrics.meets(limit)]
    meeting.sort(key=lambda each: (-each.revenue, each.metrics.gap, abs((each.policy.setting or 0) - limit)))
    choices = {name: next((each for each in meeting if each.policy.method == name), None) for name in repair.methods}
    chosen = [each for each in meeting if each is choices[each.policy.method]]
    usable = [each for each in chosen if _is_usable(each, repair)]
    if reasons := _why_none(limit, repair, remedies, usable):
        reasons += tuple(_met_already(limit, policies))
    return Verdict(
        limit,
        {method: each.policy.name if each else None for method, each in choices.items()},
        None if reasons else usable[0].policy.name,
        next((each.policy.name for each in chosen if each.policy.attribute_use == "training"), None),
        reasons,
    )


def _is_usable(tuned: TunedPolicy, repair: Repair) -> bool:
    uses = ("selection", "training") if repair.allow_training else ("selection",)
    return tuned.policy.attribute_use in uses and not tuned.policy.rule.randomised and not tuned.unpriced


def _met_already(limit: float, policies: Sequence[TunedPolicy]) -> Iterator[Message]:
    """The baselines that need no remedy, so that the lack of one is not read as a limit out of reach."""
    for each in policies:
        if each.policy.attribute_use == "none" and each.revenue > 0 and each.metrics.meets(limit):
            yield say("verdict.met_already", policy=say(f"method.{each.policy.method}"))


def _why_none(
    limit: float, repair: Repair, remedies: list[TunedPolicy], usable: list[TunedPolicy]
) -> tuple[Message, ...]:
    if not remedies:
        return (say("verdict.no_policies"),)
    measured = [each for each in remedies if each.metrics.bound is not None]
    if not measured:
        return (say("verdict.no_gap", reason=why_no_gap(repair.criterion, remedies[0].metrics.groups)),)
    reasons = []
    if not usable or usable[0].revenue <= 0:
        reasons += _why_none_usable(limit, repair, measured, bool(usable))
    fewest, group = smallest_sample(repair.criterion, measured[0].metrics.groups)
    if fewest < SMALLEST_SAMPLE:
        reasons.append(say("verdict.thin", group=group, rows=fewest, least=SMALLEST_SAMPLE))
    return tuple(reasons)


def _why_none_usable(limit: float, repair: Repair, measured: list[TunedPolicy], only_losses: bool) -> list[Message]:
    meeting = [each for each in measured if each.metrics.meets(limit)]
    earning = {each.policy.attribute_use for each in meeting if each.revenue > 0}
    reasons = []
    if not meeting:
        reasons.append(say("verdict.unmet"))
    elif not earning:
        reasons.append(say("verdict.earns_nothing"))
    elif only_losses:
        reasons.append(say("verdict.usable_earn_nothing"))
    if any(each.unpriced and each.revenue > 0 for each in meeting):
        reasons.append(say("verdict.only_unpriced"))
    elif "training" in earning:
        reasons.append(say("verdict.only_training"))
    elif earning:
        reasons.append(say("verdict.only_decision"))
    elif bounds := [each.metrics.bound for each in measured if each.revenue > 0 and each.metrics.bound is not None]:
        # Rounded up, so that the limit which is quoted can really be met.
        smallest = -(-min(bounds) // 0.001) / 1000
        key = "verdict.smallest_vouched" if repair.confidence else "verdict.smallest_reached"
        reasons.append(say(key, limit=smallest, confidence=repair.confidence))
    return reasons
