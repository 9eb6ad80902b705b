"""The study that a folder of results belongs to."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.files import real_path, relative_path
from fairdesk.engine.manifest import Manifest
from fairdesk.engine.policy.file import load_policy
from fairdesk.engine.project import load_project
from fairdesk.engine.project.file import ProjectFile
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
        """With no study listed, the project in the folder tells, or else a policy."""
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
