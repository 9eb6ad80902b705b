"""What the worker does for the workspace. Each function gives the work, to be run on the worker's thread."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from fairdesk.engine.data.reading import check_questions
from fairdesk.engine.explore.draft import Draft
from fairdesk.engine.explore.inventory import Inventory, take_inventory
from fairdesk.engine.explore.slider import Slider, slider_for
from fairdesk.engine.judge.ledger import Ledger
from fairdesk.engine.models.cluster import runner_at
from fairdesk.engine.models.store import ModelStore
from fairdesk.engine.progress import CancelledError, Progress
from fairdesk.engine.results import Results
from fairdesk.engine.run import run
from fairdesk.gui.worker import Publish

SECONDS_BETWEEN_REDRAWS = 0.5


@dataclass(frozen=True)
class Outcome:
    results: Results
    ledger: Ledger
    slider: Slider | None


def reading_job(draft: Draft, known: Inventory | None) -> Callable[[Progress, Publish], Inventory]:
    return lambda progress, _: take_inventory(draft, known, progress)


def running_job(
    draft: Draft, known: Inventory | None, store: ModelStore, cluster: str | None, publishing: bool
) -> Callable[[Progress, Publish], Outcome]:
    """Publishes the table if it had to be read, and then the results as they grow.

    A run that is not `publishing` hands over nothing if it is cancelled, so that the last whole results stay.
    """

    def work(progress: Progress, publish: Publish) -> Outcome:
        study, inventory = draft.study(), take_inventory(draft, known, progress)
        if inventory is not known:
            publish(inventory)
        check_questions(study, inventory.table)
        last = -SECONDS_BETWEEN_REDRAWS

        def so_far(ledger: Ledger) -> None:
            nonlocal last
            if publishing and time.monotonic() - last >= SECONDS_BETWEEN_REDRAWS:
                publish(ledger.results())
                last = time.monotonic()

        with runner_at(cluster, progress) as runner:
            done, slider = run(study, inventory.table, progress, store, runner, so_far), None
        with suppress(CancelledError):
            slider = slider_for(done.ledger, done.results)
        if not publishing:
            progress.check()
        return Outcome(done.results, done.ledger, slider)

    return work
