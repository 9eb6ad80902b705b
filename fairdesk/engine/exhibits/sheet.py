"""A result table, at full precision, as it goes to CSV, Excel and pandas."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator
from fairdesk.engine.policies.rule import Line
from fairdesk.engine.stats.intervals import Estimate

TableValue = str | bool | int | float | None


class Columns(Sequence[tuple[TableValue, ...]]):
    """Lines that are held as arrays, since a million as tuples would fill the memory. NaN is an empty cell."""

    def __init__(self, arrays: list[NDArray[Any]]) -> None:
        self._arrays = arrays

    def __len__(self) -> int:
        return len(self._arrays[0])

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return self[place : place + 1 or None][0]
        parts = (each[place] for each in self._arrays)
        cells = ((np.where(np.isnan(x), np.array(None), x) if x.dtype == float else x).tolist() for x in parts)
        return list(zip(*cells, strict=True))

    def __iter__(self) -> Iterator[tuple[TableValue, ...]]:
        return (line for start in range(0, len(self), 50_000) for line in self[start : start + 50_000])


@dataclass(frozen=True)
class Sheet:
    """A result table in one language. `marked` are the line and the column of each cell that a workbook highlights."""

    name: str
    columns: tuple[str, ...]
    lines: Sequence[tuple[TableValue, ...]]
    marked: frozenset[tuple[int, int]] = frozenset()
    choices: tuple[str, ...] = ()
    """Those that a workbook offers in its last column."""


class ResultTable(NamedTuple):
    """A sheet before translation. `heading` is the column names, separated by spaces."""

    name: str
    heading: str
    lines: Iterable[Line]

    def sheet(self, translator: Translator) -> Sheet:
        columns = tuple(self.heading.split())
        cells = ([line.get(column) for column in columns] for line in self.lines)
        lines = [tuple(translator.render(x) if isinstance(x, Message) else x for x in line) for line in cells]
        return Sheet(self.name, columns, lines)


def cells(source: object, names: str) -> Line:
    """The attributes in the space-separated `names`, as cells."""
    return {name: getattr(source, name) for name in names.split()}


def estimate_cells(name: str, estimate: Estimate) -> Line:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def limits(*names: str) -> str:
    return " ".join(f"{name}_low {name}_high" for name in names)


def with_limits(*names: str) -> str:
    return " ".join(f"{name} {limits(name)}" for name in names)


_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


# A signed number, or a range in words such as "-5 to 0", computes nothing.
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?(?: (?:to|and|or|à|et|ou) (?:[-+]?[\d.,]+%?|[^\W\d_]+))?")


def as_text(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate."""
    risky = text.lstrip(" ").startswith(_STARTS_A_FORMULA) and not _HARMLESS.fullmatch(text)
    return f"'{text}" if risky else text


def mark_estimated(table: ResultTable, results: Results | None) -> ResultTable:
    """In a study with an estimated attribute, a last column marks each line whose figures rest on an estimate."""
    columns = table.heading.split()
    if not results or not results.estimated or not {"attribute", "gap"}.intersection(columns):
        return table
    repaired = results.remedies.attribute if results.remedies else None
    lines = (line | {"estimated": (line.get("attribute") or repaired) in results.estimated} for line in table.lines)
    return ResultTable(table.name, f"{table.heading} estimated", lines)
