"""The cautions on a policy, and the limitations that a run's file and study put on its findings."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from fairdesk.engine.audit.hmda_study import hmda_limitations
from fairdesk.engine.audit.results import Audit, Candidate
from fairdesk.engine.audit.rows import StudyRows
from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.scorecard import Bin, Scorecard
from fairdesk.engine.policies.rule import SCENARIO, Policy
from fairdesk.engine.portfolio.attributes import elder_rows
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME, numbers_of
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.choice import LEAST_KEPT, SMALLEST_SAMPLE
from fairdesk.engine.remedies.constraints import ByGroup
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.proposal import BAD_RATE_RISE
from fairdesk.engine.remedies.risk import NOTABLE_SHARE
from fairdesk.engine.remedies.scorecards.design import SMALLEST_SHARE, with_statistics
from fairdesk.engine.stats.counts import total
from fairdesk.engine.stats.criteria import extremes, level, smallest_sample, why_no_gap, widest_gap
from fairdesk.engine.study import Study
from fairdesk.engine.study.estimation import LEVELS
from fairdesk.engine.study.schema import Criterion


def limitations(study: Study, everyone: Portfolio, test: Portfolio, approval: Floats | None) -> Iterator[Message]:
    """`approval` is the lender's own decision, where the file has one."""
    known, count = everyone.outcome != NO_OUTCOME, everyone.table.count
    refused = np.zeros(len(everyone), bool) if approval is None else approval == 0
    modelled = study.trains or study.repair is not None
    if not study.outcome:
        yield say("limit.no_outcome")
    elif not refused.any():
        yield say("limit.approved_alone")
    elif not (refused & known).any():
        yield say("limit.refused_unseen")
    elif (refused & ~known).any():
        yield say("limit.some_refused_unseen", seen=count(refused & known), refused=count(refused))
    for name, grouping in everyone.attributes.items():
        if isinstance(grouping, EstimatedGrouping) and (estimation := grouping.rule.estimation):
            yield say(f"limit.estimated_{estimation.estimate or 'probabilities'}", attribute=name)
            if grouping.probabilities.doubt and estimation.sources.keys().isdisjoint(LEVELS):
                yield say("limit.no_place", attribute=name)
    yield from hmda_limitations(study, everyone.table)
    if study.split.in_sample:
        yield say("limit.in_sample")
    elif modelled:
        for grouping in test.attributes.values():
            sizes = grouping.membership.sums(test.weight)
            if absent := tuple(name for name, size in zip(grouping.names, sizes, strict=True) if not size):
                yield say("limit.absent_from_test", attribute=grouping.name, groups=absent)
    if (existing := study.existing) and existing.price:
        unpriced = np.isnan(numbers_of(everyone.table, existing.price, "existing.price"))
        if rows := count(refused & ~unpriced):
            yield say("limit.refused_priced", rows=rows)
        if rows := count(~refused & unpriced):
            yield say("limit.approved_unpriced", rows=rows)
    if existing and existing.score and not existing.model:
        unscored = np.isnan(scores := numbers_of(everyone.table, existing.score, "existing.score"))
        low, high = float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))
        if existing.cutoff is not None and (existing.cutoff < low or existing.cutoff > high):
            # Means of pooled rows are on the right side of the cut-off, but are not the lowest and highest scores.
            if "score" in everyone.spreads:
                yield say("parts.cutoff_outside", cutoff=existing.cutoff)
            else:
                yield say("limit.cutoff_outside", cutoff=existing.cutoff, low=low, high=high)
        if rows := count(unscored):
            yield say("limit.unscored", rows=rows)


# Smaller changes in a gap are within what two draws of the same policy's rows would show.
NARROWED_BY = 0.005
WIDENED_BY = 0.02
RISKIER_Z = 3.0


def remedy_cautions(
    rows: StudyRows, problem: Problem, candidate: Candidate, before: dict[str, Audit], after: dict[str, Audit]
) -> Iterator[Message]:
    """`before` and `after` are each attribute's audit under the base policy, and under the remedy."""
    attribute, criterion, rule = problem.gap.attribute, problem.gap.criterion, candidate.policy.rule
    old, new = (problem.gap.among(side[attribute].counts) for side in (before, after))
    if (kept := candidate.kept.value) is not None and kept < LEAST_KEPT:
        yield say("caution.ruinous", lost=1 - kept) if kept >= 0 else say("caution.loses_money")
    for each in problem.constraints[1:]:
        if broken := each.broken_by(after[each.attribute].counts):
            yield say("caution.other_limit", rows=say(f"rows.{candidate.rows}"), **broken)
    old_rate, new_rate = total(before[attribute].counts.values()).bad_rate, candidate.total.bad_rate
    if old_rate and new_rate and new_rate > BAD_RATE_RISE * old_rate:
        yield say("caution.bad_rate", before=old_rate, after=new_rate)
    yield from reads_excluded(candidate.policy, problem.roles)
    if rule.card and rule.score and not rule.card.corrects:
        yield from against_risk(rule.card, rule.score.higher_is_better, problem.booked)
    if group := levelled_down(criterion, old, new):
        rates = {"before": old[group].rate("approval_rate"), "after": new[group].rate("approval_rate")}
        yield say("caution.levels_down", group=group, **rates)
        portfolio, applicants, profile = rows.reported.portfolio, rows.reported.applicants, rows.context.profile
        grouping = portfolio.attributes[attribute]
        elders = portfolio.weight * elder_rows(grouping.rule, portfolio.table, profile) * grouping.weights(group)
        if elders.any() and elders @ (rule.approval(applicants) - rows.base.approval(applicants)) < 0:
            yield say("caution.elders", age=profile.elder_age)
    for name, audit in after.items():
        if name != attribute and not rows.context.everyone.attributes[name].rule.parts:
            yield from widened(criterion, name, before[name].known, audit.known)


def levelled_down(criterion: Criterion, before: ByGroup, after: ByGroup) -> str | None:
    """The better-off group, if the gap closes more through its loss than through the worse-off group's gain."""
    old, new = widest_gap(criterion, before), widest_gap(criterion, after)
    if old is None or new is None or new > old - NARROWED_BY:
        return None
    worse, better, weights = extremes(criterion, before)
    fall = level(weights, before[better]) - level(weights, after[better])
    rise = level(weights, after[worse]) - level(weights, before[worse])
    return better if fall > max(rise, 0) and after[better].approved < before[better].approved else None


def widened(criterion: Criterion, attribute: str, before: ByGroup, after: ByGroup) -> Iterator[Message]:
    """Among the groups that are large enough to judge."""
    if any(counts.unseen for counts in before.values()) and why_no_gap(criterion, before):
        criterion = "demographic_parity"
    large = [name for name in before if smallest_sample(criterion, {name: before[name]})[0] >= SMALLEST_SAMPLE]
    if len(large) > 1:
        old, new = (widest_gap(criterion, {name: side[name] for name in large}) for side in (before, after))
        if old is not None and new is not None and new > old + WIDENED_BY:
            yield say("caution.widens", attribute=attribute, before=old, after=new, gap=say(f"criterion.{criterion}"))


def unknown_outcomes(candidate: Candidate) -> Iterator[Message]:
    """How far a policy's figures rest on loans that have no outcome."""
    if candidate.out_of_reach > MOST_OUT_OF_REACH:
        yield say("caution.out_of_reach", share=candidate.out_of_reach)
    elif (share := candidate.total.share_of_approved(candidate.total.costed)) > NOTABLE_SHARE:
        yield say("caution.estimated", share=share)


def reads_excluded(policy: Policy, roles: Roles) -> Iterator[Message]:
    names = tuple(name for name in roles.having("excluded") if name in policy.rule.columns())
    if names and policy.method == SCENARIO:
        yield say("caution.reads_excluded", columns=names)


def against_risk(card: Scorecard, higher_is_better: bool, loans: Portfolio) -> Iterator[Message]:
    """Each input with a bin that scores better than another, and is riskier beyond chance among those `loans`."""
    rows = len(loans)

    def reversal(pair: tuple[Bin, Bin]) -> float:
        """The points by which the first is favoured, if it is the riskier."""
        (high, many), (low, few) = ((each.bad_rate or 0.0, rows * (each.share or 0.0)) for each in pair)
        pooled = (high * many + low * few) / (many + few)
        riskier = high - low > RISKIER_Z * math.sqrt(pooled * (1 - pooled) * (1 / many + 1 / few))
        return riskier * (pair[0].points - pair[1].points) * (1 if higher_is_better else -1)

    found = []
    for column, bins in zip(card.inputs, card.bins, strict=True):
        measured = with_statistics(column, bins, loans)
        seen = [each for each in measured if each.bad_rate is not None and (each.share or 0) >= SMALLEST_SHARE]
        if (pair := max(permutations(seen, 2), key=reversal, default=None)) and reversal(pair) > 1:
            found.append(say("card.reversal", column=column.name, riskier=pair[0].title, safer=pair[1].title))
    if found:
        yield say("caution.against_risk", inputs=tuple(found))
