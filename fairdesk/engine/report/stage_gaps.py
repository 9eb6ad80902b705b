"""Headlines on denials, prices and withdrawals."""

import math
from collections.abc import Iterator
from dataclasses import replace

from fairdesk.engine.display.phrases import Headline, in_units
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Disparity, tolerated, with_findings
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.metrics import measure
from fairdesk.engine.measure.sizes import FEWEST_TO_JUDGE, large_groups
from fairdesk.engine.report.adjusted_gaps import MOST_STATED, listed, on_controls, settled, settled_headlines
from fairdesk.engine.report.gap_phrases import between, interval, sum_of_money, verdict, with_remarks, worse_first
from fairdesk.engine.report.ranking import in_rank_order, is_minor, is_significant, weighed
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric


def denial_ratios(results: Results, audit: Audit) -> list[Disparity]:
    """Those of the known groups that are past their threshold, in order, whether or not that is beyond chance.

    Against a reference with no denial the ratio has no value, but it has a lower limit, and so a finding.
    """
    found = [each for each in audit.disparities if each.metric == "denial_ratio" and each.threshold]
    reference = audit.counts[audit.reference]
    if found and reference.share("approval_rate") and not reference.refused:
        inverse = {each.group: measure("denial_ratio", reference, audit.counts[each.group]) for each in found}
        judged = with_findings("denial_ratio", inverse, found[0].threshold, audit.counts, audit.reference)
        found = [replace(x, estimate=Estimate(math.inf, 1 / x.estimate.high)) for x in judged if x.estimate.high]

    def is_past(each: Disparity) -> bool:
        floor, ceiling = tolerated(each.metric, each.threshold or 1)
        return each.estimate.value is not None and not floor <= each.estimate.value <= ceiling

    past = (each for each in found if each.group in audit.known and is_past(each))
    return in_rank_order(audit, past, results.attributes[audit.attribute])


def _denials(audit: Audit, disparity: Disparity) -> tuple[str, str, Message]:
    """The more often denied of the group and the reference, the other, and their ratio."""
    worse, better = (disparity.group, audit.reference)[:: 1 if (disparity.estimate.value or 0) > 1 else -1]
    estimate = measure("denial_ratio", audit.counts[worse], audit.counts[better])
    if estimate.value is None:
        highest = measure("denial_ratio", audit.counts[better], audit.counts[worse]).high
        return worse, better, say("headline.denial_ratio_at_least", low=1 / (highest or 1))
    return (
        worse,
        better,
        say("headline.denial_ratio", value=estimate.value, interval=interval("denial_ratio", estimate)),
    )


def denial_headline(results: Results, audit: Audit, disparity: Disparity) -> Headline:
    worse, better, ratio = _denials(audit, disparity)
    high, low = (audit.counts[each].refused / audit.counts[each].applicants for each in (worse, better))
    names = {"attribute": audit.attribute, "worse": worse, "better": better}
    message = say("headline.denial", **names, high_rate=high, low_rate=low, ratio=ratio, verdict=verdict(disparity))
    impact = say("headline.impact_ratio_is", value=(1 - high) / (1 - low))
    headline = Headline(message, disparity.finding, "approval")
    headline = with_remarks(headline, impact, on_controls(results, audit, "denial_ratio", [disparity.group]))
    return between(results, audit, weighed(audit, disparity, headline), worse, better)


def denial_remark(audit: Audit, disparity: Disparity) -> Message:
    """For the end of a headline on the same pair's approvals."""
    finding = say(f"finding.{disparity.finding}")
    return say("headline.in_denials", ratio=_denials(audit, disparity)[2], finding=finding)


def _notable(results: Results, audit: Audit, metric: Metric) -> list[Disparity]:
    """The gaps that are material, or else beyond chance and not within their threshold, in order."""
    own = [each for each in audit.disparities if each.metric == metric]
    material = [each for each in own if each.finding == "material"]
    sure = [each for each in _judged(audit, own) if is_significant(each) and each.finding != "below_threshold"]
    return in_rank_order(audit, material or sure, results.attributes[audit.attribute])


def _judged(audit: Audit, disparities: list[Disparity]) -> list[Disparity]:
    large = large_groups({group: counts.applicants for group, counts in audit.known.items()}, FEWEST_TO_JUDGE)
    return [each for each in disparities if each.group in large and each.p_holm is not None]


def price_headlines(results: Results, audit: Audit) -> Iterator[Headline]:
    """Where no gap stands out, the one with the lowest p-value is given."""
    yield from settled_headlines(results, audit, done := settled(results, audit, "adjusted_price_gap"))
    raw = [each for each in _notable(results, audit, "price_gap") if each.group not in {x.group for x in done}]
    if results.attributes[audit.attribute].crossed:
        raw = [each for each in raw if each.finding == "material"]
    elif not raw and not done:
        every = _judged(audit, [each for each in audit.disparities if each.metric == "price_gap"])
        raw = sorted(every, key=lambda each: (is_minor(audit, each), each.p_holm))[:1]
    stated = raw[:MOST_STATED] if raw and raw[0].finding == "material" else raw
    for each in stated:
        (worse, better, estimate), unit = worse_first(audit, each), audit.price_unit
        message = say(
            "headline.pays_more",
            attribute=audit.attribute,
            worse=worse,
            better=better,
            value=in_units(each.metric, estimate.value, unit=unit),
            interval=interval(each.metric, estimate, unit=unit),
            verdict=verdict(each, unit),
        )
        remarks = sum_of_money(results, audit, each), on_controls(results, audit, each.metric, [each.group])
        headline = with_remarks(Headline(message, each.finding, "price"), *remarks)
        yield between(results, audit, weighed(audit, each, headline), worse, better)
    yield from listed(results, audit, raw[len(stated) :])


def withdrawal_headlines(results: Results, audit: Audit) -> Iterator[Headline]:
    found = _notable(results, audit, "withdrawal_gap")
    for each in found[:1]:
        worse, better, estimate = worse_first(audit, each)
        message = say(
            "headline.withdrawal",
            attribute=audit.attribute,
            worse=worse,
            better=better,
            high_rate=audit.withdrawn[worse].rate,
            low_rate=audit.withdrawn[better].rate,
            value=estimate.value,
            interval=interval(each.metric, estimate),
            verdict=verdict(each),
        )
        headline = weighed(audit, each, Headline(message, each.finding, "withdrawal"))
        yield between(results, audit, headline, worse, better)
    yield from listed(results, audit, [each for each in found[1:] if each.finding == "material"])
