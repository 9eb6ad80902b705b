"""The window, in a new process with settings of its own. With no display it is drawn off screen."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np

from fairdesk.engine.study import parse_study, save_study
from tests.benchmarks.bench import Ratio, settings

STARTS = 9
_TELL_WHEN_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

class Watch(QObject):
    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

def watched(show, watch=Watch()):
    return lambda window: (window.installEventFilter(watch), show(window))

QMainWindow.show, QMainWindow.showMaximized = watched(QMainWindow.show), watched(QMainWindow.showMaximized)
"""
BARE = "application = QApplication([]); window = QMainWindow(); window.show(); application.exec()"
FAIRDESK = "from fairdesk.cli import main; main([])"


def python(bench, *arguments, checkout=None):
    """Another `checkout` is run by the Python of its own .venv."""
    own = {"XDG_CONFIG_HOME": str(bench.folder / "settings"), "XDG_DATA_HOME": str(bench.folder / "settings")}
    # An installed program has its bytecode, whatever this shell's settings.
    own |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.folder / "bytecode")}
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        own["QT_QPA_PLATFORM"] = "offscreen"
    program = (
        shutil.which("python", path=os.pathsep.join(map(str, checkout.glob(".venv/*")))) if checkout else sys.executable
    )
    done = subprocess.run([program, *arguments], cwd=checkout, env=os.environ | own, text=True, capture_output=True)
    assert not done.returncode, done.stderr
    return done.stdout


def start(bench):
    def painted(program):
        begun = time.perf_counter()
        python(bench, "-c", _TELL_WHEN_PAINTED + program)
        return time.perf_counter() - begun

    bare, ours = np.median([(painted(BARE), painted(FAIRDESK)) for _ in range(STARTS)], axis=0)
    yield Ratio(
        "Start to a painted window, over a bare PySide6 one", ours / bare, 1.5, f"{ours:.2f} s, against {bare:.2f} s"
    )


def window(bench):
    study = parse_study(settings(bench.csv(1_500_000), methods=["cutoff", "group_cutoffs"]))
    save_study(study, path := bench.folder / "large.toml")
    python(bench, "-c", "import fairdesk.gui.study_view, fairdesk.gui.controllers.projects, tests.benchmarks.session")
    blocks, cancels, moves = json.loads(python(bench, "-m", "tests.benchmarks.session", str(path)))
    for work, times, most in (
        (f"Moving the cut-off on {bench.rows(1_500_000):,} rows, on the slowest page", moves, 33),
        ("The longest that the window is blocked", blocks, 100),
        ("The slowest Cancel", cancels, 1000),
    ):
        behind = ", ".join(f"{name} {time:.0f}" for name, time in times.items())
        yield Ratio(f"{work}, over {most:,} ms", max(times.values()) / most, 1, f"in ms: {behind}")
