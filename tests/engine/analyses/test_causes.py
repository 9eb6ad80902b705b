import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import ks_2samp, norm, ttest_ind
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.summary import summarise
from tests.engine.studies import DECIDED, REPAID, line, lines, run_on, tables_on, warned

WAYS = {
    "blind": {"existing": None, "outcome": REPAID, "model": {"exclude": ["score", "approved"]}},
    "score": {"existing": {"score": "score", "cutoff": 600}, "model": {"exclude": ["repaid", "approved"]}},
    "decision": {"model": {"exclude": ["repaid", "score"]}},
}


def planted(seed, rows=4000):
    """The proxy is one deviation lower in "b". The nine other inputs say more of the outcome, and nothing else."""
    random = np.random.default_rng(seed)
    inputs, in_b, place = random.normal(size=(rows, 10)), random.random(rows) < 0.4, int(random.integers(10))
    inputs[:, place] -= in_b
    merit = 1 + inputs @ np.where(np.arange(10) == place, 0.6, 0.7)
    frame = pd.DataFrame(inputs, columns=[f"x{each}" for each in range(10)]).assign(
        group=np.where(in_b, "b", "a"),
        repaid=(random.random(rows) < expit(merit)).astype(int),
        score=np.round(600 + 30 * merit),
        approved=(merit > 0).astype(int),
    )
    return frame, f"x{place}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("way", WAYS)
def test_the_planted_proxy_ranks_first(way, seed):
    frame, proxy = planted(seed, 8000)
    results = run_on(frame, **WAYS[way])
    tables = result_tables(results)
    first = line(tables["drivers"], rank=1)
    assert first["input"] == proxy
    # Two unit normals that are one deviation apart.
    assert first["attribute_auc"] == pytest.approx(norm.cdf(1 / np.sqrt(2)), abs=0.04)
    areas = lines(tables["proxies"], group="b").set_index("input").auc
    assert areas["(all)"] == pytest.approx(areas[proxy], abs=0.04)
    assert areas.drop(["(all)", proxy]).between(0.44, 0.56).all()
    assert proxy in ENGLISH.render(summarise(results).causes[0].message)
    if way == "blind":
        assert first["imitation_r2"] is None
        assert tables["drivers"].contribution.sum() == pytest.approx(first["score_gap"])
    else:
        assert 0.3 < first["imitation_r2"] < 1


@pytest.mark.slow
@pytest.mark.parametrize("alike", [True, False])
def test_an_input_is_named_only_for_a_gap_beyond_chance(alike):
    frame, _ = planted(0, 2000)
    frame = pd.concat([frame.assign(group=group) for group in "ab"], ignore_index=True) if alike else frame
    frame["part"] = np.tile(["fit", "fit", "tune", "test"], len(frame) // 4)
    results = run_on(frame, split={"column": "part"}, **WAYS["score"])
    drivers = lines(result_tables(results)["drivers"], policy="existing")
    a, b = (frame.score[(frame.part == "test") & (frame.group == group)] for group in "ab")
    first, welch = line(drivers, rank=1), ttest_ind(a, b, equal_var=False).confidence_interval()
    assert (first["score_gap_low"], first["score_gap_high"]) == pytest.approx(tuple(welch))
    assert drivers.share.isna().all() == alike
    assert ("no input is named" in ENGLISH.render(summarise(results).causes[0].message)) == alike


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 9, 10])
@pytest.mark.parametrize("way", ["score", "decision"])
def test_a_cause_needs_ten_test_rows_and_has_a_small_sample_s_interval(way, size):
    frame, _ = planted(0, 2000)
    frame["part"] = np.tile(["fit", "fit", "tune", "test"], len(frame) // 4)
    rows, scores = frame.index[(frame.part == "test") & (frame.group == "b")], 500 + 10 * np.arange(size)
    frame.loc[rows[:size], ["score", "approved"]] = [[score, 0] for score in scores]
    frame = frame.drop(rows[size:])
    results = run_on(frame, split={"column": "part"}, **WAYS[way])
    first = line(result_tables(results)["drivers"], policy="existing", rank=1)
    a = frame[(frame.part == "test") & (frame.group == "a")]
    if size < 10:
        expected = None, None
    elif way == "decision":
        expected = confint_proportions_2indep(a.approved.sum(), len(a), 0, size, method="newcomb")
    else:
        expected = ttest_ind(a.score, scores, equal_var=False).confidence_interval()
    assert (first["score_gap_low"], first["score_gap_high"]) == pytest.approx(tuple(expected))
    assert (first["share"] is None) == (size < 10)
    said = " ".join(ENGLISH.render(each.message) for each in summarise(results).causes)
    assert ("fewer than 10 applicants among the rows" in said) == (size < 10)


def test_each_group_s_ranking_and_calibration():
    frame, _ = planted(0, 1000)
    tables = tables_on(frame, existing=DECIDED | {"score": "score"}, outcome=REPAID)
    for group, rows in frame.groupby("group"):
        found, area = line(tables["performance"], group=group), roc_auc_score(rows.repaid, rows.score)
        ks = ks_2samp(rows.score[rows.repaid == 1], rows.score[rows.repaid == 0]).statistic
        assert (found["auc"], found["gini"], found["ks"]) == pytest.approx((area, 2 * area - 1, ks))
        bands = lines(tables["calibration"], group=group)
        assert len(bands) == 10
        assert (bands.n @ bands.good_rate, bands.n @ bands.mean_score) == pytest.approx(
            (rows.repaid.sum(), rows.score.sum())
        )


@pytest.mark.parametrize(("allow", "in_blind"), [([], []), (["flag", "Sexe"], ["Sexe", "flag"])])
def test_what_names_or_gives_away_an_attribute_stays_out_unless_allowed(allow, in_blind):
    frame = planted(0, 1000)[0][["x0", "group", "repaid"]]
    frame = frame.assign(Sexe=np.arange(1000) % 2, flag=(frame.group == "b").astype(int), row=np.arange(1000))
    results = run_on(frame, existing=None, outcome=REPAID, model={"allow": allow})
    models = {name: set(results.candidates[name].policy.rule.columns()) for name in ("full", "blind")}
    assert models == {"full": {"x0", "group", "Sexe", "flag"}, "blind": {"x0", *in_blind}}
    assert {"inputs.giveaway", "inputs.named_protected"}.isdisjoint(warned(results)) == bool(allow)


def test_an_input_that_gives_away_the_outcome_is_pointed_out():
    frame = planted(0, 1000)[0][["x0", "group", "repaid"]]
    results = run_on(frame.assign(recovered=(1 - frame.repaid) * frame.x0.abs()), existing=None, outcome=REPAID)
    assert warned(results)["inputs.after_outcome"] == {"columns": ("recovered",)}
