"""The base of the charts: a title, panels with localised axes, a legend below them, and export as an image."""

from collections.abc import Callable, Sequence
from html import escape
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPalette, QPicture
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QVBoxLayout, QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Translator, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.policies.rule import Policy
from fairdesk.plots.annotations import Annotations
from fairdesk.plots.style import GLYPHS, GREY, Theme

LONGEST_NAME = 32
ROW_HEIGHT = 20

pg.setConfigOptions(antialias=True)


class Axis(pg.AxisItem):
    def __init__(self, side: str, translator: Translator, theme: Theme) -> None:
        super().__init__(side, pen=pg.mkPen(GREY), textPen=pg.mkPen(theme.ink))
        self.format_tick: Callable[[float], str] = translator.number
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, hideOverlappingLabels=side == "bottom")
        self.setTickDensity(1.6)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.format_tick(round(value, 10)) for value in values]


class Chart(QWidget):
    """A chart. A subclass draws in `_draw`, and returns False if it has nothing to show."""

    label_clicked = Signal(str)
    of_remedies = False
    """Whether it shows the repair's attribute, whichever is in focus."""

    def __init__(self, translator: Translator, theme: Theme) -> None:
        super().__init__()
        self.translator, self.theme = translator, theme
        self.title = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        size = 1.15 * self.font().pointSizeF()
        self.title.setStyleSheet(f"font-weight: 600; font-size: {size:.1f}pt; color: {theme.ink}")
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.legend.setStyleSheet(f"color: {theme.ink}")
        self.canvas = pg.GraphicsLayoutWidget()
        self.canvas.setBackground(theme.paper)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        # Over a panel the wheel scrolls the page. A map, which has none, zooms.
        zoom = self.canvas.wheelEvent
        self.canvas.wheelEvent = lambda event: event.ignore() if self.panels else zoom(event)
        self.canvas.ci.setContentsMargins(2, 4, 14, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 6)
        layout.setSpacing(2)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        for widget in (self.title, self.canvas, self.legend):
            layout.addWidget(widget, widget is self.canvas)
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Window, QColor(theme.paper))
        self.setPalette(palette)
        self.setAutoFillBackground(True)
        self.panels: list[Any] = []
        self.wanted_height = 0
        self._keys: list[str] = []
        self._used = 0

    def draw(self, results: Results, focus: Focus) -> bool:
        def drawing() -> bool:
            drawn = self._draw(results, focus)
            self.mark_estimated(results, *self._attributes(results, focus))
            return drawn

        return self.redraw(drawing)

    def _attributes(self, results: Results, focus: Focus) -> tuple[str, ...]:
        """The attributes whose groups it shows."""
        return (results.remedies.attribute if self.of_remedies and results.remedies else focus.attribute,)

    def mark_estimated(self, results: Results, *attributes: str) -> None:
        if names := tuple(name for name in attributes if name in results.estimated):
            self.remark(self.translator.render(say("estimate.in_plot", attributes=names)))

    def redraw(self, drawing: Callable[[], bool]) -> bool:
        # Panels are kept from one drawing to the next, since making one is too slow for the slider.
        for panel in self.panels:
            panel.clear()
            panel.notes.clear()
        self._keys, self._used = [], 0
        drawn = drawing()
        while len(self.panels) > self._used:
            self.canvas.removeItem(self.panels.pop())
        self.legend.setText(" &nbsp; ".join(dict.fromkeys(self._keys)))
        self.legend.setVisible(bool(self._keys))
        self.setAccessibleName(self.title.text())
        return drawn

    def _draw(self, results: Results, focus: Focus) -> bool:
        raise NotImplementedError

    def term(self, key: str) -> str:
        return self.translator.render(say(key))

    def policy_name(self, policy: Policy) -> str:
        return self.translator.format_field(policy_title(policy), "")

    def panel(self, x_label: str, y_label: str = "") -> Any:
        """The next panel to the right."""
        if self._used == len(self.panels):
            axes = {side: Axis(side, self.translator, self.theme) for side in ("left", "bottom")}
            panel = self.canvas.addPlot(0, self._used, axisItems=axes, enableMenu=False)
            panel.setMouseEnabled(False, False)
            panel.hideButtons()
            panel.showGrid(True, True, 0.12)
            panel.notes = Annotations(panel.getViewBox(), self)
            self.panels.append(panel)
        panel = self.panels[self._used]
        self._used += 1
        for side, text in (("bottom", x_label), ("left", y_label)):
            if (axis := panel.getAxis(side)).labelText != escape(text):
                axis.setLabel(escape(text), color=self.theme.ink)
        return panel

    def percent(self, rate: float) -> str:
        return self.translator.tr("{value:number}%", value=100 * rate)

    def as_percent(self, panel: Any, *sides: str) -> None:
        for side in sides:
            panel.getAxis(side).format_tick = self.percent

    def as_gap(self, panel: Any, side: str, as_ratio: bool) -> None:
        """An axis of gaps in points, which reads as a rising impact ratio where that is the criterion."""
        number = self.translator.number
        axis = panel.getAxis(side)
        axis.format_tick = (lambda gap: number(1 - gap / 100) if gap >= 0 else "") if as_ratio else number
        (panel.invertX if side == "bottom" else panel.invertY)(as_ratio)

    def name_rows(self, panel: Any, names: Sequence[str], shown: bool = True, longest: int = LONGEST_NAME) -> None:
        """Label the y axis with names, the first at the top."""
        names = [self.translator.group(name) for name in names]
        short = [name if len(name) <= longest else f"{name[: longest - 1]}…" for name in names]
        axis = panel.getAxis("left")
        axis.setTicks([[(row, name if shown else "") for row, name in enumerate(short)]])
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, short), default=0) + 14 if shown else 18)
        panel.invertY(True)
        panel.showGrid(True, False, 0.12)
        panel.setYRange(-0.6, len(names) - 0.4, padding=0)
        self.wanted_height = 130 + ROW_HEIGHT * len(names)

    def key(self, colour: str, mark: str, text: str) -> None:
        """Add a legend entry. `mark` is one of pyqtgraph's symbols, or a character."""
        text = self.translator.group(text)
        words = escape(text).replace(" ", "&nbsp;") if len(text) < 60 else escape(text)
        self._keys.append(f'<span style="color:{colour}">{GLYPHS.get(mark, mark)}</span>&nbsp;{words}')

    def remark(self, text: str) -> None:
        self._keys += [f"<i>{escape(text)}</i>"] if text else []

    def dots(self, panel: Any, points: Sequence[tuple[float, float]], **style: Any) -> Any:
        # Uncached symbols are drawn as shapes, and so stay sharp in a picture at twice the size.
        dots = pg.ScatterPlotItem(pos=np.reshape(points, (-1, 2)), useCache=False, **{"pen": None, "size": 9} | style)
        panel.addItem(dots)
        return dots

    def line(self, panel: Any, points: Sequence[tuple[float, float]], pen: Any, **style: Any) -> Any:
        curve = pg.PlotCurveItem(*np.reshape(points, (-1, 2)).T, pen=pen, **style)
        panel.addItem(curve)
        return curve

    def text(self, panel: Any, words: str, x: float, y: float, anchor: tuple[float, float] = (0, 0.5)) -> Any:
        panel.addItem(item := pg.TextItem(words, self.theme.ink, anchor=anchor))
        item.setPos(x, y)
        return item

    def bars(self, panel: Any, rows: list[int], widths: Sequence[float | None], brushes: list[QColor]) -> None:
        panel.addItem(pg.BarGraphItem(x0=0, y=rows, width=widths, height=0.6, brushes=brushes, pen=pg.mkPen(None)))

    def whiskers(self, panel: Any, spans: Sequence[Sequence[float]], colour: str | QColor, width: float = 1.6) -> None:
        """Error bars, each given as (x0, y0, x1, y1)."""
        if spans:
            ends = [end for x0, y0, x1, y1 in spans for end in ((x0, y0), (x1, y1))]
            self.line(panel, ends, pg.mkPen(colour, width=width), connect="pairs")

    def picture(self, width: int | None = None, height: int | None = None, scale: float = 2) -> QImage:
        """The chart as an image, at `scale` times its size in pixels: as on screen, or else the size given."""
        if width and height:
            self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            self.resize(width, height)
            self.show()
            # An axis measures its labels only when it is about to be painted.
            for _ in range(2):
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
                self.canvas.scene().prepareForPaint()
                with QPainter(_picture := QPicture()) as painter:
                    for panel, side in product(self.panels, ("left", "bottom")):
                        panel.getAxis(side).generateDrawSpecs(painter)
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        image = QImage(self.size() * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        # A line's width is counted in the image's own pixels.
        curves = (each for panel in self.panels for each in panel.items if isinstance(each, pg.PlotCurveItem))
        pens = [(pen, pen.widthF()) for each in curves if (pen := each.opts["pen"])]
        for pen, thickness in pens:
            pen.setWidthF(scale * thickness)
        self.render(image)
        for pen, thickness in pens:
            pen.setWidthF(thickness)
        return image


def dashed(colour: Any, width: float = 1.0) -> Any:
    return pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine)
