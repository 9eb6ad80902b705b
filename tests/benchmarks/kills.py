"""Kills a save, an export and a monitor at random moments: python -m tests.benchmarks.kills [TRIES]

Linux only. Each is tried TRIES times (200) with SIGKILL and as often with SIGINT. Writing is a small part of a command,
so three tries in four fall after the writing has begun. The exit status is 1 if anything was lost.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from fairdesk import cli
from fairdesk.engine.base import files
from fairdesk.engine.project.file import ProjectFile, save_project
from fairdesk.engine.study import save_study
from fairdesk.export.folder import UNFINISHED
from tests.engine.lender import AGES, REPAIR, loans, study_of, written

PROJECT = Path("out/project.fairdesk")
RUN, MONITOR = "run study.toml --out out --export csv", f"monitor {PROJECT} q2.csv"


def command(line):
    return cli.main(line.split())


def write_study(limit):
    repair = REPAIR | {"limits": [limit], "methods": ["group_cutoffs"]}
    study = study_of("scored", str(Path("loans.csv").absolute()), attribute=[AGES], repair=repair)
    save_study(study, Path("study.toml").absolute())


def set_up(with_period):
    written(loans(400), Path("loans.csv"))
    written(loans(200, seed=2), Path("q2.csv"))
    write_study(0.3)
    command(RUN)
    if with_period:
        command(f"{MONITOR} --label Q1")
    write_study(0.2)


def save():
    opened = ProjectFile.read(PROJECT)
    save_project(replace(opened.project(), comments={"decision": "Agreed."}), PROJECT, opened)


WORK = {
    "save": save,
    "export": lambda: command(RUN),
    "monitor": lambda: command(f"{MONITOR} --label Q2 --out out --export csv"),
}


def in_child(work, stop=None, delay=0.0, from_writing=False):
    """Gives the exit status, and the seconds in all and from the start of the writing."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        status = 1
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            write_draft, files.LOCK_SECONDS = files._write_draft, 0
            files._write_draft = lambda *arguments: (os.write(writer, b"w"), write_draft(*arguments))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            os.write(writer, b"s")
            status = work() or 0
        finally:
            os._exit(status)
    os.close(writer)
    os.read(reader, 1)
    started = time.perf_counter()
    if from_writing or not stop:
        os.read(reader, 1)
    writing = time.perf_counter()
    if stop:
        time.sleep(delay)
        os.kill(child, stop)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.close(reader)
    return status, time.perf_counter() - started, time.perf_counter() - writing


def contents():
    found = (path for path in Path().rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path: path.read_bytes() for path in found}


def verdict(old, new, stop):
    now = contents()
    if now in (old, new):
        return "as before" if now == old else "finished"
    told = now.pop(PROJECT.with_name(UNFINISHED), None)
    whole = all(now.get(path) in (old.get(path), new.get(path)) for path in {*old, *new, *now})
    return "whole, with the notice" if told and whole and stop == signal.SIGKILL else "LOST"


def tries_of(name, tries, folder, draw):
    def restore():
        os.chdir(folder)
        shutil.rmtree("desk")
        os.chdir(shutil.copytree("start", "desk"))

    os.chdir(folder)
    Path("desk").mkdir()
    os.chdir("desk")
    in_child(lambda: set_up(with_period=name != "export"))
    shutil.copytree(".", "../start")
    old, (done, whole, writing) = contents(), in_child(WORK[name])
    new = contents()
    assert done in (0, 3)
    assert old[PROJECT] != new[PROJECT]
    for stop in (signal.SIGKILL, signal.SIGINT):
        counts = Counter()
        for attempt in range(tries):
            restore()
            late = attempt % 4 > 0
            in_child(WORK[name], stop, draw.uniform(0, writing if late else whole), late)
            counts[found := verdict(old, new, stop)] += 1
            if found == "whole, with the notice" or list(Path().rglob(".fairdesk-*.*")):
                counts["left a lock or a draft"] += 1
                if in_child(WORK[name])[0] != done or contents() != new:
                    counts["BLOCKED"] += 1
        print(f"{name}, {stop.name}, {tries} tries: {dict(counts)}", flush=True)
        yield counts["LOST"] + counts["BLOCKED"]


def main(tries=200):
    # Imported before the fork. Nothing is trained here, since OpenMP does not survive one.
    for module in ("filelock", "lightgbm", "tqdm", "fairdesk.export.bundle"):
        import_module(module)
    lost, draw, home = 0, random.Random(0), Path.cwd()
    for name in WORK:
        with tempfile.TemporaryDirectory() as folder:
            lost += sum(tries_of(name, tries, folder, draw))
            os.chdir(home)
    print(f"lost or blocked: {lost}")
    return int(lost > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
