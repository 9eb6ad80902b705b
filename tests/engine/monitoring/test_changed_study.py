"""Periods that outlive the study that they were measured under."""

from dataclasses import replace

import pytest

from fairdesk.engine.monitoring.measure import measure_period, periods_of
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from tests.engine.lender import AGES, loans, results_for, study_of, written


def plain(**changes):
    study = study_of("trained", repair=None, **changes)
    return Project(study, results_for(study, loans()))


@pytest.fixture
def project(tmp_path):
    first = plain()
    save_project(first.with_period(measure_period(first, written(loans(800, 1), tmp_path / "q.csv"))), tmp_path / "p")
    return load_project(tmp_path / "p")


def test_the_same_study_run_again_keeps_its_periods_comparable(project):
    assert periods_of(replace(plain(), periods=project.periods))[1] == project.periods[0]


def test_a_model_of_the_same_name_with_another_cutoff_is_another_policy(project):
    own, later = periods_of(replace(plain(money={"loss": 20}), periods=project.periods))
    assert (own.policy, later.policy) == ("blind", "blind@earlier")


@pytest.mark.parametrize(
    "change", [{"reference": "young"}, {"groups": {"young": "<30", "middle": "30-55", "old": ">55"}}]
)
def test_gaps_between_other_groups_are_left_out(project, change):
    changed = plain(attribute=[AGES | change, {"column": "sex", "reference": "M"}])
    later = periods_of(replace(changed, periods=project.periods))[1]
    assert not later.audit("age").disparities
    assert later.audit("sex") == project.periods[0].audit("sex")


def test_another_file_of_the_same_name_is_another_period(project, tmp_path):
    assert measure_period(project, tmp_path / "q.csv").label == "q.csv"
    assert measure_period(project, written(loans(500, 2), tmp_path / "q.csv")).label == "q.csv (2)"
