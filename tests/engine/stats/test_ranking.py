import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from fairdesk.engine.stats.auc import auc, auc_estimate
from fairdesk.engine.stats.intervals import Z95, Estimate


def test_auc_agrees_with_scikit_learn_with_ties_and_weights():
    random = np.random.default_rng(0)
    members, weight = random.random(300) < 0.3, random.uniform(0.1, 3, 300)
    scores = random.normal(members).round()
    assert auc(scores, members, weight) == pytest.approx(roc_auc_score(members, scores, sample_weight=weight), abs=1e-9)


def test_the_interval_is_delong_s_from_every_pair():
    members, others = np.array([9.0, 7, 4, 2]), np.array([2.0, 5, 8, 15])
    first, second = (np.repeat([4, 3, 2, 1], each.astype(int)) for each in (members, others))
    wins = (np.sign(first[:, None] - second) + 1) / 2
    area = wins.mean()
    error = (wins.mean(1).var(ddof=1) / len(first) + wins.mean(0).var(ddof=1) / len(second)) ** 0.5
    expected = expit(logit(area) + np.array([0, -1, 1]) * Z95 * error / (area * (1 - area)))
    estimate = auc_estimate(members, others)
    assert [estimate.value, estimate.low, estimate.high] == pytest.approx(expected)


def test_one_kind_has_no_auc_and_a_perfect_one_has_no_interval():
    assert auc(np.arange(3.0), np.ones(3, bool), np.ones(3)) is None
    assert auc_estimate(np.array([5.0, 0]), np.array([0, 5.0])) == Estimate(1.0)
