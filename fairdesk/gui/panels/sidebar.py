"""The sidebar: the dataset, the attributes and the cut-off, with every other setting folded beneath."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from fairdesk.engine.base import FairDeskError, Translator
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.panels.advanced import ModelPanel, RedliningPanel, RowsPanel, ThresholdsPanel
from fairdesk.gui.panels.attribute import AttributePanel
from fairdesk.gui.panels.cutoff import CutoffPanel
from fairdesk.gui.panels.decision import DecisionPanel
from fairdesk.gui.panels.money import MoneyPanel
from fairdesk.gui.panels.repair import RepairPanel
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, button, escape_mnemonic, hbox, label, page_button, vbox
from fairdesk.gui.widgets.layouts import scroll_to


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
        own = self.get("existing", "decision") or Path(self.get("existing", "model", default="")).name or own
        outcome = self.get("outcome", "column")
        return tr("Decision: {own}\nOutcome: {outcome}", own=own or tr("(none)"), outcome=outcome or tr("(none)"))

    def _browse(self) -> None:
        if path := dialogs.ask_to_open(self, self.translator, self.translator.tr("Open a loan file")):
            self.state.set(("data", "file"), str(path))


MIN_WIDTH = 290
FOLDED_AT_FIRST = ["money", "rows", "model", "thresholds"]


class Sidebar(QWidget):
    """The panel of settings. `shown_elsewhere` says whether the page on show has the error beside its setting."""

    def __init__(
        self,
        state: StudyState,
        runs: RunController,
        translator: Translator,
        run: Action,
        shown_elsewhere: Callable[[], bool],
    ) -> None:
        super().__init__()
        self._state, self._translator, self._shown_elsewhere, tr = state, translator, shown_elsewhere, translator.tr
        self._shown_error: FairDeskError | None = None
        self.panels: dict[str, Form] = {}
        self.headers: dict[str, QToolButton] = {}
        column = vbox(container := QWidget(), spacing=0)
        column.setContentsMargins(0, 4, 0, 0)
        show_columns = partial(state.page_wanted.emit, "data")
        self._add(column, "dataset", tr("Dataset"), DatasetPanel(state, translator, show_columns))
        self._add(column, "attribute", tr("Protected attributes"), AttributePanel(state, translator))
        self._add(column, "threshold", tr("Cut-off and money"), CutoffPanel(state, runs, translator))
        self.more = page_button(tr("More settings…"), lambda: self.show_more(self.more.isChecked()))
        self.more.setCheckable(True)
        self._others = QWidget()
        column.addWidget(row := hbox(self.more))
        row.setContentsMargins(10, 4, 10, 8)
        column.addWidget(self._others)
        column.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        container.setMinimumWidth(MIN_WIDTH - 24)
        self._scroll.setWidget(container)
        self.run = page_button(tr("▶  Run"), run, tr("Run the study with these settings (Ctrl+R)."), primary=True)
        self.error_label = label(tone="error")
        footer = QVBoxLayout()
        footer.setContentsMargins(10, 0, 10, 6)
        footer.addWidget(self.error_label)
        footer.addWidget(self.run)
        vbox(self, self._scroll, stretch=self._scroll).addLayout(footer)
        self.setMinimumWidth(MIN_WIDTH)
        state.settings_changed.connect(self.load)
        self.load()

    def show_more(self, shown: bool = True) -> None:
        if shown:
            self._build_others()
            QTimer.singleShot(30, self, lambda: self._scroll.verticalScrollBar().setValue(self._others.y() - 50))
        self.more.setChecked(shown)
        self._others.setVisible(shown)

    def _build_others(self) -> None:
        """Build the folded panels when first needed, since they take as long as all the rest of the window."""
        if self._others.layout():
            return
        column, tr = vbox(self._others, spacing=0), self._translator.tr
        self._others.hide()
        for name, title, panel in (
            ("decision", tr("Outcome and your own decision"), DecisionPanel),
            ("repair", tr("Remedies"), RepairPanel),
            ("money", tr("Amounts and currency"), MoneyPanel),
            ("rows", tr("Rows and demographics"), RowsPanel),
            ("redlining", tr("Redlining"), RedliningPanel),
            ("model", tr("Models and split"), ModelPanel),
            ("thresholds", tr("Jurisdiction and thresholds"), ThresholdsPanel),
        ):
            self._add(column, name, title, panel(self._state, self._translator))
            self.panels[name].load()

    def _add(self, column: QVBoxLayout, name: str, title: str, panel: Form) -> None:
        self.panels[name] = panel
        column.addWidget(self._header(name, title))
        column.addWidget(panel)
        self._expand(name, name not in Preferences().get("folded", FOLDED_AT_FIRST))

    def _header(self, name: str, title: str) -> QToolButton:
        header = self.headers[name] = QToolButton(autoRaise=True)
        header.setText(escape_mnemonic(title))
        header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        header.setStyleSheet("QToolButton { font-weight: 600; border: none; padding: 7px 4px 3px }")
        header.clicked.connect(lambda: self._on_header(name))
        return header

    def _on_header(self, name: str) -> None:
        self._expand(name, self.panels[name].isHidden())
        unbuilt = [name for name in Preferences().get("folded", FOLDED_AT_FIRST) if name not in self.panels]
        Preferences().put("folded", [*unbuilt, *(name for name, panel in self.panels.items() if panel.isHidden())])

    def _expand(self, name: str, visible: bool) -> None:
        self.panels[name].setVisible(visible)
        self.headers[name].setArrowType(Qt.ArrowType.DownArrow if visible else Qt.ArrowType.RightArrow)

    def load(self) -> None:
        for panel in self.panels.values():
            panel.load()
        error, self._shown_error, before = self._state.error, self._state.error, self._shown_error
        self.error_label.hide()
        if error is None or self._shown_elsewhere():
            return
        self._build_others()
        setting = error.setting or ("data.file" if self._state.dataset.failed else "")
        matches = {name: panel.closest_row(setting) for name, panel in self.panels.items()}
        name = max(matches, key=lambda name: matches[name][0])
        steps, row = matches[name]
        if not steps or row is None:
            self.error_label.setText(self._translator.render(error.message))
            self.error_label.show()
            return
        self.panels[name].show_error(row, self._translator.render(error.message))
        if error is not before:
            self._expand(name, True)
            if self._others.isAncestorOf(self.panels[name]):
                self.more.setChecked(True)
                self._others.show()
            scroll_to(row.error_label)
