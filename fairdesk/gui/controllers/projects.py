"""Opens, saves, closes and recovers projects and studies."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from fairdesk.engine.analyses.redlining.records import setting_of
from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.base.files import same_file, write_file
from fairdesk.engine.project.file import SUFFIX, ConflictError, ProjectFile, holds_work, save_project
from fairdesk.engine.project.private_values import privacy_notes
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.hmda.layouts import ALL_LENDERS
from fairdesk.engine.study import Study, load_study, study_text
from fairdesk.engine.study.file import sample_study
from fairdesk.gui import dialogs
from fairdesk.gui.app_state import AppState
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.preferences import Preferences
from fairdesk.gui.state import Document, StudyState, choice_of
from fairdesk.gui.widgets.basic import commit_editing
from fairdesk.session.classics import SAMPLES, as_classic
from fairdesk.session.draft import Draft

T = TypeVar("T")


class ProjectController(QObject):
    """The window's opening and saving. `owner` is the parent of its dialogs."""

    replaced = Signal(object)
    """Gives the RunController of the study that is now open, or None."""

    def __init__(self, owner: QWidget, app: AppState) -> None:
        super().__init__(owner)
        self._owner, self._app, self._preferences = owner, app, Preferences()
        self._runs: RunController | None = None
        self._recovery: object = None

    def open_together(self, *paths: Path) -> None:
        """Open the first file. A market, its tracts and its shapes go with the register, or an open HMDA study."""
        keys, state = {x: None if x.suffix == ".toml" else setting_of(x) for x in paths}, self._app.study
        first = min(paths, key=lambda x: (bool(keys[x]), keys[x] != "market", x.stat().st_size if keys[x] else 0))
        question = self._app.translator.tr("Add {file} to the open study, to test for redlining?", file=first.name)
        is_hmda = state and state.draft.get(("data", "hmda")) and Path(state.draft.get(("data", "file"))) != first
        adds = keys[first] and is_hmda and dialogs.confirm(self._owner, question)
        files = {key: str(path.absolute()) for path, key in keys.items() if key and (adds or path != first)}
        if not (adds and state and self._runs):
            return self.open(first, files)
        state.set(("redlining",), state.draft.get(("redlining",), {}) | files)
        return self._runs.run()

    def open(self, path: Path, redlining: dict[str, str] | None = None) -> None:
        """Open a project, a study, or a data file to start a study from."""
        path, kind, translator = path.absolute(), path.suffix.casefold(), self._app.translator
        try:
            if not path.exists():
                raise FairDeskError(say("file.missing", file=str(path)))
            file = ProjectFile.read(path) if kind == SUFFIX else None
            project = file.project() if file else Project(load_study(path)) if kind == ".toml" else None
        except FairDeskError as error:
            return dialogs.show_error(self._owner, translator, error)
        if not self.confirm_close():
            return None
        if file and file.changed():
            # The work that was just closed was saved in it.
            file = ProjectFile.read(path)
            project = file.project()
        self._preferences.add_recent(path)
        if project:
            runs = self._load(replace(_document(project, file), study_file=None if file else path), project)
            for note in privacy_notes(project):
                dialogs.inform(self._owner, translator.render(note), warning=True)
            # A file that was audited in chunks may not fit in memory.
            return None if project.results and project.results.provenance.chunked else runs.read()
        french = {"language": "fr", "profile": "france"} if translator.language == "fr" else {}
        runs = self._load(Document(Draft({"data": {"file": str(path)}, **french}).set(("redlining",), redlining)))
        # Later, since the examination replaces the controller that is signalling.
        runs.recognised.connect(lambda hmda: QTimer.singleShot(0, runs, lambda: self._examine(hmda, runs)))
        return runs.read(suggest=True)

    def _examine(self, hmda: HmdaFile, runs: RunController) -> None:
        """Run the standard examination. If there can be none, the file opens as any other."""
        translator, lenders, lender = self._app.translator, hmda.lenders, None
        if len(lenders) > 1:
            tr = translator.tr
            choices = {tr("{value}  ({rows:row|rows})", value=lei, rows=rows): lei for lei, rows in lenders}
            count = len(lenders)
            question = tr("This HMDA file holds {count:lender|lenders}. Which one is to be examined?", count=count)
            if not (picked := dialogs.ask_to_pick(self._owner, question, [*choices, tr("All of them together")])):
                return runs.read()
            lender = choices.get(picked, ALL_LENDERS)
        try:
            study = hmda.study(lender, translator.language)
        except FairDeskError as error:
            dialogs.show_error(self._owner, translator, error)
            return runs.read()
        redlining = self._app.study and self._app.study.draft.get(("redlining",))
        return self._load(Document(Draft.of(study).set(("redlining",), redlining))).run()

    def open_sample(self, name: str, classic: str = "") -> None:
        if self.confirm_close():
            study = load_study(sample_study(name)).model_copy(update={"language": self._app.translator.language})
            self._load(Document(as_classic(Draft.of(study), classic))).run_classic(classic)

    def start_classic(self, browse: Callable[[], object], name: str, on_sample: bool) -> None:
        """On its sample, or else on the open file, which is asked for if there is none."""
        if on_sample:
            return self.open_sample(SAMPLES[name], name)
        if not self._runs:
            browse()
        return self._runs.run_classic(name) if self._runs else None

    def recover(self) -> None:
        """Restore the unsaved settings and comment. Results and periods come from the project as last saved."""
        kept = self._preferences.get("recovery")
        path, draft = kept["project"] and Path(kept["project"]), Draft(kept["settings"])
        try:
            file = ProjectFile.read(path) if path else None
            project = file.project() if file else None
        except FairDeskError:
            file = project = None
        document = _document(project, file) if project else Document(draft)
        self._load(replace(document, draft=draft, comment=kept["comment"], modified=True), project).read()

    def close(self) -> None:
        if self.confirm_close():
            self._unload()
            self.replaced.emit(None)

    def confirm_close(self) -> bool:
        """Offer to save unsaved work. False if the user cancels, or saving fails."""
        state, tr, buttons = self._app.study, self._app.translator.tr, QMessageBox.StandardButton
        commit_editing()
        if state and state.document.modified:
            question = tr("Save this work as a project before closing it?")
            choices = buttons.Save | buttons.Discard | buttons.Cancel
            answer = dialogs.ask(self._owner, question, choices, tr("Don't save"))
            if answer != buttons.Discard and not (answer == buttons.Save and self.save()):
                return False
        if state:
            state.view_changed.disconnect(self._autosave)
            self._preferences.put("recovery", None)
        return True

    def save(self, save_as: bool = False) -> bool:
        state, title = self._app.study, self._app.translator.tr("Save the project")
        assert state

        def write(project: Project, path: Path) -> None:
            state.take_in(*save_project(project, path, state.document.file, self._app.inputs()), modified=False)

        return bool(self._save(state.project_to_save, write, title, SUFFIX, None if save_as else state.document.path))

    def save_study(self) -> None:
        state, title = self._app.study, self._app.translator.tr("Save the study file")
        assert state

        def write(study: Study, path: Path) -> None:
            write_file(path, study_text(study, path.parent).encode(), self._app.inputs(study_file=False))

        self._save(lambda: state.draft.study(), write, title, ".toml", None)

    def _save(
        self, make: Callable[[], T], write: Callable[[T, Path], object], title: str, suffix: str, path: Path | None
    ) -> Path | None:
        """Asks for the path if there is none, and returns it once the file is written."""
        state, translator = self._app.study, self._app.translator
        assert state
        commit_editing()
        try:
            content = make()
        except FairDeskError as error:
            state.fail(error)
            return None
        if path := path or self._ask_for_path(state, title, suffix):
            try:
                write(content, path)
            except ConflictError as error:
                buttons = QMessageBox.StandardButton
                answer = dialogs.ask(self._owner, translator.render(error.message), buttons.Save | buttons.Cancel)
                return self._save(make, write, title, suffix, None) if answer == buttons.Save else None
            except FairDeskError as error:
                dialogs.show_error(self._owner, translator, error)
                return None
            self._preferences.add_recent(path)
            self._app.message.emit(translator.tr("Saved {file}", file=str(path)))
        return path

    def _ask_for_path(self, state: StudyState, title: str, suffix: str) -> Path | None:
        """Ask where to save. The file dialog asks before it replaces a file, but cannot say what a project holds."""
        translator, own = self._app.translator, state.document.path
        path = dialogs.ask_to_save(self._owner, translator, title, state.file_stem + suffix)
        with suppress(FairDeskError):
            if path and not (own and same_file(own, path)) and holds_work(path):
                question = translator.tr(
                    "{file} holds later periods, a chosen policy or comments, which would be lost. Replace it?",
                    file=path.name,
                )
                return path if dialogs.confirm(self._owner, question) else None
        return path

    def _unload(self) -> None:
        if self._app.study and self._runs:
            self._runs.shut_down()
            self._app.study.deleteLater()
        self._app.study = self._runs = None

    def _load(self, document: Document, project: Project | None = None) -> RunController:
        self._unload()
        state = self._app.study = StudyState(self, document, project.results if project else None)
        self._runs = RunController(state, self._app)
        self.replaced.emit(self._runs)
        state.view_changed.connect(self._autosave)
        return self._runs

    def _autosave(self) -> None:
        """Keep unsaved settings in the preferences, for recovery after a crash."""
        kept = None
        if self._app.study and (document := self._app.study.document).modified:
            path = document.path and str(document.path)
            kept = {"settings": document.draft.settings, "comment": document.comment, "project": path}
        if kept != self._recovery:
            self._recovery = kept
            self._preferences.put("recovery", kept)


def _document(project: Project, file: ProjectFile | None) -> Document:
    draft, comment = Draft.of(project.study), project.comments.get("decision", "")
    return Document(draft, file, choice_of(project), project.limit, comment, project.periods)
