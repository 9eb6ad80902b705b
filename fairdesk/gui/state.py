"""The state of the open study: frozen values, and signals that they were replaced. It starts no job."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from fairdesk.engine.analyses.matched_pairs.conclusions import with_earlier_conclusions
from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import FairDeskError
from fairdesk.engine.base.files import Inputs
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.project.file import ProjectFile
from fairdesk.engine.project.project import Period, Project
from fairdesk.engine.report.grid import attributes_in_order
from fairdesk.engine.report.proposal import verdict_at
from fairdesk.engine.study import Study
from fairdesk.engine.study.file import files_read
from fairdesk.session.data_profile import DataProfile, Staleness, staleness
from fairdesk.session.draft import Draft, Key
from fairdesk.session.slider import Slider

MOST_UNDONE = 100


@dataclass(frozen=True)
class Document:
    """The user's own work, and the project file that keeps it. `study_file` is the one that it was opened from."""

    draft: Draft
    file: ProjectFile | None = None
    choice: Policy | None = None
    limit: float | None = None
    comment: str = ""
    periods: tuple[Period, ...] = ()
    modified: bool = False
    study_file: Path | None = None

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None


@dataclass(frozen=True)
class Dataset:
    """The data file as last read. `failed` is about the last try to read it."""

    data_profile: DataProfile | None = None
    loading: bool = False
    failed: bool = False


@dataclass(frozen=True)
class RunOutput:
    """The last run. Only one that ended in this window has the applicants' rows, in `rows` and `slider`."""

    results: Results | None = None
    rows: StudyRows | None = None
    slider: Slider | None = None

    @property
    def any_rows(self) -> StudyRows | None:
        """Those of the run, or those that were prepared again for a saved project."""
        return self.rows or (self.slider.rows if self.slider else None)


@dataclass(frozen=True)
class Selection:
    """What the pages show. `preview` stands in for the results while the cut-off is dragged."""

    focus: Focus
    policy_picked: bool = False
    period: str | None = None
    preview: Results | None = None


class StudyState(QObject):
    settings_changed = Signal()
    """The draft, the dataset or the error."""
    view_changed = Signal()
    """The results, the selection or the document."""
    source_changed = Signal()
    """The data file has to be read again."""
    page_wanted = Signal(str)
    setting_wanted = Signal(str)
    """The key of a setting to lead to, such as `existing.controls`."""
    job_wanted = Signal(object)
    """A panel has a `Job` to be done in the background."""

    def __init__(self, parent: QObject, document: Document, results: Results | None) -> None:
        super().__init__(parent)
        self.document, self.dataset, self.output = document, Dataset(), RunOutput()
        self.selection = Selection(Focus("", "", limit=document.limit))
        self.error: FairDeskError | None = None
        self.running = False
        self.classic = ""
        """The classic study that the next run is to be, once the questions are answered."""
        self.places: dict[str, int] = {}
        """Which of the draft's attributes, and which of its tests, the forms show."""
        # Never stored, so that no file can send rows to a cluster.
        self.cluster = ""
        self.exported: tuple[Study, ...] = ()
        """The settings of each export to a folder, by which the study knows that folder for its own."""
        self.undoable: list[Draft] = []
        self.redoable: list[Draft] = []
        self._last_complete: Results | None = None
        self._last_with_choice: Results | None = None
        if results:
            self.set_output(RunOutput(results))

    @property
    def draft(self) -> Draft:
        return self.document.draft

    @property
    def data_profile(self) -> DataProfile | None:
        return self.dataset.data_profile

    @property
    def results(self) -> Results | None:
        return self.output.results

    @property
    def shown(self) -> Results | None:
        return self.selection.preview or self.results

    @property
    def criterion(self) -> str | None:
        return self.results.remedies.criterion if self.results and self.results.remedies else None

    @property
    def focus(self) -> Focus:
        return self.selection.focus

    @property
    def chosen(self) -> str | None:
        """The name of the chosen policy, if the results still hold it unchanged."""
        return self._chosen_in(self.results)

    @property
    def inputs(self) -> Inputs:
        """The files that the study reads, even while its settings are incomplete."""
        results, periods = self.results, self.document.periods
        known = Project(results.study, results, periods=periods).inputs if results else Inputs()
        return known.including(*files_read(self.draft.settings))

    @property
    def file_stem(self) -> str:
        path = self.document.path
        return path.stem if path else Path(self.draft.get(("data", "file"))).name.partition(".")[0]

    @property
    def stale(self) -> Staleness | None:
        return staleness(self.results, self.draft, self.data_profile) if self.results else None

    def project(self) -> Project:
        """The open study as a project. Raises FairDeskError if a setting is too incomplete to be saved."""
        document = self.document
        comments = {"decision": document.comment} if document.comment else {}
        return Project(self.draft.as_written(), self.results, self.chosen, comments, document.periods, document.limit)

    def project_to_save(self) -> Project:
        """The project, with earlier results for partial ones during a run, or if only those hold the chosen policy."""
        project, now = self.project(), self.results
        if not now or now.complete:
            return project
        first = (self._last_complete or now) if self.running else now
        results = next(filter(self._chosen_in, (first, now, self._last_complete, self._last_with_choice)), first)
        return replace(project, results=results, chosen=self._chosen_in(results))

    def set(self, key: Key, value: Any) -> None:
        """Change one setting. A value of the wrong type is reported at once."""
        self.edit(self.draft.set(key, value))
        try:
            self.draft.as_written()
        except FairDeskError as error:
            if value and f"{error.setting}.".startswith(".".join(map(str, key)) + "."):
                self.fail(error)

    def edit(self, draft: Draft) -> None:
        if self.draft != draft:
            self.undoable, self.redoable = [*self.undoable[1 - MOST_UNDONE :], self.draft], []
            self._put(draft)

    def undo(self) -> None:
        if self.undoable:
            self.redoable.append(self.draft)
            self._put(self.undoable.pop())

    def redo(self) -> None:
        if self.redoable:
            self.undoable.append(self.draft)
            self._put(self.redoable.pop())

    def _put(self, draft: Draft) -> None:
        old = self.draft
        self.document, self.error = replace(self.document, draft=draft, modified=True), None
        if draft.reading_settings() != old.reading_settings():
            self.source_changed.emit()
        self.settings_changed.emit()
        self.view_changed.emit()

    def fail(self, error: FairDeskError) -> None:
        self.error = error
        self.end_preview()

    def clear_error(self) -> None:
        self.error = None
        self.settings_changed.emit()

    def update(self, modified: bool = True, **changes: Any) -> None:
        """Change fields of the Document, other than the draft."""
        self.document = replace(self.document, modified=modified, **changes)
        self.view_changed.emit()

    def take_in(self, merged: Project, file: ProjectFile, modified: bool) -> None:
        """Take the periods, and any other choice and limit, that came of a merge with the project's file."""
        if merged.chosen != self.project_to_save().chosen:
            self.document = replace(self.document, choice=choice_of(merged))
        self.update(modified, file=file, limit=merged.limit, periods=merged.periods)

    def choose(self, policy: str | None) -> None:
        """Choose a policy, or none. One that meets the limit on show is held to that limit."""
        found = self.results.candidates[policy] if self.results and policy else None
        verdict = self.results and verdict_at(self.results, self.focus.limit)
        limit = verdict.limit if verdict else None
        held = found and found.tune and limit is not None and found.tune.meets(limit)
        self.update(choice=found.policy if found else None, limit=limit if held else None)

    def select(self, **changes: Any) -> None:
        """Change fields of the Focus. A name that the results lack gives way to a default."""
        old, focus = self.selection, replace(self.focus, **changes)
        preview = None if changes.keys() & {"policy", "segment"} else old.preview
        if results := preview or self.results:
            policy = focus.policy if focus.policy in results.candidates else results.audited.name
            attribute = focus.attribute if focus.attribute in results.attributes else _first_attribute(results)
            segment = focus.segment if focus.segment in results.segments else None
            focus = replace(focus, policy=policy, attribute=attribute, segment=segment)
        self._select(focus=focus, preview=preview, policy_picked=old.policy_picked or "policy" in changes)

    def select_period(self, label: str | None) -> None:
        self._select(period=label)

    def add_period(self, period: Period) -> None:
        assert self.results
        self.selection = replace(self.selection, period=period.label)
        self.update(periods=Project(self.results.study, periods=self.document.periods).with_period(period).periods)
        self.page_wanted.emit("periods")

    def preview_cutoff(self, cutoff: float) -> None:
        if slider := self.output.slider:
            preview, policy = slider.at(cutoff, self.focus.segment)
            self._select(focus=replace(self.focus, policy=policy), preview=preview, policy_picked=True)

    def end_preview(self) -> None:
        self.selection = replace(self.selection, preview=None)
        self.select()
        self.settings_changed.emit()

    def set_output(self, output: RunOutput) -> None:
        if self.chosen:
            self._last_with_choice = self.results
        assert output.results
        results, focus = with_earlier_conclusions(output.results, self._last_complete), self.focus
        self.output = replace(output, results=results)
        if results.complete:
            self._last_complete, self._last_with_choice = results, None
        if not self.selection.policy_picked or (results.complete and focus.policy not in results.candidates):
            focus = replace(focus, policy=self.chosen or results.audited.name)
        self.selection = replace(self.selection, focus=focus, preview=None)
        self.select()

    def _chosen_in(self, results: Results | None) -> str | None:
        choice = self.document.choice
        found = choice and results and results.candidates.get(choice.name)
        return found.name if found and found.policy == choice else None

    def _select(self, **changes: Any) -> None:
        self.selection = replace(self.selection, **changes)
        self.view_changed.emit()


def _first_attribute(results: Results) -> str:
    """The attribute of the verdict."""
    return attributes_in_order(results, findings_of(results))[0]


def choice_of(project: Project) -> Policy | None:
    return project.results.candidates[project.chosen].policy if project.results and project.chosen else None
