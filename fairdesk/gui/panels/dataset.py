"""The loan file."""

from collections.abc import Callable
from pathlib import Path

from fairdesk.engine.i18n import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form
from fairdesk.gui.widgets import button, side_by_side
from fairdesk.gui.workspace import Workspace


class DatasetPanel(Form):
    def __init__(self, workspace: Workspace, translator: Translator, show_data: Callable[[], None]) -> None:
        super().__init__(workspace, translator)
        tr = translator.tr
        self.note(self._account, quiet=False)
        columns = button(
            tr("Columns and preview"), show_data, tr("See how the file was read, and give each column its role.")
        )
        other = button(
            tr("Other file…"), self._browse, tr("Keep these settings, and use another file or find this one again.")
        )
        self.add("", side_by_side(columns, other), ("data", "file"))

    def _account(self) -> str:
        if data_profile := self.workspace.data_profile:
            table = data_profile.table
            return self.translator.tr("{file}: {rows:row|rows}", file=table.file, rows=table.rows)
        return Path(self.get("data", "file")).name

    def _browse(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a loan file")):
            self.workspace.set(("data", "file"), str(path))
