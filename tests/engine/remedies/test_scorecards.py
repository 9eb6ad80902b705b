"""The two scorecard methods, from their bins to their tables."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from fairdesk.engine.deployment.decisions import saved_policy
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.remedies.scorecards.design import learn_bins
from fairdesk.engine.report.sheets import result_tables
from tests.engine.remedies.lending import decisions, set_up, simulate
from tests.engine.studies import REPAID, line, lines, run_on

pytestmark = pytest.mark.slow

CRITERIA = ["equal_opportunity", "equalized_odds", "average_odds", "demographic_parity", "relative_approval_gap"]
BOTH = ["scorecard", "scorecard_search"]


def lender(rows=12_000, seed=0, groups="ab"):
    frame = simulate(rows, seed, groups).rename(columns={"cohort": "group"}).drop(columns="chance")
    return frame.assign(part=np.array(["fit", "fit", "tune", "test"])[np.arange(rows) % 4])


def study(frame, money=None, data=None, reasons=None, **repair):
    usual = {"attribute": "group", "criterion": "demographic_parity", "limits": [1, 0.05], "methods": BOTH}
    more = {"money": money or {"gain": 1, "loss": 3}, "split": {"column": "part"}, "reasons": reasons or {}}
    return run_on(frame, data, existing=None, outcome=REPAID, repair=usual | repair, **more)


@cache
def usual():
    frame = lender()
    results = study(frame, reasons={"INCOME": "Income is too low"})
    return frame, results, result_tables(results)


def chosen(results, method, limit):
    return next(each for each in results.verdicts if each.limit == limit).choices[method]


def by_hand(card, frame):
    """Each input's points, from the lines of scorecards.csv."""
    points = {}
    for name, bins in card[card.input != "(base)"].groupby("input"):
        own = pd.Series(np.nan, frame.index)
        for each in bins.itertuples():
            if isinstance(each.values, str):
                own[frame[name].astype(str).isin(each.values.split("|"))] = each.points
            elif each.bin not in ("missing", "other"):
                own[~(frame[name] <= each.low) & ~(frame[name] > each.high)] = each.points
        points[name] = own
    return pd.DataFrame(points)


def bins_of(values, chance):
    frame = simulate(len(values)).assign(x=values, repaid=(np.random.default_rng(1).random(len(values)) < chance) * 1.0)
    fit = set_up(frame, split={"in_sample": True}).trainer
    return learn_bins(fit.inputs(["x"])[0] if frame.x.dtype != float else Input("x", "number"), fit.fit)


def test_the_bins_find_the_true_edges_and_keep_a_code_apart():
    values = np.random.default_rng(0).integers(300, 850, 20_000).astype(float)
    chance = np.select([values <= 500, values <= 700], [0.5, 0.75], 0.95)
    values[:400] = 9999
    bins = bins_of(values, chance)
    assert {500, 700} <= {each.high for each in bins}
    assert [(each.kind, each.values) for each in bins[-2:]] == [("values", ("9999",)), ("missing", ())]
    assert len(bins) <= 6


def test_at_most_eight_bins_with_round_edges_and_none_small():
    values = np.random.default_rng(0).lognormal(10, 1, 50_000)
    edges = [each.high for each in bins_of(values, expit(1.5 * (np.log(values) - 9.5))) if each.high is not None]
    assert len(edges) == 7
    assert all(edge % 500 == 0 for edge in edges)
    assert np.bincount(np.searchsorted(edges, values)).min() >= 1000


def test_a_rare_category_is_pooled_unless_its_risk_is_distinct():
    names = np.random.default_rng(0).choice(["a", "b", "rare", "risky"], 20_000, p=[0.49, 0.49, 0.01, 0.01])
    bins = bins_of(names, np.select([names == "risky", names == "a"], [0.2, 0.7], 0.8 - 0.05 * (names == "rare")))
    assert [each.values or each.kind for each in bins] == [("risky",), ("a",), ("b",), "other", "missing"]


@pytest.mark.parametrize("method", BOTH)
def test_the_rounded_card_in_the_table_is_the_policy_that_is_judged(method):
    frame, results, tables = usual()
    choice = line(tables["choices"], method=method, limit=0.05)
    card = lines(tables["scorecards"], policy=choice["policy"])
    base = line(card, input="(base)")
    total = base["points"] + by_hand(card, frame).sum(axis=1, skipna=False)
    assert (card.points % 1 == 0).all()
    decided = saved_policy(results, choice["policy"]).decide(frame)
    assert decided.score.tolist() == total.tolist()
    frame = frame.assign(approved=total >= base["cutoff"], total=total)
    assert decided.approved.tolist() == frame.approved.tolist()
    assert np.ptp(frame[frame.part == "tune"].groupby("group").approved.mean()) <= 0.05
    test = frame[frame.part == "test"]
    assert choice["revenue_per_applicant"] == pytest.approx((test.approved * (4 * test.repaid - 3)).mean())
    assert choice["bad_rate"] == pytest.approx(1 - test.repaid[test.approved].mean())
    assert choice["gini"] == pytest.approx(2 * roc_auc_score(test.repaid, test.total) - 1)
    assert choice["attribute_use"] == {"scorecard": "training", "scorecard_search": "selection"}[method]
    assert choice["revenue_kept"] > 0.75


def test_a_bins_share_and_bad_rate_are_those_of_the_rows_that_are_not_for_testing():
    frame, results, tables = usual()
    first = lines(tables["scorecards"], policy=results.chosen[0], input="income").iloc[0]
    fit = frame[frame.part != "test"]
    assert first.share == pytest.approx((fit.income <= first.high).mean())
    assert first.bad_rate == pytest.approx(1 - fit.repaid[fit.income <= first.high].mean())


def test_with_no_limit_the_points_are_a_logistic_regression_on_the_studys_scale():
    frame = lender(20_000)
    results = study(frame, limits=[1], methods=["scorecard_search"], scorecard={"base": 700, "odds": 4, "pdo": 40})
    fit, factor = frame[frame.part != "test"], 40 / np.log(2)
    dummies = pd.get_dummies(by_hand(result_tables(results)["scorecards"], fit).astype(str), drop_first=True)
    log_odds = sm.Logit(fit.repaid, sm.add_constant(dummies.astype(float))).fit(disp=0).fittedvalues
    score = saved_policy(results, results.chosen[0]).decide(fit).score
    assert np.abs(score - (700 + factor * (log_odds - np.log(4)))).mean() < 2


def test_reasons_are_the_points_lost_against_each_inputs_best_bin_in_the_studys_words():
    frame, results, tables = usual()
    name = chosen(results, "scorecard", 1)
    card = lines(tables["scorecards"], policy=name)
    lost = card.groupby("input").points.max().drop("(base)") - by_hand(card, frame)
    decided = saved_policy(results, name).decide(frame)
    clear = (decided.approved == 0) & (np.diff(np.sort(lost, axis=1)[:, -2:]).ravel() > 0)
    assert (
        decided.reason_1[clear].tolist() == lost.idxmax(axis=1)[clear].replace("income", "Income is too low").tolist()
    )
    assert set(decided.reason_1[clear]) >= {"Income is too low", "tenure"}


def test_a_blank_that_was_never_learnt_gets_the_fewest_points_and_is_marked():
    frame, results, _ = usual()
    policy = saved_policy(results, chosen(results, "scorecard", 0.05))
    blank, worst = (policy.decide(frame[:50].assign(income=each)) for each in (np.nan, -99.0))
    assert blank.score.tolist() == worst.score.tolist()
    assert set(blank.review) == {1}
    assert set(blank.reason_1.dropna()) == {'No usable value in the column "income"'}


def test_the_card_is_monotone_and_shows_what_moved_from_the_one_with_no_limit():
    _, results, tables = usual()
    free, limited = (lines(tables["scorecards"], policy=chosen(results, "scorecard", each)) for each in (1, 0.05))
    for name in ("income", "tenure"):
        before, after = (lines(each, input=name).query("bin != 'missing'") for each in (free, limited))
        assert before.points.is_monotonic_increasing
        assert after.empty or after.points.is_monotonic_increasing
        assert after.empty or after.points_before.tolist() == before.points.tolist()
    assert lines(limited, input="tenure").points.max() < lines(free, input="tenure").points.max()


def test_a_direction_in_the_study_overrules_the_risk():
    card = result_tables(study(lender(), limits=[1], scorecard={"directions": {"tenure": "down"}}))["scorecards"]
    assert "income" in set(card.input)
    assert all(own.points.is_monotonic_decreasing for _, own in lines(card, input="tenure").groupby("policy"))


def test_says_what_a_free_card_would_keep_and_where_its_points_go_against_the_risk():
    frame = lender(20_000)
    frame["income"] += np.where(frame.group == "a", 0.4, -0.4)
    frame["repaid"] = (
        np.random.default_rng(3).random(len(frame)) < expit(1 + 1.3 * frame.income + 0.2 * frame.tenure)
    ) * 1.0
    notes = {
        monotone: line(
            result_tables(study(frame, limits=[0.02], methods=["scorecard"], scorecard={"monotone": monotone}))[
                "choices"
            ]
        )["note"]
        for monotone in (True, False)
    }
    assert "need not be monotone would keep" in notes[True]
    assert 'against the risk in "tenure"' in notes[False]
    assert "against the risk" not in notes[True]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_every_criterion_with_three_groups_weights_money_per_loan_and_confidence(criterion):
    frame, draw = lender(16_000, 1, "abc"), np.random.default_rng(2)
    frame = frame.assign(count=draw.integers(1, 4, len(frame)), amount=draw.uniform(1, 9, len(frame)))
    money = {"gain": 1, "loss": 3, "amount": "amount"}
    results = study(frame, money, {"weight": "count"}, criterion=criterion, limits=[0.12], confidence=0.8)
    tables = result_tables(results)
    # On 4,000 test rows the share that is kept is only known to 7 points, so new applicants' true chances judge it.
    new = simulate(100_000, 7, "abc").assign(amount=draw.uniform(1, 9, 100_000))

    def revenue(name):
        return decisions(results.candidates[name].policy.rule, new) @ (new.amount * (new.chance - 3 * (1 - new.chance)))

    assert tables["candidates"].set_index("policy").tune_gap["blind"] > 0.12
    for choice in tables["choices"].itertuples():
        assert line(tables["candidates"], policy=choice.policy)["tune_gap_bound"] <= 0.12
        assert revenue(choice.policy) > 0.75 * revenue("blind")


def test_no_method_drops_an_input_that_must_stay():
    results = study(lender(), limits=[0.03], methods=[*BOTH, "blind_search"], keep_inputs=["Tenure"])
    for name, candidate in results.candidates.items():
        assert "tenure" in candidate.policy.rule.columns(), name
    cards = lines(result_tables(results)["scorecards"], input="tenure")
    assert (cards.groupby("policy").points.max() > 0).all()


def test_the_test_rows_change_no_card():
    frame, results, _ = usual()
    other = study(frame.assign(repaid=frame.repaid.mask(frame.part == "test", 1 - frame.repaid)))
    assert [other.candidates[x].policy for x in other.chosen] == [results.candidates[x].policy for x in results.chosen]
    assert [each.recommended for each in other.verdicts] == [each.recommended for each in results.verdicts]


def test_the_search_says_what_it_tried():
    _, _, tables = usual()
    choice = line(tables["choices"], method="scorecard_search", limit=0.05)
    assert "The search tried" in choice["note"]
    assert '"tenure"' in line(tables["candidates"], policy=choice["policy"])["change"]
