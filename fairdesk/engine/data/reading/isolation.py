"""Reading in a process of its own, for the libraries that hold the interpreter's lock or crash on a damaged file."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.connection import Connection

from fairdesk.engine.data.reading.grid import Grid
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.engine.progress import Progress

_POLL_SECONDS = 0.1


def read_apart(read: Callable[[], Grid], progress: Progress) -> Grid:
    """`read` must be picklable. The process ends as soon as the work is cancelled."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(read, sender), daemon=True)
    with receiver:
        with sender:
            process.start()
        try:
            while not receiver.poll(_POLL_SECONDS):
                progress.check()
            answer: Grid | Exception = receiver.recv()
        except (EOFError, OSError) as error:
            raise FairDeskError(say("read.crashed")) from error
        finally:
            process.kill()
            process.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(read: Callable[[], Grid], sender: Connection) -> None:
    try:
        sender.send(read())
    except Exception as error:
        sender.send(error)
