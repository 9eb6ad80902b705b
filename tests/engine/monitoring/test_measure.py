import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.monitoring.measure import measure_period, periods_of
from fairdesk.engine.monitoring.period_summary import period_headlines, period_sheets
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.run import run_study
from fairdesk.engine.stats.stability import shift, stability_index
from tests.engine.lender import REPAIR, loans, results_for, results_of, study_of, written


def project_of(kind, chosen=None, limit=None):
    return Project(results_of(kind).study, results_of(kind), chosen, limit=limit)


@pytest.fixture
def measured(tmp_path):
    def measure(project, rows, label="Q2", **options):
        period = measure_period(project, written(rows, tmp_path / "q2.csv", **options), label)
        # Whatever the file lacks, all that is said of it can be worded.
        assert all(map(ENGLISH.render, [*period_headlines(project, period), *period.notes]))
        assert label in [line[0] for line in period_sheets(project.with_period(period), ENGLISH)[0].lines]
        return period

    return measure


def good_applicants(size, **approved):
    """`size` who all repaid in each band of age, of whom so many pass the cut-off of 620."""
    ages = {"young": 25, "middle": 45, "old": 65}
    lines = [(ages[group], 700 if row < count else 500) for group, count in approved.items() for row in range(size)]
    return pd.DataFrame(lines, columns=["age", "bureau"]).assign(status="repaid")


def keys(period):
    return {note.key for note in period.notes}


@pytest.mark.parametrize(
    ("kind", "policy"),
    [("trained", "blind_tilt-0.03"), ("per_loan", "group_cutoffs-0.03"), ("decided", "flip-0.03"), ("trained", None)],
)
@pytest.mark.slow
def test_the_studys_test_rows_in_another_layout_give_its_own_period(kind, policy, measured):
    project, rows = project_of(kind, policy), loans().query("part == 'test'").drop(columns="part")
    period = measured(project, rows[rows.columns[::-1]].rename(columns=str.title), sep=";", decimal=",")
    (own,) = periods_of(project)
    assert (own.label, own.policy) == (None, period.policy)
    assert period.limit.gap.value == pytest.approx(own.limit.gap.value)
    assert period.total.revenue == pytest.approx(own.total.revenue)
    assert period.audit("sex").counts["F"].approved == pytest.approx(own.audit("sex").counts["F"].approved)
    assert period.drifts[0].psi == pytest.approx(0, abs=0.02 if kind == "decided" else 1e-12)


@pytest.mark.parametrize(
    ("size", "young", "status", "beyond_chance"),
    [
        (2000, 1580, "holds", True),
        (100, 70, "holds", False),
        (100, 69, "breached", False),
        (2000, 1200, "breached", True),
    ],
)
def test_the_limit_against_a_gap_known_by_hand(size, young, status, beyond_chance, measured):
    rows = good_applicants(size, young=young, middle=0.8 * size, old=0.8 * size)
    held = measured(project_of("scored"), rows).limit
    assert (held.limit, held.status, held.beyond_chance) == (0.1, status, beyond_chance)
    assert held.gap.value == pytest.approx(0.8 - young / size)


def test_a_policy_is_held_to_the_limit_that_it_was_chosen_for_unless_the_officer_names_one():
    assert periods_of(project_of("scored", "flip-0.1"))[0].limit.limit == 0.1
    assert periods_of(project_of("scored", "flip-0.03"))[0].limit.limit == 0.03
    assert periods_of(project_of("scored", "flip-0.03", 0.2))[0].limit.limit == 0.2


def test_with_a_group_absent_a_limit_can_be_breached_but_not_hold(measured):
    project = project_of("scored")
    level = measured(project, good_applicants(100, young=80, middle=80))
    assert (level.limit.status, level.limit.gap.value) == ("not_measurable", None)
    assert level.audit("age").disparity("young", "eod").finding == "not_measurable"
    assert "period.absent_groups" in keys(level)
    assert measured(project, good_applicants(100, young=40, middle=80)).breached


@pytest.mark.parametrize("status", [None, "pending", "no column"])
def test_a_period_with_no_outcomes_yet_still_has_its_approval_gaps(status, measured):
    rows = good_applicants(100, young=40, middle=80, old=80).assign(status=status)
    period = measured(project_of("scored"), rows.drop(columns="status") if status == "no column" else rows)
    assert (period.limit.status, period.total.revenue) == ("not_measurable", None)
    assert period.audit("age").disparity("young", "impact_ratio").estimate.value == pytest.approx(0.5)


def test_a_policy_in_use_hides_who_was_good_so_its_limit_is_not_said_to_hold(measured):
    project, rows = project_of("trained", "blind"), loans(1000, 1)
    approved = saved_policy(project.results, "blind").decide(rows).approved == 1
    overridden = np.arange(1000) % 25 == 0
    period = measured(project, rows.assign(status=rows.status.where(approved | overridden)))
    assert period.limit.status == "not_measurable"
    assert "period.refused_unseen" in keys(period)
    assert period.total.approved == approved.sum()


def test_a_new_group_and_a_new_outcome_count_as_unknown(measured):
    rows = loans(500, 1)
    rows.loc[:9, "sex"], rows.loc[:19, "status"] = "X", "pending"
    period = measured(project_of("audit"), rows.drop(columns="bureau"))
    assert period.audit("sex").counts["unknown"].applicants == 10
    assert period.total.bad == (rows.status == "defaulted").sum()
    assert {"period.new_values", "period.other_outcomes"} <= keys(period)


def test_with_no_repair_a_material_finding_is_the_breach(measured):
    def status(**approved):
        rows = good_applicants(2000, **approved)
        rows = rows.assign(granted=np.where(rows.pop("bureau") > 620, "yes", "no"), sex=["F", "M"] * 3000)
        return measured(project_of("audit"), rows).limit.status

    assert status(young=1600, middle=1600, old=1600) == "holds"
    assert status(young=1000, middle=1600, old=1600) == "breached"
    # Each is 4 points from the reference, within its threshold of 5, and they are 8 from each other.
    assert status(young=1520, middle=1680, old=1600) == "breached"


def test_the_index_by_hand():
    before, after = np.array([500.0, 500, 0]), np.array([300.0, 700, 0])
    assert stability_index(before, after) == pytest.approx(0.2 * math.log(5 / 3) + 0.2 * math.log(7 / 5))
    assert (shift(before, after), shift(before, after / 100), shift(before, before)) == (
        "moderate",
        "inconclusive",
        "stable",
    )
    assert math.isfinite(stability_index(before, np.array([0.0, 700, 300])))


def test_only_what_moved_drifts(measured):
    rows = loans(1500, 1)
    rows = rows.assign(debt=(rows.debt + 0.2).round(3), home=rows.home.replace("rent", "boat")).drop(columns="sex")
    period = measured(project_of("trained", "blind"), rows)
    shifts = {each.column: each.shift for each in period.drifts}
    assert {name for name, found in shifts.items() if found == "large"} == {None, "debt", "home"}
    assert (shifts["history"], shifts["sex"]) == ("stable", None)
    assert "apply.unseen" in keys(period)


def test_periods_are_kept_in_order_and_replaced_by_label(measured, tmp_path):
    project = project_of("audit")
    for label, size in [("Q2", 100), ("Q3", 200), ("Q2", 300)]:
        project = project.with_period(measured(project, loans(size, 1), label))
    save_project(project, tmp_path / "p.fairdesk")
    periods = periods_of(load_project(tmp_path / "p.fairdesk"))
    assert [(each.label, each.total.applicants) for each in periods] == [(None, 3000), ("Q2", 300), ("Q3", 200)]
    assert periods[1:] == project.periods


@pytest.mark.slow
def test_weights_filter_segments_and_a_second_file_apply_as_in_the_study(tmp_path):
    rows = loans(600).assign(granted=lambda rows: rows.granted.mask(rows.index < 30, "withdrawn"))
    data, people = (
        written(rows.drop(columns="sex"), tmp_path / "a.csv"),
        written(rows[["id", "sex"]], tmp_path / "b.csv"),
    )
    study = study_of(
        "audit",
        data,
        {"weight": "exposure", "keep": {"amount": ">1000"}, "segment": "home"},
        demographics={"file": people},
        existing={"decision": "granted", "approved": "yes", "refused": "no", "price": "noise", "controls": ["home"]},
    )
    project = Project(study, run_study(study))
    period = measure_period(project, data, demographics=people)
    assert period.audits == tuple(replace(audit, along=()) for audit in project.results.audits)
    assert (period.label, period.steps) == ("a.csv", project.results.provenance.steps)
    assert "period.without_demographics" in keys(measure_period(project, data))


def test_what_cannot_be_measured_at_all_is_an_error(measured):
    with pytest.raises(FairDeskError, match='lacks 1 column that the policy reads: "debt"'):
        measured(project_of("trained"), loans(50).drop(columns="debt"))
    with pytest.raises(FairDeskError, match=r'q2.csv: The column "granted" has no approval or refusal'):
        measured(project_of("audit"), loans(50).assign(granted="oui"))
    with pytest.raises(FairDeskError, match="no results"):
        measured(Project(study_of("audit")), loans(50))


def test_a_drift_in_one_group_s_scores_shows_in_that_group_alone(measured):
    later = loans(6000, 4)
    later.loc[later.sex == "F", "bureau"] -= 50
    drifts = {each.group: each.psi for each in measured(project_of("scored"), later).group_drifts}
    assert drifts["F"] > 0.25
    assert drifts["M"] < 0.05


@pytest.mark.slow
def test_a_chosen_scorecard_is_measured_as_it_decides_and_against_every_limit(measured):
    also = [{"attribute": "sex", "criterion": "demographic_parity", "limit": 0.05}]
    repair = REPAIR | {"methods": ["scorecard"], "limits": [0.1], "also": also}
    results, later = results_for(study_of("trained", repair=repair), loans(6000)), loans(6000, 4)
    project = Project(results.study, results, "scorecard-0.1", limit=0.1)
    later.loc[later.sex == "F", "debt"] += 0.2
    period = measured(project, later)
    decided = saved_policy(results, "scorecard-0.1").decide(later).approved.groupby(later.sex).sum()
    counts = next(each for each in period.audits if each.attribute == "sex").counts
    assert {sex: counts[sex].approved for sex in "FM"} == decided.to_dict()
    assert period.breached
    assert 'by "sex"' in " ".join(map(ENGLISH.render, period_headlines(project, period)))
