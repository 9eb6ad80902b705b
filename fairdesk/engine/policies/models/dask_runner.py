"""Fits and counts on a Dask cluster."""

import asyncio
import logging
import re
import sys
import time
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from threading import Event, Thread
from typing import Any
from uuid import uuid4

import dask.config
import distributed

from fairdesk.engine.base import CancelledError, FairDeskError, Progress, say
from fairdesk.engine.policies.models.store import Answer, wait_for
from fairdesk.engine.policies.models.training import ModelSpec, TrainingRows, TrainingSet, fit

SECONDS_TO_ANSWER = 4
SECONDS_WITHOUT_WORKERS = 60.0
MUST_MATCH = ("fairdesk", "lightgbm")
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:\[[0-9a-f:.]+\]|[\w.-]+):(\d{1,5})/?", re.IGNORECASE)

# Closing a client that is trying to reconnect logs a traceback, above the message that says the cluster has stopped.
logging.getLogger("distributed.client").addFilter(
    lambda record: not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)
)


class DaskRunner:
    """The rows go as tasks and are not scattered: the scheduler can then make them again if their workers all die,
    and it drops them as soon as the connection ends, however it ends.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._shared: dict[str, Any] = {}
        self._waiting: dict[Any, Future[Any]] = {}
        self._stopped = Event()
        Thread(target=self._watch, name="cluster", daemon=True).start()

    def share(self, rows: TrainingRows) -> tuple[Any, ...]:
        """The two sweeps differ only in `side`, so their examples are sent once for both."""
        parts = [each and self._sent(each.digest, partial(_identity, each)) for each in (rows.fit, rows.tune)]
        assemble = partial(partial, TrainingRows, categorical=rows.categorical, side=rows.side)
        return *parts, self._sent(rows.digest, assemble)

    def submit(self, rows: tuple[Any, ...], spec: ModelSpec) -> Future[str]:
        return self._as_future(self._task("fit", partial(_fit, spec), *rows))

    def call(self, work: Callable[[], Answer]) -> Future[Answer]:
        return self._as_future(self._task("count", work))

    def cancel(self) -> None:
        if not self._stopped.is_set():
            self._stopped.set()
            _close(self._client)

    def _sent(self, digest: str, make: Callable[[], Any]) -> Any:
        if digest not in self._shared:
            self._shared[digest] = self._task("rows", make)
        return self._shared[digest]

    def _task(self, name: str, work: Callable[..., Any], *arguments: Any) -> Any:
        if self._client.status != "running":
            raise self._error("cluster.lost")
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
            return self._client.submit(work, *arguments, key=f"fairdesk-{name}-{uuid4().hex}")

    def _as_future(self, task: Any) -> Future[Any]:
        future = self._waiting[task] = Future()
        task.add_done_callback(self._settle)
        return future

    def _settle(self, task: Any) -> None:
        try:
            answer = task.result()
        except (futures.CancelledError, distributed.KilledWorker, OSError):
            self._fail(task, self._error("cluster.lost"))
        except Exception as error:
            self._fail(task, error)
        else:
            if future := self._waiting.pop(task, None):
                future.set_result(answer)

    def _fail(self, task: Any, error: Exception) -> None:
        if future := self._waiting.pop(task, None):
            future.set_exception(error)

    def _watch(self) -> None:
        """Dask itself would wait for ever for a worker."""
        worker_seen = time.monotonic()
        while not self._stopped.wait(SECONDS_WITHOUT_WORKERS / 20):
            with suppress(Exception):
                if self._client.sync(self._client.scheduler.ncores, callback_timeout=SECONDS_TO_ANSWER):
                    worker_seen = time.monotonic()
            if time.monotonic() - worker_seen > SECONDS_WITHOUT_WORKERS:
                for task in list(self._waiting):
                    self._fail(task, self._error("cluster.lost"))

    def _error(self, key: str) -> FairDeskError:
        return FairDeskError(say(key, address=self._address))


def connect(address: str, progress: Progress) -> DaskRunner:
    if not (written := _ADDRESS.fullmatch(address)) or not 0 < int(written[1]) < 2**16:
        raise FairDeskError(say("cluster.address", address=address))
    connecting = _in_thread(partial(_client, address))
    try:
        client = _answer(connecting, SECONDS_TO_ANSWER + 1, address, progress)
        _answer(_in_thread(partial(_check, client, address)), 5 * SECONDS_TO_ANSWER, address, progress)
    except BaseException:
        connecting.add_done_callback(lambda done: None if done.exception() else _close(done.result()))
        raise
    return DaskRunner(client, address)


def _in_thread(work: Callable[[], Any]) -> Future[Any]:
    """On a thread that nothing need wait for: Dask has no time limit on a port that accepts and says nothing."""
    future: Future[Any] = Future()

    def attempt() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=attempt, name="connect", daemon=True).start()
    return future


def _answer(future: Future[Any], seconds: float, address: str, progress: Progress) -> Any:
    try:
        return wait_for(future, progress, seconds)
    except (CancelledError, FairDeskError):
        raise
    # Whatever else listens at a mistaken address can make Dask fail in any way.
    except Exception as error:
        raise FairDeskError(say("cluster.silent", address=address)) from error


def _client(address: str) -> Any:
    where = address.rstrip("/").lower()
    return distributed.Client(where, timeout=SECONDS_TO_ANSWER, set_as_default=False, name="FairDesk")  # type: ignore[no-untyped-call]


def _check(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=SECONDS_TO_ANSWER)
    except OSError as error:
        raise FairDeskError(say("cluster.no_workers", address=address)) from error
    for package in MUST_MATCH:
        # A worker that is dying does not answer, and is no reason to stop.
        found = client.run(version, package, on_error="return").values()
        if any(each != version(package) and not isinstance(each, OSError) for each in found):
            raise FairDeskError(say("cluster.versions", address=address, package=package, version=version(package)))


def _close(client: Any) -> None:
    with suppress(OSError):
        client.close(timeout=0.5)


def _identity(examples: TrainingSet) -> TrainingSet:
    return examples


def _fit(spec: ModelSpec, training: TrainingSet, tuning: TrainingSet | None, rows: Callable[..., TrainingRows]) -> str:
    worker: Any = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def check() -> None:
        if task.state == "cancelled":
            raise CancelledError

    return fit(rows(training, tuning), spec, check)
