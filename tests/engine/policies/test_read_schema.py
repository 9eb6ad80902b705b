import pytest

from fairdesk.engine.base import FairDeskError, Progress
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.study.reading import ColumnSettings

NUMBERS = {name: ColumnSettings(type="number") for name in ("debt", "income")}


def debts(text, tmp_path, **layout):
    (tmp_path / "new.csv").write_text(text, encoding="utf-8")
    table = ReadSchema(columns=NUMBERS, layout=layout).from_file(tmp_path / "new.csv", NUMBERS, Progress())
    return table.column("debt").numbers.tolist()


def test_a_file_with_no_header_takes_the_studys_names(tmp_path):
    assert debts("1,50\n2,60\n", tmp_path, columns=("debt", "income")) == [1, 2]


def test_a_files_own_header_wins(tmp_path):
    assert debts("income,debt\n50,1\n", tmp_path, columns=("debt", "income"), header_row=3, separator=";") == [1]


def test_the_studys_names_never_relabel_a_header_in_another_order(tmp_path):
    with pytest.raises(FairDeskError, match='lacks 1 column that the policy reads: "income"'):
        debts("pay,debt\n50,1\n60,2\n", tmp_path, columns=("debt", "income"))


@pytest.mark.parametrize(
    ("text", "decimal", "debt"),
    [
        ("debt;income\n1,234;50\n", ",", 1.234),
        ("debt;income\n1,234;50\n", ".", 1234),
        ("debt;income\n1.234;50\n", ",", 1234),
        ("debt,income\n1.234,50\n", ",", 1.234),
        ("debt;income\n1.234;50.5\n", ",", 1.234),
    ],
)
def test_the_studys_decimal_mark_settles_only_what_the_file_cannot(text, decimal, debt, tmp_path):
    assert debts(text, tmp_path, decimal=decimal) == [debt]


def test_a_doubt_that_nothing_settles_is_an_error(tmp_path):
    with pytest.raises(FairDeskError, match=r'new.csv: In the column "debt".*correct this file'):
        debts("debt;income\n1,234;50\n", tmp_path)
