"""The lender's points table: a CSV file or a sheet, with a line for each bin."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.own_model.columns import columns_named
from fairdesk.engine.policies.models.scorecard import BASE, Bin, Bins, Scorecard, bin_places, read_values
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import ColumnSettings, Source

TEXTS, NUMBERS = ("policy", "input", "bin", "values"), ("low", "high", "points")


def read_points_table(path: Path, data: Table) -> Scorecard:
    settings = {name: ColumnSettings(type="text") for name in TEXTS}
    settings |= {name: ColumnSettings(type="number", missing=("inf", "-inf", "+inf")) for name in NUMBERS}
    table = load_table(Source(file=path), settings, strict=False)
    if absent := tuple(name for name in ("input", "points") if table.find(name) is None):
        raise FairDeskError(say("points.no_columns", columns=absent))
    policy, *texts = (_texts(table, name) for name in TEXTS)
    if len(policies := tuple(dict.fromkeys(filter(None, policy)))) > 1:
        raise FairDeskError(say("points.several", policies=policies))
    base, lines, name = 0.0, dict[str, list[Bin]](), ""
    for named, label, values, low, high, points in zip(*texts, *(_numbers(table, x) for x in NUMBERS), strict=True):
        # A sheet often names an input only on its first line.
        name = named or name
        if points is None or not name:
            raise FairDeskError(say("points.no_points", column=name, bin=label))
        if cell_key(name) == BASE:
            base += points
        else:
            lines.setdefault(name, []).extend(_bins(label, values, low, high, points))
    if not lines:
        raise FairDeskError(say("points.empty"))
    found = [
        _checked(column, own) for column, own in zip(columns_named(list(lines), data), lines.values(), strict=True)
    ]
    return Scorecard.of([column for column, _ in found], [bins for _, bins in found], base)


def _texts(table: Table, name: str) -> list[str]:
    """Without the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    if (column := table.find(name)) is None:
        return [""] * table.rows
    return [re.sub(r"^'(?=[-+=@])", "", cell) if isinstance(cell, str) else "" for cell in column.cells.tolist()]


def _numbers(table: Table, name: str) -> list[float | None]:
    if (column := table.find(name)) is None or column.numbers is None:
        return [None] * table.rows
    if column.text is not None:
        raise FairDeskError(say("points.not_numbers", column=name, example=column.text.categories[0]))
    return [number if math.isfinite(number) else None for number in column.numbers.tolist()]


def _bins(label: str, values: str, low: float | None, high: float | None, points: float) -> list[Bin]:
    listed = tuple(filter(None, (each.strip().replace("\\|", "|") for each in re.split(r"(?<!\\)\|", values))))
    found = [Bin("values", values=listed, label=label, points=points)] if listed else []
    if cell_key(label) == "missing":
        found.append(Bin("missing", label=label, points=points))
    elif cell_key(label) == "other" and low is None and high is None and [*map(cell_key, listed)] != ["other"]:
        found.append(Bin("other", label=label, points=points))
    if low is not None or high is not None or not found:
        found.append(Bin("range", low, high, label=label, points=points))
    return found


def _checked(column: Column, lines: list[Bin]) -> tuple[Input, Bins]:
    """The bins in their order. Where the table has none for a blank or another value, one with no label is added."""
    ranges = sorted((x for x in lines if x.kind == "range"), key=lambda x: -math.inf if x.low is None else x.low)
    listed, name = [each for each in lines if each.kind == "values"], column.name
    keys = [cell_key(value) for each in listed for value in each.values]
    for twice in (keys, [str(each.kind) for each in lines if each.kind in ("missing", "other")]):
        if repeated := next((each for each in twice if twice.count(each) > 1), None):
            raise FairDeskError(say("points.twice", column=name, value=repeated))
    if problem := _fault_in_ranges(name, ranges):
        raise FairDeskError(problem)
    if ranges and (word := next((key for key in keys if not re.fullmatch(r"-?[\d]+(\.\d+)?", key)), None)):
        raise FairDeskError(say("points.word_in_numbers", column=name, value=word))
    if ranges and column.type != "number":
        raise FairDeskError(say("own.needs_numbers", column=name, example=column.cells.categories[0]))
    read = Input(name, "number") if ranges else Input(name, "text", tuple(keys))
    given = {each.kind: each for each in lines}
    other = [] if ranges and ranges[0].low is None and ranges[-1].high is None else [given.get("other", Bin("other"))]
    bins = (*ranges, *listed, *other, given.get("missing", Bin("missing")))
    if other and "other" not in given:
        if (outside := bin_places(read, bins, read_values(read, _alone(column))) == len(bins) - 2).any():
            raise FairDeskError(say("points.uncovered", column=name, found=commonest(column, outside, 3)))
    elif not ranges:
        others = (key for key, code in zip(column.keys, _codes_of_keys(read, column), strict=True) if np.isnan(code))
        read = replace(read, categories=(*keys, *others))
    return read, bins


def _fault_in_ranges(name: str, ranges: list[Bin]) -> Message | None:
    for each in ranges:
        if each.low is not None and each.high is not None and each.low >= each.high:
            return say("points.empty_range", column=name, bin=each.label, low=each.low, high=each.high)
    for first, second in pairwise(ranges):
        if first.high is None or second.low is None or second.low < first.high:
            return say("points.overlap", column=name, first=first.label, second=second.label)
        if second.low > first.high:
            return say("points.gap", column=name, low=first.high, high=second.low)
    return None


def _alone(column: Column) -> Table:
    return Table("", len(column), {column.name: column})


def _codes_of_keys(read: Input, column: Column) -> list[float]:
    codes, filled = np.zeros(len(column.keys)), column.cells.codes >= 0
    codes[column.cells.codes[filled]] = read.codes(column)[filled]
    return list(codes.tolist())
