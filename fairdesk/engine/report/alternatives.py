"""The report's record of the search: the chosen policy, each method's best, and everything that was tried."""

from collections import Counter
from collections.abc import Iterator

from fairdesk.engine.project import Project
from fairdesk.engine.report import views
from fairdesk.engine.report.decision import choice_sentences, policy_figures
from fairdesk.engine.report.document import Block
from fairdesk.engine.report.gaps import gap_headlines
from fairdesk.engine.report.headlines import summarise
from fairdesk.engine.report.phrases import joined, policy_notes, policy_title, policy_workings
from fairdesk.engine.report.views import Entry, View
from fairdesk.engine.report.writer import Writer
from fairdesk.engine.results import Candidate, Results
from fairdesk.engine.text import say


def alternatives(writer: Writer, project: Project, results: Results) -> Iterator[Block]:
    chosen = results.candidates.get(project.chosen or "")
    tried = len(results.candidates) > 1
    yield from writer.points(summarise(results).remedies)
    yield from writer.figure("tradeoff")
    if chosen and tried:
        yield writer.text(say("report.the_chosen", policy=policy_title(chosen.policy)), "topic")
        yield writer.text(joined(choice_sentences(project, results)))
        yield from _policy(writer, results, chosen)
    elif results.favourite != results.audited.name:
        yield writer.text(say("report.the_recommended", policy=results.favourite), "topic")
        yield writer.text(joined([*choice_sentences(project, results), *policy_figures(results, results.favourite)]))
        yield from _policy(writer, results, results.candidates[results.favourite])
    if (choices := views.choices_view(results)).lines:
        yield writer.text(say("report.each_best"), "topic")
        yield writer.text(say("report.each_best_lead", rows=say(f"rows.{results.base.rows}")), "lead")
        yield from writer.table(choices)
        yield from writer.terms(*choices.headings)
    if tried:
        yield from writer.under(say("report.all_tried"), _all_tried(writer, results))


def _policy(writer: Writer, results: Results, candidate: Candidate) -> Iterator[Block]:
    policy, base = candidate.policy, results.base
    workings = [say(f"method.{policy.method}.about"), *policy_workings(policy)]
    yield from writer.under(say("report.workings"), writer.points(workings), "label")
    notes = [say(f"use.{policy.attribute_use}.about"), *policy_notes(candidate)]
    yield from writer.under(say("report.cautions"), writer.points(notes), "label")
    if candidate.name == results.audited.name:
        return
    remaining = (each for name in results.attributes for each in gap_headlines(results, candidate.name, name))
    label = say("report.remaining", rows=say(f"rows.{candidate.rows}"))
    yield from writer.under(label, writer.points(remaining), "label")
    if not results.remedies:
        return
    attribute = results.remedies.attribute
    yield from writer.figure("rates_after", attribute)
    yield from writer.table(views.groups_view(results.audit(candidate.name, attribute)), say("report.rates_after"))
    for comparison in results.remedies.comparisons:
        if comparison.policy == candidate.name:
            against, change = policy_title(base.policy), comparison.revenue
            for name in (name for name, groups in results.attributes.items() if not groups.crossed):
                label = say("report.swaps", attribute=name, against=against)
                yield from writer.table(views.swaps_view(comparison, name), label)
            if change.value is not None:
                figures = {"value": change.value, "low": change.low, "high": change.high}
                yield writer.text(say("report.revenue_change", against=against, **figures))


def _all_tried(writer: Writer, results: Results) -> Iterator[Block]:
    """A table for each method, since what was changed needs a wide column in some and none in others."""
    every = views.candidates_view(results)
    kept = [place for place, heading in enumerate(every.headings) if heading not in ("heading.use", "rate.accuracy")]
    methods = Counter(each.policy.method for each in results.candidates.values() if each.policy.setting is not None)
    yield writer.text(say("report.all_tried_lead", policies=len(results.candidates)))
    yield from writer.terms("heading.tune_gap", "heading.frontier")
    for method in (None, *methods):
        members = [
            (candidate, line)
            for candidate, line in zip(results.candidates.values(), every.lines, strict=True)
            if method == (None if candidate.policy.setting is None else candidate.policy.method)
        ]
        # The last column has the cautions too, which the result tables keep: here it is the change alone.
        lines = [(*(line[place] for place in kept[:-1]), Entry(each.policy.change or "")) for each, line in members]
        headings = (*(every.headings[place] for place in kept[:-1]), "report.change")
        if method is None:
            lines = [(*line, Entry(say(f"rows.{each.rows}"))) for line, (each, _) in zip(lines, members, strict=True)]
            yield from writer.table(View((*headings, "report.measured_on"), lines), say("report.baselines"))
            continue
        yield writer.text(say("report.method", method=say(f"method.{method}"), policies=methods[method]), "label")
        yield writer.text(say(f"method.{method}.about"), "lead")
        yield from writer.table(View(headings, lines))
        yield from writer.figure("sweep", method)
