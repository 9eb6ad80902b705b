"""One pass over a file: the runner aggregates each chunk, and the results are added up in the file's order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fairdesk.engine.chunked.aggregate import WEIGHT, Breakpoints, pool, stacked
from fairdesk.engine.chunked.column_types import ColumnTypes
from fairdesk.engine.chunked.parquet import Chunk, ParquetChunks
from fairdesk.engine.data.table import Column, Table
from fairdesk.engine.i18n import say
from fairdesk.engine.models.store import Runner, wait_for
from fairdesk.engine.progress import Progress

CHUNKS_AT_ONCE = 4
LINES_BEFORE_ADDING_UP = 100_000


@dataclass(frozen=True)
class Aggregation:
    """What to pool: the `names`, and columns `derived` from those or from `also`. Past `most` lines it is given up."""

    names: list[str]
    averaged: dict[str, Breakpoints]
    weight: str | None
    derived: dict[str, Callable[[Table], Column]] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    most: float = np.inf

    def apply(self, chunk: Table) -> Table:
        weight = chunk.columns[self.weight].numbers if self.weight else None
        # A row without a usable weight is in a line of its own kind, which is then left out or refused.
        weight = np.ones(chunk.rows) if weight is None else np.where(weight > 0, weight, 1.0)
        columns = {name: chunk.columns[name] for name in self.names} | {WEIGHT: Column(WEIGHT, "number", weight)}
        columns |= {name: replace(derive(chunk), name=name) for name, derive in self.derived.items()}
        return pool(replace(chunk, columns=columns), self.averaged)


@dataclass(frozen=True)
class ChunkScanner:
    chunks: ParquetChunks
    types: ColumnTypes
    runner: Runner
    progress: Progress

    def aggregate(self, aggregations: list[Aggregation]) -> list[Table | None]:
        """Each aggregation's table, with the file's steps and notes, or None if it outgrew its `most`."""
        self.progress.begin(say("task.counting"), len(self.chunks))
        pools: list[list[Table] | None] = [[] for _ in aggregations]
        for new in self._by_chunk(aggregations):
            for place, (aggregation, tables, table) in enumerate(zip(aggregations, pools, new, strict=True)):
                if tables is not None:
                    tables.append(table)
                    # Adding up only once the new lines outnumber the old keeps the work in step with the rows.
                    if sum(each.rows for each in tables[1:]) > max(tables[0].rows, LINES_BEFORE_ADDING_UP):
                        pools[place] = _added_up(tables, aggregation)
            self.progress.advance()
        file = self.types.table
        totals = [
            tables and _added_up(tables, aggregation) for tables, aggregation in zip(pools, aggregations, strict=True)
        ]
        return [
            replace(file, rows=each[0].rows, columns=each[0].columns, notes=file.notes + each[0].notes)
            if each
            else None
            for each in totals
        ]

    def _by_chunk(self, aggregations: list[Aggregation]) -> Iterator[list[Table]]:
        names = list(dict.fromkeys(name for each in aggregations for name in (*each.names, *each.also)))
        waiting: deque[Future[list[Table]]] = deque()
        for chunk in self.chunks.read(self.types.sources(names)):
            waiting.append(self.runner.call(partial(_apply, chunk, self.types, names, aggregations)))
            if len(waiting) >= CHUNKS_AT_ONCE:
                yield wait_for(waiting.popleft(), self.progress)
        while waiting:
            yield wait_for(waiting.popleft(), self.progress)


def _apply(chunk: Chunk, types: ColumnTypes, names: list[str], aggregations: list[Aggregation]) -> list[Table]:
    table = types.typed(chunk, names)
    return [aggregation.apply(table) for aggregation in aggregations]


def _added_up(tables: list[Table], aggregation: Aggregation) -> list[Table] | None:
    """Empties `tables`, so that they are not held twice."""
    together = stacked(tables)
    tables.clear()
    total = pool(together, aggregation.averaged)
    return [total] if total.rows <= aggregation.most else None
