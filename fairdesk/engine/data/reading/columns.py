"""Whether a column holds numbers, dates or text, and what they are."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.data.reading.dates import DateReadings, read_dates
from fairdesk.engine.data.reading.grid import Array, RawColumn, is_text
from fairdesk.engine.data.reading.numbers import (
    LEADING_ZERO,
    NO_VALUE,
    Readings,
    are_exact,
    floats,
    matches,
    plain_numbers,
    read_numbers,
)
from fairdesk.engine.data.reading.spellings import Spellings, spell, verbatim
from fairdesk.engine.data.table import Column, Flags, Floats
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import Cell, cell_key, cell_text
from fairdesk.engine.study.reading import ColumnSettings, ColumnType, DateOrder, DecimalMark

# A dash may mean nothing or zero, so it is counted as a word; but like Excel's errors it says nothing of the type.
_FILLER = r"^(?:[-–—]+|#[A-Z/0]+[!?])$"
_MOST_WORDS = 0.2
_MOST_BANDS = 0.05
_FEW_KINDS_OF_WORD = 3
_MANY_NUMBERS = 20
# One applicant's "Exempt" must be read alone as it is in a batch, so a word or two never makes a column "mostly words".
_FEWEST_WORDS_TO_REFUSE = 3
_SAMPLE = 1000
_SHORT_WHOLE = (pa.uint8(), pa.uint16(), pa.uint32())


@dataclass(frozen=True)
class Typed:
    """`marks` are the decimal marks that the column proves; `doubt` is a cell such as 1,234 that it cannot settle."""

    column: Column
    marks: frozenset[DecimalMark] = frozenset()
    doubt: str | None = None
    notes: tuple[Message, ...] = ()


def id_column(raw: RawColumn) -> Column:
    return Column(raw.name, "text", text=verbatim(simplified(raw).values))


def type_column(raw: RawColumn, settings: ColumnSettings) -> Typed:
    raw = simplified(raw)
    if quick := _without_spelling(raw, settings):
        return quick
    if settings.type in (None, "text") and not settings.recode and _are_references(raw.values, settings.missing):
        return Typed(id_column(raw))
    blanked: dict[str, Cell] = {cell_key(value): "" for value in settings.missing}
    own = spell(raw.values, raw.copies)
    cells = own.replacing(blanked | {cell_key(old): new for old, new in settings.recode.items()})
    if settings.type == "text" or (settings.type is None and _is_plainly_text(cells.texts)):
        return Typed(_as_text(raw.name, cells))
    said = ~cells.among(NO_VALUE)
    if settings.type != "date":
        stored = raw.stored if is_text(raw.values) else frozenset(own.texts.to_pylist())
        stored |= {cell_text(new) for new in settings.recode.values() if isinstance(new, float)}
        numbers = read_numbers(cells.texts, stored)
        fits = _fits(cells, said & ~matches(cells.texts, _FILLER), numbers.found)
        if settings.type == "number" or (fits and not _are_codes(cells, numbers)):
            if not fits:
                _refuse_mostly_words(raw.name, "number", cells, said, numbers.found)
            return _as_numbers(raw.name, cells, said, numbers, settings)
    dates = read_dates(cells.texts, compact=settings.type == "date")
    if settings.type == "date" or cells.rows(dates.found) > (1 - _MOST_WORDS) * cells.rows(said):
        _refuse_mostly_words(raw.name, "date", cells, said, dates.found)
        return _as_dates(raw.name, cells, said, dates, settings)
    return Typed(_as_text(raw.name, cells))


def simplified(raw: RawColumn) -> RawColumn:
    """The column as text, whole numbers, doubles or days, whichever of Arrow's types it came in."""
    values, types = raw.values, pa.types
    if types.is_dictionary(values.type):
        values = pc.cast(values, values.type.value_type)
    kind = values.type
    if types.is_timestamp(kind) or types.is_date(kind):
        values = _as_days(values)
    elif types.is_float32(kind) or (types.is_decimal(kind) and kind.scale > 0):
        # By way of its digits, 0.1 stays 0.1.
        values = pc.cast(pc.cast(values, pa.string()), pa.float64())
    elif not (is_text(values) or types.is_integer(kind) or types.is_float64(kind)):
        values = _as_strings(values)
    return replace(raw, values=values)


def _as_days(values: Array) -> Array:
    try:
        return pc.cast(values, pa.date32(), safe=False)
    except pa.ArrowInvalid:  # Arrow asks the system for time zones, which some Windows lack; pandas brings its own.
        return pc.cast(pa.array(values.to_pandas().dt.tz_localize(None)), pa.date32(), safe=False)


def _as_strings(values: Array) -> Array:
    try:
        return pc.cast(values, pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return pa.array([None if cell is None else str(cell) for cell in values.to_pylist()], pa.large_string())


def _without_spelling(raw: RawColumn, settings: ColumnSettings) -> Typed | None:
    """The quick way, for a column of nothing but plain numbers."""
    if settings.recode or settings.type not in (None, "number") or pa.types.is_date(raw.values.type):
        return None
    marks: frozenset[DecimalMark] = frozenset()
    if not is_text(raw.values):
        numbers = floats(raw.values)
        short = raw.values.type in _SHORT_WHOLE and raw.values.null_count < len(numbers)
        if not (short or are_exact(numbers)):
            return None
    elif not raw.stored and (plain := plain_numbers(raw.values, settings.decimal)):
        numbers, marks = plain
    else:
        return None
    return Typed(Column(raw.name, "number", without_missing(numbers, settings, ".")), marks)


def without_missing(numbers: Floats, settings: ColumnSettings, mark: DecimalMark) -> Floats:
    """Matching by value, 99999999 also removes `99 999 999,00`."""
    if not settings.missing:
        return numbers
    stored = frozenset(cell_text(value) for value in settings.missing if not isinstance(value, str))
    codes = read_numbers(pa.array([cell_text(value) for value in settings.missing]), stored).numbers(mark)
    made = [new for new in settings.recode.values() if not isinstance(new, str)]
    return np.where(np.isin(numbers, np.setdiff1d(codes, made)), np.nan, numbers)


def _are_references(values: Array, missing: tuple[Cell, ...]) -> bool:
    """Whether a long column holds codes such as A0001, all in one letter case, so that there is nothing to fold."""
    if not is_text(values) or len(pc.unique(values[:_SAMPLE])) < _SAMPLE / 2 or not _is_plainly_text(values):
        return False
    letters = "A-Z" if matches(values[:_SAMPLE], "[A-Z]").any() else "a-z"
    absent = [case(cell_key(value)) for value in missing for case in (str.upper, str.lower)]
    listed = pc.any(pc.is_in(values, pa.array(absent, values.type))).as_py()
    return not listed and not matches(values, f"[^{letters}0-9_/#-]").any()


def _is_plainly_text(texts: Array) -> bool:
    """Spares a column of names or references the search for numbers and dates in every cell."""
    if len(texts) < 10 * _SAMPLE:
        return False
    sample = spell(texts.take(np.linspace(0, len(texts) - 1, _SAMPLE).astype(int))).texts
    return not (read_numbers(sample).found | read_dates(sample).found).any()


def _fits(cells: Spellings, said: Flags, found: Flags) -> bool:
    """Whether the cells that are not numbers are exceptions, and not a scale of their own such as `3+` or `>60%`."""
    words = said & ~found
    if not found.any() or not words.any():
        return bool(found.any())
    filled = cells.rows(said)
    bands = cells.rows(words & matches(cells.texts, r"\d"))
    if bands > max(1, _MOST_BANDS * filled):
        return False
    if cells.rows(words) <= _MOST_WORDS * filled:
        return True
    few_kinds = len(pc.unique(cells.keys.filter(words))) <= _FEW_KINDS_OF_WORD
    return few_kinds and not bands and (cells.rows(words) < cells.rows(found) or found.sum() > _MANY_NUMBERS)


def _are_codes(cells: Spellings, numbers: Readings) -> bool:
    """Postcodes and account numbers: digits alone, with a leading zero or more than a number can hold."""
    texts = cells.texts.filter(numbers.found)
    return bool(matches(texts, r"^(?:0\d+|\d{16,})$").any() and matches(texts, r"^\d+$").all())


def _refuse_mostly_words(name: str, kind: ColumnType, cells: Spellings, said: Flags, found: Flags) -> None:
    words = said & ~found
    count = cells.rows(words)
    if count >= _FEWEST_WORDS_TO_REFUSE and count > cells.rows(found):
        problem = say(f"read.not_{kind}s", column=name, count=count, of=cells.rows(said), example=cells.first(words))
        raise FairDeskError(problem, f"column.{name}.type")


def _as_text(name: str, cells: Spellings, question: Message | None = None) -> Column:
    return Column(name, "text", text=cells.categorical(cells.filled), question=question)


def _with_words(name: str, kind: ColumnType, cells: Spellings, values: Floats, words: Flags) -> Column:
    return Column(name, kind, cells.spread(values), cells.categorical(words) if words.any() else None)


def _as_numbers(name: str, cells: Spellings, said: Flags, readings: Readings, settings: ColumnSettings) -> Typed:
    marks = readings.marks
    if settings.decimal is None and len(marks) != 1 and readings.doubtful.any():
        doubt = cells.first(readings.doubtful)
        return Typed(_as_text(name, cells, say("question.decimal", column=name, example=doubt)), marks, doubt)
    mark = settings.decimal or min(marks, default=".")
    numbers = without_missing(readings.numbers(mark), settings, mark)
    signed = matches(cells.texts, "%") & ~np.isnan(numbers)
    if settings.percent == "fraction":
        numbers = np.where(signed, np.round(numbers / 100, 14), numbers)
    elif settings.percent is None and (bare := _fractions_among_percents(numbers, signed)).any():
        question = say("question.percent", column=name, signed=cells.first(signed), bare=cells.first(bare))
        return Typed(_as_text(name, cells, question), marks)
    notes = []
    if readings.doubtful.any() and marks - {mark}:
        notes.append(_reading_note(name, cells.first(readings.doubtful), mark))
    if settings.type is None and (padded := matches(cells.texts, LEADING_ZERO)).any():
        notes.append(say("read.zeros_lost", column=name, example=cells.first(padded)))
    return Typed(_with_words(name, "number", cells, numbers, said & ~readings.found), marks, notes=tuple(notes))


def _fractions_among_percents(numbers: Floats, signed: Flags) -> Flags:
    """Such as 0.05 beside 5%: Excel stores a number that it shows as 5% in the first way, and text in the second."""
    bare = ~signed & (np.abs(numbers) > 0)
    apart = signed.any() and bare.any() and np.median(np.abs(numbers[signed])) > 10 * np.median(np.abs(numbers[bare]))
    return bare & apart


def settle(raw: RawColumn, settings: ColumnSettings, doubt: str, mark: DecimalMark, quietly: bool) -> Typed:
    """Type a doubtful column with a decimal mark that was found elsewhere."""
    typed = type_column(raw, settings.model_copy(update={"decimal": mark}))
    if quietly and not _is_dwarfed(_value(doubt, mark), typed.column.numbers):
        return typed
    return replace(typed, notes=(_reading_note(raw.name, doubt, mark), *typed.notes))


def _is_dwarfed(number: float, numbers: Floats | None) -> bool:
    """45.000 among incomes of 52000 is more likely thousands than a fraction."""
    if numbers is None:
        return False
    return bool((np.abs(numbers) > 100 * abs(number)).sum() > np.isfinite(numbers).sum() / 2)


def _value(text: str, mark: DecimalMark) -> float:
    return float(read_numbers(pa.array([text])).numbers(mark)[0])


def _reading_note(name: str, text: str, mark: DecimalMark) -> Message:
    return say("read.taken_as", column=name, example=text, number=_value(text, mark))


def _as_dates(name: str, cells: Spellings, said: Flags, readings: DateReadings, settings: ColumnSettings) -> Typed:
    day_first, month_first = readings.only("dmy"), readings.only("mdy")
    if settings.date_order is None and day_first.any() and month_first.any():
        mixed = say("question.mixed_dates", column=name, dmy=cells.first(day_first), mdy=cells.first(month_first))
        return Typed(_as_text(name, cells, mixed))
    if settings.date_order is None and not (day_first | month_first).any() and readings.doubtful.any():
        return Typed(
            _as_text(name, cells, say("question.date_order", column=name, example=cells.first(readings.doubtful)))
        )
    order: DateOrder = settings.date_order or ("mdy" if month_first.any() else "dmy")
    days = readings.days(order)
    if settings.missing:
        codes = read_dates(pa.array([cell_text(value) for value in settings.missing])).days(order)
        said = said & ~np.isin(days, codes)
        days = np.where(said, days, np.nan)
    notes = (say("read.short_years", column=name),) if readings.short_years else ()
    return Typed(_with_words(name, "date", cells, days, said & np.isnan(days)), notes=notes)
