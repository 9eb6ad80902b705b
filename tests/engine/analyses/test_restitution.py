"""Restitution, against numpy_financial and a planted harm; and the review that comes back."""

import numpy as np
import numpy_financial as npf
import openpyxl
import pandas as pd
import pytest

from fairdesk.cli import main
from fairdesk.engine.analyses.restitution import analysis
from fairdesk.engine.analyses.restitution.accounts import Accounts, level_payment
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.project.file import load_project
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.study import parse_study, save_study
from tests.benchmarks.outcomes import only, planted_harm
from tests.benchmarks.verdicts import quarter
from tests.engine.dealers import car_loans, settings
from tests.engine.lender import results_for, written
from tests.engine.studies import DECIDED, line, run_on

DECLARED = {"column": "truth", "name": "race", "groups": {x: [x] for x in ("White", "Black", "Hispanic")}}
DECLARED |= {"reference": "White"}


@pytest.fixture(scope="module")
def loans():
    frame = car_loans(3000).drop(columns=["surname", "first_name", "zip"])
    return frame.assign(account="=" + frame.account, dealer=frame.dealer.replace({"Summit Motors": "=1+1"}))


def run(folder, frame, export="csv,restitution,review", **changes):
    data = {"file": str(written(frame.drop(columns="excess"), folder / "loans.csv")), "id": "account"}
    save_study(parse_study(settings(DECLARED, data=data, **changes)), folder / "study.toml")
    assert main(["run", str(folder / "study.toml"), "--out", str(folder / "out"), "--export", export]) == 0
    return folder / "out"


@pytest.fixture(scope="module")
def out(loans, tmp_path_factory):
    dated = {"term": "term", "opened": "contract_date", "as_of": "2026-12-31"}
    return run(tmp_path_factory.mktemp("owed"), loans, restitution=dated)


def sum_of(frame, **changes):
    with only("restitution"):
        results = results_for(parse_study(settings(DECLARED, **changes)), frame.drop(columns="excess"))
    return line(result_tables(results)["restitution_sum"])


def test_the_payments_are_those_of_numpy_financial():
    draw = np.random.default_rng(0)
    amount, rate, months = draw.uniform(500, 2e6, 999), draw.uniform(0, 0.36, 999), draw.integers(1, 481, 999)
    rate[:9] = 0
    assert level_payment(amount, rate, months) == pytest.approx(-npf.pmt(rate / 12, months, amount), abs=0.001)
    one = Accounts(*np.array([[20_000], [60], [0.07]]), 0.01, None, None)
    assert one.overpaid(np.array([0.5])).round(2) == 282.06


def test_each_account_is_owed_its_group_s_gap_and_the_totals_add_up(loans, out):
    owed, totals = pd.read_csv(out / "restitution.csv"), pd.read_csv(out / "restitution_totals.csv")
    own = loans.set_index("account").loc[owed.id.str.lstrip("'")].reset_index()
    assert owed.group.equals(own.truth)
    assert (owed.excess_rate <= own.contract_rate - own.buy_rate + 1e-9).all()
    assert owed.total.sum() == pytest.approx(planted_harm(own.assign(excess=owed.excess_rate)), abs=1)
    assert (owed.paid + owed.to_come).to_numpy() == pytest.approx(owed.total)
    assert (owed.paid / owed.total * own.term).round().between(12, 23).all()
    assert totals[totals.by.isna()].total.sum() == pytest.approx(owed.total.sum(), abs=1)
    assert totals[totals.by == "dealer"].total.sum() == pytest.approx(owed.total.sum(), abs=1)
    whole = line(pd.read_csv(out / "restitution_sum.csv"))
    assert whole["low"] < planted_harm(loans) < whole["high"]


def test_a_lower_cap_keeps_less_income_and_leaves_a_smaller_gap(loans, out):
    caps = pd.read_csv(out / "markup_caps.csv").query("group == 'Black'")
    assert caps.income_kept.is_monotonic_increasing
    assert caps.income_kept.iloc[-1] == pytest.approx(1)
    markup = loans.contract_rate - loans.buy_rate
    means, at_one = markup.clip(upper=1).groupby(loans.truth).mean(), line(caps, cap=1)
    assert at_one["gap"] == pytest.approx(means.Black - means.White, abs=0.015)
    kept = planted_harm(loans.assign(excess=markup.clip(upper=1))) / planted_harm(loans.assign(excess=markup))
    assert at_one["income_kept"] == pytest.approx(kept)


def test_the_workbook_keeps_text_as_text_and_the_project_no_account(out):
    book = openpyxl.load_workbook(out / "restitution.xlsx")
    assert book.sheetnames == ["About", "Totals", "Accounts"]
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row if str(cell.value)[0] == "="} == {
        "s"
    }
    assert "C7000" not in repr(load_project(out / "project.fairdesk").results)


@pytest.mark.slow
def test_a_workbook_that_would_be_too_long_leaves_the_accounts_to_the_csv(loans, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_IN_WORKBOOK", 100)
    book = openpyxl.load_workbook(run(tmp_path, loans, "restitution") / "restitution.xlsx")
    assert book.sheetnames == ["About", "Totals"]
    assert "They are in restitution.csv" in str(list(book["About"].values))


@pytest.mark.slow
def test_units_and_odd_loans_give_the_right_sum_or_a_reason(loans):
    right = sum_of(loans)["total"]
    in_years = loans.assign(term=loans.term / 12)
    assert "years or in months" in sum_of(in_years)["note"]
    assert sum_of(in_years, restitution={"term": "term", "term_unit": "years"})["total"] == pytest.approx(right)
    fractions = loans.assign(contract_rate=loans.contract_rate / 100, buy_rate=loans.buy_rate / 100)
    doubtful = sum_of(fractions)
    assert (doubtful["total"], "unit" in doubtful["note"]) == (None, True)
    existing = settings()["existing"] | {"price_unit": "fraction"}
    assert sum_of(fractions, existing=existing)["total"] == pytest.approx(right, rel=0.01)
    odd = loans.assign(term=loans.term.mask(loans.index < 7, 0), buy_rate=loans.buy_rate + 3 * (loans.index % 99 == 8))
    found = sum_of(odd)
    assert "7 priced loans are left out" in found["note"]
    assert found["total"] == pytest.approx(right, rel=0.1)


def test_a_gap_that_is_not_material_owes_nothing():
    found = sum_of(car_loans(1500, 1, {}, 0).drop(columns=["surname", "first_name", "zip"]))
    assert (found["total"], "nothing is owed" in found["note"]) == (None, True)


@pytest.mark.slow
def test_the_officer_picks_the_unit_the_size_and_how_far_apart_a_pair_may_be(loans, tmp_path):
    review = {"group": "Black", "by": "dealer", "unit": "Parkway Motors", "size": 7, "within": {"credit_score": 4}}
    pairs = pd.read_excel(run(tmp_path, loans, "review", review=review) / "file_review.xlsx", engine="openpyxl")
    own, other = (loans.set_index("account").loc[pairs[side]].reset_index() for side in ("Applicant", "Comparator"))
    assert (len(pairs), {*own.dealer, *other.dealer}, set(own.truth)) == (7, {"Parkway Motors"}, {"Black"})
    assert (own.credit_score - other.credit_score).abs().max() <= 4


@pytest.mark.slow
def test_conclusions_are_counted_and_kept_and_another_study_s_are_refused(loans, out, tmp_path, capsys):
    own = run(tmp_path, loans.iloc[1:])
    book, project = openpyxl.load_workbook(own / "file_review.xlsx"), str(own / "project.fairdesk")
    sheet = book["Price pairs"]
    for row, said in enumerate(["Justified", " not justified.", "NOT JUSTIFIED", "Ask Ms Private"], 2):
        sheet.cell(row, sheet.max_column, said)
    book.save(tmp_path / "filled.xlsx")
    assert main(["review", project, str(out / "file_review.xlsx")]) != 0
    assert "another study" in capsys.readouterr().err
    assert main(["review", project, str(tmp_path / "loans.csv")]) != 0
    assert "cannot be opened as a workbook" in capsys.readouterr().err
    sheet["XFD1048576"] = "stray"
    book.save(tmp_path / "stray.xlsx")
    del sheet["XFD1048576"]
    assert main(["review", project, str(tmp_path / "stray.xlsx")]) != 0
    assert "XFD1048576" in capsys.readouterr().err
    assert main(["review", project, str(tmp_path / "filled.xlsx")]) == 0
    results = load_project(own / "project.fairdesk").results
    counts = result_tables(results)["review_conclusions"].sum(numeric_only=True).to_dict()
    assert counts == {"justified": 1, "not_justified": 2, "unclear": 0, "other": 1, "unread": sheet.max_row - 5}
    assert "Private" not in repr(results)
    assert main(["run", str(tmp_path / "study.toml"), "--out", str(own), "--export", "csv"]) != 0


@pytest.mark.slow
def test_a_gap_at_one_dealer_is_owed_to_its_borrowers_alone_and_a_repeated_row_once(tmp_path):
    loans = car_loans(5000, 2, {}, 0.9).drop(columns=["surname", "first_name", "zip"])
    out = run(tmp_path, pd.concat([loans, loans.head(300)]), "csv,restitution")
    owed, whole = pd.read_csv(out / "restitution.csv"), line(pd.read_csv(out / "restitution_sum.csv"))
    assert sorted(owed.id) == sorted(loans.account[loans.excess > 0])
    assert whole["low"] < planted_harm(loans) < whole["high"]
    assert "300 rows" in whole["note"]


@pytest.mark.slow
def test_a_dealer_s_gap_is_found_without_the_outliers_and_a_row_number_hides_no_repeat():
    loans = car_loans(5000, 2, {}, 0.9).drop(columns=["surname", "first_name", "zip"])
    twice = pd.concat([loans, loans.head(300)], ignore_index=True).reset_index(names="row")
    whole = sum_of(twice, data={"file": "loans.csv"})
    assert whole["low"] < planted_harm(loans) < whole["high"]
    assert "300 rows" in whole["note"]
    assert loans.dealer[loans.excess > 0].iloc[0] in whole["note"]


@pytest.mark.slow
def test_the_sum_says_whose_it_is_in_which_price_at_which_unit_and_what_it_leaves_out():
    loans = car_loans(5000, 2, {}, 0.9).drop(columns=["surname", "first_name", "zip"])
    loans["fee"] = np.random.default_rng(0).normal(1, 0.1, len(loans)) + 0.3 * (loans.truth == "Black")
    fee = {"name": "Fees", "column": "fee", "better": "lower", "among": "approved", "unit": "percent"}
    with only("restitution"):
        results = results_for(parse_study(settings(DECLARED, test=[fee])), loans.drop(columns="excess"))
    (text,) = map(ENGLISH.render, analysis.RestitutionAnalysis().notes(results))
    assert text.startswith('The overcharges to Black borrowers in the price ("markup") come to about $')
    assert f'only at dealer "{loans.dealer[loans.excess > 0].iloc[0]}": over the others together, its gap' in text
    assert 'The material gap in "Fees" is not counted' in text


def overcharged(*controls):
    """Black borrowers pay 0.4 more on a used car, and no more on a new one, where prices are too noisy to show it."""
    frame = quarter(4, rows=4000).assign(amount=20_000, term=60)
    used = frame.index % 4 > 0
    noise = np.random.default_rng(0).normal(0, np.where(used, 0, 0.8))
    frame = frame.assign(rate=frame.rate + noise + 0.4 * (used & (frame.race == "Black")), used=used.astype(int))
    existing = DECIDED | {"price": "rate", "controls": controls}
    with only("restitution"):
        results = run_on(
            frame[["race", "approved", "rate", "amount", "term", "used", *controls]],
            {"segment": "used"},
            attribute={"column": "race", "reference": "White"},
            existing=existing,
            money={"amount": "amount"},
            restitution={"term": "term"},
        )
    return frame, results


@pytest.mark.slow
def test_a_segment_whose_gap_is_clearly_smaller_is_not_paid_the_pooled_one():
    frame, results = overcharged("score", "debt")
    owed = line(result_tables(results)["restitution_sum"])["n"]
    assert owed == len(frame.query("race == 'Black' and used == 1 and approved == 1"))


@pytest.mark.slow
def test_a_sum_that_a_credit_score_could_explain_is_no_overcharge_yet():
    (text,) = map(ENGLISH.render, analysis.RestitutionAnalysis().notes(overcharged("debt")[1]))
    assert text.startswith('Should the gap in the price ("rate") remain once the credit score is a control')
