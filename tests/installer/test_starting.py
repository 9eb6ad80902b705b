"""The ways that Windows and macOS start the application, acted out on any system."""

import os
import subprocess
import sys

import pytest

from start import ROOT

DOUBLE_CLICK = """
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from fairdesk.gui import app

class Window(app.MainWindow):
    def finish_starting(self):
        for name in ("script.py", "loans.fairdesk"):
            QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(name))
        QApplication.exit()

    def open(self, path):
        print(path)

app.MainWindow = Window
app.open_window(None)
"""
NO_CONSOLE = "import runpy, sys; sys.stdout = sys.stderr = None; runpy.run_path(sys.argv.pop(1), run_name='__main__')"


@pytest.mark.slow
def test_a_project_that_macos_sends_is_opened(tmp_path):
    environment = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", DOUBLE_CLICK], env=environment, text=True, timeout=120)
    assert said.split() == ["loans.fairdesk"]


@pytest.mark.slow
def test_a_study_runs_with_no_console(tmp_path):
    (tmp_path / "loans.csv").write_text("sex,decision\n" + "man,yes\nwoman,no\nwoman,yes\n" * 50, "ascii")
    study = 'data.file = "loans.csv"\nexisting = { decision = "decision", approved = ["yes"] }\n'
    (tmp_path / "study.toml").write_text(study + 'attribute = [{ column = "sex" }]', "ascii")
    command = [ROOT / "installer" / "launcher.py", "run", "study.toml", "--out", "results", "--export", "csv"]
    subprocess.check_call([sys.executable, "-c", NO_CONSOLE, *command], cwd=tmp_path)
    assert "woman" in (tmp_path / "results" / "groups.csv").read_text("utf-8")
