"""Every setting of the study, in sections that fold, over the Run button."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Translator
from fairdesk.gui.form import Form
from fairdesk.gui.panels.attribute import AttributePanel
from fairdesk.gui.panels.dataset import DatasetPanel
from fairdesk.gui.panels.decision import DecisionPanel
from fairdesk.gui.panels.more import ModelPanel, RowsPanel, ThresholdsPanel
from fairdesk.gui.panels.repair import RepairPanel
from fairdesk.gui.panels.threshold import ThresholdPanel
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.widgets import button, ink, label, unmarked
from fairdesk.gui.workspace import Workspace

LEAST_WIDTH = 310
FOLDED_AT_FIRST = ["rows", "model", "thresholds"]


class Sidebar(QWidget):
    def __init__(
        self, workspace: Workspace, translator: Translator, run: Callable[[], None], show_data: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace, self._translator, tr = workspace, translator, translator.tr
        self._shown_error: FairDeskError | None = None
        sections: dict[str, tuple[str, Form]] = {
            "dataset": (tr("Dataset"), DatasetPanel(workspace, translator, show_data)),
            "decision": (tr("Outcome and your own decision"), DecisionPanel(workspace, translator)),
            "attribute": (tr("Protected attributes"), AttributePanel(workspace, translator)),
            "threshold": (tr("Cut-off and money"), ThresholdPanel(workspace, translator)),
            "repair": (tr("Remedies"), RepairPanel(workspace, translator)),
            "rows": (tr("Rows and demographics"), RowsPanel(workspace, translator)),
            "model": (tr("Models and split"), ModelPanel(workspace, translator)),
            "thresholds": (tr("Jurisdiction and thresholds"), ThresholdsPanel(workspace, translator)),
        }
        self.panels = {name: panel for name, (_, panel) in sections.items()}
        self.headers: dict[str, QToolButton] = {}
        column = QVBoxLayout(holder := QWidget())
        column.setContentsMargins(0, 2, 0, 0)
        column.setSpacing(0)
        folded = Preferences().get("folded", FOLDED_AT_FIRST)
        for name, (title, panel) in sections.items():
            column.addWidget(self._header(name, title))
            column.addWidget(panel)
            self._unfold(name, name not in folded)
        column.addStretch()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        holder.setMinimumWidth(LEAST_WIDTH - 24)
        self._scroll.setWidget(holder)
        self.run = button(tr("▶  Run"), run, tr("Run the study with these settings (Ctrl+R)."))
        self.run.setStyleSheet("font-weight: 600; padding: 7px")
        self.complaint = label(colour=ink("error"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._scroll, 1)
        foot = QVBoxLayout()
        foot.setContentsMargins(10, 0, 10, 6)
        foot.addWidget(self.complaint)
        foot.addWidget(self.run)
        layout.addLayout(foot)
        self.setMinimumWidth(LEAST_WIDTH)
        workspace.settings_changed.connect(self._load)
        self._load()

    def _header(self, name: str, title: str) -> QToolButton:
        header = self.headers[name] = QToolButton(autoRaise=True)
        header.setText(unmarked(title))
        header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        header.setStyleSheet(
            "QToolButton { font-weight: 600; border: none; border-top: 1px solid palette(mid); padding: 3px 4px }"
        )
        header.clicked.connect(lambda: self._on_header(name))
        return header

    def _on_header(self, name: str) -> None:
        self._unfold(name, self.panels[name].isHidden())
        Preferences().put("folded", [name for name, panel in self.panels.items() if panel.isHidden()])

    def _unfold(self, name: str, shown: bool) -> None:
        self.panels[name].setVisible(shown)
        self.headers[name].setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)

    def _load(self) -> None:
        for panel in self.panels.values():
            panel.load()
        error, self._shown_error, before = self._workspace.error, self._workspace.error, self._shown_error
        self.complaint.hide()
        if error is None:
            return
        setting = error.setting or ("data.file" if self._workspace.unread else "")
        claims = {name: panel.claim(setting) for name, panel in self.panels.items()}
        name = max(claims, key=lambda name: claims[name][0])
        steps, row = claims[name]
        if not steps or row is None:
            self.complaint.setText(self._translator.render(error.message))
            self.complaint.show()
            return
        self.panels[name].complain(row, self._translator.render(error.message))
        if error is not before:
            self._unfold(name, True)
            # Once the layout has made room for the complaint.
            QTimer.singleShot(30, self, lambda: self._scroll.ensureWidgetVisible(row.complaint, 0, 90))
