"""The entry points: load a file or a DataFrame as a typed table, with the study's column settings."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType

import pandas as pd
import pyarrow as pa

from fairdesk.engine.base import FairDeskError, Progress, naming, say
from fairdesk.engine.reading.column_types import TypedColumn, id_column, retype_with_mark, type_column, with_basic_type
from fairdesk.engine.reading.derived import date_columns, with_derived
from fairdesk.engine.reading.describe import column_notes, garbled_notes
from fairdesk.engine.reading.formats import read_raw_table
from fairdesk.engine.reading.hmda.decoding import with_field_types
from fairdesk.engine.reading.joining import join
from fairdesk.engine.reading.notation import Notations, as_in_study, codes_or_labels, has_words, with_notation
from fairdesk.engine.reading.raw_table import COLUMN_MEMORY_POOL, RawTable, check_shape, is_text, unique_names
from fairdesk.engine.reading.table import Column, Step, Table, matching_name
from fairdesk.engine.reading.typed_formats import read_frame
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import Cell
from fairdesk.engine.study.columns import declared_columns
from fairdesk.engine.study.reading import ColumnSettings, DecimalMark, Source

Settings = Mapping[str, ColumnSettings]

_NO_SETTINGS: Settings = MappingProxyType({})
_NO_NOTATIONS: Notations = MappingProxyType({})
_FRAME = "DataFrame"
_MOST_THREADS = 4
_EXCEL_ROWS = (2**16, 2**20)


def load_table(
    data: Source,
    columns: Settings = _NO_SETTINGS,
    demographics: Source | None = None,
    progress: Progress | None = None,
    *,
    isolated: bool = False,
    strict: bool = True,
    notations: Notations = _NO_NOTATIONS,
) -> Table:
    """Read the data and join its demographics. `isolated` reads workbooks and statistical files in a subprocess.

    Unless `strict`, an id or settings for columns that the file lacks are ignored. `notations` are those of an
    earlier file, in which this one is read.
    """
    progress = progress or Progress()
    if demographics and data.id is None:
        raise FairDeskError(say("join.no_id", other=demographics.file.name), "data.id")
    table = _read(data, "data", columns, progress, isolated, notations)
    if data.id is not None and (strict or demographics):
        ids = table.column(data.id, "data.id")
        if demographics:
            other_id = demographics.id or data.id
            second = demographics.model_copy(update={"id": other_id})
            other = _read(second, "demographics", columns, progress, isolated, notations)
            table = join(table, ids, other, other.column(other_id, "demographics.id"))
    return _with_derived_columns(table, columns, strict)


def study_table(study: Study, progress: Progress | None = None) -> Table:
    table = load_table(study.data, study.column, study.demographics, progress)
    check_questions(study, table)
    return table


def check_questions(study: Study, table: Table) -> None:
    """Raise an error if the study uses a column whose decimal mark, date order or percent scale is ambiguous."""
    with naming(table.file):
        for name, _, setting in declared_columns(study):
            if setting != "model.exclude" and (column := table.find(name)) is not None:
                _raise_if_ambiguous(column)


def table_from_frame(
    frame: pd.DataFrame,
    columns: Settings = _NO_SETTINGS,
    missing: tuple[Cell, ...] = (),
    *,
    id: str | None = None,
    strict: bool = True,
    notations: Notations = _NO_NOTATIONS,
) -> Table:
    """A frame's columns, typed as a file's are. Every row is kept."""
    source = Source.model_validate({"file": _FRAME, "id": id, "missing": missing})
    table = replace(typed_table(read_frame(frame), source, columns, Progress(), notations), rows=len(frame))
    return _with_derived_columns(table, columns, strict)


def _read(
    source: Source, section: str, columns: Settings, progress: Progress, isolated: bool, notations: Notations
) -> Table:
    progress.begin(say("task.reading", file=source.file.name))
    with naming(source.file.name), errors_in_section(section):
        raw_table, digest = read_raw_table(source, progress, isolated)
        if not raw_table.rows:
            raise FairDeskError(say("read.no_rows"))
        check_shape(raw_table.rows, len(raw_table.columns))
        if source.hmda:
            columns = with_field_types(columns)
            if not source.decimal and raw_table.layout.separator == "|":
                source = source.model_copy(update={"decimal": "."})
        table = typed_table(raw_table, source, columns, progress, notations)
    for pool in (pa.default_memory_pool(), COLUMN_MEMORY_POOL):
        pool.release_unused()
    # A file with exactly as many rows as an Excel sheet may have been truncated.
    lines = table.steps[0].rows + (table.layout.header_row or 0)
    truncation = [say("read.excel_limit", count=lines)] if lines in _EXCEL_ROWS else []
    return replace(table, sha256=digest, notes=(*truncation, *table.notes))


@contextmanager
def errors_in_section(section: str) -> Iterator[None]:
    """Prefix an error's setting with the study's section, as in `data.encoding`; and report a lack of memory."""
    try:
        yield
    except MemoryError as error:
        raise FairDeskError(say("read.no_memory")) from error
    except FairDeskError as error:
        if error.setting in Source.model_fields:
            raise type(error)(error.message, f"{section}.{error.setting}") from error
        raise


def typed_table(
    raw_table: RawTable, source: Source, columns: Settings, progress: Progress, notations: Notations = _NO_NOTATIONS
) -> Table:
    """Infer each column's type. It empties `raw_table` as it goes, so that a large file is never held twice."""
    rows = raw_table.rows
    names, notes = unique_names([column.name for column in raw_table.columns])
    by_name = settings_by_name(names, source, columns)
    id_name = matching_name(source.id, names) if source.id else None
    copies = {name: column.copies for name, column in zip(names, raw_table.columns, strict=True)}
    headings = {name: column.name.strip() for name, column in zip(names, raw_table.columns, strict=True)}
    earlier = {matching_name(name, names): notation for name, notation in notations.items()}
    untyped, labelled, in_words = {}, {}, {}
    for name in names:
        raw, labelled[name] = codes_or_labels(raw_table.columns.pop(0), by_name[name], earlier.get(name))
        untyped[name] = replace(raw, name=name)
    del raw
    if used := tuple(name for name in names if labelled[name]):
        notes.insert(0, say("read.labels_used", columns=used))

    def with_notes(typed: TypedColumn) -> TypedColumn:
        counted = replace(typed.column, copies=copies[typed.column.name])
        return replace(typed, notes=(*typed.notes, *column_notes(counted)))

    def type_one(name: str) -> TypedColumn:
        progress.check()
        raw = untyped[name] = with_basic_type(untyped[name])
        typed = TypedColumn(id_column(raw)) if name == id_name else with_notes(type_column(raw, by_name[name]))
        in_words[name] = typed.column.type == "text" and has_words(raw)
        if not (typed.ambiguous_cell or (name in earlier and name != id_name and is_text(raw.values))):
            del untyped[name]
        return typed

    with ThreadPoolExecutor(min(_MOST_THREADS, pa.cpu_count())) as pool:
        # With the largest first, the threads end together.
        by_size = sorted(names, key=lambda name: untyped[name].values.nbytes, reverse=True)
        jobs = {name: pool.submit(type_one, name) for name in by_size}
        typed = {name: jobs[name].result() for name in names}

    proven = frozenset[DecimalMark]().union(*(each.marks for each in typed.values()))
    separator = raw_table.layout.separator
    for raw in untyped.values():
        ambiguous_cell = typed[raw.name].ambiguous_cell or ""
        if study := earlier.get(raw.name):
            elsewhere = _likely_mark(ambiguous_cell, proven, separator) if proven or separator == "," else None
            settled = as_in_study(raw, typed[raw.name], by_name[raw.name], study, elsewhere)
            typed[raw.name] = settled if settled is typed[raw.name] else with_notes(settled)
            ambiguous_cell = typed[raw.name].ambiguous_cell or ""
        if ambiguous_cell and not typed[raw.name].marks and (mark := _likely_mark(ambiguous_cell, proven, separator)):
            usual = mark in ambiguous_cell and (proven == {mark} or separator == ",")
            typed[raw.name] = with_notes(retype_with_mark(raw, by_name[raw.name], ambiguous_cell, mark, quietly=usual))
    for name, each in typed.items():
        if by_name[name].type:
            _raise_if_ambiguous(each.column)
        notes += each.notes
    notes += garbled_notes(each.column for each in typed.values())

    decimal = source.decimal or (min(proven) if len(proven) == 1 else None)
    labels = in_words | {name: used for name, used in labelled.items() if used is not None}
    found = {name: with_notation(each, by_name[name], labels[name], headings[name]) for name, each in typed.items()}
    steps = Step(say("step.file"), rows + sum(step.rows for step in raw_table.steps)), *raw_table.steps
    layout = replace(raw_table.layout, decimal=decimal)
    return Table(source.file.name, rows, found, steps=steps, notes=(*raw_table.notes, *notes), layout=layout)


def _likely_mark(ambiguous_cell: str, proven: frozenset[DecimalMark], separator: str | None) -> DecimalMark | None:
    """The decimal mark of the file's other columns. Failing that, 1.234 is a fraction, except among semicolons."""
    if len(proven) == 1:
        return min(proven)
    return "." if "." in ambiguous_cell and not proven and separator != ";" else None


def settings_by_name(names: list[str], source: Source, columns: Settings) -> dict[str, ColumnSettings]:
    given = {matching_name(name, names): settings for name, settings in columns.items()}
    dated = {matching_name(name, names) for name in date_columns(columns)}
    by_name = {}
    for name in names:
        own = given.get(name) or ColumnSettings()
        inherited = {"missing": own.missing + source.missing, "decimal": own.decimal or source.decimal}
        by_name[name] = own.model_copy(update={"type": own.type or ("date" if name in dated else None), **inherited})
    return by_name


def _raise_if_ambiguous(column: Column) -> None:
    if column.question:
        key = "date_order" if column.question.kind == "mixed_dates" else column.question.kind
        raise FairDeskError(column.question, f"column.{column.name}.{key}")


def _with_derived_columns(table: Table, columns: Settings, strict: bool) -> Table:
    with naming(table.file):
        table = with_derived(table, columns, strict)
    for name in columns if strict else ():
        table.column(name, f"column.{name}")
    return table
