"""The study's settings for reading a data file."""

from pathlib import Path
from typing import Literal

from fairdesk.engine.study.cells import Cell
from fairdesk.engine.study.section import Cells, Section

ColumnType = Literal["number", "text", "date"]


class Source(Section):
    """A data file, and whatever about its layout is not left to be found."""

    file: Path
    id: str | None = None
    missing: Cells = ()


class ColumnSettings(Section):
    type: ColumnType | None = None
    missing: Cells = ()
    recode: dict[str, Cell] = {}
