"""From a study's `[repair]` to the problem that its methods solve."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.grouping import EstimatedGrouping, find_group
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.choice import SMALLEST_SAMPLE
from fairdesk.engine.remedies.constraints import GapLimit, overall_limits
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.reach import Evidence
from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.criteria import rates_of, smallest_sample, threshold_of
from fairdesk.engine.stats.sizes import FEWEST_TO_BIND, large_groups
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Criterion, Limit, Metric, Repair

CONFIDENCE = 0.9


def confidence_of(repair: Repair) -> float | None:
    """None where there is to be no margin."""
    return None if repair.confidence == 0.5 else repair.confidence or CONFIDENCE


def limits_of(repair: Repair, criterion: Criterion = "equal_opportunity") -> Iterator[tuple[Limit, str]]:
    """The repair's own limit, at its loosest, and then those of `also`, each with its setting."""
    criterion = repair.criterion or criterion
    yield Limit(attribute=repair.attribute, criterion=criterion, limit=1, groups=repair.groups), "repair"
    yield from ((limit, f"repair.also.{place}") for place, limit in enumerate(repair.also))


def limited_groups(portfolio: Portfolio, limit: Limit, setting: str) -> tuple[str, tuple[str, ...]]:
    """A limit's attribute and the groups that it binds, under their own names."""
    grouping = next(each for name, each in portfolio.attributes.items() if cell_key(name) == cell_key(limit.attribute))
    if limit.groups is None:
        return grouping.name, grouping.known
    groups = (find_group(grouping.name, grouping.names, group, f"{setting}.groups") for group in limit.groups)
    return grouping.name, tuple(dict.fromkeys(groups))


def repair_problem(
    base: Rule,
    roles: Roles,
    trainer: Trainer,
    rows: Portfolio,
    evidence: Evidence | None,
    thresholds: Mapping[Metric, float],
) -> tuple[Problem | None, list[Message]]:
    """`rows` are those that choose. With no criterion, equal opportunity is taken if it can be measured."""
    repair = trainer.study.repair
    assert repair
    confidence = confidence_of(repair)
    approval = base.approval(trainer.applicants(rows.table))
    usual = _gap_limit(*next(limits_of(repair)), base, rows, approval, confidence)[0] and not evidence
    gaps, notes = [], list[Message]()
    for limit, setting in limits_of(repair, "equal_opportunity" if usual else "relative_approval_gap"):
        gap, own = _gap_limit(limit, setting, base, rows, approval, confidence)
        if gap is None:
            return None, own
        gaps.append(gap)
        notes += [each for each in own if each not in notes]
    others = *gaps[1:], *overall_limits(repair, gaps[0].attribute)
    inputs = roles.full if trainer.study.base == "full" else roles.blind
    if base.score and base.score.model and not base.score.is_calibrated:
        inputs = tuple(name for name in base.score.model.names if name not in roles.having("excluded"))
    kept = tuple(trainer.fit.table.column(name).name for name in repair.keep_inputs)
    for name in kept:
        if name not in inputs and roles.by_column[name] != "score":
            role = say(f"role.{roles.by_column[name]}")
            raise FairDeskError(say("repair.keep_no_input", column=name, role=role), "repair.keep_inputs")
    for name, direction in repair.scorecard.directions.items():
        if direction != "free" and trainer.fit.table.column(name).type == "text":
            raise FairDeskError(say("repair.direction_of_text", column=name), "repair.scorecard.directions")
    threshold = threshold_of(gaps[0].criterion, thresholds)
    limits = tuple(sorted(set(repair.limits or (min(2 * threshold, 1.0), threshold, threshold / 2)), reverse=True))
    inputs = tuple(dict.fromkeys((*inputs, *kept)))
    problem = Problem(repair, (gaps[0], *others), base, inputs, roles, trainer, rows, limits, kept, evidence)
    if not confidence:
        return problem, notes
    margins = [each.least_margin(problem.today.counts[each.attribute]) for each in gaps]
    if any(each.limit <= margin for each, margin in zip(gaps[1:], margins[1:], strict=True)):
        return replace(problem.without_margin, too_tight=1.0), notes
    return replace(problem, too_tight=min(margins[0], 0.999)), notes


def _gap_limit(
    limit: Limit, setting: str, base: Rule, tune: Portfolio, approval: Floats, confidence: float | None
) -> tuple[GapLimit | None, list[Message]]:
    """None if fewer than two groups have, among the rows that choose, the applicants whom the criterion counts.

    None too if the base's own error rates cannot be seen: any policy near it would seem to have no gap.
    """
    rates = rates_of(limit.criterion)
    attribute, groups = limited_groups(tune, limit, setting)
    grouping = tune.attributes[attribute]
    tally = Tally(tune, grouping.membership)
    under_base = tally.count(approval)
    own = base.mark_unseen(under_base)
    if all(each.unseen for each in own) and any(each.unknown_refused for each in own) and "approval_rate" not in rates:
        return None, [say("repair.impossible", reason=say("repair.needs_refused_outcomes"))]
    estimated = isinstance(grouping, EstimatedGrouping)
    by_group = dict(zip(grouping.names, under_base if estimated else tally.count(np.ones(len(tune))), strict=True))
    lacking = {group: reason for group in groups for rate in rates if (reason := by_group[group].why_no(rate, group))}
    if lacking and (limit.groups is not None or len(groups) - len(lacking) < 2):
        return None, [say("repair.impossible", reason=next(iter(lacking.values())))]
    groups = tuple(group for group in groups if group not in lacking)
    sizes, fewest, too_small = {x: by_group[x].applicants for x in groups}, FEWEST_TO_BIND, "repair.too_small"
    if estimated:
        # A limit on a group that is known so roughly would spend revenue on noise.
        sizes = {group: smallest_sample(limit.criterion, {group: by_group[group]})[0] for group in groups}
        fewest, too_small = SMALLEST_SAMPLE, "repair.too_imprecise"
    groups = groups if limit.groups else tuple(large_groups(sizes, fewest))
    notes = [say(too_small, group=group, n=size) for group, size in sizes.items() if group not in groups]
    notes += [say("repair.unbound", group=group, reason=reason) for group, reason in lacking.items()]
    return GapLimit(attribute, limit.limit, groups, limit.criterion, confidence), notes
