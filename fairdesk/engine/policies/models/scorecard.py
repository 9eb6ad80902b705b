"""A scorecard: base points, and for each input the points of each of its bins."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.policies.models.inputs import Input, Matrix
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.study.cells import cell_key

BASE = "(base)"
UNSEEN = -1
DECIMALS = 6
"""Points are added to this many decimals, so that a total does not depend on the order of the sum."""
Closed = Literal["right", "left", "both", "neither"]
"""The edges that a range includes, as pandas names them."""
_STORED = ("kind", "low", "high", "values", "label", "points", "before", "share", "bad_rate")


@dataclass(frozen=True)
class Bin:
    """A range takes `low` < x ≤ `high`, unless it is `closed` otherwise. An edge of None is no limit.

    `values` are categories, or a number's special codes.

    `label` is the lender's own. `before` is the points before the remedy. `share` and `bad_rate` are of the fit rows.
    """

    kind: Literal["range", "values", "missing", "other"]
    low: float | None = None
    high: float | None = None
    values: tuple[str, ...] = ()
    label: str = ""
    points: float = 0.0
    before: float | None = None
    share: float | None = None
    bad_rate: float | None = None
    closed: Closed = "right"

    @property
    def has_low(self) -> bool:
        return self.closed in ("left", "both")

    @property
    def has_high(self) -> bool:
        return self.closed in ("right", "both")

    @property
    def limits(self) -> tuple[tuple[str, float], ...]:
        """The comparisons that a number in the range passes."""
        ends = ((">=" if self.has_low else ">", self.low), ("<=" if self.has_high else "<", self.high))
        return tuple((sign, edge) for sign, edge in ends if edge is not None)

    @property
    def listed(self) -> str | None:
        """Its `values` as a points table has them."""
        return "|".join(value.replace("|", "\\|") for value in self.values) or None

    @property
    def title(self) -> Message | str:
        if self.kind in ("missing", "other"):
            return say(f"bin.{self.kind}")
        if self.label or self.values:
            return self.label or ", ".join(self.values)
        return self.edges

    @property
    def edges(self) -> Message:
        words = {">": "_from", ">=": "_at", "<=": "_to", "<": "_under"}
        return say("bin.range" + "".join(words[sign] for sign, _ in self.limits), low=self.low, high=self.high)


Bins = tuple[Bin, ...]
"""One input's: its ranges in order, then any lists of values. It has a bin for missing, and one for any other value
unless its ranges leave none."""


def read_values(column: Input, table: Table) -> Floats:
    """Numbers, or places among the categories. A blank is NaN, and any other text is `UNSEEN`."""
    values = column.encode(table)
    if column.type == "number":
        return values
    return np.where(np.isnan(values) & ~table.column(column.name).is_empty(), UNSEEN, values)


def _last_before(edge: float, is_included: bool) -> float:
    return edge if is_included else math.nextafter(edge, -math.inf)


def bin_places(column: Input, bins: Bins, values: Floats) -> Codes:
    """The place of each value's bin."""
    kinds = [each.kind for each in bins]
    places = np.full(len(values), kinds.index("other" if "other" in kinds else "missing"), np.int16)
    if ranges := [each for each in bins if each.kind == "range"]:
        edges = [-np.inf if ranges[0].low is None else _last_before(ranges[0].low, not ranges[0].has_low)]
        edges += [np.inf if each.high is None else _last_before(each.high, each.has_high) for each in ranges]
        found = np.searchsorted(edges, values) - 1
        found = np.maximum(found, 0) if ranges[0].low is None else found
        places = np.where((found >= 0) & (found < len(ranges)), found, places).astype(np.int16)
    codes = {key: code for code, key in enumerate(column.categories)}
    for place, each in enumerate(bins):
        if each.values:
            listed = [float(x) if column.type == "number" else codes[cell_key(x)] for x in each.values]
            places[np.isin(values, listed)] = place
    places[np.isnan(values)] = kinds.index("missing")
    return places


class Scorecard(Model):
    """A table of points. Its score is the total points."""

    kind = "scorecard"
    is_trained_here = False

    @classmethod
    def of(
        cls,
        inputs: Sequence[Input],
        bins: Sequence[Bins],
        base: float,
        before: float | None = None,
        corrects: bool = False,
    ) -> "Scorecard":
        """`before` is the base points before the remedy."""
        stored = [
            [{key: getattr(x, key) for key in (*_STORED, *["closed"] * (x.closed != "right"))} for x in own]
            for own in bins
        ]
        more = {"corrects": True} if corrects else {}
        return cls(tuple(inputs), json.dumps({"base": base, "before": before, "bins": stored} | more))

    @cached_property
    def base(self) -> float:
        return float(json.loads(self.text)["base"])

    @cached_property
    def base_before(self) -> float | None:
        before: float | None = json.loads(self.text)["before"]
        return before

    @cached_property
    def bins(self) -> tuple[Bins, ...]:
        stored = json.loads(self.text)["bins"]
        return tuple(tuple(Bin(**(each | {"values": tuple(each["values"])})) for each in own) for own in stored)

    @cached_property
    def corrects(self) -> bool:
        """Whether its first input is a score, which counts at its own value, and to which the points are added."""
        return bool(json.loads(self.text).get("corrects"))

    def without_favour(self, higher_is_better: bool) -> "Scorecard":
        """With each input's least favourable points for a bin that the lender's table lacks."""
        lines = []
        for bins in self.bins:
            added = [each for each in bins if each.kind in ("missing", "other") and not each.label]
            worst = (min if higher_is_better else max)(each.points for each in bins if each not in added)
            lines.append(tuple(replace(each, points=worst) if each in added else each for each in bins))
        return Scorecard.of(self.inputs, lines, self.base)

    def best_points(self, higher_is_better: bool) -> dict[str, float]:
        """Those of each input's best bin."""
        best = max if higher_is_better else min
        return {name: best(each.points for each in bins) for name, bins in zip(self.names, self.bins, strict=True)}

    def has_bin_for_blank(self, name: str) -> bool:
        return any(each.kind == "missing" and each.label for each in self.bins[self.names.index(name)])

    def encode(self, table: Table) -> Matrix:
        return np.column_stack([read_values(each, table) for each in self.inputs])

    def points(self, matrix: Matrix) -> Floats:
        """A column for each input."""
        by_input = zip(self.inputs, self.bins, np.asarray(matrix, float).T, strict=True)
        points = [np.array([x.points for x in bins])[bin_places(column, bins, own)] for column, bins, own in by_input]
        return np.column_stack([points[0] + matrix[:, 0] if self.corrects else points[0], *points[1:]])

    def score(self, matrix: Matrix, check: Check) -> Floats:
        check()
        return np.asarray(np.round(self.base + self.points(matrix).sum(axis=1), DECIMALS))

    def contributions(self, matrix: Matrix, check: Check) -> Floats:
        check()
        means = np.array([sum(each.points * (each.share or 0.0) for each in bins) for bins in self.bins])
        if self.corrects:
            means[0] = np.nanmean(matrix[:, 0])
        return np.column_stack([self.points(matrix) - means, np.full(len(matrix), self.base + means.sum())])
