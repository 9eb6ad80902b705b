"""The parts of a headline on a gap: its interval, its verdict, its sum of money, and the remarks that follow it."""

from dataclasses import replace

from fairdesk.engine.display.phrases import Headline, in_units, interval_ends, joined, money_words
from fairdesk.engine.examination.prices import in_money
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Disparity
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric, PriceUnit


def interval(metric: Metric, estimate: Estimate, pairs: int = 1, unit: PriceUnit | None = None) -> Message:
    ends = interval_ends(metric, estimate, unit)
    return say("headline.widest_interval" if pairs > 1 else "headline.interval", **ends, pairs=pairs)


def verdict(disparity: Disparity, unit: PriceUnit | None = None) -> Message:
    if disparity.finding is None:
        return say("headline.no_threshold")
    key = "headline.inconclusive_needs" if disparity.needed else f"headline.{disparity.finding}"
    threshold = in_units(disparity.metric, disparity.threshold, unit=unit)
    return say(key, threshold=threshold, needed=disparity.needed, group=disparity.group)


def ranged(metric: Metric, estimate: Estimate, unit: PriceUnit | None = None) -> Message:
    return say("as.ranged", value=in_units(metric, estimate.value, unit=unit), **interval_ends(metric, estimate, unit))


def group_figure(disparity: Disparity, unit: PriceUnit | None = None) -> Message:
    return say("headline.figure", group=disparity.group, value=ranged(disparity.metric, disparity.estimate, unit))


def worse_first(audit: Audit, disparity: Disparity) -> tuple[str, str, Estimate]:
    """The worse-off of the group and the reference, the other, and the gap between them, which is then positive."""
    estimate = disparity.estimate
    if (estimate.value or 0) >= 0:
        return disparity.group, audit.reference, estimate
    value, low, high = (each and -each for each in (estimate.value, estimate.high, estimate.low))
    return audit.reference, disparity.group, Estimate(value, low, high, estimate.p_value)


def with_remarks(headline: Headline, *remarks: Message | None) -> Headline:
    return replace(headline, message=followed_by(headline.message, *remarks))


def followed_by(message: Message, *remarks: Message | None) -> Message:
    """The message keeps its `attribute`, by which a page picks its plot."""
    if not (more := joined(remarks)):
        return message
    if isinstance(last := message.values.get("verdict"), Message):
        return Message(message.key, {**message.values, "verdict": joined([last, more])})
    return say("headline.with_remark", sentence=message, verdict=more, attribute=message.values.get("attribute"))


def without_remark(message: Message) -> tuple[Message, Message | None]:
    """A sentence that has no verdict of its own, and what `followed_by` put after it."""
    sentence, remark = message.values.get("sentence"), message.values.get("verdict")
    return (sentence, remark) if isinstance(sentence, Message) and isinstance(remark, Message) else (message, None)


def as_allowed(results: Results, headline: Headline) -> Headline:
    """A gap in favour of the elderly keeps its finding, with a note, and ranks last."""
    return replace(with_remarks(headline, say("note.elders", age=results.profile.elder_age)), allowed=True)


def between(results: Results, audit: Audit, headline: Headline, worse: str, better: str) -> Headline:
    """The headline on that pair, marked if the law allows its gap. A gap within its threshold needs no excuse."""
    allowed = results.attributes[audit.attribute].favours_elders(worse, True, better)
    return as_allowed(results, headline) if allowed and headline.finding != "below_threshold" else headline


def sum_of_money(results: Results, audit: Audit, disparity: Disparity) -> Message | None:
    """What a material price gap against a group comes to on its loans, scaled by all the lender's applications."""
    gap, loans, money = disparity.estimate.value or 0, audit.loans.get(disparity.group), results.study.money
    beyond_doubt = disparity.finding == "material" or (disparity.finding is None and (disparity.estimate.low or 0) > 0)
    if gap <= 0 or not loans or not beyond_doubt or (total := in_money(gap, audit.price_unit, loans)) is None:
        return None
    whole = results.audit(audit.policy, audit.attribute, rows=audit.rows)
    files = sum(each.applicants for each in whole.counts.values()) + sum(each.part for each in whole.withdrawn.values())
    yearly = money.applications_per_year if money else None
    figure = money_words(results, total / files * (yearly or 1000))
    kind = "charges" if audit.price_unit == "money" else "interest"
    return say(f"headline.{kind}_{'a_year' if yearly else 'per_thousand'}", money=figure, applications=yearly)
