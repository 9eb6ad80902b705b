"""The panel for the loan file."""

from pathlib import Path

from fairdesk.engine.i18n import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.form import Form
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, button, hbox


class DatasetPanel(Form):
    def __init__(self, state: StudyState, translator: Translator, show_data: Action) -> None:
        super().__init__(state, translator)
        tr = translator.tr
        self.note(self._description, tone="")
        self.note(self._roles)
        tip = tr("See how the file was read, and give each column its role.")
        columns = button(tr("Columns"), show_data, tip)
        tip = tr("Keep these settings, and use another file or find this one again.")
        other = button(tr("Other file…"), self._browse, tip)
        self.add("", hbox(columns, other), ("data", "file"))

    def _description(self) -> str:
        if data_profile := self.state.data_profile:
            table = data_profile.table
            return self.translator.tr("{file}: {rows:row|rows}", file=table.file, rows=table.rows)
        return Path(self.get("data", "file")).name

    def _roles(self) -> str:
        tr, own = self.translator.tr, self.get("existing", "decision") or self.get("existing", "score")
        own = own or Path(self.get("existing", "model", default="")).name
        outcome = self.get("outcome", "column")
        return tr("Decision: {own}\nOutcome: {outcome}", own=own or tr("(none)"), outcome=outcome or tr("(none)"))

    def _browse(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a loan file")):
            self.state.set(("data", "file"), str(path))
