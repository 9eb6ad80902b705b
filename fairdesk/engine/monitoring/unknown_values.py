"""Whether too many of a period's rows have a decision, outcome or group that the study does not know."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.audit.baselines import named_values
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.groups import GroupRule, value_counts
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.stats.counts import total
from fairdesk.engine.study.cells import REST, UNKNOWN, cell_key

INCOMPLETE_SHARE = 0.1 - 1e-12
# In standard deviations: a group's size varies by chance from one period to the next.
SHORTFALL = 3


@dataclass(frozen=True, eq=False)
class _Unknown:
    """The rows of one column that the study does not know.

    `in_study` is the share of such rows that the study had too, where its results do not list their values.
    """

    column: str
    rows: Flags
    in_study: float = 0.0


def why_incomplete(results: Results, table: Table, weight: Floats) -> tuple[Message, ...]:
    """Empty if the period is complete. `table` still holds the rows that have no decision."""
    declared = (rule for rule in results.monitoring.groups.values() if not rule.estimation)
    rules = [rule for rule in declared if rule.column and table.find(rule.column) is not None]
    blanks = [each for each in _blanks(results, table, rules) if each.rows.any() and not each.rows.all()]
    unknown = [each for each in _unknown_values(results, table) if each.rows.any()]
    # A blank is a new value where the study had none. Otherwise only its share of all the rows can be compared.
    unknown += [each for each in blanks if not each.in_study]
    more_blanks = tuple(
        say("period.blank_share", share=found[0], column=each.column, usual=each.in_study)
        for each in blanks
        if (found := _too_many([each], weight))
    )
    # A group's applicants may have been recoded as a value that the study had too, such as "not provided".
    lost: list[Message] = []
    for rule in rules:
        column, usual = table.column(rule.column or ""), _study_shares(results, rule).get(UNKNOWN, 0.0)
        lost += _shrunken_groups(results, rule, table, _Unknown(column.name, rule.is_unknown(column), usual), weight)
    return more_blanks or _new_values(results, table, rules, unknown, weight) or tuple(lost)


def why_unestimated(results: Results, portfolio: Portfolio) -> tuple[Message, ...]:
    """Whether many more rows than in the study have nothing to estimate their group from."""
    found = []
    for name, grouping in portfolio.attributes.items():
        if grouping.rule.estimation and UNKNOWN in grouping.names:
            share = float(np.average(grouping.weights(UNKNOWN), weights=portfolio.weight))
            if share - (usual := _study_shares(results, grouping.rule).get(UNKNOWN, 0.0)) >= INCOMPLETE_SHARE:
                found.append(say("period.unestimated", attribute=name, share=share, usual=usual))
    return tuple(found)


def lost_segments(results: Results, portfolio: Portfolio) -> Iterator[Message]:
    """The study's large segments that the period lacks, unless it has new ones, as where they are years."""
    if portfolio.segment and set(portfolio.segment.known) <= set(results.segments):
        for name in (each for each in results.segments if each not in portfolio.segment.names):
            counts = results.audit(results.audited.name, next(iter(results.attributes)), name).counts
            if total(counts.values()).applicants >= INCOMPLETE_SHARE * results.audited.total.applicants:
                yield say("period.lost_segment", segment=name)


def _new_values(
    results: Results, table: Table, rules: list[GroupRule], unknown: list[_Unknown], weight: Floats
) -> tuple[Message, ...]:
    if not unknown:
        return ()
    # By applicants, and then by rows: either is enough.
    for sizes in (weight, np.ones(table.rows)):
        if found := _too_many(unknown, sizes):
            return (say("period.unknown_share", share=found[0], columns=found[1]),)
        if reasons := tuple(each for rule in rules for each in _within_groups(rule, table, unknown, sizes)):
            return reasons
    pairs = [(rule, each) for rule in rules for each in unknown if cell_key(each.column) == cell_key(rule.column or "")]
    return tuple(reason for rule, each in pairs for reason in _shrunken_groups(results, rule, table, each, weight))


def _unknown_values(results: Results, table: Table) -> Iterator[_Unknown]:
    """A value that the study had too, and left out, such as `withdrawn`, is known. Blanks are counted apart."""
    others, outcome = results.monitoring.other_values, results.study.outcome
    by_key = {cell_key(name): values for name, values in (others or {}).items()}
    unlisted = {cell_key(name): share for name, share in results.monitoring.unlisted_shares.items()}
    for column, named in named_values(results.study, results.monitoring, table):
        rows = ~named & ~column.is_empty() & ~column.is_among(by_key.get(key := cell_key(column.name), ()))
        # One word on every row of the outcome, such as `pending`, is no new spelling of both good and bad.
        if outcome and key == cell_key(outcome.column) and rows.all() and len(value_counts(column)) == 1:
            continue
        yield _Unknown(column.name, rows, (_unnamed_shares(results) if others is None else unlisted).get(key, 0.0))


def _blanks(results: Results, table: Table, rules: list[GroupRule]) -> Iterator[_Unknown]:
    """The rows with no decision or no group, which no gap takes in. An outcome may well be still to come."""
    existing = results.study.existing
    if existing and (column := table.find(existing.decision or existing.audited_score or "")) is not None:
        yield _Unknown(column.name, column.is_empty(), _unnamed_shares(results)[cell_key(column.name)])
    for rule in rules:
        column = table.column(rule.column or "")
        yield _Unknown(column.name, column.is_empty(), _study_shares(results, rule).get(UNKNOWN, 0.0))


def _unnamed_shares(results: Results) -> dict[str, float]:
    """By column, the share of the study's rows that had no decision, outcome or named group."""
    existing, outcome, counts = results.study.existing, results.study.outcome, results.audited.total
    shares = {}
    if existing:
        steps = results.provenance.steps
        dropped, used = (sum(each.rows for each in steps if each.step.kind == kind) for kind in ("undecided", "used"))
        shares[existing.decision or existing.score] = dropped / (dropped + used)
    if outcome and counts.approved:
        shares[outcome.column] = counts.unknown_approved / counts.approved
    for rule in results.monitoring.groups.values():
        unnamed = [UNKNOWN, *(group for group, selector in rule.groups.items() if selector == REST)]
        shares[rule.column] = sum(_study_shares(results, rule).get(group, 0.0) for group in unnamed)
    return {cell_key(name): share for name, share in shares.items() if name}


def _within_groups(rule: GroupRule, table: Table, unknown: list[_Unknown], weight: Floats) -> Iterator[Message]:
    codes = rule.assign(table)
    others = [each for each in unknown if cell_key(each.column) != cell_key(rule.column or "")]
    for code, group in enumerate(rule.names):
        if found := _too_many(others, weight * (codes == code)):
            yield say("period.unknown_in_group", attribute=rule.name, group=group, share=found[0], columns=found[1])


def _too_many(unknown: list[_Unknown], weight: Floats) -> tuple[float, tuple[str, ...]] | None:
    """The share of the weight that has an unknown value, and in which columns."""
    if not (own := [each for each in unknown if weight @ each.rows]):
        return None
    share = float(weight @ np.any([each.rows for each in own], axis=0) / weight.sum())
    enough = share - sum(each.in_study for each in own) >= INCOMPLETE_SHARE
    return (share, tuple(dict.fromkeys(each.column for each in own))) if enough else None


def _study_shares(results: Results, rule: GroupRule) -> dict[str, float]:
    counts = results.audit(results.audited.name, rule.name).counts
    return {group: each.applicants / total(counts.values()).applicants for group, each in counts.items()}


def _shrunken_groups(
    results: Results, rule: GroupRule, table: Table, unknown: _Unknown, weight: Floats
) -> Iterator[Message]:
    """Nothing says whose group a new spelling is, so look for a group that has lost as many applicants."""
    codes, shares = rule.assign(table), _study_shares(results, rule)
    strays = weight @ unknown.rows - unknown.in_study * weight.sum()
    for code, group in enumerate(rule.names):
        expected, found = shares.get(group, 0.0) * weight.sum(), float(weight @ (codes == code))
        lost = min(expected - found, strays)
        beyond_chance = expected - found > SHORTFALL * np.sqrt(expected * (weight @ weight) / weight.sum())
        if beyond_chance and lost >= INCOMPLETE_SHARE * (found + lost) > 0:
            figures = {"found": found, "expected": float(expected), "rows": int(unknown.rows.sum())}
            yield say("period.group_shrank", attribute=rule.name, group=group, column=unknown.column, **figures)
