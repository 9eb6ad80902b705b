"""Runs a reader in a subprocess, for the libraries that hold the GIL or crash on a damaged file."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.connection import Connection

from fairdesk.engine.base import FairDeskError, Progress, say
from fairdesk.engine.reading.raw_table import RawTable

_POLL_SECONDS = 0.1


def read_in_subprocess(read: Callable[[], RawTable], progress: Progress) -> RawTable:
    """The result of `read`, which must be picklable. Cancelling kills the process."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send_result, args=(read, sender), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            while not receiver.poll(_POLL_SECONDS):
                progress.check()
            result: RawTable | Exception = receiver.recv()
        except (EOFError, OSError) as error:
            raise FairDeskError(say("read.crashed")) from error
        finally:
            process.kill()
            process.join()
    if isinstance(result, Exception):
        raise result
    return result


def _send_result(read: Callable[[], RawTable], sender: Connection) -> None:
    try:
        sender.send(read())
    except Exception as error:
        sender.send(error)
