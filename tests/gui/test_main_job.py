"""From a loan file to a chosen policy and its evidence."""

import subprocess
import sys

import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from fairdesk.cli import main
from fairdesk.engine.study import load_study
from tests.engine.lender import REPAIR, loans, written
from tests.gui.officer import LEFT, PATIENCE_MS

LONG = REPAIR | {"methods": ["cost_sweep"], "cost_sweep": {"costs": list(range(1, 2000))}}


def click_point(officer, chart, policy):
    at = chart.panels[0].getViewBox().mapViewToScene(QPointF(*chart.points[policy]))
    officer.qtbot.mouseClick(chart.canvas.viewport(), LEFT, pos=chart.canvas.mapFromScene(at))
    officer.wait()


def start_long_run(officer, folder):
    officer.open_study(folder, run=False, repair=LONG)
    officer.page("tradeoff")
    officer.click("▶  Run", wait=False)
    workspace = officer.workspace
    officer.qtbot.waitUntil(
        lambda: bool(workspace.results) and len(workspace.results.candidates) > 3, timeout=PATIENCE_MS
    )


def test_a_study_set_up_in_the_window_gives_the_command_lines_tables(officer, loan_file, tmp_path):
    officer.paths.append(loan_file)
    officer.click("Open a loan file…")
    assert "loans.csv has 3,000 rows and 12 columns" in officer.reads()
    assert officer.workspace.draft.labels == ["age", "sex"]
    officer.pick("Outcome", "status")
    officer.pick("Repaid is", "repaid")
    officer.type("Bands begin at", "35; 56")
    officer.pick("Reference", "56 and over")
    officer.pick("A default loses", "5")
    officer.pick("Close the gap by", "age")
    officer.type("Limits, points", "10; 4")
    officer.click("Blind tilt")
    officer.click("Search for an alternative model")
    officer.run()
    officer.menu("save_study", tmp_path / "mine.toml")
    officer.menu("csv", tmp_path / "window")

    study = load_study(tmp_path / "mine.toml")
    assert study.attribute[0].groups == {"under 35": "<35", "35 to 55": ">=35 <56", "56 and over": ">=56"}
    assert (study.attribute[0].reference, study.money.loss, study.repair.limits) == ("56 and over", 5, (0.1, 0.04))
    assert set(study.repair.methods) == {"cutoff", "flip", "group_cutoffs"}
    assert main(["run", str(tmp_path / "mine.toml"), "--out", str(tmp_path / "command"), "--export", "csv"]) == 0
    for name in ("groups", "disparities", "candidates", "choices", "proxies", "reconciliation"):
        assert (tmp_path / "window" / f"{name}.csv").read_bytes() == (tmp_path / "command" / f"{name}.csv").read_bytes()


def test_the_lenders_own_rates_are_shown_as_pandas_counts_them(officer, loan_file):
    officer.open(loan_file)
    officer.pick("Your decision", "granted")
    officer.pick("Approved is", "yes")
    officer.run()
    page = officer.page("disparities")
    officer.pick(page.bar.pickers["attribute"], "sex")
    shown = {line[0][0]: line[2].split()[0] for line in officer.copied(page.table)[1:]}
    assert shown == {sex: f"{(rows.granted == 'yes').mean():.1%}" for sex, rows in loans().groupby("sex")}
    assert "needs a column that says who repaid" in officer.page("tradeoff").headline.text()


@pytest.mark.parametrize("kind", ["trained", "scored", "decided", "audit"])
def test_every_page_and_topic_opens_with_a_sentence_in_both_languages(officer, tmp_path, kind):
    officer.open_study(tmp_path, kind, data={"segment": "home"})
    sentences = {}
    for language in ("en", "fr"):
        officer.menu(language)
        for name in officer.window.desk.pages:
            page = officer.page(name)
            for topic in page.topics(officer.workspace.results) if hasattr(page, "topics") else [None]:
                if topic:
                    page.open_topic(topic)
                sentences.setdefault((name, topic), set()).add(page.headline.text())
    assert all(len(both) == 2 and "" not in both for both in sentences.values())
    assert officer.window.width() == 1366
    assert officer.window.height() == 740


def test_a_point_and_its_line_are_selected_together_on_every_page(officer, tmp_path):
    officer.open_study(tmp_path)
    page = officer.page("tradeoff")
    click_point(officer, page.chart, "flip-0.03")
    assert page.choices.view.policies[page.choices.current()] == "flip-0.03"
    assert "flip-0.03" in page.headline.text()
    assert "of the refusals in" in officer.page("roc").prose.toPlainText()

    page = officer.page("tradeoff")
    line = page.choices.model().index(page.choices.view.policies.index("group_cutoffs-0.1"), 0)
    page.choices.scrollTo(line)
    officer.qtbot.mouseClick(page.choices.viewport(), LEFT, pos=page.choices.visualRect(line).center())
    assert officer.page("disparities").bar.pickers["policy"].currentText() == "Cut-off per group (group_cutoffs-0.1)"


def test_the_chosen_policy_and_the_comment_reach_the_report(officer, tmp_path):
    officer.open_study(tmp_path)
    click_point(officer, officer.page("tradeoff").chart, "flip-0.03")
    officer.click("Choose this policy")
    officer.qtbot.keyClicks(officer.page("report").comment, "Only as a benchmark.")
    officer.paths.append(tmp_path / "out")
    officer.click("Everything, to a folder…")
    first = " ".join(PdfReader(tmp_path / "out" / "report.pdf").pages[0].extract_text().split())
    assert "flip-0.03" in first
    assert "Only as a benchmark." in first
    assert QImage(str(tmp_path / "out" / "figures" / "tradeoff.png")).width() == 1800
    assert {"report.docx", "tables.xlsx", "candidates.csv"} <= {each.name for each in (tmp_path / "out").iterdir()}


def test_any_two_policies_can_be_compared(officer, tmp_path):
    officer.open_study(tmp_path)
    page = officer.page("tradeoff")
    page.tabs.setCurrentWidget(page.comparison)
    click_point(officer, page.chart, "full")
    officer.pick(page.comparison.against, "Flip by lot (flip-0.03)")
    full, flip = (officer.workspace.results.audit(name, "age").counts for name in ("full", "flip-0.03"))
    lines = page.comparison.table.view.lines
    assert len(lines) == 3
    for group, _, gained, _, lost, _ in lines:
        assert gained.figure - lost.figure == pytest.approx(full[group.text].approved - flip[group.text].approved)


def test_a_policy_is_saved_and_applied_to_a_file(officer, tmp_path):
    officer.open_study(tmp_path)
    new = written(loans(200, seed=1).drop(columns=["age", "sex", "status"]), tmp_path / "new.csv")
    officer.page("tradeoff")
    officer.paths += [tmp_path / "blind.fairpolicy", new, tmp_path / "first.csv"]
    officer.click("Save…")
    officer.click("Apply to a file…")
    officer.menu("apply", tmp_path / "blind.fairpolicy", new, tmp_path / "second.csv")
    decisions = pd.read_csv(tmp_path / "first.csv")
    assert len(decisions) == 200
    assert (decisions.approved == (decisions.score > 0.8)).all()
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()


def test_a_plot_is_copied_at_twice_its_size(officer, tmp_path):
    officer.open_study(tmp_path, "audit")
    frame = officer.page("summary").frame
    frame.actions()[0].trigger()
    assert QApplication.clipboard().image().width() == 2 * frame.chart.width()


def test_points_appear_during_a_run_and_cancel_keeps_them(officer, tmp_path):
    start_long_run(officer, tmp_path)
    drawn = set(officer.window.desk.pages["tradeoff"].chart.points)
    assert "cost_sweep-1" in drawn
    assert " of 1999" in officer.window.desk.status.text.text()
    officer.click("Cancel")
    results = officer.workspace.results
    assert drawn <= set(results.candidates)
    assert len(results.candidates) < 1999
    assert "stopped early" in officer.window.desk.banner.text()


def test_the_window_closes_in_the_middle_of_a_run(officer, tmp_path):
    start_long_run(officer, tmp_path)
    worker = officer.workspace.worker
    assert worker.busy
    assert officer.window.close()
    assert not worker.busy


def test_a_new_run_replaces_the_one_under_way(officer, tmp_path):
    start_long_run(officer, tmp_path)
    officer.click("Flip by lot", wait=False)
    officer.click("Cost sweep", wait=False)
    officer.run()
    assert set(officer.workspace.results.candidates) == {"full", "blind", "flip-0.1", "flip-0.03"}


def test_a_sample_runs_at_a_click(officer):
    officer.click("Sample: adult census")
    assert officer.workspace.results.complete
    assert "By sex" in officer.page("summary").headline.text()


def test_the_start_page_loads_neither_the_engines_libraries_nor_the_plots():
    code = "import sys, fairdesk.cli, fairdesk.gui.app; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "PySide6" in loaded
    assert not loaded & {"pandas", "lightgbm", "scipy", "pyqtgraph", "pydantic"}
