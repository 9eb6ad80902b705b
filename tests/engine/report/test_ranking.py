"""Which finding leads, and what the first page and the causes say of it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import in_units
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.monitoring.period_summary import period_summaries
from fairdesk.engine.report.build import build_report
from fairdesk.engine.report.summary import summarise
from fairdesk.plots.gallery import brief_plots
from fairdesk.plots.rates import GapsChart
from fairdesk.plots.style import LIGHT
from tests.engine.lender import AGES, REPAIR, loans, results_for, results_of, study_of, written
from tests.engine.report.reports import first_page, project_of, repair, words
from tests.engine.studies import DECIDED, copies, run_on, warned


def decided(**groups):
    """Each group's approvals and applicants."""
    lines = [line for name, (yes, size) in groups.items() for line in ((name, 1, yes), (name, 0, size - yes))]
    return copies("group approved", *lines)


def gaps(results):
    return [ENGLISH.render(each.message) for each in summarise(results).gaps]


def page_of(project):
    return words(first_page(build_report(project, ENGLISH, (), period_summaries(project))))


def test_a_large_group_leads_against_the_reference_and_a_tiny_one_is_listed():
    results = run_on(decided(a=(720, 900), b=(186, 300), c=(170, 200), d=(1, 6), e=(9, 12)))
    lead, listed, small, _ = gaps(results)
    assert lead.startswith(
        'Applicants whose group is "b" are approved at 62.0%, against 80.0% for applicants whose group is "a": '
        "a gap of 18.0 points"
    )
    assert "an impact ratio of 0.775" in lead
    assert '"d", that is an impact ratio of 0.208' in listed
    assert small.endswith('compared in the tables: "e" (12).')
    assert (
        page_of(project_of(results)).splitlines()[3]
        == 'Applicants whose group is "b" are approved 18.0 points less often than applicants whose group is "a".'
    )


@pytest.mark.parametrize(
    ("others", "lead"),
    [
        ({"b": (20, 50), "c": (600, 1000)}, '"b" are approved at 40.0%'),  # At least 26 points, against 16
        ({"b": (27, 50), "c": (600, 1000)}, '"c" are approved at 60.0%'),  # 26 points, but perhaps only 13
        ({"b": (790, 1000), "c": (1, 6)}, '"b" are approved at 79.0%'),
        ({"b": (3600, 5000), "c": (35, 50)}, '"b" are approved at 72.0%'),  # "c" is inconclusive
        ({"b": (790, 1000), "unknown": (100, 1000)}, '"b" are approved at 79.0%'),
        ({"b": (790, 1000), "c": (0, 29)}, '"b" are approved at 79.0%'),
        ({"b": (790, 1000), "c": (0, 30)}, '"c" are approved at 0.0%'),
        ({"b": (700, 1000), "c": (990, 1000)}, '"b" are approved at 70.0%'),  # Against a group, before in its favour
        (
            {"b": (770, 1000), "c": (840, 1000)},
            '"b" are approved at 77.0%, against 84.0% for applicants whose group is "c"',
        ),
    ],
)
def test_findings_rank_by_the_near_end_of_their_interval(others, lead):
    assert lead in gaps(run_on(decided(a=(800, 1000), **others)))[0]


def test_the_attribute_whose_gap_is_surely_wider_leads():
    frame = decided(a=(800, 1000), b=(500, 1000))
    frame["other"] = ["y" if 780 <= row < 820 else "x" for row in range(len(frame))]
    assert gaps(run_on(frame, attribute=[{"column": "other"}, {"column": "group"}]))[0].startswith(
        "Applicants whose group is"
    )


@pytest.mark.parametrize("stray", [("z", 0), ("z", 1), (None, 0)])
@pytest.mark.parametrize("groups", [{"a": (99, 100), "b": (82, 100)}, {"a": (80, 100), "b": (60, 90), "c": (70, 80)}])
def test_one_stray_row_moves_no_headline_and_no_other_group_s_figures(groups, stray):
    frame = decided(**groups)
    clean, strayed = run_on(frame), run_on(pd.concat([frame, copies("group approved", (*stray, 1))], ignore_index=True))
    assert gaps(strayed) == gaps(clean)
    before, after = (each.audit("existing", "group").disparities for each in (clean, strayed))
    assert any(each.needed for each in before)
    assert tuple(each for each in after if each.group in groups) == before


def test_one_stray_row_moves_no_widest_gap():
    frame = loans(1500)
    stray = frame.query("status == 'repaid' and bureau < 620").head(1).assign(id="x", sex="X", part="tune")
    study = study_of("scored", repair=REPAIR | {"attribute": "sex", "methods": ["flip"]})
    clean, strayed = results_for(study, frame), results_for(study, pd.concat([frame, stray], ignore_index=True))
    assert (strayed.base.gap, strayed.base.tune.gap) == (clean.base.gap, clean.base.tune.gap)
    assert warned(strayed)["repair.too_small"] == {"group": "X", "n": 1}


def test_one_row_of_a_group_breaches_no_limit(tmp_path):
    later = copies("age bureau status", (25, 500, "repaid", 1), (45, 700, "repaid", 50), (65, 700, "repaid", 50))
    check = measure_period(project_of(results_of("scored")), written(later, tmp_path / "q.csv"), "Q2").limit
    assert (check.status, check.reasons[0].values) == ("not_measurable", {"group": "young", "n": 1})


@pytest.mark.slow
def test_a_repair_that_lists_unknown_runs_every_method_that_can():
    ages = AGES | {"groups": {"middle": "35-55", "old": ">55"}}
    study = study_of("trained", attribute=[ages], repair=REPAIR | {"groups": ["old", "unknown"], "limits": [0.1]})
    results = results_for(study, loans(700))
    tried = {each.policy.method for each in results.candidates.values()}
    assert set(REPAIR["methods"]) - tried == {"flip", "group_cutoffs"}
    assert [each.key for each in results.warnings].count("repair.unknown_group") == 2
    assert "Gap by age" in page_of(project_of(results))


@pytest.mark.slow
def test_the_first_page_gives_a_gap_one_interval():
    results = repair().results
    page = page_of(project_of(results, chosen="blind")).replace("\xa0", " ")
    # The verdict is on approvals. The gap that is repaired is in a bullet, the grid and the table, with no interval.
    lead = results.audit("blind", "age").disparity("young", "approval_gap").estimate
    assert [page.count(f"{100 * each.value:.1f} points") for each in (lead, results.base.gap)] == [2, 3]
    assert re.findall(r"[\d.]+ to [\d.]+\)", page) == [f"{100 * lead.low:.1f} to {100 * lead.high:.1f})"]


def test_the_first_page_shows_a_breach_before_the_latest_period(tmp_path):
    project = project_of(results_of("scored"))
    for label, young in (("Q1", 700), ("Q2", 500), ("Q3", 700)):
        rows = copies("age bureau status", *((age, young if age < 35 else 700, "repaid", 50) for age in (25, 45, 65)))
        rows = pd.concat([rows, copies("age bureau status", *((age, 500, "defaulted", 20) for age in (25, 45, 65)))])
        project = project.with_period(measure_period(project, written(rows, tmp_path / "q.csv"), label))
    page = page_of(project)
    assert "Latest period, Q3: The limit of 10.0 points holds" in page
    assert "Earlier period Q2: breached. Earlier period Q1: holds, perhaps by chance." in page
    assert "In Q2: The limit of 10.0 points is breached" in page
    many = tuple(replace(project.periods[1], label=f"M{month}") for month in range(1, 8))
    assert "Earlier periods M3, M4, M5, M6, and 2 others: breached." in page_of(replace(project, periods=many))


@pytest.mark.parametrize("name", ["performance", "drivers"])
@pytest.mark.slow
def test_the_causes_say_whose_figures_they_show(name):
    results = repair().results
    policy = next(each for each in results.candidates if each.startswith("blind_search"))
    own, other = (
        next(ANALYSES[name].exhibits(results, Focus(each, "age"), ENGLISH)).sentences[0] for each in ("blind", policy)
    )
    whose = 'These figures are those of "Blind model", not of "Another model of 6 inputs, cut-off 80.0%".'
    assert ENGLISH.render(other.message) == f"{whose} {ENGLISH.render(own.message)}"


def by_product(**approvals):
    """Each product's approvals of 1,000 applicants in group b, against 800 in group a."""
    sides = [(name, group, yes) for name, own in approvals.items() for group, yes in (("a", 800), ("b", own))]
    lines = [x for name, group, yes in sides for x in ((name, group, 1, yes), (name, group, 0, 1000 - yes))]
    return run_on(copies("product group approved", *lines), data={"segment": "product"})


def test_the_whole_lender_leads_unless_a_segment_is_clearly_worse():
    # 24 points (20.0 to 27.9) against 20 (17.7 to 22.3): a nearer end further out, but within chance.
    findings = findings_of(by_product(car=560, home=620, card=620))
    assert findings[1].strength > findings[0].strength
    assert [each.segment for each in findings[:2]] == [None, "car"]
    assert findings_of(by_product(car=400, home=700, card=700))[0].segment == "car"


def test_the_chart_of_a_segment_that_leads_names_it(qapp):
    results = by_product(car=400, home=700, card=700)
    chart = GapsChart(ENGLISH, LIGHT)
    chart.draw(results, next(brief_plots(results, None)).focus)
    assert 'product is "car"' in chart.title.text()


def test_a_gap_in_days_has_two_places():
    assert ENGLISH.render(in_units("test_gap[Wait]", 0.60654, unit="days")) == "0.61 days"
    assert ENGLISH.render(in_units("test_gap[Wait]", 0.004217, True, "days")) == "0.0042"


@pytest.mark.slow
def test_the_grid_gives_up_a_test_with_nothing_material_before_an_attribute():
    draw, names = np.random.default_rng(0), ["race", "ethnicity", "age", "sex", "status", "region", "faith", "origin"]
    groups = {name: draw.choice([f"A long name for the {x} group by {name}" for x in "abc"], 1500) for name in names}
    frame = pd.DataFrame(groups | {name: draw.normal(0, 1, 1500) for name in ("score", "wait", "fee", "line")})
    frame["approved"] = (frame.score + draw.normal(1, 1, 1500) > frame.race.str.contains(" b ")).astype(int)
    tests = [{"name": name.title(), "column": name, "better": "lower"} for name in ("wait", "fee", "line")]
    existing, attributes = DECIDED | {"controls": ["score"]}, [{"column": name} for name in names]
    page = page_of(project_of(run_on(frame, attribute=attributes, existing=existing, test=tests)))
    assert all(f"\n{name} | " in page for name in names)
    assert "Attribute | Approval | Approval after controls\n" in page
