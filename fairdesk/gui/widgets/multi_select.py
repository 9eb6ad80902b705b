"""A combo box with a check box for each item."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionComboBox, QStylePainter

from fairdesk.engine.study.cells import cell_text
from fairdesk.gui.widgets.basic import Choices
from fairdesk.gui.widgets.pickers import ComboBox


class MultiSelect(ComboBox):
    """A combo box of check boxes. A list of over two items stays open as they are checked."""

    def __init__(self, changed: Callable[[list[Any]], object], placeholder: str) -> None:
        super().__init__(8, 20)
        self._changed, self._placeholder = changed, placeholder
        self._checked: list[Any] = []
        self._items = QStandardItemModel(self)
        self.setModel(self._items)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setStyleSheet("QComboBox { combobox-popup: 0; } QComboBox QAbstractItemView::item { padding: 3px }")
        self.view().installEventFilter(self)
        self.view().viewport().installEventFilter(self)
        self._pressed = False

    def set_choices(self, choices: Choices, checked: Sequence[Any]) -> None:
        offered = [value for _, value in choices]
        choices = [*choices, *((cell_text(value), value) for value in checked if value not in offered)]
        if [text for text, _ in choices] != [text for text, _ in self._choices]:
            self._items.clear()
            for text, _ in choices:
                self._items.appendRow(QStandardItem(text))
        self._choices, self._checked = choices, list(checked)
        for index, (_, value) in enumerate(choices):
            state = Qt.CheckState.Checked if value in checked else Qt.CheckState.Unchecked
            self._items.item(index).setCheckState(state)
        self.update()

    def toggle(self, index: int) -> None:
        value = self._choices[index][1]
        if len(self._choices) == 2:
            self.hidePopup()
        self._changed([each for _, each in self._choices if (each in self._checked) != (each == value)])

    def summary(self) -> str:
        # What follows two spaces, such as a count of rows, is for the open list.
        names = (text.split("  ")[0] for text, value in self._choices if value in self._checked)
        return ", ".join(names) or self._placeholder

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The click that opens the list also ends in it, and must tick nothing.
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self._pressed = True
        released = event.type() == QEvent.Type.MouseButtonRelease
        key = event.key() if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None
        spaced = key == Qt.Key.Key_Space
        if (spaced or (released and self._pressed)) and self.view().currentIndex().isValid():
            self.toggle(self.view().currentIndex().row())
        self._pressed = self._pressed and not released
        return released or spaced or super().eventFilter(watched, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            self.summary(), Qt.TextElideMode.ElideRight, self.width() - 32
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
