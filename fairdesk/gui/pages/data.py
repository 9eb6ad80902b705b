"""The Data page: the file's format, columns, first rows and row counts."""

from PySide6.QtWidgets import QFrame, QScrollArea

from fairdesk.engine.i18n import Value
from fairdesk.engine.report.views import columns_view, reconciliation_view
from fairdesk.engine.session.preview import data_profile_view, first_rows_view, steps_view
from fairdesk.gui.pages.column_form import ColumnForm
from fairdesk.gui.pages.format_bar import FormatBar
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.widgets.rich_text import RichText, paragraph
from fairdesk.gui.widgets.table import TableWidget


class DataPage(Page):
    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self._shown_error: object = None
        self.runs.worker.changed.connect(self.refresh)
        self.format_bar, self.form = FormatBar(self.state, translator), ColumnForm(self.state, translator)
        self.columns, self.first_rows, self.steps = (TableWidget(translator) for _ in range(3))
        self.notes = RichText()
        self.columns.picked.connect(self._on_column)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(self.form)
        self.tabs = tab_widget({self.first_rows: tr("First rows"), self.notes: "", self.steps: tr("Rows counted")})
        self.content.addWidget(self.format_bar)
        upper = splitter("columns", [69, 31], self.columns, scroll, horizontal=True)
        self.content.addWidget(splitter("data", [58, 42], upper, self.tabs), 1)

    def update_page(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        data_profile, error, results = state.data_profile, state.error, state.results
        if state.selection.preview and self.form.name:
            return
        problem = error if error and (state.dataset.failed or (error.setting or "").startswith("column.")) else None
        if problem:
            self.set_headline(problem.message, "material")
        elif not (data_profile or self.runs.worker.busy) and results and results.provenance.chunked:
            self.set_headline(tr("The file has not been read, since it may not fit in memory. Run reads it whole."))
        elif state.dataset.loading or not data_profile:
            self.set_headline(tr("Reading the file…") if self.runs.worker.busy else tr("The file has not been read."))
        else:
            table = data_profile.table
            size: dict[str, Value] = {"file": table.file, "rows": table.rows, "columns": len(table.columns)}
            sentence = tr(
                "{file} has {rows:row|rows} and {columns:column|columns}, with {notes:point|points} to check below."
                if table.notes
                else "{file} has {rows:row|rows} and {columns:column|columns}.",
                notes=len(table.notes),
                **size,
            )
            self.set_headline(sentence, "inconclusive" if table.notes else None)
        self.format_bar.load()
        names = data_profile.names() if data_profile else []
        if problem and problem is not self._shown_error:
            at_fault = (name for name in names if (problem.setting or "").startswith(f"column.{name}."))
            self.form.name = next(at_fault, self.form.name)
        self._shown_error = problem
        if self.form.pending in names:
            self.form.name, self.form.pending = self.form.pending, ""
        self.form.name = self.form.name if self.form.name in names else next(iter(names), "")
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
