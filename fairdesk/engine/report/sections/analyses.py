"""The report's sections that the analyses fill, such as the causes and the score's performance."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.analyses.validation import ANALYSIS as VALIDATION
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import joined
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import say
from fairdesk.engine.report.summary import attributes_in_order
from fairdesk.engine.results import Candidate, Results

REPORT_SECTIONS = tuple(dict.fromkeys(each.section for each in ANALYSES.values() if each is not VALIDATION))
"""Those on the audited policy."""


def analysis_sections(writer: Writer, results: Results) -> dict[str, Iterator[Block]]:
    return {section: _section(writer, results, section) for section in REPORT_SECTIONS}


def validation(writer: Writer, results: Results, proposal: Candidate | None) -> list[Block]:
    if not proposal or proposal.policy.setting is None:
        return []
    focus = Focus(proposal.name, "")
    found = [*writer.bullets(VALIDATION.findings(results, focus)), *VALIDATION.blocks(writer, results, focus)]
    return found or [writer.text(say("validation.absent"))]


def _section(writer: Writer, results: Results, section: str) -> Iterator[Block]:
    listed, blocks = [each for each in ANALYSES.values() if each.section == section], []
    attributes = attributes_in_order(results)

    def shown(analyses: list[Analysis[Any]], attribute: str) -> list[Block]:
        focus = Focus(results.audited.name, attribute)
        findings = writer.bullets(headline for each in analyses for headline in each.findings(results, focus))
        # The other attributes' plots and causes are among the exported figures and tables.
        if section == "causes" and attribute != attributes[0]:
            return list(findings)
        own = writer if attribute == attributes[0] else replace(writer, figures=())
        return [*findings, *(block for each in analyses for block in each.blocks(own, results, focus))]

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
