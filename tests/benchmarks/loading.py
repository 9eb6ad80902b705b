"""The time and memory to load a clean CSV, against pandas.read_csv. Each reading is made in a new process."""

import time

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import Source
from tests.benchmarks.bench import Ratio, apart, peak_megabytes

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
    return load_table(Source(file=path, id="id")).rows


def measure(read, path):
    start = time.perf_counter()
    rows = read(path)
    return time.perf_counter() - start, peak_megabytes(), rows


def loading(bench):
    path, rows = bench.folder / "clean.csv", bench.rows(1_500_000)
    for label, mixed in (("numbers", False), ("numbers, text and dates", True)):
        write_loans(path, rows, mixed)
        runs = [[apart(measure, read, path) for read in (with_pandas, with_fairdesk)] for _ in range(REPEATS)]
        theirs, ours = (min(each) for each in zip(*runs, strict=True))
        assert theirs[2] == ours[2] == rows
        behind = f"{ours[0]:.2f} s and {ours[1]:.0f} MB, against {theirs[0]:.2f} s and {theirs[1]:.0f} MB"
        yield Ratio(f"{rows:,} rows of {label}, over pandas.read_csv", ours[0] / theirs[0], None, behind)
