"""The study's reading settings, so that later files are read the same way."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from fairdesk.engine.base import FairDeskError, Progress, say
from fairdesk.engine.reading.derived import source_columns
from fairdesk.engine.reading.loading import load_table, table_from_frame
from fairdesk.engine.reading.table import Notation, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import Cell, cell_key
from fairdesk.engine.study.reading import ColumnSettings, ColumnType, Source

Hints = dict[str, str | int | tuple[str, ...]]


@dataclass(frozen=True)
class ReadSchema:
    """How a study's file was read. `columns` fixes each column's type, which a few rows alone could not show.

    `layout` is the study's own, and is a fallback when detection fails on a later file. `notations` keep a cell's value
    from depending on the rows beside it. A policy of format 1 has none.
    """

    id: str | None = None
    missing: tuple[Cell, ...] = ()
    columns: dict[str, ColumnSettings] = field(default_factory=dict)
    layout: Hints = field(default_factory=dict)
    notations: dict[str, Notation] = field(default_factory=dict)

    def from_frame(self, frame: pd.DataFrame, needed: Iterable[str]) -> Table:
        table = table_from_frame(frame, self.columns, self.missing, id=self.id, strict=False, notations=self.notations)
        return self._require(table, needed)

    def from_file(
        self, path: Path, needed: Iterable[str], progress: Progress, demographics: Source | None = None
    ) -> Table:
        needed, best, errors = tuple(needed), None, []
        for layout in self._layouts():
            if best and _disagrees(best, layout):
                continue
            try:
                table = self._read(path, layout, progress, demographics)
            except FairDeskError as error:
                errors.append(error)
                continue
            if best is None or len(self.absent(table, needed)) < len(self.absent(best, needed)):
                best = table
            if not self.absent(best, needed):
                break
        if best is None:
            raise _without_setting(errors[0])
        return self._require(best if self.notations else _with_advice(best, needed), needed)

    def absent(self, table: Table, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if table.find(name) is None)

    def _require(self, table: Table, needed: Iterable[str]) -> Table:
        if not (absent := self.absent(table, needed)):
            return table
        named = tuple(
            say("recipe.age", column=name, born=own.birth_date, then=own.as_of)
            if (own := self.columns.get(name)) and own.birth_date
            else say("recipe.column", column=name)
            for name in absent
        )
        raise FairDeskError(say("recipe.absent", file=table.file, count=len(absent), columns=named))

    def _layouts(self) -> list[Hints]:
        stated = {key: value for key, value in self.layout.items() if key != "decimal"}
        sheet = {key: value for key, value in stated.items() if key == "sheet"}
        layouts = [sheet, stated, {}, {key: value for key, value in stated.items() if key != "sheet"}]
        # No file is detected to be HMDA, since a study may as well read the codes as they stand.
        layouts = [layout | {key: stated[key] for key in ("hmda", "lender") if key in stated} for layout in layouts]
        return [layout for place, layout in enumerate(layouts) if layout not in layouts[:place]]

    def _read(self, path: Path, layout: Hints, progress: Progress, demographics: Source | None) -> Table:
        def read(**more: object) -> Table:
            source = Source.model_validate({"file": path, "id": self.id, "missing": self.missing, **layout, **more})
            return load_table(source, self.columns, demographics, progress, strict=False, notations=self.notations)

        if self.notations:
            return read()
        if decimal := self.layout.get("decimal"):
            with suppress(FairDeskError):
                table = read()
                # Where nothing in the file proves its decimal mark, 1.234 is read as the study would have read it.
                if decimal == "." or table.layout.decimal or table.layout.separator == ",":
                    return table
        return read(decimal=decimal)


def read_schema_for(
    study: Study, types: dict[str, ColumnType], decimal: str | None, notations: dict[str, Notation] | None = None
) -> ReadSchema:
    """For the columns in `types`. `decimal` and `notations` are what the study's file was found to have."""
    stated = {cell_key(name): settings for name, settings in study.column.items()}
    columns = {}
    for name, kind in types.items():
        own = stated.get(cell_key(name), ColumnSettings())
        columns[name] = study.column.get(name, own).model_copy(update={"type": kind})
        for source in (own.birth_date, own.as_of, *own.difference):
            if source and cell_key(source) in stated:
                columns.setdefault(source, stated[cell_key(source)])
    layout = {key: getattr(study.data, key) for key in Source.model_fields if key not in ("file", "id", "missing")}
    layout["decimal"] = study.data.decimal or decimal
    missing = study.data.missing
    if study.demographics:
        missing += tuple(cell for cell in study.demographics.missing if cell not in missing)
    hints = {key: each for key, each in layout.items() if each not in (None, ()) and each is not False}
    read = {cell_key(name) for name in (*columns, *source_columns(columns))}
    kept = {name: each for name, each in (notations or {}).items() if cell_key(name) in read}
    return ReadSchema(study.data.id, missing, columns, hints, kept)


def _with_advice(table: Table, needed: tuple[str, ...]) -> Table:
    """Where the rows of this file settled how a needed column is read, advise saving the policy again."""
    noted = (x.values.get("columns") or x.values["column"] for x in table.notes if x.kind == "notation")
    settled = {name for each in noted for name in (each if isinstance(each, tuple) else [each])}
    names = tuple(column.name for name in needed if (column := table.find(name)) is not None and column.name in settled)
    return replace(table, notes=(*table.notes, say("read.no_notation", columns=names))) if names else table


def _disagrees(table: Table, layout: Hints) -> bool:
    """Whether the file has a header of its own, which the study's list of names would scramble."""
    names, found = layout.get("columns"), [cell_key(name) for name in table.columns]
    keys = [cell_key(name) for name in names] if isinstance(names, tuple) else []
    return any(key in found and found.index(key) != place for place, key in enumerate(keys))


def _without_setting(error: FairDeskError) -> FairDeskError:
    """Drop the reader's advice to change a setting: a saved policy has none."""
    if (error.setting or "").startswith("column."):
        return FairDeskError(say("recipe.settled", problem=error.message, file=error.message.values.get("file")))
    return FairDeskError(error.message)
