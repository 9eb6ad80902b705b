"""A folder of results: the study that it belongs to, and the writing of all its files or none."""

import hashlib
import os
import re
import tempfile
import unicodedata
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fairdesk.engine.base import ENGLISH, FairDeskError, Message, say
from fairdesk.engine.base.files import (
    NO_INPUTS,
    Inputs,
    locked,
    real_path,
    relative_path,
    same_file,
    write_files,
    writing,
)
from fairdesk.engine.base.manifest import MANIFEST, Manifest
from fairdesk.engine.policies.file import load_policy
from fairdesk.engine.project.file import ProjectFile, holds_work, load_project
from fairdesk.engine.study import Study, study_text

PROJECT, STUDY = "project.fairdesk", "study.toml"


class OtherStudyError(FairDeskError):
    """The folder holds the export of another study."""


@dataclass(frozen=True)
class Owner:
    """The study that exports. It stays the same study while its settings do, or its study or project file does.

    `earlier` are the settings that it had at its other exports from the same window.
    """

    study: Study
    files: tuple[Path | None, ...] = ()
    earlier: tuple[Study, ...] = ()

    def marks(self, folder: Path, project: ProjectFile | None = None) -> set[str]:
        """Digests of its settings and paths. A path counts both ways, so the folder may move alone or with them."""
        folder, texts = real_path(folder), []
        files = [real_path(file) for file in (*self.files, project.path if project else None) if file]
        for start in (folder, Path(folder.anchor)):
            texts += [relative_path(file, start) for file in files]
            for study in (self.study, *self.earlier):
                texts.append(study_text(study.model_copy(update={"language": "en"}), start))
        return {f"study {hashlib.sha256(os.fsencode(text)).hexdigest()[:16]}" for text in texts}

    def owns(self, manifest: Manifest) -> bool:
        if not manifest.names:
            return True
        if manifest.marks:
            return not self.marks(manifest.folder).isdisjoint(manifest.marks)
        return self._looks_like(manifest)

    def _looks_like(self, manifest: Manifest) -> bool:
        """Whether a folder that lists no study is this one's, by the project in it or else a policy."""
        study = self.study
        with suppress(FairDeskError):
            there = load_project(manifest.folder / PROJECT).study
            alike = (there.title, there.attribute) == (study.title, study.attribute)
            return alike and there.data.file.name == study.data.file.name
        for name in manifest.names:
            if name.startswith("policies/"):
                with suppress(FairDeskError):
                    metrics = load_policy(manifest.folder / name).figures
                    return (metrics.title, metrics.file) == (study.title, study.data.file.name)
        return False


UNFINISHED = "EXPORT-UNFINISHED.txt"
LONGEST_NAME = 80
_BATCH = "export-"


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


def check_owner(folder: Path, owner: Owner) -> None:
    """Raises OtherStudyError if the folder holds the export of another study."""
    if not owner.owns(Manifest.read(folder)):
        raise OtherStudyError(say("folder.other_study", folder=str(folder)))


def check_project(path: Path) -> None:
    """Refuse to replace a project that holds the officer's work."""
    if holds_work(path):
        raise FairDeskError(say("file.holds_work", file=str(path)))


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    inputs: Inputs = NO_INPUTS,
    owner: Owner | None = None,
    replace: bool = False,
    project: ProjectFile | None = None,
    lose_edits: bool = False,
) -> list[Message]:
    """Write `files`, keyed by relative path, and last the `project`, wherever that is. If one fails, none is written.

    The earlier export's policies are removed, and its figures if there are new ones. Its other files stay, and the
    note that is returned names them. The export of another study than `owner` is written over only with `replace`,
    and a file that is not as FairDesk wrote it only with `lose_edits`.
    """
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / MANIFEST):
        if owner and not replace:
            check_owner(folder, owner)
        earlier = Manifest.read(folder)
        own = not owner or owner.owns(earlier)
        written = {folder / name: content for name, content in files.items()}
        # Where case does not count, an earlier file may be one of the new ones under another name.
        others = [name for name in earlier.names if not any(same_file(folder / name, path) for path in written)]
        renewed = {"policies", *(name.partition("/")[0] for name in files), *(() if own else ["figures"])}
        outdated = [name for name in others if name.partition("/")[0] in renewed and not (folder / name).is_symlink()]
        left = [name for name in others if name not in outdated]
        marks = {*(earlier.marks if own else ()), *(owner.marks(folder, project) if owner else ())}
        changes: dict[str, bytes | None] = {**files, **dict.fromkeys(outdated)}
        inputs.check(*(folder / name for name in changes))
        if not lose_edits:
            earlier.check_unedited(changes)
        if project and same_file(project.path, folder / PROJECT):
            changes[PROJECT] = project.content
        halfway, done = (earlier.recording(changes, each).digests for each in (True, False))
        _prepare(folder, files)
        steps: list[tuple[Path, bytes | None]] = [
            (folder / UNFINISHED, ENGLISH.render(say("folder.unfinished")).encode()),
            # Should the process be killed, the next export knows the files of both.
            (folder / MANIFEST, Manifest(folder, {*earlier.names, *files}, marks, halfway).content()),
            *written.items(),
            *([(project.path, project.content)] if project else []),
            *((folder / name, None) for name in outdated),
            (folder / MANIFEST, Manifest(folder, {*left, *files}, marks, done).content()),
            (folder / UNFINISHED, None),
        ]
        write_files(steps, inputs, _BATCH)
    named = sorted({re.sub("/.*", "/", name) for name in left if name != STUDY})
    return [say("folder.left", names=tuple(named))] if named else []


def _prepare(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make the folders of figures and policies, and clear what a killed export left."""
    for each in {folder, *((folder / name).parent for name in files)}:
        with writing(each):
            each.mkdir(exist_ok=True)
        for draft in each.glob(f".fairdesk-{_BATCH}*.part"):
            with suppress(OSError):
                draft.unlink()
