"""A LightGBM model, whose contributions are TreeSHAP's (Lundberg et al. 2020)."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

import lightgbm as lgb
import numpy as np

from fairdesk.engine.base import CORES, Check
from fairdesk.engine.policies.models.inputs import Input, Matrix
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.quick_scorer import quick_scorer
from fairdesk.engine.policies.models.trees import KNOWS_NAN, Tree, read_trees, trees_text
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.reading.table import Floats, Table

ROWS_FOR_QUICK_SCORER = 5000


class TreeModel(Model):
    kind = "lightgbm"

    def score(self, matrix: Matrix, check: Check) -> Floats:
        booster = _booster(self.text)
        quick = len(matrix) >= ROWS_FOR_QUICK_SCORER and booster.num_feature() == len(self.inputs)
        if quick and (scorer := _scorer(self.text)):
            return _in_batches(scorer.margins, matrix, 8000, check)
        return _in_batches(partial(booster.predict, raw_score=True, num_threads=1), matrix, 8000, check)

    def contributions(self, matrix: Matrix, check: Check) -> Floats:
        return _in_batches(partial(_booster(self.text).predict, pred_contrib=True, num_threads=1), matrix, 250, check)

    def trees(self) -> tuple[Tree, ...]:
        return tuple(tree.over_doubles() for tree in read_trees(self.text))

    def training_ranges(self) -> dict[str, UsualValues]:
        splits = [each for tree in read_trees(self.text) for each in tree.splits]
        unlearnt = {each.input for each in splits} - {each.input for each in splits if each.flags & KNOWS_NAN}
        ranges = re.findall(r"\nfeature_infos=(.*)", self.text)[0].split()
        found = dict.fromkeys(self.names, UsualValues())
        for place, (name, ends) in enumerate(zip(self.names, ranges, strict=True)):
            if ends.startswith("["):
                low, high = map(float, ends.strip("[]").split(":"))
                found[name] = UsualValues(low, high, blank_learnt=place not in unlearnt)
        return found


class ImportedTrees(TreeModel):
    """The lender's own LightGBM or XGBoost model. It reads numbers and blanks as it does in its own library."""

    kind = "imported_trees"
    is_trained_here = False

    @classmethod
    def of(cls, inputs: tuple[Input, ...], trees: Sequence[Tree], missing: float) -> "ImportedTrees":
        """`missing` is the number that stands for a blank, or NaN. LightGBM passes over the line that keeps it."""
        return cls(inputs, trees_text(trees, len(inputs)) + ("" if np.isnan(missing) else f"\nmissing={missing!r}\n"))

    @property
    def missing(self) -> float | None:
        last = self.text[-60:].splitlines()[-1]
        return float(last.removeprefix("missing=")) if last.startswith("missing=") else None

    def encode(self, table: Table) -> Matrix:
        matrix = np.column_stack([each.encode(table) for each in self.inputs])
        if self.missing is not None:
            matrix[(matrix == self.missing) & [each.type == "number" for each in self.inputs]] = np.nan
        return matrix

    def trees(self) -> tuple[Tree, ...]:
        return read_trees(self.text)

    def training_ranges(self) -> dict[str, UsualValues]:
        return {}


def _in_batches(predict: Callable[[Matrix], Any], matrix: Matrix, size: int, check: Check) -> Floats:
    def batch(rows: Matrix) -> Floats:
        check()
        return np.asarray(predict(rows))

    with ThreadPoolExecutor(CORES) as pool:
        return np.concatenate(list(pool.map(batch, np.array_split(matrix, len(matrix) // size + 1))))


_scorer = lru_cache(maxsize=4)(quick_scorer)
_booster = lru_cache(maxsize=16)(lambda text: lgb.Booster(model_str=text))
