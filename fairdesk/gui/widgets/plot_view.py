"""A scroll area for a chart, with a menu to copy or save it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QScrollArea, QToolButton

from fairdesk.gui.theme import is_dark
from fairdesk.gui.widgets.basic import tooltip
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import DARK, LIGHT, Theme

MIN_WIDTH, MIN_HEIGHT = 420, 210
ROW_SCALE = 0.75
"""Rows are drawn this much closer than in an export before the plot scrolls."""


def theme() -> Theme:
    return DARK if is_dark() else LIGHT


class PlotView(QScrollArea):
    def __init__(self, chart: Chart, save: Callable[[Chart], None]) -> None:
        super().__init__(widgetResizable=True)
        self.chart, tr = chart, chart.translator.tr
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(chart)
        self.setMinimumSize(MIN_WIDTH, MIN_HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        menu = QMenu(self)
        menu.addAction(tr("Copy the plot")).triggered.connect(self.copy)
        menu.addAction(tr("Save the plot as PNG…")).triggered.connect(lambda: save(chart))
        self.addActions(menu.actions())
        self._button = QToolButton(self, autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._button.setText("⋯")
        self._button.setAccessibleName(tr("Copy or save the plot"))
        self._button.setToolTip(tooltip(tr("Copy or save the plot")))
        self._button.setMenu(menu)
        self._button.setStyleSheet("QToolButton::menu-indicator { image: none }")
        self._button.setFixedSize(26, 22)
        chart.title.setContentsMargins(0, 0, self._button.width(), 0)

    def fit(self, drawn: bool) -> None:
        """Resize to the chart, or hide if it drew nothing."""
        self.chart.setMinimumHeight(int(ROW_SCALE * self.chart.wanted_height))
        self.setVisible(drawn)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.chart.picture())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._button.move(self.viewport().width() - self._button.width() - 2, 4)
