from itertools import permutations

import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

from fairdesk.engine.stats.criteria import extremes, gap_bound, gap_estimate, smallest_sample, widest_gap, within
from tests.engine.applicants import approving, confusion

GROUPS = {"a": confusion(80, 100, 20, 100), "b": confusion(60, 100, 10, 100), "c": confusion(70, 100, 20, 50)}


@pytest.mark.parametrize(
    ("criterion", "gap", "pair"),
    [
        ("equal_opportunity", 0.2, ("b", "a")),
        ("equalized_odds", 0.3, ("b", "c")),
        ("average_odds", 0.2, ("b", "c")),
        ("demographic_parity", 0.25, ("b", "c")),
        ("relative_approval_gap", 1 - 0.35 / 0.6, ("b", "c")),
    ],
)
def test_the_widest_pair_by_hand(criterion, gap, pair):
    estimate = gap_estimate(criterion, GROUPS)
    assert estimate.value == gap_bound(criterion, GROUPS, None) == pytest.approx(gap)
    assert 0 <= estimate.low < gap < gap_bound(criterion, GROUPS, 0.9) < estimate.high <= 1
    assert extremes(criterion, GROUPS)[:2] == pair


def test_bounds_are_newcombe_limits_shared_among_pairs_and_rates():
    def highest(tail):
        return max(
            confint_proportions_2indep(
                *one.share(rate)[:2], *other.share(rate)[:2], method="newcomb", alpha=2 * tail / 6
            )[1]
            for one, other in permutations(GROUPS.values(), 2)
            for rate in ("tpr", "fpr")
        )

    assert gap_bound("equalized_odds", GROUPS, 0.9) == pytest.approx(highest(0.1))
    assert gap_estimate("equalized_odds", GROUPS).high == pytest.approx(highest(0.025))


def test_a_gap_that_cannot_be_measured_is_within_no_limit():
    nobody = {"a": approving(0, 10), "b": approving(0, 10)}
    assert gap_estimate("relative_approval_gap", nobody).reason.key == "reason.refuses_everyone"
    assert gap_estimate("equal_opportunity", nobody).reason.key == "reason.no_outcome"
    assert widest_gap("relative_approval_gap", nobody) is gap_bound("relative_approval_gap", nobody, 0.9) is None
    assert not within(None, 1)


@pytest.mark.parametrize("confidence", [0.5, 0.9])
@pytest.mark.parametrize("refused", ["b", "bc"])
def test_a_wholly_refused_group_is_the_largest_relative_gap(confidence, refused):
    groups = {"a": approving(5, 10)} | dict.fromkeys(refused, approving(0, 10))
    assert gap_bound("relative_approval_gap", groups, confidence) == 1


def test_a_limit_forgives_rounding_only():
    assert within(0.8 - 0.75, 0.05)
    assert not within(0.05 + 1e-8, 0.05)


def test_fewest_behind():
    assert smallest_sample("equalized_odds", GROUPS) == (50, "c")
