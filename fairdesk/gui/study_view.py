"""The view of an open study: the sidebar, the steps with their pages, and the status bar."""

import math
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QSizePolicy, QStackedWidget, QTabBar, QWidget
from shiboken6 import isValid

from fairdesk.engine.base import FairDeskError, Status, Translator
from fairdesk.engine.exhibits.phrases import estimated_note
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.exports import ExportController
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.form import Form, Row
from fairdesk.gui.pages.applicant import ApplicantPage
from fairdesk.gui.pages.data import DataPage
from fairdesk.gui.pages.file_review import FileReviewPage
from fairdesk.gui.pages.findings import FindingsPage, SummaryPage
from fairdesk.gui.pages.options import OptionsPage
from fairdesk.gui.pages.own_model import OwnModelPage
from fairdesk.gui.pages.page import Page, set_tabs, splitter
from fairdesk.gui.pages.periods import PeriodsPage
from fairdesk.gui.pages.questions import QuestionsPage
from fairdesk.gui.pages.report import ReportPage
from fairdesk.gui.pages.roc import RocPage
from fairdesk.gui.pages.topics import CausesPage, DisparitiesPage, ExaminationPage, RedliningPage
from fairdesk.gui.pages.tradeoff import TradeOffPage
from fairdesk.gui.pages.what_if import WhatIfPage
from fairdesk.gui.panels.settings_dialog import Place, SettingsDialog, by_key
from fairdesk.gui.panels.sidebar import Sidebar
from fairdesk.gui.start_page import classic_titles
from fairdesk.gui.state import StudyState
from fairdesk.gui.theme import colours, field_style, tab_style
from fairdesk.gui.widgets.basic import Action, button, commit_editing, hbox, label, show_text, vbox
from fairdesk.gui.widgets.layouts import Scrolled
from fairdesk.gui.worker import Worker

FIRST_STEP = ("questions", "data", "model")
ASKING = (*FIRST_STEP, "review", "report")
"""The pages that ask for settings."""


class StatusBar(QFrame):
    def __init__(self, translator: Translator, workers: list[Worker], cancel: Action) -> None:
        super().__init__()
        self._translator, self._workers, self._in_progress = translator, workers, False
        self.text, self.cancel = label(), button(translator.tr("Cancel"), cancel)
        self.text.setWordWrap(False)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(240, 14)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 2, 6, 2)
        for widget in (self.text, self.bar, self.cancel):
            layout.addWidget(widget, widget is self.text)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        for worker in workers:
            worker.status.connect(self._on_status)
            worker.changed.connect(self._on_changed)
        self._on_changed()

    def show_message(self, text: str) -> None:
        self._in_progress = False
        self.text.setText(text)

    def _on_status(self, status: Status) -> None:
        tr, text = self._translator.tr, self._translator.render(status.task)
        if status.total:
            text = tr("{task}: {done} of {total}", task=status.task, done=status.done, total=status.total)
        if status.seconds_left:
            text = tr("{task}, about {seconds:count} s left", task=text, seconds=math.ceil(status.seconds_left))
        self.show_message(text)
        self._in_progress = True
        self.bar.setRange(0, status.total)
        self.bar.setValue(status.done)

    def _on_changed(self) -> None:
        busy = any(worker.busy for worker in self._workers)
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if self._in_progress and not busy:
            self.show_message("")


class StudyView(QWidget):
    """The pages of an open study, in `steps` that follow the work: each has its answer first, then the evidence."""

    def __init__(
        self, state: StudyState, runs: RunController, exports: ExportController, translator: Translator
    ) -> None:
        super().__init__()
        self.setStyleSheet(field_style())
        self._state, self._runs, self._exports, self._translator, tr = state, runs, exports, translator, translator.tr
        self.steps: dict[str, dict[str, tuple[str, type[Page]]]] = {
            tr("1  Data"): {
                "questions": (tr("Questions"), QuestionsPage),
                "data": (tr("Columns and rows"), DataPage),
                "model": (tr("Your model"), OwnModelPage),
            },
            tr("2  Findings"): {
                "findings": (tr("Verdict"), FindingsPage),
                "disparities": (tr("Groups"), DisparitiesPage),
                "examination": (tr("Examination"), ExaminationPage),
                "redlining": (tr("Redlining"), RedliningPage),
                "review": (tr("File review"), FileReviewPage),
                "summary": (tr("All in words"), SummaryPage),
            },
            tr("3  Causes"): {"causes": ("", CausesPage)},
            tr("4  Options"): {
                "options": (tr("Proposal"), OptionsPage),
                "what_if": (tr("What if"), WhatIfPage),
                "tradeoff": (tr("Every option"), TradeOffPage),
                "roc": (tr("ROC regions"), RocPage),
                "applicant": (tr("One applicant"), ApplicantPage),
            },
            tr("5  Report"): {"report": ("", ReportPage)},
            tr("Monitoring"): {"periods": ("", PeriodsPage)},
        }
        kinds = {name: page for step in self.steps.values() for name, (_, page) in step.items()}
        self.pages = {name: page(state, runs, exports, translator) for name, page in kinds.items()}
        self.current, self._stack = "", QStackedWidget()
        self._after_run = "findings"
        self._error: FairDeskError | None = None
        self._at_fault: tuple[Form, Row] | None = None
        for page in self.pages.values():
            self._stack.addWidget(Scrolled(page))
        self.tabs, self.subtabs = (QTabBar(expanding=False, drawBase=False) for _ in range(2))
        for level, bar in enumerate((self.tabs, self.subtabs)):
            bar.setStyleSheet(tab_style(level))
        self.tabs.tabBarClicked.connect(self._on_step)
        self.tabs.currentChanged.connect(self._on_step)
        self.subtabs.currentChanged.connect(lambda at: self.show_page(list(self._step_of(self.current))[at]))
        self.sidebar = Sidebar(state, runs, translator, self.run, lambda: self.settings.open())
        self.status = StatusBar(translator, [runs.worker, exports.worker], self.cancel)
        self.notice, self.banner = label(tone="muted"), label(bold=True)
        self.banner.setStyleSheet("background: #FFE9A8; color: #4A3800; padding: 6px 20px")
        self.notice.setContentsMargins(20, 0, 20, 4)
        self._subrow = hbox(self.subtabs, None)
        self._subrow.setContentsMargins(18, 8, 0, 0)
        (top := hbox(self.tabs, stretch=self.tabs)).setContentsMargins(8, 0, 0, 0)
        (rule := QFrame()).setStyleSheet(f"background: {colours().line}")
        rule.setFixedHeight(1)
        parts = top, rule, self.banner, self._subrow, self._stack, self.notice
        vbox(desk := QWidget(autoFillBackground=True), *parts, stretch=self._stack, spacing=0)
        desk.setBackgroundRole(QPalette.ColorRole.Base)
        split = splitter("desk", [30, 106], self.sidebar, desk, horizontal=True)
        split.setStretchFactor(0, 0)
        vbox(self, split, self.status, stretch=split, spacing=0)
        self.show_page("findings" if state.results else "questions")
        state.view_changed.connect(self._update_banner)
        state.page_wanted.connect(self.show_page)
        state.setting_wanted.connect(self._on_setting)
        state.settings_changed.connect(self._show_error)
        runs.started.connect(self._on_run)
        self._update_banner()
        QTimer.singleShot(0, self, self._show_error)

    @cached_property
    def settings(self) -> SettingsDialog:
        """Built when first needed, since it takes as long as all the rest of the window."""
        return SettingsDialog(self, self._state, self._translator, self.places, self.run)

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
        self._exports.worker.cancel()

    def show_page(self, name: str) -> None:
        step, self.current = self._step_of(name), name
        set_tabs(self.tabs, list(self.steps), list(self.steps.values()).index(step))
        set_tabs(self.subtabs, [title for title, _ in step.values()], list(step).index(name))
        self._subrow.setVisible(len(step) > 1)
        self._stack.setCurrentIndex(list(self.pages).index(name))

    def _step_of(self, page: str) -> dict[str, tuple[str, type[Page]]]:
        return next(step for step in self.steps.values() if page in step)

    def _on_step(self, place: int) -> None:
        if place >= 0:
            self.show_page(next(iter(list(self.steps.values())[place])))

    def places(self) -> list[Place]:
        places = [Place(self._translator.tr("Side panel"), self.sidebar, self.settings.close)]
        for step, pages in self.steps.items():
            for name in filter(ASKING.__contains__, pages):
                title = pages[name][0] or step.split("  ")[-1]
                places.append(Place(title, self.pages[name].built(), partial(self._ask_on, name)))
        return places + self.settings.places

    def _ask_on(self, page: str) -> None:
        """Turn to a page for one of its settings. The next run comes back to the page that was left."""
        self._after_run = self._after_run if self.current in FIRST_STEP else self.current
        self.settings.close()
        self.show_page(page)

    def _on_setting(self, setting: str) -> None:
        if found := by_key(self.places(), setting):
            found[0].lead_to(found[2].widget)

    def _show_error(self) -> None:
        """Lead to the setting that a new error is about, and show the error under it."""
        if (error := self._state.error) is self._error:
            return
        if self._at_fault and isValid(self._at_fault[0]):
            self._at_fault[0].show_error(self._at_fault[1], "")
        text = self._translator.render(error.message) if error else ""
        found = by_key(self.places(), error.setting) if error and error.setting else None
        self._error, self._at_fault = error, found[1:] if found else None
        self.sidebar.error_label.setText(text)
        self.sidebar.error_label.setVisible(bool(error and not found))
        if found:
            place, form, row = found
            form.show_error(row, text)
            place.lead_to(row.widget)

    def _on_run(self) -> None:
        for dialog in self.findChildren(SettingsDialog):
            dialog.close()
        if self.current in FIRST_STEP:
            self.show_page(self._after_run)
        self._after_run = "findings"

    def _update_banner(self) -> None:
        """Warn of results that are out of date or incomplete, or of a chosen policy that is gone.

        Every page also says which groups are estimated.
        """
        state, tr = self._state, self._translator.tr
        results, stale, text = state.results, state.stale, ""
        if classic := classic_titles(self._translator).get(state.classic):
            text = tr("{study}: answer the questions, then press Run.", study=classic[0])
        elif stale and state.running:
            text = tr("Out of date: these results are being brought up to date.")
        elif stale == "data":
            text = tr(
                "Out of date: the data file is not the one that these results came from. A new run trains new models. "
                "To keep the chosen policy, measure the file under Monitoring instead."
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
        note = estimated_note(results) if results else None
        show_text(self.notice, self._translator.render(note) if note else "")
        show_text(self.banner, text)
