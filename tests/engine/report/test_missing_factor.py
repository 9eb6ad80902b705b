"""What is said of a gap that a factor missing from the file could explain."""

import numpy as np
import pytest

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.exhibits.document import Text
from fairdesk.engine.report.build import build_brief
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.verdict import lead_of
from tests.benchmarks.verdicts import quarter
from tests.engine.report.reports import first_page, project_of
from tests.engine.studies import DECIDED, run_on

pytestmark = pytest.mark.slow
RACE = {"column": "race", "reference": "White"}


def verdict(frame, *controls):
    results = run_on(frame[["race", "approved", *controls]], attribute=RACE, existing=DECIDED | {"controls": controls})
    lead = lead_of(results, findings_of(results))
    return " ".join(ENGLISH.render(each) for each in (lead.second, lead.caution) if each)


def test_with_no_score_among_the_controls_the_verdict_names_them_and_asks_for_it():
    said = verdict(quarter(1), "debt")
    assert said.startswith('After allowing for "debt", the gap is')
    assert "unexplained by this file" in said
    assert "alike" not in said


def test_the_request_for_a_score_is_as_large_as_the_verdict_and_said_once():
    results = run_on(
        quarter(1)[["race", "approved", "debt"]], attribute=RACE, existing=DECIDED | {"controls": ["debt"]}
    )
    page = [x for x in first_page(build_brief(project_of(results), ENGLISH)) if isinstance(x, Text)]
    assert [each.style for each in page if "include no credit score" in each.text] == ["lead"]


@pytest.mark.parametrize("heading", ["FICO", "cb1"])
def test_a_score_is_known_by_its_heading_or_its_values(heading):
    said = verdict(quarter(1, harshness=1.5).rename(columns={"score": heading}), heading, "debt")
    assert "which is material" in said
    assert "credit score" not in said


def test_a_flag_that_only_approved_loans_have_is_no_cause_of_the_gap():
    frame = quarter(2, rows=6000)[["race", "approved", "score"]]
    granted = (frame.approved == 1) & (np.arange(6000) % 10 < np.where(frame.race == "White", 4, 1))
    drivers = result_tables(run_on(frame.assign(exception=np.where(granted, "Y", "N")), attribute=RACE))["drivers"]
    assert set(drivers.input) == {"score"}


def test_a_co_applicant_s_score_is_not_the_applicant_s():
    frame = quarter(1).assign(co_applicant_score=quarter(2).score)
    assert "include no credit score" in verdict(frame, "debt", "co_applicant_score")
