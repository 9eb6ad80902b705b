"""What a new file's headings and values are taken to say, and the answers to doubts about it."""

import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.session.data_profile import profile_data
from fairdesk.session.doubts import answers_to
from fairdesk.session.draft import Draft
from fairdesk.session.first_answers import with_first_answers
from fairdesk.session.new_file import read_new_file, unused_births


@pytest.fixture
def opened(tmp_path):
    def open_file(columns):
        pd.DataFrame({name: cells * 20 for name, cells in columns.items()}).to_csv(tmp_path / "loans.csv", index=False)
        draft = Draft({"data": {"file": str(tmp_path / "loans.csv")}})
        return draft, read_new_file(draft, ENGLISH, Progress())

    return open_file


@pytest.mark.parametrize(
    ("columns", "column", "good"),
    [
        ({"default payment next month": [0, 1]}, "default payment next month", ["0"]),
        ({"Repaid": ["Yes", "No"]}, "Repaid", ["Yes"]),
        ({"not.fully.paid": [0, 1]}, "not.fully.paid", ["0"]),
        ({"loan_status": ["Fully Paid", "Charged Off"]}, "loan_status", ["Fully Paid"]),
        ({"impayé": ["Oui", "Non"]}, "impayé", ["Non"]),
        ({"previous_default": [0, 1], "BAD": [1, 0]}, "BAD", ["0"]),
        ({"RESPONSE": [0, 1]}, "RESPONSE", None),
        ({"default": [0, 1], "bad": [0, 1]}, None, None),
    ],
)
def test_the_outcome_is_filled_in_only_as_far_as_the_words_say(opened, columns, column, good):
    draft = with_first_answers(*opened(columns | {"income": [10, 20]}))
    assert (draft.get(("outcome", "column")), draft.get(("outcome", "good")) or None) == (column, good)
    assert not draft.get(("existing",))


@pytest.mark.parametrize(
    ("columns", "approved"),
    [
        ({"Denied": [0, 1]}, ["0"]),
        ({"status": ["Approved", "Declined"]}, ["Approved"]),
        ({"décision": ["Refusé", "Accordé"]}, ["Accordé"]),
    ],
)
def test_a_decision_is_not_taken_for_an_outcome(opened, columns, approved):
    draft = with_first_answers(*opened(columns | {"income": [10, 20]}))
    assert (draft.get(("existing", "approved")), draft.get(("outcome",))) == (approved, None)


def test_a_doubt_s_answer_settles_it(opened):
    draft, data = opened({"born": ["03/04/1980", "05/06/1990"], "income": [10, 20]})
    (doubt,) = (note for note in data.table.notes if note.severity == "question")
    answers = answers_to(doubt, draft)
    assert len({ENGLISH.render(each.title) for each in answers}) == 2
    for answer in answers:
        assert doubt not in profile_data(draft.set(answer.key, answer.value), None, Progress()).table.notes


BORN, APPLIED = ["1980-03-14", "1990-12-25"], ["2020-03-13", "2020-12-25"]


@pytest.mark.parametrize(
    ("born", "applied"), [("DOB", "Application date"), ("date_naissance", "date_demande"), ("BirthDate", "app_dt")]
)
def test_a_date_of_birth_gives_the_age_at_the_application(opened, born, applied):
    draft, data = opened({born: BORN, applied: APPLIED, "funding date": ["2021-06-01", "2021-06-02"]})
    assert list(data.table.column("age").numbers[:2]) == [39, 30]
    assert with_first_answers(draft, data).reading() == data.reading
    assert [each["column"] for each in data.protected_attributes(ENGLISH)] == ["age"]
    assert not unused_births(data)


@pytest.mark.parametrize(
    ("columns", "offered"),
    [
        ({"dob": BORN}, ["dob"]),
        ({"dob": BORN, "funded date": ["2020-03-13", None]}, ["dob"]),
        ({"dob": BORN, "applied": APPLIED, "Applicant age": [39, 30]}, []),
        ({"spouse dob": BORN, "applied": APPLIED}, []),
    ],
)
def test_an_age_in_doubt_is_not_derived_unasked(opened, columns, offered):
    _, data = opened(columns | {"income": [10, 20]})
    assert (data.reading.column, unused_births(data)) == ({}, offered)


DECIDED = {"decision": ["Declined"] * 4 + ["Approved"] * 8}
RISING, RATES = list(range(600, 720, 10)), [None] * 4 + [4.5, 5.1, 5.6, 6.2, 6.9, 7.3, 8.1, 8.8]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"FICO": RISING}, {"score": "FICO"}),
        ({"note de risque": RISING[::-1]}, {"score": "note de risque", "higher_is_better": False}),
        ({"score": [600, 650, 660, 710, 610, 620, 630, 640, 670, 680, 690, 700]}, {}),
        ({"score": RISING, "bureau score": RISING}, {}),
        ({"fraud score": RISING}, {}),
        ({"TAEG": RATES, "taux_endettement": RISING}, {"price": "TAEG"}),
        ({"int_rate": [x and x / 100 for x in RATES]}, {"price": "int_rate", "price_unit": "fraction"}),
        ({"rate": [x and x * 100 for x in RATES]}, {}),
        ({"APR": RATES, "interest rate": RATES}, {}),
        ({"unemployment rate": RATES}, {}),
    ],
)
def test_a_score_and_a_rate_are_filled_in_where_they_are_beyond_doubt(opened, columns, expected):
    draft = with_first_answers(*opened(DECIDED | columns))
    assert draft.get(("existing",)) == {"decision": "decision", "approved": ["Approved"]} | expected


def test_with_an_outcome_alone_a_score_and_a_rate_leave_the_model_to_be_trained(opened):
    assert with_first_answers(
        *opened({"default": [1] * 4 + [0] * 8, "score": RISING, "APR": RATES[4:] + RATES[4:8]})
    ).trains


def test_probabilities_of_origin_are_not_offered_in_france(opened):
    draft, _ = opened({"pr_black": [0.1, 0.9], "pr_white": [0.9, 0.1], "sexe": ["F", "H"]})
    data = profile_data(draft.set(("profile",), "france"), None, Progress())
    assert [each["column"] for each in data.protected_attributes(ENGLISH)] == ["sexe"]


@pytest.mark.parametrize(
    ("forms", "found"),
    [
        ({"App ID": "LN-{}"}, "App ID"),
        ({"loan_no": "{:06}"}, "loan_no"),
        ({"App ID": "LN-{}", "contact": "p{}@example.org", "Borrower": "Jo Doe{}"}, "App ID"),
        ({"App ID": "LN-{}", "row": "{}"}, "App ID"),
        ({"App ID": "LN-{}", "Customer ID": "C{}"}, None),
        ({"Customer ID": "C{:.2}"}, None),
    ],
)
def test_the_one_column_of_unique_identifiers_is_the_id(tmp_path, forms, found):
    numbers = [str(x) if "{:.2}" in str(forms) else x for x in range(1, 104)]
    columns = {name: [form.format(x) for x in numbers] for name, form in forms.items()}
    pd.DataFrame(columns | {"income": 10}).to_csv(tmp_path / "loans.csv", index=False)
    draft = Draft({"data": {"file": str(tmp_path / "loans.csv")}})
    draft = with_first_answers(draft, data := read_new_file(draft, ENGLISH, Progress()))
    assert draft.get(("data", "id")) == found
    assert profile_data(draft, data, Progress()) is data
    assert not found or list(data.table.column(found).cells) == columns[found]


@pytest.mark.parametrize(
    ("third", "refused", "withdrawn"), [("Withdrawn", ["Declined"], ["Withdrawn"]), ("Pending", None, None)]
)
def test_refusals_and_withdrawals_are_filled_in_only_if_every_value_is_known(opened, third, refused, withdrawn):
    found = with_first_answers(*opened({"Decision": ["Approved", "Declined", third], "income": [1, 2, 3]}))
    assert [found.get(("existing", key)) for key in ("refused", "withdrawn")] == [refused, withdrawn]
