import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.table import Column
from tests.engine.applicants import intake_of
from tests.engine.lender import loans, results_of, written

DRAW = np.random.default_rng(0)
COARSE = pd.DataFrame(
    {
        "group": DRAW.choice(["a", "b"], 1000),
        "repaid": DRAW.binomial(1, 0.8, 1000),
        "late": DRAW.poisson(1, 1000),
        "band": DRAW.integers(0, 40, 1000),
    }
)
FINE = COARSE.assign(income=DRAW.integers(200, 900, 1000) * 100, debt=DRAW.uniform(size=1000).round(3))


def prepared(frame, **settings):
    return intake_of(dict(frame.items()), existing=None, outcome={"column": "repaid", "good": 1}, **settings)


def warnings_of(intake):
    return {each.key: each.values for each in intake.warnings if each.key.startswith("rows.")}


@pytest.mark.parametrize(
    ("frame", "again", "identifier"),
    [
        (FINE, range(1000), None),
        (FINE, [*range(1000)] * 2, None),
        (FINE, range(100), None),
        (FINE, range(3), None),
        (FINE, range(300), "numbered anew"),
        (COARSE, range(1000), None),
        (COARSE, range(7), "repeated too"),
    ],
)
def test_repeats_are_counted_and_kept_in_one_part(frame, again, identifier):
    source = np.r_[np.arange(1000), again]
    rows = frame.iloc[source]
    if identifier:
        rows = rows.assign(id=source if identifier == "repeated too" else np.arange(len(source)))
    intake = prepared(rows, data={"id": "id"} if identifier else {})
    repeats = len(again) if identifier else int(rows.duplicated().sum())
    assert warnings_of(intake) == {"rows.repeated": {"repeats": repeats, "rows": len(source)}}
    assert sum(len(set(source[part])) for part in intake.parts) == 1000
    assert [len(part) / len(source) for part in intake.parts] == pytest.approx([0.5, 0.2, 0.3], abs=0.01)


@pytest.mark.parametrize(
    "frame",
    [
        COARSE,
        COARSE.drop(columns="band"),
        COARSE.assign(id=range(1000)),
        pytest.param(COARSE.assign(a=COARSE.band * 2, b=COARSE.band + 7, c=-COARSE.band), id="columns that agree"),
        pytest.param(FINE.mask(np.outer(FINE.index < 150, FINE.columns.isin(["income", "debt", "band"])), 0), id="0"),
    ],
)
def test_rows_that_are_alike_by_chance_are_no_repeats(frame):
    assert frame.drop(columns="id", errors="ignore").duplicated().sum() > 100
    intake = prepared(frame)
    assert (warnings_of(intake), intake.repeats) == ({}, None)


def test_two_exports_that_each_bear_their_date_are_repeats():
    days = Column("day", "date", np.repeat([19753.0, 19782.0], 1000))
    intake = prepared({**pd.concat([FINE, FINE]), "day": days})
    assert warnings_of(intake) == {"rows.repeated": {"repeats": 1000, "rows": 2000}}
    assert sum(len(set(part % 1000)) for part in intake.parts) == 1000
    assert not warnings_of(prepared({**COARSE, "day": days.take(np.arange(0, 2000, 2))}))


def test_a_split_column_that_parts_the_copies_is_named():
    parts = ["fit"] * 500 + ["tune"] * 200 + ["test"] * 400
    intake = prepared(pd.concat([FINE, FINE[:100]]).assign(part=parts), split={"column": "part"})
    assert warnings_of(intake)["rows.repeats_parted"] == {"rows": 100, "column": "part"}


def test_a_doubled_period_is_pointed_out(tmp_path):
    results, later = results_of("audit"), loans(300, seed=1)
    period = measure_period(Project(results.study, results), written(pd.concat([later, later]), tmp_path / "q2.csv"))
    assert [each.values for each in period.notes if each.key == "rows.repeated"] == [{"repeats": 300, "rows": 600}]
