"""The state that outlives a study: the window's language, and which study is open."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from fairdesk.engine.i18n import Translator

if TYPE_CHECKING:
    from fairdesk.gui.state import StudyState


class AppState(QObject):
    message = Signal(str)
    """Text for the status bar."""

    def __init__(self, parent: QObject, translator: Translator) -> None:
        super().__init__(parent)
        self.translator = translator
        self.study: StudyState | None = None
