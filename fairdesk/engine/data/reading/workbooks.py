"""The reader for Excel and OpenDocument workbooks."""

import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from fairdesk.engine.data.reading.header import SAMPLE_ROWS, column_names, find_header
from fairdesk.engine.data.reading.limits import check_shape
from fairdesk.engine.data.reading.raw_table import RawTable, cell_as_text, column_of_objects
from fairdesk.engine.data.table import Layout
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import Source

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(content: bytes, kind: str, source: Source) -> RawTable:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        if source.sheet is None:
            name, rows = _fullest_sheet(book, [name for name in sheets if name not in hidden] or list(sheets))
        else:
            name = _named_sheet(sheets, source.sheet)
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        locked = isinstance(error, PasswordError) or _ENCRYPTED in content
        raise FairDeskError(say("read.password") if locked else say("read.damaged", cause=str(error))) from error

    first_rows = rows[: (source.header_row or 0) + SAMPLE_ROWS]
    header = find_header([[cell_as_text(cell) for cell in row] for row in first_rows], source)
    cells = list(zip(*rows[header.start :], strict=True))
    if not header.row or source.columns:
        cells = [column for column in cells if any(cell != "" for cell in column)]
    names = column_names(header, source, len(cells))
    notes = header.notes
    if source.sheet is None and len(sheets) > 1:
        notes = (say("read.sheet_chosen", sheet=name, count=len(sheets)), *notes)
    columns = [column_of_objects(title, column) for title, column in zip(names, cells, strict=True)]
    return RawTable(columns, Layout(kind, sheets, name, header.row), notes)


def _fullest_sheet(book: CalamineWorkbook, names: list[str]) -> tuple[str, list[list[Any]]]:
    """The sheet with the most filled cells, or the first of equals."""
    best: tuple[str, list[list[Any]]] = ("", [])
    most = 0
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.height * sheet.width > most:
            check_shape(sheet.height, sheet.width)
            rows = sheet.to_python(skip_empty_area=False)
            if (filled := sum(len(row) - row.count("") for row in rows)) > most:
                best, most = (name, rows), filled
    return best


def _named_sheet(sheets: tuple[str, ...], wanted: str | int) -> str:
    for name in sheets:
        if cell_key(name) == cell_key(wanted):
            return name
    if isinstance(wanted, int) and 1 <= wanted <= len(sheets):
        return sheets[wanted - 1]
    raise FairDeskError(say("read.no_such_sheet", sheet=str(wanted), known=sheets), "sheet")
