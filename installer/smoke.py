"""Try an installed FairDesk as its user would, on any system.

    python installer/smoke.py COMMAND [WINDOW]

WINDOW is the executable that opens the window, where that is not COMMAND. It uses this account's own settings.
"""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from itertools import takewhile
from pathlib import Path

from start import ROOT, tell

PATIENCE_SECONDS = 300
TABLES = ("groups", "disparities", "candidates", "choices", "proxies", "reconciliation")
# Of 600 men 400 are approved, and of 600 women 200.
LOANS = [
    {
        "sex": ("man", "woman")[row % 2],
        "income": 20_000 + row * 7919 % 30_000,
        "decision": "approved" if row % 6 in (0, 1, 2) else "refused",
        "outcome": "defaulted" if row % 5 == 0 else "repaid",
    }
    for row in range(1200)
]
STUDY = """\
language = "fr"
data = { file = "prêts.xlsx" }
outcome = { column = "outcome", good = "repaid" }
existing = { decision = "decision", approved = ["approved"] }
attribute = [{ column = "sex" }]
"""

# Runs the command with these arguments, and returns what it printed.
Command = Callable[..., str]


class ProofError(Exception):
    """What the application did not do."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise ProofError(otherwise)


def wait_until(happened: Callable[[], object], what: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not happened():
        expect(process.poll() is None, f"FairDesk ended with status {process.returncode} before {what}.")
        expect(time.monotonic() < deadline, f"{PATIENCE_SECONDS} seconds went by before {what}.")
        time.sleep(0.5)


def write_inputs(folder: Path) -> None:
    """A workbook and a study of it, and a file in each format that has a library to itself."""
    import pandas as pd
    import pyreadstat

    loans = pd.DataFrame(LOANS)
    loans.to_excel(folder / "prêts.xlsx", index=False, engine="xlsxwriter")
    loans.to_parquet(folder / "loans.parquet")
    pyreadstat.write_sav(loans, str(folder / "loans.sav"))
    (folder / "loans.csv").write_text(loans.rename(columns={"sex": "état"}).to_csv(index=False, sep=";"), "cp1252")
    (folder / "étude.toml").write_text(STUDY, "utf-8")


def check_commands(fairdesk: Command, folder: Path) -> None:
    """`folder` holds the inputs."""
    results = folder / "résultats"
    fairdesk("run", "--sample", "credit-cards", "--out", results)
    check_exports(results)
    tell("The sample runs to every format.")

    policy = min(results.glob("policies/*.fairpolicy"))
    applicants = folder / "applicants.csv.gz"
    applicants.write_bytes((ROOT / "resources" / "samples" / "credit-cards.csv.gz").read_bytes())
    fairdesk("apply", policy, applicants, "--out", folder / "decisions.csv")
    expect(len(_lines(folder / "decisions.csv")) == 30_000, "A saved policy did not decide every applicant.")
    check_deployment(fairdesk, min(results.glob("policies/scorecard-*.fairpolicy")), folder / "system")
    check_examination(fairdesk, folder / "examination")

    for name in ("prêts.xlsx", "loans.parquet", "loans.sav", "loans.csv"):
        expect(json.loads(fairdesk("inspect", folder / name, "--json"))["rows"] == len(LOANS), f"{name} was misread.")
    said = fairdesk("run", folder / "étude.toml", "--out", folder / "audit")
    approved = {line["group"]: float(line["approved"]) for line in _lines(folder / "audit" / "groups.csv")}
    expect(approved == {"man": 400, "woman": 200}, f"The workbook's approvals were counted as {approved}.")
    expect("33,3" in said and "The results are in" not in said, f"The audit did not give its gap in French:\n{said}")
    tell("It applies a policy, reads each kind of file, and audits a workbook in French.")

    (folder / "names.csv").write_text("name,tract\nLee,01113030800\n")
    fairdesk("estimate", folder / "names.csv", "--surname", "name", "--tract", "tract", "--out", folder / "race.csv")
    expect(abs(float(_lines(folder / "race.csv")[0]["pr_black"]) - 0.932) < 0.002, "A race was estimated wrongly.")
    tell("It estimates race from the Census tables.")


def check_deployment(fairdesk: Command, scorecard: Path, folder: Path) -> None:
    fairdesk("deploy", scorecard, "--out", folder)
    cases = _lines(folder / "test_cases.csv")
    inputs = list(takewhile(lambda name: name != "approved", cases[0]))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE applicants ({', '.join(map(json.dumps, inputs))})")
        rows = [[case[name] for name in inputs] for case in cases]
        database.executemany(f"INSERT INTO applicants VALUES ({', '.join('?' * len(inputs))})", rows)
        database.row_factory = sqlite3.Row
        decided = [str(row["approved"]) for row in database.execute((folder / "policy.sql").read_text("utf-8"))]
    expect(decided == [case["approved"] for case in cases], "The scorecard's SQL fails its own test cases.")
    expect(b"<Scorecard" in (folder / "policy.pmml").read_bytes(), "The PMML holds no scorecard.")
    expect(zipfile.is_zipfile(folder / "scorecard.xlsx"), "The scorecard has no workbook.")
    expect((folder / "specification.pdf").read_bytes().startswith(b"%PDF"), "The scorecard has no specification.")
    tell("It deploys a scorecard, whose SQL passes its test cases.")
    refused = next(case["client_id"] for case in cases if case["approved"] == "0" and case["reason_1"])
    fairdesk("explain", scorecard, folder / "test_cases.csv", "--id", refused, "--out", folder / "applicant")
    expect(zipfile.is_zipfile(folder / "applicant" / "letter.docx"), "A refused applicant has no letter.")
    tell("It explains a refusal, and drafts the letter.")


def check_examination(fairdesk: Command, folder: Path) -> None:
    fairdesk("run", "--sample", "mortgages", "--out", folder, "--export", "csv,png,review")
    branches = {line["unit"] for line in _lines(folder / "outliers.csv") if line["finding"] == "material"}
    expect(branches == {"Riverside"}, f"The examination pointed to {branches}, and not to the planted branch.")
    expect(zipfile.is_zipfile(folder / "file_review.xlsx"), "The matched pairs have no workbook.")
    expect(_lines(folder / "redlining.csv"), "The lender was not compared with its market.")
    expect(any(folder.glob("figures/redlining*map*.png")), "The market has no map.")
    tell("It examines the made-up mortgage lender against its market, and finds the planted branch.")
    fairdesk("run", "--sample", "car-loans", "--out", folder / "cars", "--export", "csv,restitution")
    owed = {line["group"] for line in _lines(folder / "cars" / "restitution_totals.csv")}
    expect(owed == {"Black", "Hispanic"}, f"Restitution is owed to {owed}, and not to the planted groups.")
    expect(zipfile.is_zipfile(folder / "cars" / "restitution.xlsx"), "The restitution has no workbook.")
    tell("It works out the made-up car lender's restitution.")


def check_exports(results: Path) -> None:
    for table in TABLES:
        expect(_lines(results / f"{table}.csv"), f"{table}.csv is empty.")
    figures = [path.read_bytes() for path in results.glob("figures/*.png")]
    expect(figures and all(figure.startswith(b"\x89PNG") for figure in figures), "The figures are not PNG pictures.")
    for name in ("brief.pdf", "report.pdf"):
        pdf = (results / name).read_bytes()
        expect(pdf.startswith(b"%PDF") and b"/FontFile" in pdf and b"/Image" in pdf, f"{name} lacks text or figures.")
    expect(b"/Outlines" in pdf, "The report has no bookmarks.")
    with zipfile.ZipFile(results / "tables.xlsx") as workbook, zipfile.ZipFile(results / "report.docx") as report:
        expect(f"xl/worksheets/sheet{len(TABLES)}.xml" in workbook.namelist(), "The workbook lacks sheets.")
        expect(b"lightgbm " in report.read("word/document.xml"), "The report does not name its libraries' versions.")


def check_window(executable: str, folder: Path) -> None:
    """Only a window that is up, and has loaded the engine and the study, puts it among the recent files."""
    settings = Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    recent = settings / "FairDesk" / "FairDesk.ini"
    with subprocess.Popen([executable, folder / "étude.toml"]) as window:
        try:
            wait_until(lambda: recent.is_file() and folder.name.encode() in recent.read_bytes(), "it opened", window)
            time.sleep(10)
            expect(window.poll() is None, f"The window closed by itself, with status {window.returncode}.")
        finally:
            window.kill()
    tell("The window opens a study.")


def _lines(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def main(executables: list[str]) -> None:
    def fairdesk(*arguments: str | Path) -> str:
        return subprocess.check_output([executables[0], *arguments], errors="replace")

    with tempfile.TemporaryDirectory(prefix="fairdesk-", ignore_cleanup_errors=True) as folder:
        write_inputs(Path(folder))
        check_commands(fairdesk, Path(folder))
        check_window(executables[-1], Path(folder))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(sys.argv[1:])
