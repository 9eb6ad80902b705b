"""A numeric attribute's histogram, cut into bands by lines that can be dragged."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent

from fairdesk.engine.base import Translator
from fairdesk.engine.reading.table import Floats
from fairdesk.plots.chart import Axis
from fairdesk.plots.style import Theme, colour_at, faded

HEIGHT = 84
CLICK_RADIUS = 6
"""How near, in pixels, a double click must be to a line to remove it."""


class Histogram(pg.GraphicsView):
    moved = Signal(list)
    """Where the bands now begin."""

    def __init__(self, translator: Translator, theme: Theme) -> None:
        super().__init__(background=theme.paper)
        self._theme, self._step = theme, 1.0
        self._shown: object = None
        self.lines: list[Any] = []
        self._edges: list[float] = []
        self._panel = pg.PlotItem(axisItems={"bottom": Axis("bottom", translator, theme)}, enableMenu=False)
        self._panel.hideAxis("left")
        self._panel.hideButtons()
        self._panel.setMouseEnabled(False, False)
        self.setCentralItem(self._panel)
        self.setFixedHeight(HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scene().sigMouseClicked.connect(self._on_click)

    def show_bands(self, bars: Floats, heights: Floats, edges: list[float], whole: bool) -> None:
        shown = bars.tolist(), heights.tolist(), edges
        if shown == self._shown and [line.value() for line in self.lines] == edges:
            return
        self._shown, low, high = shown, min(bars[0], *edges), max(bars[-1], *edges)
        # A dragged line snaps to a round number.
        self._step = max(float(whole), 10.0 ** math.floor(math.log10((high - low) / 30)))
        self._panel.clear()
        brushes = [faded(colour_at(band), 0.8) for band in np.searchsorted(edges, bars[:-1], "right").tolist()]
        item = pg.BarGraphItem(x0=bars[:-1], x1=bars[1:], height=heights, brushes=brushes, pen=pg.mkPen(None))
        self._panel.addItem(item)
        pen = pg.mkPen(self._theme.ink, width=2)
        self.lines = [pg.InfiniteLine(edge, pen=pen, movable=True, bounds=(low, high)) for edge in edges]
        for line in self.lines:
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.sigPositionChangeFinished.connect(self._on_dragged)
            self._panel.addItem(line)
        self._edges = edges
        self._panel.setRange(xRange=(low, high), yRange=(0, 1.05 * heights.max() or 1), padding=0.02)

    def _rounded(self, value: float) -> float:
        return round(round(value / self._step) * self._step, 9)

    def _on_dragged(self) -> None:
        pairs = zip(self._edges, self.lines, strict=True)
        self.moved.emit([edge if line.value() == edge else self._rounded(line.value()) for edge, line in pairs])

    def _on_click(self, event: Any) -> None:
        if event.double() and self.lines:
            box = self._panel.getViewBox()
            at, reach = box.mapSceneToView(event.scenePos()).x(), CLICK_RADIUS * box.viewPixelSize()[0]
            far = [edge for edge in self._edges if abs(edge - at) > reach]
            self.moved.emit([*far, self._rounded(at)] if far == self._edges else far)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
