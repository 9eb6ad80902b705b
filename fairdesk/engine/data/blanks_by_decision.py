"""Names and places that are filled in more often after one decision, as when only the booked loans are geocoded.

An estimate that used them would tell the decision, and show gaps where there are none.
"""

import math
from dataclasses import replace

import numpy as np

from fairdesk.engine.data.estimation.places import distinct_cells, read_codes
from fairdesk.engine.data.groups import GroupRule
from fairdesk.engine.data.table import Column, Flags, Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.estimation import LEVELS

MOST_APART = 0.1
"""A smaller difference in blanks moves a gap by less than leaving the column out would."""
BEYOND_CHANCE = 4


def without_uneven_sources(rule: GroupRule, table: Table, refused: Flags | None) -> tuple[GroupRule, list[Message]]:
    """The rule without such columns, and the warnings. `refused` may also be the withdrawn.

    What the estimate cannot do without, or may not overrule, stays in: sex's first name, and what was declared.
    """
    if rule.parts:
        return replace(rule, parts=tuple(without_uneven_sources(x, table, refused)[0] for x in rule.parts)), []
    if not rule.estimation or refused is None or refused.all() or not refused.any():
        return rule, []
    estimation, notes = rule.estimation, []
    named = estimation.sources | ({"column": rule.column} if rule.column else {})
    for key, name in named.items():
        if (column := table.find(name)) is None:
            continue
        blank = rule.is_unknown(column) if key == "column" else _blank(column, key)
        shares = [float(blank[side].mean()) for side in (refused, ~refused)]
        error = math.sqrt(blank.mean() * (1 - blank.mean()) * (1 / refused.sum() + 1 / (~refused).sum()))
        if abs(shares[0] - shares[1]) > max(MOST_APART, BEYOND_CHANCE * error):
            dropped = estimation.estimate == "race" and key != "column"
            estimation = estimation.model_copy(update={key: None}) if dropped else estimation
            found = say("uneven.found", column=column.name, refused=shares[0], others=shares[1])
            notes.append(say("uneven.dropped" if dropped else "uneven.kept", found=found, name=rule.name))
    return replace(rule, estimation=estimation), notes


def _blank(column: Column, key: str) -> Flags:
    if key not in LEVELS:
        return column.is_empty()
    cells = distinct_cells(column)
    return np.asarray(read_codes(cells, key)[0] < 0)[cells.codes]
