"""The lender's stated reasons for denial: how often each group is given each."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis
from fairdesk.engine.audit.results import ALL, Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.exhibits.exhibit import DotPlot, Exhibit, Focus, Printed
from fairdesk.engine.exhibits.phrases import Headline
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings, percentage
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.privacy import RARE, is_identifying
from fairdesk.engine.reading.hmda.fields import CODES
from fairdesk.engine.reading.table import Flags
from fairdesk.engine.stats.counts import Share, shares_by
from fairdesk.engine.stats.intervals import ALPHA, holm, parity_test
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.study.cells import UNKNOWN, cell_key

MOST_REASONS, MOST_DRAWN = 40, 12
HMDA_REASONS = frozenset(CODES["denial_reason_1"].values())
OTHER, NONE_GIVEN = "(other)", "(none given)"


@dataclass(frozen=True)
class ReasonShare:
    """The share of a group's denials with this reason in any column. The reference's own line has no p-value."""

    attribute: str
    group: str
    reason: str
    own: Share
    reference: Share
    p_value: float | None = None
    p_holm: float | None = None

    @property
    def title(self) -> Message | str:
        return {OTHER: say("reasons.other"), NONE_GIVEN: say("reasons.none_given")}.get(self.reason, self.reason)


def _reasons(denied: Portfolio, columns: tuple[str, ...], standard: Container[str]) -> dict[str, Flags]:
    """The rows given each reason, the commonest first. Rare ones and free text are pooled, if not `standard`."""
    places: dict[str, int] = {}
    names, codes = dict[int, str](), []
    for column in map(denied.table.column, columns):
        own = [places.setdefault(cell_key(word), len(places)) for word in column.cells.categories.tolist()]
        names = dict(zip(own, column.cells.categories.tolist(), strict=True)) | names
        codes.append(np.array([*own, -1])[column.cells.codes])
    given = np.array(codes)
    sizes = np.bincount(given.ravel() + 1, np.tile(denied.weight, len(given)))[1:]
    commonest = sorted(np.flatnonzero(sizes).tolist(), key=lambda code: (-sizes[code], names[code]))
    typed = {key for column in map(denied.table.column, columns) if is_identifying(column) for key in column.keys}
    rows_of = denied.table.column(columns[0]).count
    masks = {code: np.asarray((given == code).any(axis=0)) for code in commonest[: 2 * MOST_REASONS]}
    common = {code for code, mask in masks.items() if cell_key(names[code]) not in typed and rows_of(mask) >= RARE}
    commonest = [code for code in masks if code in common or names[code] in standard][:MOST_REASONS]
    found = {names[code]: masks[code] for code in commonest}
    rest = {OTHER: (~np.isin(given, [-1, *commonest])).any(axis=0), NONE_GIVEN: (given < 0).all(axis=0)}
    return found | {name: np.asarray(rows) for name, rows in rest.items() if rows.any()}


def _shares(denied: Portfolio, attribute: str, reasons: dict[str, Flags]) -> list[ReasonShare]:
    grouping = denied.attributes[attribute]
    found = []
    for reason, rows in reasons.items():
        given = shares_by(grouping.membership, denied.weight * rows, denied.weight)
        shares = dict(zip(grouping.names, given, strict=True))
        shares = {group: x if x.whole >= FEWEST_TO_JUDGE else Share(0.0, 0.0) for group, x in shares.items()}
        other = shares[grouping.reference]
        for group, own in shares.items():
            if own.is_measurable:
                p_value = parity_test(own, other) if group != grouping.reference and other.is_measurable else None
                found.append(ReasonShare(attribute, group, reason, own, other, p_value))
    found.sort(key=lambda each: grouping.names.index(each.group))
    return [replace(x, p_holm=p_holm) for x, p_holm in zip(found, holm([x.p_value for x in found]), strict=True)]


class DenialReasonAnalysis(Analysis[tuple[ReasonShare, ...]]):
    name, section, empty = "denial_reasons", "examination", ()
    on_pooled_rows, depends_on = True, EXAMINATION_SETTINGS
    hidden_if_empty = True
    stored = list_of_records(ReasonShare, "attribute group reason own reference p_value p_holm")

    def compute(self, rows: StudyRows) -> tuple[ReasonShare, ...]:
        if not (existing := rows.study.existing) or not existing.reasons:
            return ()
        auditor = rows.auditors[ALL]
        refused = np.flatnonzero(rows.baselines["existing"].rule.approval(auditor.applicants) == 0)
        if not len(refused):
            return ()
        denied = auditor.portfolio.take(refused)
        reasons = _reasons(denied, existing.reasons, HMDA_REASONS if rows.study.data.hmda else ())
        return tuple(each for name in denied.attributes for each in _shares(denied, name, reasons))

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "attribute group reason p_value p_holm")
            | {"n": each.own.part, "share": each.own.rate, "denied": each.own.whole}
            | {"reference_share": each.reference.rate if each.reference.is_measurable else None}
            for each in self.of(results)
        )
        yield ResultTable(self.name, "attribute group reason n share reference_share p_value p_holm denied", lines)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        own, method = [each for each in self.of(results) if each.attribute == focus.attribute], say("reasons.method")
        compared = sorted((x for x in own if x.p_value is not None), key=lambda x: (x.group == UNKNOWN, x.p_value))
        sure = [each for each in compared if each.group != UNKNOWN and (each.p_holm or 0) < ALPHA]
        sentences, printed = [], Printed(view=View((), []), note=say("reasons.alike"), plot=False)
        if lead := max(sure, key=lambda each: (each.own.rate - each.reference.rate) * each.own.whole, default=None):
            reference = results.attributes[focus.attribute].reference
            values: dict[str, Value] = {"reason": lead.title, "rate": lead.own.rate, "other": lead.reference.rate}
            sentences = [Headline(say("reasons.differs", group=lead.group, reference=reference, **values))]
            printed = Printed(say("reasons.table"), first_lines=True, method=method)
        lines: list[tuple[Entry, ...]] = [
            (
                Entry(each.title),
                Entry(each.group),
                figure("count", each.own.part),
                percentage(each.own),
                figure("percent", each.reference.rate),
                figure("chance", each.p_holm),
            )
            for each in compared
            if each.own.part or each.reference.part
        ]
        view = View(headings("reason group denials of_denials reference_share p_holm"), lines)
        otherwise, plot = say("reasons.alike" if compared else "reasons.too_few"), _plot(own, translator)
        yield Exhibit(view, sentences, otherwise, plot, method, printed=printed if compared else None)


def _plot(shares: list[ReasonShare], translator: Translator) -> DotPlot | None:
    own = [each for each in shares if each.own.whole >= FEWEST_TO_JUDGE]
    if not (titles := {each.reason: translator.format_field(each.title, "") for each in own}):
        return None
    reasons, dots = list(titles)[:MOST_DRAWN], dict[str, list[tuple[float, int]]]()
    for each in (each for each in own if each.reason in reasons):
        dots.setdefault(each.group, []).append((100 * each.own.rate, reasons.index(each.reason)))
    title = translator.tr("The reasons given for denial, by {attribute}", attribute=own[0].attribute)
    widest = max(share for points in dots.values() for share, _ in points)
    x_label = translator.tr("Share of the group's denials, %")
    return DotPlot(title, x_label, [titles[each] for each in reasons], dots, 0.0, (0.0, widest))
