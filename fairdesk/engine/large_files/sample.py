"""The rows of each stage in any part of a large file, and the seeded sample of them that the models are fitted on."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from fairdesk.engine.base import say
from fairdesk.engine.large_files.aggregate import WEIGHT, Breakpoints, ChunkScanner, Origin, stacked
from fairdesk.engine.portfolio.estimated_groups import estimate_rows
from fairdesk.engine.portfolio.estimation.correction import Correction, WholeFile, fit_correction
from fairdesk.engine.portfolio.estimation.mix import Mix
from fairdesk.engine.portfolio.estimation.probabilities import Probabilities
from fairdesk.engine.portfolio.groups import GroupRule, select
from fairdesk.engine.portfolio.loan_fields import numbers_of, read_decision, read_refusals, read_weight
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.price_units import price_limits
from fairdesk.engine.portfolio.split import Hashes, row_hashes
from fairdesk.engine.reading.table import Codes, Flags, Floats, Table
from fairdesk.engine.stats.examination import Place
from fairdesk.engine.stats.folds import scrambled
from fairdesk.engine.stats.stages import Stage, Stages, stages_of
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import UNKNOWN, Cell
from fairdesk.engine.study.schema import Existing

Group = tuple[str, str]
"""An attribute, and one of its groups."""


@dataclass(frozen=True, eq=False)
class StageRows:
    """Some `rows` of a table, with their values. `groups` has each declared group's places among those rows."""

    rows: Codes
    values: Floats
    weight: Floats
    groups: dict[Group, Codes]


@dataclass(frozen=True)
class StageReader:
    """The reader of each stage's rows in any part of a file.

    It holds no row, and raises nothing for what a part lacks: the whole file has been checked. `strays` are the classes
    of the prices that were left out of the whole file, as being in another unit.
    """

    study: Study
    stages: Stages
    refused: tuple[Cell, ...]
    attributes: dict[str, GroupRule]
    references: dict[str, str]
    segment: GroupRule | None
    strays: tuple[int, ...]
    corrections: dict[tuple[bool, str | None, str], Correction] = field(default_factory=dict)
    """Each estimated attribute's, in each segment: for the decided files, and for those with the withdrawn."""

    mixes: dict[str, Mix] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, pooled: Table, everyone: Portfolio, tests: Collection[str]) -> "StageReader":
        existing, refused = study.existing, tuple[Cell, ...]()
        if existing and existing.decision:
            cells = everyone.table.column(existing.decision).cells[read_decision(everyone.table, existing)[1]]
            refused = existing.refused or tuple(map(str, cells.unique().tolist()))
        groupings = everyone.attributes
        rules = {name: each.rule for name, each in groupings.items()}
        references = {name: each.reference for name, each in groupings.items()}
        strays = []
        if existing and existing.price:
            before = numbers_of(pooled, existing.price, None)[everyone.table.places_of(np.arange(len(everyone)))]
            blanked = np.isnan(numbers_of(everyone.table, existing.price, None))
            strays = np.unique(_classes(existing, before[blanked])).tolist()
        segment = everyone.segment.rule if everyone.segment else None
        mixes = {name: mix for each in groupings.values() if each.source for name, mix in each.source.mixes.items()}
        stages = stages_of(study, everyone.price_unit, tests=tests)
        reader = cls(study, stages, refused, rules, references, segment, tuple(strays), mixes=mixes)
        return replace(reader, corrections=dict(reader._corrections(pooled)))

    def _corrections(self, pooled: Table) -> Iterator[tuple[tuple[bool, str | None, str], Correction]]:
        (used, withdrawn), weight = self.files(pooled), numbers_of(pooled, WEIGHT, None)
        for name, probabilities in self.probabilities(pooled).items():
            for with_withdrawn, files in enumerate((used, used | withdrawn)):
                whole = WholeFile(probabilities, weight * files)
                for segment, rows in self._by_segment(pooled, np.flatnonzero(files)):
                    own = probabilities.take(rows)
                    own = own if segment is None else whole.segment(own, weight[rows])
                    yield (bool(with_withdrawn), segment, name), fit_correction(own, weight[rows])

    def probabilities(self, table: Table) -> dict[str, Probabilities]:
        rules = (rule for rule in self.attributes.values() if rule.is_estimated)
        return {rule.name: estimate_rows(rule, table, self.mixes).probabilities for rule in rules}

    def weights(self, stage: Place, probabilities: Mapping[str, Probabilities], rows: Codes) -> dict[Group, Floats]:
        """Each estimated group's weights, on those rows of a stage."""
        found: dict[Group, Floats] = {}
        for name, own in probabilities.items():
            correction = self.corrections[self.stages[stage[0]].rows == "applications", stage[1], name]
            lines = correction.weights(own.take(rows))
            found |= {(name, x): line for x, line in zip((*self.attributes[name].names, UNKNOWN), lines, strict=True)}
        return found

    def _by_segment(self, table: Table, rows: Codes) -> Iterator[tuple[str | None, Codes]]:
        if len(rows):
            yield None, rows
        if self.segment:
            yield from ((name, rows[at]) for name, at in _places(self.segment, self.segment.assign(table)[rows]))

    def weight(self, table: Table) -> Floats:
        name = self.study.data.weight
        return numbers_of(table, name, None) if name else read_weight(table, None)

    def files(self, table: Table) -> tuple[Flags, Flags]:
        """The rows that the audit uses, and the withdrawn files that pass its filters."""
        existing, kept, withdrawn = self.study.existing, self.weight(table) > 0, np.zeros(table.rows, bool)
        assert existing
        for name, selector in self.study.data.keep.items():
            kept &= select(table.column(name), selector, None)
        if existing.decision:
            column = table.column(existing.decision)
            withdrawn = kept & column.is_among(existing.withdrawn)
            kept &= column.is_among((*existing.approved, *self.refused)) & ~withdrawn
        elif existing.score:
            kept &= ~np.isnan(numbers_of(table, existing.score, None))
        return kept, withdrawn

    def read(self, table: Table) -> Iterator[tuple[Place, StageRows]]:
        """The rows of every stage that has some in this table."""
        weight = self.weight(table)
        declared = {rule.name: (rule, rule.assign(table)) for rule in self.attributes.values() if not rule.is_estimated}
        for stage, values in self._values(table):
            for segment, own in self._by_segment(table, np.flatnonzero(~np.isnan(values))):
                groups = {
                    (name, group): members
                    for name, (rule, codes) in declared.items()
                    for group, members in _places(rule, codes[own])
                }
                yield (stage.name, segment), StageRows(own, values[own], weight[own], groups)

    def _values(self, table: Table) -> Iterator[tuple[Stage, Floats]]:
        """Each stage's values, with NaN on the rows that are not in it."""
        existing, (used, withdrawn) = self.study.existing, self.files(table)
        assert existing
        refused = read_refusals(table, existing)
        for stage in (each for each in self.stages.values() if each.column or refused is not None):
            values = stage.read(table, None if refused is None else np.where(refused, 0.0, 1.0))
            reached = used | withdrawn if stage.rows == "applications" else used
            if stage.column and stage.column == existing.price:
                reached = reached & ~np.isin(_classes(existing, values), self.strays)
            yield stage, np.where(reached, values, np.nan)


def _classes(existing: Existing, prices: Floats) -> Codes:
    return Breakpoints(price_limits(existing.price_unit)).classes(prices)[0]


def _places(rule: GroupRule, codes: Codes) -> Iterator[tuple[str, Codes]]:
    sizes = np.bincount(codes + 1, minlength=len(rule.names) + 1)
    places = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    return ((name, own) for name, own in zip((UNKNOWN, *rule.names), places, strict=True) if len(own))


MOST_OF_A_GROUP, FEWEST_OF_A_GROUP = 50_000, 200
"""Each row has one draw between 0 and 1. Each stage, and each group within it, takes the rows whose draw is under its
own chance. So a small group is taken whole, and the cells share most of their rows."""
MOST_SAMPLED = 1_000_000
Chances = dict[Place, dict[Group | None, float]]
"""A row's chance of being drawn for each group of a stage, and under None for the stage as a whole."""


@dataclass(frozen=True, eq=False)
class Drawn:
    """The sample of a large file. `customers` are as `customers_of` gives them."""

    table: Table
    draws: Floats
    customers: Hashes
    chances: Chances


def chances_for(reader: StageReader, pooled: Table) -> Chances:
    """The chances that draw as many rows from every group that has them, and fewer if the groups are very many."""
    copies = next(iter(pooled.columns.values())).copies
    assert copies is not None
    sizes: dict[Place, dict[Group | None, float]] = {}
    for stage, found in reader.read(pooled):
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
    for stage, found in reader.read(table):
        own = np.full(len(found.rows), chances[stage][None])
        for group, places in found.groups.items():
            own[places] = np.maximum(own[places], chances[stage][group])
        chance[found.rows] = np.maximum(chance[found.rows], own)
    return chance


def draw_sample(reader: StageReader, pooled: Table, names: list[str], scanner: ChunkScanner) -> Drawn:
    chances = chances_for(reader, pooled)
    parts = list(scanner.each(say("task.sampling"), names, partial(_drawn, reader, chances)))
    table = stacked([replace(each.table, notes=()) for each in parts])
    draws, customers = (np.concatenate([getattr(each, key) for each in parts]) for key in ("draws", "customers"))
    return Drawn(table, draws, customers, chances)


def customers_of(origin: Origin, rows: int, seed: int) -> Hashes:
    """A hash of each row's customer, or else of its id, or else 0."""
    keys = np.zeros(rows, np.uint64)
    for salt, hashes in enumerate(origin.ids):
        keys = np.where(hashes > 0, scrambled(scrambled(hashes, seed), salt), keys)
    return keys


def _drawn(reader: StageReader, chances: Chances, chunk: Table, origin: Origin) -> Drawn:
    """A chunk's part of the sample. A row is drawn by its id and cells or, if another has the same, by its place."""
    seed = reader.study.seed
    customers = customers_of(origin, chunk.rows, seed)
    keys = origin.places(chunk.rows, seed)
    if customers.any():
        content = sum(origin.ids, row_hashes([chunk.columns[name] for name in sorted(chunk.columns)], chunk.rows, seed))
        keys = np.where((customers > 0) & ~pd.Index(content).duplicated(keep=False), content, keys)
    draws = (scrambled(keys, 0) >> np.uint64(11)) / 2.0**53
    rows = np.flatnonzero(draws < chance_of_rows(reader, chances, chunk))
    return Drawn(chunk.take(rows), draws[rows], customers[rows], chances)
