"""The verdict in two sentences: who is treated worse and by how much, and how sure that is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdesk.engine.display.phrases import Headline, in_units, joined, lacking_score
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import Finding
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.report.gap_phrases import interval, sum_of_money, worse_first
from fairdesk.engine.report.gaps import hidden_in_segments
from fairdesk.engine.report.grid import Gap, Grid
from fairdesk.engine.report.summary import analysis_leads
from fairdesk.engine.results import Results

NOT_APPROVALS = ("price", "withdrawal")
FEW_APPLICANTS = 1000
"""With fewer, the brief says outright that a gap of the usual size could go unseen."""


@dataclass(frozen=True)
class Lead:
    """`gap` is the one that the sentences are about."""

    first: Message
    second: Message | None
    finding: Finding | None
    gap: Gap | None


def lead_finding(results: Results, grid: Grid) -> Lead:
    """Among findings of equal standing: the gap that the remedies are for, one against a group, one in approvals."""
    remedies, repair = results.remedies, results.study.repair
    by_outcome = repair and repair.criterion not in ("demographic_parity", "relative_approval_gap")

    def rank(gap: Gap) -> tuple[object, ...]:
        repaired = remedies and gap.attribute == remedies.attribute
        aimed_at = repaired and gap.measure == ("good" if by_outcome else "approval")
        lesser = results.attributes[gap.attribute].crossed, not aimed_at, not repaired, gap.favours
        return gap.standing, *lesser, gap.measure in NOT_APPROVALS, -gap.affected

    approved = results.audited.total.rate("approval_rate")
    if results.audited.policy.rule.score and approved in (0, 1) and all(x.finding != "material" for x in grid.gaps):
        first = say("lead.approves_everyone" if approved else "lead.refuses_everyone")
        return Lead(first, say("lead.check_cutoff"), "not_measurable", None)
    if not (gap := min(grid.gaps, key=rank, default=None)):
        reason = next(each for each in grid.cells.values() if isinstance(each, Message))
        return Lead(say("lead.nothing"), reason, "not_measurable", None)
    if gap.finding == "material" and not gap.allowed:
        return Lead(*sentences_on(results, gap), _adjusted_finding(results, gap) if gap.explained else "material", gap)
    largest = say("lead.largest", attribute=gap.attribute, gap=gap.words, better=gap.better, interval=_interval(gap))
    second = joined([largest, _would_settle(results, gap), _elders(results, gap)])
    judged = [each for each in grid.gaps if not each.allowed]
    if further_findings(results) or any(each.finding == "material" for each in judged):
        return Lead(say("lead.in_parts"), second, "material", gap)
    if gap.finding == "inconclusive":
        return Lead(say("lead.unsettled", applicants=applicants_measured(results)), second, "inconclusive", gap)
    if gap.finding is None:
        return Lead(say("lead.unjudged"), second, None, gap)
    doubtful = any(each.finding == "inconclusive" for each in judged)
    return Lead(say("lead.large_within" if doubtful else "lead.within"), second, "below_threshold", gap)


def sentences_on(results: Results, gap: Gap) -> tuple[Message, Message | None]:
    """The gap, and how sure it is. A gap after controls comes second, behind the raw gap of the same two groups."""
    audit, names = results.audit(results.audited.name, gap.attribute), _names(gap)
    raw = audit.disparity(gap.disparity.group, "approval_gap")
    remarks = [_would_settle(results, gap), _elders(results, gap)]
    if gap.measure == "controls" and raw and worse_first(audit, raw)[0] == gap.worse:
        first = say("lead.approval_gap", figure=in_units("approval_gap", worse_first(audit, raw)[2].value), **names)
        return first, joined([_alike(gap), *remarks])
    first = say(f"lead.{gap.metric}", figure=gap.figure, ratio=round(gap.estimate.value or 0, 2), **names)
    if gap.measure == "approval" and (adjusted := _after_controls(results, gap)):
        return first, joined([_alike(adjusted), *remarks])
    money = sum_of_money(results, audit, gap.disparity) if gap.measure == "price" else None
    return first, joined([_sure(gap), money, *remarks])


def further_findings(results: Results) -> list[Headline]:
    """The material findings that the grid cannot show: within a segment, or at one branch."""
    plain = (name for name, groups in results.attributes.items() if not groups.crossed)
    hidden = (each for name in plain for each in hidden_in_segments(results, results.audit(results.audited.name, name)))
    return [each for each in (*analysis_leads(results), *hidden) if each.finding == "material" and not each.allowed]


def applicants_measured(results: Results) -> float:
    audit = results.audit(results.audited.name, next(iter(results.attributes)))
    return sum(counts.applicants for counts in audit.counts.values())


def what_was_measured(results: Results) -> Message:
    name, rows = results.audited.name, results.audit(results.audited.name, next(iter(results.attributes))).rows
    policy = say("lead.policy.own" if name == "existing" else f"lead.policy.{name}")
    key = "lead.scope" if rows == "all" else "lead.scope_held_out"
    return say(key, applicants=applicants_measured(results), policy=policy, file=results.provenance.file)


def small_file_warning(results: Results) -> Iterator[Message]:
    """How large a gap could go unseen, from the narrowest interval of any gap in rates."""
    audits = (results.audit(results.audited.name, name) for name in results.attributes)
    in_points = (x.estimate for audit in audits for x in audit.disparities if x.metric in ("approval_gap", "eod"))
    halves = [(x.high - x.low) / 2 for x in in_points if x.low is not None and x.high is not None]
    if halves and applicants_measured(results) < FEW_APPLICANTS:
        yield say("lead.small_file", margin=min(halves))


def _names(gap: Gap) -> dict[str, str]:
    return {"attribute": gap.attribute, "worse": gap.worse, "better": gap.better}


def _interval(gap: Gap) -> Message:
    return interval(gap.metric, gap.estimate, gap.pairs, gap.unit)


def _judgement(gap: Gap) -> Message:
    threshold = in_units(gap.metric, gap.disparity.threshold, unit=gap.unit)
    return say(f"lead.is_{gap.finding or 'unjudged'}", threshold=threshold)


def _sure(gap: Gap) -> Message:
    return say("lead.sure", judgement=_judgement(gap), interval=_interval(gap))


def _alike(gap: Gap) -> Message:
    return say("lead.alike", figure=gap.figure, interval=_interval(gap), judgement=_judgement(gap))


def _after_controls(results: Results, gap: Gap) -> Gap | None:
    """The same two groups' gap after controls, with the sign of this one."""
    audit = results.audit(results.audited.name, gap.attribute)
    found = audit.disparity(gap.disparity.group, "adjusted_approval_gap")
    if not found or audit.within_bands or gap.pairs > 1 or found.estimate.low is None:
        return None
    sign, estimate = 1 if gap.worse == found.group else -1, found.estimate
    low, high = sorted(sign * (end or 0.0) for end in (estimate.low, estimate.high))
    return replace(gap, disparity=found, estimate=Estimate(sign * (estimate.value or 0.0), low, high))


def _adjusted_finding(results: Results, gap: Gap) -> Finding | None:
    return (_after_controls(results, gap) or gap).finding


def _would_settle(results: Results, gap: Gap) -> Message | None:
    needed = gap.disparity.needed
    return say("lead.would_settle", needed=needed, group=gap.disparity.group) if needed else None


def _elders(results: Results, gap: Gap) -> Message | None:
    return say("note.elders", age=results.profile.elder_age) if gap.allowed else None


def caveat_on(results: Results, gap: Gap | None) -> Message | None:
    """What must stand beside a gap after controls, or beside a raw gap in the lender's own decisions."""
    if not gap or results.audited.name != "existing" or gap.measure == "good":
        return None
    if gap.metric.startswith("adjusted") or (gap.measure == "approval" and _after_controls(results, gap)):
        return say("headline.no_credit_score" if lacking_score(results) else "headline.missing_factor")
    return say("lead.raw")
