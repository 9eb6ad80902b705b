"""Headlines on one attribute's gaps under one policy. The widest pair comes first, whatever the reference."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb

from fairdesk.engine.display.phrases import Headline, Topic, in_units, interval_ends
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Disparity, with_findings
from fairdesk.engine.measure.intervals import ALPHA, Estimate, z_for
from fairdesk.engine.measure.metrics import RATES, measure
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric

# A segment is named where its ratio is material, and this much further from parity than the overall one.
SEGMENT_MARGIN = 0.1
_IN_HEADLINES: tuple[Metric, ...] = ("eod", "impact_ratio", "approval_gap", "aod", "fpr_gap", "smd")
_ADJUSTED: dict[Metric, Metric] = {"approval_gap": "adjusted_approval_gap", "price_gap": "adjusted_price_gap"}


def gap_headlines(results: Results, policy: str, attribute: str, segment: str | None = None) -> Iterator[Headline]:
    audit = results.audit(policy, attribute, segment)
    widest = [_widest(results, audit, metric) for metric in _IN_HEADLINES[:2]]
    yield from sorted((headline for headline, _ in widest), key=lambda each: each.finding == "not_measurable")
    named = {group for each, group in widest if each.finding == "material"}
    yield from _others_material(audit, named)
    yield from _watch_list(results, audit)
    if not results.attributes[attribute].crossed:
        if segment is None:
            yield from hidden_in_segments(results, audit)
        yield from _prices(audit)
        yield from _adjusted_gaps(results, audit)


def along_headline(audit: Audit) -> Message:
    """The bands of a numeric attribute with the lowest and highest approval rates."""
    rates = [
        (rate, each.low, each.high) for each in audit.along if (rate := each.counts.rate("approval_rate")) is not None
    ]
    if not rates:
        return say("reason.no_decision")
    lowest, highest = (
        say("headline.slice", rate=rate, low=low, high=high) for rate, low, high in (min(rates), max(rates))
    )
    return say("headline.along", attribute=audit.attribute, lowest=lowest, highest=highest)


def _widest(results: Results, audit: Audit, metric: Metric) -> tuple[Headline, str | None]:
    """The headline for the widest pair, and the group that it compares with the reference, if any."""
    (rate,) = RATES[metric]
    rates = {group: value for group, counts in audit.known.items() if (value := counts.rate(rate)) is not None}
    if len(rates) < 2 or not (max(rates.values()) or metric == "eod"):
        reasons = (counts.why_no(rate, group) for group, counts in audit.known.items())
        reason = next(filter(None, reasons), say("reason.refuses_everyone"))
        if metric == "eod" and not results.study.outcome:
            message = say("headline.no_error_rates", reason=say("reason.no_outcome_column"))
        elif metric == "eod" and not reason.values:
            message = say("headline.no_error_rates", reason=reason)
        else:
            name = say(f"metric.{metric}")
            message = say("headline.not_measurable", attribute=audit.attribute, metric=name, reason=reason)
        return Headline(message, "not_measurable"), None
    worse, *_, better = sorted(rates, key=lambda group: (rates[group], group == audit.reference))
    stored = audit.disparity(worse, metric) if better == audit.reference else None
    pairs = 1 if stored else comb(len(rates), 2)
    disparity = stored or _pair_disparity(results, audit, metric, worse, better, pairs)
    estimate = disparity.estimate
    topic: Topic = "eod" if metric == "eod" else "approval"
    message = say(
        f"headline.{topic}",
        attribute=audit.attribute,
        worse=worse,
        better=better,
        low_rate=rates[worse],
        high_rate=rates[better],
        value=estimate.value,
        interval=_interval(metric, estimate, pairs),
        verdict=_verdict(disparity),
    )
    other = worse if stored else better if worse == audit.reference else None
    return Headline(message, disparity.finding, topic), other


def _pair_disparity(results: Results, audit: Audit, metric: Metric, worse: str, better: str, pairs: int) -> Disparity:
    """The disparity of a pair chosen as the widest, with a Bonferroni correction over all pairs."""
    estimate = measure(metric, audit.counts[worse], audit.counts[better], (worse, better), z_for(ALPHA / 2 / pairs))
    estimate = replace(estimate, p_value=estimate.p_value and min(1.0, estimate.p_value * pairs))
    threshold = results.thresholds.get(metric)
    return with_findings(metric, {worse: estimate}, threshold, audit.counts, better, pairs)[0]


def _interval(metric: Metric, estimate: Estimate, pairs: int = 1) -> Message:
    ends = interval_ends(metric, estimate)
    return say("headline.widest_interval" if pairs > 1 else "headline.interval", **ends, pairs=pairs)


def _verdict(disparity: Disparity) -> Message:
    if disparity.finding is None:
        return say("headline.no_threshold")
    key = "headline.inconclusive_needs" if disparity.needed else f"headline.{disparity.finding}"
    threshold = in_units(disparity.metric, disparity.threshold)
    return say(key, threshold=threshold, needed=disparity.needed, group=disparity.group)


def _figure(disparity: Disparity) -> Message:
    metric, estimate = disparity.metric, disparity.estimate
    value = say("as.ranged", value=in_units(metric, estimate.value), **interval_ends(metric, estimate))
    return say("headline.figure", group=disparity.group, value=value)


def _others_material(audit: Audit, named: set[str | None]) -> Iterator[Headline]:
    """Every group with a material finding is named, under the first metric that shows it."""
    for metric in _IN_HEADLINES:
        material = [each for each in audit.disparities if each.metric == metric and each.finding == "material"]
        if unnamed := [each for each in material if each.group not in named]:
            named = named | {each.group for each in unnamed}
            values = {"attribute": audit.attribute, "reference": audit.reference}
            figures = tuple(map(_figure, unnamed))
            message = say("headline.also", metric=say(f"metric.{metric}"), groups=figures, **values)
            yield Headline(message, "material", "others", tuple(unnamed))


def _watch_list(results: Results, audit: Audit) -> Iterator[Headline]:
    if watch := results.profile.watch_ratio:
        low = tuple(
            _figure(each)
            for each in audit.disparities
            if each.metric == "impact_ratio" and each.finding != "material" and each.group in audit.known
            if (each.estimate.value or 0) < watch and each.p_holm is not None and each.p_holm < ALPHA
        )
        if low:
            values = {"attribute": audit.attribute, "reference": audit.reference}
            yield Headline(say("headline.watch", ratio=watch, groups=low, **values))


def hidden_in_segments(results: Results, audit: Audit) -> Iterator[Headline]:
    def distance(ratio: float) -> float:
        return 1 - min(ratio, 1 / ratio) if ratio else 1.0

    for group in audit.known:
        overall = audit.disparity(group, "impact_ratio")
        if not overall or overall.estimate.value is None:
            continue
        worst = sorted(
            (found.estimate.value, segment.segment, found.estimate.low, found.estimate.high)
            for segment in results.within_segments(audit)
            if (found := segment.disparity(group, "impact_ratio"))
            if found.finding == "material" and found.estimate.value is not None
            if overall.finding != "material"
            or distance(found.estimate.value) > distance(overall.estimate.value) + SEGMENT_MARGIN
        )
        if worst:
            column = results.study.data.segment
            segments = tuple(
                say("headline.segment", value=value, column=column, segment=name, low=low, high=high)
                for value, name, low, high in worst
            )
            values = {"group": group, "reference": audit.reference}
            message = say("headline.segments", overall=overall.estimate.value, segments=segments, **values)
            yield Headline(message, "material")


def _significant(audit: Audit, metric: Metric) -> list[Disparity]:
    """The significant gaps or, if there are none, the one with the lowest p-value."""
    measured = [each for each in audit.disparities if each.metric == metric and each.group in audit.known]
    measured = sorted((each for each in measured if each.p_holm is not None), key=lambda each: each.p_holm or 0)
    return [each for each in measured if (each.p_holm or 0) < ALPHA] or measured[:1]


def _prices(audit: Audit) -> Iterator[Headline]:
    for each in _significant(audit, "price_gap"):
        message = say(
            "headline.price",
            attribute=audit.attribute,
            group=each.group,
            reference=audit.reference,
            value=each.estimate.value,
            interval=_interval(each.metric, each.estimate),
        )
        yield Headline(message, each.finding, "price")


def _adjusted_gaps(results: Results, audit: Audit) -> Iterator[Headline]:
    if not results.study.existing:
        return
    for raw_metric, metric in _ADJUSTED.items():
        groups = dict.fromkeys(each.group for one in (raw_metric, metric) for each in _significant(audit, one))
        for group in groups:
            raw, adjusted = audit.disparity(group, raw_metric), audit.disparity(group, metric)
            if raw and adjusted and adjusted.estimate.low is not None:
                message = say(
                    "headline.controlled",
                    controls=results.controls,
                    group=group,
                    reference=audit.reference,
                    metric=say(f"metric.{raw_metric}"),
                    value=in_units(metric, adjusted.estimate.value),
                    interval=_interval(metric, adjusted.estimate),
                    raw=in_units(metric, raw.estimate.value),
                )
                yield Headline(message, adjusted.finding)
