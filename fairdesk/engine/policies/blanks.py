"""Scores a blank that the models never learnt at the applicant's least favourable usual value.

Left alone, LightGBM takes such a blank for 0, which for a count of late payments is the best value there is.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.reading.table import Codes, Column, Floats, Table

TRIED_AT_ONCE = 100_000
MADE_UP_APPLICANTS = 90


def with_least_favourable(
    applicants: Applicants, models: tuple[Model, ...], inputs: tuple[Input, ...], merit: Callable[[Applicants], Floats]
) -> Applicants:
    """The applicants as the models are to read them. `merit` is the figure that the rule wants to be high.

    An applicant's several blanks are settled in turn, twice over, which need not find their very worst combination.
    A model that decides alone has one `stand_in` for each input, so that a loan system can do likewise.
    """
    blanks, table = applicants.blanks_to_fill(inputs), applicants.table
    read = replace(table, columns={name: table.column(name) for model in models for name in model.names})
    usual = applicants.baseline.columns if applicants.baseline else {}
    if len(models) == 1:
        for each, rows in blanks.items():
            read = _filled(read, each, np.flatnonzero(rows), np.full(rows.sum(), stand_in(models[0], each, usual)))
        return applicants.read_as(read)
    for each, rows in blanks.items():
        choices = _choices(each, usual[each.name])
        read = _filled(read, each, np.flatnonzero(rows), choices[np.full(rows.sum(), len(choices) // 2)])
    counts = sum(blanks.values(), np.zeros(len(applicants), int))
    for fewest in (1, 2):
        for each, rows in blanks.items():
            if len(own := np.flatnonzero(rows & (counts >= fewest))):
                choices = _choices(each, usual[each.name])
                batches = np.array_split(own, len(own) * len(choices) // TRIED_AT_ONCE + 1)
                so_far = applicants.read_as(read)
                worst = np.concatenate([_worst(so_far.take(batch), each, choices, merit) for batch in batches])
                read = _filled(read, each, own, choices[worst])
    return applicants.read_as(read)


def stand_in(model: Model, column: Input, usual: Mapping[str, UsualValues]) -> float:
    """The usual value of an input that gives the lowest mean score, over made-up applicants of usual values."""
    return _stand_in(model, column, tuple(usual.get(name, UsualValues()) for name in model.names))


@lru_cache(maxsize=256)
def _stand_in(model: Model, column: Input, usual: tuple[UsualValues, ...]) -> float:
    made_up = np.full((MADE_UP_APPLICANTS, len(usual)), np.nan, np.float32)
    for place, (each, own) in enumerate(zip(model.inputs, usual, strict=True)):
        if len(choices := _choices(each, own)):
            # The legacy generator, whose draws NumPy never changes.
            made_up[:, place] = choices[np.random.RandomState(place).randint(len(choices), size=len(made_up))]
    choices = _choices(column, usual[place := model.inputs.index(column)])
    tried = np.tile(made_up, (len(choices), 1))
    tried[:, place] = np.repeat(choices, len(made_up))
    return float(choices[model.score(tried, lambda: None).reshape(len(choices), -1).mean(axis=1).argmin()])


def _choices(column: Input, usual: UsualValues) -> Floats:
    """The usual values as a model encodes them."""
    return np.array(usual.numbers if column.type == "number" else [*map(column.categories.index, usual.words)], float)


def _worst(applicants: Applicants, column: Input, choices: Floats, merit: Callable[[Applicants], Floats]) -> Codes:
    tried = applicants.take(np.repeat(np.arange(len(applicants)), len(choices)))
    read = _filled(tried.model_table, column, np.arange(len(tried)), np.tile(choices, len(applicants)))
    return np.asarray(merit(tried.read_as(read)).reshape(len(applicants), -1).argmin(axis=1))


def _filled(table: Table, column: Input, rows: Codes, choices: Floats) -> Table:
    values, name = column.encode(table).copy(), column.name
    values[rows] = choices
    if column.type == "number":
        filled = Column(name, "number", values)
    else:
        codes = np.nan_to_num(values, nan=-1).astype(int)
        filled = Column(name, "text", text=pd.Categorical.from_codes(codes, pd.Index(column.categories, dtype=object)))
    return table.with_column(filled)
