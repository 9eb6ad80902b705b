import numpy as np
import pytest

from fairdesk.engine.reading.describe import describe_column
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import Source


@pytest.fixture
def public(shared):
    return lambda name, **source: load_table(Source(file=shared / "data" / name, **source))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rows", "column", "value", "count"),
    [
        ("give_me_some_credit.csv.gz", 150_000, "SeriousDlqin2yrs", 1, 10_026),
        ("taiwan_credit_cards.xls", 30_000, "default payment next month", 1, 6_636),
        ("hmda_approvals.csv.gz", 50_000, "approved", 1, 36_983),
        ("hmeq.csv", 5_960, "BAD", 1, 1_189),
        ("hmeq.sas7bdat", 5_960, "BAD", 1, 1_189),
        ("bankloan_fr.csv", 700, "defaut", 1, 183),
        ("credito_pt.csv", 1_000, "CLASSE", "ruim", 300),
        ("german_credit.xlsx", 1_000, "RESPONSE", 1, 700),
        ("spain_credit_scoring.csv", 4_455, "Status", 0, 1),
    ],
)
def test_rows_and_outcomes(public, name, rows, column, value, count):
    table = public(name)
    assert (table.rows, table.column(column).is_among([value]).sum()) == (rows, count)
    assert not any(each.question for each in table.columns.values())


def test_missing_cells(public):
    assert public("give_me_some_credit.csv.gz").column("MonthlyIncome").is_empty().sum() == 29_731
    assert [public(name).column("DEBTINC").is_empty().sum() for name in ("hmeq.csv", "hmeq.sas7bdat")] == [1_267] * 2
    adult = public("adult.csv.gz", missing="?")
    assert (adult.rows, adult.column("workclass").is_empty().sum()) == (32_561, 1_836)


def test_words_bands_and_codes(public):
    hmda, spain = public("hmda_approvals.csv.gz"), public("spain_credit_scoring.csv")
    assert describe_column(hmda.column("loan_to_value_ratio")).words == (("Exempt", 960),)
    assert describe_column(hmda.column("applicant_age")).codes == (("8888", 11),)
    assert hmda.column("debt_to_income_ratio").type == "text"
    codes = [describe_column(spain.column(name)).codes for name in ("Income", "Assets", "Debt")]
    assert codes == [(("99999999", count),) for count in (34, 47, 18)]


def test_other_languages(public):
    assert np.mean(public("bankloan_fr.csv").column("debit_carte_credit").numbers) == pytest.approx(1.55346, abs=5e-6)
    assert "própria" in public("credito_pt.csv").column("RESIDENCIA").cells.categories
