"""Runs jobs on a background thread, one at a time. A new job supersedes the old one."""

import gc
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from fairdesk.engine.base import CancelledError, Progress

Publish = Callable[[Any], None]


@dataclass(frozen=True)
class Job:
    """A piece of background work. `work` runs in the background; the callbacks run on the GUI thread."""

    work: Callable[[Progress, Publish], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    published: Publish = lambda _: None


class _Thread(QThread):
    status = Signal(object)
    published = Signal(object)

    def __init__(self, job: Job, parent: QObject) -> None:
        super().__init__(parent)
        self.job, self.progress = job, Progress(self.status.emit)
        self.superseded = False
        self.outcome: tuple[Callable[[Any], None], Any] | None = None

    def run(self) -> None:
        try:
            self.outcome = self.job.done, self.job.work(self.progress, self.published.emit)
        except CancelledError:
            pass
        except Exception as error:
            self.outcome = self.job.failed, error


class Worker(QObject):
    status = Signal(object)
    changed = Signal()
    """It has become busy, or idle."""
    _running = 0

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: _Thread | None = None
        self._next: Job | None = None
        # The GUI thread waits this long for the GIL at each call from Qt into Python.
        sys.setswitchinterval(0.0002)
        # Python collects garbage on whichever thread happens to allocate, and a Qt object freed off the main thread
        # crashes the process. So while a job runs, the collecting is done from here.
        self._collector = QTimer(self, interval=1000)
        self._collector.timeout.connect(lambda: gc.collect(1))

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, job: Job) -> None:
        if self._thread:
            self.discard()
            self._next = job
            return
        self._thread = _Thread(job, self)
        self._thread.status.connect(self._on_status)
        self._thread.published.connect(self._on_published)
        self._thread.finished.connect(self._on_finished)
        Worker._running += 1
        gc.disable()
        self._collector.start()
        self._thread.start()
        self.changed.emit()

    def cancel(self) -> None:
        """Ask the job to stop. It may still return a partial result."""
        self._next = None
        if self._thread:
            self._thread.progress.cancel()

    def discard(self) -> None:
        """Cancel the job and ignore its result."""
        self.cancel()
        if self._thread:
            self._thread.superseded = True

    def shut_down(self) -> None:
        """Stop and wait: Qt aborts if a thread outlives the window."""
        self.discard()
        if self._thread:
            self._thread.wait()
            self._on_finished()

    def _on_status(self, status: object) -> None:
        if self._thread and not self._thread.superseded:
            self.status.emit(status)

    def _on_published(self, value: object) -> None:
        if self._thread and not self._thread.superseded:
            self._thread.job.published(value)

    def _on_finished(self) -> None:
        if (thread := self._thread) is None:
            return
        thread.wait()
        thread.deleteLater()
        self._thread, job, self._next = None, self._next, None
        self._collector.stop()
        Worker._running -= 1
        if not Worker._running:
            gc.enable()
        if job:
            self.start(job)
        try:
            if thread.outcome and not thread.superseded:
                thread.outcome[0](thread.outcome[1])
        finally:
            self.changed.emit()
