"""What the loan file says of a model: whether it gives the lender's scores and decisions, its direction and units."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtr

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Scorecard, bin_places, read_values
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.stats.cutoff_curve import roundest

SLIPS = 0.001
"""The share of the lender's scores that may differ, as where a few files were corrected after they were scored."""
MOSTLY, FEW_EXCEPTIONS, RANKS_DECISIONS = 0.7, 0.1, 0.6
CLEAR, ROWS_SHOWN = 3.0, 3
OTHER_UNITS, FEWEST_TO_DOUBT = 4, 10
ROUNDING = 0.005


@dataclass(frozen=True, eq=False)
class Evidence:
    """The lender's own `scores`, its decisions as `approved` and the outcomes as `repaid`: each NaN where unknown."""

    scores: Floats | None = None
    approved: Floats | None = None
    repaid: Floats | None = None
    cutoff: float | None = None
    higher_is_better: bool | None = True

    @cached_property
    def _half_unit(self) -> float:
        """How far the lender's scores were rounded."""
        assert self.scores is not None
        known = self.scores[np.isfinite(self.scores)]
        return next((10.0**-x / 2 for x in range(7) if np.allclose(known, known.round(x), rtol=0, atol=1e-9)), 0.0)

    def errors(self, model: Model, values: Floats) -> Floats:
        """How far each row is from the lender's score, beyond rounding. A probability may be there in percent."""
        assert self.scores is not None
        if isinstance(model, Scorecard):
            return np.nan_to_num(np.maximum(np.abs(values - self.scores) - self._half_unit - 1e-5, 0))
        scale = 100 if np.nanmax(self.scores) > 1 else 1
        # XGBoost adds its trees in single precision.
        room = min(self._half_unit / scale, ROUNDING) + 1e-5
        return np.nan_to_num(np.maximum(np.abs(values - self.scores / scale) - room, 0))

    def is_reproduced(self, model: Model, values: Floats) -> bool:
        if self.scores is None:
            return False
        return bool(np.count_nonzero(self.errors(model, values)) <= SLIPS * np.isfinite(self.scores).sum())

    def side_by_side(self, model: Model, values: Floats, table: Table, advice: Message) -> Message:
        assert self.scores is not None
        rows = np.flatnonzero(self.errors(model, values))
        in_percent = not isinstance(model, Scorecard) and 1 < np.nanmax(self.scores) <= 100
        key, ours = ("own.percent_row", (100 * values).round(4)) if in_percent else ("own.score_row", values.round(6))
        shown = zip(rows[:ROWS_SHOWN], table.places_of(rows[:ROWS_SHOWN]).tolist(), strict=True)
        lines = tuple(
            say(key, row=place + 1, yours=float(self.scores[row]), ours=float(ours[row])) for row, place in shown
        )
        known = int(np.isfinite(self.scores).sum())
        return say("own.other_scores", rows=len(rows), of=known, lines=lines, advice=advice)

    def direction(self, values: Floats) -> bool | None:
        """Whether higher is better, where the decisions or the outcomes show it clearly, and do not disagree."""
        signs = (ranking(values, each)[1] for each in (self.approved, self.repaid) if each is not None)
        shown = {z > 0 for z in signs if abs(z) > CLEAR}
        return shown.pop() if len(shown) == 1 else None

    def overrides(self, values: Floats, higher_is_better: bool) -> Flags:
        """The rows that were not decided as the cut-off says. With none, it is the one that approves as many."""
        assert self.approved is not None
        known, sign = np.isfinite(self.approved), 1 if higher_is_better else -1
        if self.cutoff is not None:
            passes = (values >= self.cutoff) == higher_is_better
        else:
            passes = sign * values >= np.quantile(sign * values[known], 1 - self.approved[known].mean())
        return np.asarray(known & (passes != (self.approved == 1)))

    def prefers(self, best: Floats, other: Floats, higher_is_better: bool) -> bool:
        """Whether the decisions rule out the `other` scores: the `best` give them all, or clearly more."""
        if self.approved is None:
            return False
        ours, theirs = (self.overrides(each, higher_is_better) for each in (best, other))
        won, lost = int((theirs & ~ours).sum()), int((ours & ~theirs).sum())
        return won > lost and (not ours.any() or bool(2 * bdtr(lost, won + lost, 0.5) < 0.01))

    def against_decisions(self, values: Floats, higher_is_better: bool, table: Table) -> Message | None:
        """Other rules may refuse many who pass the cut-off, but a lender approves few who fail it."""
        if self.approved is None:
            return None
        wrong, known = self.overrides(values, higher_is_better), int(np.isfinite(self.approved).sum())
        area, z = ranking(values if higher_is_better else -values, self.approved)
        ranks = area >= RANKS_DECISIONS or (abs(z) < CLEAR and known < 100) or not z
        exceptions = (wrong & (self.approved == 1)).sum() / np.nansum(self.approved)
        agrees = wrong.sum() <= (1 - MOSTLY) * known or (exceptions <= FEW_EXCEPTIONS and wrong.sum() <= known / 2)
        return None if ranks and (agrees or self.cutoff is None) else self.beside_decisions(values, wrong, table)

    def beside_decisions(self, values: Floats, wrong: Flags, table: Table) -> Message:
        assert self.approved is not None
        rows = np.flatnonzero(wrong)[:ROWS_SHOWN]
        keys = ("own.approved_row" if self.approved[row] else "own.refused_row" for row in rows)
        shown = zip(keys, table.places_of(rows).tolist(), values[rows].tolist(), strict=True)
        lines = tuple(say(key, row=place + 1, ours=round(float(value), 6)) for key, place, value in shown)
        return say("own.other_decisions", rows=int(wrong.sum()), of=int(np.isfinite(self.approved).sum()), lines=lines)


def ranking(values: Floats, good: Floats) -> tuple[float, float]:
    """The AUC, and its distance from a half in standard errors (Mann and Whitney 1947)."""
    known = np.isfinite(good)
    yes, no = int(good[known].sum()), int((1 - good[known]).sum())
    if not yes or not no:
        return 1.0, 0.0
    area = float((pd.Series(values[known]).rank().to_numpy()[good[known] == 1].mean() - (yes + 1) / 2) / no)
    return area, (area - 0.5) / math.sqrt((yes + no + 1) / (12 * yes * no)) or 1e-9


def in_other_units(model: Model, table: Table) -> Iterator[Message]:
    """The inputs whose values lie to one side of the model's own splits, and far from them."""
    splits = [each for tree in model.trees() for each in tree.splits if not each.is_categorical]
    for place, column in enumerate(model.inputs):
        edges = [each.threshold for each in splits if each.input == place]
        edges += [x for each in model.bins[place] for _, x in each.limits] if isinstance(model, Scorecard) else []
        edges, values = sorted({x for x in edges if 1e-30 < x < 1e30}), column.encode(table)
        if column.type != "number" or not edges or (values > 0).sum() < FEWEST_TO_DOUBT:
            continue
        # One or two splits may only part the zeros from the rest, or the rest from a code.
        share, tested = (0.95, values[values > 0]) if edges[2:] else (0.999, values[np.isfinite(values)])
        low, middle, high = np.quantile(edges, [0.1, 0.5, 0.9], method="nearest").tolist()
        median = float(np.median(values[values > 0]))
        too_low = (tested < low).mean() >= share and median * OTHER_UNITS < middle
        if too_low or ((tested > high).mean() >= share and median > OTHER_UNITS * middle):
            yield say("own.outside_splits", column=column.name, median=median, low=edges[0], high=edges[-1])


def rounded_edges(card: Scorecard, table: Table) -> Iterator[tuple[int, int, Flags]]:
    """OptBinning prints its edges to two decimals. Each input and bin whose top has rows within that rounding."""
    for place, (column, bins) in enumerate(zip(card.inputs, card.bins, strict=True)):
        values = read_values(column, table)
        # Its edges are half-way between two values, so two decimals are exact for values that have only one.
        is_fine = not np.allclose(values, values.round(1), rtol=0, atol=1e-9, equal_nan=True)
        for at, each in enumerate(bins[:-1] if is_fine else ()):
            if each.high is not None and bins[at + 1].kind == "range" and re.search(r", -?\d+\.\d\d\)$", each.label):
                is_beside = np.isin(bin_places(column, bins, values), (at, at + 1))
                near = (np.abs(values - each.high) <= ROUNDING + 1e-9) & is_beside
                yield from [(place, at, near)] if near.any() else []


def fitted_to_scores(card: Scorecard, table: Table, scores: Floats) -> Scorecard:
    """The card with what an export loses: base points that it lacks, and each edge within its rounding."""
    lines, left = [list(bins) for bins in card.bins], scores - card.score(card.encode(table), lambda: None)
    base = card.base or round(float(np.nanmedian(left)), 6)
    left = np.nan_to_num(left - (base - card.base))
    for place, at, near in list(rounded_edges(card, table)) * 2:
        values, (lower, upper) = read_values(card.inputs[place], table)[near], lines[place][at : at + 2]
        assert lower.high is not None
        step = upper.points - lower.points
        if_lower, (distinct, ranks) = left[near] + step * (values >= lower.high), np.unique(values, return_inverse=True)
        costs = np.r_[0, np.cumsum(np.bincount(ranks, np.abs(if_lower) - np.abs(if_lower - step)))]
        if costs[best := int(costs.argmin())] < costs[np.searchsorted(distinct, lower.high)] - 1e-9:
            printed = card.bins[place][at].high or 0.0
            ends = [printed - ROUNDING - 2e-9, *distinct.tolist(), printed + ROUNDING + 2e-9]
            edge = roundest(float(ends[best]), float(ends[best + 1]))
            lines[place][at : at + 2] = replace(lower, high=edge), replace(upper, low=edge)
            left[near] = if_lower - step * (values >= edge)
    return Scorecard.of(card.inputs, [tuple(each) for each in lines], base)
