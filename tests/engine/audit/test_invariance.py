"""Ways of writing the same applicants that must change no figure."""

import numpy as np
import pandas as pd
import pytest

from tests.engine.lender import AGES, loans
from tests.engine.studies import tables_on

pytestmark = pytest.mark.slow

FROM_COUNTS = ["groups", "disparities", "candidates", "performance", "calibration", "overrides", "along"]
FROM_MODELS = ["proxies", "drivers"]
STUDY = {
    "attribute": [AGES, {"column": "sex"}, {"cross": ["age", "sex"]}],
    "outcome": {"column": "status", "good": "repaid"},
    "money": {"loss": "exposure", "amount": "amount"},
    "existing": {"decision": "granted", "approved": "yes", "score": "bureau", "cutoff": 640}
    | {"price": "debt", "controls": ["home", "noise"]},
}


def audit(frame, **data):
    return tables_on(frame, {"id": "id", "segment": "home", **data}, **STUDY)


def check_alike(first, second, names):
    for name in names:
        assert len(first[name])
        tables = [each[name].drop(columns="note", errors="ignore") for each in (first, second)]
        keys = [key for key in ("segment", "attribute", "group", "metric", "input", "band") if key in tables[0]]
        ordered = (each.sort_values(keys, kind="stable", ignore_index=True) for each in tables)
        pd.testing.assert_frame_equal(*ordered, rtol=1e-9, atol=1e-12, obj=name)


@pytest.mark.parametrize(("seed", "rows"), [(1, 60), (2, 300), (3, 900)])
def test_a_row_of_weight_k_is_k_copies(seed, rows):
    frame = loans(rows, seed)
    weight = np.random.default_rng(seed).integers(0, 6, rows)
    repeated = frame.loc[frame.index.repeat(weight)]
    check_alike(audit(frame.assign(k=weight), weight="k"), audit(repeated), FROM_COUNTS)


@pytest.mark.parametrize("seed", [1, 2])
def test_shuffling_the_rows_and_the_columns_changes_no_figure(seed):
    frame = loans(700, seed)
    shuffled = frame.sample(frac=1, random_state=seed).iloc[:, ::-1]
    check_alike(audit(frame), audit(shuffled), FROM_COUNTS + FROM_MODELS)


@pytest.mark.parametrize("seed", [1, 2])
def test_renaming_the_groups_changes_no_figure(seed):
    frame = loans(701, seed)
    renamed = audit(frame.assign(sex=frame.sex.map({"F": "Zwoman", "M": "Aman"})))
    back = {name: table.replace({"Zwoman": "F", "Aman": "M"}, regex=True) for name, table in renamed.items()}
    check_alike(audit(frame), back, FROM_COUNTS + FROM_MODELS)
