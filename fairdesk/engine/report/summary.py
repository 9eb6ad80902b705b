"""A run's findings, as headlines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fairdesk.engine.analyses import performance
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, estimated_note, joined, policy_title
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import extremes, widest_gap
from fairdesk.engine.measure.sizes import large_groups
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.ranking import severity, standing
from fairdesk.engine.report.recommendation import verdict_headline
from fairdesk.engine.results import Results


@dataclass(frozen=True)
class Summary:
    scope: list[Headline]
    gaps: list[Headline]
    remedies: list[Headline]
    causes: list[Headline]

    @property
    def lead(self) -> Headline | None:
        return most_severe(self.gaps)


def most_severe(headlines: Iterable[Headline]) -> Headline | None:
    return min(headlines, key=standing, default=None)


def summarise(results: Results) -> Summary:
    audited = results.audited
    attributes = attributes_in_order(results)
    gaps: list[Headline] = []
    for name in attributes:
        gaps += [each for each in gap_headlines(results, audited.name, name) if each not in gaps]
    gaps += analysis_leads(results)
    lead = most_severe(each for each in gaps if each.finding)
    gaps.sort(key=lambda each: (each is not lead, *standing(each)[:2], each.minor or severity(each) >= 1))
    selections = (Focus(audited.name, name, group=_repaired_group(results, name)) for name in attributes)
    listed = [analysis for analysis in ANALYSES.values() if analysis.in_summary]
    causes = [each for focus in selections for analysis in listed for each in analysis.findings(results, focus)]
    return Summary([*_scope(results), *_loss_scenarios(results)], gaps, list(_remedies(results)), causes)


def analysis_leads(results: Results) -> list[Headline]:
    return [headline for analysis in ANALYSES.values() for headline in analysis.leads(results)]


def attributes_in_order(results: Results) -> list[str]:
    """The attribute being repaired comes first. The others rank by their most severe finding, intersections last."""

    def rank(name: str) -> tuple[object, ...]:
        lead = min(gap_headlines(results, results.audited.name, name), key=standing)
        repaired = results.remedies and name == results.remedies.attribute
        return not repaired, standing(lead), results.attributes[name].crossed, -lead.affected

    return sorted(results.attributes, key=rank)


def _repaired_group(results: Results, attribute: str) -> str | None:
    """The group whose gap the remedies close, so that the causes explain the same gap."""
    remedies, repair = results.remedies, results.study.repair
    if not remedies or not repair or remedies.attribute != attribute or results.base.gap.value is None:
        return None
    audit = results.audit(results.base.name, attribute, rows=results.base.rows)
    worse, better, _ = extremes(repair.criterion, {group: audit.counts[group] for group in remedies.groups})
    return better if worse == audit.reference else worse


def scope_headline(results: Results, policy: str) -> Message:
    audit = results.audit(policy, next(iter(results.attributes)))
    return say(
        "headline.scope",
        policy=policy_title(results.candidates[policy].policy),
        rows=say(f"rows.{audit.rows}"),
        file=results.provenance.file,
        applicants=sum(counts.applicants for counts in audit.counts.values()),
    )


def _scope(results: Results) -> Iterator[Headline]:
    study = results.study
    yield Headline(scope_headline(results, results.audited.name))
    if note := estimated_note(results):
        yield Headline(note, topic="estimated")
    if study.data.keep:
        yield Headline(say("headline.filtered", columns=tuple(study.data.keep)))
    if study.data.weight:
        yield Headline(say("headline.weighted", column=study.data.weight))
    own = [each for each in performance.ANALYSIS.of(results) if each.policy == "existing" and each.auc.high is not None]
    if own and ((largest := max(own, key=lambda each: sum(each.sizes))).auc.high or 0) < 0.5:
        yield Headline(say("headline.backwards", auc=largest.auc.value))
    if not results.complete:
        yield Headline(say("headline.unfinished"), topic="unfinished")
    if study.split.in_sample and (study.trains or study.repair):
        yield Headline(say("limit.in_sample"))
    if not study.money and (study.trains or study.repair):
        yield Headline(say("headline.no_money"))


def _loss_scenarios(results: Results) -> Iterator[Headline]:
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
            yield Headline(say("headline.at_loss", loss=loss, gaps=gaps), topic="losses")


def _remedies(results: Results) -> Iterator[Headline]:
    if results.study.repair and not results.remedies:
        yield from (Headline(each) for each in results.warnings if each.key == "repair.impossible")
    if not results.remedies or not results.study.repair:
        return
    base = results.base
    if base.gap.value is not None:
        start = say(
            "headline.start",
            attribute=results.remedies.attribute,
            gap=base.gap.value,
            criterion=say(f"criterion.{results.study.repair.criterion}"),
            policy=policy_title(base.policy),
            rows=say(f"rows.{base.rows}"),
        )
        tuned = None if not base.tune or results.study.split.in_sample else base.tune.gap
        yield Headline(joined([start, None if tuned is None else say("headline.start_tune", gap=tuned)]) or start)
    for verdict in results.remedies.verdicts:
        yield Headline(verdict_headline(results, verdict))


def limitations(results: Results) -> list[Message]:
    """The study's limitations, with the notes for the analyst last."""
    framing = [each.message for each in summarise(results).scope[1:] if each.topic not in ("unfinished", "estimated")]
    warnings = sorted(results.warnings, key=lambda each: (is_for_the_analyst(each), not each.key.startswith("limit.")))
    return [*framing, *warnings]


def is_for_the_analyst(warning: Message) -> bool:
    """Notes on reading the file and on its columns' roles stay out of the brief."""
    return warning.key.startswith(
        ("read.", "inputs.named_protected", "inputs.id_like", "inputs.identifying", "inputs.date", "inputs.personal")
    )
