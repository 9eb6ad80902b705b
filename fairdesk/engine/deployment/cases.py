"""Made-up applicants on either side of each edge of a policy, with what `apply` decides for them."""

from collections.abc import Iterator
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np
import pandas as pd

from fairdesk.engine.deployment.plan import Field, Plan, Value
from fairdesk.engine.exhibits.sheet import Sheet, as_text
from fairdesk.engine.policies.private_values import columns_held
from fairdesk.engine.study.cells import cell_text
from fairdesk.engine.study.reading import ColumnSettings

UNSEEN = "never seen before"
DRAWN, MIXED = 2000, 50
MOST_OF_AN_INPUT = 40
# Few enough for every reader of CSV to get the same double.
_DIGITS = Context(9, ROUND_FLOOR)


def made_up_cases(plan: Plan) -> Sheet:
    """Each input in turn takes each of its values, for an applicant who is only just approved.

    Then come the applicants nearest the cut-off on either side, some mixed ones, and one with no data.
    """
    usual = [list(_usual(plan, place)) for place in range(len(plan.fields))]
    draw = np.random.default_rng(0)
    plain = [[each for each in own if is_plain(each)] or [UNSEEN] for own in usual]
    drawn = [tuple(own[draw.integers(len(own))] for own in plain) for _ in range(DRAWN)]
    decided = _decided(plan, drawn)
    merit = decided["score"] * (1 if plan.higher_is_better else -1)
    sides = (
        merit[decided["approved"] == 1].sort_values().index,
        merit[decided["approved"] == 0].sort_values().index[::-1],
    )
    nearest = [drawn[at] for side in sides for at in side[:3]]
    cases = [
        (*nearest[0][:place], value, *nearest[0][place + 1 :])
        for place, field in enumerate(plan.fields)
        for value in (*usual[place], *_unusual(plan, field))
    ]
    cases = list(dict.fromkeys([*cases, *nearest, *drawn[:MIXED], (None,) * len(usual)]))
    decided = _decided(plan, cases)
    results = zip(decided["approved"].tolist(), decided["score"].tolist(), strict=True)
    lines = [(*case, approved, None if np.isnan(x) else x) for case, (approved, x) in zip(cases, results, strict=True)]
    return Sheet(
        "test_cases", (*(x.name for x in plan.fields), *map(plan.output_name, ("approved", "score"))), list(lines)
    )


def is_plain(cell: object) -> bool:
    """A CSV file has to mark a text that starts like a formula, and the case would then test another text."""
    return not isinstance(cell, str) or as_text(cell) == cell


def _decided(plan: Plan, cases: list[tuple[Value, ...]]) -> pd.DataFrame:
    frame = pd.DataFrame(cases, columns=[each.name for each in plan.fields], dtype=object)
    return plan.saved.decide(frame)


def _usual(plan: Plan, place: int) -> Iterator[Value]:
    field, bins = plan.fields[place], plan.card.bins[place] if plan.card else ()
    if not field.is_number and field.name in columns_held(plan.saved.notes):
        # An earlier release's policy knows real names, which a made-up applicant must not bear.
        yield UNSEEN
        return
    if not field.is_number:
        listed = [value for each in bins for value in each.values]
        yield from listed or field.input.categories[: 5 * MOST_OF_AN_INPUT] or [UNSEEN]
        return
    edges = sorted({end for each in bins for end in (each.low, each.high) if end is not None})
    if not plan.card:
        edges = sorted(
            {x.threshold for tree in plan.trees for x in tree.splits if x.input == place and abs(x.threshold) < 1e15}
        )
        edges = edges[:: len(edges) // MOST_OF_AN_INPUT + 1]
    for edge in edges or [0.0]:
        if abs(edge) < 1e-30:
            yield from (-1e-4 if edge < 0 else 1e-4, 0.0)
        else:
            yield float(below := _DIGITS.plus(Decimal(repr(edge))))
            yield float(_DIGITS.next_plus(below))
    yield from (float(value) for each in bins for value in each.values)


def _unusual(plan: Plan, field: Field) -> Iterator[Value]:
    """A blank, each value that the study recodes or takes for missing, and a new category."""
    settings = plan.saved.schema.columns.get(field.name, ColumnSettings())
    yield None
    if field.is_number:
        yield from field.numbers
        yield from field.words
    else:
        yield from map(cell_text, (*plan.saved.schema.missing, *settings.missing, *settings.recode))
        yield -999_999.0 if settings.type == "number" else UNSEEN
