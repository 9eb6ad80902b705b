import numpy as np
import pytest
from aif360.sklearn.metrics import generalized_entropy_error
from fairlearn import metrics as fairlearn
from sklearn.metrics import accuracy_score

from fairdesk.engine.base import say
from fairdesk.engine.stats.counts import Counts, Tally, total
from fairdesk.engine.stats.criteria import widest_gap
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.metrics import RATES, measure
from tests.engine.applicants import approving, confusion, intake_of

REFERENCE, GROUP = confusion(80, 100, 20, 100), confusion(60, 100, 10, 100)
OUTCOME = {"column": "repaid", "good": 1}
ERROR_METRICS = ["eod", "aod", "fpr_gap", "tpr_ratio", "fpr_ratio"]


def counted(columns, approval=None, **settings):
    portfolio = intake_of(columns, outcome=OUTCOME, **settings).portfolio
    grouping = portfolio.attributes["group"]
    approval = np.array(columns["approved"] if approval is None else approval, float)
    return dict(zip(grouping.names, Tally(portfolio, grouping.membership).count(approval), strict=True))


def random_file(seed):
    random = np.random.default_rng(seed)
    group = random.integers(0, 2 + seed % 3, 600)
    repaid, approved = ((random.random(600) < random.uniform(0.3, 0.8, 4)[group]).astype(int) for _ in range(2))
    weight = random.uniform(0.1, 4, 600) if seed % 2 else np.ones(600)
    return {"group": np.array(list("abcd"))[group], "repaid": repaid, "approved": approved, "n": weight}


@pytest.mark.parametrize(
    ("metric", "value"),
    [
        ("eod", 0.20),
        ("fpr_gap", 0.10),
        ("aod", 0.15),
        ("tpr_ratio", 0.75),
        ("fpr_ratio", 0.5),
        ("impact_ratio", 0.70),
        ("approval_gap", 0.15),
        ("shortfall", 30),
    ],
)
def test_worked_examples(metric, value):
    estimate = measure(metric, GROUP, REFERENCE)
    assert estimate.value == pytest.approx(value)
    assert estimate.low < value < estimate.high


@pytest.mark.parametrize(
    ("group", "reference", "ratio"),
    [((167, 508), (2072, 3808), 0.604), ((141, 340), (1854, 3623), 0.810), ((9, 20), (1854, 3623), 0.879)],
)
def test_solasai_published_ratios(group, reference, ratio):
    assert round(measure("impact_ratio", approving(*group), approving(*reference)).value, 3) == ratio


def test_solasai_published_gap_shortfall_and_p_values():
    assert round(measure("approval_gap", approving(167, 508), approving(2072, 3808)).value, 4) == 0.2154
    assert round(measure("shortfall", approving(167, 508), approving(2072, 3808)).value, 1) == 109.4
    assert round(measure("impact_ratio", approving(141, 340), approving(1854, 3623)).p_value, 3) == 0.001
    assert round(measure("impact_ratio", approving(9, 20), approving(1854, 3623)).p_value, 3) == 0.657


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_agreement_with_fairlearn(seed):
    file = random_file(seed)
    counts = counted(file, data={"weight": "n"})
    rates = {
        "tpr": fairlearn.true_positive_rate,
        "fpr": fairlearn.false_positive_rate,
        "approval_rate": fairlearn.selection_rate,
        "accuracy": accuracy_score,
    }
    rows = {"y_true": file["repaid"], "y_pred": file["approved"], "sensitive_features": file["group"]}
    frame = fairlearn.MetricFrame(metrics=rates, sample_params={r: {"sample_weight": file["n"]} for r in rates}, **rows)
    reference = frame.by_group.loc["a"]
    for name, own in frame.by_group.iterrows():
        assert [counts[name].rate(rate) for rate in rates] == pytest.approx(own.tolist(), abs=1e-9)
        gap, ratio = reference - own, own / reference
        expected = {"eod": gap.tpr, "fpr_gap": gap.fpr, "aod": (gap.tpr + gap.fpr) / 2, "tpr_ratio": ratio.tpr}
        expected |= {"fpr_ratio": ratio.fpr, "approval_gap": gap.approval_rate, "impact_ratio": ratio.approval_rate}
        ours = {metric: measure(metric, counts[name], counts["a"]).value for metric in expected}
        assert ours == pytest.approx(expected, abs=1e-9)
    rows["sample_weight"] = file["n"]
    widest = {
        "equal_opportunity": fairlearn.equal_opportunity_difference(**rows),
        "equalized_odds": fairlearn.equalized_odds_difference(**rows),
        "demographic_parity": fairlearn.demographic_parity_difference(**rows),
        "relative_approval_gap": 1 - fairlearn.demographic_parity_ratio(**rows),
    }
    assert {criterion: widest_gap(criterion, counts) for criterion in widest} == pytest.approx(widest, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_theil_agrees_with_aif360(seed):
    file = random_file(seed)
    expected = generalized_entropy_error(file["repaid"], file["approved"], alpha=1)
    assert total(counted(file).values()).theil == pytest.approx(expected, abs=1e-9)


def test_a_row_of_weight_k_is_k_copies_in_any_order():
    random = np.random.default_rng(0)
    file = random_file(0) | {"n": random.integers(1, 5, 600)}
    rows = random.permutation(np.repeat(np.arange(600), file["n"]))
    copies = counted({name: cells[rows] for name, cells in file.items()})
    assert counted(file, data={"weight": "n"}) == copies


def test_counts_and_money_by_hand():
    file = {"group": "aaaab", "repaid": [1, 0, None, None, 1], "approved": [1, 1, 1, 0, 1], "n": [2, 1, 3, 4, 1]}
    counts = counted(file, [0.5, 1, 1, 0, 1], data={"weight": "n"}, money={"gain": 10, "loss": 4})["a"]
    # The three approved with no outcome yet are left out of the revenue. The four refused earned nothing.
    assert counts == Counts(1, 1, 3, 1, 0, 4, earned=6, priced=7)
    assert (counts.rate("approval_rate"), counts.rate("tpr"), counts.rate("good_rate")) == (0.5, 0.5, 2 / 3)
    assert (counts.revenue, counts.revenue_per_applicant) == (6, 6 / 7)


@pytest.mark.parametrize("metric", ERROR_METRICS)
def test_error_rates_are_absent_when_no_refused_applicant_has_an_outcome(metric):
    own = Counts(good_approved=80, bad_approved=5, unknown_refused=40, unseen="outcomes")
    assert measure(metric, own, own) == Estimate(reason=say("reason.refused_unseen"))
    assert (own.theil, own.rate("accuracy"), own.rate("approval_rate")) == (None, None, 0.68)


@pytest.mark.parametrize(
    ("metric", "group", "reference", "key", "whose"),
    [
        *((metric, Counts(), REFERENCE, "absent", "young") for metric in RATES),
        ("eod", confusion(0, 0, 1, 5), REFERENCE, "no_good", "young"),
        ("aod", GROUP, confusion(1, 5, 0, 0), "no_bad", "old"),
        ("eod", approving(1, 5), REFERENCE, "no_outcome", "young"),
        ("impact_ratio", approving(0, 5), approving(0, 9), "zero_approval_rate", "old"),
        ("fpr_ratio", GROUP, confusion(5, 9, 0, 9), "zero_fpr", "old"),
    ],
)
def test_a_zero_denominator_gives_a_reason_and_no_figure(metric, group, reference, key, whose):
    assert measure(metric, group, reference, ("young", "old")) == Estimate(reason=say(f"reason.{key}", group=whose))


def test_a_group_that_is_wholly_refused_has_a_ratio_of_zero():
    estimate = measure("impact_ratio", approving(0, 20), approving(50, 100))
    assert estimate.value == estimate.low == 0
    assert 0 < estimate.high < 0.8
