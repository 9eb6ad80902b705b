"""The gap after controls beside the raw gap. It takes over the headline where it is material, or explains the raw."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fairdesk.engine.display.phrases import Headline, Topic, in_units, joined, missing_factor
from fairdesk.engine.i18n import Message, Value, say
from fairdesk.engine.measure.findings import SEVERITY, Disparity
from fairdesk.engine.report.gap_phrases import (
    as_allowed,
    between,
    group_figure,
    interval,
    ranged,
    sum_of_money,
    verdict,
    with_remarks,
    worse_first,
)
from fairdesk.engine.report.ranking import in_rank_order, is_allowed, is_minor, is_significant, weighed
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric

MOST_STATED = 2
RAW: dict[Metric, tuple[Metric, ...]] = {
    "adjusted_approval_gap": ("approval_gap", "impact_ratio", "denial_ratio"),
    "adjusted_price_gap": ("price_gap",),
}
"""The raw metrics of the same stage, beginning with the one that is in the same units."""
ADJUSTED: dict[Metric, Metric] = {raw: adjusted for adjusted, each in RAW.items() for raw in each}


def is_explained(audit: Audit, group: str, metric: Metric) -> bool:
    """Whether, beyond chance, the controls leave under half of a raw gap, or nothing that could be material."""
    adjusted = audit.disparity(group, ADJUSTED[metric])
    raw = audit.disparity(group, RAW[ADJUSTED[metric]][0])
    if not raw or not raw.estimate.value or not adjusted or adjusted.finding == "material" or audit.within_bands:
        return False
    if (low := adjusted.estimate.low) is None or (high := adjusted.estimate.high) is None:
        return False
    most_left = max(low / raw.estimate.value, high / raw.estimate.value)
    return most_left <= 0.5 or (_leaves_nothing(adjusted) and most_left < 1)


def _leaves_nothing(adjusted: Disparity) -> bool:
    return adjusted.finding == "below_threshold" and not is_significant(adjusted)


def settled(results: Results, audit: Audit, metric: Metric) -> list[Disparity]:
    """The gaps after controls that speak for their group, in place of its raw gap. FairDesk 0.1's never do."""

    def speaks(each: Disparity) -> bool:
        raw = [found for one in RAW[metric] if (found := audit.disparity(each.group, one))]
        if any(found.finding == "material" for found in raw):
            return each.finding == "material" or is_explained(audit, each.group, raw[0].metric)
        return each.finding == "material" or (each.finding is None and is_significant(each))

    found = (each for each in audit.disparities if each.metric == metric and not audit.within_bands and speaks(each))
    return in_rank_order(audit, found, results.attributes[audit.attribute])


def settled_headlines(results: Results, audit: Audit, found: list[Disparity]) -> Iterator[Headline]:
    """A sentence for each of the first few, and a list of the others."""
    explained = [each for each in found if is_explained(audit, each.group, RAW[each.metric][0])]
    remaining = [each for each in found if each not in explained]
    yield from (_stated(results, audit, each, False) for each in remaining[:MOST_STATED])
    yield from listed(results, audit, [each for each in remaining[MOST_STATED:] if each.finding == "material"])
    yield from (_stated(results, audit, each, True) for each in explained[:MOST_STATED])
    if others := explained[MOST_STATED:]:
        message = say(
            "headline.also_explained",
            attribute=audit.attribute,
            reference=audit.reference,
            metric=say(f"metric.{others[0].metric}"),
            groups=tuple(group_figure(each, audit.price_unit) for each in others),
            verdict=missing_factor(results),
        )
        finding = min((each.finding for each in others), key=SEVERITY.index)
        yield weighed(audit, others[0], Headline(message, finding, explained=True))


def _stated(results: Results, audit: Audit, adjusted: Disparity, explained: bool) -> Headline:
    metric, unit, raw = adjusted.metric, audit.price_unit, audit.disparity(adjusted.group, RAW[adjusted.metric][0])
    assert raw
    worse, better, _ = worse_first(audit, raw if explained else adjusted)
    sign, estimate = (1 if worse == adjusted.group else -1), adjusted.estimate
    low, high = sorted(sign * (end or 0) for end in (estimate.low, estimate.high))
    estimate = replace(estimate, value=sign * (estimate.value or 0), low=low, high=high)
    topic: Topic = "price" if metric == "adjusted_price_gap" else "approval"
    state = "remains" if not explained else "explained" if _leaves_nothing(adjusted) else "mostly_explained"
    message = say(
        "headline.after_controls",
        attribute=audit.attribute,
        conclusion=say(f"headline.{topic}_{state}", worse=worse, better=better),
        raw=in_units(metric, sign * (raw.estimate.value or 0), unit=unit),
        value=in_units(metric, estimate.value, unit=unit),
        interval=interval(metric, estimate, unit=unit),
        verdict=verdict(adjusted, unit),
    )
    headline = Headline(message, adjusted.finding, topic, adjusted=True, explained=explained)
    if topic == "price":
        headline = with_remarks(headline, sum_of_money(results, audit, adjusted), missing_factor(results))
    else:
        headline = with_remarks(headline, missing_factor(results), _raw_ratios(audit, adjusted.group))
    return between(results, audit, weighed(audit, adjusted, headline), worse, better)


def _raw_ratios(audit: Audit, group: str) -> Message:
    figures = []
    for metric in RAW["adjusted_approval_gap"][1:]:
        if (found := audit.disparity(group, metric)) and found.threshold and found.estimate.value is not None:
            figure = say(f"headline.an_{metric}", value=found.estimate.value)
            figures.append(say("headline.is_material", figure=figure) if found.finding == "material" else figure)
    own, other = (audit.counts[each].rate("approval_rate") for each in (group, audit.reference))
    key = "headline.raw_ratios" if figures else "headline.raw_rates"
    return say(key, group=group, rate=own, other=other, figures=tuple(figures))


def on_controls(results: Results, audit: Audit, metric: Metric, groups: Iterable[str]) -> Message | None:
    """What follows a raw gap in the lender's own decisions or prices: the gap after controls, or that it has none.

    With no `groups`, the gap is between two groups of which neither is the reference.
    """
    if metric not in ADJUSTED or audit.policy != "existing":
        return None
    found = [each for group in groups if not audit.within_bands and (each := audit.disparity(group, ADJUSTED[metric]))]
    measured = [each for each in found if each.estimate.low is not None]
    if not measured:
        return say("headline.raw_unadjustable" if found else "headline.raw")
    figures = []
    for each in measured:
        worse, _, estimate = worse_first(audit, each)
        key = "headline.against" if worse == each.group else "headline.in_favour"
        figure = say(key, value=ranged(each.metric, estimate, audit.price_unit), group=each.group)
        finding = each.finding and say(f"finding.{each.finding}")
        figures.append(say("headline.which_is", figure=figure, finding=finding) if finding else figure)
    return joined([say("headline.raw_then_adjusted", figures=tuple(figures)), missing_factor(results)])


def listed(results: Results, audit: Audit, material: list[Disparity]) -> Iterator[Headline]:
    """One metric's material findings in a sentence. Those that the law allows have another."""
    groups = results.attributes[audit.attribute]
    for allowed in (False, True):
        if not (own := [each for each in material if is_allowed(groups, each) == allowed]):
            continue
        own.sort(key=lambda each: (is_minor(audit, each), each.group not in audit.known))
        metric, figures = own[0].metric, tuple(group_figure(each, audit.price_unit) for each in own)
        values: dict[str, Value] = {
            "attribute": audit.attribute,
            "reference": audit.reference,
            "metric": say(f"metric.{metric}"),
        }
        headline = Headline(say("headline.also", groups=figures, **values), "material", "others", tuple(own))
        if metric in RAW:
            headline = replace(with_remarks(headline, missing_factor(results)), adjusted=True)
        elif any(each.metric == ADJUSTED.get(metric) for each in audit.disparities):
            headline = with_remarks(headline, on_controls(results, audit, metric, (each.group for each in own)))
        yield weighed(audit, own[0], as_allowed(results, headline) if allowed else headline)
