"""Type inference: whether a column holds numbers, dates or text, and its parsed values."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.reading.dates import ParsedDates, parse_dates
from fairdesk.engine.reading.distinct_values import DistinctValues, distinct_values, exact_categorical
from fairdesk.engine.reading.numbers import (
    LEADING_ZERO,
    NA_VALUES,
    ParsedNumbers,
    are_exact,
    matches,
    parse_numbers,
    plain_numbers,
    to_floats,
)
from fairdesk.engine.reading.raw_table import Array, RawColumn, column_of_objects, is_text
from fairdesk.engine.reading.table import Column, Flags, Floats, Notation
from fairdesk.engine.study.cells import Cell, cell_key, cell_text
from fairdesk.engine.study.reading import ColumnSettings, ColumnType, DateOrder, DecimalMark

# A dash may mean nothing or zero, so it is counted as a word; but like Excel's errors it says nothing of the type.
_PLACEHOLDER = r"^(?:[-–—]+|#[A-Z/0]+[!?])$"
_MOST_WORDS = 0.2
_MOST_BANDS = 0.05
_FEW_KINDS_OF_WORD = 3
_MANY_NUMBERS = 20
# One applicant's "Exempt" must be read alone as it is in a batch, so a word or two never makes a column "mostly words".
_FEWEST_WORDS_TO_REFUSE = 3
_SAMPLE = 1000


@dataclass(frozen=True)
class TypedColumn:
    """A parsed column, the decimal `marks` that its cells prove, and any cell such as 1,234 that is still ambiguous."""

    column: Column
    marks: frozenset[DecimalMark] = frozenset()
    ambiguous_cell: str | None = None
    notes: tuple[Message, ...] = ()


def id_column(raw: RawColumn) -> Column:
    return Column(raw.name, "text", text=exact_categorical(with_basic_type(raw).values))


def type_column(raw: RawColumn, settings: ColumnSettings) -> TypedColumn:
    raw = with_basic_type(raw)
    if plain := _as_plain_numbers(raw, settings):
        return plain
    if settings.type in (None, "text") and not settings.recode and _are_reference_codes(raw.values, settings.missing):
        return TypedColumn(id_column(raw))
    blanked: dict[str, Cell] = {cell_key(value): "" for value in settings.missing}
    original = distinct_values(raw.values, raw.copies)
    cells = original.recoded(blanked | {cell_key(old): new for old, new in settings.recode.items()})
    if settings.type == "text" or (settings.type is None and _is_plainly_text(cells.texts)):
        return _as_text(raw.name, cells)
    present = ~cells.is_among(NA_VALUES)
    if settings.type != "date":
        numeric_cells = raw.numeric_cells if is_text(raw.values) else frozenset(original.texts.to_pylist())
        numeric_cells |= {cell_text(new) for new in settings.recode.values() if isinstance(new, float)}
        numbers = parse_numbers(cells.texts, numeric_cells)
        mostly_numbers = _are_mostly_numbers(cells, present & ~matches(cells.texts, _PLACEHOLDER), numbers.found)
        if settings.type == "number" or (mostly_numbers and not _are_codes(cells, numbers)):
            if not mostly_numbers:
                _refuse_mostly_words(raw.name, "number", cells, present, numbers.found)
            return _as_numbers(raw.name, cells, present, numbers, settings)
    dates = parse_dates(cells.texts, compact=settings.type == "date")
    if settings.type == "date" or cells.rows(dates.found) > (1 - _MOST_WORDS) * cells.rows(present):
        _refuse_mostly_words(raw.name, "date", cells, present, dates.found)
        return _as_dates(raw.name, cells, present, dates, settings)
    return _as_text(raw.name, cells)


def with_basic_type(raw: RawColumn) -> RawColumn:
    """The column as text, whole numbers, doubles or days, whichever of Arrow's types it came in."""
    values, types = raw.values, pa.types
    if types.is_dictionary(values.type):
        values = pc.cast(values, values.type.value_type)
    kind = values.type
    if types.is_timestamp(kind) or types.is_date(kind):
        values = _as_days(values)
    elif types.is_float32(kind):
        values = by_digits(values)
    elif has_decimals(values):
        if not are_exact(to_floats(rounded := by_digits(values))) and values.null_count < len(values):
            return replace(column_of_objects(raw.name, values.to_pylist()), copies=raw.copies)
        values = rounded
    elif not (is_text(values) or types.is_integer(kind) or types.is_float64(kind)):
        values = _as_strings(values)
    return replace(raw, values=values)


def has_decimals(values: Array) -> bool:
    """Whether the type is like SQL's DECIMAL(38, 10), which holds both amounts and ids too long for a double."""
    return bool(pa.types.is_decimal(values.type) and values.type.scale > 0)


def by_digits(values: Array) -> Array:
    """The values as doubles, by way of their digits, so that 0.1 stays 0.1."""
    return pc.cast(pc.cast(values, pa.string()), pa.float64())


def _as_days(values: Array) -> Array:
    try:
        days = pc.cast(values, pa.date32(), safe=False)
    except pa.ArrowInvalid:  # Arrow asks the system for time zones, which some Windows lack; pandas brings its own.
        days = pc.cast(pa.array(values.to_pandas().dt.tz_localize(None)), pa.date32(), safe=False)
    # A time zone can push a warehouse's "never" into the year 10000, and its "always" into the year 0.
    days = pc.min_element_wise(days, pa.scalar(date.max), skip_nulls=False)
    return pc.max_element_wise(days, pa.scalar(date.min), skip_nulls=False)


def _as_strings(values: Array) -> Array:
    try:
        return pc.cast(values, pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return pa.array([None if cell is None else str(cell) for cell in values.to_pylist()], pa.large_string())


def _as_plain_numbers(raw: RawColumn, settings: ColumnSettings) -> TypedColumn | None:
    """The fast path for a column of nothing but plain numbers. None for any other."""
    if settings.recode or settings.type not in (None, "number") or pa.types.is_date(raw.values.type):
        return None
    marks: frozenset[DecimalMark] = frozenset()
    if not is_text(raw.values):
        numbers = to_floats(raw.values)
        if not are_exact(numbers):
            return None
    elif not raw.numeric_cells and (plain := plain_numbers(raw.values, settings.decimal)):
        numbers, marks = plain
    else:
        return None
    return TypedColumn(Column(raw.name, "number", without_missing(numbers, settings, ".")), marks)


def without_missing(numbers: Floats, settings: ColumnSettings, mark: DecimalMark) -> Floats:
    """The numbers, with NaN for the missing-value codes. They match by value: 99999999 removes `99 999 999,00`."""
    if not settings.missing:
        return numbers
    numeric_cells = frozenset(cell_text(value) for value in settings.missing if not isinstance(value, str))
    codes = parse_numbers(pa.array([cell_text(value) for value in settings.missing]), numeric_cells).numbers(mark)
    made = [new for new in settings.recode.values() if not isinstance(new, str)]
    return np.where(np.isin(numbers, np.setdiff1d(codes, made)), np.nan, numbers)


def _are_reference_codes(values: Array, missing: tuple[Cell, ...]) -> bool:
    """Whether a long column holds codes such as A0001, all in one letter case, so that there is nothing to fold."""
    if not is_text(values) or len(pc.unique(values[:_SAMPLE])) < _SAMPLE / 2 or not _is_plainly_text(values):
        return False
    letters = "A-Z" if matches(values[:_SAMPLE], "[A-Z]").any() else "a-z"
    absent = [case(cell_key(value)) for value in missing for case in (str.upper, str.lower)]
    listed = pc.any(pc.is_in(values, pa.array(absent, values.type))).as_py()
    return not listed and not matches(values, f"[^{letters}0-9_/#-]").any()


def _is_plainly_text(texts: Array) -> bool:
    """Whether a sample of a long column has no number or date, so that the rest need not be parsed."""
    if len(texts) < 10 * _SAMPLE:
        return False
    sample = distinct_values(texts.take(np.linspace(0, len(texts) - 1, _SAMPLE).astype(int))).texts
    return not (parse_numbers(sample).found | parse_dates(sample).found).any()


def _are_mostly_numbers(cells: DistinctValues, present: Flags, found: Flags) -> bool:
    """Whether the cells that are not numbers are exceptions, and not a scale of their own such as `3+` or `>60%`."""
    words = present & ~found
    if not found.any() or not words.any():
        return bool(found.any())
    filled = cells.rows(present)
    bands = cells.rows(words & matches(cells.texts, r"\d"))
    if bands > max(1, _MOST_BANDS * filled):
        return False
    if cells.rows(words) <= _MOST_WORDS * filled:
        return True
    few_kinds = len(pc.unique(cells.keys.filter(words))) <= _FEW_KINDS_OF_WORD
    return few_kinds and not bands and (cells.rows(words) < cells.rows(found) or found.sum() > _MANY_NUMBERS)


def _are_codes(cells: DistinctValues, numbers: ParsedNumbers) -> bool:
    """Whether they are postcodes or account numbers: digits alone, with a leading zero or too many for a float."""
    texts = cells.texts.filter(numbers.found)
    return bool(matches(texts, r"^(?:0\d+|\d{16,})$").any() and matches(texts, r"^\d+$").all())


def _refuse_mostly_words(name: str, kind: ColumnType, cells: DistinctValues, present: Flags, found: Flags) -> None:
    words = present & ~found
    count = cells.rows(words)
    if count >= _FEWEST_WORDS_TO_REFUSE and count > cells.rows(found):
        problem = say(f"read.not_{kind}s", column=name, count=count, of=cells.rows(present), example=cells.first(words))
        raise FairDeskError(problem, f"column.{name}.type")


def _as_text(name: str, cells: DistinctValues, question: Message | None = None) -> TypedColumn:
    return TypedColumn(Column(name, "text", text=cells.categorical(cells.filled), question=question))


def _with_words(name: str, kind: ColumnType, cells: DistinctValues, values: Floats, words: Flags) -> Column:
    return Column(name, kind, values[cells.codes], cells.categorical(words) if words.any() else None)


def _as_numbers(
    name: str, cells: DistinctValues, present: Flags, parsed: ParsedNumbers, settings: ColumnSettings
) -> TypedColumn:
    marks = parsed.marks
    if settings.decimal is None and len(marks) != 1 and parsed.ambiguous.any():
        example = cells.first(parsed.ambiguous)
        question = say("question.decimal", column=name, example=example)
        return replace(_as_text(name, cells, question), marks=marks, ambiguous_cell=example)
    mark = settings.decimal or min(marks, default=".")
    numbers = without_missing(parsed.numbers(mark), settings, mark)
    percents = matches(cells.texts, "%") & ~np.isnan(numbers)
    if settings.percent == "fraction":
        numbers = np.where(percents, np.round(numbers / 100, 14), numbers)
    elif settings.percent is None and (fractions := _fractions_among_percents(numbers, percents)).any():
        question = say("question.percent", column=name, signed=cells.first(percents), bare=cells.first(fractions))
        return replace(_as_text(name, cells, question), marks=marks)
    notes = []
    if parsed.ambiguous.any() and marks - {mark}:
        notes.append(_decimal_note(name, cells.first(parsed.ambiguous), mark))
    if settings.type is None and (padded := matches(cells.texts, LEADING_ZERO)).any():
        notes.append(say("read.zeros_lost", column=name, example=cells.first(padded)))
    column = _with_words(name, "number", cells, numbers, present & ~parsed.found)
    formatted = matches(cells.texts, r"[^\d.eE+-]|\..*\.|-$") & ~np.isnan(numbers)
    return TypedColumn(replace(column, notation=Notation(formatted=bool(formatted.any()))), marks, notes=tuple(notes))


def _fractions_among_percents(numbers: Floats, percents: Flags) -> Flags:
    """The cells such as 0.05 in a column that also has 5%, as when Excel stored some as numbers and some as text."""
    fractions = ~percents & (np.abs(numbers) > 0)
    if not (percents.any() and fractions.any()):
        return np.zeros_like(fractions)
    return fractions & bool(np.median(np.abs(numbers[percents])) > 10 * np.median(np.abs(numbers[fractions])))


def retype_with_mark(
    raw: RawColumn, settings: ColumnSettings, ambiguous_cell: str, mark: DecimalMark, quietly: bool
) -> TypedColumn:
    """Parse an ambiguous column again, with a decimal mark inferred from the rest of the file."""
    typed = type_column(raw, settings.model_copy(update={"decimal": mark}))
    typed = replace(typed, column=replace(typed.column, notation=replace(typed.column.notation, decimal=mark)))
    if quietly and not _is_far_below_most(_value(ambiguous_cell, mark), typed.column.numbers):
        return typed
    return replace(typed, notes=(_decimal_note(raw.name, ambiguous_cell, mark), *typed.notes))


def _is_far_below_most(number: float, numbers: Floats | None) -> bool:
    """Whether most of the column is over 100 times larger. 45.000 among incomes of 52000 is likely thousands."""
    return numbers is not None and bool((np.abs(numbers) > 100 * abs(number)).sum() > np.isfinite(numbers).sum() / 2)


def _value(text: str, mark: DecimalMark) -> float:
    return float(parse_numbers(pa.array([text])).numbers(mark)[0])


def _decimal_note(name: str, text: str, mark: DecimalMark) -> Message:
    return say("read.taken_as", column=name, example=text, number=_value(text, mark))


def _as_dates(
    name: str, cells: DistinctValues, present: Flags, parsed: ParsedDates, settings: ColumnSettings
) -> TypedColumn:
    day_first, month_first = parsed.only("dmy"), parsed.only("mdy")
    if settings.date_order is None and day_first.any() and month_first.any():
        mixed = say("question.mixed_dates", column=name, dmy=cells.first(day_first), mdy=cells.first(month_first))
        return _as_text(name, cells, mixed)
    if settings.date_order is None and not (day_first | month_first).any() and parsed.ambiguous.any():
        return _as_text(name, cells, say("question.date_order", column=name, example=cells.first(parsed.ambiguous)))
    order: DateOrder = settings.date_order or ("mdy" if month_first.any() else "dmy")
    days = parsed.days[order]
    if settings.missing:
        codes = parse_dates(pa.array([cell_text(value) for value in settings.missing])).days[order]
        present = present & ~np.isin(days, codes)
        days = np.where(present, days, np.nan)
    notes = (say("read.short_years", column=name),) if parsed.short_years else ()
    shown = Notation(date_order=order if (day_first | month_first).any() else None)
    column = _with_words(name, "date", cells, days, present & np.isnan(days))
    return TypedColumn(replace(column, notation=shown), notes=notes)
