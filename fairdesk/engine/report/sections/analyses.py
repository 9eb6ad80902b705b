"""The report's sections that the analyses fill, such as the causes and the score's performance."""

from collections.abc import Iterator
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import joined
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import say
from fairdesk.engine.report.summary import attributes_in_order
from fairdesk.engine.results import Results


def analysis_sections(writer: Writer, results: Results) -> dict[str, Iterator[Block]]:
    return {each.section: _section(writer, results, each.section) for each in ANALYSES.values()}


def _section(writer: Writer, results: Results, section: str) -> Iterator[Block]:
    listed, blocks = [each for each in ANALYSES.values() if each.section == section], []
    attributes = attributes_in_order(results)

    def shown(analyses: list[Analysis[Any]], attribute: str) -> list[Block]:
        focus = Focus(results.audited.name, attribute)
        findings = writer.bullets(headline for each in analyses for headline in each.findings(results, focus))
        return [*findings, *(block for each in analyses for block in each.blocks(writer, results, focus))]

    for each in (each for each in listed if not each.by_attribute):
        blocks += writer.under(each.title(writer.translator), shown([each], attributes[0]))
    for attribute in attributes:
        own = shown([each for each in listed if each.by_attribute], attribute)
        blocks += writer.under(say("report.by", attribute=attribute), own)
    introduction = joined(each.introduction(results) for each in listed)
    if introduction and (blocks or any(each.name in results.skipped for each in listed)):
        yield writer.text(introduction)
    if blocks:
        yield from writer.glossary(*(term for each in listed for term in each.terms(results)))
    yield from blocks
