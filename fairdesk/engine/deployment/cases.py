"""Made-up applicants on either side of each edge of a policy, with what `apply` decides for them."""

import re
from collections.abc import Iterator, Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import compress, product

import numpy as np
import pandas as pd

from fairdesk.engine.base import Translator
from fairdesk.engine.deployment.plan import Field, Plan, Sum, Value
from fairdesk.engine.exhibits.sheet import Sheet, TableValue, as_text
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.scorecard import DECIMALS
from fairdesk.engine.policies.private_values import columns_held
from fairdesk.engine.policies.rule import Reach
from fairdesk.engine.policies.saved import REASON_COLUMNS
from fairdesk.engine.study.cells import cell_key, cell_text
from fairdesk.engine.study.reading import ColumnSettings

UNSEEN, WORD = "never seen before", "10+"
DRAWN, MIXED = 2000, 50
MOST_OF_AN_INPUT = 40
_NUMBER = re.compile(r"-?\d+(\.\d*)?")
# Few enough for every reader of CSV to get the same double.
_DIGITS = Context(9, ROUND_FLOOR)


def made_up_cases(plan: Plan, translator: Translator) -> Sheet:
    """Each input in turn takes each of its values, for an applicant who is only just approved.

    An input of the reach does so again for the best applicant, whom nothing else refuses. Then come the applicants
    nearest each cut-off on either side, some mixed ones, and one with no data. Last come those that
    `needs_text`: they have a word where a number belongs, and so cannot be put in a column of numbers.
    """
    rule, names = plan.saved.policy.rule, plan.saved.columns
    usual: dict[str, list[Value]] = {name: [] for name in names}
    for own in plan.sums:
        for place, field in enumerate(own.fields):
            usual[field.name] += _usual(plan, own, place)
    draw, plain = np.random.default_rng(0), [_to_draw(plan, *each) for each in usual.items()]
    drawn = [tuple(own[draw.integers(len(own))] for own in plain) for _ in range(DRAWN)]
    applicants = _applicants(plan, drawn, names)
    rules = (rule.within(Reach()) if plan.sums[1:] else rule, *rule.reach.conditions)
    failed = np.array([each.approval(applicants) == 0 for each in rules])
    nearest, best = [], []
    for each, fails in zip(rules, failed, strict=True):
        merit, others = np.asarray(each.ranking(applicants)), failed.sum(axis=0) - fails
        for side, distance in ((~fails, merit), (fails, -merit)):
            nearest += [drawn[at] for at in np.lexsort((distance, others)) if side[at]][:3]
        best.append(drawn[np.lexsort((-merit, failed.sum(axis=0)))[0]])
    cases = [
        (*base[:place], value, *base[place + 1 :])
        for place, name in enumerate(names)
        for base in (nearest[0], *best[: name in rule.reach.columns()])
        for value in (*usual[name], *(x for field in plan.fields if field.name == name for x in _unusual(plan, field)))
    ]
    numbers = [place for place, name in enumerate(names) if plan.saved.schema.columns[name].type == "number"]
    worded = [at for at in numbers if any(isinstance(case[at], str) for case in cases)] or numbers[:1]
    cases += [(*nearest[0][:at], WORD, *nearest[0][at + 1 :]) for at in worded]
    unique = dict.fromkeys([*cases, *nearest, *drawn[:MIXED], (None,) * len(usual)])
    needs_text = {
        x: any(isinstance(x[at], str) and not _NUMBER.fullmatch(str(x[at])) for at in numbers) for x in unique
    }
    cases = sorted(unique, key=needs_text.__getitem__)
    lines = enumerate(zip(cases, _results(plan, cases, translator), strict=True), 1)
    source = plan.saved.schema.id
    first = plan.heading(source) if source and source not in (*names, *plan.results) else plan.output_name("case")
    columns = (first, *map(plan.heading, names), *map(plan.output_name, (*plan.results, "needs_text")))
    return Sheet("test_cases", columns, [(at, *case, *own, int(needs_text[case])) for at, (case, own) in lines])


def _results(plan: Plan, cases: Sequence[tuple[Value, ...]], translator: Translator) -> list[list[TableValue]]:
    """What `apply` gives, without the reasons of a floor on trees, which no other system can give."""
    names, rule = plan.saved.columns, plan.saved.policy.rule
    decided = plan.saved.decide(pd.DataFrame(cases, columns=list(names), dtype=object), translator)
    decided = decided.loc[:, ~decided.columns.duplicated(keep="last")][list(plan.results)].astype(object)
    if plan.gives_reasons and plan.has_trees and (floor := rule.reach.floor):
        applicants = _applicants(plan, cases, names)
        by_floor = (rule.within(Reach()).approval(applicants) > 0) & (floor.approval(applicants) == 0)
        decided.loc[by_floor & decided["score"].notna(), list(REASON_COLUMNS)] = None
    return list(decided.where(decided.notna(), None).to_numpy().tolist())


def is_plain(cell: object) -> bool:
    """A CSV file has to mark a text that starts like a formula, and the case would then test another text."""
    return not isinstance(cell, str) or as_text(cell) == cell


def _applicants(plan: Plan, cases: Sequence[tuple[Value, ...]], names: Sequence[str]) -> Applicants:
    return Applicants(plan.saved.schema.from_frame(pd.DataFrame(cases, columns=list(names), dtype=object), names))


def _to_draw(plan: Plan, name: str, usual: list[Value]) -> list[Value]:
    """Those within the column's bounds, or next to no drawn applicant might be approved."""
    values = [each for each in usual if is_plain(each)] or [UNSEEN]
    if bounds := tuple(each for each in plan.saved.policy.rule.reach.bounds if [name] == list(each.columns())):
        passed = Reach(None, bounds).passes(_applicants(plan, [(each,) for each in values], [name]))
        return list(compress(values, passed)) or values
    return values


def _usual(plan: Plan, own: Sum, place: int) -> Iterator[Value]:
    field, bins = own.fields[place], own.card.bins[place] if own.card else ()
    if not field.is_number and field.name in columns_held(plan.saved.notes):
        # An earlier release's policy knows real names, which a made-up applicant must not bear.
        yield UNSEEN
        return
    if not field.is_number:
        listed = [value for each in bins for value in each.values]
        others = sorted(set(field.input.categories) - set(map(cell_key, listed)))
        yield from [*listed, *others[: 5 * MOST_OF_AN_INPUT]] or [UNSEEN]
        return
    edges = sorted({end for each in bins for end in (each.low, each.high) if end is not None})
    if own.card and field is own.corrected:
        # The scores that the points bring to the cut-off, and to just under it.
        added = sorted({sum(x) for x in product(*({each.points for each in bins} for bins in own.card.bins))})
        needed = [own.cutoff - own.card.base - x for x in added[:: len(added) // MOST_OF_AN_INPUT + 1]]
        edges = [round(x - under, 12) for x in needed for under in (10.0**-DECIMALS, 0) if abs(x) < 1e15]
    elif not own.card:
        splits = (each for tree in own.trees for each in tree.splits if each.input == place)
        edges = sorted({each.threshold for each in splits if abs(each.threshold) < 1e15})
        edges = edges[:: len(edges) // MOST_OF_AN_INPUT + 1]
    for edge in edges or [0.0]:
        if abs(edge) < 1e-30:
            yield from (-1e-4 if edge < 0 else 1e-4, 0.0)
        else:
            yield float(below := _DIGITS.plus(Decimal(repr(edge))))
            yield float(_DIGITS.next_plus(below))
    # An edge that goes with the bin above it needs a case under it.
    for edge in (each.high for each in bins if each.high is not None and not each.has_high):
        yield float(_DIGITS.next_minus(Decimal(repr(edge)))) if edge else -1e-4
    yield from (float(value) for each in bins for value in each.values)


def _unusual(plan: Plan, field: Field) -> Iterator[Value]:
    """A blank, each value that the study recodes or takes for missing, and a new category."""
    settings = plan.saved.schema.columns.get(field.name, ColumnSettings())
    yield None
    if field.is_number:
        yield from field.numbers
        yield from field.words
        yield from [] if field.missing is None else [field.missing]
    else:
        yield from map(cell_text, (*plan.saved.schema.missing, *settings.missing, *settings.recode))
        yield -999_999.0 if settings.type == "number" else UNSEEN
        # As a column of NUMERIC writes a code, and as a category may be typed.
        known = () if field.name in columns_held(plan.saved.notes) else field.input.categories
        yield from [f"{key}.00" for key in known if re.fullmatch(r"0|[1-9]\d*", key)][:1]
        yield from [key.upper().replace(" ", "\n") for key in known if key.isascii() and " " in key][:1]
