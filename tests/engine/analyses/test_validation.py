"""A proposed model's validation, against scikit-learn and pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from fairdesk.engine.report.sheets import result_tables
from tests.engine.lender import REPAIR, loans, results_for, study_of
from tests.engine.studies import line, lines


def test_ranking_calibration_and_stability_are_those_of_the_test_rows_in_each_group():
    frame = loans(8000)
    frame["bureau"] += np.random.default_rng(0).random(len(frame))
    frame.loc[(frame.part == "test") & (frame.sex == "F"), "bureau"] -= 30
    frame.loc[:40, "sex"] = "X"
    results = results_for(study_of("scored", repair=REPAIR | {"limits": [0.2], "methods": ["cutoff"]}), frame)
    table = lines(result_tables(results)["validation"], policy=results.verdicts[0].choices["cutoff"])
    edges = frame.bureau[frame.part == "tune"].quantile(np.arange(1, 10) / 10, interpolation="lower")
    frame = frame.assign(band=pd.cut(frame.bureau, [-np.inf, *edges, np.inf]), bad=frame.status == "defaulted")
    stood_for = frame[frame.part == "tune"].groupby("band", observed=True).bad.mean()
    for group, rows in ((None, frame), ("F", frame[frame.sex == "F"]), ("M", frame[frame.sex == "M"])):
        found, tune, test = line(table, group=group), rows[rows.part == "tune"], rows[rows.part == "test"]
        before, after = (each.band.value_counts(normalize=True, sort=False) for each in (tune, test))
        assert (found["n"], found["bad_rate"]) == pytest.approx((len(test), test.bad.mean()))
        assert found["gini"] == pytest.approx(2 * roc_auc_score(~test.bad, test.bureau) - 1)
        assert found["expected_bad_rate"] == pytest.approx(stood_for[test.band].mean(), abs=0.001)
        assert found["psi"] == pytest.approx(((after - before) * np.log(after / before)).sum(), abs=0.005)
    assert line(table, group="F")["psi"] > 0.1 > line(table, group="M")["psi"]
    assert line(table, group="X")["gini"] is None
    assert line(table, group="X")["note"]
