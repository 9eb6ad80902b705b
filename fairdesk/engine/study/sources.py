"""The files that a study reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairdesk.engine.resource_folder import RESOURCES


def files_read(settings: Mapping[str, Any]) -> tuple[Path, ...]:
    """The data, demographics, places, lender's model and profile, from settings laid out as in the study file."""
    names = [(settings.get(section) or {}).get("file") for section in ("data", "demographics")]
    names += [attribute.get("places") for attribute in settings.get("attribute") or ()]
    names.append((settings.get("existing") or {}).get("model"))
    if profile := settings.get("profile"):
        names.append(profile if profile.endswith(".toml") else RESOURCES / "profiles" / f"{profile}.toml")
    return tuple(Path(name) for name in names if name)
