"""`flip` and `group_cutoffs`: the two corrections by group, which solve the linear programme. They are benchmarks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import starmap

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.group_rules import CutoffShare, Flip, FlipRates, GroupCutoffs
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.remedies.linear_programme import LinearProgramme
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.roc_regions import corners
from fairdesk.engine.stats.counts import Counts, total
from fairdesk.engine.stats.criteria import within
from fairdesk.engine.stats.cutoff_curve import CutoffCurve
from fairdesk.engine.study.cells import UNKNOWN
from fairdesk.engine.study.schema import Criterion

MOST_TIGHTENINGS = 12
EXTRA_RANKS = 400


def _why_not_by_group(problem: Problem, method: str) -> Message | None:
    if problem.grouping.rule.is_estimated:
        return say("repair.estimated", method=say(f"method.{method}"))
    return say("repair.unknown_group", method=say(f"method.{method}")) if UNKNOWN in problem.gap.groups else None


def flip(problem: Problem) -> Iterator[Policy | Message]:
    if (reason := _why_not_by_group(problem, "flip")) or any(x.unseen for x in problem.today.groups.values()):
        yield reason or say("method.needs_refused_outcomes", method=say("method.flip"))
        return
    follow = problem.base.approval(problem.applicants)
    # The options: refuse everyone, follow the base policy, approve everyone.
    approvals = np.zeros_like(follow), follow, np.ones_like(follow)
    by_option = [problem.count(each)[problem.gap.attribute] for each in approvals]
    names = problem.grouping.names
    options = {group: [counts[names.index(group)] for counts in by_option] for group in problem.gap.groups}

    def build(solution: dict[str, Floats]) -> Flip:
        flips = {group: FlipRates(1 - float(shares[0]), float(shares[2])) for group, shares in solution.items()}
        return Flip(problem.base, problem.grouping.rule, flips)

    yield from _best_policies(problem, "flip", options, build)


def group_cutoffs(problem: Problem) -> Iterator[Policy | Message]:
    if (reason := _why_not_by_group(problem, "group_cutoffs")) or (score := problem.score) is None:
        yield reason or say("method.needs_score", method=say("method.group_cutoffs"))
        return
    attribute, criterion = problem.gap.attribute, problem.gap.criterion
    every = problem.curves(score.values(problem.applicants), score.higher_is_better)[attribute]
    curves = dict(zip(problem.grouping.names, every, strict=True))
    ranks = {group: _useful_ranks(curves[group], criterion).tolist() for group in problem.gap.groups}
    options = {group: [curves[group].counts(rank) for rank in ranks[group]] for group in ranks}

    def build(solution: dict[str, Floats]) -> GroupCutoffs:
        cutoffs = {}
        for group, shares in solution.items():
            drawn = ((curves[group].cutoff(ranks[group][at]), float(shares[at])) for at in np.flatnonzero(shares))
            cutoffs[group] = tuple(starmap(CutoffShare, drawn))
        return GroupCutoffs(problem.base, score, problem.grouping.rule, cutoffs)

    yield from _best_policies(problem, "group_cutoffs", options, build)


def _best_policies(
    problem: Problem, method: str, options: dict[str, list[Counts]], build: Callable[[dict[str, Floats]], Rule]
) -> Iterator[Policy]:
    """For each limit, what `build` makes of the best shares of the options. Other groups keep the base's decisions.

    Under `confidence` the limit is tightened until the gap's bound is within it, or else to 0.
    If the constraints conflict, the gap's limit alone applies: refusing everyone meets it.
    """
    gap = problem.gap
    unchanged = total(own for group, own in problem.today.counts[gap.attribute].items() if group not in options)
    programme = LinearProgramme(gap.attribute, options, unchanged)
    others = [row for each in problem.constraints[1:] for row in each.inequalities(programme)]

    def solve(limit: float) -> Rule:
        main = replace(gap, limit=limit).inequalities(programme)
        try:
            shares = programme.solve([*main, *others])
        except ArithmeticError:
            shares = programme.solve(main)
        return build(shares)

    for limit in problem.limits:
        rule = solve(limit)
        if gap.confidence and limit > problem.too_tight and not within(problem.assess(rule).bound, limit):
            holds, fails, rule = 0.0, limit, solve(0.0)
            for _ in range(MOST_TIGHTENINGS if within(problem.assess(rule).bound, limit) else 0):
                trial = solve(middle := (holds + fails) / 2)
                if within(problem.assess(trial).bound, limit):
                    holds, rule = middle, trial
                else:
                    fails = middle
        yield problem.policy(method, limit, "decision", rule)


def _useful_ranks(curve: CutoffCurve, criterion: Criterion) -> Codes:
    """The cut-offs that a best mixture can hold: the corners of revenue against the rate that is limited."""
    good, bad, unknown, earned = curve.approved.T
    tpr, fpr = good / (curve.everyone[0] or 1), bad / (curve.everyone[1] or 1)
    if criterion == "equalized_odds":
        # With one gain and one loss, revenue is linear in both rates and the ROC hull is exact. With money per loan
        # the hull has three dimensions, and its outlines and a fine grid stand in for it.
        grid = np.linspace(0, len(good) - 1, EXTRA_RANKS).astype(np.intp)
        return np.unique(np.concatenate([corners(fpr, tpr), corners(tpr, earned), corners(fpr, earned), grid]))
    rates = {"equal_opportunity": tpr, "average_odds": tpr + fpr}
    return corners(rates.get(criterion, good + bad + unknown), earned)
