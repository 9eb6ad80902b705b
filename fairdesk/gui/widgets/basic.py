"""Small widgets in which users' text stays text."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from PySide6 import QtCore
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QToolButton,
    QWidget,
)

Choices = Sequence[tuple[str, Any]]
"""Each choice's words, then its value."""


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def text_colour(kind: str | None) -> str:
    """The colour of an error, a finding or a quiet remark, readable on either theme."""
    colours = {
        "error": ("#B3261E", "#FF9C92"),
        "material": ("#B3261E", "#FF9C92"),
        "inconclusive": ("#8A5A00", "#F2C261"),
        "below_threshold": ("#1B6B50", "#7FD6B4"),
    }
    return colours.get(kind or "", ("#5A6068", "#B0B5BB"))[is_dark()]


def label(text: str = "", scale: float = 1.0, bold: bool = False, colour: str | None = None) -> QLabel:
    """Its text is never markup, and can be copied."""
    widget = static_label(text, scale, bold, colour)
    widget.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    widget.setTextInteractionFlags(QtCore.Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def static_label(text: str, scale: float = 1.0, bold: bool = False, colour: str | None = None) -> QLabel:
    """For FairDesk's own words alone."""
    widget = QLabel(text)
    widget.setWordWrap(True)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)
    if colour:
        widget.setStyleSheet(f"color: {colour}")
    return widget


def tooltip(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def escape_mnemonic(text: str) -> str:
    """For a button or a menu, where an ampersand marks a shortcut."""
    return text.replace("&", "&&")


def button(text: str, slot: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(escape_mnemonic(text))
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def tool_button(sign: str, slot: Callable[[], object], name: str) -> QToolButton:
    widget = QToolButton()
    widget.setText(sign)
    widget.setToolTip(tooltip(name))
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: slot())
    return widget


def hbox(*parts: QWidget | str | None) -> QWidget:
    """Text labels the widget after it; None is a stretch."""
    container = QWidget()
    layout: QBoxLayout = QHBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part is None:
            layout.addStretch()
        elif isinstance(part, str):
            layout.addWidget(QLabel(part))
            if isinstance(following, QWidget):
                following.setAccessibleName(part)
        else:
            layout.addWidget(part, isinstance(part, QComboBox) and None not in parts)
    return container


class Picker(QComboBox):
    """Tells `picked` only of what the user does. The wheel scrolls past it, and changes no setting."""

    def __init__(self, picked: Callable[[Any], object], width: int = 8) -> None:
        super().__init__()
        self._choices: Choices = ()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(24)
        self.setFocusPolicy(QtCore.Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: picked(self._choices[index][1]))

    def set_choices(self, choices: Choices, current: Any) -> None:
        """A current value that is not among the choices is shown too, so that nothing set is hidden."""
        if current not in [value for _, value in choices]:
            choices = [*choices, ("" if current is None else str(current), current)]
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems([text for text, _ in choices])
        self.setCurrentIndex([value for _, value in choices].index(current))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(600, self.view().sizeHintForColumn(0) + 40))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
