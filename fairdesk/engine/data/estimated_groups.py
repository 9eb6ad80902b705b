"""The rule of an attribute that is estimated, and its rows' probabilities."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairdesk.engine.data.estimation.bisg import BASES, FIRST_PLACED, CensusLookup
from fairdesk.engine.data.estimation.correction import FEWEST_TO_SHOW
from fairdesk.engine.data.estimation.given import given_chances
from fairdesk.engine.data.estimation.places import distinct_cells
from fairdesk.engine.data.estimation.probabilities import Probabilities, crossed, for_certain, with_declared
from fairdesk.engine.data.groups import GroupRule, commonest, new_unknown_words, rule_for
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.table import Codes, Floats, Table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import Selector, cell_key
from fairdesk.engine.study.estimation import Estimation, census_group
from fairdesk.engine.study.schema import Attribute


@dataclass(frozen=True, eq=False)
class DeclaredAndEstimated:
    """The `rows` that declared a group and could have been estimated too, on which the estimate can be judged.

    Those of a large file are of a sample, and have no place in its table.
    """

    rows: Codes | None
    declared: Codes
    estimated: Probabilities


@dataclass(frozen=True, eq=False)
class EstimatedRows:
    """`bases` counts the rows by what their group rests on."""

    probabilities: Probabilities
    bases: Counter[str] = field(default_factory=Counter)
    notes: tuple[Message, ...] = ()
    both: DeclaredAndEstimated | None = None


@dataclass(frozen=True, eq=False)
class RoundedTable(Table):
    """The rows of a large file, without their names and places.

    Each estimated attribute has a column of cells, named by `cell_column`, and the probabilities of those `cells`.
    """

    cells: Mapping[str, EstimatedRows] = field(default_factory=dict)


def cell_column(attribute: str) -> str:
    """No file's column can have this name."""
    return f"\0cell {attribute}"


def estimated_rule(attribute: Attribute, table: Table, setting: str) -> GroupRule:
    """With no `groups`, a declared value is taken for the group that it names."""
    estimation = attribute.estimation
    assert estimation
    names = estimation.estimated_groups
    groups: dict[str, Selector] = dict.fromkeys(names, ())
    if not attribute.column:
        return GroupRule(attribute.label, groups=groups, estimation=estimation)
    rule, taken = rule_for(attribute.model_copy(update={"reference": None}), table, setting), set()
    by_key = {census_group(name): name for name in names if census_group(name)} | {cell_key(x): x for x in names}
    for written, selector in rule.groups.items():
        name = by_key.get(cell_key(written)) or by_key.get(census_group(written))
        if attribute.groups and (name is None or name in taken):
            raise FairDeskError(say("estimate.other_group", group=written, known=names), f"{setting}.groups")
        if name:
            groups[name] = selector if isinstance(selector, str) else (*groups[name], *selector)
            taken.add(name)
    return replace(rule, groups=groups, estimation=estimation)


def estimate_rows(rule: GroupRule, table: Table, setting: str | None = None) -> EstimatedRows:
    """The probabilities of `rule.names` and then of `unknown`. The rule, or one of its parts, is estimated."""
    if rule.parts:
        return EstimatedRows(crossed([estimate_rows(x, table, setting).probabilities for x in rule.parts]))
    if isinstance(table, RoundedTable) and rule.estimation:
        cells, codes = table.cells[rule.name], numbers_of(table, cell_column(rule.name), None).astype(np.intp)
        return replace(cells, probabilities=cells.probabilities.take(codes))
    declared = declared_groups(rule, table)
    if not rule.estimation:
        chances = for_certain(declared % (len(rule.names) + 1), len(rule.names) + 1)
        certain = np.ones(table.rows, bool)
        return EstimatedRows(Probabilities.of(chances, None, certain, ~certain))
    chances, by_place, basis, notes = _estimates(rule.estimation, table, setting)
    unplaced = (basis < FIRST_PLACED) & (rule.estimation.estimate == "race")
    estimated, both = (declared < 0) & chances.any(axis=0), None
    if len(at := np.flatnonzero((declared >= 0) & chances.any(axis=0))):
        undeclared = with_declared(
            chances[:, at], None if by_place is None else by_place[:, at], np.full(len(at), -1), unplaced[at]
        )
        both = DeclaredAndEstimated(at, declared[at], undeclared)
    if (declared >= 0).any() and 0 < (rows := table.count(estimated)) < FEWEST_TO_SHOW:
        chances[:, estimated], basis[estimated] = 0, _BASES.index("none")
        notes.append(say("estimate.too_few", name=rule.name, rows=rows))
    if rule.column and (strays := (declared < 0) & ~rule.is_unknown(column := table.column(rule.column))).any():
        notes.append(say("estimate.strays", name=rule.name, rows=table.count(strays), found=commonest(column, strays)))
    counts = np.bincount(np.where(declared < 0, basis, _BASES.index("declared")), minlength=len(_BASES)).tolist()
    bases = +Counter(dict(zip(_BASES, counts, strict=True)))
    return EstimatedRows(with_declared(chances, by_place, declared, unplaced), bases, tuple(notes), both)


def declared_groups(rule: GroupRule, table: Table) -> Codes:
    """Each row's place in `rule.names`, or −1."""
    if not rule.column:
        return rule.assign(table)
    return np.where(new_unknown_words(rule, table), -1, rule.assign(table))


_BASES = (*BASES, "probabilities", "declared")


def _estimates(
    estimation: Estimation, table: Table, setting: str | None
) -> tuple[Floats, Floats | None, Codes, list[Message]]:
    for key, name in estimation.sources.items():
        table.column(name, setting and f"{setting}.{key}")
    if estimation.probabilities:
        chances, notes = given_chances(table, estimation.probabilities.values(), setting and f"{setting}.probabilities")
        return chances, None, np.where(chances.any(axis=0), *map(_BASES.index, ("probabilities", "none"))), notes
    try:
        lookup = CensusLookup(estimation, lambda name: distinct_cells(table.column(name)), table.rows)
    except FairDeskError as error:
        raise FairDeskError(error.message, setting and f"{setting}.places") from error
    found = lookup.race() if estimation.estimate == "race" else lookup.sex()
    return found.chances, found.without_names(), found.basis, list(lookup.notes)
