"""The only source of models: a cache keyed by training rows and spec."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from fairdesk.engine.base import CORES, Progress
from fairdesk.engine.policies.models.applicants import Predictions
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.training import ModelSpec, TrainingRows, fit
from fairdesk.engine.policies.models.tree_model import TreeModel

MODELS_KEPT = 1000
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class TrainingJob:
    inputs: tuple[Input, ...]
    rows: TrainingRows
    spec: ModelSpec


class Runner(Protocol):
    """Executes a run's fits, and the counting of a large file's chunks."""

    def share(self, rows: TrainingRows) -> Any:
        """Put the rows where the fits can read them, and return their handle."""

    def submit(self, rows: Any, spec: ModelSpec) -> Future[str]: ...

    def call(self, work: Callable[[], Answer]) -> Future[Answer]:
        """Short work, which carries its own data and is not interrupted."""

    def cancel(self) -> None:
        """Stop every fit, and release the runner."""


class ThreadRunner:
    def __init__(self, threads: int = CORES) -> None:
        self._pool = ThreadPoolExecutor(threads, "fit")
        self._stop = Progress()

    def share(self, rows: TrainingRows) -> TrainingRows:
        return rows

    def submit(self, rows: TrainingRows, spec: ModelSpec) -> Future[str]:
        return self._pool.submit(fit, rows, spec, self._stop.check)

    def call(self, work: Callable[[], Answer]) -> Future[Answer]:
        return self._pool.submit(work)

    def cancel(self) -> None:
        self._stop.cancel()
        self._pool.shutdown(cancel_futures=True)


def wait_for(future: Future[Answer], progress: Progress, seconds: float = math.inf) -> Answer:
    """The future's result, unless the user cancels first."""
    deadline = time.monotonic() + seconds
    while not wait([future], timeout=0.05).done:
        progress.check()
        if time.monotonic() > deadline:
            raise TimeoutError
    return future.result()


class ModelStore:
    """Shared across runs. Gain, loss, limit and criterion are not part of the key."""

    def __init__(self) -> None:
        self._texts: dict[tuple[str, str], str] = {}
        self.predictions = Predictions()
        self.fits = 0

    def models(self, jobs: Iterable[TrainingJob], runner: Runner, progress: Progress) -> Iterator[Model]:
        """Start every fit now, and give the models in their order as they finish."""
        shared: dict[str, Any] = {}
        pending: list[tuple[tuple[Input, ...], tuple[str, str], str | Future[str]]] = []
        for job in jobs:
            key = job.rows.digest, repr(job.spec)
            if key not in self._texts and job.rows.digest not in shared:
                shared[job.rows.digest] = runner.share(job.rows)
            pending.append((job.inputs, key, self._texts.get(key) or runner.submit(shared[key[0]], job.spec)))
        return (TreeModel(inputs, self._collect(key, text, progress)) for inputs, key, text in pending)

    def _collect(self, key: tuple[str, str], text: str | Future[str], progress: Progress) -> str:
        if not isinstance(text, str):
            text = self._texts[key] = wait_for(text, progress)
            self.fits += 1
            if len(self._texts) > MODELS_KEPT:
                self._texts.pop(list(self._texts)[0], None)  # noqa: RUF015 - another thread may be adding
        progress.advance()
        return text
