from dataclasses import astuple

import numpy as np
import pytest

from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.stats.counts import Counts, Tally
from fairdesk.engine.stats.cutoff_curve import cutoff_curves, roundest
from tests.engine.applicants import intake_of


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_every_rung_holds_what_its_cutoff_decides(higher_is_better):
    random = np.random.default_rng(0)
    file = {
        "group": random.choice(["a", "b"], 200),
        "repaid": random.choice([0, 1, np.nan], 200),
        "approved": random.integers(0, 2, 200),
        "n": random.uniform(0.5, 3, 200),
    }
    outcome = {"column": "repaid", "good": 1}
    portfolio = intake_of(file, data={"weight": "n"}, outcome=outcome, money={"loss": 5}).portfolio
    scores = np.where(random.random(200) < 0.1, np.nan, random.normal(size=200).round(1))
    codes = portfolio.attributes["group"].labels
    *curves, absent = cutoff_curves(portfolio, scores, higher_is_better, Declared(codes, 3))
    for code, curve in enumerate(curves):
        own = [curve.cutoff(rank) for rank in range(len(curve.scores) + 1)]
        assert [curve.rank(cutoff) for cutoff in own] == list(range(len(own)))
        for cutoff in [*own, *curve.scores]:
            approval = scores >= cutoff if higher_is_better else scores < cutoff
            expected = Tally(portfolio, Declared(codes, 2)).count(1.0 * approval)[code]
            assert astuple(curve.at(cutoff)) == pytest.approx(astuple(expected), abs=1e-9)
    assert absent.at(0) == Counts()


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(619, 620, 620), (0.8312, 0.8471, 0.84), (-3.7, -2.9, -3), (0.3, 0.1 + 0.2, 0.1 + 0.2)],
)
def test_roundest(low, high, expected):
    assert roundest(low, high) == expected
