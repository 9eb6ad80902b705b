"""Blanks, empty applications and other units, under every kind of rule."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairdesk import load_policy
from fairdesk.engine.base import Translator
from fairdesk.engine.deployment.decisions import apply_policy, saved_policy
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.group_rules import FlipRates
from fairdesk.engine.policies.models.usual_values import learn_usual_values
from fairdesk.engine.project.file import load_project
from fairdesk.engine.project.project import Project
from tests.engine.applicants import column_of
from tests.engine.lender import METHODS, loans, results_for, results_of, study_of, written

KEPT = Path(__file__).parents[1] / "files"
INPUTS = ["history", "debt", "home", "noise", "amount", "exposure", "bureau", "granted"]
RULES = [*(("trained", method) for method in METHODS), ("trained", "blind"), ("trained", "full")]
ON_A_SCORE = [("scored", method) for method in ("cutoff", "flip", "group_cutoffs", "blind_tilt")]


def policy(kind, method):
    """The method's policy that comes nearest to approving 60%."""
    results = results_of(kind)
    own = [each for each in results.candidates.values() if each.policy.method == method]
    return saved_policy(results, min(own, key=lambda each: abs(each.total.rate("approval_rate") - 0.6)).name)


def said(decided):
    return " ".join(decided.attrs["notes"])


@cache
def plain(impute="none"):
    """Only the test rows have a blank debt."""
    rows = loans(1200)
    rows.loc[(rows.part == "test") & (rows.debt > 0.5), "debt"] = np.nan
    return rows, results_for(study_of("trained", data={"impute": impute}, repair=None), rows)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "method"), RULES)
def test_a_blank_that_was_never_learnt_is_no_favour(kind, method):
    saved, rows = policy(kind, method), loans(200, 5)
    hidden = rows.debt.between(0.5, 0.7)
    before, after = saved.decide(rows), saved.decide(rows.assign(debt=rows.debt.mask(hidden)))
    assert (before.approved[hidden] == 0).sum() > 10
    assert (after.approved <= before.approved).all()
    assert after.review.tolist() == hidden.astype(int).tolist()
    assert f'"debt" has no usable value in {hidden.sum()} rows' in said(after)
    pd.testing.assert_frame_equal(after[~hidden], before[~hidden])
    assert "debt" not in after[hidden].filter(like="reason").to_numpy()


@pytest.mark.parametrize(("column", "blank"), [("debt", np.nan), ("home", None), ("home", "boat")])
@pytest.mark.slow
def test_a_blank_gets_lightgbms_score_at_the_one_usual_value_that_is_least_favourable(column, blank):
    saved, rows = policy("trained", "blind"), loans(200, 5).query("history != 999")
    model, homes = saved.policy.rule.models[0], {"family": 0, "own": 1, "owner": 1, "rent": 2}
    fit = np.sort(loans().query("part == 'fit'").debt)
    usual = [0, 1, 2] if column == "home" else [fit[-(-len(fit) * each // 100) - 1] for each in range(1, 100, 2)]
    coded, booster = rows.assign(home=rows.home.map(homes))[list(model.names)], lgb.Booster(model_str=model.text)
    margins = [booster.predict(coded.assign(**{column: x}).to_numpy(np.float32), raw_score=True) for x in usual]
    decided = saved.decide(rows.assign(**{column: blank}))
    assert decided.score.tolist() == pytest.approx(expit(min(margins, key=np.mean)).tolist())
    assert decided.review.all()


@pytest.mark.slow
def test_several_blanks_get_the_same_decision_alone_and_in_a_batch():
    saved, rows = policy("per_loan", "blind_tilt"), loans(12, 5)
    rows.loc[:7, "debt"], rows.loc[4:, "home"], rows.loc[6:9, "amount"] = np.nan, None, np.nan
    together = saved.decide(rows)
    for row in (0, 5, 7, 11):
        pd.testing.assert_frame_equal(saved.decide(rows.loc[[row]]), together.loc[[row]], check_exact=True)


def test_a_word_in_place_of_a_number_is_a_blank():
    saved, rows = policy("trained", "blind"), loans(20, 5)
    word, blank = (rows.assign(debt=[cell, *rows.debt[1:]]) for cell in ("secret", np.nan))
    pd.testing.assert_frame_equal(saved.decide(word), saved.decide(blank))


def test_a_blank_that_was_learnt_needs_no_review_and_ordinary_applicants_no_warning():
    rows = loans(200, 5)
    decided = policy("trained", "blind").decide(rows)
    assert (rows.history == 999).any()
    assert (decided.review.sum(), decided.attrs["notes"]) == (0, [])


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "method"), [*RULES, *ON_A_SCORE, ("decided", "flip"), ("per_loan", "blind_tilt")])
def test_an_applicant_with_no_data_is_an_incomplete_application(kind, method):
    rows = loans(30, 5)
    rows.loc[:19, INPUTS] = np.nan
    decided = policy(kind, method).decide(rows)
    empty = decided[:20]
    assert (empty.approved.sum(), empty.score.count(), empty.reason_2.count()) == (0, 0, 0)
    assert set(empty.reason_1) == {"incomplete application"}
    assert decided.review.tolist() == [1] * 20 + [0] * 10


def test_a_recorded_decision_in_a_new_spelling_is_reviewed():
    decided = policy("decided", "flip").decide(loans(3, 5).assign(granted=["YES", "no", "booked"]))
    assert decided.review.tolist() == [0, 0, 1]
    assert "never had: booked: 1 row" in said(decided)


def test_no_lot_approves_an_applicant_who_has_no_score(tmp_path):
    saved = policy("scored", "flip")
    rule = replace(saved.policy.rule, groups={"young": FlipRates(1.0, 1.0)})
    rows = pd.DataFrame({"id": ["a", "b"], "age": 20, "bureau": [None, 400]})
    lifting = replace(saved, policy=replace(saved.policy, rule=rule))
    lines = apply_policy(lifting, written(rows, tmp_path / "new.csv"), Translator("fr")).sheet.lines
    assert [(line[1], line[3], line[-1]) for line in lines] == [(0, "dossier incomplet", 1), (1, None, 0)]


@pytest.mark.parametrize(
    ("kind", "method", "column", "factor"),
    [
        *((*rule, "debt", 100) for rule in RULES),
        *((*rule, "bureau", 0.001) for rule in ON_A_SCORE),
        ("trained", "cutoff", "amount", 1 / 12),
        ("trained", "group_cutoffs", "age", 12),
    ],
)
def test_a_median_outside_the_usual_values_is_named(kind, method, column, factor):
    saved, rows = policy(kind, method), loans(40, 5).assign(amount=3000)
    notes = saved.decide(rows.assign(**{column: rows[column] * factor})).attrs["notes"]
    assert [note.split('"')[1] for note in notes if "median" in note] == [column]


def test_the_usual_values_follow_the_weights_and_keep_a_rare_flag():
    everyone = np.ones(1000, bool)
    weighted = learn_usual_values(column_of(range(1000)), np.repeat([0.0, 1.0], [900, 100]), everyone)
    assert (weighted.low, weighted.high) == (900, 998)
    flag = learn_usual_values(column_of([0] * 995 + [1] * 5), np.ones(1000), everyone)
    assert (flag.high, flag.numbers) == (0, (0, 1))


def test_blanks_among_applicants_with_no_outcome_teach_nothing():
    column, repaid = column_of([None] * 10 + [1] * 90), np.arange(100) >= 10
    assert not learn_usual_values(column, np.ones(100), repaid).blank_learnt
    assert learn_usual_values(column, np.ones(100), ~repaid).blank_learnt


def test_rare_categories_stand_for_an_unseen_one_only_where_they_are_common():
    def rare_learnt(alone):
        employers = column_of([*(f"firm {each}" for each in range(alone)), *["state"] * (1000 - alone)])
        return learn_usual_values(employers, np.ones(1000), np.ones(1000, bool), {"state"}).rare_learnt

    assert (rare_learnt(9), rare_learnt(10)) == (False, True)


def test_the_study_and_the_monitor_count_the_approvals_that_the_saved_policy_gives(tmp_path):
    rows, results = plain()
    test = rows.query("part == 'test'")
    decided = saved_policy(results, "blind").decide(test)
    assert decided.review.sum() == test.debt.isna().sum() > 20
    assert results.candidates["blind"].total.approved == decided.approved.sum()
    assert "apply.guarded_in_study" in [each.key for each in results.warnings]
    later = written(test.assign(amount=test.amount / 1000), tmp_path / "q2.csv")
    period = measure_period(Project(results.study, results, "blind"), later)
    assert period.total.approved == apply_policy(saved_policy(results, "blind"), later).approved
    assert {"apply.least_favourable", "apply.unusual_median"} <= {note.key for note in period.notes}


def test_an_imputed_blank_stays_imputed_and_is_reviewed():
    (rows, results), new = plain("mode"), loans(10, 5)
    saved, median = saved_policy(results, "blind"), rows.query("part == 'fit'").debt.median()
    decided = saved.decide(new.assign(debt=np.nan))
    assert decided.score.tolist() == saved.decide(new.assign(debt=median)).score.tolist()
    assert decided.review.all()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cutoff", {"debt": np.nan}),
        ("blind_tilt", {"home": None}),
        ("flip", dict.fromkeys(INPUTS, np.nan)),
        ("break_even", {"debt": 35.0}),
        ("score_cutoff", {"bureau": 0.62}),
    ],
)
def test_a_policy_of_format_1_asks_to_be_saved_again_only_where_a_guard_would_apply(name, change):
    saved, rows = load_policy(KEPT / f"{name}.fairpolicy"), loans(60, 9)
    assert "saved again" not in said(saved.decide(rows))
    assert "saved again from a new run of its study" in said(saved.decide(rows.assign(**change)))


def test_a_policy_of_format_1_still_takes_a_blank_for_zero():
    saved, rows = load_policy(KEPT / "cutoff.fairpolicy"), loans(60, 9)
    blank, zero = (saved.decide(rows.assign(debt=debt)) for debt in (np.nan, 0.0))
    pd.testing.assert_frame_equal(blank[["approved", "score"]], zero[["approved", "score"]])
    assert blank.review.all()


def test_a_policy_saved_from_an_old_project_has_no_guards_and_says_so():
    saved = saved_policy(load_project(KEPT / "loans.fairdesk").results, "blind")
    assert "old project is not enough" in said(saved.decide(loans(20, 9).assign(debt=np.nan)))
