"""Restitution: its totals, the accounts behind them, and the gap and the income that each cap on a markup leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdesk.engine.analyses.analysis import Analysis, RowTables
from fairdesk.engine.analyses.focal_points.analysis import focal_points
from fairdesk.engine.analyses.matched_pairs.review import ids_of
from fairdesk.engine.analyses.outliers.analysis import OutlierAnalysis
from fairdesk.engine.analyses.restitution.accounts import Accounts
from fairdesk.engine.analyses.restitution.claims import Claim, Total, claims_of, totals_of, unit_claims
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import FairDeskError, Message, Translator, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, Printed, RatePlot
from fairdesk.engine.exhibits.gap_units import GapUnit
from fairdesk.engine.exhibits.phrases import Headline, estimated_note, joined, missing_factor, money_words
from fairdesk.engine.exhibits.sheet import Columns, ResultTable, Sheet, TableValue, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.reading.table import Flags
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.metrics import widened
from fairdesk.engine.stats.stages import PRICE, Sample

CAPS, MOST_IN_WORKBOOK, MOST_SHOWN = 10, 250_000, 500
_TOTALS = "attribute group by unit n total low high"
_ACCOUNTS = ("id", "attribute", "group", "probability", "excess_rate", "paid", "to_come", "total")


@dataclass(frozen=True)
class Cap:
    """A group's `gap` if no markup were above the `cap`, and the share of the markups' income that would be `kept`."""

    attribute: str
    group: str
    cap: float
    kept: float
    gap: Estimate


@dataclass(frozen=True)
class Owed:
    """The `totals` begin with everyone's. With none, the `notes` say why. One `flat` markup earns as much."""

    totals: tuple[Total, ...] = ()
    notes: tuple[Message, ...] = ()
    caps: tuple[Cap, ...] = ()
    flat: float | None = None

    def __bool__(self) -> bool:
        return bool(self.totals or self.notes)


_STORED_TOTALS = list_of_records(Total, "attribute group by unit n total")
_STORED_CAPS = list_of_records(Cap, "attribute group cap kept gap")


def _caps(
    rows: StudyRows, claims: Sequence[Claim], accounts: Accounts, sample: Sample
) -> tuple[tuple[Cap, ...], float | None]:
    if accounts.markup is None or not rows.examination or not (accounts.markup > 0).any():
        return (), None

    def income(markup: float | np.ndarray) -> float:
        charged = np.clip(markup, 0, accounts.rate / (accounts.scale or 1e-15))
        return float(np.nansum(sample.weight * accounts.overpaid(charged)))

    highest = float(np.quantile(accounts.markup[accounts.markup > 0], 0.99))
    step = next(x for x in np.outer(10.0 ** np.arange(-5, 6), [1, 2.5, 5]).ravel() if x * CAPS >= highest)
    caps = [*np.round(np.arange(step, highest, step), 9).tolist(), float(accounts.markup.max())]
    whole = income(accounts.markup)
    audits, found = {each.attribute: each for each in rows.own_audits if each.segment is None}, []
    for cap in caps:
        capped = np.minimum(accounts.markup, cap)
        for claim in claims:
            audit = audits[claim.attribute]
            gap = rows.examination.gap_in(capped, PRICE.name, claim.attribute, claim.group)
            gap = widened(PRICE.raw, gap, audit.counts[claim.group], audit.counts[audit.reference])
            found.append(Cap(claim.attribute, claim.group, cap, income(capped) / whole, gap))
    # Income is all but proportional to a flat markup.
    mean = float(np.average(np.maximum(accounts.markup, 0), weights=sample.weight))
    return tuple(found), mean * whole / income(mean)


def _repeated(rows: StudyRows, accounts: Accounts, sample: Sample) -> Flags:
    """The rows that repeat an earlier one's id, amount, term and rate."""
    if not (roles := rows.context.roles).ids:
        return np.zeros(len(sample), bool)
    column = sample.portfolio.table.column(roles.id or roles.ids[0])
    facts = pd.DataFrame(dict(enumerate((column.cells.codes, accounts.amount, accounts.months, accounts.rate))))
    return np.asarray(facts.duplicated() & ~column.is_empty())


def _total_line(each: Total) -> Line:
    return cells(each, "attribute group by unit n") | cells(each.total, "low high") | {"total": each.total.value}


class RestitutionAnalysis(Analysis[Owed]):
    name, page, section, empty = "restitution", "examination", "examination", Owed()
    depends_on, export = (*EXAMINATION_SETTINGS, "money", "restitution"), "restitution"
    by_attribute, hidden_if_empty = False, True
    stored = s.record(Owed, totals=_STORED_TOTALS, notes=s.MESSAGES, caps=_STORED_CAPS, flat=s.MAYBE_NUMBER)

    def compute(self, rows: StudyRows) -> Owed:
        study, examination = rows.study, rows.examination
        if not study.restitution or not study.existing or not examination:
            return Owed()
        sample = examination.sample(PRICE.name)
        if not sample.stage.controls and not study.price_is_markup:
            return Owed(notes=(say("restitution.raw"),))
        try:
            accounts = Accounts.of(study, sample)
        except FairDeskError as error:
            return Owed(notes=(say("restitution.absent", reason=error.message),))
        points = focal_points(rows.own_audits, rows.context.groups(), examination.stages.values())
        repeated = _repeated(rows, accounts, sample)
        usable, threshold = (accounts.usable & ~repeated).astype(float), rows.thresholds.get(PRICE.adjusted) or 0.0
        at_units = list(unit_claims(OutlierAnalysis().compute(rows), threshold, sample, usable))
        pooled = claims_of(points, rows.own_audits, sample, usable)
        against = {x.stage for x in points if x.finding == "material" and (x.tested.value or 0) > 0 and not x.allowed}
        tests = tuple(x.name for x in study.test if x.name in against and x.among == "approved" and not x.values)
        apart = [say("restitution.apart", tests=tests)] if tests else []
        # A group has one claim: that at the first column of units which has one, or else the pooled one.
        if not (claims := list({(x.attribute, x.group): x for x in (*pooled, *at_units[::-1])}.values())):
            return Owed(notes=(say("restitution.nothing"), *apart))
        if not accounts.usable.any():
            return Owed(notes=(say("restitution.unusable", n=len(sample)),))
        rows.details[self.name] = claims, accounts, sample
        notes = [*(say("restitution.at_units", group=x.group, units=x.units) for x in claims if x.units), *apart]
        left_out = {"restitution.unusable": ~accounts.usable, "restitution.repeated": repeated}
        notes += [say(key, n=int(own.sum())) for key, own in left_out.items() if own.any()]
        totals = tuple(totals_of(claims, accounts, sample, study.existing.decided_by))
        return Owed(totals, tuple(notes), *_caps(rows, claims, accounts, sample))

    def notes(self, results: Results) -> Iterator[Message]:
        """The whole sum, or why a material gap in price has none."""
        found = self.of(results)
        for whole in found.totals[:1]:
            owed, noun = (each for each in found.totals[1:] if each.by is None), say("people.borrowers")
            whose = tuple(say("restitution.to", attribute=x.attribute, group=x.group, noun=noun) for x in owed)
            sums, price = _in_money(results, whole.total), results.stages[PRICE.name].column
            is_unproven = results.lacks_credit_score(PRICE.name) and not results.study.price_is_markup
            total = say(
                "restitution.if" if is_unproven else "restitution.sum",
                column=price,
                whose=whose,
                n=round(whole.n),
                **sums,
            )
            yield joined([total, *found.notes]) or total
        yield from (each for each in found.notes if not found.totals and each.kind == "no_restitution")

    def tables(self, results: Results) -> Iterator[ResultTable]:
        found = self.of(results)
        yield ResultTable("restitution_totals", _TOTALS, map(_total_line, found.totals[1:]))
        whole = [_total_line(each) for each in found.totals[:1]] or [{}] * bool(found)
        lines = (each | {"flat_markup": found.flat, "note": joined(found.notes)} for each in whole)
        yield ResultTable("restitution_sum", "n total low high flat_markup note", lines)
        caps = (
            cells(x, "attribute group cap") | cells(x.gap, "low high") | {"income_kept": x.kept, "gap": x.gap.value}
            for x in found.caps
        )
        yield ResultTable("markup_caps", "attribute group cap income_kept gap low high", caps)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        if not (found := self.of(results)):
            return
        sentences = [Headline(x, "material" if found.totals else None) for x in [*self.notes(results)] or found.notes]
        unit, tr = GapUnit.of(results.stages[PRICE.name]), translator.tr
        sentences += [Headline(say("restitution.flat", markup=unit.words(found.flat)))] if found.flat else []
        lines: list[tuple[Entry, ...]] = []
        for x in sorted(found.totals[1:], key=lambda each: each.by is not None)[:MOST_SHOWN]:
            group = Entry(say("focal.group", attribute=x.attribute, group=x.group))
            place = Entry(say("outliers.unit", by=x.by, unit=x.unit) if x.by else say("focal.all_segments"))
            owed = Entry(say("restitution.owed", **_in_money(results, x.total)))
            lines.append((group, place, figure("count", round(x.n)), owed))
        curves: dict[str, list[tuple[float, Estimate]]] = {}
        for each in (each for each in found.caps if each.gap.value is not None):
            curves.setdefault(each.group, []).append((each.kept, unit.scaled(each.gap)))
        labels = {each.kept: translator.exact(round(each.cap * unit.scale, 6)) for each in found.caps}
        title = tr("Each cap on the markup: the gap that remains, and the income that is kept")
        kept = tr("Markup income kept")
        caution = tr("Each label is a cap, in the unit of the gap. It assumes the same loans.")
        plot = RatePlot(title, kept, translator.render(unit.axis), curves, None, caution, labels)
        remark = _method(results) if found.totals else None
        printed = Printed(self.title if lines else None, note=remark, first_lines=True, lines=len(found.totals) - 1)
        view = View(headings("focal_group unit accounts owed"), lines)
        yield Exhibit(view, sentences, plot=plot if curves else None, remark=remark, printed=printed)

    def row_tables(self, results: Results, rows: StudyRows | None, translator: Translator) -> RowTables:
        found, tr = self.of(results), translator.tr
        details = rows.details.get(self.name) if rows else None
        accounts = Sheet(tr("Accounts"), _ACCOUNTS, _account_lines(results, *details) if details else [])
        absent = results.skipped.get(self.name) or say("restitution.not_set")
        headline = next(iter([*self.notes(results), *found.notes]), absent)
        about = [say("restitution.of", file=results.provenance.file), headline]
        about += filter(None, [say("review.private"), _method(results), estimated_note(results)] if details else [])
        for claim in (x for x in (details[0] if details else ()) if results.attributes[x.attribute].estimated):
            passing = {name: int((claim.probability > least).sum()) for name, least in (("half", 0.5), ("most", 0.8))}
            about.append(say("restitution.passing", group=claim.group, **passing))
        if too_long := len(accounts.lines) > MOST_IN_WORKBOOK:
            about.append(say("restitution.too_long", n=len(accounts.lines)))
        sheets = [Sheet(tr("About"), (tr("Restitution"),), [(translator.render(each),) for each in about])]
        totals = next(self.tables(results)).sheet(translator)
        rounded: list[tuple[TableValue, ...]] = [
            tuple(round(x, 2) if isinstance(x, float) else x for x in line) for line in totals.lines
        ]
        if details:
            sheets += [replace(totals, name=tr("Totals"), lines=rounded), *([] if too_long else [accounts])]
        files = [("restitution.csv", [accounts]), ("restitution.xlsx", sheets)]
        return RowTables(dict(reversed(files) if too_long else files), headline)


def _in_money(results: Results, total: Estimate) -> dict[str, Message]:
    return {name: money_words(results, getattr(total, name)) for name in ("value", "low", "high")}


def _method(results: Results) -> Message | None:
    estimated = say("restitution.estimated") if results.estimated else None
    adjusted = missing_factor(results, PRICE.name) if results.stages[PRICE.name].controls else say("headline.raw")
    return joined([say("restitution.method"), estimated, adjusted])


def _account_lines(results: Results, claims: Sequence[Claim], accounts: Accounts, sample: Sample) -> Columns:
    """A line for each account and group that it may be in, with what it is owed if it is."""
    column = results.study.data.id or results.provenance.roles.id
    ids, parts = np.array(ids_of(sample.portfolio.table, column, np.arange(len(sample))), object), []
    for claim in claims:
        rows, excess = np.flatnonzero(claim.probability), accounts.excess(claim.gaps[0])
        total = np.round(accounts.overpaid(excess), 2)
        share = np.nan if accounts.elapsed is None else accounts.elapsed / accounts.months if accounts.scale else 1.0
        paid = np.round(total * share, 2)
        figures = np.round(claim.probability, 6), np.round(excess, 8), paid, np.round(total - paid, 2), total
        names = (np.full(len(rows), name, object) for name in (claim.attribute, claim.group))
        parts.append([ids[rows], *names, *(each[rows] for each in figures)])
    return Columns([np.concatenate(each) for each in zip(*parts, strict=True)])
