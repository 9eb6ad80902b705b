"""Tables for the window: a long one that sorts and copies, and a short one of figures."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QFontMetrics, QKeySequence, QPalette
from PySide6.QtWidgets import QAbstractItemView, QApplication, QFrame, QGridLayout, QLabel, QTableView, QWidget

from fairdesk.engine.base import Translator, say
from fairdesk.engine.base.i18n import wording
from fairdesk.engine.exhibits.sheet import as_text
from fairdesk.engine.exhibits.view import Entry, View, heading_title
from fairdesk.gui.theme import colours
from fairdesk.gui.widgets.basic import label, text_colour, tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
MAX_COLUMN, MIN_HEIGHT = 420, 100
LINES_MEASURED = 40
SCROLL_BAR, MAX_HEIGHT = 20, 2**24 - 1
_NO_PARENT = QModelIndex()


class _TableModel(QAbstractTableModel):
    """A view's lines for Qt, which formats a cell only on demand."""

    def __init__(self, parent: QTableView, translator: Translator) -> None:
        super().__init__(parent)
        self.translator, self.view = translator, View((), [])
        self.bold = QFont(parent.font())
        self.bold.setBold(True)
        self.titles: list[str] = []
        self.order: list[int] = []
        self.sorting = (-1, Qt.SortOrder.AscendingOrder)

    def fill(self, view: View, titles: list[str]) -> None:
        self.beginResetModel()
        self.view, self.titles, self.order = view, titles, list(range(len(view.lines)))
        column, direction = self.sorting
        if 0 <= column < len(titles):
            entries = [line[column] for line in view.lines]
            descending = direction == Qt.SortOrder.DescendingOrder
            self.order.sort(key=lambda row: self._sort_key(entries[row]), reverse=descending)
            self.order.sort(key=lambda row: not entries[row].text)
        self.endResetModel()

    def _sort_key(self, entry: Entry) -> tuple[float, str]:
        return (entry.figure, "") if entry.figure is not None else (0.0, entry.render(self.translator).casefold())

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sorting = column, order
        self.fill(self.view, self.titles)

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.titles):
            if role == Role.DisplayRole:
                return f" {self.titles[section]} "
            if role == Role.TextAlignmentRole:
                return _aligned(any(line[section].figure is not None for line in self.view.lines[:LINES_MEASURED]))
            if role == Role.ToolTipRole and (about := f"{self.view.headings[section]}.about") in wording():
                return tooltip(self.translator.render(say(about)))
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        entry = self.view.lines[self.order[index.row()]][index.column()]
        if role == Role.DisplayRole:
            return f" {entry.render(self.translator)} "
        if role == Role.FontRole:
            return self.bold if self.order[index.row()] in self.view.bold_rows else None
        if role == Role.ToolTipRole:
            return tooltip(self.translator.render(entry.note) if entry.note else entry.render(self.translator))
        if role == Role.ForegroundRole:
            return QColor(text_colour(entry.tone)) if entry.tone else None
        return _aligned(entry.figure is not None or entry.text is None)


def _aligned(numeric: bool) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft)


_ROLES = frozenset(
    map(int, (Role.DisplayRole, Role.FontRole, Role.ToolTipRole, Role.ForegroundRole, Role.TextAlignmentRole))
)


class TableWidget(QTableView):
    picked = Signal(int)
    """The user selected the line with this index in the view."""

    def __init__(self, translator: Translator) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model = _TableModel(self, translator)
        self.setModel(self._model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        own = colours()
        header.setStyleSheet(
            f"QHeaderView {{ background: {own.paper} }} QHeaderView::section {{ background: {own.paper}; "
            f"color: {own.muted}; border: none; border-bottom: 1px solid {own.line}; padding: 4px 2px }}"
        )
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Highlight, QColor(own.tint))
        palette.setColor(QPalette.ColorRole.HighlightedText, QColor(own.ink))
        self.setPalette(palette)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(MIN_HEIGHT)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().currentRowChanged.connect(self._on_current)
        self.clicked.connect(self._on_current)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = self.addAction(translator.tr("Copy the selected lines"), QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(lambda: self.copy())
        self.addAction(translator.tr("Copy the table")).triggered.connect(lambda: self.copy(everything=True))

    @property
    def view(self) -> View:
        return self._model.view

    def fill(self, view: View | None, titles: list[str] | None = None) -> None:
        """Show a view. `titles` replace the headings with the user's own column names."""
        translator, scrolled = self._model.translator, self.verticalScrollBar().value()
        view = (view or View((), [])).translated(translator)
        titles = titles or [translator.render(heading_title(heading)) for heading in view.headings]
        if (view, titles) == (self._model.view, self._model.titles):
            return
        reshaped = titles != self._model.titles or len(view.lines) != len(self.view.lines)
        if titles != self._model.titles:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            scrolled = 0
        self._model.fill(view, titles)
        sample = view.lines[:: len(view.lines) // LINES_MEASURED + 1]
        advance = QFontMetrics(self._model.bold if view.bold_rows else self.font()).horizontalAdvance
        for column, title in enumerate(titles):
            widest = max([advance(title) + 4, *(advance(line[column].render(translator)) for line in sample)]) + 20
            most = min(MAX_COLUMN, max(self.window().width() // 3, MAX_COLUMN // 2))
            widest = min(widest, 3 * MAX_COLUMN if column == len(titles) - 1 or len(titles) == 2 else most)
            self.setColumnWidth(column, widest if reshaped else max(widest, self.columnWidth(column)))
        self.verticalScrollBar().setValue(scrolled)

    def fit_height(self, on: bool) -> None:
        """Take no more height than the lines need, and leave the rest to the plot."""
        needed = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + SCROLL_BAR
        self.setMaximumHeight(max(needed, MIN_HEIGHT) if on else MAX_HEIGHT)

    def select_line(self, line: int | None) -> None:
        """Select a line without emitting `picked`."""
        with QSignalBlocker(self):
            if line is None:
                self.clearSelection()
            elif not self.selectionModel().isRowSelected(row := self._model.order.index(line)):
                self.selectRow(row)

    def current(self) -> int | None:
        index = self.currentIndex()
        return self._model.order[index.row()] if index.isValid() else None

    def copy(self, everything: bool = False) -> None:
        model = self._model
        rows = sorted(index.row() for index in self.selectionModel().selectedRows())
        order = model.order if everything or not rows else [model.order[row] for row in rows]
        cells = [model.titles, *([entry.render(model.translator) for entry in self.view.lines[at]] for at in order)]
        lines = ("\t".join(as_text(cell.replace("\t", " ").replace("\n", " ")) for cell in line) for line in cells)
        QApplication.clipboard().setText("\n".join(lines))

    def _on_current(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(self._model.order[index.row()])

    def focusInEvent(self, event: QFocusEvent) -> None:
        # Taking the focus makes the first line current, which must not emit `picked`.
        with QSignalBlocker(self):
            super().focusInEvent(event)


FIGURE_SCALE, STRESSED = 1.25, 2
MARKS = {True: " ✓", False: " ✗", None: ""}


class FigureTable(QWidget):
    """A short table of figures. The first column names each line, and the third is in the accent colour."""

    def __init__(self, translator: Translator) -> None:
        super().__init__()
        self._translator, self._labels = translator, dict[tuple[int, int], QLabel]()
        self._layout = QGridLayout(self)
        self._layout.setHorizontalSpacing(16)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setColumnStretch(0, 1)

    def fill(self, view: View) -> None:
        render = self._translator.render
        texts = {(0, column): (render(heading_title(key)), "") for column, key in enumerate(view.headings)}
        for row, line in enumerate(view.lines, 1):
            for column, each in enumerate(line):
                text = each.render(self._translator) + MARKS[each.better]
                texts[row, column] = text, render(each.note) if each.note else ""
                style = f"color: {text_colour(each.tone)}"
                if column > STRESSED and self._label(row, column).styleSheet() != style:
                    self._label(row, column).setStyleSheet(style)
        for place in texts.keys() | self._labels.keys():
            text, tip = texts.get(place, ("", ""))
            self._label(*place).setText(text)
            self._label(*place).setToolTip(tooltip(tip))

    def _label(self, row: int, column: int) -> QLabel:
        if (row, column) not in self._labels:
            is_figure = bool(row and 0 < column <= STRESSED)
            made = label(scale=FIGURE_SCALE if is_figure else 1.0, bold=is_figure, tone="" if is_figure else "muted")
            if is_figure and column == STRESSED:
                made.setStyleSheet(f"color: {colours().accent}")
            if column:
                made.setWordWrap(False)
                made.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._layout.addWidget(made, row, column)
            self._labels[row, column] = made
        return self._labels[row, column]
