"""Revenue against the gap, for every policy; and each against a method's setting."""

import math
from collections.abc import Callable
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from fairdesk.engine.audit.results import TEST, TUNE, Candidate, Results
from fairdesk.engine.base import Translator, say
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.choice import TunedPolicy, frontier
from fairdesk.engine.remedies.registry import CORRECTIONS, METHODS, UNORDERED
from fairdesk.engine.remedies.roc_regions import Point
from fairdesk.engine.report.proposal import proposed, today_heading, verdict_at
from fairdesk.plots.annotations import Label
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, Theme, faded, method_colour

LIMIT_COLOUR, LEAST_IN_VIEW = "#D9534A", 0.75


def revenue_axis(results: Results, translator: Translator) -> str:
    if currency := results.study.money and results.study.money.currency:
        return translator.tr("Revenue per applicant ({currency})", currency=currency)
    return translator.tr("Revenue per applicant")


class TradeOffChart(Chart):
    """Each method's frontier on the rows that choose, and the selected policy on the test rows too."""

    of_remedies = True
    left_out: tuple[str, ...] = ()
    """The methods of which it has no policy, unless that is selected."""

    picked = Signal(str)
    limit_moved = Signal(float)

    def __init__(self, translator: Translator, theme: Theme, live: bool = False) -> None:
        super().__init__(translator, theme)
        self._live = live
        self.points: dict[str, Point] = {}

    def _draw(self, results: Results, focus: Focus) -> bool:
        remedies, tr = results.remedies, self.translator.tr
        tuned = [TunedPolicy(each.policy, each.tune) for each in results.candidates.values() if each.tune]
        tuned = [x for x in tuned if x.policy.method not in self.left_out or x.policy.name == focus.policy]
        measured = (x for x in tuned if x.metrics.revenue_per_applicant is not None)
        every = {x.policy.name: (100 * x.metrics.gap, x.revenue) for x in measured if x.metrics.gap is not None}
        self.points, self._styles = {}, dict[str, Any]()
        if not remedies or not every:
            return False
        by = remedies.attribute
        if len(remedies.groups) < len(results.attributes[by].known):
            by = tr("{attribute} ({groups:quoted})", attribute=by, groups=remedies.groups)
        self.title.setText(tr("Revenue against the [gap||impact ratio] by {attribute}", attribute=by))
        panel = self.panel(self.term(f"criterion.{remedies.criterion}.axis"), revenue_axis(results, self.translator))
        self.as_gap(panel, "bottom", remedies.criterion == RATIO)
        rows = say("rows.all" if results.study.split.in_sample else "rows.tune")
        self.key(GREY, "●", tr("each method's best, on {rows}", rows=rows))
        kept, lines = self._mark(panel, results, focus, every), list[Point]()
        for method in METHODS:
            if best := frontier(own := [each for each in tuned if each.policy.method == method]):
                beaten = {x.policy.name for x in own} & every.keys() - set(best) if focus.beaten else ()
                self._frontier(panel, focus, method, *({x: every[x] for x in each} for each in (best, beaten)))
                lines += [every[name] for name in (*best, *beaten)]
        self._markers(panel, results)
        verdict = verdict_at(results)
        limit = focus.limit if focus.limit is not None else verdict.limit if verdict else min(remedies.limits)
        self._set_range(panel, [*kept, *lines], kept if focus.zoomed else [*kept, *lines], limit)
        self._limit(panel, limit)
        return True

    def _mark(self, panel: Any, results: Results, focus: Focus, every: dict[str, Point]) -> list[Point]:
        """Mark today's policy, the other baselines, the proposal and the selected policy, and give their points."""
        ink, base, proposal = self.theme.ink, results.base, proposed(results, None)
        baselines = (each.policy for each in results.candidates.values() if each.policy.method not in METHODS)
        names = {each.name: self.policy_name(each) for each in baselines}
        names[base.name] = self.term(today_heading(results))
        names |= {proposal.name: self.term("proposal.proposal")} if proposal else {}
        for name in (each for each in names if each in every):
            symbol, size = ("star", 20) if proposal and name == proposal.name else ("s", 11)
            self._add({name: every[name]}, ink, size, symbol)
            panel.notes.labels.append(Label(names[name], ink, [every[name]]))
        if point := every.get(focus.policy):
            self._add({focus.policy: point}, ink, 8)
            self.dots(panel, [point], size=24, brush=None, pen=pg.mkPen(ink, width=1.6)).setZValue(-1)
        # Revenue differs between the two sets of rows, so a held-out figure is read against today's.
        pair = {name: results.candidates[name] for name in (focus.policy, base.name) if name in every}
        selected = self.term("proposal.selected")
        ends = [at for x in pair.values() for at in self._held_out(panel, x, names.get(x.name, selected))]
        return [*self.points.values(), *ends]

    def _held_out(self, panel: Any, candidate: Candidate, name: str) -> list[Point]:
        """Draw its figure on the rows that are reported on, and give the ends of the gap's interval."""
        gap, revenue, ink, tr = candidate.gap, candidate.revenue_per_applicant, self.theme.ink, self.translator.tr
        if candidate.rows == TUNE or gap.value is None or gap.low is None or gap.high is None or revenue is None:
            return []
        point, *ends = ((100 * each, revenue) for each in (gap.value, gap.low, gap.high))
        self.line(panel, [self.points[candidate.name], point], pg.mkPen(GREY, style=Qt.PenStyle.DotLine))
        self.line(panel, ends, pg.mkPen(faded(ink, 0.16), width=6)).setZValue(-2)
        self.dots(panel, [point], symbol="d", size=13, brush=self.theme.paper, pen=pg.mkPen(ink, width=1.6))
        panel.notes.labels += [Label(tr("{policy}, tested", policy=name), GREY, [point])] * (candidate.rows == TEST)
        self.key(ink, "◇", tr("on {rows}, with the 95% interval", rows=say(f"rows.{candidate.rows}")))
        return ends

    def _frontier(
        self, panel: Any, focus: Focus, method: str, best: dict[str, Point], beaten: dict[str, Point]
    ) -> None:
        """A hidden method keeps a faint name, by which it is brought back."""
        colour, line, name = method_colour(method, self.theme), list(best.values()), self.term(f"method.{method}")
        if method in focus.hidden_methods:
            panel.notes.labels.append(Label(f"+ {name}", faded(colour, 0.45), line, method))
            return
        self.line(panel, line, dashed(colour, 1.6) if method in CORRECTIONS else pg.mkPen(colour, width=2.4))
        self._add(best, colour, 7)
        self._add(beaten, faded(colour, 0.28), 7)
        if method in CORRECTIONS:
            self.key(GREY, "– –", self.translator.tr("needs the attribute to decide"))
        panel.notes.labels.append(Label(name, colour, line, method))

    def _add(self, points: dict[str, Point], colour: Any, size: int, symbol: str = "o") -> None:
        """A policy keeps the marker that it was first given."""
        self.points |= points
        self._styles = dict.fromkeys(points, (pg.mkBrush(colour), size, symbol)) | self._styles

    def _markers(self, panel: Any, results: Results) -> None:
        """All in one item, which is quicker. Each can be clicked, and names its policy under the pointer."""
        names = list(reversed(self.points))
        style = {key: [self._styles[x][at] for x in names] for at, key in enumerate(("brush", "size", "symbol"))}
        dots = self.dots(panel, [self.points[x] for x in names], data=names, hoverable=True, hoverSize=14, **style)
        dots.opts["tip"] = lambda x, y, data: f"<p>{escape(self.policy_name(results.candidates[data].policy))}</p>"
        dots.sigClicked.connect(lambda _, spots, event: self._pick(spots, event))

    def _pick(self, spots: Any, event: Any) -> None:
        box = self.panels[0].getViewBox()
        nearest = min(spots, key=lambda spot: (box.mapViewToScene(spot.pos()) - event.scenePos()).manhattanLength())
        self.picked.emit(nearest.data())

    def _limit(self, panel: Any, limit: float) -> None:
        line = pg.InfiniteLine(100 * limit, pen=dashed(LIMIT_COLOUR, 1.5), movable=self._live, bounds=(0, 100))
        if self._live:
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.sigPositionChangeFinished.connect(lambda: self.limit_moved.emit(round(line.value() / 100, 3)))
        panel.addItem(line, ignoreBounds=True)
        low, high = panel.viewRange()[1]
        panel.notes.avoided.append([(100 * limit, low), top := (100 * limit, high - 0.01 * (high - low))])
        panel.notes.labels.insert(0, Label(self.translator.tr("Limit") + " ↔" * self._live, LIMIT_COLOUR, [top]))

    def _set_range(self, panel: Any, points: list[Point], kept: list[Point], limit: float) -> None:
        """The view leaves out what earns far less than the best, unless it is to be `kept`."""
        floor, best = min(y for _, y in points), max(y for _, y in points)
        floor = max(floor, min([LEAST_IN_VIEW * best, *(y for _, y in kept)])) if best > 0 else floor
        room = 0.08 * (best - floor) or 0.1 * abs(best) or 1.0
        widest = max(*(gap for gap, y in points if y >= floor), 100 * limit, 1.0)
        panel.setRange(xRange=(-0.02 * widest, 1.06 * widest), yRange=(floor - room, best + 1.5 * room), padding=0)
        if below := sum(y < floor - room for _, y in self.points.values()):
            self.remark(self.translator.tr("Out of view, earning less: {count:policy|policies}.", count=below))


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
        colour = method_colour(method, self.theme)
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
            self.dots(panel, points, brush=colour, size=6)
            if (base := figure(results.base)) is not None:
                panel.addItem(pg.InfiniteLine(base, angle=0, pen=dashed(GREY)))
            panel.enableAutoRange()
        self.as_percent(self.panels[1], "left")
        self.as_gap(panel, "left", self.translator.as_ratio)
        gaps = [(places[each], swept[each].gap) for each in settings if swept[each].gap.value is not None]
        spans = [(at, 100 * (gap.low or 0), at, 100 * (gap.high or 0)) for at, gap in gaps]
        self.whiskers(panel, spans, faded(colour, 0.35))
        self.key(colour, "o", self.term(f"method.{method}"))
        self.key(GREY, "–", self.policy_name(results.base.policy))
        about = {"criterion": say(f"criterion.{remedies.criterion}")}
        self.remark(tr("[The gap is for {criterion}, with||The impact ratio has] its 95% interval.", **about))
        return True
