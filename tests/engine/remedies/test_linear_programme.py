import numpy as np
import pytest

from fairdesk.engine.remedies.constraints import GapLimit
from fairdesk.engine.remedies.linear_programme import LinearProgramme
from fairdesk.engine.remedies.roc_regions import feasible_regions, roc_point
from fairdesk.engine.stats.counts import total
from fairdesk.engine.stats.criteria import CRITERION_RATES, widest_gap
from tests.engine.applicants import confusion


def random_options(seed, groups, cutoffs, loss=2):
    """Each group's counts from refusing everyone, through `cutoffs` cut-offs, to approving everyone."""
    random = np.random.default_rng(seed)
    options = {}
    for name in "abcd"[:groups]:
        good, bad = random.integers(100, 1000, 2).tolist()
        tprs, fprs = ([0, *np.sort(random.random(cutoffs)) ** power, 1] for power in (0.4, 2))
        options[name] = [confusion(t * good, good, f * bad, bad, loss) for t, f in zip(tprs, fprs, strict=True)]
    return options


def best_shares(criterion, options, limit):
    programme = LinearProgramme("group", options)
    return programme.solve(GapLimit("group", limit, tuple(options), criterion).inequalities(programme))


def solved(criterion, options, limit):
    shares = best_shares(criterion, options, limit)
    assert all(each.min() >= 0 and each.sum() == pytest.approx(1) for each in shares.values())
    return {
        name: total(counts.times(share) for counts, share in zip(options[name], shares[name], strict=True))
        for name in options
    }


@pytest.mark.parametrize("cutoffs", [1, 12])
@pytest.mark.parametrize("groups", [2, 4])
def test_equalized_odds_at_limit_zero_is_shapely_s_best_vertex(groups, cutoffs):
    for seed in range(10):
        options = random_options(seed, groups, cutoffs)
        everyone = total(choices[0] for choices in options.values())
        shared = feasible_regions({name: tuple(map(roc_point, choices)) for name, choices in options.items()}).shared
        best = max(shared, key=lambda point: point[1] * everyone.good - 2 * point[0] * everyone.bad)
        for counts in solved("equalized_odds", options, 0).values():
            assert roc_point(counts) == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("criterion", CRITERION_RATES)
def test_every_limit_holds_and_a_looser_one_never_earns_less(criterion):
    for seed in range(5):
        options = random_options(seed, 3, 8, loss=1)
        revenues = []
        for limit in (0, 0.01, 0.05, 0.2, 1):
            counts = solved(criterion, options, limit)
            assert widest_gap(criterion, counts) <= limit + 1e-9
            revenues.append(total(counts.values()).earned)
        assert np.diff(revenues).min() > -1e-6
        assert revenues[-1] == pytest.approx(sum(max(each.earned for each in own) for own in options.values()))


def test_flip_by_hand():
    """A point of TPR costs 40 / 80 to take from a, and 140 / 40 to give to b. So a falls from 80 to 70."""
    options = {
        name: [confusion(0, 100, 0, 100, 2), confusion(good, 100, bad, 100, 2), confusion(100, 100, 100, 100, 2)]
        for name, good, bad in (("a", 80, 20), ("b", 60, 10))
    }
    shares = best_shares("equal_opportunity", options, 0.1)
    assert shares["a"] == pytest.approx([0.125, 0.875, 0])
    assert shares["b"] == pytest.approx([0, 1, 0])


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_of_money_changes_nothing(unit):
    options = random_options(0, 3, 8)
    scaled = {name: [counts.times(unit) for counts in choices] for name, choices in options.items()}
    ours, theirs = (best_shares("equalized_odds", each, 0.02) for each in (options, scaled))
    assert np.concatenate(list(ours.values())) == pytest.approx(np.concatenate(list(theirs.values())), abs=1e-7)
