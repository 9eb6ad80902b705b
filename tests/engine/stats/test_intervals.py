import math

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint, proportions_ztest

from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import holm, mover, parity_test, ratio_interval, wilson, z_for


def random_pairs(count):
    random = np.random.default_rng(0)
    wholes = np.exp(random.uniform(0, 10, (count, 2))).astype(int)
    parts = random.binomial(wholes, np.clip(random.uniform(-0.1, 1.1, (count, 1)) + np.array([0, 0.03]), 0, 1))
    return [tuple(map(Share, *pair)) for pair in zip(parts.tolist(), wholes.tolist(), strict=True)]


def test_wilson_agrees_with_statsmodels():
    for share, _ in random_pairs(200):
        assert wilson(share) == pytest.approx(proportion_confint(*share[:2], method="wilson"), abs=1e-12)
        assert wilson(share, z_for(0.1)) == pytest.approx(proportion_confint(*share[:2], 0.2, "wilson"), abs=1e-12)


def test_wilson_reaches_the_ends_exactly():
    assert (wilson(Share(0, 7))[0], wilson(Share(7, 7))[1]) == (0, 1)


def test_newcombe_agrees_with_statsmodels():
    for first, second in random_pairs(200):
        expected = confint_proportions_2indep(*first[:2], *second[:2], method="newcomb")
        assert mover([(1, first), (-1, second)]) == pytest.approx((first.rate - second.rate, *expected), abs=1e-12)


def test_a_ratio_limit_is_where_the_interval_of_top_minus_ratio_times_bottom_touches_zero():
    """Donner and Zou's definition, solved numerically on statsmodels' Wilson limits."""

    def limit(top, bottom, side):
        own, other = (proportion_confint(*share[:2], method="wilson") for share in (top, bottom))

        def end(ratio):
            margin = math.hypot(top.rate - own[side], ratio * (bottom.rate - other[1 - side]))
            return top.rate - ratio * bottom.rate + (margin if side else -margin)

        return optimize.brentq(end, 0, 1e9, xtol=1e-13) if top.part or side else 0

    for top, bottom in random_pairs(200):
        if bottom.part:
            assert ratio_interval(top, bottom) == pytest.approx((limit(top, bottom, 0), limit(top, bottom, 1)))


def test_a_ratio_over_a_sliver_of_an_approval():
    """A policy that draws lots can approve an expected 1e-9 applicants."""
    low, high = ratio_interval(Share(5, 100), Share(1e-9, 100))
    assert 0 < low < 5e9 < high < math.inf


def test_the_test_is_z_or_fisher_by_the_smallest_expected_cell():
    kinds = []
    for first, second in random_pairs(400):
        table = np.array([[share.part, share.whole - share.part] for share in (first, second)])
        kinds.append(stats.contingency.expected_freq(table).min() < 30)
        expected = stats.fisher_exact(table).pvalue if kinds[-1] else proportions_ztest(table[:, 0], table.sum(1))[1]
        assert parity_test(first, second) == pytest.approx(expected, rel=1e-7, abs=1e-200)
    assert 30 < sum(kinds) < 370


@pytest.mark.parametrize(
    "table", [[[5, 5], [5, 5]], [[1, 9], [9, 1]], [[3, 17], [900_000, 100_000]], [[1500, 0], [0, 100_000]]]
)
def test_fisher_with_ties_and_far_tails(table):
    first, second = (Share(yes, yes + no) for yes, no in table)
    assert parity_test(first, second) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6, abs=1e-200)


@pytest.mark.slow
def test_holm_agrees_with_statsmodels_and_passes_over_absent_tests():
    random = np.random.default_rng(1)
    for size in range(1, 9):
        p_values = (random.random(size) ** 3).round(2).tolist()
        absent, *corrected = holm([None, *p_values])
        assert absent is None
        assert corrected == pytest.approx(multipletests(p_values, method="holm")[1])
