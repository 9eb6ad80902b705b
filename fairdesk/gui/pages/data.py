"""The file as it was read: its layout, its columns with their roles, its first rows, and the rows that were used."""

from PySide6.QtWidgets import QFrame, QScrollArea, QTabWidget

from fairdesk.engine.explore.preview import first_rows_view, inventory_view, steps_view
from fairdesk.engine.report.views import View, columns_view, reconciliation_view
from fairdesk.engine.text import Value, Voice
from fairdesk.gui.pages.column_form import ColumnForm
from fairdesk.gui.pages.layout_bar import LayoutBar
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.prose import Prose, sentence
from fairdesk.gui.tables import Table
from fairdesk.gui.workspace import Workspace


class DataPage(Page):
    def __init__(self, workspace: Workspace, voice: Voice) -> None:
        super().__init__(workspace, voice, voice.tr("Data"))
        self._shown_error: object = None
        workspace.worker.changed.connect(self.refresh)

    def build(self) -> None:
        voice, tr = self.voice, self.voice.tr
        self.layout_bar, self.form = LayoutBar(self.workspace, voice), ColumnForm(self.workspace, voice)
        self.columns, self.first_rows, self.steps, self.notes = Table(voice), Table(voice), Table(voice), Prose()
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
        workspace, voice, tr = self.workspace, self.voice, self.voice.tr
        inventory, error, results = workspace.inventory, workspace.error, workspace.results
        if workspace.shown is not results and self.form.name:
            return
        unread = error if error and (workspace.unread or (error.setting or "").startswith("column.")) else None
        if unread:
            self.open_with(voice.word(unread.message), "material")
        elif not (inventory or workspace.worker.busy) and results and results.causes_skipped:
            self.open_with(tr("The file has not been read, since it may not fit in memory. Run reads it whole."))
        elif workspace.reading or not inventory:
            self.open_with(tr("Reading the file…") if workspace.worker.busy else tr("The file has not been read."))
        else:
            table = inventory.table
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
        names = inventory.names() if inventory else []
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
            inventory_view(inventory, workspace.draft, current)
            if inventory
            else columns_view(results)
            if results
            else View((), [])
        )
        self.columns.point_at(names.index(self.form.name) if names else None)
        self.first_rows.fill(first_rows_view(inventory.table) if inventory else View((), []), names)
        self.steps.fill(
            reconciliation_view(current) if current else steps_view(inventory.table) if inventory else View((), [])
        )
        notes = inventory.table.notes if inventory else ()
        self.notes.write(sentence(voice.word(each)) for each in notes)
        self.tabs.setTabText(1, tr("To check ({count})", count=len(notes)))
        self.tabs.setTabVisible(1, bool(notes))

    def _on_column(self, line: int) -> None:
        if inventory := self.workspace.inventory:
            self.form.name = inventory.names()[line]
            self.form.load()
