"""Predicts a value from the controls, out of fold: a regression on splines, and then boosted trees from that start."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from fairdesk.engine.base import CORES, Check
from fairdesk.engine.portfolio.split import Hashes
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.features import FEW_LEVELS, RANKS, Encoded, Feature, Levels, selected
from fairdesk.engine.stats.folds import first_folds, scrambled, share_in
from fairdesk.engine.stats.ridge import Ridge, RidgeProblem, loss

if TYPE_CHECKING:
    import lightgbm

FOLDS, FOLDS_OF_MANY = 5, 2
SMALL_FILE, SPLITS_OF_SMALL_FILE = 2_000, 3
MANY_LINES, MOST_LINES = 50_000, 100_000
"""Past the first, half of the lines are enough to learn from. Past the second, a sample of them is."""
ROUNDS_AT_ONCE, MOST_ROUNDS = 10, 150
FEWEST_IN_LEAF, FEWEST_TO_LEARN = 20, 30
ROWS_AT_ONCE, FEWEST_FOR_THREADS = 50_000, 3_000
_TREES = {
    "num_leaves": 8,
    "learning_rate": 0.15,
    "lambda_l2": 1.0,
    # A line may stand for many applicants, so a leaf's size is judged by its weight alone.
    "min_data_in_leaf": 0,
    "min_data_in_bin": 1,
    "max_cat_to_onehot": FEW_LEVELS + 2,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "metric": "none",
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True, eq=False)
class Lines:
    """Rows as the fits read them."""

    encoded: Encoded
    keys: Hashes
    weight: Floats

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Codes) -> "Lines":
        return Lines(self.encoded.take(rows, axis=1), self.keys[rows], self.weight[rows])

    def of_features(self, places: Sequence[int]) -> "Lines":
        return Lines(self.encoded[list(places)], self.keys, self.weight)


@dataclass(frozen=True, eq=False)
class FoldModel:
    ridge: Ridge
    trees: "lightgbm.Booster | None" = None
    rounds: int = 0

    def margins(self, encoded: Encoded) -> Floats:
        """The trees are slow, and with few controls most rows are alike, so each different row is predicted once."""
        places, rows, _ = _different(encoded, np.zeros(encoded.shape[1], np.uint64))
        margins = self.ridge.margins(encoded := encoded.take(rows, axis=1))
        if self.trees:
            margins += _from_trees(self.trees, _for_trees(encoded), 0, self.rounds)
        return margins[places]


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A model that is fitted out of fold.

    For each split, a model for each fold that saw none of it. With no model, every prediction is the `mean`.
    The models read the features whose places are `used`.
    """

    splits: int
    binary: bool
    mean: float
    scale: float = 1.0
    models: tuple[list[FoldModel], ...] = ()
    used: tuple[int, ...] = ()

    def predict(self, lines: Lines, check: Check) -> Floats:
        """A line for each split. The rows may be those that were fitted, or others."""
        if not self.models:
            return np.full((self.splits, len(lines)), self.mean)
        predicted = np.zeros((self.splits, len(lines)))

        def fill(start: int) -> None:
            part = lines.take(np.arange(start, min(start + ROWS_AT_ONCE, len(lines)))).of_features(self.used)
            for split, models in enumerate(self.models):
                first = first_folds(part.keys, split, len(models))
                for fold, model in enumerate(models):
                    check()
                    rows = np.flatnonzero(share := share_in(fold, first, part.weight, len(models)))
                    margins = model.margins(part.encoded.take(rows, axis=1))
                    values = expit(margins) if self.binary else self.mean + self.scale * margins
                    predicted[split, start + rows] += share[rows] * values

        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(fill, range(0, len(lines), ROWS_AT_ONCE)))
        return predicted


def splits_for(weight: Floats) -> int:
    """How many times these applicants are dealt into folds."""
    return SPLITS_OF_SMALL_FILE if weight.sum() < SMALL_FILE else 1


def cross_fit(
    features: list[Feature],
    lines: Lines,
    values: Floats,
    binary: bool,
    splits: int,
    check: Check,
    kept: Sequence[int] = (),
) -> tuple[CrossFit, Floats]:
    """The fit, and its predictions for these rows. Of many features it reads the `kept`, and those that bear on it.

    Rows that nothing tells apart become one line, so a file gives the same fit as its summary with weights.
    """
    mean = float(np.average(values, weights=lines.weight)) if len(lines) else 0.0
    if not features or lines.weight.sum() < FEWEST_TO_LEARN or values.min() == values.max():
        fit = CrossFit(splits, binary, mean)
        return fit, fit.predict(lines, check)
    places, rows, content = _different(lines.encoded, lines.keys + pd.util.hash_array(values + 0.0))
    lines = Lines(lines.encoded.take(rows, axis=1), lines.keys[rows], np.bincount(places, lines.weight).astype(float))
    values = values[rows]
    check()
    rows, weight = _drawn(scrambled(content, 0), values > 0.5 if binary else np.zeros(len(values), bool))
    scale = 1.0 if binary else float(np.sqrt(np.average((values - mean) ** 2, weights=lines.weight)))
    learnt = values[rows] if binary else (values[rows] - mean) / scale
    folds = FOLDS if len(lines) <= MANY_LINES else FOLDS_OF_MANY
    drawn, fit = lines.take(rows), CrossFit(splits, binary, mean)
    if used := selected(features, drawn.encoded, learnt, drawn.weight * weight, kept):
        learner = _Learner([features[x] for x in used], drawn.of_features(used), learnt, weight, binary, check)
        # The splits of a small file share the cores, as the folds of a large one do.
        with ThreadPoolExecutor(splits) as pool:
            models = tuple(pool.map(partial(learner.models, folds=folds), range(splits)))
        fit = CrossFit(splits, binary, mean, scale, models, tuple(used))
    return fit, fit.predict(lines, check)[:, places]


def _different(encoded: Encoded, content: Hashes) -> tuple[Codes, Codes, Hashes]:
    """Each row's place among those that differ in their codes or `content`; and one row, and a hash, of each."""
    for codes in encoded:
        content = content * np.uint64(1_000_003) + codes
    places, content = pd.factorize(content)
    rows = np.empty(len(content), np.intp)
    rows[places] = np.arange(len(places))
    return places, rows, content


def _drawn(draws: Hashes, classes: NDArray[np.bool_]) -> tuple[Codes, Floats]:
    """The lines to learn from, in the order of the draw, and how many each stands for. A rare class is kept whole."""
    rare, common = sorted((np.flatnonzero(classes), np.flatnonzero(~classes)), key=len)
    parts, stand_for = [], []
    for rows, most in ((rare, MOST_LINES // 2), (common, MOST_LINES - min(len(rare), MOST_LINES // 2))):
        if len(rows):
            kept = rows if len(rows) <= most else rows[np.argpartition(draws[rows], most)[:most]]
            parts.append(kept)
            stand_for.append(np.full(len(kept), len(rows) / len(kept)))
    rows, weight = np.concatenate(parts), np.concatenate(stand_for)
    order = np.argsort(draws[rows])
    return rows[order], weight[order] / weight.min()


class _Learner:
    def __init__(
        self, features: list[Feature], lines: Lines, values: Floats, stand_for: Floats, binary: bool, check: Check
    ) -> None:
        self.lines, self.values, self.binary, self.check = lines, values, binary, check
        self.weight = lines.weight * stand_for
        self.categories = [place for place, each in enumerate(features) if isinstance(each, Levels)]
        self.inputs = _for_trees(lines.encoded)
        self.regression = RidgeProblem(features, lines.encoded, values, binary)
        self.start = self.regression.solve(self.weight, check) if binary else None

    def models(self, split: int, folds: int) -> list[FoldModel]:
        """Trees are added while they predict the held-out rows better. More would add noise, and shrink a gap."""
        first = first_folds(self.lines.keys, split, folds)
        shares = [share_in(fold, first, self.lines.weight, folds) for fold in range(folds)]
        with ThreadPoolExecutor(CORES, initializer=_quieten) as pool:
            each = pool.map if len(self.lines) >= FEWEST_FOR_THREADS else map
            fits = list(each(partial(_Fold, self), shares))
            rounds, lowest = 0, sum(fit.loss() for fit in fits)
            while rounds < MOST_ROUNDS and (reached := sum(each(_Fold.boost, fits))) < lowest:
                rounds, lowest = rounds + ROUNDS_AT_ONCE, reached
        return [fit.model(rounds) for fit in fits]


class _Fold:
    """The model that leaves out `share` of each line, as it grows."""

    def __init__(self, learner: _Learner, share: Floats) -> None:
        import lightgbm

        self.learner, self.trees = learner, None
        weight, held = learner.weight * (1 - share), np.flatnonzero(share)
        self.ridge = learner.regression.fitted(learner.regression.solve(weight, learner.check, learner.start))
        margins = self.ridge.margins(learner.lines.encoded)
        self.inputs, self.margins = learner.inputs[held], margins[held]
        self.values, self.weight = learner.values[held], (learner.weight * share)[held]
        if len(rows := np.flatnonzero(weight)) < 2:
            return
        weight, margins = weight[rows], margins[rows]
        curvature = np.average(expit(margins) * expit(-margins), weights=weight) if learner.binary else 1.0
        settings = _TREES | {
            "objective": "cross_entropy" if learner.binary else "l2",
            "min_sum_hessian_in_leaf": max(FEWEST_IN_LEAF * float(curvature), 1e-3),
        }
        given: dict[str, Any] = {"weight": weight, "init_score": margins, "categorical_feature": learner.categories}
        data = lightgbm.Dataset(learner.inputs[rows], learner.values[rows], params=settings, **given)
        self.trees = lightgbm.Booster(settings, data)

    def loss(self) -> float:
        return loss(self.margins, self.values, self.weight, self.learner.binary)

    def boost(self) -> float:
        if self.trees:
            done = self.trees.current_iteration()
            for _ in range(ROUNDS_AT_ONCE):
                self.learner.check()
                self.trees.update()
            if self.trees.current_iteration() > done:
                self.margins = self.margins + _from_trees(self.trees, self.inputs, done, ROUNDS_AT_ONCE)
        return self.loss()

    def model(self, rounds: int) -> FoldModel:
        if not self.trees or not rounds:
            return FoldModel(self.ridge)
        # Read back from its text, the model lets go of its rows.
        trees = self.trees.model_from_string(self.trees.model_to_string(rounds))
        return FoldModel(self.ridge, trees.free_dataset(), rounds)


def _quieten() -> None:
    """LightGBM's verbosity is set for each thread, and a fold may be boosted in another than the one that began it."""
    import lightgbm

    lightgbm.Dataset(np.zeros((1, 1)), params={"verbose": -1, "num_threads": 1}).construct()


def _for_trees(encoded: Encoded) -> NDArray[np.float32]:
    """The rarest levels of a large category are one to the trees. The regression tells them apart."""
    return np.ascontiguousarray(np.minimum(encoded, RANKS + 1).T, np.float32)


def _from_trees(trees: "lightgbm.Booster", inputs: NDArray[np.float32], start: int, rounds: int) -> Floats:
    if not len(inputs):
        return np.empty(0)
    return np.asarray(trees.predict(inputs, start, rounds, raw_score=True, num_threads=1))
