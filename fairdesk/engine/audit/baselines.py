"""What a run keeps for monitoring: its groups, the values it named, and how its inputs and scores are spread."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fairdesk.engine.audit.results import MonitoringBaseline, Results
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import CancelledError
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.portfolio.groups import GroupRule, value_counts
from fairdesk.engine.portfolio.loan_fields import BAD, read_decision, read_outcome
from fairdesk.engine.portfolio.membership import sums_within
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.privacy import may_quote
from fairdesk.engine.reading.notation import notations_of
from fairdesk.engine.reading.table import Column, Flags, Floats, Table
from fairdesk.engine.stats.sizes import SMALL_GROUP
from fairdesk.engine.stats.stability import Bands, learn_bands
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import REST
from fairdesk.engine.study.columns import Role

WATCHED: tuple[Role, ...] = ("input", "protected", "attribute", "score")
MOST_OTHER_VALUES = 200


def with_baseline(results: Results, rows: StudyRows, whole: Table) -> Results:
    """`whole` is the file before any row was left out.

    A cancelled run stops here too, so it may lack the bands of some inputs and scores.
    """
    study, everyone = rows.study, rows.context.everyone
    table = everyone.table
    bad, refused = (study.outcome.bad if study.outcome else ()), (study.existing.refused if study.existing else ())
    if study.outcome and not bad:
        written = read_outcome(table, study.outcome) == BAD
        bad = tuple(value for value, _ in value_counts(table.column(study.outcome.column), written))
    denied = np.zeros(table.rows, bool)
    if study.existing and study.existing.decision:
        denied = read_decision(table, study.existing)[1]
        refused = refused or tuple(value for value, _ in value_counts(table.column(study.existing.decision), denied))
    inputs = {}
    with suppress(CancelledError):
        for name in rows.context.roles.having(*WATCHED):
            rows.context.progress.check()
            inputs[name] = learn_bands(table.columns[name], everyone.weight)
    # On the rows that a model is reported on: its scores on the fit rows are more spread out than on any new ones.
    auditor = rows.reported
    scores: dict[str, Bands] = {}
    by_group = {}
    for score in (candidate.policy.rule.score for candidate in results.candidates.values()):
        if score and score.model and score.model.digest not in scores:
            with suppress(CancelledError):
                rows.context.progress.check()
                column = Column("score", "number", score.values(auditor.applicants))
                scores[score.model.digest] = bands = learn_bands(column, auditor.portfolio.weight)
                by_group[score.model.digest] = _by_group(bands, column, auditor.portfolio)
        elif score and score.column in inputs and score.column and score.column not in by_group:
            by_group[score.column] = _by_group(inputs[score.column], table.column(score.column), everyone)
    rules = {name: grouping.rule for name, grouping in everyone.attributes.items()}
    monitoring = MonitoringBaseline(rules, bad, refused, inputs, scores, table.layout.decimal)
    others, unlisted = _other_values(study, monitoring, whole)
    monitoring = replace(monitoring, usual=rows.usual, other_values=others, notations=notations_of(table))
    needed = [name for stage in results.stages.values() for name in stage.controls]
    needed += [name for each in rules.values() if each.estimation for name in each.estimation.sources.values()]
    price = [study.existing.price] if study.existing and study.existing.price else []
    found = blank_shares(table, [*needed, *price], everyone.weight, denied)
    blanks = {name: shares[: 1 if name in price else 2] for name, shares in found.items()}
    monitoring = replace(monitoring, group_scores=by_group, unlisted_shares=unlisted, blank_shares=blanks)
    return replace(results, monitoring=monitoring)


def blank_shares(table: Table, names: Iterable[str], weight: Floats, refused: Flags) -> dict[str, tuple[float, ...]]:
    """Of the approved and of the refused, for those of the columns that the table has."""
    sides = np.array([own / (own.sum() or 1) for own in (weight * ~refused, weight * refused)])
    return {x: tuple((sides @ column.is_empty()).tolist()) for x in names if (column := table.find(x)) is not None}


def _other_values(
    study: Study, baseline: MonitoringBaseline, whole: Table
) -> tuple[dict[str, tuple[str, ...]], dict[str, float]]:
    """By column, the values that the study does not name; and the share of the rows that hold one too rare to list."""
    others, unlisted = dict[str, tuple[str, ...]](), dict[str, float]()
    for column, named in named_values(study, baseline, whole):
        ranked = sorted(value_counts(column, ~named), key=lambda pair: -pair[1]) if not named.all() else []
        allowed = may_quote(column)
        listed = {value: rows for value, rows in ranked[:MOST_OTHER_VALUES] if allowed(value)}
        others[column.name] = (*others.get(column.name, ()), *listed)
        if left := sum(rows for _, rows in ranked) - sum(listed.values()):
            unlisted[column.name] = left / column.count(np.ones(len(column), bool))
    return others, unlisted


def score_key(score: Score) -> str:
    return score.model.digest if score.model else score.column or ""


def _by_group(bands: Bands, column: Column, portfolio: Portfolio) -> dict[str, dict[str, tuple[float, ...]]]:
    """Estimated groups are left out, since their weights can be negative, as are intersections and small groups."""
    found, codes = {}, bands.codes(column)
    for name, grouping in portfolio.attributes.items():
        if not (grouping.rule.estimation or grouping.rule.parts):
            sizes = sums_within(grouping.membership.within(codes, len(bands.sizes)), portfolio.weight, len(bands.sizes))
            pairs = zip(grouping.names, sizes.tolist(), strict=True)
            found[name] = {group: tuple(own) for group, own in pairs if sum(own) >= SMALL_GROUP}
    return found


def named_values(study: Study, baseline: MonitoringBaseline, table: Table) -> Iterator[tuple[Column, Flags]]:
    """Each column of decisions, outcomes or groups, with the rows whose value the study names."""
    existing, outcome = study.existing, study.outcome
    if existing and (column := table.find(existing.decision or existing.audited_score or "")) is not None:
        named = (*existing.approved, *baseline.refused, *existing.withdrawn)
        yield column, column.is_among(named) if existing.decision else ~np.isnan(column.floats)
    if outcome and (column := table.find(outcome.column)) is not None:
        yield column, column.is_among((*outcome.good, *baseline.bad))
    for rule in baseline.groups.values():
        if rule.column and not rule.estimation and (column := table.find(rule.column)) is not None:
            yield column, _has_named_group(rule, column)


def _has_named_group(rule: GroupRule, column: Column) -> Flags:
    """The group of all the rest names no value, and would take in a new spelling unnoticed. Bands name any number."""
    named = rule.is_unknown(column)
    for selector in rule.groups.values():
        if not isinstance(selector, str):
            named = named | column.is_among(selector)
        elif selector.strip() != REST:
            named = named | ~np.isnan(column.floats)
    return named
