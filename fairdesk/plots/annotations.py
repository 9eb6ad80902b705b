"""Labels and arrows over a panel. They are laid out in pixels as it is painted, so they suit any size."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.roc_regions import Point
from fairdesk.plots.style import faded

CELL, NEAR, FAR, MARKER = 4, 6, 44, 8
"""In pixels: the grid of what is taken, a label's least and most distance from its place, and a marker's radius."""
SIDES = np.array([(0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1)])


class Label(NamedTuple):
    """The name of a point, or of the line through several. One with a `key` can be clicked, and may be `struck` out."""

    text: str
    colour: str
    points: Sequence[Point]
    key: str = ""
    struck: bool = False


class Annotations(pg.GraphicsObject):
    clicked = Signal(str)

    def __init__(self, box: Any, font: QFont, paper: str) -> None:
        super().__init__()
        self._box, self._font, self._paper = box, QFont(font), paper
        self._font.setBold(True)
        self.labels: list[Label] = []
        self.arrows: list[tuple[Point, Point, str]] = []
        self.rectangles: dict[str, QRectF] = {}
        self.setParentItem(box)
        box.sigResized.connect(self.prepareGeometryChange)

    def boundingRect(self) -> QRectF:
        return QRectF(self._box.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken = np.zeros((int(self._box.width()) // CELL + 1, int(self._box.height()) // CELL + 1))
        for item in self._box.addedItems if self.labels else ():
            if isinstance(item, pg.PlotCurveItem | pg.ScatterPlotItem):
                is_line, points = isinstance(item, pg.PlotCurveItem), np.column_stack(item.getData())
                taken[*(self._pixels(points, CELL * is_line) // CELL).astype(int).T] += 1 if is_line else 6
        for start, end, colour in self.arrows:
            self._arrow(painter, QLineF(*(self._box.mapFromView(QPointF(*x)) for x in (start, end))), colour)
        self.rectangles = {}
        for label in self.labels:
            if len(places := self._pixels(label.points, 4 * CELL)):
                self._write(painter, label, *self._place(label, places, taken))

    def _pixels(self, points: Any, step: int) -> Floats:
        """Those in view of the points or, with a `step`, of places so far apart on the line through them."""
        to = self._box.childTransform()
        at = np.reshape(points, (-1, 2)) * (to.m11(), to.m22()) + (to.dx(), to.dy())
        if step and len(at) > 1:
            along = np.r_[0, np.cumsum(np.hypot(*np.diff(at, axis=0).T))]
            steps = np.arange(0, along[-1] + step, max(step, along[-1] / 5000))
            at = np.column_stack([np.interp(steps, along, each) for each in at.T])
        return at[((at >= 0) & (at <= (self._box.width(), self._box.height()))).all(axis=1)]

    def _place(self, label: Label, places: Floats, taken: Floats) -> tuple[QRectF, QPointF]:
        """The emptiest room beside one of the places, which is then taken, and that place."""
        size = np.array(QFontMetricsF(self._font).size(0, label.text).toTuple()) + (6, 2)
        distances = np.linspace(NEAR, FAR, 4)[:, None, None, None]
        corners = (places[:, None] + SIDES * (distances + size / 2) - size / 2).reshape(4, -1, 2)
        sums = np.pad(taken.cumsum(0).cumsum(1), ((1, 0), (1, 0)))

        def covered(margin: int) -> Floats:
            ends = (corners - margin, corners + size + margin + CELL)
            (x0, y0), (x1, y1) = (np.moveaxis(np.clip(x // CELL, 0, taken.shape).astype(int), 2, 0) for x in ends)
            return np.asarray(sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0])

        outside = ((corners < 0) | (corners + size > (self._box.width(), self._box.height()))).any(axis=2)
        cost = 1e6 * outside + 8 * covered(0) + covered(12) / 2 + distances[:, 0, 0]
        best = np.unravel_index(cost.argmin(), cost.shape)
        (left, top), (right, bottom) = (np.maximum(corners[best] + x, 0).astype(int) // CELL for x in (0, size))
        taken[left : right + 1, top : bottom + 1] += 10
        return QRectF(*corners[best], *size), QPointF(*places[best[1] // len(SIDES)])

    def _write(self, painter: QPainter, label: Label, room: QRectF, place: QPointF) -> None:
        self.rectangles |= {label.key: room} if label.key else {}
        edge = QPointF(min(max(place.x(), room.left()), room.right()), min(max(place.y(), room.top()), room.bottom()))
        painter.setPen(faded(label.colour, 0.45 if label.struck else 1.0))
        if QLineF(place, edge).length() > 2 * NEAR and not label.struck:
            painter.drawLine(place, edge)
        self._font.setStrikeOut(label.struck)
        painter.setFont(self._font)
        painter.fillRect(room, faded(self._paper, 0.7))
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter, label.text)

    def _arrow(self, painter: QPainter, line: QLineF, colour: str) -> None:
        """It stops short of the marker at its end, and is left out where there is no room for its head."""
        if line.length() > 3 * MARKER:
            line.setLength(line.length() - MARKER)
            barbs = (line.p2() + QLineF.fromPolar(12, line.angle() + turn).p2() for turn in (158, -158))
            painter.setPen(pg.mkPen(colour, width=2))
            painter.setBrush(QColor(colour))
            painter.drawLine(line)
            painter.drawPolygon([line.p2(), *barbs])

    def _key_at(self, place: QPointF) -> str | None:
        return next((key for key, room in self.rectangles.items() if room.contains(place)), None)

    def hoverEvent(self, event: Any) -> None:
        if not event.isExit() and self._key_at(event.pos()):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mouseClickEvent(self, event: Any) -> None:
        if key := self._key_at(event.pos()):
            event.accept()
            self.clicked.emit(key)
