"""The fit, tune and test rows.

The order of the draw comes from a hash of each row's content, so sorting the file's rows or columns changes nothing.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairdesk.engine.base import Check, FairDeskError, say
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.reading.table import Codes, Column, Table
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Split

Hashes = NDArray[np.uint64]


class SplitRows(NamedTuple):
    """Row positions, each part in a random order, so that its first rows are a fair sample of it."""

    fit: Codes
    tune: Codes
    test: Codes


def row_hashes(columns: list[Column], rows: int, seed: int, check: Check = lambda: None) -> Hashes:
    """A hash of each row's cells in `columns` and the seed."""
    hashes = pd.util.hash_array(np.full(rows, seed + 1, np.uint64))
    for column in columns:
        check()
        hashes = pd.util.hash_array(hashes * np.uint64(31) + cell_hashes(column))
    return hashes


def cell_hashes(column: Column) -> Hashes:
    # Adding zero turns −0.0 into 0.0, and NaN has more than one bit pattern.
    hashes = pd.util.hash_array(np.nan_to_num(column.floats, nan=np.pi) + 0.0)
    if column.text is not None:
        keys = np.array([cell_key(word) for word in column.text.categories.tolist()], object)
        is_text = column.text.codes >= 0
        hashes[is_text] = pd.util.hash_array(keys, categorize=False)[column.text.codes[is_text]]
    return hashes


def split_rows(
    split: Split,
    table: Table,
    content: list[Column],
    labels: list[Column],
    strata: Codes,
    seed: int,
    check: Check,
    repeats: Codes | None = None,
) -> SplitRows:
    """`labels`, the attributes' columns, only break ties, so renaming a group moves no other row.

    Rows that share a code in `repeats` stay together. Other rows that are alike are drawn apart.
    """
    hashes = row_hashes(content, table.rows, seed, check)
    alike = np.flatnonzero(pd.Series(hashes).duplicated(keep=False))
    alike = alike[np.argsort(row_hashes([each.take(alike) for each in labels], len(alike), seed), kind="stable")]
    copies = np.zeros(table.rows, np.uint64)
    copies[alike] = pd.Series(hashes[alike]).groupby(hashes[alike], sort=False).cumcount()
    check()
    first: Codes | slice = slice(None)
    if repeats is not None:
        first = pd.Series(copies).groupby(repeats).idxmin().to_numpy()[repeats]
    order = np.argsort(pd.util.hash_array(hashes + copies)[first], kind="stable")
    check()
    if split.in_sample:
        return SplitRows(order, order, order)
    edges = np.cumsum(split.shares)[:2]
    if split.column:
        part = _named_parts(table.column(split.column, "split.column"))
    elif split.date:
        part = _parts_in_order(table.column(split.date, "split.date").floats, edges)
    elif split.customer:
        customer = table.column(split.customer, "split.customer")
        # A row with no customer stands alone.
        part = _parts_in_order(np.where(customer.is_empty(), hashes, row_hashes([customer], table.rows, seed)), edges)
    else:
        part = np.empty(table.rows, np.int64)
        for stratum in np.unique(strata):
            rows = order[strata[order] == stratum]
            part[rows] = np.searchsorted(edges, (np.arange(len(rows)) + 0.5) / len(rows))
        part = part[first]
    return SplitRows(*(order[part[order] == code] for code in range(3)))


def _named_parts(column: Column) -> Codes:
    members = np.array([column.is_among([name]) for name in SplitRows._fields])
    if (strays := ~column.is_among(SplitRows._fields)).any():
        problem = say("split.values", column=column.name, rows=int(strays.sum()), found=commonest(column, strays))
        raise FairDeskError(problem, "split.column")
    return np.asarray(members.argmax(axis=0))


def _parts_in_order(keys: NDArray[np.generic], edges: NDArray[np.float64]) -> Codes:
    """Cut the rows, sorted by key, at the shares in `edges`. Rows with the same key stay together."""
    _, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(np.searchsorted(edges, (np.cumsum(sizes) - sizes / 2) / len(keys))[codes])
