import pytest
from statsmodels.stats.multitest import multipletests

from fairdesk.engine.stats.intervals import Z95, Estimate, normal_test
from fairdesk.engine.stats.judgements import compare_groups, find, with_findings
from tests.engine.applicants import approving


def impact(reference, **groups):
    found = compare_groups({"reference": reference, **groups}, "reference", {"impact_ratio": 0.8})
    return {each.group: each for each in found if each.metric == "impact_ratio"}


@pytest.mark.parametrize(
    ("metric", "figures", "p_holm", "threshold", "finding"),
    [
        ("eod", (0.08, 0.02, 0.14), 0.01, 0.05, "material"),
        ("eod", (-0.08, -0.14, -0.02), 0.01, 0.05, "material"),
        ("eod", (0.08, 0.02, 0.14), 0.06, 0.05, "inconclusive"),
        ("eod", (0.04, 0.02, 0.06), 0.001, 0.05, "inconclusive"),
        ("eod", (0.03, 0.02, 0.04), 0.001, 0.05, "below_threshold"),
        ("eod", (0.8 - 0.75, 0.04, 0.06), 0.001, 0.05, "inconclusive"),
        ("eod", (0.5, None, None), None, 0.05, "inconclusive"),
        ("eod", (None, None, None), None, 0.05, "not_measurable"),
        ("aod", (0.08, 0.01, 0.15), None, 0.05, "material"),
        ("aod", (0.08, -0.01, 0.17), None, 0.05, "inconclusive"),
        ("impact_ratio", (0.79, 0.7, 0.9), 0.01, 0.8, "material"),
        ("impact_ratio", (1.26, 1.1, 1.4), 0.01, 0.8, "material"),
        ("impact_ratio", (1.22, 1.2, 1.24), 0.01, 0.8, "below_threshold"),
        ("impact_ratio", (0.9, 0.85, 0.95), 0.01, 1.25, "below_threshold"),
    ],
)
def test_the_four_findings(metric, figures, p_holm, threshold, finding):
    assert find(metric, Estimate(*figures), p_holm, threshold) == finding


def test_solasai_published_rows():
    assert impact(approving(2072, 3808), group=approving(167, 508))["group"].finding == "material"
    assert impact(approving(1854, 3623), group=approving(9, 20))["group"].finding == "inconclusive"


def test_holm_runs_across_the_groups_that_can_be_tested():
    reference, borderline = approving(500, 1000), approving(39, 100)
    assert impact(reference, a=borderline)["a"].finding == "material"
    found = impact(reference, a=borderline, b=approving(48, 100), c=approving(55, 100), absent=approving(0, 0))
    expected = multipletests([found[name].estimate.p_value for name in "abc"], method="holm")[1]
    assert [found[name].p_holm for name in "abc"] == pytest.approx(expected)
    assert (found["a"].finding, found["absent"].finding) == ("inconclusive", "not_measurable")


def test_a_metric_with_no_threshold_has_no_finding():
    found = compare_groups({"a": approving(5, 10), "b": approving(1, 10)}, "a", {"impact_ratio": 0.8})
    assert {each.metric for each in found if each.finding} == {"impact_ratio"}
    assert {each.group for each in found} == {"b"}


@pytest.mark.parametrize(("approved", "settled"), [(9, "below_threshold"), (7, "material")])
def test_the_size_needed_settles_the_finding_and_a_smaller_one_does_not(approved, settled):
    reference, group = approving(100, 200), approving(approved, 20)
    growth = impact(reference, group=group)["group"].needed / 20
    findings = [impact(reference.times(k), group=group.times(k))["group"].finding for k in (growth, 0.8 * growth)]
    assert findings == [settled, "inconclusive"]


def test_no_size_settles_a_figure_that_sits_on_its_threshold():
    found = impact(approving(50, 100), group=approving(40, 100))["group"]
    assert (found.finding, found.needed) == ("inconclusive", None)


def test_the_size_needed_for_a_price_gap_allows_for_the_other_tests():
    estimates = {name: Estimate(2, 2 - Z95, 2 + Z95, normal_test(2)) for name in "abcde"}
    counts = dict.fromkeys([*estimates, "reference"], approving(100, 100))
    found = with_findings("price_gap", estimates, 0.5, counts, "reference")[0]
    # Five tests call for z = 2.576, and z grows with the root of the size: 100 × (2.576 / 2)² = 166.
    assert (found.finding, found.needed) == ("inconclusive", pytest.approx(168, abs=2))
