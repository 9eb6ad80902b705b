"""LightGBM's and XGBoost's model files, as trees whose sum is the log-odds of what they predict."""

import json
import math
import re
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
    """The trees in a lender's file.

    Each input has its categories in the order of their codes, or None if it is a number.
    """

    names: list[str]
    categories: list[list[Cell] | None]
    trees: list[Tree]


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
    names, ranges = head["feature_names"].split(" "), head["feature_infos"].split(" ")
    stated = re.findall(r"\d+", "".join(re.findall(r"\n\[categorical_feature: (.*)\]", text)))
    places = sorted({*map(int, stated), *(at for at, own in enumerate(ranges) if own != "none" and own[0] != "[")})
    # From pandas, the categories are listed. Otherwise the file's column holds the codes themselves.
    listed = json.loads("".join(re.findall(r"\npandas_categorical:(.*)", text)) or "null") or [
        list(range(max(map(int, ranges[place].replace("none", "0").split(":"))) + 1)) for place in places
    ]
    if len(listed) != len(places):
        raise FairDeskError(say("own.unnamed_categories"))
    categories = dict(zip(places, listed, strict=True))
    return TreeFile(names, [categories.get(place) for place in range(len(names))], trees)


def read_xgboost(text: str) -> TreeFile:
    if "learner" not in (stored := json.loads(text)):
        raise FairDeskError(say("own.other_json"))
    learner = stored["learner"]
    settings, booster, notes = learner["learner_model_param"], learner["gradient_booster"], learner["attributes"]
    classes = max(int(settings["num_class"]), int(settings.get("num_target", 1)))
    _check_kind(classes, learner["objective"]["name"], ("binary:logistic", "reg:logistic"))
    if booster["name"] != "gbtree":
        raise FairDeskError(say("own.unsupported", kind=booster["name"]))
    model, start = booster["model"], float(np.float32(settings["base_score"].strip("[]")))
    names = learner.get("feature_names") or [f"f{place}" for place in range(int(settings["num_feature"]))]
    kept = model["trees"]
    if "scikit_learn" in notes and "best_iteration" in notes:
        # XGBClassifier predicts with the trees up to its early stop, and saves the later ones too.
        kept = kept[: (int(notes["best_iteration"]) + 1) * int(model["gbtree_model_param"].get("num_parallel_tree", 1))]
    kinds = learner.get("feature_types") or [""] * len(names)
    categories = [_categories(model, place) if kind == "c" else None for place, kind in enumerate(kinds)]
    base = Tree((), (math.log(start / (1 - start)),), (1,))
    return TreeFile(names, categories, [base, *(_tree(each, categories) for each in kept)])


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


def _tree(stored: dict[str, Any], categories: list[list[Cell] | None]) -> Tree:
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
            others = tuple(code for code in range(len(categories[column] or ())) if code not in listed[node])
            found.append(TreeSplit(column, 0, CATEGORICAL, left, right, others))
    sizes = tuple(
        round(ROWS_IN_A_TREE * stored["sum_hessian"][node] / (stored["sum_hessian"][0] or 1)) for node in leaves
    )
    return Tree(tuple(found), tuple(conditions[leaves].tolist()), sizes).over_doubles()
