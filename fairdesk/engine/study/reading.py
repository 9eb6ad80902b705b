"""The study's settings for reading a data file."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fairdesk.engine.study.cells import Cell
from fairdesk.engine.study.section import Cells, Names, Section

ColumnType = Literal["number", "text", "date"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
DateOrColumn = Annotated[str, BeforeValidator(lambda value: str(value)[:10] if isinstance(value, date) else value)]


class Source(Section):
    """A data file and its layout; what is unset is detected. A `header_row` of 0 means no header.

    With `hmda`, the file's fields are named and decoded, and `lender` is the LEI of the lender whose rows are read.
    """

    file: Path
    id: str | None = None
    missing: Cells = ()
    sheet: str | int | None = None
    header_row: Annotated[int, Field(ge=0)] | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    columns: Names = ()
    hmda: bool = False
    lender: str | None = None


class ColumnSettings(Section):
    """How one column is read.

    With `birth_date` and `as_of`, the column is not in the file: it is an age in completed years. Nor is it with
    `difference`: it is the first of two columns less the second. The `label` is only shown.
    """

    type: ColumnType | None = None
    missing: Cells = ()
    recode: dict[str, Cell] = {}
    decimal: DecimalMark | None = None
    percent: Literal["fraction", "whole"] | None = None
    date_order: DateOrder | None = None
    birth_date: str | None = None
    as_of: DateOrColumn | None = None
    bands: tuple[float, ...] = ()
    difference: Names = ()
    label: str | None = None

    @property
    def is_derived(self) -> bool:
        return bool(self.birth_date or self.as_of or self.difference)
