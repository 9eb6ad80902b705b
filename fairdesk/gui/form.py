"""A form whose rows each edit one setting of the study and show its error."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from fairdesk.engine.base import FairDeskError, Translator, say
from fairdesk.engine.study.cells import UNKNOWN, cell_key
from fairdesk.gui import dialogs
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, by_name, escape_mnemonic, label, tooltip
from fairdesk.gui.widgets.pickers import MultiSelect, Picker
from fairdesk.session.draft import Key

CURRENCY = r"^([€$£¥₹]|EUR|USD|GBP|CHF|CAD)|([€$£¥₹]|EUR|USD|GBP|CHF|CAD)$"
Condition = Callable[[], object]
RowKey = Key | Callable[[], Key]
"""A function if the row edits whichever column or attribute is selected."""
Put = Callable[[Any], object]


@dataclass
class Row:
    """One setting's widgets. `load` fills them from the draft."""

    key: Callable[[], Key]
    widget: QWidget
    error_label: QLabel
    load: Callable[[], None]
    visible: Condition

    def match(self, setting: str) -> int:
        """How many steps of `setting` its key shares. One alone, such as `data`, counts only if it is all."""
        own, steps = ".".join(map(str, self.key())).split("."), setting.split(".")
        shared = len(list(takewhile(bool, map(str.__eq__, own, steps))))
        return shared if shared >= min(2, len(own), len(steps)) and self.visible() else 0


def read_number(text: str, translator: Translator, scale: float = 1.0, percent: float = 100.0) -> float | str | None:
    """Parse a typed number. Other text is kept, for the study's checks to refuse.

    It is divided by `percent` if it has a percent sign, and otherwise by `scale`.
    """
    bare = re.sub(CURRENCY, "", re.sub(r"\s", "", text).replace("−", "-"), count=1)
    plain, signs = re.subn(r"^[%％]|[%％]$", "", bare, count=1)
    if re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+,\d+", plain):
        plain = plain.replace(".", "").replace(",", ".")
    scale = percent if signs else scale
    grouped = (translator.language == "en" or "." in plain) and re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain)
    plain = plain.replace(",", "" if grouped else ".")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", plain):
        return text.strip() or None
    number = float(f"{float(plain) / scale:.15g}")
    return int(number) if number.is_integer() else number


def show_number(value: Any, translator: Translator, scale: float = 1.0) -> str:
    return translator.exact(float(f"{value * scale:.12g}")) if isinstance(value, int | float) else value or ""


def value_label(translator: Translator, value: str, rows: int) -> str:
    return translator.tr("{value}  ({rows:row|rows})", value=value, rows=rows)


def split_list(text: str) -> list[str]:
    """Split at a semicolon, or at a comma and a space."""
    return [item.strip() for item in re.split(r";|,\s", text) if item.strip()]


def current_key(key: RowKey) -> Key:
    return key() if callable(key) else key


def on_edited(line: QLineEdit, put: Put) -> None:
    def commit() -> None:
        if line.isModified():
            line.setModified(False)
            put(line.text())

    line.editingFinished.connect(commit)


class Form(QWidget):
    """A form of settings. A row reads and writes the one at its key, unless it is given its own `get` or `put`.

    A title is at least `indent` wide. A form that `explains` writes each tip under its row.
    """

    def __init__(self, state: StudyState, translator: Translator, indent: int = 0, explains: bool = False) -> None:
        super().__init__()
        self._indent, self._explains, self._last_tip = indent, explains, ""
        self.state, self.translator = state, translator
        self.rows: list[Row] = []
        self._form = QFormLayout(self, verticalSpacing=6, rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows)
        self._form.setContentsMargins(10, 2, 10, 8)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.build()

    def build(self) -> None:
        """Add the rows. Each subclass has its own."""

    def get(self, *key: str | int, default: Any = None) -> Any:
        return self.state.draft.get(key, default)

    def put(self, key: RowKey, value: Any) -> None:
        self.state.set(current_key(key), value)

    def browse(self, key: RowKey, title: str) -> None:
        """Ask for the file that a setting names."""
        if path := dialogs.ask_to_open(self, self.translator, title):
            self.put(key, str(path))

    def term(self, key: str) -> str:
        return self.translator.render(say(key))

    def column_names(self, *types: str) -> list[str]:
        return self.state.data_profile.names(*types) if self.state.data_profile else []

    def column_choices(self, *types: str) -> Choices:
        """The columns of those types, by default of numbers or of text, under their labels."""
        return by_name(self.column_names(*types or ("number", "text")), self.translator.label)

    def attribute_choices(self) -> Choices:
        return by_name(self.state.draft.labels, self.translator.label)

    def group_choices(self, attribute: str) -> Choices:
        data_profile = self.state.data_profile
        try:
            names = data_profile.group_names(self.state.draft, attribute) if data_profile else []
        except FairDeskError:
            names = []
        return by_name(name for name in names if name != UNKNOWN)

    def turn_to(self, setting: str) -> None:
        """Select the attribute, test or column that a setting is of, if the form shows one at a time."""

    def load(self) -> None:
        for row in self.rows:
            visible = bool(row.visible())
            self._form.setRowVisible(row.widget, visible)
            self._form.setRowVisible(row.error_label, visible and bool(row.error_label.text()))
            if visible:
                row.load()
        self._fit_labels()

    def show_error(self, row: Row, text: str) -> None:
        """Show it under the row, until an empty text takes its place."""
        row.error_label.setText(text)
        self._form.setRowVisible(row.error_label, bool(text))
        self._fit_labels()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_labels()

    def _fit_labels(self) -> None:
        """Give wrapped labels their full height, which QFormLayout cuts off."""
        margins = self._form.contentsMargins()
        for remark in (each for row in self.rows for each in (row.widget, row.error_label) if isinstance(each, QLabel)):
            remark.setMinimumHeight(0)
            if not remark.isHidden():
                remark.setMinimumHeight(max(0, remark.heightForWidth(self.width() - margins.left() - margins.right())))

    def add(
        self,
        title: str,
        widget: QWidget,
        key: RowKey = (),
        load: Callable[[], None] = lambda: None,
        tip: str = "",
        visible: Condition = lambda: True,
    ) -> None:
        """Add a row. With no title, the widget takes the whole width."""
        if title:
            heading = QLabel(title)
            heading.setMinimumWidth(self._indent)
            heading.setToolTip(tooltip(tip))
            widget.setAccessibleName(title)
            self._form.addRow(heading, widget)
        else:
            self._form.addRow(widget)
        widget.setToolTip(tooltip(tip) or widget.toolTip())
        self._form.addRow(error_label := label(tone="error"))
        self.rows.append(Row(partial(current_key, key), widget, error_label, load, visible))
        if self._explains and tip not in ("", self._last_tip):
            self._last_tip = tip
            self.note(lambda: tip if visible() else "")
            self.rows[-1].widget.setContentsMargins(self._indent + 7 if title else 20, 0, 0, 6)

    def note(self, text: Callable[[], str], tone: str = "muted") -> None:
        """A remark, which takes no room while it is empty."""
        remark = label(tone=tone)
        self.add("", remark, load=lambda: remark.setText(text()), visible=text)

    def section(self, title: str, visible: Condition = lambda: True) -> None:
        heading = label(title, bold=True)
        heading.setContentsMargins(0, 10, 0, 0)
        self.add("", heading, visible=visible)

    def choice(
        self,
        title: str,
        key: RowKey,
        choices: Choices | Callable[[], Choices],
        default: Any = None,
        get: Callable[[], Any] | None = None,
        put: Put | None = None,
        **row: Any,
    ) -> None:
        picker = Picker(put or (lambda value: self.put(key, None if value == default else value)))

        def load() -> None:
            current = get() if get else self.get(*current_key(key), default=default)
            picker.set_choices(choices() if callable(choices) else choices, current)

        self.add(title, picker, key, load, **row)

    def column(self, title: str, key: RowKey, *types: str, unset: str = "", **row: Any) -> None:
        none = (unset or self.translator.tr("(none)"), None)
        self.choice(title, key, lambda: [none, *by_name(self.column_names(*types), self.translator.label)], **row)

    def multi_select(
        self, title: str, key: RowKey, choices: Callable[[], Choices], hint: str, put: Put | None = None, **row: Any
    ) -> None:
        box = MultiSelect(put or partial(self.put, key), hint)
        self.add(title, box, key, lambda: box.set_choices(choices(), self.get(*current_key(key), default=[])), **row)

    def values(self, title: str, key: RowKey, column: RowKey, hint: str, **row: Any) -> None:
        """A multi-select of one column's values."""
        row.setdefault("visible", lambda: self.get(*current_key(column)))
        self.multi_select(title, key, lambda: self.value_choices(self.get(*current_key(column)), key), hint, **row)

    def value_choices(self, column: str, key: RowKey) -> Choices:
        """A column's values. One that is checked at `key` keeps its type in the study, such as 1 for "1"."""
        own = {cell_key(value): value for value in self.get(*current_key(key), default=[])}
        values = self.state.data_profile.values(column) if self.state.data_profile else []
        return [(value_label(self.translator, each, rows), own.get(cell_key(each), each)) for each, rows in values]

    def checkbox(self, title: str, key: Key, default: Callable[[], bool] = lambda: False, **row: Any) -> None:
        box = QCheckBox(escape_mnemonic(title))
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box.clicked.connect(lambda on: self.state.set(key, None if on == default() else on))
        self.add("", box, key, lambda: box.setChecked(self.get(*key, default=default())), **row)

    def line(
        self,
        title: str,
        key: RowKey,
        read: Callable[[str], Any] = str.strip,
        show: Callable[[Any], str] = str,
        hint: str | Callable[[], str] = "",
        get: Callable[[], Any] | None = None,
        put: Put | None = None,
        **row: Any,
    ) -> None:
        line = QLineEdit()
        line.setMinimumWidth(90)

        def load() -> None:
            line.setPlaceholderText(hint() if callable(hint) else hint)
            if not line.isModified():
                line.setText("" if (value := get() if get else self.get(*current_key(key))) is None else show(value))
                line.setCursorPosition(0)

        on_edited(line, lambda text: (put or partial(self.put, key))(read(text)))
        self.add(title, line, key, load, **row)

    def percent_in(self, column: str | None) -> float:
        """What a percentage is divided by, to be in a column's units: 12% is 0.12 among fractions, and else 12."""
        data_profile = self.state.data_profile
        found = data_profile.table.find(column) if data_profile and column else None
        median = data_profile.summaries[found.name].median if data_profile and found is not None else None
        return 1.0 if median is not None and abs(median) > 1 else 100.0

    def number(self, title: str, key: Key, scale: float = 1.0, units: Key = (), **row: Any) -> None:
        """Add a row for a number. `units` is the setting that names the column whose units it is in."""

        def read(text: str) -> float | str | None:
            return read_number(text, self.translator, scale, self.percent_in(self.get(*units) if units else None))

        self.line(title, key, read, lambda value: show_number(value, self.translator, scale), **row)

    def numbers(self, title: str, key: RowKey, scale: float = 1.0, **row: Any) -> None:
        def read(text: str) -> list[float | str | None]:
            return [read_number(item, self.translator, scale) for item in split_list(text)]

        self.line(title, key, read, lambda own: "; ".join(show_number(x, self.translator, scale) for x in own), **row)

    def number_or_column(self, title: str, key: Key, **row: Any) -> None:
        picker = Picker(partial(self.put, key))
        picker.setEditable(True)
        picker.setInsertPolicy(Picker.InsertPolicy.NoInsert)
        picker.setCompleter(None)  # type: ignore[arg-type]
        line = picker.lineEdit()
        assert line
        line.setPlaceholderText(row.pop("hint", ""))

        def put(text: str) -> None:
            column = text if text in self.column_names() else dict(self.column_choices()).get(text)
            if (sign := re.search(CURRENCY, text.strip())) and not column and not self.get("money", "currency"):
                self.state.set(("money", "currency"), sign[0])
            self.state.set(key, column or read_number(text, self.translator))

        def load() -> None:
            current = self.get(*key)
            numbers = sorted({1, 2, 3, 5, 10, 20, *([current] if isinstance(current, int | float) else [])})
            choices = [(show_number(each, self.translator), each) for each in numbers]
            if not line.isModified():
                picker.set_choices([*choices, *self.column_choices("number")], current)

        on_edited(line, put)
        self.add(title, picker, key, load, **row)


class EntryForm(Form):
    """A form for the selected entry of a list in the study, whose key is `list_name`."""

    list_name: str

    @property
    def index(self) -> int:
        return max(0, min(self.state.places.get(self.list_name, 0), len(self.get(self.list_name, default=())) - 1))

    @property
    def entry(self) -> dict[str, Any]:
        return dict(self.get(self.list_name, self.index, default={}))

    def turn_to(self, setting: str) -> None:
        if place := re.match(rf"{self.list_name}\.(\d+)", setting):
            self.state.places[self.list_name] = int(place[1])

    def _key(self, setting: str) -> Callable[[], Key]:
        return lambda: (self.list_name, self.index, setting)

    def _pick(self, index: int) -> None:
        self.state.places[self.list_name] = index
        self.state.clear_error()
