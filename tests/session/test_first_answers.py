"""What a new file's headings and values are taken to say, and the answers to doubts about it."""

import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.session.data_profile import profile_data
from fairdesk.session.draft import Draft
from fairdesk.session.first_answers import answers_to, with_first_answers


@pytest.fixture
def opened(tmp_path):
    def open_file(columns):
        pd.DataFrame({name: cells * 20 for name, cells in columns.items()}).to_csv(tmp_path / "loans.csv", index=False)
        draft = Draft({"data": {"file": str(tmp_path / "loans.csv")}})
        return draft, profile_data(draft, None, Progress())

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
