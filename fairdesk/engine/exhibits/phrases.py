"""Phrases about policies and metrics, shared by the tables, the summary and the window."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base.i18n import Vocabulary
from fairdesk.engine.policies.rule import SCENARIO, Policy
from fairdesk.engine.reading.hmda.fields import LABELS
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.judgements import Disparity, Judgement
from fairdesk.engine.stats.metrics import is_of_test, is_ratio
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import DENIAL
from fairdesk.engine.study import study_settings

MOST_NAMED, MOST_CONTROLS_NAMED = 2, 4
NO_SCORE = say("hmda.no_score")


@dataclass(frozen=True)
class Headline:
    """A sentence, with the judgement that colours it."""

    message: Message
    finding: Judgement | None = None


def joined(sentences: Iterable[Message | None]) -> Message | None:
    """The sentences as one message, without None or duplicates."""
    distinct: list[Message] = []
    for sentence in sentences:
        if sentence and sentence not in distinct:
            distinct.append(sentence)
    return reduce(lambda first, second: say("then", first=first, second=second), distinct) if distinct else None


def in_terms_of(results: Results | None, translator: Translator) -> Translator:
    """The translator that words gaps and limits by the criterion of those results' remedies, in their study's words."""
    words = vocabulary_of(study_settings(results.study)) if results else Vocabulary()
    criterion = results.remedies.criterion if results and results.remedies else None
    return translator.under(criterion).speaking(lambda: words)


def vocabulary_of(settings: Mapping[str, Any]) -> Vocabulary:
    """From a study's settings, which may be incomplete."""
    labels = {name.casefold(): own["label"] for name, own in settings.get("column", {}).items() if own.get("label")}
    usual = LABELS if settings.get("data", {}).get("hmda") else {}
    return Vocabulary(usual | labels, settings.get("profile", "us-ecoa") == "us-ecoa", study_keys=False)


def caveats_once(texts: Iterable[str], results: Results, translator: Translator) -> list[str]:
    """The texts, with a caveat that recurs said only at its first place, and there of all the gaps.

    One that holds for some stages and not for others stays beside each figure.
    """
    controlled = [name for name, stage in results.stages.items() if stage.controls]
    caveats = {"caveat.missing_factor": ["headline.missing_factor"]} if controlled else {"caveat.raw": ["headline.raw"]}
    if all(map(results.lacks_credit_score, controlled)):
        caveats["caveat.no_score"] = ["headline.no_credit_score", NO_SCORE.key]
    whole = "\0".join(texts)
    for general, keys in caveats.items():
        first, *rest = re.split("|".join(f" ?{re.escape(translator.render(say(key)))}" for key in keys), whole)
        if general == "caveat.no_score" and translator.render(say("lead.unexplained")) in first:
            whole = first + "".join(rest)
        elif len(rest) > 1:
            whole = f"{first} {translator.render(say(general))}{''.join(rest)}"
    return [each.strip(" ") for each in whole.split("\0")]


def in_units(metric: str, value: float | None, bare: bool = False, unit: str | None = None) -> Message:
    """A price is in basis points if its `unit` is that of a rate."""
    if is_ratio(metric) or metric == "smd":
        return say("as.ratio", value=value)
    if is_of_test(metric) and unit == "share":
        return say("as.bare_points" if bare else "as.points", value=value)
    if is_of_test(metric) and unit and value is not None and in_basis_points(value, unit) is None:
        return with_unit("number", in_few_digits(value), None if bare else unit)
    if metric.endswith("price_gap") or is_of_test(metric):
        if value is None or (points := in_basis_points(value, unit)) is None:
            return say("as.number", value=value)
        return say("as.number" if bare else "as.basis_points", value=round(points, 1) + 0.0)
    return say("as.count" if metric == "shortfall" else "as.bare_points" if bare else "as.points", value=value)


def in_few_digits(value: float) -> float:
    """A test's gap in its own unit, such as days: to two places, or to two digits if it is smaller than that."""
    return round(value, 2) if abs(value) >= 0.1 else float(f"{value:.2g}")


def metric_title(metric: str) -> Message:
    kind, _, test = metric.removesuffix("]").partition("[")
    return say(f"metric.{kind}", test=test) if test else say(f"metric.{metric}")


def unit_of(results: Results, metric: str) -> str | None:
    """The unit of a test's gap, or else of the price."""
    return next((x.unit for x in results.stages.values() if x.is_test and metric in x.metrics), results.price_unit)


def interval_ends(metric: str, estimate: Estimate, unit: str | None = None) -> dict[str, Message]:
    return {"low": in_units(metric, estimate.low, True, unit), "high": in_units(metric, estimate.high, True, unit)}


def disparity_note(disparity: Disparity) -> Message | None:
    if disparity.estimate.reason or disparity.finding != "inconclusive":
        return disparity.estimate.reason
    return say("note.needed", needed=disparity.needed) if disparity.needed else say("note.on_threshold")


def policy_title(policy: Policy) -> Message:
    """The policy's name in plain words."""
    if policy.setting is None:
        return say(f"method.{policy.method}")
    if policy.method == SCENARIO and policy.change:
        return say("as.text", text=policy.change.values["name"])
    score, cutoff = policy.rule.score, policy.rule.common_cutoff
    kind = "percent" if score and score.model and not score.card else "exact"
    words = say("title.break_even") if cutoff is None else say(f"as.{kind}", value=cutoff)
    model = policy.change.values.get("model") if policy.change else None
    dropped = model.values["inputs"] if isinstance(model, Message) and model.kind == "dropped_inputs" else ()
    if policy.dropped_from_own and (card := policy.rule.card):
        points = 0 if card.base_before is None else round(card.base - card.base_before, 6)
        key = "title.corrected" if card.corrects else "title.levelled" if points else "title.drop_input"
        return say(key, dropped=policy.dropped_from_own, points=points, cutoff=words)
    if isinstance(dropped, tuple) and 0 < len(dropped) <= MOST_NAMED:
        return say("title.without", dropped=dropped, cutoff=words)
    inputs = len(score.columns()) if score else 0
    return say(f"title.{policy.method}", setting=policy.setting, inputs=inputs, cutoff=words)


def policy_notes(candidate: Candidate) -> list[Message]:
    """The disclosures that go wherever this policy is shown."""
    policy, notes = candidate.policy, []
    if policy.attribute_use in ("training", "decision"):
        notes.append(say(f"use.{policy.attribute_use}.about"))
    return [*notes, *policy.rule.disclosures(), *candidate.cautions]


def policy_description(policy: Policy) -> list[Message]:
    """What the method changed, and how the policy decides."""
    return [*filter(None, [policy.change]), *policy.rule.describe(), *policy.rule.reach.describe()]


def missing_factor(results: Results, stage: str) -> Message:
    return say("headline.no_credit_score" if results.lacks_credit_score(stage) else "headline.missing_factor")


def lacking_score(results: Results, stage: str = DENIAL.name) -> Message | None:
    """The note that goes with every figure after controls that include no credit score."""
    return NO_SCORE if results.lacks_credit_score(stage) else None


def controls_named(results: Results, stage: str) -> Message:
    controls = results.stages[stage].controls
    named = controls if len(controls) <= MOST_CONTROLS_NAMED + 1 else controls[:MOST_CONTROLS_NAMED]
    more = [say("as.more_controls", n=len(controls) - len(named))] if controls != named else []
    return say("as.controls", controls=(*(say("as.control", column=name) for name in named), *more))


def estimated_note(results: Results, *attributes: str) -> Message | None:
    """The note that goes with every page and export: on any of those attributes, or by default on all."""
    names = tuple(name for name in results.estimated if name in (attributes or results.estimated))
    return say("estimate.note", attributes=names) if names else None


def money_words(results: Results, amount: float) -> Message:
    """An estimated sum, to three digits, with the study's currency."""
    rounded, currency = float(f"{amount:.3g}"), results.study.money.currency if results.study.money else None
    # Three decimals, as in 4.130, would read as thousands.
    return with_unit("money" if currency and 10 <= abs(rounded) < 100 else "number", rounded, currency)


def with_unit(kind: str, value: float | None, unit: str | None) -> Message:
    """A figure in the format `as.KIND`. English puts a currency's sign first."""
    unit = "$" if unit == "USD" else unit
    if unit and unit[-1] in "$£€¥₹" and value is not None:
        return say("as.with_sign", minus="−" * (value < 0), value=say(f"as.{kind}", value=abs(value)), currency=unit)
    figure = say(f"as.{kind}", value=value)
    return say("as.in_currency", value=figure, currency=unit) if unit else figure


def threshold_basis(results: Results) -> Message:
    profile, own = results.profile, tuple(say(f"metric.{metric}") for metric in results.study.thresholds)
    basis = say(f"basis.{profile.threshold_basis}", profile=profile.name, dated=profile.dated.isoformat())
    return say("then", first=basis, second=say("basis.own", metrics=own)) if own else basis


def policy_in_words(policy: Policy) -> Message:
    """A remedy also has the name by which the tables and its file know it."""
    title = policy_title(policy)
    return title if policy.setting is None else say("report.policy", title=title, name=policy.name)
