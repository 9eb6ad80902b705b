"""Finds a model's inputs among a file's columns."""

import re
from collections.abc import Sequence

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key


def columns_named(names: Sequence[str], table: Table) -> list[Column]:
    """LightGBM writes a space in a name as an underscore."""
    underscored = {cell_key(name).replace(" ", "_"): name for name in table.columns}
    found = [table.find(name) or table.find(underscored.get(cell_key(name), name)) for name in names]
    if absent := tuple(name for name, column in zip(names, found, strict=True) if column is None):
        if all(re.fullmatch(r"(Column_|f)\d+", name) for name in absent):
            raise FairDeskError(say("own.unnamed", example=absent[0]))
        raise FairDeskError(say("own.absent_inputs", data=table.file, count=len(absent), columns=absent))
    columns = [column for column in found if column is not None]
    if question := next((column.question for column in columns if column.question), None):
        raise FairDeskError(question)
    return columns
