"""A table as its file holds it, before its columns are typed, and the limits on its size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.reading.table import Codes, Layout, Step
from fairdesk.engine.study.cells import cell_text

Array = Any
"""An Arrow array, whole or in chunks. pyarrow ships no types."""

COLUMN_MEMORY_POOL = pa.system_memory_pool()
"""The allocator for whole columns. The default asks Linux for huge pages, which a virtual machine is slow to supply."""


@dataclass(frozen=True)
class RawColumn:
    """One column as the file has it.

    `numeric_cells` is the text of the cells that the file stored as numbers, whose point is never a thousands
    separator. `copies`, if given, is the number of rows that each value stands for.

    A statistical file may also give its codes as `labels`, or its numbers as `dates`.
    """

    name: str
    values: Array
    numeric_cells: frozenset[str] = frozenset()
    copies: Codes | None = None
    labels: "RawColumn | None" = None
    all_labelled: bool = False
    dates: Array | None = None


@dataclass(frozen=True)
class RawTable:
    """A file's columns and layout. `short_rows` has the error for each row that lacks cells, unless it is a footer.

    `titles` are the filled rows above the table.
    """

    columns: list[RawColumn]
    layout: Layout
    notes: tuple[Message, ...] = ()
    steps: tuple[Step, ...] = ()
    short_rows: dict[int, Message] = field(default_factory=dict)
    titles: tuple[list[str], ...] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0


def is_text(values: Array) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def chunks_of(values: Array) -> list[Array]:
    """The array's non-empty chunks. Working on one at a time stays in the processor's cache."""
    return [chunk for chunk in (values.chunks if isinstance(values, pa.ChunkedArray) else [values]) if len(chunk)]


def in_one_chunk(values: Array) -> Array:
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def text_bytes(texts: Array) -> tuple[Codes, NDArray[np.uint8]]:
    """The offsets and the data buffer of one chunk of strings, with no copy."""
    _, ends, content = texts.buffers()
    places: Array = np.frombuffer(ends, np.int32 if pa.types.is_string(texts.type) else np.int64)
    return places[texts.offset : texts.offset + len(texts) + 1], np.frombuffer(content or b"\0", np.uint8)


def cell_as_text(cell: object) -> str:
    """A cell of a workbook or a frame, as text."""
    if cell is None:
        return ""
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    if isinstance(cell, Decimal) and cell.is_finite() and cell == cell.to_integral_value():
        return f"{cell.to_integral_value():f}"  # it may be an account number, in a type that has decimals
    return cell_text(cell) if isinstance(cell, int | float) else str(cell).strip()


def column_of_objects(name: str, cells: Sequence[Any]) -> RawColumn:
    """A column from Python values of mixed types."""
    if {type(cell) for cell in cells if cell != "" and cell is not None} == {float}:
        return RawColumn(name, pa.array([None if cell == "" else cell for cell in cells], pa.float64()))
    numeric_cells = frozenset(cell_as_text(cell) for cell in cells if isinstance(cell, float | Decimal))
    return RawColumn(name, pa.array([cell_as_text(cell) for cell in cells], pa.string()), numeric_cells)


def clean_name(name: str) -> str:
    return " ".join(normalize("NFC", name).replace("\ufeff", "").replace("\u200b", "").split())


def unique_names(names: Sequence[str]) -> tuple[list[str], list[Message]]:
    """Cleaned, unique column names, and a note for each duplicate that was renamed."""
    cleaned = [clean_name(name) or f"unnamed {place}" for place, name in enumerate(names, 1)]
    taken = set(cleaned)
    seen: Counter[str] = Counter()
    notes = []
    for place, name in enumerate(cleaned):
        seen[name] += 1
        if seen[name] > 1:
            while (renamed := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            taken.add(renamed)
            cleaned[place] = renamed
            notes.append(say("read.renamed", column=name, renamed=renamed))
    return cleaned, notes


MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
MOST_BYTES = 8 * 10**9


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise FairDeskError(say("read.too_long", most=MOST_ROWS))
    if columns > MOST_COLUMNS:
        raise FairDeskError(say("read.too_wide", count=columns, most=MOST_COLUMNS))


def check_size(unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        raise FairDeskError(say("read.too_large", most=MOST_BYTES / 10**9))
