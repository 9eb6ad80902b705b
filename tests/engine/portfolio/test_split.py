import numpy as np
import pytest

from fairdesk.engine.portfolio.split import row_hashes
from fairdesk.engine.reading.table import Column
from tests.engine.applicants import column_of, intake_of, refused

RANDOM = np.random.default_rng(0)
FILE = {
    "id": np.arange(1000),
    "group": RANDOM.choice(["a", "b"], 1000),
    "repaid": RANDOM.permutation(np.repeat([1, 0], [900, 100])),
    "ltv": np.array([60, 80, "Exempt", "Waived", None], object)[RANDOM.integers(0, 5, 1000)],
}


def parts_of(columns=None, **settings):
    return intake_of(FILE | (columns or {}), existing=None, outcome={"column": "repaid", "good": 1}, **settings).parts


def test_the_default_split_is_stratified_and_uses_each_row_once():
    parts = parts_of()
    assert [np.bincount(FILE["repaid"][rows]).tolist() for rows in parts] == [[50, 450], [20, 180], [30, 270]]
    assert sorted(np.concatenate(parts)) == list(range(1000))
    assert [len(rows) for rows in parts_of(split={"shares": [0.7, 0.1, 0.2]})] == [700, 100, 200]


def test_the_seed_decides_the_draw():
    assert parts_of(seed=1).test.tolist() == parts_of(seed=1).test.tolist()
    assert len(np.intersect1d(parts_of(seed=1).test, parts_of(seed=2).test)) < 130


def test_copies_of_a_row_are_spread_over_the_parts():
    assert [len(set(zip(FILE["group"][rows], FILE["ltv"][rows], strict=True))) for rows in parts_of()] == [10] * 3


def test_a_file_in_another_order_gives_the_same_applicants_in_the_same_order():
    order = np.random.default_rng(1).permutation(1000)
    shuffled = {name: cells[order] for name, cells in FILE.items() if name != "id"}
    for ours, theirs in zip(parts_of(), parts_of(shuffled), strict=True):
        assert all(FILE[name][ours].tolist() == shuffled[name][theirs].tolist() for name in shuffled)


def test_a_row_s_hash_does_not_depend_on_its_batch():
    cells = [-0.0, 7, "Exempt", None]
    together = row_hashes([column_of(cells)], 4, 0).tolist()
    assert len(set(together)) == 4
    assert together == [row_hashes([column_of([cell])], 1, 0)[0] for cell in (0, 7, " exempt", None)]


def test_by_column():
    parts = parts_of({"part": ["Fit"] * 600 + ["tune "] * 100 + ["TEST"] * 300}, split={"column": "part"})
    assert [sorted(rows) for rows in parts] == [list(range(*ends)) for ends in ((600,), (600, 700), (700, 1000))]


def test_by_date_the_latest_rows_are_the_test_and_no_day_is_parted():
    days = np.random.default_rng(1).integers(19_000, 19_060, 1000).astype(float)
    fit, tune, test = (days[rows] for rows in parts_of({"on": Column("on", "date", days)}, split={"date": "on"}))
    assert fit.max() < tune.min() <= tune.max() < test.min()
    assert [len(fit), len(tune), len(test)] == pytest.approx([500, 200, 300], abs=25)


def test_by_customer_nobody_is_on_two_sides():
    customers = np.array([None if n % 4 == 0 else f"c{n % 199}" for n in range(1000)], object)
    parts = parts_of({"client": customers, "income": np.sqrt(FILE["id"])}, split={"customer": "client"})
    sides = [set(customers[rows]) for rows in parts]
    assert all(None in side for side in sides)
    assert sum(len(side - {None}) for side in sides) == 199
    assert [len(rows) for rows in parts] == pytest.approx([500, 200, 300], abs=5)


def test_in_sample():
    assert [sorted(rows) for rows in parts_of(split={"in_sample": True})] == [list(range(1000))] * 3


@pytest.mark.parametrize(
    ("way", "cells", "key", "setting"),
    [
        ("column", ["train", "test"], "split.values", "split.column"),
        ("column", ["fit", None], "split.values", "split.column"),
        ("column", ["fit", "test"], "split.too_few", "split"),
        ("date", ["spring", "autumn"], "split.not_dates", "split.date"),
        ("date", [2024, 2024], "split.too_few", "split"),
        ("customer", ["x", "y"], "split.too_few", "split"),
    ],
)
def test_faults(way, cells, key, setting):
    with refused(key, setting):
        parts_of({"by": cells * 500}, split={way: "by"})
