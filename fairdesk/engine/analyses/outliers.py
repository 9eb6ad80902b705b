"""Officers, branches and dealers: each one's gap against the others', in a table and a funnel plot."""

import math
from collections.abc import Iterable, Iterator
from statistics import median

import numpy as np

from fairdesk.engine.analyses.analysis import Analysis, figure_kind
from fairdesk.engine.analyses.gap_units import GapUnit
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.display.document import Block
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import Headline, joined, lacking_score, missing_factor
from fairdesk.engine.display.plot import FunnelPlot
from fairdesk.engine.display.sheet import ResultTable, cells
from fairdesk.engine.display.view import Entry, View, figure, finding_entry, headings
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.examination.outliers import Screening, Unit, screen_units
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.examination.unit_gaps import FEWEST_A_SIDE, FEWEST_EFFECTIVE
from fairdesk.engine.i18n import Message, Translator, Value, say
from fairdesk.engine.measure.intervals import Z95, Estimate
from fairdesk.engine.results import Results
from fairdesk.engine.storage import schema as s

MOST_STATED, MOST_SHOWN, MOST_LABELLED = 2, 500, 8
Z998 = 3.0902
_ESTIMATED = say("outliers.estimated", fewest=FEWEST_EFFECTIVE)
Tested = tuple[Screening, Unit]

_UNIT = s.record(
    Unit,
    name=s.TEXT,
    **s.each(s.NUMBER, "n n_group gap error others excess_error p_value"),
    **s.each(s.MAYBE_NUMBER, "q_value detectable information"),
    finding=s.MAYBE_TEXT,
)


def _ranked(screenings: Iterable[Screening]) -> list[Tested]:
    """Those that stand out against the group come first, and then all go by the evidence."""

    def rank(tested: Tested) -> tuple[bool, bool, float, float]:
        unit = tested[1]
        return not unit.stands_out, unit.stands_out and unit.gap < unit.others, unit.p_value, -unit.n

    return sorted(((each, unit) for each in screenings for unit in each.units), key=rank)


def _headline(results: Results, screening: Screening, found: Unit) -> Headline:
    unit = GapUnit.of(results, screening.target)
    sentence = say(
        "outliers.stands_out",
        stage=say(f"stage.{screening.target}"),
        by=screening.by,
        unit=found.name,
        attribute=screening.attribute,
        group=screening.group,
        reference=results.attributes[screening.attribute].reference,
        gap=unit.words(found.gap),
        low=unit.bare(found.own.low),
        high=unit.bare(found.own.high),
        others=unit.words(found.others),
    )
    caveat = say("outliers.adjusted", caveat=missing_factor(results)) if screening.adjusted else say("headline.raw")
    return Headline(say("then", first=sentence, second=caveat), found.finding, adjusted=screening.adjusted)


class OutlierAnalysis(Analysis[tuple[Screening, ...]]):
    name, page, section, empty = "outliers", "examination", "examination", ()
    in_summary = False
    stored = s.list_of(
        s.record(
            Screening,
            **s.each(s.TEXT, "by attribute group target"),
            **s.each(s.NUMBER, "overall row_variance"),
            adjusted=s.FLAG,
            small=s.WHOLE,
            units=s.list_of(_UNIT),
        )
    )

    def compute(self, rows: StudyRows) -> tuple[Screening, ...]:
        return screen_units(rows.examination, rows.thresholds) if rows.examination else ()

    def tables(self, results: Results) -> Iterator[ResultTable]:
        lines = (
            cells(each, "by attribute group target")
            | cells(unit, "n n_group gap q_value finding others p_value detectable")
            | cells(unit.own, "low high")
            | {"unit": unit.name, "note": lacking_score(results) if each.adjusted else say("headline.raw")}
            for each, unit in _ranked(self.of(results))
        )
        heading = "by unit attribute group target n n_group gap low high q_value finding others p_value detectable note"
        yield ResultTable(self.name, heading, lines)

    def title(self, translator: Translator) -> str:
        return translator.tr("Officers and branches")

    def has_tab(self, results: Results) -> bool:
        existing = results.study.existing
        return bool(existing and existing.decided_by) and super().has_tab(results)

    def targets(self, results: Results) -> tuple[Target, ...]:
        return tuple(dict.fromkeys(each.target for each in self.of(results)))

    def target(self, results: Results, focus: Focus) -> Target | None:
        """With no stage in focus, that of the unit which stands out most."""
        first = _ranked(each for each in self.of(results) if each.attribute == focus.attribute)[:1]
        wanted = first and focus.target not in self.targets(results)
        return first[0][0].target if wanted else super().target(results, focus)

    def _in_focus(self, results: Results, focus: Focus) -> list[Screening]:
        wanted = focus.attribute, self.target(results, focus)
        return [each for each in self.of(results) if (each.attribute, each.target) == wanted]

    def group_choices(self, results: Results, focus: Focus) -> tuple[list[str], str] | None:
        groups = list(dict.fromkeys(each.group for each, _ in _ranked(self._in_focus(results, focus))))
        return (groups, focus.group if focus.group and focus.group in groups else groups[0]) if groups else None

    def findings(self, results: Results, focus: Focus) -> Iterator[Headline]:
        for each in [focus] if focus.target else self.each_target(results, focus):
            tested = _ranked(self._in_focus(results, each))
            if found := [pair for pair in tested if pair[1].stands_out]:
                yield from (_headline(results, *pair) for pair in found[:MOST_STATED])
            elif tested:
                target = tested[0][0].target
                hidden = GapUnit.of(results, target).words(median(unit.detectable or 0 for _, unit in tested))
                units = len({(screening.by, unit.name) for screening, unit in tested})
                values: dict[str, Value] = {"stage": say(f"stage.{target}"), "attribute": focus.attribute}
                yield Headline(say("outliers.none", n=units, hidden=hidden, **values))

    def leads(self, results: Results) -> Iterator[Headline]:
        found = [(x, unit) for x, unit in _ranked(self.of(results)) if unit.stands_out and unit.gap > unit.others]
        return (_headline(results, *pair) for pair in found[:MOST_STATED])

    def why_none(self, results: Results, focus: Focus, translator: Translator) -> str:
        estimated = results.attributes[focus.attribute].estimated
        return translator.render(_ESTIMATED if estimated else say("outliers.untested", fewest=FEWEST_A_SIDE))

    def view(self, results: Results, focus: Focus) -> View:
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
            for each, found in _ranked(self._in_focus(results, focus))[:MOST_SHOWN]
            for unit in [GapUnit.of(results, each.target)]
        ]
        return View(headings("unit group applicants of_group unit_gap others q_value detectable finding"), lines)

    def remark(self, results: Results, focus: Focus) -> Message | None:
        if not (shown := self._in_focus(results, focus)) or not any(each.units for each in shown):
            return None
        units = say("after_controls.in_units", unit=GapUnit.of(results, shown[0].target).axis)
        small = say("outliers.small", n=sum(each.small for each in shown), fewest=FEWEST_A_SIDE)
        if any(unit.information for each in shown for unit in each.units):
            return joined([units, _ESTIMATED])
        return joined([units, say("outliers.method"), small if any(each.small for each in shown) else None])

    def plot(self, results: Results, focus: Focus, translator: Translator) -> FunnelPlot | None:
        if not (choices := self.group_choices(results, focus)):
            return None
        shown = [each for each in self._in_focus(results, focus) if each.group == choices[1] and each.units]
        first, tr = shown[0], translator.tr
        scale = (unit := GapUnit.of(results, first.target)).scale

        def dot(found: Unit) -> tuple[float, float]:
            return found.even_size, scale * found.gap

        dots = {each.by: [dot(found) for found in each.units] for each in shown}
        named = [(found.name, *dot(found)) for _, found in _ranked(shown) if found.stands_out]
        sizes = [size for points in dots.values() for size, _ in points]
        along = np.geomspace(0.9 * min(sizes), 1.1 * max(sizes), 60).tolist()
        limits = {
            name: [(size, scale * z * math.sqrt(4 * first.row_variance / size)) for size in along]
            for name, z in ((tr("95% limits"), Z95), (tr("99.8% limits"), Z998))
        }
        title = tr(
            '{stage}: each unit\'s gap between "{group}" and "{reference}"',
            stage=say(f"stage.{first.target}"),
            group=first.group,
            reference=results.attributes[focus.attribute].reference,
        )
        x_label, y_label = tr("Applicants, as if evenly split between the two groups"), translator.render(unit.axis)
        return FunnelPlot(title, x_label, y_label, dots, named, MOST_LABELLED, scale * first.overall, limits)

    def terms(self, results: Results) -> list[str]:
        return list(headings("detectable")) if self.of(results) else []

    def blocks(self, writer: Writer, results: Results, focus: Focus) -> list[Block]:
        blocks: list[Block] = []
        for each in self.each_target(results, focus):
            tested = _ranked(self._in_focus(results, each))
            if any(unit.stands_out for _, unit in tested):
                label, view = say("outliers.table", stage=say(f"stage.{each.target}")), self.view(results, each)
                blocks += writer.figure(figure_kind(self.name, each), focus.attribute)
                blocks += self.first_lines(writer, view, label, self.remark(results, each), len(tested))
        return blocks

    def introduction(self, results: Results) -> Message | None:
        untested = self.of(results) and not any(each.units for each in self.of(results))
        estimated = any(results.attributes[each.attribute].estimated for each in self.of(results))
        return _ESTIMATED if estimated else say("outliers.untested", fewest=FEWEST_A_SIDE) if untested else None


ANALYSIS = OutlierAnalysis()
