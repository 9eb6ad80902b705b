"""The view of an open study: the sidebar, a tab for each page, and the status bar."""

from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from fairdesk.engine.display.phrases import estimated_note
from fairdesk.engine.i18n import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.pages.causes import CausesPage
from fairdesk.gui.pages.data import DataPage
from fairdesk.gui.pages.disparities import DisparitiesPage
from fairdesk.gui.pages.examination import ExaminationPage
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.pages.periods import PeriodsPage
from fairdesk.gui.pages.report import ReportPage
from fairdesk.gui.pages.roc import RocPage
from fairdesk.gui.pages.summary import SummaryPage
from fairdesk.gui.pages.tradeoff import TradeOffPage
from fairdesk.gui.panels.sidebar import Sidebar
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import commit_editing, label, vbox
from fairdesk.gui.widgets.status_bar import StatusBar


class StudyView(QWidget):
    def __init__(
        self, state: StudyState, runs: RunController, exports: ExportController, translator: Translator, menu: QMenu
    ) -> None:
        super().__init__()
        self._state, self._runs, self._exports, self._translator, tr = state, runs, exports, translator, translator.tr
        self.sidebar = Sidebar(state, runs, translator, self.run, lambda: self.show_page("data"))
        self.status = StatusBar(translator, [runs.worker, exports.worker], self.cancel)
        pages: dict[str, tuple[str, type[Page]]] = {
            "summary": (tr("Summary"), SummaryPage),
            "data": (tr("Data"), DataPage),
            "disparities": (tr("Disparities"), DisparitiesPage),
            "examination": (tr("Examination"), ExaminationPage),
            "causes": (tr("Causes"), CausesPage),
            "tradeoff": (tr("Trade-off"), TradeOffPage),
            "roc": (tr("ROC regions"), RocPage),
            "report": (tr("Report"), ReportPage),
            "periods": (tr("Later periods"), PeriodsPage),
        }
        self.pages = {name: page(state, runs, exports, translator) for name, (_, page) in pages.items()}
        self.tabs = tab_widget({self.pages[name]: title for name, (title, _) in pages.items()})
        export = QPushButton(tr("Export"))
        export.setMenu(menu)
        self.tabs.setCornerWidget(export)
        self.notice, self.banner = label(tone="muted"), label(bold=True)
        self.banner.setStyleSheet("background: #FFE9A8; color: #4A3800; padding: 5px 10px")
        split = splitter("desk", [34, 102], self.sidebar, self.tabs, horizontal=True)
        split.setStretchFactor(0, 0)
        vbox(self, split, self.status, stretch=split, spacing=0)
        self.show_page("summary" if state.results else "data")
        self.tabs.currentChanged.connect(self._update_banner)
        state.view_changed.connect(self._update_banner)
        state.period_added.connect(self._on_period)
        runs.started.connect(self._on_run)
        self._update_banner()

    def run(self) -> None:
        """Run the study, after asking for any of its files that has moved."""
        commit_editing()
        for section in ("data", "demographics"):
            path = self._state.draft.get((section, "file"))
            if path and not Path(path).exists():
                question = self._translator.tr("Where is {file} now?", file=Path(path).name)
                if not (found := dialogs.ask_to_open(self, self._translator, question)):
                    break
                self._state.set((section, "file"), str(found))
        self._runs.run()

    def cancel(self) -> None:
        self._runs.worker.cancel()
        self._exports.cancel()

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def _on_run(self) -> None:
        if self.tabs.currentWidget() is self.pages["data"]:
            self.show_page("examination" if self._state.draft.get(("data", "hmda")) else "summary")

    def _on_period(self) -> None:
        self.show_page("periods")

    def _update_banner(self) -> None:
        """Warn of results that are out of date or incomplete, or of a chosen policy that is gone.

        Every page also says which groups are estimated.
        """
        state, tr = self._state, self._translator.tr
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
        elif (choice := state.document.choice) and not state.chosen and not state.running:
            text = tr(
                "The policy that you chose, {policy}, has changed with the settings or is gone. Choose again.",
                policy=choice.name,
            )
        page = self.tabs.currentWidget()
        if isinstance(page, Page) and self.banner.parent() is not page:
            page.outer.insertWidget(0, self.banner)
            page.outer.addWidget(self.notice)
        note = estimated_note(results) if results else None
        self.notice.setText(self._translator.render(note) if note else "")
        self.notice.setVisible(bool(note))
        self.banner.setText(text)
        self.banner.setVisible(bool(text))
