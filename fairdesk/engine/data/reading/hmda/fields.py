"""The names, kinds and codes of HMDA's fields, from `resources/hmda.toml`."""

import re
import tomllib
from typing import Any

from fairdesk.engine.resource_folder import RESOURCES

UNREAD = "-"
DEBT_RATIO, DEBT_AS_FILED = "debt_to_income_ratio", "debt_to_income_band"
_LISTS = tomllib.loads((RESOURCES / "hmda.toml").read_text("utf-8"))


def _names(text: str) -> tuple[str, ...]:
    names = []
    for stem, _, count in (word.partition("#") for word in text.split()):
        names += [f"{stem}{number}" for number in range(1, int(count) + 1)] if count else [stem]
    return tuple(names)


def _by_field(section: str) -> dict[str, Any]:
    return {name: value for names, value in _LISTS[section].items() for name in _names(names)}


REGISTER, MODIFIED, REQUIRED = (_names(_LISTS[key]) for key in ("register", "modified", "required"))
NUMBERS, TEXTS, DATES, AGES = (_names(_LISTS[key]) for key in ("numbers", "texts", "dates", "ages"))
CODES: dict[str, dict[str, str]] = _by_field("codes")
MISSING: dict[str, list[int]] = _by_field("missing")
DIGITS: dict[str, int] = _LISTS["digits"]
DEBT_BANDS: dict[str, int] = _LISTS["debt_bands"]


def field_name(heading: str) -> str:
    """The Data Browser writes `co-applicant_race-1` where the snapshot has `co_applicant_race_1`, and R has dots."""
    name = re.sub(r"[-\s._]+", "_", heading.strip().casefold())
    return str(_LISTS["other_names"].get(name, name))


def actions(*codes: int) -> tuple[str, ...]:
    """The words for these codes of the action taken."""
    return tuple(CODES["action_taken"][str(code)] for code in codes)
