"""What each estimated attribute rests on, and how well it does on the applicants who declared their group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.results import ALL, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline, joined
from fairdesk.engine.exhibits.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.portfolio.estimated_groups import DeclaredAndEstimated
from fairdesk.engine.portfolio.estimation.bisg import match_rates
from fairdesk.engine.portfolio.grouping import Grouping, corrected
from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.stats.auc import auc
from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.metrics import measure
from fairdesk.engine.stats.sizes import SMALL_GROUP
from fairdesk.engine.study.cells import UNKNOWN


@dataclass(frozen=True)
class GroupAccuracy:
    """How well one group is estimated.

    Among the rows that declared a group: this one's `declared` rows, and the sum of its probabilities. `precision` is
    the share of those above 80% who declared it, and `recall` the share of its rows that are above. The gaps are in
    approvals, under the lender's own policy, by the declared groups and by the corrected estimator.
    """

    group: str
    declared: int
    expected: float
    auc: float | None
    precision: float | None
    recall: float | None
    declared_gap: Estimate = Estimate()  # noqa: RUF009
    estimated_gap: Estimate = Estimate()  # noqa: RUF009


@dataclass(frozen=True)
class Quality:
    """The quality of one estimated attribute. `bases` counts the rows by what their group rests on."""

    attribute: str
    bases: dict[str, int]
    accuracy: tuple[GroupAccuracy, ...]


def _accuracy(rows: StudyRows, grouping: Grouping, both: DeclaredAndEstimated) -> Iterator[GroupAccuracy]:
    likely, gaps = both.estimated.likely(), _gaps(rows, grouping, both)
    for code, (group, chances) in enumerate(zip(grouping.rule.names, both.estimated.chances, strict=False)):
        members, picked = both.declared == code, likely == code
        size, area = int(members.sum()), auc(chances, members, np.ones(len(members)))
        precision = float(members[picked].mean()) if picked.any() else None
        recall = float(picked[members].mean()) if size else None
        yield GroupAccuracy(group, size, float(chances.sum()), area, precision, recall, *gaps.get(group, ()))


def _gaps(rows: StudyRows, grouping: Grouping, both: DeclaredAndEstimated) -> dict[str, list[Estimate]]:
    """Each group's gap in approvals, by the declared groups and by the corrected estimator."""
    names, reference = (*grouping.rule.names, UNKNOWN), grouping.reference
    if both.rows is None or "existing" not in rows.baselines:
        return {group: [Estimate(reason=say("quality.no_gaps"))] * 2 for group in names}
    rule, auditor = rows.baselines["existing"].rule, rows.auditors[ALL]
    portfolio, approval = auditor.portfolio.take(both.rows), rule.approval(auditor.applicants)[both.rows]
    memberships = Declared(both.declared, len(names)), corrected(both.estimated, portfolio.weight)
    counts = [dict(zip(names, rule.mark_unseen(Tally(portfolio, x).count(approval)), strict=True)) for x in memberships]
    others = (group for group in names if group != reference)
    return {x: [measure("approval_gap", own[x], own[reference], (x, reference)) for own in counts] for x in others}


class QualityAnalysis(Analysis[tuple[Quality, ...]]):
    name, page, section, empty = "estimate_quality", "disparities", "estimation", ()
    on_pooled_rows, depends_on = True, ("existing",)
    hidden_if_empty = True
    s.record(GroupAccuracy, "group declared expected auc precision recall declared_gap estimated_gap")
    stored = list_of_records(Quality, "attribute bases accuracy")

    def compute(self, rows: StudyRows) -> tuple[Quality, ...]:
        found = []
        for grouping in rows.context.everyone.attributes.values():
            if grouping.rule.estimation and (source := grouping.source):
                both = source.both
                accuracy = _accuracy(rows, grouping, both) if both and len(both.declared) >= SMALL_GROUP else ()
                found.append(Quality(grouping.name, dict(source.bases.most_common()), tuple(accuracy)))
        return tuple(found)

    def tables(self, results: Results) -> Iterator[ResultTable]:
        bases: Iterator[Line] = (
            {"attribute": each.attribute, "basis": basis, "n": rows, "share": rows / sum(each.bases.values())}
            for each in self.of(results)
            for basis, rows in each.bases.items()
        )
        yield ResultTable("estimate_basis", "attribute basis n share", bases)
        figures = "group declared expected auc precision recall"
        lines = (
            cells(x, figures)
            | {"attribute": each.attribute, "note": joined([x.declared_gap.reason, x.estimated_gap.reason])}
            | estimate_cells("declared_gap", x.declared_gap)
            | estimate_cells("estimated_gap", x.estimated_gap)
            for each in self.of(results)
            for x in each.accuracy
        )
        heading = f"attribute {figures} {with_limits('declared_gap', 'estimated_gap')} note"
        yield ResultTable("estimate_accuracy", heading, lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        if not (quality := next((each for each in self.of(results) if each.attribute == focus.attribute), None)):
            key = "quality.crossed" if results.attributes[focus.attribute].estimated else "estimates.declared"
            yield Exhibit(View((), []), otherwise=say(key, attribute=focus.attribute))
            return
        rows = sum(each.declared for each in quality.accuracy)
        judged = say("quality.judged", rows=rows) if rows else say("quality.unjudged", fewest=SMALL_GROUP)
        matched = say("quality.matched", attribute=quality.attribute, shares=match_rates(quality.bases))
        yield Exhibit(
            _view(quality),
            [Headline(say("then", first=matched, second=judged))],
            remark=say("quality.how_to_read") if quality.accuracy else None,
            terms=headings("expected estimate_auc precision recall estimated_gap") if quality.accuracy else (),
            printed=Printed(self.title),
        )


def _view(quality: Quality) -> View:
    """The accuracy where there is any, and otherwise what the rows rest on."""
    if not quality.accuracy:
        bases = [(Entry(_basis(basis)), figure("count", rows)) for basis, rows in quality.bases.items()]
        return View(headings("basis rows"), list(bases))
    lines = [
        (
            Entry(each.group),
            *(with_interval("bare_points", gap) for gap in (each.declared_gap, each.estimated_gap)),
            *(figure("count", rows) for rows in (each.declared, round(each.expected))),
            figure("ratio", each.auc),
            *(figure("percent", share) for share in (each.precision, each.recall)),
        )
        for each in quality.accuracy
    ]
    names = headings("group declared_gap estimated_gap declared expected estimate_auc precision recall")
    return View(names, list(lines))


def _basis(basis: str) -> Message:
    return say("quality.basis", items=tuple(say(f"basis.{part}") for part in basis.split("+")))
