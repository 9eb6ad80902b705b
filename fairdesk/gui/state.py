"""The open study: its settings, its table, its results and what is selected. Every widget reads from here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.explore.draft import Draft, Key
from fairdesk.engine.explore.inventory import Inventory
from fairdesk.engine.explore.slider import Slider
from fairdesk.engine.explore.staleness import Staleness, staleness
from fairdesk.engine.judge.ledger import Ledger
from fairdesk.engine.models.store import ModelStore
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.project import Period, Project
from fairdesk.engine.results import Results
from fairdesk.engine.study import study_settings
from fairdesk.engine.text import ENGLISH
from fairdesk.gui.controllers.runs import Outcome, reading_job, running_job
from fairdesk.gui.worker import Job, Worker
from fairdesk.plots.chart import Focus


class StudyState(QObject):
    """`results` are the last run's. `shown` are the same, but for the moment that the cut-off is being moved.

    `unread` says that the last try to read the file failed. `cluster` is never stored, so that no file can send rows.
    """

    settings_changed = Signal()
    """The draft, the table or the error."""
    view_changed = Signal()
    """The results, the selection or the choice."""
    run_started = Signal()
    faulted = Signal(object)

    def __init__(self, parent: QObject, draft: Draft, path: Path | None = None, project: Project | None = None) -> None:
        super().__init__(parent)
        self.draft, self.path = draft, path
        self.worker, self.comparer = Worker(self), Worker(self)
        self.inventory: Inventory | None = None
        self.error: FairDeskError | None = None
        self.ledger: Ledger | None = None
        self.slider: Slider | None = None
        self.results: Results | None = project.results if project else None
        self.shown = self.results
        self.focus = Focus("", "")
        self.comment = project.comments.get("decision", "") if project else ""
        self.periods: tuple[Period, ...] = project.periods if project else ()
        self.period: str | None = None
        self.modified = False
        self.running = self.reading = self.unread = False
        self.cluster = ""
        self._choice: Policy | None = None
        self.limit = project.limit if project else None
        self._picked = False
        self._store = ModelStore()
        self.voice, self._suggesting = ENGLISH, False
        if project and project.results:
            self._choice = project.results.candidates[project.chosen].policy if project.chosen else None
            self._show(project.results)
        self.worker.changed.connect(self._on_worker)

    @classmethod
    def of_project(cls, parent: QObject, project: Project, path: Path | None) -> "StudyState":
        return cls(parent, Draft(study_settings(project.study)), path, project)

    @property
    def chosen(self) -> str | None:
        """The officer's policy, as long as the results hold that very policy."""
        held = self._choice and self.results and self.results.candidates.get(self._choice.name)
        return held.name if held and held.policy == self._choice else None

    @property
    def lost_choice(self) -> str | None:
        """The policy that the officer chose, if a later run no longer holds it."""
        return self._choice.name if self._choice and not self.chosen and not self.running else None

    @property
    def stem(self) -> str:
        """What to name a file after."""
        return self.path.stem if self.path else Path(self.draft.get(("data", "file"))).name.partition(".")[0]

    @property
    def stale(self) -> Staleness | None:
        return staleness(self.results, self.draft, self.inventory) if self.results else None

    def project(self) -> Project:
        """Raises FairDeskError if a setting is so far from finished that it cannot be written down."""
        comments = {"decision": self.comment} if self.comment else {}
        return Project(self.draft.as_written(), self.results, self.chosen, comments, self.periods, self.limit)

    def exported(self) -> Project:
        """The results under the study's present title and language, which change no figure."""
        project = self.project()
        assert project.results
        study = project.results.study.model_copy(
            update={"title": project.study.title, "language": project.study.language}
        )
        return replace(project, study=study, results=replace(project.results, study=study))

    def set(self, key: Key, value: Any) -> None:
        """What can never be right, such as a word for a number, is refused at once."""
        self.edit(self.draft.set(key, value))
        try:
            self.draft.as_written()
        except FairDeskError as error:
            if value and f"{error.setting}.".startswith(".".join(map(str, key)) + "."):
                self.fail(error)

    def edit(self, draft: Draft) -> None:
        if draft == self.draft:
            return
        rereading = draft.reading_settings() != self.draft.reading_settings()
        self.draft, self.modified, self.error = draft, True, None
        if rereading:
            self.read()
        self.settings_changed.emit()
        self.view_changed.emit()

    def fail(self, error: Exception) -> None:
        if isinstance(error, FairDeskError):
            self.error, self.shown = error, self.results
            self.select()
            self.settings_changed.emit()
        else:
            self.faulted.emit(error)

    def read(self, suggest: bool = False) -> None:
        """With `suggest`, the columns that the profile protects become the attributes."""
        self._suggesting, self.running, self.reading = suggest or self._suggesting, False, True
        self.worker.start(Job(reading_job(self.draft, self.inventory), self._on_read, self._on_unread))

    def run(self, quietly: bool = False) -> None:
        """A quiet run leaves the pages as they are until it has finished."""
        try:
            self.draft.study()
        except FairDeskError as error:
            return self.fail(error)
        self.error, self.running = None, True
        work = running_job(self.draft, self.inventory, self._store, self.cluster or None, publishing=not quietly)
        self.worker.start(Job(work, self._on_run, self.fail, self._on_published))
        self.settings_changed.emit()
        if not quietly:
            self.run_started.emit()
        return self.view_changed.emit()

    def select(self, **changes: Any) -> None:
        """Change what the pages look at, by the fields of Focus."""
        self._picked = self._picked or "policy" in changes
        self.focus = replace(self.focus, **changes)
        if self.results and self.shown is not self.results and changes.keys() & {"policy", "segment"}:
            self.shown = self.results
        if self.shown:
            self._settle_focus(self.shown)
        self.view_changed.emit()

    def choose(self, policy: str | None) -> None:
        self._choice = self.results.candidates[policy].policy if self.results and policy else None
        self.modified, self.limit = True, None
        self.view_changed.emit()

    def amend(self, **changes: Any) -> None:
        """Change the `comment`, the `periods`, or the label of the `period` that is looked at."""
        for name, value in changes.items():
            setattr(self, name, value)
        self.modified = True
        self.view_changed.emit()

    def preview_cutoff(self, cutoff: float) -> None:
        if self.slider:
            self.shown, policy = self.slider.at(cutoff, self.focus.segment)
            self.focus, self._picked = replace(self.focus, policy=policy), True
            self.view_changed.emit()

    def settle_cutoff(self, cutoff: float) -> None:
        """The remedies start from the cut-off, so they are found again. No model is trained again."""
        if self.slider and self.slider.setting:
            self.set(self.slider.setting, cutoff)
            self.run(quietly=True)

    def move_limit(self, old: float, new: float) -> None:
        limits = {new if limit == old else limit for limit in self.draft.get(("repair", "limits"), ())}
        self.set(("repair", "limits"), sorted(limits, reverse=True))
        self.run(quietly=True)

    def shut_down(self) -> None:
        self.worker.discard()
        self.comparer.shut_down()
        self.worker.shut_down()

    def _on_read(self, inventory: Inventory) -> None:
        before, self.inventory, self.reading, self.unread = self.inventory, inventory, False, False
        # So does a column that is joined or derived later. One that a run finds must not change the study under it.
        grown = before and not self.running and set(before.names()) < set(inventory.names())
        if (self._suggesting and not self.draft.attributes) or grown:
            known = [*(before.names() if before and grown else ()), *self.draft.labels]
            new = [each for each in inventory.protected_attributes(self.voice) if each["column"] not in known]
            self.draft = self.draft.set(("attribute",), self.draft.attributes + new)
        self._suggesting = False
        self.settings_changed.emit()
        self.view_changed.emit()

    def _on_unread(self, error: Exception) -> None:
        self.reading, self.unread = False, True
        if self.inventory and self.inventory.reading.data.file != Path(self.draft.get(("data", "file"))):
            self.inventory = None
        self.fail(error)

    def _on_published(self, value: Inventory | Results) -> None:
        if isinstance(value, Inventory):
            self._on_read(value)
        else:
            self.ledger = self.slider = None
            self._show(value)

    def _on_run(self, outcome: Outcome) -> None:
        self.ledger, self.slider, self.running = outcome.ledger, outcome.slider, False
        # A sample or a study file that was only run can be run again, and is nothing to ask about saving.
        self.modified = self.modified or self.path is not None
        self._show(outcome.results)
        self.settings_changed.emit()

    def _on_worker(self) -> None:
        self.reading = self.reading and self.worker.busy
        if self.running and not self.worker.busy:
            self.running, self.shown = False, self.results
            self.select()
            self.settings_changed.emit()

    def _show(self, results: Results) -> None:
        self.results = self.shown = results
        if not self._picked or (results.complete and self.focus.policy not in results.candidates):
            self.focus = replace(self.focus, policy=self.chosen or results.audited.name)
        self._settle_focus(results)
        self.view_changed.emit()

    def _settle_focus(self, results: Results) -> None:
        focus, first = self.focus, results.remedies.attribute if results.remedies else next(iter(results.attributes))
        self.focus = replace(
            focus,
            policy=focus.policy if focus.policy in results.candidates else results.audited.name,
            attribute=focus.attribute if focus.attribute in results.attributes else first,
            segment=focus.segment if focus.segment in results.segments else None,
        )
