"""Exports results, saves, applies and deploys policies, and measures later periods."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from fairdesk.engine.analyses.analysis import RowTables
from fairdesk.engine.analyses.matched_pairs.conclusions import with_conclusions
from fairdesk.engine.analyses.registry import EXPORTS
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import FairDeskError, Message, Progress, Translator, say
from fairdesk.engine.base.files import write_file
from fairdesk.engine.base.manifest import EditedFilesError, Manifest, write_listed
from fairdesk.engine.deployment.decisions import Decisions, apply_policy, saved_policy
from fairdesk.engine.deployment.dialects import DIALECTS
from fairdesk.engine.deployment.explanation import Explanation
from fairdesk.engine.deployment.row_estimates import estimate_table, listed_sources
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.file import load_policy, policy_bytes
from fairdesk.engine.policies.models.store import wait_for
from fairdesk.engine.policies.saved import SavedPolicy
from fairdesk.engine.project.file import with_saved_changes
from fairdesk.engine.project.project import Period, Project
from fairdesk.engine.study.profile import load_profile
from fairdesk.export import FORMATS
from fairdesk.export.bundle import DRAWN, SINGLE_FILES, format_files, policy_files, project_figures, row_files
from fairdesk.export.csv_file import estimates_bytes, table_bytes
from fairdesk.export.deployment import SQL, package_of
from fairdesk.export.explanation import PAGE, explanation_files
from fairdesk.export.figures import png_bytes
from fairdesk.export.folder import Owner, file_name, write_folder
from fairdesk.gui import dialogs
from fairdesk.gui.app_state import AppState
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import commit_editing
from fairdesk.gui.worker import Job, Worker
from fairdesk.plots.chart import Chart
from fairdesk.session.after_run import with_comparison

Done = Callable[[Any], None]


class ExportController(QObject):
    """The window's exports, on their own worker so that they stop no run. `owner` is the parent of its dialogs."""

    _wanted = Signal(object, object)
    """The worker needs something done on the GUI thread: the work, and the future of its result."""

    def __init__(self, owner: QWidget, app: AppState) -> None:
        super().__init__(owner)
        self._owner, self._app, self.worker = owner, app, Worker(self)
        self._wanted.connect(self._do_here)

    def export(self, kind: str) -> None:
        """Ask where to export the results, and write them. `kind` is one format, `brief` or `all`."""
        app, tr = self._app, self._app.translator.tr
        if not (state := self._ready()) or not self._is_up_to_date(state):
            return
        project, rows = as_presented(state.project()), state.output.rows
        translator, single = Translator(project.study.language), kind in SINGLE_FILES
        if single:
            name = f"{state.file_stem}-" + (f"{tr('brief')}.pdf" if kind == "brief" else f"{tr('report')}.{kind}")
            target = dialogs.ask_to_save(self._owner, app.translator, tr("Export"), name)
        else:
            target = dialogs.ask_for_folder(self._owner, tr("Choose a folder for the results"))
        if not target:
            return
        document, inputs = state.document, app.inputs().including(state.document.path)
        owner = Owner(project.study, (document.path, document.study_file), state.exported)
        foreign = not single and not owner.owns(Manifest.read(target))
        question = tr(
            "{folder} holds the results of another study. Replace its tables, policies and figures?", folder=str(target)
        )
        if foreign and not dialogs.confirm(self._owner, question):
            return

        files: dict[str, bytes] = {}

        def write(progress: Progress, lose_edits: bool) -> list[Message]:
            if not files:
                progress.begin(say("task.exporting"))
                whole = replace(project, results=with_comparison(project, rows, progress))
                formats, draw = set(FORMATS) if kind == "all" else {kind}, partial(self._on_gui_thread, progress)
                is_brief = kind == "brief"
                figures = project_figures(project, translator, progress, is_brief, draw) if formats & DRAWN else []
                files.update(format_files(whole, translator, formats, figures, progress))
                files.update({} if single else policy_files(whole))
            progress.check()
            if single:
                write_file(target, files[SINGLE_FILES[kind]], inputs)
                return []
            return write_folder(target, files, inputs, owner, foreign, lose_edits=lose_edits)

        def written(left: list[Message]) -> None:
            state.exported += (project.study,)
            app.message.emit(exported := tr("Exported to {file}", file=str(target)))
            if left:
                dialogs.inform(self._owner, "\n\n".join([exported, *map(app.translator.render, left)]))

        self._write_folder(write, written)

    def save_rows(self, format: str) -> None:
        """Save an analysis's workbook of single applicants, which needs the rows of a run in this window."""
        translator, tr, analysis = self._app.translator, self._app.translator.tr, EXPORTS[format]
        if not (state := self._ready()) or not (results := presented(state)):
            return None
        if not (rows := state.output.rows) or not results.complete:
            return dialogs.inform(self._owner, tr("A project keeps no applicant's row. Run the study again first."))
        language = state.draft.get(("language",), "en")

        def save(found: RowTables) -> None:
            name, title = list(found.files)[-1], translator.render(say(f"export.{format}")).removesuffix("…")
            if not analysis.of(results):
                dialogs.inform(self._owner, translator.render(found.headline))
            else:
                self._save(state, title, name, lambda: row_files({name: found.files[name]})[name])

        return self._start(lambda _: analysis.row_tables(results, rows, Translator(language)), save)

    def read_conclusions(self) -> None:
        state, title = self._ready(), self._app.translator.tr("Open the workbook that the reviewers filled in")
        if state and (results := state.results) and (path := self._ask_to_open(title, "*.xlsx")):
            self._app.files_read.append(path)

            def counted(found: Results) -> None:
                if state.results is results:
                    state.set_output(replace(state.output, results=found))
                    state.update()

            self._start(lambda _: with_conclusions(results, path), counted)

    def save_estimates(self) -> None:
        """Save what `fairdesk estimate` writes, from the columns of the study's estimated race, or else its sex."""
        commit_editing()
        owner, translator, state = self._owner, self._app.translator, self._app.study
        if not state or not (data_profile := state.data_profile):
            return None
        draft, name = state.draft, f"{state.file_stem}-{translator.tr('estimates')}.csv"
        try:
            sources = listed_sources(draft.attributes, load_profile(draft.reading().profile))
        except FairDeskError as error:
            return dialogs.show_error(owner, translator, error)
        if not (path := dialogs.ask_to_save(owner, translator, translator.tr("Save the estimates"), name)):
            return None
        inputs = self._app.inputs().including(state.document.path)

        def write(progress: Progress) -> list[Message]:
            progress.begin(say("task.estimating"))
            found = estimate_table(data_profile.table, sources, draft.get(("data", "id")))
            write_file(path, estimates_bytes(found, path), inputs)
            return list(found.notes)

        saved = translator.tr("Saved {file}", file=str(path))
        return self._start(write, lambda x: dialogs.inform(owner, "\n\n".join([*map(translator.render, x), saved])))

    def save_policy(self, name: str) -> None:
        if (state := self._ready()) and (results := presented(state)):
            title, file = self._app.translator.tr("Save the policy"), file_name(name, ".fairpolicy")
            self._save(state, title, file, lambda: policy_bytes(saved_policy(results, name)))

    def _save(self, state: StudyState, title: str, name: str, content: Callable[[], bytes]) -> None:
        translator, inputs = self._app.translator, self._app.inputs().including(state.document.path)
        if path := dialogs.ask_to_save(self._owner, translator, title, name):
            saved = translator.tr("Saved {file}", file=str(path))
            self._start(lambda _: write_file(path, content(), inputs), lambda _: self._app.message.emit(saved))

    def save_plot(self, chart: Chart) -> None:
        translator, name = self._app.translator, file_name(chart.title.text(), ".png")
        if path := dialogs.ask_to_save(self._owner, translator, translator.tr("Save the plot"), name):
            try:
                write_file(path, png_bytes(chart.picture()), self._app.inputs())
            except FairDeskError as error:
                dialogs.show_error(self._owner, translator, error)

    def apply_candidate(self, name: str) -> None:
        if (state := self._ready()) and (results := presented(state)):
            self._apply(lambda: saved_policy(results, name))

    def deploy_candidate(self, name: str) -> None:
        if (state := self._ready()) and (results := presented(state)):
            self._deploy(lambda: saved_policy(results, name), state.document.path)

    def save_explanation(self, found: Explanation) -> None:
        owner, tr = self._owner, self._app.translator.tr
        if not (state := self._ready()) or not (folder := dialogs.ask_for_folder(owner, tr("Choose a folder"))):
            return
        question = tr("{folder} holds an applicant's page. Replace it?", folder=str(folder))
        if not (folder / PAGE).exists() or dialogs.confirm(owner, question):
            files, inputs = explanation_files(found, Translator(found.saved.language)), self._app.inputs()
            self._write_folder(
                lambda _, lose_edits: write_listed(folder, files, inputs.including(state.document.path), lose_edits),
                lambda _: self._app.message.emit(tr("Exported to {file}", file=str(folder))),
            )

    def deploy_saved(self) -> None:
        if path := self._ask_to_open(self._app.translator.tr("Open a saved policy"), "*.fairpolicy"):
            self._deploy(lambda: load_policy(path), path)

    def apply_saved(self, path: Path | None = None) -> None:
        if policy := path or self._ask_to_open(self._app.translator.tr("Open a saved policy"), "*.fairpolicy"):
            self._start(lambda _: load_policy(policy), lambda saved: self._apply(lambda: saved, policy))

    def measure_period(self) -> None:
        translator, second = self._app.translator, None
        if not (state := self._ready()) or not self._is_up_to_date(state):
            return
        project = as_presented(state.project())
        if not (path := self._ask_to_open(translator.tr("Open the new period's loan file"))):
            return
        if project.study.demographics:
            second = self._ask_to_open(translator.tr("Open the new period's demographics"))
        self._app.files_read += [path, second]

        def measured(period: Period) -> None:
            if state is self._app.study:
                state.add_period(period)

        self._start(lambda progress: measure_period(project, path, None, progress, second), measured)

    def _apply(self, policy: Callable[[], SavedPolicy], policy_file: Path | None = None) -> None:
        owner, translator = self._owner, self._app.translator
        if not (source := self._ask_to_open(translator.tr("Open the file of new applicants"))):
            return
        name = f"{source.name.partition('.')[0]}-{translator.tr('decisions')}.csv"
        if not (target := dialogs.ask_to_save(owner, translator, translator.tr("Save the decisions"), name)):
            return
        self._app.files_read.append(source)
        known = self._app.inputs().including(policy_file, self._app.study.document.path if self._app.study else None)

        def decide(progress: Progress) -> Decisions:
            saved = policy()
            inputs = known.including(sha256s=[saved.figures.sha256])
            inputs.check(target)
            decisions = apply_policy(saved, source, translator.speaking(), progress)
            write_file(target, table_bytes(decisions.sheet, target), inputs)
            return decisions

        def report(decisions: Decisions) -> None:
            saved = translator.tr("Saved {file}", file=str(target))
            dialogs.inform(owner, "\n\n".join([*map(translator.render, (decisions.headline, *decisions.notes)), saved]))

        self._start(decide, report)

    def _deploy(self, policy: Callable[[], SavedPolicy], source: Path | None) -> None:
        owner, translator, inputs = self._owner, self._app.translator, self._app.inputs().including(source)
        if not (folder := dialogs.ask_for_folder(owner, translator.tr("Choose a folder for the policy's files"))):
            return
        names = {each.title: name for name, each in DIALECTS.items()}
        if not (database := dialogs.ask_to_pick(owner, translator.tr("Which database will run the SQL?"), list(names))):
            return
        question = translator.tr("{folder} holds a deployed policy. Replace it?", folder=str(folder))
        if not (folder / SQL).exists() or dialogs.confirm(owner, question):
            self._write_folder(
                lambda _, lose_edits: package_of(policy(), translator.speaking(), names[database]).write(
                    folder, inputs, lose_edits
                ),
                lambda notes: dialogs.inform(owner, "\n\n".join(map(translator.render, notes))),
            )

    def _ask_to_open(self, title: str, patterns: str = dialogs.DATA_FILES) -> Path | None:
        return dialogs.ask_to_open(self._owner, self._app.translator, title, patterns)

    def _ready(self) -> StudyState | None:
        """The open study, if its results may be exported. Otherwise the user is told why not."""
        commit_editing()
        owner, state, tr = self._owner, self._app.study, self._app.translator.tr
        if not state or not state.results:
            return None
        if state.running:
            dialogs.inform(owner, tr("The study is still running. Wait for it, or cancel it to keep what is done."))
        elif state.stale == "settings":
            dialogs.inform(owner, tr("The settings have changed since these results. Run the study again first."))
        else:
            return state
        return None

    def _is_up_to_date(self, state: StudyState) -> bool:
        """Take in what `monitor` has saved in the project, or a report would lack its latest periods."""
        try:
            if (file := state.document.file) and file.changed():
                state.take_in(*with_saved_changes(state.project_to_save(), file), state.document.modified)
        except FairDeskError:
            question = self._app.translator.tr(
                "The project was changed by someone else, and this window lacks those changes. Go on without them?"
            )
            return dialogs.confirm(self._owner, question)
        return True

    def _on_gui_thread(self, progress: Progress, work: Callable[[], Any]) -> Any:
        """Widgets can be drawn only there. The worker asks for one at a time, so the window gets a turn after each."""
        self._wanted.emit(work, result := Future[Any]())
        return wait_for(result, progress)

    def _do_here(self, work: Callable[[], Any], result: Future[Any]) -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    def _write_folder(self, work: Callable[[Progress, bool], Any], done: Done) -> None:
        """Start `work`. If it would lose edited files, the user is asked, and it is then told that it may."""

        def failed(error: Exception) -> None:
            if not isinstance(error, EditedFilesError):
                return self._on_failed(error)
            self._app.message.emit("")
            question = self._app.translator.tr(
                "{folder} holds files that were changed after FairDesk wrote them, or that it did not write: "
                "{names:quoted}. Replace them, and lose what they hold?",
                **error.message.values,
            )
            if dialogs.confirm(self._owner, question):
                self.worker.start(Job(lambda progress, _: work(progress, True), done, self._on_failed))
            return None

        self._start(lambda progress: work(progress, False), done, failed)

    def _start(self, work: Callable[[Progress], Any], done: Done, failed: Done | None = None) -> None:
        tr = self._app.translator.tr
        if self.worker.busy:
            dialogs.inform(self._owner, tr("The last file is still being written. Try again in a moment."))
        else:
            self.worker.start(Job(lambda progress, _: work(progress), done, failed or self._on_failed))

    def _on_failed(self, error: Exception) -> None:
        self._app.message.emit("")
        dialogs.show_error(self._owner, self._app.translator, error)


def presented(state: StudyState) -> Results | None:
    return as_presented(state.project()).results


def as_presented(project: Project) -> Project:
    """The results under the study's present title, language and wording of reasons, which change no figure."""
    assert project.results
    study = project.results.study.presented_as(project.study)
    return replace(project, study=study, results=replace(project.results, study=study))
