"""The packages' own guards. `installer/prove.py` builds and runs the real ones."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import build
import linux_packages
from fairdesk import __version__
from start import SetupError


def test_the_installers_carry_the_program_s_version():
    assert build.version() == __version__


@pytest.mark.parametrize(
    ("source", "carried"),
    [
        ("/lib/x86_64-linux-gnu/libxcb-cursor.so.0", True),
        ("/usr/lib/aarch64-linux-gnu/libgomp.so.1", True),
        ("/usr/lib/x86_64-linux-gnu/libpython3.11.so.1.0", True),
        ("/usr/lib/python3.11/lib-dynload/_bz2.cpython-311-x86_64-linux-gnu.so", True),
        ("/lib/x86_64-linux-gnu/libstdc++.so.6", False),
        ("/lib/x86_64-linux-gnu/libfontconfig.so.1", False),
    ],
)
def test_it_carries_what_a_desktop_may_lack_and_no_more(source, carried):
    assert linux_packages.is_carried(source) == carried


def test_an_application_over_the_limit_is_not_packed(tmp_path, monkeypatch):
    monkeypatch.setattr(linux_packages, "_shrink", lambda application: None)
    with (tmp_path / "library").open("wb") as stream:
        stream.truncate(401_000_000)
    with pytest.raises(SetupError, match="401 MB, over its 400"):
        linux_packages.package(tmp_path, "1.0", tmp_path)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="it links Linux libraries")
def test_a_library_that_is_neither_carried_nor_declared_stops_the_build(tmp_path):
    def link(name, source, *libraries):
        command = ["gcc", "-shared", "-fPIC", "-o", name, "-xc", "-", "-L.", *libraries]
        subprocess.run(command, input=source.encode(), cwd=tmp_path, check=True)

    link("libinner.so", "int puts(const char *); int inner(char *text) { return puts(text); }")
    link("libouter.so", "int inner(char *); int outer(char *text) { return inner(text); }", "-linner")
    assert linux_packages.dependencies(tmp_path)[0].startswith("libc6 (>= 2.")
    (tmp_path / "libinner.so").unlink()
    with pytest.raises(SetupError, match=r"libinner\.so: linked to"):
        linux_packages.dependencies(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in compiler is no Windows program")
def test_the_newest_inno_setup_is_found_in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("ProgramFiles(x86)", str(tmp_path / "x86"))
    monkeypatch.setenv("ProgramFiles", str(tmp_path / "x64"))
    assert build.inno_setup() is None
    for folder in ("x86/Inno Setup 6", "x64/Inno Setup 7"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "ISCC").touch(0o755)
        assert build.inno_setup() == str(tmp_path / folder / "ISCC")


def test_the_manual_names_the_oldest_systems_that_the_builds_run_on():
    manual = (build.ROOT / "docs/installing.md").read_text("utf-8")
    spec = (build.HERE / "fairdesk.spec").read_text("utf-8")
    workflow = (build.ROOT / ".github/workflows/installers.yml").read_text("utf-8")
    (macos,) = re.findall(r'"LSMinimumSystemVersion": "([\d.]+)"', spec)
    (ubuntu,) = re.findall(r"runs-on: ubuntu-([\d.]+)", workflow)
    assert f"macOS {macos} or later" in manual
    assert f"builds on Ubuntu {ubuntu}" in manual


@pytest.mark.skipif(sys.platform != "linux", reason="Only the Linux build has links.")
def test_a_library_that_two_wheels_carry_is_kept_once(tmp_path):
    for wheel, other in (("numpy", b"1"), ("scipy", b"2")):
        (folder := tmp_path / "_internal" / f"{wheel}.libs").mkdir(parents=True)
        (folder / "same.so").write_bytes(b"0")
        (folder / "other.so").write_bytes(other)
    linux_packages.link_copies(tmp_path)
    assert {path.name: (path.is_symlink(), path.read_bytes()) for path in folder.iterdir()} == {
        "same.so": (True, b"0"),
        "other.so": (False, b"2"),
    }
