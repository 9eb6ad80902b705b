"""How often the lender's decision departs from its own cut-off, each way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline
from fairdesk.engine.display.sheet import ResultTable, cells, rate_cells, with_limits
from fairdesk.engine.display.view import Entry, View, figure, headings, percentage
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.measure.counts import Share, shares_by
from fairdesk.engine.measure.sizes import large_groups
from fairdesk.engine.policy.rule import Line
from fairdesk.engine.policy.scores import passes
from fairdesk.engine.results import ALL, Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import SHARE
from fairdesk.engine.study.cells import UNKNOWN


@dataclass(frozen=True)
class Overrides:
    """Of those who failed the cut-off, the approved; of those who passed it, the refused."""

    attribute: str
    group: str
    approved_below: Share
    refused_above: Share


def _rates(shares: dict[str, Share]) -> dict[str, float]:
    """Those of the groups that have an override, and are large enough to be named."""
    large = large_groups({group: share.whole for group, share in shares.items()})
    return {group: shares[group].rate for group in large if shares[group].part and shares[group].is_measurable}


def _counted(whole: str, part: str, share: Share) -> Line:
    return {} if share.why_not("") else {whole: share.whole, part: share.part}


class OverrideAnalysis(Analysis[tuple[Overrides, ...]]):
    name, page, on_pooled_rows, empty = "overrides", "disparities", True, ()
    stored = s.list_of(s.record(Overrides, attribute=s.TEXT, group=s.TEXT, approved_below=SHARE, refused_above=SHARE))

    def compute(self, rows: StudyRows) -> tuple[Overrides, ...]:
        existing = rows.study.existing
        rule = rows.baselines["existing"].rule if existing else None
        if not existing or existing.cutoff is None or not rule or not rule.is_record or rule.score is None:
            return ()
        auditor = rows.auditors[ALL]
        scores, approved = rule.score.values(auditor.applicants), rule.approval(auditor.applicants) > 0
        passed = passes(rule.score, scores, existing.cutoff) > 0
        failed = ~passed & ~np.isnan(scores)
        cases, found = ((failed & approved, failed), (passed & ~approved, passed)), []
        for attribute, grouping in auditor.portfolio.attributes.items():
            ways = [shares_by(grouping.membership, *(auditor.portfolio.weight * each for each in way)) for way in cases]
            found += [Overrides(attribute, *line) for line in zip(grouping.names, *ways, strict=True)]
        return tuple(found)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "attribute group")
            | _counted("failed", "failed_approved", each.approved_below)
            | _counted("passed", "passed_refused", each.refused_above)
            | rate_cells("failed_approved_rate", each.approved_below)
            | rate_cells("passed_refused_rate", each.refused_above)
            for each in self.of(results)
        )
        failed, passed = with_limits("failed_approved_rate"), with_limits("passed_refused_rate")
        heading = f"attribute group failed failed_approved {failed} passed passed_refused {passed}"
        yield ResultTable("overrides", heading, lines)

    def title(self, translator: Translator) -> str:
        return translator.tr("Overrides")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        own = [each for each in self.of(results) if each.attribute == focus.attribute and each.group != UNKNOWN]
        refused = _rates({each.group: each.refused_above for each in own})
        approved = _rates({each.group: each.approved_below for each in own})
        ways = tuple(
            say(key, group=max(rates, key=rates.__getitem__), rate=max(rates.values()))
            for key, rates in (("headline.passes_refused", refused), ("headline.fails_approved", approved))
            if rates
        )
        if ways:
            yield Headline(say("headline.overrides", attribute=focus.attribute, ways=ways))

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        own = (each for each in self.of(results) if each.attribute == focus.attribute)
        if any(each.approved_below.part or each.refused_above.part for each in own):
            return translator.tr("Your decision departs from your cut-off only in small or unknown groups.")
        return translator.tr("Your decision never departs from your cut-off.")

    def view(self, results: Results, focus: Focus) -> View:
        def entries(share: Share, group: str) -> tuple[Entry, Entry]:
            reason = share.why_not(group)
            return figure("count", None if reason else share.whole, reason), percentage(share, reason)

        own = (each for each in self.of(results) if each.attribute == focus.attribute)
        lines = [
            (Entry(each.group), *entries(each.approved_below, each.group), *entries(each.refused_above, each.group))
            for each in own
        ]
        return View(headings("group failed failed_approved passed passed_refused"), list(lines))

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        return writer.table(self.view(results, focus), say("report.overrides"))


ANALYSIS = OverrideAnalysis()
