"""The applicants to be decided, and a cache of the models' predictions for them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from threading import Lock

import numpy as np

from fairdesk.engine.base import Check
from fairdesk.engine.policies.models.inputs import Input, Matrix
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.training import digest_of
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues, without_data
from fairdesk.engine.reading.table import Codes, Columns, Flags, Floats, Table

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
    """Rows to be decided. They carry no outcome, so a rule cannot read one.

    With the study's `baseline`, a rule guards against their blanks. The models read `model_table`, in which blanks
    may have been filled; groups and sums of money always come from `table`.
    """

    def __init__(
        self,
        table: Table,
        predictions: Predictions | None = None,
        check: Check = lambda: None,
        baseline: InputBaseline | None = None,
        model_table: Table | None = None,
    ) -> None:
        self.table, self.model_table = table, model_table or table
        self.baseline = baseline
        self._unlearnt: dict[Input, Flags | None] = {}
        self._predictions = predictions or Predictions()
        self._check = check
        self._matrices: dict[tuple[str, tuple[Input, ...]], tuple[Matrix, str]] = {}

    def __len__(self) -> int:
        return self.table.rows

    def take(self, rows: Codes) -> "Applicants":
        table, read = (each.take(rows, lazy=True) for each in (self.table, self.model_table))
        return Applicants(table, self._predictions, self._check, self.baseline, read)

    def read_as(self, model_table: Table) -> "Applicants":
        """The same applicants with their blanks settled, so that nothing is left to guard."""
        return Applicants(self.table, self._predictions, self._check, model_table=model_table)

    @cached_property
    def as_given(self) -> "Applicants":
        """The same applicants with no blank filled, and matrices of their own."""
        return self.read_as(self.table)

    def incomplete(self, columns: Columns) -> Flags:
        """The applicants who have nothing in any of those columns that is part of an application."""
        application = self.baseline.application if self.baseline else ()
        return without_data(self.table, {name: kind for name, kind in columns.items() if name in application})

    def blanks_to_fill(self, inputs: Iterable[Input]) -> dict[Input, Flags]:
        """The blanks that the models never learnt, for each input that has any. An imputed input has none."""
        usual = self.baseline.columns if self.baseline else {}
        wanted = [each for each in inputs if each.fill is None and each.name in usual]
        for each in wanted:
            if each not in self._unlearnt:
                rows, own = unlearnt_blanks(each, usual[each.name], self.table), usual[each.name]
                self._unlearnt[each] = rows if rows.any() and (own.numbers or each.categories) else None
        return {each: blank for each in wanted if (blank := self._unlearnt[each]) is not None}

    def margins(self, model: Model) -> Floats:
        matrix, digest = self._encoded(model)
        return self._predictions.get((model.digest, digest, False), lambda: model.score(matrix, self._check))

    def contributions(self, model: Model) -> Floats:
        matrix, digest = self._encoded(model)
        return self._predictions.get((model.digest, digest, True), lambda: model.contributions(matrix, self._check))

    def _encoded(self, model: Model) -> tuple[Matrix, str]:
        if (encoded := self._matrices.get(key := (model.kind, model.inputs))) is None:
            matrix = model.encode(self.model_table)
            encoded = matrix, digest_of(matrix)
            self._matrices = dict([*self._matrices.items(), (key, encoded)][-MATRICES_KEPT:])
        return encoded


def unlearnt_blanks(column: Input, usual: UsualValues, table: Table) -> Flags:
    """The rows that a model would read as missing, though it never learnt what that means."""
    if usual.blank_learnt:
        return np.zeros(table.rows, bool)
    if usual.rare_learnt:
        return table.column(column.name).is_empty()
    return np.isnan(replace(column, fill=None).encode(table))
