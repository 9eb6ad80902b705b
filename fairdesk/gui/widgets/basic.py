"""Labels, buttons and combo boxes. Users' text is never read as markup."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from typing import Any

from PySide6 import QtCore
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Action = Callable[[], object]
Choices = Sequence[tuple[str, Any]]
"""Pairs of text and value."""


def by_name(names: Iterable[str]) -> Choices:
    return [(name, name) for name in names]


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def text_colour(tone: str | None) -> str:
    """The colour for `error`, a finding or `muted`, readable on either theme."""
    colours = {
        "error": ("#B3261E", "#FF9C92"),
        "material": ("#B3261E", "#FF9C92"),
        "inconclusive": ("#8A5A00", "#F2C261"),
        "below_threshold": ("#1B6B50", "#7FD6B4"),
    }
    return colours.get(tone or "", ("#5A6068", "#B0B5BB"))[is_dark()]


def label(text: str = "", scale: float = 1.0, bold: bool = False, tone: str = "") -> QLabel:
    """A plain-text label that can be copied."""
    widget = static_label(text, scale, bold, tone)
    widget.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    widget.setTextInteractionFlags(QtCore.Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def static_label(text: str, scale: float = 1.0, bold: bool = False, tone: str = "") -> QLabel:
    """A label for FairDesk's own text, never the user's."""
    widget = QLabel(text, wordWrap=True)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)
    if tone:
        widget.setStyleSheet(f"color: {text_colour(tone)}")
    return widget


def commit_editing() -> None:
    """Make the focused field commit its text. It does so on losing the focus, which a shortcut or menu leaves it."""
    if field := QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()


def tooltip(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def escape_mnemonic(text: str) -> str:
    """Escape `&` for a button or a menu."""
    return text.replace("&", "&&")


def button(text: str, slot: Action, tip: str = "") -> QPushButton:
    widget = QPushButton(escape_mnemonic(text))
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def remove_button(slot: Action, name: str) -> QToolButton:
    widget = QToolButton()
    widget.setText("✕")
    widget.setToolTip(tooltip(name))
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: slot())
    return widget


def vbox(parent: QWidget, *widgets: QWidget, stretch: QWidget | None = None, spacing: int = -1) -> QVBoxLayout:
    """Lay out a column with no margins, in which `stretch` takes the spare height."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, widget is stretch)
    return layout


def hbox(*parts: QWidget | str | None, stretch: QWidget | None = None) -> QWidget:
    """A row of widgets. Text labels the widget after it; None is a space that stretches."""
    container = QWidget()
    layout = QHBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part is None:
            layout.addStretch()
        elif isinstance(part, str):
            layout.addWidget(QLabel(part))
            if isinstance(following, QWidget):
                following.setAccessibleName(part)
        else:
            layout.addWidget(part, part is stretch or (isinstance(part, QComboBox) and None not in parts))
    return container


class ComboBox(QComboBox):
    """A narrow combo box with a wide list. The wheel scrolls past it, and changes no setting."""

    def __init__(self, width: int, rows: int) -> None:
        super().__init__(minimumContentsLength=width, maxVisibleItems=rows)
        self._choices: Choices = ()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(QtCore.Qt.FocusPolicy.StrongFocus)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(600, self.view().sizeHintForColumn(0) + 40))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Picker(ComboBox):
    """A combo box of values. It calls `picked` only when the user picks one."""

    def __init__(self, picked: Callable[[Any], object], width: int = 8) -> None:
        super().__init__(width, 24)
        self.activated.connect(lambda index: picked(self._choices[index][1]))

    def set_choices(self, choices: Choices, current: Any) -> None:
        """A current value that is not among the choices is added."""
        if current not in [value for _, value in choices]:
            choices = [*choices, ("" if current is None else str(current), current)]
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems([text for text, _ in choices])
        self.setCurrentIndex([value for _, value in choices].index(current))


class PickerBar(QWidget):
    """A row of labelled pickers. `picked` gets the picker's name and the value."""

    def __init__(self, titles: dict[str, str], picked: Callable[[str, Any], object], width: int, stretch: int) -> None:
        super().__init__()
        self.pickers = {name: Picker(partial(picked, name)) for name in titles}
        self.boxes = {name: hbox(titles[name], picker) for name, picker in self.pickers.items()}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for box in self.boxes.values():
            box.setMaximumWidth(width)
            layout.addWidget(box, stretch)
        layout.addStretch(1)
