from datetime import date

import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.reading.loading import study_table
from fairdesk.engine.study import load_study, parse_study, save_study
from tests.engine.reading.contents import contents, notes, steps

LOANS = "id,bad\n001,0\n002,1\n003,0\n004,0\n"


@pytest.fixture
def study(tmp_path):
    def make(loans, people=None, attribute="sex", key="id", **sections):
        (tmp_path / "loans.csv").write_text(loans, "utf-8")
        settings = {
            "data": {"file": tmp_path / "loans.csv", "id": key},
            "outcome": {"column": "bad", "good": 0},
            "attribute": {"column": attribute},
        }
        if people:
            (tmp_path / "people.csv").write_text(people, "utf-8")
            sections["demographics"] = {"file": tmp_path / "people.csv"} | sections.get("demographics", {})
        return parse_study(settings | sections)

    return make


def test_demographics_are_joined_on_the_id_and_every_mismatch_is_counted(study):
    people = "ref;sex;age\n004;F;40\n001;M;10\n001;m;10\n002;F;20\n002;M;20\n009;F;90\n;F;5\n"
    table = study_table(study(LOANS + "004,1\n,1\n", people, demographics={"id": "ref"}))
    assert contents(table) == {
        "id": ["001", "002", "003", "004", "004", None],
        "bad": [0, 1, 0, 0, 1, 1],
        "sex": ["M", None, None, "F", "F", None],
        "age": [10, None, None, 40, 40, None],
    }
    assert steps(table) == {"file": 6, "unmatched": 2, "disputed": 1, "shared_ids": 1, "repeats": 2, "unused": 2}
    assert all(step.aside for step in table.steps[1:])
    assert "people.csv has no line for 2 rows" in notes(table)


def test_ids_that_lost_their_zeros_are_joined_unless_two_would_merge(study):
    table = study_table(study(LOANS, "id,sex\n1,F\n2,M\n3,F\n4,M\n"))
    assert contents(table)["sex"] == ["F", "M", "F", "M"]
    assert "leading zeros" in notes(table)
    assert contents(study_table(study(LOANS, "id,sex\n001,F\n2,M\n02,F\n")))["sex"] == ["F", None, None, None]


def test_settings_reach_the_second_file_and_a_shared_name_is_told_apart(study):
    table = study_table(study(LOANS, "id,sex,bad\n001,2,7\n", column={"sex": {"recode": {"2": "F"}}}))
    assert [cells[0] for cells in contents(table).values()] == ["001", 0, "F", 7]
    assert list(table.columns)[-1] == "bad (demographics)"


@pytest.mark.parametrize(
    ("people", "key", "words", "setting"),
    [
        ("id,sex\nA,F\n", "id", 'such as "001".*such as "A"', "demographics.id"),
        ("ref,sex\n001,F\n", "id", 'people.csv has no column "id"', "demographics.id"),
        ("id,sex\n001,F\n", None, "joined on the id", "data.id"),
        ("id,sex\n001,F\n002,M,x\n", "id", "people.csv: Line 3", None),
    ],
)
def test_a_join_that_cannot_be_made(study, people, key, words, setting):
    with pytest.raises(FairDeskError, match=words) as refusal:
        study_table(study(LOANS, people, key=key))
    assert refusal.value.setting == setting


def test_an_age_counts_completed_years(study, tmp_path):
    people = "id,born\n001,28/02/2000\n002,29/02/2000\n003,\n004,01/01/2030\n"
    made = study(LOANS, people, "age", column={"age": {"birth_date": "born", "as_of": date(2023, 2, 28)}})
    save_study(made, tmp_path / "study.toml")
    table = study_table(load_study(tmp_path / "study.toml"))
    assert contents(table)["age"] == [23, 22, None, None]
    assert "left empty in 1 row" in notes(table)


def test_an_age_may_be_taken_on_each_row_s_own_date(read):
    age = {"age": {"birth_date": "born", "as_of": "applied"}}
    table = read("born,applied\n19600615,2020-06-14\n19600615,2020-06-15\n", column=age)
    assert contents(table)["age"] == [59, 60]
    assert contents(read("age,x\n30,1\n", column=age, strict=False))["age"] == [30]


@pytest.mark.parametrize(
    ("age", "setting"),
    [
        ({"birth_date": "born"}, "column.age.as_of"),
        ({"birth_date": "born", "as_of": "31/12/2024"}, "column.age.as_of"),
        ({"birth_date": "birth", "as_of": "2024-12-31"}, "column.age.birth_date"),
        ({"birth_date": "unclear", "as_of": "2024-12-31"}, "column.unclear.date_order"),
    ],
)
def test_an_age_that_cannot_be_taken(read, age, setting):
    with pytest.raises(FairDeskError) as refusal:
        read("born,unclear\n1990-01-02,01/02/1990\n", column={"age": age})
    assert refusal.value.setting == setting


def test_a_question_stops_only_a_study_that_relies_on_the_column(study):
    loans = 'id,bad,sex,amount\n1,0,F,"1,250"\n2,1,M,900\n'
    assert study_table(study(loans)).columns["amount"].question
    assert study_table(study(loans, model={"exclude": "amount"})).rows == 2
    with pytest.raises(FairDeskError, match=r"loans\.csv.*1,250") as refusal:
        study_table(study(loans, money={"amount": "amount"}))
    assert refusal.value.setting == "column.amount.decimal"
    settled = study(loans, money={"amount": "amount"}, column={"amount": {"decimal": "."}})
    assert contents(study_table(settled))["amount"] == [1250, 900]
