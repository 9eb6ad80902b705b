"""Tables as one workbook, whose figures are numbers and whose text is never a formula."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

from xlsxwriter import Workbook

from fairdesk.engine.exhibits.sheet import Sheet, TableValue

MOST_LINES = 1_048_575
WIDEST = 70
HEADING, WRAPPED = {"bold": True, "bg_color": "#E9EEF3", "bottom": 1}, {"text_wrap": True, "valign": "top"}
_RATES = re.compile(
    r"(.+_rate|tpr|fpr|accuracy|revenue_kept|(reference_)?share|approvals_kept|refusals_approved)(_low|_high)?"
)
_AS_GIVEN = ("setting", "limit", "threshold", "cutoff", "from", "to")


def xlsx_bytes(sheets: Sequence[Sheet]) -> bytes:
    """The tables as a workbook. One that is too long for a sheet goes on in the next: `groups`, `groups 2`."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        for sheet in sheets:
            for part, start in enumerate(range(0, len(sheet.lines) or 1, MOST_LINES), 1):
                name = sheet.name if part == 1 else f"{sheet.name} {part}"
                _add_sheet(book, Sheet(name, sheet.columns, sheet.lines[start : start + MOST_LINES]))
    return content.getvalue()


def _add_sheet(book: Any, sheet: Sheet) -> None:
    grid = book.add_worksheet(sheet.name)
    heading = book.add_format(HEADING)
    # The prefix keeps text from becoming a formula when its cell is edited.
    text = book.add_format({"quote_prefix": True})
    for across, name in enumerate(sheet.columns):
        values = [line[across] for line in sheet.lines]
        number = book.add_format({"num_format": _number_format(name, values)})
        grid.set_column(across, across, min(WIDEST, max([len(name) + 4, *map(_width, values)])))
        grid.write_string(0, across, name, heading)
        for down, value in enumerate(values, 1):
            write_cell(grid, down, across, value, number, text)
    grid.freeze_panes(1, 0)
    grid.autofilter(0, 0, len(sheet.lines), len(sheet.columns) - 1)
    grid.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    grid.repeat_rows(0)


def review_bytes(sheets: Sequence[Sheet]) -> bytes:
    """Sheets for people to read and fill in: the figures are as the file has them, and an empty column is wide."""
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format(HEADING | WRAPPED)
        fills: tuple[dict[str, object], ...] = ({}, {"bg_color": "#FFE9A8"})
        styles = [[book.add_format(fill | more) for more in ({}, {"quote_prefix": True})] for fill in fills]
        prose = book.add_format({"quote_prefix": True} | WRAPPED)
        for sheet in sheets:
            grid, is_table = book.add_worksheet(sheet.name), len(sheet.columns) > 1
            lines = list(sheet.lines)
            for across, name in enumerate(sheet.columns):
                values = [line[across] for line in lines]
                widths = [len(str(each)) + 2 for each in values if each is not None] or [WIDEST // 2]
                widest = min(WIDEST // 2, max(*widths, *(len(word) + 4 for word in name.split()), 12))
                grid.set_column(across, across, widest if is_table else 2 * WIDEST)
                write_cell(grid, 0, across, name, heading, heading)
                for down, value in enumerate(values):
                    number, text = styles[(down, across) in sheet.marked]
                    write_cell(grid, down + 1, across, value, number, text if is_table else prose)
            if sheet.choices and lines:
                offered = {"validate": "list", "source": list(sheet.choices), "show_error": False}
                grid.data_validation(1, len(sheet.columns) - 1, len(lines), len(sheet.columns) - 1, offered)
            grid.set_landscape()
            grid.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
            if is_table:
                grid.set_row(0, 48)
                grid.freeze_panes(1, 1)
                grid.autofilter(0, 0, len(sheet.lines), len(sheet.columns) - 1)
    return content.getvalue()


def write_cell(grid: Any, down: int, across: int, value: TableValue, number: Any, text: Any) -> None:
    if isinstance(value, bool):
        grid.write_boolean(down, across, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        grid.write_number(down, across, value, number)
    elif isinstance(value, str) and value.startswith("<r>"):
        # XlsxWriter would take this for its own markup of rich text, and not escape it.
        grid.write_rich_string(down, across, value[0], value[1], value[2:], text)
    elif value is not None and value != "":
        grid.write_string(down, across, str(value), text)


def _number_format(column: str, values: Sequence[TableValue]) -> str:
    if _RATES.fullmatch(column):
        return "0.0%"
    if column in _AS_GIVEN:
        return "General"
    if column.startswith(("p_", "q_")):
        return "[<0.0001]0.0E+00;0.0000"
    if not any(isinstance(each, float) and not each.is_integer() for each in values):
        return "#,##0"
    return "#,##0.0" if column in ("n", "approved", "good", "bad", "newly_approved", "newly_refused") else "#,##0.0000"


def _width(value: TableValue) -> int:
    if isinstance(value, float):
        return len(f"{value:,.4f}") + 2
    return 0 if value is None else len(str(value)) + 3
