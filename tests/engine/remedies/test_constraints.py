"""Constraints beside the study's own gap."""

from dataclasses import replace

import numpy as np
import pytest

from fairdesk.engine.portfolio.loan_fields import GOOD
from fairdesk.engine.remedies.constraints import ApprovalFloor, GapLimit
from fairdesk.engine.remedies.corrections import group_cutoffs
from fairdesk.engine.remedies.cutoff import cutoff
from tests.engine.remedies.lending import policies, problem_of, set_up, simulate


@pytest.fixture(scope="module")
def problem():
    frame = simulate(6000).assign(wealth=lambda frame: np.where(frame.income + frame.noise > 0, "high", "low"))
    return problem_of(
        set_up(frame, attribute=[{"column": "cohort"}, {"column": "wealth"}], model={"exclude": ["noise"]})
    )


def tune_approvals(method, problem, limit):
    """The approvals of the method's most profitable policy within the constraints."""
    problem = replace(problem, repair=problem.repair.model_copy(update={"limits": (limit,)}))
    within = [each.rule for each in policies(method, problem).values() if problem.assess(each.rule).meets(limit)]
    return max(within, key=lambda rule: problem.assess(rule).revenue_per_applicant).approval(problem.applicants)


def rate_gap(approvals, rows, grouping):
    first, second = (approvals[rows & grouping.members(name)].mean() for name in grouping.known)
    return abs(first - second)


def test_a_floor_on_approvals_enters_the_linear_programme(problem):
    assert tune_approvals(group_cutoffs, problem, 0.05).mean() < 0.7
    floored = replace(problem, constraints=(problem.gap, ApprovalFloor("cohort", 0.8)))
    approvals = tune_approvals(group_cutoffs, floored, 0.05)
    assert approvals.mean() == pytest.approx(0.8)
    assert rate_gap(approvals, problem.tune.outcome == GOOD, problem.grouping) <= 0.05 + 1e-9


def test_a_limit_on_a_second_attribute_holds_at_the_same_time(problem):
    wealth, everyone = problem.tune.attributes["wealth"], np.ones(len(problem.tune), bool)
    assert rate_gap(tune_approvals(cutoff, problem, 0.3), everyone, wealth) > 0.1
    second = GapLimit("wealth", 0.1, ("high", "low"), "demographic_parity")
    approvals = tune_approvals(cutoff, replace(problem, constraints=(problem.gap, second)), 0.3)
    assert approvals.any()
    assert rate_gap(approvals, everyone, wealth) <= 0.1
    assert rate_gap(approvals, problem.tune.outcome == GOOD, problem.grouping) <= 0.3


def test_a_policy_that_breaks_another_constraint_meets_no_limit(problem):
    floored = replace(problem, constraints=(problem.gap, ApprovalFloor("cohort", 0.99)))
    assert problem.assess(problem.base).meets(1)
    assert not floored.assess(problem.base).meets(1)
