from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.reading.distinct_values import cell_keys
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.reading import ColumnSettings
from tests.engine.reading.contents import contents, notes, values


@pytest.fixture
def typed(read):
    """The table of a file whose column x holds these cells, beside a column that holds `beside`."""

    def read_cells(cells, beside="1", separator=";", **settings):
        lines = [f"n{separator}x", *(f'"{beside}"{separator}"{cell}"' for cell in cells)]
        return read("\n".join(lines), column={"x": settings})

    return read_cells


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.234,50", "2.000"], [1.5, 1234.5, 2000]),
        (["1.5", "1,234.50", "2,000"], [1.5, 1234.5, 2000]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1 234,5", "1\u00a0234", "1\u202f234\u202f567"], [1234.5, 1234, 1234567]),
        (["1'234.5", "1’000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["12%", "7,5 %", "-3%"], [12, 7.5, -3]),
        (["$1,200.00", "12 €", "EUR 5", "-£3", "$-4", "R$ 6", "$ -"], [1200, 12, 5, -3, -4, 6, 0]),
        (["(1,200.50)", "($3)", "$(4)", "5-", "−6", "+7", "(8 €)"], [-1200.5, -3, -4, -5, -6, 7, -8]),
        (["1e3", "2.5E-2", ".5", "5."], [1000, 0.025, 0.5, 5]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["0012.50", "0007"], [12.5, 7]),
        (["1", "NA", "n/a", "NULL", "#N/A", ".", "?", "nan", " "], [1, *[None] * 8]),
        ([*"12345678", "Exempt", "exempt"], [*range(1, 9), "Exempt", "Exempt"]),
        (["1", "-", "-", "#DIV/0!"], [1, "-", "-", "#DIV/0!"]),
        ([*"12345", "inf"], [*range(1, 6), "inf"]),
        ([*"12345", "12€50"], [*range(1, 6), "12€50"]),
        ([*range(30), *["Exempt"] * 70], [*range(30), *["Exempt"] * 70]),
    ],
)
def test_numbers_as_people_type_them(typed, cells, numbers):
    column = typed(cells).columns["x"]
    assert (column.type, values(column)) == ("number", numbers)


@pytest.mark.parametrize(
    "cells",
    [
        ["01000", "75001"],
        ["12345678901234567", "12345678901234568"],
        ["NA", "EU", "None"],
        [">60%", "20%-<30%", "43", "44", "45"],
        ["0", "1", "2"] * 6 + ["3+"] * 2,
        ["10-20", "20-30"],
        ["1.2.10", "1.3.11"],
        ["0x10", "0x11"],
    ],
)
def test_codes_bands_and_words_stay_text(typed, cells):
    column = typed(cells).columns["x"]
    assert (column.type, values(column), column.question) == ("text", cells, None)


@pytest.mark.parametrize(
    ("last", "kind", "value"),
    [("007", "text", "007"), ("2,5", "number", 2.5), ("Exempt", "number", "Exempt"), ("", "number", None)],
)
def test_the_last_cell_of_a_long_column_counts(typed, last, kind, value):
    column = typed([*range(3000), last]).columns["x"]
    assert (column.type, values(column)[-1]) == (kind, value)


@pytest.mark.parametrize(("last", "value"), [("B1", "B1"), ("a7 ", "A7"), ("NONE", None), ("", None)])
def test_a_long_column_of_references_follows_the_same_rules(typed, last, value):
    references = [f"A{number}" for number in range(11_000)]
    assert contents(typed([*references, last], missing="None"))["x"] == [*references, value]


def test_words_among_numbers_are_counted(typed):
    assert '2 cells with no number, such as "Exempt"' in notes(typed([*range(10), "Exempt", "Exempt"]))


def test_spellings_are_one_value_under_the_commonest(typed):
    column = typed(["Oui", "oui ", "OUI", "OUI", "Marié", "MARIE\u0301", "Marié", "non"]).columns["x"]
    assert values(column) == ["OUI"] * 4 + ["Marié"] * 3 + ["non"]
    assert list(column.cells.categories) == ["Marié", "non", "OUI"]


def test_keys_agree_with_the_study_s():
    texts = ["A b", "a  B", "1.0", "1.", "+1", "+01", "01.0", "-0.50", "Straße", "a\tb", "É", "", "1e3"]
    assert cell_keys(pa.array(texts)).to_pylist() == [cell_key(text) for text in texts]


def test_an_id_is_kept_as_it_is_written(read):
    table = read('id,x\n007,1\n7,1\n7.0,1\nab,1\nAB,1\nNA,1\n"=""08""",1\n,1\n', id="ID", missing=[7])
    assert contents(table)["id"] == ["007", "7", "7.0", "ab", "AB", "NA", "08", None]


@pytest.mark.parametrize(
    ("cell", "how", "number"),
    [
        ("1,234", {"beside": "0,5"}, 1.234),
        ("1,234", {"beside": "0.5"}, 1234),
        ("1.234", {"beside": "0,5"}, 1234),
        ("1.234", {"separator": ","}, 1.234),
        ("1,234", {"decimal": "."}, 1234),
        ("1,234", {"decimal": ",", "beside": "0.5"}, 1.234),
        ("1.234", {"decimal": ",", "separator": ","}, 1234),
    ],
)
def test_a_doubtful_mark_is_settled_by_the_file_or_a_setting(typed, cell, how, number):
    assert contents(typed([cell, "5"], **how))["x"] == [number, 5]


def test_thousands_that_other_columns_settled_are_pointed_out(typed):
    assert '"1.234" is read as 1234' in notes(typed(["1.234"], beside="0,5"))


@pytest.mark.parametrize(
    ("cells", "kind", "key"),
    [
        (["1,234", "5"], "number", "decimal"),
        (["1.234", "5"], "number", "decimal"),
        (["1,234", "1.5", "2,5"], "number", "decimal"),
        (["01/02/2024", "03/03/2024"], "date", "date_order"),
        (["13/02/2024", "02/13/2024"], "date", "date_order"),
    ],
)
def test_an_ambiguous_column_stays_text_with_a_question(typed, cells, kind, key):
    table = typed(cells)
    assert contents(table)["x"] == cells
    assert table.columns["x"].question in table.notes
    with pytest.raises(FairDeskError, match=cells[0]) as refusal:
        typed(cells, type=kind)
    assert refusal.value.setting == f"column.x.{key}"


@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (["2024-02-01", "2023-12-31"], {}),
        (["2024/2/1", "2023-12-31T23:59:59.5+01:00"], {}),
        (["01/02/2024", "31/12/2023 08:30"], {}),
        (["2/1/2024 1:05 PM", "12/31/2023"], {}),
        (["01.02.24", "31.12.23"], {}),
        (["01FEB2024", "31DEC2023:10:00:00"], {}),
        (["1er février 2024", "31 déc. 2023"], {}),
        (["February 1, 2024", "31-Dec-23"], {}),
        (["Feb-2024", "2023-12-31"], {}),
        (["01/02/2024", "2023-12-31"], {"date_order": "dmy"}),
        (["02/01/2024", "2023-12-31"], {"date_order": "mdy"}),
        (["20240201", "20231231"], {"type": "date"}),
    ],
)
def test_dates_as_people_type_them(typed, cells, settings):
    column = typed([*cells, "NA"], **settings).columns["x"]
    assert (column.type, values(column)) == ("date", ["2024-02-01", "2023-12-31", None])
    assert column.numbers[0] == 19754


def test_an_impossible_date_is_counted(typed):
    assert '1 cell with no valid date, such as "31/02/2024"' in notes(typed(["25/01/2024"] * 9 + ["31/02/2024"]))


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1", "2.0", "3"], {"type": "text"}, ["1", "2.0", "3"]),
        (["007", "8"], {"type": "number"}, [7, 8]),
        (["1", "99999999"], {"missing": 99999999}, [1, None]),
        (["1,5", "99 999 999,00"], {"missing": ["99999999"]}, [1.5, None]),
        (["a", " ? ", "0"], {"missing": ["?", 0]}, ["a", None, None]),
        (["3.0", "1", "2"], {"recode": {"3": "owner", "1": "Tenant", "2": "tenant"}}, ["owner", "Tenant", "Tenant"]),
        (["NONE", "0", "2"], {"recode": {"none": 0}, "missing": 0}, [0, None, 2]),
        (["low", "2,5"], {"recode": {"low": 1.125}}, [1.125, 2.5]),
        (["31/12/9999", "25/01/2024"], {"missing": "9999-12-31"}, [None, "2024-01-25"]),
    ],
)
def test_settings_override_what_is_found(typed, cells, settings, expected):
    assert contents(typed(cells, **settings))["x"] == expected


def test_a_forced_type_reads_a_cell_alone_as_it_does_in_a_batch(typed):
    batches = {"number": ["1,5", "Exempt", "", "NA", "007", "2.25"], "text": ["1", "NA", "", "2024-01-31"]}
    for kind, cells in (batches | {"date": ["2024-01-31", "", "never"]}).items():
        alone = [typed([cell], type=kind).columns["x"] for cell in cells]
        assert {column.type for column in alone} == {kind}
        assert [values(column)[0] for column in alone] == contents(typed(cells, type=kind))["x"]


@pytest.mark.parametrize("kind", ["number", "date"])
def test_a_forced_type_is_refused_on_a_column_of_words(typed, kind):
    with pytest.raises(FairDeskError, match=f'"x" should hold {kind}s, but 3 of its 3') as refusal:
        typed(["red", "blue", "red"], type=kind)
    assert refusal.value.setting == "column.x.type"


def test_settings_for_an_unknown_column_are_refused_unless_told_otherwise(read):
    with pytest.raises(FairDeskError, match='Did you mean "income"'):
        read("age,income\n1,2\n", column={"incme": {"type": "text"}})
    table = read("age,income\n1,2\n", column={"incme": {"type": "text"}, "AGE": {"type": "text"}}, id="n", strict=False)
    assert contents(table) == {"age": ["1"], "income": [2]}


def test_a_frame_is_typed_like_a_file():
    cases = {
        "float": ([1.234, np.nan], [1.234, None]),
        "single": (np.array([0.1, 2], np.float32), [0.1, 2]),
        "whole": (pd.array([1, None], "Int64"), [1, None]),
        "long": ([2**60, 1], [str(2**60), "1"]),
        "decimal": ([Decimal("1.234"), None], [1.234, None]),
        "typed": (["1,5", "?"], [1.5, None]),
        "mixed": ([1.125, "2,5"], [1.125, 2.5]),
        "flag": ([True, False], ["true", "false"]),
        "category": (pd.Categorical(["a", None]), ["a", None]),
        "time": (pd.to_datetime(["1969-12-31 23:30", None]).tz_localize("America/Lima"), ["1969-12-31", None]),
        "day": ([date(2024, 2, 1), None], ["2024-02-01", None]),
        "nothing": ([None, None], [None, None]),
        "code": ([-9, 4], [None, 4]),
        "forced": ([1.0, np.nan], ["1", None]),
    }
    frame = pd.DataFrame({name: given for name, (given, _) in cases.items()}, index=[5, 3])
    table = table_from_frame(frame, {"forced": ColumnSettings(type="text")}, missing=(-9,))
    assert contents(table) == {name: expected for name, (_, expected) in cases.items()}


@pytest.mark.parametrize("kind", ["number", "text", "date"])
@pytest.mark.parametrize("cells", [[], [None], [np.nan]])
def test_a_frame_s_empty_column_takes_any_type(kind, cells):
    column = table_from_frame(pd.DataFrame({"x": cells}), {"x": ColumnSettings(type=kind)}).columns["x"]
    assert (column.type, values(column)) == (kind, [None] * len(cells))
