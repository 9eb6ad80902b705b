"""What each estimated attribute rests on, and how well it does on the applicants who declared their group."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.data.estimated_groups import DeclaredAndEstimated
from fairdesk.engine.data.estimation.bisg import match_rates
from fairdesk.engine.data.grouping import Grouping, corrected
from fairdesk.engine.data.membership import Declared, Membership
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined
from fairdesk.engine.display.sheet import ResultTable, cells, estimate_cells, with_limits
from fairdesk.engine.display.view import Entry, View, figure, headings, with_interval
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, Translator, say
from fairdesk.engine.measure.counts import Tally
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.metrics import measure
from fairdesk.engine.measure.ranking import auc
from fairdesk.engine.measure.sizes import SMALL_GROUP
from fairdesk.engine.policy.rule import Line
from fairdesk.engine.results import ALL, Results
from fairdesk.engine.storage import schema as s
from fairdesk.engine.storage.records import ESTIMATE
from fairdesk.engine.study.cells import UNKNOWN


@dataclass(frozen=True)
class GroupAccuracy:
    """Among the rows that declared a group: this one's `declared` rows, and the sum of its probabilities.

    `precision` is the share of those above 80% who declared it, and `recall` the share of its rows that are above.
    The gaps are in approvals, under the lender's own policy, by the declared groups and by the corrected estimator.
    """

    group: str
    declared: int
    expected: float
    auc: float | None
    precision: float | None
    recall: float | None
    declared_gap: Estimate = Estimate()  # noqa: RUF009
    estimated_gap: Estimate = Estimate()  # noqa: RUF009

    @property
    def note(self) -> Message | None:
        return joined([self.declared_gap.reason, self.estimated_gap.reason])


@dataclass(frozen=True)
class Quality:
    """`bases` counts the rows by what their group rests on."""

    attribute: str
    bases: dict[str, int]
    accuracy: tuple[GroupAccuracy, ...]


def _accuracy(names: tuple[str, ...], both: DeclaredAndEstimated) -> Iterator[GroupAccuracy]:
    likely = both.estimated.likely()
    for code, (group, chances) in enumerate(zip(names, both.estimated.chances, strict=False)):
        members, picked = both.declared == code, likely == code
        size, area = int(members.sum()), auc(chances, members, np.ones(len(members)))
        precision = float(members[picked].mean()) if picked.any() else None
        recall = float(picked[members].mean()) if size else None
        yield GroupAccuracy(group, size, float(chances.sum()), area, precision, recall)


def _with_gaps(
    found: list[GroupAccuracy], rows: StudyRows, grouping: Grouping, both: DeclaredAndEstimated
) -> list[GroupAccuracy]:
    if both.rows is None or "existing" not in rows.baselines:
        absent = Estimate(reason=say("quality.no_gaps"))
        return [replace(each, declared_gap=absent, estimated_gap=absent) for each in found]
    rule, auditor = rows.baselines["existing"].rule, rows.auditors[ALL]
    names, reference = (*grouping.rule.names, UNKNOWN), grouping.reference
    portfolio, approval = auditor.portfolio.take(both.rows), rule.approval(auditor.applicants)[both.rows]

    def gaps(membership: Membership) -> dict[str, Estimate]:
        counts = dict(zip(names, rule.mark_unseen(Tally(portfolio, membership).count(approval)), strict=True))
        others = (group for group in names if group != reference)
        return {x: measure("approval_gap", counts[x], counts[reference], (x, reference)) for x in others}

    declared, estimated = gaps(Declared(both.declared, len(names))), gaps(corrected(both.estimated, portfolio.weight))
    return [
        replace(x, declared_gap=declared[x.group], estimated_gap=estimated[x.group]) if x.group in declared else x
        for x in found
    ]


_ACCURACY = s.record(
    GroupAccuracy,
    group=s.TEXT,
    declared=s.WHOLE,
    expected=s.NUMBER,
    **s.each(s.MAYBE_NUMBER, "auc precision recall"),
    **s.each(ESTIMATE, "declared_gap estimated_gap"),
)


class QualityAnalysis(Analysis[tuple[Quality, ...]]):
    name, page, section, empty = "estimate_quality", "disparities", "estimation", ()
    on_pooled_rows, in_summary = True, False
    stored = s.list_of(s.record(Quality, attribute=s.TEXT, bases=s.map_of(s.WHOLE), accuracy=s.list_of(_ACCURACY)))

    def compute(self, rows: StudyRows) -> tuple[Quality, ...]:
        found = []
        for grouping in rows.context.everyone.attributes.values():
            if grouping.rule.estimation and (source := grouping.source):
                accuracy = []
                if source.both and len(source.both.declared) >= SMALL_GROUP:
                    accuracy = _with_gaps(
                        list(_accuracy(grouping.rule.names, source.both)), rows, grouping, source.both
                    )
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
            cells(x, f"{figures} note")
            | {"attribute": each.attribute}
            | estimate_cells("declared_gap", x.declared_gap)
            | estimate_cells("estimated_gap", x.estimated_gap)
            for each in self.of(results)
            for x in each.accuracy
        )
        heading = f"attribute {figures} {with_limits('declared_gap', 'estimated_gap')} note"
        yield ResultTable("estimate_accuracy", heading, lines)

    def title(self, translator: Translator) -> str:
        return translator.tr("How good is the estimate")

    def has_tab(self, results: Results) -> bool:
        return bool(self.of(results))

    def _shown(self, results: Results, focus: Focus) -> Quality | None:
        return next((each for each in self.of(results) if each.attribute == focus.attribute), None)

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        if quality := self._shown(results, focus):
            rows = sum(each.declared for each in quality.accuracy)
            judged = say("quality.judged", rows=rows) if rows else say("quality.unjudged", fewest=SMALL_GROUP)
            matched = say("quality.matched", attribute=quality.attribute, shares=match_rates(quality.bases))
            yield Headline(say("then", first=matched, second=judged))

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        key = "quality.crossed" if results.attributes[focus.attribute].estimated else "estimates.declared"
        return translator.render(say(key, attribute=focus.attribute))

    def view(self, results: Results, focus: Focus) -> View:
        """The accuracy where there is any, and otherwise what the rows rest on."""
        quality = self._shown(results, focus) or Quality("", {}, ())
        if not quality.accuracy:
            lines = [(Entry(_basis(basis)), figure("count", rows)) for basis, rows in quality.bases.items()]
            return View(headings("basis rows"), list(lines))
        return View(
            headings("group declared_gap estimated_gap declared expected estimate_auc precision recall"),
            [
                (
                    Entry(each.group),
                    *(with_interval("bare_points", gap) for gap in (each.declared_gap, each.estimated_gap)),
                    *(figure("count", rows) for rows in (each.declared, round(each.expected))),
                    figure("ratio", each.auc),
                    *(figure("percent", share) for share in (each.precision, each.recall)),
                )
                for each in quality.accuracy
            ],
        )

    def remark(self, results: Results, focus: Focus) -> Message | None:
        quality = self._shown(results, focus)
        return say("quality.how_to_read") if quality and quality.accuracy else None

    def terms(self, results: Results) -> list[str]:
        judged = any(each.accuracy for each in self.of(results))
        return list(headings("expected estimate_auc precision recall estimated_gap")) if judged else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        return writer.table(self.view(results, focus), self.title(writer.translator))


def _basis(basis: str) -> Message:
    return say("quality.basis", items=tuple(say(f"basis.{part}") for part in basis.split("+")))


ANALYSIS = QualityAnalysis()
