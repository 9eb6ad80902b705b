"""Limits asked for at a confidence of 0.9, against true rates.

Applicants are drawn from a finite population whose chances of repayment are known, so a policy's true rates are sums.
"""

import numpy as np
import pytest

from fairdesk.engine.base import Message
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.remedies.blind_tilt import blind_tilt
from fairdesk.engine.remedies.choice import Evidence, TunedPolicy, decide_limit
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.stats.criteria import gap_bound
from tests.engine.applicants import confusion
from tests.engine.remedies.lending import policies, problem_of, set_up, simulate, table_of

pytestmark = pytest.mark.slow

RUNS = 60


def true_gap(criterion, approval, population):
    def rates(weight):
        return np.array([np.average(approval[rows], weights=weight[rows]) for rows in groups])

    groups, chance = population.groupby("cohort").indices.values(), population.chance.to_numpy()
    tpr, fpr, approved = rates(chance), rates(1 - chance), rates(np.ones_like(chance))
    return {
        "equal_opportunity": np.ptp(tpr),
        "equalized_odds": max(np.ptp(tpr), np.ptp(fpr)),
        "average_odds": np.ptp(tpr + fpr) / 2,
        "demographic_parity": np.ptp(approved),
        "relative_approval_gap": 1 - approved.min() / approved.max(),
    }[criterion]


def share_held(methods, criterion, groups, limit, confidence, runs=RUNS, rows=3000):
    """For each method, the share of runs in which its choice exists and is truly within the limit."""
    population = simulate(4000, groups=groups).assign(rating=lambda frame: frame.income + 0.6 * frame.tenure)
    everyone, held = Applicants(table_of(population)), dict.fromkeys(methods, 0)
    repair = {"criterion": criterion, "limits": [limit], "methods": methods}
    for run in range(runs):
        random = np.random.default_rng(run)
        drawn = population.sample(rows, replace=True, random_state=random)
        drawn["repaid"] = (random.random(len(drawn)) < drawn.chance).astype(float)
        context = set_up(
            drawn[["tenure", "rating", "cohort", "repaid"]],
            # The split goes by content: under one seed, every run would tune on the same part of the population.
            seed=run,
            existing={"score": "rating", "cutoff": 0},
            split={"shares": [0.3, 0.6, 0.1]},
            repair=repair | ({"confidence": confidence} if confidence else {}),
        )
        problem = problem_of(context)
        found = {each.name: each for method in methods for each in policies(METHODS[method].find, problem).values()}
        contenders = [TunedPolicy(each, problem.assess(each.rule)) for each in found.values()]
        evidence = Evidence(contenders[0], lambda *_: 0.0)  # Which bears only on the recommendation.
        for method, name in decide_limit(limit, problem.repair, contenders, evidence).choices.items():
            held[method] += bool(name) and true_gap(criterion, found[name].rule.approval(everyone), population) <= limit
    return {method: count / runs for method, count in held.items()}


def test_limits_hold_in_at_least_85_percent_of_runs():
    # A true share of 0.9 falls under 0.85 in one draw of 60 runs in fourteen.
    held = share_held(["group_cutoffs", "blind_tilt"], "equal_opportunity", "ab", 0.1, 0.9, runs=3 * RUNS)
    assert min(held.values()) >= 0.85, held


def test_a_single_pair_is_held_to_half_the_risk():
    # Four rates of a half, each of 10,000 and weighing a half: a standard error of 0.005. A 5% tail is at 1.645.
    groups = dict.fromkeys("ab", confusion(5000, 10_000, 5000, 10_000))
    assert gap_bound("average_odds", groups, 0.9) == pytest.approx(1.645 * 0.005, rel=1e-3)
    assert gap_bound("equal_opportunity", groups, 0.9) == pytest.approx(1.645 * 0.005 * 2**0.5, rel=1e-3)


def test_without_confidence_a_limit_holds_about_half_the_time():
    assert share_held(["group_cutoffs"], "equal_opportunity", "ab", 0.1, None)["group_cutoffs"] < 0.7


def test_thin_data_names_a_limit_that_it_can_vouch_for():
    def problem_for(limit):
        return problem_of(set_up(simulate(1500), repair={"limits": [limit], "confidence": 0.9}))

    (message,) = (each for each in blind_tilt(problem_for(0.01)) if isinstance(each, Message))
    assert message.key == "tilt.cannot_vouch"
    problem = problem_for(closest := message.values["closest"])
    assert 0.01 < problem.assess(policies(blind_tilt, problem)[closest].rule).bound <= closest
