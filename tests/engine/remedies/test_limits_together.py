"""Several limits at once, from the study to the tables."""

import re

import numpy as np
import pandas as pd
import pytest

from fairdesk import FairDeskError
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.study.file import sample_study
from tests.engine.remedies.test_scorecards import lender, study
from tests.engine.studies import REPAID, line, run_on

pytestmark = pytest.mark.slow

BLIND = ["blind_tilt", "scorecard"]


def tune_rows(results, frame, method):
    approved = saved_policy(results, results.verdicts[0].choices[method]).decide(frame).approved
    return frame.assign(approved=approved)[frame.part != "test" if "scorecard" in method else frame.part == "tune"]


@pytest.mark.usefixtures("on_tune_rows")
def test_adult_by_sex_and_by_race_with_a_floor_on_approvals():
    frame = pd.read_csv(sample_study("adult").with_name("adult.csv.gz"))
    frame["part"] = np.random.default_rng(0).choice(["fit", "tune", "test"], len(frame), p=[0.5, 0.2, 0.3])
    limit = {"criterion": "demographic_parity"}
    results = run_on(
        frame,
        {"missing": ["?"]},
        existing=None,
        outcome={"column": "income", "good": ">50K"},
        attribute=[{"column": "sex"}, {"column": "race", "groups": {"White": ["White"], "others": "*"}}],
        split={"column": "part"},
        repair=limit
        | {"attribute": "sex", "limits": [0.03], "methods": BLIND, "min_approval_rate": 0.2, "confidence": 0.5}
        | {"also": [limit | {"attribute": "race", "limit": 0.03}]},
    )
    for method in BLIND:
        rows = tune_rows(results, frame, method)
        assert np.ptp(rows.groupby("sex").approved.mean()) <= 0.03
        assert np.ptp(rows.groupby(rows.race == "White").approved.mean()) <= 0.03
        assert rows.approved.mean() >= 0.2
        choice = line(result_tables(results)["choices"], method=method)
        assert choice["revenue_kept"] > 0.4
        assert "by race from" in choice["other_attributes"]


@pytest.mark.parametrize("method", [*BLIND, "scorecard_search", "cutoff", "group_cutoffs"])
@pytest.mark.usefixtures("on_tune_rows")
def test_a_floor_and_a_ceiling_each_bind_every_method(method):
    frame = lender()
    limits = [0.4 if method == "cutoff" else 0.06]
    free, floored, capped = (
        tune_rows(study(frame, limits=limits, methods=[method], confidence=0.5, **more), frame, method)
        for more in ({}, {"min_approval_rate": 0.8}, {"max_bad_rate": 0.08})
    )
    slack = 0.002 * (method == "group_cutoffs")  # It draws lots.
    assert free.approved.mean() < 0.7
    assert 0.8 - slack <= floored.approved.mean() < 0.87
    assert 1 - free.repaid[free.approved == 1].mean() > 0.1
    assert 0.05 < 1 - capped.repaid[capped.approved == 1].mean() <= 0.08 + slack
    for rows in (floored, capped):
        assert np.ptp(rows.groupby("group").approved.mean()) <= limits[0] + slack


def test_says_which_two_limits_conflict_and_the_nearest_can_be_had():
    frame, settings = lender(), {"limits": [0.5], "methods": ["cutoff", *BLIND], "min_approval_rate": 0.9}
    choices = result_tables(study(frame, max_bad_rate=0.1, **settings))["choices"]
    assert choices.policy.isna().all()
    assert "together: at least 90.0% approved and a bad rate of at most 10.0%." in choices.note[0]
    nearest = re.search(
        r"With at least 90.0% approved, the nearest that was reached is this: a bad rate of at most ([\d.]+)%",
        choices.note[0],
    )
    eased = result_tables(study(frame, max_bad_rate=float(nearest[1]) / 100, **settings))["choices"]
    assert eased.policy.notna().any()
    tune = frame[frame.part == "tune"]
    assert 1 - tune.repaid.mean() / 0.9 < float(nearest[1]) / 100 < 1 - tune.repaid.mean()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"also": [{"attribute": "sex", "criterion": "equal_opportunity", "limit": 0.1}]}, '"sex"'),
        ({"keep_inputs": ["salary"]}, '"salary"'),
        ({"keep_inputs": ["group"]}, '"group" cannot be kept'),
        ({"min_approval_rate": 60}, "min_approval_rate"),
    ],
)
def test_a_wrong_limit_is_named(settings, words):
    with pytest.raises(FairDeskError, match=words):
        study(lender(2000), **settings)


def test_another_limit_that_breaks_on_the_test_rows_is_told():
    frame = lender().assign(sex=lambda rows: np.where(rows.index // 4 % 2, "F", "M"))
    frame.loc[(frame.part == "test") & (frame.sex == "F"), "income"] -= 1
    repair = {"attribute": "group", "criterion": "demographic_parity", "limits": [1], "methods": ["cutoff"]}
    repair["also"] = [{"attribute": "sex", "criterion": "demographic_parity", "limit": 0.05}]
    more = {"attribute": [{"column": "group"}, {"column": "sex"}], "split": {"column": "part"}, "money": {"loss": 3}}
    results = run_on(frame, existing=None, outcome=REPAID, repair=repair, **more)
    said = " ".join(map(ENGLISH.render, results.candidates[results.verdicts[0].choices["cutoff"]].cautions))
    assert 'beyond another limit, which asks for a gap by "sex" within 5.0 points' in said
