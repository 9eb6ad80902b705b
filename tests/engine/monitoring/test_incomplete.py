"""Periods in which many rows have a value that the study does not know."""

from dataclasses import replace
from functools import cache

import pandas as pd
import pytest

from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH, Translator
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.monitoring.period_summary import period_headlines
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from tests.engine.applicants import study_of
from tests.engine.lender import loans, results_for, results_of, written


def applications():
    """Rows 0 to 1799 are men and 1800 to 1999 women. Every fourth is denied."""
    decisions = ["approved", "approved", "approved", "denied"] * 500
    outcomes = ["repaid", "repaid", "defaulted", None] * 500
    return pd.DataFrame({"sex": ["man"] * 1800 + ["woman"] * 200, "decision": decisions, "status": outcomes, "n": 1})


def respelt(column, first, last, value="new"):
    rows = applications()
    rows.loc[first : last - 1, column] = value
    return rows


@cache
def project(withdrawn=0, rest=False):
    study = study_of(
        {"weight": "n"},
        attribute=[
            {"column": "sex", "reference": "man", "groups": {"man": ["man"], "woman": "*" if rest else ["woman"]}}
        ],
        existing={"decision": "decision", "approved": ["approved"], "refused": ["denied"]},
        outcome={"column": "status", "good": "repaid"},
    )
    return Project(study, results_for(study, respelt("decision", 0, withdrawn, "withdrawn")))


@pytest.fixture
def status(tmp_path):
    def measure(rows, monitored=None):
        monitored = monitored or project()
        period = measure_period(monitored, written(rows, tmp_path / "q2.csv"))
        for translator in (ENGLISH, Translator("fr")):
            assert all(map(translator.render, period_headlines(monitored, period)))
        return period.limit.status

    return measure


@pytest.mark.parametrize("column", ["decision", "status", "sex"])
def test_a_tenth_of_the_rows(column, status):
    assert status(respelt(column, 0, 200)) == "incomplete"
    assert status(respelt(column, 0, 120)) == "holds"


@pytest.mark.parametrize("column", ["decision", "status"])
def test_a_tenth_of_one_group(column, status):
    assert status(respelt(column, 1800, 1820)) == "incomplete"
    assert status(respelt(column, 1800, 1816)) == "holds"


def test_half_of_a_small_group_under_a_new_name(status):
    assert status(respelt("sex", 1800, 1900, "female")) == "incomplete"
    assert status(respelt("sex", 1800, 1904).drop(index=range(1804, 1904))) == "holds"


def test_a_new_spelling_does_not_hide_in_the_group_of_all_the_rest(status):
    assert status(respelt("sex", 0, 400, "male"), project(rest=True)) == "incomplete"
    assert status(applications(), project(rest=True)) == "holds"


def test_the_columns_add_up_and_weights_count(status):
    rows = respelt("decision", 0, 100)
    assert status(rows.assign(n=[5] * 100 + [1] * 1900)) == "incomplete"
    rows.loc[100:199, "status"] = "new"
    assert status(rows) == "incomplete"


def test_blanks_and_values_that_the_study_left_out_too_are_known(status):
    assert status(respelt("decision", 0, 800, "Withdrawn"), project(withdrawn=400)) == "holds"
    assert status(respelt("decision", 0, 400, "booked"), project(withdrawn=400)) == "incomplete"
    assert status(respelt("status", 0, 800, None)) == "holds"


@pytest.mark.parametrize("column", ["decision", "sex"])
def test_blank_decisions_and_groups_that_the_study_did_not_have(column, status):
    assert status(respelt(column, 0, 1500, None)) == "incomplete"
    assert status(respelt(column, 0, 200, None)) == "incomplete"
    assert status(respelt(column, 0, 120, None)) == "holds"


def test_the_denials_of_one_group_cannot_hide_as_blanks(status):
    assert status(respelt("decision", 1800, 1820, None)) == "incomplete"
    assert status(respelt("sex", 1800, 1900, None)) == "incomplete"


def test_blanks_are_allowed_the_share_that_the_study_left_out(status):
    """It left out 20%. 560 blanks are 28% of the rows and 31% of the men, and 600 are 30%."""
    assert status(respelt("decision", 0, 560, None), project(withdrawn=400)) == "holds"
    assert status(respelt("decision", 0, 600, None), project(withdrawn=400)) == "incomplete"


def test_an_old_project_allows_for_the_share_that_its_study_left_out(status):
    results = project(withdrawn=400).results
    old = Project(results.study, replace(results, monitoring=replace(results.monitoring, other_values=None)))
    assert status(respelt("decision", 0, 400, "withdrawn"), old) == "holds"
    assert status(respelt("decision", 0, 800, "booked"), old) == "incomplete"


@pytest.mark.slow
def test_a_limit_does_not_hold_on_a_score_that_has_become_words(status):
    results, rows = results_of("scored"), loans(600, 1)
    monitored = Project(results.study, results, limit=0.9)
    assert status(rows, monitored) == "holds"
    assert status(rows.assign(bureau=rows.bureau.astype(object).mask(rows.index < 90, "A+")), monitored) == "incomplete"


def test_the_command_writes_everything_and_exits_with_4_unless_there_is_a_breach(tmp_path):
    save_project(project(), path := tmp_path / "p.fairdesk")
    rows = respelt("decision", 0, 1200)
    command = ["monitor", str(path), str(tmp_path / "q2.csv"), "--out", str(tmp_path / "out"), "--export", "csv"]
    written(rows, tmp_path / "q2.csv")
    assert main(command) == 4
    line = pd.read_csv(next((tmp_path / "out").rglob("periods.csv"))).iloc[-1]
    assert (line.status, pd.isna(line.beyond_chance)) == ("incomplete", True)
    assert '60.0% of the applicants have a value in "decision"' in line.note
    rows.loc[1800:1949, "decision"] = "denied"
    written(rows, tmp_path / "q2.csv")
    assert main(command) == 3
    assert [each.limit.status for each in load_project(path).periods] == ["incomplete", "breached"]


def test_a_group_that_was_recoded_as_not_provided(status):
    def unanswered(first, last):
        return applications().assign(sex=lambda x: x.sex.mask(x.index.to_series().between(first, last - 1)))

    monitored = Project(project().study, results_for(project().study, unanswered(0, 100)))
    assert status(unanswered(100, 200), monitored) == "holds"
    fewer_women = unanswered(0, 100).assign(sex=lambda x: x.sex.mask(x.index >= 1860))
    assert status(fewer_women, monitored) == "incomplete"
