"""The figures of docs/redlining.md: planted lenders, shuffled tracts, and a made-up state with its map.

    python -m tests.benchmarks.redlining [planted] [shuffled] [state]

They need ../shared/data. The exit status is 1 if a target is missed.
"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from fairdesk.engine.analyses.redlining import records
from fairdesk.engine.analyses.redlining.comparison import compare, tally
from fairdesk.engine.analyses.redlining.screening import KINDS, screen
from fairdesk.engine.audit.hmda_study import HmdaFile
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.reading.table import Table
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.run import run_study
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Redlining
from tests.benchmarks.bench import Ratio, apart, peak_megabytes, seconds
from tests.engine.markets import study_of, zipped

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "hmda"
PLANTED = {1: (0.26, 0.16), 0.5: (0.67, 0.44), 0.3: (0.81, 0.73), 0.15: (0.97, 0.94)}
"""By the share of minority-tract applications kept: the lenders that the examiner's test flags, and the material."""
PLACE = ["census_tract", "tract_minority_population_percent"]
DRAWS, SHUFFLES, ROWS, LENDERS, ACROSS, DOWN = 3, 40, 1_000_000, 1000, 100, 90


def district():
    """The District's records as the analysis reads them, each lender's applications, and nobody's named peers."""
    study = study_of(file := FOLDER / "market_dc_2023.csv.gz", lender="B4TYDEB6GKMZO031MB27")
    market, _ = records.read_columns(Source(file=file), records.NEEDED, Progress())
    rows = records.comparable_records(study, Table("", 0, {}), market, [])
    rows["black_hispanic"] = rows.tract.map(records.read_tracts(FOLDER / "tracts_dc_2020.csv", Progress())[0])
    return rows, np.bincount(rows.lei.cat.codes), np.zeros(len(rows.lei.cat.categories), bool)


def planted(folder):
    (rows, sizes, named), draw = district(), np.random.default_rng(1)
    for kept, expected in PLANTED.items():
        found = []
        for lender in np.repeat(np.flatnonzero(sizes >= 60), 1 if kept == 1 else DRAWS):
            left = rows[(rows.lei.cat.codes != lender) | (rows.minority <= 50) | (draw.random(len(rows)) < kept)]
            line = compare(None, "", "", [tally(left, (left.minority > 50).to_numpy(), lender, named)], lender)
            found.append((line.odds.p_value < 0.05 and line.shortfall > 0, line.finding == "material"))
        for name, share, target in zip(("flagged", "material"), np.mean(found, axis=0), expected, strict=True):
            error = math.sqrt(2 * target * (1 - target) / len(found))
            work = f"{kept:.0%} kept, {name}: standard errors from {target:.0%}"
            yield Ratio(work, abs(share - target) / error, 2, f"{share:.0%} of {len(found)}")


def shuffled(folder):
    """A lender counts if any of its six comparisons is material. A tally holds every lender's figures."""
    (rows, sizes, named), draw, found = district(), np.random.default_rng(1), []
    for _ in range(SHUFFLES):
        rows[["minority", "black_hispanic"]] = draw.permutation(rows[["minority", "black_hispanic"]].to_numpy())
        parts = rows, rows[rows.action == "Originated"]
        tallies = [
            tally(x, (x[column] > least).to_numpy(), 0, named) for x in parts for column, least in KINDS.values()
        ]
        for lender in np.flatnonzero(sizes >= 30):
            found.append(any(compare(None, "", "", [x], lender).finding == "material" for x in tallies))
    work = "Lenders of 30 records or more with a material finding"
    yield Ratio(work, np.mean(found), 0.05, f"{sum(found)} of {len(found)}")


def write_state(folder):
    """The District's 28 columns, with 9,000 tracts of 48 points in 30 counties. Lender 225 is of average size."""
    draw, places = np.random.default_rng(0), np.arange(ACROSS * DOWN)
    x, y = np.divmod(places, DOWN)
    codes = 6_001_000_100 + 2_000_000 * (x // 20 * 6 + y // 15) + 100 * places
    minority = np.clip(45 + 40 * np.sin(x / 7) * np.cos(y / 9) + draw.normal(0, 8, len(x)), 0, 100).round(2)
    tract, sizes = draw.integers(len(codes), size=ROWS), 1 / (np.arange(LENDERS) + 10)
    frame = pd.read_csv(FOLDER / "market_dc_2023.csv.gz").sample(ROWS, replace=True, random_state=0)
    frame["lei"] = np.array([f"MADEUP{each:014}" for each in range(LENDERS)])[
        draw.choice(LENDERS, ROWS, p=sizes / sizes.sum())
    ]
    frame[PLACE[0]], frame[PLACE[1]], frame["county_code"] = codes[tract], minority[tract], codes[tract] // 10**6
    frame.to_csv(folder / "state.csv", index=False)
    steps, flat = np.arange(12), np.zeros(12)
    across, down = np.r_[flat, steps, flat + 12, 12 - steps, 0], np.r_[steps, flat + 12, 12 - steps, flat, 0]
    rings = {}
    for code, left, foot in zip(codes.tolist(), x, y, strict=True):
        east, north = 12 * left + across, 12 * foot + down
        rings[code] = np.c_[-122 + (east + np.sin(north)) / 250, 34 + (north + np.sin(east)) / 300].tolist()
    zipped(folder / "shapes.zip", rings)


def timed(work):
    """The seconds on the clock, and those of the processors, which other programs disturb less."""
    start = time.process_time()
    return np.array([seconds(work), time.process_time() - start])


def run_state(folder):
    file = folder / "state.csv"
    loading = timed(lambda: HmdaFile.read(file))
    settings = Redlining(shapes=folder / "shapes.zip", lender=f"MADEUP{225:014}")
    study = HmdaFile.read(file).study(settings.lender).model_copy(update={"redlining": settings})
    found = []
    whole = timed(lambda: found.append(results := run_study(study)) or result_sheets(results, ENGLISH))
    alone = timed(lambda: screen(study, Table("", 0, {}), Progress()))
    return loading, whole, alone, peak_megabytes(), move_map(found[0])


def move_map(results):
    """The seconds to draw the map, those of the slowest of 40 moves, and those to sharpen it afterwards."""
    from PySide6.QtCore import QPoint, QPointF, Qt
    from PySide6.QtGui import QWheelEvent
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from fairdesk.export.figures import start_qt
    from fairdesk.plots.analysis import AnalysisChart
    from fairdesk.plots.style import LIGHT

    start_qt()
    (chart := AnalysisChart(ENGLISH, LIGHT)).resize(1100, 700)
    chart.show()
    focus = Focus("existing", "race", analysis="redlining", stage="map")
    first = timed(lambda: chart.draw(results, focus) and QApplication.processEvents())
    port, view, moves, at = chart.canvas.viewport(), chart.canvas.getItem(0, 0), [], QPointF(400, 300)
    QTest.qWait(200)
    for step in range(40):
        before, start = view.viewRange(), np.array([time.perf_counter(), time.process_time()])
        if step < 10 or step >= 30:
            turn = QPoint(0, 120 if step < 10 else -120)
            buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(port, QWheelEvent(at, at, QPoint(), turn, *buttons))
        else:
            if step == 10:
                QTest.mousePress(port, Qt.MouseButton.LeftButton, pos=at.toPoint())
            QTest.mouseMove(port, at.toPoint() + QPoint(10, 6) * (step - 9))
        QApplication.processEvents()
        port.repaint()
        moves.append([time.perf_counter(), time.process_time()] - start)
        assert view.viewRange() != before, f"The map stayed still at step {step}"
        if step == 29:
            QTest.mouseRelease(port, Qt.MouseButton.LeftButton)
        QTest.qWait(20)
    time.sleep(0.2)
    return first, np.max(moves, axis=0), timed(lambda: QApplication.processEvents() or port.repaint())


def state(folder):
    write_state(folder)
    loading, whole, alone, peak, (first, move, sharpen) = apart(run_state, folder)
    print(f"Seconds on the clock and of CPU: {loading.round(1)} to load, {first.round(1)} to draw the map,")
    print(f"and {sharpen.round(2)} to sharpen it after a move")
    for work, own in (("Redlining, from the files", alone), ("The whole standard examination", whole)):
        yield Ratio(
            f"{work}, over loading", own[0] / loading[0], 3, f"{own[0]:.1f} s; {own[1] / loading[1]:.2f} in CPU"
        )
    yield Ratio("Peak memory, in GB", peak / 1000, 2, "")
    yield Ratio("The slowest pan or zoom, in ms", 1000 * move[0], 50, f"{1000 * move[1]:.0f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*")
    rows, missed = {"planted": planted, "shuffled": shuffled, "state": state}, 0
    with tempfile.TemporaryDirectory() as folder:
        for name in parser.parse_args().rows or rows:
            for ratio in rows[name](Path(folder)):
                print(f"| `{name}` {ratio}", flush=True)
                missed += not ratio.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
