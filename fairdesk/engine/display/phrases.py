"""Short accounts of a policy or a figure, shared by the tables, the summary and the window."""

import math
from collections.abc import Iterable
from functools import reduce

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Disparity
from fairdesk.engine.measure.metrics import is_ratio
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import BreakEven, Cutoff, CutoffShare, Flip, FlipRates, GroupCutoffs
from fairdesk.engine.policy.scores import Score
from fairdesk.engine.policy.tilt import Tilt
from fairdesk.engine.repair.cost_sweep import POSITIVE_MARGIN
from fairdesk.engine.results import Candidate, Results
from fairdesk.engine.study.schema import Metric


def joined(sentences: Iterable[Message | None]) -> Message | None:
    """The sentences that are there, each once, one after another."""
    distinct: list[Message] = []
    for sentence in sentences:
        if sentence and sentence not in distinct:
            distinct.append(sentence)
    return reduce(lambda first, second: say("then", first=first, second=second), distinct) if distinct else None


def in_units(metric: Metric, value: float | None, bare: bool = False) -> Message:
    if is_ratio(metric) or metric == "smd":
        return say("as.ratio", value=value)
    if metric.endswith("price_gap"):
        return say("as.number", value=value)
    return say("as.count" if metric == "shortfall" else "as.bare_points" if bare else "as.points", value=value)


def disparity_note(disparity: Disparity) -> Message | None:
    if disparity.estimate.reason or disparity.finding != "inconclusive":
        return disparity.estimate.reason
    return say("note.needed", needed=disparity.needed) if disparity.needed else say("note.on_threshold")


def policy_title(policy: Policy) -> Message | str:
    """A baseline in words; any other by the name that it has in every table and file."""
    return say(f"method.{policy.method}") if policy.setting is None else policy.name


def policy_notes(candidate: Candidate) -> list[Message]:
    """What must be said wherever this policy is shown."""
    policy, notes = candidate.policy, []
    if policy.attribute_use in ("training", "decision"):
        notes.append(say(f"use.{policy.attribute_use}.about"))
    if isinstance(policy.rule, Tilt):
        notes.append(say("use.estimates_groups"))
    if policy.randomised:
        notes.append(say("use.randomised"))
    return [*notes, *candidate.cautions]


def policy_workings(policy: Policy) -> list[Message]:
    """How the policy decides."""
    rule, change = policy.rule, [policy.change] if policy.change else []
    if isinstance(rule, Flip):
        return [sentence for group, flips in rule.groups.items() for sentence in _flips(group, flips)]
    if isinstance(rule, GroupCutoffs):
        return [say("lots.cutoff", group=group, rule=_lots(rule.score, lots)) for group, lots in rule.groups.items()]
    if isinstance(rule, BreakEven):
        return [*change, say("rule.break_even") if rule.cutoff is None else say("rule.chance", cutoff=rule.cutoff)]
    if isinstance(rule, Cutoff) and rule.cutoff == POSITIVE_MARGIN:
        return [*change, say("rule.margin")]
    if isinstance(rule, Cutoff):
        return [*change, say("rule.one_cutoff", rule=_cutoff(rule.score, rule.cutoff))]
    return change


def threshold_basis(results: Results) -> Message:
    profile, own = results.profile, tuple(say(f"metric.{metric}") for metric in results.study.thresholds)
    basis = say(f"basis.{profile.threshold_basis}", profile=profile.name, dated=profile.dated.isoformat())
    return say("then", first=basis, second=say("basis.own", metrics=own)) if own else basis


def _flips(group: str, flips: FlipRates) -> list[Message]:
    changes = (("flips.refuse", 1 - flips.keep), ("flips.approve", flips.lift))
    return [say(key, group=group, share=share) for key, share in changes if share > 0] or [
        say("flips.none", group=group)
    ]


def _lots(score: Score, lots: tuple[CutoffShare, ...]) -> tuple[Message, ...]:
    if len(lots) == 1:
        return (_cutoff(score, lots[0].cutoff),)
    return tuple(say("lots.drawn", rule=_cutoff(score, lot.cutoff), share=lot.share) for lot in lots)


def _cutoff(score: Score, cutoff: float) -> Message:
    if math.isinf(cutoff):
        return say("rule.everyone" if (cutoff < 0) == score.higher_is_better else "rule.no_one")
    return say("rule.at_or_above" if score.higher_is_better else "rule.below", cutoff=cutoff)
