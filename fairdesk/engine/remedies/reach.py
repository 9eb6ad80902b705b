"""The reach of the evidence: the applicants who are enough like the booked loans for their risk to be estimated.

It leaves out the lender's knock-out rules on several inputs at once, such as a large loan to someone who is new in
their job. Those show as pockets of applicants who pass the score, and of whom next to none was booked.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Bins, Scorecard, bin_places, read_values
from fairdesk.engine.policies.models.usual_values import percentiles
from fairdesk.engine.policies.rule import Reach
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import CardScore, Score
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.remedies.own_score import bands_of, without
from fairdesk.engine.stats.cutoff_curve import roundest

BOOKED_TAIL, REFUSED_BEYOND = 0.002, 0.02
KNOCK_OUT = 0.02
"""A bound beyond which a smaller share of the applicants was booked is one of the lender's own rules."""
BOOKED_WORTH = 1 / KNOCK_OUT / 4
"""An edge takes in one more booked loan only for more refusals than this."""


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
    worth = np.r_[-BOOKED_WORTH * weight[booked], weight[refused]]
    for column in (replace(each, fill=None) for each in inputs if len(refused)):
        values = read_values(column, everyone.table)
        if column.type == "text":
            source = everyone.table.column(column.name)
            shown = dict(zip(source.keys, source.cells.categories.tolist(), strict=True))
            bins = (*(Bin("values", values=(shown[key],)) for key in column.categories), Bin("other"), Bin("missing"))
        else:
            low, high = (_edge(sign, values[np.r_[booked, refused]], worth) for sign in (1, -1))
            under, within = Bin("range", None, low, closed="left"), Bin("range", low, high, closed="both")
            bins = (*[under] * (low is not None), within, *[Bin("range", high)] * (high is not None), Bin("missing"))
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


def _edge(sign: int, values: Floats, worth: Floats) -> float | None:
    """The round number at which booking stops, within the booked loans' low tail or, with a `sign` of −1, their high.

    The number itself passes. `worth` is what it is worth to bar each row: less than 0 for a booked loan.
    """
    values, worth = sign * values[np.isfinite(values)], worth[np.isfinite(values)]
    if not (booked := worth < 0).any():
        return None
    tail = values <= percentiles(values[booked], -worth[booked], np.array([BOOKED_TAIL]))[0]
    steps, places = np.unique(values[tail], return_inverse=True)
    last = int(np.r_[0, np.bincount(places, worth[tail]).cumsum()[:-1]].argmax())
    return sign * roundest(float(steps[last - 1]), float(steps[last])) + 0.0 if last else None


MOST_RULES, MOST_CONDITIONS = 5, 3
FEWEST_REFUSED, LEAST_SHARE = 25, 0.002
PERCENTILES = np.arange(1, 200) / 200


@dataclass(frozen=True, eq=False)
class Condition:
    """The bins of one input that are `inside` a pocket, and the rows that are in them."""

    input: "_Input"
    inside: Flags
    rows: Flags

    def card_lines(self) -> Bins:
        """With −1 inside. The ranges on either side of its edge are merged."""
        scored = [replace(x, points=-float(own) + 0.0) for x, own in zip(self.input.bins, self.inside, strict=True)]
        ranges = [each for each in scored if each.kind == "range"]
        below = [each for each in ranges if each.points == ranges[0].points]
        merged = [replace(below[-1], low=None)] if below else []
        merged += [replace(each, high=None) for each in ranges[len(below) :][:1]]
        return *merged, *(x for x in scored if x.kind != "range" and (x.points or x.kind != "values"))


class _Input:
    """An input's bins, and every condition on them: each side of each edge, each category, and a blank."""

    def __init__(self, column: Input, rows: Portfolio) -> None:
        # Each edge has a bin of its own, since a lender's rule may put it on either side.
        bands = (replace(x, closed="neither") if x.kind == "range" else x for x in bands_of(column, rows, PERCENTILES))
        parts = ((x,) if x.high is None else (x, Bin("range", x.high, x.high, closed="both")) for x in bands)
        self.column, self.bins = column, tuple(each for part in parts for each in part)
        self.places = bin_places(column, self.bins, read_values(column, rows.table))
        is_range = np.array([each.kind == "range" for each in self.bins])
        below = np.tri(max(is_range.sum() - 1, 0), len(self.bins), dtype=bool)
        single = np.eye(len(self.bins), dtype=bool)[[each.kind in ("values", "missing") for each in self.bins]]
        self.choices = np.vstack([below, ~below & is_range, single])


def find_knock_outs(rows: Portfolio, refused: Flags, inputs: Iterable[Input]) -> Iterator[Bound]:
    """`rows` pass today's cut-off, and each was booked or else `refused`."""
    left, fewest = np.ones(len(rows), bool), max(FEWEST_REFUSED, LEAST_SHARE * len(rows))
    columns = [_Input(replace(each, fill=None), rows) for each in inputs if refused.sum() >= fewest]
    for _ in range(MOST_RULES if columns else 0):
        pocket = _pocket(columns, left, refused)
        if not pocket or (refused & (inside := _within(pocket, left))).sum() < fewest:
            return
        card = Scorecard.of([x.input.column for x in pocket], [x.card_lines() for x in pocket], len(pocket) - 1.0)
        yield Bound(card.names[0], Cutoff(CardScore(card), 0.0), True)
        left &= ~inside


def _pocket(columns: list[_Input], left: Flags, refused: Flags) -> list[Condition]:
    """Conditions are added until next to nobody within them was booked. Each is then widened as far as that holds."""
    pocket: list[Condition] = []
    while not _is_unbooked(inside := _within(pocket, left), refused):
        others = [each for each in columns if all(each is not x.input for x in pocket)]
        if len(pocket) == MOST_CONDITIONS or not others:
            return []
        pocket.append(max((_best(each, inside, refused) for each in others), key=lambda found: found[0])[1])
    for _ in range(2 * len(pocket)):
        first, *pocket = pocket
        if not _is_unbooked(inside := _within(pocket, left), refused):
            pocket.append(_best(first.input, inside, refused, widest=True)[1])
    return pocket


def _best(column: _Input, among: Flags, refused: Flags, widest: bool = False) -> tuple[float, Condition]:
    """The condition that best singles out the refused, by its z; or the `widest` that holds next to no booked loan."""
    lost, made = (
        column.choices @ np.bincount(column.places[among & x], minlength=len(column.bins)) for x in (refused, ~refused)
    )
    size = lost + made
    worth = (lost - refused[among].mean() * size) / np.sqrt(np.maximum(size * (1 - size / among.sum()), 1))
    worth = np.where(made <= KNOCK_OUT * lost, lost - BOOKED_WORTH * made, -1) if widest else worth
    inside = column.choices[worth.argmax()]
    return float(worth.max()), Condition(column, inside, inside[column.places])


def _within(pocket: list[Condition], left: Flags) -> Flags:
    return np.asarray(np.all([left, *(each.rows for each in pocket)], axis=0))


def _is_unbooked(rows: Flags, refused: Flags) -> bool:
    return bool((rows & ~refused).sum() <= KNOCK_OUT * (rows & refused).sum())
