"""TOML parsing and validation, with pydantic's errors reworded for the user."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fairdesk.engine.base import FairDeskError, Message, nearest, say
from fairdesk.engine.base.encoding import detect_encoding
from fairdesk.engine.base.files import reading

SectionT = TypeVar("SectionT", bound=BaseModel)

_MOST_LEVELS = 20
_BOUNDS = {"gt": "expect.above", "ge": "expect.at_least", "lt": "expect.below", "le": "expect.at_most"}
_KINDS = {
    "float": "expect.number",
    "finite": "expect.number",
    "int": "expect.whole",
    "string": "expect.text",
    "path": "expect.text",
    "bool": "expect.flag",
    "tuple": "expect.list",
    "model": "expect.section",
    "dict": "expect.section",
    "too": "expect.something",
}


def read_toml(path: Path) -> dict[str, Any]:
    with reading(path):
        content = path.read_bytes()
    if (encoding := detect_encoding(content)) is None:
        raise FairDeskError(say("read.not_text"))
    try:
        settings = tomllib.loads(content.decode(encoding).removeprefix("\ufeff"))
    except ValueError as error:  # the syntax, or a number of thousands of digits
        raise FairDeskError(say("study.syntax", cause=str(error))) from error
    except RecursionError as error:
        raise FairDeskError(say("study.too_deep", most=_MOST_LEVELS)) from error
    if _is_deeper(settings, _MOST_LEVELS):
        raise FairDeskError(say("study.too_deep", most=_MOST_LEVELS))
    return settings


def _is_deeper(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not levels or _is_deeper(each, levels - 1) for each in inner)


def parse_section(section: type[SectionT], settings: Mapping[str, Any]) -> SectionT:
    try:
        return section.model_validate(settings)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, so report the misspelling.
        detail = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise _explain(detail, section, settings) from error


def _explain(detail: ErrorDetails, section: type[BaseModel], settings: Mapping[str, Any]) -> FairDeskError:
    kind, place = detail["type"], detail["loc"]
    steps = place if kind == "missing" else tuple(_steps_in_file(place, settings))
    key = ".".join(step for step in steps if isinstance(step, str))
    value = detail["input"]
    if kind == "extra_forbidden":
        problem = say("study.unknown_key", key=key, nearest=_nearest_key(key, section))
    elif kind == "missing":
        problem = say("study.missing_key", key=key)
    elif kind == "literal_error":
        known = tuple(re.findall(r"'([^']*)'", detail["ctx"]["expected"]))
        close = nearest(str(value), known)
        problem = say("study.unknown_choice", key=key, value=str(value), nearest=close, known=known)
    else:
        shown = f'"{value}"' if isinstance(value, str) else str(value)
        problem = say("study.invalid", key=key, value=shown, expected=_expected(detail))
    return FairDeskError(problem, ".".join(map(str, steps)))


def _steps_in_file(place: tuple[int | str, ...], settings: Any) -> Iterator[int | str]:
    """The steps of pydantic's location that are in the file: it adds the names of a union's types."""
    for step in place:
        if (isinstance(settings, Mapping) and step in settings) or (isinstance(settings, list) and type(step) is int):
            settings = settings[step]  # type: ignore[index]
            yield step


def _expected(detail: ErrorDetails) -> Message:
    for name, bound in detail.get("ctx", {}).items():
        if name in _BOUNDS:
            return say(_BOUNDS[name], bound=bound)
    return say(_KINDS.get(detail["type"].split("_")[0], "expect.other"))


def _nearest_key(key: str, section: type[BaseModel]) -> str | None:
    """The same name in another section if there is one, else the closest in spelling."""
    known = list(_keys(section))
    name = key.rpartition(".")[2]
    siblings = [other for other in known if other.rpartition(".")[0] == key.rpartition(".")[0]]
    # In [column.NAME], NAME is the user's own and is in no known key.
    siblings = siblings or [other for other in known if other.split(".")[:-1][:1] == key.split(".")[:-1][:1]]
    by_name = {other.rpartition(".")[2]: other for other in [*known, *siblings]}
    close = nearest(name, [other.rpartition(".")[2] for other in siblings], 0.7) or nearest(name, by_name)
    return by_name.get(close or "")


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
    for argument in get_args(annotation):
        yield from _keys(argument, prefix)
