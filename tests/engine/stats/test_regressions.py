"""The examiner's regressions against statsmodels, and under separation against Haldane's correction."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.optimize import minimize
from scipy.special import expit

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.build import build_report
from tests.benchmarks.lenders import programmes, scorecard
from tests.engine.report.reports import project_of, words
from tests.engine.studies import DECIDED, copies, line, lines, run_on, tables_on

RACE = [{"column": "race", "reference": "White"}]
CONTROLS = ["score", "ltv", "dti", "programme"]
FORMULA = "C(race, Treatment('White')) + score + ltv + dti + programme"


def their_name(term):
    if term in ("Black", "Asian"):
        return f"C(race, Treatment('White'))[T.{term}]"
    return {"intercept": "Intercept"}.get(term, term.replace(": ", "[T.") + "]" * (": " in term))


@pytest.fixture(scope="module")
def frame():
    frame = programmes(draw := np.random.default_rng(5), 2500, 0.5).dropna().reset_index(drop=True)
    rate = 9 - frame.score / 200 + 0.2 * (frame.race == "Black") + draw.normal(0, 0.3, len(frame))
    race = frame.race.mask(frame.index % 7 == 0, "Asian")
    return frame.assign(race=race, rate=rate.round(3).where(frame.approved == 1), denied=1 - frame.approved)


@pytest.fixture(scope="module")
def tables(frame):
    return tables_on(frame, {"id": "id"}, attribute=RACE, existing=DECIDED | {"controls": CONTROLS, "price": "rate"})


def check_equal(table, fit, names=their_name):
    assert sorted(map(names, table.term)) == sorted(fit.params.index)
    for ours, theirs in ((table.coefficient, fit.params), (table.std_error, fit.bse), (table.p_value, fit.pvalues)):
        np.testing.assert_allclose(ours.astype(float), theirs[list(map(names, table.term))], rtol=1e-6, atol=1e-200)
    assert set(table.n) == {fit.nobs}


def test_the_logit_is_that_of_statsmodels(frame, tables):
    fit, table = smf.logit(f"denied ~ {FORMULA}", frame).fit(disp=0), lines(tables["regressions"], target="denial")
    check_equal(table, fit)
    assert table.r_squared.iloc[0] == pytest.approx(fit.prsquared)
    ratio = line(tables["disparities"], metric="denial_odds_ratio", group="Black")
    expected = np.exp([fit.params[their_name("Black")], *fit.conf_int().loc[their_name("Black")]])
    assert [ratio[key] for key in ("value", "low", "high")] == pytest.approx(expected)
    chances = [fit.predict(frame.assign(race=each)).mean() for each in ("Black", "White")]
    assert line(table, term="Black")["marginal_effect"] == pytest.approx(chances[0] - chances[1])
    slopes = fit.get_margeff().summary_frame()["dy/dx"]
    assert line(table, term="score")["marginal_effect"] == pytest.approx(slopes["score"])


def test_the_linear_model_and_gelbach_s_split_are_those_of_statsmodels(frame, tables):
    loans = frame.dropna()
    fit = smf.ols(f"rate ~ {FORMULA}", loans).fit()
    check_equal(lines(tables["regressions"], target="price"), fit)
    left = fit.params[their_name("Black")]
    assert line(tables["disparities"], metric="regression_price_gap", group="Black")["value"] == pytest.approx(left)
    means = loans.groupby("race")[["rate", "score"]].mean()
    raw, in_score = means.loc["Black"] - means.loc["White"]
    parts = lines(tables["gap_parts"], target="price", group="Black")
    assert line(parts, control="score")["value"] == pytest.approx(in_score * fit.params["score"])
    assert (line(parts, step="raw")["value"], parts.value[parts.step != "raw"].sum()) == pytest.approx((raw, raw))


def test_weights_are_frequencies_and_bands_are_the_lender_s_own():
    frame = scorecard(draw := np.random.default_rng(2), 900).assign(k=draw.integers(1, 4, 900))
    settings = {"attribute": RACE, "existing": DECIDED | {"controls": ["score"]}}
    table = tables_on(frame, {"weight": "k"}, column={"score": {"bands": [640, 700]}}, **settings)["regressions"]
    rows = frame.loc[frame.index.repeat(frame.k)]
    rows = rows.assign(
        denied=1 - rows.approved, band=pd.cut(rows.score, [0, 640, 700, 999], right=False, labels=[*"abc"])
    )
    names = {"score: ≥640, <700": "band[T.b]", "score: ≥700": "band[T.c]"}
    fit = smf.logit("denied ~ C(race, Treatment('White')) + band", rows).fit(disp=0)
    check_equal(table, fit, lambda term: names.get(term) or their_name(term))


def test_separation_is_named_and_gets_firth_s_finite_estimate():
    # In a saturated model, Firth's penalty adds a half to each cell (Heinze and Schemper 2002).
    cells = ("White", "a", 0, 30), ("White", "a", 1, 70), ("White", "b", 1, 50), ("Black", "a", 0, 40)
    frame = copies("race kind approved", *cells, ("Black", "a", 1, 60))
    table = tables_on(frame, attribute=RACE, existing=DECIDED | {"controls": ["kind"]})["regressions"]
    assert line(table, term="Black")["odds_ratio"] == pytest.approx(40.5 / 60.5 / (30.5 / 70.5))
    separating = line(table, term="kind: b")
    assert separating["coefficient"] == pytest.approx(np.log(0.5 / 50.5 / (30.5 / 70.5)))
    assert (separating["method"], 'nobody in "kind: b" had the worse' in separating["note"]) == ("firth", True)


@pytest.mark.parametrize("seed", [4, 5, 12])
def test_separation_by_two_controls_together_gets_firth_s_estimate(seed):
    # The three who lack only a debt ratio are denied. Neither blank separates alone, and Newton's steps can stall.
    frame = scorecard(np.random.default_rng(seed), 400)
    frame.loc[:20, "dti"], frame.loc[3:20, "ltv"], frame.loc[:11, "approved"] = np.nan, np.nan, 0
    table = tables_on(frame, attribute=RACE, existing=DECIDED | {"controls": ["dti", "ltv"]})["regressions"]
    numbers = frame[["dti", "ltv"]]
    centred = (numbers - numbers.median()).fillna(0) / 10
    terms = np.column_stack([frame.race == "Black", numbers.isna(), centred, np.ones(len(frame))])

    def penalised_loss(coefficients):
        chance = expit(terms @ coefficients)
        information = terms.T * chance * (1 - chance) @ terms
        return -np.log(np.where(frame.approved, 1 - chance, chance)).sum() - np.linalg.slogdet(information)[1] / 2

    ours = [line(table, term=term)["coefficient"] for term in ("Black", "dti: (missing)", "ltv: (missing)")]
    assert set(table.method) == {"firth"}
    assert ours == pytest.approx(minimize(penalised_loss, np.zeros(6)).x[:3], abs=1e-3)


def test_a_lender_whose_cut_off_tells_every_decision_gets_no_odds_ratio_and_no_gap():
    frame = scorecard(np.random.default_rng(4), 1500)
    frame["approved"] = (frame.score >= 660) * 1
    gaps = tables_on(frame, attribute=RACE, existing=DECIDED | {"controls": ["score"]})["disparities"]
    ratio, adjusted = (line(gaps, metric=each) for each in ("denial_odds_ratio", "adjusted_approval_gap"))
    assert (ratio["value"], "complete separation" in ratio["note"]) == (None, True)
    assert adjusted["low"] < 0 < adjusted["high"] < 0.02


def test_the_report_does_not_call_its_first_terms_the_largest():
    # The group, eleven markets beside the first, and the intercept.
    frame = scorecard(np.random.default_rng(1), 600).assign(market=list("abcdefghijkl") * 50)
    results = run_on(frame, attribute=RACE, existing=DECIDED | {"controls": ["market"]})
    assert "These are the first 10 of 13." in words(build_report(project_of(results), ENGLISH).blocks)
