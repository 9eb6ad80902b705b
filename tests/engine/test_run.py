"""Whole studies that train and repair, on a made-up lender."""

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.reading.loading import study_table, table_from_frame
from fairdesk.engine.report.sheets import result_sheets, result_tables
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.run import run
from tests.engine.lender import METHODS, REPAIR, loans, results_for, results_of, study_of, written
from tests.engine.studies import check_absent_figures_have_reasons, line, lines, summary_of, warned

QUICK = REPAIR | {"methods": ["cutoff", "flip", "group_cutoffs"]}


def tables_for(frame, kind="trained", **changes):
    return result_tables(results_for(study_of(kind, **changes), frame))


@pytest.mark.slow
def test_the_same_study_gives_identical_tables_whatever_the_order_of_the_file():
    again = tables_for(loans().sample(frac=1, random_state=0))
    for name, table in result_tables(results_of("trained")).items():
        pd.testing.assert_frame_equal(table, again[name], check_exact=True, obj=name)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["trained", "per_loan", "decided"])
def test_the_test_rows_play_no_part_in_any_policy_or_choice(kind):
    frame, other = loans(), loans(seed=5)
    strangers = other[other.part == "test"].iloc[:500].assign(debt=lambda rows: 1 - rows.debt, amount=90_000)
    strangers.loc[strangers.age < 30, "home"] = "boat"
    before = results_of(kind)
    after = results_for(study_of(kind), pd.concat([frame[frame.part != "test"], strangers]))
    assert {name: (each.policy, each.tune) for name, each in after.candidates.items()} == {
        name: (each.policy, each.tune) for name, each in before.candidates.items()
    }
    assert (after.remedies.verdicts, after.remedies.frontier) == (before.remedies.verdicts, before.remedies.frontier)
    assert after.base.total != before.base.total


@pytest.mark.parametrize("kind", ["trained", "per_loan", "scored"])
def test_each_choice_is_its_method_s_best_on_the_rows_that_choose_with_its_test_figures(kind):
    results = results_of(kind)
    tables = result_tables(results)
    candidates = tables["candidates"].set_index("policy")
    assert len(tables["choices"]) == 2 * len(results.study.repair.methods)
    for choice in tables["choices"].itertuples():
        gap = candidates.tune_gap if choice.limit <= results.base.tune.too_tight else candidates.tune_gap_bound
        meeting = candidates[(candidates.method == choice.method) & (gap <= choice.limit + 1e-9)]
        if choice.recommended:
            meeting = meeting[[not results.candidates[name].tune.harm for name in meeting.index]]
        assert pd.isna(choice.policy) == meeting.empty
        if not meeting.empty:
            chosen = meeting.loc[choice.policy]
            assert chosen.tune_revenue_per_applicant == meeting.tune_revenue_per_applicant.max()
            assert (choice.gap, choice.revenue_per_applicant) == (chosen.gap, chosen.revenue_per_applicant)
            assert choice.revenue_kept == pytest.approx(chosen.revenue / candidates.revenue[results.study.base])
            assert not choice.recommended or chosen.attribute_use == "selection"


def test_the_frontier_is_what_nothing_beats_on_the_rows_that_choose():
    table = result_tables(results_of("trained"))["candidates"]
    assert set(table.method) == {"full", "blind", *METHODS}
    gap, revenue = table.tune_gap.round(12), table.tune_revenue_per_applicant.round(12)
    beaten = [
        ((gap <= g) & (revenue >= r) & ((gap < g) | (revenue > r))).any() for g, r in zip(gap, revenue, strict=True)
    ]
    assert (~table.on_frontier).tolist() == beaten


def test_a_repair_of_the_lender_s_score_by_hand():
    tables, frame = result_tables(results_of("scored")), loans()
    assert set(lines(tables["groups"], policy="existing").rows) == {"all", "test"}
    test = frame[frame.part == "test"]
    good, bands = test.status == "repaid", pd.cut(test.age, [0, 34, 55, 99])
    for each in lines(tables["candidates"], method="cutoff").itertuples():
        approved = test.bureau >= each.setting
        assert each.revenue == (approved * np.where(good, 1, -4)).sum()
        assert each.gap == pytest.approx(np.ptp(approved[good].groupby(bands).mean()))


def test_groups_outside_the_repair_keep_the_base_decision():
    groups = tables_for(loans(), repair=QUICK | {"groups": ["young", "old"]})["groups"]
    approved = groups.pivot(index="policy", columns="group", values="approved")
    for policy in ("flip-0.03", "group_cutoffs-0.03"):
        assert approved.middle[policy] == approved.middle["blind"]
        assert (approved.young[policy], approved.old[policy]) != (approved.young["blind"], approved.old["blind"])


@pytest.mark.slow
@pytest.mark.parametrize("part", ["fit", "tune", "test"])
def test_a_group_that_is_absent_from_one_side_of_the_split(part):
    frame = loans(1500)
    results = results_for(study_of("trained"), frame[(frame.part != part) | (frame.age >= 35)])
    tables = result_tables(results)
    check_absent_figures_have_reasons(tables)
    eod = line(tables["disparities"], policy="blind", group="young", metric="eod")
    assert (eod["finding"] == "not_measurable") == (part == "test")
    assert ("limit.absent_from_test" in warned(results)) == (part == "test")
    assert "young" in results.remedies.groups
    assert tables["candidates"].gap.isna().all() == (part == "test")
    assert not any("–" in each for each in summary_of(results))


def test_a_group_that_is_only_among_the_test_rows_is_not_bound():
    frame = loans(1500)
    results = results_for(study_of("trained", repair=QUICK), frame[(frame.part == "test") | (frame.age >= 35)])
    assert warned(results)["repair.unbound"]["group"] == "young"


def test_a_model_that_refuses_everyone():
    model = {"cutoff": 1, "exclude": ["bureau", "granted"]}
    repair = QUICK | {"criterion": "relative_approval_gap"}
    results = results_for(study_of("trained", model=model, repair=repair), loans(1500))
    tables = result_tables(results)
    blind = line(tables["candidates"], policy="blind")
    assert (blind["approval_rate"], blind["revenue"], blind["gap"]) == (0, 0, None)
    assert "refuses everyone" in blind["note"]
    assert tables["choices"].revenue_kept.isna().all()
    check_absent_figures_have_reasons(tables)


def test_a_limit_that_nothing_meets_is_a_result():
    results = results_for(study_of("trained", repair=REPAIR | {"methods": ["cost_sweep"], "limits": [0]}), loans())
    choice = line(result_tables(results)["choices"])
    assert (choice["policy"], choice["recommended"], choice["gap"]) == (None, False, None)
    assert any("nothing is recommended. No remedy that was tried meets" in each for each in summary_of(results))


def test_an_in_sample_study_says_so_on_every_line():
    model = {"exclude": ["bureau", "granted", "part"]}
    results = results_for(study_of("trained", split={"in_sample": True}, model=model, repair=QUICK), loans(1000))
    tables = result_tables(results)
    assert all(set(tables[name].rows) == {"all"} for name in ("groups", "disparities", "candidates"))
    assert tables["candidates"].gap.tolist() == pytest.approx(tables["candidates"].tune_gap.tolist())
    assert any("This study has no split" in each for each in summary_of(results))


def test_without_money_the_summary_gives_the_gaps_at_other_losses():
    summary = summary_of(results_for(study_of("trained", money=None, repair=None), loans()))
    at_five = tables_for(loans(), money={"loss": 5}, repair=None)["groups"]
    gap = np.ptp(lines(at_five, policy="blind", attribute="age").tpr)
    assert summary[1].startswith("No gain or loss is given")
    assert summary[2].startswith(
        f"If a default costs 5 times the gain, the widest EOD is {100 * gap:.1f} points by age"
    )
    assert summary[3].startswith("If a default costs 20 times")


def test_cancelling_keeps_what_is_done_and_chooses_nothing():
    study, progress = study_of("scored"), Progress()

    def publish(builder):
        if len(builder.results().candidates) == 3:
            progress.cancel()

    table = table_from_frame(loans(), study.column, study.data.missing, id="id")
    results = run(study, table, progress, publish=publish).results
    assert (len(results.candidates), results.complete, results.chosen) == (3, False, ())
    assert any("not finished" in each for each in summary_of(results))


@pytest.mark.parametrize("group", ["young", "middle"])
def test_the_causes_are_told_of_the_gap_under_repair(group):
    results = results_for(study_of("scored", repair=QUICK | {"groups": [group, "old"]}), loans())
    assert f'"{group}" and applicants whose age is "old"' in ENGLISH.render(summarise(results).causes[0].message)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"title": "Other"}, set()),
        (
            {"money": {"gain": 1, "loss": 9}},
            {"estimates", "focal_points", "restitution", "drivers", "performance", "validation"},
        ),
        (
            {"thresholds": {"approval_gap": 0.2}},
            set(ANALYSES) - {"proxies", "performance", "overrides", "estimate_quality", "redlining"},
        ),
        ({"seed": 5}, set(ANALYSES)),
    ],
)
def test_a_second_run_computes_only_what_depends_on_the_change(change, again, tmp_path, monkeypatch):
    file = str(written(loans(700), tmp_path / "loans.csv"))
    existing = study_of("audit").existing.model_dump(exclude_defaults=True) | {"controls": ["bureau"]}
    first, second = (study_of("audit", file, existing=existing, **each) for each in ({}, change))
    table = study_table(first)
    earlier, afresh, computed = run(first, table, Progress()), run(second, table, Progress()), set()
    for name, analysis in ANALYSES.items():
        monkeypatch.setattr(analysis, "compute", lambda rows, x=name, f=analysis.compute: computed.add(x) or f(rows))
    kept = run(second, table, Progress(), earlier=earlier)
    assert computed == again
    assert result_sheets(kept.results, ENGLISH) == result_sheets(afresh.results, ENGLISH)
