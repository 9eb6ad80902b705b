"""The quick way through a CSV that has one whole row on each line: a block of lines at a time, on every core."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fairdesk.engine.data.reading import limits
from fairdesk.engine.data.reading.encoding import END_OF_FILE, is_plain
from fairdesk.engine.data.reading.grid import LASTING_MEMORY, Array, text_bytes, threads
from fairdesk.engine.data.reading.numbers import matches
from fairdesk.engine.data.reading.packing import joined, packed
from fairdesk.engine.progress import Progress

_BLOCK = 2**23

Listener = Callable[[memoryview], None]
"""Is shown each byte that is read, once and in order."""


class _IrregularError(Exception):
    """Some line is not plain text, or not one whole row."""


def read_blocks(
    file: BinaryIO, separator: str, width: int, progress: Progress, listener: Listener = lambda _: None
) -> list[Array] | None:
    """The rest of the file: each column as text, or as whole numbers that give that text back. None if irregular."""
    if separator == " ":  # Arrow would not take a run of spaces for one separator
        return None
    not_whole: set[int] = set()

    def read(block: bytes, end: int) -> list[Array]:
        columns = _split(block, end, separator, width)
        for place, texts in enumerate(columns):
            if place not in not_whole and (numbers := packed(texts)) is not None:
                columns[place] = numbers
            else:
                not_whole.add(place)
        return columns

    jobs: list[Future[list[Array]]] = []
    try:
        _check_limits(file, width, progress)
        with ThreadPoolExecutor(threads()) as pool:
            for block, end in _blocks(file, progress, listener):
                jobs.append(pool.submit(read, block, end))
                if len(jobs) > threads():  # so that only a few blocks are held at once
                    jobs[-threads() - 1].result()
            return [joined(chunks) for chunks in zip(*(job.result() for job in jobs), strict=True)]
    except (_IrregularError, pa.ArrowInvalid):
        return None


def _check_limits(file: BinaryIO, width: int, progress: Progress) -> None:
    """The lines are counted first only where there is room for too many."""
    start, rows = file.tell(), 0
    if file.seek(0, os.SEEK_END) - start >= limits.MOST_ROWS * width:
        file.seek(start)
        rows = sum(_count_lines(block, end) for block, end in _blocks(file, progress, lambda _: None))
    limits.check_shape(rows, width)
    file.seek(start)


def _blocks(file: BinaryIO, progress: Progress, listener: Listener) -> Iterator[tuple[bytes, int]]:
    """Each block, and where its rows end. Its last filled line may be cut short, so the next block starts with it."""
    while True:
        progress.check()
        block = file.read(_BLOCK)
        end = filled_end(block, len(block))
        if len(block) < _BLOCK:
            listener(memoryview(block))
            yield block, end
            return
        if not (end := last_line(block, end)):
            raise _IrregularError
        file.seek(end - len(block), os.SEEK_CUR)
        listener(memoryview(block)[:end])
        yield block, end


def filled_end(block: bytes, end: int) -> int:
    """Where the last filled line before `end` stops."""
    while end and block[end - 1] in b"\r\n" + END_OF_FILE:
        end -= 1
    return end


def last_line(block: bytes, end: int) -> int:
    """Where the line that reaches `end` starts."""
    return block.rfind(_line_end(block), 0, end) + 1


def _line_end(block: bytes) -> bytes:
    return b"\n" if b"\n" in block else b"\r"


def _count_lines(block: bytes, end: int) -> int:
    """Several times quicker than `bytes.count`."""
    content, line_end = np.frombuffer(block, np.uint8)[: end - 1], ord(_line_end(block))
    return 1 + sum(int(np.count_nonzero(content[start : start + 2**18] == line_end)) for start in range(0, end, 2**18))


def _split(block: bytes, end: int, separator: str, width: int) -> list[Array]:
    # Arrow would close a quotation mark that the last line leaves open.
    if not is_plain(block, end) or block.count(b'"', last_line(block, end - 1), end) % 2:
        raise _IrregularError
    names = [str(place) for place in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(memoryview(block)[:end]),
        arrow_csv.ReadOptions(column_names=names, use_threads=False),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    # Nor does it take a quotation mark after a space for the start of a cell.
    if b'"' in block and (table.num_rows != _count_lines(block, end) or any(map(_has_padded_quotes, table.columns))):
        raise _IrregularError
    return [column.chunk(0) for column in table.combine_chunks(LASTING_MEMORY).columns]


def _has_padded_quotes(texts: Array) -> bool:
    if not any((text_bytes(chunk)[1] == ord('"')).any() for chunk in texts.chunks):
        return False
    return bool(matches(texts, '^ +"').any())
