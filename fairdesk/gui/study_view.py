"""The settings on the left, the pages on the right, and the progress beneath."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QTabWidget, QVBoxLayout, QWidget

from fairdesk.gui import dialogs
from fairdesk.gui.controllers.projects import commit_editing
from fairdesk.gui.pages.causes import CausesPage
from fairdesk.gui.pages.data import DataPage
from fairdesk.gui.pages.disparities import DisparitiesPage
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.periods import PeriodsPage
from fairdesk.gui.pages.report import ReportPage
from fairdesk.gui.pages.roc import RocPage
from fairdesk.gui.pages.summary import SummaryPage
from fairdesk.gui.pages.tradeoff import TradeOffPage
from fairdesk.gui.panels.sidebar import Sidebar
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import label
from fairdesk.gui.widgets.status_bar import StatusBar

if TYPE_CHECKING:
    from fairdesk.gui.main_window import MainWindow


class StudyView(QWidget):
    def __init__(self, window: "MainWindow", state: StudyState, page: int | None = None) -> None:
        super().__init__()
        self._window, self._state, voice = window, state, window.voice
        tr, exports, state.voice = voice.tr, window.exports, voice
        self.sidebar = Sidebar(state, voice, self.run, lambda: self.show_page("data"))
        self.status = StatusBar(voice, [state.worker, exports.worker], self.cancel)
        self.pages: dict[str, Page] = {
            "summary": SummaryPage(state, voice),
            "data": DataPage(state, voice),
            "disparities": DisparitiesPage(state, voice),
            "causes": CausesPage(state, voice),
            "tradeoff": TradeOffPage(state, voice, exports),
            "roc": RocPage(state, voice),
            "report": ReportPage(state, voice, exports),
            "periods": PeriodsPage(state, voice, exports),
        }
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        for each in self.pages.values():
            self.tabs.addTab(each, each.title)
        export = QPushButton(tr("Export"))
        export.setMenu(window.menus.export)
        self.tabs.setCornerWidget(export)
        self.banner = label(bold=True)
        self.banner.setStyleSheet("background: #FFE9A8; color: #4A3800; padding: 5px 10px")
        self._split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        self._split.addWidget(self.sidebar)
        self._split.addWidget(self.tabs)
        self._split.setStretchFactor(1, 1)
        if not self._split.restoreState(window.preferences.layout("desk")):
            self._split.setSizes([340, 1020])
        self._split.splitterMoved.connect(lambda: window.preferences.put_layout("desk", self._split.saveState()))
        _stack(self, self._split, self.status)
        self.tabs.setCurrentIndex(page if page is not None else 0 if state.results else 1)
        self.tabs.currentChanged.connect(self._mark)
        state.view_changed.connect(self._mark)
        state.run_started.connect(self._on_run)
        self._mark()

    def run(self) -> None:
        commit_editing()
        for section in ("data", "demographics"):
            path = self._state.draft.get((section, "file"))
            if path and not Path(path).exists():
                voice = self._window.voice
                if not (
                    found := dialogs.ask_to_open(self, voice, voice.tr("Where is {file} now?", file=Path(path).name))
                ):
                    break
                self._state.set((section, "file"), str(found))
        self._state.run()

    def cancel(self) -> None:
        self._state.worker.cancel()
        self._window.exports.cancel()

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def _on_run(self) -> None:
        if self.tabs.currentWidget() is self.pages["data"]:
            self.show_page("summary")

    def _mark(self) -> None:
        """Results that do not answer to the settings are never shown as current."""
        state, tr = self._state, self._window.voice.tr
        results, stale, text = state.results, state.stale, ""
        if stale and state.running:
            text = tr("Out of date: these results are being brought up to date.")
        elif stale == "data":
            text = tr(
                "Out of date: the data file is not the one that these results came from. A new run trains new models. "
                "To keep the chosen policy, measure the file under Later periods instead."
            )
        elif stale:
            text = tr("Out of date: the settings have changed since these results. Run the study again.")
        elif results and not results.complete and not state.running:
            text = tr("This run was stopped early, so some policies, the choices or the causes are missing.")
        elif state.lost_choice:
            text = tr(
                "The policy that you chose, {policy}, has changed with the settings or is gone. Choose again.",
                policy=state.lost_choice,
            )
        page = self.tabs.currentWidget()
        if isinstance(page, Page) and self.banner.parent() is not page:
            page.outer.insertWidget(0, self.banner)
        self.banner.setText(text)
        self.banner.setVisible(bool(text))


def _stack(container: QWidget, *parts: QWidget) -> None:
    layout = QVBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for part in parts:
        layout.addWidget(part, isinstance(part, QSplitter))
