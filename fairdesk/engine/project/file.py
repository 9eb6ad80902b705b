"""The .fairdesk file. It holds no applicant's row, and opens without the data."""

from os import PathLike
from pathlib import Path

from fairdesk.engine.files import write_file
from fairdesk.engine.project.project import Project
from fairdesk.engine.project.schema import MIGRATIONS, PROJECT
from fairdesk.engine.storage.archive import Archive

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
