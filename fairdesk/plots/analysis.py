"""Draws the plot of any analysis."""

from itertools import accumulate
from textwrap import fill

import pyqtgraph as pg

from fairdesk.engine.analyses.analysis import exhibit_in_focus
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.audit.results import Groups, Results
from fairdesk.engine.exhibits.exhibit import DotPlot, Focus, ForestPlot, FunnelPlot, GridPlot, RatePlot, WaterfallPlot
from fairdesk.plots.annotations import Label
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, PALETTE, colour_at, faded, group_colour, group_style
from fairdesk.plots.tract_map import draw_map

_MAIN, _OTHERS = (PALETTE[0], "o", 11), ((GREY, "s", 8), (PALETTE[1], "d", 10), (PALETTE[2], "t", 9))
SERIES_SPAN, SERIES_HEIGHT = 0.72, 14
LABELS_APART = 0.07
ALARM = PALETTE[5]
_SHADES = {"material": (ALARM, 0.75), "inconclusive": (PALETTE[1], 0.3), "below_threshold": (PALETTE[2], 0.25)}
_BRUSHES = {x: faded(*_SHADES.get(x or "", (GREY, 0.2))) for x in (*_SHADES, "not_measurable", None)}
LONGEST_ROW, COLUMN_LETTERS = 64, 62


def draw_forest(chart: Chart, plot: ForestPlot) -> None:
    panel, extent = chart.panel(plot.x_label), [0.0]
    chart.name_rows(panel, plot.rows)
    panel.addItem(pg.InfiniteLine(0, pen=pg.mkPen(GREY)))
    styles = (*_OTHERS[: plot.main], _MAIN, *_OTHERS[plot.main :])
    styled = zip(plot.series.items(), styles, strict=False)
    drawn = [(name, own, style) for (name, own), style in styled if any(each.value is not None for each in own)]
    apart = SERIES_SPAN / len(plot.series)
    for place, (name, estimates, (colour, symbol, size)) in enumerate(drawn):
        placed = [(row + apart * (place - (len(drawn) - 1) / 2), each) for row, each in enumerate(estimates)]
        points = [(each.value, at) for at, each in placed if each.value is not None]
        spans = [(each.low, at, each.high, at) for at, each in placed if each.low is not None and each.high is not None]
        chart.whiskers(panel, spans, colour)
        chart.dots(panel, points, brush=colour, symbol=symbol, size=size)
        chart.key(colour, symbol, name)
        extent += [*(value for value, _ in points), *(end for span in spans for end in span[::2])]
    chart.key(chart.theme.ink, "—", chart.translator.tr("95% interval"))
    panel.setXRange(min(extent), max(extent), padding=0.06)
    chart.wanted_height = 130 + SERIES_HEIGHT * len(plot.series) * len(plot.rows)


def draw_waterfall(chart: Chart, plot: WaterfallPlot, colour: str, rising: str = GREY, falling: str = GREY) -> None:
    panel = chart.panel(plot.x_label)
    names, sizes, figures = zip(*plot.bars, strict=True)
    chart.name_rows(panel, names)
    reached = list(accumulate(sizes[:-1]))
    starts, ends, rows = [0.0, *reached[:-1], 0.0], [*reached, sizes[-1]], list(range(len(sizes)))
    steps = [rising if size > 0 else falling for size in sizes]
    brushes = [faded(colour if x == rows[-1] or (plot.from_a_total and not x) else steps[x], 0.8) for x in rows]
    lows, highs = list(map(min, starts, ends)), list(map(max, starts, ends))
    panel.addItem(pg.BarGraphItem(x0=lows, x1=highs, y=rows, height=0.6, brushes=brushes, pen=pg.mkPen(None)))
    joins = [(end, at) for row, end in enumerate(reached) for at in (row - 0.3, row + 1.3)]
    chart.line(panel, joins, dashed(GREY), connect="pairs")
    panel.addItem(pg.InfiniteLine(0, pen=pg.mkPen(GREY)))
    for row, high, figure in zip(rows, highs, figures, strict=True):
        chart.text(panel, figure, high, row)
    # The room on the right is for the figures.
    panel.setXRange(min(lows), max(highs) + 0.08 * (max(highs) - min(lows)), padding=0.03)
    chart.remark(plot.remark)


def _draw_bars(chart: Chart, plot: GridPlot) -> None:
    for column, name in enumerate(plot.columns):
        panel, cells = chart.panel(name), [cell for cell in plot.cells if cell.column == column]
        chart.name_rows(panel, plot.rows, not column, LONGEST_ROW)
        panel.addItem(pg.InfiniteLine(0, pen=pg.mkPen(GREY)))
        chart.bars(panel, [x.row for x in cells], [x.gap.value for x in cells], [_BRUSHES[x.finding] for x in cells])
        chart.whiskers(panel, [(x.gap.low or 0, x.row, x.gap.high or 0, x.row) for x in cells], chart.theme.ink)
        panel.enableAutoRange(x=True)
    chart.key(chart.theme.ink, "—", chart.translator.tr("95% interval"))


def draw_grid(chart: Chart, plot: GridPlot) -> None:
    for finding, (colour, _) in _SHADES.items():
        chart.key(colour, "s", chart.term(f"finding.{finding}"))
    (_draw_bars if plot.as_bars else _draw_cells)(chart, plot)
    chart.remark(plot.remark)


def _draw_cells(chart: Chart, plot: GridPlot) -> None:
    panel = chart.panel("")
    chart.name_rows(panel, plot.rows, longest=LONGEST_ROW)
    panel.showGrid(False, False)
    width = max(9, COLUMN_LETTERS // max(len(plot.columns), 5))
    headings = [fill(name, width, max_lines=3, placeholder="…", break_long_words=False) for name in plot.columns]
    axis = panel.getAxis("bottom")
    axis.setStyle(hideOverlappingLabels=False)
    axis.setTicks([list(enumerate(headings))])
    axis.setHeight(chart.fontMetrics().lineSpacing() * max(name.count("\n") + 1 for name in headings) + 14)
    panel.setXRange(-0.5, len(plot.columns) - 0.5, padding=0)
    brushes = [_BRUSHES[cell.finding] for cell in plot.cells]
    across, down = [cell.column for cell in plot.cells], [cell.row for cell in plot.cells]
    panel.addItem(pg.BarGraphItem(x=across, y=down, width=0.96, height=0.9, brushes=brushes, pen=pg.mkPen(None)))
    for cell in plot.cells:
        chart.text(panel, cell.figure, cell.column, cell.row, anchor=(0.5, 0.5))
    chart.wanted_height += 30


def draw_funnel(chart: Chart, plot: FunnelPlot) -> None:
    panel, tr = chart.panel(plot.x_label, plot.y_label), chart.translator.tr
    apart, usual = plot.keys or (tr("stands out"), tr("the usual gap"))
    panel.addItem(pg.InfiniteLine(plot.centre, angle=0, pen=pg.mkPen(GREY)))
    for place, (name, points) in enumerate(plot.dots.items()):
        colour, width = ((GREY, 6), (PALETTE[0], 11))[place] if plot.keys else (colour_at(2 * place), 7)
        chart.dots(panel, points, brush=faded(colour, 0.5), size=width)
        chart.key(colour, "o", name)
    if plot.outliers:
        chart.dots(panel, [each[1:] for each in plot.outliers], brush=ALARM, symbol="d", size=13)
        chart.key(ALARM, "d", apart)
    panel.notes.labels += [Label(name, ALARM, [at]) for name, *at in plot.outliers[: plot.labelled]]
    chart.key(GREY, "—", usual)
    for (name, limit), colour in zip(plot.limits.items(), (GREY, ALARM), strict=False):
        for sign in (1, -1):
            chart.line(panel, [(size, plot.centre + sign * distance) for size, distance in limit], dashed(colour))
        chart.key(colour, "– –", name)
    gaps = [gap for points in plot.dots.values() for _, gap in points] + [gap for *_, gap in plot.outliers]
    gaps += [plot.centre + sign * x for limit in plot.limits.values() for _, x in limit for sign in (1, -1)]
    sizes = [size for points in (*plot.limits.values(), *plot.dots.values()) for size, _ in points]
    panel.setXRange(min(sizes), max(sizes), padding=0.02)
    panel.setYRange(min(gaps), max(gaps), padding=0.1)


class AnalysisChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        if not self.panels:
            self.canvas.clear()  # of any map, which is no panel
        groups = results.attributes[focus.attribute]
        exhibit = exhibit_in_focus(ANALYSES[focus.analysis].exhibits(results, focus, self.translator), focus)
        match plot := exhibit.plot if exhibit else None:
            case None:
                return False
            case DotPlot():
                self._dots(plot, groups)
            case RatePlot():
                self._rates(plot, groups)
            case ForestPlot():
                draw_forest(self, plot)
            case WaterfallPlot():
                draw_waterfall(self, plot, group_colour(groups, plot.group))
            case GridPlot():
                draw_grid(self, plot)
            case FunnelPlot():
                draw_funnel(self, plot)
            case _:
                draw_map(self, plot)
        self.title.setText(plot.title)
        return True

    def _attributes(self, results: Results, focus: Focus) -> tuple[str, ...]:
        return (focus.attribute,) if ANALYSES[focus.analysis].by_attribute else tuple(results.attributes)

    def _dots(self, plot: DotPlot, groups: Groups) -> None:
        panel = self.panel(plot.x_label)
        self.name_rows(panel, plot.rows)
        panel.showGrid(True, True, 0.18)
        panel.addItem(pg.InfiniteLine(plot.reference, pen=dashed(GREY)))
        for group, points in plot.dots.items():
            if points:
                colour, symbol = group_style(groups, group)
                self.dots(panel, points, brush=faded(colour, 0.85), symbol=symbol, size=11)
                self.key(colour, symbol, group)
        panel.setXRange(*plot.x_range, padding=0.02)

    def _rates(self, plot: RatePlot, groups: Groups) -> None:
        panel = self.panel(plot.x_label, plot.y_label)
        panel.getAxis("bottom").format_tick = self.translator.number
        self.as_percent(panel, *(["bottom"] if plot.labels else ["left", "bottom"] if plot.diagonal else ["left"]))
        last = -1.0
        for x, text in (plot.labels or {}).items():
            if x - last > LABELS_APART:
                last, top = x, max([0.0, *(y.high or 0 for ys in plot.curves.values() for at, y in ys if at == x)])
                self.text(panel, text, x, top, anchor=(0.5, 1))
        if plot.diagonal:
            panel.addItem(pg.InfiniteLine((0, 0), angle=45, pen=dashed(GREY)), ignoreBounds=True)
            self.key(GREY, "– –", plot.diagonal)
        for group, rates in plot.curves.items():
            colour, symbol = group_style(groups, group)
            if points := [(x, rate.value or 0.0) for x, rate in rates]:
                self.whiskers(panel, [(x, rate.low or 0, x, rate.high or 0) for x, rate in rates], faded(colour, 0.45))
                self.line(panel, points, pg.mkPen(colour, width=1.4))
                self.dots(panel, points, brush=colour, symbol=symbol, size=8)
                self.key(colour, symbol, group)
        self.remark(plot.remark)
        panel.enableAutoRange()
