"""The report's sections that the analyses fill, such as the causes and the score's performance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.document import Block
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.engine.exhibits.writer import Writer

MOST_LINES = 10
REPORT_SECTIONS = tuple(dict.fromkeys(each.section for each in ANALYSES.values() if each.section != "validation"))
"""The sections on the audited policy."""
Shown = list[tuple[Analysis[Any], Exhibit]]


def validation(writer: Writer, results: Results, proposal: Candidate | None) -> list[Block]:
    if not proposal or proposal.policy.setting is None:
        return []
    shown = _exhibits(writer, results, [ANALYSES["validation"]], Focus(proposal.name, ""))
    return _blocks(writer, shown, "", []) or [writer.text(say("validation.absent"))]


def analysis_section(writer: Writer, results: Results, section: str, attributes: Sequence[str]) -> Iterator[Block]:
    """Only the first attribute has its plots and the tables of its causes. The others' are among the exports."""
    listed, blocks, every = [each for each in ANALYSES.values() if each.section == section], [], Shown()
    said: list[Message | None] = []
    for each in (each for each in listed if not each.by_attribute):
        every += (shown := _exhibits(writer, results, [each], Focus(results.audited.name, attributes[0])))
        blocks += writer.under(each.title, _blocks(writer, shown, "", said))
    for attribute in attributes:
        by_attribute, first = [each for each in listed if each.by_attribute], attribute == attributes[0]
        every += (shown := _exhibits(writer, results, by_attribute, Focus(results.audited.name, attribute)))
        plain = writer if first else replace(writer, figures=())
        own = _blocks(plain, shown, attribute, said, first or section != "causes")
        blocks += writer.under(say("report.by", attribute=attribute), own)
    skipped = [results.skipped.get(each.name) for each in listed if each.applies(results)]
    introduction = joined([*skipped, *(exhibit.introduction for _, exhibit in every)])
    if introduction and (blocks or any(skipped)):
        yield writer.text(introduction)
    if blocks:
        yield from writer.glossary(*(term for _, exhibit in every for term in exhibit.terms))
    yield from blocks


def _exhibits(writer: Writer, results: Results, analyses: list[Analysis[Any]], focus: Focus) -> Shown:
    return [(each, exhibit) for each in analyses for exhibit in each.exhibits(results, focus, writer.translator)]


def _blocks(
    writer: Writer, shown: Shown, subject: str, said: list[Message | None], in_full: bool = True
) -> list[Block]:
    """All the sentences, and then each exhibit's plot, table and note. Its method is added to those `said`."""
    stated = (exhibit for _, exhibit in shown if not exhibit.printed or exhibit.printed.sentences)
    blocks: list[Block] = [*writer.bullets(each for exhibit in stated for each in exhibit.sentences)]
    for analysis, exhibit in shown if in_full else ():
        if not (printed := exhibit.printed):
            continue
        method = None if printed.method in said else printed.method
        view, note = printed.view or exhibit.view, joined([method, printed.note])
        said.append(printed.method)
        if printed.first_lines and len(view.lines) > MOST_LINES:
            lines = printed.lines or len(view.lines)
            note = joined([note, say("report.first_lines", shown=MOST_LINES, lines=lines, sheet=analysis.name)])
            view = replace(view, lines=view.lines[:MOST_LINES])
        blocks += writer.figure(analysis.figure_name(exhibit), subject) if printed.plot else []
        blocks += [*writer.table(view, printed.caption), *([writer.text(note, "small")] if note else [])]
    return blocks
