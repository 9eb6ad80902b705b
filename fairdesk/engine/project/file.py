"""The .fairdesk file. It holds no applicant's row, and opens without the data."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from fairdesk.engine.analyses.matched_pairs.conclusions import ConclusionAnalysis
from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.base.files import NO_INPUTS, Inputs, locked, reading, same_file, write_file
from fairdesk.engine.policies.archive import Archive, folder_of
from fairdesk.engine.project.private_values import without_private_models
from fairdesk.engine.project.project import Project
from fairdesk.engine.project.schema import MIGRATIONS, PROJECT

SUFFIX = ".fairdesk"
_ARCHIVE = Archive[Project]("project", PROJECT, MIGRATIONS)


class ConflictError(FairDeskError):
    """The project's file was changed by someone else, in a way that cannot be merged."""


@dataclass(frozen=True)
class ProjectFile:
    """A project's file as it was last read or written, against which a later change on disk shows."""

    path: Path
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "ProjectFile":
        with reading(path):
            return cls(path, path.read_bytes())

    @classmethod
    def of(cls, project: Project, path: Path) -> "ProjectFile":
        """The file that saving would write. Its paths are relative to its folder."""
        return cls(path, _ARCHIVE.pack(without_private_models(project), folder_of(path)))

    def project(self) -> Project:
        return _ARCHIVE.unpack(self.content, self.path)

    def changed(self) -> bool:
        with reading(self.path):
            return self.path.exists() and self.path.read_bytes() != self.content


def save_project(
    project: Project, path: str | PathLike[str], opened: ProjectFile | None = None, inputs: Inputs = NO_INPUTS
) -> tuple[Project, ProjectFile]:
    """Gives what was saved. A failure or a crash leaves the earlier file whole.

    If `path` is the file that was `opened`, what others have saved in it since is merged in, or raises ConflictError.
    """
    path = Path(path)
    inputs = project.inputs.including(*inputs.paths, sha256s=inputs.sha256s)
    with locked(path):
        if opened and same_file(opened.path, path) and opened.changed():
            project, _ = with_saved_changes(project, opened)
        file = ProjectFile.of(project, path)
        write_file(path, file.content, inputs)
    return project, file


def load_project(path: str | PathLike[str]) -> Project:
    """Raises FairDeskError if the file is damaged, was edited, or is from a newer FairDesk."""
    return _ARCHIVE.load(Path(path))


def holds_work(path: Path) -> bool:
    """Whether there is a project at `path` with what no run can make again, such as periods or a choice."""
    if not path.is_file():
        return False
    project = load_project(path)
    reviewed = project.results and ConclusionAnalysis.of(project.results)
    return bool(project.periods or project.chosen or any(project.comments.values()) or reviewed)


def with_saved_changes(project: Project, opened: ProjectFile) -> tuple[Project, ProjectFile]:
    """With the periods, and the choice and limit, that the file has gained: all that `monitor` changes.

    Also gives the file as it now is. Raises ConflictError for any other change.
    """
    conflict = ConflictError(say("file.changed", file=opened.path.name))
    try:
        file = ProjectFile.read(opened.path)
        theirs = file.project()
    except FairDeskError as error:
        raise conflict from error
    # All three are compared as they are stored.
    base, ours = opened.project(), ProjectFile.of(project, opened.path).project()

    def is_news(before: object, mine: object, now: object, mergeable: bool = True) -> bool:
        before, mine, now = map(_ARCHIVE.pack, (before, mine, now))
        if now in (before, mine):
            return False
        if mergeable and mine == before:
            return True
        raise conflict

    for name in ("study", "results", "comments"):
        is_news(getattr(base, name), getattr(ours, name), getattr(theirs, name), mergeable=False)
    # A name stands for the same policy only in the same results.
    same_results = _ARCHIVE.pack(ours.results) == _ARCHIVE.pack(theirs.results)
    if is_news((base.chosen, base.limit), (ours.chosen, ours.limit), (theirs.chosen, theirs.limit), same_results):
        project = replace(project, chosen=theirs.chosen, limit=theirs.limit)
    before, mine = ({period.label: period for period in each.periods} for each in (base, ours))
    for period in theirs.periods:
        if is_news(before.get(period.label), mine.get(period.label), period):
            project = project.with_period(period)
    return project, file
