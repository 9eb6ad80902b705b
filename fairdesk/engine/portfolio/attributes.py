"""Puts a table's rows in the groups of the study's attributes, and finds the groups of elders among them."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.portfolio.estimated_groups import estimate_rows, estimated_rule, without_uneven_sources
from fairdesk.engine.portfolio.estimation.correction import WholeFile
from fairdesk.engine.portfolio.estimation.probabilities import Probabilities
from fairdesk.engine.portfolio.grouping import EstimatedGrouping, Grouping, corrected, find_group
from fairdesk.engine.portfolio.groups import (
    MOST_INTERSECTIONS,
    GroupRule,
    range_or_commonest,
    rule_for,
    spelling_notes,
    stray_notes,
    unknown_words_note,
)
from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.study.cells import REST, UNKNOWN, Cell, Selector, cell_key, cell_text, parse_band
from fairdesk.engine.study.profile import Profile
from fairdesk.engine.study.schema import CROSS, Attribute

ADULT, OLDEST = 18, 120
_OR_OLDER = re.compile(r"(\d+) ?(?:\+|(?:years? |ans )?(?:or|and|ou|et) (?:older|over|more|above|up|plus))")


def elder_groups(rule: GroupRule, profile: Profile) -> tuple[str, ...]:
    """From the rule's bands or values, or else from a name such as "62 or older"."""
    if not (age := _elder_age(rule, profile)):
        return ()

    def are_elders(*ages: Cell) -> bool:
        return bool(ages) and all(_is_elder(each, age) for each in ages)

    def holds_elders(name: str, selector: Selector) -> bool:
        if not isinstance(selector, str):
            return are_elders(*selector) or (rule.type == "text" and are_elders(name))
        if selector.strip() != REST:
            return are_elders(selector)
        bands = [parse_band(each) for each in rule.groups.values() if isinstance(each, str) and each != selector]
        taken = all(any(band.low <= year <= band.high for band in bands) for year in range(ADULT, age))
        return taken if bands else are_elders(name)

    return tuple(name for name, selector in rule.groups.items() if holds_elders(name, selector))


def elder_rows(rule: GroupRule, table: Table, profile: Profile) -> Flags:
    """The applicants whom the rule's column shows to be elders, by their age or their band of ages."""
    if not (age := _elder_age(rule, profile)):
        return np.zeros(table.rows, bool)
    if (column := table.column(rule.column or "")).type == "number":
        return (column.floats >= age) & ~rule.is_unknown(column)
    return column.is_among(key for key in column.keys if _is_elder(key, age))


def _elder_age(rule: GroupRule, profile: Profile) -> int | None:
    """The age from which the profile protects applicants specially, if the rule is by age."""
    return profile.elder_age if rule.column and "age" in map(profile.characteristic, (rule.column, rule.name)) else None


def _is_elder(value: Cell, age: int) -> bool:
    found = _OR_OLDER.fullmatch(key := cell_key(value))
    try:
        return age - 1 < parse_band(found[1] if found else key).low <= OLDEST
    except FairDeskError:
        return False


MOST_ESTIMATED = 48


def group_rows(rule: GroupRule, table: Table, weight: Floats, reference: Cell | None, setting: str) -> Grouping:
    _check_size(rule, MOST_INTERSECTIONS, setting)
    codes = rule.assign(table, f"{setting}.groups")
    every_name = (*rule.names, UNKNOWN)
    codes[codes < 0] = len(rule.names)
    sizes = np.bincount(codes, weight, len(every_name)).astype(float)
    for name, size in zip(rule.names, sizes, strict=False):
        if rule.column and not size:
            found = range_or_commonest(table.column(rule.column))
            problem = say("groups.empty", group=name, name=rule.name, column=rule.column, found=found)
            raise FairDeskError(problem, f"{setting}.groups")
    names = tuple(name for name, size in zip(every_name, sizes, strict=True) if size)
    membership = Declared((np.cumsum(sizes > 0) - 1).astype(np.int16)[codes], len(names))
    return _with_reference(Grouping(rule, names, membership, UNKNOWN), sizes[sizes > 0], reference, setting)


def group_segments(column: str, table: Table, weight: Floats) -> tuple[Grouping, list[Message]]:
    try:
        rule = rule_for(Attribute(column=column), table, "data.segment")
    except FairDeskError as error:
        raise FairDeskError(say("segment.too_many", column=column), "data.segment") from error
    return group_rows(rule, table, weight, None, "data.segment"), list(unknown_words_note(rule, table))


def group_attributes(
    attributes: tuple[Attribute, ...],
    table: Table,
    weight: Floats,
    repaired: Iterable[Cell] | None = None,
    refused: Flags | None = None,
    learnt: Flags | None = None,
) -> tuple[dict[str, Grouping], list[Message]]:
    """Each attribute's grouping, with warnings about its values. `repaired` are the groups that a repair names.

    The lender's mix of races is found from the `learnt` rows: by default all.
    """
    crossed = (each.reference for each in attributes if each.cross and each.reference is not None)
    named = [part for group in (*(repaired or ()), *crossed) for part in cell_text(group).split(CROSS)]
    rules = {
        cell_key(attribute.label): estimated_rule(attribute, table, f"attribute.{position}")
        if attribute.estimation
        else rule_for(attribute, table, f"attribute.{position}", named)
        for position, attribute in enumerate(attributes)
        if not attribute.cross
    }
    groupings, warnings = {}, []
    for position, attribute in enumerate(attributes):
        parts = tuple(rules[cell_key(name)] for name in attribute.cross)
        rule = GroupRule(attribute.label, parts=parts) if parts else rules[cell_key(attribute.label)]
        setting = f"attribute.{position}"
        not_judged = (find_group(rule.name, rule.names, x, f"{setting}.not_judged") for x in attribute.not_judged)
        rule = replace(rule, not_judged=tuple(not_judged))
        if rule.is_estimated:
            rule, uneven = without_uneven_sources(rule, table, refused)
            grouping, notes = _estimate_groups(rule, table, weight, learnt, attribute.reference, setting)
            notes = [*uneven, *notes]
        else:
            grouping = group_rows(rule, table, weight, attribute.reference, setting)
            notes = list(spelling_notes(attribute, rule, table)) if rule.column else []
        groupings[rule.name] = grouping
        if len(grouping.known) < 2:
            problem = say("groups.single", name=rule.name)
            problem = say("then", first=problem, second=notes[0]) if notes else problem
            raise FairDeskError(problem, f"{setting}.groups")
        warnings += [each for each in notes if each not in warnings]
        if rule.column and not rule.estimation and UNKNOWN in grouping.names:
            warnings += stray_notes("groups.strays", rule, table, grouping.members(UNKNOWN))
    return groupings, warnings


def estimated_grouping(
    rule: GroupRule, probabilities: Probabilities, weight: Floats, reference: str, kept: tuple[str, ...] = ()
) -> Grouping:
    """With the groups that anyone may be in, and those to be `kept`. Probabilities of 0 and 1 need no estimator."""
    every_name = (*rule.names, UNKNOWN)
    present = probabilities.merged(probabilities.chances.sum(axis=1)) > 0
    present |= np.array([name in kept for name in every_name])
    names = tuple(name for name, there in zip(every_name, present, strict=True) if there)
    probabilities = probabilities.regrouped(np.maximum(np.cumsum(present) - 1, 0), len(names))
    if probabilities.is_exact:
        return Grouping(rule, names, Declared(probabilities.likely(), len(names)), reference)
    whole = WholeFile(probabilities, weight)
    return EstimatedGrouping(rule, names, corrected(probabilities, weight), reference, probabilities, whole)


def _estimate_groups(
    rule: GroupRule, table: Table, weight: Floats, learnt: Flags | None, reference: Cell | None, setting: str
) -> tuple[Grouping, list[Message]]:
    _check_size(rule, MOST_ESTIMATED, setting)
    found = estimate_rows(rule, table, weight if learnt is None else weight * learnt, setting)
    grouping = replace(estimated_grouping(rule, found.probabilities, weight, UNKNOWN), source=found)
    if not grouping.known:
        problem = say("estimate.nothing", name=rule.name)
        raise FairDeskError(say("then", first=problem, second=found.notes[0]) if found.notes else problem, setting)
    return _with_reference(grouping, grouping.membership.sums(weight), reference, setting), list(found.notes)


def _check_size(rule: GroupRule, most: int, setting: str) -> None:
    if len(rule.names) > most:
        problem = say("groups.too_many_crossed", name=rule.name, count=len(rule.names), most=most)
        raise FairDeskError(problem, f"{setting}.groups")


def _with_reference(grouping: Grouping, sizes: Floats, reference: Cell | None, setting: str) -> Grouping:
    """By default the largest group."""
    known = grouping.known
    if reference is not None:
        return replace(grouping, reference=find_group(grouping.name, known, reference, f"{setting}.reference"))
    return replace(grouping, reference=known[int(np.argmax(sizes[: len(known)]))] if known else UNKNOWN)
