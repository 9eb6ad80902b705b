"""Runs the tests with every run-time library at its lower bound: python -m tools.lowest_versions [PYTEST ARGUMENTS]"""

import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def lowest_versions(pyproject: str) -> list[str]:
    """Each requirement of the product and of its cluster extra, pinned to its lower bound."""
    project = tomllib.loads(pyproject)["project"]
    requirements = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    if unbounded := [each for each in requirements if ">=" not in each]:
        raise SystemExit(f"pyproject.toml gives no lower bound for {', '.join(unbounded)}")
    return [each.replace(">=", "==") for each in requirements]


def main(arguments: list[str]) -> int:
    pins = lowest_versions((ROOT / "pyproject.toml").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, "Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        install = subprocess.call([python, "-m", "pip", "install", "--quiet", "-e", ".[test]", *pins], cwd=ROOT)
        return install or subprocess.call([python, "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
