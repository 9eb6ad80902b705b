"""The ROC plane: where each group is, what it can reach, and where a correction takes it."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF
from PySide6.QtWidgets import QGraphicsPolygonItem

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Value, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.remedies.roc_regions import Outline, RocPlane, roc_point
from fairdesk.engine.stats.intervals import rate_estimate
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, faded, group_colour


class RocChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        if not (plane := next((each for each in results.planes if each.attribute == focus.attribute), None)):
            return False
        tr, groups = self.translator.tr, results.attributes[focus.attribute]
        by_flip = results.candidates[focus.policy].policy.rule.overturns or not plane.by_cutoff
        regions = plane.by_flip if by_flip else plane.by_cutoff
        names: dict[str, Value] = {"attribute": focus.attribute, "rows": say(f"rows.{plane.rows}")}
        self.title.setText(
            tr("What overturning decisions can reach, by {attribute}, on {rows}", **names)
            if by_flip
            else tr("What cut-offs on the score can reach, by {attribute}, on {rows}", **names)
        )
        panel = self.panel(self.term("rate.fpr"), self.term("rate.tpr"))
        self.as_percent(panel, "left", "bottom")
        panel.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        self.line(panel, [(0, 0), (1, 1)], dashed(GREY))
        for group in dict.fromkeys([*plane.points, *plane.curves]):
            colour = group_colour(groups, group)
            if regions and group in regions.groups:
                self._shade(panel, regions.groups[group], faded(colour, 0.0), faded(colour, 0.9 if by_flip else 0.45))
            if group in plane.curves:
                self.line(panel, plane.curves[group], dashed(colour) if by_flip else pg.mkPen(colour, width=1.6))
            if group in plane.points:
                self.dots(panel, [plane.points[group]], brush=colour, size=12, pen=self.theme.paper).setZValue(3)
            self.key(colour, "s", group)
        if regions:
            self._shade(panel, regions.shared, faded(GREY, 0.22), faded(self.theme.ink, 0.6))
            self.key(GREY, "▨", tr("open to every group"))
        if plane.points:
            self.key(self.theme.ink, "o", self.policy_name(results.base.policy))
        if focus.policy != results.study.base:
            self._correction(panel, results, focus, plane)
        return True

    def _shade(self, panel: Any, outline: Outline, fill: Any, edge: Any) -> None:
        shape = QGraphicsPolygonItem(QPolygonF([QPointF(*point) for point in outline]))
        shape.setBrush(pg.mkBrush(fill))
        shape.setPen(pg.mkPen(edge))
        panel.addItem(shape)

    def _correction(self, panel: Any, results: Results, focus: Focus, plane: RocPlane) -> None:
        candidate, groups = results.candidates[focus.policy], results.attributes[focus.attribute]
        tr, name = self.translator.tr, policy_title(candidate.policy)
        repaired = results.remedies and results.remedies.attribute == focus.attribute
        targets = candidate.tune.groups if candidate.tune and repaired else {}
        audit = results.audit(focus.policy, focus.attribute, rows=candidate.rows)
        for group in dict.fromkeys([*plane.points, *plane.curves]):
            colour, counts = group_colour(groups, group), audit.counts[group]
            if group in targets and (target := roc_point(targets[group])):
                self.dots(panel, [target], symbol="x", brush=colour, size=14, pen=self.theme.ink).setZValue(5)
                if group in plane.points:
                    self.line(panel, [plane.points[group], target], dashed(colour, 1.4))
            if actual := roc_point(counts):
                fpr, tpr = (rate_estimate(counts.share(rate)) for rate in ("fpr", "tpr"))
                across = (fpr.low or 0, actual[1], fpr.high or 0, actual[1])
                self.whiskers(panel, [across, (actual[0], tpr.low or 0, actual[0], tpr.high or 0)], colour)
                self.dots(panel, [actual], symbol="d", brush=colour, size=13, pen=self.theme.ink).setZValue(4)
        if targets:
            self.key(self.theme.ink, "x", tr("target of {policy}", policy=name))
        rows = say(f"rows.{audit.rows}")
        self.key(self.theme.ink, "d", tr("{policy} on {rows}, with 95% intervals", policy=name, rows=rows))
