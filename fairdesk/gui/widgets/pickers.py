"""Combo boxes of one value or of several, whose long lists narrow as one types."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from PySide6 import QtWidgets
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPaintEvent, QPalette, QWheelEvent

from fairdesk.engine.study.cells import cell_key, cell_text
from fairdesk.gui.widgets.basic import Choices, hbox

FEWEST_TO_SEARCH = 8


class ComboBox(QtWidgets.QComboBox):
    """A narrow combo box with a wide list. The wheel scrolls past it, and changes no setting.

    While a long list is open, the box shows what has been typed.
    """

    def __init__(self, width: int, rows: int) -> None:
        super().__init__(minimumContentsLength=width, maxVisibleItems=rows)
        self._choices: Choices = ()
        self._typed, self._search = "", cast("QtWidgets.QLabel | None", None)
        self.setSizeAdjustPolicy(QtWidgets.QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def showPopup(self) -> None:
        view = self.view()
        view.setMinimumWidth(min(600, view.sizeHintForColumn(0) + 40))
        if not self._search and self.count() >= FEWEST_TO_SEARCH:
            self.setStyleSheet(self.styleSheet() or "QComboBox { combobox-popup: 0 }")
            self._search = QtWidgets.QLabel(self, textFormat=Qt.TextFormat.PlainText, indent=4)
            self._search.setAutoFillBackground(True)
            self._search.setBackgroundRole(QPalette.ColorRole.Base)
            view.installEventFilter(self)
        if self._search:
            self._search.setGeometry(self.rect().adjusted(2, 2, -2, -2))
            self._search.show()
        self.search("")
        super().showPopup()

    def search(self, typed: str) -> None:
        """Show only the items that hold that text."""
        if self._search:
            self._typed, view = typed, cast(QtWidgets.QListView, self.view())
            self._search.setText(f"{typed}|")
            found = [row for row in range(self.count()) if cell_key(typed) in cell_key(self.itemText(row))]
            for row in range(self.count()):
                view.setRowHidden(row, row not in found)
            if typed:
                view.setCurrentIndex(self.model().index(found[0] if found else -1, 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._search and watched is self.view() and event.type() == QEvent.Type.Hide:
            self._search.hide()
        if self._search and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Backspace:
                self.search(self._typed[:-1])
                return True
            if event.text().strip() and event.text().isprintable():
                self.search(self._typed + event.text())
                return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Open the list on a letter, which would otherwise change the setting unseen."""
        if self.count() >= FEWEST_TO_SEARCH and not self.isEditable() and event.text().isalnum():
            self.showPopup()
            return self.search(event.text())
        return super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Picker(ComboBox):
    """A combo box of values. It calls `picked` only when the user picks one."""

    def __init__(self, picked: Callable[[Any], object], width: int = 8) -> None:
        super().__init__(width, 24)
        self.activated.connect(lambda index: picked(self._choices[index][1]))

    def set_choices(self, choices: Choices, current: Any) -> None:
        """Offer those choices, and select the current value, which is added if it is not among them."""
        if current not in [value for _, value in choices]:
            choices = [*choices, ("" if current is None else str(current), current)]
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems([text for text, _ in choices])
        self.setCurrentIndex([value for _, value in choices].index(current))


class PickerBar(QtWidgets.QWidget):
    """A row of labelled pickers. `picked` gets the picker's name and the value."""

    def __init__(self, titles: dict[str, str], picked: Callable[[str, Any], object], width: int, stretch: int) -> None:
        super().__init__()
        self.pickers = {name: Picker(partial(picked, name)) for name in titles}
        self.boxes = {name: hbox(titles[name], picker) for name, picker in self.pickers.items()}
        layout = QtWidgets.QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for box in self.boxes.values():
            box.setMaximumWidth(width)
            layout.addWidget(box, stretch)
        layout.addStretch(1)


class MultiSelect(ComboBox):
    """A combo box of check boxes. A list of over two items stays open as they are checked."""

    def __init__(self, changed: Callable[[list[Any]], object], placeholder: str) -> None:
        super().__init__(8, 20)
        self._changed, self._placeholder = changed, placeholder
        self._checked: list[Any] = []
        self.setItemDelegate(QtWidgets.QStyledItemDelegate(self))
        self.setStyleSheet("QComboBox { combobox-popup: 0; } QComboBox QAbstractItemView::item { padding: 3px }")
        self.view().installEventFilter(self)
        self.view().viewport().installEventFilter(self)
        self._pressed = False

    def set_choices(self, choices: Choices, checked: Sequence[Any]) -> None:
        offered = [value for _, value in choices]
        choices = [*choices, *((cell_text(value), value) for value in checked if value not in offered)]
        if [text for text, _ in choices] != [text for text, _ in self._choices]:
            self.clear()
            self.addItems([text for text, _ in choices])
        self._choices, self._checked = choices, list(checked)
        for index, (_, value) in enumerate(choices):
            state = Qt.CheckState.Checked if value in checked else Qt.CheckState.Unchecked
            self.setItemData(index, state.value, Qt.ItemDataRole.CheckStateRole)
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
        option = QtWidgets.QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.width() - 32
        option.currentText = self.fontMetrics().elidedText(self.summary(), Qt.TextElideMode.ElideRight, room)
        with (painter := QtWidgets.QStylePainter(self)):
            painter.drawComplexControl(QtWidgets.QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QtWidgets.QStyle.ControlElement.CE_ComboBoxLabel, option)
