"""The reader for CSV and other delimited text. Every cell is read as text, and a malformed line is an error.

The separator, header and column names are inferred from the first lines.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.base.encoding import detect_encoding
from fairdesk.engine.reading import raw_table as limits
from fairdesk.engine.reading.header import SAMPLE_ROWS, Header, Rows, column_names, find_header
from fairdesk.engine.reading.numbers import matches
from fairdesk.engine.reading.raw_table import RawColumn, RawTable, chunks_of, text_bytes
from fairdesk.engine.reading.table import Codes, Layout
from fairdesk.engine.study.reading import Source

# Commas also occur inside numbers, so they lose a tie.
_SEPARATORS = "\t;|,"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " "}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;]*\s*', re.IGNORECASE)
_OTHER_FORMAT = re.compile(r'\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|‰PNG|\[?\s*\{\s*")'.encode(), re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """How a CSV file is laid out. Its data starts on `first_line`, counted from 1, at byte `start`."""

    header: Header
    names: list[str]
    separator: str
    first_line: int
    start: int


def sniff_dialect(content: bytes, source: Source) -> Dialect:
    """Infer whatever `source` does not set. `content` is UTF-8."""
    if _OTHER_FORMAT.match(content):
        raise FairDeskError(say("read.not_a_table"))
    lines = list(islice(_lines(content), (source.header_row or 0) + SAMPLE_ROWS))
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    separator = _given_separator(source) or (declared[1] if declared else _find_separator(lines))

    sample = list(islice(numbered_rows(content, separator), len(lines)))
    rows = [[] if declared and line == 1 else row for line, row in sample]
    header = find_header(rows, source)
    body = rows[header.start :]
    if not any(cell.strip() for row in body for cell in row):
        raise FairDeskError(say("read.no_rows"))
    header, width = _fit_width(header, body, source)
    first_line = sample[header.start][0]
    start = sum(len(line.encode()) for line in islice(_lines(content), first_line - 1))
    return Dialect(header, column_names(header, source, width), separator, first_line, start)


def text_grid(content: bytes) -> list[list[str]]:
    """Every row's cells, with no header sought. `content` is UTF-8."""
    lines = list(islice(_lines(content), SAMPLE_ROWS))
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    return [row for _, row in numbered_rows(content, declared[1] if declared else _find_separator(lines))]


def numbered_rows(content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells. A cell past the csv module's limit counts as an unclosed quote."""
    reader, line = csv.reader(_lines(content), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise FairDeskError(say("read.open_quote", line=line)) from error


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
    """The separator that cuts the most lines into the same number of cells."""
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


def _fit_width(header: Header, body: Rows, source: Source) -> tuple[Header, int]:
    """The header and the number of cells. The header sets it, but it or the rows may end with a spare separator."""
    body = [row for row in body if any(row)]
    usual = Counter(map(len, body)).most_common(1)[0][0]
    named = len(header.names)
    if not header.row or source.columns or not any(header.names[usual:] + [c for row in body for c in row[named:]]):
        return header, usual
    if usual == named + 1 and all(row[0] == str(place) for place, row in enumerate(body, 1)) and len(body) > 2:
        # R writes row numbers with no name above them.
        return replace(header, names=["", *header.names]), usual
    return header, named


_BLOCK_BYTES = 2**22
_MOST_SHORT_ROWS = 1000
_LINE_END = r"\r\n?|\n"
_CONTROL_CHARACTER = re.compile(rb"[\x01-\x08\x0e-\x19]")
_BLANK_CELL = re.compile(r'\s*(?:"\s*"\s*)?')


def read_delimited(content: bytes, source: Source, progress: Progress) -> RawTable:
    content, encoding = as_utf8(content, source.encoding)
    dialect = sniff_dialect(content, source)
    body = _body(content, dialect, progress)
    try:
        table, ragged = _parse(body, dialect, progress)
    except pa.ArrowInvalid as error:
        # A row is longer than a block, as it is after an unclosed quote. Arrow does not say on which line.
        for _ in numbered_rows(content, dialect.separator):
            progress.check()
        raise FairDeskError(say("read.damaged", cause=str(error))) from error
    starts = _row_starts(table, ragged)
    _check_quotes(body, starts, dialect)
    repaired, short_rows = _repair(ragged, starts, dialect)
    if ragged:
        table = _insert_rows(table, _parse(repaired, dialect, progress)[0], list(ragged))
    columns = [RawColumn(name, values[:-1]) for name, values in zip(dialect.names, table.columns, strict=True)]
    layout = Layout("csv", header_row=dialect.header.row, separator=dialect.separator, encoding=encoding)
    return RawTable(columns, layout, dialect.header.notes, short_rows=short_rows, titles=dialect.header.titles)


def as_utf8(content: bytes, given: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the name of the encoding that it was in."""
    if (encoding := given or detect_encoding(content)) is None:
        raise FairDeskError(say("read.not_a_table"))
    try:
        if given or encoding != "utf_8":  # spares a large file two copies
            content = content.decode(encoding).encode()
    except LookupError as error:
        raise FairDeskError(say("read.unknown_encoding", encoding=encoding), "encoding") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise FairDeskError(say("read.wrong_encoding", encoding=encoding, line=line), "encoding") from error
    if b"\0" in content and _CONTROL_CHARACTER.search(content):
        raise FairDeskError(say("read.not_a_table"))
    # Fixed-width exports pad with NUL. Files that were joined may each keep a byte order mark and a Ctrl-Z.
    for mark in (b"\0", codecs.BOM_UTF8, b"\x1a"):
        if mark[:1] in content:  # one byte is far quicker to look for than three
            content = content.replace(mark, b"")
    return content, codecs.lookup(encoding).name


def _body(content: bytes, dialect: Dialect, progress: Progress) -> bytes:
    """The data lines, then one empty line: a quote that the last row leaves open swallows it, and so is noticed."""
    end, width = len(content), len(dialect.names)
    while content[end - 1] in b"\r\n":
        end -= 1
    if end - dialect.start >= limits.MOST_ROWS * width:
        limits.check_shape(1 + max(content.count(mark, dialect.start, end) for mark in (b"\n", b"\r")), width)
    lines = memoryview(content)[dialect.start : end]
    # Arrow does not skip the spaces that start a cell. That matters before a quote, and where spaces separate cells.
    boundary = re.escape(dialect.separator.encode()) + rb"\r\n"
    if not re.search(rb" (?<![^%b] )%b" % (boundary, b"" if dialect.separator == " " else b' *"'), lines):
        return b"".join([lines, b"\r\n\r\n"])
    stripped = bytearray()
    for cells in re.finditer(rb' *((?:(?! )(?:"[^"]*"?)*[^%b]*[%b]?){1,1000})' % (boundary, boundary), lines):
        progress.check()
        stripped += cells[1]
    return b"".join([stripped, b"\r\n\r\n"])


class _CancellableBytes(io.BytesIO):
    def __init__(self, content: bytes, progress: Progress) -> None:
        super().__init__(content)
        self._progress = progress

    def read(self, size: int | None = -1) -> bytes:
        self._progress.check()
        return super().read(size)


def _parse(body: bytes, dialect: Dialect, progress: Progress) -> tuple[pa.Table, dict[int, arrow_csv.InvalidRow]]:
    """The rows that have the right number of cells, and the ragged ones by their index among all rows."""
    ragged = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row
        return "skip"

    names = [str(place) for place in range(len(dialect.names))]
    # With threads, Arrow does not number the ragged rows.
    read = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES)
    parse = arrow_csv.ParseOptions(
        delimiter=dialect.separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
    )
    convert = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    return arrow_csv.read_csv(_CancellableBytes(body, progress), read, parse, convert), ragged


def _row_starts(table: pa.Table, ragged: dict[int, arrow_csv.InvalidRow]) -> Codes:
    """The line of the body, from 0, on which each row starts; then the number of lines."""
    breaks = np.zeros(table.num_rows, np.int64)
    for values in table.columns:
        if any(text_bytes(chunk)[1].min(initial=255) <= ord("\r") for chunk in chunks_of(values)):
            breaks += pc.count_substring_regex(values, _LINE_END).to_numpy()
    # Arrow drops the last line end of a ragged row's text, even inside an open quote. The other one is left.
    ragged_breaks = [len(re.findall(_LINE_END, row.text)) for row in ragged.values()]
    breaks = np.insert(breaks, [index - earlier for earlier, index in enumerate(ragged)], ragged_breaks)
    return np.append(0, np.cumsum(breaks + 1))


def _check_quotes(body: bytes, starts: Codes, dialect: Dialect) -> None:
    """Refuse a stray quotation mark. It shows as a row of several lines, or as an odd mark on the last line."""
    multiline = np.diff(starts) > 1
    suspect = multiline.copy()
    suspect[-2:-1] |= not multiline[-1] and body[-_BLOCK_BYTES:].splitlines()[-2].count(b'"') % 2 == 1
    if not suspect.any():
        return
    lines = pc.split_pattern_regex(pa.array([body], pa.large_string()), _LINE_END).values
    rows = pc.binary_join(pa.LargeListArray.from_arrays(starts, lines).filter(suspect), pa.scalar("\n", lines.type))
    separator, width = re.escape(dialect.separator), len(dialect.names)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}][^{separator}]*|)'
    malformed = ~matches(rows, rf"^{cell}(?:{separator}{cell})*\s*$")
    # Two stray marks make one well-formed cell of the rows between them. It is huge, or each line is a whole row.
    is_whole = pc.count_substring(lines, dialect.separator).to_numpy()[: starts[-1]] == width - 1
    swallowed = np.logical_and.reduceat(is_whole, starts[:-1])[suspect] & (width > 1)
    swallowed |= pc.utf8_length(rows).to_numpy() > csv.field_size_limit()
    if len(stray := starts[:-1][suspect][malformed | (swallowed & multiline[suspect])]):
        raise FairDeskError(say("read.open_quote", line=dialect.first_line + int(stray[0])))


def _repair(
    ragged: dict[int, arrow_csv.InvalidRow], starts: Codes, dialect: Dialect
) -> tuple[bytes, dict[int, Message]]:
    """The ragged rows, padded or cut to the table's width; and the error for each short one, unless it is a footer."""
    separator, width = dialect.separator, len(dialect.names)
    lines, short_rows = [], {}
    for index, row in ragged.items():
        line = dialect.first_line + int(starts[index])
        error = say("read.ragged", line=line, found=row.actual_columns, expected=width)
        text, *spare = row.text.rsplit(separator, max(row.actual_columns - width, 0))
        if not all(map(_BLANK_CELL.fullmatch, spare)):
            raise FairDeskError(error)
        if not spare and not all(map(_BLANK_CELL.fullmatch, text.split(separator))):
            short_rows[index] = error
        if len(short_rows) > _MOST_SHORT_ROWS:
            raise FairDeskError(next(iter(short_rows.values())))
        lines.append(text + separator * (width - row.actual_columns) + "\n")
    return "".join(lines).encode(), short_rows


def _insert_rows(table: pa.Table, rows: pa.Table, indices: list[int]) -> pa.Table:
    """Insert `rows` at those indices of the result. It goes by batches, since an array holds at most 2 GB."""
    above = np.array(indices) - np.arange(len(indices))
    pieces, start = [], 0
    for batch in table.to_batches():
        first, last = np.searchsorted(above, [start, start + len(batch)])
        piece = pa.Table.from_batches([batch, *rows[first:last].to_batches()])
        order = np.insert(np.arange(len(batch)), above[first:last] - start, np.arange(len(batch), len(piece)))
        pieces.append(piece.take(order) if last > first else piece)
        start += len(batch)
    return pa.concat_tables(pieces)
