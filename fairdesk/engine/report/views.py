"""The tables as people read them, in the window and in the report. The figures are those of `sheets`, rounded."""

from dataclasses import dataclass, field, replace

from fairdesk.engine.analyses.drivers import Drivers, GapDecomposition
from fairdesk.engine.display.phrases import disparity_note, in_units, joined, policy_notes, policy_title
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Counts, RateName, Share
from fairdesk.engine.measure.findings import Disparity, Finding
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.measure.swap_sets import Comparison
from fairdesk.engine.results import Audit, Candidate, Results

SHOWN_RATES: tuple[RateName, ...] = ("approval_rate", "tpr", "fpr", "good_rate")


@dataclass(frozen=True)
class Entry:
    """`figure` is what a column of numbers sorts by. `note` explains the entry, or its absence."""

    text: Message | str | None
    figure: float | None = None
    note: Message | None = None
    finding: Finding | None = None

    def worded(self, translator: Translator) -> str:
        return translator.format_field(self.text, "")


@dataclass(frozen=True)
class View:
    """Each heading is the key of a message, which may have an `.about`. `policies` names each line's policy."""

    headings: tuple[str, ...]
    lines: list[tuple[Entry, ...]]
    policies: list[str | None] = field(default_factory=list)
    stressed: set[int] = field(default_factory=set)

    def translated(self, translator: Translator) -> "View":
        """With the one group that the user did not name, `unknown`, translated."""
        if "heading.group" not in self.headings:
            return self
        at, lines = self.headings.index("heading.group"), []
        for line in self.lines:
            lines.append(
                (*line[:at], replace(line[at], text=translator.group(line[at].worded(translator))), *line[at + 1 :])
            )
        return replace(self, lines=lines)

    def without(self, *headings: str) -> "View":
        kept = [place for place, heading in enumerate(self.headings) if heading not in headings]
        lines = [tuple(line[place] for place in kept) for line in self.lines]
        return View(tuple(self.headings[place] for place in kept), lines, self.policies, self.stressed)


def figure(kind: str, value: float | None, reason: Message | None = None) -> Entry:
    return Entry(None, note=reason) if value is None else Entry(say(f"as.{kind}", value=value), value)


def ranged(kind: str, estimate: Estimate) -> Entry:
    if estimate.value is None or estimate.low is None:
        return figure(kind, estimate.value, estimate.reason)
    value, low, high = (say(f"as.{kind}", value=each) for each in (estimate.value, estimate.low, estimate.high))
    return Entry(say("as.ranged", value=value, low=low, high=high), estimate.value)


def _share(share: Share | None, reason: Message | None = None) -> Entry:
    return ranged("percent", rate_estimate(share)) if share and share.whole else Entry(None, note=reason)


def _rate(counts: Counts, rate: RateName, group: str) -> Entry:
    return _share(counts.share(rate), counts.why_no(rate, group))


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


_DISPARITY = tuple(f"heading.{name}" for name in ("value", "interval", "p_holm", "threshold", "finding", "note"))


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


_POLICY = tuple(f"heading.{name}" for name in ("policy", "use", "revenue", "kept", "gap"))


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


def why_no_shares(gap: GapDecomposition) -> Message | None:
    """Shares of a gap that is nearly nil run to thousands of per cent."""
    if gap.margin is None:
        return say("report.too_few_to_share")
    if not gap.beyond_chance:
        return say("report.no_gap_to_share")
    largest = max(map(abs, [*gap.parts.values(), gap.unexplained]))
    return say("report.offsetting") if largest > 2 * abs(gap.gap) else None


def drivers_view(results: Results, drivers: Drivers, gap: GapDecomposition) -> View:
    """By size, since an input that narrows the gap may weigh as much as one that widens it."""
    causes, unit = results.causes, "points" if drivers.unit == "approval" else "number"
    proxies = {
        each.input: each for each in causes.proxies if (each.attribute, each.group) == (gap.attribute, gap.group)
    }
    parts: dict[str | None, float] = dict(gap.parts.items())
    parts |= {} if drivers.fit is None else {None: gap.unexplained}
    unshared = why_no_shares(gap)
    lines = [
        (
            Entry(say("report.unexplained") if name is None else name),
            figure(unit, part),
            figure("percent", None if unshared else part / gap.gap, unshared),
            figure("ratio", proxies[name].auc, proxies[name].reason) if name in proxies else Entry(None),
            figure("ratio", causes.outcome_auc.get(name or "")),
        )
        for name, part in sorted(parts.items(), key=lambda pair: -abs(pair[1]))
    ]
    headings = ("input", "part", "share", "tells_group", "tells_outcome")
    return View(tuple(f"heading.{name}" for name in headings), list(lines))


def proxies_view(results: Results, attribute: str) -> View:
    proxies = [each for each in results.causes.proxies if each.attribute == attribute]
    lines = [
        (
            Entry(say("as.all_inputs") if each.input == "(all)" else each.input),
            Entry(each.group),
            figure("ratio", each.auc, each.reason),
        )
        for each in sorted(proxies, key=lambda each: -(each.auc or 0))
    ]
    return View(("heading.input", "heading.group", "heading.tells_group"), list(lines))


def performance_view(results: Results, policy: str, attribute: str) -> View:
    lines = [
        (
            Entry(each.group),
            figure("count", each.good),
            figure("count", each.bad),
            ranged("ratio", each.auc),
            figure("ratio", each.gini, each.auc.reason),
            figure("ratio", each.ks, each.auc.reason),
        )
        for each in results.causes.performance
        if (each.policy, each.attribute) == (policy, attribute)
    ]
    return View(tuple(f"heading.{name}" for name in ("group", "good", "bad", "auc", "gini", "ks")), list(lines))


def overrides_view(results: Results, attribute: str) -> View:
    lines = [
        (
            Entry(each.group),
            *(
                entry
                for share in (each.approved_below, each.refused_above)
                for entry in (figure("count", share.whole), _share(share))
            ),
        )
        for each in results.causes.overrides
        if each.attribute == attribute
    ]
    names = ("group", "failed", "failed_approved", "passed", "passed_refused")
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
