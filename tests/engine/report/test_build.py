import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError, say
from fairdesk.engine.exhibits.document import HEADINGS, NewPage, ReportTable, Text
from fairdesk.engine.exhibits.phrases import in_terms_of
from fairdesk.engine.project.project import Project
from fairdesk.engine.remedies.proposal import Proposal
from fairdesk.engine.report import wording as of_report
from fairdesk.engine.report.brief import shortened
from fairdesk.engine.report.build import build_report
from fairdesk.engine.report.sections import wording as of_sections
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.study import parse_study
from tests.engine.lender import loans, results_for, results_of, study_of
from tests.engine.report.reports import audit, brief_of, first_page, hostile, project_of, repair, sections, words


def built(project, **changes):
    return build_report(replace(project, **changes), ENGLISH)


@pytest.mark.slow
def test_a_repair_has_every_section_in_order():
    assert sections(built(repair())) == [
        "1. Scope and method",
        "2. Data and reconciliation",
        "3. Disparities",
        "4. Causes",
        "5. Performance by group",
        "6. The alternatives tried",
        "7. Validation of the proposal",
        "8. Limitations",
        "9. Reproducing this study",
    ]


def test_sections_with_nothing_to_say_are_left_out():
    document = built(audit(), results=replace(audit().results, analyses={}, warnings=()))
    assert sections(document) == [
        "1. Scope and method",
        "2. Data and reconciliation",
        "3. Disparities",
        "4. Reproducing this study",
    ]
    assert "it sought no remedy" in words(first_page(document))


@pytest.mark.parametrize("kind", ["audit", "scored", "decided"])
@pytest.mark.slow
def test_whichever_policy_is_chosen_no_heading_or_table_is_empty(kind):
    results = results_of(kind)
    for chosen in {None, "existing", list(results.candidates)[-1], *results.chosen[:2]}:
        blocks = built(project_of(results), chosen=chosen).blocks
        for block, following in zip(blocks, [*blocks[1:], NewPage()], strict=True):
            if isinstance(block, ReportTable):
                assert block.lines
            elif isinstance(block, Text):
                assert block.text.strip("– ")
                if block.style in HEADINGS:
                    assert following != NewPage()
                    assert getattr(following, "style", None) not in HEADINGS[: HEADINGS.index(block.style) + 1]


def test_the_brief_holds_the_choice_its_cautions_and_the_comment():
    page = words(first_page(built(repair())))
    assert "The proposal: Some decisions overturned at random, for a gap of 3.0 points" in page
    assert "Take note of this policy as a benchmark. The officer chose it." in page
    assert "usually unlawful in lending" in page
    assert "We accept the cost.\nReview in March." in words(brief_of(built(repair())))


def test_a_recommendation_is_not_passed_off_as_a_choice():
    results = repair().results
    best, other = (results.verdicts[0].choices[method] for method in ("cutoff", "flip"))
    verdict = replace(results.verdicts[0], recommended=best, reasons=())
    proposals = (Proposal(best, "limit", verdict.limit),)
    project = project_of(replace(results, remedies=replace(results.remedies, verdicts=(verdict,), proposals=proposals)))
    assert "no policy has been chosen yet." in words(first_page(built(project)))
    assert "it is FairDesk's proposal" in words(first_page(built(project, chosen=best)))
    assert "It is not FairDesk's proposal" in words(first_page(built(project, chosen=other)))
    assert "cutoff-9, is not among this run's" in words(first_page(built(project, chosen="cutoff-9")))


def test_the_gravest_findings_come_first():
    grid = next(block for block in first_page(built(hostile())) if isinstance(block, ReportTable))
    order = ["material", "inconclusive", "below_threshold", None].index
    gravest = [min((cell.finding for cell in line), key=order) for line in grid.lines if "×" not in line[0].text]
    assert gravest[0] == "material" != gravest[-1]
    assert gravest == sorted(gravest, key=order)


def test_a_limit_that_is_met_only_on_the_tune_rows_is_not_shown_as_met():
    results = repair().results
    tables = [block for block in built(repair()).blocks if isinstance(block, ReportTable)]
    names = [name for verdict in results.verdicts for name in verdict.choices.values()]
    best = next(
        each
        for each in tables
        if [cell.text for cell in each.headings[:2]] == ["Limit", "Policy"] and len(each.lines) == len(names)
    )
    seen = set()
    for name, (limit, *_, standing) in zip(names, best.lines, strict=True):
        if name:
            above = 100 * results.candidates[name].gap.value > float(limit.text.split()[0])
            assert bool(re.search("only when choosing|above the limit", standing.text)) == above
            seen.add(above)
    assert seen == {True, False}


def test_the_first_page_says_why_nothing_is_recommended():
    results = repair().results
    barren = [replace(each, recommended=None, reasons=(say("verdict.unmet"),)) for each in results.remedies.verdicts]
    results = replace(results, remedies=replace(results.remedies, verdicts=(barren[0],), proposals=(), threshold=0.05))
    assert "nothing is recommended. No remedy that was tried" in words(first_page(built(project_of(results))))


def test_a_second_group_with_a_material_gap_is_counted_on_the_first_page_and_has_its_interval_in_the_annex():
    frame = loans(1500)
    frame.loc[frame.age < 55, "granted"] = frame.granted.where(frame.noise > 0, "no")
    results = results_for(study_of("audit"), frame)
    gap = results.audit("existing", "age").disparity("young", "eod").estimate
    sentence = (
        f'who would repay, applicants whose age is "young" are approved {100 * gap.value:.1f} points less often than '
        f'applicants whose age is "old" '
        f"(95% interval {100 * gap.low:.1f} to {100 * gap.high:.1f}). This is material"
    )
    document = built(project_of(results))
    assert "(and 1 more group)" in words(first_page(document))
    assert sentence in words(document.blocks)


def test_parts_that_cancel_out_are_not_given_as_shares():
    results = repair().results
    drivers = results.analyses["drivers"][0]
    gaps = tuple(replace(each, gap=0.001, parts={"debt": 0.5, "history": -0.499}) for each in drivers.gaps)
    analyses = results.analyses | {"drivers": (replace(drivers, gaps=gaps),)}
    text = words(built(repair(), results=replace(results, analyses=analyses)).blocks)
    assert "history | -0.499 |" in text
    assert "50,000.0%" not in text


def test_a_long_comment_is_begun_in_the_brief_and_given_whole_in_the_annex():
    comment = "\n".join(f"Reason {number}." for number in range(80))
    document = built(repair(), comments={"decision": comment})
    assert "Reason 0." in words(brief_of(document))
    assert "Reason 79." not in words(brief_of(document))
    assert comment in words(document.blocks)


def test_no_comment_is_lost_whatever_its_key():
    comments = {"causes": "On causes.", "blind": "On another policy.", "anything": "In general."}
    document = built(repair(), comments=comments)
    assert all(comment in words(document.blocks) for comment in comments.values())
    assert [comment for comment in comments.values() if comment in words(brief_of(document))] == ["In general."]


def test_an_unfinished_run_and_changed_settings_are_said_on_the_first_page():
    project = repair()
    assert not re.search("not finished|settings have changed", words(built(project).blocks))
    cancelled = replace(project.results, complete=False, analyses={}, remedies=None)
    page = words(first_page(built(project, results=cancelled)))
    assert "This run is not finished" in page
    assert "did not get as far as choosing" in page
    reseeded = project.study.model_copy(update={"seed": 7})
    assert "settings have changed" in words(first_page(built(project, study=reseeded)))


def test_every_policy_tried_is_counted_and_in_the_tables_and_every_warning_is_listed():
    results, text = repair().results, words(built(repair()).blocks)
    tried = [name for name, each in results.candidates.items() if each.policy.setting is not None]
    assert sum(name.startswith("blind_search") for name in tried) > 10
    assert f"{len(tried)} policies were tried" in text
    assert set(tried) <= set(result_tables(results)["candidates"].policy)
    assert results.warnings
    assert all(in_terms_of(results, ENGLISH).render(warning) in text for warning in results.warnings)


def test_the_annex_holds_the_study_without_the_authors_folders(tmp_path):
    study = audit().study
    placed = study.model_copy(
        update={
            "data": study.data.model_copy(update={"file": tmp_path / "loans.csv"}),
            "profile": str(tmp_path / "ours.toml"),
        }
    )
    provenance = replace(audit().results.provenance, sha256="ab" * 32)
    document = built(project_of(replace(audit().results, study=placed, provenance=provenance)))
    assert tmp_path.name not in words(document.blocks)
    assert "ab" * 32 in words(document.blocks)
    again = parse_study(tomllib.loads(document.blocks[-1].text))
    assert again.data.file == Path("loans.csv")
    assert again == study.model_copy(update={"profile": "ours.toml"})


def test_the_report_passes_no_legal_judgement():
    text = "\n".join(
        [
            *of_report.WORDING.values(),
            *of_sections.WORDING.values(),
            words(built(repair()).blocks),
            words(built(audit()).blocks),
        ]
    )
    assert not re.search(r"\b(un)?fair(ly)?\b(?! Housing Act)|complian", text, re.IGNORECASE)


def test_shortening_never_cuts_a_figure():
    assert shortened("a ratio of 0.853 overall", 15) == "a ratio of…"


def test_a_project_that_was_never_run_says_so():
    with pytest.raises(FairDeskError, match="Run the study first"):
        build_report(Project(audit().study), ENGLISH)


@pytest.mark.parametrize("profile", ["us-ecoa", "eu", "france"])
def test_the_ai_act_s_table_is_for_europe_and_points_only_to_sections_that_are_there(profile):
    document = built(project_of(results_for(study_of("audit", profile=profile), loans(400))))
    tables = [x for x in document.blocks if isinstance(x, ReportTable) and "Article 72" in words([x])]
    assert len(tables) == (profile != "us-ecoa")
    for table in tables:
        assert all(part in words([table]) for part in ("9", "10(2)(f)", "10(2)(g)", "13", "15", "72", "Annex IV"))
        named = {name for line in table.lines for name in re.findall('"([^"]+)"', line[1].text)}
        assert {"Disparities"} <= named <= {each.partition(". ")[2] for each in document.sections}
