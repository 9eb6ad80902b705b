"""A column's label, and the grid's columns."""

import pytest

pytestmark = pytest.mark.slow


def test_a_label_shows_at_once_without_a_new_run_or_a_new_reading(user, tmp_path):
    user.open_study(tmp_path, "audit")
    results, readings = user.state.results, []
    user.state.source_changed.connect(lambda: readings.append(1))
    form = user.page("data").form
    form.name = "age"
    form.load()
    user.type("Label", "Age at application")
    assert user.state.draft.study().column["age"].label == "Age at application"
    assert (user.state.stale, readings, user.state.results) == (None, [], results)
    page = user.page("findings")
    assert "Age at application" in page.headline.text()
    assert "Age at application" in user.visible_text(page.grid)
    assert user.panels["attribute"].picker.currentText().startswith("Age at application")
    user.page("questions")
    user.pick("Controls", "Age at application")
    assert "age" in user.state.draft.get(("existing", "controls"))


def test_the_grid_has_no_empty_column_and_says_once_what_it_lacks(user, tmp_path):
    user.open_study(tmp_path, "audit")
    page = user.page("findings")
    assert {measure for _, measure in page.grid.cells} == {"approval", "good"}
    assert page.scope.text().count("Price: not measured. This needs a column of prices.") == 1
    user.click("Give the price")
    assert (user.window.view.current, bool(user.field("Price").graphicsEffect())) == ("questions", True)
