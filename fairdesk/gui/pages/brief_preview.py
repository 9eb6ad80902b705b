"""The brief's two pages, drawn again a moment after anything in them changes."""

from collections.abc import Iterator
from contextlib import suppress

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy, QWidget

from fairdesk.engine.display.figure import Figure
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Translator
from fairdesk.engine.project import Project
from fairdesk.export.bundle import project_brief
from fairdesk.export.figures import draw_figures
from fairdesk.export.pdf import page_pictures
from fairdesk.gui.controllers.exports import as_presented
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import vbox
from fairdesk.gui.worker import Job, Worker

DELAY_MS, MARGIN, LEAST_HEIGHT = 250, 10, 320


class BriefPreview(QScrollArea):
    def __init__(self, state: StudyState, worker: Worker) -> None:
        super().__init__(widgetResizable=True)
        self._state, self._worker, self.pages = state, worker, [QLabel(), QLabel()]
        self._shown: object = None
        self._figures: tuple[object, list[Figure]] = None, []
        self.timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self.timer.timeout.connect(self._begin)
        vbox(desk := QWidget(), *self.pages, spacing=MARGIN).setContentsMargins(*[MARGIN] * 4)
        for page in self.pages:
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        desk.setStyleSheet(f"background: {colours().line}")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(LEAST_HEIGHT)
        self.setWidget(desk)

    def renew(self) -> None:
        self.timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.renew()

    def _begin(self) -> None:
        state = self._state
        if not self.isVisible() or not state.results or state.running:
            return
        with suppress(FairDeskError):
            project = as_presented(state.project())
            plotted = id(state.results), project.chosen, project.study.language
            if (shown := (plotted, state.document, self.width())) != self._shown:
                self._shown, translator = shown, Translator(project.study.language)
                known = self._figures[1] if self._figures[0] == plotted else None
                drawing = draw_figures(project, translator, brief=True) if known is None else iter(())
                self._draw(project, plotted, drawing, known or [])

    def _draw(self, project: Project, plotted: object, drawing: Iterator[Figure], figures: list[Figure]) -> None:
        """Plots can be drawn only on this thread, so the window gets a turn after each."""
        if figure := next(drawing, None):
            return QTimer.singleShot(0, self, lambda: self._draw(project, plotted, drawing, [*figures, figure]))
        self._figures = plotted, figures
        width = round((self.viewport().width() - 2 * MARGIN) * self.devicePixelRatioF())

        def pictures(*_: object) -> list[QImage]:
            return page_pictures(project_brief(project, Translator(project.study.language), figures), width)

        return self._worker.start(Job(pictures, self._show, _raise))

    def _show(self, pictures: list[QImage]) -> None:
        if shiboken6.isValid(self):
            for page, picture in zip(self.pages, pictures, strict=False):
                picture.setDevicePixelRatio(self.devicePixelRatioF())
                page.setPixmap(QPixmap.fromImage(picture))


def _raise(error: Exception) -> None:
    raise error
