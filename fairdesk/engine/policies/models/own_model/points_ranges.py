"""One input's ranges in a points table: their edges, and which bin takes a number on an edge or between two."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.own_model.bin_labels import End, Interval, interval_of
from fairdesk.engine.policies.models.own_model.doubts import Doubt, Reading
from fairdesk.engine.policies.models.own_model.points_layout import Layout, Line, words_of
from fairdesk.engine.policies.models.scorecard import Bin, Closed
from fairdesk.engine.reading.numbers import NA_VALUES
from fairdesk.engine.reading.table import Column

CLOSED: dict[tuple[bool, bool], Closed] = {
    (False, True): "right",
    (True, False): "left",
    (True, True): "both",
    (False, False): "neither",
}


@dataclass
class _Range:
    """Whether it has an edge is None until something says."""

    line: Bin
    low: float
    high: float
    has_low: bool | None
    has_high: bool | None


def written_interval(line: Line) -> Interval | None:
    return interval_of(line.bin, line.name)


def number_in(card: Layout, text: str, other_mark: bool = False, as_fraction: bool = False) -> float:
    number = card.readings(text.removesuffix("k"))[other_mark] * (1000 if text.endswith("k") else 1)
    return float(Decimal(repr(number)) / 100) if as_fraction and "%" in text else number


def ranges_of(card: Layout, column: Column, lines: list[Line], singles: list[Bin], reading: Reading) -> list[Bin]:
    """The ranges in order, with no gap, and then the `singles` that are special codes and not a band of one number."""
    numbers = column.numbers[np.isfinite(column.numbers)] if column.numbers is not None else np.zeros(0)
    # 1,500 may have either mark, and 30% may be 30 or 0.3: the right way is the one that parts the column's values.
    ways = [[_range(card, x, mark, part) for x in lines] for mark in (False, True) for part in (False, True)]
    ranges = max(ways, key=lambda way: sum(bool((numbers < x.high).any() and (numbers >= x.high).any()) for x in way))
    for each in ranges:
        if each.low > each.high or (each.low == each.high and False in (each.has_low, each.has_high)):
            bounds = {"low": each.low, "high": each.high}
            raise FairDeskError(say("points.empty_range", column=column.name, bin=each.line.label, **bounds))
    codes = list(singles)
    while found := next((each for each in codes if _is_band(float(each.values[0]), ranges)), None):
        codes.remove(found)
        ranges.append(_Range(replace(found, values=()), float(found.values[0]), float(found.values[0]), True, True))
    ranges.sort(key=lambda each: (each.low, each.high))
    _join(card, column.name, ranges, numbers, reading)
    found_bins = []
    for each in ranges:
        low, high = (None if math.isinf(edge) else edge for edge in (each.low, each.high))
        closed = CLOSED[low is not None and bool(each.has_low), high is None or bool(each.has_high)]
        found_bins.append(replace(each.line, kind="range", low=low, high=high, closed=closed))
    return [*found_bins, *codes]


def _range(card: Layout, line: Line, other_mark: bool, as_fraction: bool) -> _Range:
    """The columns give the edges, if they are filled. A label that has the same edges says which are included."""

    def edges(interval: Interval) -> list[float]:
        ends = zip(interval, (-math.inf, math.inf), strict=True)
        return [number_in(card, end.text, other_mark, as_fraction) if end else limit for end, limit in ends]

    written = written_interval(line) or (None, None)
    given = _in_column(card, line, "low"), _in_column(card, line, "high")
    ends = written if given == (None, None) else given
    if edges(written) == edges(ends):
        ends = tuple(x if x and x.included is not None else y for x, y in zip(written, ends, strict=True))  # type: ignore[assignment]
    if any(map(math.isnan, found := edges(ends))):
        raise FairDeskError(say("points.unreadable", column=line.name, bin=line.bin or f"{line.low} {line.high}"))
    included = [end.included if end else None for end in ends]
    included = next((list(key) for key, name in CLOSED.items() if name == line.closed), included)
    return _Range(Bin("range", label=line.bin, points=line.points), found[0], found[1], included[0], included[1])


def _in_column(card: Layout, line: Line, side: str) -> End | None:
    """A sign in the cell or in its heading, as in "From (>=)", says whether the edge is included."""
    text, heading = getattr(line, side).casefold(), card.headings.get(side, "")
    if text in NA_VALUES or re.fullmatch(r"[-+]?(inf(inity)?|∞)|low|high|-+", text):
        return None
    signs, words = text + heading, words_of(heading)
    is_in, is_out = (
        re.search(r"[<>]=|[≤≥]", signs) or "inclu" in words or "incl" in words.split(),
        re.search("[<>]", signs),
    )
    return End(text.lstrip("<>=≤≥ "), True if is_in else False if is_out or "excl" in words else None)


def _step(*edges: float) -> Decimal:
    """One in the last place of the edge that has the most decimals."""
    return Decimal(1).scaleb(min(0, *(int(Decimal(repr(x)).normalize().as_tuple().exponent) for x in edges)))


def _is_next(high: float, low: float) -> bool:
    return math.isfinite(high - low) and Decimal(repr(low)) - Decimal(repr(high)) == _step(high, low)


def _is_band(value: float, ranges: list[_Range]) -> bool:
    """Whether a single number goes on from the ranges, as 0 does before 1 - 2."""
    inside = (x.low < value < x.high or (x.has_low is not False and value == x.low) for x in ranges)
    if value < 0 or any(inside) or any(x.has_high is not False and value == x.high for x in ranges):
        return False
    return any(value in (x.low, x.high) or _is_next(value, x.low) or _is_next(x.high, value) for x in ranges)


def _join(card: Layout, name: str, ranges: list[_Range], numbers: np.ndarray, reading: Reading) -> None:
    """Settle each edge between two ranges. One that the table leaves open goes the way of the input's others."""
    pairs, columns = list(pairwise(ranges)), {"low", "high"} & set(card.headings)
    touching = [(first, second) for first, second in pairs if first.high == second.low]
    bare = [(x, y) for x, y in touching if x.has_high is None and y.has_low is None]
    for first, second in pairs:
        if second.low < first.high or (first.high == second.low and first.has_high and second.has_low):
            raise FairDeskError(say("points.overlap", column=name, first=first.line.label, second=second.line.label))
        is_open = False in (first.has_high, second.has_low)
        # Bands such as 660 - 699 and 700 - 739 include both edges. Among bands that share theirs, it is a slip.
        in_bands = _is_next(first.high, second.low) and not is_open and not (bare and columns)
        if (first.high < second.low and not in_bands) or first.has_high is second.has_low is False:
            raise FairDeskError(say("points.gap", column=name, low=first.high, high=second.low))
    upward = {x.has_high is False or bool(y.has_low) for x, y in touching if (x, y) not in bare}
    goes_up = upward == {True}
    if bare and len(upward) != 1:
        is_ours = {words_of(card.headings[side]) for side in columns} == {"low", "high"}
        question = say("points.ask_edge", column=name, edge=bare[0][0].high)
        goes_up = reading.answer(Doubt(f"{name}: edges", question, ("lower", "upper"), is_ours)) == "upper"
    for first, second in pairs:
        if first.high == second.low:
            is_up = goes_up if (first, second) in bare else first.has_high is False or bool(second.has_low)
        else:
            # A number between two bands stays in the lower where the bands start at round numbers, or say "< 660".
            is_up = goes_up if upward else not second.low % (5 * float(_step(first.high, second.low)))
            if ((numbers > first.high) & (numbers < second.low)).any():
                question = say("points.ask_between", column=name, low=first.high, high=second.low)
                answer = reading.answer(Doubt(f"{name}: between", question, ("lower", "upper", "nearest")))
                middle, is_up = (first.high + second.low) / 2, answer != "upper"
                first.high, second.low = (middle, middle) if answer == "nearest" else (first.high, second.low)
            first.high = second.low = second.low if is_up else first.high
        first.has_high, second.has_low = not is_up, is_up
    if ranges:
        # The outer edges are included, but for the low edge of a table in FairDesk's own columns.
        own_way = bool(columns) and not goes_up and (bool(touching) or not pairs)
        ranges[0].has_low = not own_way if ranges[0].has_low is None else ranges[0].has_low
        ranges[-1].has_high = ranges[-1].has_high is not False
