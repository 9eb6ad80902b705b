"""A file or a frame, with the study's settings for its columns, as a table."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType

import pandas as pd
import pyarrow as pa

from fairdesk.engine.data.describe import column_notes
from fairdesk.engine.data.reading.ages import date_columns, with_ages
from fairdesk.engine.data.reading.columns import Typed, id_column, settle, type_column
from fairdesk.engine.data.reading.formats import read_grid
from fairdesk.engine.data.reading.grid import LASTING_MEMORY, Grid, distinct_names, threads, tidy_name
from fairdesk.engine.data.reading.joining import join
from fairdesk.engine.data.reading.limits import check_shape, truncation_notes
from fairdesk.engine.data.reading.stored import frame_grid
from fairdesk.engine.data.roles import declared_columns
from fairdesk.engine.data.table import Column, Step, Table
from fairdesk.engine.errors import FairDeskError, naming
from fairdesk.engine.i18n import say
from fairdesk.engine.progress import Progress
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import Cell, cell_key
from fairdesk.engine.study.reading import ColumnSettings, DecimalMark, Source

Settings = Mapping[str, ColumnSettings]

_NO_SETTINGS: Settings = MappingProxyType({})
_FRAME = "DataFrame"


def read_table(
    source: Source, columns: Settings = _NO_SETTINGS, progress: Progress | None = None, *, strict: bool = True
) -> Table:
    """One file. Unless `strict`, an id or settings for columns that it lacks are passed over."""
    return load_table(source, columns, None, progress, strict=strict)


def load_table(
    data: Source,
    columns: Settings = _NO_SETTINGS,
    demographics: Source | None = None,
    progress: Progress | None = None,
    *,
    isolated: bool = False,
    strict: bool = True,
) -> Table:
    """The data with its demographics. `isolated` reads workbooks and statistical files in a process of their own."""
    progress = progress or Progress()
    if demographics and data.id is None:
        raise FairDeskError(say("join.no_id", other=demographics.file.name), "data.id")
    table = _read(data, "data", columns, progress, isolated)
    if data.id is not None and (strict or demographics):
        ids = table.column(data.id, "data.id")
        if demographics:
            other_id = demographics.id or data.id
            other = _read(demographics.model_copy(update={"id": other_id}), "demographics", columns, progress, isolated)
            table = join(table, ids, other, other.column(other_id, "demographics.id"))
    return _finished(table, columns, strict)


def study_table(study: Study, progress: Progress | None = None) -> Table:
    table = load_table(study.data, study.column, study.demographics, progress)
    check_questions(study, table)
    return table


def check_questions(study: Study, table: Table) -> None:
    """Raise the question of any column that the study relies on and that can be read in two ways."""
    with naming(table.file):
        for name, _, setting in declared_columns(study):
            if setting != "model.exclude" and (column := table.find(name)) is not None:
                _ask(column)


def table_from_frame(
    frame: pd.DataFrame,
    columns: Settings = _NO_SETTINGS,
    missing: tuple[Cell, ...] = (),
    *,
    id: str | None = None,
    strict: bool = True,
) -> Table:
    """A frame's columns, typed as a file's are. Every row is kept."""
    source = Source.model_validate({"file": _FRAME, "id": id, "missing": missing})
    return _finished(
        replace(typed_table(frame_grid(frame), source, columns, Progress()), rows=len(frame)), columns, strict
    )


def _read(source: Source, section: str, columns: Settings, progress: Progress, isolated: bool) -> Table:
    progress.begin(say("task.reading", file=source.file.name))
    with naming(source.file.name), in_section(section):
        grid, digest = read_grid(source, progress, isolated)
        if not grid.rows:
            raise FairDeskError(say("read.no_rows"))
        check_shape(grid.rows, len(grid.columns))
        table = typed_table(grid, source, columns, progress)
    for pool in (pa.default_memory_pool(), LASTING_MEMORY):
        pool.release_unused()
    cut = truncation_notes(table.steps[0].rows + (table.layout.header_row or 0))
    return replace(table, sha256=digest, notes=(*cut, *table.notes))


@contextmanager
def in_section(section: str) -> Iterator[None]:
    """Give an error the full name of its setting."""
    try:
        yield
    except MemoryError as error:
        raise FairDeskError(say("read.no_memory")) from error
    except FairDeskError as error:
        if error.setting in Source.model_fields:
            raise FairDeskError(error.message, f"{section}.{error.setting}") from error
        raise


def typed_table(grid: Grid, source: Source, columns: Settings, progress: Progress) -> Table:
    """Empties `grid` as it goes, so that a large file is never held twice."""
    rows = grid.rows
    names, notes = distinct_names([column.name for column in grid.columns])
    by_name = settings_by_name(names, source, columns)
    id_name = _match(source.id, names) if source.id else None
    copies = {name: column.copies for name, column in zip(names, grid.columns, strict=True)}
    waiting = {name: replace(grid.columns.pop(0), name=name) for name in names}

    def noted(typed: Typed) -> Typed:
        counted = replace(typed.column, copies=copies[typed.column.name])
        return replace(typed, notes=(*typed.notes, *column_notes(counted)))

    def type_one(name: str) -> Typed:
        progress.check()
        raw = waiting[name]
        typed = Typed(id_column(raw)) if name == id_name else noted(type_column(raw, by_name[name]))
        if not typed.doubt:
            del waiting[name]
        return typed

    with ThreadPoolExecutor(threads()) as pool:
        # With the largest first, the threads end together.
        by_size = sorted(names, key=lambda name: waiting[name].values.nbytes, reverse=True)
        jobs = {name: pool.submit(type_one, name) for name in by_size}
        typed = {name: jobs[name].result() for name in names}

    proven = frozenset[DecimalMark]().union(*(each.marks for each in typed.values()))
    separator = grid.layout.separator
    for raw in waiting.values():
        doubt = typed[raw.name].doubt or ""
        if not typed[raw.name].marks and (mark := _likely_mark(doubt, proven, separator)):
            usual = mark in doubt and (proven == {mark} or separator == ",")
            typed[raw.name] = noted(settle(raw, by_name[raw.name], doubt, mark, quietly=usual))
    for name, each in typed.items():
        if by_name[name].type:
            _ask(each.column)
        notes += each.notes

    decimal = source.decimal or (min(proven) if len(proven) == 1 else None)
    return Table(
        source.file.name,
        rows,
        {name: each.column for name, each in typed.items()},
        steps=(Step(say("step.file"), rows + sum(step.rows for step in grid.steps)), *grid.steps),
        notes=(*grid.notes, *notes),
        layout=replace(grid.layout, decimal=decimal),
    )


def _likely_mark(doubt: str, proven: frozenset[DecimalMark], separator: str | None) -> DecimalMark | None:
    """The mark of the file's other columns. Failing that, 1.234 is a fraction, except among semicolons."""
    if len(proven) == 1:
        return min(proven)
    return "." if "." in doubt and not proven and separator != ";" else None


def settings_by_name(names: list[str], source: Source, columns: Settings) -> dict[str, ColumnSettings]:
    given = {_match(name, names): settings for name, settings in columns.items()}
    dated = {_match(name, names) for name in date_columns(columns)}
    plain = ColumnSettings()
    return {
        name: own.model_copy(
            update={
                "type": own.type or ("date" if name in dated else None),
                "missing": own.missing + source.missing,
                "decimal": own.decimal or source.decimal,
            }
        )
        for name in names
        for own in [given.get(name, plain)]
    }


def _match(name: str, names: list[str]) -> str | None:
    """The column that `Table.find` will give."""
    if name in names:
        return name
    alike = [each for each in names if cell_key(each) == cell_key(tidy_name(name))]
    return alike[0] if len(alike) == 1 else None


def _ask(column: Column) -> None:
    if column.question:
        key = {"question.decimal": "decimal", "question.percent": "percent"}.get(column.question.key, "date_order")
        raise FairDeskError(column.question, f"column.{column.name}.{key}")


def _finished(table: Table, columns: Settings, strict: bool) -> Table:
    with naming(table.file):
        table = with_ages(table, columns, strict)
    for name in columns if strict else ():
        table.column(name, f"column.{name}")
    return table
