"""HMDA's fields, with their names, kinds and codes from `resources/hmda.toml`, and the cells that hold them."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.reading.raw_table import Array, RawColumn, cell_as_text, in_one_chunk
from fairdesk.engine.reading.table import Codes, Flags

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


REGISTER, MODIFIED, EXPORTED = (_names(_LISTS[key]) for key in ("register", "modified", "exported"))
REQUIRED = tuple(map(_names, _LISTS["required"]))
USUAL_CONTROLS, FURTHER_CONTROLS = _names(_LISTS["usual_controls"]), _names(_LISTS["further_controls"])
PRICE_CONTROLS = _names(_LISTS["price_controls"])
NUMBERS, TEXTS, DATES, AGES = (_names(_LISTS[key]) for key in ("numbers", "texts", "dates", "ages"))
CODES: dict[str, dict[str, str]] = _by_field("codes")
MISSING: dict[str, list[int]] = _by_field("missing")
LABELS: dict[str, dict[str, str]] = _LISTS["labels"]
DIGITS: dict[str, int] = _LISTS["digits"]
DEBT_BANDS: dict[str, int] = _LISTS["debt_bands"]
_LONGEST_NAME = 32
"""Stata and SAS cut a heading there."""


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


_KNOWN_AS = {name: name for name in (*REGISTER, *MODIFIED, *EXPORTED) if name != UNREAD} | _LISTS["other_names"]
_FIELDS = {
    _letters(spelling): field
    for name, field in _KNOWN_AS.items()
    for spelling in (name, name[:_LONGEST_NAME], name.replace("co_app", "coapp")[:_LONGEST_NAME])
}


def field_name(heading: str) -> str | None:
    """The field that a heading names by its letters: `co-applicant_race-1` and `coapplicant_race1` are one."""
    return _FIELDS.get(_letters(heading))


def actions(*codes: int) -> tuple[str, ...]:
    """The words for these codes of the action taken."""
    return tuple(CODES["action_taken"][str(code)] for code in codes)


@dataclass(frozen=True, eq=False)
class Cells:
    """The distinct `texts`, and each row's place among them. A field of codes has few, so work on them is quick."""

    texts: list[str]
    places: Codes

    @classmethod
    def of(cls, values: Array) -> "Cells":
        encoded = pc.dictionary_encode(in_one_chunk(values))
        # pandas writes the code 1 as 1.0 in a column that has blanks.
        texts = [cell_as_text(each).removesuffix(".0") for each in encoded.dictionary.to_pylist()]
        return cls([*texts, ""], pc.fill_null(pc.cast(encoded.indices, pa.int32()), len(texts)).to_numpy())

    @classmethod
    def chosen(cls, cases: Mapping[str, Flags], otherwise: "str | Cells") -> "Cells":
        """The cells that have, on each row, the first text whose case holds, or else that of `otherwise`."""
        texts, places = ([otherwise], 0) if isinstance(otherwise, str) else (otherwise.texts, otherwise.places)
        return cls([*cases, *texts], np.select(list(cases.values()), list(range(len(cases))), places + len(cases)))

    def where(self, test: Callable[[str], object]) -> Flags:
        return np.asarray(np.array([bool(test(text)) for text in self.texts])[self.places])

    def among(self, values: Iterable[str | int]) -> Flags:
        return self.where({str(value) for value in values}.__contains__)

    def changed(self, change: Callable[[str], str]) -> "Cells":
        return Cells([change(text) for text in self.texts], self.places)

    def column(self, name: str) -> RawColumn:
        return RawColumn(name, pa.array(self.texts, pa.large_string()).take(self.places))
