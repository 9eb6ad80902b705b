"""The plots as PNG pictures."""

import os
import sys
from collections.abc import Iterator
from itertools import chain

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base import Translator
from fairdesk.engine.exhibits.document import Figure
from fairdesk.engine.exhibits.phrases import in_terms_of
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.build import results_of
from fairdesk.engine.report.tiny_groups import project_for_documents
from fairdesk.plots.chart import Chart
from fairdesk.plots.gallery import WIDTH, brief_plots, every_plot
from fairdesk.plots.periods import PeriodsChart, period_attributes
from fairdesk.plots.style import LIGHT
from fairdesk.plots.typeface import use_typeface

HEIGHT = 400


def start_qt() -> None:
    """Start Qt for drawing. Only Linux runs offscreen: elsewhere that platform finds no fonts."""
    if not QApplication.instance():
        if sys.platform == "linux":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication(["fairdesk"])
    use_typeface()


def draw_figures(project: Project, translator: Translator, brief: bool = False) -> Iterator[Figure]:
    """Draw all the figures, or the `brief`'s. Main thread only, one at a time, so the window can handle events."""
    project = project_for_documents(project)
    results, translator = results_of(project), in_terms_of(project.results, translator)
    chosen = project.chosen if project.chosen in results.candidates else None
    for plot in chain(brief_plots(results, chosen), () if brief else every_plot(results, chosen, project.limit)):
        chart = plot.chart(translator, LIGHT)
        if chart.draw(results, plot.focus):
            yield as_figure(chart, plot.kind, plot.subject, plot.height, plot.width)
        chart.close()
        chart.deleteLater()
    for attribute in () if brief else period_attributes(project):
        timeline = PeriodsChart(translator, LIGHT)
        timeline.show_periods(project, attribute)
        yield as_figure(timeline, "periods", attribute)
        timeline.close()
        timeline.deleteLater()


def as_figure(chart: Chart, kind: str, subject: str, height: int = 0, width: int = WIDTH) -> Figure:
    """A chart as a PNG figure. With no height, it is as tall as its rows need, if it has rows."""
    height = height or (max(240, chart.wanted_height + 40) if chart.wanted_height else HEIGHT)
    picture = chart.picture(width, height, 2 * WIDTH / width)
    return Figure(kind, subject, chart.title.text(), png_bytes(picture), picture.width() // 2, picture.height() // 2)


def png_bytes(picture: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    picture.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
