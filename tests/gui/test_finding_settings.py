"""Where each setting is asked, and how the search, an error and a way out lead to it."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from fairdesk.engine.base import FairDeskError, say
from fairdesk.gui.form import Form
from tests.engine.lender import loans, written
from tests.engine.residents import lend, loan_file, residents

pytestmark = pytest.mark.slow


def search(user, words):
    user.click("More settings…")
    dialog = user.window.view.settings
    user.qtbot.keyClicks(dialog.search, words)
    return dialog


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_sidebar_fits_a_laptop(user, tmp_path, language):
    """A screen of 1366 × 768 leaves 680 pixels under a title bar and a task bar."""
    user.window.resize(1366, 680)
    user.open_study(tmp_path, "scored")
    user.menu(language)
    assert user.panels["attribute"].histogram.isVisible()
    assert user.window.view.sidebar.scroll_area.verticalScrollBar().maximum() == 0
    user.open(written(loan_file(lend(residents(500, level="zip"))), tmp_path / "names.csv"))
    user.state.set(("attribute",), [{"estimate": "race", "surname": "surname", "zip": "zip"}])
    user.wait()
    assert user.window.view.sidebar.scroll_area.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize("kind", ["trained", "scored", "decided"])
def test_no_setting_is_asked_twice(user, tmp_path, kind):
    user.open_study(tmp_path, kind, run=False)
    forms = [form for place in user.window.view.places() for form in place.widget.findChildren(Form)]
    asked = Counter(key for form in forms for key in {row.key() for row in form.rows if row.key() and row.visible()})
    assert len(asked) > 40
    assert [key for key, count in asked.items() if count > 1] == []


@pytest.mark.parametrize(
    ("words", "title", "page"),
    [("JURISD", "Jurisdiction", "questions"), ("same split", "Seed", None), ("separator", "Separator", "data")],
)
def test_the_search_leads_to_a_setting_by_its_title_or_its_tip(user, tmp_path, words, title, page):
    user.open_study(tmp_path, run=False)
    user.page("causes")
    dialog = search(user, words)
    assert dialog.results.toPlainText().startswith(title)
    user.qtbot.keyClick(dialog.search, Qt.Key.Key_Return)
    user.wait()
    assert user.field(title).graphicsEffect()
    assert (user.window.view.current, dialog.isVisible(), user.searched) == (page or "causes", not page, [])


def test_the_search_says_when_a_setting_does_not_apply_or_exist(user, tmp_path):
    user.open_study(tmp_path, run=False)
    dialog = search(user, "price controls")
    assert "Price controls · not used by this study" in dialog.results.toPlainText()
    dialog.search.setText("zebra")
    assert dialog.results.toPlainText() == "No setting has these words."


def test_a_sheet_that_is_not_there_is_told_under_the_format(user, tmp_path):
    loans(50).to_excel(tmp_path / "loans.xlsx", index=False)
    user.open(tmp_path / "loans.xlsx")
    user.state.set(("data", "sheet"), "Q9")
    user.wait()
    assert user.visible_text(user.window.view.pages["data"]).count("Q9") == 1


def test_an_error_opens_the_dialog_or_the_page_of_its_setting(user, tmp_path):
    user.open_study(tmp_path, run=False)
    view = user.window.view
    user.state.edit(user.state.draft.set(("seed",), "many"))
    user.click("▶  Run")
    assert "many" in user.visible_text(view.settings.panels["model"])
    user.type("Seed", "3")
    assert "many" not in user.visible_text()

    user.state.fail(FairDeskError(say("draft.recode"), "column.home.recode"))
    user.wait()
    form = view.pages["data"].form
    assert (view.settings.isVisible(), form.name) == (False, "home")
    assert [row.key() for row in form.rows if row.error_label.isVisible()] == [("column", "home", "recode")]
    user.state.fail(FairDeskError(say("draft.recode"), "model.exclude"))
    assert view.sidebar.error_label.isVisible()


@pytest.mark.parametrize(
    ("kind", "page", "button", "title"),
    [
        ("audit", "options", "Say who repaid", "Outcome"),
        ("audit", "review", "Choose the controls", "Controls"),
        ("trained", "examination", "Say what was decided", "Your decision"),
    ],
)
def test_a_way_out_leads_to_its_setting_and_the_run_comes_back(user, tmp_path, kind, page, button, title):
    user.open_study(tmp_path, kind, loans(1500), run=False)
    if kind == "audit":
        user.state.edit(user.state.draft.set(("outcome",), None).set(("existing", "controls"), None))
    user.run()
    user.page(page)
    user.click(button)
    assert user.field(title).graphicsEffect()
    assert not user.searched
    user.run()
    assert user.window.view.current == page


def test_qt_s_own_buttons_follow_the_language(user):
    for language, text in (("fr", "Annuler"), ("en", "Cancel")):
        user.menu(language)
        box = QMessageBox(user.window, standardButtons=QMessageBox.StandardButton.Cancel)
        assert box.buttons()[0].text().replace("&", "") == text
