"""Date parsing, in day-first and month-first order. The time of day is dropped."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_month_names

from fairdesk.engine.reading.numbers import matches, to_floats
from fairdesk.engine.reading.raw_table import Array
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.study.reading import DateOrder

EPOCH = date(1970, 1, 1)
# Excel's rule: 29 is 2029, and 30 is 1930.
_FIRST_OF_LAST_CENTURY = 30

_TIME = r"(?i)(?:T|,? +|:)\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$"
# Dates that are sure to exist, which Arrow can read all at once.
_ISO = r"^[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])$"
_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|20)\d\d)"
_EITHER_ORDER = re.compile(rf"(\d\d?)([-/]|\.(?=\d\d\.|\d\.\d{{4}}))(\d\d?)\2{_YEAR}")
_ONE_ORDER = (
    re.compile(r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)"),
    re.compile(rf"(?P<day>\d\d?)(?:er|st|nd|rd|th)?[-/ ]?{_MONTH}(?:[-/ ]|, )?{_YEAR}"),
    re.compile(rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})"),
    re.compile(rf"{_MONTH}(?:[-/ ]|, | ?['’])?{_YEAR}"),
    re.compile(rf"{_FULL_YEAR}[-/ ]?{_MONTH}(?:[-/ ]?(?P<day>\d\d?))?"),
    re.compile(rf"{_FULL_YEAR}(?:[-/](?=\d\d)|m)(?P<month>\d\d?)"),
    re.compile(rf"(?P<month>\d\d?)(?:/|(?<=\d\d)-){_FULL_YEAR}"),
)
_COMPACT = re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)?")


@dataclass(frozen=True)
class ParsedDates:
    """Each text's day since 1970 if the day comes first, and if the month does. NaN where it is no date."""

    days: dict[DateOrder, Floats]
    short_years: bool

    @property
    def found(self) -> Flags:
        return ~(np.isnan(self.days["dmy"]) & np.isnan(self.days["mdy"]))

    @property
    def ambiguous(self) -> Flags:
        return np.asarray(np.abs(self.days["dmy"] - self.days["mdy"]) > 0)

    def only(self, order: DateOrder) -> Flags:
        """The texts that are dates in this order and not in the other."""
        return self.found & np.isnan(self.days["mdy" if order == "dmy" else "dmy"])


def parse_dates(texts: Array, compact: bool = False) -> ParsedDates:
    """Read texts as dates in both orders. With `compact`, 20240131 is a date too."""
    days = pc.dictionary_encode(pc.replace_substring_regex(texts, _TIME, ""))
    both = np.full((len(days.dictionary), 2), np.nan)
    iso = matches(days.dictionary, _ISO)
    both[iso] = to_floats(days.dictionary.filter(iso).cast(pa.date32()).cast(pa.int32()))[:, None]
    candidates = np.flatnonzero(matches(days.dictionary, r"^(?:.{4,22}\d\d?|\d{4}.?\D{3,11})$") & ~iso)
    for place, text in zip(candidates, days.dictionary.take(candidates).to_pylist(), strict=True):
        both[place] = _parse_both_orders(text.casefold(), compact)
    short_years = bool((~np.isnan(both).all(axis=1) & ~matches(days.dictionary, r"\d{4}")).any())
    both = both[days.indices.to_numpy()]
    return ParsedDates({"dmy": both[:, 0], "mdy": both[:, 1]}, short_years)


def _parse_both_orders(text: str, compact: bool) -> tuple[float, float]:
    if either := _EITHER_ORDER.fullmatch(text):
        return _day(either["year"], either[3], either[1]), _day(either["year"], either[1], either[3])
    for pattern in (*_ONE_ORDER, _COMPACT) if compact else _ONE_ORDER:
        if parts := pattern.fullmatch(text):
            day = _day(parts["year"], parts["month"], parts.groupdict().get("day") or "1")
            return day, day
    return np.nan, np.nan


def _day(year: str, month: str, day: str) -> float:
    century = 0 if len(year) == 4 else 2000 if int(year) < _FIRST_OF_LAST_CENTURY else 1900
    try:
        return (date(century + int(year), int(month) if month.isdigit() else _months()[month], int(day)) - EPOCH).days
    except (ValueError, KeyError):
        return np.nan


@cache
def _months() -> dict[str, int]:
    names = {
        name.casefold().rstrip("."): number
        for language in ("en", "fr")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
    names |= {"sept": 9, "fév": 2}
    return names | {name.replace("é", "e").replace("û", "u"): number for name, number in names.items()}
