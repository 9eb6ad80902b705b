"""The quick way through a CSV that has one whole row on each line: a block of lines at a time, on every core."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fairdesk.engine.data.reading.grid import LASTING_MEMORY, Array, threads
from fairdesk.engine.data.reading.limits import check_shape
from fairdesk.engine.data.reading.packing import joined, packed
from fairdesk.engine.progress import Progress

_BLOCK = 2**23


class _IrregularError(Exception):
    """Some line is not one whole row."""


def read_blocks(content: bytes, start: int, separator: str, width: int, progress: Progress) -> list[Array] | None:
    """Each column as text, or as whole numbers that give that text back. None for any other kind of file."""
    end = len(content)
    while end > start and content[end - 1] in b"\r\n":
        end -= 1
    line_end = b"\n" if content.find(b"\n", start, end) >= 0 else b"\r"
    not_whole: set[int] = set()

    def read(block: memoryview, lines: int) -> list[Array]:
        progress.check()
        columns = _split(block, separator, lines, width)
        for place, texts in enumerate(columns):
            if place not in not_whole and (numbers := packed(texts)) is not None:
                columns[place] = numbers
            else:
                not_whole.add(place)
        return columns

    try:
        blocks = list(_blocks(content, start, end, line_end))
        lines = [_occurrences(line_end, block[:-1]) + 1 for block in blocks]
        check_shape(sum(lines), width)
        with ThreadPoolExecutor(threads()) as pool:
            parts = list(pool.map(read, blocks, lines))
    except (_IrregularError, pa.ArrowInvalid):
        return None
    return [joined(chunks) for chunks in zip(*parts, strict=True)]


def _blocks(content: bytes, start: int, end: int, line_end: bytes) -> Iterator[memoryview]:
    while start < end:
        stop = content.find(line_end, start + _BLOCK, end) + 1 or end
        # Arrow would close a quotation mark that a block's last line leaves open.
        if content.count(b'"', max(start, content.rfind(line_end, start, stop - 1)), stop) % 2:
            raise _IrregularError
        yield memoryview(content)[start:stop]
        start = stop


def _occurrences(byte: bytes, content: memoryview) -> int:
    """Several times quicker than `bytes.count`."""
    pieces = (np.frombuffer(content[start : start + 2**18], np.uint8) for start in range(0, len(content), 2**18))
    return sum(int(np.count_nonzero(piece == ord(byte))) for piece in pieces)


def _split(block: memoryview, separator: str, lines: int, width: int) -> list[Array]:
    names = [str(place) for place in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(block),
        arrow_csv.ReadOptions(column_names=names, use_threads=False),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    if table.num_rows != lines:
        raise _IrregularError
    return [column.chunk(0) for column in table.combine_chunks(LASTING_MEMORY).columns]
