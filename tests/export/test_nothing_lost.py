"""No command loses a file or a period: not to another command, another study, a link or an interruption."""

import multiprocessing
import os
import shutil
import stat
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.base import FairDeskError, files
from fairdesk.engine.base.files import Inputs, locked, write_file
from fairdesk.engine.monitoring import measure
from fairdesk.engine.project.file import ConflictError, ProjectFile, load_project, save_project
from fairdesk.engine.study import save_study
from fairdesk.export import bundle
from fairdesk.export.folder import UNFINISHED, write_folder
from tests.engine.lender import AGES, REPAIR, loans, study_of, written

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes or signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full or fork")
CUTOFF = REPAIR | {"criterion": "demographic_parity", "limits": [0.3], "methods": ["group_cutoffs"]}
RUN, MONITOR = "run study.toml --out out --export csv", "monitor out/project.fairdesk q2.csv"
PROJECT = Path("out/project.fairdesk")


def command(line):
    return main(line.split())


def contents(folder="."):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def labels(path=PROJECT):
    return [period.label for period in load_project(path).periods]


def write_study(path, **changes):
    settings = {"attribute": [AGES], "repair": CUTOFF} | changes
    save_study(study_of("scored", str(path.absolute().parent / "loans.csv"), **settings), path.absolute())


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    written(loans(600), folder / "loans.csv")
    written(loans(300, seed=2), folder / "q2.csv")
    write_study(folder / "study.toml")
    assert main(["run", str(folder / "study.toml"), "--out", str(folder / "out"), "--export", "csv,xlsx"]) == 0
    return folder


@pytest.fixture
def desk(first_run, tmp_path, monkeypatch):
    """The working folder is a copy of one with a study, its results in `out`, and a later period."""
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "desk"))


pytestmark = pytest.mark.usefixtures("desk")


def meanwhile(monkeypatch, module, name, line):
    """Run another command just before the next call of a function."""
    original = getattr(module, name)

    def after_the_other(*arguments, **options):
        monkeypatch.setattr(module, name, original)
        assert command(line) != 2
        return original(*arguments, **options)

    monkeypatch.setattr(module, name, after_the_other)


def test_two_monitors_at_once_keep_both_periods(monkeypatch):
    meanwhile(monkeypatch, measure, "measure_period", f"{MONITOR} --label first")
    assert command(f"{MONITOR} --label second --out later --export csv") != 2
    assert labels() == ["first", "second"]
    assert "\nfirst," in Path("later/periods.csv").read_text("utf-8")


def test_a_run_spares_a_period_that_was_added_while_it_ran(monkeypatch, capsys):
    meanwhile(monkeypatch, bundle, "format_files", MONITOR)
    assert command(RUN) == 2
    assert "later periods" in capsys.readouterr().err
    assert labels() == ["q2.csv"]


@posix
def test_a_lock_holds_under_any_name_until_its_process_is_killed(monkeypatch, capsys):
    Path("link.fairdesk").symlink_to(PROJECT)
    hold = "import pathlib, fairdesk.engine.base.files as f\n"
    hold += "with f.locked(pathlib.Path('link.fairdesk')): input('held\\n')"
    monkeypatch.setattr(files, "LOCK_SECONDS", 0)
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        assert command(MONITOR) == 2
        holder.kill()
    assert "another FairDesk" in capsys.readouterr().err
    assert command(MONITOR) != 2
    assert labels() == ["q2.csv"]
    assert not list(Path("out").glob("*.lock"))


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_processes_take_the_lock_in_turn():
    def add_up():
        for _ in range(25):
            with locked(tally):
                tally.write_text(str(int(tally.read_text()) + 1))

    (tally := Path("tally")).write_text("0")
    processes = [multiprocessing.get_context("fork").Process(target=add_up) for _ in range(4)]
    for step in ("start", "join"):
        for process in processes:
            getattr(process, step)()
    assert tally.read_text() == "100"


def test_a_save_takes_in_the_period_and_the_choice_of_a_monitor():
    opened = ProjectFile.read(PROJECT)
    command(f"{MONITOR} --policy group_cutoffs-0.3 --limit 0.2")
    save_project(replace(opened.project(), comments={"decision": "Mine"}), PROJECT, opened)
    saved = load_project(PROJECT)
    assert (saved.chosen, saved.limit, saved.comments) == ("group_cutoffs-0.3", 0.2, {"decision": "Mine"})
    assert labels() == ["q2.csv"]


def test_a_period_that_was_removed_stays_removed_in_a_merge():
    command(f"{MONITOR} --label Q2")
    opened = ProjectFile.read(PROJECT)
    command(f"{MONITOR} --label Q3")
    save_project(replace(opened.project(), periods=()), PROJECT, opened)
    assert labels() == ["Q3"]


@pytest.mark.slow
@pytest.mark.parametrize("clash", ["choice", "period", "comment", "run", "damage"])
def test_changes_that_cannot_be_merged_are_not_written_over(clash):
    opened = ProjectFile.read(PROJECT)
    mine = replace(opened.project(), chosen="existing")
    mine = mine.with_period(measure.measure_period(mine, "loans.csv", "Q2"))
    write_study(Path("study.toml"), seed=5)
    {
        "choice": lambda: command(f"{MONITOR} --policy group_cutoffs-0.3"),
        "period": lambda: command(f"{MONITOR} --label Q2"),
        "comment": lambda: save_project(replace(opened.project(), comments={"decision": "Theirs"}), PROJECT),
        "run": lambda: command(RUN),
        "damage": lambda: PROJECT.write_bytes(b"from a later release"),
    }[clash]()
    before = contents()
    with pytest.raises(ConflictError):
        save_project(mine, PROJECT, opened)
    assert contents() == before


@posix
@pytest.mark.parametrize("name", ["loans.csv", "out/../loans.csv", "link.csv", "hard.csv", "here/loans.csv"])
def test_an_input_is_known_under_any_name(name):
    Path("link.csv").symlink_to("loans.csv")
    Path("hard.csv").hardlink_to("loans.csv")
    Path("here").symlink_to(".")
    with pytest.raises(FairDeskError, match="would be lost"):
        save_project(load_project(PROJECT), name)
    with pytest.raises(FairDeskError, match="would be lost"):
        write_file(Path(name), b"", Inputs((Path("loans.csv").absolute(),)))


def test_a_parquet_folder_neither_loses_a_part_nor_gains_one():
    Path("book/year=1").mkdir(parents=True)
    Path("book/year=1/a.parquet").write_bytes(b"rows")
    for name in ("book/year=1/a.parquet", "book/b.parquet"):
        with pytest.raises(FairDeskError, match="being read"):
            write_file(Path(name), b"", Inputs((Path("book"),)))
    assert contents("book") == {"book/year=1/a.parquet": b"rows"}


@posix
@pytest.mark.parametrize("target", ["study.toml", "own.toml", "people.csv"])
@pytest.mark.slow
def test_a_run_writes_through_no_link_to_what_it_reads(target, capsys):
    shutil.copy(Path(files.__file__).parents[3] / "resources/profiles/us-ecoa.toml", "own.toml")
    written(loans(600)[["id"]].assign(region="North"), Path("people.csv"))
    second = {"file": str(Path("people.csv").absolute()), "id": "id"}
    write_study(Path("study.toml"), profile=str(Path("own.toml").absolute()), demographics=second)
    Path("out/groups.csv").unlink()
    Path("out/groups.csv").symlink_to(f"../{target}")
    before = contents()
    assert command(RUN) == 2
    assert "would be lost" in capsys.readouterr().err
    assert contents() == before


def test_decisions_do_not_replace_the_data_that_the_policy_came_from(capsys):
    assert command("apply out/policies/group_cutoffs-0.3.fairpolicy q2.csv --out loans.csv") == 2
    assert "would be lost" in capsys.readouterr().err


def test_an_export_spares_the_file_of_an_earlier_period(capsys):
    Path("later").mkdir()
    shutil.move("q2.csv", "later/periods.csv")
    assert command("monitor out/project.fairdesk later/periods.csv") != 2
    assert command("monitor out/project.fairdesk loans.csv --out later --export csv") == 2
    assert "would be lost" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("listing", ["as written", "of FairDesk 0.1", "of FairDesk 0.1, with no project"])
def test_a_study_replaces_its_own_export_and_another_only_if_told_to(listing, capsys):
    if listing != "as written":
        Path("out/.fairdesk-files").write_text("policies/group_cutoffs-0.3.fairpolicy")
    if listing.endswith("no project"):
        PROJECT.unlink()
    write_study(Path("other.toml"), title="Other", repair=CUTOFF | {"limits": [0.4]})
    before = contents()
    assert command("run other.toml --out out --export csv") == 2
    assert "another study" in capsys.readouterr().err
    assert contents() == before

    write_study(Path("study.toml"), repair=CUTOFF | {"limits": [0.5]})
    assert command(RUN) == 0
    assert list(contents("out/policies")) == ["out/policies/group_cutoffs-0.5.fairpolicy"]
    assert command("run other.toml --out out --export csv --replace") == 0
    assert list(contents("out/policies")) == ["out/policies/group_cutoffs-0.4.fairpolicy"]
    assert command(RUN) == 2


def test_a_monitor_exports_into_its_study_s_folder_and_no_other():
    write_study(Path("other.toml"), title="Other")
    assert command("run other.toml --out other --export csv") == 0
    assert (command(f"{MONITOR} --out other --export csv"), labels()) == (2, [])
    assert command(f"{MONITOR} --out out --export csv") != 2
    assert labels() == ["q2.csv"]


def test_files_left_from_an_earlier_export_are_named(capsys):
    Path("out/notes.txt").write_text("The user's own")
    assert command(RUN) == 0
    assert capsys.readouterr().out.endswith('an earlier export, and perhaps out of date: "tables.xlsx".\n')
    assert command(f"{RUN},xlsx") == 0
    assert "earlier export" not in capsys.readouterr().out


OLD = {"groups.csv": b"old", "policies/a.fairpolicy": b"old", "policies/b.fairpolicy": b"old"}
NEW = {"groups.csv": b"new", "policies/a.fairpolicy": b"new", "added.csv": b"new"}


def after_step(monkeypatch, step, action):
    steps, put = count(1), files._put
    monkeypatch.setattr(files, "_put", lambda *paths: (put(*paths), next(steps) == step and action()))


# The notice, the list, three files, the project, one removal, the list again, and the notice's removal.
@pytest.mark.parametrize("step", range(1, 10))
def test_an_interruption_after_any_step_of_the_swap_loses_nothing(step, monkeypatch):
    def interrupt():
        shutil.copytree("swap", "killed")
        raise KeyboardInterrupt

    write_folder(folder := Path("swap"), OLD, project=ProjectFile(folder / "p.fairdesk", b"old"))
    before = contents(folder)
    after_step(monkeypatch, step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_folder(folder, NEW, project=ProjectFile(folder / "p.fairdesk", b"new"))
    assert contents(folder) == before

    # What a kill would have left: every file whole, a notice unless all are new, and nothing in the next one's way.
    killed = Path("killed")
    for name in ("groups.csv", "policies/a.fairpolicy", "p.fairdesk"):
        assert (killed / name).read_bytes() in (b"old", b"new")
    assert (killed / UNFINISHED).exists() == (step < 9)
    write_folder(killed, NEW)
    assert set(contents(killed)) == {f"killed/{name}" for name in (*NEW, "p.fairdesk", ".fairdesk-files")}


def test_an_interrupted_save_of_one_file_leaves_the_new_one(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    after_step(monkeypatch, 1, interrupt)
    assert (command(MONITOR), labels()) == (130, ["q2.csv"])


@posix
@pytest.mark.parametrize("line", [f"{RUN} --replace", MONITOR, f"{MONITOR} --out out --export csv"])
def test_a_save_keeps_a_link_and_a_private_file_s_permissions(line):
    Path("vault/deep").mkdir(parents=True)
    save_project(load_project(PROJECT), real := Path("vault/deep/real.fairdesk"))
    PROJECT.unlink()
    PROJECT.symlink_to(real.absolute())
    real.chmod(0o640)
    Path("out/groups.csv").chmod(0o600)
    earlier = real.stat().st_ino
    assert command(line) != 2
    assert (PROJECT.is_symlink(), real.stat().st_ino != earlier) == (True, True)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (real, Path("out/groups.csv"))] == [0o640, 0o600]
    assert {load_project(path).study.data.file for path in (real, PROJECT)} == {Path("loans.csv").absolute()}


@posix
def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo(pipe := Path("pipe"))
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_file(pipe, b"decisions")
    assert (os.read(reader, 20), pipe.is_fifo()) == (b"decisions", True)
    os.close(reader)


COMMANDS = {
    "--version": 0,
    "run --help": 0,
    "inspect q2.csv --json": 0,
    RUN: 0,
    "apply out/policies/group_cutoffs-0.3.fairpolicy q2.csv --out decisions.csv": 0,
    f"{MONITOR} --limit 0": 3,
}


@linux
@pytest.mark.parametrize(("line", "status"), COMMANDS.items())
def test_a_full_disk_behind_stdout_is_one_message_and_hides_no_breach(line, status, capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert command(line) == (status or 2)
    assert "cannot be printed (No space left on device)" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("line", "status"), [*COMMANDS.items(), ("inspect lost.csv", 2)])
def test_a_closed_pipe_changes_no_status(line, status, monkeypatch):
    def closed_pipe():
        reader, writer = os.pipe()
        os.close(reader)
        return os.fdopen(writer, "w")

    with closed_pipe() as out, closed_pipe() as err, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        try:
            ended = command(line)
        except SystemExit as stop:
            ended = stop.code
    assert ended == status


def edit(name):
    Path(name).write_bytes(Path(name).read_bytes() + b"mine")


@pytest.mark.slow
@pytest.mark.parametrize("line", [f"{RUN},xlsx", f"{MONITOR} --out out --export csv,xlsx"])
@pytest.mark.parametrize("name", ["groups.csv", "tables.xlsx", "policies/group_cutoffs-0.3.fairpolicy"])
def test_an_edited_file_is_replaced_only_if_told_to(line, name, capsys):
    edit(f"out/{name}")
    before = contents()
    assert (command(line), contents()) == (2, before)
    assert f'"{name}"' in capsys.readouterr().err
    assert command(f"{line} --replace") != 2
    assert not Path("out", name).read_bytes().endswith(b"mine")
    assert command(line) != 2


def test_an_edited_file_that_is_left_alone_stops_nothing_and_stays_guarded():
    edit("out/tables.xlsx")
    assert (command(RUN), command(f"{RUN},xlsx")) == (0, 2)


def test_an_edited_policy_is_not_removed_as_outdated():
    edit("out/policies/group_cutoffs-0.3.fairpolicy")
    write_study(Path("study.toml"), repair=CUTOFF | {"limits": [0.5]})
    assert command(RUN) == 2


def test_a_project_whose_settings_were_changed_is_not_replaced():
    project = load_project(PROJECT)
    save_project(replace(project, study=project.study.model_copy(update={"seed": 7})), PROJECT)
    assert (command(RUN), command(f"{RUN} --replace")) == (2, 0)


def test_a_file_that_fairdesk_never_wrote_is_not_replaced():
    Path("mine").mkdir()
    Path("mine/groups.csv").write_text("My own")
    assert (command("run study.toml --out mine --export csv"), contents("mine")) == (2, {"mine/groups.csv": b"My own"})


@pytest.mark.parametrize("edited", [False, True])
def test_in_a_folder_of_0_2_the_dates_tell_an_edit(edited):
    listed = Path("out/.fairdesk-files")
    listed.write_text("\n".join(each for each in listed.read_text().splitlines() if len(each) < 64))
    write_study(Path("study.toml"), repair=CUTOFF | {"limits": [0.5]})
    for path in Path("out").rglob("*"):
        os.utime(path, (0, 1e9))
    if edited:
        edit("out/groups.csv")
    assert command(RUN) == (2 if edited else 0)


@pytest.mark.slow
def test_a_deployment_replaces_its_own_files_and_an_edited_one_only_if_told_to():
    card, other = (Path(__file__).parents[1] / "engine/files" / name for name in ("format-2-card", "cutoff"))
    assert [command(f"deploy {each}.fairpolicy --out out") for each in (other, card)] == [0, 0]
    assert command(RUN) == 0
    edit("out/policy.sql")
    before = contents()
    with pytest.raises(FairDeskError, match=r"policy\.sql"):
        fairdesk.deploy(f"{card}.fairpolicy", "out")
    assert (command(f"deploy {card}.fairpolicy --out out"), contents()) == (2, before)
    assert command(f"deploy {card}.fairpolicy --out out --replace") == 0
    assert contents()["out/policy.sql"] + b"mine" == before["out/policy.sql"]


@pytest.mark.parametrize(("locks", "kept"), [(3, b"new"), (100, b"old")])
def test_on_windows_a_save_outlasts_a_passing_lock(monkeypatch, locks, kept):
    def locked_at_first(draft, target):
        if next(tries) < locks:
            raise PermissionError(13, "The file is being used by another process")
        os.replace(draft, target)  # noqa: PTH105

    (path := Path("saved")).write_bytes(b"old")
    tries, sizes = count(), []
    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(files, "_copy_access_list", lambda source, draft: sizes.append(draft.stat().st_size))
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    monkeypatch.setattr(Path, "replace", locked_at_first)
    with suppress(FairDeskError):
        write_file(path, b"new")
    # The draft had the access list while it was still empty.
    assert (path.read_bytes(), sizes, list(Path().glob("*.part"))) == (kept, [0], [])


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' access lists")
def test_on_windows_a_save_keeps_the_access_list():
    def icacls(*options):
        return subprocess.run(["icacls", "loans.csv", *options], capture_output=True, check=True).stdout

    icacls("/inheritance:r", "/grant", f"{os.getlogin()}:F")
    before = icacls()
    write_file(Path("loans.csv"), b"new")
    assert icacls() == before
