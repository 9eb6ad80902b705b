"""CSV and its kin. Every cell is read as text, and a line with the wrong number of cells is an error."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa
from charset_normalizer import from_bytes

from fairdesk.engine.data.reading.blocks import read_blocks
from fairdesk.engine.data.reading.grid import Array, Grid, RawColumn
from fairdesk.engine.data.reading.heading import SAMPLE_ROWS, Heading, Rows, column_names, find_heading
from fairdesk.engine.data.table import Layout
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.progress import Progress
from fairdesk.engine.study.reading import Source
from fairdesk.engine.text import Message, say

# Commas also occur inside numbers, so they lose a tie.
_SEPARATORS = "\t;|,"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;]*\s*', re.IGNORECASE)
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19]")
_MOST_SHORT_ROWS = 1000
_BATCH = 20_000


def read_delimited(content: bytes, source: Source, progress: Progress) -> Grid:
    content, encoding = _as_utf8(content, source.encoding)
    if re.match(rb"\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\[?\s*\{\s*\")", content, re.I):
        raise FairDeskError(say("read.not_a_table"))
    lines = list(islice(_lines(content), (source.header_row or 0) + SAMPLE_ROWS))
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
    padded_quotes = any(f'{separator} "' in line for line in lines)
    values = None if padded_quotes or separator == " " else read_blocks(content, start, separator, width, progress)
    short_rows: dict[int, Message] = {}
    if values is None:
        values, short_rows = _read_by_line(content, heading.start, separator, width, progress)
    layout = Layout("csv", header_row=heading.row, separator=separator, encoding=encoding)
    columns = [RawColumn(name, cells) for name, cells in zip(names, values, strict=True)]
    return Grid(columns, layout, heading.notes, short_rows=short_rows)


def _as_utf8(content: bytes, given: str | None) -> tuple[bytes, str]:
    if given in (None, "utf-8") and b"\0" not in content and _is_utf8(content):
        return _without_marks(content), "utf-8"
    encoding = given
    if encoding is None:
        best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        if best is None:
            raise FairDeskError(say("read.not_a_table"))
        encoding = best.encoding
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise FairDeskError(say("read.unknown_encoding", encoding=encoding), "encoding") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FairDeskError(say("read.wrong_encoding", encoding=encoding, line=line), "encoding") from error
    content = text.encode()
    if b"\0" in content:
        if _BINARY.search(content):
            raise FairDeskError(say("read.not_a_table"))
        content = content.replace(b"\0", b"")  # the padding of fixed-width exports
    return _without_marks(content), codecs.lookup(encoding).name


def _without_marks(content: bytes) -> bytes:
    """Files that were joined end to end keep a byte order mark each. Windows ends the whole with Ctrl-Z."""
    if content.startswith(codecs.BOM_UTF8):
        content = content.replace(codecs.BOM_UTF8, b"")
    return content.removesuffix(b"\x1a")


def _is_utf8(content: bytes) -> bool:
    """Arrow parses UTF-8 in place, and checks it without making a copy."""
    ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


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


def _records(content: bytes, separator: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's line number, lines and cells. A quoted cell may run over several lines."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in _lines(content):
            taken.append(line)
            yield line

    number = 1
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
    content: bytes, skipped: int, separator: str, width: int, progress: Progress
) -> tuple[list[Array], dict[int, Message]]:
    chunks: list[list[Array]] = [[] for _ in range(width)]
    short_rows: dict[int, Message] = {}
    records = enumerate(islice(_records(content.rstrip(b"\r\n"), separator), skipped, None))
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
