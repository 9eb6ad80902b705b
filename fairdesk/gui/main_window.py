"""The main window: it connects the menus, the controllers, and the start page or the study view."""

import gc
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from PySide6 import QtCore
from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTimer, QTranslator, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from fairdesk.engine.base import say
from fairdesk.engine.base.i18n import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.app_state import AppState
from fairdesk.gui.menus import Menus
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.start_page import Commands, StartPage
from fairdesk.gui.theme import apply_theme, system_was_dark
from fairdesk.plots.typeface import use_typeface

# These load the engine's libraries, which the start page must not wait for.
if TYPE_CHECKING:
    from fairdesk.gui.controllers.exports import ExportController
    from fairdesk.gui.controllers.projects import ProjectController
    from fairdesk.gui.controllers.runs import RunController
    from fairdesk.gui.study_view import StudyView

FIRST_SIZE = QSize(1440, 900)


def _load(translator: Translator) -> None:
    """The libraries, the messages and the language's numbers, which the garbage collector then need never look at."""
    gc.disable()
    try:
        for module in ("study_view", "controllers.projects", "controllers.exports"):
            import_module(f"fairdesk.gui.{module}")
        translator.render(say("as.percent", value=1.0))
        gc.freeze()
    finally:
        gc.enable()


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        use_typeface()
        self.preferences = Preferences()
        self._system_is_dark = system_was_dark()
        self._apply_theme()
        self.app = AppState(self, self.preferences.language)
        self.runs: RunController | None = None
        self.view: StudyView | None = None
        self._loader: Thread | None = None
        self._qt_translator = QTranslator(self)
        self.setAcceptDrops(True)
        self.small_screen = False
        if not self.restoreGeometry(self.preferences.layout("window")):
            self.resize((self.screen().availableSize() * 0.9).boundedTo(FIRST_SIZE))
            self.small_screen = self.size() != FIRST_SIZE
        self._commands = Commands(
            browse=self.browse,
            open=self.open,
            open_sample=lambda name: self._once_loaded(lambda: self.projects.open_sample(name)),
            classic=lambda *which: self._once_loaded(lambda: self.projects.start_classic(self.browse, *which)),
            recover=lambda: self.projects.recover(),
            save=lambda save_as: self.projects.save(save_as),
            save_study=lambda: self.projects.save_study(),
            close=lambda: self.projects.close(),
            run=lambda: self.view.run() if self.view else None,
            cancel=lambda: self.view.cancel() if self.view else None,
            export=lambda kind: self.exports.export(kind),
            save_rows=lambda format: self.exports.save_rows(format),
            save_estimates=lambda: self.exports.save_estimates(),
            apply=lambda: self.exports.apply_saved(),
            deploy=lambda: self.exports.deploy_saved(),
            measure_period=lambda: self.exports.measure_period(),
            set_language=self.set_language,
            set_appearance=self.set_appearance,
            undo=lambda: self.app.study.undo() if self.app.study else None,
            redo=lambda: self.app.study.redo() if self.app.study else None,
        )
        self._retranslate()

    @cached_property
    def projects(self) -> "ProjectController":
        self._wait_for_imports()
        from fairdesk.gui.controllers.projects import ProjectController

        projects = ProjectController(self, self.app)
        projects.replaced.connect(self._on_study)
        return projects

    @cached_property
    def exports(self) -> "ExportController":
        self._wait_for_imports()
        from fairdesk.gui.controllers.exports import ExportController

        exports = ExportController(self, self.app)
        self.closed.connect(exports.worker.shut_down)
        return exports

    def finish_starting(self) -> None:
        """Load the rest, once the start page is up. The imports make no Qt object, so another thread may do them."""
        self.menus.bind_keys()
        QApplication.styleHints().colorSchemeChanged.connect(self._on_theme)
        self._loader = Thread(target=_load, args=[self.app.translator], daemon=True)
        self._loader.start()

    def open(self, path: Path, *others: Path) -> None:
        if path.suffix.casefold() == ".fairpolicy":
            self._once_loaded(lambda: self.exports.apply_saved(path.absolute()))
        else:
            self._once_loaded(lambda: self.projects.open_together(path, *others))

    def browse(self) -> None:
        title = self.app.translator.tr("Open a loan file, a project or a study")
        if path := dialogs.ask_to_open(self, self.app.translator, title, f"{dialogs.DATA_FILES} *.fairdesk *.toml"):
            self.open(path)

    def set_language(self, language: str) -> None:
        self.preferences.put("language", language)
        old, self.app.translator = self.app.translator, self.app.translator_in(language)
        if (state := self.app.study) and state.data_profile and not (state.results or state.running):
            from fairdesk.session.regrouping import in_language

            state.edit(in_language(state.draft, state.data_profile, old, self.app.translator))
        self._retranslate()

    def set_appearance(self, appearance: str) -> None:
        self.preferences.put("appearance", appearance)
        self._apply_theme()
        self._retranslate()

    def report_fault(self, error: BaseException) -> None:
        dialogs.show_fault(self, self.app.translator, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Later, so that a question does not hold up the program that the file was dragged from.
        QTimer.singleShot(0, self, lambda: self.open(*paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.runs and not self.projects.confirm_close():
            return event.ignore()
        self.preferences.put_layout("window", self.saveGeometry())
        self.closed.emit()
        self._wait_for_imports()
        return event.accept()

    def _retranslate(self) -> None:
        """Rebuild the widgets in the current language. The state is untouched."""
        QApplication.removeTranslator(self._qt_translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_translator.load(QLocale(self.app.translator.language), "qtbase", "_", folder):
            QApplication.installTranslator(self._qt_translator)
        self.menus = Menus(self, self.app.translator, self._commands)
        if self._loader:
            self.menus.bind_keys()
        self._rebuild()

    def _on_study(self, runs: "RunController | None") -> None:
        self.runs, self.view = runs, None
        if runs and self.app.study:
            runs.faulted.connect(self.report_fault)
            runs.worker.changed.connect(self._refresh)
            self.app.study.view_changed.connect(self._refresh)
            self.closed.connect(runs.shut_down)
        self._rebuild()

    def _rebuild(self) -> None:
        if self.runs and self.app.study:
            from fairdesk.gui.study_view import StudyView

            view = StudyView(self.app.study, self.runs, self.exports, self.app.translator)
            if self.view:
                view.show_page(self.view.current)
            self.view = view
            self.app.message.connect(self.view.status.show_message)
            self.setCentralWidget(self.view)
        else:
            self.setCentralWidget(StartPage(self.app.translator, self._commands))
        self._refresh()

    def _refresh(self) -> None:
        state = self.app.study
        path = state and (state.document.path or Path(state.draft.get(("data", "file"))))
        self.setWindowTitle(f"{path.name}[*] – FairDesk" if path else "FairDesk")
        self.setWindowModified(bool(state and state.document.modified))
        history = {"undoable": state and state.undoable, "redoable": state and state.redoable}
        job = self.runs and self.runs.worker.busy
        estimate = state and any("estimate" in each for each in state.draft.attributes)
        self.menus.enable(study=state, estimate=estimate, results=state and state.results, job=job, **history)

    def _apply_theme(self) -> None:
        appearance = self.preferences.get("appearance", "system")
        apply_theme(self._system_is_dark if appearance == "system" else appearance == "dark")

    def _on_theme(self, scheme: object) -> None:
        self._system_is_dark = scheme == QtCore.Qt.ColorScheme.Dark
        self._apply_theme()
        self._rebuild()

    def _once_loaded(self, slot: Callable[[], object]) -> None:
        if self._loader and self._loader.is_alive():
            self.setCursor(QtCore.Qt.CursorShape.BusyCursor)
            QTimer.singleShot(30, self, lambda: self._once_loaded(slot))
        else:
            self.unsetCursor()
            slot()

    def _wait_for_imports(self) -> None:
        if self._loader:
            self._loader.join()
