"""The types of a large file's columns, which are settled once for the whole file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import Progress, naming, say
from fairdesk.engine.large_files.parquet import Chunk, ParquetChunks
from fairdesk.engine.portfolio.estimated_groups import EstimatedRows, RoundedTable, cell_column
from fairdesk.engine.portfolio.privacy import storable_notes
from fairdesk.engine.reading.column_types import by_digits, has_decimals, without_missing
from fairdesk.engine.reading.derived import source_columns, with_derived
from fairdesk.engine.reading.describe import extremes
from fairdesk.engine.reading.loading import errors_in_section, settings_by_name, typed_table
from fairdesk.engine.reading.numbers import are_exact, to_floats
from fairdesk.engine.reading.raw_table import Array, RawColumn, RawTable
from fairdesk.engine.reading.table import Codes, Column, Floats, Layout, Step, Table
from fairdesk.engine.study import Study
from fairdesk.engine.study.reading import ColumnSettings

MOST_NUMBERS_LISTED = 20_000


@dataclass(frozen=True)
class ColumnTypes:
    """The types of a large file's columns.

    `table` has a line for each of a column's stored `values`, so its columns differ in length. The `unlisted` columns
    are plain numbers, too many to list. `derived` are worked out from others.
    """

    table: Table
    values: dict[str, Array]
    unlisted: dict[str, ColumnSettings]
    derived: dict[str, ColumnSettings]

    def sources(self, names: Iterable[str]) -> list[str]:
        """The file's columns that those are read from."""
        return _sources(names, self.derived, self.table)

    def distinct(self, name: str) -> float:
        """The most values that the column can have."""
        return np.inf if name in self.unlisted else 0 if name in self.derived else len(self.values[name])

    def with_cells(self, cells: Mapping[str, EstimatedRows]) -> "ColumnTypes":
        """These types, with the column of each of those attributes' cells."""
        added = {name: Column(name, "number", np.empty(0)) for name in map(cell_column, cells)}
        table = RoundedTable(**vars(replace(self.table, columns={**self.table.columns, **added})), cells=cells)
        return replace(self, table=table, unlisted=self.unlisted | dict.fromkeys(added, ColumnSettings()))

    def typed(self, chunk: Chunk, names: Iterable[str]) -> Table:
        columns = {
            name: Column(name, "number", _numbers(values, self.unlisted[name]))
            if name in self.unlisted
            else self.table.columns[name].take(pc.index_in(values, self.values[name]).to_numpy())
            for name, values in chunk.items()
        }
        table = replace(self.table, rows=len(next(iter(chunk.values()))), columns=columns, steps=(), notes=())
        return with_derived(table, {name: self.derived[name] for name in names if name in self.derived}, strict=True)


def read_column_types(
    chunks: ParquetChunks, study: Study, header: Table, names: list[str], progress: Progress
) -> ColumnTypes:
    derived = {header.column(name).name: each for name, each in study.column.items() if each.is_derived}
    sources = _sources(names, derived, Table("", 0, {name: header.columns[name] for name in chunks.fields}))
    settings = settings_by_name(list(chunks.fields), study.data, study.column)
    plain = {name: each for name, each in settings.items() if not each.recode and each.type in (None, "number")}
    found, unlisted = _count_values(chunks, sources, plain, progress)
    # An infinite number is read as a word and a very long one as a code, which takes the list after all.
    if odd := [name for name in unlisted if not are_exact(to_floats(found[name].values))]:
        found |= _count_values(chunks, odd, {}, progress)[0]
    raw_table = RawTable(list(found.values()), Layout("parquet"), chunks.notes)
    with naming(chunks.path.name), errors_in_section("data"):
        table = typed_table(raw_table, study.data, study.column, progress)
    personal = [header.column(name).name for each in study.attribute for name in each.sources.values()]
    counted = {name: replace(column, copies=found[name].copies) for name, column in table.columns.items()}
    notes = tuple(storable_notes(table.notes, counted.get, personal))
    table = replace(table, steps=(Step(say("step.file"), chunks.rows),), notes=notes)
    values = {name: each.values for name, each in found.items()}
    return ColumnTypes(table, values, {name: plain[name] for name in unlisted if name not in odd}, derived)


def _sources(names: Iterable[str], derived: dict[str, ColumnSettings], stored: Table) -> list[str]:
    names = list(names)
    sources = source_columns({name: derived[name] for name in names if name in derived})
    wanted = {column.name for name in (*names, *sources) if (column := stored.find(name)) is not None}
    return [name for name in stored.columns if name in wanted]


def _count_values(
    chunks: ParquetChunks, names: list[str], plain: dict[str, ColumnSettings], progress: Progress
) -> tuple[dict[str, RawColumn], list[str]]:
    """Each column's values with their rows, and the columns of which only the `extremes` were kept."""
    found: dict[str, RawColumn] = {}
    unlisted = []
    progress.begin(say("task.reading", file=chunks.path.name), len(chunks))
    for chunk in chunks.read(names):
        for name, values in chunk.items():
            if name in unlisted:
                values = pa.array(extremes(_numbers(values, plain[name])))
            new = _counted(name, values, None)
            if old := found.get(name):
                new = _counted(name, pa.concat_arrays([old.values, new.values]), np.r_[old.copies, new.copies])
            numeric = pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or has_decimals(values)
            if numeric and name in plain and len(new.values) > MOST_NUMBERS_LISTED:
                new = _counted(name, pa.array(extremes(_numbers(new.values, plain[name]))), new.copies)
                unlisted.append(name)
            found[name] = new
        progress.advance()
    return found, unlisted


def _counted(name: str, values: Array, copies: Codes | None) -> RawColumn:
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    return RawColumn(name, encoded.dictionary, copies=np.bincount(encoded.indices.to_numpy(), copies).astype(np.intp))


def _numbers(values: Array, settings: ColumnSettings) -> Floats:
    return without_missing(to_floats(by_digits(values) if has_decimals(values) else values), settings, ".")
