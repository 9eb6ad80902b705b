"""The command as scripts and schedulers use it."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import tomlkit

import fairdesk
from fairdesk import system_libraries
from fairdesk.cli import main
from fairdesk.engine.project.file import load_project
from fairdesk.engine.study import study_settings
from tests.engine.lender import AGES, REPAIR, loans, study_of, written

# Released names: a table may gain columns after these, and never lose one.
PROMISED = {
    "groups": "policy rows segment attribute group n approved good bad good_rate approval_rate tpr fpr accuracy "
    "revenue theil",
    "disparities": "policy rows segment attribute group reference metric value low high p_value p_holm threshold "
    "finding",
    "candidates": "policy rows method setting attribute_use randomised revenue revenue_per_applicant accuracy "
    "approval_rate theil gap gap_low gap_high tune_revenue_per_applicant tune_gap on_frontier",
    "choices": "limit method policy recommended revenue_per_applicant revenue_kept gap gap_low gap_high",
    "proxies": "attribute group input auc",
    "reconciliation": "step rows",
}
PARITY = REPAIR | {"criterion": "demographic_parity", "limits": [0.3], "methods": ["cutoff", "group_cutoffs"]}


def study_in(folder, kind="trained", **changes):
    written(loans(1500), folder / "loans.csv")
    settings = study_settings(study_of(kind, attribute=[AGES], repair=None if kind == "audit" else PARITY)) | changes
    (folder / "study.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
    return folder / "study.toml"


def command(*arguments):
    return main(list(map(str, arguments)))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run in every format, in a process of its own that has no display."""
    folder = tmp_path_factory.mktemp("run")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    process = subprocess.run(
        [sys.executable, "-m", "fairdesk", "run", study_in(folder), "--out", folder / "out"],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    return folder, process


@pytest.fixture
def project(finished, tmp_path):
    path = tmp_path / "project.fairdesk"
    path.write_bytes((finished[0] / "out" / "project.fairdesk").read_bytes())
    return path


@pytest.mark.slow
def test_a_run_writes_every_format_with_findings_on_stdout_and_progress_on_stderr(finished):
    folder, process = finished
    files = contents(folder / "out")
    chosen = pd.read_csv(folder / "out" / "choices.csv").policy.dropna()
    assert {name for name in files if name.startswith("policies/")} == {f"policies/{n}.fairpolicy" for n in chosen}
    assert {"report.pdf", "report.docx", "tables.xlsx", "project.fairdesk"} < set(files)
    assert all(files[f"figures/{name}.png"].startswith(b"\x89PNG") for name in ("tradeoff", "roc-age", "rates-age"))
    assert process.stdout.startswith('Applicants whose age is "young" are approved')
    assert max(map(len, process.stdout.splitlines()[:-1])) <= 120
    assert len(process.stdout.splitlines()) <= 25
    assert "Training" in process.stderr
    assert "Training" not in process.stdout
    assert "Warning" not in process.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", PROMISED)
def test_each_table_starts_with_its_promised_columns(finished, name):
    heading = (finished[0] / "out" / f"{name}.csv").read_text("utf-8").splitlines()[0]
    assert f"{heading},".startswith(f"{PROMISED[name].replace(' ', ',')},")


@pytest.mark.slow
def test_flags_are_words_and_absent_figures_are_empty(finished):
    table = pd.read_csv(finished[0] / "out" / "candidates.csv", dtype=str, keep_default_na=False).set_index("policy")
    assert set(table.on_frontier) == {"true", "false"}
    assert table.loc["blind", ["setting", "attribute_use", "randomised", "rows"]].tolist() == [
        "",
        "none",
        "false",
        "test",
    ]


@pytest.mark.slow
def test_a_second_run_gives_the_same_bytes_and_only_the_formats_asked_for(finished, tmp_path):
    assert command("run", finished[0] / "study.toml", "--out", tmp_path, "--export", "csv") == 0
    first = contents(finished[0] / "out")
    second = {
        name: content for name, content in contents(tmp_path).items() if not name.endswith((".fairdesk", "files"))
    }
    assert second == {name: content for name, content in first.items() if name.endswith((".csv", ".fairpolicy"))}


@pytest.mark.slow
def test_python_gives_the_figures_of_the_csv_to_the_last_digit(finished):
    tables = fairdesk.result_tables(fairdesk.run_study(fairdesk.load_study(finished[0] / "study.toml")))
    saved = pd.read_csv(finished[0] / "out" / "disparities.csv", engine="pyarrow")
    figures = ["value", "low", "high", "p_holm"]
    pd.testing.assert_frame_equal(tables["disparities"][figures], saved[figures], check_exact=True)


@pytest.mark.slow
def test_a_saved_policy_approves_whom_the_study_counted(finished, tmp_path):
    folder, frame = finished[0] / "out", loans(1500)
    policy = pd.read_csv(folder / "choices.csv").set_index("method").policy["cutoff"]
    new = written(frame[frame.part == "test"].drop(columns=["age", "status"]), tmp_path / "new.csv")
    assert command("apply", folder / "policies" / f"{policy}.fairpolicy", new, "--out", tmp_path / "d.csv") == 0
    decisions, groups = pd.read_csv(tmp_path / "d.csv"), pd.read_csv(folder / "groups.csv")
    assert list(decisions) == ["id", "approved", "score", "reason_1", "reason_2", "reason_3", "reason_4", "review"]
    assert decisions.approved.sum() == groups.approved[groups.policy == policy].sum()


def test_inspect(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("montant;statut\n1,5;Oui\n2,5;oui \n;Non\n5;Oui\n", encoding="utf-8")
    assert command("inspect", tmp_path / "a.csv", "--json") == 0
    found = json.loads(capsys.readouterr().out)
    number, text = found["columns"]
    assert (found["rows"], number["type"], number["missing"], number["mean"]) == (4, "number", 1, 3)
    assert (text["name"], text["type"], text["values"]) == ("statut", "text", {"Oui": 3, "Non": 1})


def test_a_study_names_its_file_in_any_script(tmp_path):
    written(loans(50), tmp_path / "Vigovaé-盒寥钙膀.csv")
    assert command("inspect", study_in(tmp_path, data={"file": "Vigovaé-盒寥钙膀.csv"})) == 0


def refusal(capsys, folder, *arguments):
    """The one message of a command that must stop, and leave the folder as it was."""
    before = contents(folder), set(folder.rglob("*"))
    assert command(*arguments) == 2
    said = capsys.readouterr()
    assert (said.out, len(said.err.splitlines())) == ("", 1)
    assert (contents(folder), set(folder.rglob("*"))) == before
    return said.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"data": {"file": "lost.csv"}}, ["lost.csv", "no such file", "data.file"]),
        ({"outcome": {"column": "statsu", "good": "repaid"}}, ["loans.csv", '"statsu"', '"status"', "outcome.column"]),
        ({"outcome": {"column": "status", "good": "paid"}}, ["loans.csv", '"paid"', "outcome.good"]),
        ({"outcome": {"column": "home", "good": "own"}}, ["loans.csv", '"home"', "outcome.bad"]),
        ({"data": {"file": "loans.csv", "keep": {"status": ["repaid"]}}}, ["loans.csv", '"status" shows no default']),
        ({"data": {"file": "loans.csv", "keep": {"age": ">200"}}}, ["loans.csv", "keeps no row"]),
        ({"data": {"file": "loans.csv", "segment": "noise"}}, ["loans.csv", "data.segment"]),
        ({"attribute": [AGES, {"column": "sex", "groups": {"f": ["F"], "x": ["X"]}}]}, ['"x"', "attribute[2].groups"]),
        ({"attribute": [{"column": "age", "groups": {"a": "<40", "b": ">30"}}]}, ["study.toml", "overlap"]),
        ({"attribute": [AGES | {"reference": "elderly"}]}, ['"elderly"', "attribute[1].reference"]),
        ({"attribute": [AGES, {"column": "id"}]}, ["identifier"]),
        ({"monney": {"loss": 3}}, ["study.toml", '"monney"', '"money"']),
        ({"money": {"loss": -3}}, ["study.toml", "money.loss"]),
        ({"money": {"loss": "home"}}, ["loans.csv", '"home" must hold numbers']),
        ({"existing": {"decision": "granted", "approved": "yes", "price": "home"}}, ['"home"', "existing.price"]),
        ({"split": {"column": "home"}}, ["fit, tune or test", "split.column"]),
        ({"profile": "uk"}, ['"uk"', "us-ecoa"]),
        ({"repair": PARITY | {"methods": ["cutof"]}}, ["study.toml: ", '"cutof"', '"cutoff"']),
        ({"repair": PARITY | {"groups": ["young", "elderly"]}}, ['"elderly"', "repair.groups"]),
        (
            {"model": {"protected": ["history", "debt", "home", "noise", "amount", "exposure", "bureau", "granted"]}},
            ["No column is left"],
        ),
    ],
)
def test_a_study_at_fault(tmp_path, capsys, changes, named):
    message = refusal(capsys, tmp_path, "run", study_in(tmp_path, **changes), "--out", tmp_path / "out")
    assert [each for each in named if each not in message] == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("run lost.toml --out out", "lost.toml"),
        ("run loans.csv --out out", "neither a study file nor an HMDA file"),
        ("run study.toml --out loans.csv/out", "cannot be written"),
        ("run study.toml --out loans.csv", "cannot be written"),
        ("inspect lost.csv", "lost.csv"),
        ("apply study.toml loans.csv --out d.csv", "study.toml"),
        ("monitor study.toml loans.csv", "study.toml"),
        ("monitor project.fairdesk lost.csv --out out", "lost.csv"),
        ("monitor project.fairdesk loans.csv --policy best", '"best"'),
        ("monitor project.fairdesk loans.csv --out loans.csv/out", "cannot be written"),
    ],
)
def test_a_path_at_fault(project, tmp_path, capsys, monkeypatch, arguments, named):
    monkeypatch.chdir(study_in(tmp_path).parent)
    assert named in refusal(capsys, tmp_path, *arguments.split())


@pytest.mark.parametrize(
    "arguments",
    ["run --out o", "run s.toml --out o --export csv,html", "run --sample x --out o", "monitor p f --limit 5"],
)
def test_an_option_at_fault(arguments):
    with pytest.raises(SystemExit, match="2"):
        command(*arguments.split())


def test_results_never_replace_the_data(tmp_path, capsys):
    written(loans(300), tmp_path / "groups.csv")
    study = study_in(tmp_path, "audit", data={"file": "groups.csv"})
    before = contents(tmp_path)
    assert command("run", study, "--out", tmp_path, "--export", "csv") == 2
    assert "would be lost" in capsys.readouterr().err
    assert contents(tmp_path) == before


def quarter(folder, strain=0.0):
    """`strain` is added to the debts of the young."""
    frame = loans(3000, seed=7)
    return written(frame.assign(debt=frame.debt + strain * (frame.age < 35)), folder / "q2.csv")


def test_monitor_tells_a_breach_by_its_status_and_keeps_the_period(project, tmp_path, capsys):
    assert command("monitor", project, quarter(tmp_path), "--label", "Q2", "--limit", "0.45") == 0
    out = tmp_path / "q3"
    assert command("monitor", project, quarter(tmp_path, 0.5), "--out", out, "--export", "csv") == 3
    assert "breached" in capsys.readouterr().out
    assert [(each.label, each.breached) for each in load_project(project).periods] == [("Q2", False), ("q2.csv", True)]
    periods = pd.read_csv(out / "periods.csv")
    assert (periods.status.tolist(), set(periods.limit)) == (["holds", "holds", "breached"], {0.45})


def test_monitor_follows_the_policy_that_it_was_last_given(project, tmp_path):
    command("monitor", project, quarter(tmp_path), "--policy", "group_cutoffs-0.3", "--label", "Q2")
    command("monitor", project, quarter(tmp_path), "--label", "Q3")
    assert [each.policy for each in load_project(project).periods] == ["group_cutoffs-0.3"] * 2


def test_an_audit_is_breached_by_a_material_finding_and_has_no_limit(tmp_path, capsys):
    assert command("run", study_in(tmp_path, "audit"), "--out", tmp_path, "--export", "csv") == 0
    project, frame = tmp_path / "project.fairdesk", loans(3000, seed=7)
    assert command("monitor", project, written(frame, tmp_path / "q2.csv")) == 3
    assert command("monitor", project, written(frame[["age"]].assign(granted="yes"), tmp_path / "q3.csv")) == 0
    capsys.readouterr()
    assert "no repair" in refusal(capsys, tmp_path, "monitor", project, tmp_path / "q2.csv", "--limit", "0.1")


def test_a_new_run_does_not_replace_a_project_that_holds_periods(project, tmp_path, capsys):
    study = study_in(tmp_path, "audit")
    assert command("run", study, "--out", tmp_path, "--export", "csv", "--replace") == 0
    command("monitor", project, quarter(tmp_path))
    capsys.readouterr()
    assert "later periods" in refusal(capsys, tmp_path, "run", study, "--out", tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need no packages")
def test_on_a_linux_that_lacks_qt_s_libraries_it_names_the_packages(monkeypatch, capsys):
    monkeypatch.setattr(system_libraries, "loads", lambda name: name not in ("libEGL.so.1", "libxcb-cursor.so.0"))
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", ":0")
    assert main([]) == 2
    assert capsys.readouterr().err.strip().endswith("sudo apt-get install libegl1 libxcb-cursor0")


@pytest.mark.slow
def test_verbose_adds_the_findings_and_the_notes_and_no_warning_waits_for_it(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    study = study_in(tmp_path, "audit", column={"age": {"label": "Years lived"}})
    written(loans(1500).assign(surname=[f"Name{row}" for row in range(1500)]), tmp_path / "loans.csv")
    printed = []
    for more in ([], ["--verbose"]):
        assert command("run", study, "--out", tmp_path / "out", "--export", "csv", *more) == 0
        printed.append(capsys.readouterr().out)
    short, long = (" ".join(each.split()) for each in printed)
    assert max(map(len, printed[0].splitlines()[:-1])) <= 80
    assert "Years lived" in short
    assert (
        long.count("95% interval") > len(pd.read_csv(tmp_path / "out" / "findings.csv")) > short.count("95% interval")
    )
    warnings = load_project(tmp_path / "out" / "project.fairdesk").results.warnings
    assert [each.kind for each in warnings if "surname" in str(each.values)]
    assert ('"surname"' in short, '"surname"' in long) == (False, True)
    assert printed[0].count("\n- ") >= sum(each.severity != "note" for each in warnings)
