"""Officers, branches and dealers: each one's gap against the others', in a table and a funnel plot."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from statistics import median

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, gap_values
from fairdesk.engine.analyses.outliers.screening import FEWEST_EFFECTIVE, Screening, Unit, screen_units
from fairdesk.engine.analyses.outliers.unit_gaps import FEWEST_A_SIDE
from fairdesk.engine.audit.findings import Finding, rank
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import EXAMINATION_SETTINGS, StudyRows
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.base import storage as s
from fairdesk.engine.exhibits.exhibit import Exhibit, Focus, FunnelPlot, Printed
from fairdesk.engine.exhibits.gap_units import GapUnit, stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score, missing_factor
from fairdesk.engine.exhibits.sheet import ResultTable, cells
from fairdesk.engine.exhibits.view import Entry, View, figure, finding_entry, headings
from fairdesk.engine.policies.records import list_of_records
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.intervals import Z95, Estimate

MOST_STATED, MOST_SHOWN, MOST_LABELLED = 6, 500, 8
MOST_GROUPS_NAMED = 4
Z998 = 3.0902
_ESTIMATED = say("outliers.estimated", fewest=FEWEST_EFFECTIVE)
Tested = tuple[Screening, Unit]


def _finding(results: Results, screening: Screening, unit: Unit) -> Finding:
    """A unit's excess over the others."""
    stage, groups = results.stages[screening.target], results.attributes[screening.attribute]
    audit = results.audit("existing", screening.attribute)
    names = screening.attribute, screening.group, groups.reference
    return Finding(
        *("outlier", *names, f"excess_{stage.raw}", stage.unit, unit.excess),
        threshold=results.thresholds.get(stage.adjusted),
        judgement=unit.finding,
        size=min(audit.behind(each, stage) for each in (screening.group, groups.reference)),
        affected=unit.n_group,
        place=(screening.by, unit.name),
    )


def _ranked(results: Results, screenings: Iterable[Screening]) -> list[Tested]:
    """The units that stand out, in the order of the findings, and then the others by the evidence."""
    tested = [(each, unit) for each in screenings for unit in each.units]
    first = sorted((x for x in tested if x[1].stands_out), key=lambda x: rank(_finding(results, *x)))
    return first + sorted((x for x in tested if not x[1].stands_out), key=lambda x: (x[1].p_value, -x[1].n))


def _headline(results: Results, screening: Screening, found: Unit) -> Headline:
    stage, others = screening.target, GapUnit.of(results.stages[screening.target]).words(found.others)
    values = gap_values(results, stage, screening.attribute, screening.group, found.own) | {"others": others}
    sentence = say("outliers.stands_out", stage=stage_title(stage), by=screening.by, unit=found.name, **values)
    adjusted = say("outliers.adjusted", caveat=missing_factor(results, stage)) if screening.adjusted else None
    return Headline(say("then", first=sentence, second=adjusted or say("headline.raw")), found.finding)


class OutlierAnalysis(Analysis[tuple[Screening, ...]]):
    name, page, section, empty = "outliers", "examination", "examination", ()
    depends_on = EXAMINATION_SETTINGS
    s.record(Unit, "name n n_group gap error others excess_error p_value q_value detectable information finding scales")
    stored = list_of_records(Screening, "by attribute group target overall row_variance adjusted small sizes units")

    def compute(self, rows: StudyRows) -> tuple[Screening, ...]:
        """The units are screened once, whichever of this and the restitution asks first."""
        if rows.examination and rows.details.get(self.name) is None:
            rows.details[self.name] = screen_units(rows.examination, rows.thresholds)
        return rows.details.get(self.name) or ()

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "by attribute group target")
            | cells(unit, "n n_group gap q_value finding others p_value detectable")
            | cells(unit.own, "low high")
            | {"unit": unit.name, "note": lacking_score(results, each.target) if each.adjusted else say("headline.raw")}
            for each, unit in _ranked(results, self.of(results))
        )
        heading = "by unit attribute group target n n_group gap low high q_value finding others p_value detectable note"
        yield ResultTable(self.name, heading, chain(lines, *(_untested(results, x) for x in self.of(results))))

    def limits(self, results: Results) -> Iterator[Message]:
        """How many units could be tested at every stage that has any, for the groups that have the most."""
        for by in dict.fromkeys(each.by for each in self.of(results) if each.sizes):
            own, tested = [each for each in self.of(results) if each.by == by], dict[str, set[str]]()
            for each in (each for each in own if each.units):
                names = {unit.name for unit in each.units}
                tested[each.group] = tested.get(each.group, names) & names
            most = sorted(tested, key=lambda group: -len(tested[group]))[:MOST_GROUPS_NAMED]
            groups = tuple(say("outliers.tested_for", n=len(tested[x]), group=x) for x in most if tested[x])
            key = "outliers.tested" if groups else "outliers.none_tested"
            yield say(key, by=by, n=len(own[0].sizes), groups=groups)

    def applies(self, results: Results) -> bool:
        existing = results.study.existing
        return bool(existing and existing.decided_by) and super().applies(results)

    def findings(self, results: Results, policy: str) -> Iterator[Finding]:
        for each in self.of(results) if policy == "existing" else ():
            for unit in (unit for unit in each.units if unit.stands_out):
                yield replace(_finding(results, each, unit), sentence=_headline(results, each, unit).message)

    def exhibits(self, results: Results, focus: Focus, translator: Translator) -> Iterator[Exhibit]:
        """An exhibit for each stage, beginning with that of the unit that stands out most."""
        own = [each for each in self.of(results) if each.attribute == focus.attribute]
        ranked, estimated = _ranked(results, own), results.attributes[focus.attribute].estimated
        untested = _ESTIMATED if estimated else say("outliers.untested", fewest=FEWEST_A_SIDE)
        for name in dict.fromkeys([*(each.target for each, _ in ranked[:1]), *(each.target for each in own)]):
            tested, unit = [pair for pair in ranked if pair[0].target == name], GapUnit.of(results.stages[name])
            screenings, groups = [x for x in own if x.target == name], list(dict.fromkeys(x.group for x, _ in tested))
            group = focus.group if focus.group in groups else next(iter(groups), None)
            plotted = [each for each in screenings if each.group == group and each.units]
            remark = _remark(screenings, unit) if tested else None
            caption = say("outliers.table", stage=stage_title(name))
            printed = Printed(caption, note=remark, first_lines=True, lines=len(tested))
            yield Exhibit(
                _view(tested, unit),
                list(_sentences(results, tested)),
                untested,
                _plot(results, plotted, translator) if plotted else None,
                remark,
                name,
                groups,
                group,
                untested if estimated or not any(each.units for each in self.of(results)) else None,
                headings("detectable"),
                printed if any(found.stands_out for _, found in tested) else None,
            )


def _untested(results: Results, screening: Screening) -> Iterator[Line]:
    tested, estimated = {unit.name for unit in screening.units}, results.attributes[screening.attribute].estimated
    why = _ESTIMATED if estimated else say("outliers.too_small", fewest=FEWEST_A_SIDE)
    line: Line = cells(screening, "by attribute group target") | {"finding": "not_measurable", "note": why}
    for name, sizes in screening.sizes.items():
        if name not in tested:
            yield {**line, "unit": name, **dict(zip(("n", "n_group"), sizes, strict=False))}


def _sentences(results: Results, tested: list[Tested]) -> Iterator[Headline]:
    found = [pair for pair in tested if pair[1].stands_out]
    yield from (_headline(results, *pair) for pair in found[:MOST_STATED])
    if rest := found[MOST_STATED:]:
        yield Headline(say("outliers.more", n=len(rest)), rest[0][1].finding)
    if tested and not found:
        first = tested[0][0]
        hidden = GapUnit.of(results.stages[first.target]).words(median(unit.detectable or 0 for _, unit in tested))
        units = len({(screening.by, unit.name) for screening, unit in tested})
        values: dict[str, Value] = {"stage": stage_title(first.target), "attribute": first.attribute}
        yield Headline(say("outliers.none", n=units, hidden=hidden, **values))


def _view(tested: list[Tested], unit: GapUnit) -> View:
    lines: list[tuple[Entry, ...]] = [
        (
            Entry(say("outliers.unit", by=each.by, unit=found.name)),
            Entry(each.group),
            figure("count", found.n),
            figure("count", found.n_group),
            unit.entry(found.own),
            unit.entry(Estimate(found.others)),
            figure("chance", found.q_value),
            unit.entry(Estimate(found.detectable)),
            finding_entry(found.finding),
        )
        for each, found in tested[:MOST_SHOWN]
    ]
    return View(headings("unit group applicants of_group unit_gap others q_value detectable finding"), lines)


def _remark(shown: list[Screening], unit: GapUnit) -> Message | None:
    units, small = say("after_controls.in_units", unit=unit.axis), sum(each.small for each in shown)
    if any(found.information for each in shown for found in each.units):
        return joined([units, _ESTIMATED])
    left_out = say("outliers.small", n=small, fewest=FEWEST_A_SIDE) if small else None
    return joined([units, say("outliers.method"), left_out])


def _plot(results: Results, shown: list[Screening], translator: Translator) -> FunnelPlot:
    first, tr = shown[0], translator.tr
    scale = (unit := GapUnit.of(results.stages[first.target])).scale

    def dot(found: Unit) -> tuple[float, float]:
        return found.even_size, scale * found.gap

    dots = {each.by: [dot(found) for found in each.units] for each in shown}
    named = [(found.name, *dot(found)) for _, found in _ranked(results, shown) if found.stands_out]
    sizes = [size for points in dots.values() for size, _ in points]
    along = np.geomspace(0.9 * min(sizes), 1.1 * max(sizes), 60).tolist()
    limits = {
        name: [(size, scale * z * math.sqrt(4 * first.row_variance / size)) for size in along]
        for name, z in ((tr("95% limits"), Z95), (tr("99.8% limits"), Z998))
    }
    title = tr(
        '{stage}: each unit\'s gap between "{group}" and "{reference}"',
        stage=stage_title(first.target),
        group=first.group,
        reference=results.attributes[first.attribute].reference,
    )
    x_label, y_label = tr("Applicants, as if evenly split between the two groups"), translator.render(unit.axis)
    return FunnelPlot(title, x_label, y_label, dots, named, MOST_LABELLED, scale * first.overall, limits)
