"""Changing the settings: what follows at once, what goes out of date, and what is refused."""

from threading import Event

import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt

from fairdesk.engine.base import Translator
from fairdesk.engine.policies.models import store
from fairdesk.gui.controllers import runs
from fairdesk.gui.form import read_number
from fairdesk.gui.panels.group_editor import GroupEditor
from tests.engine.lender import loans, written
from tests.gui.driver import LEFT


def error_under(user, panel, *key):
    row = next(row for row in user.panels[panel].rows if row.key() == key)
    assert row.error_label.isVisible()
    return row.error_label.text()


def drag(user, view, panel, start, end):
    points = [view.mapFromScene(panel.getViewBox().mapViewToScene(QPointF(*each))) for each in (start, end)]
    user.qtbot.mouseMove(view.viewport(), points[0])
    user.qtbot.wait(30)
    user.qtbot.mousePress(view.viewport(), LEFT, pos=points[0])
    for point in ((points[0] + points[1]) / 2, points[1]):
        user.qtbot.wait(30)
        user.qtbot.mouseMove(view.viewport(), point)
    user.qtbot.mouseRelease(view.viewport(), LEFT, pos=points[1])
    user.wait()


@pytest.mark.slow
def test_the_figures_follow_the_slider_and_the_study_takes_its_cutoff(user, tmp_path):
    user.open_study(tmp_path, "scored")
    page, slider = user.page("disparities"), user.field("Cut-off")
    slider.setSliderDown(True)
    slider.setSliderPosition(slider.maximum() // 4)
    user.wait()
    cutoff, frame = user.state.output.slider.stops[slider.sliderPosition()], loans()
    expected = f"{(frame.bureau[frame.age < 35] >= cutoff).mean():.1%}"
    assert cutoff < 600
    assert user.copied(page.table)[1][2].startswith(expected)
    assert user.state.draft.get(("existing", "cutoff")) == 620

    slider.setSliderDown(False)
    user.wait()
    assert user.state.results.study.existing.cutoff == cutoff
    assert user.copied(page.table)[1][2].startswith(expected)
    assert not user.window.view.banner.isVisible()


@pytest.mark.slow
def test_a_cancelled_move_of_the_slider_leaves_the_last_whole_results(user, tmp_path, monkeypatch):
    user.open_study(tmp_path)
    results, slider, resume, run = user.state.results, user.field("Cut-off"), Event(), runs.run
    monkeypatch.setattr(runs, "run", lambda *arguments: resume.wait(60) and run(*arguments))
    index = slider.maximum() // 4
    assert slider.value() != index
    slider.setSliderDown(True)
    slider.setSliderPosition(index)
    slider.setSliderDown(False)
    user.qtbot.waitUntil(lambda: user.state.running)
    assert slider.value() == index

    user.window.runs.worker.cancel()
    resume.set()
    user.wait()
    assert user.state.results is results
    assert slider.isVisible()


@pytest.mark.slow
def test_money_limits_and_criterion_train_no_model_again(user, tmp_path, monkeypatch):
    user.open_study(tmp_path)
    before = user.state.results.base.total.approved
    monkeypatch.setattr(store.ThreadRunner, "submit", lambda *_: pytest.fail("a model was trained"))
    user.type("A default loses", "9")
    user.pick("Criterion", "equalised odds")
    user.type("Limits, points", "7,5")
    user.run()
    assert user.state.results.base.total.approved < before
    assert "flip-0.075" in user.state.results.candidates


@pytest.mark.slow
@pytest.mark.parametrize("page", ["options", "tradeoff"])
def test_a_limit_that_is_dragged_picks_among_the_policies_and_blocks_no_export(user, tmp_path, page):
    user.open_study(tmp_path)
    results, chart = user.state.results, user.page(page).chart
    user.window.runs.move_limit(0.1)
    user.wait()
    low = chart.panels[0].viewRange()[1][0] + 0.002
    drag(user, chart.canvas, chart.panels[0], (10, low), (15, low))
    assert user.state.focus.limit == pytest.approx(0.15, abs=0.003)
    assert user.state.results is results
    user.menu("brief", tmp_path / "brief.pdf")
    assert (tmp_path / "brief.pdf").exists()


@pytest.mark.slow
def test_a_setting_is_undone_and_redone(user, tmp_path):
    user.open_study(tmp_path)
    user.type("A default loses", "9")
    assert "Out of date" in user.visible_text()
    user.menu("undo")
    assert user.field("A default loses").currentText() == "4"
    assert "Out of date" not in user.visible_text()
    user.menu("redo")
    assert user.field("A default loses").currentText() == "9"
    assert not user.window.menus.actions["redo"].isEnabled()


def test_a_column_picker_narrows_as_one_types(user, loan_file):
    user.open(loan_file)
    box = user.field("Segment by")
    user.qtbot.keyClick(box, "h")
    user.qtbot.keyClicks(box.view(), "OM")
    assert [box.itemText(row) for row in range(box.count()) if not box.view().isRowHidden(row)] == ["home"]
    assert "hOM" in user.visible_text(box)
    user.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
    user.wait()
    assert user.state.draft.get(("data", "segment")) == "home"
    assert not user.visible_text(box)


@pytest.mark.slow
def test_a_study_that_trains_asks_for_the_money_first(user, loan_file):
    user.open(loan_file)
    user.pick("Your decision", "(none)")
    user.click("▶  Run")
    assert "Say what a repaid loan earns" in user.visible_text(user.page("questions"))
    user.type("A repaid loan earns", "10 %")
    user.type("A default loses", "1 200,50")
    user.click("▶  Run")
    assert "Give both as sums, or both as shares" in user.visible_text(user.page("questions"))
    assert user.state.results is None


def test_a_mistake_out_of_sight_is_scrolled_to(user, loan_file):
    user.open(loan_file)
    user.window.resize(910, 480)
    user.pick("Your decision", "(none)")
    user.click("▶  Run")
    money = user.page("questions").forms[3]
    (error,) = (row.error_label for row in money.rows if row.error_label.isVisible())
    user.qtbot.waitUntil(lambda: not error.visibleRegion().isEmpty())


def test_a_band_is_dragged_on_the_histogram_and_keeps_the_reference(user, tmp_path):
    user.open_study(tmp_path, run=False)
    histogram = user.window.view.sidebar.panels["attribute"].histogram
    drag(user, histogram, histogram.centralWidget, (35, 5), (30, 5))
    attribute = user.state.draft.attributes[0]
    assert attribute["groups"] == {"under 30": "<30", "30 to 55": ">=30 <56", "56 and over": ">=56"}
    assert attribute["reference"] == "56 and over"
    assert f"under&nbsp;30&nbsp;({(loans().age < 30).sum()})" in user.visible_text()


def test_values_are_merged_into_named_groups(user, loan_file):
    user.open(loan_file)
    panel = user.panels["attribute"]
    panel.menu.aboutToShow.emit()
    next(action for action in panel.menu.actions() if action.text() == "home").trigger()
    user.pick("Reference", "own")
    user.click("Names…")
    editor = user.window.findChild(GroupEditor)
    for value, group in {"own": "owners", "owner": "owners", "family": "unknown"}.items():
        editor.combos[value].setCurrentText(group)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    groups = {"owners": ["own", "owner"], "rent": ["rent"]}
    assert panel.attribute == {"column": "home", "groups": groups, "unknown": ["family"], "reference": "owners"}
    assert user.state.draft.labels == ["age", "sex", "home"]


@pytest.mark.slow
def test_results_go_out_of_date_with_the_settings_and_are_not_exported(user, tmp_path):
    user.open_study(tmp_path, "audit")
    user.pick("Segment by", "home")
    assert "Out of date" in user.visible_text()
    user.menu("pdf")
    assert "Run the study again" in user.messages[-1]
    user.pick("Segment by", "(none)")
    assert "Out of date" not in user.visible_text()


@pytest.mark.slow
def test_a_mistake_is_told_beside_its_setting_and_the_results_stay(user, tmp_path):
    user.open_study(tmp_path)
    results = user.state.results
    user.type("Limits, points", "ten")
    user.click("▶  Run")
    assert "ten" in error_under(user, "repair", "repair", "limits")
    user.type("Limits, points", "10")
    user.type("Bands begin at", "35; 200")
    user.click("▶  Run")
    assert "200 and over" in error_under(user, "attribute", "attribute", 0, "groups")
    assert user.state.results is results


def test_an_outcome_with_one_class_is_told_beside_the_outcome(user, tmp_path):
    user.open_study(tmp_path, frame=loans().assign(status="repaid"), run=False)
    user.click("▶  Run")
    assert user.window.view.current == "questions"
    assert "status" in user.visible_text(user.window.view.pages["questions"].forms[2])
    assert user.state.error.setting.startswith("outcome")


@pytest.mark.slow
def test_a_filter_keeps_the_ticked_values(user, tmp_path):
    user.open_study(tmp_path, "audit", run=False)
    user.pick("Filter rows by", "home")
    user.pick("home", "rent")
    user.run()
    assert user.state.results.audited.total.applicants == (loans().home != "rent").sum()


def test_the_preview_shows_what_was_found_and_records_a_change(user, tmp_path):
    path = tmp_path / "prêts.csv"
    path.write_bytes("âge;taux\n31;1,5\n45;2,25\n".encode("cp1252"))
    user.open(path)
    page = user.page("data")
    found = [page.format_bar.pickers[key].currentText() for key in ("separator", "decimal", "encoding")]
    assert found == ["semicolon (found)", "comma (found)", "Windows-1252 (found)"]
    assert user.copied(page.first_rows) == [["âge", "taux"], ["31", "1.5"], ["45", "2.25"]]
    user.pick("Header row", "none")
    assert user.state.draft.get(("data", "header_row")) == 0
    assert user.state.data_profile.table.rows == 3


def test_an_ambiguous_date_is_settled_and_gives_an_age(user, tmp_path):
    frame = pd.DataFrame({"born": ["03/04/1980", "05/06/1990"], "applied": ["2020-04-02", "2020-06-05"]})
    user.open(written(frame, tmp_path / "dates.csv"))
    page = user.page("data")
    assert user.copied(page.columns)[1][1] == "to be settled"
    user.pick("Dates are", "day/month/year")
    user.click("Derive an age from this date of birth")
    assert [line[2] for line in user.copied(page.first_rows)] == ["age", "39", "30"]


def test_a_file_that_cannot_be_read_says_why(user, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4,5\n6,7\n8,9\n")
    user.open(tmp_path / "ragged.csv")
    page = user.page("data")
    assert "Line 3" in page.headline.text()
    assert page.format_bar.pickers["separator"].isVisible()


@pytest.mark.slow
def test_users_text_stays_text_in_labels_and_copied_tables(user, tmp_path):
    user.open_study(
        tmp_path, "audit", loans().replace({"sex": {"F": "<b>", "M": "=1+1"}}), attribute=[{"column": "sex"}]
    )
    assert '"<b>"' in user.page("summary").details.toPlainText()
    assert "&lt;b&gt;" in user.panels["attribute"].sizes.text()
    names = [line[0] for line in user.copied(user.page("disparities").table)[1:]]
    assert any("=1+1" in name for name in names)
    assert not any(name.startswith("=") for name in names)


def test_a_table_sorts_by_its_figures(user, tmp_path):
    user.open_study(tmp_path, "audit")
    table = user.page("disparities").table
    table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    sizes = [int(line[1].replace(",", "")) for line in user.copied(table)[1:]]
    assert sizes == sorted(pd.cut(loans().age, [0, 34, 55, 99]).value_counts(), reverse=True)


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("1,500", "en", 1500),
        ("1,500", "fr", 1.5),
        ("0,5", "en", 0.5),
        ("1 500,25", "fr", 1500.25),
        ("1 200,50", "en", 1200.5),
        ("1.200,50 €", "en", 1200.5),
        ("€900", "fr", 900),
        ("$7,500", "en", 7500),
        ("7 %", "en", 0.07),
        ("2,5\u00a0%", "fr", 0.025),
        ("1%0", "en", "1%0"),
        ("x", "en", "x"),
    ],
)
def test_a_typed_number_is_read_in_the_windows_language(text, language, number):
    assert read_number(text, Translator(language)) == number


@pytest.mark.slow
def test_the_window_of_young_loans_is_set_beside_the_outcome(user, tmp_path):
    frame = loans()
    frame["opened"] = (pd.Timestamp("2025-01-01") + pd.to_timedelta(frame.index % 730, "D")).astype(str)
    user.open_study(tmp_path, "decided", frame, run=False)
    user.pick("Loan date", "opened")
    user.type("Window (months)", "36")
    user.type("Outcomes as of", "2027-01-31")
    user.run()
    outcome = user.state.results.study.outcome
    assert (outcome.date, outcome.window_months, outcome.as_of) == ("opened", 36, "2027-01-31")
    assert "young.audit_alone" in [each.key for each in user.state.results.warnings]
    assert not user.state.stale
    assert user.state.draft.set(("outcome", "column"), None).get(("outcome",)) is None
