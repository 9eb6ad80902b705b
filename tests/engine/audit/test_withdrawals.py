"""Files that were closed with no decision."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from fairdesk.engine.base import FairDeskError, Progress
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study
from tests.engine.studies import copies, line, run_on, tables_on, warned

OWN = {"decision": "action", "approved": ["yes"], "withdrawn": ["gone", "closed"]}
LINES = [("a", "yes", 300), ("a", "no", 60), ("a", "gone", 40), ("b", "yes", 100), ("b", "no", 40)]
LINES += [("b", "gone", 35), ("b", "closed", 25), ("b", None, 7)]
FILES = copies("group action", *LINES)


def test_withdrawn_files_are_counted_apart_and_are_never_refusals():
    results = run_on(FILES, existing=OWN)
    tables = result_tables(results)
    assert dict(tables["reconciliation"].to_numpy()[1:]) == {
        "left out: withdrawn": 100,
        "left out: neither approved nor refused": 7,
        "rows used": 500,
    }
    assert line(tables["groups"], group="b")["n"] == 140
    assert results.monitoring.refused == ("no",)
    gap = line(tables["disparities"], metric="withdrawal_gap")
    assert gap["value"] == pytest.approx(60 / 200 - 40 / 400)
    assert gap["p_value"] == pytest.approx(chi2_contingency([[60, 140], [40, 360]], correction=False).pvalue)


def test_a_lender_that_refuses_nobody_has_no_refusal_in_its_withdrawals():
    groups = tables_on(FILES[FILES.action.isin(["yes", "gone"])], existing=OWN)["groups"]
    assert groups.approval_rate.tolist() == [1, 1]


def test_weights_are_frequencies_and_segments_are_those_of_the_decided():
    frame = FILES.value_counts().reset_index(name="n").assign(product="loan")
    frame.loc[len(frame)] = ("a", "gone", 100, "card")
    results = run_on(frame, {"weight": "n", "segment": "product"}, existing=OWN)
    gaps = result_tables(results)["disparities"]
    assert line(gaps, metric="withdrawal_gap", segment="loan")["value"] == pytest.approx(0.2)
    assert line(gaps, metric="withdrawal_gap")["value"] == pytest.approx(60 / 200 - 140 / 500)
    assert warned(results)["withdrawal.strays"]["name"] == "product"


def test_no_withdrawn_file_is_no_sign_of_parity():
    results = run_on(FILES, existing=OWN | {"refused": ["no"], "withdrawn": ["withdrawn"]})
    gap = line(result_tables(results)["disparities"], metric="withdrawal_gap")
    assert (gap["value"], gap["note"]) == (None, "No file in these rows was withdrawn.")
    assert "withdrawal.none_found" in warned(results)


def test_a_control_that_withdrawn_files_lack_does_not_explain_withdrawals():
    draw = np.random.default_rng(0)
    frame = FILES.assign(income=draw.normal(50, 9, len(FILES)), dti=draw.normal(35, 5, len(FILES)))
    frame.loc[frame.action.isin(OWN["withdrawn"]) & (frame.index % 5 > 0), "dti"] = np.nan
    settings = {"attribute": [{"column": "group"}], "existing": OWN | {"controls": ["income", "dti"]}}
    rows = run(parse_study({"data": {"file": "loans.csv"}} | settings), table_from_frame(frame), Progress()).rows
    sample = rows.examination.sample("withdrawal")
    assert (len(sample), sample.values.sum(), sample.stage.controls) == (600, 100, ("income",))
    assert rows.examination.gap("withdrawal", "group", "b").value == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    ("existing", "setting"),
    [
        (OWN | {"withdrawn": ["YES"]}, "existing.withdrawn"),
        (OWN | {"refused": ["gone"]}, "existing.withdrawn"),
        ({"price": "rate", "withdrawn": ["gone"]}, "existing.decision"),
    ],
)
def test_a_withdrawal_is_a_value_of_the_decision_and_no_other(existing, setting):
    with pytest.raises(FairDeskError) as raised:
        run_on(FILES, existing=existing)
    assert raised.value.setting == setting
