"""Saving, reopening, recovering, and next quarter."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from fairdesk.cli import main
from fairdesk.engine.chunked import audit
from fairdesk.engine.study import save_study
from fairdesk.gui import jobs
from tests.engine.lender import loans, study_of, written

Answer = QMessageBox.StandardButton


def saved_project(officer, folder):
    officer.open_study(folder)
    page = officer.page("report")
    officer.pick("Chosen policy", "Cut-off per group (group_cutoffs-0.1)")
    officer.qtbot.keyClicks(page.comment, "Agreed.")
    officer.menu("save", folder / "work.fairdesk")
    return folder / "work.fairdesk"


def test_a_project_reopens_with_its_pages_filled_without_the_data(officer, tmp_path):
    project = saved_project(officer, tmp_path)
    names = ("summary", "disparities", "causes", "roc")
    officer.workspace.select(policy="group_cutoffs-0.1")
    sentences = [officer.page(name).headline.text() for name in names]
    choices = officer.copied(officer.page("tradeoff").choices)
    officer.menu("close")
    (tmp_path / "loans.csv").rename(tmp_path / "moved.csv")

    officer.click(project.name)
    assert [officer.page(name).headline.text() for name in names] == sentences
    assert officer.copied(officer.page("tradeoff").choices) == choices
    assert officer.page("report").comment.toPlainText() == "Agreed."
    assert officer.workspace.chosen == "group_cutoffs-0.1"
    assert officer.workspace.error.setting == "data.file"
    officer.menu("pdf", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    officer.paths.append(tmp_path / "moved.csv")
    officer.click("Other file…")
    assert officer.workspace.error is None
    assert "Out of date" not in officer.reads()
    assert not officer.asked


def test_a_changed_data_file_is_noticed(officer, tmp_path):
    project = saved_project(officer, tmp_path)
    written(loans(seed=2), tmp_path / "loans.csv")
    officer.open(project)
    assert "the data file is not the one" in officer.reads()


def test_unsaved_work_is_asked_about(officer, loan_file, tmp_path):
    officer.open(loan_file)
    officer.pick("Segment by", "home")
    officer.answer = Answer.Cancel
    assert not officer.window.close()
    officer.answer = Answer.Save
    officer.menu("close", tmp_path / "draft.fairdesk")
    officer.open(tmp_path / "draft.fairdesk")
    assert officer.field("Segment by").currentText() == "home"
    assert len(officer.asked) == 2


def test_the_settings_are_recovered_after_a_crash(officer, loan_file):
    officer.open(loan_file)
    officer.pick("Outcome", "status")
    crashed = officer.window
    officer.start()
    officer.click("Recover your work")
    assert officer.field("Outcome").currentText() == "status"
    crashed.close()


def test_an_unexpected_error_is_shown_and_the_work_survives(officer, tmp_path, monkeypatch):
    officer.open_study(tmp_path, "audit")
    results = officer.workspace.results
    monkeypatch.setattr(jobs, "run", lambda *_: 1 / 0)
    officer.run()
    assert isinstance(officer.faults.pop(), ZeroDivisionError)
    assert officer.workspace.results is results
    assert not officer.workspace.running


def test_a_failed_export_says_so(officer, tmp_path):
    officer.open_study(tmp_path, "audit")
    officer.menu("csv", tmp_path / "loans.csv" / "results")
    assert "results" in officer.told[-1]


def test_a_dropped_file_is_opened(officer, loan_file):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(loan_file))])
    event = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    )
    officer.window.dropEvent(event)
    officer.qtbot.waitUntil(lambda: officer.workspace is not None)
    officer.wait()
    assert officer.workspace.data_profile.table.rows == 3000


def test_next_quarter_is_measured_beside_the_study_and_kept(officer, tmp_path):
    project = saved_project(officer, tmp_path)
    officer.page("periods")
    officer.paths.append(written(loans(1500, seed=5), tmp_path / "q2.csv"))
    officer.click("Measure a new period…")
    officer.menu("save")
    officer.open(project)
    page = officer.page("periods")
    assert [line[2] for line in officer.copied(page.overview)[1:]] == [f"{(loans().part == 'test').sum()}", "1,500"]
    assert page.chart.isVisible()
    assert officer.copied(page.drifts)[1][0] == "the score"


def test_run_asks_for_a_data_file_that_has_moved(officer, tmp_path):
    officer.open_study(tmp_path, "audit", run=False)
    officer.paths.append((tmp_path / "loans.csv").rename(tmp_path / "moved.csv"))
    officer.run()
    assert officer.workspace.results.provenance.file == "moved.csv"


def test_a_project_audited_in_parts_opens_without_reading_its_data(officer, tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    loans().to_parquet(data := tmp_path / "loans.parquet")
    save_study(study_of("audit", str(data)), study := tmp_path / "study.toml")
    assert main(["run", str(study), "--out", str(tmp_path / "out"), "--export", "csv"]) == 0
    officer.open(tmp_path / "out" / "project.fairdesk")
    assert officer.workspace.data_profile is None
    assert len(officer.copied(officer.page("disparities").table)) == 1 + 3
    assert "audited in parts" in officer.reads(officer.page("causes"))
    assert "may not fit in memory" in officer.reads(officer.page("data"))
