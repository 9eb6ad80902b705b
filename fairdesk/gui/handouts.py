"""What leaves the window or comes to it after a run: exports, saved policies, decisions, and later periods."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox

from fairdesk.engine.apply.decisions import Decisions, apply_policy, saved_policy
from fairdesk.engine.display.figure import Figure
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.files import check_not_an_input, write_file
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.monitor import default_label, measure_period
from fairdesk.engine.policy.file import load_policy, policy_bytes
from fairdesk.engine.policy.saved import SavedPolicy
from fairdesk.engine.progress import Progress
from fairdesk.engine.project import Period, Project
from fairdesk.engine.session.comparison import with_comparison
from fairdesk.export import FORMATS
from fairdesk.export.bundle import export_files, report_file
from fairdesk.export.figures import draw_figures
from fairdesk.export.folder import file_name, write_folder
from fairdesk.gui import dialogs
from fairdesk.gui.documents import finish_typing
from fairdesk.gui.worker import Job, Worker
from fairdesk.gui.workspace import Workspace

if TYPE_CHECKING:
    from fairdesk.gui.main_window import MainWindow


class Handouts(QObject):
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
        window, tr = self._window, self._window.translator.tr
        if not (workspace := self._ready()):
            return
        project, ledger = workspace.exported(), workspace.ledger
        translator, single = Translator(project.study.language), kind in ("pdf", "docx", "xlsx")
        if single:
            target = dialogs.ask_to_save(
                window, window.translator, tr("Export"), f"{workspace.stem}-{tr('report')}.{kind}"
            )
        else:
            target = dialogs.ask_for_folder(window, tr("Choose a folder for the results"))
        if not target:
            return

        def write(figures: list[Figure], progress: Progress) -> None:
            progress.begin(say("task.exporting"))
            whole = replace(project, results=with_comparison(project, ledger, progress))
            if single:
                check_not_an_input(target, project.study.data.file)
                write_file(target, report_file(whole, translator, kind, figures))
            else:
                files = export_files(whole, translator, FORMATS if kind == "all" else [kind], figures)
                write_folder(target, files, keep=[project.study.data.file])

        def drawn(figures: list[Figure]) -> None:
            self._start(
                lambda progress: write(figures, progress),
                lambda _: self._say(tr("Exported to {file}", file=str(target))),
            )

        self._drawing = iter(()) if kind in ("csv", "xlsx") else draw_figures(project, translator)
        self._say(window.translator.render(say("task.exporting")))
        self.worker.changed.emit()
        self._draw(self._drawing, [], drawn)

    def save_policy(self, name: str) -> None:
        window = self._window
        if (workspace := self._ready()) and workspace.results:
            title, results = window.translator.tr("Save the policy"), workspace.results
            if path := dialogs.ask_to_save(window, window.translator, title, file_name(name, ".fairpolicy")):
                saved = window.translator.tr("Saved {file}", file=str(path))
                self._start(
                    lambda _: write_file(path, policy_bytes(saved_policy(results, name))), lambda _: self._say(saved)
                )

    def apply_candidate(self, name: str) -> None:
        if (workspace := self._ready()) and (results := workspace.results):
            self._apply(lambda: saved_policy(results, name))

    def apply_saved(self, path: Path | None = None) -> None:
        window = self._window
        if policy := path or dialogs.ask_to_open(
            window, window.translator, window.translator.tr("Open a saved policy"), "*.fairpolicy"
        ):
            self._start(lambda _: load_policy(policy), lambda saved: self._apply(lambda: saved))

    def measure_period(self) -> None:
        window, translator, second = self._window, self._window.translator, None
        if not (workspace := self._ready()):
            return
        project = workspace.exported()
        if not (path := dialogs.ask_to_open(window, translator, translator.tr("Open the new period's loan file"))):
            return
        if project.study.demographics:
            second = dialogs.ask_to_open(window, translator, translator.tr("Open the new period's demographics"))
        if not (label := self._name_period(project, path)):
            return

        def measured(period: Period) -> None:
            if workspace is window.workspace and window.desk:
                workspace.amend(
                    period=period.label,
                    periods=Project(project.study, periods=workspace.periods).with_period(period).periods,
                )
                window.desk.show_page("periods")

        self._start(lambda progress: measure_period(project, path, label, progress, second), measured)

    def _name_period(self, project: Project, path: Path) -> str | None:
        window, tr, buttons = self._window, self._window.translator.tr, QMessageBox.StandardButton
        label = dialogs.ask_for_text(
            window, tr("A name for this period, such as 2026 Q2"), default_label(project, path)
        )
        if label in [each.label for each in project.periods]:
            question = tr("{period} has been measured already. Replace it?", period=label)
            return label if dialogs.ask(window, question, buttons.Yes | buttons.No) == buttons.Yes else None
        return label

    def _apply(self, policy: Callable[[], SavedPolicy]) -> None:
        window, translator = self._window, self._window.translator
        if not (source := dialogs.ask_to_open(window, translator, translator.tr("Open the file of new applicants"))):
            return
        name = f"{source.name.partition('.')[0]}-{translator.tr('decisions')}.csv"
        if not (target := dialogs.ask_to_save(window, translator, translator.tr("Save the decisions"), name)):
            return

        def decide(progress: Progress) -> Decisions:
            check_not_an_input(target, source)
            decisions = apply_policy(policy(), source, translator, progress)
            write_file(target, decisions.csv())
            return decisions

        def tell(decisions: Decisions) -> None:
            told = [
                *map(translator.render, (decisions.headline, *decisions.notes)),
                translator.tr("Saved {file}", file=str(target)),
            ]
            dialogs.tell(window, "\n\n".join(told))

        self._start(decide, tell)

    def _ready(self) -> Workspace | None:
        """The workspace, if its results may be handed out."""
        finish_typing()
        workspace, tr = self._window.workspace, self._window.translator.tr
        if not workspace or not workspace.results:
            return None
        if workspace.running:
            dialogs.tell(
                self._window, tr("The study is still running. Wait for it, or cancel it to keep what is done.")
            )
        elif workspace.stale == "settings":
            dialogs.tell(self._window, tr("The settings have changed since these results. Run the study again first."))
        else:
            return workspace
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
            return dialogs.tell(
                self._window, self._window.translator.tr("The last file is still being written. Try again in a moment.")
            )
        return self.worker.start(Job(lambda progress, _: work(progress), done, self._failed))

    def _failed(self, error: Exception) -> None:
        self._say("")
        if isinstance(error, FairDeskError):
            dialogs.tell(self._window, self._window.translator.render(error.message), warning=True)
        else:
            self._window.report_fault(error)

    def _say(self, text: str) -> None:
        if self._window.desk:
            self._window.desk.status.say(text)
