"""The licence notices of what the application carries, gathered from the files that went into it."""

import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from importlib import metadata
from pathlib import Path

from linux_packages import is_system_library
from start import ROOT, SetupError

NAME = "THIRD-PARTY-NOTICES.txt"
LICENCES = Path(__file__).with_name("licences")
# Their wheels hold no licence text, so licences/ does.
QT = {"pyside6_essentials", "shiboken6"}
_LICENCE_FILE = re.compile(r"\.dist-info/(licenses/|(LICEN[CS]E|COPYING|NOTICE)[^/]*$)", re.IGNORECASE)

Notice = tuple[str, str]


def text(sources: Collection[str]) -> str:
    """`sources` are the paths of the files that the application is made of."""
    notices = [
        ("The samples", _read(ROOT / "resources" / "samples" / "CREDITS")),
        ("The Census tables", _read(ROOT / "resources" / "census" / "CREDITS")),
        ("The typeface Inter", _read(ROOT / "resources" / "fonts" / "LICENCE")),
        _python(),
        *libraries(sources, metadata.distributions(path=[sysconfig.get_path("purelib")])),
        *_system_libraries(sources),
        *((path.stem, _read(path)) for path in sorted(LICENCES.glob("*.txt"))),
    ]
    rule = "=" * 79
    contents = "".join(f"    {title}\n" for title, _ in notices)
    opening = f"FairDesk includes the work of others, under these notices:\n\n{contents}"
    return "\n".join([opening, *(f"{rule}\n{title}\n{rule}\n\n{body.strip()}\n" for title, body in notices)])


def libraries(sources: Collection[str], installed: Iterable[metadata.Distribution]) -> Iterator[Notice]:
    carried = {Path(source).resolve() for source in sources}
    for library in sorted(installed, key=lambda library: library.name.casefold()):
        files = {file.as_posix(): Path(file.locate()).resolve() for file in library.files or ()}
        if carried.isdisjoint(files.values()):
            continue
        texts = [_read(path) for name, path in sorted(files.items()) if _LICENCE_FILE.search(name)]
        if library.name.casefold() in QT:
            texts.append("See Qt, below.")
        if not texts:
            raise SetupError(f"{library.name} comes with no licence text. Add it to {LICENCES}, as for Qt.")
        texts += [_parts(path) for name, path in files.items() if name.endswith(".cyclonedx.json")]
        yield f"{library.name} {library.version}", "\n\n".join(dict.fromkeys(texts))


def _parts(bill: Path) -> str:
    """The crates compiled into a Rust library, from the bill of materials in its wheel."""
    lines = ["It is built from:"]
    for part in json.loads(_read(bill))["components"]:
        terms = [each.get("expression") or each["license"].get("id", "") for each in part.get("licenses", ())]
        lines.append(
            "    " + ", ".join(filter(None, [f"{part['name']} {part['version']}", part.get("author"), *terms]))
        )
    return "\n".join(lines)


def _python() -> Notice:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {platform.python_version()}", _read(min(Path(folder).glob("LICENSE*")))


def _system_libraries(sources: Collection[str]) -> Iterator[Notice]:
    # By name, since dpkg knows a library under only one of /lib and /usr/lib.
    patterns = [f"*-linux-gnu/{Path(source).name}" for source in sources if is_system_library(source)]
    if patterns:
        owners = subprocess.check_output(["dpkg-query", "--search", *patterns], encoding="utf-8")
        for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            yield f"{package} (system package)", _read(Path("/usr/share/doc", package, "copyright"))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")
