"""The report's record of the search: the chosen policy, each method's best, and everything that was tried."""

from collections import Counter
from collections.abc import Iterator

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.phrases import policy_description, policy_in_words, policy_notes, policy_title
from fairdesk.engine.exhibits.view import Entry, View
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.project.project import Project
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report import views
from fairdesk.engine.report.advice import has_range, none_recommended, objection, other_attributes, why_proposed
from fairdesk.engine.report.grid import findings_grid
from fairdesk.engine.report.proposal import choices_with_status, proposed
from fairdesk.engine.report.scorecards import scorecard_on_a_page
from fairdesk.engine.report.summary import remedy_headlines


def alternatives(writer: Writer, project: Project, results: Results) -> Iterator[Block]:
    candidate, tried = proposed(results, project.chosen), len(results.candidates) > 1
    none = [none_recommended(each) for each in results.verdicts if not each.recommended]
    yield from writer.bullets([*remedy_headlines(results, by_limit=False), *none, *filter(None, [_tried(results)])])
    yield from writer.figure("options")
    if candidate and tried:
        is_proposal = results.proposal and results.proposal.policy == candidate.name
        key = "brief.proposal" if is_proposal else "report.officers_choice"
        yield writer.text(say(key, policy=policy_in_words(candidate.policy)), "topic")
        yield from _policy(writer, results, candidate)
    if (choices := choices_with_status(results)).lines:
        yield writer.text(say("report.each_best"), "topic")
        yield writer.text(say("report.each_best_lead", rows=say(f"rows.{results.base.rows}")))
        yield from writer.table(shown := choices.without("heading.use", "heading.revenue", "heading.gini"))
        yield from writer.glossary(*map(str, shown.headings))
        notes = (
            say("report.limit_note", method=say(f"method.{method}"), limit=verdict.limit, note=note)
            for verdict in results.verdicts[-1:]
            for method, note in verdict.notes.items()
        )
        yield from writer.under(say("report.search_log"), writer.bullets(notes), "label")
    if results.remedies and results.remedies.criterion == "equalized_odds":
        for name in filter(None, map(results.tightest, CORRECTIONS)):
            yield from writer.figure("roc_after", name)
    if tried:
        yield from writer.under(say("report.baselines"), _baselines(writer, results))


def _policy(writer: Writer, results: Results, candidate: Candidate) -> Iterator[Block]:
    policy, base = candidate.policy, results.base
    yield from writer.under(say("report.why_this"), writer.bullets(_why(results, candidate.name)), "label")
    workings = [say(f"method.{policy.method}.about"), *policy_description(policy)]
    yield from writer.under(say("report.workings"), writer.bullets(workings), "label")
    if card := policy.rule.card:
        yield from writer.figure("scorecard", policy.name)
        yield from writer.table(scorecard_on_a_page(card), say("report.scorecard"))
        yield from [] if card.corrects else [writer.text(say("card.moves_note"), "small")]
    # How the lender's own decisions use the attribute is not in the file.
    notes = [say(f"use.{policy.attribute_use}.about")] * (policy.name != "existing") + policy_notes(candidate)
    notes += filter(None, [objection(results, candidate)])
    yield from writer.under(say("report.cautions"), writer.bullets(notes), "label")
    if candidate.name == results.audited.name:
        return
    remaining = filter(None, [other_attributes(results, candidate)])
    label = say("report.remaining", rows=say(f"rows.{candidate.rows}"))
    grid = findings_grid(results, findings_of(results, candidate.name), candidate.name)
    yield from writer.under(label, [*writer.table(grid.view(), notes=False), *writer.bullets(remaining)], "label")
    if not results.remedies:
        return
    attribute = results.remedies.attribute
    yield from writer.table(views.groups_view(results.audit(candidate.name, attribute)), say("report.rates_after"))
    comparison = next((each for each in results.remedies.comparisons if each.policy == candidate.name), None)
    if not comparison:
        yield from [writer.text(say("report.no_swaps"))] if candidate.name != base.name else []
        return
    against, change = policy_title(results.candidates[comparison.against].policy), comparison.revenue
    label = say("report.swaps", attribute=attribute, against=against)
    yield from writer.table(views.swaps_view(comparison, attribute), label)
    if change.value is not None:
        figures = {"value": change.value, "low": change.low, "high": change.high}
        kind = say("range.estimated" if has_range(candidate) else "range.interval")
        yield writer.text(say("report.revenue_change", against=against, range=kind, **figures))


def _why(results: Results, policy: str) -> Iterator[Message]:
    """Why the policy was recommended, or which limit it meets."""
    if not (repair := results.study.repair) or not results.remedies:
        return
    yield from filter(None, [why_proposed(results, results.candidates[policy])])
    tried = [each for each in results.candidates.values() if each.policy.method in repair.methods]
    if limits := [each.limit for each in results.remedies.verdicts if each.recommended == policy]:
        meeting = sum(bool(each.tune and each.tune.meets(min(limits))) for each in tried)
        yield say("report.why", tried=len(tried), meeting=meeting, limit=min(limits))
        yield from (each.why for each in results.remedies.verdicts if each.limit == min(limits) and each.why)
        yield say("report.training_allowed" if repair.allow_training else "report.training_barred")
    elif (tune := results.candidates[policy].tune) and tune.gap is not None:
        met = [limit for limit in results.remedies.limits if tune.meets(limit)]
        yield say("report.meets" if met else "report.meets_none", gap=tune.gap, limit=min(met, default=None))


def _tried(results: Results) -> Message | None:
    counts = Counter(each.policy.method for each in results.candidates.values() if each.policy.setting is not None)
    methods = tuple(say("report.method", method=say(f"method.{name}"), policies=n) for name, n in counts.items())
    return say("report.tried", tried=counts.total(), methods=methods) if counts else None


def _baselines(writer: Writer, results: Results) -> list[Block]:
    every = views.candidates_view(results).without("heading.frontier", "heading.note", "rate.accuracy")
    lines = [
        (*line, Entry(say(f"rows.{each.rows}")))
        for each, line in zip(results.candidates.values(), every.lines, strict=True)
        if each.policy.setting is None
    ]
    view = View((*every.headings, "report.measured_on"), lines)
    return writer.table(view if results.remedies else view.without("heading.gap", "heading.tune_gap"))
