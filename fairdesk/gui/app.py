"""Starts the window."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.gui.main_window import MainWindow


class Application(QApplication):
    """Emits `opened` for a double-clicked project, which macOS sends as an event."""

    opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file().casefold().endswith(".fairdesk"):
            self.opened.emit(Path(event.file()))
        return super().event(event)


def open_window(path: Path | None) -> int:
    if path and not path.exists():
        raise FairDeskError(say("file.missing", file=str(path)))
    # With no display Qt aborts the process, with an obscure message.
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise FairDeskError(say("window.no_display"))
    # Fusion follows our palette on every system. Named here, it spares PySide 10 ms of building QStyle's enums.
    application = Application(["fairdesk", "-style", "fusion"])
    application.setOrganizationName("FairDesk")
    application.setApplicationName("FairDesk")
    application.setDesktopFileName("fairdesk")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.report_fault(error)
    application.opened.connect(window.open)
    (window.showMaximized if window.small_screen else window.show)()

    def begin() -> None:
        window.finish_starting()
        if path:
            window.open(path)

    QTimer.singleShot(50, begin)
    return application.exec()
