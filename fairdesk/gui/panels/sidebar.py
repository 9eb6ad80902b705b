"""The sidebar: the dataset, the attributes and the cut-off."""

from pathlib import Path

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from fairdesk.engine.base import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.panels.attribute import AttributePanel
from fairdesk.gui.panels.cutoff import CutoffPanel
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, button, hbox, label, page_button, vbox
from fairdesk.gui.widgets.layouts import Scrolled

MIN_WIDTH = 290


class DatasetPanel(Form):
    def build(self) -> None:
        tr = self.translator.tr
        tip = tr("Keep these settings, and use another file or find this one again.")
        self.note(self._description, tone="")
        roles, other = label(tone="muted"), button(tr("Other file…"), self._browse, tip)
        self.add("", hbox(roles, other, stretch=roles), ("data", "file"), lambda: roles.setText(self._roles()))

    def _description(self) -> str:
        if data_profile := self.state.data_profile:
            table = data_profile.table
            return self.translator.tr("{file}: {rows:row|rows}", file=table.file, rows=table.rows)
        return Path(self.get("data", "file")).name

    def _roles(self) -> str:
        tr, own = self.translator.tr, self.get("existing", "decision") or self.get("existing", "score")
        own = self.get("existing", "decision") or Path(self.get("existing", "model", default="")).name or own
        outcome = self.get("outcome", "column")
        return tr("Decision: {own}\nOutcome: {outcome}", own=own or tr("(none)"), outcome=outcome or tr("(none)"))

    def _browse(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a loan file")):
            self.state.set(("data", "file"), str(path))


class Sidebar(QWidget):
    """Its `error_label` is for an error that is about no setting in the window."""

    def __init__(
        self, state: StudyState, runs: RunController, translator: Translator, run: Action, more: Action
    ) -> None:
        super().__init__()
        tr = translator.tr
        self.panels: dict[str, Form] = {}
        column = vbox(container := QWidget(), spacing=0)
        for name, title, panel in (
            ("dataset", tr("Dataset"), DatasetPanel(state, translator)),
            ("attribute", tr("Protected attributes"), AttributePanel(state, translator)),
            ("threshold", tr("Cut-off"), CutoffPanel(state, runs, translator)),
        ):
            self.panels[name], heading = panel, label(title, 1.08, bold=True)
            heading.setContentsMargins(10, 10, 10, 4)
            column.addWidget(heading)
            column.addWidget(panel)
            state.settings_changed.connect(panel.load)
            panel.load()
        column.addStretch()
        self.scroll_area = Scrolled(container)
        self.scroll_area.setBackgroundRole(QPalette.ColorRole.Window)
        self.more = page_button(tr("More settings…"), more)
        self.run = page_button(tr("▶  Run"), run, tr("Run the study with these settings (Ctrl+R)."), primary=True)
        self.error_label = label(tone="error")
        self.error_label.hide()
        vbox(footer := QWidget(), self.error_label, hbox(self.more, self.run, stretch=self.run))
        footer.setContentsMargins(10, 0, 10, 6)
        vbox(self, self.scroll_area, footer, stretch=self.scroll_area)
        self.setMinimumWidth(MIN_WIDTH)
