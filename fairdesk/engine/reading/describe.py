"""Column summaries, and warnings about suspect values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fairdesk.engine.base import Message, say
from fairdesk.engine.reading.table import Codes, Column, Floats
from fairdesk.engine.study.cells import cell_text
from fairdesk.engine.study.reading import ColumnType

ValueCounts = tuple[tuple[str, int], ...]

MOST_VALUES = 20
_MOST_EXAMPLES = 3
_MOST_FAR_VALUES, _FEWEST_FAR_ROWS, _FEWEST_ORDINARY = 3, 5, 10
_LONG_CODES = [int(digit * length) for digit in "789" for length in range(3, 13)]
_LONG_CODES += [10**length - less for length in range(3, 13) for less in (2, 3)]
_HIGH_CODES = np.array([77, 88, 96, 97, 98, 99, *_LONG_CODES, *(code + 0.99 for code in _LONG_CODES)], float)
_LOW_CODES = -np.array([1, 7, 8, 9, 99, *_LONG_CODES], float)
NUMBER_CODES = np.r_[_HIGH_CODES, _LOW_CODES]
_TEXT_CODES = ["?", "8888", "9999", "#N/A", "NULL"]
_DATE_CODES = np.array(["0001-01-01", "1899-12-30", "1900-01-01", "9999-12-31"], "datetime64[D]").astype(float)


@dataclass(frozen=True)
class ColumnSummary:
    """A column in a few figures.

    `values` and `words` are the commonest, with counts. `codes` are likely missing-value codes. Dates are ISO.
    """

    name: str
    type: ColumnType
    missing: int
    distinct: int
    mean: float | None = None
    min: float | None = None
    median: float | None = None
    max: float | None = None
    earliest: str | None = None
    latest: str | None = None
    values: ValueCounts = ()
    words: ValueCounts = ()
    codes: ValueCounts = ()
    question: Message | None = None


def describe_column(column: Column) -> ColumnSummary:
    missing, distinct = int(column.is_empty().sum()), int(np.count_nonzero(_counts(column)))
    codes = likely_codes(column)
    summary = ColumnSummary(column.name, column.type, missing, distinct, codes=codes, question=column.question)
    if column.numbers is None:
        return replace(summary, values=_commonest(column))
    numbers = column.numbers[~np.isnan(column.numbers)]
    summary = replace(summary, distinct=distinct + len(pd.unique(numbers)), words=_commonest(column))
    if not len(numbers):
        return summary
    low, high = float(numbers.min()), float(numbers.max())
    if column.type == "date":
        return replace(summary, earliest=_iso(low), latest=_iso(high))
    return replace(summary, mean=float(numbers.mean()), min=low, median=float(np.median(numbers)), max=high)


def column_notes(column: Column) -> list[Message]:
    notes = [column.question] if column.question else []
    if column.numbers is not None and (words := _commonest(column)):
        examples = tuple(word for word, _ in words[:_MOST_EXAMPLES])
        count = int(_counts(column).sum())
        notes.append(say(f"read.words_among_{column.type}s", column=column.name, count=count, examples=examples))
    if codes := likely_codes(column):
        count = sum(count for _, count in codes)
        notes.append(say("read.likely_codes", column=column.name, codes=tuple(code for code, _ in codes), count=count))
    return notes


def likely_codes(column: Column) -> ValueCounts:
    """Likely missing-value codes: values such as 8888 or -999, far from the rest of the column."""
    if column.numbers is None:
        cells = column.cells
        places = np.flatnonzero(cells.categories.isin(_TEXT_CODES)).tolist()
        found = [(str(cells.categories[place]), column.count(cells.codes == place)) for place in places]
        # Among many postcodes, 9999 is one more.
        few = len(cells.categories) <= 5 * MOST_VALUES
        return tuple((code, count) for code, count in found if count and (few or not code.isdigit()))
    if column.type == "date":
        coded = column.numbers[np.isin(column.numbers, _DATE_CODES)]
    else:
        coded = np.r_[_low_codes(column.numbers), _high_codes(column.numbers)]
        coded = np.r_[coded, _far_values(column, coded, 1), _far_values(column, coded, -1)]
    show = _iso if column.type == "date" else cell_text
    return tuple((show(value), column.count(column.numbers == value)) for value in np.unique(coded).tolist())


def _high_codes(numbers: Floats) -> Floats:
    if np.fmax.reduce(numbers, initial=0) not in _HIGH_CODES:
        return numbers[:0]
    listed = np.isin(numbers, _HIGH_CODES)
    ordinary = np.fmax.reduce(numbers[~listed], initial=np.nan)
    # An age of 99 beside one of 90 is no code, so short codes must stand further apart.
    return np.extract(listed & (numbers > ordinary * np.where(numbers < 100, 3, 1.15)), numbers)


def _low_codes(numbers: Floats) -> Floats:
    if np.fmin.reduce(numbers, initial=0) not in _LOW_CODES:
        return numbers[:0]
    listed = np.isin(numbers, _LOW_CODES)
    ordinary = numbers[~listed]
    lowest = np.fmin.reduce(ordinary, initial=np.nan)
    # -1 belongs to a scale such as -1, 0, 1, but not among ages or amounts.
    small_too = lowest >= 0 and np.fmax.reduce(ordinary) > MOST_VALUES
    return np.extract(listed & ((numbers < min(2 * lowest, -10)) | small_too), numbers)


def _far_values(column: Column, known: Floats, sign: int) -> Floats:
    """Frequent numbers far above all the others, or far below, such as 365243 among days."""
    numbers = np.where(np.isin(column.floats, known), np.nan, column.floats) if len(known) else column.floats
    furthest, nearest = (np.fmax, np.fmin)[::sign]
    start, top = (float(each.reduce(numbers, initial=np.nan)) for each in (nearest, furthest))
    found: list[float] = []
    # Codes may come in a cluster, such as 1111 and 1112, so the gap may lie below the second or the third.
    while len(found) < _MOST_FAR_VALUES and abs(top) > MOST_VALUES:
        if (rows := column.count(numbers == top)) < _FEWEST_FAR_ROWS:
            break
        found.append(top)
        numbers = np.where(numbers == top, np.nan, numbers)
        top = float(furthest.reduce(numbers, initial=np.nan))
        gap, spread = abs(found[-1] - top), abs(top - start)
        if not spread or not gap > spread / 2:
            continue
        # A round number, such as a term of 360 months, is more often real. So is one of a few values.
        is_round = float(f"{found[-1]:.2g}") == found[-1]
        common = rows >= column.count(~np.isnan(column.floats)) / 100 and not is_round
        varied = len(pd.unique(numbers)) > _FEWEST_ORDINARY
        if (gap > 10 * max(spread, abs(top)) and (varied or not is_round)) or (common and varied):
            return np.append(found, _far_values(column, np.append(known, found), sign))
    return np.empty(0)


def extremes(numbers: Floats) -> Floats:
    """The numbers with few distinct values and the same likely codes: the middle ones all become one value."""
    ordinary = ~np.isnan(numbers) & ~np.isin(numbers, NUMBER_CODES)
    distinct, kept = np.unique(numbers[ordinary]), _MOST_FAR_VALUES + _FEWEST_ORDINARY
    if len(distinct) <= 2 * kept:
        return numbers
    return np.where(ordinary & (numbers > distinct[kept]) & (numbers < distinct[-kept]), distinct[kept], numbers)


def _counts(column: Column) -> Codes:
    return np.zeros(0, np.intp) if column.text is None else column.count_by(column.text.codes)


def _commonest(column: Column) -> ValueCounts:
    if (cells := column.text) is None:
        return ()
    counts = _counts(column)
    places = np.argsort(-counts, kind="stable")[:MOST_VALUES]
    return tuple((str(cells.categories[place]), int(counts[place])) for place in places if counts[place])


def _iso(day: float) -> str:
    return str(np.datetime64(int(day), "D"))


# How Windows-1252 shows the bytes of a letter in UTF-8, and of a euro sign in UTF-16.
_LATER_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(f"[ÂÃÄÅÐ]{_LATER_BYTE}|[à-ï](?![\xa0…’”»]){_LATER_BYTE}{{2}}|\\d *¬|¬ *\\d|ï»¿")
_MOST_VALUES = 2000


def garbled_notes(columns: Iterable[Column]) -> Iterator[Message]:
    for column in columns:
        values = [] if column.text is None else column.text.categories[:_MOST_VALUES].tolist()
        if example := next(filter(_GARBLED.search, [column.name, *values]), None):
            yield say("read.garbled", column=column.name, example=example)
