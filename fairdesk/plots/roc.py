"""The ROC plane: where each group is, what it can reach, and where the linear programme takes it."""

from html import escape
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from fairdesk.engine.audit.results import Groups, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.report.roc_views import RocView, roc_views
from fairdesk.plots.annotations import Label
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import GREY, faded, group_colour

DIAGONAL = {(0, 0), (1, 1)}


class RocChart(Chart):
    """A model's whole plane beside a close-up of its groups, or the two models side by side."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        if not (views := roc_views(results, focus)):
            return False
        tr, groups, view, remedies = self.translator.tr, results.attributes[focus.attribute], views[0], results.remedies
        by_flip = bool(views[1:] or results.candidates[focus.policy].policy.rule.overturns or not view.plane.by_cutoff)
        model = self.policy_name(view.model.policy)
        title = tr("ROC regions") if views[1:] else tr('ROC regions of "{model}"', model=model)
        if view.targets and remedies and (remedies.attribute, remedies.criterion) == (groups.name, "equalized_odds"):
            title = tr("Equalised odds by linear programme")
        rows = say(f"rows.{view.plane.rows}")
        self.title.setText(tr("{title}, by {attribute}, on {rows}", title=title, attribute=groups.name, rows=rows))
        headings = {"full": tr("Model with the protected inputs"), "blind": tr("Model without the protected inputs")}
        for each in views:
            whole = self._plane(headings.get(each.model.name, tr("Whole plane")), each, groups, by_flip, len(views) > 1)
            whole.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        if not views[1:] and (points := [*view.plane.points.values(), *view.targets.values()]):
            margin = max(0.35 * np.ptp(points, axis=0).max(), 0.02)
            (left, low), (right, top) = np.clip([np.min(points, 0) - margin, np.max(points, 0) + margin], 0, 1)
            self.line(whole, [(left, low), (left, top), (right, top), (right, low), (left, low)], pg.mkPen(GREY))
            self._plane(tr("Close-up"), view, groups, by_flip, True).setRange(xRange=(left, right), yRange=(low, top))
        self.key(faded(self.theme.accent, 0.4).name(QColor.NameFormat.HexArgb), "s", tr("open to every group"))
        by = tr("if some decisions are overturned at random") if by_flip else tr("with cut-offs of its own")
        self.remark(tr("Each outline is what a group can reach {by}.", by=by))
        return True

    def _plane(self, heading: str, view: RocView, groups: Groups, by_flip: bool, named: bool) -> Any:
        plane, ink, panel = view.plane, self.theme.ink, self.panel(self.term("rate.fpr"), self.term("rate.tpr"))
        if panel.titleLabel.text != escape(heading):
            panel.setTitle(escape(heading), color=ink, size=f"{self.font().pointSizeF()}pt", bold=True)
        self.as_percent(panel, "left", "bottom")
        if regions := plane.by_flip if by_flip else plane.by_cutoff:
            self.line(panel, regions.shared, None, fillLevel="enclosed", brush=faded(self.theme.accent, 0.14))
        for group in dict.fromkeys([*plane.points, *plane.curves]):
            colour, outline = group_colour(groups, group), (regions.groups if regions else plane.curves).get(group, ())
            # Every region has the diagonal for an edge, so it is drawn as no group's.
            edges = np.array([*({*edge} != DIAGONAL for edge in pairwise(outline)), False])
            self.line(panel, outline, pg.mkPen(colour, width=3), connect=edges[: len(outline)])
            self.key(colour, "o", group)
            if point := plane.points.get(group):
                self.dots(panel, [point], brush=colour, size=13, pen=self.theme.paper).setZValue(3)
                panel.notes.labels += [Label(self.translator.group(group), colour, [point])] * named
                panel.notes.arrows += [(point, view.targets[group])] if group in view.targets else []
        self.line(panel, list(DIAGONAL), pg.mkPen(GREY))
        if targets := list(view.targets.values()):
            self.dots(panel, targets, symbol="star", size=20 if named else 12, brush=ink).setZValue(4)
            panel.notes.labels += [Label(self.translator.tr("Target"), ink, targets[:1])] * named
        return panel
