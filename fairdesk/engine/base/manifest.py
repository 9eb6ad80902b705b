"""The list that FairDesk leaves in a folder: what it wrote there, for which study, and each file's SHA-256."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fairdesk.engine.base.errors import FairDeskError
from fairdesk.engine.base.files import Inputs, locked, reading, sha256_of, write_files, writing
from fairdesk.engine.base.i18n import say

MANIFEST = ".fairdesk-files"
_NAME, _MARK = r"((figures|policies)/)?\w[\w.+-]*", r"study [0-9a-f]+"
# FairDesk 0.1 listed only its figures and policies, and no study.
_UNLISTED = "report.pdf report.docx tables.xlsx groups.csv disparities.csv candidates.csv choices.csv periods.csv"
_SECONDS_OF_AN_EXPORT = 60


class EditedFilesError(FairDeskError):
    """Files that would be replaced or removed are not as FairDesk wrote them."""


@dataclass(frozen=True)
class Manifest:
    """A folder's list of what FairDesk wrote.

    `names` are an export's files that are still there, and `marks` tell its study. `digests` has a line for each file
    of an export or a deployment: its SHA-256, then its name.
    """

    folder: Path
    names: Collection[str] = ()
    marks: Collection[str] = ()
    digests: Collection[str] = ()

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            lines = (folder / MANIFEST).read_text("utf-8", "replace").splitlines()
        except OSError:
            return cls(folder)
        marks, digests = ([x for x in lines if re.fullmatch(form, x)] for form in (_MARK, f"[0-9a-f]{{64}} {_NAME}"))
        names = {line for line in lines if re.fullmatch(_NAME, line)}
        names.update(() if marks or digests else _UNLISTED.split())
        return cls(folder, sorted(name for name in names if (folder / name).is_file()), marks, digests)

    def content(self) -> bytes:
        return "\n".join([*sorted(self.marks), *sorted(self.names), *sorted(self.digests)]).encode()

    def recording(self, files: Mapping[str, bytes | None], halfway: bool = False) -> "Manifest":
        """The list once those are written or removed. `halfway`, as after a kill, each may be the old or the new."""
        earlier = self.digests or [_line(sha256_of(self.folder / x), x) for x in self._listed() if self._is_dated(x)]
        kept = (line for line in earlier if halfway or line.partition(" ")[2] not in files)
        written = {name: hashlib.sha256(content).hexdigest() for name, content in files.items() if content is not None}
        return replace(self, digests={*kept, *(_line(digest, name) for name, digest in written.items())})

    def check_unedited(self, files: Mapping[str, bytes | None]) -> None:
        """Raises EditedFilesError if writing those, or removing them, would lose what FairDesk did not write."""
        known = {line.casefold() for line in self.recording(files, halfway=True).digests}
        edited = []
        for name in sorted(files):
            with reading(self.folder / name):
                digest = sha256_of(self.folder / name)
            if digest and _line(digest, name).casefold() not in known:
                edited.append(name)
        if edited:
            raise EditedFilesError(say("folder.edited", folder=str(self.folder), names=tuple(edited)))

    def _listed(self) -> list[str]:
        """The files of a list with no digests. FairDesk 0.1 and 0.2 left out the project and 0.1's lesser tables."""
        found = (path.name for path in self.folder.iterdir()) if self.names else ()
        return [*self.names, *(x for x in found if x == "project.fairdesk" or (not self.marks and x.endswith(".csv")))]

    def _is_dated(self, name: str) -> bool:
        """Whether the file is dated just before the list, which an export writes last."""
        listed, written = ((self.folder / each).stat().st_mtime for each in (MANIFEST, name))
        return 0 <= listed - written <= _SECONDS_OF_AN_EXPORT


def write_listed(folder: Path, files: Mapping[str, bytes | None], inputs: Inputs, lose_edits: bool) -> None:
    """Write or remove all the files or none, and list them. One that was edited stops it, unless `lose_edits`."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    inputs.check(*(folder / name for name in files))
    with locked(listed := folder / MANIFEST):
        earlier = Manifest.read(folder)
        if not lose_edits:
            earlier.check_unedited(files)
        halfway, done = (earlier.recording(files, each).content() for each in (True, False))
        write_files([(listed, halfway), *((folder / x, own) for x, own in files.items()), (listed, done)], inputs)


def _line(digest: str | None, name: str) -> str:
    return f"{digest} {name}"
