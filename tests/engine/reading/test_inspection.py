import json

import pytest

from fairdesk.engine.reading.describe import describe_column
from fairdesk.engine.report.inspection import inspection_json, inspection_text

FILE = "sex;income;opened\nF;1,5;2024-02-01\nf;2,5;2023-12-31\nM;8;\n;Exempt;\nF;;\n"


def test_the_json_describes_each_column(read):
    found = json.loads(json.dumps(inspection_json(read(FILE)), allow_nan=False))
    sex, income, opened = found["columns"]
    assert found["rows"] == 5
    assert found["layout"] == {"format": "csv", "header_row": 1, "separator": ";", "decimal": ",", "encoding": "utf-8"}
    assert sex == {"name": "sex", "type": "text", "missing": 1, "distinct": 2, "values": {"F": 3, "M": 1}}
    figures = {"mean": 4, "min": 1.5, "median": 2.5, "max": 8, "words": {"Exempt": 1}}
    assert income == {"name": "income", "type": "number", "missing": 1, "distinct": 4, **figures}
    assert (opened["type"], opened["earliest"], opened["latest"]) == ("date", "2023-12-31", "2024-02-01")


def test_the_text_gives_the_layout_the_columns_and_the_notes(read):
    text = inspection_text(read(FILE))
    for part in ("5 rows, 3 columns", "Separator: semicolon", "F (3), M (1)", "1.5 to 8, mean 4", '"Exempt"'):
        assert part in text


def test_a_huge_number_is_shown_with_its_exponent(read):
    assert "1 to 1e+300" in inspection_text(read("x\n1\n1e300\n"))


def test_only_the_twenty_commonest_values_are_listed(read):
    cells = [f"v{count}" for count in range(1, 31) for _ in range(count)]
    summary = describe_column(read("x,y\n" + "".join(f"{cell},1\n" for cell in cells)).columns["x"])
    assert summary.values == tuple((f"v{count}", count) for count in range(30, 10, -1))


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([20, 45, 8888, 8888, 9999], (("8888", 2), ("9999", 1))),
        ([0, 300, -999], (("-999", 1),)),
        ([20, 45, -1], (("-1", 1),)),
        (["a", "?", "b"], (("?", 1),)),
        (["2024-01-31", "9999-12-31"], (("9999-12-31", 1),)),
        ([20, 90, 99], ()),
        ([-1, 0, 1], ()),
        ([500, 9999, 20000], ()),
        ([-1500, -999, 40], ()),
    ],
)
def test_likely_codes_are_pointed_out_and_left_as_they_are(read, cells, codes):
    table = read("x,y\n" + "".join(f"{cell},1\n" for cell in cells))
    summary = describe_column(table.columns["x"])
    assert (summary.codes, summary.missing, bool(table.notes)) == (codes, 0, bool(codes))
