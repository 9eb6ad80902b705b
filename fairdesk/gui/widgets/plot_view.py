"""A scroll area for a chart, with buttons to copy, save or enlarge it."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QScrollArea, QToolBar

from fairdesk.gui.theme import is_dark
from fairdesk.gui.widgets.basic import vbox
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import DARK, LIGHT, Theme

MIN_WIDTH, MIN_HEIGHT, MAIN_SHARE = 420, 210, 0.7
ROW_SCALE = 0.75
"""Rows are drawn this much closer than in an export before the plot scrolls."""


def theme() -> Theme:
    return DARK if is_dark() else LIGHT


class PlotView(QScrollArea):
    """A `main` plot takes most of the window's height."""

    def __init__(self, chart: Chart, save: Callable[[Chart], None], main: bool = False) -> None:
        super().__init__(widgetResizable=True)
        self.chart, self._save, self._main, tr = chart, save, main, chart.translator.tr
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(chart)
        self.setMinimumSize(MIN_WIDTH, MIN_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._bar = QToolBar(self)
        self._bar.setStyleSheet(f"QToolButton {{ color: {chart.theme.accent} }} QToolBar {{ border: none }}")
        self._bar.addAction(tr("Copy"), self.copy)
        self._bar.addAction(tr("Save as PNG"), lambda: save(chart))
        self._bar.addAction(tr("Enlarge"), self._enlarge)
        self.addActions(self._bar.actions())

    def _enlarge(self) -> None:
        """Lend the chart to a dialog as large as the window, or give it back."""
        if isinstance(window := self.window(), QDialog):
            return window.accept()
        dialog = QDialog(self, modal=True)
        vbox(dialog, large := PlotView(cast(Chart, self.takeWidget()), self._save))
        large.actions()[-1].setText(self.chart.translator.tr("Back"))
        dialog.finished.connect(lambda: self.setWidget(large.takeWidget()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.setGeometry(window.geometry())
        return dialog.show()

    def fit(self, drawn: bool) -> None:
        """Resize to the chart, or hide if it drew nothing."""
        self.chart.setMinimumHeight(int(ROW_SCALE * self.chart.wanted_height))
        self.setVisible(drawn)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.chart.picture())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._bar.adjustSize()
        self._bar.move(self.viewport().width() - self._bar.width() - 2, 2)
        self.chart.title.setContentsMargins(0, 0, self._bar.width(), 4)
        if self._main:
            self.setMinimumHeight(round(MAIN_SHARE * self.window().height()))
