"""A trained model, and the applicants that it is asked about."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from threading import Lock

import lightgbm as lgb
import numpy as np

from fairdesk.engine.data.table import Floats, Table
from fairdesk.engine.models.inputs import Input, Matrix, encode
from fairdesk.engine.models.quick_scorer import quick_scorer
from fairdesk.engine.models.training import digest_of

CORES = os.cpu_count() or 1
MATRICES_KEPT = 2
ROWS_FOR_QUICK_SCORER = 5000


@dataclass(frozen=True)
class Model:
    inputs: tuple[Input, ...]
    text: str = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)


class Predictions:
    """The latest predictions, up to a size in bytes, so that a changed limit or loss predicts nothing again."""

    def __init__(self, room: int = 80 << 20) -> None:
        self._room = room
        self._kept: dict[tuple[str, str, bool], Floats] = {}
        self._lock = Lock()

    def get(self, key: tuple[str, str, bool], predict: Callable[[], Floats]) -> Floats:
        with self._lock:
            found = self._kept.pop(key, None)
        if found is None:
            found = predict()
            found.flags.writeable = False
        with self._lock:
            self._kept[key] = found
            while len(self._kept) > 4 and sum(each.nbytes for each in self._kept.values()) > self._room:
                del self._kept[next(iter(self._kept))]
        return found


class Applicants:
    """Rows to be decided. It knows no outcome, and remembers what the models said of them."""

    def __init__(
        self, table: Table, predictions: Predictions | None = None, check: Callable[[], None] = lambda: None
    ) -> None:
        self.table = table
        self._predictions = predictions or Predictions()
        self._check = check
        self._matrices: dict[tuple[Input, ...], tuple[Matrix, str]] = {}

    def __len__(self) -> int:
        return self.table.rows

    def margins(self, model: Model) -> Floats:
        """The model's raw output: log-odds, with a column for each class where there are several."""
        return self._predict(model, contributions=False)

    def contributions(self, model: Model) -> Floats:
        """Each input's part in the margin (TreeSHAP), then the mean margin; class by class if there are several."""
        return self._predict(model, contributions=True)

    def _predict(self, model: Model, contributions: bool) -> Floats:
        if (encoded := self._matrices.get(model.inputs)) is None:
            matrix = encode(model.inputs, self.table)
            encoded = matrix, digest_of(matrix)
            self._matrices = dict([*self._matrices.items(), (model.inputs, encoded)][-MATRICES_KEPT:])
        matrix, digest = encoded

        def predict() -> Floats:
            booster = _booster(model.text)
            worth_it = (
                not contributions
                and len(matrix) >= ROWS_FOR_QUICK_SCORER
                and booster.num_feature() == len(model.inputs)
            )
            scorer = _scorer(model.text) if worth_it else None

            def batch(rows: Matrix) -> Floats:
                self._check()
                if scorer:
                    return scorer.margins(rows)
                return np.asarray(booster.predict(rows, raw_score=True, pred_contrib=contributions, num_threads=1))

            batches = np.array_split(matrix, len(matrix) // (250 if contributions else 8000) + 1)
            with ThreadPoolExecutor(CORES) as pool:
                return np.concatenate(list(pool.map(batch, batches)))

        return self._predictions.get((model.digest, digest, contributions), predict)


_scorer = lru_cache(maxsize=4)(quick_scorer)


@lru_cache(maxsize=16)
def _booster(text: str) -> lgb.Booster:
    return lgb.Booster(model_str=text)
