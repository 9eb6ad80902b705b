"""Rows of settings, each tied to a key of the study, with room beneath it for what is wrong with it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.session.draft import Key
from fairdesk.engine.study.cells import cell_key, cell_text
from fairdesk.gui.ticks import Ticks
from fairdesk.gui.widgets import Choices, Picker, ink, label, tooltip, unmarked
from fairdesk.gui.workspace import Workspace

LineCounts = Callable[[], object]


@dataclass
class Row:
    """`key` gives the setting as errors name it. `load` fills the widget from the draft."""

    key: Callable[[], Key]
    widget: QWidget
    complaint: QLabel
    load: Callable[[], None]
    shown: LineCounts


def read_number(text: str, translator: Translator, scale: float = 1.0) -> float | str | None:
    """What is not a number stays as it was typed, for the study's checks to refuse beside its field."""
    plain = re.sub(r"[\s%]", "", text).replace("−", "-")
    grouped = translator.language == "en" and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    plain = plain.replace(",", "" if grouped else ".")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", plain):
        return text.strip() or None
    number = float(f"{float(plain) / scale:.15g}")
    return int(number) if number.is_integer() else number


def show_number(value: Any, translator: Translator, scale: float = 1.0) -> str:
    return translator.exact(float(f"{value * scale:.12g}")) if isinstance(value, int | float) else value or ""


def split_list(text: str) -> list[str]:
    """A semicolon parts the items, and so does a comma with a space after it."""
    return [item.strip() for item in re.split(r";|,\s", text) if item.strip()]


class Form(QWidget):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__()
        self.workspace, self.translator = workspace, translator
        self.rows: list[Row] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(10, 2, 10, 8)
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

    def get(self, *key: str | int, default: Any = None) -> Any:
        return self.workspace.draft.get(key, default)

    def column_names(self, *types: str) -> list[str]:
        return self.workspace.data_profile.names(*types) if self.workspace.data_profile else []

    def load(self) -> None:
        for row in self.rows:
            shown = bool(row.shown())
            self._form.setRowVisible(row.widget, shown)
            self._form.setRowVisible(row.complaint, False)
            if shown:
                row.load()
        self._make_room()

    def field(self, *key: str | int) -> QWidget:
        return next(row.widget for row in self.rows if row.key() == key)

    def claim(self, setting: str) -> tuple[int, Row | None]:
        """The visible row whose key has the most steps in common with a setting, and how many."""

        def steps(row: Row) -> int:
            own = ".".join(map(str, row.key())).split(".") if row.key() else []
            return len(list(takewhile(bool, map(str.__eq__, own, setting.split(".")))))

        best = max((row for row in self.rows if row.shown()), key=steps, default=None)
        return (steps(best), best) if best else (0, None)

    def complain(self, row: Row, text: str) -> None:
        row.complaint.setText(text)
        self._form.setRowVisible(row.complaint, True)
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """Left to itself, the layout cuts off the last lines of a long remark or complaint."""
        margins = self._form.contentsMargins()
        for words in (each for row in self.rows for each in (row.widget, row.complaint) if isinstance(each, QLabel)):
            words.setMinimumHeight(0)
            if not words.isHidden():
                words.setMinimumHeight(max(0, words.heightForWidth(self.width() - margins.left() - margins.right())))

    def add(
        self,
        title: str,
        widget: QWidget,
        key: Key | Callable[[], Key] = (),
        load: Callable[[], None] = lambda: None,
        tip: str = "",
        shown: LineCounts = lambda: True,
    ) -> None:
        """With no title, the widget takes the whole width."""
        if title:
            heading = QLabel(title)
            heading.setToolTip(tooltip(tip))
            widget.setAccessibleName(title)
            self._form.addRow(heading, widget)
        else:
            self._form.addRow(widget)
        widget.setToolTip(tooltip(tip))
        self._form.addRow(complaint := label(colour=ink("error")))
        self.rows.append(Row(key if callable(key) else lambda: key, widget, complaint, load, shown))

    def note(self, text: Callable[[], str], key: Key = (), quiet: bool = True) -> QLabel:
        """A remark, which takes no room while it is empty."""
        words = label(colour=ink(None) if quiet else None)
        self.add("", words, key, lambda: words.setText(text()), shown=text)
        return words

    def choice(self, title: str, key: Key, choices: Callable[[], Choices], default: Any = None, **row: Any) -> None:
        picker = Picker(lambda value: self.workspace.set(key, None if value == default else value))
        self.add(title, picker, key, lambda: picker.offer(choices(), self.get(*key, default=default)), **row)

    def column(self, title: str, key: Key, *types: str, **row: Any) -> None:
        none = (self.translator.tr("(none)"), None)
        self.choice(title, key, lambda: [none, *((name, name) for name in self.column_names(*types))], **row)

    def ticks(self, title: str, key: Key, choices: Callable[[], Choices], nothing: str, **row: Any) -> None:
        ticks = Ticks(lambda values: self.workspace.set(key, values), nothing)
        self.add(title, ticks, key, lambda: ticks.offer(choices(), self.get(*key, default=[])), **row)

    def values(self, title: str, key: Key, column: Key, nothing: str, **row: Any) -> None:
        """Some of the values of the column that `column` names."""
        row.setdefault("shown", lambda: self.get(*column))
        self.ticks(
            title, key, lambda: self.value_choices(self.get(*column), self.get(*key, default=[])), nothing, **row
        )

    def value_choices(self, column: str, ticked: Sequence[Any]) -> Choices:
        """A value that is ticked keeps the form that it has in the study, such as 1 for "1"."""
        own = {cell_key(value): value for value in ticked}
        values = self.workspace.data_profile.values(column) if self.workspace.data_profile else []
        tr = self.translator.tr
        return [
            (tr("{value}  ({rows:row|rows})", value=each, rows=rows), own.get(cell_key(each), each))
            for each, rows in values
        ]

    def flag(self, title: str, key: Key, default: Callable[[], bool] = lambda: False, **row: Any) -> None:
        box = QCheckBox(unmarked(title))
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box.clicked.connect(lambda on: self.workspace.set(key, None if on == default() else on))
        self.add("", box, key, lambda: box.setChecked(self.get(*key, default=default())), **row)

    def line(
        self,
        title: str,
        key: Key | Callable[[], Key],
        read: Callable[[str], Any] = str.strip,
        show: Callable[[Any], str] = str,
        hint: str = "",
        get: Callable[[], Any] | None = None,
        put: Callable[[Any], None] | None = None,
        **row: Any,
    ) -> None:
        """`get` and `put` stand in for the key, where what is typed is not the setting itself."""
        line, where = QLineEdit(), key if callable(key) else lambda: key
        line.setPlaceholderText(hint)
        line.setMinimumWidth(90)

        def commit() -> None:
            if line.isModified():
                line.setModified(False)
                (put or partial(self.workspace.set, where()))(read(line.text()))

        def load() -> None:
            if not line.isModified():
                line.setText("" if (value := get() if get else self.get(*where())) is None else show(value))
                line.setCursorPosition(0)

        line.editingFinished.connect(commit)
        self.add(title, line, key, load, **row)

    def number(self, title: str, key: Key, scale: float = 1.0, **row: Any) -> None:
        translator = self.translator
        self.line(
            title,
            key,
            lambda text: read_number(text, translator, scale),
            lambda n: show_number(n, translator, scale),
            **row,
        )

    def numbers(self, title: str, key: Key, scale: float = 1.0, **row: Any) -> None:
        self.line(
            title,
            key,
            lambda text: [read_number(item, self.translator, scale) for item in split_list(text)],
            lambda values: "; ".join(show_number(value, self.translator, scale) for value in values),
            **row,
        )

    def cells(self, title: str, key: Key | Callable[[], Key], **row: Any) -> None:
        self.line(title, key, split_list, lambda values: "; ".join(map(cell_text, values)), **row)

    def number_or_column(self, title: str, key: Key, default: float, **row: Any) -> None:
        picker = Picker(lambda value: self.workspace.set(key, value))
        picker.setEditable(True)
        picker.setInsertPolicy(Picker.InsertPolicy.NoInsert)
        picker.setCompleter(None)  # type: ignore[arg-type]
        line = picker.lineEdit()
        assert line

        def commit() -> None:
            if line.isModified():
                line.setModified(False)
                text = line.text()
                self.workspace.set(key, text if text in self.column_names() else read_number(text, self.translator))

        def load() -> None:
            current = self.get(*key, default=default)
            numbers = sorted({1, 2, 3, 5, 10, 20, *([] if isinstance(current, str) else [current])})
            columns = [(name, name) for name in self.column_names("number")]
            if not line.isModified():
                picker.offer([*((show_number(each, self.translator), each) for each in numbers), *columns], current)

        line.editingFinished.connect(commit)
        self.add(title, picker, key, load, **row)
