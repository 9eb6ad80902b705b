"""Builds the report: the first page, then each section that is not empty."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from babel.dates import format_date

from fairdesk.engine.display.document import Block, Document, NewPage, ReportTable, printable
from fairdesk.engine.display.figure import Figure
from fairdesk.engine.display.layout import keep_with_next
from fairdesk.engine.display.phrases import estimated_note, joined
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.project import Project
from fairdesk.engine.report.sections.alternatives import all_tried, alternatives
from fairdesk.engine.report.sections.analyses import analysis_sections
from fairdesk.engine.report.sections.annex import annex
from fairdesk.engine.report.sections.data import data
from fairdesk.engine.report.sections.disparities import disparities
from fairdesk.engine.report.sections.first_page import (
    choice_sentences,
    decision_page,
    is_too_long,
    limitations,
    shortened,
)
from fairdesk.engine.report.sections.periods import PeriodSummary, later_periods
from fairdesk.engine.report.sections.scope import scope
from fairdesk.engine.results import Results
from fairdesk.version import __version__

LONGEST_TITLE = 140
LONGEST_FOOTER = 70


def results_of(project: Project) -> Results:
    if project.results is None:
        raise FairDeskError(say("report.no_results"))
    return project.results


def build_report(
    project: Project, translator: Translator, figures: Sequence[Figure] = (), summaries: Sequence[PeriodSummary] = ()
) -> Document:
    """A comment goes under the section or the other policy that its key names, and any other on the first page."""
    results, writer = results_of(project), Writer(translator, figures)
    sections: dict[str, Iterable[Block]] = {
        "scope": scope(writer, results),
        "data": data(writer, results),
        "disparities": disparities(writer, results),
        **analysis_sections(writer, results),
        "alternatives": alternatives(writer, project, results),
        "periods": later_periods(writer, summaries),
        "limitations": writer.bullets([*_cautions(project, results), *limitations(results)]),
    }
    comments = {key: text.strip() for key, text in project.comments.items() if text.strip()}
    for key in sections.keys() & comments.keys():
        sections[key] = [*sections[key], *_quoted(writer, say("report.comment"), comments.pop(key))]
    for name in [name for name in comments if name in results.candidates and name != project.chosen]:
        quote = _quoted(writer, say("report.comment_on", policy=name), comments.pop(name))
        sections["alternatives"] = [*sections["alternatives"], *quote]
    comment = "\n".join(comments.values())
    sections["sign_off"] = _sign_off(writer, project, results, comment)

    title = " ".join(printable(project.study.title).split()) or writer.text(say("report.untitled")).text
    dated = format_date(date.today(), "long", translator.locale)
    head = [
        writer.text(shortened(title, LONGEST_TITLE), "title"),
        writer.text(say("report.subtitle", date=dated, version=__version__), "small"),
        *(writer.text(each, "label") for each in (*_cautions(project, results), estimated_note(results)) if each),
    ]
    blocks = [*decision_page(writer, project, results, head, comment, summaries), NewPage()]
    filled = {key: content for key, section in sections.items() if (content := list(section))}
    for number, (key, content) in enumerate(filled.items(), 1):
        blocks += writer.under(say("report.numbered", number=number, title=say(f"report.{key}")), content, "section")
    for key, appendix in (("annex", annex), ("all_tried", all_tried)):
        if content := writer.under(say(f"report.{key}"), appendix(writer, results), "section"):
            blocks += [NewPage(), *content]
    label = translator.render(say("report.page", page="{page}", pages="{pages}"))
    mark = translator.render(say("estimate.footer")) if results.estimated else ""
    footer = " · ".join(filter(None, (shortened(title, LONGEST_FOOTER - len(mark)), mark)))
    return Document(title, translator.language, footer, label, tuple(keep_with_next(blocks)))


def _cautions(project: Project, results: Results) -> Iterator[Message]:
    if not results.complete:
        yield say("headline.unfinished")
    if project.study.presented_as(results.study) != results.study:
        yield say("report.outdated")


def _quoted(writer: Writer, label: Message, comment: str) -> list[Block]:
    return writer.under(label, [writer.text(comment, "quote")], "label")


def _sign_off(writer: Writer, project: Project, results: Results, comment: str) -> Iterator[Block]:
    if is_too_long(writer, comment):
        yield from _quoted(writer, say("report.comment"), comment)
    yield writer.text(joined([next(choice_sentences(project, results)), say("report.no_opinion")]))
    columns = ("role", "name", "date", "signature")
    headings = tuple(writer.text(say(f"report.sign.{each}"), "column") for each in columns)
    blank = (writer.text("", "cell"),) * 3
    lines = tuple((writer.text(say(f"report.sign.{each}"), "cell"), *blank) for each in ("author", "reviewer", "chair"))
    yield ReportTable(headings, lines, (False,) * 4, to_sign=True)
