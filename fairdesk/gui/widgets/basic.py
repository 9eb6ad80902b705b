"""The small widgets that every page is built of: labels, buttons, boxes and rich text."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

from PySide6 import QtCore, QtWidgets
from PySide6.QtGui import QWheelEvent

from fairdesk.gui.theme import DARK, LIGHT, button_style, is_dark

Action = Callable[[], object]
Choices = Sequence[tuple[str, Any]]
"""Pairs of text and value."""


def by_name(names: Iterable[str], shown: Callable[[str], str] = str) -> Choices:
    return [(shown(name), name) for name in names]


def text_colour(tone: str | None) -> str:
    """The colour for `error`, a finding or `muted`, readable on either theme."""
    colours = {
        "error": ("#B3261E", "#FF9C92"),
        "material": ("#B3261E", "#FF9C92"),
        "inconclusive": ("#8A5A00", "#F2C261"),
        "below_threshold": ("#1B6B50", "#7FD6B4"),
    }
    return colours.get(tone or "", (LIGHT.muted, DARK.muted))[is_dark()]


def label(text: str = "", scale: float = 1.0, bold: bool = False, tone: str = "") -> QtWidgets.QLabel:
    """A plain-text label that can be copied."""
    widget = static_label(text, scale, bold, tone)
    widget.setTextFormat(QtCore.Qt.TextFormat.PlainText)
    widget.setTextInteractionFlags(QtCore.Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def static_label(text: str, scale: float = 1.0, bold: bool = False, tone: str = "") -> QtWidgets.QLabel:
    """A label for FairDesk's own text, never the user's."""
    widget = QtWidgets.QLabel(text, wordWrap=True)
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)
    if tone:
        widget.setStyleSheet(f"color: {text_colour(tone)}")
    return widget


def show_text(widget: QtWidgets.QLabel, text: str) -> None:
    """Set a label's text. With none, it takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def commit_editing() -> None:
    """Make the focused field commit its text. It does so on losing the focus, which a shortcut or menu leaves it."""
    if field := QtWidgets.QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()


def tooltip(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def escape_mnemonic(text: str) -> str:
    """Escape `&` for a button or a menu."""
    return text.replace("&", "&&")


def button(text: str, slot: Action, tip: str = "") -> QtWidgets.QPushButton:
    widget = QtWidgets.QPushButton(escape_mnemonic(text))
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def page_button(text: str, slot: Action, tip: str = "", primary: bool = False) -> QtWidgets.QPushButton:
    """A button in the pages' style. A page has at most one `primary` button: its next step."""
    widget = button(text, slot, tip)
    widget.setStyleSheet(button_style(primary))
    return widget


class _Slider(QtWidgets.QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def slider_of(name: str, most: int = 0) -> QtWidgets.QSlider:
    """A slider that leaves the mouse's wheel to the page."""
    widget = _Slider(QtCore.Qt.Orientation.Horizontal)
    widget.setAccessibleName(name)
    widget.setMaximum(most)
    return widget


def remove_button(slot: Action, name: str) -> QtWidgets.QToolButton:
    widget = QtWidgets.QToolButton()
    widget.setText("×")
    widget.setToolTip(tooltip(name))
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: slot())
    return widget


def vbox(
    parent: QtWidgets.QWidget, *widgets: QtWidgets.QWidget, stretch: QtWidgets.QWidget | None = None, spacing: int = -1
) -> QtWidgets.QVBoxLayout:
    """Lay out a column with no margins, in which `stretch` takes the spare height."""
    layout = QtWidgets.QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, widget is stretch)
    return layout


def hbox(*parts: QtWidgets.QWidget | str | None, stretch: QtWidgets.QWidget | None = None) -> QtWidgets.QWidget:
    """A row of widgets. Text labels the widget after it; None is a space that stretches."""
    container = QtWidgets.QWidget()
    layout = QtWidgets.QHBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if part is None:
            layout.addStretch()
        elif isinstance(part, str):
            layout.addWidget(QtWidgets.QLabel(part))
            if isinstance(following, QtWidgets.QWidget):
                following.setAccessibleName(part)
        else:
            layout.addWidget(part, part is stretch or (isinstance(part, QtWidgets.QComboBox) and None not in parts))
    return container


MIN_HEIGHT = 130


def heading(text: str) -> str:
    return f'<p style="margin: 9px 0 2px; font-weight: 600; font-size: large">{escape(text)}</p>'


def paragraph(text: str, tone: str = "") -> str:
    return f'<p style="margin: 4px 0{tone and f"; color: {text_colour(tone)}"}">{escape(text)}</p>'


def tagged(text: str, tag: str, tone: str) -> str:
    """A paragraph that opens with a tag in colour."""
    opening = f'<b style="color: {text_colour(tone)}">{escape(tag.upper())}</b>'
    return f'<p style="margin: 4px 0">{opening} &nbsp;{escape(text)}</p>'


def fact_table(lines: Sequence[tuple[str, str]]) -> str:
    grey = text_colour("muted")
    cells = (
        f'<tr><td style="color: {grey}">{escape(name)}</td><td style="padding-left: 8px">{escape(value)}</td></tr>'
        for name, value in lines
    )
    return f'<table style="margin: 4px 0">{"".join(cells)}</table>'


class RichText(QtWidgets.QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._html = ""
        self.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(MIN_HEIGHT)
        self.document().setDocumentMargin(10)

    def set_html(self, parts: Iterable[str]) -> None:
        """Show `parts`, which come from the functions above, and keep the scroll position."""
        if (html := "".join(parts)) != self._html:
            self._html, scrolled = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(scrolled)
