"""Phrases about policies and metrics, shared by the tables, the summary and the window."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Disparity, Finding
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.metrics import is_ratio
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.results import Candidate, Results
from fairdesk.engine.study.schema import Metric

Topic = Literal["eod", "approval", "others", "price", "losses", "unfinished"]


@dataclass(frozen=True)
class Headline:
    """A sentence, with the finding that it states. Pages pick headlines by their `topic`."""

    message: Message
    finding: Finding | None = None
    topic: Topic | None = None
    listed: tuple[Disparity, ...] = ()
    """The disparities that a headline on the topic `others` lists."""
    affected: float = 0.0
    """The size of the gap times the applicants of its group."""
    minor: bool = False
    """It rests on few applicants or on the group `unknown`, and so follows the others."""
    gap: Estimate | None = None
    """The gap in rates that it states, if it is about one pair."""


def joined(sentences: Iterable[Message | None]) -> Message | None:
    """The sentences as one message, without None or duplicates."""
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


def interval_ends(metric: Metric, estimate: Estimate) -> dict[str, Message]:
    return {"low": in_units(metric, estimate.low, bare=True), "high": in_units(metric, estimate.high, bare=True)}


def disparity_note(disparity: Disparity) -> Message | None:
    if disparity.estimate.reason or disparity.finding != "inconclusive":
        return disparity.estimate.reason
    return say("note.needed", needed=disparity.needed) if disparity.needed else say("note.on_threshold")


def policy_title(policy: Policy) -> Message | str:
    """A baseline's translated title, or any other policy's name."""
    return say(f"method.{policy.method}") if policy.setting is None else policy.name


def policy_notes(candidate: Candidate) -> list[Message]:
    """The disclosures that go wherever this policy is shown."""
    policy, notes = candidate.policy, []
    if policy.attribute_use in ("training", "decision"):
        notes.append(say(f"use.{policy.attribute_use}.about"))
    return [*notes, *policy.rule.disclosures(), *candidate.cautions]


def policy_description(policy: Policy) -> list[Message]:
    """What the method changed, and how the policy decides."""
    return [*filter(None, [policy.change]), *policy.rule.describe()]


def threshold_basis(results: Results) -> Message:
    profile, own = results.profile, tuple(say(f"metric.{metric}") for metric in results.study.thresholds)
    basis = say(f"basis.{profile.threshold_basis}", profile=profile.name, dated=profile.dated.isoformat())
    return say("then", first=basis, second=say("basis.own", metrics=own)) if own else basis
