"""Two small files: with every export against an earlier release, on a busy machine, and to the window's first gaps."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from tests.benchmarks.bench import Ratio
from tests.benchmarks.window import python

HMDA, CARDS = "The HMDA file", "The credit-cards sample"
TARGETS = {HMDA: 0.4, CARDS: 0.6}
_IMPORT_ALL = """
import contextlib, importlib, pkgutil, fairdesk
for module in pkgutil.walk_packages(fairdesk.__path__, "fairdesk."):
    with contextlib.suppress(ImportError):
        importlib.import_module(module.name)
"""


def studies(bench):
    return {HMDA: [str(bench.hmda.resolve())], CARDS: ["--sample", "credit-cards"]}


@cache
def compiled(bench, checkout):
    """An installed program has its bytecode, and so has each library that it imports."""
    python(bench, "-c", _IMPORT_ALL, checkout=checkout)


def command(bench, name, checkout=None):
    """The seconds of a run with every export, on the clock and of CPU. Windows does not tell the latter."""
    compiled(bench, checkout)
    out, start, before = tempfile.mkdtemp(dir=bench.folder), time.perf_counter(), os.times()
    python(bench, "-m", "fairdesk", "run", *studies(bench)[name], "--out", out, checkout=checkout)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


idle = cache(command)


def exports(bench):
    for name, target in TARGETS.items():
        work = f"{name} with every export, over the release"
        if not bench.release:
            yield Ratio(work, None, target, "name a checkout with --release")
            continue
        theirs, ours = command(bench, name, bench.release.resolve()), idle(bench, name)
        behind = "{:.1f} s ({:.1f} s of CPU), against {:.1f} s ({:.1f} s)".format(*ours, *theirs)
        yield Ratio(work, ours[0] / theirs[0], target, behind)


def busy(bench):
    for name in TARGETS:
        alone = idle(bench, name)[1]
        others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
        try:
            beside = command(bench, name)[1]
        finally:
            for other in others:
                other.kill()
                other.wait()
        work = f"{name}: its CPU with another process busy on each core, over that alone"
        yield Ratio(work, beside / alone if alone else None, 1.3, f"{beside:.1f} s, against {alone:.1f} s")


def raw_gaps(bench):
    from fairdesk.engine.audit.hmda_study import standard_study
    from fairdesk.engine.study import save_study
    from fairdesk.engine.study.file import sample_study

    compiled(bench, None)
    save_study(standard_study(bench.hmda), hmda := bench.folder / "hmda.toml")
    for name, study in ((HMDA, hmda), (CARDS, sample_study("credit-cards"))):
        seconds = float(python(bench, "-m", __name__, str(study)))
        yield Ratio(f"{name}: from Run to the raw gaps on the screen, over 2 s", seconds / 2, 1, f"{seconds:.2f} s")


def first_gaps(study):
    """The seconds from Run, on a study whose file is read, until its first results have been painted."""
    from PySide6.QtWidgets import QApplication

    from fairdesk.gui.main_window import MainWindow
    from tests.benchmarks.session import longest_block

    application, window = QApplication([]), MainWindow()
    window.resize(1366, 768)
    window.show()
    window.finish_starting()
    window.open(study)
    longest_block(lambda: window.app.study and window.app.study.data_profile and not window.runs.worker.busy)
    start = time.perf_counter()
    window.view.run()
    longest_block(lambda: window.app.study.results)
    application.processEvents()
    window.repaint()
    seconds = time.perf_counter() - start
    window.app.study.update(modified=False)
    window.close()
    return seconds


if __name__ == "__main__":
    print(first_gaps(Path(sys.argv[1])))
