"""A run's findings, as headlines."""

from collections.abc import Iterator
from dataclasses import dataclass

from fairdesk.engine.analyses.performance.analysis import PerformanceAnalysis
from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.analyses.restitution.analysis import RestitutionAnalysis
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import ENGLISH, Message, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import Headline, estimated_note, joined, lacking_score, policy_title
from fairdesk.engine.report import proposal
from fairdesk.engine.report.advice import advice, verdict_headline
from fairdesk.engine.report.gaps import finding_headlines, gap_notes
from fairdesk.engine.report.grid import attributes_in_order
from fairdesk.engine.report.verdict import Lead, applicants_measured, lead_of, on_redlining, what_was_measured
from fairdesk.engine.stats.criteria import extremes, widest_gap
from fairdesk.engine.stats.sizes import large_groups


@dataclass(frozen=True)
class Summary:
    """A run in sentences. `gaps` are the findings in their order, and then the notes on them."""

    scope: list[Headline]
    lead: Lead
    gaps: list[Headline]
    remedies: list[Headline]
    causes: list[Headline]


def summarise(results: Results, every: bool = False) -> Summary:
    policy, findings = results.audited.name, findings_of(results)
    attributes, gaps = attributes_in_order(results, findings), finding_headlines(results, policy, findings, every)
    for name in attributes:
        gaps += [each for each in gap_notes(results, results.audit(policy, name)) if each not in gaps]
    gaps += [Headline(note) for analysis in ANALYSES.values() for note in analysis.notes(results)]
    causes = [
        sentence
        for focus in (Focus(policy, name, group=_repaired_group(results, name)) for name in attributes)
        for analysis in ANALYSES.values()
        for exhibit in (analysis.exhibits(results, focus, ENGLISH) if analysis.in_summary else ())
        for sentence in exhibit.sentences
    ]
    scope = [Headline(each) for each in (scope_headline(results), *scope_notes(results))]
    return Summary(scope, lead_of(results, findings), gaps, list(remedy_headlines(results)), causes)


def _repaired_group(results: Results, attribute: str) -> str | None:
    """The group whose gap the remedies close, so that the causes explain the same gap."""
    remedies, repair = results.remedies, results.study.repair
    if not remedies or not repair or remedies.attribute != attribute or results.base.gap.value is None:
        return None
    audit = results.audit(results.base.name, attribute, rows=results.base.rows)
    worse, better, _ = extremes(remedies.criterion, {group: audit.counts[group] for group in remedies.groups})
    return better if worse == audit.reference else worse


def scope_headline(results: Results) -> Message:
    audit = results.audit(results.audited.name, next(iter(results.attributes)))
    title, rows, file = policy_title(results.audited.policy), say(f"rows.{audit.rows}"), results.provenance.file
    return say("headline.scope", policy=title, rows=rows, file=file, applicants=applicants_measured(results))


def scope_notes(results: Results) -> Iterator[Message]:
    """What else frames the figures, and the gaps at other losses."""
    study = results.study
    if note := estimated_note(results):
        yield note
    if study.data.keep:
        yield say("headline.filtered", columns=tuple(study.data.keep))
    if study.data.weight:
        yield say("headline.weighted", column=study.data.weight)
    own = [each for each in PerformanceAnalysis.of(results) if each.policy == "existing" and each.auc.high is not None]
    if own and ((largest := max(own, key=lambda each: sum(each.sizes))).auc.high or 0) < 0.5:
        yield say("headline.backwards", auc=largest.auc.value)
    if not results.complete:
        yield say("headline.unfinished")
    if study.split.in_sample and (study.trains or study.repair):
        yield say("limit.in_sample")
    if not study.money and (study.trains or study.repair):
        yield say("headline.no_money")
    yield from gaps_at_other_losses(results)


def gaps_at_other_losses(results: Results) -> Iterator[Message]:
    for loss in dict.fromkeys(each.loss for each in results.loss_scenarios):
        gaps = tuple(
            say("headline.gap_by", gap=gap, attribute=each.attribute)
            for each in results.loss_scenarios
            if each.loss == loss
            for sizes in [{group: counts.good for group, counts in each.counts.items() if counts.share("tpr")}]
            for large in [{group: each.counts[group] for group in large_groups(sizes)}]
            if len(large) > 1 and (gap := widest_gap("equal_opportunity", large)) is not None
        )
        if gaps:
            yield say("headline.at_loss", loss=loss, gaps=gaps)


def remedy_headlines(results: Results, by_limit: bool = True) -> Iterator[Headline]:
    if results.study.repair and not results.remedies:
        yield from (Headline(each) for each in results.warnings if each.kind == "no_repair")
    if not results.remedies or not results.study.repair:
        return
    yield from map(Headline, advice(results))
    base = results.base
    if base.gap.value is not None:
        criterion, rows = say(f"criterion.{results.remedies.criterion}"), say(f"rows.{base.rows}")
        by, policy = results.remedies.attribute, policy_title(base.policy)
        start = say("headline.start", attribute=by, gap=base.gap.value, criterion=criterion, policy=policy, rows=rows)
        tuned = None if not base.tune or results.study.split.in_sample else base.tune.gap
        yield Headline(joined([start, None if tuned is None else say("headline.start_tune", gap=tuned)]) or start)
    for verdict in results.remedies.verdicts if by_limit else ():
        yield Headline(verdict_headline(results, verdict))


def limitations(results: Results) -> list[Message]:
    """The study's limitations, with the notes for the analyst last."""
    said_elsewhere = estimated_note(results), say("headline.unfinished")
    framing = [each for each in scope_notes(results) if each not in said_elsewhere]
    order = ("limitation", "warning", "caution", "question", "note")
    framing += [each for analysis in ANALYSES.values() for each in analysis.limits(results)]
    framing += [each for each in filter(None, [lacking_score(results)]) if each not in results.warnings]
    return [*framing, *sorted(results.warnings, key=lambda each: order.index(each.severity))]


def in_short(results: Results) -> list[list[Message]]:
    """The brief's verdict, what is owed, and the proposal with its cautions, as paragraphs."""
    findings = findings_of(results)
    lead, candidate = lead_of(results, findings), proposal.proposed(results, None)
    further = sum(each.is_material and each is not lead.finding for each in findings)
    verdict = [lead.first, lead.caution, lead.second, what_was_measured(results), estimated_note(results)]
    verdict.append(say("findings.left_out", n=further) if further else None)
    advised: list[Message | None] = [*advice(results)]
    if candidate:
        cautions = (each for each in proposal.short_notes(candidate) if each.kind != "bad_rate")
        advised[1:1] = [proposal.above_limit(candidate, proposal.limit_of(results, candidate)), *cautions]
    return [
        list(filter(None, each))
        for each in (verdict, RestitutionAnalysis().notes(results), on_redlining(findings, lead), advised)
    ]


def at_length(results: Results) -> list[list[Message]]:
    """The verdict, every finding, the remedies and the causes, as paragraphs."""
    whole = summarise(results, every=True)
    topics = ([each.message for each in x] for x in (whole.gaps, whole.remedies, whole.causes))
    return [in_short(results)[0], *topics]
