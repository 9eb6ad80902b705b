"""Columns that the file lacks: ages in completed years, and differences of two columns."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.dates import EPOCH
from fairdesk.engine.reading.table import Column, Floats, Table
from fairdesk.engine.study.reading import ColumnSettings

_OLDEST = 120


def with_derived(table: Table, columns: Mapping[str, ColumnSettings], strict: bool) -> Table:
    """The table with its derived columns. Unless `strict`, one whose sources are not in the table is skipped."""
    for name, settings in columns.items():
        if settings.difference and (strict or all(table.find(each) is not None for each in settings.difference)):
            table = _with_difference(table, name, settings.difference, strict)
        if settings.birth_date is None and settings.as_of is None:
            continue
        if settings.birth_date is None or settings.as_of is None:
            lacking = "as_of" if settings.birth_date else "birth_date"
            raise FairDeskError(say("age.incomplete", column=name), f"column.{name}.{lacking}")
        fixed = _fixed_day(settings.as_of)
        if not strict and not (table.find(settings.birth_date) and (fixed is not None or table.find(settings.as_of))):
            continue
        if strict and table.find(name):
            raise FairDeskError(say("age.name_taken", column=name), f"column.{name}")
        born = _days(table, settings.birth_date, f"column.{name}.birth_date")
        if fixed is None and not table.find(settings.as_of) and settings.as_of[:1].isdigit():
            raise FairDeskError(say("age.bad_date", column=name, date=settings.as_of), f"column.{name}.as_of")
        then = _days(table, settings.as_of, f"column.{name}.as_of") if fixed is None else np.full(table.rows, fixed)
        # With dates written as the number YYYYMMDD, the ten-thousands of their difference are the completed years.
        ages = (_as_digits(then) - _as_digits(born)) // 10_000
        impossible = (ages < 0) | (ages > _OLDEST)
        if impossible.any():
            note = say("age.impossible", column=name, count=int(impossible.sum()), oldest=_OLDEST)
            table = replace(table, notes=(*table.notes, note))
        name = found.name if (found := table.find(name)) else name
        table = table.with_column(Column(name, "number", np.where(impossible, np.nan, ages)))
    return table


def _with_difference(table: Table, name: str, sources: tuple[str, ...], strict: bool) -> Table:
    """That of two dates is in days."""
    if strict and table.find(name) is not None:
        raise FairDeskError(say("difference.name_taken", column=name), f"column.{name}")
    setting = f"column.{name}.difference"
    first, second = (table.column(each, setting) for each in sources)
    if question := first.question or second.question:
        raise FairDeskError(question, setting)
    if first.numbers is None or second.numbers is None or first.type != second.type:
        raise FairDeskError(say("difference.types", column=name, first=first.name, second=second.name), setting)
    # Rounded, so that 7.38 less 6.49 is 0.89.
    return table.with_column(Column(name, "number", np.round(first.numbers - second.numbers, 10)))


def source_columns(columns: Mapping[str, ColumnSettings]) -> list[str]:
    """Those from which these are derived."""
    return [*date_columns(columns), *(name for settings in columns.values() for name in settings.difference)]


def date_columns(columns: Mapping[str, ColumnSettings]) -> list[str]:
    return [name for settings in columns.values() for name in (settings.birth_date, settings.as_of) if name]


def _fixed_day(text: str) -> float | None:
    try:
        return float((date.fromisoformat(text) - EPOCH).days)
    except ValueError:
        return None


def _days(table: Table, name: str, setting: str) -> Floats:
    column = table.column(name, setting)
    if column.question:
        raise FairDeskError(column.question, f"column.{column.name}.date_order")
    if column.type != "date" or column.numbers is None:
        raise FairDeskError(say("age.not_dates", column=column.name), setting)
    return column.numbers


def _as_digits(days: Floats) -> Floats:
    dates = pd.DatetimeIndex(np.nan_to_num(days).astype(np.int64).astype("datetime64[D]"))
    return np.where(np.isnan(days), np.nan, dates.year * 10_000 + dates.month * 100 + dates.day)
