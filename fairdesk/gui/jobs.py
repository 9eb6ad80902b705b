"""What the worker does for the workspace. Each function gives the work, to be run on the worker's thread."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from fairdesk.engine.audit.results_builder import ResultsBuilder
from fairdesk.engine.data.reading import check_questions
from fairdesk.engine.models.cluster import runner_at
from fairdesk.engine.models.store import ModelStore
from fairdesk.engine.progress import CancelledError, Progress
from fairdesk.engine.results import Results
from fairdesk.engine.run import run
from fairdesk.engine.session.data_profile import DataProfile, profile_data
from fairdesk.engine.session.draft import Draft
from fairdesk.engine.session.slider import Slider, slider_for
from fairdesk.gui.worker import Publish

SECONDS_BETWEEN_REDRAWS = 0.5


@dataclass(frozen=True)
class Outcome:
    results: Results
    ledger: ResultsBuilder
    slider: Slider | None


def reading_job(draft: Draft, known: DataProfile | None) -> Callable[[Progress, Publish], DataProfile]:
    return lambda progress, _: profile_data(draft, known, progress)


def running_job(
    draft: Draft, known: DataProfile | None, store: ModelStore, cluster: str | None, publishing: bool
) -> Callable[[Progress, Publish], Outcome]:
    """Publishes the table if it had to be read, and then the results as they grow.

    A run that is not `publishing` hands over nothing if it is cancelled, so that the last whole results stay.
    """

    def work(progress: Progress, publish: Publish) -> Outcome:
        study, data_profile = draft.study(), profile_data(draft, known, progress)
        if data_profile is not known:
            publish(data_profile)
        check_questions(study, data_profile.table)
        last = -SECONDS_BETWEEN_REDRAWS

        def so_far(ledger: ResultsBuilder) -> None:
            nonlocal last
            if publishing and time.monotonic() - last >= SECONDS_BETWEEN_REDRAWS:
                publish(ledger.results())
                last = time.monotonic()

        with runner_at(cluster, progress) as runner:
            done, slider = run(study, data_profile.table, progress, store, runner, so_far), None
        with suppress(CancelledError):
            slider = slider_for(done.ledger, done.results)
        if not publishing:
            progress.check()
        return Outcome(done.results, done.ledger, slider)

    return work
