"""A finding in words: briefly for a verdict, and in full for a list. Nothing here judges or ranks."""

import math
from dataclasses import replace

from fairdesk.engine.audit.findings import ERROR_RATES, Finding, turned
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, Value, say
from fairdesk.engine.base.i18n import usual_name
from fairdesk.engine.exhibits.phrases import (
    Headline,
    controls_named,
    in_units,
    interval_ends,
    joined,
    missing_factor,
    money_words,
)
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.metrics import is_of_test, is_ratio
from fairdesk.engine.stats.prices import in_money
from fairdesk.engine.stats.stages import DENIAL, PRICE, Stage


def interval(finding: Finding, estimate: Estimate | None = None) -> Message:
    """The interval of the finding's shortfall, or of another `estimate` in its units."""
    estimate = estimate or finding.shortfall
    if estimate.high == math.inf:
        return say("headline.open_interval", low=in_units(finding.measure, estimate.low))
    ends = interval_ends(finding.measure, estimate, finding.unit)
    return say("headline.widest_interval" if finding.pairs > 1 else "headline.interval", **ends, pairs=finding.pairs)


def shown_ratio(finding: Finding) -> float:
    """A ratio to two places. Where the better side has no denial at all, it is the least that the ratio could be."""
    ratio = finding.shortfall
    return round((ratio.low if ratio.value == math.inf else ratio.value) or 0.0, 2)


def direction_of(stage: Stage) -> str:
    """How the group that fares worse in a test differs from the other."""
    return (("lower", "higher"), ("less_often", "more_often"))[stage.is_binary][stage.higher_is_worse]


def is_after_controls(results: Results, finding: Finding) -> bool:
    return finding.kind in results.stages and finding.measure == results.stages[finding.kind].adjusted


def needs_score(results: Results, finding: Finding | None) -> bool:
    """Whether it is a material gap after controls that a credit score, which they lack, could explain."""
    is_unexplained = finding and finding.is_material and is_after_controls(results, finding)
    return bool(finding and is_unexplained and results.lacks_credit_score(finding.kind))


def statement(results: Results, finding: Finding, in_verdict: bool = False) -> Message:
    """Who fares worse, and by how much, in one sentence."""
    if finding.sentence:
        return finding.sentence
    figure = in_units(finding.measure, finding.shortfall.value, unit=finding.unit)
    key = f"lead.{finding.measure}" + "_at_least" * (finding.shortfall.value == math.inf)
    values: dict[str, Value] = {"figure": figure, "ratio": shown_ratio(finding), **_names(results, finding)}
    if is_after_controls(results, finding):
        values["controls"] = controls_named(results, finding.kind) if in_verdict else say("as.the_controls")
    if is_of_test(finding.measure):
        way = direction_of(results.stages[finding.kind])
        key = "test.adjusted" if "controls" in values else "test.raw"
        test = usual_name(way, finding.kind) or say("report.list", items=(finding.kind,))
        values["gap"] = say(f"test.{way}", test=test, **values)
    return _located(results, finding, say(key, **values))


def verdict_on(results: Results, finding: Finding) -> tuple[Message, Message | None]:
    """The gap, and then how sure it is. A gap in approvals after controls comes second, behind its raw gap."""
    if finding.sentence:
        return finding.sentence, finding.detail
    settle = say("lead.would_settle", needed=finding.needed, group=finding.group) if finding.is_settled_soon else None
    raw, judged = _raw_to_state(finding), _judged(finding)
    if raw is None:
        sure = say("lead.sure", judgement=judged, interval=interval(finding))
        remarks = [sure, _money(results, finding), settle, elders_note(results, finding.allowed)]
        return statement(results, finding, in_verdict=True), joined(remarks)
    first, left = statement(results, raw), _towards(raw, finding)
    if not finding.is_material and raw.is_material:
        first = say("then", first=first, second=say(f"lead.explained_{finding.explained or 'perhaps'}"))
    figure = in_units(finding.measure, left.value, unit=finding.unit)
    controls = controls_named(results, finding.kind)
    span = interval(finding, left)
    after = say("lead.after_controls", controls=controls, figure=figure, interval=span, judgement=judged)
    return first, joined([after, settle, elders_note(results, finding.allowed)])


def caveat_on(results: Results, finding: Finding) -> Message | None:
    """What must stand beside a gap after controls, or beside a raw gap in the lender's own decisions."""
    stage = results.stages.get(finding.kind)
    if not stage or results.audited.name != "existing":
        return None
    if finding.measure == stage.adjusted:
        return say("lead.unexplained") if needs_score(results, finding) else missing_factor(results, stage.name)
    return _why_raw(results) if stage.controls else say("lead.raw")


def _why_raw(results: Results) -> Message:
    reasons = (each.estimate.reason for each in results.audits[0].disparities)
    return next((x for x in reasons if x and x.key == "controls.not_yet"), say("headline.raw_unadjustable"))


def estimate_remarks(results: Results, finding: Finding, *kinds: str) -> list[Message]:
    """The warnings of those kinds on the finding's estimated attribute."""
    return [x for x in results.warnings if x.kind in kinds and x.values["attribute"] == finding.attribute]


def in_full(results: Results, policy: str, finding: Finding) -> Headline:
    """The finding with its rates, its interval, its judgement and every remark that goes with it."""
    if finding.sentence:
        return Headline(joined([finding.sentence, finding.detail]) or finding.sentence, finding.judgement)
    audit, stage = results.audit(policy, finding.attribute, finding.segment), results.stages.get(finding.kind)
    adjusted = is_after_controls(results, finding)
    is_chance = finding.judgement == "inconclusive" and finding.is_material_alone
    remarks = [say("headline.by_chance") if is_chance and (adjusted or not stage or not stage.controls) else None]
    remarks += [_money(results, finding), missing_factor(results, finding.kind) if adjusted else None]
    remarks += estimate_remarks(results, finding, "declared_disagree")
    if finding.kind == DENIAL.name:
        remarks.append(_ratios(audit, finding, adjusted))
    if stage and not adjusted and policy == "existing":
        remarks.append(_why_raw(results) if stage.controls else say("headline.raw"))
    if stage and stage.is_test:
        sentence = statement(results, finding)
        sure = say("lead.sure", judgement=_judged(finding), interval=interval(finding))
        raw = finding.raw and in_units(finding.measure, _towards(finding, finding.raw).value, unit=finding.unit)
        remarks[:0] = [sure, say("test.before_controls", raw=raw) if raw else None]
    else:
        gap = _after_controls(results, finding) if adjusted else _raw(results, audit, finding)
        sentence = _located(results, finding, gap)
    whole = joined([sentence, *remarks, elders_note(results, finding.allowed)])
    return Headline(whole or sentence, finding.judgement)


def _raw(results: Results, audit: Audit, finding: Finding) -> Message:
    sides, value = (finding.worse, finding.better), finding.shortfall.value
    values: dict[str, Value] = {**_names(results, finding), "interval": interval(finding), "verdict": _verdict(finding)}
    if finding.kind == ERROR_RATES:
        return say("headline.eod", value=value, **values)
    if finding.unit not in ("share", "ratio"):
        return say("headline.pays_more", value=in_units(finding.measure, value, unit=finding.unit), **values)
    if finding.kind != DENIAL.name:
        high, low = (audit.withdrawn[group].rate for group in sides)
        return say("headline.withdrawal", value=value, high_rate=high, low_rate=low, **values)
    low, high = (audit.counts[group].rate("approval_rate") or 0.0 for group in sides)
    if finding.measure == "denial_ratio":
        ratio = say("headline.denial_ratio", value=value, interval=interval(finding))
        ratio = say("headline.denial_ratio_at_least", low=finding.shortfall.low) if value == math.inf else ratio
        return say("headline.denial", high_rate=1 - low, low_rate=1 - high, ratio=ratio, **values)
    key = "headline.approval" if is_ratio(finding.measure) else "headline.approval_gap"
    return say(key, value=value, low_rate=low, high_rate=high, **values)


def _after_controls(results: Results, finding: Finding) -> Message:
    """Told from the side of the raw gap, where the controls explain that."""
    raw = finding.raw and (finding.raw.raw or finding.raw)
    side = raw if raw and not finding.is_material and finding.has_material_raw_gap else finding
    proven = finding.is_material or (finding.judgement is None and finding.is_significant)
    state = {"all": "explained", "most": "mostly_explained"}.get(finding.explained or "", "remains" if proven else "")
    if not state:
        # With nothing proven either way, the signs are those of the tables.
        side = replace(finding, estimate=Estimate(0.0))
    topic, left = "approval" if finding.kind == DENIAL.name else finding.kind, _towards(side, finding)
    conclusion = say(f"headline.{topic}_{state or 'compared'}", **_names(results, side))
    before = in_units(finding.measure, _towards(side, raw).value if raw else None, unit=finding.unit)
    after = {"value": in_units(finding.measure, left.value, unit=finding.unit), "interval": interval(finding, left)}
    return say("headline.after_controls", conclusion=conclusion, raw=before, **after, verdict=_verdict(finding))


def _ratios(audit: Audit, finding: Finding, adjusted: bool) -> Message | None:
    """The ratios that have a threshold, and are not the finding's own measure."""
    figures = []
    for metric in reversed(DENIAL.ratios) if finding.pairs == 1 else ():
        found = audit.disparity(finding.group, metric)
        if found and found.threshold and found.estimate.value is not None and metric != finding.measure:
            figure = say(f"headline.an_{metric}", value=found.estimate.value)
            is_material = found.finding == "material" and (finding.is_material or not adjusted)
            figures.append(say("headline.is_material", figure=figure) if is_material else figure)
    names: dict[str, Value] = {"attribute": finding.attribute, "group": finding.group, "figures": tuple(figures)}
    if not adjusted:
        return say("headline.as_ratios", **names) if figures else None
    own, other = (audit.counts[each].rate("approval_rate") for each in (finding.group, finding.reference))
    key = "headline.raw_ratios" if figures else "headline.raw_rates"
    return say(key, rate=own, other=other, **names)


def _raw_to_state(finding: Finding) -> Finding | None:
    if not finding.raw or is_ratio(finding.measure):
        return None
    if finding.raw.is_material and not finding.is_material:
        return finding.raw
    in_points = finding.raw.raw or finding.raw
    return in_points if finding.kind == DENIAL.name and in_points.worse == finding.worse else None


def _towards(side: Finding, finding: Finding) -> Estimate:
    """The finding's gap, of the group that fares worse in `side` against the other."""
    return turned(finding.measure, finding.estimate) if side.favours else finding.estimate


def _located(results: Results, finding: Finding, sentence: Message) -> Message:
    if finding.segment is None:
        return sentence
    return say("headline.in_segment", column=results.study.data.segment, segment=finding.segment, sentence=sentence)


def _names(results: Results, finding: Finding) -> dict[str, Value]:
    of_loans = [PRICE.name, *(test.name for test in results.study.test if test.among == "approved")]
    noun = say("people.borrowers" if finding.kind in of_loans else "people.applicants")
    return {"attribute": finding.attribute, "worse": finding.worse, "better": finding.better, "noun": noun}


def _threshold(finding: Finding) -> Message:
    return in_units(finding.measure, finding.threshold, unit=finding.unit)


def _judged(finding: Finding) -> Message:
    return say(f"lead.is_{finding.judgement or 'unjudged'}", threshold=_threshold(finding))


def _verdict(finding: Finding) -> Message:
    if finding.judgement is None:
        return say("headline.no_threshold")
    if finding.judgement == "inconclusive" and not finding.is_settled_soon and (finding.needed or finding.strength > 0):
        return say("headline.is_judged", judgement=_judged(finding))
    key = "headline.inconclusive_needs" if finding.needed else f"headline.{finding.judgement}"
    return say(key, threshold=_threshold(finding), needed=finding.needed, group=finding.group)


def elders_note(results: Results, allowed: bool) -> Message | None:
    return say("note.elders", age=results.profile.elder_age) if allowed else None


def _money(results: Results, finding: Finding) -> Message | None:
    """What a proven price gap against a group comes to on its loans, scaled by all the lender's applications."""
    proven = finding.is_material or (finding.judgement is None and finding.is_significant)
    has_restitution = results.study.restitution and finding.is_material
    if finding.kind != PRICE.name or finding.favours or not proven or has_restitution:
        return None
    loans = results.audit("existing", finding.attribute, finding.segment).loans.get(finding.group)
    total = in_money(finding.estimate.value or 0.0, results.price_unit, loans) if loans else None
    if total is None:
        return None
    whole, money = results.audit("existing", finding.attribute), results.study.money
    files = sum(each.applicants for each in whole.counts.values()) + sum(each.part for each in whole.withdrawn.values())
    yearly = money.applications_per_year if money else None
    figure = money_words(results, total / files * (yearly or 1000))
    kind = "charges" if results.price_unit == "money" else "interest"
    return say(f"headline.{kind}_{'a_year' if yearly else 'per_thousand'}", money=figure, applications=yearly)
