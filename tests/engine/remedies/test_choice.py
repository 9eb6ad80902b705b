import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.policies.group_rules import Flip, FlipRates
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import ColumnScore
from fairdesk.engine.remedies.choice import Grounds, TunedPolicy, decide_limit, frontier
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.study.schema import Repair
from tests.engine.applicants import confusion

RULE = Cutoff(ColumnScore("score"), 600)
BY_LOT = Flip(RULE, None, {"a": FlipRates(0.5, 0.0)})
USES = {"cutoff": "selection", "blind_search": "selection", "blind_tilt": "training", "group_cutoffs": "decision"}


def contender(method, setting, revenue, gap, bound=None, good=500, rule=RULE):
    groups = {"a": confusion(400, 500, 10, 50), "b": confusion(good / 2, good, 10, 50)}
    policy = Policy(method, setting, USES.get(method, "none"), rule)
    return TunedPolicy(policy, TuneMetrics(groups, revenue, gap, bound or gap))


def verdict(limit, contenders, error=0.0, **settings):
    repair = Repair(attribute="age", criterion="equal_opportunity", limits=[limit], methods=list(USES), **settings)
    base = next((each for each in contenders if each.policy.method == "blind"), contender("blind", None, 0.5, 0.3))
    return decide_limit(
        limit, repair, contenders, Grounds(base, "equal_opportunity", repair.confidence, lambda first, second: error)
    )


def why(found):
    assert found.recommended is None
    assert all(map(ENGLISH.render, found.reasons))
    return [each.key.removeprefix("verdict.") for each in found.reasons]


FIELD = [
    contender("blind", None, 0.50, 0.30),
    contender("cutoff", 1, 0.45, 0.20),
    contender("cutoff", 2, 0.20, 0.10),
    contender("cutoff", 3, 0.0, 0.0),
    contender("blind_search", 1, 0.30, 0.09),
    contender("blind_search", 2, 0.25, 0.08),
    contender("blind_tilt", 0.1, 0.40, 0.10),
    contender("blind_tilt", 0.05, 0.38, 0.05),
    contender("group_cutoffs", 0.1, 0.48, 0.10),
    contender("group_cutoffs", 0.01, 0.44, 0.01),
]


def test_recommends_the_best_selection_and_shows_the_best_training_beside_it():
    found = verdict(0.1, FIELD)
    assert list(found.choices.values()) == ["cutoff-2", "blind_search-1", "blind_tilt-0.1", "group_cutoffs-0.1"]
    assert (found.recommended, found.for_review, found.reasons) == ("blind_search-1", "blind_tilt-0.1", ())


def test_training_is_recommended_only_where_allowed_and_stays_marked():
    assert why(verdict(0.05, FIELD)) == ["usable_earn_nothing", "only_training"]
    found = verdict(0.05, FIELD, allow_training=True)
    assert found.recommended == found.for_review == "blind_tilt-0.05"


def test_never_a_policy_that_needs_the_attribute_draws_lots_or_earns_nothing():
    assert why(verdict(0.01, FIELD, allow_training=True)) == ["usable_earn_nothing", "only_decision"]
    assert why(verdict(0.1, [contender("cutoff", 1, 0.4, 0.1, rule=BY_LOT)]))
    assert why(verdict(0, FIELD)) == ["earns_nothing", "smallest_reached"]


@pytest.mark.parametrize(("good", "recommended"), [(99, None), (100, "cutoff-1")])
def test_a_rate_needs_a_hundred_tune_rows(good, recommended):
    found = verdict(0.1, [contender("cutoff", 1, 0.4, 0.1, good=good)])
    assert (found.recommended, found.choices["cutoff"]) == (recommended, "cutoff-1")
    assert recommended or (why(found), found.reasons[0].values["group"]) == (["thin"], "b")


def test_under_confidence_the_bound_counts_and_the_smallest_is_quoted_rounded_up():
    field = [contender("cutoff", 1, 0.4, 0.02, bound=0.0712), contender("cutoff", 2, 0.5, 0.04, bound=0.09)]
    found = verdict(0.05, field, confidence=0.9)
    assert why(found) == ["unmet", "smallest_vouched"]
    assert found.reasons[1].values["limit"] == 0.072
    assert verdict(0.072, field, confidence=0.9).recommended == "cutoff-1"


def test_says_when_a_baseline_needs_no_remedy():
    field = [FIELD[0], contender("blind_tilt", 0.3, 0.5, 0.3)]
    assert why(verdict(0.3, field)) == ["only_training", "met_already"]
    assert "met_already" not in why(verdict(0.29, field))


def test_the_frontier_holds_what_nothing_beats():
    assert frontier(FIELD) == ["cutoff-3", "group_cutoffs-0.01", "group_cutoffs-0.1", "blind"]


def test_the_simplest_within_one_standard_error_of_the_best_is_recommended():
    field = [contender("cutoff", 1, 0.37, 0.1), contender("blind_search", 1, 0.39, 0.1), *FIELD[6:7]]
    recommended = [verdict(0.1, field, error, allow_training=True).recommended for error in (0.005, 0.02, 0.04)]
    assert recommended == ["blind_tilt-0.1", "blind_search-1", "cutoff-1"]


def test_a_policy_that_keeps_under_half_the_revenue_is_no_remedy():
    assert why(verdict(0.1, [contender("cutoff", 1, 0.24, 0.1)])) == ["ruinous"]
    assert verdict(0.1, [contender("cutoff", 1, 0.26, 0.1)]).recommended == "cutoff-1"


def test_no_change_stands_against_a_remedy_that_is_worse_or_only_luckier():
    base = contender("blind", None, 0.5, 0.05)
    for revenue, error in ((0.45, 0.01), (0.55, 0.05)):
        assert why(verdict(0.1, [base, contender("cutoff", 1, revenue, 0.1)], error)) == ["no_better", "met_already"]
    assert verdict(0.1, [base, contender("cutoff", 1, 0.502, 0.1)], 0.005).recommended == "cutoff-1"
