import pytest
import xlsxwriter

from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import ColumnSettings, Source


def rates(path, **settings):
    return load_table(Source(file=path), {"rate": ColumnSettings(**settings)}, None).columns["rate"]


def listed(path, *cells):
    path.write_text("\n".join(["loan;rate", *(f"{row};{cell}" for row, cell in enumerate(cells))]))
    return path


def test_a_typed_percent_among_formatted_ones_is_asked_about(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "rates.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["rate", 0.05, 0.07, "6.5%"], book.add_format({"num_format": "0%"}))
    assert rates(tmp_path / "rates.xlsx").question.key == "question.percent"
    assert rates(tmp_path / "rates.xlsx", percent="fraction").numbers.tolist() == [0.05, 0.07, 0.065]
    assert rates(tmp_path / "rates.xlsx", percent="whole").numbers.tolist() == [0.05, 0.07, 6.5]


@pytest.mark.parametrize(
    ("cells", "numbers"), [(("5%", "7", "0"), [5, 7, 0]), (("0,4%", "0,5", "0,9%"), [0.4, 0.5, 0.9])]
)
def test_a_forgotten_percent_sign_is_no_question(tmp_path, cells, numbers):
    assert rates(listed(tmp_path / "rates.csv", *cells)).numbers.tolist() == numbers


def test_a_mean_and_a_count_under_the_table_are_no_applicants(tmp_path):
    (tmp_path / "rates.csv").write_text("loan;rate\n1;4\n2;6\n3;8\nMoyenne;6\nNombre de dossiers;3\n")
    assert rates(tmp_path / "rates.csv").numbers.tolist() == [4, 6, 8]
