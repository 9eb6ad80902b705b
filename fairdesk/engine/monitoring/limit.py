"""Whether a policy is still within its limit or its thresholds, and its pilot's defaults within their range."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from fairdesk.engine.analyses.focal_points.analysis import FocalPointAnalysis, finding_at, focal_points
from fairdesk.engine.analyses.outliers.analysis import OutlierAnalysis
from fairdesk.engine.analyses.outliers.screening import Screening
from fairdesk.engine.audit.findings import Finding, audit_findings, in_order
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.finding_words import in_full
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.engine.exhibits.phrases import Headline, in_units, interval_ends, metric_title
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.portfolio.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.project.project import LimitCheck, Project, for_new_applicants
from fairdesk.engine.remedies.constraints import Constraint, GapLimit, overall_limits
from fairdesk.engine.remedies.proposal import Pilot
from fairdesk.engine.report.advice import pilot_of
from fairdesk.engine.report.gaps import MOST_STATED, gap_headlines
from fairdesk.engine.report.proposal import limit_of
from fairdesk.engine.report.sections.periods import SUSPECT
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.criteria import gap_estimate, why_no_gap, within
from fairdesk.engine.stats.intervals import Estimate, wilson
from fairdesk.engine.stats.judgements import Disparity
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.stats.stages import DENIAL, have_controls
from fairdesk.engine.study.schema import Criterion


def check_limit(
    project: Project, audits: tuple[Audit, ...], units: tuple[Screening, ...] = (), own: tuple[Audit, ...] | None = None
) -> LimitCheck:
    """`units` are the period's officers, branches and dealers. `own` is the lender's own, beside another policy."""
    results = project.results
    assert results
    repair, controlled = results.study.repair, is_examined(results)
    # Nobody is held to a limit that they neither set nor chose a policy at.
    if not results.remedies or not repair or (controlled and not (project.chosen or repair.limits)):
        check = _after_controls(results, audits) if controlled else _by_findings(results, audits)
        outliers = _outliers(results, audits, units)
        reasons = (*(check.reasons if check.status == "breached" else ()), *outliers)
        return replace(check, status="breached", beyond_chance=True, reasons=reasons) if outliers else check
    attribute = results.remedies.attribute
    limit = limit_of(results, results.candidates[audits[0].policy], project.limit)
    limit = max(results.remedies.limits) if limit is None else limit
    audit = next(each for each in audits if (each.attribute, each.segment) == (attribute, None))
    check = _by_gap(results.remedies.criterion, limit, audit, results.remedies.groups)
    others: list[Constraint] = [GapLimit(x.attribute, x.limit, x.groups, x.criterion) for x in results.remedies.also]
    others += overall_limits(repair, attribute)
    counts = {each.attribute: each.counts for each in audits if each.segment is None}
    broken = tuple(say("period.other_limit", **x) for each in others if (x := each.broken_by(counts[each.attribute])))
    # The limit is on approvals, and excuses no gap in prices or at another stage.
    elsewhere = _after_controls(results, own or audits, DENIAL.name) if controlled else None
    found = elsewhere.reasons if elsewhere and elsewhere.status == "breached" else ()
    found += _outliers(results, own or audits, tuple(each for each in units if each.target != DENIAL.name))
    if not broken and not found:
        return check
    sure = bool(found) or (check.status == "breached" and check.beyond_chance)
    return replace(check, status="breached", beyond_chance=sure, reasons=(*found, *broken, *check.reasons))


def _outliers(results: Results, audits: tuple[Audit, ...], units: tuple[Screening, ...]) -> tuple[Message, ...]:
    period = replace(results, audits=audits, analyses={OutlierAnalysis.name: units})
    standing_out = in_order(OutlierAnalysis().findings(period, audits[0].policy))
    return tuple(each.sentence for each in standing_out if each.is_material and each.sentence)[:MOST_STATED]


def as_incomplete(check: LimitCheck, why: tuple[Message, ...], unchecked: tuple[Message, ...] = ()) -> LimitCheck:
    """Rows that were not measured could hide a breach, as could `unchecked` columns. Neither excuses one."""
    if not why and not unchecked:
        return check
    own = () if check.status == "holds" else check.reasons
    check = replace(check, reasons=(*own, *unchecked, *why, *([say("period.measure_again")] if why else [])))
    return check if check.status == "breached" else replace(check, status="incomplete", beyond_chance=False)


def unmeasured_stages(results: Results, audits: tuple[Audit, ...]) -> Iterator[Message]:
    """The stages that the study judged by an attribute, and at which the period has no gap by it."""
    overall = (each for each in audits if each.segment is None and (_measured(each) or is_examined(results)))
    lost = {each.attribute: _measured(results.audit(each.policy, each.attribute)) - _measured(each) for each in overall}
    for stage in results.stages.values():
        if names := tuple(name for name, metrics in lost.items() if metrics & {stage.raw, stage.adjusted}):
            yield say("period.unmeasured_stage", stage=stage_title(stage.name), attributes=names)


def _measured(audit: Audit) -> set[str]:
    """The metrics on which some known group is judged."""
    return {x.metric for x in audit.disparities if x.group in audit.known and x.finding not in (None, "not_measurable")}


def as_judged(results: Results, audits: tuple[Audit, ...], before: tuple[Audit, ...] = ()) -> tuple[Audit, ...]:
    """With the verdict's allowance for the number of gaps. One that breached `before` is named, and needs none."""
    if any(each.attribute not in results.attributes for each in audits):
        return audits
    place = attrgetter("segment", "attribute", "measure", "group", "favours")
    earlier, now = (_judged(_as_results(results, each)) if each else [] for each in (before, audits))
    breaches = {place(each) for each in earlier if each.is_material and not each.allowed}
    again = {place(each)[:-1] for each in now if each.is_material_alone and place(each) in breaches}
    by_chance = {place(each)[:-1] for each in now if not each.is_material}

    def judged(audit: Audit, gap: Disparity) -> Disparity:
        if (key := (audit.segment, audit.attribute, gap.metric, gap.group)) in again:
            return replace(gap, p_holm=gap.estimate.p_value, finding="material", needed=None, named=True)
        return replace(gap, finding="inconclusive") if gap.finding == "material" and key in by_chance else gap

    return tuple(replace(audit, disparities=tuple(judged(audit, x) for x in audit.disparities)) for audit in audits)


def period_findings(results: Results, audits: tuple[Audit, ...]) -> list[Headline]:
    """The summary's sentences about gaps, for another period's audits."""
    period = _as_results(results, audits)
    found = [x for each in audits if each.segment is None for x in gap_headlines(period, each.policy, each.attribute)]
    return [each for place, each in enumerate(found) if each not in found[:place]]


def is_examined(results: Results) -> bool:
    return have_controls(results.stages) or bool(results.provenance.tests)


def _as_results(results: Results, audits: tuple[Audit, ...]) -> Results:
    """The period as if it were the study, so that its findings allow for their number in the same way."""
    points = focal_points(audits, results.attributes, results.stages.values()) if is_examined(results) else ()
    return replace(results, audits=audits, analyses={FocalPointAnalysis.name: points})


def _judged(period: Results) -> list[Finding]:
    """A stage with controls is judged after them alone. A raw gap is no breach, and does not show that they hold."""
    points = (each for each in FocalPointAnalysis.of(period) if each.adjusted or not period.stages[each.stage].controls)
    return in_order(filter(None, (finding_at(period, each) for each in points)))


def _after_controls(results: Results, audits: tuple[Audit, ...], left_out: str = "") -> LimitCheck:
    policy, period = audits[0].policy, _as_results(results, audits)
    judged = [each for each in _judged(period) if each.kind != left_out]
    stages = (results.stages[each.kind] for each in judged)
    measures = tuple(dict.fromkeys(each.adjusted if each.controls else each.raw for each in stages))
    if material := [each for each in judged if each.is_material and not each.allowed]:
        material.sort(key=lambda each: (each.favours, each.segment is not None))
        reasons = [in_full(period, policy, each).message for each in material[:MOST_STATED]]
        reasons += [say("period.named")] * any(x.named for each in audits for x in each.disparities)
        return LimitCheck("breached", True, reasons=tuple(reasons), measures=measures)
    if unmeasured := tuple(name for name in results.attributes if all(each.attribute != name for each in judged)):
        why = say("period.unmeasured_after_controls", attributes=unmeasured)
        return LimitCheck("not_measurable", reasons=(why,), measures=measures)
    doubts = _worst_inconclusive(period, policy, judged)
    return LimitCheck("holds", not doubts, reasons=doubts, measures=measures)


def _worst_inconclusive(period: Results, policy: str, findings: list[Finding]) -> tuple[Message, ...]:
    """The gap that comes nearest to a breach, with a warning if its whole interval is beyond the threshold."""
    if not (unsure := [each for each in findings if each.judgement == "inconclusive"]):
        return ()
    worst = max(unsure, key=lambda x: (x.may_lead, x.is_material_alone, x.strength > 1, not x.favours, x.strength))
    is_suspect = worst.may_lead and worst.is_material_alone and worst.strength > 1
    return in_full(period, policy, worst).message, *[SUSPECT] * is_suspect


def _by_gap(criterion: Criterion, limit: float, audit: Audit, groups: tuple[str, ...]) -> LimitCheck:
    """A breach among the measurable groups is a breach. The limit holds only if every group can be measured."""
    counts = {group: audit.counts[group] for group in groups}
    # The relative gap has its own reason for a group of which nobody is approved, though its rate is known.
    by_rates = "demographic_parity" if criterion == "relative_approval_gap" else criterion
    lacking = {group: why for group in groups if (why := why_no_gap(by_rates, {group: counts[group]}))}
    sizes = {group: each.applicants for group, each in counts.items() if group not in lacking}
    lacking |= {group: say("reason.too_few", group=group, n=n) for group, n in sizes.items() if n < FEWEST_TO_JUDGE}
    measured = {group: each for group, each in counts.items() if group not in lacking}
    gap = gap_estimate(criterion, measured) if len(measured) > 1 else Estimate()
    found = [*lacking.values(), gap.reason]
    reasons = tuple(each for place, each in enumerate(found) if each and each not in found[:place])
    check = LimitCheck("not_measurable", False, audit.attribute, criterion, limit, Estimate(), reasons)
    if gap.value is not None and not within(gap.value, limit):
        return replace(check, status="breached", beyond_chance=not within(gap.low, limit), gap=gap)
    if reasons:
        return replace(check, gap=Estimate(reason=reasons[0]))
    return replace(check, status="holds", beyond_chance=within(gap.high, limit), gap=gap)


def _by_findings(results: Results, audits: tuple[Audit, ...]) -> LimitCheck:
    overall = [audit for audit in audits if audit.segment is None]
    gaps = [(audit, each) for audit in overall for each in audit.disparities if each.finding == "material"]
    material = [each.message for each in period_findings(results, audits) if each.finding == "material"]
    if material := material or [_figure("period.material", *pair) for pair in gaps]:
        measures = tuple(dict.fromkeys(gap.metric for _, gap in gaps))
        return LimitCheck("breached", True, reasons=tuple(material), measures=measures)
    if unmeasured := tuple(audit.attribute for audit in overall if not _measured(audit)):
        return LimitCheck("not_measurable", reasons=(say("period.unmeasured", attributes=unmeasured),))
    known = ((audit, each) for audit in overall for each in audit.disparities if each.group in audit.known)
    unsure = tuple(_figure("period.inconclusive", audit, x) for audit, x in known if x.finding == "inconclusive")
    findings = [each for audit in overall for each in audit_findings(results, audit)]
    doubts = _worst_inconclusive(_as_results(results, audits), audits[0].policy, findings)
    return LimitCheck("holds", not unsure, reasons=unsure and (doubts or unsure[:1]))


def _figure(key: str, audit: Audit, gap: Disparity) -> Message:
    unit = audit.price_unit
    value, ends = in_units(gap.metric, gap.estimate.value, unit=unit), interval_ends(gap.metric, gap.estimate, unit)
    return say(key, attribute=audit.attribute, group=gap.group, metric=metric_title(gap.metric), value=value, **ends)


def check_pilot(results: Results, policy: Policy, portfolio: Portfolio, applicants: Applicants) -> Message | None:
    """The period's decisions record the pilot's loans as approved, so only today's cut-off can tell them apart."""
    if not (pilot := pilot_of(results, policy.name)):
        return None
    if not (today := for_new_applicants(results, results.base.policy.rule)):
        return say("pilot.no_rule")
    if absent := tuple(name for name in today.columns() if portfolio.table.find(name) is None):
        return say("pilot.no_columns", columns=absent)
    newly = (policy.rule.approval(applicants) > today.approval(applicants)) & (portfolio.outcome != NO_OUTCOME)
    weight = portfolio.weight * newly
    return judge_pilot(pilot, float(weight @ (portfolio.outcome == BAD)), float(weight.sum()))


def judge_pilot(pilot: Pilot, defaults: float, loans: float) -> Message:
    """Before all its loans are in, a pilot can only fail."""
    low, *_, high = pilot.bad_rates
    if not loans:
        return say("pilot.no_loans", wanted=pilot.loans)
    rate, ends = defaults / loans, wilson(Share(defaults, loans))
    if ends[0] > high:
        status = "above"
    elif loans < pilot.loans:
        status = "too_few"
    else:
        status = "perhaps_above" if rate > high else "below" if rate < low else "within"
    verdict = say(f"pilot.{status}", wanted=pilot.loans)
    return say("pilot.measured", loans=loans, rate=rate, low=low, high=high, verdict=verdict, window=pilot.window)
