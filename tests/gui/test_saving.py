"""The window loses no work, and writes over nothing that it reads."""

import os
from dataclasses import replace
from pathlib import Path
from threading import Event

import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

from fairdesk.cli import main
from fairdesk.engine.base import CancelledError
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.study import save_study
from fairdesk.gui.controllers import runs
from tests.engine.lender import AGES, REPAIR, loans, study_of, written

Answer = QMessageBox.StandardButton
QUICK = {"attribute": [AGES], "repair": REPAIR | {"limits": [0.1], "methods": ["group_cutoffs"]}}
REMEDY = "group_cutoffs-0.1"


@pytest.fixture
def project(user, tmp_path):
    user.open_study(tmp_path, "scored", loans(900), **QUICK)
    user.menu("save", tmp_path / "work.fairdesk")
    return tmp_path / "work.fairdesk"


def monitor(project, *options):
    later = written(loans(300, seed=3), project.parent / "q2.csv")
    assert main(["monitor", str(project), str(later), *options]) != 2


@pytest.mark.slow
def test_save_keeps_the_periods_that_monitor_added_and_asks_where_it_cannot(user, project, tmp_path):
    monitor(project, "--label", "Q2")
    user.state.choose(REMEDY)
    user.menu("save")
    saved = load_project(project)
    assert (saved.chosen, [each.label for each in saved.periods]) == (REMEDY, ["Q2"])
    assert ([each.label for each in user.state.document.periods], user.questions) == (["Q2"], [])

    monitor(project, "--label", "Q3", "--policy", "existing")
    user.state.choose(None)
    theirs, user.answer = project.read_bytes(), Answer.Cancel
    user.menu("save")
    assert "changed by someone else" in user.questions.pop()
    assert user.state.document.modified
    user.answer = Answer.Save
    user.menu("save", tmp_path / "mine.fairdesk")
    assert (project.read_bytes(), load_project(tmp_path / "mine.fairdesk").chosen) == (theirs, None)


@pytest.mark.slow
def test_an_export_has_the_periods_that_monitor_added_and_asks_where_it_cannot(user, project, tmp_path):
    out = tmp_path / "out"
    monitor(project, "--label", "Q2", "--out", str(out), "--export", "csv")
    user.menu("csv", out)
    assert list(pd.read_csv(out / "periods.csv").period) == ["Study", "Q2"]
    assert (user.questions, user.state.document.modified) == ([], False)
    user.state.choose(REMEDY)
    user.menu("save")
    saved = load_project(project)
    assert (saved.chosen, [each.label for each in saved.periods]) == (REMEDY, ["Q2"])

    save_project(replace(saved, comments={"decision": "Theirs."}), project)
    user.answer = Answer.No
    user.menu("xlsx", tmp_path / "tables.xlsx")
    assert "changed by someone else" in user.questions.pop()
    assert not (tmp_path / "tables.xlsx").exists()


@pytest.mark.slow
def test_another_project_s_periods_are_not_saved_over_unasked(user, project, tmp_path):
    monitor(project, "--label", "Q2")
    user.menu("save_as", project)
    assert not user.questions
    user.open(tmp_path / "study.toml")
    for user.answer, periods in ((Answer.No, 1), (Answer.Yes, 0)):
        user.menu("save", project)
        assert "holds later periods" in user.questions.pop()
        assert len(load_project(project).periods) == periods


@pytest.mark.slow
@pytest.mark.parametrize("cancelled", [False, True])
def test_partial_results_do_not_cost_the_chosen_policy(user, project, monkeypatch, cancelled):
    def stalling(study, table, progress, store, runner, publish, earlier):
        def publish_and_stall(builder):
            publish(builder)
            while not Event().wait(0.01):
                progress.check()

        with pytest.raises(CancelledError):
            run(study, table, progress, store, runner, publish_and_stall, earlier)
        raise CancelledError

    run = runs.run
    monkeypatch.setattr(runs, "run", stalling)
    user.page("report")
    user.state.choose(REMEDY)
    user.click("▶  Run", wait=False)
    user.qtbot.waitUntil(lambda: not user.state.results.complete, timeout=60_000)
    if cancelled:
        user.menu("cancel")
    assert REMEDY not in user.state.results.candidates
    user.answer = Answer.Save
    user.menu("close")
    saved = load_project(project)
    assert (saved.chosen, saved.results.complete) == (REMEDY, True)


def test_nothing_is_saved_over_a_file_that_is_read(user, tmp_path):
    (tmp_path / "out").mkdir()
    people = written(loans(900)[["id", "age"]], tmp_path / "out" / "groups.csv")
    second = {"file": str(people), "id": "id"}
    user.open_study(tmp_path, "scored", loans(900).drop(columns="age"), demographics=second, **QUICK)
    data, new, exports = tmp_path / "loans.csv", written(loans(50, seed=4), tmp_path / "new.csv"), user.window.exports
    before = {path: path.read_bytes() for path in (data, people, new, tmp_path / "study.toml")}
    chart = user.page("summary").plot.chart
    attempts = [
        (lambda: exports.export("csv"), [people.parent]),
        (lambda: exports.export("xlsx"), [people]),
        (lambda: exports.apply_candidate(REMEDY), [new, data]),
        (lambda: exports.apply_candidate(REMEDY), [new, people]),
        (lambda: exports.save_policy(REMEDY), [data]),
        (lambda: exports.save_policy(REMEDY), [new]),
        (lambda: exports.save_plot(chart), [data]),
        (user.window.projects.save_study, [data]),
        (user.window.projects.save, [data]),
        (user.window.projects.save, [tmp_path / "study.toml"]),
    ]
    for attempt, paths in attempts:
        user.paths += paths
        attempt()
        user.wait()
        assert "would be lost" in user.messages.pop()
    assert {path: path.read_bytes() for path in before} == before
    user.menu("save_study", tmp_path / "study.toml")
    assert not user.messages


@pytest.mark.slow
def test_another_study_s_folder_is_asked_about_and_one_s_own_is_not(user, project, tmp_path):
    out = tmp_path / "out"
    user.menu("csv", out)
    user.state.set(("title",), "Renamed")
    user.menu("csv", out)
    assert (user.questions, user.messages) == ([], [])

    save_study(study_of("audit", str(tmp_path / "loans.csv")), tmp_path / "other.toml")
    user.open(tmp_path / "other.toml")
    user.run()
    for user.answer, kept in ((Answer.No, True), (Answer.Yes, False)):
        user.menu("csv", out)
        assert "another study" in user.questions.pop()
        assert (out / "policies" / f"{REMEDY}.fairpolicy").exists() == kept


def test_a_rewritten_part_of_a_parquet_folder_is_read_again(user, tmp_path):
    (part := tmp_path / "book" / "year=1" / "a.parquet").parent.mkdir(parents=True)
    loans(400).to_parquet(part)
    save_study(study_of("audit", str(tmp_path / "book")), tmp_path / "study.toml")
    user.open(tmp_path / "study.toml")
    earlier = part.stat()
    loans(700).to_parquet(part)
    os.utime(part, ns=(earlier.st_atime_ns, earlier.st_mtime_ns))
    user.run()
    assert sum(each.applicants for each in user.state.results.audit("existing", "sex").counts.values()) == 700


def test_an_export_asks_before_it_replaces_an_edited_file(user, project, tmp_path):
    user.menu("csv", out := tmp_path / "out")
    (out / "groups.csv").write_text("Mine")
    for user.answer, kept in ((Answer.No, True), (Answer.Yes, False)):
        user.menu("csv", out)
        assert '"groups.csv". Replace them' in user.questions.pop()
        assert ((out / "groups.csv").read_text("utf-8") == "Mine") == kept


def test_a_project_that_holds_names_says_so_when_it_is_opened(user):
    user.open(Path(__file__).parents[1] / "engine/files/format-2-names.fairdesk")
    assert "could identify applicants" in user.messages[0]
