"""A file's cells under their column names, before any is given a type."""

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

from fairdesk.engine.data.table import Codes, Layout, Step
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import cell_text

Array = Any
"""An Arrow array, whole or in chunks. pyarrow ships no types."""

LASTING_MEMORY = pa.system_memory_pool()
"""For whole columns. On Linux, Arrow and NumPy ask for huge pages, which a virtual machine is slow to supply."""

_MOST_THREADS = 4


@dataclass(frozen=True)
class RawColumn:
    """`stored` holds the text of cells that the file stored as numbers, whose point is never a thousands separator.

    With `copies`, each value stands for so many rows.
    """

    name: str
    values: Array
    stored: frozenset[str] = frozenset()
    copies: Codes | None = None


@dataclass(frozen=True)
class Grid:
    """`short_rows` gives the complaint for each line that lacks cells, in case it proves to be data and no footer."""

    columns: list[RawColumn]
    layout: Layout
    notes: tuple[Message, ...] = ()
    steps: tuple[Step, ...] = ()
    short_rows: dict[int, Message] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0


def threads() -> int:
    return int(min(_MOST_THREADS, pa.cpu_count()))


def is_text(values: Array) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def chunks_of(values: Array) -> list[Array]:
    """Working on each in turn stays in the processor's cache, and takes no new memory."""
    return [chunk for chunk in (values.chunks if isinstance(values, pa.ChunkedArray) else [values]) if len(chunk)]


def text_bytes(texts: Array) -> tuple[Codes, NDArray[np.uint8]]:
    """Where each text of one chunk starts, and the last one ends; and the bytes that those places are in."""
    _, ends, content = texts.buffers()
    places: Array = np.frombuffer(ends, np.int32 if pa.types.is_string(texts.type) else np.int64)
    return places[texts.offset : texts.offset + len(texts) + 1], np.frombuffer(content or b"\0", np.uint8)


def first_bytes(texts: Array) -> tuple[Codes, NDArray[np.uint8]]:
    """The length and the first byte of each text of one chunk. Both are 0 for a text that is empty or missing."""
    places, content = text_bytes(texts.fill_null("") if texts.null_count else texts)
    lengths = np.diff(places)
    return lengths, content.take(places[:-1], mode="clip") * (lengths > 0)


def written(cell: object) -> str:
    """A cell of a workbook or a frame, as text."""
    if cell is None:
        return ""
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return cell_text(cell) if isinstance(cell, int | float) else str(cell).strip()


def column_of_objects(name: str, cells: Sequence[Any]) -> RawColumn:
    """A column whose cells may each be of another kind."""
    if {type(cell) for cell in cells if cell != "" and cell is not None} == {float}:
        return RawColumn(name, pa.array([None if cell == "" else cell for cell in cells], pa.float64()))
    stored = frozenset(written(cell) for cell in cells if isinstance(cell, float | Decimal))
    return RawColumn(name, pa.array([written(cell) for cell in cells], pa.string()), stored)


def tidy_name(name: str) -> str:
    return " ".join(normalize("NFC", name).replace("\ufeff", "").replace("\u200b", "").split())


def distinct_names(names: Sequence[str]) -> tuple[list[str], list[Message]]:
    """A name of its own for every column."""
    tidy = [tidy_name(name) or f"unnamed {place}" for place, name in enumerate(names, 1)]
    taken = set(tidy)
    seen: Counter[str] = Counter()
    result, notes = [], []
    for name in tidy:
        seen[name] += 1
        if seen[name] == 1:
            result.append(name)
            continue
        while (renamed := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        taken.add(renamed)
        result.append(renamed)
        notes.append(say("read.renamed", column=name, renamed=renamed))
    return result, notes
