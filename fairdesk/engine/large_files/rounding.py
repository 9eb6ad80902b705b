"""Rounds a large file's probabilities, so that its rows can be aggregated like any others.

The rows are sorted into cells of like probabilities, and each takes its cell's means. That moves a gap by about half a
percent of itself, and costs a little precision.
"""

import heapq
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.large_files.aggregate import ChunkScanner, Origin, stacked, summed_notes
from fairdesk.engine.portfolio.estimated_groups import (
    EstimatedRows,
    cell_column,
    estimate_rows,
    estimated_rule,
    without_uneven_sources,
)
from fairdesk.engine.portfolio.estimation.probabilities import Probabilities
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.portfolio.loan_fields import read_refusals
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.study import Study

ROWS_SAMPLED = 200_000
CELLS, CELLS_OF_TWO_GROUPS = 4_000, 16
NAME_WEIGHT = 0.5
"""Rounding what the names add costs only precision. Rounding the place shrinks its part of a gap, so it is finer."""


@dataclass(frozen=True, eq=False)
class Cells:
    """A binary tree. A node that is cut sends a row to `first`, or to the next if its `feature` is above the `cut`.

    It has a root for each likely group and for none, so that rounding moves no row across 80%. The certain rows and the
    unplaced ones have as many again.
    """

    feature: Codes
    cut: Floats
    first: Codes

    @classmethod
    def grown(cls, sample: Probabilities, most: int) -> "Cells":
        """Grow a tree, by cutting the cell whose rows vary most at their mean, in the feature that varies most."""
        features, roots = _features(sample), _roots(sample)
        nodes, waiting = list[tuple[int, float, int]](), list[tuple[float, int, int, Codes]]()

        def add(rows: Codes) -> None:
            if len(rows) and (squares := features[:, rows].var(axis=1) * len(rows)).max() > 1e-9:
                heapq.heappush(waiting, (-squares.max(), len(nodes), int(squares.argmax()), rows))
            nodes.append((0, np.inf, len(nodes)))

        for root in range(3 * (sample.size + 1)):
            add(np.flatnonzero(roots == root))
        while waiting and len(nodes) < 2 * (sample.size + most):
            _, node, feature, rows = heapq.heappop(waiting)
            values = features[feature, rows]
            nodes[node] = feature, float(values.mean()), len(nodes)
            add(rows[values <= values.mean()])
            add(rows[values > values.mean()])
        return cls(*map(np.array, zip(*nodes, strict=True)))

    def of(self, rows: Probabilities) -> Codes:
        features, nodes, moving = _features(rows), _roots(rows), np.arange(len(rows))
        while len(moving := moving[np.isfinite(self.cut[nodes[moving]])]):
            at = nodes[moving]
            nodes[moving] = self.first[at] + (features[self.feature[at], moving] > self.cut[at])
        return nodes.astype(np.int16)


def _features(rows: Probabilities) -> Floats:
    if rows.by_place is None:
        return rows.chances
    return np.vstack([NAME_WEIGHT * (rows.chances - rows.by_place), rows.by_place])


def _roots(rows: Probabilities) -> Codes:
    return np.asarray(3 * (rows.likely() + 1) + np.where(rows.certain, 2, rows.unplaced))


def rounded(study: Study, scanner: ChunkScanner) -> tuple[dict[str, Codes], dict[str, EstimatedRows]]:
    """Each estimated attribute's column of cells, at two bytes a row, and the probabilities of those cells."""
    names, every = list(scanner.types.table.columns), scanner.chunks.rows // ROWS_SAMPLED + 1
    sample = stacked(list(scanner.each(say("task.sampling"), names, partial(_sampled, study.seed, every))))
    columns, estimates = {}, {}
    for place, attribute in enumerate(study.attribute):
        if attribute.estimation:
            # The table of types has each of the declared column's values, even one that the sample lacks.
            rule = estimated_rule(attribute, scanner.types.table, setting := f"attribute.{place}")
            rule, uneven = without_uneven_sources(rule, sample, read_refusals(sample, study.existing))
            sampled = estimate_rows(rule, sample, {}, setting)
            cells = Cells.grown(sampled.probabilities, CELLS if rule.names[2:] else CELLS_OF_TWO_GROUPS)
            work = partial(_sorted, rule, cells, setting)
            codes, sums, bases, notes = zip(*scanner.each(say("task.estimating"), names, work), strict=True)
            columns[cell_column(rule.name)] = np.concatenate(codes)
            found = _means(sampled.probabilities, np.sum(sums, axis=0))
            counted = summed_notes((note for part in notes for note in part if "rows" in note.values), "rows")
            shares = (note for note in sampled.notes if "rows" not in note.values)
            both = sampled.both and replace(sampled.both, rows=None)
            estimates[rule.name] = EstimatedRows(found, sum(bases, Counter()), (*uneven, *counted, *shares), both)
    return columns, estimates


def _sampled(seed: int, every: int, chunk: Table, origin: Origin) -> Table:
    return replace(chunk.take(np.flatnonzero(origin.places(chunk.rows, seed) % np.uint64(every) == 0)), notes=())


def _sorted(
    rule: GroupRule, cells: Cells, setting: str, chunk: Table, origin: Origin
) -> tuple[Codes, Floats, Counter[str], tuple[Message, ...]]:
    """Each row's cell. And by cell, the sums of `certain`, `unplaced`, the chances, and any chances by place."""
    found = estimate_rows(rule, chunk, {}, setting)
    codes, rows = cells.of(found.probabilities), found.probabilities
    lines = [rows.certain, rows.unplaced, *rows.chances, *(() if rows.by_place is None else rows.by_place)]
    sums = np.array([np.bincount(codes, each, len(cells.cut)) for each in lines], float)
    return codes, sums, found.bases, found.notes


def _means(like: Probabilities, sums: Floats) -> Probabilities:
    """Each cell's mean probabilities. A cell that holds no row has none."""
    classes = len(like.chances)
    chances, by_place = np.split(sums[2:] / np.maximum(sums[2 : classes + 2].sum(axis=0), 1e-9), [classes])
    placed = by_place if len(by_place) else None
    return replace(like, chances=chances, by_place=placed, certain=sums[0] > 0, unplaced=sums[1] > 0)
