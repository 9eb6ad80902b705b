"""What calamine does not tell of a sheet: how far it reaches before it is loaded, and OpenDocument's merged cells."""

import io
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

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
