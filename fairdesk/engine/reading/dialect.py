"""A CSV file's separator, header and column names, inferred from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.header import SAMPLE_ROWS, Header, Rows, column_names, find_header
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
