"""Encodes columns as model inputs. Encodings are learnt from the fit rows only."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.portfolio.banding import weighted_median
from fairdesk.engine.portfolio.loan_fields import numbers_of
from fairdesk.engine.reading.table import Column, Floats, Table
from fairdesk.engine.study.cells import visible

Matrix = NDArray[np.floating]
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Input:
    """A column as a model reads it. `categories` are cell keys; `fill` stands in for what is missing or unseen."""

    name: str
    type: Literal["number", "text"]
    categories: tuple[str, ...] = ()
    fill: float | None = None

    def encode(self, table: Table) -> Floats:
        values = numbers_of(table, self.name, None) if self.type == "number" else self.codes(table.column(self.name))
        return values if self.fill is None else np.where(np.isnan(values), self.fill, values)

    def codes(self, column: Column) -> Floats:
        """Each cell's place in `categories`: NaN where it is empty, or is not listed."""
        places = {visible(key): place for place, key in reversed(list(enumerate(self.categories)))}
        # Excel and pandas turn the code 02 into 2 when every code in a batch is numeric.
        bare = Counter(key.lstrip("0") for key in places if key.isdigit())
        loose = {key.lstrip("0"): places[key] for key in places if key.isdigit() and bare[key.lstrip("0")] == 1}
        by_code = [places.get(key, loose.get(key.lstrip("0"), np.nan)) for key in column.keys]
        return np.array([*by_code, np.nan], float).take(column.cells.codes)


def learn_input(column: Column, weight: Floats, impute: bool, common: Container[str]) -> Input:
    """Only the `common` keys are categories. The rare ones are read as missing, and so are pooled and never stored."""
    if column.numbers is not None:
        return Input(column.name, "number", fill=weighted_median(column.numbers, weight) if impute else None)
    codes = column.cells.codes
    sizes = np.bincount(codes[codes >= 0], weight[codes >= 0], len(column.keys))
    seen = sorted((key, size) for key, size in zip(column.keys, sizes.tolist(), strict=True) if size and key in common)
    mode = float(np.argmax([size for _, size in seen])) if impute and seen else None
    return Input(column.name, "text", tuple(key for key, _ in seen), mode)


def encode(inputs: tuple[Input, ...], table: Table) -> Matrix:
    matrix = np.empty((table.rows, len(inputs)), np.float32)
    for place, each in enumerate(inputs):
        matrix[:, place] = np.clip(each.encode(table), -_LARGEST, _LARGEST)
    return matrix
