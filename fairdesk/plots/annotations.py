"""Labels and arrows over a panel. They are laid out in pixels as it is painted, so they suit any size."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

CELL, DISTANCES = 6, np.array([6, 18, 32, 48, 70])
"""In pixels: the grid that counts what is drawn, and how far a label may stand from its place."""
SIDES = np.array([(0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1)])


class Label(NamedTuple):
    """The name of a point, or of the line through several. A click on it gives its `key`."""

    text: str
    colour: str | QColor
    points: list[Any]
    key: str = ""


class Annotations(pg.GraphicsWidget):
    def __init__(self, box: Any, chart: Any) -> None:
        super().__init__(box)
        self._box, self._chart = box, chart
        self.clear()
        box.sigResized.connect(lambda: self.resize(box.size()))

    def clear(self) -> None:
        """An arrow is a pair of points, as is a line to be `avoided` that the panel has no curve for."""
        self.labels, self.arrows, self.avoided = list[Label](), list[Any](), list[Any]()
        self.rooms: dict[str, QRectF] = {}

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        (font := self._chart.font()).setBold(True)
        painter.setFont(font)
        taken, self.rooms = np.zeros(np.array(self.size().toTuple(), int) // CELL + 1), {}
        for item in self._box.addedItems if self.labels else ():
            if (is_line := isinstance(item, pg.PlotCurveItem)) or isinstance(item, pg.ScatterPlotItem):
                cells = self._pixels(np.column_stack(item.getData()), CELL * is_line) // CELL
                taken[*cells.astype(int).T] += 3 if is_line else 9
        for ends in (*self.arrows, *self.avoided):
            taken[*(self._pixels(ends, CELL) // CELL).astype(int).T] += 3
        for ends in self.arrows:
            self._arrow(painter, QLineF(*(self._box.mapFromView(QPointF(*end)) for end in ends)))
        for label in self.labels:
            if len(places := self._pixels(label.points, 5 * CELL)):
                size = np.add(painter.fontMetrics().size(0, label.text).toTuple(), (6, 2))
                room, place = self._room(size, places, taken)
                edge = np.clip(place, room.topLeft().toTuple(), room.bottomRight().toTuple())
                painter.setPen(label.colour)
                painter.drawLines([QLineF(*place, *edge)] * bool(np.hypot(*(place - edge)) > 2 * DISTANCES[0]))
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, label.text)
                self.rooms[label.key] = room

    def _pixels(self, points: Any, step: int) -> Any:
        """Those in view of the points or, with a `step`, of places so far apart on the line through them."""
        to = self._box.childTransform()
        at = np.reshape(points, (-1, 2)) * (to.m11(), to.m22()) + (to.dx(), to.dy())
        if step and len(at) > 1:
            along = np.r_[0, np.cumsum(np.hypot(*np.diff(at, axis=0).T))]
            steps = np.arange(0, along[-1] + step, max(step, along[-1] / 5000))
            at = np.column_stack([np.interp(steps, along, each) for each in at.T])
        return at[((at >= 0) & (at <= self.size().toTuple())).all(axis=1)]

    def _room(self, size: Any, places: Any, taken: Any) -> tuple[QRectF, Any]:
        """The emptiest room beside one of the places, which is then taken, and that place."""
        corners = places[:, None, None] + SIDES[:, None] * (DISTANCES[:, None] + size / 2) - size / 2
        sums = np.zeros(np.add(taken.shape, 1))
        sums[1:, 1:] = taken.cumsum(0).cumsum(1)
        cost = DISTANCES + 1e6 * ((corners < 0) | (corners + size > self.size().toTuple())).any(axis=-1)
        for margin, weight in ((0, 8), (12, 0.3)):
            ends = (np.array([corners - margin, corners + size + margin + CELL]) / CELL).astype(int)
            (x0, y0), (x1, y1) = np.moveaxis(np.minimum(np.maximum(ends, 0), taken.shape), -1, 1)
            cost += weight * (sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0])
        best = np.unravel_index(cost.argmin(), cost.shape)
        (left, top), (right, bottom) = (np.maximum(corners[best] + x, 0).astype(int) // CELL for x in (0, size))
        taken[left : right + 1, top : bottom + 1] += 20
        return QRectF(*corners[best], *size), places[best[0]]

    def _arrow(self, painter: QPainter, line: QLineF) -> None:
        """It stops short of the markers at its ends, and is left out where there is no room for its head."""
        if line.length() > 30:
            start, tip = line.pointAt(9 / line.length()), line.pointAt(1 - 11 / line.length())
            painter.setPen(pg.mkPen(self._chart.theme.ink, width=1.6))
            painter.setBrush(QColor(self._chart.theme.ink))
            painter.drawLine(start, tip)
            painter.drawPolygon([tip, *(tip + QLineF.fromPolar(12, line.angle() + turn).p2() for turn in (158, -158))])

    def mouseClickEvent(self, event: Any) -> None:
        if key := next((key for key, room in self.rooms.items() if key and room.contains(event.pos())), None):
            event.accept()
            self._chart.label_clicked.emit(key)
