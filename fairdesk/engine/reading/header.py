"""Header detection: which of the first rows names the columns, and where the data starts."""

import re
from dataclasses import dataclass
from statistics import multimode

import numpy as np
import pyarrow as pa

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.reading.dates import parse_dates
from fairdesk.engine.reading.numbers import NA_VALUES, parse_numbers
from fairdesk.engine.reading.raw_table import check_shape
from fairdesk.engine.study.reading import Source

Rows = list[list[str]]

SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 50
_MOST_HEADER_ROWS = 3
# A unit, anything in brackets but a negative number, or the dashes that SQL tools print under the names.
_UNIT = re.compile(r"[-=]+|[%$€£]|EUR|USD|GBP|[Yy]ears|[Mm]onths|[Dd]ays|ans|mois|jours|[(\[]\D+[)\]]")
_PREAMBLE = re.compile(r"#.+|.+:")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Header:
    """The column names and their row, from 1, or 0 if there is no header. `start` rows come before the data."""

    names: list[str]
    row: int
    start: int
    notes: tuple[Message, ...] = ()
    titles: tuple[list[str], ...] = ()


def numbers_and_dates(texts: list[str]) -> set[str]:
    distinct = list(set(texts))
    array = pa.array(distinct, pa.string())
    return {distinct[place] for place in np.flatnonzero(parse_numbers(array).found | parse_dates(array).found)}


class _Sample:
    def __init__(self, rows: Rows) -> None:
        self.width = max(map(len, rows), default=0)
        check_shape(0, self.width)
        self.rows = [[cell.strip() for cell in row] + [""] * (self.width - len(row)) for row in rows]
        self.filled = [sum(map(bool, row)) for row in self.rows]
        self.numbers_and_dates = numbers_and_dates([cell for row in self.rows for cell in row])

    def filled_width(self, row: int) -> int:
        return max((place + 1 for place, cell in enumerate(self.rows[row]) if cell), default=0)

    def count_names_and_data(self, row: int) -> tuple[int, int]:
        """How many different cells of a row look like names, and how many cells look like the data under them."""
        own = self.rows[row]
        below = [other for other in self.rows[row + 1 :] if other != own]
        names, data = set(), 0
        for place, cell in enumerate(own):
            if cell in ("", "-"):
                continue
            under = [other[place] for other in below if other[place].casefold() not in NA_VALUES]
            numeric_column = sum(other in self.numbers_and_dates for other in under) > len(under) / 2
            if _YEAR.fullmatch(cell) and under and not any(map(_YEAR.fullmatch, under)) and self._has_years(own):
                names.add(cell)
            elif cell in self.numbers_and_dates or cell in under or (numeric_column and cell.casefold() in NA_VALUES):
                data += 1
            elif numeric_column:
                names.add(cell)
        return len(names), data

    def _has_years(self, row: list[str]) -> bool:
        """Whether the row's numbers are all years, as in columns named 2022 and 2023."""
        numbers = [cell for cell in row if cell in self.numbers_and_dates]
        return len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers))

    def first_table_row(self) -> int:
        """The first row after any titles and notes, which fill fewer cells than the table's rows."""
        usual = max(multimode(count for count in self.filled if count > 1), default=1)
        first = next(row for row, count in enumerate(self.filled) if count > usual / 2)
        for row in range(first + 1, min(len(self.rows), first + _MOST_TITLE_ROWS)):
            above = [cells[0] for cells in self.rows[:row] if any(cells)]
            if self.filled[row] > max(self.filled[:row]):
                wider = self.filled_width(row) > max(map(self.filled_width, range(row)))
                starts_table = not self.filled[row - 1] or wider
            else:
                starts_table = self.filled[row] > usual / 2 and all(map(_PREAMBLE.fullmatch, above))
            if starts_table and not _PREAMBLE.fullmatch(self.rows[row][0]):
                names, data = self.count_names_and_data(row)
                if names and not data:
                    return row
        return first

    def last_header_row(self, first: int) -> int:
        """The header's last row. A row of labels or units has words where the columns hold numbers or dates."""
        last = first
        while last + 1 < min(len(self.rows), first + _MOST_HEADER_ROWS) and self.rows[last + 1] != self.rows[first]:
            names, data = self.count_names_and_data(last + 1)
            filled = [cell for cell in self.rows[last + 1] if cell]
            only_units = (names or filled.count("-") > 1) and all(map(_UNIT.fullmatch, filled))
            if not only_units and (names < 2 or data):
                break
            last += 1
        return last

    def continues_below(self, row: int) -> bool:
        """Whether the next row names a column that this one leaves blank, as under a title that spans two columns."""
        pairs = zip(*self.rows[row : row + 2], strict=True)
        return any(under and not (cell or _UNIT.fullmatch(under)) for cell, under in pairs)

    def header_score(self, row: int) -> tuple[int, int, int]:
        """A sort key for header rows. Column names differ from each other, and are terser than labels and units."""
        names = {cell for cell in self.rows[row] if cell and not _UNIT.fullmatch(cell)}
        return len(names), -sum(bool(re.search(r"[ (\[%€$]", name)) for name in names), row


def find_header(rows: Rows, source: Source) -> Header:
    """The header among a file's first rows, which are given as text."""
    sample = _Sample(rows)
    if not any(sample.filled):
        raise FairDeskError(say("read.empty"))
    if source.header_row:
        first = source.header_row - 1
        if first >= len(rows) or not sample.filled[first]:
            raise FairDeskError(say("read.no_such_header", row=source.header_row), "header_row")
    else:
        first = sample.first_table_row()
    names, data = sample.count_names_and_data(first)
    titles = tuple(filter(any, sample.rows[:first]))
    if source.header_row is None:
        no_header = (bool(data) or not names) if source.columns else _is_data(sample, first, names, data)
    else:
        no_header = source.header_row == 0
    if no_header:
        warning = () if source.columns or source.header_row == 0 else (say("read.no_header"),)
        return Header(list(source.columns), 0, first, _title_notes(sample, first) + warning, titles)

    last = sample.last_header_row(first)
    chosen = first if source.header_row else max(range(first, last + 1), key=sample.header_score)
    if not source.header_row and chosen < last and sample.continues_below(chosen):
        chosen += 1
    notes = _title_notes(sample, chosen)
    if last > chosen:
        notes += (say("read.more_header", count=last - chosen, row=chosen + 1),)
    if source.columns:
        return Header(list(source.columns), chosen + 1, last + 1, (*notes, say("read.names_replaced", row=chosen + 1)))
    own = sample.rows[chosen][: len(rows[chosen])]
    if chosen and sample.filled[chosen - 1] > 1:
        # A cell that is merged over two header rows has its text in the upper one.
        own = [name or above for name, above in zip(own, sample.rows[chosen - 1], strict=False)]
    return Header(own, chosen + 1, last + 1, notes, titles)


def column_names(header: Header, source: Source, width: int) -> list[str]:
    if source.columns and len(source.columns) != width:
        raise FairDeskError(say("read.names_count", given=len(source.columns), found=width), "columns")
    if not header.names:
        return [f"column {place}" for place in range(1, width + 1)]
    return (header.names + [""] * width)[:width]


def _is_data(sample: _Sample, row: int, names: int, data: int) -> bool:
    cells = sample.rows[row]
    if sample.width > 2 and cells == [str(place) for place in range(sample.width)]:  # how pandas names bare columns
        return False
    has_number = not sample.numbers_and_dates.isdisjoint(cells)
    return data > 3 * names and (data > sample.filled[row] / 2 or has_number)


def _title_notes(sample: _Sample, header: int) -> tuple[Message, ...]:
    count = sum(map(bool, sample.filled[:header]))
    return (say("read.titles", count=count, row=header + 1),) if count else ()
