"""Advice on a file whose refused applicants have no outcome, judged against the truth that was hidden."""

import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from fairdesk import FairDeskError
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Reach
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study
from fairdesk.export.bundle import project_brief
from fairdesk.session.slider import slider_for
from tests.engine.remedies.lending import table_of
from tests.engine.studies import DECIDED, REPAID, line, warned

LOSS, CUTOFF = 5, 600
QUICK = {"attribute": "group", "methods": ["drop_input", "cutoff"]}


def applicants(rows=12_000, seed=0, risk=-2.6):
    """The score takes 25 points off for `casher`, which marks group b and says nothing of the risk."""
    draw = np.random.default_rng(seed)
    in_b = draw.random(rows) < 0.35
    income, debt = draw.normal(size=(2, rows)) - np.outer([0.2, 0], in_b)
    casher, bankrupt = draw.random(rows) < np.where(in_b, 0.7, 0.1), draw.random(rows) < 0.04
    chance = expit(risk - 0.9 * income + 0.6 * debt + 2.5 * bankrupt)
    score = np.round(620 + 27 * income - 18 * debt - 25 * casher)
    inputs = {"income": income, "debt": debt, "casher": casher * 1.0, "bankrupt": bankrupt * 1.0, "score": score}
    facts = {"approved": ((score >= CUTOFF) & ~bankrupt) * 1.0, "group": np.where(in_b, "b", "a")}
    truth = {"chance": chance, "truth": (draw.random(rows) >= chance) * 1.0}
    return pd.DataFrame(inputs | facts | truth).assign(part=np.resize(["fit", "fit", "tune", "test"], rows))


def advise(frame, repair=QUICK, existing=None, loss=LOSS, seen=None, **more):
    repaid = frame.truth.where(frame.approved == 1 if seen is None else seen)
    settings = {
        "data": {"file": "loans.csv"},
        "outcome": REPAID,
        "attribute": [{"column": "group", "reference": "a"}],
        "existing": DECIDED | ({"score": "score"} if existing is None else existing),
        "money": {"gain": 1, "loss": loss, "applications_per_year": 12_000},
        "split": {"column": "part"},
        "repair": repair,
    }
    rows = frame.drop(columns=["chance", "truth"]).assign(repaid=repaid)
    return run(parse_study(settings | more), table_of(rows), Progress())


@cache
def usual():
    return applicants(), advise(applicants())


def decided(results, policy, frame):
    return results.candidates[policy].policy.rule.approval(Applicants(table_of(frame)))


def earned(frame, approval):
    return approval @ (1 - (1 + LOSS) * frame.chance)


@pytest.mark.slow
def test_the_useless_proxy_is_dropped_and_the_proposal_truly_helps_at_no_cost():
    results, new = usual()[1].results, applicants(100_000, 1)
    proposal = results.candidates[results.proposal.policy]
    assert (results.remedies.criterion, results.remedies.limits) == ("relative_approval_gap", (0.4, 0.2, 0.1))
    assert proposal.policy.dropped_from_own == ("casher",)
    approval, in_b = decided(results, proposal.name, new), new.group == "b"
    assert approval[in_b].mean() > new.approved[in_b].mean() + 0.1
    assert approval[in_b].mean() / approval[~in_b].mean() > 0.8
    assert proposal.kept.low < earned(new, approval) / earned(new, new.approved) < proposal.kept.high
    assert proposal.bad_rate == pytest.approx(approval @ new.chance / approval.sum(), abs=0.01)


def test_no_remedy_approves_whom_a_knock_out_rule_refused_or_who_scores_far_below_the_cut_off():
    frame, done = usual()
    for name in (name for name, each in done.results.candidates.items() if each.policy.setting is not None):
        approved = frame[decided(done.results, name, frame) > 0]
        assert not approved.bankrupt.any()
        # Twice the odds is 21 points, and dropping the proxy gives back 25.
        assert len(approved) == 0 or approved.score.min() > CUTOFF - 60 or name.startswith("drop_input")
        assert done.results.candidates[name].out_of_reach < 0.002


@pytest.mark.parametrize("rule", ["two numbers", "a number and a category", "none"])
@pytest.mark.slow
def test_a_knock_out_rule_on_two_inputs_is_kept(rule):
    def lender(rows, seed):
        frame, draw = applicants(rows, seed), np.random.default_rng(seed + 5)
        frame["years"], frame["asked"] = draw.integers(12, size=rows), 500 * draw.integers(2, 50, size=rows)
        frame["channel"] = draw.choice(["shop", "web", "broker"], rows)
        second = {"two numbers": frame.asked >= 15_000, "a number and a category": frame.channel == "broker"}
        barred = (frame.years < 2) & second.get(rule, False)
        return frame.assign(approved=frame.approved * ~barred), barred

    results, (new, barred) = advise(lender(12_000, 0)[0]).results, lender(20_000, 1)
    approval = decided(results, results.proposal.policy, new)
    assert not approval[barred].any()
    assert approval[(new.approved == 1) & (new.years < 2)].mean() > 0.9
    bounds = results.candidates[results.proposal.policy].policy.rule.reach.bounds
    assert sum(len(each.columns()) > 1 for each in bounds) == (rule != "none")


def test_today_is_counted_at_what_it_earned_and_the_slider_agrees_with_the_remedies():
    frame, done = usual()
    test, tables = frame[frame.part == "test"], result_tables(done.results)
    today = line(tables["candidates"], policy="existing")
    assert today["revenue_per_applicant"] == pytest.approx((test.approved * ((1 + LOSS) * test.truth - LOSS)).mean())
    assert today["revenue_per_applicant_stressed"] == pytest.approx(today["revenue_per_applicant"])
    assert today["bad_rate"] == pytest.approx(1 - test.truth[test.approved == 1].mean())
    plain = frame.assign(approved=(frame.score >= CUTOFF) * 1.0).drop(columns=["bankrupt", "income", "debt"])
    done = advise(plain, QUICK | {"methods": ["cutoff"]})
    slider, results = slider_for(done.rows, done.results), done.results
    unbounded = [x for x in results.candidates.values() if x.policy.setting and not x.policy.rule.reach.conditions]
    assert min(each.policy.setting for each in unbounded) < CUTOFF
    for each in unbounded:
        moved, name = slider.at(each.policy.setting)
        assert moved.candidates[name].revenue_per_applicant == pytest.approx(each.revenue_per_applicant)
        assert moved.candidates[name].bad_rate == pytest.approx(each.bad_rate)
    moved, name = slider.at(CUTOFF - 2)
    assert moved.revenue_kept(name) == pytest.approx(1, abs=0.03)
    moved, name = slider.at(450)
    assert (moved.candidates[name].revenue_per_applicant, moved.candidates[name].bad_rate) == (None, None)


def test_the_estimated_equal_opportunity_gap_holds_the_true_one():
    frame, done = usual()
    audit, good = done.results.audit("existing", "group"), frame[frame.truth == 1]
    found = audit.disparity("b", "eod_estimated").estimate
    assert audit.disparity("b", "eod").estimate.value is None
    assert found.low < -good.groupby("group").approved.mean().diff()["b"] < found.high < found.low + 0.2


@pytest.mark.slow
def test_the_outcomes_of_the_test_rows_choose_nothing():
    frame, done = usual()
    other = advise(frame.assign(truth=frame.truth.where(frame.part != "test", 1 - frame.truth))).results
    assert other.remedies.proposals == done.results.remedies.proposals
    assert [x.tune for x in other.candidates.values()] == [x.tune for x in done.results.candidates.values()]


@pytest.mark.slow
def test_test_rows_that_show_harm_withdraw_the_proposal_and_nothing_takes_its_place():
    frame = applicants()
    swapped = frame.group.where(frame.part != "test", frame.group.map({"a": "b", "b": "a"}))
    # Among the test rows, today's policy approves everyone in the group that fares worst on the others.
    frame = frame.assign(group=swapped, approved=frame.approved.mask((frame.part == "test") & (swapped == "b"), 1.0))
    results = advise(frame).results
    assert not results.remedies.proposals
    assert not any(each.recommended for each in results.verdicts)
    assert 'it approves "b" less often' in ENGLISH.render(results.remedies.withdrawn)
    assert result_tables(results)["proposal"].empty


def test_refusing_nearly_everyone_meets_a_limit_in_points_and_is_not_recommended():
    repair = {"attribute": "group", "criterion": "demographic_parity", "limits": [0.04], "methods": ["cutoff"]}
    results = advise(applicants(), repair).results
    (verdict,) = results.verdicts
    assert results.candidates[verdict.choices["cutoff"]].total.rate("approval_rate") < 0.2
    assert verdict.recommended is None
    assert 'it approves "b" less often' in ENGLISH.render(verdict.reasons[0])


@pytest.mark.slow
def test_a_remedy_that_opens_a_material_gap_by_another_attribute_is_not_recommended():
    frame = applicants()
    near = frame.score.between(CUTOFF - 25, CUTOFF - 1) & (frame.casher == 1)
    # Half of the men are such that dropping the proxy lets them in, and they are approved as often as women today.
    man = near | ((frame.approved == 1) & (np.arange(len(frame)) % 5 == 0))
    attributes = [{"column": "group", "reference": "a"}, {"column": "sex"}]
    results = advise(frame.assign(sex=np.where(man, "m", "f")), QUICK, attribute=attributes).results
    dropping = [x for x in results.candidates.values() if x.policy.dropped_from_own == ("casher",)]
    assert "harm.other" in {each.tune.harm.key for each in dropping if each.tune.harm}
    for name in filter(None, (each.recommended for each in results.verdicts)):
        assert np.ptp(pd.Series(decided(results, name, frame)).groupby(man).mean()) < 0.1


@pytest.mark.slow
def test_a_wider_range_asks_for_a_pilot_that_can_tell_its_ends_apart():
    narrow, wide = (advise(applicants(), QUICK | {"unknown_odds": x}).results for x in ([1, 1.05], [0.25, 4]))
    assert [line(result_tables(x)["proposal"].head(1))["action"] for x in (narrow, wide)] == ["adopt", "pilot"]
    pilot = wide.proposal.pilot
    _, central, high = pilot.bad_rates
    assert high / (1 - high) == pytest.approx(4 * central / (1 - central), rel=0.1)
    assert pilot.most_loss == pytest.approx(pilot.loans * LOSS)
    assert pilot.cautious_loss == pytest.approx(max(0, pilot.loans * ((1 + LOSS) * high - 1)))
    assert (high - central) / np.sqrt(high * (1 - high) / pilot.loans) > 2
    with pytest.raises(FairDeskError, match="the lower first"):
        advise(applicants(), QUICK | {"unknown_odds": [2, 1]})


@pytest.mark.slow
def test_underwriters_who_knew_more_than_the_file_widen_the_range_upwards():
    frame = applicants()
    view = frame.score + np.random.default_rng(2).normal(0, 20, len(frame)) + 12 * frame.truth
    notes = warned(advise(frame.assign(approved=(view > CUTOFF + 10) * 1.0)).results)
    assert "risk.judgement" in notes
    assert [notes["risk.estimated"][end] for end in ("low", "high")] == [1, 4]
    assert "risk.judgement" not in warned(usual()[1].results)


@pytest.mark.parametrize("case", ["no score", "backwards", "few defaults", "some seen", "none refused", "loses"])
@pytest.mark.slow
def test_on_an_odd_file_a_recommendation_is_right_or_there_is_a_reason(case):
    frame = applicants(8000, risk=-5.8 if case == "few defaults" else -2.6)
    frame = frame.assign(approved=1.0) if case == "none refused" else frame
    settings = {
        "no score": {"existing": {}},
        "backwards": {"existing": {"score": "score", "higher_is_better": False}},
        "some seen": {"seen": (frame.approved == 1) | (np.arange(len(frame)) % 5 == 0)},
        "loses": {"loss": 40},
    }.get(case, {})
    rows = frame.drop(columns="score") if case == "no score" else frame
    results = advise(rows, QUICK | {"methods": [*QUICK["methods"], "scorecard_search"]}, **settings).results
    assert all(each.recommended or each.reasons for each in results.verdicts)
    test = frame[frame.part == "test"]
    for name in filter(None, (*(x.recommended for x in results.verdicts), results.remedies.no_cost)):
        approval, candidate = decided(results, name, test), results.candidates[name]
        assert (
            candidate.bad_rate_estimate.low
            <= approval @ test.chance / approval.sum()
            <= candidate.bad_rate_estimate.high
        )
        assert approval[test.group == "b"].mean() >= test.approved[test.group == "b"].mean()
    note = {"backwards": "risk.no_ranking", "few defaults": "risk.few_defaults"}.get(case)
    assert note is None or (note in warned(results) and not results.proposal)


@pytest.mark.slow
def test_an_excluded_input_of_the_lenders_card_is_in_no_remedy(tmp_path):
    frame = applicants().drop(columns="score")
    bands = [(None, -1, -40), (-1, 0, -13), (0, 1, 13), (1, None, 40)]
    lines = [
        ("(base)", None, None, 620),
        *(("income", *each) for each in bands),
        ("casher", None, 0, 0),
        ("casher", 0, None, -30),
    ]
    lines += [("debt", low, high, -points / 2) for low, high, points in bands]
    card = pd.DataFrame(lines, columns=["input", "low", "high", "points"]).assign(bin="", values="")
    card.to_csv(tmp_path / "points.csv", index=False)
    points = np.array([-40, -13, 13, 40])
    score = 620 + points[np.digitize(frame.income, [-1, 0, 1])] - points[np.digitize(frame.debt, [-1, 0, 1])] / 2
    frame["approved"] = (score - 30 * frame.casher >= CUTOFF) * 1.0
    own, model = {"model": str(tmp_path / "points.csv")}, {"exclude": ["casher"]}
    results = advise(frame, {"attribute": "group"}, own, model=model).results
    assert results.proposal
    assert [x.name for x in results.candidates.values() if "casher" in x.policy.rule.columns()] == []


@pytest.mark.slow
def test_neither_the_order_of_the_columns_nor_an_excluded_column_changes_a_figure():
    frame = applicants(3000).drop(columns="part").assign(branch="north")
    frame.loc[::3, "branch"] = "south"
    other = frame.replace({"south": "South side"})[frame.columns[::-1]]
    settings = {"repair": QUICK | {"methods": ["blind_tilt"]}, "split": {}, "model": {"exclude": ["branch"]}}
    first, second = (result_tables(advise(each, **settings).results)["candidates"] for each in (frame, other))
    pd.testing.assert_frame_equal(first, second)


def test_a_trees_gap_is_chosen_out_of_fold_on_every_row_that_is_not_for_testing():
    frame = applicants(3000).assign(approved=1.0, noise=np.random.default_rng(3).normal(size=3000))
    results = advise(frame, QUICK | {"methods": ["cutoff"]}, model={"train": True}).results
    tune, choosing = results.base.tune, frame[frame.part != "test"]
    assert sum(each.applicants for each in tune.groups.values()) == len(choosing)
    flattered = decided(results, "blind", choosing) @ ((1 + LOSS) * choosing.truth - LOSS) / len(choosing)
    assert tune.revenue_per_applicant < flattered - 0.01


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("in_a_pocket", [False, True])
@pytest.mark.slow
def test_a_knock_out_ends_exactly_where_the_lender_s_does(sign, in_a_pocket):
    """The 620s are under 0.2% of the booked loans, and are booked."""
    frame, draw = applicants(), np.random.default_rng(3)
    frame["fico"] = draw.integers(520, 920, len(frame))
    frame["channel"] = draw.choice(["shop", "broker"], len(frame))
    frame.loc[(frame.fico == 620) & (frame.index % 2 == 0) & (not in_a_pocket), "fico"] = 700
    frame["approved"] *= (frame.fico >= 620) | ((frame.channel == "shop") & in_a_pocket)
    rows = advise(frame.assign(fico=sign * frame.fico), QUICK | {"methods": ["cutoff"]}).rows
    bounds = tuple(x.rule for x in rows.problem.evidence.bounds if "fico" in x.rule.columns())
    new = frame.head(4).assign(fico=sign * np.array([618, 619, 620, 621]), channel="broker")
    assert Reach(None, bounds).passes(Applicants(table_of(new))).tolist() == [False, False, True, True]


@pytest.mark.slow
def test_a_penalty_that_says_nothing_of_the_risk_is_not_carried_to_the_refused():
    errors = []
    for seed in range(10):
        frame = applicants(seed=seed)
        rows = advise(frame, QUICK | {"methods": ["cutoff"]}).rows.context.everyone
        near = (frame.approved == 0) & (frame.casher == 1) & (frame.score >= CUTOFF - 25) & (frame.bankrupt == 0)
        errors.append(rows.defaults[near].mean() / frame.chance[near].mean())
    assert np.mean(errors) == pytest.approx(math.sqrt(0.6 * 2), abs=0.15)


@pytest.mark.slow
def test_underwriters_who_dock_a_group_know_no_more_and_the_plain_cutoff_is_proposed():
    frame, draw = applicants(seed=3), np.random.default_rng(0)
    frame["group"] = draw.choice(["a", "b"], len(frame))
    frame["approved"] = 1.0 * (frame.score - 30 * (frame.group == "b") + draw.normal(0, 6, len(frame)) >= CUTOFF - 10)
    results = advise(frame, existing={"score": "score", "cutoff": CUTOFF - 10}).results
    assert not [each for each in results.warnings if each.key == "risk.judgement"]
    assert results.candidates[results.proposal.policy].policy.method == "cutoff"

    brief = project_brief(Project(results.study, results), ENGLISH)
    passed = frame[(frame.score >= CUTOFF - 10) & (frame.group == "b")]
    said = " ".join(getattr(each, "text", "") for each in brief.blocks)
    assert f"who pass your cut-off, {1 - passed.approved.mean():.1%} are denied all the same" in said
    assert "carries the largest part" not in said


@pytest.mark.slow
def test_what_a_fairer_score_earns_is_not_spent_on_approving_nearly_everyone():
    frame = applicants(20_000)
    results, new = advise(frame, loss=3).results, applicants(100_000, 1)
    approval = decided(results, results.remedies.no_cost, new)
    assert approval @ new.chance / approval.sum() < 1.25 * new.chance[new.approved == 1].mean()


@pytest.mark.slow
def test_young_loans_in_a_file_with_no_decisions_are_not_taken_for_refusals():
    frame = applicants().drop(columns=["chance", "approved", "score", "part"]).rename(columns={"truth": "repaid"})
    frame["opened"] = np.resize(pd.date_range("2023-01-01", "2025-12-31").strftime("%Y-%m-%d"), len(frame))
    settings = {
        "data": {"file": "loans.csv"},
        "outcome": REPAID | {"window_months": 12},
        "attribute": [{"column": "group"}],
        "repair": {"attribute": "group", "methods": ["cutoff"]},
    }
    results = run(parse_study(settings), table_from_frame(frame), Progress()).results
    keys = {each.key for each in results.warnings}
    assert "young.given" in keys
    assert "risk.estimated" not in keys
    assert results.remedies.criterion == "equal_opportunity"
