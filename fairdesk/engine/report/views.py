"""The tables of the window and the report: the values of `sheets`, rounded."""

from dataclasses import replace

from fairdesk.engine.audit.results import Audit, Candidate, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import disparity_note, in_units, interval_ends, joined, policy_title
from fairdesk.engine.exhibits.view import (
    Entry,
    View,
    figure,
    finding_entry,
    gap_entry,
    headings,
    percentage,
    with_interval,
)
from fairdesk.engine.report.advice import is_unsure, why_unpriced
from fairdesk.engine.stats.counts import RateName, total
from fairdesk.engine.stats.judgements import Disparity
from fairdesk.engine.stats.metrics import is_of_test
from fairdesk.engine.stats.swap_sets import Comparison

SHOWN_RATES: tuple[RateName, ...] = ("approval_rate", "tpr", "fpr", "good_rate")


def term_entry(key: str) -> Entry:
    return Entry(say(key), note=say(f"{key}.about"))


def measured_rates(audit: Audit) -> list[RateName]:
    return [rate for rate in SHOWN_RATES if any(counts.share(rate) for counts in audit.counts.values())]


def groups_view(audit: Audit) -> View:
    rates, everyone = measured_rates(audit), total(audit.counts.values())
    withdrawals = ("heading.withdrawn",) if any(each.part for each in audit.withdrawn.values()) else ()
    lines = []
    for group, counts in audit.counts.items():
        name = Entry(say("as.reference", group=group) if group == audit.reference else group)
        shares = [percentage(counts.share(rate), counts.why_no(rate, group), everyone.rate(rate)) for rate in rates]
        shares += [percentage(audit.withdrawn[group])] if withdrawals else []
        lines.append((name, figure("count", counts.applicants), *shares))
    return View(("heading.group", "heading.applicants", *(f"rate.{rate}" for rate in rates), *withdrawals), lines)


def disparity_entries(disparity: Disparity, unit: str | None = None) -> tuple[Entry, ...]:
    """The figure, its interval, p-value, threshold, finding and note."""
    metric, estimate, finding = disparity.metric, disparity.estimate, disparity.finding
    span = say("as.span", **interval_ends(metric, estimate, unit))
    value, note = in_units(metric, estimate.value, unit=unit), disparity_note(disparity)
    return (
        Entry(None if estimate.value is None else value, estimate.value, estimate.reason),
        Entry(None if estimate.low is None else span, estimate.low),
        figure("chance", disparity.p_holm),
        Entry(None if finding is None else in_units(metric, disparity.threshold, unit=unit), disparity.threshold),
        finding_entry(finding),
        Entry(note or "", note=note),
    )


_DISPARITY = headings("value interval p_holm threshold finding note")


def disparities_view(audit: Audit, judged_only: bool = False) -> View:
    """Without the metrics that no group can be measured on; the headlines explain those."""
    measured = {each.metric for each in audit.disparities if each.estimate.value is not None}
    kept = [each for each in audit.disparities if each.metric in measured and not is_of_test(each.metric)]
    if judged_only:
        kept = [each for each in kept if each.finding or each.metric.endswith(("_gap", "eod_estimated"))]
    kept.sort(key=lambda each: each.finding is None)
    lines = [
        (term_entry(f"metric.{each.metric}"), Entry(each.group), *disparity_entries(each, audit.price_unit))
        for each in kept
    ]
    return View(("heading.metric", "heading.group", *_DISPARITY), lines)


def segments_view(results: Results, audit: Audit) -> View:
    lines = []
    for each in results.within_segments(audit):
        for found in (x for x in each.disparities if x.metric == "impact_ratio"):
            size = figure("count", each.counts[found.group].applicants)
            lines.append((Entry(each.segment), Entry(found.group), size, *disparity_entries(found)))
    return View((*headings("segment group applicants"), "metric.impact_ratio", *_DISPARITY[1:]), lines)


def kept_entry(results: Results, candidate: Candidate) -> Entry:
    if is_unsure(results, candidate) or not candidate.is_priced:
        return Entry(None, note=why_unpriced(candidate, "reason.kept_unsure"))
    return with_interval("percent", results.revenue_kept_estimate(candidate.name))


def policy_entries(results: Results, candidate: Candidate) -> tuple[Entry, ...]:
    use = candidate.policy.attribute_use
    return (
        Entry(policy_title(candidate.policy), note=say(f"method.{candidate.policy.method}.about")),
        Entry("") if candidate.name == "existing" else Entry(say(f"use.{use}"), note=say(f"use.{use}.about")),
        figure("money", candidate.revenue_per_applicant, why_unpriced(candidate, "reason.no_revenue")),
        kept_entry(results, candidate),
        gap_entry(candidate.gap),
        figure("percent", candidate.bad_rate, why_unpriced(candidate, "reason.no_approvals")),
        figure("ratio", candidate.gini, say("reason.no_gini")),
    )


POLICY_HEADINGS = headings("policy use revenue kept gap bad_rate gini")


def candidates_view(results: Results) -> View:
    frontier = results.remedies.frontier if results.remedies else ()
    lines = []
    for name, each in results.candidates.items():
        rates = figure("percent", each.total.rate("approval_rate")), figure("percent", each.total.rate("accuracy"))
        tuned = figure("bare_gap", each.tune.gap if each.tune else None)
        on_frontier = Entry(say("as.yes") if name in frontier else "")
        note = joined([each.policy.change, *each.cautions])
        lines.append((*policy_entries(results, each), *rates, tuned, on_frontier, Entry(note or "", note=note)))
    more = ("rate.approval_rate", "rate.accuracy", "heading.tune_gap", "heading.frontier", "heading.note")
    return View((*POLICY_HEADINGS, *more), lines, list(results.candidates))


def swaps_view(comparison: Comparison, attribute: str) -> View:
    lines = []
    for swap in (each for each in comparison.swaps if each.attribute == attribute):
        line = [Entry(swap.group), figure("count", swap.applicants)]
        for side, better in ((swap.newly_approved, True), (swap.newly_refused, False)):
            line.append(replace(figure("count", side.applicants), better=better))
            line.append(with_interval("percent", side.default_rate))
        lines.append(tuple(line))
    return View(headings("group applicants newly_approved their_defaults newly_refused their_defaults"), list(lines))


def reconciliation_view(results: Results) -> View:
    steps = [(step.step, step.rows) for step in results.provenance.steps]
    steps += [(say(f"part.{part}"), rows) for part, rows in results.provenance.parts.items()]
    return View(headings("step rows"), [(Entry(step), figure("count", rows)) for step, rows in steps])


def columns_view(results: Results) -> View:
    lines = [
        (Entry(x.name), term_entry(f"role.{x.role}"), Entry(say(f"type.{x.type}")), figure("count", x.missing))
        for x in results.provenance.columns
    ]
    return View(headings("column role type missing_used"), list(lines))
