"""`flip`: the correction of a yes/no decision, by overturning some decisions in each group at random."""

from collections.abc import Iterator

import numpy as np

from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.policy.group_rules import Flip, FlipRates
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.study.cells import UNKNOWN


def flip(problem: Problem) -> Iterator[Policy | Message]:
    if problem.grouping.rule.is_estimated:
        yield say("repair.estimated", method=say("method.flip"))
        return
    if UNKNOWN in problem.gap.groups:
        yield say("repair.unknown_group", method=say("method.flip"))
        return
    if any(counts.unseen for counts in problem.assess(problem.base).groups.values()):
        yield say("method.needs_refused_outcomes", method=say("method.flip"))
        return
    follow = problem.base.approval(problem.applicants)
    # The options: refuse everyone, follow the base policy, approve everyone.
    approvals = np.zeros_like(follow), follow, np.ones_like(follow)
    by_option = [problem.count(each)[problem.gap.attribute] for each in approvals]
    names = problem.grouping.names
    options = {group: [counts[names.index(group)] for counts in by_option] for group in problem.gap.groups}
    programme = problem.programme(options)

    def build(solution: dict[str, Floats]) -> Flip:
        flips = {group: FlipRates(1 - float(shares[0]), float(shares[2])) for group, shares in solution.items()}
        return Flip(problem.base, problem.grouping.rule, flips)

    for limit in problem.limits:
        yield problem.policy("flip", limit, "decision", problem.best_rule(programme, limit, build))
