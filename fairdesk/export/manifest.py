"""The list that an export leaves in its folder: the files that FairDesk wrote there, and for which study."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.files import real_path, relative_path
from fairdesk.engine.policy.file import load_policy
from fairdesk.engine.project import load_project
from fairdesk.engine.project.file import ProjectFile
from fairdesk.engine.study import Study, study_text

MANIFEST, PROJECT, STUDY = ".fairdesk-files", "project.fairdesk", "study.toml"
_NAME, _MARK = r"((figures|policies)/)?\w[\w.+-]*", r"study [0-9a-f]+"
# FairDesk 0.1 listed only its figures and policies, and no study.
_UNLISTED = "report.pdf report.docx tables.xlsx groups.csv disparities.csv candidates.csv choices.csv periods.csv"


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


@dataclass(frozen=True)
class Manifest:
    folder: Path
    names: Collection[str]
    marks: Collection[str]

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """`names` are the listed files that are still there."""
        try:
            lines = (folder / MANIFEST).read_text("utf-8", "replace").splitlines()
        except OSError:
            return cls(folder, (), ())
        marks = [line for line in lines if re.fullmatch(_MARK, line)]
        names = {line for line in lines if re.fullmatch(_NAME, line)} | set(() if marks else _UNLISTED.split())
        return cls(folder, sorted(name for name in names if (folder / name).is_file()), marks)

    def content(self) -> bytes:
        return "\n".join([*sorted(self.marks), *sorted(self.names)]).encode()

    def belongs_to(self, owner: Owner) -> bool:
        if not self.names:
            return True
        if self.marks:
            return not owner.marks(self.folder).isdisjoint(self.marks)
        return self._looks_like(owner.study)

    def _looks_like(self, study: Study) -> bool:
        """With no study listed, the project in the folder tells, or else a policy."""
        with suppress(FairDeskError):
            there = load_project(self.folder / PROJECT).study
            alike = (there.title, there.attribute) == (study.title, study.attribute)
            return alike and there.data.file.name == study.data.file.name
        for name in self.names:
            if name.startswith("policies/"):
                with suppress(FairDeskError):
                    metrics = load_policy(self.folder / name).figures
                    return (metrics.title, metrics.file) == (study.title, study.data.file.name)
        return False
