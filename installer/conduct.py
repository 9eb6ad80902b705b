"""What a program did beyond its own work, read from strace's record of it."""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

# A file for each thread keeps every call on one line, and -y names the folder that a relative path starts from.
STRACE = ["-ff", "-qq", "-y", "--seccomp-bpf", "-e", "trace=%file,socket", "-e", "signal=none"]

_CALL = re.compile(r"(\w+)\((.*)\) += (-?\d+)")
_PATH = re.compile(r'(?:<((?:[^>\\]|\\.)*)>, )?"((?:[^"\\]|\\.)*)"')
_CHANGES = re.compile(r"(creat|mkdir|mknod|rename|unlink|rmdir|truncate|f?chmod|[fl]?chown|utime|l?setxattr)\w*")
_FOR_WRITING = re.compile(r"\bO_(WRONLY|RDWR|CREAT|TRUNC)\b")


@dataclass
class Conduct:
    """`network` holds every attempt at a socket that is not the machine's own kind. The paths are of successes."""

    network: list[str] = field(default_factory=list)
    written: set[PurePosixPath] = field(default_factory=set)
    read: set[PurePosixPath] = field(default_factory=set)
    started: list[str] = field(default_factory=list)


def read_traces(folder: Path, working_folder: str) -> Conduct:
    lines = (line for trace in folder.iterdir() for line in trace.read_text("ascii").splitlines())
    return conduct_of(lines, working_folder)


def conduct_of(lines: Iterable[str], working_folder: str) -> Conduct:
    conduct = Conduct()
    for line in lines:
        if line.startswith("socket(") and not line.startswith("socket(AF_UNIX"):
            conduct.network.append(line)
        if not (call := _CALL.match(line)) or int(call[3]) < 0:
            continue
        name, arguments = call[1], call[2]
        paths = list(_paths(arguments, working_folder))
        if name == "execve":
            conduct.started.append(arguments)
        elif name.startswith("open"):
            (conduct.written if _FOR_WRITING.search(_PATH.sub("", arguments)) else conduct.read).update(paths)
        elif name.startswith(("link", "symlink")):
            conduct.written.add(paths[-1])
        elif _CHANGES.fullmatch(name):
            conduct.written.update(paths)
    return conduct


def within(paths: Iterable[PurePosixPath], folders: Iterable[str | Path]) -> set[PurePosixPath]:
    return {path for folder in folders for path in paths if path.is_relative_to(folder)}


def _paths(arguments: str, working_folder: str) -> Iterator[PurePosixPath]:
    for folder, name in _PATH.findall(arguments):
        path = PurePosixPath(_unescaped(folder) or working_folder, _unescaped(name))
        yield PurePosixPath(posixpath.normpath(path))


def _unescaped(text: str) -> str:
    """strace writes a string as C would, which Python reads as bytes."""
    return os.fsdecode(ast.literal_eval(f'b"{text}"'))
