from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.meta_analysis import effectsize_smd

from fairdesk.engine.data.membership import Declared
from fairdesk.engine.measure.intervals import Z95
from fairdesk.engine.measure.means import mean_gap, moments_by, standardised_gap, stratified_rate_gap


def moments(first, second):
    values = np.array([*first, *second], float)
    return moments_by(values, np.ones(len(values)), Declared(np.repeat([0, 1], [len(first), len(second)]), 2))


def rate_moments(tables):
    """From a table for each stratum: a line for each group, with the approved and then the refused."""
    stratum, group, refused = np.indices(np.shape(tables)).reshape(3, -1)
    return moments_by(1.0 - refused, np.ravel(tables).astype(float), Declared(group, 2), stratum)


@pytest.mark.parametrize("sizes", [(2, 3), (8, 400), (500, 60)])
def test_welch_agrees_with_scipy(sizes):
    random = np.random.default_rng(0)
    first, second = random.normal(1e6, 3, sizes[0]), random.normal(1e6 - 1, 1, sizes[1])
    welch = stats.ttest_ind(first, second, equal_var=False)
    expected = (first.mean() - second.mean(), *welch.confidence_interval(), welch.pvalue, None)
    assert astuple(mean_gap(*moments([*first, np.nan], second))) == pytest.approx(expected)


def test_the_standardised_gap_by_hand_and_against_statsmodels():
    assert standardised_gap(*moments([2, 4, 6], [1, 3, 5])).value == 0.5
    first, second = np.random.default_rng(0).normal([[0.5], [0]], [[1], [2]], (2, 5000))
    size, variance = effectsize_smd(first.mean(), first.std(ddof=1), 5000, second.mean(), second.std(ddof=1), 5000)
    expected = [size + sign * Z95 * variance**0.5 for sign in (0, -1, 1)]
    # statsmodels corrects for small samples, by under 1e-4 here.
    assert astuple(standardised_gap(*moments(first, second)))[:3] == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize("gap", [mean_gap, standardised_gap, stratified_rate_gap])
def test_weights_count_as_copies(gap):
    random = np.random.default_rng(0)
    values, codes, strata = random.integers(0, 2, (3, 80))
    weight = random.integers(1, 5, 80)
    rows = np.repeat(np.arange(80), weight)
    weighted = gap(*moments_by(values * 1.0, weight * 1.0, Declared(codes, 2), strata))
    copied = gap(*moments_by(values[rows] * 1.0, np.ones(len(rows)), Declared(codes[rows], 2), strata[rows]))
    assert astuple(weighted) == pytest.approx(astuple(copied))


@pytest.mark.parametrize("gap", [mean_gap, standardised_gap, stratified_rate_gap])
def test_a_group_with_no_value_gives_a_reason(gap):
    estimate = gap(*moments([np.nan], [0, 1, 1, 0]))
    assert estimate.value is None
    assert estimate.reason


def test_no_spread_gives_no_interval():
    for first, second in (([0.1] * 3, [0.3] * 7), ([0.1], [0.2, 0.4])):
        estimate = mean_gap(*moments(first, second))
        assert (estimate.value, estimate.low, estimate.reason.key) == (pytest.approx(-0.2), None, "reason.no_spread")
    assert standardised_gap(*moments([0.1] * 3, [0.3] * 7)).value is None


def test_the_mantel_haenszel_test_agrees_with_statsmodels():
    for tables in np.random.default_rng(0).integers(1, 40, (20, 4, 2, 2)):
        expected = StratifiedTable(list(tables)).test_null_odds(correction=False).pvalue
        assert stratified_rate_gap(*rate_moments(tables)).p_value == pytest.approx(expected, abs=1e-12)


def test_the_mantel_haenszel_gap_by_hand():
    # Gaps of 0.3 and 0.1, weighing 10 × 10 / 20 = 5 and 20 × 60 / 80 = 15. The third stratum holds one group only.
    tables = [[[8, 2], [5, 5]], [[12, 8], [30, 30]], [[0, 0], [99, 1]]]
    assert stratified_rate_gap(*rate_moments(tables)).value == pytest.approx(0.15)


def test_in_one_stratum_sato_s_variance_is_wald_s():
    estimate = stratified_rate_gap(*rate_moments([[[80, 20], [30, 20]]]))
    assert estimate.high - estimate.value == pytest.approx(Z95 * (0.8 * 0.2 / 100 + 0.6 * 0.4 / 50) ** 0.5)


def test_a_gap_that_the_strata_explain_is_gone_but_not_certain():
    estimate = stratified_rate_gap(*rate_moments([[[90, 0], [10, 0]], [[0, 10], [0, 90]]]))
    assert (estimate.value, estimate.p_value) == (0, 1)
    assert estimate.low < -0.05 < 0.05 < estimate.high


@pytest.mark.parametrize("gap", [mean_gap, stratified_rate_gap])
def test_adjusted_intervals_cover_the_truth_under_confounding(gap):
    random = np.random.default_rng(0)
    hits = []
    for _ in range(1000):
        strata = random.integers(0, 30, 500)
        codes = (random.random(500) < 0.1 + strata / 50).astype(int)
        means = 0.8 - strata / 60 - 0.1 * codes
        values = random.normal(means, 0.1 + 0.2 * codes) if gap is mean_gap else 1.0 * (random.random(500) < means)
        estimate = gap(*moments_by(values, np.ones(500), Declared(codes, 2), strata))
        hits.append(estimate.low <= 0.1 <= estimate.high)
    assert 0.93 <= np.mean(hits) <= 0.98
