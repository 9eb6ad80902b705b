"""The rule of an attribute that is estimated, and its rows' probabilities."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.portfolio.estimation.bisg import BASES, FIRST_PLACED, CensusLookup
from fairdesk.engine.portfolio.estimation.correction import FEWEST_TO_SHOW
from fairdesk.engine.portfolio.estimation.mix import UNKNOWN_MIX, Mix, doubt_of_given, mix_of_declared, mix_of_shares
from fairdesk.engine.portfolio.estimation.places import distinct_cells, read_codes
from fairdesk.engine.portfolio.estimation.probabilities import Probabilities, crossed, for_certain, with_declared
from fairdesk.engine.portfolio.groups import GroupRule, new_unknown_words, rule_for, stray_notes
from fairdesk.engine.portfolio.loan_fields import numbers_of
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats, Table
from fairdesk.engine.study.cells import Selector, cell_key
from fairdesk.engine.study.estimation import LEVELS, Estimation, census_group
from fairdesk.engine.study.name_columns import suggested_sources
from fairdesk.engine.study.schema import Attribute

MOST_APART = 0.1
"""A smaller difference in blanks moves a gap by less than leaving the column out would."""
BEYOND_CHANCE = 4


def without_uneven_sources(rule: GroupRule, table: Table, refused: Flags | None) -> tuple[GroupRule, list[Message]]:
    """The rule without the names and places that are filled in more often after one decision, and the warnings.

    An estimate that used them, as when only the booked loans are geocoded, would show gaps where there are none.
    `refused` may also be the withdrawn.

    What the estimate cannot do without, or may not overrule, stays in: sex's first name, and what was declared.
    """
    if rule.parts:
        return replace(rule, parts=tuple(without_uneven_sources(x, table, refused)[0] for x in rule.parts)), []
    if not rule.estimation or refused is None or refused.all() or not refused.any():
        return rule, []
    estimation, notes = rule.estimation, []
    named = estimation.sources | ({"column": rule.column} if rule.column else {})
    for key, name in named.items():
        if (column := table.find(name)) is None:
            continue
        blank = rule.is_unknown(column) if key == "column" else _blank(column, key)
        shares = [float(blank[side].mean()) for side in (refused, ~refused)]
        error = math.sqrt(blank.mean() * (1 - blank.mean()) * (1 / refused.sum() + 1 / (~refused).sum()))
        if abs(shares[0] - shares[1]) > max(MOST_APART, BEYOND_CHANCE * error):
            dropped = key in LEVELS or (estimation.estimate == "race" and key != "column")
            estimation = estimation.model_copy(update={key: None}) if dropped else estimation
            found = say("uneven.found", column=column.name, refused=shares[0], others=shares[1])
            notes.append(say("uneven.dropped" if dropped else "uneven.kept", found=found, name=rule.name))
    return replace(rule, estimation=estimation), notes


def _blank(column: Column, key: str) -> Flags:
    if key not in LEVELS:
        return column.is_empty()
    cells = distinct_cells(column)
    return np.asarray(read_codes(cells, key)[0] < 0)[cells.codes]


ROUNDING = 0.005
"""Each probability may be off by so much, as when it is written with two decimals."""
FEWEST_OVER_ONE = 0.05
"""The share of the rows that must hold a figure well over 1, for the file to be in percent."""
FEWEST_IN_FRACTIONS = 10


def given_chances(table: Table, names: Iterable[str], setting: str | None) -> tuple[Floats, list[Message]]:
    """A line for each column. A row that holds no probabilities has zeros. No note quotes a cell."""
    columns, notes = [table.column(name, setting) for name in names], []
    for column in columns:
        if column.type != "number" and not column.is_empty().all():
            raise FairDeskError(say("given.not_numbers", column=column.name), setting)
    chances = np.array([each.floats for each in columns])
    named, blank = tuple(each.name for each in columns), np.isnan(chances)
    chances[blank] = 0
    filled = chances.any(axis=0)
    if (large := (chances > 1.5).sum(axis=1) > FEWEST_OVER_ONE * filled.sum()).any():
        if (fractions := ~large & (chances.max(axis=1) <= 1) & (chances.max(axis=1) > 0.5)).any():
            problem = say("given.two_scales", percent=named[large.argmax()], other=named[fractions.argmax()])
            raise FairDeskError(problem, setting)
        # Rows in fractions pile up at a sum of 1, where rows in percent are as rare as just above it.
        at_one, above = np.histogram(chances.sum(axis=0), [0.5, 1.05, 1.6])[0]
        if at_one > 3 * above + FEWEST_IN_FRACTIONS:
            raise FairDeskError(say("given.mixed_rows", columns=named, rows=int(at_one)), setting)
        chances /= 100
        notes.append(say("given.percent", columns=named))
    totals, room = chances.sum(axis=0), ROUNDING * len(columns) + 1e-9
    faults = {
        "over_one": totals > 1 + room,
        "negative": (chances < 0).any(axis=0),
        "blank": blank.any(axis=0) & (totals < 1 - room),
    }
    if 2 * faults["over_one"].sum() > filled.sum():
        raise FairDeskError(say("given.mostly_over_one", columns=named, rows=table.count(faults["over_one"])), setting)
    notes += [say(f"given.{kind}", columns=named, rows=table.count(at)) for kind, at in faults.items() if at.any()]
    usable = ~np.any(list(faults.values()), axis=0) & filled
    chances[:, ~usable] = 0
    # Where every row sums to 1 but for rounding, the remainder is no group.
    whole = usable & ((totals > 1) | bool((totals[usable] >= 1 - room).all()))
    return chances / np.where(whole, totals, 1), notes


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
    """The estimated groups of some rows. `bases` counts the rows by what their group rests on."""

    probabilities: Probabilities
    bases: Counter[str] = field(default_factory=Counter)
    notes: tuple[Message, ...] = ()
    both: DeclaredAndEstimated | None = None
    mixes: Mapping[str, Mix] = field(default_factory=dict)
    """By attribute, the corrections that the probabilities have had."""


@dataclass(frozen=True, eq=False)
class RoundedTable(Table):
    """The rows of a large file, without their names and places.

    Each estimated attribute has a column of cells, named by `cell_column`, and the probabilities of those `cells`.
    """

    cells: Mapping[str, EstimatedRows] = field(default_factory=dict)


def cell_column(attribute: str) -> str:
    """No file's column can have this name."""
    return f"\0cell {attribute}"


def with_place(attribute: Attribute, table: Table) -> Attribute:
    """Probabilities of race from the file take its places too, or a gap between places would pass for one by race."""
    if not doubt_of_given(attribute.probabilities) or attribute.sources.keys() & LEVELS:
        return attribute
    return attribute.model_copy(update={x: own for x, own in suggested_sources(table.columns).items() if x in LEVELS})


def estimated_rule(attribute: Attribute, table: Table, setting: str) -> GroupRule:
    """With no `groups`, a declared value is taken for the group that it names."""
    estimation = with_place(attribute, table).estimation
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


def estimate_rows(
    rule: GroupRule, table: Table, mix: Floats | Mapping[str, Mix], setting: str | None = None
) -> EstimatedRows:
    """The probabilities of `rule.names` and then of `unknown`. The rule, or one of its parts, is estimated.

    `mix` has the corrections of a larger file, or else the rows' weights by which to find the lender's mix.
    """
    if rule.parts:
        parts = [estimate_rows(each, table, mix, setting) for each in rule.parts]
        mixes = {name: own for part in parts for name, own in part.mixes.items()}
        return EstimatedRows(crossed([part.probabilities for part in parts]), mixes=mixes)
    found = _from_tables(rule, table, setting)
    if not rule.estimation or rule.estimation.estimate != "race":
        doubt = doubt_of_given(rule.estimation.probabilities) if rule.estimation else None
        return replace(found, probabilities=replace(found.probabilities, doubt=doubt))
    own, notes = (mix.get(rule.name), []) if isinstance(mix, Mapping) else _find_mix(rule, found, mix)
    rows = own.applied(found.probabilities) if own else replace(found.probabilities, doubt=UNKNOWN_MIX)
    return replace(found, probabilities=rows, notes=(*found.notes, *notes), mixes={rule.name: own} if own else {})


def _find_mix(rule: GroupRule, found: EstimatedRows, weight: Floats) -> tuple[Mix | None, list[Message]]:
    """From the declared rows if they are enough, and else from the study's shares."""
    assert rule.estimation
    if found.probabilities.certain.all():
        return None, []
    mix, counts, both = None, None, found.both
    if both:
        own = np.ones(len(both.declared)) if both.rows is None else weight[both.rows]
        mix, counts = mix_of_declared(both.estimated, both.declared, own)
    if rule.estimation.shares and not (mix and mix.is_known):
        corrected = mix.applied(found.probabilities) if mix else found.probabilities
        mix = mix_of_shares(corrected, rule.estimation.shares, weight).after(mix)
    notes = [say("mix.disagrees", attribute=rule.name, counts=counts)] if counts else []
    return mix, notes if mix and mix.is_known else [*notes, say("mix.unknown", attribute=rule.name)]


def _from_tables(rule: GroupRule, table: Table, setting: str | None) -> EstimatedRows:
    if isinstance(table, RoundedTable) and rule.estimation:
        cells, codes = table.cells[rule.name], numbers_of(table, cell_column(rule.name), None).astype(np.intp)
        return replace(cells, probabilities=cells.probabilities.take(codes))
    declared = np.where(new_unknown_words(rule, table), -1, rule.assign(table))
    if not rule.estimation:
        chances = for_certain(declared % (len(rule.names) + 1), len(rule.names) + 1)
        certain = np.ones(table.rows, bool)
        return EstimatedRows(Probabilities.of(chances, None, certain, ~certain))
    chances, by_place, basis, notes = _estimates(rule.estimation, table, setting)
    unplaced = (basis < FIRST_PLACED) & (rule.estimation.estimate == "race")
    estimated, both = (declared < 0) & chances.any(axis=0), None
    if len(at := np.flatnonzero((declared >= 0) & chances.any(axis=0))):
        placed = None if by_place is None else by_place[:, at]
        undeclared = with_declared(chances[:, at], placed, np.full(len(at), -1), unplaced[at])
        both = DeclaredAndEstimated(at, declared[at], undeclared)
    if (declared >= 0).any() and 0 < (rows := table.count(estimated)) < FEWEST_TO_SHOW:
        chances[:, estimated], basis[estimated] = 0, _BASES.index("none")
        notes.append(say("estimate.too_few", name=rule.name, rows=rows))
    notes += stray_notes("estimate.strays", rule, table, declared < 0)
    counts = np.bincount(np.where(declared < 0, basis, _BASES.index("declared")), minlength=len(_BASES)).tolist()
    bases = +Counter(dict(zip(_BASES, counts, strict=True)))
    return EstimatedRows(with_declared(chances, by_place, declared, unplaced), bases, tuple(notes), both)


_BASES = (*BASES, "probabilities", "declared")


def _estimates(
    estimation: Estimation, table: Table, setting: str | None
) -> tuple[Floats, Floats | None, Codes, list[Message]]:
    for key, name in estimation.sources.items():
        table.column(name, setting and f"{setting}.{key}")
    try:
        sources = estimation.model_copy(update={"probabilities": {}})
        lookup = CensusLookup(sources, lambda name: distinct_cells(table.column(name)), table.rows)
    except FairDeskError as error:
        raise FairDeskError(error.message, setting and f"{setting}.places") from error
    if given := estimation.probabilities:
        chances, notes = given_chances(table, given.values(), setting and f"{setting}.probabilities")
        basis = np.where(chances.any(axis=0), *map(_BASES.index, ("probabilities", "none")))
        by_place = lookup.neighbours(list(map(census_group, given))) if sources.sources else None
        return chances, by_place, basis, [*notes, *lookup.notes()]
    found = lookup.race() if estimation.estimate == "race" else lookup.sex()
    return found.chances, found.without_names(), found.basis, list(lookup.notes())
