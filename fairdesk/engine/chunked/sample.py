"""The seeded sample of a large file, on which the controls are screened and the models are fitted.

Each row has one draw between 0 and 1. Each stage, and each group within it, takes the rows whose draw is under its own
chance. So a small group is taken whole, and the cells share most of their rows.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from fairdesk.engine.chunked.aggregate import ChunkScanner, Origin, stacked
from fairdesk.engine.chunked.stages import Group, Stage, StageReader
from fairdesk.engine.data.split import Hashes, row_hashes
from fairdesk.engine.data.table import Floats, Table
from fairdesk.engine.examination.folds import scrambled
from fairdesk.engine.i18n import say

MOST_OF_A_GROUP, FEWEST_OF_A_GROUP = 50_000, 200
MOST_SAMPLED = 1_000_000
Chances = dict[Stage, dict[Group | None, float]]
"""A row's chance of being drawn for each group of a stage, and under None for the stage as a whole."""


@dataclass(frozen=True, eq=False)
class Drawn:
    """`customers` are as `customers_of` gives them."""

    table: Table
    draws: Floats
    customers: Hashes


def chances_for(reader: StageReader, pooled: Table) -> Chances:
    """The same number of rows from every group that has them, and fewer where the groups are very many."""
    copies = next(iter(pooled.columns.values())).copies
    assert copies is not None
    sizes: dict[Stage, dict[Group | None, float]] = {}
    for stage, found in reader.stages(pooled):
        own = copies[found.rows]
        sizes[stage] = {None: own.sum() / 2, **{group: own[places].sum() for group, places in found.groups.items()}}
    most = MOST_OF_A_GROUP
    while True:
        chances = {stage: {key: min(1.0, most / n) for key, n in cells.items()} for stage, cells in sizes.items()}
        if most <= FEWEST_OF_A_GROUP or copies @ chance_of_rows(reader, chances, pooled) <= MOST_SAMPLED:
            return chances
        most = max(most * 2 // 3, FEWEST_OF_A_GROUP)


def chance_of_rows(reader: StageReader, chances: Chances, table: Table) -> Floats:
    """Each row's chance of being in the sample."""
    chance = np.zeros(table.rows)
    for stage, found in reader.stages(table):
        own = np.full(len(found.rows), chances[stage][None])
        for group, places in found.groups.items():
            own[places] = np.maximum(own[places], chances[stage][group])
        chance[found.rows] = np.maximum(chance[found.rows], own)
    return chance


def draw_sample(reader: StageReader, chances: Chances, names: list[str], scanner: ChunkScanner) -> Drawn:
    work = partial(_drawn, reader, chances)
    parts = list(scanner.each(say("task.sampling"), names, work))
    table = stacked([replace(each.table, notes=()) for each in parts])
    draws, customers = (np.concatenate([getattr(each, key) for each in parts]) for key in ("draws", "customers"))
    return Drawn(table, draws, customers)


def customers_of(origin: Origin, rows: int, seed: int) -> Hashes:
    """A hash of each row's customer, or else of its id, or else 0."""
    keys = np.zeros(rows, np.uint64)
    for salt, hashes in enumerate(origin.ids):
        keys = np.where(hashes > 0, scrambled(scrambled(hashes, seed), salt), keys)
    return keys


def _drawn(reader: StageReader, chances: Chances, chunk: Table, origin: Origin) -> Drawn:
    """A row is drawn by its id and its cells. One that they do not tell from another is drawn by its place."""
    seed = reader.study.seed
    customers = customers_of(origin, chunk.rows, seed)
    keys = origin.places(chunk.rows, seed)
    if customers.any():
        content = sum(origin.ids, row_hashes([chunk.columns[name] for name in sorted(chunk.columns)], chunk.rows, seed))
        keys = np.where((customers > 0) & ~pd.Index(content).duplicated(keep=False), content, keys)
    draws = (scrambled(keys, 0) >> np.uint64(11)) / 2.0**53
    rows = np.flatnonzero(draws < chance_of_rows(reader, chances, chunk))
    return Drawn(chunk.take(rows), draws[rows], customers[rows])
