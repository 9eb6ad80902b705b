from threading import Event

import pytest

from fairdesk.engine.base import CancelledError, Progress, say
from fairdesk.engine.base.progress import ahead


def test_work_that_runs_ahead_reports_only_once_it_is_asked_for():
    heard, made = [], Event()

    def work(own):
        own.begin(say("task.searching"), 2)
        for item in "ab":
            own.advance()
            yield item
        made.set()
        raise ArithmeticError

    with ahead(work, Progress(lambda status: heard.append(status.done))) as items:
        assert made.wait(30)
        assert not heard
        with pytest.raises(ArithmeticError):
            heard.extend(items)
    assert heard == [0, 1, "a", 2, "b"]


def test_cancelling_stops_the_work_that_runs_ahead():
    progress, stopped = Progress(), Event()

    def endless(own):
        try:
            while not Event().wait(0.01):
                own.check()
        finally:
            stopped.set()

    progress.cancel()
    with pytest.raises(CancelledError), ahead(endless, progress) as items:
        next(items)
    assert stopped.is_set()
