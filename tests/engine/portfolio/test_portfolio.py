import pytest

from fairdesk.engine.base import ENGLISH, ENGLISH_ON_SCREEN, FairDeskError
from tests.engine.applicants import intake_of, refused

OUTCOME = {"column": "repaid", "good": 1}


def steps(intake):
    return [(step.step.key, step.rows) for step in intake.portfolio.table.steps]


def test_every_row_left_out_is_counted_once():
    file = {
        "group": "ababababab",
        "purpose": [9, 9, 1, 1, 1, 1, 1, 31, 1, 1],
        "ltv": [99, 50, 99, 50, 50, 50, 50, 50, 50, 50],
        "n": [0, 1, 1, 0, 1, 1, 2, 0.5, 1, 1],
        "approved": [4, 1, 1, 4, 4, None, 1, 3, 3, 1],
    }
    existing = {"decision": "approved", "approved": 1, "refused": 3}
    intake = intake_of(file, data={"keep": {"purpose": [1, 31], "ltv": "<=80"}, "weight": "n"}, existing=existing)
    left_out = [("step.filtered", 2), ("step.filtered", 1), ("step.no_weight", 1), ("step.undecided", 2)]
    assert steps(intake) == [*left_out, ("step.used", 4)]
    assert intake.portfolio.weight.tolist() == [2, 0.5, 1, 1]


@pytest.mark.parametrize(("higher_is_better", "priced"), [(True, [1, 1, 1, 0]), (False, [1, 1, 0, 1])])
def test_with_no_outcome_only_a_refusal_has_a_known_revenue(higher_is_better, priced):
    file = {"group": "ababa", "fico": [700, 700, 619, 620, None], "repaid": [1, 0, None, None, 1]}
    existing = {"score": "fico", "cutoff": 620, "higher_is_better": higher_is_better}
    intake = intake_of(file, existing=existing, outcome=OUTCOME, money={"gain": 2, "loss": 9})
    assert steps(intake) == [("step.no_score", 1), ("step.used", 4)]
    assert (intake.portfolio.priced.tolist(), intake.portfolio.profit.tolist()) == (priced, [2, -9, 0, 0])


def test_rows_left_out_for_their_decision_are_warned_of():
    file = {"group": "abababab", "said": ["yes", "no", "no", "yes", "booked", "booked", "declined", None]}
    warnings = intake_of(file, existing={"decision": "said", "approved": "yes", "refused": "no"}).warnings
    assert [ENGLISH_ON_SCREEN.render(each) for each in warnings] == [
        'The column "said" has values that the study takes for neither approved nor refused, and that are left out: '
        "booked: 2 rows and declined: 1 row.",
        'Left out of every figure, with no usable value in the column "said": 1 row.',
    ]


def test_rows_left_out_for_want_of_a_score_are_warned_of():
    file = {"group": "ababab", "fico": [700, 710, 600, 610, None, None]}
    (warning,) = intake_of(file, existing={"score": "fico", "cutoff": 620}).warnings
    assert (warning.key, dict(warning.values)) == ("rows.blank", {"column": "fico", "rows": 2})


@pytest.mark.parametrize("cell", [None, "not provided"])
def test_a_reference_in_a_column_with_no_group_is_refused_for_that_cause(cell):
    with pytest.raises(FairDeskError, match='"group", which is empty or not known in every row'):
        intake_of({"group": [cell] * 4, "approved": [1, 0, 1, 0]}, attribute=[{"column": "group", "reference": "a"}])


def test_missing_outcomes_and_sums_are_told():
    file = {"group": "abab", "approved": [1] * 4, "repaid": [1, 0, 1, None], "amount": [5, None, None, 5]}
    warnings = intake_of(file, outcome=OUTCOME, money={"amount": "amount"}).warnings
    assert {warning.key: warning.values["rows"] for warning in warnings} == {"money.missing": 2, "outcome.unknown": 1}
    assert all(ENGLISH.render(warning) for warning in warnings)


def test_segments_follow_their_rows():
    file = {"group": "abab", "approved": [1, 0, 1, 0], "product": ["car", "home", None, "car"]}
    existing = {"decision": "approved", "approved": 1, "controls": "product"}
    portfolio = intake_of(file, data={"segment": "product"}, existing=existing).portfolio.take([3, 2, 0])
    assert [portfolio.segment.names[code] for code in portfolio.segment.labels] == ["car", "unknown", "car"]
    assert portfolio.attributes["group"].members("b").tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("settings", "key", "setting"),
    [
        ({"data": {"keep": {"group": ["c"]}}}, "keep.nothing", "data.keep"),
        ({"data": {"weight": "zero"}}, "rows.none_left", "data.weight"),
        ({"data": {"segment": "row"}}, "segment.too_many", "data.segment"),
        ({"attribute": [{"column": "row"}]}, "groups.id", "attribute.0.column"),
        ({"data": {"id": "group"}}, "groups.id", "attribute.0.column"),
    ],
)
def test_faults(settings, key, setting):
    with refused(key, setting):
        intake_of({"group": "ab" * 100, "approved": [1, 0] * 100, "zero": [0] * 200, "row": range(200)}, **settings)
