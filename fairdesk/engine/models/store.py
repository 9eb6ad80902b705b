"""The only source of models. A model is kept under its rows and its spec, and so is never trained twice."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Protocol

from fairdesk.engine.models.inputs import Input
from fairdesk.engine.models.model import CORES, Model, Predictions
from fairdesk.engine.models.training import Spec, TrainingRows, fit
from fairdesk.engine.progress import Progress

MODELS_KEPT = 1000


@dataclass(frozen=True)
class Order:
    """A model to be trained."""

    inputs: tuple[Input, ...]
    rows: TrainingRows
    spec: Spec


class Runner(Protocol):
    """Where the fits of one run take place."""

    def share(self, rows: TrainingRows) -> Any:
        """Put the rows where the fits can read them, and return their handle."""

    def submit(self, rows: Any, spec: Spec) -> Future[str]: ...

    def cancel(self) -> None:
        """Stop every fit, and release the runner."""


class ThreadRunner:
    def __init__(self, threads: int = CORES) -> None:
        self._pool = ThreadPoolExecutor(threads, "fit")
        self._stop = Progress()

    def share(self, rows: TrainingRows) -> TrainingRows:
        return rows

    def submit(self, rows: TrainingRows, spec: Spec) -> Future[str]:
        return self._pool.submit(fit, rows, spec, self._stop.check)

    def cancel(self) -> None:
        self._stop.cancel()
        self._pool.shutdown(cancel_futures=True)


class ModelStore:
    """Lasts from one run to the next. Gain, loss, limit and criterion are in no key."""

    def __init__(self) -> None:
        self._texts: dict[tuple[str, str], str] = {}
        self.predictions = Predictions()
        self.fits = 0

    def models(self, orders: Iterable[Order], runner: Runner, progress: Progress) -> Iterator[Model]:
        """Start every fit now, and give the models in their order as they finish."""
        shared: dict[str, Any] = {}
        pending: list[tuple[tuple[Input, ...], tuple[str, str], str | Future[str]]] = []
        for order in orders:
            key = order.rows.digest, repr(order.spec)
            if key not in self._texts and order.rows.digest not in shared:
                shared[order.rows.digest] = runner.share(order.rows)
            pending.append((order.inputs, key, self._texts.get(key) or runner.submit(shared[key[0]], order.spec)))
        return (Model(inputs, self._collect(key, text, progress)) for inputs, key, text in pending)

    def _collect(self, key: tuple[str, str], text: str | Future[str], progress: Progress) -> str:
        if not isinstance(text, str):
            while not wait([text], timeout=0.05).done:
                progress.check()
            self.fits += 1
            text = self._texts[key] = text.result()
            if len(self._texts) > MODELS_KEPT:
                del self._texts[next(iter(self._texts))]
        progress.advance()
        return text
