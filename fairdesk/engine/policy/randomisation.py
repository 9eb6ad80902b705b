"""Random draws that depend on the applicant, not on the row's position."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from fairdesk.engine.data.split import row_hashes
from fairdesk.engine.data.table import Column, Floats, Table
from fairdesk.engine.study.cells import cell_key

# The split hashes the same cells with the study's seed, and draws must be independent of it.
_SEED_OFFSET = 2**31


def random_draws(table: Table, ids: Column | None, inputs: Iterable[str], seed: int) -> Floats:
    """A number in [0, 1) for each row: from its id or, where it has none, from its cells in `inputs`."""
    seed += _SEED_OFFSET
    columns = [_as_float32(column) for name in sorted(inputs) if (column := table.find(name)) is not None]
    hashes = row_hashes(columns, table.rows, seed)
    if ids is not None:
        hashes = np.where(ids.is_empty(), hashes, row_hashes([_without_leading_zeros(ids)], table.rows, seed))
    return np.asarray((hashes >> np.uint64(11)) / 2.0**53)


def _as_float32(column: Column) -> Column:
    """As the models read it: two parsers may differ in a number's last digit."""
    if column.numbers is None:
        return column
    with np.errstate(over="ignore"):
        return Column(column.name, column.type, column.numbers.astype(np.float32).astype(float))


def _without_leading_zeros(ids: Column) -> Column:
    """Excel and pandas both turn the id 007 into 7."""
    keys = [cell_key(key.lstrip("0") or "0") if key.isdigit() else key for key in ids.keys]
    return Column(ids.name, "text", text=pd.Categorical(np.array([*keys, None], object)[ids.cells.codes]))
