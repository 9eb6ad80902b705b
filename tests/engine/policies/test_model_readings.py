"""A model's file is read as the lender's own scores and decisions bear out, or else there is a question."""

import json
import sys
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit

from fairdesk import FairDeskError
from fairdesk.engine.deployment.decisions import saved_policy
from tests.engine.policies.library_models import fares, random_cards, random_trees
from tests.engine.studies import REPAID, run_on, warned

DRAW = np.random.default_rng(0)
INPUTS = pd.DataFrame({"income": DRAW.lognormal(10.5, 0.5, 600).round(), "months": DRAW.integers(1, 200, 600) * 1.0})
BAD = DRAW.random(600) < expit(2 * (10.3 - np.log(INPUTS.income)) - INPUTS.months / 100)
INPUTS["months"] = INPUTS.months.mask(DRAW.random(600) < 0.15, -999)
LOANS = INPUTS.assign(group=DRAW.choice(["a", "b"], 600))
DEFAULT = {"cutoff": 0.25, "higher_is_better": False}


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    """A model that takes -999 for a blank, which its file does not say; and its scores."""
    given = xgboost.DMatrix(INPUTS, BAD, missing=-999)
    model = xgboost.train({"objective": "binary:logistic", "nthread": 1, "max_depth": 3}, given, 8)
    model.save_model(file := tmp_path_factory.mktemp("model") / "model.json")
    return str(file), model.predict(given).astype(float)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    model = lgb.train({"objective": "binary", "verbose": -1, "num_threads": 1}, lgb.Dataset(INPUTS, BAD), 10)
    model.save_model(file := tmp_path_factory.mktemp("model") / "model.txt")
    return str(file), model.predict(INPUTS)


def scores(frame, outcome=None, **existing):
    results = run_on(frame, existing=existing, outcome=outcome)
    rule = results.candidates["existing"].policy.rule
    applicants = saved_policy(results, "existing").decide(frame) if not rule.is_record else None
    return results, rule.score, None if applicants is None else applicants.score


def refusal(frame, **existing):
    with pytest.raises(FairDeskError) as error:
        run_on(frame, existing=existing)
    return error.value.setting, str(error.value)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_random_trees_give_the_librarys_scores_or_a_question(seed, tmp_path):
    file = random_trees(seed, tmp_path)
    assert fares(file, with_scores=True) == "equal"
    assert fares(file, with_scores=False).startswith(("equal", "refused: existing.reading."))


@pytest.mark.slow
def test_random_cards_give_optbinnings_scores_or_a_question(tmp_path):
    files = random_cards(sys.executable, "optbinning", tmp_path, 8)
    assert [fares(each, with_scores=True) for each in files] == ["equal"] * 8
    assert all(fares(each, with_scores=False).startswith(("equal", "refused: existing.reading.")) for each in files)


def test_two_readings_are_a_question_that_the_user_the_scores_or_the_decisions_answer(coded):
    file, theirs = coded
    setting, text = refusal(LOANS, model=file, **DEFAULT)
    assert (setting, '"-999"' in text) == ("existing.reading.missing", True)
    np.testing.assert_allclose(scores(LOANS, model=file, reading={"missing": -999}, **DEFAULT)[2], theirs, atol=1e-6)
    in_percent = LOANS.assign(pd=(100 * theirs).round(1)).mask(lambda x: (x == x.pd[3]) & (x.columns == "pd"))
    results, _, ours = scores(in_percent, model=file, score="pd", **DEFAULT)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)
    assert results.candidates["existing"].total.applicants == 600
    decided = LOANS.assign(approved=(theirs < 0.25) * 1)
    results, score, _ = scores(decided, model=file, decision="approved", approved=1, cutoff=0.25)
    assert (score.model.missing, score.higher_is_better) == (-999, False)
    assert warned(results)["own.settled"]["answer"] == "-999"


def test_an_answer_that_is_none_of_the_options_is_refused(coded):
    assert "does not fit" in refusal(LOANS, model=coded[0], reading={"missing": "yes"}, **DEFAULT)[1]


def test_the_blank_that_an_old_xgboost_file_states_is_used(coded, tmp_path):
    stored = json.loads(Path(coded[0]).read_text())
    stored["learner"]["attributes"] = {"scikit_learn": '{"missing": -999}'}
    (tmp_path / "old.json").write_text(json.dumps(stored))
    np.testing.assert_allclose(scores(LOANS, model=str(tmp_path / "old.json"), **DEFAULT)[2], coded[1], atol=1e-6)


@pytest.mark.parametrize("place", ["booster", "model"])
def test_the_weights_of_a_dart_model_count_wherever_its_version_keeps_them(place, tmp_path):
    given, settings = xgboost.DMatrix(INPUTS[["income"]], BAD), {"booster": "dart", "rate_drop": 0.5, "nthread": 1}
    model = xgboost.train(settings | {"objective": "binary:logistic"}, given, 8)
    stored = json.loads(model.save_raw("json"))
    old = stored["learner"]["gradient_booster"]
    if "gbtree" in old:
        stored["learner"]["gradient_booster"] = new = old["gbtree"]
        (new if place == "booster" else new["model"])["weight_drop"] = old["weight_drop"]
    (tmp_path / "m.json").write_text(json.dumps(stored))
    np.testing.assert_allclose(
        scores(LOANS, model=str(tmp_path / "m.json"), **DEFAULT)[2], model.predict(given), atol=1e-6
    )


def test_a_model_that_does_not_give_the_scores_is_an_error_with_rows_side_by_side(plain):
    file, theirs = plain
    other = np.where(LOANS.index % 50 == 4, 0.987, theirs)
    setting, text = refusal(LOANS.assign(pd=other), model=file, score="pd", **DEFAULT)
    assert setting == "existing.score"
    assert "in 12 of 600 rows" in text
    assert f"row 5 (yours 0.987, the model's {round(theirs[4], 6)})" in text


def test_a_model_must_mostly_give_the_decisions_though_other_rules_may_refuse_more(plain):
    file, theirs = plain
    existing = {"model": file, "decision": "approved", "approved": 1} | DEFAULT
    assert "does not give your decisions" in refusal(LOANS.assign(approved=LOANS.index % 2), **existing)[1]
    assert refusal(LOANS.assign(approved=(theirs >= 0.25) * 1), **existing)[0] == "existing.higher_is_better"
    knocked_out = ((theirs < 0.25) & (LOANS.index % 5 > 1)) * 1
    assert scores(LOANS.assign(approved=knocked_out), **existing)[0].base.total.approved == knocked_out.sum()


def test_the_direction_is_asked_unless_the_outcomes_show_it(plain):
    file, theirs = plain
    assert refusal(LOANS, model=file, cutoff=0.25)[0] == "existing.higher_is_better"
    results = scores(LOANS.assign(repaid=1 - BAD), REPAID, model=file, cutoff=0.25)[0]
    assert results.candidates["existing"].total.approved == (theirs < 0.25).sum()


@pytest.mark.parametrize("factor", [1 / 1000, 1 / 12, 12])
def test_an_input_in_other_units_is_named_until_the_user_says_that_it_is_right(factor, plain):
    frame = LOANS.assign(income=LOANS.income * factor)
    setting, text = refusal(frame, model=plain[0], **DEFAULT)
    assert (setting, '"income"' in text, '"months"' in text) == ("existing.reading.units", True, False)
    assert scores(frame, model=plain[0], reading={"units": "right"}, **DEFAULT)[2].notna().all()


def test_scores_in_percent_are_set_beside_the_models_in_percent(plain):
    file, theirs = plain
    text = refusal(LOANS.assign(pd=98.7), model=file, score="pd", **DEFAULT)[1]
    assert f"row 1 (yours 98.7%, the model's {round(100 * theirs[0], 4)}%)" in text
