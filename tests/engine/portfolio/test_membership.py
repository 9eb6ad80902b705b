"""A membership that shares a row between groups is measured as the same rows would be if they were split."""

from dataclasses import astuple, dataclass

import numpy as np
import pytest

from fairdesk.engine.stats.counts import Tally
from fairdesk.engine.stats.cutoff_curve import cutoff_curves
from tests.engine.remedies.lending import set_up, simulate


@dataclass(frozen=True, eq=False)
class Shared:
    shares: np.ndarray

    @property
    def size(self):
        return self.shares.shape[1]

    def within(self, strata, count):
        return Shared(np.hstack([self.shares * (strata == each)[:, None] for each in range(count)]))

    def sums(self, values):
        return values @ self.shares

    def members(self, order):
        return ((order, self.shares[order, group]) for group in range(self.size))


@pytest.fixture(scope="module")
def loans():
    frame = simulate(200)
    first = np.random.default_rng(1).uniform(size=200)
    return frame, set_up(frame).everyone, np.column_stack([first, 1 - first])


def test_counts_are_sums_of_each_group_s_weights(loans):
    frame, portfolio, shares = loans
    approved = frame.income.to_numpy() >= 0
    for counts, share in zip(Tally(portfolio, Shared(shares)).count(approved * 1.0), shares.T, strict=True):
        assert counts.good_approved == pytest.approx(share[approved & (frame.repaid == 1)].sum())
        assert counts.bad_refused == pytest.approx(share[~approved & (frame.repaid == 0)].sum())
        assert counts.earned == pytest.approx(share[approved] @ np.where(frame.repaid, 1, -3)[approved])


def test_a_cutoff_curve_takes_the_same_weights(loans):
    frame, portfolio, shares = loans
    scores = frame.income.to_numpy()
    counted = Tally(portfolio, Shared(shares)).count((scores >= 0.3) * 1.0)
    for curve, counts in zip(cutoff_curves(portfolio, scores, True, Shared(shares)), counted, strict=True):
        assert astuple(curve.at(0.3)) == pytest.approx(astuple(counts))
