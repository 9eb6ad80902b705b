"""The largest files that are read."""

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.text import say

MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
MOST_BYTES = 8 * 10**9


def check_shape(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise FairDeskError(say("read.too_long", most=MOST_ROWS))
    if columns > MOST_COLUMNS:
        raise FairDeskError(say("read.too_wide", count=columns, most=MOST_COLUMNS))


def check_size(unpacked: int) -> None:
    if unpacked > MOST_BYTES:
        raise FairDeskError(say("read.too_large", most=MOST_BYTES / 10**9))
