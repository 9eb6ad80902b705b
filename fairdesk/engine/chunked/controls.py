"""The controls of a file that is read in chunks, cut at exactly the values where the whole file would be cut."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from fairdesk.engine.audit.leaks import find_leaks, without_allowed
from fairdesk.engine.chunked.aggregate import WEIGHT, Aggregation, ChunkScanner
from fairdesk.engine.data.banding import MOST_EXACT_VALUES, band_codes, band_tops, bands_for, strata_of
from fairdesk.engine.data.loan_fields import read_outcome, read_weight
from fairdesk.engine.data.portfolio import rows_used
from fairdesk.engine.data.roles import Leak
from fairdesk.engine.data.table import Column, Floats, Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study import Study

Derived = dict[str, Callable[[Table], Column]]
# Without these bits a double keeps its order, and about three digits.
_LOW_BITS = 2**42 - 1


@dataclass(frozen=True)
class Controls:
    """`columns` have few values, and make the same strata as the controls, but for those `dropped` as `leaks`."""

    columns: Derived = field(default_factory=dict)
    leaks: dict[str, Leak] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    warnings: tuple[Message, ...] = ()


def control_columns(study: Study, controls: list[str], filters: Aggregation, scanner: ChunkScanner) -> Controls:
    """The controls that do not leak, each cut into bands if it has many numbers.

    A quantile does not add up over chunks. So one pass finds the narrow ranges that hold the quantiles, and a second
    lists the values within those alone.
    """

    def scan(*columns: Derived, by: tuple[str, ...] = ()) -> list[Table]:
        names = list(dict.fromkeys([*filters.names, *by]))
        aggregations = [replace(filters, names=names, derived=each, also=tuple(controls)) for each in columns]
        return [rows_used(study, table) for table in scanner.aggregate(aggregations) if table] if columns else []

    def rounded(ranges: dict[str, Floats], by: tuple[str, ...] = ()) -> dict[str, Table]:
        columns: list[Derived] = [{_key(name): partial(_rounded, name, within)} for name, within in ranges.items()]
        return dict(zip(ranges, scan(*columns, by=by), strict=True))

    header = scanner.types.table
    outcome = (header.column(study.outcome.column).name,) if study.outcome else ()
    tables = rounded({name: np.empty(0) for name in controls}, outcome)
    found = {name: leak for name, table in tables.items() if (leak := _leak(study, table, name))}
    leaks, warnings = without_allowed(found, study, header)
    assert study.existing
    dropped = tuple(name for name in study.existing.controls if header.column(name).name in leaks)
    controls = [name for name in controls if name not in leaks]
    numeric = [name for name in controls if scanner.types.column(name).numbers is not None]
    rough = {name: _distribution(tables[name], _key(name)) for name in numeric}
    cuts = range(1, MOST_EXACT_VALUES + 2)
    tops = {name: np.concatenate([band_tops(*each, cut) for cut in cuts]) for name, each in rough.items()}
    fine = {name: _distribution(table, _key(name)) for name, table in rounded(tops).items()}
    many = {name: each for name, each in fine.items() if len(pd.unique(each[0])) > MOST_EXACT_VALUES}
    exact: Derived = {_key(name): partial(_unchanged, name) for name in controls if name not in many}
    if not many:
        return Controls(exact, leaks, dropped, tuple(warnings))
    (table,) = scan(exact)
    weight = read_weight(table, WEIGHT)
    bands = bands_for(len(many), strata_of([table.columns[name] for name in exact], weight)[0], weight)
    banded: Derived = {_key(name): partial(_banded, name, band_tops(*each, bands)) for name, each in many.items()}
    return Controls(exact | banded, leaks, dropped, (*warnings, say("controls.banded", bands=bands)))


def _leak(study: Study, table: Table, name: str) -> Leak | None:
    control = replace(table.columns[_key(name)], name=name)
    named = replace(table, columns={name: control, **table.columns})
    return find_leaks(study, named, read_outcome(table, study.outcome), [name]).get(name)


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
    column = chunk.columns[name]
    if (values := column.numbers) is None:
        return column
    rounded = (values.view(np.int64) & ~_LOW_BITS).view(np.float64)
    return Column(name, "number", np.where(pd.Index(rounded).isin(exact_within), values, rounded), column.text)


def _banded(name: str, tops: Floats, chunk: Table) -> Column:
    column = chunk.columns[name]
    assert column.numbers is not None
    return Column(name, "number", band_codes(column.numbers, tops).astype(float), column.text)
