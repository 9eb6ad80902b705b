"""From a file of names and places to a finding by race."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QPushButton

from fairdesk import estimate
from fairdesk.gui import dialogs
from fairdesk.gui.panels.attribute import estimate_choices
from tests.engine.registers import register
from tests.engine.residents import lend, loan_file, residents
from tests.gui.driver import field_of


@pytest.fixture
def names(tmp_path):
    frame = loan_file(lend(residents(8000, level="zip"), by_race=0.25))
    frame = frame.rename(columns={"surname": "LastName", "first_name": "First name", "zip": "ZIP Code"})
    frame.to_csv(tmp_path / "cards.csv", index=False)
    return frame


def add(user, title):
    menu = user.panels["attribute"].menu
    menu.aboutToShow.emit()
    (action,) = (each for sub in menu.actions() if sub.menu() for each in sub.menu().actions() if each.text() == title)
    action.trigger()
    user.wait()


@pytest.mark.slow
def test_a_file_of_names_is_offered_the_estimate_and_every_page_says_so(user, names, tmp_path):
    user.open(tmp_path / "cards.csv")
    sources = {"surname": "LastName", "first_name": "First name", "zip": "ZIP Code"}
    assert user.state.draft.attributes == [{"name": "race", "estimate": "race", **sources, "reference": "White"}]
    assert "Race is estimated from names and places" in user.visible_text()
    user.run()
    assert "Black applicants are" in user.visible_text()
    for name in user.window.view.pages:
        assert 'The groups of "race" are estimated, not declared' in user.visible_text(user.page(name).window())
    page = user.page("disparities")
    page.open_topic("estimates")
    assert user.copied(page.table)[0] == ["Group", "Corrected", "Weighted", "Above 80%", "Regression on probabilities"]
    page.open_topic("estimate_quality")
    assert "100.0% use a listed surname" in user.visible_text()

    user.menu("estimates", tmp_path / "each.csv")
    found, expected = pd.read_csv(tmp_path / "each.csv"), estimate(names, id="id", **sources)
    pd.testing.assert_frame_equal(found, expected, atol=1e-6)
    assert "must not be used to decide" in user.messages[-1]


@pytest.mark.parametrize(("answers", "estimate"), [(["White", "Black"], None), (["White", "Declined"], "race")])
def test_a_column_of_race_is_completed_only_if_many_left_it_unanswered(user, names, tmp_path, answers, estimate):
    names.assign(Race=answers * 4000).to_csv(tmp_path / "cards.csv", index=False)
    user.open(tmp_path / "cards.csv")
    assert [(each["column"], each.get("estimate")) for each in user.state.draft.attributes] == [("Race", estimate)]


def test_full_names_under_another_heading_are_offered_the_estimate(user, names, tmp_path):
    full = names.assign(Customer=names.id.map("C{}".format), Applicant=names.LastName + ", " + names["First name"])
    full.drop(columns=["LastName", "First name"]).to_csv(tmp_path / "cards.csv", index=False)
    user.open(tmp_path / "cards.csv")
    assert [(each["surname"], each["first_name"]) for each in user.state.draft.attributes] == [("Applicant",) * 2]


@pytest.mark.slow
def test_sex_a_declared_column_and_probabilities_are_set_in_the_panel(user, names, tmp_path):
    names = names.join(estimate(names, surname="LastName", zip="ZIP Code").drop(columns="basis"))
    names.assign(said=["F", None] * 4000).to_csv(tmp_path / "cards.csv", index=False)
    user.open(tmp_path / "cards.csv")
    add(user, "Sex, from first names")
    user.pick("Declared in", "said")
    assert "to&nbsp;estimate&nbsp;(4,000)" in user.visible_text()
    add(user, "From probabilities in the file")
    user.pick("Probabilities", "pr_aian")
    user.pick("Reference", "White")
    user.run()
    _, sex, given = user.state.results.study.attribute
    assert (sex.estimate, sex.first_name, sex.column) == ("sex", "First name", "said")
    assert (given.name, len(given.probabilities), given.reference) == ("race, estimated", 5, "White")
    assert user.state.results.estimated == ("race", "sex", "race, estimated")


def test_the_suggested_attributes_follow_the_jurisdiction(user, names, tmp_path):
    user.menu("fr")
    user.open(tmp_path / "cards.csv")
    assert user.field("Juridiction").currentText() == "France"
    assert not any(each.get("estimate") for each in user.state.draft.attributes)
    assert [each["estimate"] for each in estimate_choices(user.panels["attribute"]).values()] == ["sex"]
    assert not user.window.menus.actions["estimates"].isEnabled()
    user.pick("Juridiction", "États-Unis (ECOA)")
    assert [each.get("estimate") for each in user.state.draft.attributes] == ["race"]
    assert len(estimate_choices(user.panels["attribute"])) == 3


@pytest.mark.slow
def test_the_mix_is_typed_or_read_from_a_register(user, names, tmp_path, monkeypatch):
    user.open(tmp_path / "cards.csv")
    user.click("How it is estimated…")
    panel = user.panels["groups"]
    assert panel.isVisible()
    field = field_of(panel, "attribute", 0, "shares")
    field.setText("White 62; Black = 21%")
    field.setModified(True)
    field.editingFinished.emit()
    assert user.state.draft.attributes[0]["shares"] == {"White": 0.62, "Black": 0.21}
    (tmp_path / "lar.txt").write_text(register({}, {}, {}, {33: 3}))
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: tmp_path / "lar.txt")
    next(each for each in panel.findChildren(QPushButton) if "HMDA" in each.text()).click()
    user.qtbot.waitUntil(lambda: field.text() == "White 75; Black 25; Hispanic 0", timeout=30_000)
