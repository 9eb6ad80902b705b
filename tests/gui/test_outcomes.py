"""Tests, restitution and file review in the window."""

import re

import openpyxl
import pytest

from tests.engine.dealers import car_loans
from tests.engine.lender import written
from tests.engine.outcomes import applications


@pytest.mark.slow
def test_a_dealer_file_goes_to_a_restitution_workbook_and_a_review_that_comes_back(user, tmp_path):
    user.open(written(car_loans(4000).drop(columns=["truth", "excess"]), tmp_path / "auto.csv"))
    user.pick("Add a test", "Dealer markup")
    user.run()
    assert re.search(r"The overcharges to Black borrowers.* in the price \(.+\) come to about \$", user.visible_text())
    user.paths.append(tmp_path / "owed.xlsx")
    user.click("Save the restitution workbook…")
    assert openpyxl.load_workbook(tmp_path / "owed.xlsx")["Accounts"]["A2"].value == "C700001"

    page = user.page("review")
    user.type("Pairs", "5")
    user.pick("Files of", "Price, race, Black")
    assert (len(page.pairs), user.state.stale) == (5, None)
    first = user.copied(page.table)
    user.click("Next pair")
    assert user.copied(page.table) != first
    assert ["race", "Black", "White"] in first
    user.paths.append(review := tmp_path / "review.xlsx")
    user.click("Save the matched pairs…")
    sheet = (book := openpyxl.load_workbook(review))["Price pairs"]
    sheet.cell(2, sheet.max_column, "Not justified")
    book.save(review)
    user.paths.append(review)
    user.click("Read the reviewers' workbook…")
    assert "Of 5 pairs in the reviewers" in page.concluded.text()
    user.menu("save", tmp_path / "p.fairdesk")
    user.open(tmp_path / "p.fairdesk")
    user.run()
    assert "not justified in 1" in user.page("review").concluded.text()


@pytest.mark.slow
def test_a_test_is_set_up_by_hand_in_a_file_with_no_decision(user, tmp_path):
    frame = applications(1500, 0, ("line",)).query("approved == 1")[["race", "score", "line", "fees", "concession"]]
    user.open(written(frame, tmp_path / "cards.csv"))
    user.pick("Add a test", "Pricing exception")
    user.pick("Add a test", "Other outcome")
    user.click("▶  Run")
    assert "Choose the column that this test compares" in user.visible_text()
    form = user.page("data").form
    form.name = "line"
    form.load()
    user.pick("Less", "fees")
    user.page("questions")
    user.pick("Column", "line − fees")
    user.type("Name", "Net line")
    user.run()
    exception, net = user.state.results.study.test
    assert (exception.column, exception.values, net.name) == ("concession", ("Y",), "Net line")
    assert (user.state.stale, user.state.results.stages["Net line"].controls) == (None, ("score",))
