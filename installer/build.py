"""Build the double-click application for the system that this runs on.

    Linux (Debian or Ubuntu)  a .deb and a .tar.gz
    Windows                   a setup program; needs Inno Setup 6.3 or later
    macOS                     a .dmg; needs `brew install libomp`

This file needs only the standard library.
"""

import argparse
import ntpath
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import linux_packages
import notices
import start
from start import ROOT, SetupError, tell

HERE = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folder_options(parser)
    options = parser.parse_args()
    try:
        print(*build(options.work, options.out), sep="\n")
    except (SetupError, subprocess.CalledProcessError) as error:
        tell(str(error))
        return 1
    return 0


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "application", help="for intermediate files")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="for the installers")


def build(work: Path, out: Path) -> list[Path]:
    """The installers' paths."""
    work, out, system = work.resolve(), out.resolve(), platform.system()
    if system == "Linux":
        start.install_packages(missing_packages())
    package = {"Linux": linux_packages.package, "Windows": windows_setup, "Darwin": disk_image}[system]
    out.mkdir(parents=True, exist_ok=True)
    return package(freeze(prepare_environment(work / "environment"), work), version(), out)


def missing_packages() -> list[str]:
    """PyInstaller can only carry a library that is here, even one for a display that this machine lacks."""
    if not shutil.which("dpkg-deb"):
        raise SetupError("Build the Linux application on Debian or Ubuntu. Its .tar.gz then runs on other systems too.")
    wanted = dict(start.X_WINDOW_LIBRARIES)
    if sys.base_prefix == "/usr":
        wanted[f"libpython3.{sys.version_info.minor}"] = f"libpython3.{sys.version_info.minor}.so.1.0"
    missing = [package for package, library in wanted.items() if not start.loads(library)]
    return sorted({*start.missing_packages(), *missing, *(() if shutil.which("objdump") else ["binutils"])})


def prepare_environment(folder: Path) -> Path:
    """A new one each time: PyInstaller takes in whatever a library might import, so nothing else may be there."""
    tell("Installing FairDesk's libraries and PyInstaller.")
    subprocess.check_call([sys.executable, "-m", "venv", "--clear", folder])
    python = folder / ("Scripts/python.exe" if platform.system() == "Windows" else "bin/python")
    libraries = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    quietly = ["--quiet", "--disable-pip-version-check", "--no-compile"]
    subprocess.check_call([python, "-m", "pip", "install", *quietly, "-r", HERE / "requirements.txt", *libraries])
    if platform.system() == "Darwin" and not start.succeeds([python, "-c", "import lightgbm"]):
        raise SetupError("LightGBM needs OpenMP. Run this command, then build again:\n\n    brew install libomp")
    return python


def freeze(python: Path, work: Path) -> Path:
    """The application's folder."""
    tell("Gathering the application. This takes a few minutes.")
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--workpath={work / 'analysis'}", f"--distpath={work}"]
    subprocess.check_call([python, "-E", "-m", "PyInstaller", *options, HERE / "fairdesk.spec"], cwd=work)
    application = work / "fairdesk"
    (application / "_internal" / notices.NAME).replace(application / notices.NAME)
    return application


def version() -> str:
    ask = "import fairdesk; print(fairdesk.__version__)"
    return subprocess.check_output([sys.executable, "-c", ask], cwd=ROOT, encoding="ascii").strip()


def inno_setup() -> str | None:
    """Its compiler: the one on the PATH, or else the newest. Each major version has a folder of its own."""
    usual = ["%ProgramFiles(x86)%", "%ProgramFiles%", r"%LOCALAPPDATA%\Programs"]
    found = [each for folder in usual for each in Path(ntpath.expandvars(folder)).glob("Inno Setup *")]
    folders = [*os.get_exec_path(), *map(str, sorted(found, key=lambda each: each.name, reverse=True))]
    return shutil.which("ISCC", path=os.pathsep.join(folders))


def windows_setup(application: Path, version: str, out: Path) -> list[Path]:
    if not (compiler := inno_setup()):
        raise SetupError(f"The application is in {application}. To make its setup program, install Inno Setup.")
    name = f"FairDesk-{version}-setup"
    options = ["/Q", f"/DVersion={version}", f"/DApplication={application}", f"/O{out}", f"/F{name}"]
    subprocess.check_call([compiler, *options, HERE / "windows" / "fairdesk.iss"])
    return [out / f"{name}.exe"]


def disk_image(application: Path, version: str, out: Path) -> list[Path]:
    volume = application.with_name("volume")
    shutil.rmtree(volume, ignore_errors=True)
    volume.mkdir()
    application.with_name("FairDesk.app").rename(volume / "FairDesk.app")
    shutil.copy(application / notices.NAME, volume)
    (volume / "Applications").symlink_to("/Applications")
    path = out / f"FairDesk-{version}-{platform.machine()}.dmg"
    subprocess.check_call(
        ["hdiutil", "create", "-volname", "FairDesk", "-srcfolder", volume, "-format", "UDZO", "-ov", path]
    )
    return [path]


if __name__ == "__main__":
    sys.exit(main())
