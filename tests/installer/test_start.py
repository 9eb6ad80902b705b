"""The script's decisions, on a pretend machine. `.ci/run` runs it for real."""

import sys
from dataclasses import dataclass, field

import pytest

import start


@dataclass
class Machine:
    system: str = "Linux"
    root: bool = True
    apt: bool = True
    absent: tuple[str, ...] = ()
    failing: str = "nothing"
    has_environment: bool = False
    commands: list[str] = field(default_factory=list)

    def call(self, command, folder=None):
        self.commands.append(" ".join(map(str, command)).replace("\\", "/"))
        if "venv" in command:
            command[-1].mkdir(exist_ok=True)
            self.has_environment = True
        return 7 if self.failing in command else 0

    def succeeds(self, command):
        return self.has_environment and self.failing not in command

    def ran(self, words):
        return sum(words in command for command in self.commands)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine()
    (tmp_path / "pyproject.toml").write_bytes(b"[project]")
    (tmp_path / "font.ttf").touch()
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "FONTS", tmp_path)
    monkeypatch.setattr(start, "call", machine.call)
    monkeypatch.setattr(start, "succeeds", machine.succeeds)
    monkeypatch.setattr(start, "loads", lambda library: library not in machine.absent)
    monkeypatch.setattr(start, "find_spec", lambda module: module not in machine.absent)
    monkeypatch.setattr(start, "is_root", lambda: machine.root)
    monkeypatch.setattr(start.platform, "system", lambda: machine.system)
    monkeypatch.setattr(start.shutil, "which", lambda program: machine.apt)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "DEBIAN_FRONTEND"):
        monkeypatch.setenv(name, "")
    return machine


def test_with_no_display_it_runs_the_sample_and_says_where(machine, tmp_path, capsys):
    assert start.main([]) == 0
    assert "-m fairdesk run --sample credit-cards --out" in machine.commands[-1]
    assert f"The results are in {tmp_path / 'results' / 'credit-cards'}" in capsys.readouterr().err
    assert not machine.ran("apt-get")


def test_a_failed_sample_promises_no_results(machine, capsys):
    machine.failing = "--sample"
    assert start.main([]) == 7
    assert "The results are in" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("system", "display", "python"),
    [("Linux", ":0", "bin/python"), ("Darwin", "", "bin/python"), ("Windows", "", "Scripts/python.exe")],
)
def test_with_a_display_it_opens_the_window(machine, monkeypatch, system, display, python):
    machine.system = system
    monkeypatch.setenv("DISPLAY", display)
    assert start.main([]) == 0
    assert machine.commands[-1].endswith(f".venv/{python} -m fairdesk")


def test_arguments_and_exit_status_pass_through(machine):
    machine.failing = "pytest"
    assert start.main(["test", "-k", "eod"]) == 7
    assert machine.commands[-1].endswith("-m pytest -n auto --maxprocesses 4 -k eod")
    assert start.main(["inspect", "loans.csv"]) == 0
    assert machine.commands[-1].endswith("-m fairdesk inspect loans.csv")


def test_it_installs_again_only_for_the_test_tools_or_a_changed_project(machine, tmp_path):
    def installs_after(arguments):
        start.main(arguments)
        return machine.ran("pip install")

    assert [installs_after(arguments) for arguments in ([], [], ["test"], ["test"], [])] == [1, 1, 2, 2, 2]
    assert machine.ran(".[dev]") == 1
    (tmp_path / "pyproject.toml").write_bytes(b"[project]\nname = 'changed'")
    assert installs_after([]) == 3
    assert machine.ran("-m venv") == 1


def test_an_environment_whose_python_is_gone_is_made_again(machine):
    start.main([])
    machine.has_environment = False
    start.main([])
    assert (machine.ran("-m venv"), machine.ran("pip install")) == (2, 2)


def test_a_failed_install_is_tried_again(machine, capsys):
    machine.failing = "install"
    assert [start.main([]), start.main([])] == [1, 1]
    assert (machine.ran("pip install"), machine.ran("-m fairdesk")) == (2, 0)
    assert "Check the network" in capsys.readouterr().err


def test_root_gets_what_is_missing_and_no_more(machine, tmp_path):
    machine.absent = ("libEGL.so.1", "libxcb-cursor.so.0", "ensurepip")
    (tmp_path / "font.ttf").unlink()
    assert start.main([]) == 0
    assert machine.commands[1].endswith(f"recommends libegl1 fonts-dejavu-core python3.{sys.version_info.minor}-venv")


def test_another_user_gets_the_one_command(machine, monkeypatch, capsys):
    machine.root, machine.absent = False, ("libxcb-cursor.so.0",)
    monkeypatch.setenv("DISPLAY", ":0")
    assert start.main([]) == 1
    assert "sudo apt-get install -y libxcb-cursor0\n" in capsys.readouterr().err
    assert not machine.commands


def test_another_linux_is_told_and_goes_on(machine, capsys):
    machine.apt, machine.absent = False, ("libgomp.so.1",)
    assert start.main([]) == 0
    assert "libgomp1" in capsys.readouterr().err
    assert not machine.ran("apt-get")


def test_macos_without_openmp(machine, capsys):
    machine.system, machine.failing = "Darwin", "import lightgbm"
    assert start.main([]) == 1
    assert "brew install libomp" in capsys.readouterr().err


def test_an_old_python_is_told_so(machine, monkeypatch, capsys):
    monkeypatch.setattr(start, "OLDEST_PYTHON", (99, 0))
    assert start.main([]) == 1
    assert "needs Python" in capsys.readouterr().err
    assert not machine.commands


def test_the_real_probes(tmp_path):
    assert start.succeeds([sys.executable, "-c", ""])
    assert not start.succeeds([sys.executable, "-c", "raise SystemExit(1)"])
    assert not start.succeeds([tmp_path / "python"])
    assert not start.loads(str(tmp_path / "libabsent.so"))
