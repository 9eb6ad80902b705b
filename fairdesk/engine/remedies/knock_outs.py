"""The lender's knock-out rules on several inputs at once, such as a large loan to someone who is new in their job.

They show as pockets of applicants who pass the score, and of whom next to none was booked.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bins, Scorecard, bin_places, read_values
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import CardScore
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Flags
from fairdesk.engine.remedies.own_score import bands_of
from fairdesk.engine.remedies.reach import KNOCK_OUT, Bound

MOST_RULES, MOST_CONDITIONS = 5, 3
FEWEST_REFUSED, LEAST_SHARE = 25, 0.002
PERCENTILES = np.arange(1, 200) / 200


@dataclass(frozen=True, eq=False)
class Condition:
    """The bins of one input that are `inside` a pocket, and the rows that are in them."""

    column: Input
    bins: Bins
    inside: Flags
    rows: Flags

    def card_lines(self) -> Bins:
        """With −1 inside. The ranges on either side of its edge are merged."""
        scored = [replace(x, points=-float(inside) + 0.0) for x, inside in zip(self.bins, self.inside, strict=True)]
        ranges = [each for each in scored if each.kind == "range"]
        below = [each for each in ranges if each.points == ranges[0].points]
        merged = [replace(below[-1], low=None)] if below else []
        merged += [replace(each, high=None) for each in ranges[len(below) :][:1]]
        return *merged, *(x for x in scored if x.kind != "range" and (x.points or x.kind != "values"))


class _Input:
    """An input's bins, and every condition on them: each side of each edge, each category, and a blank."""

    def __init__(self, column: Input, rows: Portfolio) -> None:
        self.column, self.bins = column, bands_of(column, rows, PERCENTILES)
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
        card = Scorecard.of([x.column for x in pocket], [x.card_lines() for x in pocket], len(pocket) - 1.0)
        yield Bound(pocket[0].column.name, Cutoff(CardScore(card), 0.0), True)
        left &= ~inside


def _pocket(columns: list[_Input], left: Flags, refused: Flags) -> list[Condition]:
    """Conditions are added until next to nobody within them was booked. Each is then widened as far as that holds."""
    pocket: list[Condition] = []
    while not _is_unbooked(inside := _within(pocket, left), refused):
        others = [each for each in columns if all(each.column != x.column for x in pocket)]
        if len(pocket) == MOST_CONDITIONS or not others:
            return []
        pocket.append(max((_best(each, inside, refused) for each in others), key=lambda found: found[0])[1])
    for _ in range(2 * len(pocket)):
        first, *pocket = pocket
        if not _is_unbooked(inside := _within(pocket, left), refused):
            own = next(each for each in columns if each.column == first.column)
            pocket.append(_best(own, inside, refused, widest=True)[1])
    return pocket


def _best(column: _Input, among: Flags, refused: Flags, widest: bool = False) -> tuple[float, Condition]:
    """The condition that best singles out the refused, by its z; or the `widest` that holds next to no booked loan."""
    lost, made = (
        column.choices @ np.bincount(column.places[among & x], minlength=len(column.bins)) for x in (refused, ~refused)
    )
    size = lost + made
    worth = (lost - refused[among].mean() * size) / np.sqrt(np.maximum(size * (1 - size / among.sum()), 1))
    worth = np.where(made <= KNOCK_OUT * lost, lost - made / KNOCK_OUT / 4, -1) if widest else worth
    inside = column.choices[worth.argmax()]
    return float(worth.max()), Condition(column.column, column.bins, inside, inside[column.places])


def _within(pocket: list[Condition], left: Flags) -> Flags:
    return np.asarray(np.all([left, *(each.rows for each in pocket)], axis=0))


def _is_unbooked(rows: Flags, refused: Flags) -> bool:
    return bool((rows & ~refused).sum() <= KNOCK_OUT * (rows & refused).sum())
