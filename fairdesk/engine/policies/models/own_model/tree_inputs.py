"""Turns a lender's trees, which read the numbers that its own code made, into trees on the loan file's columns."""

import math
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.own_model.columns import BLANK_DUMMIES, sources_of, truths_of
from fairdesk.engine.policies.models.own_model.doubts import NONE, Doubt, Reading, codes_in
from fairdesk.engine.policies.models.own_model.tree_files import TreeFile
from fairdesk.engine.policies.models.tree_model import ImportedTrees
from fairdesk.engine.policies.models.trees import CATEGORICAL, Tree, TreeSplit
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import Cell, cell_key, cell_text

Coding = dict[str | None, float]
"""The number that a feature has for each category's key. Under None is that for a blank or any other category."""
Source = tuple[Column, str | None]
AS_LIKELY, MOST_PLACINGS = 0.02, 6


def imported_trees(file: TreeFile, table: Table, reading: Reading) -> ImportedTrees:
    sources, trees = sources_of(file.names, table, reading, lambda *_: True, dummies=True), file.trees
    if file.best is not None and file.best < len(trees):
        question = say("own.ask_trees", best=file.best - 1, trees=len(trees) - 1)
        stops = reading.answer(Doubt("trees", question, ("best", "all"), file.stops_there)) == "best"
        trees = trees[: file.best] if stops else trees
    missing = _missing(file, sources, reading)
    listed = file.categories | _placed(file, sources, reading)
    codings = [_coding(*source, listed.get(place)) for place, source in enumerate(sources)]
    keys: dict[str, list[str]] = {column.name: [] for column, _ in sources}
    for (column, dummy), coding in zip(sources, codings, strict=True):
        # The category that was left without a dummy is no stranger.
        others = sorted(nameable_keys(column) if column.type == "text" else ()) if dummy else []
        keys[column.name] += [key for key in (*(coding or ()), *others) if key is not None]
    inputs = {name: Input(name, "text" if own else "number", tuple(dict.fromkeys(own))) for name, own in keys.items()}
    places = [list(inputs).index(column.name) for column, _ in sources]

    def on_column(split: TreeSplit) -> TreeSplit:
        coding, moved = codings[split.input], replace(split, input=places[split.input])
        if coding is None:
            return moved
        values = [coding.get(key, coding[None]) for key in (*inputs[sources[split.input][0].name].categories, None)]
        *sides, blank = (split.goes_left(math.nan if each == missing else each) for each in values)
        # A categorical split sends a blank to the right.
        left, right = (split.right, split.left) if blank else (split.left, split.right)
        chosen = tuple(code for code, side in enumerate(sides) if side != blank)
        return TreeSplit(moved.input, 0, CATEGORICAL, left, right, chosen)

    moved = [replace(tree, splits=tuple(map(on_column, tree.splits))) for tree in trees]
    return ImportedTrees.of(tuple(inputs.values()), moved, missing)


def _coding(column: Column, dummy: str | None, categories: list[Cell] | None) -> Coding | None:
    """None where the feature is the column's own number."""
    if dummy in BLANK_DUMMIES and dummy not in column.keys:
        return dict.fromkeys(sorted(nameable_keys(column)), 0.0) | {None: 1.0}
    if dummy is not None:
        return {dummy: 1.0, None: 0.0}
    keys = [cell_key(each) for each in categories or ()]
    if twin := next((key for key in keys if keys.count(key) > 1), None) if len(set(keys)) < len(keys) else None:
        raise FairDeskError(say("own.twin_categories", column=column.name, value=twin))
    coding: Coding = {key: float(code) for code, key in enumerate(keys)}
    if not set(keys) & set(column.keys):
        if truths := truths_of(column):
            coding = dict(truths.items())
        elif column.keys and (column.type != "number" or _are_words(keys)) and set(keys) != {"false", "true"}:
            raise FairDeskError(say("own.needs_numbers", column=column.name, example=column.cells.categories[0]))
        elif set(keys) == {"false", "true"}:
            coding = {"0": coding["false"], "1": coding["true"]}
    return coding | {None: math.nan} if coding else None


def _are_words(keys: list[str]) -> bool:
    return any(each.isalpha() for key in keys for each in key)


def _missing(file: TreeFile, sources: list[Source], reading: Reading) -> float:
    """XGBoost is told at each call which number is a blank. In a sparse matrix it is 0."""
    if file.missing is not None and not file.stops_there:
        return file.missing
    whole = {place: column for place, (column, dummy) in enumerate(sources) if dummy is None}
    codes = sorted({code for place, x in whole.items() if place not in file.categories for code in codes_in(x)})
    sparse = any(_learnt_blanks(file.trees, place, *source) for place, source in enumerate(sources))
    stated = [NONE if file.missing is None or math.isnan(file.missing) else cell_text(file.missing)]
    options = tuple(dict.fromkeys([*stated, NONE, *map(cell_text, codes), "0"]))
    is_usual = file.missing is not None or not (codes or sparse)
    doubt = Doubt("missing", say("own.ask_missing"), options if is_usual or sparse else options[:-1], is_usual)
    try:
        return math.nan if (answer := reading.answer(doubt)) == NONE else float(answer)
    except ValueError:
        raise FairDeskError(say("own.no_such_answer", answer=answer, key=doubt.key, options=options)) from None


def _learnt_blanks(trees: list[Tree], place: int, column: Column, dummy: str | None) -> bool:
    """Whether the trees know blanks of a feature that has zeros, and no blank."""
    splits = [each for tree in trees for each in tree.splits if each.input == place and not each.is_categorical]
    if dummy is not None or truths_of(column) or set(column.keys[:3]) == {"0", "1"}:
        return (dummy is not None or not column.is_empty().any()) and any(not 0 <= x.threshold < 1 for x in splits)
    has_zeros = column.numbers is not None and (column.numbers == 0).any() and not np.isnan(column.numbers).any()
    return bool(has_zeros) and len({each.missing_goes_left for each in splits}) > 1


def _placed(file: TreeFile, sources: list[Source], reading: Reading) -> dict[int, list[Cell]]:
    """The features of LightGBM's lists of categories, which it keeps in order, with no name.

    An ordered category is read as a number, so they need not be the categorical features. The placings that leave the
    fewest of the loan file's cells outside what the model was trained on are the likely ones.
    """
    placings: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for categories in file.unplaced:
        longer = []
        for place, (column, dummy) in enumerate(sources):
            if dummy is None and (change := _misfit(column, categories, file.ranges[place])) is not None:
                earlier = (each for each in placings if not each[1] or each[1][-1] < place)
                change -= AS_LIKELY / 100 * (place in file.categories)
                longer += sorted((misfit + change, (*places, place)) for misfit, places in earlier)[:MOST_PLACINGS]
        placings = sorted(longer)
    if not placings:
        raise FairDeskError(say("own.unnamed_categories"))
    likely = [places for misfit, places in placings[:MOST_PLACINGS] if misfit <= placings[0][0] + AS_LIKELY]
    named = {", ".join(sources[place][0].name for place in places): places for places in likely}
    doubt = Doubt("categories", say("own.ask_categories"), tuple(named))
    return dict(
        zip(named.get(reading.answer(doubt), likely[0]) if likely[1:] else likely[0], file.unplaced, strict=True)
    )


def _misfit(column: Column, categories: list[Cell], trained: tuple[float, float] | None) -> float | None:
    """The share of cells that are strangers with this list, less that without. None if its codes cannot be these."""
    if trained and (trained[0] < -1 or trained[1] >= len(categories) or trained[1] % 1):
        return None
    filled, (low, high) = ~column.is_empty(), trained or (-math.inf, math.inf)
    as_numbers = np.full(len(column), bool(truths_of(column)))
    if column.numbers is not None:
        as_numbers = (column.numbers >= low) & (column.numbers <= high)
    return float((as_numbers.sum() - column.is_among(categories).sum()) / max(filled.sum(), 1))
