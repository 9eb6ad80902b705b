import typing

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit, logit

from fairdesk.engine.base import ENGLISH, CancelledError, Message
from fairdesk.engine.policies.file import load_policy, policy_bytes
from fairdesk.engine.policies.models.store import ModelStore
from fairdesk.engine.policies.models.tree_model import TreeModel
from fairdesk.engine.policies.read_schema import ReadSchema
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.saved import SavedPolicy, StudyMetrics
from fairdesk.engine.policies.scores import Amount, ColumnScore, ModelScore, Payoffs
from fairdesk.engine.policies.tilt import Calibration, GroupAdjustment, SecondModel, Tilt
from fairdesk.engine.remedies.blind_tilt import blind_tilt, learn
from fairdesk.engine.remedies.calibration import calibrate
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.study.schema import Criterion
from tests.engine.remedies.lending import decisions, policies, problem_of, set_up, simulate, table_of

pytestmark = pytest.mark.slow

CRITERIA = typing.get_args(Criterion)
STORE = ModelStore()


def tilted(frame, limit=0.05, **sections):
    sections["repair"] = {"limits": [limit]} | sections.get("repair", {})
    problem = problem_of(set_up(frame, STORE, **sections))
    policy = policies(blind_tilt, problem)[limit]
    ENGLISH.render(policy.change)
    return problem, policy


def messages(problem):
    found = [each for each in blind_tilt(problem) if isinstance(each, Message)]
    assert all(map(ENGLISH.render, found))
    return [each.key for each in found]


def test_margin_by_hand():
    # p = 0.8, so the profit is 100 × (0.8 − 0.2 × 3) = 20. The leanings add 0.8 × (0.25 × 10 − 0.75 × 20) = −10
    # and 0.2 × (0.5 × 30 + 0.25 × 0 − 0.25 × 20) = 2.
    model = TreeModel((), "")
    rule = Tilt(
        ColumnScore("score"),
        Payoffs(Amount(1), Amount(3), Amount(50, "amount")),
        (GroupAdjustment("good", model, (10, -20)), GroupAdjustment("bad", model, (30, 0, -20))),
        Calibration((600, 700), (0, 2 * np.log(4))),
        offset=-1,
    )
    table = table_of(pd.DataFrame({"score": [650, np.nan], "amount": [100, 100]}))
    margin = rule.margin([np.log([3, 3]), np.log([[2, 1, 1]] * 2)], table)
    assert margin[0] == pytest.approx(11)
    assert not margin[1] > 0


def test_a_second_opinion_by_hand():
    # Odds of 2, and of 4 × 2, have a geometric mean of 4. So p = 0.8, and the margin is 0.8 − 0.2 × 3 + 0.8 × 0.5 × 10.
    model, payoffs = TreeModel((), ""), Payoffs(Amount(1), Amount(3), Amount(1))
    rule = Tilt(
        ModelScore(model), payoffs, (GroupAdjustment("good", model, (10, 0)),), second=SecondModel(model, np.log(2))
    )
    assert rule.margin(np.log([[2], [4], [1]]), table_of(pd.DataFrame({"any": [0]}))) == pytest.approx([4.2])


def test_the_second_opinion_is_on_the_true_scale_and_brings_the_chances_closer():
    random, rows = np.random.default_rng(0), 6000
    frame = pd.DataFrame(random.normal(size=(rows + 4000, 8)) + random.normal(size=(rows + 4000, 1))).add_prefix("x")
    frame["chance"] = expit(1.5 + 0.2 * frame.sum(axis=1))
    frame = frame.assign(repaid=random.binomial(1, frame.chance), cohort=random.choice(["a", "b"], len(frame)))
    problem, new = problem_of(set_up(frame[:rows])), frame[rows:]
    rule, applicants = learn(problem).untilted, problem.trainer.applicants(table_of(new))
    outputs = [applicants.margins(model) for model in rule.models]
    assert expit(outputs[1] + rule.second.shift).mean() == pytest.approx(new.chance.mean(), abs=0.02)
    alone, both = (np.mean((each - new.chance) ** 2) for each in (expit(outputs[0]), rule.chance(outputs, None)))
    assert both < alone


def test_a_second_opinion_that_does_harm_is_left_out():
    # Only the two inputs together say anything, and each of its trees sees one.
    frame = simulate(6000)[["income", "noise", "cohort"]]
    frame["repaid"] = ((frame.income > 0.2) == (frame.noise > 0.2)).astype(float)
    assert learn(problem_of(set_up(frame))).untilted.second is None


def test_another_loss_or_limit_trains_nothing_again():
    store = ModelStore()
    policies(blind_tilt, problem_of(set_up(simulate(3000), store)))
    before = store.fits
    policies(blind_tilt, problem_of(set_up(simulate(3000), store, money={"loss": 7}, repair={"limits": [0.02]})))
    assert store.fits == before


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("groups", ["ab", "abcd"])
def test_every_point_of_a_dense_frontier_is_within_its_limit(criterion, groups):
    problem = problem_of(set_up(simulate(8000, groups=groups), STORE, repair={"criterion": criterion}))
    found = policies(blind_tilt, problem)
    assert problem.assess(problem.base).gap > 0.15
    assert len(found) >= 25
    assert 0.05 in found
    for limit, policy in found.items():
        assert problem.assess(policy.rule).gap <= limit + 1e-9
        assert (policy.attribute_use, policy.rule.randomised) == ("training", False)


@pytest.mark.parametrize("rows", [20_000, 40_000])
def test_earns_nearly_as_much_as_the_best_blind_rule_on_the_true_probabilities(rows):
    new, shares = simulate(4000, seed=1), []
    chance, in_a = new.chance.to_numpy(), expit(2 * new.tenure.to_numpy())
    gap = chance * in_a / (chance @ in_a) - chance * (1 - in_a) / (chance @ (1 - in_a))
    for seed in range(3):
        profit, approval = 4 * chance - 3, decisions(tilted(simulate(rows), seed=seed)[1].rule, new)
        assert gap @ approval < 0.09
        shares.append(profit @ approval / -linprog(-profit, [gap], [gap @ approval], bounds=(0, 1)).fun)
    assert np.mean(shares) > 0.96


def test_decides_alike_without_the_attribute_alone_in_any_order_and_once_saved(tmp_path):
    _, policy = tilted(simulate(8000, groups="abcd"), repair={"criterion": "equalized_odds"})
    new = simulate(200, seed=1).drop(columns=["cohort", "repaid"])
    together = decisions(policy.rule, new)
    assert 0 < together.mean() < 1
    assert [decisions(policy.rule, new.iloc[[row]])[0] for row in range(30)] == together[:30].tolist()
    assert (decisions(policy.rule, new.iloc[::-1, ::-1])[::-1] == together).all()
    saved = SavedPolicy(policy, ReadSchema(), StudyMetrics("", "", "", "test", Counts()))
    (tmp_path / "p").write_bytes(policy_bytes(saved))
    assert load_policy(tmp_path / "p").policy.rule == policy.rule


def test_a_group_outside_the_repair_is_not_bound():
    problem, policy = tilted(simulate(8000, groups="abcd"), repair={"groups": ["a", "b"]})
    a, b, _, d = (counts.rate("tpr") for counts in problem.count(policy.rule.approval(problem.applicants))["cohort"])
    assert abs(a - b) <= 0.05 < a - d


def test_a_base_that_reads_the_attribute_is_marked():
    assert tilted(simulate(3000), repair={"base": "full"})[1].attribute_use == "decision"


@pytest.mark.parametrize("sign", [1, -1])
def test_tilts_an_existing_score_that_runs_either_way(sign):
    frame = simulate(8000).assign(rating=lambda frame: sign * np.round(600 + 40 * logit(frame.chance)))
    existing = {"score": "rating", "cutoff": sign * 644, "higher_is_better": sign > 0}
    problem, policy = tilted(frame, existing=existing, model={"allow": ["cohort"]})
    before, after = problem.assess(problem.base), problem.assess(policy.rule)
    assert after.gap <= 0.05 < before.gap
    assert after.revenue_per_applicant > 0.7 * before.revenue_per_applicant
    assert "cohort" not in policy.rule.columns()
    assert not decisions(policy.rule, frame.head(20).assign(rating=np.nan)).any()


def test_tilts_an_existing_decision_unless_the_refused_have_no_outcome():
    frame = simulate(8000).assign(verdict=lambda frame: np.where(frame.chance > 0.75, "yes", "no"))
    existing = {"decision": "verdict", "approved": "yes"}
    problem, policy = tilted(frame, existing=existing)
    assert problem.assess(policy.rule).gap <= 0.05 < problem.assess(problem.base).gap
    assert "verdict" in policy.rule.columns()
    frame.loc[frame.verdict == "no", "repaid"] = np.nan
    assert problem_of(set_up(frame, existing=existing)) is None
    by_approvals = set_up(frame, existing=existing, repair={"criterion": "demographic_parity"})
    assert messages(problem_of(by_approvals)) == ["method.needs_refused_outcomes"]


def test_calibration_finds_the_true_chance_and_falls_on_below_the_loans_that_were_made():
    frame = simulate(30_000).assign(rating=lambda frame: np.exp(logit(frame.chance) / 2))
    frame.loc[frame.chance < 0.4, "repaid"] = np.nan
    fit = set_up(frame, existing={"score": "rating", "cutoff": 1}).trainer.fit
    curve = calibrate(fit.table.column("rating").numbers, True, fit)
    chances = np.array([0.15, 0.5, 0.7, 0.9, 0.97])
    found = expit(np.interp(np.exp(logit(chances) / 2), curve.scores, curve.log_odds))
    assert found[1:] == pytest.approx(chances[1:], abs=0.03)
    assert found[0] < 0.3


def test_each_loan_is_judged_on_its_own_money():
    frame = simulate(8000)
    frame["exposure"] = np.where(frame.channel == "web", 12.0, 0.5)
    frame["principal"] = np.random.default_rng(2).lognormal(9, 0.5, len(frame))
    problem, policy = tilted(frame, money={"loss": "exposure", "amount": "principal"})
    metrics = problem.assess(policy.rule)
    assert metrics.gap <= 0.05
    assert metrics.revenue_per_applicant > 0.85 * problem.assess(problem.base).revenue_per_applicant
    assert decisions(policy.rule, frame.assign(exposure=0.5)).mean() > 0.75
    assert decisions(policy.rule, frame.assign(exposure=12.0)).mean() < 0.35


def test_the_limit_binds_the_weighted_rates():
    frame = simulate(8000)
    frame["copies"] = np.where((frame.cohort == "b") & (frame.income < 0), 4, 1)
    problem, policy = tilted(frame, 0.1, data={"weight": "copies"})
    rows = pd.DataFrame({name: np.asarray(problem.tune.table.column(name).cells) for name in ("cohort", "repaid")})
    rows = rows.assign(approved=policy.rule.approval(problem.applicants))
    repeated = rows.loc[rows.index.repeat(problem.tune.weight.astype(int))]
    assert 0.08 < np.ptp(repeated[repeated.repaid == "1"].groupby("cohort").approved.mean()) <= 0.1


def test_says_so_when_a_limit_is_out_of_reach_or_no_loan_pays():
    assert messages(problem_of(set_up(simulate(3000, groups="abc"), repair={"limits": [0]}))) == ["tilt.unmet"]
    ruinous = set_up(simulate(3000), money={"loss": 1e6}, repair={"criterion": "relative_approval_gap"})
    assert messages(problem_of(ruinous)) == ["tilt.refuses_everyone"]


def test_stops_when_cancelled():
    problem = problem_of(set_up(simulate(3000), STORE))
    assert isinstance(next(blind_tilt(problem)), Policy)
    problem.trainer.progress.cancel()
    with pytest.raises(CancelledError):
        next(blind_tilt(problem))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_adult_by_sex_meets_limits_down_to_two_points(shared, criterion):
    limits = [0.1, 0.05, 0.02]
    context = set_up(
        pd.read_csv(shared / "data" / "adult.csv.gz", na_values="?"),
        STORE,
        outcome={"column": "income", "good": ">50K"},
        attribute=[{"column": "sex"}],
        money={"loss": 1},
        repair={"attribute": "sex", "criterion": criterion, "limits": limits},
    )
    problem = problem_of(context)
    found = policies(blind_tilt, problem)
    for limit in limits:
        metrics = problem.assess(found[limit].rule)
        assert metrics.gap <= limit + 1e-9
        assert metrics.revenue_per_applicant > 0.7 * problem.assess(problem.base).revenue_per_applicant
