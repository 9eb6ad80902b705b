"""The state that outlives a study: the window's language, and which study is open."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from fairdesk.engine.base import Translator
from fairdesk.engine.base.i18n import Vocabulary

if TYPE_CHECKING:
    from fairdesk.engine.base.files import Inputs
    from fairdesk.gui.state import StudyState


class AppState(QObject):
    message = Signal(str)
    """Text for the status bar."""

    def __init__(self, parent: QObject, language: str) -> None:
        super().__init__(parent)
        self.translator = self.translator_in(language)
        self.study: StudyState | None = None
        self.files_read: list[Path | None] = []
        """The files of new applicants and of later periods that this window has read."""

    def translator_in(self, language: str) -> Translator:
        """It words gaps and limits by the criterion of whichever remedies are on show, in the study's words."""
        return Translator(language, True, lambda: self.study.criterion if self.study else None).speaking(self._words)

    def _words(self) -> Vocabulary:
        return self.study.draft.vocabulary if self.study else Vocabulary(study_keys=False)

    def inputs(self, study_file: bool = True) -> "Inputs":
        """What no write from the window may replace."""
        from fairdesk.engine.base.files import Inputs

        if not self.study:
            return Inputs().including(*self.files_read)
        return self.study.inputs.including(*self.files_read, self.study.document.study_file if study_file else None)
