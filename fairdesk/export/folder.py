"""Writing a set of files into the user's folder: all of them, or none."""

import re
import shutil
import tempfile
import unicodedata
from collections.abc import Collection, Container, Mapping
from contextlib import suppress
from pathlib import Path

from fairdesk.engine.files import check_not_an_input, writing

MANIFEST = ".fairdesk-files"
LONGEST_NAME = 80


def file_name(stem: str, suffix: str, taken: Container[str] = ()) -> str:
    """A file name that is safe on every system and not in `taken` (lower-case names)."""
    plain = re.sub(r"[^\w.+-]+|\.{2,}", "_", unicodedata.normalize("NFC", stem).replace("×", "x"))
    plain = plain.strip("._")[:LONGEST_NAME] or "_"
    name, copy = f"{plain}{suffix}", 1
    while name.casefold() in taken:
        copy += 1
        name = f"{plain}-{copy}{suffix}"
    return name


def check_folder(folder: Path) -> None:
    """Fail now, rather than after a long run, if `folder` could not be written. Nothing is left behind."""
    with writing(folder):
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        Path(tempfile.mkdtemp(prefix=".fairdesk-", dir=nearest)).rmdir()


def write_folder(folder: Path, files: Mapping[str, bytes], keep: Collection[Path] = ()) -> None:
    """Write `files`, keyed by relative path. If one fails, the folder is restored.

    Stale figures and policies of an earlier export are removed. The user's files in `keep` are never overwritten.
    """
    for name in files:
        check_not_an_input(folder / name, *keep)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=".fairdesk-", dir=folder))
    listed = _read_manifest(folder)
    renewed = {name.partition("/")[0] for name in files if "/" in name} | (
        {"policies"} if "choices.csv" in files else set()
    )
    outdated = [name for name in listed if name.partition("/")[0] in renewed and name not in files]
    listing = sorted({*listed, *(name for name in files if "/" in name)} - set(outdated))
    contents: dict[str, bytes | None] = {**dict.fromkeys(outdated), **files, MANIFEST: "\n".join(listing).encode()}
    moves: list[tuple[Path, Path]] = []
    try:
        for place, (name, content) in enumerate(contents.items()):
            if content is not None:
                with writing(folder / name):
                    (stage / f"new{place}").write_bytes(content)
        for place, (name, content) in enumerate(contents.items()):
            with writing(target := folder / name):
                target.parent.mkdir(exist_ok=True)
                if target.is_file():
                    moves.append((target.replace(stage / f"old{place}"), target))
                if content is not None:
                    moves.append(((stage / f"new{place}").replace(target), stage / f"new{place}"))
    except BaseException:
        for now, before in reversed(moves):
            with suppress(OSError):
                now.replace(before)
        raise
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _read_manifest(folder: Path) -> list[str]:
    """The figures and policies that FairDesk itself wrote here."""
    try:
        names = (folder / MANIFEST).read_text("utf-8", "replace").splitlines()
    except OSError:
        return []
    return [name for name in names if re.fullmatch(r"(figures|policies)/\w[\w.+-]*", name)]
