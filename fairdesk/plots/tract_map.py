"""The map of tracts, with the lender's applications as dots, or its share of each tract's market."""

from bisect import bisect_left
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
import shapely
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QTransform

from fairdesk.engine.exhibits.exhibit import BANDS, MapPlot, Tract
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import DARK, GREY

MOST_DOTS, SETTLE_MS, KEY_WIDTH = 2500, 150, 200
# On light paper and on dark: the shades of minority population, those of market share, and the dots.
_MINORITY = ("#F3F1EC", "#DEDAD0", "#F8BE7E", "#E8823A"), ("#2E3338", "#454A52", "#8F5522", "#CF7226")
_SHARE = ("#F3F1EC", "#BBD3EC", "#6A9FD4", "#1F5AA6"), ("#2E3338", "#2C4A6E", "#4580C2", "#9CC9FA")
_DOTS = "#10307A", "#B5DDFF"


def scattered(shapes: Any, counts: list[int], each: int) -> Any:
    """A point at random within its tract for `each` so many applications. What is left over goes to the next tract."""
    homes, draw = np.repeat(shapes, np.diff(np.cumsum([0, *counts]) // each)), np.random.default_rng(0)
    points, bounds = shapely.get_coordinates(shapely.point_on_surface(homes)), shapely.bounds(homes)
    for tried in (draw.uniform(bounds[:, :2], bounds[:, 2:]) for _ in range(12)):
        points = np.where(shapely.contains_xy(homes, tried[:, 0], tried[:, 1])[:, None], tried, points)
    return points


class TractLayer(pg.GraphicsObject):
    """The tracts and the dots. While the view moves, it stretches its last pictures, since a state is slow to draw."""

    def __init__(self, chart: Chart, tracts: list[Tract], fills: list[tuple[str, bool]], edge: str, each: int) -> None:
        """A tract's fill is its colour, and whether it is within the `edge`. A dot is for `each` so many, if any."""
        super().__init__()
        self._chart, self._tracts, self._fills, self._edge = chart, tracts, fills, edge
        shapes, self._paths = shapely.from_wkt([x.shape for x in tracts]), [QPainterPath() for _ in tracts]
        self.dots = scattered(shapes, [x.own if each else 0 for x in tracts], each or 1)
        parts, tract_of = shapely.get_parts(shapes, return_index=True)
        for ring, part in zip(*shapely.get_rings(parts, return_index=True), strict=True):
            self._paths[tract_of[part]].addPolygon([QPointF(*xy) for xy in shapely.get_coordinates(ring).tolist()])
        self.tree, self._pictures = shapely.STRtree(shapes), list[tuple[QTransform, QImage]]()
        west, south, east, north = shapely.total_bounds(shapes)
        self._bounds = QRectF(west, south, east - west, north - south)
        self.moving = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self.moving.timeout.connect(self.update)

    def boundingRect(self) -> QRectF:
        return self._bounds.adjusted(*(side * self._bounds.height() / 50 for side in (-1, -1, 1, 1)))

    def hoverEvent(self, event: Any) -> None:
        found: Any = [] if event.isExit() else self.tree.query(shapely.Point(*event.pos()), "within")
        tr, under = self._chart.translator.tr, [self._tracts[place] for place in found[:1]]
        lines = [tr("Tract {code}: {own:count} of {market:count} applications are yours", **vars(x)) for x in under]
        lines += [tr("Minority population: {share:percent}", share=x.minority and x.minority / 100) for x in under]
        self.setToolTip("\n".join(lines))

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, size = painter.worldTransform(), self._chart.canvas.size()
        ratio, moving = abs(painter.deviceTransform().m11() / to_screen.m11()), self.moving.isActive()
        if not moving and [(x, y.size()) for x, y in self._pictures[-1:]] != [(to_screen, size * ratio)]:
            self._pictures = [*self._pictures[:1], (to_screen, self._drawn(to_screen, size, ratio))]
        for drawn_at, picture in self._pictures if moving else self._pictures[-1:]:
            painter.setWorldTransform(drawn_at.inverted()[0] * to_screen)
            painter.drawImage(0, 0, picture)

    def _drawn(self, to_screen: QTransform, size: Any, ratio: float) -> QImage:
        paper, seen = self._chart.theme.paper, to_screen.inverted()[0].mapRect(QRectF(QPointF(), size.toSizeF()))
        image, upper = (QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied) for _ in range(2))
        visible = self.tree.query(shapely.box(seen.left(), seen.top(), seen.right(), seen.bottom())).tolist()
        pens = {x: pg.mkPen(QColor(x).darker(112 if len(visible) < 1500 else 100)) for x, _ in set(self._fills)}
        for layer, outlined in ((image, False), (upper, True)):
            layer.setDevicePixelRatio(ratio)
            layer.fill(QColor("transparent" if outlined else paper))
            with QPainter(layer) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setWorldTransform(to_screen)
                for place in (x for x in visible if self._fills[x][1] == outlined):
                    painter.fillPath(self._paths[place], QColor(colour := self._fills[place][0]))
                    painter.strokePath(self._paths[place], pens[colour])
        # The outlined tracts' shadow, shifted each way, shows only along their common edge.
        with QPainter(shadow := upper.copy()) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(shadow.rect(), QColor(self._edge))
        with QPainter(image) as painter:
            for x, y, layer in ((-2, 0, shadow), (2, 0, shadow), (0, -2, shadow), (0, 2, shadow), (0, 0, upper)):
                painter.drawImage(QPointF(x, y) * (0.5 if self._edge == GREY else 1), layer)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(_DOTS[self._chart.theme == DARK]))
            painter.setPen(pg.mkPen(paper, width=0.4, cosmetic=False))
            radius = min(max(to_screen.m11() * self._bounds.width() / 9 / (len(self.dots) + 1) ** 0.5, 1.4), 3.2)
            for x, y in self.dots.tolist():
                painter.drawEllipse(to_screen.map(QPointF(x, y)), radius, radius)
        return image


def draw_map(chart: Chart, plot: MapPlot) -> None:
    tr, percent, dark = chart.translator.tr, chart.percent, chart.theme == DARK
    own, tracts = sum(x.own for x in plot.tracts), [x for x in plot.tracts if x.shape]
    each, edges = -(-own // MOST_DOTS), [x / 100 for x in BANDS[1:-1]]
    values, outlined = [x.minority and x.minority / 100 for x in tracts], [x.in_area for x in tracts]
    shades, title, edge = _MINORITY[dark], tr("Minority population"), GREY
    marks = [(_DOTS[dark], "●", tr("{each:application|applications}", each=each)), (edge, "—", tr("the lender's area"))]
    if plot.by_share:
        edges = [min(1.0, float(f"{x * own / sum(y.market for y in plot.tracts):.2g}")) for x in (0.5, 1, 1.5)]
        values, outlined = [x.own / x.market if x.market else None for x in tracts], [(x or 0) > 0.5 for x in values]
        shades, title, edge, each = _SHARE[dark], tr("The lender's market share"), _MINORITY[0][-1], 0
        marks = [(edge, "—", chart.term("redlining.majority_minority"))]
    colours = [chart.theme.paper if x is None else shades[bisect_left(edges, x)] for x in values]
    while chart.panels:
        chart.canvas.removeItem(chart.panels.pop())
    view = chart.canvas.addViewBox(0, 0, lockAspect=True, enableMenu=False, defaultPadding=0.0)
    view.addItem(layer := TractLayer(chart, tracts, list(zip(colours, outlined, strict=True)), edge, each))
    view.sigRangeChangedManually.connect(lambda _: layer.moving.start())
    spans = zip(shades, [0, *edges], [*edges, 1], strict=True)
    keys = [(colour, "■", tr("{low} to {high}", low=percent(low), high=percent(high))) for colour, low, high in spans]
    keys += marks + [(GREY, "□", tr("not in the market file"))] * (None in values)
    shares = [chart.translator.format_field(share, "percent") for share in plot.shares]
    figures = (_DOTS[dark], shares[1], tr("this lender")), (GREY, shares[0], tr("its peers"))
    html = f"<b>{escape(tr('Applications from majority-minority tracts'))}</b>"
    html += "".join(f'<div><b style="color: {x}; font-size: 20pt">{y}</b> {escape(z)}</div>' for x, y, z in figures)
    html += f'<div style="margin-top: 10px"><b>{escape(title)}</b></div>'
    html += "".join(f'<div><big style="color: {x}">{mark}</big> {escape(y)}</div>' for x, mark, y in keys)
    key = chart.canvas.addLabel(f"<div>{html}</div>", 0, 1, color=chart.theme.ink, justify="left")
    key.item.setTextWidth(KEY_WIDTH)
    key.setFixedWidth(KEY_WIDTH)
    key.setMaximumHeight(1)  # It then hangs from the top, and a low window cuts it rather than the map.
    chart.wanted_height = 0 if chart.parent() else 520
