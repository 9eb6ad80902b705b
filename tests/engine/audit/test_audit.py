"""The lender's own decisions, on files small enough to count by hand."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import ttest_ind

from fairdesk.engine.report.sheets import result_tables
from tests.engine.studies import (
    DECIDED,
    REPAID,
    check_absent_figures_have_reasons,
    copies,
    line,
    lines,
    run_on,
    summary_of,
    tables_on,
    warned,
)

WORKED = copies(
    "group repaid approved",
    *[("a", 1, 1, 80), ("a", 1, 0, 20), ("a", 0, 1, 20), ("a", 0, 0, 80)],
    *[("b", 1, 1, 60), ("b", 1, 0, 40), ("b", 0, 1, 10), ("b", 0, 0, 90)],
)
ERROR_METRICS = ["eod", "aod", "fpr_gap", "tpr_ratio", "fpr_ratio"]


def test_the_worked_example_from_rows_to_tables():
    tables = tables_on(WORKED, outcome=REPAID, money={"gain": 2, "loss": 5})
    gaps = tables["disparities"].set_index("metric")
    assert gaps.value.to_dict() == approx(
        {"eod": 0.2, "fpr_gap": 0.1, "aod": 0.15, "tpr_ratio": 0.75, "fpr_ratio": 0.5}
        | {"impact_ratio": 0.7, "approval_gap": 0.15, "shortfall": 30, "denial_ratio": 130 / 100}
    )
    assert (gaps.finding["eod"], gaps.threshold["eod"]) == ("material", 0.05)
    assert gaps.finding[["shortfall", "tpr_ratio"]].isna().all()
    b = line(tables["groups"], policy="existing", rows="all", group="b")
    assert [b[key] for key in ("n", "approved", "good", "bad", "accuracy", "revenue")] == [200, 70, 100, 100, 0.75, 70]
    assert line(tables["candidates"])["revenue_per_applicant"] == approx((140 * 2 - 30 * 5) / 400)


def test_refused_applicants_with_no_outcome_leave_the_error_rates_unmeasured():
    results = run_on(WORKED.assign(repaid=WORKED.repaid.where(WORKED.approved == 1)), outcome=REPAID)
    tables = result_tables(results)
    gaps = tables["disparities"].set_index("metric")
    assert gaps.value[ERROR_METRICS].isna().all()
    assert gaps.value["impact_ratio"] == approx(0.7)
    assert any("not measurable. The refused applicants have no outcome" in each for each in summary_of(results))
    assert "limit.refused_unseen" in warned(results)
    check_absent_figures_have_reasons(tables)


def test_a_file_of_approved_loans_alone_is_said_to_be_one():
    assert "limit.approved_alone" in warned(run_on(WORKED[WORKED.approved == 1], outcome=REPAID))
    assert "limit.approved_alone" not in warned(run_on(WORKED, outcome=REPAID))


@pytest.mark.parametrize(("higher_is_better", "approved"), [(True, [5, 3]), (False, [1, 4])])
def test_a_score_on_the_cutoff_passes_only_where_higher_is_better(higher_is_better, approved):
    frame = copies("group score", ("a", 619, 1), ("a", 620, 2), ("a", 700, 3), ("b", 500, 4), ("b", 620, 3))
    existing = {"score": "score", "cutoff": 620, "higher_is_better": higher_is_better}
    tables = tables_on(frame, existing=existing)
    assert tables["groups"].approved.tolist() == approved
    assert (line(tables["disparities"], metric="smd")["value"] > 0) == higher_is_better


def test_overrides_are_counted_each_way_among_those_with_a_score():
    frame = copies(
        "group score approved",
        *[("a", 600, 1, 6), ("a", 600, 0, 14), ("a", 620, 0, 2), ("a", 700, 1, 38), ("a", None, 1, 5)],
        *[("b", 600, 0, 30), ("b", 700, 0, 5), ("b", 700, 1, 15)],
    )
    results = run_on(frame, existing=DECIDED | {"score": "score", "cutoff": 620})
    table = result_tables(results)["overrides"]
    counts = table[["failed", "failed_approved", "passed", "passed_refused"]]
    assert counts.to_numpy().tolist() == [[20, 6, 40, 2], [30, 0, 20, 5]]
    assert (table.failed_approved_rate.tolist(), table.passed_refused_rate.tolist()) == ([0.3, 0], [0.05, 0.25])
    assert any('most often refused in "b" (25.0%)' in each for each in summary_of(results))
    assert warned(results)["limit.unscored"] == {"rows": 5}


def test_overrides_that_go_one_way_only_reach_the_summary():
    frame = copies("group score approved", ("a", 700, 1, 40), ("b", 700, 1, 15), ("b", 700, 0, 5), ("b", 500, 0, 9))
    results = run_on(frame, existing=DECIDED | {"score": "score", "cutoff": 620})
    assert any('most often refused in "b" (25.0%)' in each for each in summary_of(results))


def test_a_gap_that_the_product_explains_is_gone_within_the_controls():
    frame = copies(
        "group product approved",
        *[("a", "house", 1, 240), ("a", "house", 0, 60), ("a", "car", 1, 40), ("a", "car", 0, 60)],
        *[("b", "house", 1, 80), ("b", "house", 0, 20), ("b", "car", 1, 120), ("b", "car", 0, 180)],
    )
    gaps = tables_on(frame, existing=DECIDED | {"controls": ["product"]})["disparities"]
    assert line(gaps, metric="approval_gap")["value"] == approx(0.2)
    adjusted = line(gaps, metric="adjusted_approval_gap")
    assert (adjusted["value"], adjusted["p_value"]) == approx((0, 1))


def test_prices_are_compared_over_approved_loans_raw_and_within_the_controls():
    frame = copies(
        "group product approved rate",
        *[("a", "house", 1, 3.0, 30), ("a", "house", 1, 4.0, 30), ("a", "car", 1, 7.0, 10), ("a", "car", 1, 8.0, 10)],
        *[("b", "house", 1, 3.5, 10), ("b", "house", 1, 4.5, 10), ("b", "car", 1, 7.5, 30), ("b", "car", 1, 8.5, 30)],
        ("b", "car", 0, 50.0, 7),
    )
    results = run_on(frame, existing=DECIDED | {"price": "rate", "controls": ["product"]})
    gaps, made = result_tables(results)["disparities"], frame[frame.approved == 1]
    welch = ttest_ind(made.rate[made.group == "b"], made.rate[made.group == "a"], equal_var=False)
    raw, adjusted = line(gaps, metric="price_gap"), line(gaps, metric="adjusted_price_gap")
    assert (raw["value"], raw["low"], raw["high"]) == approx((2.5, *welch.confidence_interval()))
    assert adjusted["low"] < adjusted["value"] == approx(0.5)
    assert warned(results)["limit.refused_priced"] == {"rows": 7}


def test_a_file_of_prices_alone_has_no_approval_rate():
    tables = tables_on(
        copies("group rate", ("a", 3, 9), ("a", 4, 9), ("b", 4, 9), ("b", 5, 9)), existing={"price": "rate"}
    )
    assert tables["disparities"].set_index("metric").value.dropna().to_dict() == {"price_gap": 1}
    check_absent_figures_have_reasons(tables)


def test_intersections_and_the_unknown_group():
    frame = copies(
        "group sex approved",
        *[("a", "m", 1, 9), ("a", "m", 0, 1), ("a", "f", 1, 4), ("a", "f", 0, 4), ("b", "f", 1, 1), ("b", "f", 0, 3)],
        *[(None, "f", 1, 30), (" Unknown", "m", 0, 20), ("b", "X", 1, 2)],
    )
    attributes = [{"column": "group"}, {"column": "sex", "unknown": ["x"]}, {"cross": ["group", "sex"]}]
    tables = tables_on(frame, attribute=attributes)
    crossed = lines(tables["groups"], attribute="group × sex").set_index("group")
    assert crossed.n.to_dict() == {"a × f": 8, "a × m": 10, "b × f": 4, "unknown": 52}
    ratio = line(tables["disparities"], group="b × f", metric="impact_ratio")
    assert (ratio["reference"], ratio["value"], ratio["finding"]) == ("a × m", approx(0.25 / 0.9), "inconclusive")
    assert ratio["needed_n"] > 4
    unknown = line(tables["disparities"], attribute="group", group="unknown", metric="approval_gap")
    assert (unknown["reference"], unknown["value"]) == ("a", approx(13 / 18 - 30 / 50))


def test_a_segment_shows_the_gap_that_the_whole_hides_and_may_lack_a_group():
    frame = copies(
        "group product approved",
        *[("a", "house", 1, 800), ("a", "house", 0, 200), ("b", "house", 1, 800), ("b", "house", 0, 200)],
        *[("a", "car", 1, 80), ("a", "car", 0, 20), ("b", "car", 1, 40), ("b", "car", 0, 60), ("b", "boat", 1, 3)],
    )
    results = run_on(frame, {"segment": "product"})
    tables = result_tables(results)
    assert line(tables["disparities"], segment="car", metric="impact_ratio")["value"] == 0.5
    assert line(tables["disparities"], segment="boat", metric="impact_ratio")["finding"] == "not_measurable"
    told = r'The ratio of "b" to "a" is 0.955 overall, but 0.500 where product is "car" \(0.\d+ to 0.\d+\).'
    assert any(re.fullmatch(told, sentence) for sentence in summary_of(results))
    check_absent_figures_have_reasons(tables)


def test_every_row_of_the_file_is_accounted_for():
    frame = copies(
        "group product weight approved",
        *[("a", 1, 1, 1, 10), ("b", 1, 2.5, 0, 20), ("a", 2, 1, 1, 7), ("b", 1, 0, 1, 3), ("b", 1, 1, 4, 2)],
    )
    tables = tables_on(frame, {"keep": {"product": [1]}, "weight": "weight"}, existing=DECIDED | {"refused": [0]})
    assert tables["reconciliation"].rows.tolist() == [42, 7, 3, 2, 30]
    assert tables["groups"].n.tolist() == [10, 50]


def test_a_policy_that_refuses_everyone_has_no_ratio():
    results = run_on(WORKED.assign(approved=0), existing=DECIDED | {"refused": [0]}, outcome=REPAID)
    tables = result_tables(results)
    gaps = tables["disparities"].set_index("metric").value
    assert gaps[["impact_ratio", "tpr_ratio", "fpr_ratio"]].isna().all()
    assert gaps["approval_gap"] == 0
    assert any("This policy refuses everyone." in each for each in summary_of(results))
    check_absent_figures_have_reasons(tables)


@pytest.mark.parametrize(("repaid", "absent"), [(0, {"eod", "aod", "tpr_ratio"}), (1, {"fpr_gap", "aod", "fpr_ratio"})])
def test_a_group_with_one_kind_of_outcome_lacks_the_other_s_rate(repaid, absent):
    tables = tables_on(WORKED[(WORKED.group == "a") | (WORKED.repaid == repaid)], outcome=REPAID)
    gaps = tables["disparities"]
    assert set(gaps.metric[gaps.value.isna()]) == absent
    check_absent_figures_have_reasons(tables)


def test_rates_along_an_age_put_each_edge_in_its_own_band():
    frame = pd.DataFrame({"age": np.repeat([34, 34.5, 35, 65, 65.5], 10), "approved": np.tile(range(10), 5)})
    frame["approved"] = (frame.approved < np.repeat([2, 4, 5, 7, 9], 10)).astype(int)
    bands = {"young": "<35", "middle": "35-65", "old": ">65"}
    tables = tables_on(frame, attribute=[{"column": "age", "groups": bands}])
    assert tables["groups"].approved.tolist() == [6, 12, 9]
    assert tables["along"].approval_rate.tolist() == [0.2, 0.4, 0.5, 0.7, 0.9]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_any_small_file_gives_figures_or_reasons(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(4, 40))

    def cells(*values):
        shares = random.dirichlet(np.full(len(values), 0.6))
        return [*values[:2], *random.choice(np.array(values, object), rows - 2, p=shares)]

    frame = pd.DataFrame(
        {
            "group": cells("a", "b", "c", None),
            "approved": cells(1, 0),
            "repaid": cells(1, 0, None),
            "score": cells(500, 600, 700, None),
            "rate": cells(2.0, 3.5, None),
            "product": cells("car", "house", None),
        }
    )
    existing = DECIDED | {"score": "score", "cutoff": 600, "price": "rate", "controls": ["product"]}
    results = run_on(frame, {"segment": "product"}, existing=existing, outcome=REPAID)
    tables = result_tables(results)
    assert lines(tables["groups"]).n.sum() == rows
    assert not any("–" in each or "nan" in each.split() for each in summary_of(results))
    check_absent_figures_have_reasons(tables)
