"""Headlines on one attribute's gaps under one policy. They rank by the evidence, then by the people affected."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb

from fairdesk.engine.display.phrases import Headline, Topic, missing_factor
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.counts import ROUNDING, Counts
from fairdesk.engine.measure.findings import SEVERITY, Disparity, with_findings
from fairdesk.engine.measure.intervals import ALPHA, z_for
from fairdesk.engine.measure.metrics import RATES, measure
from fairdesk.engine.measure.sizes import FEWEST_TO_JUDGE, SMALL_GROUP, large_groups
from fairdesk.engine.report.adjusted_gaps import (
    is_explained,
    listed,
    on_controls,
    settled,
    settled_headlines,
)
from fairdesk.engine.report.gap_phrases import as_allowed, between, group_figure, interval, verdict, with_remarks
from fairdesk.engine.report.ranking import (
    applicants_behind,
    in_rank_order,
    is_allowed,
    is_minor,
    outweighing,
    people_affected,
    standing,
    weighed,
)
from fairdesk.engine.report.stage_gaps import (
    denial_headline,
    denial_ratios,
    denial_remark,
    price_headlines,
    withdrawal_headlines,
)
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric

MOST_SMALL_NAMED = 6
# A segment is named where its ratio is material, and this much further from parity than the overall one.
SEGMENT_MARGIN = 0.1
_IN_HEADLINES: tuple[Metric, ...] = ("eod", "impact_ratio", "denial_ratio", "approval_gap", "aod", "fpr_gap", "smd")

Lead = tuple[Headline, str | None]
"""With the group that it compares with the reference, if it is on one."""


def gap_headlines(results: Results, policy: str, attribute: str, segment: str | None = None) -> Iterator[Headline]:
    return iter(sorted(_headlines(results, results.audit(policy, attribute, segment)), key=lambda each: each.allowed))


def _headlines(results: Results, audit: Audit) -> Iterator[Headline]:
    adjusted = settled(results, audit, "adjusted_approval_gap")
    done: set[str | None] = {each.group for each in adjusted}
    yield from settled_headlines(results, audit, adjusted)
    leads = [*_leads(results, audit, "eod"), *_approval_leads(results, audit, done)]
    leads.sort(key=lambda pair: (pair[0].finding == "not_measurable", pair[0].minor))
    yield from (headline for headline, _ in leads)
    yield from _others_material(results, audit, done | {group for each, group in leads if each.finding == "material"})
    yield from _watch_list(results, audit, done)
    if audit.segment is None and not results.attributes[audit.attribute].crossed:
        yield from hidden_in_segments(results, audit)
    yield from price_headlines(results, audit)
    yield from withdrawal_headlines(results, audit)
    absent = {group: why for group, counts in audit.known.items() if (why := _why_no_estimate(group, counts))}
    yield from _small_groups(audit, done | {*absent, *(group for _, group in leads)})
    for why in dict.fromkeys(absent.values()):
        message = say(f"headline.{why}", attribute=audit.attribute, groups=tuple(x for x in absent if absent[x] == why))
        # A group that is large enough to have a rate, and has none, may hide a gap.
        yield Headline(message, "inconclusive") if why == "out_of_range" else Headline(message, "not_measurable")


def _why_no_estimate(group: str, counts: Counts) -> str | None:
    reason = None if counts.unseen == "decisions" else counts.denials.why_not(group)
    return reason.key.removeprefix("reason.") if reason else None


def _approval_leads(results: Results, audit: Audit, done: set[str | None]) -> list[Lead]:
    """The impact ratio, or the denial ratio where only that is material, for the groups that are not `done`."""
    denials = [each for each in denial_ratios(results, audit) if each.group not in done]
    leads = [lead for lead in _leads(results, audit, "impact_ratio") if lead[1] not in done]
    if denials and denials[0].finding == "material":
        first = denial_headline(results, audit, denials[0])
        if all(standing(first) < standing(each) for each, _ in leads):
            return [(first, denials[0].group), *(lead for lead in leads if lead[1] != denials[0].group)]
    return leads


def along_headline(audit: Audit) -> Message:
    """The bands of a numeric attribute with the lowest and highest approval rates."""
    large = [each for each in audit.along if each.counts.applicants >= FEWEST_TO_JUDGE] or audit.along
    rates = [(rate, each.low, each.high) for each in large if (rate := each.counts.rate("approval_rate")) is not None]
    if not rates:
        return say("reason.no_decision")
    lowest, highest = (
        say("headline.slice", rate=rate, low=low, high=high) for rate, low, high in (min(rates), max(rates))
    )
    return say("headline.along", attribute=audit.attribute, lowest=lowest, highest=highest)


def _leads(results: Results, audit: Audit, metric: Metric) -> Iterator[Lead]:
    """The first group against the reference, with its name. Then the widest pair, where that says more."""
    (rate,) = RATES[metric]
    rates = {group: value for group, counts in audit.known.items() if (value := counts.rate(rate)) is not None}
    if len(rates) < 2 or not (max(rates.values()) or metric == "eod"):
        yield _not_measurable(results, audit, metric), None
        return
    sizes = {group: applicants_behind(audit, group, metric) for group in rates}
    large = large_groups(sizes)
    own = (each for each in audit.disparities if each.metric == metric and each.group in rates)
    compared = [each for each in own if each.group in large or not is_minor(audit, each)]
    ranked = in_rank_order(audit, compared, results.attributes[audit.attribute]) if audit.reference in rates else []
    first = _against_reference(results, audit, ranked[0]) if ranked else None
    if first and first.finding == "inconclusive" and (many := outweighing(audit, ranked[0], ranked)):
        first = replace(first, minor=True)
        if headline := _against_reference(results, audit, many):
            yield headline, many.group
    if first:
        yield first, ranked[0].group
    worse, *_, better = sorted(large, key=lambda group: (rates[group], group == audit.reference))
    if first and audit.reference in (worse, better):
        return
    pairs = comb(len(large), 2)
    widest = pair_disparity(results, audit, metric, worse, better, pairs)
    if widest.estimate.value is None:
        yield from [] if first else [(_not_measurable(results, audit, metric), None)]
    elif not first or audit.reference not in large or SEVERITY.index(widest.finding) < SEVERITY.index(first.finding):
        affected, minor = (rates[better] - rates[worse]) * sizes[worse], min(sizes[worse], sizes[better]) < SMALL_GROUP
        # The controls compare a group with the reference alone. Where they leave neither a gap, this one says little.
        after = (audit.disparity(each, "adjusted_approval_gap") for each in (worse, better) if metric != "eod")
        left = [each.finding if each else None for each in after]
        minor = minor or (bool(left) and all(each in ("below_threshold", "inconclusive") for each in left))
        headline = _pair_headline(audit, widest, worse, better, pairs)
        headline = with_remarks(headline, on_controls(results, audit, metric, ()))
        yield between(results, audit, replace(headline, affected=affected, minor=minor), worse, better), None


def _against_reference(results: Results, audit: Audit, stored: Disparity) -> Headline | None:
    """The worse-off of the group and the reference is named first. None if their figure cannot be measured."""
    metric, disparity, pair = stored.metric, stored, (stored.group, audit.reference)
    own, other = (audit.counts[group].rate(RATES[metric][0]) or 0.0 for group in pair)
    if own > other:
        pair = pair[::-1]
        turned = measure(metric, audit.counts[pair[0]], audit.counts[pair[1]], pair)
        unjudged = stored.estimate.value is None
        disparity = pair_disparity(results, audit, metric, *pair, 1) if unjudged else replace(stored, estimate=turned)
    if disparity.estimate.value is None:
        return None
    headline = _pair_headline(audit, disparity, *pair, 1)
    if metric == "impact_ratio":
        denials = (denial_remark(audit, each) for each in denial_ratios(results, audit) if each.group == stored.group)
        headline = with_remarks(headline, *denials, on_controls(results, audit, metric, [stored.group]))
    return between(results, audit, weighed(audit, replace(stored, finding=disparity.finding), headline), *pair)


def _not_measurable(results: Results, audit: Audit, metric: Metric) -> Headline:
    reasons = (counts.why_no(RATES[metric][0], group) for group, counts in audit.known.items())
    reason = next(filter(None, reasons), say("reason.refuses_everyone"))
    if metric == "eod" and not results.study.outcome:
        message = say("headline.no_error_rates", reason=say("reason.no_outcome_column"))
    elif metric == "eod" and not reason.values:
        message = say("headline.no_error_rates", reason=reason)
    else:
        name = say(f"metric.{metric}")
        message = say("headline.not_measurable", attribute=audit.attribute, metric=name, reason=reason)
    return Headline(message, "not_measurable")


def _pair_headline(audit: Audit, disparity: Disparity, worse: str, better: str, pairs: int) -> Headline:
    metric, estimate = disparity.metric, disparity.estimate
    topic: Topic = "eod" if metric == "eod" else "approval"
    message = say(
        f"headline.{topic}",
        attribute=audit.attribute,
        worse=worse,
        better=better,
        low_rate=audit.counts[worse].rate(RATES[metric][0]),
        high_rate=audit.counts[better].rate(RATES[metric][0]),
        value=estimate.value,
        interval=interval(metric, estimate, pairs),
        verdict=verdict(disparity),
    )
    return Headline(message, disparity.finding, topic, gap=estimate if metric == "eod" else None)


def pair_disparity(results: Results, audit: Audit, metric: Metric, worse: str, better: str, pairs: int) -> Disparity:
    """The disparity of a pair chosen as the widest, with a Bonferroni correction over all pairs."""
    estimate = measure(metric, audit.counts[worse], audit.counts[better], (worse, better), z_for(ALPHA / 2 / pairs))
    estimate = replace(estimate, p_value=estimate.p_value and min(1.0, estimate.p_value * pairs))
    threshold = results.thresholds_for(audit.policy).get(metric)
    return with_findings(metric, {worse: estimate}, threshold, audit.counts, better, pairs)[0]


def _others_material(results: Results, audit: Audit, named: set[str | None]) -> Iterator[Headline]:
    """Every group with a material finding is named, under the first metric that shows it."""
    for metric in _IN_HEADLINES:
        material = [each for each in audit.disparities if each.metric == metric and each.finding == "material"]
        unnamed = [each for each in in_rank_order(audit, material) if each.group not in named]
        named = named | {each.group for each in unnamed}
        yield from listed(results, audit, unnamed)


def _small_groups(audit: Audit, named: set[str | None]) -> Iterator[Headline]:
    """So that a verdict on the large groups is not read as one on all."""
    named = named | {audit.reference, *(each.group for each in audit.disparities if each.finding == "material")}
    sizes = {group: counts.applicants for group, counts in audit.known.items() if group not in named}
    if small := [group for group, size in sizes.items() if FEWEST_TO_JUDGE <= size < SMALL_GROUP]:
        groups = tuple(say("headline.small_group", group=group, n=sizes[group]) for group in small[:MOST_SMALL_NAMED])
        more = (say("headline.more_groups", n=len(small) - len(groups)),) if len(small) > len(groups) else ()
        message = say("headline.small", attribute=audit.attribute, fewest=SMALL_GROUP, groups=groups + more)
        yield Headline(message, minor=True)


def _watch_list(results: Results, audit: Audit, done: set[str | None]) -> Iterator[Headline]:
    if watch := results.profile.watch_ratio:
        low = [
            each
            for each in audit.disparities
            if audit.counts[each.group].applicants >= FEWEST_TO_JUDGE and each.group not in done
            if each.metric == "impact_ratio" and each.finding != "material" and each.group in audit.known
            if (each.estimate.value or 0) < watch - ROUNDING and each.p_holm is not None and each.p_holm < ALPHA
        ]
        low.sort(key=lambda each: (is_minor(audit, each), -people_affected(audit, each)))
        if low:
            values = {"attribute": audit.attribute, "reference": audit.reference}
            message = say("headline.watch", ratio=watch, groups=tuple(map(group_figure, low)), **values)
            headline, groups = weighed(audit, low[0], Headline(message)), results.attributes[audit.attribute]
            yield as_allowed(results, headline) if all(is_allowed(groups, each) for each in low) else headline


def hidden_in_segments(results: Results, audit: Audit) -> Iterator[Headline]:
    def distance(ratio: float) -> float:
        return 1 - min(ratio, 1 / ratio) if ratio else 1.0

    headlines = []
    for group in audit.known:
        overall = audit.disparity(group, "impact_ratio")
        if not overall or overall.estimate.value is None:
            continue
        worst = [
            (segment, found)
            for segment in results.within_segments(audit)
            if (found := segment.disparity(group, "impact_ratio"))
            if found.finding == "material" and found.estimate.value is not None
            if overall.finding != "material"
            or distance(found.estimate.value) > distance(overall.estimate.value) + SEGMENT_MARGIN
        ]
        worst.sort(key=lambda pair: (is_minor(*pair), -people_affected(*pair)))
        for explained in (False, True):
            if alike := [pair for pair in worst if is_explained(pair[0], group, "impact_ratio") == explained]:
                headlines.append(_segments_headline(results, overall, alike, explained))
    return iter(sorted(headlines, key=lambda each: (standing(each), -each.affected)))


def _segments_headline(
    results: Results, overall: Disparity, worst: list[tuple[Audit, Disparity]], explained: bool
) -> Headline:
    audit, column = worst[0][0], results.study.data.segment
    segments = tuple(
        say("headline.segment", value=x.value, column=column, segment=each.segment, low=x.low, high=x.high)
        for each, found in worst
        for x in [found.estimate]
    )
    values = {"group": overall.group, "reference": audit.reference}
    message = say("headline.segments", overall=overall.estimate.value, segments=segments, **values)
    headline = Headline(message, None if explained else "material")
    if explained:
        headline = with_remarks(headline, say("headline.segments_explained"), missing_factor(results))
    elif audit.disparity(overall.group, "adjusted_approval_gap"):
        headline = with_remarks(headline, say("headline.raw_segments"))
    allowed = all(is_allowed(results.attributes[audit.attribute], found) for _, found in worst)
    return weighed(*worst[0], as_allowed(results, headline) if allowed else headline)
