"""Aggregates rows that are alike to an audit into weighted lines. Aggregates of chunks can be aggregated again."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import Message, Progress, say
from fairdesk.engine.large_files.column_types import ColumnTypes
from fairdesk.engine.large_files.parquet import Chunk, ParquetChunks
from fairdesk.engine.policies.models.store import Runner, wait_for
from fairdesk.engine.portfolio.split import Hashes
from fairdesk.engine.reading.raw_table import Array
from fairdesk.engine.reading.table import Codes, Column, Floats, Table

WEIGHT = "\0weight"
"""The column of each line's applicants. No file's column can have this name."""
CHUNKS_AT_ONCE = 4
LINES_BEFORE_ADDING_UP = 100_000
Found = TypeVar("Found")


@dataclass(frozen=True)
class Breakpoints:
    """The points that class numbers: those on one, or between the same two, are alike, unless under `floor`."""

    at: tuple[float, ...] = ()
    floor: float = -np.inf

    def __or__(self, other: "Breakpoints") -> "Breakpoints":
        return Breakpoints(self.at + other.at, max(self.floor, other.floor))

    def classes(self, numbers: Floats) -> list[Codes]:
        classes = np.where(np.isnan(numbers), -1, 0)
        for point in set(self.at):
            classes += numbers >= point
            classes += numbers > point
        low = numbers < self.floor
        return [classes, pd.factorize(np.where(low, numbers, np.nan))[0]] if low.any() else [classes]


def _pool(table: Table, averaged: Mapping[str, Breakpoints]) -> Table:
    """Pool like rows. `averaged` columns keep a weighted mean and variance, and WEIGHT its sum; others must match."""
    weight = table.columns[WEIGHT].floats
    lines = _lines(table, averaged)
    one_of_each = np.empty(lines.max() + 1, np.intp)
    one_of_each[lines] = np.arange(table.rows)
    copies, applicants = table.columns[WEIGHT].count_by(lines), np.bincount(lines, weight).astype(float)
    columns = {}
    for name, column in table.columns.items():
        columns[name] = line = replace(column.take(one_of_each), copies=copies)
        if name == WEIGHT:
            columns[name] = replace(line, numbers=applicants)
        elif name in averaged:
            # Centred on a member of the line, equal values average to exactly themselves and stay on a breakpoint.
            mean = line.floats + np.bincount(lines, weight * (column.floats - line.floats[lines])) / applicants
            squares = (column.floats - mean[lines]) ** 2 + (0 if column.spread is None else column.spread)
            columns[name] = replace(line, numbers=mean, spread=np.bincount(lines, weight * squares) / applicants)
    return replace(table, rows=len(copies), columns=columns)


def stacked(tables: list[Table]) -> Table:
    """Tables, one under another. Their notes' counts are added up."""
    columns = {}
    for name, first in tables[0].columns.items():
        same = [table.columns[name] for table in tables]
        arrays: dict[str, Any] = {
            key: np.concatenate([getattr(each, key) for each in same])
            for key in ("numbers", "copies", "spread")
            if getattr(first, key) is not None
        }
        if texts := [each.text for each in same if each.text is not None]:
            codes = np.concatenate([each.codes for each in texts])
            arrays["text"] = pd.Categorical.from_codes(codes, dtype=texts[0].dtype)
        columns[name] = replace(first, **arrays)
    notes = summed_notes((note for table in tables for note in table.notes), "count")
    return replace(tables[0], rows=sum(table.rows for table in tables), columns=columns, notes=notes, places=None)


def summed_notes(notes: Iterable[Message], figure: str) -> tuple[Message, ...]:
    """The chunks' notes, once for each kind and column, with the sum of that figure."""
    first, sums = dict[tuple[str, str], Message](), Counter[tuple[str, str]]()
    for note in notes:
        first.setdefault(key := (note.key, str(note.values.get("column"))), note)
        sums[key] += int(str(note.values[figure]))
    return tuple(say(note.key, **{**note.values, figure: sums[key]}) for key, note in first.items())


def _lines(table: Table, averaged: Mapping[str, Breakpoints]) -> Codes:
    lines, bound = np.zeros(table.rows, np.int64), 1
    for name, column in table.columns.items():
        keys = [] if column.text is None else [column.text.codes]
        if column.numbers is not None and name != WEIGHT:
            keys += averaged[name].classes(column.numbers) if name in averaged else [pd.factorize(column.numbers)[0]]
        for codes in keys:
            if bound * (classes := int(codes.max()) + 2) >= 2**63:
                lines, bound = pd.factorize(lines)[0], table.rows
            lines, bound = lines * classes + codes + 1, bound * classes
    return pd.factorize(lines)[0]


@dataclass(frozen=True)
class Aggregation:
    """The columns to aggregate: `names`, and those `derived` from them. Dropped past `most` lines."""

    names: list[str]
    averaged: dict[str, Breakpoints]
    weight: str | None
    derived: dict[str, Callable[[Table], Column]] = field(default_factory=dict)
    most: float = np.inf

    def apply(self, chunk: Table) -> Table:
        weight = chunk.columns[self.weight].floats if self.weight else np.ones(chunk.rows)
        # A row without a usable weight is in a line of its own kind, which is then left out or refused.
        weight = np.where(weight > 0, weight, 1.0)
        columns = {name: chunk.columns[name] for name in self.names} | {WEIGHT: Column(WEIGHT, "number", weight)}
        columns |= {name: replace(derive(chunk), name=name) for name, derive in self.derived.items()}
        return _pool(replace(chunk, columns=columns), self.averaged)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a chunk starts in its file, and a hash of each of its columns of ids: 0 where a cell is empty."""

    start: int
    ids: list[Hashes]

    def places(self, rows: int, seed: int) -> Hashes:
        """A hash of each row's place in the file."""
        places = pd.util.hash_array(np.arange(self.start, self.start + rows, dtype=np.uint64))
        return np.asarray(pd.util.hash_array(places + np.uint64(seed)))


Work = Callable[[Table, Origin], Found]


@dataclass(frozen=True)
class ChunkScanner:
    """A pass over a file's chunks. The runner works on each, and the results come in the file's order.

    The columns of `ids` have too many values to list, so they are only hashed.
    """

    chunks: ParquetChunks
    types: ColumnTypes
    runner: Runner
    progress: Progress
    ids: tuple[str, ...] = ()

    def aggregate(self, aggregations: list[Aggregation]) -> list[Table | None]:
        """Each aggregation's table, with the file's steps and notes, or None if it outgrew its `most`."""
        names = list(dict.fromkeys(name for each in aggregations for name in each.names))
        pools: list[list[Table] | None] = [[] for _ in aggregations]
        for new in self.each(say("task.counting"), names, partial(_aggregated, aggregations)):
            for place, (aggregation, tables, table) in enumerate(zip(aggregations, pools, new, strict=True)):
                if tables is not None:
                    tables.append(table)
                    # Adding up only once the new lines outnumber the old keeps the work linear in the rows.
                    if sum(each.rows for each in tables[1:]) > max(tables[0].rows, LINES_BEFORE_ADDING_UP):
                        pools[place] = _added_up(tables, aggregation)
        file = self.types.table
        totals = (tables and _added_up(tables, each) for tables, each in zip(pools, aggregations, strict=True))
        found = (each[0] if each else None for each in totals)
        return [x and replace(file, rows=x.rows, columns=x.columns, notes=file.notes + x.notes) for x in found]

    def each(self, task: Message, names: list[str], work: Work[Found]) -> Iterator[Found]:
        """The work's result on each chunk of those columns."""
        self.progress.begin(task, len(self.chunks))
        sources, start, waiting = self.types.sources(names), 0, deque[Future[Found]]()
        for chunk in self.chunks.read([*sources, *self.ids]):
            origin = Origin(start, [_hashed(chunk[name]) for name in self.ids])
            start += len(chunk[sources[0]])
            own = {name: chunk[name] for name in sources}
            waiting.append(self.runner.call(partial(_apply, own, origin, self.types, names, work)))
            if len(waiting) >= CHUNKS_AT_ONCE:
                yield self._finished(waiting.popleft())
        while waiting:
            yield self._finished(waiting.popleft())

    def _finished(self, future: Future[Found]) -> Found:
        found = wait_for(future, self.progress)
        self.progress.advance()
        return found


def _hashed(values: Array) -> Hashes:
    if not pa.types.is_integer(values.type):
        text = pc.utf8_trim_whitespace(values.cast(pa.string()))
        values = pc.if_else(pc.is_in(text, pa.array(["", "nan"])), None, text)
    hashes, filled = np.zeros(len(values), np.uint64), values.is_valid().to_numpy(zero_copy_only=False)
    cells = values.drop_null().to_numpy(zero_copy_only=False)
    hashes[filled] = np.maximum(pd.util.hash_array(cells, categorize=False), 1)
    return hashes


def _apply(chunk: Chunk, origin: Origin, types: ColumnTypes, names: list[str], work: Work[Found]) -> Found:
    return work(types.typed(chunk, names), origin)


def _aggregated(aggregations: list[Aggregation], chunk: Table, origin: Origin) -> list[Table]:
    return [aggregation.apply(chunk) for aggregation in aggregations]


def _added_up(tables: list[Table], aggregation: Aggregation) -> list[Table] | None:
    """The tables pooled as one, or None if it is too large. It empties `tables`, so that they are not held twice."""
    together = stacked(tables)
    tables.clear()
    total = _pool(together, aggregation.averaged)
    return [total] if total.rows <= aggregation.most else None
