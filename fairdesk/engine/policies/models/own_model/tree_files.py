"""LightGBM's and XGBoost's model files, as trees on the loan file's columns whose sum is the log-odds."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.own_model.columns import BLANK_DUMMIES, sources_of, truths_of
from fairdesk.engine.policies.models.own_model.doubts import NONE, Doubt, Reading, codes_in
from fairdesk.engine.policies.models.tree_model import ImportedTrees
from fairdesk.engine.policies.models.trees import CATEGORICAL, DEFAULT_LEFT, KNOWS_NAN, Tree, TreeSplit, read_trees
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import Cell, cell_key, cell_text

ROWS_IN_A_TREE = 100_000_000
"""XGBoost weighs its leaves by fractions, and LightGBM by whole rows."""


class TreeFile(NamedTuple):
    """The trees in a lender's file, and what it says of its features.

    `categories` has, for a feature that is known to be coded, its categories in the order of their codes. `unplaced`
    are such lists whose features the file does not name, and `ranges` the least and greatest value in training.
    `best` is the number of trees up to an early stop, and `stops_there` whether the library is known to stop there.
    `missing` is the number that stands for a blank, NaN if none does, and None if the file does not say.
    """

    names: list[str]
    trees: list[Tree]
    categories: dict[int, list[Cell]]
    unplaced: Sequence[list[Cell]] = ()
    ranges: Sequence[tuple[float, float] | None] = ()
    best: int | None = None
    stops_there: bool = False
    missing: float | None = math.nan


def read_lightgbm(text: str) -> TreeFile:
    head = dict(re.findall(r"^(\w+)=(.*)$", text.partition("\nTree=")[0], re.MULTILINE))
    objective, *settings = head.get("objective", "custom").split()
    _check_kind(int(head["num_class"]), objective, ("binary", "cross_entropy"))
    if kind := re.search(r"\n(is_linear)=1|\n(average_output)", text):
        raise FairDeskError(say("own.unsupported", kind=kind[1] or kind[2]))
    slope = next((float(each.partition(":")[2]) for each in settings if each.startswith("sigmoid:")), 1.0)
    trees = [replace(tree, leaves=tuple(slope * leaf for leaf in tree.leaves)) for tree in read_trees(text)]
    if not trees or len(head.get("tree_sizes", "").split() or trees) != len(trees):
        raise ValueError("trees are missing")
    names, infos = head["feature_names"].split(" "), head["feature_infos"].split(" ")
    ends = [[float(x) for x in each.strip("[]").split(":")] if each != "none" else [] for each in infos]
    # Unless pandas lists its categories, a categorical feature holds the codes themselves.
    coded: dict[int, list[Cell]] = {
        place: list(range(int(max(ends[place])) + 1)) for place, x in enumerate(infos) if ends[place] and x[0] != "["
    }
    listed = json.loads("".join(re.findall(r"\npandas_categorical:(.*)", text)) or "null") or []
    ranges = [(min(own), max(own)) if own else None for _, own in zip(names, ends, strict=True)]
    return TreeFile(names, trees, coded, listed, ranges)


def read_xgboost(text: str) -> TreeFile:
    if "learner" not in (stored := json.loads(text)):
        raise FairDeskError(say("own.other_json"))
    learner = stored["learner"]
    settings, booster, notes = learner["learner_model_param"], learner["gradient_booster"], learner["attributes"]
    classes = max(int(settings["num_class"]), int(settings.get("num_target", 1)))
    _check_kind(classes, learner["objective"]["name"], ("binary:logistic", "reg:logistic"))
    if booster["name"] not in ("gbtree", "dart"):
        raise FairDeskError(say("own.unsupported", kind=booster["name"]))
    model, start = booster.get("gbtree", booster)["model"], float(np.float32(settings["base_score"].strip("[]")))
    names = learner.get("feature_names") or [f"f{place}" for place in range(int(settings["num_feature"]))]
    kinds = learner.get("feature_types") or [""] * len(names)
    categories = {place: _categories(model, place) for place, kind in enumerate(kinds) if kind == "c"}
    # DART weighs each tree. Where it keeps the weights, and what it calls itself, differ from version to version.
    weights = booster.get("weight_drop") or model.get("weight_drop") or [1.0] * len(model["trees"])
    trees = [Tree((), (math.log(start / (1 - start)),), (1,))]
    for each, weight in zip(model["trees"], weights, strict=True):
        tree = _tree(each, categories)
        trees.append(replace(tree, leaves=tuple(weight * leaf for leaf in tree.leaves)))
    per_round = int(model["gbtree_model_param"].get("num_parallel_tree", 1))
    best = 1 + (int(notes["best_iteration"]) + 1) * per_round if "best_iteration" in notes else None
    wrapper = json.loads(notes.get("scikit_learn", "{}"))
    missing = float(math.nan if wrapper["missing"] is None else wrapper["missing"]) if "missing" in wrapper else None
    return TreeFile(names, trees, categories, best=best, stops_there="scikit_learn" in notes, missing=missing)


def _check_kind(classes: int, objective: str, known: tuple[str, ...]) -> None:
    if classes > 1:
        raise FairDeskError(say("own.multiclass", classes=classes))
    if objective not in known:
        raise FairDeskError(say("own.objective", objective=objective, known=known))


def _categories(model: dict[str, Any], place: int) -> list[Cell]:
    """Their names are stored from XGBoost 3.1 on, and are cut short unless they are plain ASCII."""
    stored = (model.get("cats", {}).get("enc") or [{}] * (place + 1))[place]
    if not stored.get("values") or (stored.get("offsets") and min(stored["values"]) < 0):
        raise FairDeskError(say("own.unnamed_categories"))
    if "offsets" not in stored:
        return list(stored["values"])
    return [bytes(stored["values"][start:end]).decode() for start, end in pairwise(stored["offsets"])]


def _tree(stored: dict[str, Any], categories: dict[int, list[Cell]]) -> Tree:
    """XGBoost sends a row left below the threshold, in single precision, and right if it is among the categories."""
    lefts = stored["left_children"]
    rights = stored["right_children"]
    conditions = np.array(stored["split_conditions"], np.float32)
    spans = zip(*(stored.get(f"categories_{key}", ()) for key in ("nodes", "segments", "sizes")), strict=True)
    listed = {node: stored["categories"][start : start + size] for node, start, size in spans}
    nodes = [0]
    for node in nodes:
        nodes += [lefts[node], rights[node]] if lefts[node] >= 0 and len(nodes) < len(lefts) else []
    inner, leaves = ([node for node in nodes if (lefts[node] >= 0) == splits] for splits in (True, False))
    places = {node: place for place, node in enumerate(inner)} | {node: ~place for place, node in enumerate(leaves)}
    found = []
    for node in inner:
        column, left, right = stored["split_indices"][node], places[lefts[node]], places[rights[node]]
        if node not in listed:
            below = float(np.nextafter(conditions[node], np.float32(-np.inf)))
            flags = KNOWS_NAN | DEFAULT_LEFT * bool(stored["default_left"][node])
            found.append(TreeSplit(column, below, flags, left, right))
        elif stored["default_left"][node]:
            found.append(TreeSplit(column, 0, CATEGORICAL, right, left, tuple(listed[node])))
        else:
            others = tuple(code for code in range(len(categories[column])) if code not in listed[node])
            found.append(TreeSplit(column, 0, CATEGORICAL, left, right, others))
    weights = stored["sum_hessian"]
    sizes = tuple(round(ROWS_IN_A_TREE * weights[node] / (weights[0] or 1)) for node in leaves)
    return Tree(tuple(found), tuple(conditions[leaves].tolist()), sizes).over_doubles()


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
        elif set(keys) == {"false", "true"}:
            coding = {"0": coding["false"], "1": coding["true"]}
        elif column.keys and (column.type != "number" or any(map(str.isalpha, "".join(keys)))):
            raise FairDeskError(say("own.needs_numbers", column=column.name, example=column.cells.categories[0]))
    return coding | {None: math.nan} if coding else None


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
    has_zeros = (column.floats == 0).any() and not np.isnan(column.floats).any()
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
    chosen = named.get(reading.answer(doubt), likely[0]) if likely[1:] else likely[0]
    return dict(zip(chosen, file.unplaced, strict=True))


def _misfit(column: Column, categories: list[Cell], trained: tuple[float, float] | None) -> float | None:
    """The share of cells that are strangers with this list, less that without. None if its codes cannot be these."""
    if trained and (trained[0] < -1 or trained[1] >= len(categories) or trained[1] % 1):
        return None
    filled, (low, high) = ~column.is_empty(), trained or (-math.inf, math.inf)
    as_numbers = (column.floats >= low) & (column.floats <= high) | bool(truths_of(column))
    return float((as_numbers.sum() - column.is_among(categories).sum()) / max(filled.sum(), 1))
