"""Saving and opening a study's project, against running the study: python -m tests.benchmarks.saving STUDY.toml"""

import sys
import tempfile
import time
from pathlib import Path

from fairdesk.engine.deployment.decisions import apply_policy, saved_policy, why_not_saveable
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.run import run_study
from fairdesk.engine.study import load_study
from fairdesk.export.csv_file import table_bytes


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def main(file):
    study = load_study(file)
    results, running = timed(lambda: run_study(study))
    project = Project(study, results, results.default_policy)
    print(f"run: {running:.1f} s for {len(results.candidates)} policies")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.fairdesk"
        steps = {"save": lambda: save_project(project, path), "open": lambda: load_project(path)}
        steps["monitor the whole file"] = lambda: measure_period(project, study.data.file)
        if why_not_saveable(results.candidates[project.chosen].policy) is None:
            saved = saved_policy(results, project.chosen)
            steps["decide the whole file"] = lambda: table_bytes(apply_policy(saved, study.data.file).sheet)
        for name, work in steps.items():
            seconds = timed(work)[1]
            print(f"{name}: {seconds:.2f} s, {seconds / running:.1%} of the run")
        print(f"project: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
