import numpy as np
import pytest

from fairdesk.engine.portfolio.loan_fields import (
    BAD,
    GOOD,
    NO_OUTCOME,
    read_decision,
    read_outcome,
    read_profit,
    read_weight,
)
from fairdesk.engine.study.schema import Existing, Money, Outcome
from tests.engine.applicants import refused, table_of


def outcomes(cells, **settings):
    return read_outcome(table_of({"y": cells}), Outcome(column="y", **settings)).tolist()


def decisions(cells, **settings):
    return [side.tolist() for side in read_decision(table_of({"d": cells}), Existing(decision="d", **settings))]


def test_the_one_other_value_is_bad_and_an_empty_cell_is_unknown():
    assert outcomes([0, 1, None], good="0") == [GOOD, BAD, NO_OUTCOME]
    assert outcomes(["Paid", "Lost", "Current", "Early"], good=["paid", "early"], bad="LOST") == [0, BAD, NO_OUTCOME, 0]


@pytest.mark.parametrize(
    ("cells", "settings", "key", "setting"),
    [
        ([0, 1], {"good": "yes"}, "values.absent", "outcome.good"),
        ([0, 1], {"good": 0, "bad": 2}, "values.absent", "outcome.bad"),
        ([0, 1, 2], {"good": 1}, "outcome.which_others", "outcome.bad"),
        ([0, 0, None], {"good": 0}, "outcome.one_class", "outcome.column"),
    ],
)
def test_an_outcome_is_never_guessed(cells, settings, key, setting):
    with refused(key, setting):
        outcomes(cells, **settings)


def test_decisions():
    assert decisions([1, 2, 3, 4, None], approved=[1, 2], refused=3) == [[1, 1, 0, 0, 0], [0, 0, 1, 0, 0]]
    assert decisions([1, 1], approved=1) == [[1, 1], [0, 0]]
    with refused("existing.which_others", "existing.refused"):
        decisions([1, 3, 4], approved=1)


def test_a_lender_who_refused_everyone_must_say_so():
    assert decisions([0, 0, None], approved=1, refused=0) == [[0, 0, 0], [1, 1, 0]]
    with refused("values.absent", "existing.approved"):
        decisions([0, 0], approved=1)


def test_profit_needs_only_the_sum_that_the_outcome_calls_for():
    table = table_of({"margin": [0.1, None, None, 0.2], "amount": [1000, 200, 300, 400]})
    profit = read_profit(table, Money(gain="margin", loss=0.5, amount="amount"), np.array([1, 0, 1, np.nan]))
    np.testing.assert_array_equal(profit, [100, -100, np.nan, np.nan])


def test_a_loan_that_may_be_repaid_earns_what_is_to_be_expected():
    profit = read_profit(table_of({"amount": [1000]}), Money(gain=0.1, loss=0.5, amount="amount"), np.array([0.9]))
    assert profit == pytest.approx([0.9 * 100 - 0.1 * 500])


@pytest.mark.parametrize(
    ("cells", "key"), [([1, -1], "column.negative"), (["a", "b"], "column.not_numbers"), ([None, None], "column.empty")]
)
def test_faulty_money(cells, key):
    with refused(key, "money.loss"):
        read_profit(table_of({"lgd": cells}), Money(loss="lgd"), np.array([1.0, 0.0]))


@pytest.mark.parametrize(
    ("cell", "key"), [(None, "weight.missing"), (-1, "column.negative"), (np.inf, "column.negative")]
)
def test_faulty_weights(cell, key):
    with refused(key, "data.weight"):
        read_weight(table_of({"n": [1, cell]}), "n")
