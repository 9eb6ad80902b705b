"""The published workflows on their public files."""

import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from fairdesk import load_study, result_tables, run_study
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.base import ENGLISH, Progress
from fairdesk.engine.exhibits.finding_words import in_full
from fairdesk.engine.reading.loading import study_table
from fairdesk.engine.report.gaps import findings_on
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study, study_settings
from tests.engine.lender import results_for
from tests.engine.studies import REPAID, line, lines, summary_of, tables_on

pytestmark = pytest.mark.slow

# Hureaux's objective, measured apart from FairDesk on the same rows: revenue per applicant, EOD and accuracy.
SWEEPS = {
    "cost_sweep-1": (-0.15, 0.01, 0.94),
    "cost_sweep-5": (0.25, 0.09, 0.91),
    "cost_sweep-10": (0.37, 0.18, 0.87),
    "cost_sweep-20": (0.46, 0.36, 0.76),
    "cost_sweep-28": (0.45, 0.40, 0.70),
    "cost_sweep-50": (0.42, 0.45, 0.62),
    "fairness_sweep-3": (0.45, 0.37, 0.71),
    "fairness_sweep-5.9": (0.43, 0.18, 0.70),
    "fairness_sweep-30": (0.41, 0.06, 0.72),
}
# The lab's ranges over eight splits: accuracy, women's impact ratio, then TPR and FPR for men and for women.
LAB = {
    "full": [(0.867, 0.874), (0.27, 0.33), (0.65, 0.68), (0.50, 0.62), (0.082, 0.091), (0.012, 0.022)],
    "blind": [(0.863, 0.869), (0.28, 0.34), (0.62, 0.66), (0.50, 0.59), (0.078, 0.086), (0.013, 0.028)],
}


# The rows and the schedule are the reference's own. That leaves its rounding, and the chance in how ties between
# splits fall, for which one standard error of the figure is allowed.
ROUNDING = 0.005


def standard_error(rate, rows):
    return (rate * (1 - rate) / rows) ** 0.5


def outside(splits, ranges):
    """The figures whose mean over eight splits is not in their range."""
    means = np.mean(splits, axis=0)
    return [(mean, ends) for mean, ends in zip(means, ranges, strict=True) if not ends[0] <= mean <= ends[1]]


@pytest.fixture(scope="module")
def article(shared):
    settings = study_settings(load_study(shared / "studies" / "give_me_some_credit.toml"))
    frame = pd.read_csv(settings["data"]["file"], index_col=0)
    order = np.random.default_rng(0).permutation(150_000)
    frame = frame.iloc[order].assign(part=np.repeat(["fit", "tune", "test"], [75_000, 30_000, 45_000]))
    settings["split"] = {"column": "part"}
    settings["repair"] |= {
        "methods": ["cost_sweep", "fairness_sweep"],
        "cost_sweep": {"costs": [1, 5, 10, 20, 28, 50]},
        "fairness_sweep": {"cost": 28, "factors": [3, 5.9, 30]},
    }
    return result_tables(results_for(parse_study(settings), frame))


@pytest.mark.parametrize("policy", SWEEPS)
def test_the_article_s_sweeps(article, policy):
    revenue, eod, accuracy = SWEEPS[policy]
    found = line(article["candidates"], policy=policy)
    # Of 45,000 applicants, ten bad ones approved move the revenue by 0.0044.
    assert found["revenue_per_applicant"] == pytest.approx(revenue, abs=ROUNDING + 0.0044)
    assert found["accuracy"] == pytest.approx(accuracy, abs=ROUNDING + standard_error(accuracy, 45_000))
    gap = line(article["disparities"], policy=policy, group="young", metric="eod")["value"]
    young, old = (line(article["groups"], policy=policy, group=group) for group in ("young", "old"))
    error = np.hypot(*(standard_error(each["tpr"], each["good"]) for each in (young, old)))
    assert gap == pytest.approx(eod, abs=ROUNDING + error)


def test_with_age_as_an_input_nothing_is_recommended(article):
    assert set(lines(article["candidates"]).query("policy != 'blind'").attribute_use) == {"decision"}
    assert not article["choices"].recommended.any()


@pytest.fixture(scope="module")
def lab(shared):
    return result_tables(run_study(load_study(shared / "studies" / "adult.toml")))


@pytest.fixture(scope="module")
def splits(shared):
    """The lab's study on eight splits, without the analyses."""
    settings = study_settings(load_study(shared / "studies" / "adult.toml"))
    settings["repair"] |= {"methods": ["flip"]}
    studies = [parse_study(settings | {"seed": seed}) for seed in range(8)]
    table = study_table(studies[0], Progress())
    with patch.dict(ANALYSES, clear=True):
        runs = [run(study, table, Progress()) for study in studies]
    return [result_tables(each.results) for each in runs]


@pytest.mark.parametrize("policy", LAB)
def test_the_lab_s_models(splits, policy):
    def figures(tables):
        men, women = (line(tables["groups"], policy=policy, group=group) for group in ("Male", "Female"))
        ratio = line(tables["disparities"], policy=policy, group="Female", metric="impact_ratio")["value"]
        accuracy = line(tables["candidates"], policy=policy)["accuracy"]
        return accuracy, ratio, men["tpr"], women["tpr"], men["fpr"], women["fpr"]

    assert outside([figures(each) for each in splits], LAB[policy]) == []


def test_the_lab_s_missing_cells_and_proxies(lab):
    missing = lab["columns"].set_index("column").missing
    assert missing[missing > 0].to_dict() == {"workclass": 1836, "occupation": 1843, "native.country": 583}
    women = lines(lab["proxies"], group="Female").sort_values("auc", ascending=False)
    assert women.input.tolist()[:3] == ["(all)", "relationship", "occupation"]
    # Two standard errors of each AUC (Hanley and McNeil 1982).
    assert women.auc.max() == pytest.approx(0.93, abs=ROUNDING + 2 * 0.003)
    assert line(lab["proxies"], group="Black", input="(all)")["auc"] == pytest.approx(0.74, abs=ROUNDING + 2 * 0.01)


def test_the_lab_s_correction(splits):
    def figures(tables):
        flip = line(tables["candidates"], policy="flip-0")
        assert flip["tune_gap"] == pytest.approx(0, abs=1e-9)
        men, women = (line(tables["group_rules"], policy="flip-0", group=group) for group in ("Male", "Female"))
        gap = line(tables["disparities"], policy="flip-0", group="Female", metric="eod")["value"]
        return flip["accuracy"], men["approvals_kept"], women["refusals_approved"], gap

    assert outside([figures(each) for each in splits], [(0.835, 0.850), (0.81, 1), (0.04, 0.06), (-0.08, 0.12)]) == []


def test_mortgage_approvals(shared):
    results = run_study(load_study(shared / "studies" / "hmda.toml"))
    tables, summary = result_tables(results), summary_of(results)
    sexes = lines(tables["groups"], attribute="sex").set_index("group")
    assert (sexes.n.sum(), sexes.approved.sum()) == (50_000, 36_983)
    assert sexes.loc[["women", "men"], ["approved", "n"]].to_numpy().tolist() == [[11_557, 16_045], [23_036, 30_397]]
    assert line(tables["groups"], attribute="age", group="unknown")["n"] == 11
    eod = tables["disparities"].query("metric == 'eod'")
    assert (set(eod.finding), eod.value.count()) == ({"not_measurable"}, 0)
    assert any(each.startswith("EOD and the other error rates are not measurable") for each in summary)

    frame = pd.read_csv(results.study.data.file, usecols=["applicant_race-1", "loan_purpose", "approved"])
    rates = frame.pivot_table("approved", "loan_purpose", "applicant_race-1")
    ratios = rates[3] / rates[5]
    # Segments fill the list, and each attribute still has its gap over the whole file.
    for attribute in results.attributes:
        lead = next(
            each for each in findings_on(results, "existing", attribute) if each.segment is None and each.may_lead
        )
        assert ENGLISH.render(in_full(results, "existing", lead).message) in summary, attribute
    (sentence,) = (each for each in summary if each.startswith('The ratio of "Black" to "White" is 0.85'))
    hidden = ratios[ratios < 0.6]
    assert len(hidden) == 2
    for purpose, ratio in hidden.items():
        assert re.search(rf'{ratio:.3f} where loan_purpose is "{purpose}" \(0.\d+ to 0.\d+\)', sentence)


# error-parity 0.3.12 needs NumPy 1, so its figures are recorded: RelaxedThresholdOptimizer on the tune rows below, with
# false_pos_cost=5, false_neg_cost=1 and max_roc_ticks=4000, at tolerances of 0.2, 0.1, 0.03 and 0.
@pytest.mark.parametrize(
    ("criterion", "revenues"),
    [
        ("equal_opportunity", [0.2907680, 0.2794588, 0.2699813, 0.2652579]),
        ("equalized_odds", [0.2907680, 0.2794588, 0.2691393, 0.2520635]),
        ("demographic_parity", [0.2853966, 0.2735811, 0.2621418, 0.2571660]),
    ],
)
def test_the_programme_earns_what_error_parity_does_on_the_tune_rows(criterion, revenues):
    draw = np.random.RandomState(0)
    group = draw.randint(3, size=6000)
    score = np.round(1 / (1 + np.exp(-draw.normal(2.2 - 0.6 * group, 1.2))), 3)
    frame = pd.DataFrame({"group": np.array(list("abc"))[group], "score": score})
    frame["repaid"] = (draw.uniform(size=6000) < score).astype(int)
    frame["part"] = np.repeat(["tune", "test"], [4000, 2000])
    repair = {"attribute": "group", "criterion": criterion, "limits": [0.2, 0.1, 0.03, 0], "methods": "group_cutoffs"}
    settings = {"outcome": REPAID, "money": {"loss": 5}, "split": {"column": "part"}, "repair": repair}
    table = tables_on(frame, existing={"score": "score", "cutoff": 0.8}, **settings)["candidates"]
    assert table.tune_revenue_per_applicant[1:].tolist() == pytest.approx(revenues, abs=1e-6)
