"""The controls of a file that is read in chunks, cut at exactly the values where the whole file would be cut."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fairdesk.engine.chunked.aggregate import WEIGHT, Aggregation, ChunkScanner
from fairdesk.engine.data.banding import MOST_EXACT_VALUES, band_codes, band_tops, bands_for, strata_of
from fairdesk.engine.data.loan_fields import read_weight
from fairdesk.engine.data.portfolio import rows_used
from fairdesk.engine.data.table import Column, Floats, Table
from fairdesk.engine.study import Study

Derived = dict[str, Callable[[Table], Column]]
# Without these bits a double keeps its order, and about three digits.
_LOW_BITS = 2**42 - 1


def control_columns(
    study: Study, controls: list[str], filters: Aggregation, scanner: ChunkScanner
) -> tuple[Derived, int]:
    """For each control, a column of few values that makes the same strata; and how many bands were cut, if any.

    A quantile does not add up over chunks. So one pass finds the narrow ranges that hold the quantiles, and a second
    lists the values within those alone.
    """

    def scan(*columns: Derived) -> list[Table]:
        aggregations = [replace(filters, derived=each, also=tuple(controls)) for each in columns]
        return [rows_used(study, table) for table in scanner.aggregate(aggregations) if table] if columns else []

    def distributions(ranges: dict[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
        columns: list[Derived] = [{_key(name): partial(_rounded, name, within)} for name, within in ranges.items()]
        return {name: _distribution(table, _key(name)) for name, table in zip(ranges, scan(*columns), strict=True)}

    numeric = [name for name in controls if scanner.types.column(name).numbers is not None]
    rough = distributions({name: np.empty(0) for name in numeric})
    cuts = range(1, MOST_EXACT_VALUES + 2)
    tops = {name: np.concatenate([band_tops(*each, cut) for cut in cuts]) for name, each in rough.items()}
    fine = distributions(tops)
    many = {name: each for name, each in fine.items() if len(pd.unique(each[0])) > MOST_EXACT_VALUES}
    exact: Derived = {_key(name): partial(_unchanged, name) for name in controls if name not in many}
    if not many:
        return exact, 0
    (table,) = scan(exact)
    weight = read_weight(table, WEIGHT)
    bands = bands_for(len(many), strata_of([table.columns[name] for name in exact], weight)[0], weight)
    return exact | {_key(name): partial(_banded, name, band_tops(*each, bands)) for name, each in many.items()}, bands


def _key(control: str) -> str:
    """The control's column may serve as something else too, so its strata get another."""
    return f"\0control {control}"


def _distribution(table: Table, name: str) -> tuple[Floats, Floats]:
    values = table.columns[name].numbers
    assert values is not None
    return values, read_weight(table, WEIGHT)


def _unchanged(name: str, chunk: Table) -> Column:
    return chunk.columns[name]


def _rounded(name: str, exact_within: Floats, chunk: Table) -> Column:
    values = chunk.columns[name].numbers
    assert values is not None
    rounded = (values.view(np.int64) & ~_LOW_BITS).view(np.float64)
    return Column(name, "number", np.where(pd.Index(rounded).isin(exact_within), values, rounded))


def _banded(name: str, tops: Floats, chunk: Table) -> Column:
    column = chunk.columns[name]
    assert column.numbers is not None
    return Column(name, "number", band_codes(column.numbers, tops).astype(float), column.text)
