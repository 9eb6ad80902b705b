"""The plots as PNG pictures."""

import os
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base import Translator
from fairdesk.engine.exhibits.document import Figure
from fairdesk.engine.exhibits.phrases import in_terms_of
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.build import results_of
from fairdesk.engine.report.tiny_groups import project_for_documents
from fairdesk.plots.chart import Chart
from fairdesk.plots.gallery import WIDTH, Export, brief_plots, every_plot
from fairdesk.plots.periods import PeriodsChart, period_attributes
from fairdesk.plots.style import LIGHT
from fairdesk.plots.typeface import use_typeface

HEIGHT = 340
Picture = Callable[[], Figure]
"""A plot that is drawn. Any thread may call it, to compress it."""


def start_qt() -> None:
    """Start Qt for drawing. Only Linux runs offscreen: elsewhere that platform finds no fonts."""
    if not QApplication.instance():
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["fairdesk"])
    use_typeface()


def drawings(project: Project, translator: Translator, brief: bool = False) -> list[Callable[[], Picture | None]]:
    """For each plot, or each of the `brief`'s, what draws it on the main thread. Some have nothing to show."""
    project = project_for_documents(project)
    results, translator = results_of(project), in_terms_of(project.results, translator)
    chosen = project.chosen if project.chosen in results.candidates else None

    def draw(plot: Export) -> Picture | None:
        chart = plot.chart(translator, LIGHT)
        if chart.draw(results, plot.focus):
            return picture_of(chart, plot.kind, plot.subject, plot.height, plot.width)
        chart.close()
        chart.deleteLater()
        return None

    def draw_periods(attribute: str) -> Picture:
        timeline = PeriodsChart(translator, LIGHT)
        timeline.show_periods(project, attribute)
        return picture_of(timeline, "periods", attribute)

    plots = chain(brief_plots(results, chosen), () if brief else every_plot(results, chosen, project.limit))
    attributes = () if brief else period_attributes(project)
    return [*(partial(draw, plot) for plot in plots), *(partial(draw_periods, name) for name in attributes)]


def draw_figures(project: Project, translator: Translator, brief: bool = False) -> Iterator[Figure]:
    """Draw all the figures, or the `brief`'s. Main thread only, one at a time, so the window can handle events."""
    return (picture() for draw in drawings(project, translator, brief) if (picture := draw()))


def picture_of(chart: Chart, kind: str, subject: str, height: int = 0, width: int = WIDTH) -> Picture:
    """The picture of a chart, which is then closed. With no height, it is as tall as its rows need, if it has rows."""
    height = height or (max(240, chart.wanted_height + 40) if chart.wanted_height else HEIGHT)
    image, title = chart.picture(width, height, 2 * WIDTH / width), chart.title.text()
    chart.close()
    chart.deleteLater()
    return lambda: Figure(kind, subject, title, png_bytes(image), image.width() // 2, image.height() // 2)


def png_bytes(picture: QImage) -> bytes:
    """An opaque picture as a PNG. Qt's writer tries five filters on each line, which doubles the time for a plot."""
    plain, width, height = picture.convertToFormat(QImage.Format.Format_RGB888), picture.width(), picture.height()
    lines = np.frombuffer(plain.constBits(), np.uint8).reshape(height, -1)[:, : 3 * width]
    # Each line starts with its filter, and 0 is none. The header says 8 bits to each of three colours.
    pixels = zlib.compress(np.pad(lines, ((0, 0), (1, 0))).data, 3)
    chunks = b"IHDR" + struct.pack(">IIBB3x", width, height, 8, 2), b"IDAT" + pixels, b"IEND"
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
