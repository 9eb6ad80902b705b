"""Time and memory on files of a large lender and of a nation, each run in a new process."""

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from tests.benchmarks.bench import MEASURED, Ratio, apart, peak_megabytes, seconds, settings

METHODS = ["cutoff", "flip", "group_cutoffs", "blind_tilt"]
PARTS = 15


def measure(study):
    """From the file to the result tables: the seconds, the idle and the peak megabytes, and the file's rows."""
    idle, found = peak_megabytes(), []
    time = seconds(lambda: found.append(results := run_study(parse_study(study))) or result_sheets(results, ENGLISH))
    return time, idle, peak_megabytes(), found[0].provenance


def growth(bench):
    small, (time, idle, peak, file) = (
        apart(measure, settings(bench.csv(rows), methods=METHODS)) for rows in (150_000, 1_500_000)
    )
    rows = file.steps[0].rows
    table = rows * len(file.columns) * 8 / 1e6
    work = f"A study of {rows:,} rows, over one of a tenth"
    yield Ratio(work, time / small[0], 12, f"{time:.1f} s, against {small[0]:.1f} s")
    behind = f"{peak - idle:.0f} MB above {idle:.0f} MB; the table is {table:.0f} MB"
    yield Ratio("Its peak memory above the idle program, over the table as float64", (peak - idle) / table, 6, behind)


def write_decisions(bench, folder):
    """The loans, with a lender's score, decision and price, in 17 columns."""
    folder.mkdir()
    for part in range(PARTS):
        frame, draw = bench.resampled(rows := bench.rows(1_000_000), part), np.random.default_rng(PARTS + part)
        late = frame.NumberOfTimes90DaysLate.clip(upper=3)
        score = (720 - 120 * frame[MEASURED[0]].clip(upper=1.2) - 50 * late + draw.normal(0, 30, rows)).round()
        approved = (score >= 620) ^ (draw.random(rows) < 0.03)
        frame = frame.assign(
            id=np.arange(rows) + part * rows,
            sex=draw.choice(["female", "male"], rows),
            region=draw.choice(["north", "east", "south", "west"], rows),
            score=score,
            action=np.where(approved, "approved", "refused"),
            rate=np.where(approved, 20 - score / 50 + draw.normal(0, 0.5, rows), np.nan),
        )
        parquet.write_table(pa.Table.from_pandas(frame), folder / f"part-{part:02}.parquet")


def audit(bench):
    write_decisions(bench, folder := bench.folder / "decisions")
    study = settings(folder)
    del study["repair"]
    study["data"] |= {"id": "id", "segment": "region"}
    study["attribute"] = [*study["attribute"], {"column": "sex"}, {"cross": ["age", "sex"]}]
    scored = {"score": "score", "cutoff": 620, "price": "rate", "controls": ["DebtRatio"]}
    study["existing"] = {"decision": "action", "approved": "approved"} | scored
    time, _, peak, file = apart(measure, study)
    work = f"The peak memory of an audit of {file.steps[0].rows:,} rows of Parquet, over 2 GB"
    yield Ratio(work, peak / 2000, 1, f"{peak:.0f} MB and {time:.0f} s, reading {len(file.columns)} of 17 columns")
