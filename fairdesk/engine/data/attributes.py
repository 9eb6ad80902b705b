"""Puts a table's rows in the groups of the study's attributes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fairdesk.engine.data.blanks_by_decision import without_uneven_sources
from fairdesk.engine.data.estimated_groups import estimate_rows, estimated_rule
from fairdesk.engine.data.estimation.probabilities import Probabilities
from fairdesk.engine.data.grouping import EstimatedGrouping, Grouping, corrected, find_group
from fairdesk.engine.data.groups import (
    MOST_INTERSECTIONS,
    GroupRule,
    commonest,
    range_or_commonest,
    rule_for,
    spelling_notes,
)
from fairdesk.engine.data.membership import Declared
from fairdesk.engine.data.table import Flags, Floats, Table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import UNKNOWN, Cell, cell_key, cell_text
from fairdesk.engine.study.schema import CROSS, Attribute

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


def group_attributes(
    attributes: tuple[Attribute, ...],
    table: Table,
    weight: Floats,
    repaired: Iterable[Cell] | None = None,
    refused: Flags | None = None,
) -> tuple[dict[str, Grouping], list[Message]]:
    """Each attribute's grouping, with warnings about its values. `repaired` are the groups that a repair names."""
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
        if rule.is_estimated:
            rule, uneven = without_uneven_sources(rule, table, refused)
            grouping, notes = _estimate_groups(rule, table, weight, attribute.reference, f"attribute.{position}")
            notes = [*uneven, *notes]
        else:
            grouping = group_rows(rule, table, weight, attribute.reference, f"attribute.{position}")
            notes = list(spelling_notes(attribute, rule, table)) if rule.column else []
        groupings[rule.name] = grouping
        if len(grouping.known) < 2:
            problem = say("groups.single", name=rule.name)
            problem = say("then", first=problem, second=notes[0]) if notes else problem
            raise FairDeskError(problem, f"attribute.{position}.groups")
        warnings += [each for each in notes if each not in warnings]
        if rule.column and not rule.estimation and UNKNOWN in grouping.names:
            column = table.column(rule.column)
            if (strays := grouping.members(UNKNOWN) & ~rule.is_unknown(column)).any():
                found = commonest(column, strays)
                warnings.append(say("groups.strays", name=rule.name, rows=table.count(strays), found=found))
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
    return EstimatedGrouping(rule, names, corrected(probabilities, weight), reference, probabilities)


def _estimate_groups(
    rule: GroupRule, table: Table, weight: Floats, reference: Cell | None, setting: str
) -> tuple[Grouping, list[Message]]:
    _check_size(rule, MOST_ESTIMATED, setting)
    found = estimate_rows(rule, table, setting)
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
