"""The groups of a protected attribute."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.portfolio.privacy import may_quote
from fairdesk.engine.portfolio.roles import looks_like_id
from fairdesk.engine.portfolio.spellings import near_twins, words_for_unknown
from fairdesk.engine.reading.table import Codes, Column, Columns, Flags, Table
from fairdesk.engine.study.cells import REST, UNKNOWN, Cell, Selector, cell_key, parse_band, reading_order, visible
from fairdesk.engine.study.estimation import Estimation
from fairdesk.engine.study.reading import ColumnType
from fairdesk.engine.study.schema import CROSS, Attribute

MOST_GROUPS = 100
MOST_INTERSECTIONS = 1000
FEW_VALUES = 12
MOST_TWINS_NAMED = 5


@dataclass(frozen=True)
class GroupRule:
    """Assigns rows to groups. It holds no data, so a saved policy can store it.

    With an `estimation`, the column and the groups are those of the rows that declared one.
    """

    name: str
    column: str | None = None
    type: ColumnType = "text"
    groups: dict[str, Selector] = field(default_factory=dict)
    unknown: tuple[Cell, ...] = ()
    parts: tuple["GroupRule", ...] = ()
    estimation: Estimation | None = None
    not_judged: tuple[str, ...] = ()
    """The groups that have figures and no finding."""

    @property
    def is_estimated(self) -> bool:
        return any(each.estimation for each in (self, *self.parts))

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
        if self.column is None and not self.parts:
            return codes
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
                # A saved rule may list two spellings that differ by an invisible character. The first takes both.
                if not _share_a_value(selector, self.groups[self.names[taken]]):
                    raise FairDeskError(say("study.bands_overlap", first=self.names[taken], second=name), setting)
                members &= codes < 0
            codes[members] = code
        return codes

    def is_unknown(self, column: Column) -> Flags:
        return column.is_empty() | column.is_among((*self.unknown, UNKNOWN))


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


def range_or_commonest(column: Column) -> tuple[Message, ...]:
    if column.type == "number" and column.spread is None and len(values := value_counts(column)) > FEW_VALUES:
        low, high = float(np.fmin.reduce(column.floats)), float(np.fmax.reduce(column.floats))
        return (say("values.range", count=len(values), low=low, high=high),)
    return commonest(column)


def commonest(column: Column, where: Flags | None = None, most: int = 6) -> tuple[Message, ...]:
    """The commonest values and their counts, for a message. A rare one is named on screen only."""
    if column.spread is not None:
        return (say("values.many"),)
    ranked = sorted(value_counts(column, where), key=lambda pair: -pair[1])
    allowed, quoted = may_quote(column), tuple[Message, ...]()
    for value, rows in ranked[:most]:
        named = say("values.one", value=value, rows=rows)
        quoted += (named if allowed(value) else replace(say("values.withheld", rows=rows), on_screen=named),)
    more = (say("values.more", count=len(ranked) - most),) if len(ranked) > most else ()
    return quoted + more or (say("values.none"),)


def rule_for(attribute: Attribute, table: Table, setting: str, named: Iterable[Cell] = ()) -> GroupRule:
    """The rule for an attribute that has a column. With no `groups`, each value that occurs is one.

    Words for "not known" are unknown, but for those that the attribute lists, or that are `named` as groups elsewhere.
    """
    assert attribute.column
    column = table.column(attribute.column, f"{setting}.column")
    groups = {name: selector for name, selector in attribute.groups.items() if cell_key(name) != UNKNOWN}
    rule = GroupRule(attribute.label, column.name, column.type, groups, attribute.unknown)
    for name in attribute.groups.keys() - groups.keys():
        if not _is_rest(attribute.groups[name]):
            cells = value_counts(column, select(column, attribute.groups[name], f"{setting}.groups"))
            rule = replace(rule, unknown=(*rule.unknown, *(value for value, _ in cells)))
    kept = () if groups else (*named, *([] if attribute.reference is None else [attribute.reference]))
    rule = _with_unknown_words(rule, column, kept)
    if groups:
        return rule
    values = value_counts(column, ~rule.is_unknown(column))
    if len(values) > MOST_GROUPS:
        if column.spread is None and looks_like_id(column):
            raise FairDeskError(say("groups.id", column=column.name), f"{setting}.column")
        problem = say("groups.too_many", column=column.name, count=len(values), most=MOST_GROUPS)
        raise FairDeskError(problem, f"{setting}.groups")
    return replace(rule, groups={visible(value): (visible(value),) for value, _ in values})


def _text_counts(column: Column, where: Flags) -> list[tuple[str, int]]:
    """As `value_counts`, without the numbers. Empty where the words are too many to be groups."""
    if column.text is None or len(column.text.categories) > MOST_INTERSECTIONS:
        return []
    return value_counts(replace(column, type="text", numbers=None), where)


def _with_unknown_words(rule: GroupRule, column: Column, kept: Iterable[Cell]) -> GroupRule:
    """The words go into the rule, so that a saved policy or project goes on reading them as its study did."""
    values = [value for value, _ in _text_counts(column, ~rule.is_unknown(column))]
    asked = set(map(cell_key, (*kept, *(cell for each in rule.groups.values() for cell in _cells(each)))))
    if not (words := [value for value in words_for_unknown(values) if cell_key(value) not in asked]):
        return rule
    wider = replace(rule, unknown=(*rule.unknown, *words))
    for name, selector in rule.groups.items():
        if _is_rest(selector):
            others = ~wider.is_unknown(column)
            for each in rule.groups.values():
                others &= True if _is_rest(each) else ~select(column, each, None)
            # The rest was meant for those words if it is named after them, or holds nothing else.
            if words_for_unknown([name]) or not others.any():
                return rule
    return wider


def new_unknown_words(rule: GroupRule, table: Table) -> Flags:
    """The rows of a later file that say "not known" in words that the study's file did not hold."""
    if rule.column is None:
        return np.asarray(np.any([new_unknown_words(part, table) for part in rule.parts], axis=0))
    column = table.column(rule.column)
    return _with_unknown_words(rule, column, ()).is_unknown(column) & ~rule.is_unknown(column)


def unknown_words_note(rule: GroupRule, table: Table, placed: Container[str] = ()) -> Iterator[Message]:
    """`placed` are the keys of the values that the study itself lists."""
    column = table.column(rule.column or "")
    # A cell of invisible characters looks empty, and needs no note.
    words = words_for_unknown(str(each) for each in rule.unknown if cell_key(each) and cell_key(each) not in placed)
    if words:
        yield say("groups.not_known", column=column.name, found=commonest(column, column.is_among(words)))


def spelling_notes(attribute: Attribute, rule: GroupRule, table: Table) -> Iterator[Message]:
    """The words that were taken for "not known", and the likely misspellings that the study has not placed."""
    column = table.column(rule.column or "")
    given = (*attribute.unknown, *(cell for each in attribute.groups.values() for cell in _cells(each)))
    placed = set(map(cell_key, given))
    yield from unknown_words_note(rule, table, placed)
    counts = dict(_text_counts(column, ~rule.is_unknown(column)))
    if len(counts) > MOST_GROUPS:
        return
    twins = [
        (rare, usual)
        for rare, usual in near_twins(list(counts.items()))
        if cell_key(rare) not in placed and (not attribute.groups or cell_key(usual) in placed)
    ]
    for rare, usual in twins[:MOST_TWINS_NAMED]:
        sizes = {"rows": counts[rare], "usual_rows": counts[usual]}
        yield say("groups.near_twin", column=column.name, value=visible(rare), usual=visible(usual), **sizes)


def stray_notes(key: str, rule: GroupRule, table: Table, unplaced: Flags) -> Iterator[Message]:
    """A warning on the rows that are in no group, where their value does not say "not known" either."""
    if rule.column and (strays := unplaced & ~rule.is_unknown(column := table.column(rule.column))).any():
        yield say(key, name=rule.name, rows=table.count(strays), found=commonest(column, strays))


def _cells(selector: Selector) -> tuple[Cell, ...]:
    return () if isinstance(selector, str) else selector


def _share_a_value(first: Selector, second: Selector) -> bool:
    return not set(map(cell_key, _cells(first))).isdisjoint(map(cell_key, _cells(second)))


def _is_rest(selector: Selector) -> bool:
    return isinstance(selector, str) and selector.strip() == REST
