"""Reads any part of a large file as the examination does, in the groups and segments of the whole file."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.chunked.aggregate import Breakpoints
from fairdesk.engine.data.groups import Grouping, GroupRule, select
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
    """Some `rows` of a table, with their values. `groups` has each group's places among those rows."""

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
        return cls(study, refused, rules, references, segment, tuple(strays))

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
        codes = {name: rule.assign(table) for name, rule in self.attributes.items()}
        segments = self.segment.assign(table) if self.segment else None
        for target, values in self._values(table):
            rows = np.flatnonzero(~np.isnan(values))
            places: dict[str | None, Codes] = {None: np.arange(len(rows))} if len(rows) else {}
            if self.segment and segments is not None:
                places.update(_places(self.segment, segments[rows]))
            for segment, within in places.items():
                own = rows[within]
                groups = {
                    (name, group): members
                    for name, rule in self.attributes.items()
                    for group, members in _places(rule, codes[name][own])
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
