"""From a loan file to a chosen policy and its evidence."""

import subprocess
import sys

import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMessageBox

from fairdesk.cli import main
from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.study import load_study
from tests.engine.lender import REPAIR, loans, written
from tests.gui.driver import LEFT, TIMEOUT_MS

LONG = REPAIR | {"methods": ["cost_sweep"], "cost_sweep": {"costs": list(range(1, 2000))}}


def click_point(user, chart, policy):
    at = chart.panels[0].getViewBox().mapViewToScene(QPointF(*chart.points[policy]))
    user.qtbot.mouseClick(chart.canvas.viewport(), LEFT, pos=chart.canvas.mapFromScene(at))
    user.wait()


def start_long_run(user, folder):
    user.open_study(folder, run=False, repair=LONG)
    user.page("tradeoff")
    user.click("▶  Run", wait=False)
    state = user.state
    user.qtbot.waitUntil(lambda: bool(state.results) and len(state.results.candidates) > 3, timeout=TIMEOUT_MS)


@pytest.mark.slow
def test_a_study_set_up_in_the_window_gives_the_command_lines_tables(user, loan_file, tmp_path):
    user.paths.append(loan_file)
    user.click("Open a loan file…")
    assert "loans.csv has 3,000 rows and 12 columns" in user.visible_text()
    assert user.state.draft.labels == ["age", "sex"]
    assert user.state.draft.get(("outcome",)) == {"column": "status", "good": ["repaid"]}
    user.pick("Your decision", "(none)")
    user.type("Bands begin at", "35; 56")
    user.pick("Reference", "56 and over")
    user.type("A repaid loan earns", "1")
    user.type("A default loses", "5")
    user.pick("Close the gap by", "age")
    user.type("Limits, points", "10; 4")
    user.click("Blind tilt")
    user.click("Search for an alternative model")
    user.run()
    user.menu("save_study", tmp_path / "mine.toml")
    user.menu("csv", tmp_path / "window")

    study = load_study(tmp_path / "mine.toml")
    assert study.attribute[0].groups == {"under 35": "<35", "35 to 55": ">=35 <56", "56 and over": ">=56"}
    assert (study.attribute[0].reference, study.money.loss, study.repair.limits) == ("56 and over", 5, (0.1, 0.04))
    assert set(study.repair.methods) == {
        "drop_input",
        "cutoff",
        "scorecard_search",
        "scorecard",
        "flip",
        "group_cutoffs",
    }
    assert main(["run", str(tmp_path / "mine.toml"), "--out", str(tmp_path / "command"), "--export", "csv"]) == 0
    for name in ("groups", "disparities", "candidates", "choices", "proxies", "reconciliation"):
        assert (tmp_path / "window" / f"{name}.csv").read_bytes() == (tmp_path / "command" / f"{name}.csv").read_bytes()


def test_the_lenders_own_rates_are_shown_as_pandas_counts_them(user, loan_file):
    user.open(loan_file)
    user.pick("Outcome", "(none)")
    user.run()
    page = user.page("disparities")
    user.pick(page.bar.pickers["attribute"], "sex")
    shown = {line[0][0]: line[2].split()[0] for line in user.copied(page.table)[1:]}
    assert shown == {sex: f"{(rows.granted == 'yes').mean():.1%}" for sex, rows in loans().groupby("sex")}
    assert "needs a column that says who repaid" in user.visible_text(user.page("options"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["trained", "scored", "decided", "audit"])
def test_every_page_and_topic_opens_with_a_sentence_in_both_languages(user, tmp_path, kind):
    user.open_study(tmp_path, kind, data={"segment": "home"})
    sentences = {}
    for language in ("en", "fr"):
        user.menu(language)
        for name in user.window.view.pages:
            page = user.page(name)
            for topic in page.topics(user.state.results) if hasattr(page, "topics") else [None]:
                if topic:
                    page.open_topic(topic)
                sentences.setdefault((name, topic), set()).add(page.headline.text() or page.subline.text())
    assert all(len(both) == 2 and "" not in both for both in sentences.values())
    assert user.window.width() == 1366
    assert user.window.height() == 740


@pytest.mark.slow
def test_a_point_and_its_line_are_selected_together_on_every_page(user, tmp_path):
    user.open_study(tmp_path)
    page = user.page("tradeoff")
    user.pick(page.limit_picker, "3.0 points")
    click_point(user, page.chart, "flip-0.03")
    assert page.choices.view.policies[page.choices.current()] == "flip-0.03"
    assert "Some decisions overturned at random, for a gap of 3.0 points" in page.headline.text()
    assert "of the denials in" in user.page("roc").details.toPlainText()

    page = user.page("tradeoff")
    user.pick(page.limit_picker, "10.0 points")
    line = page.choices.model().index(page.choices.view.policies.index("group_cutoffs-0.1"), 0)
    page.choices.scrollTo(line)
    user.qtbot.mouseClick(page.choices.viewport(), LEFT, pos=page.choices.visualRect(line).center())
    assert (
        user.page("disparities").bar.pickers["policy"].currentText()
        == "A cut-off for each group, for a gap of 10.0 points"
    )


@pytest.mark.slow
def test_the_chosen_policy_and_the_comment_reach_the_report(user, tmp_path):
    user.open_study(tmp_path)
    click_point(user, user.page("tradeoff").chart, "flip-0.03")
    user.click("Choose this policy")
    user.qtbot.keyClicks(user.page("report").comment, "Only as a benchmark.")
    user.paths.append(tmp_path / "out")
    user.more("Everything, to a folder…")
    first, second = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "out" / "brief.pdf").pages)
    assert "The proposal: Some decisions overturned at random, for a gap of 3.0 points" in first
    assert "Only as a benchmark." in second
    assert QImage(str(tmp_path / "out" / "figures" / "tradeoff.png")).width() == 1800
    assert {"report.docx", "tables.xlsx", "candidates.csv"} <= {each.name for each in (tmp_path / "out").iterdir()}


@pytest.mark.slow
def test_the_brief_of_a_policy_on_show_offers_to_choose_it(user, tmp_path):
    user.open_study(tmp_path)
    click_point(user, user.page("tradeoff").chart, "flip-0.03")
    user.answer = QMessageBox.StandardButton.Yes
    user.paths.append(tmp_path / "brief.pdf")
    user.click("Save the brief…")
    assert user.state.chosen == "flip-0.03"
    assert "overturned" in PdfReader(tmp_path / "brief.pdf").pages[0].extract_text()


@pytest.mark.slow
def test_any_two_policies_can_be_compared(user, tmp_path):
    user.open_study(tmp_path)
    page = user.page("tradeoff")
    page.tabs.setCurrentWidget(page.comparison)
    click_point(user, page.chart, "full")
    user.pick(page.comparison.against, "Some decisions overturned at random, for a gap of 3.0 points")
    full, flip = (user.state.results.audit(name, "age").counts for name in ("full", "flip-0.03"))
    lines = page.comparison.table.view.lines
    assert len(lines) == 3
    for group, _, gained, _, lost, _ in lines:
        assert gained.figure - lost.figure == pytest.approx(full[group.text].approved - flip[group.text].approved)


@pytest.mark.slow
def test_a_policy_is_saved_and_applied_to_a_file(user, tmp_path):
    user.open_study(tmp_path)
    new = written(loans(200, seed=1).drop(columns=["age", "sex", "status"]), tmp_path / "new.csv")
    user.page("tradeoff")
    user.paths += [tmp_path / "blind.fairpolicy", new, tmp_path / "first.csv"]
    user.more("Save the policy…")
    user.more("Apply to a file…")
    user.menu("apply", tmp_path / "blind.fairpolicy", new, tmp_path / "second.csv")
    decisions = pd.read_csv(tmp_path / "first.csv")
    assert len(decisions) == 200
    assert (decisions.approved == (decisions.score > 0.8)).all()
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()


def test_a_plot_is_copied_at_twice_its_size(user, tmp_path):
    user.open_study(tmp_path, "audit")
    plot = user.page("summary").plot
    plot.actions()[0].trigger()
    assert QApplication.clipboard().image().width() == 2 * plot.chart.width()


@pytest.mark.slow
def test_points_appear_during_a_run_and_cancel_keeps_them(user, tmp_path):
    start_long_run(user, tmp_path)
    drawn = set(user.window.view.pages["tradeoff"].chart.points)
    assert any(name.startswith("cost_sweep-") for name in drawn)
    assert " of 1999" in user.window.view.status.text.text()
    user.click("Cancel")
    results = user.state.results
    assert drawn <= set(results.candidates)
    assert len(results.candidates) < 1999
    assert "stopped early" in user.window.view.banner.text()


@pytest.mark.slow
def test_the_window_closes_in_the_middle_of_a_run(user, tmp_path):
    start_long_run(user, tmp_path)
    worker = user.window.runs.worker
    assert worker.busy
    assert user.window.close()
    assert not worker.busy


@pytest.mark.slow
def test_a_new_run_replaces_the_one_under_way(user, tmp_path):
    start_long_run(user, tmp_path)
    user.click("Overturn at random", wait=False)
    user.click("Cost sweep", wait=False)
    user.run()
    assert set(user.state.results.candidates) == {"full", "blind", "flip-0.1", "flip-0.03"}


@pytest.mark.slow
def test_a_sample_runs_at_a_click(user):
    user.click("Sample: adult census")
    assert user.state.results.complete
    assert user.page("summary").headline.text().startswith("Women are approved")
    assert {each.attribute for each in findings_of(user.state.results) if each.is_material} >= {"age", "sex"}


@pytest.mark.slow
def test_the_start_page_loads_neither_the_engines_libraries_nor_the_plots():
    code = "import sys, fairdesk.cli, fairdesk.gui.app; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "PySide6" in loaded
    assert not loaded & {"pandas", "lightgbm", "scipy", "pyqtgraph", "pydantic"}
