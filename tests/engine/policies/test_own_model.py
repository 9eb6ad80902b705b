"""The lender's own model, against the library that made it."""

import json
import pickle
import re

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import expit

from fairdesk import FairDeskError
from fairdesk.engine.base import ENGLISH, say
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.deployment.plan import plan_of
from fairdesk.engine.deployment.specification import specification
from fairdesk.engine.exhibits.phrases import policy_title
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.models.own_model.evidence import Evidence
from fairdesk.engine.policies.models.own_model.file import read_own_model
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.export.bundle import project_brief
from fairdesk.export.csv_file import csv_bytes
from fairdesk.export.deployment import _notes
from tests.engine.report.reports import first_page, project_of, words
from tests.engine.studies import REPAID, line, lines, run_on, warned

INPUTS = ["monthly income", "tenure", "home"]
HEAD = "input,bin,low,high,values,points\n"
POINTS = f"""{HEAD}(base),,,,,500
monthly income,low,,-0.5,,0
monthly income,middle,-0.5,0.5,,35
monthly income,high,0.5,,,70
monthly income,missing,,,,30
tenure,short,,-1,,0
tenure,usual,-1,1,,20
tenure,long,1,,,40
home,owns,,,owner|mortgage,20
home,other,,,,0
"""
REPAIR = {"attribute": "group", "criterion": "demographic_parity", "limits": [0.05], "allow_training": True}


def loans(rows=8000):
    draw = np.random.default_rng(0)
    first, home = draw.random(rows) < 0.5, draw.choice(["owner", "mortgage", "rent", "family"], rows)
    income, tenure = draw.normal(size=rows).round(1), draw.normal(2 * first - 1).round(2)
    repaid = draw.random(rows) < expit(0.7 + 1.3 * income + 0.3 * tenure + 0.6 * np.isin(home, ["owner", "mortgage"]))
    inputs = {"monthly income": np.where(draw.random(rows) < 0.1, np.nan, income), "tenure": tenure, "home": home}
    return pd.DataFrame(inputs | {"group": np.where(first, "a", "b"), "repaid": repaid * 1})


FRAME = loans()
MATRIX = FRAME[INPUTS].astype({"home": "category"})


def booster(label=1 - FRAME.repaid, matrix=MATRIX, **settings):
    return lgb.train(
        {"objective": "binary", "verbose": -1, "num_threads": 1, "num_leaves": 7} | settings,
        lgb.Dataset(matrix, label),
        20,
    )


def read(tmp_path, content, name="model.txt", frame=FRAME):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    if (found := read_own_model(tmp_path / name, table_from_frame(frame))).problem:
        raise found.problem
    return found.model


def audit(file, frame=FRAME, repair=None, **existing):
    more = {"outcome": REPAID, "money": {"gain": 1, "loss": 2}, "repair": repair and REPAIR | repair}
    return run_on(frame, existing={"model": str(file)} | existing, **more)


def points(frame):
    income = frame["monthly income"]
    by_income = np.select([income.isna(), income <= -0.5, income <= 0.5], [30, 0, 35], 70)
    by_tenure = np.select([frame.tenure <= -1, frame.tenure <= 1], [0, 20], 40)
    return 500 + by_income + by_tenure + 20 * frame.home.isin(["owner", "mortgage"])


@pytest.mark.parametrize("settings", [{}, {"sigmoid": 2}, {"zero_as_missing": True}, {"objective": "cross_entropy"}])
def test_lightgbm_scores_and_contributions_are_its_own_even_on_a_threshold(settings, tmp_path):
    theirs = booster(**settings)
    halves = FRAME.assign(**{"monthly income": (FRAME["monthly income"] + 0.05).round(2)})
    ours = read(tmp_path, theirs.model_to_string().replace("\n", "\r\n"))
    for frame in (FRAME, halves):
        matrix, given = ours.encode(table_from_frame(frame)), frame[INPUTS].astype({"home": "category"})
        np.testing.assert_allclose(expit(ours.score(matrix, lambda: None)), theirs.predict(given), rtol=1e-12)
    expected = settings.get("sigmoid", 1) * theirs.predict(given[:200], pred_contrib=True)
    np.testing.assert_allclose(ours.contributions(matrix[:200], lambda: None), expected, atol=1e-12)


def test_xgboost_scores_and_contributions_are_its_own(tmp_path):
    theirs = xgboost.XGBClassifier(
        n_jobs=1, n_estimators=200, max_depth=4, enable_categorical=True, early_stopping_rounds=5
    )
    gappy = MATRIX.assign(home=MATRIX.home.mask((FRAME.index % 11 == 0) & (FRAME.repaid == 1)))
    theirs.fit(gappy[:4000], FRAME.repaid[:4000], eval_set=[(gappy[4000:], FRAME.repaid[4000:])], verbose=False)
    theirs.save_model(tmp_path / "model.json")
    ours = read_own_model(tmp_path / "model.json", table := table_from_frame(gappy.astype({"home": object}))).model
    matrix = ours.encode(table)
    np.testing.assert_allclose(expit(ours.score(matrix, lambda: None)), theirs.predict_proba(gappy)[:, 1], atol=1e-6)
    given, used = xgboost.DMatrix(gappy[:200], enable_categorical=True), (0, theirs.best_iteration + 1)
    expected = theirs.get_booster().predict(given, pred_contribs=True, iteration_range=used)
    np.testing.assert_allclose(ours.contributions(matrix[:200], lambda: None), expected, atol=1e-4)


def test_a_model_of_default_is_audited_with_its_own_drivers_and_reasons(tmp_path):
    (theirs := booster()).save_model(tmp_path / "model.txt")
    results = audit(tmp_path / "model.txt", cutoff=0.3, higher_is_better=False)
    tables, approved = result_tables(results), pd.Series(theirs.predict(MATRIX) < 0.3)
    assert line(tables["groups"], group="b")["approval_rate"] == pytest.approx(approved[FRAME.group == "b"].mean())
    driver = line(tables["drivers"], rank=1)
    assert (driver["input"], driver["imitation_r2"], driver["score_gap"] > 0) == ("tenure", None, True)
    decided = saved_policy(results, "existing").decide(FRAME)
    worst = np.array(INPUTS)[theirs.predict(MATRIX, pred_contrib=True)[:, :-1].argmax(axis=1)]
    assert decided.reason_1[~approved].tolist() == worst[~approved].tolist()


@pytest.mark.slow
def test_every_method_starts_from_a_tree_model_and_the_project_keeps_it(tmp_path):
    booster().save_model(file := tmp_path / "model.txt")
    methods = ["cutoff", "blind_tilt", "scorecard", "scorecard_search", "blind_search", "group_cutoffs", "flip"]
    results = audit(file, repair={"methods": methods}, cutoff=0.3, higher_is_better=False)
    choices = result_tables(results)["choices"].set_index("method")
    assert (choices.revenue_kept[["blind_tilt", "scorecard", "scorecard_search", "blind_search"]] > 0.85).all()
    save_project(Project(results.study, results), tmp_path / "p.fairdesk")
    file.unlink()
    pd.testing.assert_frame_equal(
        result_tables(load_project(tmp_path / "p.fairdesk").results)["choices"].set_index("method"), choices
    )


def test_beside_a_recorded_decision_it_shows_the_overrides(tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    frame = FRAME.assign(approved=((points(FRAME) >= 560) | (FRAME.index % 10 == 0)) * 1)
    overrides = result_tables(audit(tmp_path / "points.csv", frame, cutoff=560, decision="approved", approved=1))[
        "overrides"
    ]
    assert overrides.failed_approved.sum() == (frame.approved - (points(FRAME) >= 560)).sum()


@pytest.mark.parametrize("form", ["csv", "semicolons", "xlsx"])
def test_a_points_table_adds_up_as_by_hand(form, tmp_path):
    file = tmp_path / f"points.{'xlsx' if form == 'xlsx' else 'csv'}"
    (tmp_path / "points.csv").write_text(POINTS.replace(",", ";").replace(".", ",") if form == "semicolons" else POINTS)
    if form == "xlsx":
        pd.read_csv(tmp_path / "points.csv").to_excel(file, index=False)
    assert saved_policy(audit(file, cutoff=560), "existing").decide(FRAME).score.tolist() == points(FRAME).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("higher", [True, False])
def test_a_remedy_of_a_points_table_keeps_its_bins_and_moves_no_more_points_than_dropping_the_proxy(higher, tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    table = pd.read_csv(tmp_path / "points.csv")
    table.assign(points=table.points if higher else -table.points).to_csv(tmp_path / "points.csv", index=False)
    repair = {"methods": ["scorecard", "scorecard_search"]}
    tables = result_tables(
        audit(tmp_path / "points.csv", repair=repair, cutoff=560 if higher else -559, higher_is_better=higher)
    )
    assert (tables["choices"].revenue_kept > 0.85).all()
    for policy, card in tables["scorecards"].groupby("policy"):
        ours = card.merge(table, on=["input", "bin"])
        assert len(ours) == len(table)
        pd.testing.assert_frame_equal(
            ours[["low_x", "high_x"]].set_axis(["low_y", "high_y"], axis=1).astype(float), ours[["low_y", "high_y"]]
        )
        assert ours.points_before.abs().tolist() == ours.points_y.tolist()
        # Levelling tenure's 0, 20 and 40 would close the gap. The policy that costs nothing may move only the cut-off.
        moved = (card.points - card.points_before).abs().sum()
        assert moved <= 40
        assert moved > 0 or policy not in set(tables["choices"].policy)
        tenure = lines(card, input="tenure").set_index("bin").points * (1 if higher else -1)
        assert tenure["missing"] == tenure.min()


@pytest.mark.slow
def test_our_own_scorecards_table_is_a_points_table(tmp_path):
    frame = FRAME.replace({"home": {"owner": "=own|er", "rent": "-rent"}})
    repair = REPAIR | {"methods": ["scorecard"]}
    results = run_on(frame, existing=None, outcome=REPAID, money={"gain": 1, "loss": 2}, repair=repair)
    card = lines(result_tables(results)["scorecards"], policy=results.chosen[0])
    (tmp_path / "card.csv").write_bytes(
        csv_bytes(card.columns, card.astype(object).where(card.notna(), None).to_numpy().tolist())
    )
    again = audit(tmp_path / "card.csv", frame, cutoff=line(card, input="(base)")["cutoff"])
    ours, theirs = saved_policy(results, results.chosen[0]).decide(frame), saved_policy(again, "existing").decide(frame)
    assert len(lines(card, input="home")) > 2
    pd.testing.assert_frame_equal(theirs[["approved", "score"]], ours[["approved", "score"]])


def test_warns_of_a_protected_input_and_of_blanks_that_the_table_has_no_bin_for(tmp_path):
    text = POINTS.replace("monthly income,missing,,,,30\n", "") + "group,a,,,a,5\ngroup,b,,,b,0\n"
    (tmp_path / "points.csv").write_text(text)
    warnings = warned(audit(tmp_path / "points.csv", cutoff=560))
    assert warnings["own.reads_protected"]["columns"] == ("group",)
    assert warnings["points.no_missing_bin"]["rows"] == FRAME["monthly income"].isna().sum()


def test_warns_of_a_category_in_the_table_that_no_row_has(tmp_path):
    (tmp_path / "points.csv").write_text(POINTS.replace("owner|mortgage", "owner|morgage"))
    assert warned(audit(tmp_path / "points.csv", cutoff=560))["points.never_seen"]["found"] == ("morgage",)


def test_a_later_period_is_scored_by_the_model_that_the_project_keeps(tmp_path):
    (file := tmp_path / "points.csv").write_text(POINTS)
    results, later = audit(file, cutoff=560), FRAME[:2000]
    file.unlink()
    later.to_csv(tmp_path / "q2.csv", index=False)
    counts = measure_period(Project(results.study, results), tmp_path / "q2.csv", "Q2").audits[0].counts
    assert {group: counts[group].approved for group in "ab"} == (points(later) >= 560).groupby(
        later.group
    ).sum().to_dict()


TEXT = booster().model_to_string()
BAD = {
    "pickle": (pickle.dumps({"a": 1}), "pickle"),
    "cut short": (TEXT[: len(TEXT) // 2], "damaged"),
    "a tree lost": (TEXT[: TEXT.index("Tree=19")] + TEXT[TEXT.index("end of trees") :], "damaged"),
    "a loop": (TEXT.replace("left_child=", "left_child=0 ", 1), "damaged"),
    "multiclass": (
        booster(np.arange(len(FRAME)) % 3, objective="multiclass", num_class=3).model_to_string(),
        "multiclass",
    ),
    "regression": (booster(objective="regression").model_to_string(), '"regression"'),
    "absent input": (TEXT.replace("tenure", "seniority"), 'lacks: "seniority"'),
    "no names": (booster(matrix=FRAME[INPUTS[:2]].to_numpy()).model_to_string(), "without column names"),
    "other JSON": (json.dumps(booster().dump_model()), "not a model saved by XGBoost"),
    "broken JSON": ('{"learner": {', "damaged"),
    "another table": ("a,b\n1,2\n", 'lacks the columns "input" and "points"'),
    "gap": (POINTS.replace("usual,-1,1", "usual,0,1"), "gap from -1 to 0"),
    "overlap": (POINTS.replace("usual,-1,1", "usual,-2,1"), '"short" and "usual" of "tenure" overlap'),
    "closed end": (POINTS.replace("long,1,", "long,1,2"), '"tenure" leave a gap: none takes'),
    "upside down": (POINTS.replace("usual,-1,1", "usual,1,-1"), "takes nothing"),
    "category twice": (POINTS + "home,again,,,Owner,3\n", '"owner" is there twice'),
    "category left out": (POINTS.replace("home,other,,,,0\n", ""), "none takes"),
    "no points": (POINTS.replace(",,,70", ",,,"), 'bin "high" of "monthly income" lacks'),
    "ranges of text": (HEAD + "home,x,,1,,0\nhome,y,1,,,5\n", "not what the model reads"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_model_gets_a_message_that_names_its_file_and_the_cause(case, tmp_path):
    with pytest.raises(FairDeskError, match=BAD[case][1]) as error:
        read(tmp_path, BAD[case][0])
    assert "model.txt" in str(error.value)
    assert error.value.setting == ("existing.reading.seniority: column" if case == "absent input" else "existing.model")


def test_a_cut_off_in_points_on_a_probability_is_refused(tmp_path):
    (tmp_path / "model.txt").write_text(TEXT)
    with pytest.raises(FairDeskError, match="cannot be 600"):
        audit(tmp_path / "model.txt", cutoff=600)


def beside_decisions(tmp_path, approved, card=POINTS, **existing):
    (tmp_path / "points.csv").write_text(card)
    frame = FRAME.assign(approved=approved * 1, own=points(FRAME))
    frame = frame if existing else frame.drop(columns="own")
    return audit(tmp_path / "points.csv", frame, cutoff=560, decision="approved", approved=1, **existing)


LOT = np.random.default_rng(1).random(len(FRAME))
PASSED, IN_B = points(FRAME) >= 560, FRAME.group == "b"
OVERRIDDEN = {
    "at random": PASSED ^ (LOT < 0.2),
    "near the cut-off": PASSED ^ ((abs(points(FRAME) - 560) <= 15) & (LOT < 0.3)),
    "against a group": PASSED & ~(IN_B & (LOT < 0.3)),
    "for a group": PASSED | (~IN_B & (LOT < 0.5)),
}


@pytest.mark.slow
@pytest.mark.parametrize("how", OVERRIDDEN)
def test_the_right_model_passes_with_overrides_and_the_brief_gives_the_share_that_agrees(how, tmp_path):
    agrees = (OVERRIDDEN[how] == PASSED).mean()
    assert 0.79 < agrees < 0.95
    page = words(first_page(project_brief(project_of(beside_decisions(tmp_path, OVERRIDDEN[how])), ENGLISH)))
    assert f"Your model alone gives {agrees:.1%} of your decisions" in page


@pytest.mark.slow
def test_a_card_that_lacks_an_input_is_refused_though_it_gives_most_decisions(tmp_path):
    old = POINTS.replace("short,,-1,,0", "short,,-1,,20").replace("long,1,,,40", "long,1,,,20")
    by_old = points(FRAME.assign(tenure=0)) >= 560
    assert (by_old == PASSED).mean() > 0.8
    with pytest.raises(FairDeskError, match=r"not to be the model.* row \d+ \(.*name the column of your own scores"):
        beside_decisions(tmp_path, PASSED, old)
    assert "agreement" not in [each.kind for each in beside_decisions(tmp_path, PASSED).warnings]


@pytest.mark.slow
def test_the_scores_prove_a_model_beside_another_rule(tmp_path):
    knocked_out = PASSED & (FRAME.tenure > -1.5)
    with pytest.raises(FairDeskError, match="or not the only rule"):
        beside_decisions(tmp_path, knocked_out)
    assert beside_decisions(tmp_path, knocked_out, score="own").base.total.approved > 0


@pytest.mark.slow
def test_a_gap_that_only_overrides_make_is_not_said_to_be_within_chance(tmp_path):
    card = "".join(each for each in POINTS.splitlines(True) if "tenure" not in each).replace(",500", ",520")
    results = beside_decisions(tmp_path, (points(FRAME.assign(tenure=0)) >= 560) & ~(IN_B & (LOT < 0.3)), card)
    text = words(project_brief(project_of(results), ENGLISH).blocks)
    assert "the gap in mean score between" in text
    assert "A gap in approvals may lie in overrides" in text


@pytest.mark.slow
def test_a_card_without_an_input_decides_as_its_title_says(tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    results = audit(tmp_path / "points.csv", repair={"methods": ["drop_input"]}, cutoff=560)
    policy = next(x.policy for x in results.candidates.values() if x.policy.dropped_from_own == ("tenure",))
    title = ENGLISH.render(policy_title(policy))
    given, cutoff = map(
        float, re.search(r'with (\d+) points for all in place of "tenure", cut-off (.+)', title).groups()
    )
    by_hand = points(FRAME.assign(tenure=-9)) + given >= cutoff
    decided = saved_policy(results, policy.name).decide(FRAME)
    assert (np.asarray(decided.approved, bool) == by_hand).all()


RENAMED = POINTS.replace("monthly income", "Salary").replace("tenure", "Years at address").replace("home,", "Status,")


def test_a_column_under_another_name_is_asked_for_unless_the_scores_prove_it(tmp_path):
    (file := tmp_path / "points.csv").write_text(RENAMED)
    table, own = table_from_frame(FRAME), np.asarray(points(FRAME), float)
    proved = read_own_model(file, table, Evidence(own))
    assert (proved.problem, list(proved.model.names), len(proved.notes)) == (None, INPUTS, 3)
    for evidence in (Evidence(), Evidence(approved=(own >= 560) * 1.0, cutoff=560), Evidence(own + LOT * 9)):
        asked = read_own_model(file, table, evidence)
        assert asked.problem.setting == "existing.reading.Salary: column"
        assert set(asked.doubts[0].options) == {"monthly income", "tenure", "repaid"}
    answers = dict(zip(["Salary: column", "Years at address: column", "Status: column"], INPUTS, strict=True))
    answered = read_own_model(file, table, answers=answers)
    assert (answered.problem, list(answered.model.names)) == (None, INPUTS)


def test_the_scores_prove_a_tree_models_renamed_input(tmp_path):
    (file := tmp_path / "model.txt").write_text(TEXT.replace("tenure", "seniority"))
    own = lgb.Booster(model_str=TEXT).predict(MATRIX)
    found = read_own_model(file, table_from_frame(FRAME), Evidence(own, higher_is_better=False))
    assert (found.problem, list(found.model.names)) == (None, INPUTS)


@pytest.mark.slow
def test_the_deployed_files_name_formatted_numbers_codes_and_a_scored_blank(tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    income = FRAME["monthly income"].map("{:.1f}%".format, na_action="ignore")
    frame = FRAME.assign(**{"monthly income": income, "tenure": FRAME.tenure.mask(LOT < 0.04, 9999)})
    saved = saved_policy(audit(tmp_path / "points.csv", frame, cutoff=600), "existing")
    assert [x.values["columns"] for x in _notes(plan_of(saved)) if x.key == "deploy.formatted"] == [("monthly income",)]
    text = words(specification(plan_of(saved), say("spec.title"), (), 1, ENGLISH).blocks)
    assert re.search(r'usually from -3\.\d+ to [23]\.\d+ and sometimes "9999"', text)
    assert 'No usable value in the column "monthly income"' not in text
    blank = frame.head(1).assign(**{"monthly income": np.nan, "tenure": 2.0, "home": "owner"})
    assert saved.decide(blank).reason_1.tolist() == ["monthly income"]
