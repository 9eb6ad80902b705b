"""File reading and writing, with user-facing errors."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import fsync
from os.path import relpath
from pathlib import Path

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say


@contextmanager
def reading(path: Path, setting: str | None = None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FairDeskError(say("file.missing", file=str(path)), setting) from error
    except OSError as error:
        raise FairDeskError(say("file.unreadable", file=str(path), cause=_cause(error)), setting) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FairDeskError(say("file.unwritable", file=str(path), cause=_cause(error))) from error


def check_not_an_input(output: Path, *inputs: Path) -> None:
    if any(output.resolve() == each.resolve() for each in inputs):
        raise FairDeskError(say("file.is_input", file=str(output)))


def write_file(path: Path, content: bytes) -> None:
    """Write atomically: a failure or a crash leaves the earlier file whole."""
    draft = path.parent / f".fairdesk-{uuid.uuid4().hex}.part"
    with writing(path):
        try:
            with draft.open("wb") as stream:
                stream.write(content)
                stream.flush()
                fsync(stream.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def relative_path(path: Path | str, folder: Path) -> str:
    try:
        return Path(relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive
        return Path(path).as_posix()


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
