"""Columns that are filled in after the decision or the outcome, beside honest ones that resemble them."""

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.audit.context import prepare
from fairdesk.engine.base import Progress
from fairdesk.engine.large_files import audit
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from tests.engine.studies import DECIDED, REPAID, lines, run_on, warned

ROWS = 1500
DRAW = np.random.default_rng(0)
RISK, AMOUNT, LOT = DRAW.normal(size=ROWS), DRAW.uniform(100, 900, ROWS).round(2), DRAW.uniform(size=ROWS)
BAD = RISK + DRAW.logistic(size=ROWS) > 1.6
REFUSED = RISK > 0.5
FILE = pd.DataFrame(
    {"group": DRAW.choice(["a", "b"], ROWS), "risk": RISK.round(3), "repaid": 1 - BAD, "approved": 1 - REFUSED}
)
TRAINED = {"existing": None, "outcome": REPAID, "model": {"exclude": "approved"}}
AUDITED = {"existing": DECIDED, "model": {"exclude": "repaid"}}
PRICED = FILE.assign(rate=np.where(REFUSED, np.nan, AMOUNT / 100), home=DRAW.choice(["own", "rent"], ROWS))


def role_of(name, cells, settings, **columns):
    study = parse_study({"data": {"file": "loans.csv"}, "attribute": [{"column": "group"}]} | settings)
    table = table_from_frame(FILE.assign(**{name: cells}, **columns), {}, ())
    return prepare(study, table, ModelStore(), ThreadRunner(), Progress()).roles.by_column[name]


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(AMOUNT * BAD * (LOT < 0.6), id="recoveries"),
        pytest.param(AMOUNT * BAD * (LOT < 0.15), id="a few recoveries"),
        pytest.param(AMOUNT * np.where(BAD, LOT < 0.6, LOT < 0.003), id="a few stray recoveries"),
        pytest.param(np.where(BAD & (LOT < 0.4), AMOUNT, np.nan), id="filled for defaults"),
        pytest.param(np.where(~BAD & (LOT < 0.4), AMOUNT, np.nan), id="filled for repaid loans"),
        pytest.param(np.where(BAD & (LOT < 0.5), np.nan, AMOUNT), id="blank for defaults"),
        pytest.param(np.where(BAD & (LOT < 0.3), "Y", "N"), id="a flag"),
        pytest.param(np.where(BAD & (LOT < 0.5), "agency", np.where(AMOUNT < 500, "web", "branch")), id="a category"),
        pytest.param(np.where(BAD & (LOT < 0.6), 1000, 0) + AMOUNT, id="a range"),
        pytest.param(AMOUNT + 700 * BAD, id="nearly sorted"),
    ],
)
def test_what_follows_the_outcome(cells):
    assert role_of("x", cells, TRAINED) == "after_outcome"


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(RISK + BAD, id="a strong score"),
        pytest.param(np.digitize(RISK + BAD, [-1, 0, 1]), id="a best grade with no default"),
        pytest.param(np.where(np.where(BAD, 0.65, 0.1) > LOT, np.nan, AMOUNT), id="often blank for defaults"),
        pytest.param(np.where(BAD, 0.35, 0.035) > LOT, id="an earlier default"),
        pytest.param(BAD & (LOT < 0.01), id="a handful"),
    ],
)
def test_what_only_predicts_the_outcome(cells):
    assert role_of("x", cells, TRAINED) == "input"


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("rate", np.where(REFUSED, np.nan, AMOUNT), "after_decision"),
        ("rate", np.where(REFUSED & (LOT > 0.04), np.nan, AMOUNT), "after_decision"),
        ("rate", np.where(REFUSED, np.where(LOT < 0.5, 0, np.nan), AMOUNT), "after_decision"),
        ("points", np.where(REFUSED | (LOT > 0.2), 0, AMOUNT), "after_decision"),
        ("letter", np.where(REFUSED & (LOT < 0.5), "sent", None), "after_decision"),
        ("x", np.where(REFUSED, np.ceil(4 * LOT), 10), "after_decision"),
        ("motif_refus", np.where(REFUSED & (LOT < 0.5), np.ceil(8 * LOT), 0), "after_decision"),
        ("stage", np.where(REFUSED, np.where(LOT < 0.5, "declined", "filed"), np.ceil(3 * LOT)), "after_decision"),
        ("rate", np.where(REFUSED & (LOT > 0.15), np.nan, AMOUNT), "after_decision"),
        ("rate", np.where(REFUSED & (LOT > 0.15), 0, AMOUNT), "after_decision"),
        ("hoepa_status", np.where(~REFUSED & (LOT < 0.85), 2, 3), "after_decision"),
        ("taken_up", ~REFUSED & (LOT < 0.6), "after_decision"),
        ("denial_reason-3", np.where(REFUSED & (LOT < 0.02), np.ceil(200 * LOT), np.nan), "after_decision"),
        ("Ablehnungsgrund", REFUSED * np.ceil(8 * LOT), "after_decision"),
        ("loan_reason", np.where(LOT < 0.02, "car", None), "input"),
        ("years_employed", np.where(REFUSED & (LOT < 0.5), 0, AMOUNT // 30), "input"),
        ("score", RISK, "input"),
        ("grade", np.array(list("ABCDE"))[np.digitize(RISK, [-1, 0, 0.5, 1])], "input"),
        ("bankrupt", REFUSED & (LOT < 0.4), "input"),
        ("guaranteed", ~REFUSED & (LOT < 0.3), "input"),
        ("late_payments", REFUSED * np.ceil(3 * LOT), "input"),
        ("bureau", np.where(REFUSED & (LOT < 0.3), np.nan, AMOUNT), "input"),
    ],
)
def test_what_follows_the_decision_is_told_from_the_lender_s_rules(name, cells, role):
    assert role_of(name, cells, AUDITED) == role


def test_a_cut_off_is_a_decision_too():
    settings = {"existing": {"score": "risk", "cutoff": 0.5, "higher_is_better": False}}
    assert role_of("rate", PRICED.rate, settings) == "after_decision"


@pytest.mark.parametrize(("leaking", "role"), [(["test"], "input"), (["fit", "tune"], "after_outcome")])
def test_the_test_rows_have_no_say(leaking, role):
    part = np.resize(["fit", "tune", "test", "test"], ROWS)
    cells = AMOUNT * np.where(np.isin(part, leaking), BAD, LOT < 0.002 if role == "input" else LOT < 0.5)
    assert role_of("x", cells, TRAINED | {"split": {"column": "part"}}, part=part) == role


@pytest.mark.parametrize("allow", [[], ["Recoveries"]])
def test_a_leak_is_in_no_model_unless_allowed(allow):
    frame = FILE.drop(columns="approved").assign(recoveries=AMOUNT * BAD * (LOT < 0.6))
    results = run_on(frame, existing=None, outcome=REPAID, model={"allow": allow})
    for model in ("full", "blind"):
        assert ("recoveries" in results.candidates[model].policy.rule.columns()) == bool(allow)
    assert warned(results)["inputs.leak_allowed" if allow else "inputs.after_outcome"] == {"columns": ("recoveries",)}
    assert ("inputs.after_outcome" in warned(results)) != bool(allow)


def adjusted(results):
    return lines(result_tables(results)["disparities"], metric="adjusted_approval_gap").value.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("price", [{}, {"price": "rate"}])
def test_a_leak_is_no_control_or_driver_unless_allowed(price):
    existing = DECIDED | price | {"controls": ["home", "rate"]}
    results, honest = run_on(PRICED, existing=existing), run_on(PRICED, existing=DECIDED | {"controls": "home"})
    assert (results.stages["denial"].controls, adjusted(results)) == (("home",), adjusted(honest))
    assert warned(results)["inputs.after_decision"] == {"columns": ("rate",)}
    assert set(result_tables(results)["drivers"].input) <= {"risk", "home", "repaid"}
    # Whether there is a rate tells the decision, so it leaves no gap. The price itself is never a control.
    allowed = run_on(PRICED, existing=existing, model={"allow": "rate"})
    assert adjusted(allowed) == (adjusted(honest) if price else pytest.approx([0], abs=1e-4))


def test_a_large_file_a_saved_project_and_a_later_period_drop_the_same_control(tmp_path, monkeypatch):
    PRICED.to_parquet(file := tmp_path / "loans.parquet")
    settings = {"data": {"file": str(file)}, "attribute": [{"column": "group", "reference": "a"}]}
    study = parse_study(settings | {"existing": DECIDED | {"controls": ["home", "rate"]}})
    expected = adjusted(run_on(PRICED, existing=DECIDED | {"controls": "home"}))
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    results = run_study(study)
    assert results.provenance.chunked
    assert adjusted(results) == pytest.approx(expected, abs=1e-5)
    assert warned(results)["inputs.after_decision"] == {"columns": ("rate",)}
    save_project(Project(study, results), tmp_path / "audit.fairdesk")
    (later,) = measure_period(load_project(tmp_path / "audit.fairdesk"), file).audits
    assert [later.disparity("b", "adjusted_approval_gap").estimate.value] == pytest.approx(expected, abs=1e-5)
