"""Draws the plot of any analysis."""

import pyqtgraph as pg

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.plot import DotPlot, ForestPlot, FunnelPlot, GridPlot, RatePlot, WaterfallPlot
from fairdesk.engine.results import Groups, Results
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.examination import draw_forest, draw_funnel, draw_grid, draw_waterfall
from fairdesk.plots.style import GREY, faded, group_style


class AnalysisChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        groups = results.attributes[focus.attribute]
        match plot := ANALYSES[focus.analysis].plot(results, focus, self.translator):
            case None:
                return False
            case DotPlot():
                self._dots(plot, groups)
            case RatePlot():
                self._rates(plot, groups)
            case ForestPlot():
                draw_forest(self, plot)
            case WaterfallPlot():
                draw_waterfall(self, plot, groups)
            case GridPlot():
                draw_grid(self, plot)
            case FunnelPlot():
                draw_funnel(self, plot)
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
        self.as_percent(panel, "left", *(["bottom"] if plot.diagonal else []))
        if plot.diagonal:
            panel.addItem(pg.InfiniteLine((0, 0), angle=45, pen=dashed(GREY)), ignoreBounds=True)
            self.key(GREY, "╌", plot.diagonal)
        for group, rates in plot.curves.items():
            colour, symbol = group_style(groups, group)
            if points := [(x, rate.value or 0.0) for x, rate in rates]:
                self.whiskers(panel, [(x, rate.low or 0, x, rate.high or 0) for x, rate in rates], faded(colour, 0.45))
                self.line(panel, points, pg.mkPen(colour, width=1.4))
                self.dots(panel, points, brush=colour, symbol=symbol, size=8)
                self.key(colour, symbol, group)
        self.remark(plot.remark)
        panel.enableAutoRange()
