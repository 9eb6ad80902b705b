"""The groups of a protected attribute."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from fairdesk.engine.data.membership import Declared, Membership
from fairdesk.engine.data.roles import looks_like_id
from fairdesk.engine.data.table import Codes, Column, Columns, Flags, Floats, Table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import REST, UNKNOWN, Cell, Selector, cell_key, cell_text, parse_band, reading_order
from fairdesk.engine.study.reading import ColumnType
from fairdesk.engine.study.schema import CROSS, Attribute

MOST_GROUPS = 100
MOST_INTERSECTIONS = 1000
FEW_VALUES = 12


@dataclass(frozen=True)
class GroupRule:
    """Assigns rows to groups. It holds no data, so a saved policy can store it."""

    name: str
    column: str | None = None
    type: ColumnType = "text"
    groups: dict[str, Selector] = field(default_factory=dict)
    unknown: tuple[Cell, ...] = ()
    parts: tuple["GroupRule", ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Every group but `unknown`, in the order of their codes."""
        if self.parts:
            return tuple(CROSS.join(names) for names in product(*(part.names for part in self.parts)))
        return tuple(self.groups)

    def columns(self) -> Columns:
        if self.column:
            return {self.column: self.type}
        return {name: kind for part in self.parts for name, kind in part.columns().items()}

    def assign(self, table: Table, setting: str | None = None) -> Codes:
        """Each row's position in `names`, or −1 where its group is unknown."""
        codes = np.full(table.rows, -1, np.int16)
        if self.column is None:
            by_part = np.array([part.assign(table, setting) for part in self.parts])
            known = (by_part >= 0).all(axis=0)
            codes[known] = np.ravel_multi_index(tuple(by_part[:, known]), [len(part.names) for part in self.parts])
            return codes
        column = table.column(self.column, setting)
        known = ~self.is_unknown(column)
        for code, (name, selector) in sorted(enumerate(self.groups.items()), key=lambda item: _is_rest(item[1][1])):
            members = known & (codes < 0 if _is_rest(selector) else select(column, selector, setting))
            if (taken := codes[members].max(initial=-1)) >= 0:
                raise FairDeskError(say("study.bands_overlap", first=self.names[taken], second=name), setting)
            codes[members] = code
        return codes

    def is_unknown(self, column: Column) -> Flags:
        return column.is_empty() | column.is_among((*self.unknown, UNKNOWN))


@dataclass(frozen=True, eq=False)
class Grouping:
    """An attribute's groups on some rows. `names` are those of `membership`, and end with `unknown` if any row is."""

    rule: GroupRule
    names: tuple[str, ...]
    membership: Membership
    reference: str

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def known(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name != UNKNOWN)

    def members(self, group: str) -> Flags:
        return np.asarray(self.membership.labels == self.names.index(group))

    def weights(self, group: str) -> Floats:
        return self.membership.weights(self.names.index(group))

    def relabelled(self, classes: Mapping[str, float], other: float) -> Floats:
        """Each row's class for training: its group's in `classes`, or else `other`."""
        return np.array([classes.get(name, other) for name in self.names], float)[self.membership.labels]

    def find(self, group: Cell, setting: str) -> str:
        return _find(self.name, self.names, group, setting)

    def take(self, rows: Codes) -> "Grouping":
        return replace(self, membership=self.membership.take(rows))


def select(column: Column, selector: Selector, setting: str | None) -> Flags:
    """The rows that match a rule or a list of values."""
    if not isinstance(selector, str):
        return column.is_among(selector)
    if _is_rest(selector):
        return ~column.is_empty()
    if column.type != "number" or column.numbers is None:
        raise FairDeskError(say("groups.rule_on_text", column=column.name, rule=selector), setting)
    band = parse_band(selector, setting)
    return (column.numbers >= band.low) & (column.numbers <= band.high)


def value_counts(column: Column, where: Flags | None = None) -> list[tuple[str, int]]:
    """Each value that occurs, in the column's order, with its count."""
    codes = column.cells.codes if where is None else np.where(where, column.cells.codes, -1)
    counts = column.count_by(codes, len(column.cells.categories))
    used = np.flatnonzero(counts)
    pairs = list(zip(column.cells.categories[used].tolist(), counts[used].tolist(), strict=True))
    return sorted(pairs, key=lambda pair: reading_order(pair[0])) if column.type == "text" else pairs


def _range_or_commonest(column: Column) -> tuple[Message, ...]:
    if column.type == "number" and column.spread is None and len(values := value_counts(column)) > FEW_VALUES:
        assert column.numbers is not None
        low, high = float(np.fmin.reduce(column.numbers)), float(np.fmax.reduce(column.numbers))
        return (say("values.range", count=len(values), low=low, high=high),)
    return commonest(column)


def commonest(column: Column, where: Flags | None = None, most: int = 6) -> tuple[Message, ...]:
    """The commonest values and their counts, for a message."""
    if column.spread is not None:
        return (say("values.many"),)
    ranked = sorted(value_counts(column, where), key=lambda pair: -pair[1])
    quoted = tuple(say("values.one", value=value, rows=rows) for value, rows in ranked[:most])
    more = (say("values.more", count=len(ranked) - most),) if len(ranked) > most else ()
    return quoted + more or (say("values.none"),)


def rule_for(attribute: Attribute, table: Table, setting: str) -> GroupRule:
    """The rule for an attribute that has a column. With no `groups`, each value that occurs is one."""
    assert attribute.column
    column = table.column(attribute.column, f"{setting}.column")
    groups = {name: selector for name, selector in attribute.groups.items() if cell_key(name) != UNKNOWN}
    rule = GroupRule(attribute.label, column.name, column.type, groups, attribute.unknown)
    for name in attribute.groups.keys() - groups.keys():
        if not _is_rest(attribute.groups[name]):
            cells = value_counts(column, select(column, attribute.groups[name], f"{setting}.groups"))
            rule = replace(rule, unknown=(*rule.unknown, *(value for value, _ in cells)))
    if groups:
        return rule
    values = value_counts(column, ~rule.is_unknown(column))
    if len(values) > MOST_GROUPS:
        if column.spread is None and looks_like_id(column):
            raise FairDeskError(say("groups.id", column=column.name), f"{setting}.column")
        problem = say("groups.too_many", column=column.name, count=len(values), most=MOST_GROUPS)
        raise FairDeskError(problem, f"{setting}.groups")
    return replace(rule, groups={value: (value,) for value, _ in values})


def group_rows(rule: GroupRule, table: Table, weight: Floats, reference: Cell | None, setting: str) -> Grouping:
    if len(rule.names) > MOST_INTERSECTIONS:
        problem = say("groups.too_many_crossed", name=rule.name, count=len(rule.names), most=MOST_INTERSECTIONS)
        raise FairDeskError(problem, f"{setting}.groups")
    codes = rule.assign(table, f"{setting}.groups")
    every_name = (*rule.names, UNKNOWN)
    codes[codes < 0] = len(rule.names)
    sizes = np.bincount(codes, weight, len(every_name))
    for name, size in zip(rule.names, sizes, strict=False):
        if rule.column and not size:
            found = _range_or_commonest(table.column(rule.column))
            problem = say("groups.empty", group=name, name=rule.name, column=rule.column, found=found)
            raise FairDeskError(problem, f"{setting}.groups")
    names = tuple(name for name, size in zip(every_name, sizes, strict=True) if size)
    if reference is not None:
        chosen = _find(rule.name, tuple(name for name in names if name != UNKNOWN), reference, f"{setting}.reference")
    else:
        chosen = rule.names[int(np.argmax(sizes[:-1]))] if rule.names else UNKNOWN
    return Grouping(rule, names, Declared((np.cumsum(sizes > 0) - 1).astype(np.int16)[codes], len(names)), chosen)


def group_attributes(
    attributes: tuple[Attribute, ...], table: Table, weight: Floats
) -> tuple[dict[str, Grouping], list[Message]]:
    """Each attribute's grouping, and a warning for each that leaves values in no group."""
    rules = {
        cell_key(attribute.label): rule_for(attribute, table, f"attribute.{position}")
        for position, attribute in enumerate(attributes)
        if attribute.column
    }
    groupings, warnings = {}, []
    for position, attribute in enumerate(attributes):
        parts = tuple(rules[cell_key(name)] for name in attribute.cross)
        rule = GroupRule(attribute.label, parts=parts) if parts else rules[cell_key(attribute.label)]
        grouping = groupings[rule.name] = group_rows(rule, table, weight, attribute.reference, f"attribute.{position}")
        if len(grouping.known) < 2:
            raise FairDeskError(say("groups.single", name=rule.name), f"attribute.{position}.groups")
        if rule.column and UNKNOWN in grouping.names:
            column = table.column(rule.column)
            if (strays := grouping.members(UNKNOWN) & ~rule.is_unknown(column)).any():
                found = commonest(column, strays)
                warnings.append(say("groups.strays", name=rule.name, rows=table.count(strays), found=found))
    return groupings, warnings


def _find(attribute: str, names: tuple[str, ...], group: Cell, setting: str) -> str:
    for name in sorted(names, key=lambda name: name != group):
        if cell_key(name) == cell_key(group):
            return name
    raise FairDeskError(say("groups.unknown", group=cell_text(group), name=attribute, known=names), setting)


def _is_rest(selector: Selector) -> bool:
    return isinstance(selector, str) and selector.strip() == REST
