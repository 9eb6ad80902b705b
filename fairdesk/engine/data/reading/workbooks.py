"""The reader for Excel and OpenDocument workbooks."""

import io
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from fairdesk.engine.data.reading.header import SAMPLE_ROWS, Header, column_names, find_header
from fairdesk.engine.data.reading.limits import MOST_COLUMNS, check_shape
from fairdesk.engine.data.reading.non_data_rows import SUBTOTAL
from fairdesk.engine.data.reading.raw_table import RawTable, cell_as_text, column_of_objects
from fairdesk.engine.data.reading.sheet_xml import Place, ods_merged_cells, xlsx_end
from fairdesk.engine.data.table import Layout
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import Source

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# A sheet is loaded as a full grid, so one far cell can take all memory. A table has far fewer cells for each byte.
_HARMLESS_CELLS = 5_000_000
_MOST_CELLS_PER_BYTE = 10
_BAD_XML = (BadZipFile, zlib.error, EOFError, ParseError, LookupError, StopIteration, ValueError)


def read_workbook(content: bytes, kind: str, source: Source) -> RawTable:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        if source.sheet is None:
            wanted = [name for name in sheets if name not in hidden] or list(sheets)
        else:
            wanted = [_named_sheet(sheets, source.sheet)]
        sheet, rows = _fullest_sheet(_load_sheet(book, name, content, kind) for name in wanted)
        name, merged = sheet.name if sheet else "", list[tuple[Place, Place]]()
        if sheet:
            merged += ods_merged_cells(content, name) if kind == "ods" else sheet.merged_cell_ranges or []
    except (CalamineError, ParseError) as error:
        locked = isinstance(error, PasswordError) or _ENCRYPTED in content
        raise FairDeskError(say("read.password") if locked else say("read.damaged", cause=str(error))) from error

    first_rows = rows[: (source.header_row or 0) + SAMPLE_ROWS]
    header = find_header([[cell_as_text(cell) for cell in row] for row in first_rows], source)
    filled = _fill_merged(rows, merged, header)
    cells = list(zip(*rows[header.start :], strict=True))
    # HMDA's fields are known by their place, so a blank one counts.
    if (not header.row or source.columns) and not source.hmda:
        cells = [column for column in cells if any(cell != "" for cell in column)]
    names = column_names(header, source, len(cells))
    notes = header.notes + ((say("read.merged", columns=filled),) if filled else ())
    if source.sheet is None and len(sheets) > 1:
        notes = (say("read.sheet_chosen", sheet=name, count=len(sheets)), *notes)
    columns = [column_of_objects(title, column) for title, column in zip(names, cells, strict=True)]
    return RawTable(columns, Layout(kind, sheets, name, header.row), notes, titles=header.titles)


def _load_sheet(book: CalamineWorkbook, name: str, content: bytes, kind: str) -> CalamineSheet:
    most = max(_HARMLESS_CELLS, _MOST_CELLS_PER_BYTE * len(content))

    def check(row: int, column: int) -> None:
        if (row + 1) * (column + 1) > most:
            raise FairDeskError(say("read.stray_cell", sheet=name, cell=xl_rowcol_to_cell(row, column)))

    if kind == "xlsx":
        with suppress(*_BAD_XML):  # calamine says what is damaged
            check(*xlsx_end(content, name, most))
    sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
    check(*sheet.end or (0, 0))
    return sheet


def _fullest_sheet(sheets: Iterable[CalamineSheet]) -> tuple[CalamineSheet | None, list[list[Any]]]:
    """The sheet with the most filled cells, or the first of equals, and its rows."""
    best: tuple[CalamineSheet | None, list[list[Any]]] = (None, [])
    most = 0
    for sheet in sheets:
        if sheet.height * sheet.width > most:
            rows = sheet.to_python(skip_empty_area=False)
            filled = sum(len(row) - row.count("") for row in rows)
            if (width := len(rows[0])) > MOST_COLUMNS and filled < len(rows) * width / 2:
                cell = xl_rowcol_to_cell(len(rows) - 1, width - 1)
                raise FairDeskError(say("read.stray_cell", sheet=sheet.name, cell=cell))
            check_shape(sheet.height, sheet.width)
            if filled > most:
                best, most = (sheet, rows), filled
    return best


def _fill_merged(rows: list[list[Any]], merged: list[tuple[Place, Place]], header: Header) -> tuple[str, ...]:
    """Copy each merged cell to the data cells that it covers, and give their columns' names.

    A row with nothing else in it is a title, a remark or empty, and a total's label is no value.
    """
    names = {place: name for place, name in enumerate(header.names) if name and header.row}
    copies = []
    for (top, left), (bottom, right) in merged:
        if not (header.start <= top < len(rows) and left < len(rows[top])) or (value := rows[top][left]) == "":
            continue
        is_total = re.search(SUBTOTAL, str(value))
        places = [left, *(place for place in names if left < place <= right and not is_total)]
        for number, row in enumerate(rows[top : bottom + 1], top):
            if len(row) - row.count("") > (number == top):
                copies += [(row, place, value) for place in places if row[place] == ""]
    for row, place, value in copies:
        row[place] = value
    places = sorted({place for _, place, _ in copies})
    return tuple(names.get(place) or xl_col_to_name(place) for place in places)


def _named_sheet(sheets: tuple[str, ...], wanted: str | int) -> str:
    for name in sheets:
        if cell_key(name) == cell_key(wanted):
            return name
    if isinstance(wanted, int) and 1 <= wanted <= len(sheets):
        return sheets[wanted - 1]
    raise FairDeskError(say("read.no_such_sheet", sheet=str(wanted), known=sheets), "sheet")
