"""The reach of the evidence: the applicants who are enough like the booked loans for their risk to be estimated."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Scorecard, bin_places, read_values
from fairdesk.engine.policies.models.usual_values import percentiles
from fairdesk.engine.policies.rule import Reach
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import CardScore, Score
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.remedies.own_score import without
from fairdesk.engine.stats.cutoff_curve import roundest

BOOKED_TAIL, REFUSED_BEYOND = 0.002, 0.02
KNOCK_OUT = 0.02
"""A bound beyond which a smaller share of the applicants was booked is one of the lender's own rules."""


class Bound(NamedTuple):
    column: str
    rule: Cutoff
    is_knock_out: bool


@dataclass(frozen=True, eq=False)
class Evidence:
    """The floor on today's score, if a score can carry one, and the bounds. No remedy reads the `barred` columns."""

    floor: Cutoff | None
    bounds: tuple[Bound, ...]
    barred: frozenset[str]

    def reach(self, score: Score | None = None) -> Reach:
        """For a remedy that decides by `score`. An input that it drops is held at its best points."""
        floor, dropped = self.floor, set(self.barred)
        if floor and score and score.card and score.card.corrects:
            floor, dropped = replace(floor, score=score), {*score.card.names[1:]}
        elif floor and (card := floor.score.card):
            dropped |= set(card.names) - set(score.columns()) if score else set()
            floor = replace(floor, score=without(floor.score, dropped) or floor.score)
        return Reach(floor, tuple(x.rule for x in self.bounds if x.is_knock_out or x.column not in dropped))


def binding(reach: Reach, approved: Flags, applicants: Applicants) -> Reach:
    """Without the conditions that refuse none of the `approved` whom the others pass."""
    passed = {each: Reach(each).passes(applicants) for each in reach.conditions}
    for each in reach.conditions[::-1]:
        others = (flags for other, flags in passed.items() if other is not each)
        if not np.all([approved, ~passed[each], *others], axis=0).any():
            del passed[each]
    return Reach(reach.floor if reach.floor in passed else None, tuple(x for x in reach.bounds if x in passed))


def floor_on(score: Score, applicants: Applicants, rows: Codes, near: Flags, barred: Collection[str]) -> Cutoff | None:
    """The cut-off that passes those of `rows` who are `near`. None if the score cannot do without a barred column."""
    sign = 1 if score.higher_is_better else -1
    merit = sign * score.values(applicants)[rows]
    if not near[rows].any() or without(score, barred) is None:
        return None
    worst = float(merit[near[rows]].min())
    further = merit[np.isfinite(merit) & (merit < worst)]
    next_worst = float(further.max()) if len(further) else worst - (1e-3 * abs(worst) or 1e-3)
    return Cutoff(score, roundest(*sorted((sign * next_worst, sign * worst))))


def find_bounds(everyone: Portfolio, booked: Codes, refused: Codes, inputs: Iterable[Input]) -> tuple[Bound, ...]:
    """A bound for each input that has values at which many were refused, and next to none was booked."""
    found, weight = [], everyone.weight
    for column in (replace(each, fill=None) for each in inputs if len(refused)):
        values = read_values(column, everyone.table)
        if column.type == "text":
            source = everyone.table.column(column.name)
            shown = dict(zip(source.keys, source.cells.categories.tolist(), strict=True))
            bins = (*(Bin("values", values=(shown[key],)) for key in column.categories), Bin("other"), Bin("missing"))
        else:
            low, high = _edges(values[np.r_[booked, refused]], values[booked], weight[booked])
            ranges = [Bin("range", None, low)] * (low is not None) + [Bin("range", low, high)]
            bins = (*ranges, *[Bin("range", high, None)] * (high is not None), Bin("missing"))
        places = bin_places(column, bins, values)
        made, lost = (np.bincount(places[rows], weight[rows], len(bins)) for rows in (booked, refused))
        unbooked = (made <= BOOKED_TAIL * made.sum()) & (lost > 0)
        if column.type == "text":
            unbooked &= made <= KNOCK_OUT * lost
        out = unbooked & ((lost[unbooked].sum() if column.type == "text" else lost) > REFUSED_BEYOND * lost.sum())
        if out.any():
            scored = [replace(each, points=-1.0 if barred else 0.0) for each, barred in zip(bins, out, strict=True)]
            kept = tuple(each for each in scored if each.points or each.kind != "values")
            if any(each.kind == "other" and each.points for each in kept):
                kept = tuple(scored)
            rule = Cutoff(CardScore(Scorecard.of([column], [kept], 0.0)), 0.0)
            found.append(Bound(column.name, rule, bool(made[out].sum() <= KNOCK_OUT * lost[out].sum())))
    return tuple(found)


def _edges(values: Floats, booked: Floats, weight: Floats) -> tuple[float | None, float | None]:
    """Round numbers that part the booked loans from their two tails, as the ends of a range: low < x ≤ high."""
    if not (filled := np.isfinite(booked)).any():
        return None, None
    first, last = percentiles(booked[filled], weight[filled], np.array([BOOKED_TAIL, 1 - BOOKED_TAIL]))
    below, above = values[np.isfinite(values) & (values < first)], values[np.isfinite(values) & (values > last)]
    low = 0.0 - roundest(-float(first), -float(below.max())) if len(below) else None
    return low, 0.0 - roundest(-float(above.min()), -float(last)) if len(above) else None
