"""File reading and writing, with user-facing errors. Every file that FairDesk writes goes through `write_files`."""

import ctypes
import hashlib
import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import fsync
from os.path import realpath, relpath
from pathlib import Path

from fairdesk.engine.base.errors import FairDeskError
from fairdesk.engine.base.i18n import say

LOCK_SECONDS = 60
WINDOWS = sys.platform == "win32"
_PAUSES = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5)
_ACCESS_LIST = 4  # DACL_SECURITY_INFORMATION


@dataclass(frozen=True)
class Inputs:
    """What a write must not replace: files and Parquet folders by their path, and files known only by their SHA-256."""

    paths: tuple[Path, ...] = ()
    sha256s: tuple[str, ...] = ()

    def including(self, *paths: Path | None, sha256s: Iterable[str] = ()) -> "Inputs":
        return Inputs((*self.paths, *filter(None, paths)), (*self.sha256s, *sha256s))

    def check(self, *outputs: Path) -> None:
        """Refuse an output that is an input under any name, or that would be read as a part of a Parquet folder."""
        folders = [path for path in self.paths if os.path.isdir(path)]  # noqa: PTH112
        read = {_identity(path) for path in (*self.paths, *(part for f in folders for part in f.rglob("*.parquet")))}
        for output in outputs:
            with writing(output):
                if _identity(output) in read or (self.sha256s and sha256_of(output) in self.sha256s):
                    raise FairDeskError(say("file.is_input", file=str(output)))
                real = real_path(output)
                if real.suffix == ".parquet" and any(same_file(up, each) for up in real.parents for each in folders):
                    raise FairDeskError(say("file.in_input", file=str(output)))


NO_INPUTS = Inputs()


@contextmanager
def reading(path: Path, setting: str | None = None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FairDeskError(say("file.missing", file=str(path)), setting) from error
    except OSError as error:
        raise FairDeskError(
            say("file.unreadable", file=str(path), cause=error.strerror or str(error)), setting
        ) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FairDeskError(say("file.unwritable", file=str(path), cause=error.strerror or str(error))) from error


def write_file(path: Path, content: bytes, inputs: Inputs = NO_INPUTS) -> None:
    """Write one file, so that a failure or a crash leaves the earlier one whole. A pipe or device is not replaced."""
    with writing(path):
        if path.is_fifo() or path.is_char_device():
            path.write_bytes(content)
        else:
            write_files([(path, content)], inputs)


def write_files(steps: Iterable[tuple[Path, bytes | None]], inputs: Inputs, batch: str = "") -> None:
    """Write each file in turn, or remove it if its content is None: all of them, or none.

    Each is replaced in one step, so even a killed process leaves every file whole, as it was or as it is to be.
    A link is followed, and a file keeps its permissions. The temporary files are named `.fairdesk-{batch}*.part`.
    """
    steps = list(steps)
    inputs.check(*(path for path, _ in steps))
    drafts: list[Path] = []
    begun: list[tuple[Path, Path | None]] = []

    def draft_of(path: Path, content: bytes) -> Path:
        drafts.append(draft := path.parent / f".fairdesk-{batch}{uuid.uuid4().hex}.part")
        _write_draft(draft, content, path)
        return draft

    try:
        swaps = []
        for path, content in steps:
            with writing(path):
                real, old = real_path(path), None
                _check_writable(real)
                if len(steps) > 1 and real.exists():
                    _copy_permissions(real, old := draft_of(real, real.read_bytes()))
                swaps.append((path, real, old, None if content is None else draft_of(real, content)))
        for path, real, old, new in swaps:
            # Noted first, since Ctrl+C may come just after the step. A single file needs no undoing.
            begun += [(real, old)] if len(steps) > 1 else []
            with writing(path):
                _put(new, real)
    except BaseException:
        for real, old in reversed(begun):
            with suppress(OSError):
                _put(old, real)
        raise
    finally:
        for draft in drafts:
            with suppress(OSError):
                _put(None, draft)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other FairDesk processes from writing `path`. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    real = real_path(path)
    file = real.parent / f".fairdesk-{hashlib.sha256(os.fsencode(real.name.casefold())).hexdigest()[:8]}.lock"
    # Anyone who may write in the folder can take over the file that a killed process left.
    lock = FileLock(file, timeout=LOCK_SECONDS, mode=0o666)
    with writing(path):
        real.parent.stat()  # filelock would make a missing folder
        try:
            lock.acquire()
        except Timeout as error:
            raise FairDeskError(say("file.locked", file=str(path))) from error
    try:
        yield
    finally:
        # filelock starts again if the file that it has locked is gone. On Windows it removes the file itself.
        with suppress(OSError):
            file.unlink()
        lock.release()


def real_path(path: Path) -> Path:
    """The path with every link followed. Unlike `Path.resolve`, it leaves a loop of links to fail as an OSError."""
    return Path(realpath(path))


def same_file(one: Path, other: Path) -> bool:
    return _identity(one) == _identity(other)


def file_versions(paths: Iterable[Path]) -> list[tuple[Path, int, int, int]]:
    """A stamp that changes whenever one of the files does, or any file in one of the folders."""
    versions = []
    for path in paths:
        for file in (path, *sorted(path.rglob("*"))):
            with suppress(OSError):
                status = file.stat()
                versions.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return versions


def relative_path(path: Path | str, folder: Path) -> str:
    try:
        return Path(relpath(path, folder)).as_posix()
    except ValueError:  # on another Windows drive
        return Path(path).as_posix()


def _identity(path: Path) -> tuple[int, int] | Path:
    """A key that is the same for every name of a file. Some network drives give their files no number."""
    with suppress(OSError):
        if (status := real_path(path).stat()).st_ino:
            return status.st_dev, status.st_ino
    return real_path(path)


def sha256_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _check_writable(path: Path) -> None:
    """Fail on a read-only file, which renaming would replace like any other."""
    with suppress(FileNotFoundError):
        _patiently(lambda: path.open("r+b").close())


def _write_draft(draft: Path, content: bytes, earlier: Path) -> None:
    """Write a temporary file, which has the earlier file's owner and permissions before it has any content."""
    draft.touch(0o600 if earlier.exists() else 0o666)
    with draft.open("wb") as stream:
        if sys.platform != "win32":
            # Only an administrator may give a file away, but its group can be kept.
            with suppress(OSError):
                os.chown(draft, -1, earlier.stat().st_gid)
                os.chown(draft, earlier.stat().st_uid, -1)
        _copy_permissions(earlier, draft)
        stream.write(content)
        stream.flush()
        fsync(stream.fileno())


def _copy_permissions(source: Path, target: Path) -> None:
    """Copy the permissions and the dates. There may be no earlier file, and some drives keep no permissions."""
    with suppress(OSError):
        shutil.copystat(source, target)
        if WINDOWS:
            _copy_access_list(source, target)


def _copy_access_list(source: Path, target: Path) -> None:
    """Copy a Windows access list. `ReplaceFileW` would too, but only once the draft is full, and not in one step."""
    security, size = ctypes.WinDLL("advapi32"), ctypes.c_ulong()  # type: ignore[attr-defined, unused-ignore]
    security.GetFileSecurityW(str(source), _ACCESS_LIST, None, 0, ctypes.byref(size))
    descriptor = ctypes.create_string_buffer(size.value)
    if security.GetFileSecurityW(str(source), _ACCESS_LIST, descriptor, size, ctypes.byref(size)):
        security.SetFileSecurityW(str(target), _ACCESS_LIST, descriptor)


def _put(draft: Path | None, path: Path) -> None:
    _patiently(lambda: draft.replace(path) if draft else path.unlink(missing_ok=True))


def _patiently(step: Callable[[], object]) -> None:
    """Do a step, with retries on Windows, where a virus scanner or an indexer holds a new file for a moment."""
    for seconds in _PAUSES if WINDOWS else ():
        with suppress(PermissionError):
            step()
            return
        time.sleep(seconds)
    step()
