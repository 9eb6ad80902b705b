"""Which of a sheet's first rows names the columns, and where the data starts."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fairdesk.engine.data.reading.dates import read_dates
from fairdesk.engine.data.reading.limits import check_shape
from fairdesk.engine.data.reading.numbers import NO_VALUE, read_numbers
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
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
class Heading:
    """`row` counts from 1, and is 0 where there is no header. `start` rows come before the data."""

    names: list[str]
    row: int
    start: int
    notes: tuple[Message, ...] = ()


def figures(texts: list[str]) -> set[str]:
    """The texts that are numbers or dates."""
    distinct = list(set(texts))
    array = pa.array(distinct, pa.string())
    return {distinct[place] for place in np.flatnonzero(read_numbers(array).found | read_dates(array).found)}


class _Sample:
    def __init__(self, rows: Rows) -> None:
        self.width = max(map(len, rows), default=0)
        check_shape(0, self.width)
        self.rows = [[cell.strip() for cell in row] + [""] * (self.width - len(row)) for row in rows]
        self.filled = [sum(map(bool, row)) for row in self.rows]
        self.figures = figures([cell for row in self.rows for cell in row])

    def extent(self, row: int) -> int:
        return max((place + 1 for place, cell in enumerate(self.rows[row]) if cell), default=0)

    def signs(self, row: int) -> tuple[int, int]:
        """How many different cells of a row look like names, and how many cells look like the data under them."""
        own = self.rows[row]
        below = [other for other in self.rows[row + 1 :] if other != own]
        names, data = set(), 0
        for place, cell in enumerate(own):
            if cell in ("", "-"):
                continue
            under = [other[place] for other in below if other[place].casefold() not in NO_VALUE]
            of_figures = sum(other in self.figures for other in under) > len(under) / 2
            if _YEAR.fullmatch(cell) and under and not any(map(_YEAR.fullmatch, under)) and self._has_years(own):
                names.add(cell)
            elif cell in self.figures or cell in under or (of_figures and cell.casefold() in NO_VALUE):
                data += 1
            elif of_figures:
                names.add(cell)
        return len(names), data

    def _has_years(self, row: list[str]) -> bool:
        """Columns named 2022 and 2023, as against an amount that happens to be 2000."""
        numbers = [cell for cell in row if cell in self.figures]
        return len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers))

    def first_of_table(self) -> int:
        """Titles and notes fill fewer cells than the table under them."""
        usual = max(Counter(count for count in self.filled if count > 1).items(), key=_commonest, default=(1, 0))[0]
        first = next(row for row, count in enumerate(self.filled) if count > usual / 2)
        for row in range(first + 1, min(len(self.rows), first + _MOST_TITLE_ROWS)):
            above = [cells[0] for cells in self.rows[:row] if any(cells)]
            if self.filled[row] > max(self.filled[:row]):
                apart = not self.filled[row - 1] or self.extent(row) > max(map(self.extent, range(row)))
            else:
                apart = self.filled[row] > usual / 2 and all(map(_PREAMBLE.fullmatch, above))
            if apart and not _PREAMBLE.fullmatch(self.rows[row][0]):
                names, data = self.signs(row)
                if names and not data:
                    return row
        return first

    def last_of_header(self, first: int) -> int:
        """A second header row, of labels or units, has words where the columns hold figures."""
        last = first
        while last + 1 < min(len(self.rows), first + _MOST_HEADER_ROWS) and self.rows[last + 1] != self.rows[first]:
            names, data = self.signs(last + 1)
            filled = [cell for cell in self.rows[last + 1] if cell]
            only_units = (names or filled.count("-") > 1) and all(map(_UNIT.fullmatch, filled))
            if not only_units and (names < 2 or data):
                break
            last += 1
        return last

    def completes(self, row: int) -> bool:
        """Whether the next row names a column that this one leaves blank, as under a title that spans two columns."""
        return any(
            under and not (cell or _UNIT.fullmatch(under))
            for cell, under in zip(*self.rows[row : row + 2], strict=True)
        )

    def merit(self, row: int) -> tuple[int, int, int]:
        """Names differ from each other, and are terser than labels and units."""
        names = {cell for cell in self.rows[row] if cell and not _UNIT.fullmatch(cell)}
        return len(names), -sum(bool(re.search(r"[ (\[%€$]", name)) for name in names), row


def find_heading(rows: Rows, source: Source) -> Heading:
    """`rows` are the first of the sheet, as text."""
    sample = _Sample(rows)
    if not any(sample.filled):
        raise FairDeskError(say("read.empty"))
    if source.header_row:
        first = source.header_row - 1
        if first >= len(rows) or not sample.filled[first]:
            raise FairDeskError(say("read.no_such_header", row=source.header_row), "header_row")
    else:
        first = sample.first_of_table()
    names, data = sample.signs(first)
    if source.header_row is None:
        headless = (bool(data) or not names) if source.columns else _is_data(sample, first, names, data)
    else:
        headless = source.header_row == 0
    if headless:
        notes = _titles(sample, first) + (() if source.columns or source.header_row == 0 else (say("read.no_header"),))
        return Heading(list(source.columns), 0, first, notes)

    last = sample.last_of_header(first)
    chosen = first if source.header_row else max(range(first, last + 1), key=sample.merit)
    if not source.header_row and chosen < last and sample.completes(chosen):
        chosen += 1
    notes = _titles(sample, chosen)
    if last > chosen:
        notes += (say("read.more_header", count=last - chosen, row=chosen + 1),)
    if source.columns:
        return Heading(list(source.columns), chosen + 1, last + 1, (*notes, say("read.names_replaced", row=chosen + 1)))
    own = sample.rows[chosen][: len(rows[chosen])]
    if chosen and sample.filled[chosen - 1] > 1:
        # A cell that is merged over two header rows has its text in the upper one.
        own = [name or above for name, above in zip(own, sample.rows[chosen - 1], strict=False)]
    return Heading(own, chosen + 1, last + 1, notes)


def column_names(heading: Heading, source: Source, width: int) -> list[str]:
    if source.columns and len(source.columns) != width:
        raise FairDeskError(say("read.names_count", given=len(source.columns), found=width), "columns")
    if not heading.names:
        return [f"column {place}" for place in range(1, width + 1)]
    return (heading.names + [""] * width)[:width]


def _is_data(sample: _Sample, row: int, names: int, data: int) -> bool:
    cells = sample.rows[row]
    if sample.width > 2 and cells == [str(place) for place in range(sample.width)]:  # how pandas names bare columns
        return False
    return data > 3 * names and (data > sample.filled[row] / 2 or any(cell in sample.figures for cell in cells))


def _titles(sample: _Sample, header: int) -> tuple[Message, ...]:
    count = sum(map(bool, sample.filled[:header]))
    return (say("read.titles", count=count, row=header + 1),) if count else ()


def _commonest(item: tuple[int, int]) -> tuple[int, int]:
    return item[1], item[0]
