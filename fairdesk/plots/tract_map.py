"""The map of tracts, with the lender's applications as dots, or its share of each tract's market."""

import math
from bisect import bisect_left
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
import shapely
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from fairdesk.engine.exhibits.exhibit import BANDS, MapPlot
from fairdesk.engine.reading.table import Floats
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import DARK, GREY, faded

MOST_DOTS, SETTLE_MS = 2500, 150
# On light paper and on dark: the shades of minority population, those of market share, and the dots.
_MINORITY = ("#F3F1EC", "#DEDAD0", "#F8BE7E", "#E8823A"), ("#2B2F34", "#41464D", "#8F5522", "#CF7226")
_SHARE = ("#F3F1EC", "#BBD3EC", "#6A9FD4", "#1F5AA6"), ("#2B2F34", "#2C4A6E", "#4580C2", "#9CC9FA")
_DOTS = "#10307A", "#B5DDFF"


def scattered(shapes: Any, counts: list[int], each: int) -> Floats:
    """A point at random within its tract for `each` so many applications. What is left over goes to the next tract."""
    homes = np.repeat(shapes, np.diff(np.cumsum([0, *counts]) // each))
    points, bounds, left = shapely.get_coordinates(shapely.point_on_surface(homes)), shapely.bounds(homes), homes != 0
    draw = np.random.default_rng(0)
    for _ in range(40):
        tried = draw.uniform(bounds[:, :2], bounds[:, 2:])
        hit = left & shapely.contains_xy(np.where(left, homes, np.array(None)), tried[:, 0], tried[:, 1])
        points[hit], left = tried[hit], left & ~hit
    return points


class TractLayer(pg.GraphicsObject):
    """The tracts and the dots. While the view moves, it stretches its last pictures, since a state is slow to draw."""

    def __init__(self, chart: Chart, plot: MapPlot, colours: list[QColor], outlined: list[bool], each: int) -> None:
        super().__init__()
        self._chart, self._plot, self.shapes = chart, plot, shapely.from_wkt([x.shape for x in plot.tracts])
        self.dots = scattered(self.shapes, [0 if plot.by_share else x.own for x in plot.tracts], each)
        self._tree, self._fills = shapely.STRtree(self.shapes), list(zip(colours, outlined, strict=True))
        self._paths = [QPainterPath() for _ in plot.tracts]
        parts, tract_of = shapely.get_parts(self.shapes, return_index=True)
        rings, part_of = shapely.get_rings(parts, return_index=True)
        for ring, tract in zip(rings, tract_of[part_of], strict=True):
            self._paths[tract].addPolygon([QPointF(*xy) for xy in shapely.get_coordinates(ring).tolist()])
        west, south, east, north = shapely.total_bounds(self.shapes)
        self._bounds = QRectF(west, south, east - west, north - south)
        self._pictures: dict[str, tuple[Any, QImage]] = {}
        self.moving = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self.moving.timeout.connect(self.update)

    def boundingRect(self) -> QRectF:
        return self._bounds.adjusted(*(side * self._bounds.width() / 50 for side in (-1, -1, 1, 1)))

    def hoverEvent(self, event: Any) -> None:
        found: Any = (
            [] if event.isExit() else self._tree.query(shapely.Point(event.pos().x(), event.pos().y()), "within")
        )
        text = ""
        for x in (self._plot.tracts[place] for place in found[:1]):
            text = self._chart.translator.tr(
                "Tract {code}\nMinority population: {minority:percent}\n"
                "The lender's applications: {own:count} of {market:count}",
                **vars(x) | {"minority": x.minority and x.minority / 100},
            )
        self.setToolTip(text)

    def paint(self, painter: QPainter, *_: object) -> None:
        to_screen, ratio = painter.worldTransform(), painter.device().devicePixelRatioF()
        ratio = max(ratio, abs(painter.deviceTransform().m11() / to_screen.m11()))
        size = painter.viewport().size().expandedTo(self._chart.canvas.size())
        last = self._pictures.get("last")
        if not last or not (self.moving.isActive() or (last[0], last[1].size()) == (to_screen, size * ratio)):
            self._pictures["last"] = to_screen, self._drawn(to_screen, size, ratio)
            self._pictures.setdefault("first", self._pictures["last"])
        for name in ("first", "last") if self.moving.isActive() else ("last",):
            painter.setWorldTransform(self._pictures[name][0].inverted()[0] * to_screen)
            painter.drawImage(0, 0, self._pictures[name][1])

    def _drawn(self, to_screen: Any, size: Any, ratio: float) -> QImage:
        theme, seen = self._chart.theme, to_screen.inverted()[0].mapRect(QRectF(QPointF(), size.toSizeF()))
        image, upper = (QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied) for _ in range(2))
        visible = self._tree.query(shapely.box(*seen.getCoords()))
        for layer, outlined in ((image, False), (upper, True)):
            layer.setDevicePixelRatio(ratio)
            layer.fill(QColor(Qt.GlobalColor.transparent if outlined else theme.paper))
            with QPainter(layer) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setWorldTransform(to_screen)
                for place in (x for x in visible if self._fills[x][1] == outlined):
                    colour = self._fills[place][0]
                    painter.setBrush(colour)
                    painter.setPen(pg.mkPen(colour.darker(112 if len(visible) < 1500 else 100)))
                    painter.drawPath(self._paths[place])
        # The outlined tracts' shadow, shifted each way, shows only along their common edge.
        with QPainter(shadow := upper.copy()) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(shadow.rect(), QColor(_MINORITY[0][3] if self._plot.by_share else GREY))
        with QPainter(image) as painter:
            width = 1 + self._plot.by_share
            for x, y in ((-width, 0), (width, 0), (0, -width), (0, width)):
                painter.drawImage(x, y, shadow)
            painter.drawImage(0, 0, upper)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(_DOTS[theme == DARK]))
            painter.setPen(pg.mkPen(faded(theme.paper, 0.7), width=0.5, cosmetic=False))
            radius = float(np.clip(to_screen.m11() * self._bounds.width() / 9 / math.sqrt(len(self.dots) + 1), 1.3, 3))
            for x, y in self.dots.tolist():
                painter.drawEllipse(to_screen.map(QPointF(x, y)), radius, radius)
        return image


def draw_map(chart: Chart, plot: MapPlot) -> None:
    plot = replace(plot, tracts=[each for each in plot.tracts if each.shape])
    tr, percent, dark, own = chart.translator.tr, chart.percent, chart.theme == DARK, sum(x.own for x in plot.tracts)
    each, edges = math.ceil(own / MOST_DOTS) or 1, [edge / 100 for edge in BANDS[1:-1]]
    values = [x.minority and x.minority / 100 for x in plot.tracts]
    shades, title = _MINORITY[dark], tr("Minority population")
    if plot.by_share:
        usual = own / sum(x.market for x in plot.tracts)
        edges = [min(1.0, float(f"{usual * times:.2g}")) for times in (0.5, 1, 1.5)]
        values = [x.own / x.market if x.market else None for x in plot.tracts]
        shades, title = _SHARE[dark], tr("The lender's market share")
    colours = [QColor(chart.theme.paper if x is None else shades[bisect_left(edges, x)]) for x in values]
    outlined = [(x.minority or 0) > 50 if plot.by_share else x.in_area for x in plot.tracts]
    chart.canvas.clear()
    view = chart.canvas.addViewBox(0, 0, lockAspect=True, enableMenu=False, defaultPadding=0.0)
    view.addItem(layer := TractLayer(chart, plot, colours, outlined, each))
    view.sigRangeChangedManually.connect(lambda _: layer.moving.start())
    spans = zip(shades, [0, *edges], [*edges, 1], strict=True)
    keys = [(colour, "■", tr("{low} to {high}", low=percent(low), high=percent(high))) for colour, low, high in spans]
    keys += [(GREY, "□", tr("no applications"))] * (None in values)
    if plot.by_share:
        keys.append((_MINORITY[0][3], "━", chart.term("redlining.majority_minority")))
    else:
        keys.append((_DOTS[dark], "●", tr("{each:application|applications}", each=each)))
        keys += [(GREY, "━", tr("the lender's area"))] * (not all(outlined))
    names = zip((_DOTS[dark], GREY), plot.shares, (tr("this lender"), tr("its peers")), strict=True)
    side = [f"<p><b>{escape(tr('Applications from majority-minority tracts'))}</b></p>"]
    big = '<p style="margin: 0"><b style="color: {}; font-size: 21pt">{}</b> {}</p>'
    side += [
        big.format(colour, chart.translator.format_field(share, "percent"), escape(name))
        for colour, share, name in names
    ]
    side += [f'<p style="margin: 14px 0 2px"><b>{escape(title)}</b></p>']
    side += [f'<div><span style="color: {x}; font-size: 13pt">{mark}</span> {escape(y)}</div>' for x, mark, y in keys]
    key = chart.canvas.addLabel("", 0, 1, color=chart.theme.ink, justify="left")
    key.item.setTextWidth(200)
    key.item.setHtml(f'<div style="color: {chart.theme.ink}">{"".join(side)}</div>')
    key.updateMin()
    key.setMaximumWidth(200)
    chart.wanted_height = 520
