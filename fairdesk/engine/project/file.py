"""The .fairdesk file. It holds no applicant's row, and opens without the data."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Literal

from fairdesk.engine.data.reading.formats import read_raw_table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.files import reading, write_file
from fairdesk.engine.progress import Progress
from fairdesk.engine.project.project import Project
from fairdesk.engine.project.schema import MIGRATIONS, PROJECT
from fairdesk.engine.storage.archive import Archive
from fairdesk.engine.study.reading import Source

SUFFIX = ".fairdesk"
_ARCHIVE = Archive[Project]("project", PROJECT, MIGRATIONS)


def project_bytes(project: Project, folder: Path) -> bytes:
    """The content of a project's file in `folder`, to which its paths are relative."""
    return _ARCHIVE.pack(project, folder)


def save_project(project: Project, path: str | PathLike[str]) -> None:
    """A failure or a crash leaves the earlier file whole."""
    write_file(Path(path), project_bytes(project, Path(path).parent))


def load_project(path: str | PathLike[str]) -> Project:
    """Raises FairDeskError if the file is damaged, was edited, or is from a newer FairDesk."""
    return _ARCHIVE.load(Path(path))


def data_state(project: Project) -> Literal["same", "changed", "missing"]:
    """Whether the study's data files exist and match the results' checksums."""
    study, was = project.study, project.results.provenance if project.results else None
    sources: list[tuple[Source, str | None]] = [(study.data, was.sha256 if was else None)]
    if study.demographics:
        sources.append((study.demographics, was.demographics_sha256 if was else None))
    try:
        changed = [_sha256(source) != expected and expected is not None for source, expected in sources]
    except FairDeskError:
        return "missing"
    return "changed" if any(changed) else "same"


def _sha256(source: Source) -> str:
    with reading(source.file):
        if source.file.is_dir():
            return read_raw_table(source, Progress(), isolated=False)[1]
        with source.file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
