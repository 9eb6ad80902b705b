"""Builds the report: the brief, then an annex of each section that is not empty."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from babel.dates import format_date

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import FairDeskError, Message, Translator, say
from fairdesk.engine.exhibits.document import A4, LETTER, Block, Contents, Document, Figure, NewPage, printable
from fairdesk.engine.exhibits.layout import keep_with_next
from fairdesk.engine.exhibits.phrases import estimated_note, in_terms_of
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.portfolio.young_loans import audit_alone
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.brief import Brief, is_too_long, shortened
from fairdesk.engine.report.grid import attributes_in_order
from fairdesk.engine.report.proposal import proposed
from fairdesk.engine.report.sections.alternatives import alternatives
from fairdesk.engine.report.sections.analyses import REPORT_SECTIONS, analysis_section, validation
from fairdesk.engine.report.sections.annex import ai_act, annex
from fairdesk.engine.report.sections.disparities import disparities
from fairdesk.engine.report.sections.periods import PeriodSummary, later_periods
from fairdesk.engine.report.sections.scope import data, scope
from fairdesk.engine.report.summary import limitations
from fairdesk.version import __version__

LONGEST_TITLE = 140
LONGEST_FOOTER = 70
COMMENTED = ("scope", "data", "disparities", *REPORT_SECTIONS, "alternatives", "periods", "limitations")


def results_of(project: Project) -> Results:
    if project.results is None:
        raise FairDeskError(say("report.no_results"))
    return project.results


def build_brief(
    project: Project, translator: Translator, figures: Sequence[Figure] = (), summaries: Sequence[PeriodSummary] = ()
) -> Document:
    results, writer = results_of(project), Writer(in_terms_of(project.results, translator), figures)
    title = " ".join(printable(project.study.title).split()) or writer.text(say("report.untitled")).text
    # Only French starts with the day.
    dated = re.sub(r"^1\b", "1er", format_date(date.today(), "long", translator.locale))
    head = [
        writer.text(shortened(title, LONGEST_TITLE), "title"),
        writer.text(say("report.subtitle", date=dated, version=__version__), "small"),
        *(writer.text(each, "label") for each in (*_cautions(project, results), estimated_note(results)) if each),
    ]
    paper = LETTER if results.profile.name == "us-ecoa" else A4
    blocks = Brief(writer, project, results, _general_comment(project), summaries).blocks(head, paper.room)
    label = translator.render(say("report.page", page="{page}", pages="{pages}"))
    mark = translator.render(say("estimate.footer")) if results.estimated else ""
    footer = " · ".join(filter(None, (shortened(title, LONGEST_FOOTER - len(mark)), mark)))
    return Document(title, translator.language, footer, label, tuple(blocks), paper)


def build_report(
    project: Project, translator: Translator, figures: Sequence[Figure] = (), summaries: Sequence[PeriodSummary] = ()
) -> Document:
    """A comment goes under the section or the other policy that its key names, and any other in the brief."""
    results, comments = results_of(project), _comments(project)
    writer = Writer(in_terms_of(results, translator), figures)
    candidate, comment = proposed(results, project.chosen), _general_comment(project)
    attributes = attributes_in_order(results, findings_of(results))
    sections: dict[str, Iterable[Block]] = {
        "scope": scope(writer, results),
        "data": data(writer, results),
        "disparities": disparities(writer, results, attributes),
        **{name: analysis_section(writer, results, name, attributes) for name in REPORT_SECTIONS},
        "alternatives": alternatives(writer, project, results),
        "validation": validation(writer, results, candidate),
        "periods": later_periods(writer, results, summaries),
        "limitations": writer.bullets([*_cautions(project, results), *limitations(results)]),
        "comment": [writer.text(comment, "quote")] if is_too_long(writer, comment) else [],
        "annex": annex(writer, results),
    }
    for key, text in comments.items():
        if key in COMMENTED or (key in results.candidates and key != project.chosen):
            section, label = (key, "report.comment") if key in COMMENTED else ("alternatives", "report.comment_on")
            quote = writer.under(say(label, policy=key), [writer.text(text, "quote")], "label")
            sections[section] = [*sections[section], *quote]
    filled = {key: content for key, section in sections.items() if (content := writer.once(section, results))}
    if evidence := list(ai_act(writer, results, filled)):
        filled = {"ai_act": evidence} | filled
    blocks: list[Block] = [writer.text(say("report.contents"), "topic"), Contents()]
    for number, (key, content) in enumerate(filled.items(), 1):
        blocks += writer.under(say("report.numbered", number=number, title=say(f"report.{key}")), content, "section")
    brief = build_brief(project, translator, figures, summaries)
    return replace(brief, blocks=(*brief.blocks, NewPage(), *keep_with_next(blocks)))


def _comments(project: Project) -> dict[str, str]:
    return {key: text.strip() for key, text in project.comments.items() if text.strip()}


def _general_comment(project: Project) -> str:
    others = results_of(project).candidates.keys() - {project.chosen}
    return "\n".join(text for key, text in _comments(project).items() if key not in (*COMMENTED, *others))


def _cautions(project: Project, results: Results) -> Iterator[Message]:
    if not results.complete:
        yield say("headline.unfinished")
    study = audit_alone(project.study) if any(x.kind == "audit_alone" for x in results.warnings) else project.study
    if study.presented_as(results.study) != results.study:
        yield say("report.outdated")
