"""Changing the settings: what follows at once, what goes out of date, and what is refused."""

from threading import Event

import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt

from fairdesk.engine.i18n import Translator
from fairdesk.engine.models import store
from fairdesk.gui import jobs
from fairdesk.gui.form import read_number
from fairdesk.gui.panels.group_editor import GroupEditor
from tests.engine.lender import loans, written
from tests.gui.officer import LEFT


def complaint_under(officer, panel, *key):
    row = next(row for row in officer.panels[panel].rows if row.key() == key)
    assert row.complaint.isVisible()
    return row.complaint.text()


def drag(officer, view, panel, start, end):
    points = [view.mapFromScene(panel.getViewBox().mapViewToScene(QPointF(*each))) for each in (start, end)]
    officer.qtbot.mouseMove(view.viewport(), points[0])
    officer.qtbot.wait(30)
    officer.qtbot.mousePress(view.viewport(), LEFT, pos=points[0])
    for point in ((points[0] + points[1]) / 2, points[1]):
        officer.qtbot.wait(30)
        officer.qtbot.mouseMove(view.viewport(), point)
    officer.qtbot.mouseRelease(view.viewport(), LEFT, pos=points[1])
    officer.wait()


def test_the_figures_follow_the_slider_and_the_study_takes_its_cutoff(officer, tmp_path):
    officer.open_study(tmp_path, "scored")
    page, slider = officer.page("disparities"), officer.field("Cut-off")
    slider.setSliderDown(True)
    slider.setSliderPosition(slider.maximum() // 4)
    officer.wait()
    cutoff, frame = officer.workspace.slider.stops[slider.sliderPosition()], loans()
    expected = f"{(frame.bureau[frame.age < 35] >= cutoff).mean():.1%}"
    assert cutoff < 600
    assert officer.copied(page.table)[1][2].startswith(expected)
    assert officer.workspace.draft.get(("existing", "cutoff")) == 620

    slider.setSliderDown(False)
    officer.wait()
    assert officer.workspace.results.study.existing.cutoff == cutoff
    assert officer.copied(page.table)[1][2].startswith(expected)
    assert not officer.window.desk.banner.isVisible()


def test_a_cancelled_move_of_the_slider_leaves_the_last_whole_results(officer, tmp_path, monkeypatch):
    officer.open_study(tmp_path)
    results, slider, going_on, run = officer.workspace.results, officer.field("Cut-off"), Event(), jobs.run
    monkeypatch.setattr(jobs, "run", lambda *arguments: going_on.wait(60) and run(*arguments))
    place = slider.maximum() // 4
    assert slider.value() != place
    slider.setSliderDown(True)
    slider.setSliderPosition(place)
    slider.setSliderDown(False)
    officer.qtbot.waitUntil(lambda: officer.workspace.running)
    assert slider.value() == place

    officer.workspace.worker.cancel()
    going_on.set()
    officer.wait()
    assert officer.workspace.results is results
    assert slider.isVisible()


def test_money_limits_and_criterion_train_no_model_again(officer, tmp_path, monkeypatch):
    officer.open_study(tmp_path)
    before = officer.workspace.results.base.total.approved
    monkeypatch.setattr(store.ThreadRunner, "submit", lambda *_: pytest.fail("a model was trained"))
    officer.type("A default loses", "9")
    officer.pick("Criterion", "equalized odds")
    officer.type("Limits, points", "7,5")
    officer.run()
    assert officer.workspace.results.base.total.approved < before
    assert "flip-0.075" in officer.workspace.results.candidates


def test_a_limit_is_dragged_on_the_plot(officer, tmp_path):
    officer.open_study(tmp_path)
    chart = officer.page("tradeoff").chart
    low = chart.panels[0].viewRange()[1][0] + 0.002
    drag(officer, chart.canvas, chart.panels[0], (10, low), (15, low))
    assert officer.workspace.results.study.repair.limits == pytest.approx((0.15, 0.03), abs=0.002)


def test_a_band_is_dragged_on_the_histogram_and_keeps_the_reference(officer, tmp_path):
    officer.open_study(tmp_path, run=False)
    histogram = officer.panels["attribute"].histogram
    drag(officer, histogram, histogram.centralWidget, (35, 5), (30, 5))
    attribute = officer.workspace.draft.attributes[0]
    assert attribute["groups"] == {"under 30": "<30", "30 to 55": ">=30 <56", "56 and over": ">=56"}
    assert attribute["reference"] == "56 and over"
    assert f"under&nbsp;30&nbsp;({(loans().age < 30).sum()})" in officer.reads()


def test_values_are_merged_into_named_groups(officer, loan_file):
    officer.open(loan_file)
    panel = officer.panels["attribute"]
    panel.menu.aboutToShow.emit()
    next(action for action in panel.menu.actions() if action.text() == "home").trigger()
    officer.pick("Reference", "own")
    officer.click("Names…")
    editor = officer.window.findChild(GroupEditor)
    for value, group in {"own": "owners", "owner": "owners", "family": "unknown"}.items():
        editor.owners[value].setCurrentText(group)
    officer.qtbot.keyClick(editor, Qt.Key.Key_Return)
    groups = {"owners": ["own", "owner"], "rent": ["rent"]}
    assert panel.attribute == {"column": "home", "groups": groups, "unknown": ["family"], "reference": "owners"}


def test_results_go_out_of_date_with_the_settings_and_are_not_exported(officer, tmp_path):
    officer.open_study(tmp_path, "audit")
    officer.pick("Segment by", "home")
    assert "Out of date" in officer.reads()
    officer.menu("pdf")
    assert "Run the study again" in officer.told[-1]
    officer.pick("Segment by", "(none)")
    assert "Out of date" not in officer.reads()


def test_a_mistake_is_told_beside_its_setting_and_the_results_stay(officer, tmp_path):
    officer.open_study(tmp_path)
    results = officer.workspace.results
    officer.type("Limits, points", "ten")
    officer.click("▶  Run")
    assert "ten" in complaint_under(officer, "repair", "repair", "limits")
    officer.type("Limits, points", "10")
    officer.type("Bands begin at", "35; 200")
    officer.click("▶  Run")
    assert "200 and over" in complaint_under(officer, "attribute", "attribute", 0, "groups")
    assert officer.workspace.results is results


def test_an_outcome_with_one_class_is_told_beside_the_outcome(officer, tmp_path):
    officer.open_study(tmp_path, frame=loans().assign(status="repaid"), run=False)
    officer.click("▶  Run")
    assert "status" in officer.reads(officer.panels["decision"])
    assert officer.workspace.error.setting.startswith("outcome")


def test_a_filter_keeps_the_ticked_values(officer, tmp_path):
    officer.open_study(tmp_path, "audit", run=False)
    officer.click("Rows and demographics")
    officer.pick("Filter rows by", "home")
    officer.pick("home", "rent")
    officer.run()
    assert officer.workspace.results.audited.total.applicants == (loans().home != "rent").sum()


def test_the_preview_shows_what_was_found_and_records_a_change(officer, tmp_path):
    path = tmp_path / "prêts.csv"
    path.write_bytes("âge;taux\n31;1,5\n45;2,25\n".encode("cp1252"))
    officer.open(path)
    page = officer.page("data")
    found = [page.layout_bar.pickers[key].currentText() for key in ("separator", "decimal", "encoding")]
    assert found == ["semicolon (found)", "comma (found)", "Windows-1252 (found)"]
    assert officer.copied(page.first_rows) == [["âge", "taux"], ["31", "1.5"], ["45", "2.25"]]
    officer.pick("Header row", "none")
    assert officer.workspace.draft.get(("data", "header_row")) == 0
    assert officer.workspace.data_profile.table.rows == 3


def test_an_ambiguous_date_is_settled_and_gives_an_age(officer, tmp_path):
    frame = pd.DataFrame({"born": ["03/04/1980", "05/06/1990"], "applied": ["2020-04-02", "2020-06-05"]})
    officer.open(written(frame, tmp_path / "dates.csv"))
    page = officer.page("data")
    assert officer.copied(page.columns)[1][1] == "to be settled"
    officer.pick("Dates are", "day/month/year")
    officer.click("Derive an age from this date of birth")
    assert [line[2] for line in officer.copied(page.first_rows)] == ["age", "39", "30"]


def test_a_file_that_cannot_be_read_says_why(officer, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3,4,5\n6,7\n8,9\n")
    officer.open(tmp_path / "ragged.csv")
    page = officer.page("data")
    assert "Line 3" in page.headline.text()
    assert page.layout_bar.pickers["separator"].isVisible()


def test_users_text_stays_text_in_labels_and_copied_tables(officer, tmp_path):
    officer.open_study(
        tmp_path, "audit", loans().replace({"sex": {"F": "<b>", "M": "=1+1"}}), attribute=[{"column": "sex"}]
    )
    assert '"<b>"' in officer.page("summary").prose.toPlainText()
    assert "&lt;b&gt;" in officer.panels["attribute"].sizes.text()
    names = [line[0] for line in officer.copied(officer.page("disparities").table)[1:]]
    assert any("=1+1" in name for name in names)
    assert not any(name.startswith("=") for name in names)


def test_a_table_sorts_by_its_figures(officer, tmp_path):
    officer.open_study(tmp_path, "audit")
    table = officer.page("disparities").table
    table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    sizes = [int(line[1].replace(",", "")) for line in officer.copied(table)[1:]]
    assert sizes == sorted(pd.cut(loans().age, [0, 34, 55, 99]).value_counts(), reverse=True)


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("1,500", "en", 1500),
        ("1,500", "fr", 1.5),
        ("0,5", "en", 0.5),
        ("1 500,25", "fr", 1500.25),
        ("7 %", "en", 7),
        ("x", "en", "x"),
    ],
)
def test_a_typed_number_is_read_in_the_windows_language(text, language, number):
    assert read_number(text, Translator(language)) == number
