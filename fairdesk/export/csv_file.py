"""A table as CSV, in which users' text cannot become a spreadsheet's formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from fairdesk.engine.deployment.row_estimates import RowEstimates
from fairdesk.engine.exhibits.sheet import Sheet, as_text


def csv_bytes(columns: Sequence[str], lines: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(map(as_text, columns))
    writer.writerows(map(_cell, line) for line in lines)
    return text.getvalue().encode()


def table_bytes(sheet: Sheet, path: Path = Path()) -> bytes:
    """A workbook if the file's name asks for one, and otherwise CSV."""
    if path.suffix.casefold() != ".xlsx":
        return csv_bytes(sheet.columns, sheet.lines)
    from fairdesk.export.xlsx_file import xlsx_bytes

    return xlsx_bytes([sheet])


def estimates_bytes(found: RowEstimates, path: Path) -> bytes:
    """As `table_bytes`, by a quicker way for a million rows of CSV."""
    return table_bytes(found.sheet, path) if path.suffix.casefold() == ".xlsx" else found.csv()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    return as_text(value) if isinstance(value, str) else value
