"""The report's record of the search: the chosen policy, each method's best, and everything that was tried."""

from collections.abc import Iterator
from itertools import pairwise

from fairdesk.engine.display.document import Block
from fairdesk.engine.display.phrases import Headline, joined, policy_description, policy_notes, policy_title
from fairdesk.engine.display.view import Entry, View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.project import Project
from fairdesk.engine.repair.registry import UNORDERED
from fairdesk.engine.report import views
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.options import choices_with_status
from fairdesk.engine.report.recommendation import other_attributes
from fairdesk.engine.report.scorecards import scorecard_view
from fairdesk.engine.report.sections.first_page import choice_sentences
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.results import Candidate, Results


def alternatives(writer: Writer, project: Project, results: Results) -> Iterator[Block]:
    chosen = results.candidates.get(project.chosen or "")
    tried = len(results.candidates) > 1
    yield from writer.bullets(summarise(results).remedies)
    yield from writer.figure("tradeoff")
    if chosen and tried:
        yield writer.text(say("report.the_chosen", policy=policy_title(chosen.policy)), "topic")
        yield writer.text(joined(choice_sentences(project, results)))
        yield from _policy(writer, results, chosen)
    elif (recommended := results.default_policy) != results.audited.name:
        yield writer.text(
            say("report.the_recommended", policy=policy_title(results.candidates[recommended].policy)), "topic"
        )
        yield writer.text(joined(choice_sentences(project, results)))
        yield from _policy(writer, results, results.candidates[recommended])
    if (choices := choices_with_status(results)).lines:
        yield writer.text(say("report.each_best"), "topic")
        yield writer.text(say("report.each_best_lead", rows=say(f"rows.{results.base.rows}")))
        yield from writer.table(choices.without("heading.use", "heading.revenue"))
        yield from writer.glossary(*choices.headings)
        notes = (
            say("report.limit_note", method=say(f"method.{method}"), limit=verdict.limit, note=note)
            for verdict in results.verdicts
            for method, note in verdict.notes.items()
        )
        yield from writer.under(say("report.search_log"), writer.bullets(notes), "label")
    if tried:
        yield from writer.under(say("report.baselines"), _baselines(writer, results))


def _policy(writer: Writer, results: Results, candidate: Candidate) -> Iterator[Block]:
    policy, base = candidate.policy, results.base
    yield from writer.under(say("report.why_this"), writer.bullets(_why(results, candidate.name)), "label")
    workings = [say(f"method.{policy.method}.about"), *policy_description(policy)]
    yield from writer.under(say("report.workings"), writer.bullets(workings), "label")
    if card := policy.rule.card:
        yield from writer.figure("scorecard", policy.name)
        yield from writer.table(view := scorecard_view(card), say("report.scorecard"))
        yield from writer.glossary(*view.headings)
    # How the lender's own decisions use the attribute is not in the file.
    notes = [say(f"use.{policy.attribute_use}.about")] * (policy.name != "existing") + policy_notes(candidate)
    yield from writer.under(say("report.cautions"), writer.bullets(notes), "label")
    if candidate.name == results.audited.name:
        return
    remaining: list[Headline | Message] = [*filter(None, [other_attributes(results, candidate)])]
    remaining += (each for name in results.attributes for each in gap_headlines(results, candidate.name, name))
    label = say("report.remaining", rows=say(f"rows.{candidate.rows}"))
    yield from writer.under(label, writer.bullets(remaining), "label")
    if not results.remedies:
        return
    attribute = results.remedies.attribute
    yield from writer.figure("rates_after", attribute)
    yield from writer.table(views.groups_view(results.audit(candidate.name, attribute)), say("report.rates_after"))
    comparison = next((each for each in results.remedies.comparisons if each.policy == candidate.name), None)
    if not comparison:
        yield from [writer.text(say("report.no_swaps"))] if candidate.name != base.name else []
        return
    against, change = policy_title(results.candidates[comparison.against].policy), comparison.revenue
    for name in (name for name, groups in results.attributes.items() if not groups.crossed):
        label = say("report.swaps", attribute=name, against=against)
        yield from writer.table(views.swaps_view(comparison, name), label)
    if change.value is not None:
        figures = {"value": change.value, "low": change.low, "high": change.high}
        yield writer.text(say("report.revenue_change", against=against, **figures))


def _why(results: Results, policy: str) -> Iterator[Message]:
    """Why the policy was recommended, or which limit it meets."""
    if not (repair := results.study.repair) or not results.remedies:
        return
    tried = [each for each in results.candidates.values() if each.policy.method in repair.methods]
    if limits := [each.limit for each in results.remedies.verdicts if each.recommended == policy]:
        meeting = sum(bool(each.tune and each.tune.meets(min(limits))) for each in tried)
        yield say("report.why", tried=len(tried), meeting=meeting, limit=min(limits))
        yield from (each.why for each in results.remedies.verdicts if each.limit == min(limits) and each.why)
        yield say("report.training_allowed" if repair.allow_training else "report.training_barred")
    elif (tune := results.candidates[policy].tune) and tune.gap is not None:
        met = [limit for limit in repair.limits if tune.meets(limit)]
        yield say("report.meets" if met else "report.meets_none", gap=tune.gap, limit=min(met, default=None))


def all_tried(writer: Writer, results: Results) -> Iterator[Block]:
    """One table per method, since only some need a wide column for what was changed."""
    by_method: dict[str, list[str]] = {}
    for name, candidate in results.candidates.items():
        if candidate.policy.setting is not None:
            by_method.setdefault(candidate.policy.method, []).append(name)
    if not by_method:
        return
    every = views.candidates_view(results).without("heading.use", "heading.revenue", "rate.accuracy", "heading.note")
    lines = {name: (Entry(name), *line[1:]) for name, line in zip(every.policies, every.lines, strict=True)}
    yield writer.text(say("report.all_tried_lead", rows=say(f"rows.{results.base.rows}")))
    yield from writer.glossary("heading.tune_gap", "heading.frontier")
    for method, names in by_method.items():
        changes = [results.candidates[name].policy.change for name in names]
        entries = (Entry(_change_text(change, before)) for before, change in pairwise([None, *changes]))
        yield writer.text(say("report.method", method=say(f"method.{method}"), policies=len(names)), "topic")
        yield writer.text(say(f"method.{method}.about"))
        rows = [(*lines[name], change) for name, change in zip(names, entries, strict=True)]
        yield from writer.table(View((*every.headings, "report.change"), rows))
        if method not in UNORDERED:
            yield from writer.figure("sweep", method)


def _change_text(change: Message | None, before: Message | None) -> Message | str:
    """What was changed, abbreviated where it repeats the row above."""
    if not change or not before:
        return change or ""
    if change == before:
        return say("report.as_above")
    if change.key == before.key == "change.trial" and change.values["model"] == before.values["model"]:
        return say("change.trial", model=say("report.same_model"), cutoff=change.values["cutoff"])
    return change


def _baselines(writer: Writer, results: Results) -> list[Block]:
    every = views.candidates_view(results).without("heading.frontier", "heading.note", "rate.accuracy")
    lines = [
        (*line, Entry(say(f"rows.{each.rows}")))
        for each, line in zip(results.candidates.values(), every.lines, strict=True)
        if each.policy.setting is None
    ]
    view = View((*every.headings, "report.measured_on"), lines)
    return writer.table(view if results.remedies else view.without("heading.gap", "heading.tune_gap"))
