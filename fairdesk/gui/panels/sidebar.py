"""The sidebar: collapsible panels of settings, and the Run button."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Translator
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form
from fairdesk.gui.panels.advanced import ModelPanel, RowsPanel, ThresholdsPanel
from fairdesk.gui.panels.attribute import AttributePanel
from fairdesk.gui.panels.cutoff import CutoffPanel
from fairdesk.gui.panels.dataset import DatasetPanel
from fairdesk.gui.panels.decision import DecisionPanel
from fairdesk.gui.panels.repair import RepairPanel
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import Action, button, escape_mnemonic, label, vbox

MIN_WIDTH = 310
FOLDED_AT_FIRST = ["rows", "model", "thresholds"]


class Sidebar(QWidget):
    def __init__(
        self, state: StudyState, runs: RunController, translator: Translator, run: Action, show_data: Action
    ) -> None:
        super().__init__()
        self._state, self._translator, tr = state, translator, translator.tr
        self._shown_error: FairDeskError | None = None
        sections: dict[str, tuple[str, Form]] = {
            "dataset": (tr("Dataset"), DatasetPanel(state, translator, show_data)),
            "decision": (tr("Outcome and your own decision"), DecisionPanel(state, translator)),
            "attribute": (tr("Protected attributes"), AttributePanel(state, translator)),
            "threshold": (tr("Cut-off and money"), CutoffPanel(state, runs, translator)),
            "repair": (tr("Remedies"), RepairPanel(state, translator)),
            "rows": (tr("Rows and demographics"), RowsPanel(state, translator)),
            "model": (tr("Models and split"), ModelPanel(state, translator)),
            "thresholds": (tr("Jurisdiction and thresholds"), ThresholdsPanel(state, translator)),
        }
        self.panels = {name: panel for name, (_, panel) in sections.items()}
        self.headers: dict[str, QToolButton] = {}
        column = vbox(container := QWidget(), spacing=0)
        column.setContentsMargins(0, 2, 0, 0)
        folded = Preferences().get("folded", FOLDED_AT_FIRST)
        for name, (title, panel) in sections.items():
            column.addWidget(self._header(name, title))
            column.addWidget(panel)
            self._expand(name, name not in folded)
        column.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        container.setMinimumWidth(MIN_WIDTH - 24)
        self._scroll.setWidget(container)
        self.run = button(tr("▶  Run"), run, tr("Run the study with these settings (Ctrl+R)."))
        self.run.setStyleSheet("font-weight: 600; padding: 7px")
        self.error_label = label(tone="error")
        footer = QVBoxLayout()
        footer.setContentsMargins(10, 0, 10, 6)
        footer.addWidget(self.error_label)
        footer.addWidget(self.run)
        vbox(self, self._scroll, stretch=self._scroll).addLayout(footer)
        self.setMinimumWidth(MIN_WIDTH)
        state.settings_changed.connect(self._load)
        self._load()

    def _header(self, name: str, title: str) -> QToolButton:
        header = self.headers[name] = QToolButton(autoRaise=True)
        header.setText(escape_mnemonic(title))
        header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        header.setStyleSheet(
            "QToolButton { font-weight: 600; border: none; border-top: 1px solid palette(mid); padding: 3px 4px }"
        )
        header.clicked.connect(lambda: self._on_header(name))
        return header

    def _on_header(self, name: str) -> None:
        self._expand(name, self.panels[name].isHidden())
        Preferences().put("folded", [name for name, panel in self.panels.items() if panel.isHidden()])

    def _expand(self, name: str, visible: bool) -> None:
        self.panels[name].setVisible(visible)
        self.headers[name].setArrowType(Qt.ArrowType.DownArrow if visible else Qt.ArrowType.RightArrow)

    def _load(self) -> None:
        for panel in self.panels.values():
            panel.load()
        error, self._shown_error, before = self._state.error, self._state.error, self._shown_error
        self.error_label.hide()
        if error is None:
            return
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
            # Once the layout has made room for the error.
            QTimer.singleShot(30, self, lambda: self._scroll.ensureWidgetVisible(row.error_label, 0, 90))
