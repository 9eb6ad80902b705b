"""Seeded simulations: the intervals hold the truth as often as they claim, and chance is seldom called a gap."""

import numpy as np
import pytest

from fairdesk.engine.stats.criteria import gap_estimate
from fairdesk.engine.stats.intervals import holm, rate_estimate
from fairdesk.engine.stats.judgements import find
from fairdesk.engine.stats.metrics import measure
from tests.engine.applicants import approving, confusion

SIZES = [30, 100, 1000, 30_000]
RATES = np.repeat(np.linspace(0.1, 0.9, 9), 200)


def draw(random, size, rates):
    """Groups of `size` good and `size` bad applicants, where the FPR is half of the TPR."""
    pairs = zip(random.binomial(size, rates).tolist(), random.binomial(size, rates / 2).tolist(), strict=True)
    return [confusion(good, size, bad, size) for good, bad in pairs]


def coverage(estimates, truths):
    pairs = [(each, truth) for each, truth in zip(estimates, truths, strict=True) if each.value is not None]
    assert len(pairs) > 0.98 * len(truths)
    return np.mean([each.low <= truth <= each.high for each, truth in pairs])


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("reference_times", [1, 10])
def test_intervals_cover_the_truth(size, reference_times):
    random = np.random.default_rng(size)
    others = random.permutation(RATES)
    groups, references = draw(random, size, RATES), draw(random, size * reference_times, others)
    covered = {"rate": coverage([rate_estimate(group.share("tpr")) for group in groups], RATES)}
    for metric, truths in {"eod": others - RATES, "aod": 0.75 * (others - RATES), "tpr_ratio": RATES / others}.items():
        covered[metric] = coverage([measure(metric, *pair) for pair in zip(groups, references, strict=True)], truths)
    assert all(0.93 <= share <= 0.98 for share in covered.values()), covered


@pytest.mark.parametrize("size", SIZES)
def test_a_true_gap_of_zero_is_seldom_material(size):
    random = np.random.default_rng(size)
    pairs = list(zip(draw(random, size, RATES), draw(random, 4 * size, RATES), strict=True))
    for metric, threshold in {"eod": 0.05, "aod": 0.05, "approval_gap": 0.05, "impact_ratio": 0.8}.items():
        estimates = [measure(metric, *pair) for pair in pairs]
        assert np.mean([find(metric, each, each.p_value, threshold) == "material" for each in estimates]) <= 0.06


def test_five_equal_groups_seldom_give_any_material_finding():
    alarms = []
    for reference, *groups in np.random.default_rng(0).binomial(150, 0.5, (2000, 5)).tolist():
        estimates = [measure("approval_gap", approving(each, 150), approving(reference, 150)) for each in groups]
        corrected = zip(estimates, holm([each.p_value for each in estimates]), strict=True)
        alarms.append(any(find("approval_gap", each, p_holm, 0.05) == "material" for each, p_holm in corrected))
    assert np.mean(alarms) <= 0.06


@pytest.mark.parametrize("tprs", [(0.6, 0.6, 0.6, 0.6), (0.5, 0.5, 0.7, 0.7)])
def test_the_interval_of_a_widest_gap_allows_for_its_being_the_widest(tprs):
    random = np.random.default_rng(0)
    runs = [dict(zip("abcd", draw(random, 200, np.array(tprs)), strict=True)) for _ in range(600)]
    assert coverage([gap_estimate("equalized_odds", run) for run in runs], [max(tprs) - min(tprs)] * 600) >= 0.93
