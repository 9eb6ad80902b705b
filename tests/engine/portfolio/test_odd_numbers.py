"""Codes among numbers, numbers that are named like identifiers, and numbers too large to be real."""

import numpy as np
import pytest

from fairdesk.engine.portfolio.roles import looks_like_id
from fairdesk.engine.reading.describe import extremes, likely_codes
from tests.engine.applicants import column_of, refused
from tests.engine.lender import OWN, loans, results_for, study_of

DRAW = np.random.default_rng(0)
DAYS, SCORES = -DRAW.integers(1, 9000, 500), DRAW.integers(560, 851, 500)


@pytest.mark.parametrize(
    ("ordinary", "codes"),
    [
        (DAYS, {365243: 100}),
        (DAYS, {1000000: 5}),
        (SCORES, {1111: 60}),
        (SCORES, {1111: 30, 7777: 1, 9999: 4}),
        (SCORES, {9001: 9, 9002: 7, 9003: 5}),
        (SCORES, {-12345: 20}),
        (SCORES, {111: 20}),
        (SCORES / 1000, {999.9: 20}),
        (SCORES, {-999.25: 20}),
        (DRAW.integers(1, 4, 500), {1111: 20}),
    ],
)
def test_a_frequent_value_far_from_the_others_is_a_likely_code(ordinary, codes):
    numbers = np.r_[ordinary, np.repeat(list(codes), list(codes.values()))].astype(float)
    for cells in (numbers, extremes(numbers)):
        assert likely_codes(column_of(cells)) == tuple((str(code), rows) for code, rows in codes.items())


@pytest.mark.parametrize(
    "numbers",
    [
        pytest.param(np.minimum(SCORES, 777), id="a cap"),
        pytest.param(np.r_[SCORES, [0] * 90], id="zeros"),
        pytest.param(np.r_[SCORES, 54321], id="one outlier"),
        pytest.param(np.r_[DRAW.integers(6, 85, 500), [360] * 90], id="terms"),
        pytest.param(np.repeat([12, 24, 36, 144], 50), id="few values"),
        pytest.param(np.r_[DRAW.integers(10, 200, 500) * 100, [50_000] * 30], id="a round amount"),
    ],
)
def test_real_values_are_no_codes(numbers):
    assert likely_codes(column_of(numbers)) == likely_codes(column_of(extremes(numbers.astype(float)))) == ()


@pytest.mark.parametrize(
    "name",
    [
        "DAYS_ID_PUBLISH",
        "months_since_id",
        "id_check_score",
        "jours_depuis_id",
        "id_match_pct",
        "id_verification_attempts",
    ],
)
def test_a_measure_about_an_identity_document_is_no_identifier(name):
    assert not looks_like_id(column_of(DAYS, name))
    assert looks_like_id(column_of(-DAYS, "score_id"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "settings", "setting"),
    [
        (1e300, {"data": {"weight": "x"}}, "data.weight"),
        (9e14, {"data": {"weight": "x"}}, "data.weight"),
        (1e-300, {"data": {"weight": "x"}}, "data.weight"),
        (1e300, {"money": {"amount": "x"}}, "money.amount"),
        (1e300, {"money": {"gain": "x"}}, "money.gain"),
        (-1e300, {"existing": OWN | {"price": "x"}}, "existing.price"),
        (1e300, {"existing": OWN | {"score": "x"}}, "existing.score"),
    ],
)
@pytest.mark.parametrize("usual", [1.0, 1.5])
def test_a_number_that_cannot_be_real_is_refused_by_name(value, settings, setting, usual):
    with refused("column.out_of_range", setting) as caught:
        results_for(study_of("audit", **settings), loans(60).assign(x=[value] + [usual] * 59))
    assert caught.value.message.values == {"column": "x", "rows": 1, "example": f"{value:g}"}


@pytest.mark.parametrize("gain", [1e300, float("inf")])
def test_so_is_such_a_gain_in_the_study(gain):
    with refused("study.invalid", "money.gain"):
        study_of("audit", money={"gain": gain})
