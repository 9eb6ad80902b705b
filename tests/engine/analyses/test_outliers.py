"""Officers and branches, and the two tests behind them against SciPy."""

import numpy as np
import pytest
from scipy import stats

from fairdesk import result_tables
from fairdesk.engine.analyses.outliers.unit_gaps import count_chances, denial_tails, rank_sums
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.summary import limitations
from tests.benchmarks.lenders import BRANCHES, CONTROLS, branches
from tests.engine.studies import DECIDED, copies, line, lines, run_on, summary_of

RACE = [{"column": "race", "reference": "White"}]


def test_the_count_of_denials_has_the_convolution_of_its_rows():
    chances, expected = np.random.default_rng(0).uniform(0.01, 0.6, 40), np.ones(1)
    for chance in np.repeat(chances, 2):
        expected = np.convolve(expected, [1 - chance, chance])
    lowest, found = count_chances(chances, np.full(40, 2.0))
    assert (lowest, found[:81]) == (0, pytest.approx(expected, abs=1e-12))


def test_with_like_rows_the_exact_tail_is_fisher_s_noncentral_hypergeometric():
    own, denied = np.repeat([True, False], [20, 30]), np.repeat([True, False, True, False], [9, 11, 4, 26])
    law = stats.nchypergeom_fisher(50, 20, 13, 2)  # odds of 1 to 2 against 1 to 4
    found = denial_tails(np.where(own, 1 / 3, 1 / 5), denied, own, np.ones(50))
    assert found == pytest.approx((law.cdf(9), law.sf(8)))


def test_the_rank_sums_are_mann_and_whitney_s():
    values, own = np.random.default_rng(1).integers(0, 9, 60).astype(float), np.arange(60) < 25
    share, variance, _ = rank_sums(values, own, np.ones(60), np.zeros(60, int), 1)
    expected = stats.mannwhitneyu(values[own], values[~own], use_continuity=False, method="asymptotic")
    assert share[0] == pytest.approx(expected.statistic / 25 / 35)
    assert 2 * stats.norm.sf(abs(share[0] - 0.5) / variance[0] ** 0.5) == pytest.approx(expected.pvalue)


def screened(frame):
    existing = DECIDED | {"price": "rate", "controls": CONTROLS, "decided_by": "branch"}
    return run_on(frame, {"id": "id"}, attribute=RACE, existing=existing)


def test_a_branch_that_overcharges_is_found_and_is_in_the_summary():
    results = screened(branches(np.random.default_rng(0), 5000, 0.3))
    found = line(result_tables(results)["outliers"], finding="material")
    assert (found["by"], found["unit"], found["target"], found["n"]) == ("branch", "planted", "price", 200)
    assert found["low"] < 0.3 < found["high"]
    assert any('branch "planted" stands out' in each for each in summary_of(results))


def test_a_gap_at_every_branch_is_a_focal_point_and_makes_no_outlier():
    frame = branches(np.random.default_rng(0), 5000)
    tables = result_tables(screened(frame.assign(rate=frame.rate + 0.4 * (frame.race == "Black"))))
    assert tables["focal_points"].loc[0, ["stage", "finding"]].tolist() == ["price", "material"]
    assert len(tables["outliers"]) > 20
    assert lines(tables["outliers"], finding="material").empty


@pytest.mark.slow
def test_the_summary_says_that_an_innocent_lender_has_no_focal_point():
    summary = summary_of(run_on(branches(np.random.default_rng(0), 3000), **BRANCHES))
    assert any(each.startswith("Among the focal points, none of 16 gaps after controls is") for each in summary)


def test_a_unit_s_gap_is_its_own_and_a_small_unit_is_not_tested():
    usual = [(unit, group, approved, n) for unit in "pqrs" for group in "ab" for approved, n in enumerate((20, 80))]
    harsh = ("=t", "a", 0, 20), ("=t", "a", 1, 80), ("=t", "b", 0, 60), ("=t", "b", 1, 40)
    frame = copies("officer group approved", *usual, *harsh, ("u", "a", 1, 50), ("u", "b", 0, 2), ("u", "b", 1, 7))
    results = run_on(frame, existing=DECIDED | {"decided_by": "officer"})
    assert 'Of 6 units of "officer", the number large enough to test is 5 for "b"' in ENGLISH.render(
        limitations(results)[0]
    )
    table = result_tables(results)["outliers"]
    small = line(table, unit="u")
    assert [small[name] for name in ("finding", "n", "n_group", "gap")] == ["not_measurable", 59, 9, None]
    assert table.set_index("unit").gap.drop("u").to_dict() == pytest.approx({"=t": 0.4, **dict.fromkeys("pqrs", 0)})
    assert table.unit[table.finding == "material"].tolist() == ["=t"]
    assert table.loc[0, ["n", "n_group"]].tolist() == [200, 100]
