"""The tables as people read them, in the window and in the report. The figures are those of `sheets`, rounded."""

from fairdesk.engine.display.phrases import disparity_note, in_units, joined, policy_notes, policy_title
from fairdesk.engine.display.view import Entry, View, figure, headings, percentage, ranged
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.counts import Counts, RateName
from fairdesk.engine.measure.findings import Disparity
from fairdesk.engine.measure.swap_sets import Comparison
from fairdesk.engine.results import Audit, Candidate, Results

SHOWN_RATES: tuple[RateName, ...] = ("approval_rate", "tpr", "fpr", "good_rate")


def _rate(counts: Counts, rate: RateName, group: str) -> Entry:
    return percentage(counts.share(rate), counts.why_no(rate, group))


def _term(key: str) -> Entry:
    return Entry(say(key), note=say(f"{key}.about"))


def measured_rates(audit: Audit) -> list[RateName]:
    return [rate for rate in SHOWN_RATES if any(counts.share(rate) for counts in audit.counts.values())]


def groups_view(audit: Audit) -> View:
    rates = measured_rates(audit)
    lines = [
        (
            Entry(say("as.reference", group=group) if group == audit.reference else group),
            figure("count", counts.applicants),
            *(_rate(counts, rate, group) for rate in rates),
        )
        for group, counts in audit.counts.items()
    ]
    return View(("heading.group", "heading.applicants", *(f"rate.{rate}" for rate in rates)), lines)


def disparity_entries(disparity: Disparity) -> tuple[Entry, ...]:
    """The figure, its interval, p-value, threshold, finding and note."""
    metric, estimate, finding = disparity.metric, disparity.estimate, disparity.finding
    span = say(
        "as.span", low=in_units(metric, estimate.low, bare=True), high=in_units(metric, estimate.high, bare=True)
    )
    note = disparity_note(disparity)
    return (
        Entry(None if estimate.value is None else in_units(metric, estimate.value), estimate.value, estimate.reason),
        Entry(None if estimate.low is None else span, estimate.low),
        figure("chance", disparity.p_holm),
        Entry(None if finding is None else in_units(metric, disparity.threshold), disparity.threshold),
        Entry(say(f"finding.{finding}"), None, say(f"finding.{finding}.about"), finding) if finding else Entry(""),
        Entry(note or "", note=note),
    )


_DISPARITY = headings("value interval p_holm threshold finding note")


def disparities_view(audit: Audit, judged_only: bool = False) -> View:
    """A metric that no group can be measured on is left to the headlines, which say why."""
    measured = {each.metric for each in audit.disparities if each.estimate.value is not None}
    kept = [
        each
        for each in audit.disparities
        if each.metric in measured and (each.finding or not judged_only or "_gap" in each.metric)
    ]
    kept.sort(key=lambda each: each.finding is None)
    lines = [(_term(f"metric.{each.metric}"), Entry(each.group), *disparity_entries(each)) for each in kept]
    return View(("heading.metric", "heading.group", *_DISPARITY), lines)


def segments_view(results: Results, audit: Audit) -> View:
    lines = [
        (Entry(each.segment), Entry(found.group), figure("count", each.counts[found.group].applicants), *entries)
        for each in results.within_segments(audit)
        for found in each.disparities
        if found.metric == "impact_ratio"
        for entries in [disparity_entries(found)]
    ]
    return View(
        ("heading.segment", "heading.group", "heading.applicants", "metric.impact_ratio", *_DISPARITY[1:]), lines
    )


def _policy_entries(results: Results, candidate: Candidate) -> tuple[Entry, ...]:
    use = candidate.policy.attribute_use
    return (
        Entry(policy_title(candidate.policy), note=say(f"method.{candidate.policy.method}.about")),
        Entry("") if candidate.name == "existing" else Entry(say(f"use.{use}"), note=say(f"use.{use}.about")),
        figure("money", candidate.total.revenue_per_applicant, say("reason.no_revenue")),
        figure("percent", results.revenue_kept(candidate.name), say("reason.base_earns_nothing")),
        ranged("bare_points", candidate.gap),
    )


_POLICY = headings("policy use revenue kept gap")


def candidates_view(results: Results) -> View:
    frontier = results.remedies.frontier if results.remedies else ()
    lines = [
        (
            *_policy_entries(results, each),
            figure("percent", each.total.rate("approval_rate")),
            figure("percent", each.total.rate("accuracy")),
            figure("bare_points", each.tune.gap if each.tune else None),
            Entry(say("as.yes") if name in frontier else ""),
            Entry(note or "", note=note),
        )
        for name, each in results.candidates.items()
        for note in [joined([each.policy.change, *each.cautions])]
    ]
    more = ("rate.approval_rate", "rate.accuracy", "heading.tune_gap", "heading.frontier", "heading.note")
    return View((*_POLICY, *more), lines, list(results.candidates))


def choices_view(results: Results) -> View:
    view = View(("heading.limit", "heading.method", *_POLICY, "heading.standing"), [])
    for verdict in results.remedies.verdicts if results.remedies else ():
        for method, name in verdict.choices.items():
            start = (figure("points", verdict.limit), _term(f"method.{method}"))
            if name is None:
                view.lines.append((*start, *[Entry(None)] * len(_POLICY), Entry(say("standing.unmet"))))
            else:
                candidate = results.candidates[name]
                by_use = {"decision": "benchmark", "training": "for_review"}.get(
                    candidate.policy.attribute_use, "meets"
                )
                if name == verdict.recommended:
                    view.stressed.add(len(view.lines))
                    by_use = "recommended_for_review" if by_use == "for_review" else "recommended"
                standing = Entry(say(f"standing.{by_use}"), note=joined(policy_notes(candidate)))
                view.lines.append((*start, *_policy_entries(results, candidate), standing))
            view.policies.append(name)
    return view


def swaps_view(comparison: Comparison, attribute: str) -> View:
    lines = [
        (
            Entry(swap.group),
            figure("count", swap.applicants),
            *(
                entry
                for movers in (swap.newly_approved, swap.newly_refused)
                for entry in (figure("count", movers.applicants), ranged("percent", movers.default_rate))
            ),
        )
        for swap in comparison.swaps
        if swap.attribute == attribute
    ]
    names = ("group", "applicants", "newly_approved", "their_defaults", "newly_refused", "their_defaults")
    return View(tuple(f"heading.{name}" for name in names), lines)


def reconciliation_view(results: Results) -> View:
    steps = [(step.step, step.rows) for step in results.provenance.steps]
    steps += [(say(f"part.{part}"), rows) for part, rows in results.provenance.parts.items()]
    return View(("heading.step", "heading.rows"), [(Entry(step), figure("count", rows)) for step, rows in steps])


def columns_view(results: Results) -> View:
    lines = [
        (Entry(each.name), _term(f"role.{each.role}"), Entry(say(f"type.{each.type}")), figure("count", each.missing))
        for each in results.provenance.columns
    ]
    return View(("heading.column", "heading.role", "heading.type", "heading.missing_used"), list(lines))
