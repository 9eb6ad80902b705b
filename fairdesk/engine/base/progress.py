"""Progress and cancellation, for work that may run on another thread."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event
from typing import TypeVar

from fairdesk.engine.base.i18n import Message

Item = TypeVar("Item")


class CancelledError(Exception):
    """The user cancelled."""


Check = Callable[[], None]
"""Called between steps of long work. It raises `CancelledError` to cancel."""


@dataclass(frozen=True)
class Status:
    task: Message
    done: int = 0
    total: int = 0
    seconds_left: float | None = None


class Progress:
    def __init__(self, listener: Callable[[Status], None] = lambda status: None) -> None:
        self._listener = listener
        self._cancelled = Event()
        self._status: Status | None = None
        self._started = 0.0

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def begin(self, task: Message, total: int = 0) -> None:
        """Start a task of `total` equal steps, or of unknown length."""
        self._started = time.monotonic()
        self._report(Status(task, 0, total))

    def advance(self) -> None:
        if self._status is None or not self._status.total:
            return self.check()
        done = self._status.done + 1
        total = max(self._status.total, done)
        left = (time.monotonic() - self._started) / done * (total - done)
        return self._report(Status(self._status.task, done, total, left))

    def _report(self, status: Status) -> None:
        self.check()
        self._status = status
        self._listener(status)


@contextmanager
def ahead(work: Callable[[Progress], Iterable[Item]], progress: Progress) -> Iterator[Iterator[Item]]:
    """Start `work` now, on another thread. Its items, its progress and any error come in order, once asked for."""
    made = SimpleQueue[Item | Status]()
    own = Progress(made.put)

    def make() -> None:
        for item in work(own):
            made.put(item)

    def taken() -> Iterator[Item]:
        while not (job.done() and made.empty()):
            progress.check()
            with suppress(Empty):
                if isinstance(item := made.get(timeout=0.05), Status):
                    progress._report(item)
                else:
                    yield item
        job.result()

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(make)
        try:
            yield taken()
        finally:
            own.cancel()


CORES = os.cpu_count() or 1
