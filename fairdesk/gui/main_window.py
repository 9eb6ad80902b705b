"""The window: the start page or the desk, under one menu bar. All that is heavy is imported behind the start page."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from PySide6 import QtCore
from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from fairdesk.engine.text import Voice
from fairdesk.gui import dialogs
from fairdesk.gui.menus import Menus
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.start_page import StartPage

if TYPE_CHECKING:
    from fairdesk.gui.controllers.exports import ExportController
    from fairdesk.gui.controllers.projects import ProjectController
    from fairdesk.gui.state import StudyState
    from fairdesk.gui.study_view import StudyView

FIRST_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.state: StudyState | None = None
        self.view: StudyView | None = None
        self._projects: ProjectController | None = None
        self._exports: ExportController | None = None
        self._loader: Thread | None = None
        self._translator = QTranslator(self)
        self.setAcceptDrops(True)
        self.small_screen = False
        if not self.restoreGeometry(self.preferences.layout("window")):
            self.resize((self.screen().availableSize() * 0.9).boundedTo(FIRST_SIZE))
            self.small_screen = self.size() != FIRST_SIZE
        self.set_language(self.preferences.language)

    @property
    def projects(self) -> "ProjectController":
        self._wait_for_engine()
        from fairdesk.gui.controllers.projects import ProjectController

        self._projects = self._projects or ProjectController(self)
        return self._projects

    @property
    def exports(self) -> "ExportController":
        self._wait_for_engine()
        from fairdesk.gui.controllers.exports import ExportController

        self._exports = self._exports or ExportController(self)
        return self._exports

    def finish_starting(self) -> None:
        """Once the start page is up. Importing the desk makes no Qt object, so another thread may do it."""
        self.menus.bind_keys()
        QApplication.styleHints().colorSchemeChanged.connect(self._on_theme)
        self._loader = Thread(target=import_module, args=["fairdesk.gui.study_view"], daemon=True)
        self._loader.start()

    def open(self, path: Path) -> None:
        self._once_loaded(lambda: self.projects.open(path))

    def open_sample(self, name: str) -> None:
        self._once_loaded(lambda: self.projects.open_sample(name))

    def browse(self) -> None:
        patterns = f"{dialogs.DATA_FILES} *.fairdesk *.toml"
        if path := dialogs.ask_to_open(
            self, self.voice, self.voice.tr("Open a loan file, a project or a study"), patterns
        ):
            self.open(path)

    def set_language(self, language: str) -> None:
        """The workspace is untouched: only the widgets are made again."""
        self.voice = Voice(language)
        QApplication.removeTranslator(self._translator)
        if self._translator.load(
            QLocale(language), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        ):
            QApplication.installTranslator(self._translator)
        self.menus = Menus(self)
        if self._loader:
            self.menus.bind_keys()
        self._furnish()

    def adopt(self, state: "StudyState | None") -> None:
        if self.state:
            self.state.shut_down()
            self.state.deleteLater()
        self.state, self.view = state, None
        if state:
            state.faulted.connect(self.report_fault)
            state.view_changed.connect(self.refresh)
            state.worker.changed.connect(self.refresh)
        self._furnish()

    def refresh(self) -> None:
        state = self.state
        path = state and (state.path or Path(state.draft.get(("data", "file"))))
        self.setWindowTitle(f"{path.name}[*] – FairDesk" if path else "FairDesk")
        self.setWindowModified(bool(state and state.modified))
        self.menus.enable()

    def report_fault(self, error: BaseException) -> None:
        import logging

        logging.getLogger("fairdesk").error("Unexpected error", exc_info=error)
        dialogs.show_fault(self, self.voice, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))
        # Later, so that a question does not hold up the program that the file was dragged from.
        QTimer.singleShot(0, self, lambda: self.open(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.state and not self.projects.release():
            return event.ignore()
        self.preferences.put_layout("window", self.saveGeometry())
        if self.state:
            self.state.shut_down()
        if self._exports:
            self._exports.shut_down()
        self._wait_for_engine()
        return event.accept()

    def _furnish(self) -> None:
        if self.state:
            from fairdesk.gui.study_view import StudyView

            page = self.view.tabs.currentIndex() if self.view else None
            self.view = StudyView(self, self.state, page)
            self.setCentralWidget(self.view)
        else:
            start = StartPage(self.voice, self.preferences)
            start.browse.connect(self.browse)
            start.opened.connect(self.open)
            start.sample.connect(self.open_sample)
            start.recover.connect(lambda: self.projects.recover())
            self.setCentralWidget(start)
        self.refresh()

    def _on_theme(self) -> None:
        # The palette follows the scheme a moment later.
        QTimer.singleShot(0, self, self._furnish)

    def _once_loaded(self, slot: Callable[[], object]) -> None:
        if self._loader and self._loader.is_alive():
            self.setCursor(QtCore.Qt.CursorShape.BusyCursor)
            QTimer.singleShot(30, self, lambda: self._once_loaded(slot))
        else:
            self.unsetCursor()
            slot()

    def _wait_for_engine(self) -> None:
        if self._loader:
            self._loader.join()
