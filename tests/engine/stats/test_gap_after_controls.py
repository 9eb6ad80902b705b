"""The gap after controls, on lenders whose true gap is known because it was planted."""

import numpy as np
import pandas as pd
import pytest

from fairdesk import result_tables
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.run import run_study
from fairdesk.engine.stats.stage_models import Pair, StageModels
from fairdesk.engine.stats.stages import PRICE
from fairdesk.engine.study import parse_study
from tests.benchmarks.lenders import CONTROLS, LENDERS, examination_of, knock_out, rate_sheet
from tests.engine.lender import REPAIR, loans, results_for, study_of, written
from tests.engine.studies import DECIDED, check_absent_figures_have_reasons, line, lines, run_on, summary_of, warned

RACE = [{"column": "race", "reference": "White"}]


def drawn(lender, rows, penalty=0.0, seed=0):
    return lender(np.random.default_rng(seed), rows, penalty)


def gap_of(frame, kind="knock_out", **settings):
    lender = LENDERS[kind]
    return examination_of(frame, lender.settings() | settings).gap(lender.target, "race", "Black")


def examined(frame, controls=CONTROLS, **existing):
    return run_on(frame, {"id": "id"}, attribute=RACE, existing=DECIDED | {"controls": controls} | existing)


def disparity(results, metric="adjusted_approval_gap"):
    return line(result_tables(results)["disparities"], metric=metric, group="Black")


def test_the_gap_and_its_error_are_those_of_the_formula():
    # 40 a side, e = ½, so Σv² = 20. The group's residuals are 3 and 1, the reference's 1 and −1: Σuv = 40.
    member, u = np.repeat(np.eye(2), 40, axis=1), np.repeat([3.0, 1, 1, -1], 20)
    pair, expected, chances = Pair("race", "b", "a", np.arange(80), member), np.zeros((1, 80)), np.full((1, 80), 0.5)
    found = StageModels(PRICE, [], 1).sums(pair, np.ones(80), u, expected, chances).estimate()
    # The robust sum is Σ(uv − 2v²)² = 40, and the other Σu²e(1 − e) = 60, which is the larger.
    assert (found.value, found.high - found.value) == pytest.approx((2, 1.959964 * 60**0.5 / 20))


@pytest.mark.slow
@pytest.mark.parametrize("kind", LENDERS)
def test_an_innocent_lender_is_cleared_and_a_planted_gap_is_found(kind):
    lender = LENDERS[kind]
    innocent, guilty = (gap_of(drawn(lender.file, 5000, each, 3), kind) for each in (0, lender.penalty))
    assert innocent.p_value > 0.01
    assert guilty.low > 0
    if lender.target == "price":
        assert guilty.value - innocent.value == pytest.approx(lender.penalty, abs=0.004)


@pytest.mark.slow
def test_a_weight_is_a_frequency_and_a_customer_is_a_cluster():
    frame = drawn(knock_out, 2500, 0.7)
    once, data = gap_of(frame), {"file": "loans.csv", "id": "id"}
    weighted = gap_of(frame.assign(k=4), data=data | {"weight": "k"})
    repeated = frame.loc[frame.index.repeat(4)].reset_index(drop=True)
    copies, clustered = gap_of(repeated), gap_of(repeated, split={"customer": "id"})
    assert (weighted.value, weighted.low) == pytest.approx((copies.value, copies.low))
    assert (weighted.high - weighted.low) / (once.high - once.low) == pytest.approx(0.5, abs=0.08)
    assert (clustered.high - clustered.low) / (weighted.high - weighted.low) == pytest.approx(2, abs=0.01)


def test_one_group_s_penalty_does_not_leak_into_another_s_gap():
    frame = drawn(rate_sheet, 6000)
    other = (frame.race == "Black") & (frame.id % 2 == 0)
    frame = frame.assign(race=frame.race.mask(other, "Hispanic"), rate=frame.rate + 0.5 * other)
    assert gap_of(frame, "rate_sheet").value == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda x: x.assign(race=np.where(x.index < 5, "Black", "White")), "reason.too_few"),
        (lambda x: x.assign(approved=1), "reason.no_denial"),
        (lambda x: x.assign(approved=(x.index > 7) * 1), "reason.rare_denial"),
        (lambda x: x.assign(score=x.score - 1000 * (x.race == "Black")), "reason.no_overlap"),
    ],
)
def test_a_gap_that_cannot_be_had_is_absent_with_its_reason(change, reason):
    found = gap_of(change(drawn(knock_out, 800)))
    assert (found.value, found.reason.key) == (None, reason)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("control", "warning"),
    [
        ("same", "controls.constant"),
        ("id", "controls.id"),
        ("race", "controls.protected"),
        ("approved", "controls.later"),
    ],
)
def test_a_control_that_cannot_serve_is_left_out_with_a_warning(control, warning):
    frame = drawn(knock_out, 700).assign(same=3)
    results = examined(frame, (*CONTROLS, control))
    assert warned(results)[warning] == {"column": control}
    assert disparity(results)["value"] == pytest.approx(gap_of(frame).value)


def test_with_no_usable_control_a_gap_is_called_raw():
    results = examined(drawn(knock_out, 700).assign(same=3), ["same"])
    assert lines(result_tables(results)["disparities"], metric="adjusted_approval_gap").empty
    assert "This is a raw gap, with no control." in summary_of(results)[1]


def test_doubtful_controls_are_flagged_and_the_run_goes_on():
    frame, draw = drawn(knock_out, 1500), np.random.default_rng(1)
    frame["rare"], frame["twice"] = frame.ltv.where(frame.index < 20), 2 * frame.score
    frame["district"] = (draw.normal(size=1500) + 2.5 * (frame.race == "Black")).round(2)
    frame["religion"] = draw.choice(["a", "b"], 1500)
    results = examined(frame, (*CONTROLS, "rare", "twice", "district", "religion"))
    flagged = {key: values["column"] for key, values in warned(results).items() if key.startswith("controls.")}
    assert flagged == {
        "controls.mostly_missing": "rare",
        "controls.proxy": "district",
        "controls.names_protected": "religion",
    }
    assert disparity(results)["low"] < 0 < disparity(results)["high"]
    assert "collinear" in line(result_tables(results)["regressions"], term="twice")["note"]
    check_absent_figures_have_reasons(result_tables(results))


def test_a_later_period_is_measured_after_controls_too(tmp_path):
    first, later = (written(drawn(rate_sheet, 2500, each), tmp_path / f"{each}.csv") for each in (0.0, 0.5))
    study = parse_study(LENDERS["rate_sheet"].settings(first))
    results = run_study(study)
    save_project(Project(study, results), tmp_path / "p.fairdesk")
    project = load_project(tmp_path / "p.fairdesk")
    assert project.results.analyses == results.analyses
    fair, unfair = (
        measure_period(project, x).audits[0].disparity("Black", "adjusted_price_gap") for x in (first, later)
    )
    assert (fair.finding, unfair.finding) == ("below_threshold", "material")
    assert unfair.estimate.value == pytest.approx(0.5, abs=0.02)


def test_the_baselines_and_the_chosen_remedies_have_a_gap_after_controls():
    repair = REPAIR | {"methods": ["cutoff"], "limits": [0.2]}
    existing = {"score": "bureau", "cutoff": 620, "controls": ["debt"]}
    results = results_for(study_of("scored", existing=existing, repair=repair), loans(3000))
    gaps = lines(result_tables(results)["disparities"], metric="adjusted_approval_gap", attribute="age", rows="test")
    assert set(gaps.policy[gaps.value.notna()]) == {"existing", *results.chosen}
    assert set(gaps.policy) == set(results.candidates)
    assert pd.notna(gaps.note[gaps.value.isna()]).all()
