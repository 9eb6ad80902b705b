"""The reader for Excel and OpenDocument workbooks."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.header import SAMPLE_ROWS, Header, column_names, find_header
from fairdesk.engine.reading.non_data_rows import SUBTOTAL
from fairdesk.engine.reading.raw_table import MOST_COLUMNS, RawTable, cell_as_text, check_shape, column_of_objects
from fairdesk.engine.reading.table import Layout
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import Source

Place = tuple[int, int]
"""A row and a column, from 0."""

_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3}\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c (?:[^>]* )?r="([A-Z]{1,3})(\d+)"[^>/]*>(?!</)')
_HEAD = 4096
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def xlsx_end(content: bytes, sheet: str, harmless: int) -> Place:
    """The last filled row and column. A sheet that declares at most `harmless` cells is taken at its word."""
    with ZipFile(io.BytesIO(content)) as archive:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        own = next(each for each in sheets if each.get("name") == sheet)
        link = next(value for key, value in own.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        part = "xl/" + target.removeprefix("/").removeprefix("xl/")
        with archive.open({name.lower(): name for name in archive.namelist()}[part.lower()]) as stream:
            if declared := _DIMENSION.search(head := stream.read(_HEAD)):
                row, column = xl_cell_to_rowcol(declared[1].decode())
                if (row + 1) * (column + 1) <= harmless:
                    return row, column
            row, letters = 1, b"A"
            while block := head + (more := stream.read(2**22)):
                if cells := _FILLED_CELL.findall(block):
                    row = max(row, int(cells[-1][1]))
                    letters = max({letters, *dict(cells)}, key=lambda name: (len(name), name))
                head = block[-_HEAD:] if more else b""
    return row - 1, xl_cell_to_rowcol(f"{letters.decode()}1")[1]


def ods_merged_cells(content: bytes, sheet: str) -> Iterator[tuple[Place, Place]]:
    """The first and the last cell of each merged range."""
    with ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    if b"-spanned=" not in xml:
        return
    name, row, column = None, 0, 0
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        tag = element.tag.removeprefix(_TABLE)
        if event == "start":
            if tag == "table":
                name, row = element.get(f"{_TABLE}name"), 0
        elif tag == "table-row":
            row, column = row + _count(element, "rows-repeated"), 0
            element.clear()
        elif tag in ("table-cell", "covered-table-cell"):
            last = row + _count(element, "rows-spanned") - 1, column + _count(element, "columns-spanned") - 1
            if name == sheet and last != (row, column):
                yield (row, column), last
            column += _count(element, "columns-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# A sheet is loaded as a full grid, so one far cell can take all memory. A table has far fewer cells for each byte.
_HARMLESS_CELLS = 5_000_000
_MOST_CELLS_PER_BYTE = 10
_BAD_XML = (BadZipFile, zlib.error, EOFError, ParseError, LookupError, StopIteration, ValueError)


@contextmanager
def _opened(content: bytes) -> Iterator[tuple[calamine.CalamineWorkbook, tuple[str, ...], tuple[str, ...]]]:
    """The workbook, the names of its sheets, and those on show: all of them, if all are hidden."""
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        on_show = [each for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible] or sheets
        yield book, tuple(each.name for each in sheets), tuple(each.name for each in on_show)
    except (calamine.CalamineError, ParseError) as error:
        locked = isinstance(error, calamine.PasswordError) or _ENCRYPTED in content
        raise FairDeskError(say("read.password") if locked else say("read.damaged", cause=str(error))) from error
    except BaseException as error:
        # calamine panics on some damaged files, and the class that this raises cannot be imported.
        if type(error).__name__ == "PanicException":
            raise FairDeskError(say("read.crashed")) from error
        raise


def _merged_cells(sheet: calamine.CalamineSheet, content: bytes, kind: str) -> list[tuple[Place, Place]]:
    return list(ods_merged_cells(content, sheet.name) if kind == "ods" else sheet.merged_cell_ranges or [])


def rows_by_sheet(content: bytes, kind: str) -> dict[str, list[list[Any]]]:
    with _opened(content) as (book, sheets, _):
        return {name: _load_sheet(book, name, content, kind).to_python() for name in sheets}


def read_workbook(content: bytes, kind: str, source: Source) -> RawTable:
    with _opened(content) as (book, sheets, on_show):
        wanted = on_show if source.sheet is None else [_named_sheet(sheets, source.sheet)]
        sheet, rows = _fullest_sheet(_load_sheet(book, name, content, kind) for name in wanted)
        name, merged = (sheet.name, _merged_cells(sheet, content, kind)) if sheet else ("", [])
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


def _load_sheet(book: calamine.CalamineWorkbook, name: str, content: bytes, kind: str) -> calamine.CalamineSheet:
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


def _fullest_sheet(sheets: Iterable[calamine.CalamineSheet]) -> tuple[calamine.CalamineSheet | None, list[list[Any]]]:
    """The sheet with the most filled cells, or the first of equals, and its rows."""
    best: tuple[calamine.CalamineSheet | None, list[list[Any]]] = (None, [])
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


def workbook_grids(content: bytes, kind: str) -> dict[str, list[list[Any]]]:
    """The cells of each sheet that is on show, with a cell that is merged downward in each of its rows."""
    grids = {}
    with _opened(content) as (book, _, on_show):
        for name in on_show:
            sheet = _load_sheet(book, name, content, kind)
            grids[name] = rows = sheet.to_python(skip_empty_area=False)
            for (top, left), (bottom, _right) in _merged_cells(sheet, content, kind):
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
    return grids
