"""Each deployed form against `apply`, as other people's programs run it."""

import re
from functools import cache

import lightgbm as lgb
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xgboost
from scipy.special import expit

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.policies.file import policy_bytes
from tests.engine.deployment import systems
from tests.engine.studies import REPAID, run_on

DEBT, HOME, LATE = 'debt "ratio" --x', "home <type>", "a=b; O'Brien"
HOMES = ["Owner", 'O\'Neil -- "rents"', "=1+1", "<25 & École", "a|b", "own  home", "?", "old name"]
POINTS = f"""input,bin,low,high,values,points
(base),,,,,500.25
income,low,0,30000.5,,40.1
income,high,30000.5,90000,,0.2
income,code,,,-1,7
income,other,,,,55
{HOME},owns,,,Owner|=1+1,-20
{HOME},other,,,,3
{HOME},missing,,,,9
region,coded,,,1|02,5
region,rest,,,3|4,0
"""


def loans(rows, seed=0):
    draw = np.random.default_rng(seed)
    young, home = draw.random(rows) < 0.4, draw.integers(len(HOMES), size=rows)
    income, debt, late = (
        draw.lognormal(10.6 - 0.3 * young, 0.5).round(),
        draw.random(rows).round(2),
        draw.poisson(0.5, rows),
    )
    region, term = (
        draw.integers(1, 5, rows),
        draw.choice(["12", "24", "60", "open", "Exempt"], rows, p=[0.3] * 3 + [0.05] * 2),
    )
    odds = 2 + np.log(income / 4e4) - 2 * debt - 0.7 * late + home % 3 * 0.6 + 0.5 * (region < 3) - (term == "open")
    inputs = {
        "income": np.select([draw.random(rows) < 0.08, draw.random(rows) < 0.04], [np.nan, 99999999], income),
        DEBT: debt,
        LATE: np.where(draw.random(rows) < 0.03, 98, late),
        HOME: np.array(HOMES)[home],
        "region": region,
        "term": term,
    }
    facts = {"id": np.arange(rows), "group": np.where(young, "b", "a"), "repaid": draw.random(rows) < expit(odds)}
    return pd.DataFrame(inputs | facts).astype({"repaid": int})


def awkward(rows=1500):
    """New applicants with blanks that were never learnt, other spellings, new values, and one with nothing."""
    frame, draw = loans(rows, 1).drop(columns=["group", "repaid"]), np.random.default_rng(2)
    spelt = ["OWNER", " owner ", "O’Neil -- “rents”", "<25 & ÉCOLE", "own\u00a0home", "new", "OLD NAME", "  "]
    frame.loc[::7, HOME] = draw.choice(spelt, len(frame[::7]))
    frame.loc[::31, "term"], frame.loc[::37, "region"], frame.loc[::41, "income"] = "unheard of", 9, -1
    for name in frame.columns.drop("id"):
        frame[name] = frame[name].mask((draw.random(rows) < 0.06) | (frame.id == 5))
    return frame


def results(existing=None, impute="none", **repair):
    return run_on(
        loans(8000),
        {"id": "id", "missing": ["?"], "impute": impute},
        existing=existing,
        outcome=REPAID,
        money={"gain": 1, "loss": 2},
        column={
            "income": {"missing": [99999999]},
            HOME: {"recode": {"old name": "Owner"}},
            "term": {"recode": {"open": 120, "60": 48}},
            "region": {"type": "text"},
        },
        reasons={DEBT: 'Debts are <high> & "many"'},
        repair={"attribute": "group", "criterion": "demographic_parity", "limits": [0.03], "methods": ["cutoff"]}
        | {"confidence": 0.5}
        | repair,
    )


def own_trees(folder, library):
    frame = loans(3000, 3)
    inputs = (
        frame[["income", HOME, "region"]]
        .rename(columns={HOME: "term"})
        .assign(term=frame.term.where(frame.term.str.isdigit(), "48").astype(float))
    )
    inputs = inputs.assign(region=inputs.region.astype("category"), income=inputs.income.where(frame.id % 9 > 0, 0))
    if library == "xgboost":
        model = xgboost.XGBClassifier(n_jobs=1, n_estimators=15, max_depth=3, enable_categorical=True)
        model.fit(inputs, 1 - frame.repaid).save_model(file := folder / "own.json")
    else:
        settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "zero_as_missing": True, "num_leaves": 6}
        lgb.train(settings, lgb.Dataset(inputs, 1 - frame.repaid), 15).save_model(file := folder / "own.txt")
    return {"model": str(file), "cutoff": 0.3, "higher_is_better": False}


def policy_of(kind, folder):
    if kind == "points":
        (folder / "points.csv").write_text(POINTS, encoding="utf-8")
        found = results({"model": str(folder / "points.csv"), "cutoff": 508.45, "higher_is_better": False})
        return saved_policy(found, "existing")
    if kind in ("lightgbm", "xgboost"):
        return saved_policy(results(own_trees(folder, kind)), "existing")
    found = results(
        impute="mode" if kind == "imputed" else "none", methods=["scorecard" if kind == "card" else "cutoff"]
    )
    return saved_policy(found, "blind" if kind == "imputed" else found.chosen[0])


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    @cache
    def of(kind):
        folder = tmp_path_factory.mktemp(kind)
        (folder / "p.fairpolicy").write_bytes(policy_bytes(policy_of(kind, folder)))
        assert main(["deploy", str(folder / "p.fairpolicy"), "--out", str(folder)]) == 0
        return fairdesk.load_policy(folder / "p.fairpolicy"), folder

    return of


CARDS, TREES = ["card", "points"], ["trees", "imputed", "lightgbm", "xgboost"]
RUNS = [(kind, system) for kind in CARDS + TREES for system in ("sqlite", "duckdb", "postgresql", "pypmml")]
RUNS += [("points", "jpmml"), ("imputed", "jpmml")]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "system"), [*RUNS, *((kind, "libreoffice") for kind in CARDS)])
def test_decides_as_apply_does(kind, system, deployed, request):
    (policy, folder), frame = deployed(kind), awkward(400 if system == "libreoffice" else 1500)
    decide = request.getfixturevalue("by_postgresql") if system == "postgresql" else getattr(systems, f"by_{system}")
    expected = policy.decide(frame)
    assert 0.1 < expected.approved.mean() < 0.9
    assert expected.score.isna().sum() >= 1
    systems.check_alike(decide(folder, frame), expected)
    cases = systems.read_csv(folder / "test_cases.csv")
    assert set(cases.approved) == {0, 1}
    systems.check_alike(decide(folder, cases[["id", *policy.columns]]), cases)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["card", "trees"])
def test_apply_gives_the_test_cases_their_results(kind, deployed, tmp_path):
    policy, folder = deployed(kind)
    cases = pd.read_csv(folder / "test_cases.csv")
    reasons = ["reason_1", "reason_2", "reason_3", "reason_4"] * (kind == "card")
    assert list(cases) == ["id", *policy.columns, "approved", "score", *reasons, "review", "needs_text"]
    assert (
        main(["apply", str(folder / "p.fairpolicy"), str(folder / "test_cases.csv"), "--out", str(tmp_path / "d.csv")])
        == 0
    )
    systems.check_alike(pd.read_csv(tmp_path / "d.csv")[["approved", "score", *reasons, "review"]], cases)


@pytest.mark.slow
def test_the_cases_sit_on_each_edge_and_just_over_it(deployed):
    incomes = set(pd.read_csv(deployed("points")[1] / "test_cases.csv").query("needs_text == 0").income.astype(float))
    assert {0, 0.0001, 30000.5, 30000.5001, 90000, 90000.0001, -1, 99999999} <= incomes


@pytest.mark.slow
def test_a_database_that_holds_every_cell_as_text_decides_alike(deployed):
    (policy, folder), frame = deployed("card"), awkward()
    found = systems.by_sqlite(folder, frame.astype(object).fillna("").map(str))
    assert found.id.tolist() == list(map(str, frame.id))
    systems.check_alike(found, policy.decide(frame))


@pytest.mark.slow
def test_a_column_that_the_table_lacks_is_an_error_and_no_blank(deployed):
    with pytest.raises(pd.errors.DatabaseError, match="income"):
        systems.by_sqlite(deployed("card")[1], awkward(10).drop(columns="income"))


@pytest.mark.slow
def test_the_pmml_gives_the_same_first_reason_in_the_lenders_words(deployed):
    policy, folder = deployed("card")
    frame = loans(600, 5).query("income < 1e7").replace({HOME: {"?": "Owner"}, "term": {"Exempt": "12"}})
    ours, theirs = policy.decide(frame).reset_index(), systems.by_pypmml(folder, frame)
    refused = ours.approved == 0
    assert 'Debts are <high> & "many"' in set(ours.reason_1)
    assert theirs.reason_1[refused].tolist() == ours.reason_1[refused].tolist()


@pytest.mark.slow
def test_the_workbook_has_formulas_and_users_text_is_none(deployed):
    book = openpyxl.load_workbook(deployed("points")[1] / "scorecard.xlsx")
    kinds = {cell.data_type for sheet in book for line in sheet for cell in line if cell.value == "=1+1"}
    assert kinds == {"s"}
    assert [cell.data_type for cell in book["applicants"][2][3:5]] == ["f", "f"]


@pytest.mark.slow
def test_python_writes_the_same_files_and_no_workbook_for_trees(deployed, tmp_path):
    policy, folder = deployed("trees")
    written = fairdesk.deploy(policy, tmp_path)
    assert [each.name for each in written] == ["policy.sql", "policy.pmml", "test_cases.csv", "specification.pdf"]
    assert all(each.read_bytes() == (folder / each.name).read_bytes() for each in written[:3])


@pytest.mark.parametrize(
    ("method", "reason"), [("blind_tilt", "several models"), ("group_cutoffs", "protected attribute")]
)
@pytest.mark.slow
def test_a_policy_that_cannot_be_written_is_refused_with_the_reason(method, reason, tmp_path):
    found = results(methods=[method])
    with pytest.raises(fairdesk.FairDeskError, match=reason):
        fairdesk.deploy(saved_policy(found, found.chosen[0]), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize("system", ["sqlite", "duckdb", "pypmml"])
def test_a_tree_that_parts_the_blanks_from_all_else_is_deployed(system, tmp_path):
    frame = loans(3000, 3)
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "num_leaves": 4}
    trees = lgb.train(settings, lgb.Dataset(frame[["income"]] - 40_000, frame.income.isna()), 10)
    assert re.search(r"threshold=(inf|1\.0+1e\+300)", trees.model_to_string())
    trees.save_model(tmp_path / "own.txt")
    own = {"model": str(tmp_path / "own.txt"), "cutoff": 0.3, "higher_is_better": False}
    fairdesk.deploy(policy := saved_policy(results(own), "existing"), tmp_path)
    new = awkward(300)
    systems.check_alike(getattr(systems, f"by_{system}")(tmp_path, new), policy.decide(new))
