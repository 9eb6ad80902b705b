"""The time and memory to load a clean CSV, against pandas.read_csv.

Run `python tests/benchmarks/loading.py [ROWS]`. Each reading is made in a new process, and the best of three counts.
"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fairdesk.engine.data.reading import read_table
from fairdesk.engine.study.reading import Source

TARGET = 2.0
REPEATS = 3


def write_loans(path, rows, mixed):
    rng = np.random.default_rng(0)
    columns = {
        "id": np.arange(rows),
        "defaulted": rng.binomial(1, 0.07, rows),
        "utilisation": rng.random(rows).round(9),
        "age": rng.integers(18, 90, rows),
        "debt_ratio": rng.lognormal(size=rows).round(9),
        "income": pa.array(rng.lognormal(8.5, 0.7, rows).round(), mask=rng.random(rows) < 0.2),
        **{name: rng.poisson(2, rows) for name in ("late_30", "late_60", "late_90", "lines", "mortgages", "children")},
    }
    if mixed:
        columns |= {
            "id": [f"A{number:08}" for number in rng.permutation(rows)],
            "sex": rng.choice(["female", "male"], rows),
            "region": rng.choice(["Île-de-France", "Bretagne", "Occitanie"], rows),
            "opened": np.datetime64("2015-01-01") + rng.integers(0, 3650, rows),
        }
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def with_pandas(path):
    return len(pd.read_csv(path))


def with_fairdesk(path):
    return read_table(Source(file=path, id="id")).rows


def peak_megabytes():
    """Where the system tells it, as Linux does."""
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024 if status.exists() else float("nan")


def measure(read, path):
    start, used = time.perf_counter(), time.process_time()
    rows = read(path)
    return time.perf_counter() - start, peak_megabytes(), rows, time.process_time() - used


def main(rows):
    context = multiprocessing.get_context("spawn")
    ratios = []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        path = Path(folder) / "loans.csv"
        for label, mixed in (("numbers", False), ("numbers, text and dates", True)):
            pool.submit(write_loans, path, rows, mixed).result()
            runs = [
                [pool.submit(measure, read, path).result() for read in (with_pandas, with_fairdesk)]
                for _ in range(REPEATS)
            ]
            theirs, ours = (min(each) for each in zip(*runs, strict=True))
            assert theirs[2] == ours[2] == rows
            ratios.append(ours[0] / theirs[0])
            print(f"{rows:,} rows of {label}, {path.stat().st_size / 1e6:.0f} MB")
            print(f"  pandas.read_csv {theirs[0]:5.2f} s ({theirs[3]:.2f} s of CPU), peak {theirs[1]:.0f} MB")
            print(f"  FairDesk        {ours[0]:5.2f} s ({ours[3]:.2f} s of CPU), peak {ours[1]:.0f} MB")
            print(f"  ratio {ratios[-1]:.2f}, against a target of {TARGET}")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_500_000))
