"""The applicants to be decided, and a cache of the models' predictions for them."""

from collections.abc import Callable
from threading import Lock

from fairdesk.engine.data.table import Floats, Table
from fairdesk.engine.models.inputs import Input, Matrix
from fairdesk.engine.models.model import Model
from fairdesk.engine.models.training import digest_of

MATRICES_KEPT = 2
PREDICTION_BYTES_KEPT = 80 << 20


class Predictions:
    """An LRU cache bounded in bytes, so that changing a limit or loss repeats no prediction."""

    def __init__(self) -> None:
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
            while len(self._kept) > 4 and sum(each.nbytes for each in self._kept.values()) > PREDICTION_BYTES_KEPT:
                del self._kept[next(iter(self._kept))]
        return found


class Applicants:
    """Rows to be decided. They carry no outcome, so a rule cannot read one."""

    def __init__(
        self, table: Table, predictions: Predictions | None = None, check: Callable[[], None] = lambda: None
    ) -> None:
        self.table = table
        self._predictions = predictions or Predictions()
        self._check = check
        self._matrices: dict[tuple[str, tuple[Input, ...]], tuple[Matrix, str]] = {}

    def __len__(self) -> int:
        return self.table.rows

    def margins(self, model: Model) -> Floats:
        matrix, digest = self._encoded(model)
        return self._predictions.get((model.digest, digest, False), lambda: model.score(matrix, self._check))

    def contributions(self, model: Model) -> Floats:
        matrix, digest = self._encoded(model)
        return self._predictions.get((model.digest, digest, True), lambda: model.contributions(matrix, self._check))

    def _encoded(self, model: Model) -> tuple[Matrix, str]:
        if (encoded := self._matrices.get(key := (model.kind, model.inputs))) is None:
            matrix = model.encode(self.table)
            encoded = matrix, digest_of(matrix)
            self._matrices = dict([*self._matrices.items(), (key, encoded)][-MATRICES_KEPT:])
        return encoded
