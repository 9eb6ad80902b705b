"""The Data page: the file's format, columns, first rows and row counts."""

from typing import cast

from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea

from fairdesk.engine.base import Translator, say
from fairdesk.engine.reading.table import Layout
from fairdesk.engine.report.views import columns_view, reconciliation_view
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form
from fairdesk.gui.pages.column_form import ColumnForm
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Choices, RichText, button, by_name, hbox, paragraph
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker, PickerBar
from fairdesk.gui.widgets.table import TableWidget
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
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(self.form)
        self.tabs = tab_widget({self.first_rows: tr("First rows"), self.notes: "", self.steps: tr("Rows counted")})
        tip = tr("Demographics, or fields of your origination system, joined on the identifier.")
        join, top = button(tr("Add columns from another file…"), self._join, tip), Form(self.state, translator)
        top.add("", Columns((self.format_bar, 1), (hbox(None, join), 0)), ("data",), self.format_bar.load)
        top.setContentsMargins(-10, 0, -10, -16)
        self.content.addWidget(top)
        upper = splitter("columns", [69, 31], self.columns, scroll, horizontal=True)
        self.content.addWidget(splitter("data", [58, 42], upper, self.tabs), 1)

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

    def _join(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open the file of further columns")):
            self.state.set(("demographics", "file"), str(path))

    def _on_column(self, line: int) -> None:
        if data_profile := self.state.data_profile:
            self.form.name = data_profile.names()[line]
            self.form.load()
