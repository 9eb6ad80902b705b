"""A table as CSV, in which users' text cannot become a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
# A signed number, or a range in words such as "-5 to 0", computes nothing.
_HARMLESS = re.compile(r"[-+]?[\d.,]*%?(?: (?:to|and|or|à|et|ou) (?:[-+]?[\d.,]+%?|[^\W\d_]+))?")


def csv_bytes(columns: Sequence[str], lines: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(map(as_text, columns))
    writer.writerows(map(_cell, line) for line in lines)
    return text.getvalue().encode()


def as_text(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate."""
    risky = text.lstrip(" ").startswith(_STARTS_A_FORMULA) and not _HARMLESS.fullmatch(text)
    return f"'{text}" if risky else text


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    return as_text(value) if isinstance(value, str) else value
