"""Limits asked for at a confidence of 0.9, against true rates.

Applicants are drawn from a finite population whose chances of repayment are known, so a policy's true rates are sums.
"""

import numpy as np
import pytest

from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.remedies.choice import Grounds, TunedPolicy, decide_limit
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.stats.criteria import gap_bound
from tests.engine.applicants import confusion
from tests.engine.remedies.lending import policies, problem_of, set_up, simulate, table_of
from tests.engine.remedies.test_scorecards import lender, study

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
        evidence = Grounds(
            contenders[0], "equal_opportunity", None, lambda *_: 0.0
        )  # Which bears only on the recommendation.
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


@pytest.mark.parametrize(("method", "z"), [("cutoff", 1.645), ("scorecard_search", 1.96), ("blind_search", 1.96)])
def test_a_search_shares_the_risk_among_its_inputs(method, z):
    # One pair and four inputs: a tail of 0.1 ÷ 2 for a single rule, and of 0.1 ÷ 4 for a search.
    also = [{"attribute": "cohort", "criterion": "demographic_parity", "limit": 0.5}]
    problem = problem_of(set_up(simulate(2000), repair={"confidence": 0.9, "also": also}))
    first, second = METHODS[method].problem(problem).constraints
    groups = dict.fromkeys("ab", confusion(10_000, 20_000, 10_000, 20_000))
    assert first.figure(groups) == pytest.approx(z * 0.005, rel=1e-3)
    assert first.confidence_margins(groups) == pytest.approx(z * 0.005, rel=1e-3)
    assert second.figure(groups) == pytest.approx(z * 0.005 / 2**0.5, rel=1e-3)


def test_a_search_has_no_margin_at_a_confidence_of_a_half():
    problem = METHODS["scorecard_search"].problem(problem_of(set_up(simulate(2000), repair={"confidence": 0.5})))
    assert problem.today.bound == problem.today.gap > 0


def test_without_confidence_a_limit_holds_about_half_the_time():
    assert share_held(["group_cutoffs"], "equal_opportunity", "ab", 0.1, 0.5)["group_cutoffs"] < 0.7


def test_a_limit_too_tight_for_the_margin_is_met_without_one_and_is_not_recommended():
    repair = {"limits": [0.2, 0.01], "methods": ["blind_tilt"], "allow_training": True}
    results = study(lender(3000), criterion="equal_opportunity", **repair)
    loose, tight = results.verdicts
    chosen = results.candidates[tight.choices["blind_tilt"]].tune
    assert chosen.gap <= 0.01 < chosen.bound
    assert tight.recommended is None
    assert "verdict.too_tight" in [each.key for each in tight.reasons]
    assert results.candidates[loose.recommended].tune.bound <= 0.2
