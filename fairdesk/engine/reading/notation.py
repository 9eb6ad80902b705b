"""Reads a later file in its study's notation, so that no cell's value depends on the rows beside it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.reading.column_types import TypedColumn, retype_with_mark, type_column
from fairdesk.engine.reading.dates import parse_dates
from fairdesk.engine.reading.distinct_values import distinct_values
from fairdesk.engine.reading.numbers import matches, parse_numbers
from fairdesk.engine.reading.raw_table import RawColumn, is_text
from fairdesk.engine.reading.table import Column, Notation, Table
from fairdesk.engine.study.reading import ColumnSettings, DecimalMark

Notations = Mapping[str, Notation]

_SAMPLE = 1000


def notations_of(table: Table) -> dict[str, Notation]:
    """How a study's file wrote each column. Numbers that show no decimal mark count as having a point."""
    found = {}
    for name, column in table.columns.items():
        found[name] = own = column.notation
        if column.type == "number" and column.numbers is not None:
            mark = own.decimal or ("," if table.layout.decimal == "," else ".")
            found[name] = replace(own, decimal=mark, thousands=bool((np.abs(column.numbers) >= 1000).any()))
    return found


def codes_or_labels(raw: RawColumn, settings: ColumnSettings, study: Notation | None) -> tuple[RawColumn, bool | None]:
    """The column as it is to be typed, and whether that is by its value labels. None if it has no labels."""
    if raw.dates is not None and settings.type != "number" and not raw.all_labelled:
        return replace(raw, values=raw.dates, numeric_cells=frozenset()), False
    if raw.labels is not None:
        # Labels on only some values, such as 99 for "refused", leave a column of numbers.
        used = study.labels if study else raw.all_labelled
        return (raw.labels if used else raw), used
    return raw, None


def has_words(raw: RawColumn) -> bool:
    """Whether a column of text has words, which a later file's value labels would match, and not only codes."""
    values = raw.values[:_SAMPLE]
    return is_text(values) and bool(matches(values, r"\pL").sum() >= matches(values, r"^\s*\d+\s*$").sum())


def with_notation(typed: TypedColumn, settings: ColumnSettings, labels: bool, heading: str) -> Column:
    spaced = heading != typed.column.name == " ".join(heading.split())
    own = replace(typed.column.notation, heading=heading if spaced else None)
    mark = settings.decimal or own.decimal or (min(typed.marks) if len(typed.marks) == 1 else None)
    return replace(typed.column, notation=replace(own, decimal=mark, stated=bool(settings.decimal), labels=labels))


def as_in_study(
    raw: RawColumn, typed: TypedColumn, settings: ColumnSettings, study: Notation, elsewhere: DecimalMark | None
) -> TypedColumn:
    """The column with 1.234 and 01/02/2024 read as in the study. An error where the file shows that they differ.

    `elsewhere` is the decimal mark that the rest of the file shows.
    """
    if settings.type == "number" and study.decimal and not settings.decimal:
        shown = None if typed.marks or study.stated else elsewhere
        mark = min(typed.marks) if len(typed.marks) == 1 else shown or study.decimal
        _check_numbers(raw, settings, mark, study)
        if cell := typed.ambiguous_cell:
            return retype_with_mark(raw, settings, cell, mark, quietly=mark in cell and elsewhere in (None, mark))
    elif study.date_order and not settings.date_order:
        if typed.column.question and typed.column.question.kind == "date_order":
            return type_column(raw, settings.model_copy(update={"date_order": study.date_order}))
        if typed.column.notation.date_order not in (None, study.date_order):
            cells = distinct_values(raw.values)
            if (ambiguous := parse_dates(cells.texts).ambiguous & ~cells.is_among(_replaced(settings))).any():
                raise FairDeskError(say(f"read.study_{study.date_order}", column=raw.name, cell=cells.first(ambiguous)))
    return typed


def _check_numbers(raw: RawColumn, settings: ColumnSettings, mark: DecimalMark, study: Notation) -> None:
    """Refuse a 1.234 or 1,234 read unlike the study, where its mark is decimal, or either if it had no thousands."""
    for sign in ".,":
        if (sign == mark) != (sign == study.decimal or not study.thousands):
            cells = distinct_values(raw.values.filter(pc.match_substring(raw.values, sign)))
            parsed = parse_numbers(cells.texts, raw.numeric_cells)
            if (ambiguous := parsed.ambiguous & ~cells.is_among(_replaced(settings))).any():
                key = "read.study_point" if study.decimal == "." else "read.study_comma"
                low, high = sorted(abs(each[ambiguous][0]) for each in (parsed.point, parsed.comma))
                raise FairDeskError(say(key, column=raw.name, cell=cells.first(ambiguous), low=low, high=high))


def _replaced(settings: ColumnSettings) -> list[str]:
    return [*(cell for cell in settings.missing if isinstance(cell, str)), *settings.recode]
