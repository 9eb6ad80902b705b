"""LightGBM's and XGBoost's model files, as trees whose sum is the log-odds of what they predict."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.trees import CATEGORICAL, DEFAULT_LEFT, KNOWS_NAN, Tree, TreeSplit, read_trees
from fairdesk.engine.study.cells import Cell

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
    lefts, rights, conditions = (
        stored["left_children"],
        stored["right_children"],
        np.array(stored["split_conditions"], np.float32),
    )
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
            found.append(
                TreeSplit(column, below, KNOWS_NAN | DEFAULT_LEFT * bool(stored["default_left"][node]), left, right)
            )
        elif stored["default_left"][node]:
            found.append(TreeSplit(column, 0, CATEGORICAL, right, left, tuple(listed[node])))
        else:
            others = tuple(code for code in range(len(categories[column])) if code not in listed[node])
            found.append(TreeSplit(column, 0, CATEGORICAL, left, right, others))
    sizes = tuple(
        round(ROWS_IN_A_TREE * stored["sum_hessian"][node] / (stored["sum_hessian"][0] or 1)) for node in leaves
    )
    return Tree(tuple(found), tuple(conditions[leaves].tolist()), sizes).over_doubles()
