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

from fairdesk.engine.i18n import Translator
from fairdesk.gui import dialogs
from fairdesk.gui.menus import Menus
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.start_page import StartPage

if TYPE_CHECKING:
    from fairdesk.gui.desk import Desk
    from fairdesk.gui.documents import Documents
    from fairdesk.gui.handouts import Handouts
    from fairdesk.gui.workspace import Workspace

FIRST_SIZE = QSize(1440, 900)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.workspace: Workspace | None = None
        self.desk: Desk | None = None
        self._documents: Documents | None = None
        self._handouts: Handouts | None = None
        self._loader: Thread | None = None
        self._translator = QTranslator(self)
        self.setAcceptDrops(True)
        self.cramped = False
        if not self.restoreGeometry(self.preferences.layout("window")):
            self.resize((self.screen().availableSize() * 0.9).boundedTo(FIRST_SIZE))
            self.cramped = self.size() != FIRST_SIZE
        self.speak(self.preferences.language)

    @property
    def documents(self) -> "Documents":
        self._wait_for_engine()
        from fairdesk.gui.documents import Documents

        self._documents = self._documents or Documents(self)
        return self._documents

    @property
    def handouts(self) -> "Handouts":
        self._wait_for_engine()
        from fairdesk.gui.handouts import Handouts

        self._handouts = self._handouts or Handouts(self)
        return self._handouts

    def finish_starting(self) -> None:
        """Once the start page is up. Importing the desk makes no Qt object, so another thread may do it."""
        self.menus.bind_keys()
        QApplication.styleHints().colorSchemeChanged.connect(self._on_theme)
        self._loader = Thread(target=import_module, args=["fairdesk.gui.desk"], daemon=True)
        self._loader.start()

    def open(self, path: Path) -> None:
        self._once_loaded(lambda: self.documents.open(path))

    def open_sample(self, name: str) -> None:
        self._once_loaded(lambda: self.documents.open_sample(name))

    def browse(self) -> None:
        patterns = f"{dialogs.DATA_FILES} *.fairdesk *.toml"
        if path := dialogs.ask_to_open(
            self, self.translator, self.translator.tr("Open a loan file, a project or a study"), patterns
        ):
            self.open(path)

    def speak(self, language: str) -> None:
        """The workspace is untouched: only the widgets are made again."""
        self.translator = Translator(language)
        QApplication.removeTranslator(self._translator)
        if self._translator.load(
            QLocale(language), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        ):
            QApplication.installTranslator(self._translator)
        self.menus = Menus(self)
        if self._loader:
            self.menus.bind_keys()
        self._furnish()

    def adopt(self, workspace: "Workspace | None") -> None:
        if self.workspace:
            self.workspace.shut_down()
            self.workspace.deleteLater()
        self.workspace, self.desk = workspace, None
        if workspace:
            workspace.faulted.connect(self.report_fault)
            workspace.view_changed.connect(self.refresh)
            workspace.worker.changed.connect(self.refresh)
        self._furnish()

    def refresh(self) -> None:
        workspace = self.workspace
        path = workspace and (workspace.path or Path(workspace.draft.get(("data", "file"))))
        self.setWindowTitle(f"{path.name}[*] – FairDesk" if path else "FairDesk")
        self.setWindowModified(bool(workspace and workspace.modified))
        self.menus.enable()

    def report_fault(self, error: BaseException) -> None:
        import logging

        logging.getLogger("fairdesk").error("Unexpected error", exc_info=error)
        dialogs.tell_fault(self, self.translator, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))
        # Later, so that a question does not hold up the program that the file was dragged from.
        QTimer.singleShot(0, self, lambda: self.open(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and not self.documents.release():
            return event.ignore()
        self.preferences.put_layout("window", self.saveGeometry())
        if self.workspace:
            self.workspace.shut_down()
        if self._handouts:
            self._handouts.shut_down()
        self._wait_for_engine()
        return event.accept()

    def _furnish(self) -> None:
        if self.workspace:
            from fairdesk.gui.desk import Desk

            page = self.desk.tabs.currentIndex() if self.desk else None
            self.desk = Desk(self, self.workspace, page)
            self.setCentralWidget(self.desk)
        else:
            start = StartPage(self.translator, self.preferences)
            start.browse.connect(self.browse)
            start.opened.connect(self.open)
            start.sample.connect(self.open_sample)
            start.recover.connect(lambda: self.documents.recover())
            self.setCentralWidget(start)
        self.refresh()

    def _on_theme(self) -> None:
        # The palette follows the scheme a moment later.
        QTimer.singleShot(0, self, self._furnish)

    def _once_loaded(self, act: Callable[[], object]) -> None:
        if self._loader and self._loader.is_alive():
            self.setCursor(QtCore.Qt.CursorShape.BusyCursor)
            QTimer.singleShot(30, self, lambda: self._once_loaded(act))
        else:
            self.unsetCursor()
            act()

    def _wait_for_engine(self) -> None:
        if self._loader:
            self._loader.join()
