"""The values that a study's columns usually had, against which later applicants are checked."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from fairdesk.engine.reading.table import Column, Columns, Flags, Floats, Table

PERCENTILES = np.arange(1, 100, 2) / 100
USUAL_SHARE = 0.01
# The smallest leaf of a tree.
FEWEST_BLANKS_LEARNT = 5


@dataclass(frozen=True)
class UsualValues:
    """A number column has `numbers` from `low` to `high`, its 1st and 99th percentiles.

    `words` are the keys of the usual categories, or of the words among the numbers. `blank_learnt` says that the
    models were trained on blanks, and `rare_learnt` on enough rare categories to stand for an unseen one.
    """

    low: float | None = None
    high: float | None = None
    numbers: tuple[float, ...] = ()
    words: tuple[str, ...] = ()
    blank_learnt: bool = False
    rare_learnt: bool = False

    def excludes(self, value: float) -> bool:
        """Compared as the models read numbers, since two parsers may differ in the last digit."""
        if self.low is None or self.high is None:
            return False
        return not self.low - 1e-6 * abs(self.low) <= value <= self.high + 1e-6 * abs(self.high)


@dataclass(frozen=True)
class InputBaseline:
    """The usual values of a study's columns.

    `application` names the columns of which an applicant must have at least one: no protected column is.
    """

    columns: dict[str, UsualValues] = field(default_factory=dict)
    application: tuple[str, ...] = ()

    def only(self, names: Iterable[str]) -> "InputBaseline":
        return InputBaseline({name: self.columns[name] for name in names if name in self.columns}, self.application)


def learn_usual_values(column: Column, weight: Floats, trained_on: Flags, common: Container[str] = ()) -> UsualValues:
    """`trained_on` are the rows that a model of repayment learns from. Only the `common` keys may be stored."""
    blank = column.is_empty() if column.numbers is None else np.isnan(column.numbers)
    learnt = bool((blank & trained_on).sum() >= FEWEST_BLANKS_LEARNT)
    words: tuple[str, ...] = ()
    rare = False
    if column.text is not None and (filled := column.text.codes >= 0).any():
        codes, keys = column.text.codes[filled], Column("", "text", text=column.text).keys
        sizes = np.bincount(codes, weight[filled])
        listed = np.array([key in common for key in keys[: len(sizes)]])
        usual = sizes >= min(USUAL_SHARE * sizes.sum(), sizes[listed].max(initial=0))
        words = tuple(sorted(keys[code] for code in np.flatnonzero(usual & listed & (sizes > 0))))
        pooled = (~listed[codes] & trained_on[filled]).sum()
        rare = column.numbers is None and bool(pooled >= USUAL_SHARE * max(trained_on.sum(), 500))
    if column.numbers is None or not (finite := np.isfinite(column.numbers)).any():
        return UsualValues(words=words, blank_learnt=learnt, rare_learnt=rare)
    values = column.numbers[finite]
    numbers = np.unique(percentiles(values, weight[finite], PERCENTILES)).tolist()
    low, high = numbers[0], numbers[-1]
    if low == high:
        # A rare flag, such as a bankruptcy, would otherwise have only its favourable value.
        numbers = sorted({float(values.min()), low, float(values.max())})
    return UsualValues(low, high, tuple(numbers), words, learnt)


def percentiles(values: Floats, weight: Floats, shares: Floats) -> Floats:
    return np.quantile(values, shares, method="inverted_cdf", weights=None if (weight == 1).all() else weight)


def without_data(table: Table, read_as: Columns) -> Flags:
    """The rows that are blank in all of those columns that the table holds. A word in place of a number is a blank."""
    columns = [(column, kind) for name, kind in read_as.items() if (column := table.find(name)) is not None]
    empty = np.full(table.rows, bool(columns))
    for column, kind in columns:
        empty &= np.isnan(column.numbers) if kind == "number" and column.numbers is not None else column.is_empty()
        if not empty.any():
            break
    return empty


def round_edges(values: Floats, weight: Floats, quantiles: Floats) -> list[float]:
    """The roundest number between each two neighbouring quantiles."""
    marks = np.unique(np.r_[values.min(), percentiles(values, weight, quantiles), values.max()]).tolist()
    return [_roundest_from(low, high) for low, high in pairwise(marks)]


def _roundest_from(low: float, high: float) -> float:
    """At or above `low`, and below `high`."""
    if low <= 0 < high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(top, max(top - 15, -300), -1):
        for step in (5, 1):
            if low <= (edge := float(f"{math.ceil(round(low / 10.0**power / step, 9)) * step}e{power}")) < high:
                return edge
    return low
