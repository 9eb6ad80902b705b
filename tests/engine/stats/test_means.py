from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import effectsize_smd

from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.stats.intervals import Z95
from fairdesk.engine.stats.means import mean_gap, moments_by, standardised_gap


def moments(first, second):
    values = np.array([*first, *second], float)
    return moments_by(values, np.ones(len(values)), Declared(np.repeat([0, 1], [len(first), len(second)]), 2))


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


@pytest.mark.parametrize("gap", [mean_gap, standardised_gap])
def test_weights_count_as_copies(gap):
    random = np.random.default_rng(0)
    values, codes = random.integers(0, 2, (2, 80))
    weight = random.integers(1, 5, 80)
    rows = np.repeat(np.arange(80), weight)
    weighted = gap(*moments_by(values * 1.0, weight * 1.0, Declared(codes, 2)))
    copied = gap(*moments_by(values[rows] * 1.0, np.ones(len(rows)), Declared(codes[rows], 2)))
    assert astuple(weighted) == pytest.approx(astuple(copied))


@pytest.mark.parametrize("gap", [mean_gap, standardised_gap])
def test_a_group_with_no_value_gives_a_reason(gap):
    estimate = gap(*moments([np.nan], [0, 1, 1, 0]))
    assert estimate.value is None
    assert estimate.reason


def test_no_spread_gives_no_interval():
    for first, second in (([0.1] * 3, [0.3] * 7), ([0.1], [0.2, 0.4])):
        estimate = mean_gap(*moments(first, second))
        assert (estimate.value, estimate.low, estimate.reason.key) == (pytest.approx(-0.2), None, "reason.no_spread")
    assert standardised_gap(*moments([0.1] * 3, [0.3] * 7)).value is None
