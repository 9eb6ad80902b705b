"""Reads the data file, runs the study and compares policies in the background, and updates the state."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from fairdesk.engine.analyses.drivers.decomposition import Drivers
from fairdesk.engine.audit.baselines import with_baseline
from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.audit.results import Results
from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.audit.what_if import with_what_ifs
from fairdesk.engine.base import CancelledError, FairDeskError, Progress
from fairdesk.engine.policies.models.cluster import runner_at
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.rule import SCENARIO, Policy
from fairdesk.engine.reading.loading import check_questions
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.proposal import policy_at
from fairdesk.engine.run import Run, run
from fairdesk.engine.stats.swap_sets import Comparison
from fairdesk.engine.study.schema import WhatIf, attribute_label
from fairdesk.gui.app_state import AppState
from fairdesk.gui.state import Dataset, RunOutput, StudyState
from fairdesk.gui.worker import Job, Publish, Worker
from fairdesk.session.after_run import compare_policies, trace
from fairdesk.session.classics import PAGES, as_classic
from fairdesk.session.data_profile import DataProfile, profile_data
from fairdesk.session.draft import Draft
from fairdesk.session.first_answers import with_first_answers
from fairdesk.session.new_file import read_new_file
from fairdesk.session.slider import Slider, reopened_slider, slider_for

SECONDS_BETWEEN_REDRAWS = 0.5


class RunController(QObject):
    started = Signal()
    faulted = Signal(object)
    """A job raised an unexpected error."""
    recognised = Signal(object)
    """A new file is an HmdaFile."""

    def __init__(self, state: StudyState, app: AppState) -> None:
        super().__init__(state)
        self._state, self._app, self._store, self._suggest = state, app, ModelStore(), False
        self.worker, self.comparer, self.previewer = Worker(self), Worker(self), Worker(self)
        self.model_reader = Worker(self)
        self.worker.changed.connect(self._on_worker)
        state.source_changed.connect(self.read)
        state.job_wanted.connect(self.comparer.start)

    def read(self, suggest: bool = False) -> None:
        """Read the file. With `suggest`, HMDA is recognised, or the protected columns become the attributes."""
        state, draft, known = self._state, self._state.draft, self._state.data_profile
        self._suggest |= suggest
        state.running, state.dataset = False, replace(state.dataset, loading=True)
        work = partial(read_new_file, draft, self._app.translator) if suggest else partial(profile_data, draft, known)
        self.worker.start(Job(lambda progress, _: work(progress), self._on_read, self._on_read_failed))

    def run(self, quietly: bool = False) -> None:
        """Start a run. A quiet one leaves the pages as they are until it has finished."""
        state, classic = self._state, self._state.classic
        state.edit(as_classic(state.draft, classic, state.focus.attribute))
        try:
            state.draft.study()
            state.draft.check_money()
        except FairDeskError as error:
            return state.fail(error)
        state.error, state.running, state.classic = None, True, ""
        earlier = Run(state.results, state.output.rows) if state.results else None
        work = partial(_run_job, state.draft, state.data_profile, self._store, earlier, state.cluster or None, quietly)
        self.worker.start(Job(work, partial(self._on_run, classic), self._on_failed, self._on_published))
        state.settings_changed.emit()
        if not quietly:
            self.started.emit()
        if classic:
            state.page_wanted.emit(PAGES[classic])
        return state.view_changed.emit()

    def run_classic(self, name: str) -> None:
        """Run one of the classic studies. A file that is still being read has its questions first."""
        self._state.classic = name
        return self._state.view_changed.emit() if self._suggest else self.run()

    def commit_cutoff(self, cutoff: float) -> None:
        """Set the cut-off and find the remedies again, since they start from it. No model is trained again."""
        if (slider := self._state.output.slider) and slider.setting:
            self._state.set(slider.setting, cutoff)
            self.run(quietly=True)

    def move_limit(self, limit: float) -> None:
        """Select the best of the policies that were found, for another limit. No setting changes."""
        if (results := self._state.results) and results.verdicts:
            self._state.select(limit=limit, policy=policy_at(results, limit) or results.base.name)

    def keep(self, number: str, what_if: WhatIf | None, done: Callable[[], object] = lambda: None) -> None:
        """Add a what-if to the study and its results, or remove one. The other policies stay as they are."""
        state = self._state
        results, rows, read = state.results, state.output.any_rows, state.data_profile
        if not (results and rows and read):
            return
        kept = {key: each for key, each in (results.study.what_if | {number: what_if}).items() if each}
        wanted = replace(results, study=results.study.model_copy(update={"what_if": kept}))

        def show(found: Results) -> None:
            if state.results is results:
                state.set_output(replace(state.output, results=found))
                state.set(("what_if", number), what_if and what_if.model_dump(exclude_defaults=True))
                state.select(policy=f"{SCENARIO}-{number}")
                done()

        work = lambda *_: with_baseline(with_what_ifs(wanted, ResultsBuilder(rows)), rows, read.table)  # noqa: E731
        self.worker.start(Job(work, show, self._on_failed))

    def trace(self, policy: Policy, done: Callable[[Drivers | None], None]) -> None:
        if rows := self._state.output.rows:
            self.comparer.start(Job(lambda *_: trace(rows, policy), done, self._on_failed))

    def compare(self, new: Policy, old: Policy, done: Callable[[Comparison], None]) -> None:
        if rows := self._state.output.rows:
            job = Job(lambda progress, _: compare_policies(rows, new, old, progress), done, self._on_failed)
            self.comparer.start(job)

    def shut_down(self) -> None:
        self.worker.discard()
        for worker in (self.comparer, self.previewer, self.model_reader, self.worker):
            worker.shut_down()

    def _on_read(self, data_profile: DataProfile | HmdaFile) -> None:
        if isinstance(data_profile, HmdaFile):
            return self.recognised.emit(data_profile)
        state, before, draft = self._state, self._state.data_profile, self._state.draft
        state.dataset = Dataset(data_profile)
        # A joined or derived column is suggested too, except during a run, whose study must not change.
        grown = before and not state.running and set(before.names()) < set(data_profile.names())
        if (self._suggest and not draft.attributes) or grown:
            known = [*(before.names() if before and grown else ()), *draft.labels]
            suggested = data_profile.protected_attributes(self._app.translator)
            earlier = before.protected_attributes(self._app.translator) if before and grown else []
            new = [each for each in suggested if attribute_label(each) not in known and each not in earlier]
            state.document = replace(state.document, draft=draft.set(("attribute",), draft.attributes + new))
        elif before and before.profile != data_profile.profile and not (state.running or state.results):
            old, suggested = (each.protected_attributes(self._app.translator) for each in (before, data_profile))
            # Attributes that were only suggested follow the jurisdiction.
            if draft.attributes == old:
                state.document = replace(state.document, draft=draft.set(("attribute",), suggested))
        if self._suggest and not state.running:
            state.document = replace(state.document, draft=with_first_answers(state.draft, data_profile))
        self._suggest = False
        self._restore_slider(data_profile)
        state.settings_changed.emit()
        return state.view_changed.emit()

    def _restore_slider(self, data_profile: DataProfile) -> None:
        state, results = self._state, self._state.results
        if not results or not results.complete or state.output.slider or state.stale or state.running:
            return

        def work(progress: Progress, _: Publish) -> Slider | None:
            with suppress(FairDeskError):
                return reopened_slider(results, data_profile.table, progress)
            return None

        def done(slider: Slider | None) -> None:
            if state.results is results:
                state.output = replace(state.output, slider=slider)
                state.settings_changed.emit()

        self.comparer.start(Job(work, done, self._on_failed))

    def _on_read_failed(self, error: Exception) -> None:
        state, last = self._state, self._state.data_profile
        same_file = last and last.reading.data.file == Path(state.draft.get(("data", "file")))
        state.dataset = Dataset(last if same_file else None, failed=True)
        self._on_failed(error)

    def _on_failed(self, error: Exception) -> None:
        if isinstance(error, FairDeskError):
            self._state.fail(error)
            if (error.setting or "").startswith("existing.reading"):
                self._state.page_wanted.emit("model")
        else:
            self.faulted.emit(error)

    def _on_published(self, value: DataProfile | Results) -> None:
        if isinstance(value, DataProfile):
            self._on_read(value)
        else:
            self._state.set_output(RunOutput(value))

    def _on_run(self, classic: str, output: RunOutput) -> None:
        state = self._state
        state.running = False
        # Only a project keeps results, so a sample or a study file that was just run has nothing unsaved.
        if state.document.path:
            state.document = replace(state.document, modified=True)
        state.set_output(output)
        if classic and (results := output.results) and results.remedies:
            shown = next(filter(None, map(results.tightest, CORRECTIONS)), results.default_policy)
            state.select(policy=shown, attribute=results.remedies.attribute, method=None)
        state.settings_changed.emit()

    def _on_worker(self) -> None:
        state = self._state
        if not self.worker.busy:
            state.dataset = replace(state.dataset, loading=False)
            if state.running:
                state.running = False
                state.end_preview()


def _run_job(
    draft: Draft,
    known: DataProfile | None,
    store: ModelStore,
    earlier: Run | None,
    cluster: str | None,
    quietly: bool,
    progress: Progress,
    publish: Publish,
) -> RunOutput:
    """Run the study, and publish any newly read table, then the results so far. A quiet run gives all or nothing."""
    study, data_profile = draft.study(), profile_data(draft, known, progress)
    if data_profile is not known:
        publish(data_profile)
    check_questions(study, data_profile.table)
    last = -SECONDS_BETWEEN_REDRAWS

    def so_far(builder: ResultsBuilder) -> None:
        nonlocal last
        if not quietly and time.monotonic() - last >= SECONDS_BETWEEN_REDRAWS:
            publish(builder.results())
            last = time.monotonic()

    with runner_at(cluster, progress) as runner:
        done, slider = run(study, data_profile.table, progress, store, runner, so_far, earlier), None
    with suppress(CancelledError):
        slider = slider_for(done.rows, done.results) if done.rows else None
    if quietly:
        progress.check()
    return RunOutput(done.results, done.rows, slider)
