"""Chooses the runner. Dask is an optional extra, so it is imported only on use."""

from collections.abc import Iterator
from contextlib import contextmanager

from fairdesk.engine.base import FairDeskError, Progress, say
from fairdesk.engine.policies.models.store import Runner, ThreadRunner


@contextmanager
def runner_at(address: str | None, progress: Progress | None = None) -> Iterator[Runner]:
    """A runner for one run: on the Dask cluster at `address`, or on this machine's threads if there is none."""
    runner = ThreadRunner() if address is None else _connected(address.strip(), progress or Progress())
    try:
        yield runner
    finally:
        runner.cancel()


def _connected(address: str, progress: Progress) -> Runner:
    progress.begin(say("task.connecting"))
    try:
        from fairdesk.engine.policies.models.dask_runner import connect
    except ModuleNotFoundError as error:
        raise FairDeskError(say("cluster.not_installed")) from error
    return connect(address, progress)
