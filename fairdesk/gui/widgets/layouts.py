"""Containers that keep everything within reach on a small screen."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QSize, QTimer
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGraphicsDropShadowEffect, QGridLayout, QLayout, QScrollArea, QWidget

from fairdesk.gui.theme import colours

SIDE_BY_SIDE = 860
GLOW_MS = 2500


def point_at(widget: QWidget) -> None:
    """Light it up for a moment, and scroll to it once the layout has made room for it."""
    area = widget.parentWidget()
    while area and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if isinstance(area, QScrollArea):
        QTimer.singleShot(30, widget, partial(area.ensureWidgetVisible, widget, 0, 120))
    widget.setFocus()
    glow = QGraphicsDropShadowEffect(widget, offset=QPointF(), blurRadius=14, color=QColor(colours().accent))
    widget.setGraphicsEffect(glow)
    QTimer.singleShot(GLOW_MS, glow, glow.deleteLater)


def in_pairs(parent: QWidget, *widgets: QWidget) -> QGridLayout:
    layout = QGridLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    for place, each in enumerate(widgets):
        layout.addWidget(each, *divmod(place, 2))
    return layout


def scroll_area(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(widget)
    return area


class Scrolled(QScrollArea):
    """A scroll area that first shrinks its widget fully. Qt's own keeps wrapped text at its preferred size."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__()
        self._inner = widget
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setWidget(widget)
        widget.setAutoFillBackground(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._inner and event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        layout, room = self._inner.layout(), self.viewport().size()
        assert layout
        width = max(room.width(), layout.minimumSize().width())
        least = layout.minimumHeightForWidth(width) if layout.hasHeightForWidth() else layout.minimumSize().height()
        self._inner.resize(width, max(room.height(), least))


class Columns(QWidget):
    """A row of widgets that stand side by side if there is room, and otherwise one under the other."""

    def __init__(self, *parts: tuple[QWidget, int]) -> None:
        super().__init__()
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(18)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._parts = [widget for widget, _ in parts]
        for widget, stretch in parts:
            self._layout.addWidget(widget, stretch)

    def minimumSizeHint(self) -> QSize:
        return QSize(max(each.minimumSizeHint().width() for each in self._parts), self._layout.minimumSize().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        needed = sum(each.minimumSizeHint().width() + self._layout.spacing() for each in self._parts)
        roomy = self.width() >= max(SIDE_BY_SIDE, needed)
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight if roomy else QBoxLayout.Direction.TopToBottom)
