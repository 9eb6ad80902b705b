"""The lender's points table as a scorecard on the loan file's columns."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.own_model.bin_labels import (
    MISSING,
    OTHER,
    numbers_of_label,
    values_of,
    without_missing,
)
from fairdesk.engine.policies.models.own_model.columns import sources_of, truths_of
from fairdesk.engine.policies.models.own_model.doubts import NONE, Doubt, Reading, codes_in
from fairdesk.engine.policies.models.own_model.points_layout import Layout, Line
from fairdesk.engine.policies.models.own_model.points_ranges import number_in, ranges_of, written_interval
from fairdesk.engine.policies.models.scorecard import Bin, Bins, Scorecard, bin_places, read_values
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.privacy import nameable_keys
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
    has_ranges = any(x.low or x.high or (cell_key(x.bin) not in known and written_interval(x)) for x in lines)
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
        if line.low or line.high or (has_ranges and not listed and written_interval(replace(line, bin=label))):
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
        raise FairDeskError(
            say("points.none_found", column=name, listed=tuple(keys[:3]), found=commonest(column, None, 3))
        )
    if read.type == "text":
        others = {column.keys[code] for code in np.unique(column.cells.codes[outside]).tolist()}
        named = others & nameable_keys(column) if column.type == "text" else others
        read = replace(read, categories=(*keys, *sorted(named)))
    return read, bins
