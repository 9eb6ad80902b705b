"""What leaves the window or comes to it after a run: exports, saved policies, decisions, and later periods."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.explore.swaps import with_comparison
from fairdesk.engine.files import check_not_an_input, write_file
from fairdesk.engine.monitor import default_label, measure_period
from fairdesk.engine.policy.saved import SavedPolicy, load_policy, policy_bytes
from fairdesk.engine.progress import Progress
from fairdesk.engine.project import Period, Project
from fairdesk.engine.report.figure import Figure
from fairdesk.engine.report.handover import Decisions, apply_policy, saved_policy
from fairdesk.engine.text import Voice, say
from fairdesk.export import FORMATS
from fairdesk.export.bundle import export_files, report_file
from fairdesk.export.figures import draw_figures
from fairdesk.export.folder import file_name, write_folder
from fairdesk.gui import dialogs
from fairdesk.gui.controllers.projects import commit_editing
from fairdesk.gui.state import StudyState
from fairdesk.gui.worker import Job, Worker

if TYPE_CHECKING:
    from fairdesk.gui.main_window import MainWindow


class ExportController(QObject):
    """It has its own worker, so that an export does not stop a run."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.worker = Worker(self)
        self._drawing: Iterator[Figure] | None = None

    @property
    def busy(self) -> bool:
        return self.worker.busy or self._drawing is not None

    def cancel(self) -> None:
        self._drawing = None
        self.worker.cancel()
        self.worker.changed.emit()

    def shut_down(self) -> None:
        self._drawing = None
        self.worker.shut_down()

    def export(self, kind: str) -> None:
        """`kind` is one format, or `all`."""
        window, tr = self._window, self._window.voice.tr
        if not (state := self._ready()):
            return
        project, ledger = state.exported(), state.ledger
        voice, single = Voice(project.study.language), kind in ("pdf", "docx", "xlsx")
        if single:
            target = dialogs.ask_to_save(window, window.voice, tr("Export"), f"{state.stem}-{tr('report')}.{kind}")
        else:
            target = dialogs.ask_for_folder(window, tr("Choose a folder for the results"))
        if not target:
            return

        def write(figures: list[Figure], progress: Progress) -> None:
            progress.begin(say("task.exporting"))
            whole = replace(project, results=with_comparison(project, ledger, progress))
            if single:
                check_not_an_input(target, project.study.data.file)
                write_file(target, report_file(whole, voice, kind, figures))
            else:
                files = export_files(whole, voice, FORMATS if kind == "all" else [kind], figures)
                write_folder(target, files, keep=[project.study.data.file])

        def drawn(figures: list[Figure]) -> None:
            self._start(
                lambda progress: write(figures, progress),
                lambda _: self._say(tr("Exported to {file}", file=str(target))),
            )

        self._drawing = iter(()) if kind in ("csv", "xlsx") else draw_figures(project, voice)
        self._say(window.voice.word(say("task.exporting")))
        self.worker.changed.emit()
        self._draw(self._drawing, [], drawn)

    def save_policy(self, name: str) -> None:
        window = self._window
        if (state := self._ready()) and state.results:
            title, results = window.voice.tr("Save the policy"), state.results
            if path := dialogs.ask_to_save(window, window.voice, title, file_name(name, ".fairpolicy")):
                saved = window.voice.tr("Saved {file}", file=str(path))
                self._start(
                    lambda _: write_file(path, policy_bytes(saved_policy(results, name))), lambda _: self._say(saved)
                )

    def apply_candidate(self, name: str) -> None:
        if (state := self._ready()) and (results := state.results):
            self._apply(lambda: saved_policy(results, name))

    def apply_saved(self, path: Path | None = None) -> None:
        window = self._window
        if policy := path or dialogs.ask_to_open(
            window, window.voice, window.voice.tr("Open a saved policy"), "*.fairpolicy"
        ):
            self._start(lambda _: load_policy(policy), lambda saved: self._apply(lambda: saved))

    def measure_period(self) -> None:
        window, voice, second = self._window, self._window.voice, None
        if not (state := self._ready()):
            return
        project = state.exported()
        if not (path := dialogs.ask_to_open(window, voice, voice.tr("Open the new period's loan file"))):
            return
        if project.study.demographics:
            second = dialogs.ask_to_open(window, voice, voice.tr("Open the new period's demographics"))
        if not (label := self._name_period(project, path)):
            return

        def measured(period: Period) -> None:
            if state is window.state and window.view:
                state.amend(
                    period=period.label,
                    periods=Project(project.study, periods=state.periods).with_period(period).periods,
                )
                window.view.show_page("periods")

        self._start(lambda progress: measure_period(project, path, label, progress, second), measured)

    def _name_period(self, project: Project, path: Path) -> str | None:
        window, tr, buttons = self._window, self._window.voice.tr, QMessageBox.StandardButton
        label = dialogs.ask_for_text(
            window, tr("A name for this period, such as 2026 Q2"), default_label(project, path)
        )
        if label in [each.label for each in project.periods]:
            question = tr("{period} has been measured already. Replace it?", period=label)
            return label if dialogs.ask(window, question, buttons.Yes | buttons.No) == buttons.Yes else None
        return label

    def _apply(self, policy: Callable[[], SavedPolicy]) -> None:
        window, voice = self._window, self._window.voice
        if not (source := dialogs.ask_to_open(window, voice, voice.tr("Open the file of new applicants"))):
            return
        name = f"{source.name.partition('.')[0]}-{voice.tr('decisions')}.csv"
        if not (target := dialogs.ask_to_save(window, voice, voice.tr("Save the decisions"), name)):
            return

        def decide(progress: Progress) -> Decisions:
            check_not_an_input(target, source)
            decisions = apply_policy(policy(), source, voice, progress)
            write_file(target, decisions.csv())
            return decisions

        def tell(decisions: Decisions) -> None:
            told = [
                *map(voice.word, (decisions.headline, *decisions.notes)),
                voice.tr("Saved {file}", file=str(target)),
            ]
            dialogs.inform(window, "\n\n".join(told))

        self._start(decide, tell)

    def _ready(self) -> StudyState | None:
        """The workspace, if its results may be handed out."""
        commit_editing()
        state, tr = self._window.state, self._window.voice.tr
        if not state or not state.results:
            return None
        if state.running:
            dialogs.inform(
                self._window, tr("The study is still running. Wait for it, or cancel it to keep what is done.")
            )
        elif state.stale == "settings":
            dialogs.inform(
                self._window, tr("The settings have changed since these results. Run the study again first.")
            )
        else:
            return state
        return None

    def _draw(self, drawing: Iterator[Figure], figures: list[Figure], done: Callable[[list[Figure]], None]) -> None:
        """Widgets can be drawn only on this thread, so the window gets a turn after each."""
        if drawing is not self._drawing:
            return
        self._drawing = None
        if figure := next(drawing, None):
            self._drawing = drawing
            QTimer.singleShot(0, self, lambda: self._draw(drawing, [*figures, figure], done))
        else:
            done(figures)

    def _start(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        if self.worker.busy:
            return dialogs.inform(
                self._window, self._window.voice.tr("The last file is still being written. Try again in a moment.")
            )
        return self.worker.start(Job(lambda progress, _: work(progress), done, self._failed))

    def _failed(self, error: Exception) -> None:
        self._say("")
        if isinstance(error, FairDeskError):
            dialogs.inform(self._window, self._window.voice.word(error.message), warning=True)
        else:
            self._window.report_fault(error)

    def _say(self, text: str) -> None:
        if self._window.view:
            self._window.view.status.show_message(text)
