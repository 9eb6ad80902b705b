"""The plots as PNG pictures."""

import os
import sys
from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from fairdesk.engine.display.figure import Figure
from fairdesk.engine.i18n import Translator
from fairdesk.engine.project import Project
from fairdesk.engine.report.build import results_of
from fairdesk.plots.chart import Chart
from fairdesk.plots.gallery import every_plot
from fairdesk.plots.periods import PeriodsChart, period_attributes
from fairdesk.plots.style import LIGHT

WIDTH, HEIGHT = 900, 460


def start_qt() -> None:
    """Start Qt for drawing. Only Linux runs offscreen: elsewhere that platform finds no fonts."""
    if not QApplication.instance():
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["fairdesk"])


def draw_figures(project: Project, translator: Translator) -> Iterator[Figure]:
    """Main thread only. One figure at a time, so the window can handle events in between."""
    results = results_of(project)
    for plot in every_plot(results, project.chosen if project.chosen in results.candidates else None):
        chart = plot.chart(translator, LIGHT)
        if chart.draw(results, plot.focus):
            yield as_figure(chart, plot.kind, plot.subject, plot.height)
        chart.close()
        chart.deleteLater()
    for attribute in period_attributes(project):
        timeline = PeriodsChart(translator, LIGHT)
        timeline.show_periods(project, attribute)
        yield as_figure(timeline, "periods", attribute)
        timeline.close()
        timeline.deleteLater()


def as_figure(chart: Chart, kind: str, subject: str, height: int = 0) -> Figure:
    """With no height, the chart is as tall as its rows need, if it has rows."""
    picture = chart.picture(WIDTH, height or (max(240, chart.wanted_height + 40) if chart.wanted_height else HEIGHT))
    return Figure(kind, subject, chart.title.text(), png_bytes(picture), picture.width() // 2, picture.height() // 2)


def png_bytes(picture: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    picture.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
