"""Limits on a file's rows, columns and bytes."""

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say

MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
MOST_BYTES = 8 * 10**9
_EXCEL_ROWS = (2**16, 2**20)


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise FairDeskError(say("read.too_long", most=MOST_ROWS))
    if columns > MOST_COLUMNS:
        raise FairDeskError(say("read.too_wide", count=columns, most=MOST_COLUMNS))


def truncation_notes(rows: int) -> tuple[Message, ...]:
    """A warning if the file has exactly as many rows as an Excel sheet, and so may have been truncated."""
    return (say("read.excel_limit", count=rows),) if rows in _EXCEL_ROWS else ()


def check_size(unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        raise FairDeskError(say("read.too_large", most=MOST_BYTES / 10**9))
