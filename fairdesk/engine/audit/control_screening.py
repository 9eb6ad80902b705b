"""The controls that cannot serve, and those that need a warning. Judged without the test rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from fairdesk.engine.audit.input_screening import Indicators, SingleInput, group_aucs, group_indicators
from fairdesk.engine.audit.leaks import MOST_ROWS_SCREENED
from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.portfolio.loan_fields import read_refusals
from fairdesk.engine.portfolio.membership import one_group
from fairdesk.engine.portfolio.portfolio import Portfolio, PreparedPortfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Column
from fairdesk.engine.stats.means import moments_by
from fairdesk.engine.stats.stages import stages_of
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import heading_words
from fairdesk.engine.study.columns import Role
from fairdesk.engine.study.profile import Profile

PROXY_AUC = 0.9
MOSTLY_MISSING = 0.9
YES_OR_NO_THRESHOLD = 0.02
LOWEST_SCORE, HIGHEST_SCORE, FEWEST_SCORES = 300, 900, 30
_SCORE = re.compile(r"scor(e|ing)|fico|vantage|beacon|empirica|schufa|cotation|note (de )?(risque|credit)")
_NO_SCORE = re.compile(r"type|model|version|date|reason|source|flag|fraud|tract|walk|advantage|\bco ?(app|borr)")
_REFUSED: dict[Role, str] = {"id": "id", "id_like": "id", "attribute": "protected", "personal": "personal"}
_REFUSED |= dict.fromkeys(("decision", "outcome", "price", "reason"), "later")


@dataclass(frozen=True)
class ScreenedControls:
    """The controls that are left out, of the decision and of the price."""

    dropped: tuple[str, ...] = ()
    dropped_of_price: tuple[str, ...] = ()
    warnings: tuple[Message, ...] = ()
    tests: dict[str, float] = field(default_factory=dict)
    """The threshold of each test that can be made."""


def with_usable_tests(screened: ScreenedControls, study: Study, portfolio: Portfolio) -> ScreenedControls:
    """With the tests' thresholds, and a warning for each test that cannot be made or that loses a control."""
    refused, stages = read_refusals(portfolio.table, study.existing), stages_of(study, None)
    tests, warnings = dict[str, float](), list(screened.warnings)
    for test in study.test:
        column = portfolio.table.column(test.column)
        values = np.full(len(portfolio), np.nan)
        if test.values or column.type == "number":
            values = stages[test.name].read(portfolio.table, None if refused is None else np.where(refused, 0.0, 1.0))
        (spread,) = moments_by(values, portfolio.weight, one_group(len(values)), None if test.values else column.spread)
        if not spread.size or spread.squares <= 1e-18 * spread.size * spread.mean**2:
            words = not (test.values or column.type == "number" or column.is_empty().all())
            fault = "words" if words else "constant" if spread.size else "blank"
            warnings.append(say(f"test.{fault}", test=test.name, column=column.name))
            continue
        usual = YES_OR_NO_THRESHOLD if test.values else float(f"{(spread.squares / spread.size) ** 0.5 / 10:.3g}")
        tests[test.name] = test.threshold or usual
        named = (study.existing.controls if study.existing else ()) if test.controls is None else test.controls
        if own := tuple(name for name in named if name not in stages[test.name].controls):
            warnings.append(say("test.own_control", test=test.name, columns=own))
    return replace(screened, warnings=tuple(warnings), tests=tests)


@lru_cache(1000)
def names_credit_score(heading: str) -> bool:
    words = " ".join(heading_words(heading))
    return bool(_SCORE.search(words)) and not _NO_SCORE.search(words)


def _has_shape_of_score(column: Column) -> bool:
    """Whether its numbers are whole, and spread over the upper part of a bureau's range."""
    if column.type != "number" or column.numbers is None or not len(filled := column.numbers[column.numbers > 0]):
        return False
    low, middle, high = np.quantile(filled[:MOST_ROWS_SCREENED], [0.01, 0.5, 0.95])
    values = np.unique(filled[:MOST_ROWS_SCREENED])
    in_range = low >= LOWEST_SCORE and middle > 600 and high <= HIGHEST_SCORE
    return bool(in_range and len(values) > FEWEST_SCORES and not (values % 1).any())


def screen_controls(
    study: Study, profile: Profile, prepared: PreparedPortfolio, roles: Roles, check: Check
) -> ScreenedControls:
    """A loan's terms follow the decision and not the price, so they may be among the `price_controls`."""
    of_tests = [name for test in study.test for name in test.controls or ()]
    if not (existing := study.existing) or not (existing.controls or existing.price_controls or of_tests):
        return ScreenedControls()
    everyone, refused, warnings = prepared.portfolio, set[str](), []
    parts = tuple(everyone.part(rows[:MOST_ROWS_SCREENED]) for rows in prepared.parts[:2])
    leaks, attributes = {*prepared.dropped_controls}, group_indicators(parts)
    for name in dict.fromkeys([*existing.controls, *existing.controls_of_price, *of_tests]):
        check()
        column = everyone.table.column(name)
        role, empty = roles.by_column[column.name], column.is_empty()
        fault = _REFUSED.get(role)
        if column.name in roles.allowed and fault not in ("later", "personal"):
            fault = None
        if role == "price" and name not in (*existing.controls, *existing.controls_of_price):
            fault = None
        if (codes := column.cells.codes).min() == codes.max():
            fault = "constant"
        if fault:
            refused.add(name)
            warnings.append(say(f"controls.{fault}", column=column.name))
        elif name not in leaks:
            if (share := float(np.average(empty, weights=everyone.weight))) >= MOSTLY_MISSING:
                warnings.append(say("controls.mostly_missing", column=column.name, share=share))
            words = " ".join(heading_words(name))
            if not (_SCORE.search(words) or _NO_SCORE.search(words)) and _has_shape_of_score(column):
                warnings.append(say("controls.taken_for_score", column=name))
            if role == "attribute" or profile.characteristic(column.name) or name in study.model.protected:
                warnings.append(say("controls.names_protected", column=column.name))
            else:
                warnings += _proxy_warnings(column.name, parts, attributes)
    if existing.price_controls is not None:
        found = {name: roles.by_column[everyone.table.column(name).name] for name in existing.price_controls}
        leaks = {name for name, role in found.items() if role == "after_outcome"}
        if terms := tuple(name for name, role in found.items() if role == "after_decision" and name not in refused):
            warnings.append(say("controls.of_price_alone", columns=terms))
    return ScreenedControls(
        tuple(name for name in existing.controls if name in (*refused, *prepared.dropped_controls)),
        (*(x for x in existing.controls_of_price if x in (*refused, *leaks)), *(x for x in of_tests if x in refused)),
        tuple(warnings),
    )


def _proxy_warnings(name: str, parts: tuple[Portfolio, ...], attributes: Indicators) -> Iterator[Message]:
    if not all(map(len, parts)):
        return
    alone = SingleInput(name, parts)
    for attribute, groups in attributes.items():
        apart = parts[0].attributes[attribute].rule.not_judged
        areas = group_aucs(alone, {group: own for group, own in groups.items() if group not in apart})
        if areas and areas[group := max(areas, key=areas.__getitem__)] >= PROXY_AUC:
            yield say("controls.proxy", column=name, group=group, attribute=attribute, auc=areas[group])
