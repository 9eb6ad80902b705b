"""Aggregates rows that are alike to an audit into weighted lines. Aggregates of chunks can be aggregated again."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairdesk.engine.data.table import Codes, Column, Floats, Table
from fairdesk.engine.i18n.message import Value, say

WEIGHT = "\0weight"
"""The column of each line's applicants. No file's column can have this name."""


@dataclass(frozen=True)
class Breakpoints:
    """Numbers are alike if on the same breakpoint, or between the same two. Those under `floor` are kept apart."""

    at: tuple[float, ...] = ()
    floor: float = -np.inf

    def __or__(self, other: "Breakpoints") -> "Breakpoints":
        return Breakpoints(self.at + other.at, max(self.floor, other.floor))

    def kinds(self, numbers: Floats) -> list[Codes]:
        kinds = np.where(np.isnan(numbers), -1, 0)
        for point in set(self.at):
            kinds += numbers >= point
            kinds += numbers > point
        low = numbers < self.floor
        return [kinds, pd.factorize(np.where(low, numbers, np.nan))[0]] if low.any() else [kinds]


def pool(table: Table, averaged: Mapping[str, Breakpoints]) -> Table:
    """The `averaged` columns keep their weighted mean and variance, and WEIGHT its sum. The others must be equal."""
    weight = table.columns[WEIGHT].numbers
    assert weight is not None
    lines = _lines(table, averaged)
    one_of_each = np.empty(lines.max() + 1, np.intp)
    one_of_each[lines] = np.arange(table.rows)
    copies, applicants = table.columns[WEIGHT].count_by(lines), np.bincount(lines, weight).astype(float)
    columns = {}
    for name, column in table.columns.items():
        columns[name] = line = replace(column.take(one_of_each), copies=copies)
        if name == WEIGHT:
            columns[name] = replace(line, numbers=applicants)
        elif name in averaged:
            assert column.numbers is not None
            assert line.numbers is not None
            # Centred on a member of the line, equal values average to exactly themselves and stay on a breakpoint.
            mean = line.numbers + np.bincount(lines, weight * (column.numbers - line.numbers[lines])) / applicants
            squares = (column.numbers - mean[lines]) ** 2 + (0 if column.spread is None else column.spread)
            columns[name] = replace(line, numbers=mean, spread=np.bincount(lines, weight * squares) / applicants)
    return replace(table, rows=len(copies), columns=columns)


def stacked(tables: list[Table]) -> Table:
    """Pooled tables, one under another. Their notes' counts are added up."""
    columns = {}
    for name, first in tables[0].columns.items():
        same = [table.columns[name] for table in tables]
        arrays: dict[str, Any] = {
            key: np.concatenate([getattr(each, key) for each in same])
            for key in ("numbers", "copies", "spread")
            if getattr(first, key) is not None
        }
        columns[name] = replace(first, text=_stacked_text(same), **arrays)
    counts: Counter[tuple[str, tuple[tuple[str, Value], ...]]] = Counter()
    for note in (note for table in tables for note in table.notes):
        counts[note.key, tuple((note.values | {"count": 0}).items())] += int(str(note.values["count"]))
    notes = tuple(say(key, **dict(values) | {"count": count}) for (key, values), count in counts.items())
    return replace(tables[0], rows=sum(table.rows for table in tables), columns=columns, notes=notes)


def _stacked_text(columns: list[Column]) -> pd.Categorical | None:
    texts = [each.text for each in columns if each.text is not None]
    if not texts:
        return None
    return pd.Categorical.from_codes(np.concatenate([each.codes for each in texts]), dtype=texts[0].dtype)


def _lines(table: Table, averaged: Mapping[str, Breakpoints]) -> Codes:
    lines, bound = np.zeros(table.rows, np.int64), 1
    for name, column in table.columns.items():
        keys = [] if column.text is None else [column.text.codes]
        if column.numbers is not None and name != WEIGHT:
            keys += averaged[name].kinds(column.numbers) if name in averaged else [pd.factorize(column.numbers)[0]]
        for codes in keys:
            if bound * (kinds := int(codes.max()) + 2) >= 2**63:
                lines, bound = pd.factorize(lines)[0], table.rows
            lines, bound = lines * kinds + codes + 1, bound * kinds
    return pd.factorize(lines)[0]
