"""Reads the probabilities that came with the file."""

from collections.abc import Iterable

import numpy as np

from fairdesk.engine.data.table import Floats, Table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say

ROUNDING = 0.005
"""Each probability may be off by so much, as when it is written with two decimals."""
FEWEST_OVER_ONE = 0.05
"""The share of the rows that must hold a figure well over 1, for the file to be in percent."""
FEWEST_IN_FRACTIONS = 10


def given_chances(table: Table, names: Iterable[str], setting: str | None) -> tuple[Floats, list[Message]]:
    """A line for each column. A row that holds no probabilities has zeros. No note quotes a cell."""
    columns, notes = [table.column(name, setting) for name in names], []
    for column in columns:
        if column.type != "number" and not column.is_empty().all():
            raise FairDeskError(say("given.not_numbers", column=column.name), setting)
    chances = np.array([np.full(table.rows, np.nan) if each.numbers is None else each.numbers for each in columns])
    named, blank = tuple(each.name for each in columns), np.isnan(chances)
    chances[blank] = 0
    filled = chances.any(axis=0)
    if (large := (chances > 1.5).sum(axis=1) > FEWEST_OVER_ONE * filled.sum()).any():
        if (fractions := ~large & (chances.max(axis=1) <= 1) & (chances.max(axis=1) > 0.5)).any():
            raise FairDeskError(
                say("given.two_scales", percent=named[large.argmax()], other=named[fractions.argmax()]), setting
            )
        # Rows in fractions pile up at a sum of 1, where rows in percent are as rare as just above it.
        at_one, above = np.histogram(chances.sum(axis=0), [0.5, 1.05, 1.6])[0]
        if at_one > 3 * above + FEWEST_IN_FRACTIONS:
            raise FairDeskError(say("given.mixed_rows", columns=named, rows=int(at_one)), setting)
        chances /= 100
        notes.append(say("given.percent", columns=named))
    totals, room = chances.sum(axis=0), ROUNDING * len(columns) + 1e-9
    faults = {
        "over_one": totals > 1 + room,
        "negative": (chances < 0).any(axis=0),
        "blank": blank.any(axis=0) & (totals < 1 - room),
    }
    if 2 * faults["over_one"].sum() > filled.sum():
        raise FairDeskError(say("given.mostly_over_one", columns=named, rows=table.count(faults["over_one"])), setting)
    notes += [
        say(f"given.{kind}", columns=named, rows=table.count(rows)) for kind, rows in faults.items() if rows.any()
    ]
    usable = ~np.any(list(faults.values()), axis=0) & filled
    chances[:, ~usable] = 0
    # Where every row sums to 1 but for rounding, the remainder is no group.
    whole = usable & ((totals > 1) | bool((totals[usable] >= 1 - room).all()))
    return chances / np.where(whole, totals, 1), notes
