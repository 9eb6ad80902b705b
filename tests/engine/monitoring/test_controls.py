"""With controls, a period is judged after them."""

import pytest

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.report.sections.periods import monitored_metrics
from tests.benchmarks.verdicts import project, quarter

pytestmark = pytest.mark.slow


def measured(folder, frame):
    frame.to_csv(folder / "q.csv", index=False)
    return measure_period(project(), folder / "q.csv")


def test_a_raw_gap_that_the_controls_explain_is_no_breach(tmp_path):
    period = measured(tmp_path, quarter(1))
    assert period.audit("race").disparity("Black", "approval_gap").finding == "material"
    assert period.limit.status == "holds"
    assert monitored_metrics([period]) == ("adjusted_approval_gap", "adjusted_price_gap")


def test_a_gap_after_controls_is_a_breach_and_is_kept_as_it_was_measured(tmp_path):
    period = measured(tmp_path, quarter(1, harshness=1.5))
    assert period.breached
    assert "Black applicants are approved less often than White applicants, beyond" in ENGLISH.render(
        period.limit.reasons[0]
    )
    save_project(project().with_period(period), tmp_path / "p.fairdesk")
    assert load_project(tmp_path / "p.fairdesk").periods[0].limit == period.limit


def test_a_period_without_a_control_neither_holds_nor_breaches(tmp_path):
    assert measured(tmp_path, quarter(1).drop(columns="score")).limit.status == "incomplete"
    assert measured(tmp_path, quarter(1).drop(columns="rate")).limit.status == "incomplete"
