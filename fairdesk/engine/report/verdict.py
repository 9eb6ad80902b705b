"""The verdict in two sentences: who is treated worse and by how much, and how sure that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fairdesk.engine.audit.findings import Finding, repeats
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.finding_words import caveat_on, estimate_remarks, interval, statement, verdict_on
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.engine.report.grid import Cell, Grid, column_of
from fairdesk.engine.stats.judgements import Judgement
from fairdesk.engine.stats.metrics import is_of_test
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.study.cells import UNKNOWN

FEW_APPLICANTS = 1000
"""With fewer, the brief says outright that a gap of the usual size could go unseen."""


@dataclass(frozen=True)
class Lead:
    """The verdict, with the first finding of the list, which it is about. A `caution` changes the decision."""

    first: Message
    second: Message | None
    judgement: Judgement | None
    finding: Finding | None = None
    caution: Message | None = None


def lead_of(results: Results, findings: Sequence[Finding]) -> Lead:
    approved, material = results.audited.total.rate("approval_rate"), [each for each in findings if each.is_material]
    if results.audited.policy.rule.score and approved in (0, 1) and not material:
        first = say("lead.approves_everyone" if approved else "lead.refuses_everyone")
        return Lead(first, say("lead.check_cutoff"), "not_measurable")
    if not findings:
        audit = results.audit(results.audited.name, next(iter(results.attributes)))
        reasons = (each.estimate.reason for each in audit.disparities if each.metric == "approval_gap")
        return Lead(say("lead.nothing"), next(filter(None, reasons), say("grid.approval.needs")), "not_measurable")
    lead, judged = findings[0], [each for each in findings if not each.allowed and each.segment is None]
    too_few = () if lead.label and lead.is_material else _small_file_warning(results)
    remarks = [*(too_few), caveat_on(results, lead), *estimate_remarks(results, lead, "declared_disagree")]
    if lead.may_lead and (lead.is_material or lead.has_material_raw_gap):
        first, second = verdict_on(results, lead)
        cleared = say("lead.none_after_controls") if lead.raw and not material else None
        caution = next((each for each in remarks if each and each.kind == "needs_score"), None)
        second = joined(each for each in (second, cleared, *remarks) if each != caution)
        return Lead(first, second, lead.judgement, lead, caution)
    words = Cell.of(results, lead).words()
    words = say("grid.in_test", gap=words, test=lead.kind) if is_of_test(lead.measure) else words
    largest = say("lead.largest", attribute=lead.attribute, gap=words, better=lead.better, interval=interval(lead))
    settle = say("lead.would_settle", needed=lead.needed, group=lead.group) if lead.is_settled_soon else None
    elders = say("note.elders", age=results.profile.elder_age) if lead.allowed else None
    second = joined([*(verdict_on(results, lead) if lead.label else [largest]), settle, elders, *remarks])
    if any(not each.allowed for each in material):
        return Lead(say("lead.only_small"), second, "material", lead)
    if lead.judgement == "inconclusive" or lead.is_minor:
        return Lead(say("lead.unsettled", applicants=applicants_measured(results)), second, "inconclusive", lead)
    if lead.judgement is None:
        return Lead(say("lead.unjudged"), second, None, lead)
    doubtful = any(each.judgement == "inconclusive" and each.size >= FEWEST_TO_JUDGE for each in judged)
    return Lead(say("lead.large_within" if doubtful else "lead.within"), second, "below_threshold", lead)


def on_redlining(findings: Sequence[Finding], lead: Lead) -> list[Message]:
    """The market's answer, which is asked for whatever it is, unless the verdict gives it."""
    found = (joined([x.sentence, x.detail]) for x in findings if x.kind == "redlining" and x is not lead.finding)
    return [say("redlining.noted", notes=each) for each in found if each]


def further_findings(results: Results, findings: Sequence[Finding], grid: Grid) -> tuple[list[Message], int]:
    """Sentences for the material findings that neither the verdict nor the grid shows, and the number of those.

    One that only repeats, in a segment, what holds over the whole file is counted, and has no sentence.
    One that is clearly wider there says where the gap lies.
    """
    shown = [*findings[:1], *grid.shown] if findings and findings[0].may_lead else grid.shown
    further = [each for each in findings if each.is_material and not each.allowed and each not in shown]
    stated = (each for each in further if not repeats(each, findings) and each.group != UNKNOWN)
    return [statement(results, each) for each in stated], len(further)


def is_on_approvals(finding: Finding) -> bool:
    return column_of(finding) in ("approval", "controls", "good")


def causes_focus(results: Results, findings: Sequence[Finding]) -> Focus:
    """The brief's causes are those of the gap in its verdict or, if that is not in approvals, of the next that is."""
    found = next((each for each in findings if is_on_approvals(each) and each.may_lead), None)
    attribute = found.attribute if found else next(iter(results.attributes))
    return Focus(results.audited.name, attribute, group=found.group if found else None, analysis="drivers")


def applicants_measured(results: Results) -> float:
    audit = results.audit(results.audited.name, next(iter(results.attributes)))
    return sum(counts.applicants for counts in audit.counts.values())


def what_was_measured(results: Results) -> Message:
    name, rows = results.audited.name, results.audit(results.audited.name, next(iter(results.attributes))).rows
    policy = say("lead.policy.own" if name == "existing" else f"lead.policy.{name}")
    key = "lead.scope" if rows == "all" else "lead.scope_held_out"
    return say(key, applicants=applicants_measured(results), policy=policy, file=results.provenance.file)


def _small_file_warning(results: Results) -> Iterator[Message]:
    """How large a gap could go unseen, from the narrowest interval of any gap in rates."""
    audits = (results.audit(results.audited.name, name) for name in results.attributes)
    in_points = (x.estimate for audit in audits for x in audit.disparities if x.metric in ("approval_gap", "eod"))
    halves = [(x.high - x.low) / 2 for x in in_points if x.low is not None and x.high is not None]
    if halves and applicants_measured(results) < FEW_APPLICANTS:
        yield say("lead.small_file", margin=min(halves))
