"""Writes the files of format 1 that every later version must open: python -m tests.engine.files.make

Once a format is released its files stay as they are. A new format gets new files beside them.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from fairdesk.engine.apply.decisions import saved_policy
from fairdesk.engine.display.csv_file import csv_bytes
from fairdesk.engine.i18n import ENGLISH
from fairdesk.engine.monitor import measure_period, period_sheets
from fairdesk.engine.policy.file import policy_bytes
from fairdesk.engine.project import Project, save_project
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run_study
from tests.engine.lender import REPAIR, loans, study_of, written

HERE = Path(__file__).resolve().parent
METHODS = ["flip", "group_cutoffs", "blind_tilt"]
TABLES = ("groups", "candidates", "choices", "proxies", "reconciliation", "periods", "period_disparities", "stability")


def main():
    def study_in(folder):
        return study_of("trained", folder / "loans.csv", repair=REPAIR | {"methods": METHODS, "limits": [0.03]})

    with tempfile.TemporaryDirectory() as name:
        written(loans(1500), Path(name) / "loans.csv")
        results = replace(run_study(study_in(Path(name))), study=study_in(HERE))
        project = Project(results.study, results, "blind_tilt-0.03", {"decision": "Adopté à l'unanimité."})
        project = project.with_period(measure_period(project, written(loans(800, 1), Path(name) / "q2.csv"), "Q2"))
    save_project(project, HERE / "loans.fairdesk")
    (HERE / "tables").mkdir(exist_ok=True)
    for sheet in (*result_sheets(results, ENGLISH), *period_sheets(project, ENGLISH)):
        if sheet.name in TABLES:
            (HERE / "tables" / f"{sheet.name}.csv").write_bytes(csv_bytes(sheet.columns, sheet.lines))
    for method in METHODS:
        saved = saved_policy(results, f"{method}-0.03")
        (HERE / f"{method}.fairpolicy").write_bytes(policy_bytes(saved))
        written(saved.decide(loans(200, 9)), HERE / f"{method}.csv")


if __name__ == "__main__":
    main()
