"""The file as it was read: its layout, its columns with their roles, its first rows, and the rows that were used."""

from PySide6.QtWidgets import QFrame, QScrollArea, QTabWidget

from fairdesk.engine.i18n import Translator, Value
from fairdesk.engine.report.views import View, columns_view, reconciliation_view
from fairdesk.engine.session.preview import data_profile_view, first_rows_view, steps_view
from fairdesk.gui.pages.column_form import ColumnForm
from fairdesk.gui.pages.layout_bar import LayoutBar
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.prose import Prose, sentence
from fairdesk.gui.tables import Table
from fairdesk.gui.workspace import Workspace


class DataPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator, translator.tr("Data"))
        self._shown_error: object = None
        workspace.worker.changed.connect(self.refresh)

    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self.layout_bar, self.form = LayoutBar(self.workspace, translator), ColumnForm(self.workspace, translator)
        self.columns, self.first_rows, self.steps, self.notes = (
            Table(translator),
            Table(translator),
            Table(translator),
            Prose(),
        )
        self.columns.picked.connect(self._on_column)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidget(self.form)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.first_rows, tr("First rows"))
        self.tabs.addTab(self.notes, "")
        self.tabs.addTab(self.steps, tr("Rows counted"))
        self.column.addWidget(self.layout_bar)
        self._parts = split("data", [58, 42], split("columns", [69, 31], self.columns, scroll, across=True), self.tabs)
        self.column.addWidget(self._parts, 1)

    def update_page(self) -> None:
        workspace, translator, tr = self.workspace, self.translator, self.translator.tr
        data_profile, error, results = workspace.data_profile, workspace.error, workspace.results
        if workspace.shown is not results and self.form.name:
            return
        unread = error if error and (workspace.unread or (error.setting or "").startswith("column.")) else None
        if unread:
            self.open_with(translator.render(unread.message), "material")
        elif not (data_profile or workspace.worker.busy) and results and results.causes_skipped:
            self.open_with(tr("The file has not been read, since it may not fit in memory. Run reads it whole."))
        elif workspace.reading or not data_profile:
            self.open_with(tr("Reading the file…") if workspace.worker.busy else tr("The file has not been read."))
        else:
            table = data_profile.table
            size: dict[str, Value] = {
                "file": table.file,
                "rows": table.rows,
                "columns": len(table.columns),
                "notes": len(table.notes),
            }
            self.open_with(
                tr(
                    "{file} has {rows:row|rows} and {columns:column|columns}, with {notes:point|points} to check "
                    "below.",
                    **size,
                )
                if table.notes
                else tr("{file} has {rows:row|rows} and {columns:column|columns}.", **size),
                "inconclusive" if table.notes else None,
            )
        self.layout_bar.load()
        names = data_profile.names() if data_profile else []
        if unread and unread is not self._shown_error:
            self.form.name = next(
                (name for name in names if (unread.setting or "").startswith(f"column.{name}.")), self.form.name
            )
        self._shown_error = unread
        if self.form.wanted in names:
            self.form.name, self.form.wanted = self.form.wanted, ""
        self.form.name = self.form.name if self.form.name in names else next(iter(names), "")
        self.form.load()
        current = results if results and not workspace.stale else None
        self.columns.fill(
            data_profile_view(data_profile, workspace.draft, current)
            if data_profile
            else columns_view(results)
            if results
            else View((), [])
        )
        self.columns.point_at(names.index(self.form.name) if names else None)
        self.first_rows.fill(first_rows_view(data_profile.table) if data_profile else View((), []), names)
        self.steps.fill(
            reconciliation_view(current)
            if current
            else steps_view(data_profile.table)
            if data_profile
            else View((), [])
        )
        notes = data_profile.table.notes if data_profile else ()
        self.notes.write(sentence(translator.render(each)) for each in notes)
        self.tabs.setTabText(1, tr("To check ({count})", count=len(notes)))
        self.tabs.setTabVisible(1, bool(notes))

    def _on_column(self, line: int) -> None:
        if data_profile := self.workspace.data_profile:
            self.form.name = data_profile.names()[line]
            self.form.load()
