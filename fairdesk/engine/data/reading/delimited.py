"""CSV and its kin. Every cell is read as text, and a line with the wrong number of cells is an error."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

import pyarrow as pa

from fairdesk.engine.data.reading.blocks import Listener, filled_end, last_line, read_blocks
from fairdesk.engine.data.reading.encoding import END_OF_FILE, as_utf8, is_plain
from fairdesk.engine.data.reading.grid import Array, Grid, RawColumn
from fairdesk.engine.data.reading.heading import SAMPLE_ROWS, Heading, Rows, column_names, find_heading
from fairdesk.engine.data.reading.packing import joined
from fairdesk.engine.data.table import Layout
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.progress import Progress
from fairdesk.engine.study.reading import Source

Record = tuple[int, list[str], list[str]]

# Commas also occur inside numbers, so they lose a tie.
_SEPARATORS = "\t;|,"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;]*\s*', re.IGNORECASE)
_FOOTER_BYTES = 2**13
_MOST_SHORT_ROWS = 1000
_BATCH = 20_000
_HEAD = 2**20


@dataclass(frozen=True)
class _Plan:
    """What the first lines say of a file. Rows start on `line`, at byte `start`."""

    heading: Heading
    names: list[str]
    separator: str
    line: int
    start: int

    def grid(self, values: list[Array], encoding: str) -> Grid:
        layout = Layout("csv", header_row=self.heading.row, separator=self.separator, encoding=encoding)
        columns = [RawColumn(name, cells) for name, cells in zip(self.names, values, strict=True)]
        return Grid(columns, layout, self.heading.notes)


def read_as_it_comes(file: BinaryIO, source: Source, progress: Progress, listener: Listener) -> Grid | None:
    """A regular file in UTF-8, without ever holding all its bytes. None for any other, or if something is wrong."""
    head = file.read(_HEAD)
    mark = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    whole = len(head) < _HEAD
    top = head[mark:].removesuffix(END_OF_FILE) if whole else head[mark : last_line(head, len(head))]
    if source.encoding not in (None, "utf-8") or not is_plain(top):
        return None
    if not whole and len(top.splitlines()) < 2 * _lines_to_sample(source):
        return None
    try:
        plan = _plan(top, source)
    except FairDeskError:
        return None
    listener(memoryview(head)[: file.seek(mark + plan.start)])
    values = read_blocks(file, plan.separator, len(plan.names), progress, listener)
    return None if values is None else plan.grid(values, "utf-8")


def read_delimited(content: bytes, source: Source, progress: Progress) -> Grid:
    content, encoding = as_utf8(content, source.encoding)
    plan = _plan(content, source)
    width = len(plan.names)
    cut = _footer_start(content)
    file = io.BytesIO(content[:cut])
    file.seek(plan.start)
    if cut > plan.start and (most := read_blocks(file, plan.separator, width, progress)):
        rows = len(most[0])
        records = _records(content[cut:].rstrip(b"\r\n"), plan.separator, plan.line + rows)
        last, short_rows = _read_by_line(enumerate(records, rows), plan.separator, width, progress)
        values = [joined([*first.chunks, *second.chunks]) for first, second in zip(most, last, strict=True)]
    else:
        every = islice(_records(content.rstrip(b"\r\n"), plan.separator), plan.heading.start, None)
        values, short_rows = _read_by_line(enumerate(every), plan.separator, width, progress)
    return replace(plan.grid(values, encoding), short_rows=short_rows)


def _footer_start(content: bytes) -> int:
    """Footers are uneven, so the last lines are read one by one. They start straight after a filled line."""
    end = filled_end(content, last_line(content, max(len(content) - _FOOTER_BYTES, 0)))
    return end and end + (2 if content.startswith(b"\r\n", end) else 1)


def _plan(content: bytes, source: Source) -> _Plan:
    if re.match(rb"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\[?\s*\{\s*\")", content, re.I):
        raise FairDeskError(say("read.not_a_table"))
    lines = list(islice(_lines(content), _lines_to_sample(source)))
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    separator = _given_separator(source) or (declared[1] if declared else _find_separator(lines))

    records = list(islice(_records(content, separator), len(lines)))
    rows = [[] if declared and line == 1 else row for line, _, row in records]
    heading = find_heading(rows, source)
    body = rows[heading.start :]
    if not any(cell.strip() for row in body for cell in row):
        raise FairDeskError(say("read.no_rows"))
    heading, width = _fit_width(heading, body, source)
    names = column_names(heading, source, width)

    skipped = records[heading.start][0] - 1
    start = sum(len(line.encode()) for line in islice(_lines(content), skipped))
    return _Plan(heading, names, separator, skipped + 1, start)


def _lines_to_sample(source: Source) -> int:
    return (source.header_row or 0) + SAMPLE_ROWS


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _given_separator(source: Source) -> str | None:
    if source.separator is None:
        return None
    separator = _SEPARATOR_NAMES.get(source.separator.casefold(), source.separator)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise FairDeskError(say("read.bad_separator", separator=source.separator), "separator")
    return separator


def _find_separator(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    if lines and "," not in lines[0] and all(re.fullmatch(r"-?\d+(?:,\d+)?\s*", line) for line in lines[1:]):
        return ";"  # a single column, perhaps with decimal commas

    def agreeing(separator: str, fewest: int = 2) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return max((count for width, count in widths.items() if width >= fewest), default=0)

    best = max(_SEPARATORS, key=agreeing)
    if agreeing(best):
        return best
    return " " if len(lines) > 1 and agreeing(" ", 3) == len(lines) else ","


def _records(content: bytes, separator: str, number: int = 1) -> Iterator[Record]:
    """Each row's line number, lines and cells. A quoted cell may run over several lines."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in _lines(content):
            taken.append(line)
            yield line

    try:
        for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            yield number, taken[:], row
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise FairDeskError(say("read.open_quote", line=number)) from error


def _fit_width(heading: Heading, body: Rows, source: Source) -> tuple[Heading, int]:
    """The header sets the number of cells, but either it or the rows may end with a spare separator."""
    body = [row for row in body if any(row)]
    usual = Counter(map(len, body)).most_common(1)[0][0]
    named = len(heading.names)
    if not heading.row or source.columns or not any(heading.names[usual:] + [c for row in body for c in row[named:]]):
        return heading, usual
    if usual == named + 1 and all(row[0] == str(place) for place, row in enumerate(body, 1)) and len(body) > 2:
        # R writes row numbers with no name above them.
        return Heading(["", *heading.names], heading.row, heading.start, heading.notes), usual
    return heading, named


def _read_by_line(
    records: Iterator[tuple[int, Record]], separator: str, width: int, progress: Progress
) -> tuple[list[Array], dict[int, Message]]:
    chunks: list[list[Array]] = [[] for _ in range(width)]
    short_rows: dict[int, Message] = {}
    while batch := list(islice(records, _BATCH)):
        progress.check()
        for place, (line, lines, row) in batch:
            if len(lines) > 1 or (not lines[0].endswith(("\n", "\r")) and '"' in lines[0]):
                _check_quotes(line, lines, separator, width)
            if len(row) == width:
                continue
            complaint = say("read.ragged", line=line, found=len(row), expected=width)
            if "".join(row[width:]).strip() or len(short_rows) > _MOST_SHORT_ROWS:
                raise FairDeskError(complaint if len(row) > width else next(iter(short_rows.values())))
            if len(row) < width and "".join(row).strip():
                short_rows[place] = complaint
            row[:] = (row + [""] * width)[:width]
        for chunk, cells in zip(chunks, zip(*(row for _, (_, _, row) in batch), strict=True), strict=True):
            chunk.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks], short_rows


def _check_quotes(line: int, lines: list[str], separator: str, width: int) -> None:
    """A stray quotation mark would swallow the rows after it into one cell."""
    try:
        next(csv.reader([*lines[:-1], lines[-1].rstrip()], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise FairDeskError(say("read.open_quote", line=line)) from error
    if len(lines) > 1 and width > 1 and all(text.count(separator) == width - 1 for text in lines):
        raise FairDeskError(say("read.open_quote", line=line))
