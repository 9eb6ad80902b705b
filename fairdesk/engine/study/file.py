"""The study file: loading it, saving it, the files that it names, and the bundled samples'."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from os import PathLike
from os.path import abspath
from pathlib import Path
from typing import Any

import tomlkit

from fairdesk.engine.base import FairDeskError, naming, say
from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.base.files import relative_path, write_file
from fairdesk.engine.study.checks import check_study
from fairdesk.engine.study.parsing import parse_section, read_toml
from fairdesk.engine.study.schema import FORMAT, Study

SAMPLES = ("credit-cards", "adult", "mortgages", "car-loans")
_PATH_KEYS = [("data", "file"), ("demographics", "file"), ("attribute", "places"), ("existing", "model")]
_PATH_KEYS += [("redlining", "market"), ("redlining", "tracts"), ("redlining", "shapes")]


def sample_study(name: str) -> Path:
    if name not in SAMPLES:
        raise FairDeskError(say("sample.unknown", name=name, known=SAMPLES))
    return RESOURCES / "samples" / f"{name}.toml"


def load_study(path: str | PathLike[str]) -> Study:
    """Read and check a study file. Raises FairDeskError, naming the key at fault."""
    file = Path(path)
    with naming(file.name):
        settings = read_toml(file)
        # A study written on Windows must open on any system.
        return parse_study(_with_paths(settings, lambda name: abspath(file.parent / name.replace("\\", "/"))))  # noqa: PTH100


def parse_study(settings: Mapping[str, Any]) -> Study:
    """Validate settings laid out as in the study file."""
    if isinstance(version := settings.get("format"), int) and version > FORMAT:
        raise FairDeskError(say("study.newer", format=version), "format")
    study = parse_section(Study, dict(settings))
    check_study(study)
    return study


def study_settings(study: Study) -> dict[str, Any]:
    """The settings that `parse_study` turns back into `study`, without the defaults."""
    settings = study.model_dump(mode="json", exclude_defaults=True)
    return {"format": FORMAT} | {key: value for key, value in settings.items() if key != "existing" or value}


def study_text(study: Study, folder: Path | None) -> str:
    """The TOML, with paths relative to `folder` or, with none, only the files' names."""
    settings = _with_paths(study_settings(study), lambda name: relative_path(name, folder or Path(name).parent))
    return tomlkit.dumps(settings)


def save_study(study: Study, path: Path) -> None:
    write_file(path, study_text(study, path.parent).encode())


def _with_paths(settings: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    changed = deepcopy(dict(settings))
    for section, key in _path_keys(changed):
        section[key] = change(section[key])
    return changed


def _path_keys(settings: Mapping[str, Any]) -> Iterator[tuple[Any, str]]:
    """Each section that names a file, with the key. The settings may not have been checked yet."""
    for name, key in _PATH_KEYS:
        for section in given if isinstance(given := settings.get(name), list | tuple) else [given]:
            if isinstance(section, Mapping) and isinstance(section.get(key), str | Path):
                yield section, key
    if str(settings.get("profile")).endswith(".toml"):
        yield settings, "profile"


def files_read(settings: Mapping[str, Any]) -> tuple[Path, ...]:
    """Every file that a study reads, from settings laid out as in the study file."""
    names = [section[key] for section, key in _path_keys(settings)]
    if (profile := settings.get("profile")) and not profile.endswith(".toml"):
        names.append(RESOURCES / "profiles" / f"{profile}.toml")
    return tuple(Path(name) for name in names if name)
