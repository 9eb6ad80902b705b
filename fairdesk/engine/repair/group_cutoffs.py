"""`group_cutoffs`: a cut-off for each group. No rule on the same score earns more, so it is the benchmark."""

from collections.abc import Iterator

import numpy as np

from fairdesk.engine.data.table import Codes
from fairdesk.engine.measure.ladder import Ladder
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import GroupCutoffs, Lot
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.repair.programme import Programme
from fairdesk.engine.repair.regions import corners
from fairdesk.engine.study.schema import Criterion
from fairdesk.engine.text import Message, say

EXTRA_RUNGS = 400


def group_cutoffs(problem: Problem) -> Iterator[Policy | Message]:
    if (score := problem.base.score) is None:
        yield say("method.needs_score", method=say("method.group_cutoffs"))
        return
    ladders, criterion = problem.ladders(score), problem.repair.criterion
    rungs = {group: _useful_rungs(ladders[group], criterion).tolist() for group in problem.groups}
    programme = Programme(criterion, {group: [ladders[group].counts(rung) for rung in rungs[group]] for group in rungs})

    def solve(limit: float) -> GroupCutoffs:
        lots = {
            group: tuple(
                Lot(ladders[group].cutoff(rungs[group][at]), float(shares[at])) for at in np.flatnonzero(shares)
            )
            for group, shares in programme.solve(limit).items()
        }
        return GroupCutoffs(problem.base, score, problem.grouping.rule, lots)

    for limit in problem.limits:
        yield problem.policy("group_cutoffs", limit, "decision", problem.holding(limit, solve))


def _useful_rungs(ladder: Ladder, criterion: Criterion) -> Codes:
    """The cut-offs that a best mixture can hold: the corners of revenue against the rate that is limited."""
    good, bad, unknown, earned = ladder.approved.T
    tpr, fpr = good / (ladder.everyone[0] or 1), bad / (ladder.everyone[1] or 1)
    if criterion == "equalized_odds":
        # With one gain and one loss, revenue is linear in both rates and the ROC hull is exact. With money per loan
        # the hull has three dimensions, and its outlines and a fine grid stand in for it.
        grid = np.linspace(0, len(good) - 1, EXTRA_RUNGS).astype(np.intp)
        return np.unique(np.concatenate([corners(fpr, tpr), corners(tpr, earned), corners(fpr, earned), grid]))
    rates = {"equal_opportunity": tpr, "average_odds": tpr + fpr}
    return corners(rates.get(criterion, good + bad + unknown), earned)
