"""Which files of a folder hold its Parquet table. A lakehouse table keeps files whose rows were since replaced."""

import json
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from fairdesk.engine.base import FairDeskError, say

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_DELTA_LOG = "_delta_log"
_LOGS = {f"{_DELTA_LOG}/*": "Delta", "metadata/*.metadata.json": "Iceberg", ".hoodie/*": "Hudi"}


def is_system_file(path: PurePosixPath | Path) -> bool:
    """Whether it is a file that macOS or Spark leaves beside the data: __MACOSX, _SUCCESS, checksums."""
    return any(part.startswith((".", "_")) and "=" not in part for part in path.parts)


def parquet_files(folder: Path) -> list[Path]:
    """The folder's Parquet files, in the order of their rows, relative to the folder."""
    found = (path.relative_to(folder) for path in folder.rglob("*.parquet") if path.is_file())
    files = sorted((path for path in found if not is_system_file(path)), key=Path.as_posix)
    if (current := _delta_files(folder)) is not None and current.issubset(files):
        return [path for path in files if path in current]
    # The folder may also be a part of such a table, or hold one.
    above = folder.absolute()
    while "=" in above.name or above.name == "data":
        above = above.parent
    holders = {folder / parent for path in files for parent in path.parents if "=" not in parent.name}
    for log, kind in _LOGS.items():
        if any(any(root.glob(log)) for root in (above, *holders)):
            raise FairDeskError(say("read.lakehouse", kind=kind), "file")
    return files


def partition_of(path: Path) -> dict[str, str]:
    """The partition columns in a Parquet file's path, such as `year=2024`."""
    pairs = (part.partition("=") for part in path.parent.parts if "=" in part)
    return {unquote(name): "" if value == _NO_PARTITION else unquote(value) for name, _, value in pairs}


def _delta_files(folder: Path) -> set[Path] | None:
    """A Delta table's current files. None unless its whole log is there, and those files read as plain Parquet."""
    commits = sorted((folder / _DELTA_LOG).glob("[0-9]" * 20 + ".json"))
    if not commits or int(commits[-1].stem) != len(commits) - 1:
        return None
    files: set[Path] = set()
    try:
        for commit in commits:
            actions = [json.loads(line) for line in commit.read_bytes().splitlines() if line.strip()]
            files -= {Path(unquote(action["remove"]["path"])) for action in actions if action.get("remove")}
            for action in actions:
                settings = (action.get("metaData") or {}).get("configuration") or {}
                if settings.get("delta.columnMapping.mode", "none") != "none":
                    return None
                if added := action.get("add"):
                    files.add(path := Path(unquote(added["path"])))
                    if added.get("deletionVector") or set(added.get("partitionValues") or ()) - set(partition_of(path)):
                        return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return files
