"""What a remedy does to whom: its cautions, and its comparison with another policy."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem

from fairdesk.engine.audit.cautions import levelled_down, widened
from fairdesk.engine.stats.swap_sets import compare_decisions
from tests.engine.applicants import confusion
from tests.engine.lender import REPAIR, results_for, study_of
from tests.engine.remedies.lending import set_up, simulate


def tprs(a, b, good=1000):
    return {"a": confusion(a * good, good, 10, 100), "b": confusion(b * good, good, 10, 100)}


@pytest.mark.parametrize(("after", "group"), [((0.7, 0.65), "a"), ((0.85, 0.8), None), ((0.7, 0.4), None)])
def test_levelling_down_is_a_gap_closed_mainly_from_above(after, group):
    assert levelled_down("equal_opportunity", tprs(0.9, 0.6), tprs(*after)) == group


@pytest.mark.parametrize(("b", "good", "marks"), [(0.7, 1000, 1), (0.79, 1000, 0), (0.9, 1000, 0), (0.7, 50, 0)])
def test_another_attributes_gap_is_marked_where_it_clearly_widens(b, good, marks):
    assert len(list(widened("equal_opportunity", "sex", tprs(0.9, 0.8, good), tprs(0.9, b, good)))) == marks


@pytest.mark.parametrize(
    ("profile", "age", "elders"),
    [
        ("us-ecoa", 62, True),
        ("us-ecoa", 61, False),
        ("eu", 62, False),
        ("us-ecoa", "65+", True),
        ("us-ecoa", "62 or older", True),
        ("us-ecoa", "55-64", False),
    ],
)
def test_refusing_more_of_the_old_is_said_specially_from_62_under_ecoa(profile, age, elders):
    # The young who were refused are nearly all bad, so the cheap way to close the gap is to refuse the old.
    cells = [(age, 700, "repaid", 90), (age, 500, "repaid", 10), (age, 500, "defaulted", 100)]
    cells += [(25, 700, "repaid", 50), (25, 500, "repaid", 50), (25, 500, "defaulted", 100)]
    rows = [(*cell, part) for *cell, count in cells for part in ("fit", "tune", "test") for _ in range(count)]
    frame = pd.DataFrame(rows, columns=["age", "bureau", "status", "part"]).reset_index(names="id")
    ages = {"column": "age", "groups": {"young": "<35", "old": ">=35"}}
    if isinstance(age, str):
        ages["groups"] = {"young": [25], "old": [age]}
    repair = REPAIR | {"methods": ["flip"]}
    results = results_for(study_of("scored", profile=profile, attribute=[ages], column={}, repair=repair), frame)
    cautions = results.candidates["flip-0.1"].cautions
    assert [each.key for each in cautions] == ["caution.levels_down", *["caution.elders"] * elders]
    assert [cautions[0].values[key] for key in ("before", "after")] == pytest.approx([0.45, 0.3])


def test_a_comparison_counts_who_changes_and_pairs_the_revenue():
    frame = simulate(2000).assign(principal=np.random.default_rng(1).integers(1, 9, 2000) * 1000)
    new, old = frame.income > -0.2, frame.tenure > 0
    everyone = set_up(frame, money={"amount": "principal"}).everyone
    found = compare_decisions("new", "old", "all", everyone, new.to_numpy(float), old.to_numpy(float))
    change = (new * 1 - old) * frame.principal * np.where(frame.repaid, 1, -3)
    assert found.revenue.value == pytest.approx(change.mean())
    assert found.revenue.high - found.revenue.low == pytest.approx(2 * 1.96 * sem(change), rel=1e-4)
    assert {swap.group for swap in found.swaps} == {"a", "b"}
    for swap in found.swaps:
        for movers, rows in ((swap.newly_approved, new & ~old), (swap.newly_refused, old & ~new)):
            repaid = frame.repaid[rows & (frame.cohort == swap.group)]
            assert (movers.applicants, movers.default_rate.value) == pytest.approx((len(repaid), 1 - repaid.mean()))
