import io
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.monitoring.period_summary import period_sheets
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run_study
from fairdesk.export.csv_file import csv_bytes
from tests.engine.lender import STUDIES, loans, results_of, study_of, written

KEPT = Path(__file__).parents[1] / "files"
STALLED_SAVE = """
import dataclasses, sys, time
from fairdesk.engine.base import files
from fairdesk.engine.project.file import load_project, save_project

def stall(descriptor):
    print("saving", flush=True)
    time.sleep(60)

files.fsync = stall
save_project(dataclasses.replace(load_project(sys.argv[1]), comments={"decision": "Later"}), sys.argv[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", STUDIES)
def test_a_project_reopens_equal_without_its_data(kind, tmp_path):
    results = replace(results_of(kind), study=study_of(kind, tmp_path / "absent.csv"))
    project = Project(results.study, results, results.audited.name, {"decision": "=1+1 <b>é\n"})
    save_project(project, tmp_path / "p.fairdesk")
    reopened = load_project(tmp_path / "p.fairdesk")
    assert reopened == project
    assert result_sheets(reopened.results, ENGLISH) == result_sheets(results, ENGLISH)
    with ZipFile(tmp_path / "p.fairdesk") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    models = {model.text for each in results.candidates.values() for model in each.policy.rule.models}
    assert content.count(b"end of trees") == len(models)
    assert not any(f'"{each}"'.encode() in content for each in loans().id[::100])


def test_a_project_of_format_1_gives_the_tables_that_it_gave():
    project = load_project(KEPT / "loans.fairdesk")
    assert (project.chosen, project.comments) == ("blind_tilt-0.03", {"decision": "Adopté à l'unanimité."})
    sheets = {each.name: each for each in (*result_sheets(project.results, ENGLISH), *period_sheets(project, ENGLISH))}
    kept = list((KEPT / "tables").iterdir())
    assert kept
    for path in kept:
        # Sentences may be reworded, and columns added.
        expected = pd.read_csv(path).drop(columns=["note", "change", "step"], errors="ignore")
        found = pd.read_csv(io.BytesIO(csv_bytes(sheets[path.stem].columns, sheets[path.stem].lines)))
        pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-9)


def test_a_moved_folder_keeps_its_files(tmp_path):
    (old := tmp_path / "old" / "data").mkdir(parents=True)
    rows = loans(300)
    written(rows.drop(columns="sex"), old / "loans.csv")
    second = {"file": written(rows[["id", "sex"]], old / "people.csv")}
    study = study_of("audit", old / "loans.csv", demographics=second)
    save_project(Project(study, run_study(study)), old.parent / "p.fairdesk")
    new = old.parent.rename(tmp_path / "new")
    project = load_project(new / "p.fairdesk")
    assert project.study.data.file == project.results.study.data.file == new / "data" / "loans.csv"
    assert project.study.demographics.file == new / "data" / "people.csv"


def test_a_project_with_no_results_and_its_own_profile(tmp_path):
    study = study_of("audit", tmp_path / "loans.csv", profile=str(tmp_path / "ours.toml"))
    save_project(Project(study), tmp_path / "p.fairdesk")
    assert load_project(tmp_path / "p.fairdesk") == Project(study)
    with ZipFile(tmp_path / "p.fairdesk") as archive:
        assert tmp_path.name.encode() not in archive.read("project.json")


@pytest.mark.slow
def test_killing_the_process_during_a_save_leaves_the_earlier_project_whole(tmp_path):
    path = shutil.copy(KEPT / "loans.fairdesk", tmp_path / "p.fairdesk")
    with subprocess.Popen([sys.executable, "-c", STALLED_SAVE, path], stdout=subprocess.PIPE, text=True) as saving:
        reached = saving.stdout.readline()
        saving.kill()
    assert reached == "saving\n"
    assert path.read_bytes() == (KEPT / "loans.fairdesk").read_bytes()


def test_a_save_that_fails_says_so(tmp_path):
    with pytest.raises(FairDeskError, match="cannot be written"):
        save_project(Project(study_of("audit")), tmp_path / "absent" / "p.fairdesk")
