"""Applicants as they really come, after Excel or pandas has had them."""

import pandas as pd
import pytest

from fairdesk.engine.deployment.decisions import apply_policy, saved_policy
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.export.csv_file import table_bytes
from tests.engine.lender import loans, results_for, results_of, study_of, written


@pytest.fixture(scope="module")
def tilt():
    return saved_policy(results_of("per_loan"), "blind_tilt-0.03")


def test_a_code_that_lost_its_zeros_is_that_code_unless_two_fit():
    branch = Input("branch", "text", ("00", "003", "02", "03", "a4"))
    codes = branch.encode(table_from_frame(pd.DataFrame({"branch": [2, 0, 3, 4]})))
    assert codes == pytest.approx([2, 0, float("nan"), float("nan")], nan_ok=True)


@pytest.mark.slow
def test_absent_sums_and_other_units_are_pointed_out(tilt):
    new = loans(50, 3)
    odd = new.assign(amount=new.amount.where(new.index >= 4), exposure=new.exposure * 100)
    notes = " ".join(tilt.decide(odd).attrs["notes"])
    assert '"amount" has no sum in 4 rows' in notes
    assert 'The median of "exposure"' in notes
    assert not any("median" in note for note in tilt.decide(new).attrs["notes"])


def test_decisions_carry_a_likely_id_and_can_be_a_workbook(tmp_path):
    results = results_for(study_of("trained", data={"id": None}, repair=None), loans())
    decisions = apply_policy(saved_policy(results, "blind"), written(loans(5, 0), tmp_path / "new.csv"))
    (out := tmp_path / "out.xlsx").write_bytes(table_bytes(decisions.sheet, out))
    assert pd.read_excel(out, dtype=str, engine="calamine")["id"].tolist() == loans(5, 0)["id"].tolist()
