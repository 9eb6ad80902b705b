"""Gain, loss and amount from columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.remedies.corrections import group_cutoffs
from tests.engine.lender import METHODS, REPAIR, loans, results_for, study_of
from tests.engine.remedies.lending import policies, problem_of, set_up, simulate


@pytest.mark.slow
def test_every_method_earns_each_loans_own_money():
    frame = loans().assign(margin=lambda frame: 1 + (frame.home == "rent"))
    money = {"gain": "margin", "loss": "exposure", "amount": "amount"}
    results = results_for(study_of("trained", money=money, repair=REPAIR | {"limits": [0.3]}), frame)
    rows = frame.query("part == 'test'")
    profit = rows.amount * np.where(rows.status == "repaid", rows.margin, -rows.exposure)
    assert {results.candidates[name].policy.method for name in results.chosen} == set(METHODS)
    for name in results.chosen:
        saved = saved_policy(results, name)
        if saved.policy.rule.randomised:
            chance = saved.policy.rule.approval(Applicants(saved.schema.from_frame(rows, saved.columns)))
        else:
            chance = saved.decide(rows).approved
        assert results.candidates[name].total.revenue == pytest.approx(chance @ profit)


@pytest.mark.parametrize("criterion", ["equal_opportunity", "demographic_parity"])
def test_group_cutoffs_earns_what_a_programme_over_every_applicant_does(criterion):
    frame = simulate(400).assign(principal=np.random.default_rng(1).lognormal(9, 1, 400))
    context = set_up(
        frame,
        existing={"score": "tenure", "cutoff": 0},
        money={"amount": "principal"},
        split={"in_sample": True},
        repair={"criterion": criterion},
    )
    problem = problem_of(context)
    rows = frame.sort_values(["cohort", "tenure"])
    behind = pd.get_dummies(rows.cohort).mul(rows.repaid if criterion == "equal_opportunity" else 1, axis=0)
    gap = (behind.a / behind.a.sum() - behind.b / behind.b.sum()).to_numpy(float)
    # Within a group, a higher score never has a lower chance of approval.
    rising = -np.diff(np.eye(400), axis=0)[rows.cohort.to_numpy()[1:] == rows.cohort.to_numpy()[:-1]]
    profit = rows.principal * (4 * rows.repaid - 3)
    best = linprog(-profit, np.vstack([gap, -gap, rising]), [0.05, 0.05, *[0] * len(rising)], bounds=(0, 1))
    found = problem.assess(policies(group_cutoffs, problem)[0.05].rule)
    assert found.revenue_per_applicant == pytest.approx(-best.fun / 400)
