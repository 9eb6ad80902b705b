"""Saving, reopening, recovering, and next quarter."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu, QMessageBox, QSplitter

from fairdesk.cli import main
from fairdesk.engine.large_files import audit
from fairdesk.engine.study import save_study
from fairdesk.gui.controllers import runs
from fairdesk.gui.preferences import Preferences
from tests.engine.lender import loans, study_of, written

Answer = QMessageBox.StandardButton


def saved_project(user, folder):
    user.open_study(folder)
    page = user.page("report")
    user.pick("Chosen policy", "A cut-off for each group, for a gap of 10.0 points")
    user.qtbot.keyClicks(page.comment, "Agreed.")
    user.menu("save", folder / "work.fairdesk")
    return folder / "work.fairdesk"


@pytest.mark.slow
def test_a_project_reopens_with_its_pages_filled_without_the_data(user, tmp_path):
    project = saved_project(user, tmp_path)
    names = ("summary", "disparities", "causes", "roc")
    user.state.select(policy="group_cutoffs-0.1")
    sentences = [user.page(name).headline.text() for name in names]
    choices = user.copied(user.page("tradeoff").choices)
    user.menu("close")
    (tmp_path / "loans.csv").rename(tmp_path / "moved.csv")

    user.click(project.name)
    assert [user.page(name).headline.text() for name in names] == sentences
    assert user.copied(user.page("tradeoff").choices) == choices
    assert user.page("report").comment.toPlainText() == "Agreed."
    assert user.state.chosen == "group_cutoffs-0.1"
    assert user.state.error.setting == "data.file"
    user.menu("pdf", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    user.paths.append(tmp_path / "moved.csv")
    user.click("Other file…")
    assert user.state.error is None
    assert "Out of date" not in user.visible_text()
    assert not user.questions


@pytest.mark.slow
def test_the_slider_works_in_a_reopened_project(user, tmp_path):
    user.open_study(tmp_path, "scored")
    user.menu("save", tmp_path / "work.fairdesk")
    user.menu("close")
    user.click("work.fairdesk")
    page, slider = user.page("disparities"), user.field("Cut-off")
    slider.setSliderDown(True)
    slider.setSliderPosition(slider.maximum() // 4)
    user.wait()
    cutoff, frame = user.state.output.slider.stops[slider.sliderPosition()], loans()
    assert user.copied(page.table)[1][2].startswith(f"{(frame.bureau[frame.age < 35] >= cutoff).mean():.1%}")


@pytest.mark.slow
def test_a_changed_data_file_is_noticed(user, tmp_path):
    project = saved_project(user, tmp_path)
    written(loans(seed=2), tmp_path / "loans.csv")
    user.open(project)
    assert "the data file is not the one" in user.visible_text()


@pytest.mark.slow
def test_unsaved_work_is_asked_about(user, loan_file, tmp_path):
    user.open(loan_file)
    user.pick("Segment by", "home")
    user.answer = Answer.Cancel
    assert not user.window.close()
    user.answer = Answer.Save
    user.menu("close", tmp_path / "draft.fairdesk")
    user.open(tmp_path / "draft.fairdesk")
    assert user.field("Segment by").currentText() == "home"
    assert len(user.questions) == 2


@pytest.mark.slow
def test_the_settings_are_recovered_after_a_crash(user, loan_file):
    user.open(loan_file)
    user.pick("Segment by", "home")
    crashed = user.window
    user.start()
    user.click("Recover your work")
    assert user.field("Segment by").currentText() == "home"
    crashed.close()
    crashed.deleteLater()


def test_an_unexpected_error_is_shown_and_the_work_survives(user, tmp_path, monkeypatch):
    user.open_study(tmp_path, "audit")
    results = user.state.results
    monkeypatch.setattr(runs, "run", lambda *_: 1 / 0)
    user.run()
    assert isinstance(user.faults.pop(), ZeroDivisionError)
    assert user.state.results is results
    assert not user.state.running


def test_a_failed_export_says_so(user, tmp_path):
    user.open_study(tmp_path, "audit")
    user.menu("csv", tmp_path / "loans.csv" / "results")
    assert "results" in user.messages[-1]


def test_a_dropped_file_is_opened(user, loan_file):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(loan_file))])
    event = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    )
    user.window.dropEvent(event)
    user.qtbot.waitUntil(lambda: user.state is not None)
    user.wait()
    assert user.state.data_profile.table.rows == 3000


@pytest.mark.slow
def test_next_quarter_is_measured_beside_the_study_and_kept(user, tmp_path):
    project = saved_project(user, tmp_path)
    user.page("periods")
    user.paths.append(written(loans(1500, seed=5), tmp_path / "q2.csv"))
    user.click("Measure a new period…")
    user.menu("save")
    user.open(project)
    page = user.page("periods")
    assert [line[2] for line in user.copied(page.overview)[1:]] == [f"{(loans().part == 'test').sum()}", "1,500"]
    assert page.chart.isVisible()
    assert user.copied(page.drifts)[1][0] == "the score"


def test_run_asks_for_a_data_file_that_has_moved(user, tmp_path):
    user.open_study(tmp_path, "audit", run=False)
    user.paths.append((tmp_path / "loans.csv").rename(tmp_path / "moved.csv"))
    user.run()
    assert user.state.results.provenance.file == "moved.csv"


def test_a_project_audited_in_parts_opens_without_reading_its_data(user, tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    loans().to_parquet(data := tmp_path / "loans.parquet")
    save_study(study_of("audit", str(data)), study := tmp_path / "study.toml")
    assert main(["run", str(study), "--out", str(tmp_path / "out"), "--export", "csv"]) == 0
    user.open(tmp_path / "out" / "project.fairdesk")
    assert user.state.data_profile is None
    assert len(user.copied(user.page("disparities").table)) == 1 + 3
    assert "audited in parts" in user.visible_text(user.page("causes"))
    assert "may not fit in memory" in user.visible_text(user.page("data"))


@pytest.mark.slow
def test_a_project_saved_under_another_name_is_reopened_from_the_recent_menu(user, loan_file, tmp_path):
    user.open(loan_file)
    user.menu("save", tmp_path / "first.fairdesk")
    user.pick("Segment by", "home")
    user.menu("save_as", tmp_path / "second.fairdesk")
    user.menu("close")
    (recent,) = (each for each in user.window.findChildren(QMenu) if each.title() == "Open &recent")
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    user.wait()
    assert user.window.windowTitle().startswith("second.fairdesk")
    assert user.field("Segment by").currentText() == "home"
    assert not user.questions


def test_the_layout_is_stored_under_the_keys_that_users_already_have(user, tmp_path):
    user.open_study(tmp_path, "audit", run=False)
    for name in user.window.view.pages:
        user.page(name)
    for splitter in user.window.findChildren(QSplitter):
        splitter.splitterMoved.emit(0, 1)
    keys = "desk summary data columns DisparitiesPage CausesPage periods"
    assert [key for key in keys.split() if Preferences().layout(key).isEmpty()] == []
