"""The verdict, the grid and the proposal, on files that can be counted by hand."""

from dataclasses import replace

import pytest

from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.base import ENGLISH, Translator
from fairdesk.engine.exhibits.document import Text
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.report import proposal
from fairdesk.engine.report.build import build_brief
from fairdesk.engine.report.grid import findings_grid
from fairdesk.engine.report.verdict import lead_of
from tests.engine.lender import REPAIR, loans, results_for, results_of, study_of
from tests.engine.report.reports import audit, first_page, hostile, project_of, repair, words
from tests.engine.report.test_ranking import decided
from tests.engine.studies import run_on


def page_of(results, **changes):
    return words(first_page(build_brief(project_of(results, **changes), ENGLISH)))


@pytest.mark.parametrize(
    ("groups", "verdict", "cell"),
    [
        (
            {"b": (600, 1000)},
            'Applicants whose group is "b" are approved 20.0 points less often than applicants whose group is "a".',
            "■ b, 20.0 points lower",
        ),
        (
            {"b": (950, 1000)},
            'Applicants whose group is "a" are approved 15.0 points less often than applicants whose group is "b".',
            "■ a, 15.0 points lower",
        ),
        ({"b": (7950, 10_000)}, "No group is treated materially worse.", "□ b, 0.5 points lower"),
        ({"b": (30, 40)}, "No gap is proven, and none is ruled out: 10,040 applicants", "◇ b, 5.0 points lower"),
    ],
)
def test_the_verdict_and_the_grid_name_who_fares_worse_and_by_how_much(groups, verdict, cell):
    results = run_on(decided(a=(8000, 10_000), **groups))
    assert ENGLISH.render(lead_of(results, findings_of(results)).first).startswith(verdict)
    assert f"group | {cell}" in page_of(results)


def test_a_measure_that_the_file_cannot_give_is_absent_with_what_it_needs():
    results = run_on(decided(a=(80, 100), b=(60, 100)))
    grid = findings_grid(results, findings_of(results))
    assert grid.measured == ("approval",)
    assert "needs a column of prices" in ENGLISH.render(grid.cells["group", "price"])
    assert "who repaid" in ENGLISH.render(grid.cells["group", "good"])


def test_a_small_file_says_how_little_it_can_show():
    # Newcombe's interval of 70/100 against 70/100 is hypot(0.0958, 0.0811) either way.
    assert "known only to within 12.6 points" in page_of(run_on(decided(a=(70, 100), b=(70, 100))))
    assert "small a file" not in page_of(run_on(decided(a=(700, 1000), b=(700, 1000))))


def test_today_against_the_proposal_is_as_pandas_counts_it():
    frame = loans(6000)
    repairing = REPAIR | {"attribute": "sex", "criterion": "demographic_parity", "methods": ["cutoff"]}
    results = results_for(study_of("scored", repair=repairing, money={"gain": 100, "loss": 400}), frame)
    other = next(x for x in results.candidates.values() if x.policy.method == "cutoff" and x.policy.rule.cutoff > 640)
    test, page = frame[frame.part == "test"], page_of(results, chosen=other.name)
    approved = [test.bureau >= cutoff for cutoff in (620, other.policy.rule.cutoff)]
    bad = test.status == "defaulted"

    def line(title, figure):
        return " | ".join([title, *map(figure, approved)])

    assert line("Approved", lambda x: f"{x.mean():.1%}") in page
    assert line("Bad rate (95% interval)", lambda x: f"{bad[x].mean():.1%}") in page
    assert line("Gap by sex", lambda x: f"{100 * abs(x.groupby(test.sex).mean().diff().iloc[1]):.1f} points") in page
    assert line("Revenue on 1,000 files", lambda x: f"{round(1000 * (x * (100 - 500 * bad)).mean(), -2):,.0f}") in page


def test_a_moved_limit_picks_the_most_profitable_that_meets_it_on_the_tune_rows():
    results = results_of("scored")
    assert proposal.verdict_at(results, 0.1) is results.verdicts[0]
    for limit in (0.05, 0.2):
        meeting = [x for x in results.candidates.values() if x.policy.method == "cutoff" and x.tune.gap <= limit]
        best = max(meeting, key=lambda each: each.tune.revenue_per_applicant)
        assert proposal.verdict_at(results, limit).choices["cutoff"] == best.name


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("project", [audit, repair, hostile])
def test_the_first_page_has_at_most_300_words_of_prose(project, language):
    page = first_page(build_brief(project(), Translator(language)))
    assert 60 < sum(len(each.text.split(" ")) for each in page if isinstance(each, Text)) <= 300


def test_the_signatories_are_named():
    project = audit()
    named = project.study.signatories.model_copy(update={"chair": "Head of <Risk>"})
    document = build_brief(replace(project, study=project.study.model_copy(update={"signatories": named})), ENGLISH)
    assert "| Head of <Risk> |" in words(document.blocks[-1:])
    assert "settings have changed" not in words(document.blocks)


def test_a_cell_names_the_better_group_if_it_is_not_the_reference():
    assert "■ a (against c), 15.0 points lower" in page_of(run_on(decided(a=(800, 1000), b=(800, 1000), c=(950, 1000))))


@pytest.mark.parametrize(("cutoff", "verdict"), [(2000, "approves nobody"), (0, "approves everybody")])
def test_a_cut_off_that_parts_nobody_is_not_passed_off_as_a_verdict(cutoff, verdict):
    results = results_for(study_of("audit", existing={"score": "bureau", "cutoff": cutoff}), loans(500))
    assert f"This policy {verdict}, so its gaps say nothing." in page_of(results)


def test_the_brief_draws_no_causes_of_a_gap_that_is_within_chance():
    results, drivers = results_of("audit"), ANALYSES["drivers"]
    by_sex, by_age = (Focus("existing", name, brief=True) for name in ("sex", "age"))
    assert next(drivers.exhibits(results, by_sex, ENGLISH)).plot is None
    assert next(drivers.exhibits(results, by_age, ENGLISH)).plot


def test_adoption_is_not_asked_of_a_policy_that_fails_on_the_test_rows():
    results = results_of("scored")
    name = results.verdicts[0].choices["cutoff"]
    failed = replace(results.candidates[name], gap=results.base.gap)
    assert "Adopt this policy" in page_of(results, chosen=name)
    page = page_of(replace(results, candidates=results.candidates | {name: failed}), chosen=name)
    assert "here it does not narrow the gap" in page
    assert "Adopt this policy" not in page
