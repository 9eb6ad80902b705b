"""Set FairDesk up in this checkout, and start it.

    python3 installer/start.py             open the window; with no display, run the credit-cards sample
    python3 installer/start.py test [...]  run the tests; the rest goes to pytest
    python3 installer/start.py ...         anything else goes to the fairdesk command

This file needs only the standard library, and loads on older Pythons so that it can tell them they are too old.
"""

from __future__ import annotations

import hashlib
import os
import platform
import runpy
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)

_SYSTEM = runpy.run_path(str(ROOT / "fairdesk" / "system_libraries.py"))
LIBRARIES, X_WINDOW_LIBRARIES, loads = _SYSTEM["LIBRARIES"], _SYSTEM["X_WINDOW_LIBRARIES"], _SYSTEM["loads"]
FONTS = Path("/usr/share/fonts")


class SetupError(Exception):
    """What stopped the set-up, and the way out."""


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    try:
        if sys.version_info < OLDEST_PYTHON:
            raise SetupError(f"FairDesk needs Python 3.11 or later, and this is {platform.python_version()}.")
        if platform.system() == "Linux":
            install_packages(missing_packages())
        python = prepare_environment(testing)
    except SetupError as error:
        tell(str(error))
        return 1
    if testing:
        return call([python, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]], ROOT)
    if arguments or has_display():
        return call([python, "-m", "fairdesk", *arguments])
    results = ROOT / "results" / "credit-cards"
    tell("There is no display, so FairDesk runs its credit-cards sample instead of opening a window.")
    status = call([python, "-m", "fairdesk", "run", "--sample", "credit-cards", "--out", results])
    if status == 0:
        tell(f"The results are in {results}")
    return status


def has_display() -> bool:
    return platform.system() != "Linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing_packages() -> list[str]:
    """What Qt, LightGBM and `venv` need of a Linux system and do not find, by Debian's names."""
    wanted = {**LIBRARIES, **(X_WINDOW_LIBRARIES if os.environ.get("DISPLAY") else {})}
    missing = [package for package, library in wanted.items() if not loads(library)]
    if not any(FONTS.rglob("*.[ot]t[fc]")):
        missing.append("fonts-dejavu-core")
    if not find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def install_packages(packages: list[str]) -> None:
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        tell(f"If FairDesk does not start, install your system's equivalents of these Debian packages: {names}")
        return
    if not is_root():
        command = f"sudo apt-get update && sudo apt-get install -y {names}"
        raise SetupError(f"FairDesk needs some system packages. Run this command, then start again:\n\n    {command}")
    tell(f"Installing system packages: {names}")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    # One unreachable source fails the update, and the packages may well come from another.
    call(["apt-get", "update", "-qq"])
    if call(["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]):
        raise SetupError(f"apt-get could not install {names}. Correct what it reports above, then start again.")


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def prepare_environment(testing: bool) -> Path:
    """The Python of the checkout's .venv, with the project installed as pyproject.toml now describes it."""
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if platform.system() == "Windows" else "bin/python")
    stamp = folder / "fairdesk-installed"
    # An editable install points at the checkout, so one that has moved is installed again.
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    extras = "[dev]" if testing else ""
    if (
        succeeds([python, "-c", ""])
        and stamp.is_file()
        and stamp.read_text("ascii") in (digest + extras, digest + "[dev]")
    ):
        return python
    if not succeeds([python, "-m", "pip", "--version"]):
        tell(f"Making a Python environment in {folder}")
        if call([sys.executable, "-m", "venv", "--clear", folder]):
            raise SetupError(f"{folder} could not be made. Move FairDesk to a folder that you may write to.")
    tell("Installing FairDesk and its libraries. The first time takes a few minutes.")
    if call([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}"], ROOT):
        raise SetupError("pip could not install FairDesk, and says why above. Check the network, then start again.")
    if platform.system() == "Darwin" and not succeeds([python, "-c", "import lightgbm"]):
        raise SetupError("LightGBM needs OpenMP. Run this command, then start again:\n\n    brew install libomp")
    stamp.write_text(digest + extras, "ascii")
    return python


def call(command: Sequence[str | Path], folder: Path | None = None) -> int:
    return subprocess.call(command, cwd=folder)


def succeeds(command: Sequence[str | Path]) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def tell(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
