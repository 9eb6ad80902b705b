"""The lender's points table as a scorecard on the loan file's columns."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.own_model.bin_labels import (
    MISSING,
    OTHER,
    End,
    Interval,
    interval_of,
    numbers_of_label,
    values_of,
    without_missing,
)
from fairdesk.engine.policies.models.own_model.columns import sources_of, truths_of
from fairdesk.engine.policies.models.own_model.doubts import NONE, Doubt, Reading, codes_in
from fairdesk.engine.policies.models.own_model.points_layout import Layout, Line, words_of
from fairdesk.engine.policies.models.scorecard import Bin, Bins, Closed, Scorecard, bin_places, read_values
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.reading.numbers import NA_VALUES
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key, cell_text

BLANKS = "blank"


def scorecard_of(cards: dict[str, Layout], data: Table, reading: Reading) -> Scorecard:
    name = reading.answer(Doubt("card", say("points.ask_card"), tuple(cards))) if len(cards) > 1 else next(iter(cards))
    card = cards.get(name) or next(iter(cards.values()))
    if card.problem or not card.lines:
        raise card.problem or FairDeskError(say("points.empty"))

    def fits(name: str, column: Column) -> bool:
        with suppress(FairDeskError):
            return bool(_input(card, column, [each for each in card.lines if each.name == name], [], Reading({})))
        return False

    sources = sources_of([each.name for each in card.lines], data, reading, fits)
    by_input: dict[str, list[Line]] = {}
    for (column, _), line in zip(sources, card.lines, strict=True):
        by_input.setdefault(column.name, []).append(line)
    specials = Counter(each.points for each in card.lines if cell_key(each.bin) == "special")
    # OptBinning gives every input a bin "Special", with the same points wherever it has learnt nothing of it.
    unused = [points for points, count in specials.items() if count > 1 or len(specials) == 1 < len(by_input)]
    found = [_input(card, data.columns[name], own, unused, reading) for name, own in by_input.items()]
    base = card.base or 0.0
    # With `intercept_based`, OptBinning starts each input at 0, and leaves its intercept out of the table.
    labels = [{each.bin for each in own} for own in by_input.values()]
    shifted = len(labels) > 1 and all("Missing" in own for own in labels) and card.headings.get("input") == "Variable"
    shifted &= not any(min(each.points for each in own) for own in by_input.values())
    if card.base is None and (card.aside is not None or shifted):
        options = ("0",) if card.aside is None else (cell_text(card.aside), "0")
        base = card.points(answer := reading.answer(Doubt("base", say("points.ask_base"), options)))
        if math.isnan(base):
            raise FairDeskError(say("own.no_such_answer", answer=answer, key="base", options=options))
    return Scorecard.of([column for column, _ in found], [bins for _, bins in found], base)


def _input(
    card: Layout, column: Column, lines: list[Line], unused: list[float], reading: Reading
) -> tuple[Input, Bins]:
    known, truths = set(column.keys if column.type == "text" else ()), truths_of(column)
    has_ranges = any(x.low or x.high or (cell_key(x.bin) not in known and interval_of(x.bin, x.name)) for x in lines)
    has_ranges &= column.type == "number" or not any(cell_key(x.bin) in known for x in lines if not (x.low or x.high))
    if has_ranges and column.type != "number" and not truths:
        raise FairDeskError(say("own.needs_numbers", column=column.name, example=column.cells.categories[0]))
    bins, ranges, singles, unnamed = list[Bin](), list[Line](), list[Bin](), list[Bin]()
    for line in lines:
        if "bin" not in card.headings and not (line.bin or line.low or line.high):
            line = replace(line, bin=line.values, values="")
        label, with_missing = (line.bin, False) if cell_key(line.bin) in known else without_missing(line.bin)
        own, key = Bin("values", label=line.bin, points=line.points), cell_key(label)
        listed = values_of(line.values, set(column.keys)) if line.values else []
        is_missing = key == "missing" or (bool(re.fullmatch(MISSING, key)) and key not in known and not listed)
        bins += [replace(own, kind="missing")] if is_missing or with_missing else []
        bins += [replace(own, values=tuple(listed))] if listed else []
        if line.low or line.high or (has_ranges and not listed and interval_of(label, line.name)):
            ranges.append(replace(line, bin=label))
        elif re.fullmatch(OTHER, key) and [*map(cell_key, listed)] != [key] and (key == "other" or key not in known):
            bins.append(replace(own, kind="other"))
        elif listed or (is_missing and key not in known):
            continue
        elif has_ranges and (numbers := numbers_of_label(label)):
            singles += [replace(own, values=(cell_text(number_in(card, each)),)) for each in numbers]
        elif has_ranges and re.search(r"\d", key):
            raise FairDeskError(say("points.unreadable", column=column.name, bin=line.bin))
        elif not key:
            ranges.append(line)
        elif has_ranges or (key == "special" and key not in known):
            unnamed.append(own)
        else:
            bins.append(replace(own, values=tuple(values_of(label, set(column.keys)))))
    bins = [*ranges_of(card, column, ranges, singles, reading), *bins]
    if truths and ranges:
        places = bin_places(Input("", "number"), _whole(bins), np.array([*truths.values()]))
        by_truth = [(key, _whole(bins)[place]) for key, place in zip(truths, places.tolist(), strict=True)]
        bins = [each for each in bins if each.kind == "missing"]
        bins += [Bin("values", values=(key,), label=key, points=x.points) for key, x in by_truth if x.label]
    for each in unnamed:
        bins += _unnamed(column, each, bins, each.points not in unused, reading)
    return _checked(column, bins)


def _unnamed(column: Column, line: Bin, others: list[Bin], is_learnt: bool, reading: Reading) -> list[Bin]:
    """A bin such as "Special" or "No file" does not say what it takes: the column's codes, its blanks, or nothing."""
    listed = {cell_key(value) for each in others for value in each.values}
    odd = map(cell_text, codes_in(column)) if column.type == "number" else sorted(nameable_keys(column))
    codes, is_special = [each for each in odd if each not in listed], cell_key(line.label) == "special"
    if column.type == "number" and column.text is not None and cell_key(line.label) in column.keys:
        # A word among numbers is read as a blank.
        raise FairDeskError(say("points.word_in_numbers", column=column.name, value=line.label))
    blanks = not is_special and not any(each.kind == "missing" for each in others) and column.is_empty().any()
    options = tuple(dict.fromkeys([*["|".join(codes)] * bool(codes), *codes[:5], *[BLANKS] * bool(blanks), NONE]))
    question = say("points.ask_special", column=column.name, bin=line.label)
    is_usual = options == (NONE,) or (is_special and is_learnt and column.type == "number")
    answer = reading.answer(Doubt(f"{column.name}: {line.label}", question, options, is_usual))
    if answer in (NONE, BLANKS):
        return [replace(line, kind="missing")] * (answer == BLANKS)
    return [replace(line, values=tuple(each.strip() for each in answer.split("|")))]


def _whole(lines: list[Bin]) -> Bins:
    """The bins in their order. Where the table has none for a blank or another value, one with no label is added."""
    ranges, listed = ([each for each in lines if each.kind == kind] for kind in ("range", "values"))
    given = {each.kind: each for each in lines}
    other = [] if ranges and ranges[0].low is None and ranges[-1].high is None else [given.get("other", Bin("other"))]
    return *ranges, *listed, *other, given.get("missing", Bin("missing"))


def _checked(column: Column, lines: list[Bin]) -> tuple[Input, Bins]:
    bins, name, kinds = _whole(lines), column.name, [str(each.kind) for each in lines]
    keys = [cell_key(value) for each in lines for value in each.values]
    for twice in (keys, [kind for kind in kinds if kind in ("missing", "other")]):
        if repeated := next((each for each in twice if twice.count(each) > 1), None):
            raise FairDeskError(say("points.twice", column=name, value=repeated))
    if "range" in kinds and (word := next((x for x in keys if not re.fullmatch(r"-?\d+(\.\d+)?", x)), None)):
        raise FairDeskError(say("points.word_in_numbers", column=name, value=word))
    read = Input(name, "number") if "range" in kinds else Input(name, "text", tuple(keys))
    places = bin_places(read, bins, read_values(read, Table("", len(column), {name: column})))
    outside = np.array([each.kind == "other" for each in bins])[places]
    if "other" not in kinds and outside.any():
        raise FairDeskError(say("points.uncovered", column=name, found=commonest(column, outside, 3)))
    if read.type == "text" and outside.any() and (outside | column.is_empty()).all() and keys:
        found = commonest(column, None, 3)
        raise FairDeskError(say("points.none_found", column=name, listed=tuple(keys[:3]), found=found))
    if read.type == "text":
        others = {column.keys[code] for code in np.unique(column.cells.codes[outside]).tolist()}
        named = others & nameable_keys(column) if column.type == "text" else others
        read = replace(read, categories=(*keys, *sorted(named)))
    return read, bins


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


def number_in(card: Layout, text: str, other_mark: bool = False, as_fraction: bool = False) -> float:
    number = card.readings(text.removesuffix("k"))[other_mark] * (1000 if text.endswith("k") else 1)
    return float(Decimal(repr(number)) / 100) if as_fraction and "%" in text else number


def ranges_of(card: Layout, column: Column, lines: list[Line], singles: list[Bin], reading: Reading) -> list[Bin]:
    """The ranges in order, with no gap, and then the `singles` that are special codes and not a band of one number."""
    numbers = column.floats[np.isfinite(column.floats)]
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

    written = interval_of(line.bin, line.name) or (None, None)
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
    is_in = re.search(r"[<>]=|[≤≥]", signs) or "inclu" in words or "incl" in words.split()
    is_out = re.search("[<>]", signs)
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
