"""The findings as a list of sentences, and what else has to be said of an attribute's gaps."""

from collections.abc import Iterator, Sequence

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.findings import ERROR_RATES, Finding, audit_findings, in_order, stage_finding
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.finding_words import elders_note, in_full
from fairdesk.engine.exhibits.phrases import Headline, in_units, interval_ends, joined, missing_factor
from fairdesk.engine.stats.counts import ROUNDING, RateName
from fairdesk.engine.stats.intervals import ALPHA
from fairdesk.engine.stats.judgements import Disparity
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, SMALL_GROUP
from fairdesk.engine.stats.stages import DENIAL, WITHDRAWAL
from fairdesk.engine.study.schema import Metric

MOST_STATED, MOST_SMALL_NAMED = 12, 6
SEGMENT_MARGIN = 0.1
"""Beside a material overall ratio, a segment's is named if it is this much further from parity."""
_IN_NO_FINDING: tuple[Metric, ...] = ("aod", "fpr_gap", "smd")
_RATES: dict[str, tuple[Metric, RateName]] = {
    ERROR_RATES: ("eod", "tpr"),
    DENIAL.name: ("impact_ratio", "approval_rate"),
}


def findings_on(results: Results, policy: str, attribute: str, segment: str | None = None) -> list[Finding]:
    """One attribute's findings in their order: all of them, or those of one segment."""
    own = [each for each in findings_of(results, policy) if each.attribute == attribute and not each.label]
    if segment is None:
        return in_order(own)
    within = [each for each in own if each.segment == segment]
    return in_order(within or audit_findings(results, results.audit(policy, attribute, segment)))


def finding_headlines(
    results: Results, policy: str, findings: Sequence[Finding], every: bool = False
) -> list[Headline]:
    """A sentence for each material finding, and for the first of each attribute and kind over the whole file.

    Past `MOST_STATED`, the other material ones are only counted. Of one segment's findings, that is the whole.
    With `every`, each finding has its sentence.
    """
    whole = findings[0].segment if findings and all(each.segment is not None for each in findings) else None
    stated, seen, material = [], set(), 0
    for place, each in enumerate(findings):
        material += each.is_material
        overall = each.segment == whole and each.place is None and each.may_lead
        first = overall and (each.attribute, each.kind) not in seen
        minor_topic = not each.label and (results.attributes[each.attribute].crossed or each.kind == WITHDRAWAL.name)
        notable = each.has_material_raw_gap and each.segment is None and not each.is_minor
        wanted = material <= MOST_STATED if each.is_material else notable
        if every or not place or wanted or (first and (each.is_significant or not minor_topic)):
            stated.append(each)
        if overall:
            seen.add((each.attribute, each.kind))
    left_out = material - sum(each.is_material for each in stated)
    more = [Headline(say("findings.left_out", n=left_out), "material")] if left_out else []
    return [*(in_full(results, policy, each) for each in stated), *more]


def gap_headlines(results: Results, policy: str, attribute: str) -> list[Headline]:
    stated = finding_headlines(results, policy, findings_on(results, policy, attribute))

    return [*stated, *gap_notes(results, results.audit(policy, attribute))]


def gap_notes(results: Results, audit: Audit) -> Iterator[Headline]:
    """What the findings leave unsaid: other metrics, segments' ratios, small groups, and absent figures."""
    names, findings = {"attribute": audit.attribute, "reference": audit.reference}, audit_findings(results, audit)
    named = {audit.reference, *(each.group for each in findings if each.is_material or each.has_material_raw_gap)}
    for metric in _IN_NO_FINDING:
        past = [x for x in audit.disparities if x.metric == metric and x.finding == "material" and x.group not in named]
        if past:
            named |= {each.group for each in past}
            yield Headline(say("headline.also", metric=say(f"metric.{metric}"), groups=_figures(past), **names))
    if watched := _below_watch_ratio(results, audit):
        yield Headline(say("headline.watch", ratio=results.profile.watch_ratio, groups=_figures(watched), **names))
    if audit.segment is None and not results.attributes[audit.attribute].crossed:
        yield from (Headline(x) for group in audit.known for x in _hidden_in_segments(results, audit, group))
    absent = {x: why for x, own in audit.known.items() if own.unseen != "decisions" and (why := own.denials.why_not(x))}
    yield from _small_groups(audit, named | set(absent))
    for cause in dict.fromkeys(each.kind for each in absent.values()):
        groups = tuple(group for group, reason in absent.items() if reason.kind == cause)
        # A group that is large enough to have a rate, and has none, may hide a gap.
        message = say(f"headline.{cause}", attribute=audit.attribute, groups=groups)
        yield Headline(message, "inconclusive" if cause == "out_of_range" else "not_measurable")
    refuses_everyone = not any(counts.rate("approval_rate") for counts in audit.known.values())
    for kind, (metric, rate) in _RATES.items():
        if all(each.kind != kind for each in findings) or (kind == DENIAL.name and refuses_everyone):
            yield Headline(_why_not_measurable(results, audit, metric, rate), "not_measurable")
    yield from map(Headline, estimated_eod(audit))


def _hidden_in_segments(results: Results, audit: Audit, group: str) -> Iterator[Message]:
    """The group's overall impact ratio beside those of the segments where it understates a material one."""

    def distance(gap: Disparity) -> float:
        ratio = gap.estimate.value
        return 1 - min(ratio, 1 / ratio) if ratio else 1.0

    overall = audit.disparity(group, "impact_ratio")
    if not overall or overall.estimate.value is None:
        return
    alike: dict[tuple[bool, bool], list[Message]] = {}
    for within in results.within_segments(audit):
        gap = within.disparity(group, "impact_ratio")
        if not gap or gap.finding != "material" or gap.estimate.value is None:
            continue
        if overall.finding != "material" or distance(gap) > distance(overall) + SEGMENT_MARGIN:
            finding, ratio = stage_finding(results, within, DENIAL, group), gap.estimate
            place = {"column": results.study.data.segment, "segment": within.segment}
            figure = say("headline.segment", value=ratio.value, low=ratio.low, high=ratio.high, **place)
            allowed = results.attributes[audit.attribute].favours_elders(group, gap.estimate.value < 1)
            alike.setdefault((allowed, bool(finding and finding.explained)), []).append(figure)
    raw = say("headline.raw_segments") if audit.disparity(group, DENIAL.adjusted) else None
    for (allowed, explained), figures in sorted(alike.items()):
        names = {"group": group, "reference": audit.reference}
        ratios = say("headline.segments", overall=overall.estimate.value, segments=tuple(figures), **names)
        remarks = [say("headline.segments_explained"), missing_factor(results, DENIAL.name)] if explained else [raw]
        yield joined([ratios, *remarks, elders_note(results, allowed)]) or ratios


def estimated_eod(audit: Audit) -> Iterator[Message]:
    """What stands in for the EOD where the refused have no outcome."""
    found = [x for x in audit.disparities if x.metric == "eod_estimated" and x.estimate.value is not None]
    if known := [x for x in found if x.group in audit.known][:MOST_SMALL_NAMED]:
        groups = _figures(known)
        yield say("headline.eod_estimated", attribute=audit.attribute, reference=audit.reference, groups=groups)


def _figures(gaps: list[Disparity]) -> tuple[Message, ...]:
    def figure(gap: Disparity) -> Message:
        ends = interval_ends(gap.metric, gap.estimate)
        value = say("as.ranged", value=in_units(gap.metric, gap.estimate.value), **ends)
        return say("headline.figure", group=gap.group, value=value)

    return tuple(map(figure, gaps))


def _below_watch_ratio(results: Results, audit: Audit) -> list[Disparity]:
    ratios = (each for each in audit.disparities if each.metric == "impact_ratio" and each.finding != "material")
    sure = (x for x in ratios if x.p_holm is not None and x.p_holm < ALPHA and x.group in audit.known)
    judged = (each for each in sure if audit.counts[each.group].applicants >= FEWEST_TO_JUDGE)
    return [each for each in judged if (each.estimate.value or 0) < (results.profile.watch_ratio or 0) - ROUNDING]


def _small_groups(audit: Audit, named: set[str]) -> Iterator[Headline]:
    """The small groups by name, so that a verdict on the large groups is not read as one on all."""
    sizes = {group: counts.applicants for group, counts in audit.known.items() if group not in named}
    if small := [group for group, size in sizes.items() if FEWEST_TO_JUDGE <= size < SMALL_GROUP]:
        groups = tuple(say("headline.small_group", group=group, n=sizes[group]) for group in small[:MOST_SMALL_NAMED])
        more = (say("headline.more_groups", n=len(small) - len(groups)),) if len(small) > len(groups) else ()
        message = say("headline.small", attribute=audit.attribute, fewest=SMALL_GROUP, groups=groups + more)
        yield Headline(message)


def _why_not_measurable(results: Results, audit: Audit, metric: Metric, rate: RateName) -> Message:
    reasons = (counts.why_no(rate, group) for group, counts in audit.known.items())
    reason = next(filter(None, reasons), say("reason.refuses_everyone"))
    if metric == "eod" and not (results.study.outcome and reason.values):
        why = reason if results.study.outcome else say("reason.no_outcome_column")
        return say("headline.no_error_rates", reason=why)
    return say("headline.not_measurable", attribute=audit.attribute, metric=say(f"metric.{metric}"), reason=reason)


def along_headline(audit: Audit) -> Message:
    """The bands of a numeric attribute with the lowest and highest approval rates."""
    large = [each for each in audit.along if each.counts.applicants >= FEWEST_TO_JUDGE] or audit.along
    rates = [(rate, each.low, each.high) for each in large if (rate := each.counts.rate("approval_rate")) is not None]
    if not rates:
        return say("reason.no_decision")
    ends = (min(rates), max(rates))
    lowest, highest = (say("headline.slice", rate=rate, low=low, high=high) for rate, low, high in ends)
    return say("headline.along", attribute=audit.attribute, lowest=lowest, highest=highest)
