"""Writes projects with their tables, and policies with their decisions, in the newest formats:

    python -m tests.engine.files.make

Run it when a format is added. It never replaces a file: once a format is released, its files stay as they are.
"""

import json
import tempfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from fairdesk.engine.audit.hmda_study import standard_study
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.monitoring.period_summary import period_sheets
from fairdesk.engine.policies.file import policy_bytes
from fairdesk.engine.project.file import ProjectFile
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from fairdesk.export.csv_file import csv_bytes
from tests.engine.lender import REPAIR, loans, study_of, written
from tests.engine.registers import overcharging, register
from tests.engine.residents import RACE, lend, loan_file, residents
from tests.engine.studies import DECIDED

HERE = Path(__file__).resolve().parent


def study_in(folder):
    repair = REPAIR | {"methods": ["flip", "group_cutoffs", "blind_tilt"], "limits": [0.03]}
    return study_of("trained", folder / "loans.csv", repair=repair)


def scorecard_study(folder):
    also = [{"attribute": "sex", "criterion": "demographic_parity", "limit": 0.1}]
    repair = REPAIR | {"methods": ["scorecard"], "limits": [0.05], "also": also, "allow_training": True}
    return study_of("trained", folder / "loans.csv", repair=repair, reasons={"debt": "Too much debt"})


def advice_study(folder):
    """The refused have no outcome, so its policies have a reach, and one is a corrected score."""
    return study_of("decided", folder / "booked.csv", repair={"attribute": "age", "methods": ["drop_input", "cutoff"]})


def estimated_applicants():
    rows = lend(residents(4000))
    return loan_file(rows).assign(
        said=rows.truth.where(rows.id % 5 == 0), why=rows["product"].where(rows.approved == 0)
    )


def estimated_study(file):
    existing = DECIDED | {"price": "rate", "controls": ["score"], "reasons": ["why"]}
    return parse_study({"data": {"file": file}, "attribute": RACE | {"column": "said"}, "existing": existing})


def applicants_with_blanks():
    rows = loans(200, 9)
    rows.loc[:29, "debt"] = None
    rows.loc[20:49, "home"] = None
    rows.loc[195:, ["history", "debt", "home", "noise", "amount", "exposure"]] = None
    return rows


def stem_of(content):
    return f"format-{json.loads(ZipFile(BytesIO(content)).read('manifest.json'))['format']}"


def keep(name, content):
    if not (HERE / name).exists():
        (HERE / name).write_bytes(content)
        print(name)


def keep_project(project, suffix=""):
    content, packed = ProjectFile.of(project, HERE / "project.fairdesk").content, BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as tables:
        for sheet in (*result_sheets(project.results, ENGLISH), *period_sheets(project, ENGLISH)):
            tables.writestr(f"{sheet.name}.csv", csv_bytes(sheet.columns, sheet.lines))
    keep(f"{stem_of(content)}{suffix}.fairdesk", content)
    keep(f"{stem_of(content)}{suffix}-tables.zip", packed.getvalue())


def keep_policy(policy, suffix=""):
    content = policy_bytes(policy)
    keep(f"{stem_of(content)}{suffix}.fairpolicy", content)
    keep(f"{stem_of(content)}{suffix}.csv", policy.decide(applicants_with_blanks()).to_csv(index=False).encode())


def main():
    with tempfile.TemporaryDirectory() as name:
        written(loans(1500), Path(name) / "loans.csv")
        results = replace(run_study(study_in(Path(name))), study=study_in(HERE))
        project = Project(results.study, results, "blind_tilt-0.03", {"decision": "Adopté à l'unanimité."})
        project = project.with_period(measure_period(project, written(loans(800, 1), Path(name) / "q2.csv"), "Q2"))
        card = replace(run_study(scorecard_study(Path(name))), study=scorecard_study(HERE))
        (file := Path(name) / "lar.txt").write_text(register(*overcharging(), {11: 4}))
        examined = run_study(standard_study(file))
        estimated = run_study(estimated_study(written(estimated_applicants(), Path(name) / "cards.csv")))
        every = loans(4000)
        written(every.assign(status=every.status.where(every.granted == "yes")), Path(name) / "booked.csv")
        advice = replace(run_study(advice_study(Path(name))), study=advice_study(HERE))
    keep_project(project)
    keep_project(Project(advice.study, advice), "-advice")
    bounded = [name for name, each in advice.candidates.items() if each.policy.rule.reach.conditions]
    keep_policy(saved_policy(advice, bounded[0]), "-advice")
    data = examined.study.data.model_copy(update={"file": HERE / file.name})
    study = examined.study.model_copy(update={"data": data})
    keep_project(Project(study, replace(examined, study=study)), "-examined")
    study = estimated_study(HERE / "cards.csv")
    keep_project(Project(study, replace(estimated, study=study)), "-estimated")
    keep_project(Project(card.study, card, "scorecard-0.05"), "-card")
    keep_policy(saved_policy(results, "blind_tilt-0.03"))
    keep_policy(saved_policy(card, "scorecard-0.05"), "-card")


if __name__ == "__main__":
    main()
