"""Reads any part of a large file as the examination does, in the groups and segments of the whole file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairdesk.engine.chunked.aggregate import WEIGHT, Breakpoints
from fairdesk.engine.data.estimated_groups import estimate_rows
from fairdesk.engine.data.estimation.correction import Correction, fit_correction
from fairdesk.engine.data.estimation.probabilities import Probabilities
from fairdesk.engine.data.grouping import Grouping
from fairdesk.engine.data.groups import GroupRule, select
from fairdesk.engine.data.loan_fields import numbers_of, read_decision, read_refusals, read_weight
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.price_units import price_limits
from fairdesk.engine.data.table import Codes, Flags, Floats, Table
from fairdesk.engine.examination.sample import Target
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import UNKNOWN, Cell
from fairdesk.engine.study.schema import Existing

Stage = tuple[Target, str | None]
"""A target in one segment, or in all."""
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
    """It holds no row, and raises nothing for what a part lacks: the whole file has been checked.

    `strays` are the classes of the prices that were left out of the whole file, as being in another unit.
    """

    study: Study
    refused: tuple[Cell, ...]
    attributes: dict[str, GroupRule]
    references: dict[str, str]
    segment: GroupRule | None
    strays: tuple[int, ...]
    corrections: dict[tuple[bool, str | None, str], Correction] = field(default_factory=dict)
    """Each estimated attribute's, in each segment: for the decided files, and for those with the withdrawn."""

    @classmethod
    def of(cls, study: Study, pooled: Table, everyone: Portfolio) -> "StageReader":
        existing, refused = study.existing, tuple[Cell, ...]()
        if existing and existing.decision:
            cells = everyone.table.column(existing.decision).cells[read_decision(everyone.table, existing)[1]]
            refused = existing.refused or tuple(map(str, cells.unique().tolist()))
        groupings: dict[str, Grouping] = everyone.attributes
        rules = {name: each.rule for name, each in groupings.items()}
        references = {name: each.reference for name, each in groupings.items()}
        strays = []
        if existing and existing.price:
            before = numbers_of(pooled, existing.price, None)[everyone.table.places_of(np.arange(len(everyone)))]
            blanked = np.isnan(numbers_of(everyone.table, existing.price, None))
            strays = np.unique(_classes(existing, before[blanked])).tolist()
        segment = everyone.segment.rule if everyone.segment else None
        reader = cls(study, refused, rules, references, segment, tuple(strays))
        return replace(reader, corrections=dict(reader._corrections(pooled)))

    def _corrections(self, pooled: Table) -> Iterator[tuple[tuple[bool, str | None, str], Correction]]:
        (used, withdrawn), weight = self.files(pooled), numbers_of(pooled, WEIGHT, None)
        for name, probabilities in self.probabilities(pooled).items():
            for with_withdrawn, files in enumerate((used, used | withdrawn)):
                for segment, rows in self._by_segment(pooled, np.flatnonzero(files)):
                    yield (bool(with_withdrawn), segment, name), fit_correction(probabilities.take(rows), weight[rows])

    def probabilities(self, table: Table) -> dict[str, Probabilities]:
        rules = (rule for rule in self.attributes.values() if rule.is_estimated)
        return {rule.name: estimate_rows(rule, table).probabilities for rule in rules}

    def weights(self, stage: Stage, probabilities: Mapping[str, Probabilities], rows: Codes) -> dict[Group, Floats]:
        """Each estimated group's, on those rows of a stage."""
        found: dict[Group, Floats] = {}
        for name, own in probabilities.items():
            lines = self.corrections[stage[0] == "withdrawal", stage[1], name].weights(own.take(rows))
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

    def stages(self, table: Table) -> Iterator[tuple[Stage, StageRows]]:
        """Every stage that has some of these rows."""
        weight = self.weight(table)
        declared = {rule.name: (rule, rule.assign(table)) for rule in self.attributes.values() if not rule.is_estimated}
        for target, values in self._values(table):
            for segment, own in self._by_segment(table, np.flatnonzero(~np.isnan(values))):
                groups = {
                    (name, group): members
                    for name, (rule, codes) in declared.items()
                    for group, members in _places(rule, codes[own])
                }
                yield (target, segment), StageRows(own, values[own], weight[own], groups)

    def _values(self, table: Table) -> Iterator[tuple[Target, Floats]]:
        """NaN on the rows that are not in that stage."""
        existing, (used, withdrawn) = self.study.existing, self.files(table)
        assert existing
        if existing.withdrawn:
            yield "withdrawal", np.where(used | withdrawn, withdrawn, np.nan)
        if (refused := read_refusals(table, existing)) is not None:
            yield "denial", np.where(used, refused, np.nan)
            used = used & ~refused
        if existing.price:
            prices = numbers_of(table, existing.price, None)
            yield "price", np.where(used & ~np.isin(_classes(existing, prices), self.strays), prices, np.nan)


def _classes(existing: Existing, prices: Floats) -> Codes:
    return Breakpoints(price_limits(existing.price_unit)).classes(prices)[0]


def _places(rule: GroupRule, codes: Codes) -> Iterator[tuple[str, Codes]]:
    sizes = np.bincount(codes + 1, minlength=len(rule.names) + 1)
    places = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
    return ((name, own) for name, own in zip((UNKNOWN, *rule.names), places, strict=True) if len(own))
