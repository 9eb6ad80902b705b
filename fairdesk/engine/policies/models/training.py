"""One LightGBM fit, from plain rows and a plain spec to the model's text.

Every call into LightGBM asks for one thread, and fits run in parallel instead. Its thread count is one setting for
the whole process, which two calls at once must not disagree on.
"""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import lightgbm as lgb
import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.base import Check
from fairdesk.engine.policies.models.inputs import Matrix
from fairdesk.engine.reading.table import Codes, Floats

PATIENCE = 20
ROUNDS_WITHOUT_TUNE_ROWS = 100
# On many rows the tune loss falls slowly for thousands of trees. Fewer, longer steps keep the time linear.
MANY_ROWS, ROUNDS_ON_MANY_ROWS, RATE_ON_MANY_ROWS = 200_000, 200, 0.16
_REPEATABLE = {"num_threads": 1, "deterministic": True, "force_row_wise": True, "verbose": -1}
_binned = threading.local()


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Examples to learn from. `places` are their rows in the portfolio, and the trees add to any `start`."""

    matrix: Matrix
    label: Floats
    weight: Floats
    places: Codes | None = None
    start: Floats | None = None

    @cached_property
    def digest(self) -> str:
        return digest_of(self.matrix, self.label, self.weight, *([] if self.start is None else [self.start]))


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The rows of one training job.

    `tune` serves early stopping. `side` is +1 in the worse-off group and −1 in the better-off, for the sweep.
    """

    fit: TrainingSet
    tune: TrainingSet | None
    categorical: tuple[int, ...]
    side: NDArray[np.int8] | None = None

    @property
    def binned_digest(self) -> str:
        """A digest of all that LightGBM's bins depend on."""
        return f"{self.fit.digest} {self.tune and self.tune.digest} {self.categorical}"

    @cached_property
    def digest(self) -> str:
        return self.binned_digest if self.side is None else f"{self.binned_digest} {digest_of(self.side)}"


@dataclass(frozen=True)
class ModelSpec:
    """The settings of one training job.

    `article` is the cost-sensitive objective, which runs all its rounds; the others stop early on the tune rows.
    `settings` are LightGBM's own, on top of the defaults in `fit`.
    """

    objective: Literal["binary", "multiclass", "regression", "article"] = "binary"
    rounds: int = 2000
    seed: int = 0
    classes: int = 1
    cost: float = 1.0
    factor: float = 1.0
    settings: dict[str, float] = field(default_factory=dict)


def digest_of(*arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def fit(rows: TrainingRows, spec: ModelSpec, check: Check = lambda: None) -> str:
    """`check` is called after each tree, and raises to cancel."""
    leaf = min(100, max(5, len(rows.fit.label) // 50))
    settings: dict[str, Any] = {"learning_rate": 0.08, "num_leaves": 16, "min_data_in_leaf": leaf, "seed": spec.seed}
    rounds = spec.rounds
    if len(rows.fit.label) > MANY_ROWS and rounds > ROUNDS_ON_MANY_ROWS:
        rounds, settings["learning_rate"] = ROUNDS_ON_MANY_ROWS, RATE_ON_MANY_ROWS
    settings |= {**spec.settings, **_REPEATABLE, "objective": spec.objective, "num_class": spec.classes}
    training, tuning = _datasets(rows)
    callbacks: list[Callable[..., None]] = [lambda _: check()]
    if spec.objective == "article":
        settings |= {"objective": article_objective(rows, spec.cost, spec.factor), "metric": "none"}
        tuning = []
    elif tuning:
        callbacks.append(lgb.early_stopping(PATIENCE, verbose=False))
    else:
        rounds = min(rounds, ROUNDS_WITHOUT_TUNE_ROWS)
    model = lgb.train(settings, training, rounds, tuning, callbacks=callbacks, keep_training_booster=True)
    return model.model_to_string()


def article_objective(rows: TrainingRows, cost: float, factor: float) -> Callable[[Floats, Any], tuple[Any, Any]]:
    """Log-loss in which a wrong decision weighs `cost` if it approves a bad loan, 1/`cost` if it refuses a good one.

    The latter is multiplied by `factor` in the worse-off group and divided by it in the better-off (Hureaux).
    """
    good = rows.fit.label > 0
    adjustment = 1.0 if rows.side is None else factor ** rows.side.astype(float)
    if_refused = (rows.fit.weight * np.where(good, adjustment / cost, 1.0)).astype(np.float32)
    if_approved = (rows.fit.weight * np.where(good, 1.0, cost)).astype(np.float32)
    label = good.astype(np.float32)
    chance, weight, gradient, hessian = np.empty((4, len(good)), np.float32)
    approved = np.empty(len(good), bool)

    def objective(margin: Floats, _: Any) -> tuple[Any, Any]:
        np.greater(margin, 0, out=approved)
        np.multiply(if_approved, approved, out=weight)
        np.logical_not(approved, out=approved)
        np.add(weight, np.multiply(if_refused, approved, out=gradient), out=weight)
        # The logistic function by way of tanh, which cannot overflow.
        np.tanh(np.multiply(margin, 0.5, out=chance, casting="same_kind"), out=chance)
        np.multiply(np.add(chance, 1, out=chance), 0.5, out=chance)
        np.multiply(np.subtract(chance, label, out=gradient), weight, out=gradient)
        np.multiply(np.multiply(np.subtract(1, chance, out=hessian), chance, out=hessian), weight, out=hessian)
        return gradient, hessian

    return objective


def _datasets(rows: TrainingRows) -> tuple[lgb.Dataset, list[lgb.Dataset]]:
    """The rows, binned once for each thread: a Dataset cannot serve two fits at a time.

    The bins go when the rows do, so that a cluster's worker keeps nothing of the applicants after a run.
    """
    kept = dict(getattr(_binned, "kept", {}).values())
    if rows.binned_digest not in kept:
        binning = {**_REPEATABLE, "feature_pre_filter": False, "data_random_seed": 0}

        def dataset(examples: TrainingSet, reference: lgb.Dataset | None) -> lgb.Dataset:
            weight = None if (examples.weight == 1).all() else examples.weight
            given: dict[str, Any] = {"init_score": examples.start, "categorical_feature": list(rows.categorical)}
            return lgb.Dataset(examples.matrix, examples.label, reference, weight, params=binning, **given).construct()

        training = dataset(rows.fit, None)
        kept = {rows.binned_digest: (training, [dataset(rows.tune, training)] if rows.tune else [])}
    datasets: tuple[lgb.Dataset, list[lgb.Dataset]] = kept[rows.binned_digest]
    _binned.kept = WeakKeyDictionary({rows.fit: (rows.binned_digest, datasets)})
    return datasets
