"""Revenue against the gap, for every policy; and each against a method's setting."""

import math
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import Translator, say
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.remedies.registry import UNORDERED
from fairdesk.engine.report.proposal import default_verdict
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, Theme, faded, method_style

LIMIT_COLOUR = "#C0392B"


def revenue_axis(results: Results, translator: Translator) -> str:
    currency = results.study.money and results.study.money.currency
    if currency:
        return translator.tr("Revenue per applicant ({currency})", currency=currency)
    return translator.tr("Revenue per applicant")


def _point(candidate: Candidate, on_tune: bool) -> tuple[float, float] | None:
    gap, revenue = candidate.gap.value, candidate.revenue_per_applicant
    if on_tune:
        gap, revenue = (candidate.tune.gap, candidate.tune.revenue_per_applicant) if candidate.tune else (None, None)
    return None if gap is None or revenue is None else (100 * gap, revenue)


@cache
def _style(method: str, use: str, theme: Theme) -> dict[str, Any]:
    colour, symbol = method_style(method, theme)
    outline = {"decision": pg.mkPen(colour, width=1.4), "training": pg.mkPen(theme.ink, width=0.9)}
    return {
        "symbol": symbol,
        "size": 16 if symbol == "star" else 9,
        "pen": outline.get(use, pg.mkPen(None)),
        "brush": pg.mkBrush(faded(colour, 0.0 if use == "decision" else 0.9)),
    }


class TradeOffChart(Chart):
    of_remedies = True

    picked = Signal(str)
    limit_moved = Signal(float)

    def __init__(self, translator: Translator, theme: Theme, live: bool = False) -> None:
        super().__init__(translator, theme)
        self._live = live
        self.points: dict[str, tuple[float, float]] = {}
        self.limit_line: Any = None

    def _draw(self, results: Results, focus: Focus) -> bool:
        repair, remedies, tr = results.study.repair, results.remedies, self.translator.tr
        self.points = {x.name: point for x in self._shown(results, focus) if (point := _point(x, focus.on_tune))}
        if not repair or not remedies or not self.points:
            return False
        self.title.setText(self._title(results, focus, remedies.attribute))
        panel = self.panel(self.term(f"criterion.{remedies.criterion}.axis"), revenue_axis(results, self.translator))
        self.as_gap(panel, "bottom", remedies.criterion == RATIO)
        self._candidates(panel, results)
        verdict = default_verdict(results)
        limit = focus.limit if focus.limit is not None else verdict.limit if verdict else min(remedies.limits)
        self.limit_line = self._limit(panel, limit)
        floor = self._set_range(panel, results, focus)
        self._lines(panel, results, floor)
        self.key(LIMIT_COLOUR, "┆", tr("limit (drag it)") if self._live else tr("limit"))
        if point := self.points.get(focus.policy):
            gap = results.candidates[focus.policy].gap
            span = (100 * (gap.low or 0), point[1], 100 * (gap.high or 0), point[1])
            self.whiskers(panel, [] if focus.on_tune else [span], self.theme.ink)
            self.dots(panel, [point], size=22, brush=None, pen=pg.mkPen(self.theme.ink, width=2)).setZValue(-1)
        self._key_selection(results, focus, floor)
        return True

    def _key_selection(self, results: Results, focus: Focus, floor: float) -> None:
        tr, name = self.translator.tr, self.policy_name(results.candidates[focus.policy].policy)
        if focus.policy in self.points:
            self.key(self.theme.ink, "◯", name if focus.on_tune else tr("{policy}, with its 95% interval", policy=name))
        if hidden := sum(revenue < floor for _, revenue in self.points.values()):
            self.remark(tr("Out of view, earning less: {count:policy|policies}.", count=hidden))

    def _baseline_name(self, results: Results, baseline: Candidate) -> str:
        return self.policy_name(baseline.policy)

    def _shown(self, results: Results, focus: Focus) -> list[Candidate]:
        return list(results.candidates.values())

    def _title(self, results: Results, focus: Focus, attribute: str) -> str:
        rows = say("rows.tune" if focus.on_tune else f"rows.{results.base.rows}")
        return self.translator.tr(
            "Revenue against the [gap||impact ratio] by {attribute}, on {rows}", attribute=attribute, rows=rows
        )

    def _candidates(self, panel: Any, results: Results) -> None:
        shown = [results.candidates[name] for name in self.points]
        styles = [_style(each.policy.method, each.policy.attribute_use, self.theme) for each in shown]
        dots = self.dots(
            panel,
            list(self.points.values()),
            **{key: [style[key] for style in styles] for key in styles[0]},
            data=list(self.points),
            hoverable=True,
            hoverSize=15,
            tip=lambda x, y, data: self._details(results, results.candidates[data]),
        )
        dots.setZValue(5)
        dots.sigClicked.connect(lambda _, spots, event: self._pick(spots, event))
        for each in shown:
            if each.policy.setting is None:
                words = self._baseline_name(results, each)
                anchor = (0, 1.3) if each.name == results.study.base else (0, -0.3)
                label = pg.TextItem(words, self.theme.ink, anchor=anchor, fill=faded(self.theme.paper, 0.7))
                label.setZValue(6)
                label.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
                label.setPos(*self.points[each.name])
                panel.addItem(label, ignoreBounds=True)
        for method in dict.fromkeys(each.policy.method for each in shown if each.policy.setting is not None):
            self.key(*method_style(method, self.theme), self.term(f"method.{method}"))
        self._key_uses({each.policy.attribute_use for each in shown})

    def _key_uses(self, uses: set[str]) -> None:
        if "training" in uses:
            self.key(GREY, "◉", self.translator.tr("outlined: attribute in training"))
        if "decision" in uses:
            self.key(GREY, "○", self.translator.tr("hollow: attribute used to decide"))

    def _pick(self, spots: Any, event: Any) -> None:
        box = self.panels[0].getViewBox()
        nearest = min(spots, key=lambda spot: (box.mapViewToScene(spot.pos()) - event.scenePos()).manhattanLength())
        self.picked.emit(nearest.data())

    def _details(self, results: Results, candidate: Candidate) -> str:
        details = self.translator.tr(
            "{policy}\nRevenue {revenue:money} per applicant ({kept:percent} kept)\n[Gap||Impact ratio] {gap:gap} "
            "({span:gaps})\nAttribute: {use}",
            policy=policy_title(candidate.policy),
            revenue=candidate.revenue_per_applicant,
            kept=results.revenue_kept(candidate.name),
            gap=candidate.gap.value,
            span=(candidate.gap.low, candidate.gap.high),
            use=say(f"use.{candidate.policy.attribute_use}"),
        )
        return f"<p style='white-space:pre'>{escape(details)}</p>"

    def _lines(self, panel: Any, results: Results, floor: float) -> None:
        """The two frontiers."""
        assert results.remedies
        every, blind = results.remedies.frontier, results.remedies.blind_frontier

        def through(names: tuple[str, ...]) -> list[tuple[float, float]]:
            return sorted(self.points[name] for name in names if name in self.points and self.points[name][1] >= floor)

        if len(blind) > 1:
            self.line(panel, through(blind), pg.mkPen(faded(self.theme.ink, 0.55), width=1.4))
            self.key(self.theme.ink, "─", self.translator.tr("frontier, chosen on the rows that choose"))
        if every != blind and len(every) > 1:
            self.line(panel, through(every), dashed(GREY))
            self.key(GREY, "╌", self.translator.tr("frontier if the attribute may decide"))

    def _limit(self, panel: Any, limit: float) -> Any:
        line = pg.InfiniteLine(100 * limit, pen=dashed(LIMIT_COLOUR, 2), movable=self._live, bounds=(0, 100))
        if self._live:
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.sigPositionChangeFinished.connect(lambda: self.limit_moved.emit(round(line.value() / 100, 3)))
        panel.addItem(line, ignoreBounds=True)
        return line

    def _set_range(self, panel: Any, results: Results, focus: Focus) -> float:
        """Zoomed, the view leaves out what earns far less than the best. Returns the least revenue in view."""
        revenues = [revenue for _, revenue in self.points.values()]
        floor, best = min(revenues), max(revenues)
        if focus.zoomed and best > 0:
            verdicts = results.verdicts
            offered = (name for each in verdicts for name in (each.recommended, each.for_review))
            kept = {focus.policy, results.study.base, *offered}
            floor = max(floor, min([0.7 * best, *(self.points[name][1] for name in self.points.keys() & kept)]))
        floor = min(revenue for revenue in revenues if revenue >= floor)
        room = 0.1 * (best - floor) or 0.1 * abs(best) or 1.0
        seen = [point for point in self.points.values() if point[1] >= floor - room]
        widest = max(*(gap for gap, _ in seen), self.limit_line.value(), 1.0)
        panel.setRange(xRange=(-0.02 * widest, 1.2 * widest), yRange=(floor - room, best + 2.5 * room), padding=0)
        return floor - room


def swept_methods(results: Results) -> list[str]:
    """The methods that have a curve to draw."""
    methods = [each.policy.method for each in results.candidates.values() if each.policy.setting is not None]
    return [method for method in dict.fromkeys(methods) if methods.count(method) > 1 and method not in UNORDERED]


class SweepChart(Chart):
    of_remedies = True

    def _draw(self, results: Results, focus: Focus) -> bool:
        remedies, method, tr = results.remedies, focus.method, self.translator.tr
        if not remedies or method is None or method not in swept_methods(results):
            return False
        swept = {each.policy.setting: each for each in results.candidates.values() if each.policy.method == method}
        settings = sorted(setting for setting in swept if setting is not None)
        # A few settings far beyond the others would squeeze the rest against the axis.
        logarithmic = settings[0] > 0 and settings[-1] > 8 * settings[len(settings) // 2]
        names = {"method": say(f"method.{method}"), "rows": say(f"rows.{results.base.rows}")}
        self.title.setText(tr("{method}: revenue, accuracy and gap at each setting, on {rows}", **names))
        colour, symbol = method_style(method, self.theme)
        figures: dict[str, Callable[[Candidate], float | None]] = {
            revenue_axis(results, self.translator): lambda each: each.revenue_per_applicant,
            self.term("rate.accuracy"): lambda each: each.total.rate("accuracy"),
            tr("[Gap (points)||Impact ratio]"): lambda each: None if each.gap.value is None else 100 * each.gap.value,
        }
        places = {setting: math.log10(setting) if logarithmic else setting for setting in settings}
        ticks = [(math.log10(at), self.translator.number(at)) for at in (0.001, 0.01, 0.1, 1, 3, 10, 30, 100, 1000)]
        # Only the middle panel names the setting: side by side, the names would collide.
        x_labels = (" ", self.term(f"method.{method}.setting"), " ")
        for x_label, (title, figure) in zip(x_labels, figures.items(), strict=True):
            panel = self.panel(x_label, title)
            panel.getAxis("bottom").setTicks([ticks] if logarithmic else None)
            points = [(places[each], value) for each in settings if (value := figure(swept[each])) is not None]
            self.line(panel, points, pg.mkPen(colour, width=1.5))
            self.dots(panel, points, symbol=symbol, brush=colour, size=6)
            if (base := figure(results.base)) is not None:
                panel.addItem(pg.InfiniteLine(base, angle=0, pen=dashed(GREY)))
            panel.enableAutoRange()
        self.as_percent(self.panels[1], "left")
        self.as_gap(panel, "left", self.translator.as_ratio)
        gaps = [(places[each], swept[each].gap) for each in settings if swept[each].gap.value is not None]
        spans = [(at, 100 * (gap.low or 0), at, 100 * (gap.high or 0)) for at, gap in gaps]
        self.whiskers(panel, spans, faded(colour, 0.35))
        self.key(colour, symbol, self.term(f"method.{method}"))
        self.key(GREY, "╌", self.policy_name(results.base.policy))
        criterion = say(f"criterion.{remedies.criterion}")
        self.remark(
            tr("[The gap is for {criterion}, with||The impact ratio has] its 95% interval.", criterion=criterion)
        )
        return True
