"""Rows that a file holds more than once, told apart from applicants who are alike by chance."""

import numpy as np
import pandas as pd

from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.split import Hashes, cell_hashes, row_hashes
from fairdesk.engine.reading.table import Codes, Column, Table
from fairdesk.engine.study import Study

MOST_ROWS_COMPARED = 20_000
FEWEST_DISTINCT, MOST_COPIES = 30, 10
# Real columns hang together, so chance gives more identical rows than is estimated. A handful must stand further out.
HANDFUL = 0.005
TIMES_CHANCE, TIMES_CHANCE_FOR_HANDFUL = 10, 1000


def find_repeats(
    study: Study, table: Table, roles: Roles, check: Check = lambda: None
) -> tuple[Codes | None, list[Message]]:
    """A code that each row shares with its repeats, or None if no row is repeated; and the warning.

    A second export may number its rows anew and bear its own date, so those columns are left out at first.
    """
    parts = table.find(study.split.column) if study.split.column else None
    unread = {*roles.having("id", "id_like", "constant"), None if parts is None else parts.name}
    columns = [table.columns[name] for name in sorted(table.columns) if name not in unread]
    if stamps := {name for name in roles.having("date") if name in table.columns and _is_stamp(table.columns[name])}:
        undated = [column for column in columns if column.name not in stamps]
        if _beyond_chance(undated, row_hashes(undated, table.rows, 0, check)):
            columns = undated
    hashes = row_hashes(columns, table.rows, 0, check)
    if pd.Index(hashes).is_unique:
        return None, []
    found = _beyond_chance(columns, hashes)
    ids = [table.columns[name] for name in roles.ids if name in table.columns]
    if ids and not found:
        hashes = hashes + row_hashes(ids, table.rows, 1, check)
        if study.data.id:
            hashes = np.where(ids[0].is_empty(), np.arange(table.rows, dtype=np.uint64), hashes)
        found = bool(study.data.id) or _beyond_chance([*columns, *ids], hashes)
    codes, distinct = pd.factorize(hashes)
    if not found or len(distinct) == table.rows:
        return None, []
    warnings = [say("rows.repeated", repeats=table.rows - len(distinct), rows=table.rows)]
    if parts is not None and (parted := int((pd.Series(cell_hashes(parts)).groupby(codes).nunique() > 1).sum())):
        warnings.append(say("rows.repeats_parted", rows=parted, column=parts.name))
    return codes, warnings


def _is_stamp(column: Column) -> bool:
    """Whether a date has so few values that it may be the day of the export."""
    return column.numbers is not None and len(pd.unique(column.numbers)) <= MOST_COPIES


def _beyond_chance(columns: list[Column], hashes: Hashes) -> bool:
    sizes, rows = _sizes(hashes), len(hashes)
    # A row that comes many times, such as one of zeros alone, counts once.
    repeats = int((sizes > 1).sum())
    if not repeats or len(sizes) < max(FEWEST_DISTINCT, rows / MOST_COPIES):
        return False
    # However coarse the columns, chance does not give every row an even number of times.
    if np.gcd.reduce(sizes) in (2, 3):
        return True
    share = min(MOST_ROWS_COMPARED / rows, 1.0)
    sample = np.flatnonzero(hashes <= share * 2.0**64)
    cells = [cell_hashes(column.take(sample)) for column in columns]
    if _are_commonplace(cells, hashes[sample]):
        return False
    expected = _pairs_by_chance(cells) / share**2
    return repeats > expected * (TIMES_CHANCE if repeats > max(HANDFUL * rows, 5) else TIMES_CHANCE_FOR_HANDFUL)


def _are_commonplace(cells: list[Hashes], hashes: Hashes) -> bool:
    """Whether the identical rows are those with the commonest cells, such as zeros. An export repeats any row."""
    _, rows, sizes = np.unique(hashes, return_index=True, return_counts=True)
    codes = (pd.factorize(each[rows])[0] for each in cells)
    commonness = np.sum([np.log(np.bincount(each)[each]) for each in codes], axis=0)
    return not (sizes > 1).any() or bool(np.median(commonness[sizes > 1]) > np.quantile(commonness, 0.9))


def _pairs_by_chance(cells: list[Hashes]) -> float:
    """The pairs of identical rows to expect. Where chance makes them, it makes many more that differ in one cell."""
    salted = [pd.util.hash_array(each + np.uint64(place)) for place, each in enumerate(cells)]
    whole = np.asarray(np.sum(salted, axis=0, dtype=np.uint64))
    identical, all_pairs = _pairs(whole), len(whole) * (len(whole) - 1) / 2
    agreeing = [_pairs(each) / all_pairs for each in salted]
    from_near_twins = [
        (_pairs(whole - each) - identical) * chance / (1 - chance)
        for each, chance in zip(salted, agreeing, strict=True)
        if chance <= 0.6
    ]
    return max([all_pairs * float(np.prod(agreeing)), *from_near_twins])


def _sizes(hashes: Hashes) -> Codes:
    return np.bincount(pd.factorize(hashes)[0])


def _pairs(hashes: Hashes) -> float:
    sizes = _sizes(hashes).astype(float)
    return float(sizes @ (sizes - 1) / 2)
