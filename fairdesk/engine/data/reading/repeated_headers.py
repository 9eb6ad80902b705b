"""Finds header rows that concatenated exports repeat in another letter case or column order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.data.reading.numbers import to_mask
from fairdesk.engine.data.reading.raw_table import Array, RawColumn, chunks_of, is_text, text_bytes
from fairdesk.engine.data.table import Flags
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say

_COLUMNS_TO_SEARCH = 2


def headers_in_other_case(columns: list[RawColumn]) -> Flags:
    """A mask of the rows that repeat the header in any letter case. Names in another order are an error."""
    found = np.zeros(len(columns[0].values), bool)
    names = _folded(pa.array([column.name for column in columns])).to_pylist()
    # Data may well hold the numbers that name its columns.
    words = pa.array({name for name in names if any(map(str.isalpha, name))}, pa.string())
    text_columns = {place: column.values for place, column in enumerate(columns) if _has_letters(column.values)}
    if len(words) < 2 or len(text_columns) <= len(columns) / 2:
        return found
    for values in list(text_columns.values())[:_COLUMNS_TO_SEARCH]:
        found |= to_mask(pc.is_in(_folded(values), words))
    rows = np.flatnonzero(found)
    cells = {place: _folded(values.take(rows)) for place, values in text_columns.items()}
    named = np.array([to_mask(pc.is_in(texts, words)) for texts in cells.values()])
    in_place = np.array([to_mask(pc.equal(texts, names[place])) for place, texts in cells.items()]) & named
    for line in np.flatnonzero((named.sum(axis=0) > len(columns) / 2) & ((named & ~in_place).sum(axis=0) > 1)):
        row_names = [texts[line].as_py() for texts, name in zip(cells.values(), named[:, line], strict=True) if name]
        if len(set(row_names)) == len(row_names):
            moved = columns[list(cells)[int(np.argmax(named[:, line] & ~in_place[:, line]))]]
            row = int(rows[line])
            raise FairDeskError(
                say("read.other_order", row=row + 1, found=moved.values[row].as_py(), column=moved.name)
            )
    found[rows] = in_place.sum(axis=0) == sum(map(bool, names))
    return found


def _has_letters(values: Array) -> bool:
    return is_text(values) and any(text_bytes(chunk)[1].max(initial=0) >= ord("A") for chunk in chunks_of(values))


def _folded(texts: Array) -> Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(texts))
