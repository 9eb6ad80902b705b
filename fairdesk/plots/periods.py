"""Each gap over time: in the study, and then in every later period."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextOption

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Value, say
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.monitoring.measure import periods_of
from fairdesk.engine.monitoring.period_summary import period_title
from fairdesk.engine.project.project import Period, Project
from fairdesk.engine.report.sections.periods import marked_title, monitored_metrics
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.metrics import is_ratio
from fairdesk.engine.study.schema import Metric
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.rates import draw_parity, metric_axis
from fairdesk.plots.style import GREY, PALETTE, faded, group_style

HEIGHT = 340
MIN_LABEL_WIDTH = 56
HIGHEST_RATIO = 2.0
LIMIT_COLOUR = PALETTE[5]


def period_attributes(project: Project) -> list[str]:
    """The attributes with a gap measured in some later period."""
    attributes = project.results.attributes if project.results else {}
    periods = periods_of(project) if project.periods else ()
    return [name for name in attributes if any(_series(periods[1:], name, x) for x in monitored_metrics(periods))]


def _series(periods: Sequence[Period], attribute: str, metric: Metric) -> dict[str, dict[int, Estimate]]:
    """The measured estimates, by group and then by the period's index."""
    series: dict[str, dict[int, Estimate]] = {}
    for place, period in enumerate(periods):
        for each in audit.disparities if (audit := period.audit(attribute)) else ():
            if each.metric == metric and each.estimate.value is not None:
                series.setdefault(each.group, {})[place] = each.estimate
    return series


class PeriodsChart(Chart):
    _periods: Sequence[Period] = ()

    def show_periods(self, project: Project, attribute: str) -> bool:
        """Draw an attribute's gaps. False, and an empty chart, unless `period_attributes` lists it."""
        return self.redraw(lambda: self._draw_periods(project, attribute))

    def _draw_periods(self, project: Project, attribute: str) -> bool:
        self.title.clear()
        self.wanted_height = HEIGHT
        if not project.results or attribute not in period_attributes(project):
            return False
        self.mark_estimated(project.results, attribute)
        results, tr = project.results, self.translator.tr
        self._periods = periods = periods_of(project)
        groups, policy = results.attributes[attribute], policy_title(results.candidates[periods[0].policy].policy)
        names: dict[str, Value] = {"attribute": attribute, "reference": groups.reference, "policy": policy}
        self.title.setText(tr('Gaps by {attribute} over time, compared with "{reference}": {policy}', **names))
        by_metric = {x: found for x in monitored_metrics(periods) if (found := _series(periods, attribute, x))}
        drawn = [group for group in groups.names if any(group in series for series in by_metric.values())]
        for group in drawn:
            self.key(*group_style(groups, group), group)
        self._limit_panel(attribute)
        for metric, series in by_metric.items():
            self._metric_panel(results, attribute, metric, {group: series.get(group, {}) for group in drawn})
        if any(results.thresholds.get(metric) for metric in by_metric):
            self.key(GREY, "s", tr("within the threshold"))
        self.key(self.theme.ink, "|", tr("95% interval"))
        if any(each.policy != periods[0].policy for each in periods):
            self.remark(tr("A hollow point was measured with another policy, and is not comparable."))
        if any(each.incomplete for each in periods):
            hollow = tr("A hollow point in an incomplete period leaves out rows whose values the study does not know.")
            self.remark(hollow)
        return True

    def _limit_panel(self, attribute: str) -> None:
        """The repair's own criterion, over all its groups."""
        tr, criterion = self.translator.tr, self._periods[0].limit.criterion
        every = enumerate(period.limit for period in self._periods)
        checks = {place: each for place, each in every if (each.attribute, each.criterion) == (attribute, criterion)}
        if not (gaps := {place: each.gap for place, each in checks.items() if each.gap.value is not None}):
            return
        title = tr("[Widest gap: {criterion} (points)||Lowest impact ratio]", criterion=say(f"criterion.{criterion}"))
        panel = self._timeline(title)
        self.as_gap(panel, "left", criterion == RATIO)
        limits = {place: 100 * each.limit for place, each in checks.items() if each.limit is not None}
        ends = [(place + side, limit) for place, limit in limits.items() for side in (-0.5, 0.5)]
        self.line(panel, ends, dashed(LIMIT_COLOUR, 1.6), connect="pairs")
        extent = self._trace(panel, gaps, 100, 0, self.theme.ink, "star")
        panel.setYRange(0, max(*extent, *limits.values()), padding=0.06)
        self.key(self.theme.ink, "star", tr("[widest gap||lowest ratio] between the groups that are held to the limit"))
        self.key(LIMIT_COLOUR, "– –", tr("limit"))

    def _metric_panel(
        self, results: Results, attribute: str, metric: Metric, series: dict[str, dict[int, Estimate]]
    ) -> None:
        groups, ratio = results.attributes[attribute], is_ratio(metric)
        scale, name = metric_axis(results, metric, self.translator)
        panel = self._timeline(name)
        extent = draw_parity(panel, metric, scale, results.thresholds.get(metric), "horizontal")
        for order, (group, estimates) in enumerate(series.items()):
            offset = min(0.12, 0.7 / len(series)) * (order - (len(series) - 1) / 2)
            spans = self._trace(panel, estimates, scale, offset, *group_style(groups, group))
            extent += [min(end, HIGHEST_RATIO) if ratio else end for end in spans]
            extent += [scale * (each.value or 0) for each in estimates.values()]
        panel.setYRange(min(extent), max(extent), padding=0.06)

    def _trace(
        self, panel: Any, estimates: dict[int, Estimate], scale: float, offset: float, colour: str, symbol: str
    ) -> list[float]:
        """Draw a series, and return its y values. A line joins only complete neighbours of the same policy."""
        points = {place: (place + offset, scale * (each.value or 0)) for place, each in estimates.items()}
        periods = self._periods
        alike = [at for at in points if periods[at].policy == periods[0].policy and not periods[at].incomplete]
        if joins := [points[end] for pair in pairwise(alike) if pair[1] - pair[0] == 1 for end in pair]:
            self.line(panel, joins, pg.mkPen(faded(colour, 0.55), width=1.2), connect="pairs")
        ends = ((place + offset, each.low, each.high) for place, each in estimates.items())
        spans = [(at, scale * low, at, scale * high) for at, low, high in ends if low is not None and high is not None]
        self.whiskers(panel, spans, colour)
        if points:
            brushes = [pg.mkBrush(colour if place in alike else self.theme.paper) for place in points]
            self.dots(panel, list(points.values()), brush=brushes, pen=colour, symbol=symbol, size=10)
        return [y for _, y in points.values()] + [end for span in spans for end in span[1::2]]

    def _timeline(self, y_label: str) -> Any:
        known = list(self.panels)
        panel = self.panel("", y_label)
        if panel not in known:
            panel.getViewBox().sigResized.connect(self._label)
        self.canvas.ci.layout.setColumnStretchFactor(self.panels.index(panel), 1)
        panel.showGrid(False, True, 0.18)
        self.as_gap(panel, "left", False)
        panel.setXRange(-0.5, len(self._periods) - 0.5, padding=0)
        self._label(panel.getViewBox())
        return panel

    def _label(self, view: Any) -> None:
        """Wrap the y label, and name as many periods as fit, from the latest back."""
        left, bottom = (view.parentItem().getAxis(side) for side in ("left", "bottom"))
        left.label.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
        left.label.setTextWidth(view.height())
        left.setWidth(left.label.boundingRect().height() + self.fontMetrics().horizontalAdvance("-0.00"))
        left.resizeEvent()
        room = max(view.width(), 1) / len(self._periods)
        titles = (marked_title(each, period_title(each)) for each in self._periods)
        names = [" ".join(self.translator.format_field(title, "").split()) for title in titles]
        step = math.ceil(min(MIN_LABEL_WIDTH, max(map(self.fontMetrics().horizontalAdvance, names)) + 6) / room)
        width = int(min(step * room, room + MIN_LABEL_WIDTH / 2)) - 4
        bottom.setStyle(hideOverlappingLabels=False)
        bottom.setHeight(2 * self.fontMetrics().height() + 4)
        bottom.setTicks([[(at, self._wrapped(names[at], width)) for at in range(len(names) - 1, -1, -step)]])

    def _wrapped(self, name: str, width: int) -> str:
        """A name on two lines at most. Names such as those of files tend to differ at the end, so that is kept."""
        font = self.fontMetrics()
        if font.horizontalAdvance(name) <= width:
            return name
        fits = max(end for end in range(len(name)) if not end or font.horizontalAdvance(name[:end]) <= width)
        end = max(name.rfind(sign, 0, fits + 1) for sign in " _-")
        end = end if end > 0 else fits
        return f"{name[:end]}\n{font.elidedText(name[end:].strip(), Qt.TextElideMode.ElideLeft, width)}"
