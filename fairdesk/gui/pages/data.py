"""The Data page: the file's format, columns, first rows and row counts."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from PySide6.QtWidgets import QBoxLayout

from fairdesk.engine.base import FairDeskError, Translator, say
from fairdesk.engine.reading.describe import ColumnSummary
from fairdesk.engine.reading.table import Layout
from fairdesk.engine.report.views import columns_view, reconciliation_view
from fairdesk.engine.study.cells import cell_text
from fairdesk.gui.form import Form, split_list, value_label
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, RichText, button, by_name, hbox, label, paragraph, vbox
from fairdesk.gui.widgets.layouts import Columns, scroll_area
from fairdesk.gui.widgets.pickers import Picker, PickerBar
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.session.draft import ROLE_KEYS, ROLE_LISTS, Key
from fairdesk.session.new_file import age_column
from fairdesk.session.preview import data_profile_view, first_rows_view, steps_view

HEADER_ROWS = 30
UNNAMED_SHEETS = 12
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
    "iso8859-15": "ISO 8859-15",
    "cp850": "DOS 850",
    "mac-roman": "Mac Roman",
}


class FormatBar(PickerBar):
    def __init__(self, state: StudyState, translator: Translator) -> None:
        tr = translator.tr
        titles = {
            "sheet": tr("Sheet"),
            "header_row": tr("Header row"),
            "separator": tr("Separator"),
            "decimal": tr("Decimal mark"),
            "encoding": tr("Encoding"),
        }
        super().__init__(titles, lambda key, value: state.set(("data", key), value), 340, 0)
        self._state, self._translator = state, translator
        for picker in self.pickers.values():
            picker.setMinimumContentsLength(4)
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
            picker.setMinimumWidth(60)
        for box in self.boxes.values():
            cast(QBoxLayout, box.layout()).setDirection(QBoxLayout.Direction.TopToBottom)

    def load(self) -> None:
        state, tr = self._state, self._translator.tr
        found = state.data_profile.table.layout if state.data_profile else None
        for key, choices in self._choices(found or Layout()).items():
            given, detected = state.draft.get(("data", key)), getattr(found, key, None)
            text = next((text for text, value in choices if value == detected), detected)
            automatic = tr("(find it)") if given is not None or detected is None else tr("{value} (found)", value=text)
            self.pickers[key].set_choices([(automatic, None), *choices], given)
            if key == "decimal" and found and found.separator:
                detected = detected or "."
            # A file that could not be read may be of any format, so every picker is shown.
            unknown = found is None and state.dataset.failed
            self.boxes[key].setVisible(given is not None or detected is not None or unknown)

    def _choices(self, found: Layout) -> dict[str, Choices]:
        render = self._translator.render
        return {
            "sheet": by_name(found.sheets) or [(str(each), each) for each in range(1, UNNAMED_SHEETS + 1)],
            "header_row": [(render(say("inspect.none")), 0), *((str(row), row) for row in range(1, HEADER_ROWS + 1))],
            "separator": [(render(say(f"inspect.{name}")), sign) for sign, name in SEPARATORS.items()],
            "decimal": [(render(say("inspect.point")), "."), (render(say("inspect.comma")), ",")],
            "encoding": [(name, code) for code, name in ENCODINGS.items()],
        }


class DataPage(Page):
    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self.runs.worker.changed.connect(self.refresh)
        self.format_bar, self.form = FormatBar(self.state, translator), ColumnForm(self.state, translator)
        self.columns, self.first_rows, self.steps = (TableWidget(translator) for _ in range(3))
        self.notes = RichText()
        self.columns.picked.connect(self._on_column)
        self.tabs = tab_widget({self.first_rows: tr("First rows"), self.notes: "", self.steps: tr("Rows counted")})
        tip = tr("Demographics, or fields of your origination system, joined on the identifier.")
        top, title = Form(self.state, translator), tr("Open the file of further columns")
        join = button(tr("Add columns from another file…"), partial(top.browse, ("demographics", "file"), title), tip)
        top.add("", Columns((self.format_bar, 1), (hbox(None, join), 0)), ("data",), self.format_bar.load)
        top.setContentsMargins(-10, 0, -10, -16)
        upper = splitter("columns", [69, 31], self.columns, scroll_area(self.form), horizontal=True)
        vbox(self.body, top, split := splitter("data", [58, 42], upper, self.tabs), stretch=split)

    def update_page(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        data_profile, error, results = state.data_profile, state.error, state.results
        if state.selection.preview and self.form.name:
            return
        if error and state.dataset.failed and error.setting in (None, "data.file"):
            self.set_headline(error.message, "material")
        elif not (data_profile or self.runs.worker.busy) and results and results.provenance.chunked:
            self.set_headline(tr("The file has not been read, since it may not fit in memory. Run reads it whole."))
        elif state.dataset.loading or not data_profile:
            self.set_headline(tr("Reading the file…") if self.runs.worker.busy else tr("The file has not been read."))
        else:
            self.set_headline(data_profile.size(translator), "inconclusive" if data_profile.table.notes else None)
        self.format_bar.load()
        names = data_profile.names() if data_profile else []
        self.form.load()
        current = results if results and not state.stale else None
        if data_profile:
            self.columns.fill(data_profile_view(data_profile, state.draft, current))
        else:
            self.columns.fill(columns_view(results) if results else None)
        self.columns.select_line(names.index(self.form.name) if names else None)
        self.first_rows.fill(first_rows_view(data_profile.table) if data_profile else None, names)
        steps = steps_view(data_profile.table) if data_profile else None
        self.steps.fill(reconciliation_view(current) if current else steps)
        notes = data_profile.table.notes if data_profile else ()
        self.notes.set_html(paragraph(translator.render(each)) for each in notes)
        self.tabs.setTabText(1, tr("To check ({count})", count=len(notes)))
        self.tabs.setTabVisible(1, bool(notes))

    def _on_column(self, line: int) -> None:
        if data_profile := self.state.data_profile:
            self.form.name = data_profile.names()[line]
            self.form.load()


ROLES = ("attribute", *ROLE_KEYS, *ROLE_LISTS)


class ColumnForm(Form):
    """The form of the column `name`. `pending` is a column to show as soon as the table has it."""

    def build(self) -> None:
        tr = self.translator.tr
        self.name = self.pending = ""
        title = label(bold=True, scale=1.1)
        self.add("", title, load=lambda: title.setText(self.name))
        self.note(self._question, tone="")
        named: dict[str, Any] = {"visible": lambda: self.name}
        self.line(tr("Label"), self._key("label"), hint=lambda: self.translator.label(self.name), **named)
        role, tip = self.term("heading.role"), self.term("heading.role.about")
        self.choice(role, (), self._roles, get=self._role, put=self._on_role, tip=tip, **named)
        types = [(self.term(f"type.{each}"), each) for each in ("number", "text", "date")]
        self._setting(self.term("heading.type"), "type", types)
        marks = [(self.term("inspect.point"), "."), (self.term("inspect.comma"), ",")]
        self._setting(tr("Decimal mark"), "decimal", marks, "number")
        percents = [(self.translator.exact(0.05), "fraction"), ("5", "whole")]
        self._setting(tr("5% is"), "percent", percents, "number")
        orders = [(tr("day/month/year"), "dmy"), (tr("month/day/year"), "mdy")]
        self._setting(tr("Dates are"), "date_order", orders, "date")
        missing, hint = self._key("missing"), tr("(only empty cells)")
        tip = tr("Codes, such as 8888, that mean that the value is not known.")
        self.multi_select(tr("Missing is"), missing, self._missing_choices, hint, tip=tip, **named)
        hint, tip = tr("3 = owner; 4 = tenant"), tr("Values to read as other values.")
        self.line(tr("Replace"), self._key("recode"), show=_show_recode, hint=hint, put=self._recode, tip=tip, **named)
        tip = tr("Your own cut-offs, parted by semicolons. The regressions then take this control by band.")
        self.numbers(tr("Bands"), self._key("bands"), hint="640; 700", tip=tip, visible=self._has_bands)
        self.derive = button(tr("Derive an age from this date of birth"), self._derive)
        self.add("", self.derive, visible=lambda: self._type() == "date")
        as_of, derived = self._key("as_of"), partial(self._get, "birth_date")
        tip = tr("The day on which the age is counted, such as that of the application.")
        self.choice(tr("Age on"), as_of, self._other_dates, tip=tip, visible=derived)
        self.line(tr("Or on this day"), as_of, hint="2025-06-30", get=self._fixed_date, visible=derived)
        tip = tr("Adds a column: this one less that one, such as a markup, or the days between two dates.")
        none, row = (tr("(a column to subtract)"), None), dict[str, Any](tip=tip, visible=self._alike)
        self.choice(tr("Less"), (), lambda: [none, *self._alike()], get=lambda: None, put=self._subtract, **row)
        remove = button(tr("Remove this column"), self._remove)
        self.add("", remove, visible=lambda: derived() or self._get("difference"))

    def turn_to(self, setting: str) -> None:
        self.name = next((name for name in self.column_names() if setting.startswith(f"column.{name}.")), self.name)

    def load(self) -> None:
        names = self.column_names()
        if self.pending in names:
            self.name, self.pending = self.pending, ""
        self.name = self.name if self.name in names else next(iter(names), "")
        super().load()

    def _key(self, setting: str) -> Callable[[], Key]:
        return lambda: ("column", self.name, setting)

    def _get(self, setting: str) -> Any:
        return self.get("column", self.name, setting)

    @property
    def _summary(self) -> ColumnSummary | None:
        return self.state.data_profile.summaries.get(self.name) if self.state.data_profile else None

    def _has_bands(self) -> bool:
        controls = (*self.get("existing", "controls", default=()), *self.get("existing", "price_controls", default=()))
        return bool(self._get("bands") or (self.name in controls and self._type() == "number"))

    def _type(self) -> str | None:
        return self._summary.type if self._summary else None

    def _question(self) -> str:
        return self.translator.render(self._summary.question) if self._summary and self._summary.question else ""

    def _setting(self, title: str, setting: str, choices: Choices, of_type: str | None = None) -> None:
        def visible() -> object:
            return self.name and (of_type in (None, self._type()) or self._question() or self._get(setting))

        choices = [(self.translator.tr("(as found)"), None), *choices]
        self.choice(title, self._key(setting), choices, visible=visible)

    def _role(self) -> str | None:
        return self.state.draft.role(self.name)

    def _roles(self) -> Choices:
        data_profile, given = self.state.data_profile, self._role()
        detected = say(f"role.{data_profile.roles[self.name]}") if data_profile else ""
        roles = [(self.term(f"role.{role}"), role) for role in dict.fromkeys([*ROLES, given]) if role]
        return [(self.translator.tr("{value} (found)", value=detected), None), *roles]

    def _on_role(self, role: str | None) -> None:
        state = self.state
        if state.data_profile and role != self._role():
            draft = state.draft.with_role(self.name, role)
            if role == "attribute":
                attribute = state.data_profile.suggest(self.name, self.translator)
                draft = draft.with_attribute(len(draft.attributes), attribute)
            state.edit(draft)

    def _missing_choices(self) -> Choices:
        codes = self._summary.codes if self._summary else ()
        likely = [(value_label(self.translator, code, rows), code) for code, rows in codes]
        return [*likely, *(each for each in self.value_choices(self.name, self._key("missing")) if each not in likely)]

    def _recode(self, text: str) -> None:
        pairs = [item.partition("=") for item in split_list(text)]
        if all(sign for _, sign, _ in pairs):
            self.put(self._key("recode"), {old.strip(): new.strip() for old, _, new in pairs})
        else:
            self.state.fail(FairDeskError(say("draft.recode"), f"column.{self.name}.recode"))

    def _fixed_date(self) -> str | None:
        as_of = self._get("as_of")
        return None if as_of in self.column_names() else as_of

    def _other_dates(self) -> Choices:
        return [each for each in self.column_choices("date") if each[1] != self._get("birth_date")]

    def _derive(self) -> None:
        if data_profile := self.state.data_profile:
            key, settings = age_column(data_profile, self.name, self.translator)
            self.pending = key[1]
            self.state.set(key, settings)

    def _alike(self) -> Choices:
        others = self.column_choices(kind) if (kind := self._type()) in ("number", "date") else []
        return [each for each in others if each[1] != self.name]

    def _subtract(self, other: str | None) -> None:
        if other:
            self.pending = f"{self.name} − {other}"
            self.state.set(("column", self.pending), {"difference": [self.name, other]})

    def _remove(self) -> None:
        self.state.edit(self.state.draft.with_role(self.name, None).set(("column", self.name), None))


def _show_recode(recode: dict[str, Any]) -> str:
    return "; ".join(f"{old} = {cell_text(new)}" for old, new in recode.items())
