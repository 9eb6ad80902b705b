"""Opening, saving, closing and recovering the user's work."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox

from fairdesk.engine.bundled import sample_study
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.explore.draft import Draft
from fairdesk.engine.project import SUFFIX, Project, load_project, save_project
from fairdesk.engine.study import load_study, save_study
from fairdesk.engine.text import say
from fairdesk.gui import dialogs
from fairdesk.gui.state import StudyState

if TYPE_CHECKING:
    from fairdesk.gui.main_window import MainWindow


def commit_editing() -> None:
    """A field hands over its text as it loses the focus, which a shortcut or a menu does not take from it."""
    if field := QApplication.focusWidget():
        field.clearFocus()
        field.setFocus()


class ProjectController(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._kept: object = None

    def open(self, path: Path) -> None:
        """A project, a study, a saved policy to apply, or a data file to start a study from."""
        window, path, kind = self._window, path.absolute(), path.suffix.casefold()
        if kind == ".fairpolicy":
            return window.exports.apply_saved(path)
        try:
            if not path.exists():
                raise FairDeskError(say("file.missing", file=str(path)))
            project = load_project(path) if kind == SUFFIX else Project(load_study(path)) if kind == ".toml" else None
        except FairDeskError as error:
            return self._refuse(error)
        if not self.release():
            return None
        window.preferences.add_recent(path)
        if project:
            state = self._adopt(StudyState.of_project(window, project, path if kind == SUFFIX else None))
            # A file that was audited in parts may not fit in memory.
            return None if project.results and project.results.causes_skipped else state.read()
        french = {"language": "fr", "profile": "france"} if window.voice.language == "fr" else {}
        return self._adopt(StudyState(window, Draft({"data": {"file": str(path)}, **french}))).read(suggest=True)

    def open_sample(self, name: str) -> None:
        if self.release():
            study = load_study(sample_study(name)).model_copy(update={"language": self._window.voice.language})
            self._adopt(StudyState.of_project(self._window, Project(study), None)).run()

    def recover(self) -> None:
        """The settings and the comment. A project's results and periods come back from its file, as last saved."""
        window, kept = self._window, self._window.preferences.get("recovery")
        path = Path(kept["project"]) if kept["project"] else None
        try:
            project = load_project(path) if path else None
        except FairDeskError:
            project = path = None
        state = StudyState(window, Draft(kept["settings"]), path, project)
        state.comment, state.modified = kept["comment"], True
        self._adopt(state).read()

    def close(self) -> None:
        if self.release():
            self._window.adopt(None)

    def release(self) -> bool:
        """Whether the open work may be put away: it is saved, or the user lets it go."""
        window, buttons = self._window, QMessageBox.StandardButton
        commit_editing()
        if window.state and window.state.modified:
            question = window.voice.tr("Save this work as a project before closing it?")
            answer = dialogs.ask(
                window, question, buttons.Save | buttons.Discard | buttons.Cancel, window.voice.tr("Don't save")
            )
            if answer != buttons.Discard and not (answer == buttons.Save and self.save()):
                return False
        if window.state:
            window.state.view_changed.disconnect(self._keep)
            window.preferences.put("recovery", None)
        return True

    def save(self, anew: bool = False) -> bool:
        window, state = self._window, self._window.state
        assert state
        commit_editing()
        try:
            project = state.project()
        except FairDeskError as error:
            state.fail(error)
            return False
        path = None if anew else state.path
        if not (path := path or self._ask(window.voice.tr("Save the project"), SUFFIX)):
            return False
        try:
            save_project(project, path)
        except FairDeskError as error:
            self._refuse(error)
            return False
        state.path, state.modified = path, False
        state.view_changed.emit()
        self._saved(path)
        return True

    def save_study(self) -> None:
        window, state = self._window, self._window.state
        assert state
        commit_editing()
        try:
            study = state.draft.study()
        except FairDeskError as error:
            return state.fail(error)
        if path := self._ask(window.voice.tr("Save the study file"), ".toml"):
            try:
                save_study(study, path)
            except FairDeskError as error:
                return self._refuse(error)
            self._saved(path)
        return None

    def _ask(self, title: str, suffix: str) -> Path | None:
        state = self._window.state
        assert state
        return dialogs.ask_to_save(self._window, self._window.voice, title, state.stem + suffix)

    def _saved(self, path: Path) -> None:
        self._window.preferences.add_recent(path)
        if self._window.view:
            self._window.view.status.show_message(self._window.voice.tr("Saved {file}", file=str(path)))

    def _refuse(self, error: FairDeskError) -> None:
        dialogs.inform(self._window, self._window.voice.word(error.message), warning=True)

    def _adopt(self, state: StudyState) -> StudyState:
        self._window.adopt(state)
        state.view_changed.connect(self._keep)
        return state

    def _keep(self) -> None:
        """Unsaved settings are written to the preferences as they change, and taken out again on a clean close."""
        state, kept = self._window.state, None
        if state and state.modified:
            path = state.path and str(state.path)
            kept = {"settings": state.draft.settings, "comment": state.comment, "project": path}
        if kept != self._kept:
            self._kept = kept
            self._window.preferences.put("recovery", kept)
