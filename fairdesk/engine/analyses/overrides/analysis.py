"""How often the lender's decision departs from its own cut-off, each way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.results import ALL, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, percentage
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.policies.scores import passes
from fairdesk.engine.stats.counts import Share, shares_by
from fairdesk.engine.stats.intervals import mover, rate_estimate
from fairdesk.engine.stats.sizes import large_groups
from fairdesk.engine.study.cells import UNKNOWN

LEAST_GAP = 0.01


@dataclass(frozen=True)
class Overrides:
    """A group's overrides: the approved among those who failed the cut-off, and the refused among those who passed."""

    attribute: str
    group: str
    approved_below: Share
    refused_above: Share


def _rates(shares: dict[str, Share]) -> dict[str, float]:
    """The override rates of the groups that have an override, and are large enough to be named."""
    large = large_groups({group: share.whole for group, share in shares.items()})
    return {group: shares[group].rate for group in large if shares[group].part and shares[group].is_measurable}


def _override_cells(whole: str, part: str, share: Share) -> Line:
    counts: Line = {} if share.why_not("") else {whole: share.whole, part: share.part}
    return counts | estimate_cells(f"{part}_rate", rate_estimate(share))


class OverrideAnalysis(Analysis[tuple[Overrides, ...]]):
    name, page, on_pooled_rows, empty = "overrides", "disparities", True, ()
    in_summary, depends_on = True, ("existing",)
    hidden_if_empty = True
    stored = list_of_records(Overrides, "attribute group approved_below refused_above")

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

    def against(self, results: Results, attribute: str, group: str) -> Iterator[Message]:
        """Each way in which the overrides go against that group more than the reference, beyond chance."""
        own = {each.group: each for each in self.of(results) if each.attribute == attribute}
        names = group, results.attributes[attribute].reference
        for way, sign in (("refused_above", 1.0), ("approved_below", -1.0)) if own.keys() >= set(names) else ():
            first, second = (getattr(own[name], way) for name in names)
            if first.is_measurable and second.is_measurable and mover([(sign, first), (-sign, second)])[1] > LEAST_GAP:
                rates = {"rate": first.rate, "other": second.rate}
                yield say(f"overrides.{way}", attribute=attribute, group=group, reference=names[1], **rates)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "attribute group")
            | _override_cells("failed", "failed_approved", each.approved_below)
            | _override_cells("passed", "passed_refused", each.refused_above)
            for each in self.of(results)
        )
        failed, passed = with_limits("failed_approved_rate"), with_limits("passed_refused_rate")
        heading = f"attribute group failed failed_approved {failed} passed passed_refused {passed}"
        yield ResultTable("overrides", heading, lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        def entries(share: Share, group: str) -> tuple[Entry, Entry]:
            reason = share.why_not(group)
            return figure("count", None if reason else share.whole, reason), percentage(share, reason)

        own = [each for each in self.of(results) if each.attribute == focus.attribute]
        refused = _rates({each.group: each.refused_above for each in own if each.group != UNKNOWN})
        approved = _rates({each.group: each.approved_below for each in own if each.group != UNKNOWN})
        ways = tuple(
            say(key, group=max(rates, key=rates.__getitem__), rate=max(rates.values()))
            for key, rates in (("headline.passes_refused", refused), ("headline.fails_approved", approved))
            if rates
        )
        lines = [(Entry(x.group), *entries(x.approved_below, x.group), *entries(x.refused_above, x.group)) for x in own]
        departs = any(each.approved_below.part or each.refused_above.part for each in own)
        yield Exhibit(
            View(headings("group failed failed_approved passed passed_refused"), list(lines)),
            [Headline(say("headline.overrides", attribute=focus.attribute, ways=ways))] if ways else [],
            say("overrides.in_small_groups" if departs else "overrides.none"),
            printed=Printed(say("report.overrides")),
        )
