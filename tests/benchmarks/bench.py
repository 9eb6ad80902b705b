"""What the benchmarks share: their files, their clocks, and the form of a figure."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

OUTCOME = "SeriousDlqin2yrs"
MEASURED = ("RevolvingUtilizationOfUnsecuredLines", "DebtRatio", "MonthlyIncome")
AGES = {"column": "age", "groups": {"young": "<35", "middle": "35-65", "old": ">65"}, "reference": "old", "unknown": 0}


@dataclass(frozen=True)
class Ratio:
    """`value` must be at most `target`, or at least it. It is None where it could not be measured.

    A figure with no `target` is only reported.
    """

    work: str
    value: float | None
    target: float | None
    behind: str
    at_least: bool = False

    @property
    def met(self):
        if self.target is None:
            return True
        return self.value is not None and (self.value >= self.target if self.at_least else self.value <= self.target)

    def __str__(self):
        value = "not measured" if self.value is None else f"{self.value:.3g}"
        if self.target is None:
            return f"| {self.work} | {value} | none | | {self.behind} |"
        target = f"{'≥' if self.at_least else '≤'} {self.target:g}"
        return f"| {self.work} | {value} | {target} | {'met' if self.met else 'MISSED'} | {self.behind} |"


@dataclass(frozen=True)
class Bench:
    """`credit` is the file of Give Me Some Credit. `scale` shrinks the files that are made from it."""

    credit: Path
    folder: Path
    error_parity: Path
    scale: float
    bisg_peers: Path | None = None
    release: Path | None = None
    hmda: Path | None = None

    def rows(self, full):
        return round(full * self.scale)

    @cached_property
    def loans(self):
        return pd.read_csv(self.credit, index_col=0).reset_index(drop=True)

    def resampled(self, rows, seed=0):
        """Loans drawn with replacement, each measured quantity moved by some 5%."""
        draw = np.random.default_rng(seed)
        frame = self.loans.iloc[draw.integers(len(self.loans), size=rows)].reset_index(drop=True)
        return frame.assign(**{name: (frame[name] * draw.lognormal(0, 0.05, rows)).round(6) for name in MEASURED})

    def csv(self, rows):
        path = self.folder / f"loans-{rows}.csv"
        if not path.exists():
            csv.write_csv(pa.Table.from_pandas(self.resampled(self.rows(rows))), path)
        return path


def settings(file, **repair):
    """The study of Give Me Some Credit by age, at a gain of 1 and a loss of 20."""
    return {
        "data": {"file": str(file)},
        "outcome": {"column": OUTCOME, "good": 0},
        "attribute": [AGES],
        "money": {"gain": 1, "loss": 20},
        "repair": {"attribute": "age", "criterion": "equal_opportunity", "limits": [0.15, 0.05, 0.01]} | repair,
    }


def seconds(work, repeats=1):
    """The median of so many tries."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def apart(work, *arguments):
    """In a new process, whose memory and imports owe nothing to this one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes():
    """Where the system tells it, as Linux does. `resource` would count the peak of the parent process too."""
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6 if status.exists() else float("nan")
