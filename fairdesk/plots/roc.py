"""The ROC plane: where each group is, what it can reach, and where the linear programme takes it."""

from html import escape
from textwrap import shorten
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF
from PySide6.QtWidgets import QGraphicsPolygonItem

from fairdesk.engine.audit.results import Groups, Results
from fairdesk.engine.base import Value, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.roc_regions import Regions
from fairdesk.engine.report.main_plots import RocView, roc_view
from fairdesk.plots.annotations import Label
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import GREY, faded, group_colour

LEAST_MARGIN = 0.02


class RocChart(Chart):
    """The whole plane, beside a close-up of the groups and their target."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        if not (view := roc_view(results, focus.policy, focus.attribute)):
            return False
        tr, groups, plane = self.translator.tr, results.attributes[focus.attribute], view.plane
        by_flip = results.candidates[focus.policy].policy.rule.overturns or not plane.by_cutoff
        regions = plane.by_flip if by_flip else plane.by_cutoff
        names: dict[str, Value] = {"attribute": focus.attribute, "rows": say(f"rows.{plane.rows}")}
        title = tr("ROC regions by {attribute}, on {rows}", **names)
        if view.targets and (remedies := results.remedies) and remedies.attribute == focus.attribute:
            title = (
                tr("Equalised odds by linear programme: by {attribute}, on {rows}", **names)
                if remedies.criterion == "equalized_odds"
                else tr("Correction by linear programme: by {attribute}, on {rows}", **names)
            )
        self.title.setText(title)
        whole = self._plane(self.policy_name(view.model.policy), view, groups, regions, False)
        if points := [*plane.points.values(), *view.targets.values()]:
            low, high = np.min(points, axis=0), np.max(points, axis=0)
            margin = max(0.35 * (high - low).max(), LEAST_MARGIN)
            (left, bottom), (right, top) = np.maximum(low - margin, 0), np.minimum(high + margin, 1)
            frame = [(left, bottom), (left, top), (right, top), (right, bottom), (left, bottom)]
            self.line(whole, frame, pg.mkPen(faded(self.theme.ink, 0.6)))
            close = self._plane(tr("Close-up"), view, groups, regions, True)
            close.setRange(xRange=(left, right), yRange=(bottom, top), padding=0.01)
        self.remark(
            tr("Each outline is what a group can reach if the model's decisions are overturned at random.")
            if by_flip
            else tr("Each outline is what a group can reach with its own cut-offs on the score.")
        )
        return True

    def _plane(self, heading: str, view: RocView, groups: Groups, regions: Regions | None, named: bool) -> Any:
        """A panel of the whole plane. Its points are `named`, or else its shared region is."""
        tr, plane, ink = self.translator.tr, view.plane, self.theme.ink
        panel = self.panel(self.term("rate.fpr"), self.term("rate.tpr"))
        if panel.titleLabel.text != (heading := escape(shorten(heading, 60, placeholder="…"))):
            panel.setTitle(heading, color=ink, size=f"{self.font().pointSizeF()}pt")
        self.as_percent(panel, "left", "bottom")
        panel.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        if regions:
            shared = QGraphicsPolygonItem(QPolygonF([QPointF(*point) for point in regions.shared]))
            shared.setBrush(faded(self.theme.accent, 0.13))
            shared.setPen(pg.mkPen(None))
            panel.addItem(shared)
            if not named:
                centre = tuple(np.mean([max(regions.shared, key=lambda at: at[1] - at[0]), (0.6, 0.6)], axis=0))
                panel.notes.labels.append(Label(tr("Open to every group"), self.theme.accent, [centre]))
        for group in dict.fromkeys([*plane.points, *plane.curves]):
            colour, point = group_colour(groups, group), plane.points.get(group)
            outline = regions.groups.get(group, ()) if regions else plane.curves.get(group, ())
            self.line(panel, outline, pg.mkPen(colour, width=3))
            self.key(colour, "o", group)
            if point:
                self.dots(panel, [point], brush=colour, size=13, pen=self.theme.paper).setZValue(3)
                panel.notes.labels += [Label(self.translator.group(group), colour, [point])] * named
                panel.notes.arrows += [(point, view.targets[group], ink)] if group in view.targets else []
        # Every region has the diagonal for an edge.
        self.line(panel, [(0, 0), (1, 1)], pg.mkPen(self.theme.paper, width=4.5))
        self.line(panel, [(0, 0), (1, 1)], pg.mkPen(GREY))
        if targets := list(view.targets.values()):
            self.dots(panel, targets, symbol="star", size=18 if named else 12, brush=ink).setZValue(4)
            panel.notes.labels += [Label(tr("Target"), ink, targets[:1])] * named
        return panel


class ModelsChart(RocChart):
    """The models with and without the protected inputs, side by side."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        tr, groups = self.translator.tr, results.attributes[focus.attribute]
        headings = {"full": tr("With the protected inputs"), "blind": tr("Without the protected inputs")}
        views = [roc_view(results, name, focus.attribute) for name in headings if name in results.candidates]
        if len(shown := [x for x in views if x and x.model.name in headings and x.plane.by_flip]) < 2:
            return False
        for view in shown:
            self._plane(headings[view.model.name], view, groups, view.plane.by_flip, True)
        rows = say(f"rows.{view.plane.rows}")
        self.title.setText(tr("The two models by {attribute}, on {rows}", attribute=focus.attribute, rows=rows))
        self.remark(tr("Each outline is what a group can reach if the model's decisions are overturned at random."))
        return True
