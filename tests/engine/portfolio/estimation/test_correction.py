"""The corrected estimator, against the regression that defines it and against files whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import norm

from fairdesk import FairDeskError, estimate, result_tables
from fairdesk.engine.portfolio.census import RACE_KEYS
from fairdesk.engine.study.estimation import RACES
from tests.engine.residents import RACE, SEX, census, lend, loan_file, residents, true_gap
from tests.engine.studies import DECIDED, REPAID, copies, line, lines, run_on, summary_of, tables_on, warned

GIVEN = {"name": "race", "probabilities": {"a": "pr_a", "b": "pr_b"}, "reference": "a"}


def two_kinds(low=0.2, high=0.8):
    """Of those whose chance of "b" is `low`, 76% are approved, and 64% of the others."""
    rows = [(1 - low, low, 1, 760), (1 - low, low, 0, 240), (1 - high, high, 1, 640), (1 - high, high, 0, 360)]
    return copies("pr_a pr_b approved", *rows)


def gaps(tables, **cells):
    return lines(tables["estimates"], **{"metric": "approval_gap"} | cells).set_index("estimator").value


def test_each_estimator_by_hand():
    tables = tables_on(two_kinds(0.1, 0.9), attribute=GIVEN)
    # 0.76 = 0.9a + 0.1b and 0.64 = 0.1a + 0.9b. The weighted rates are 0.748 and 0.652.
    assert gaps(tables).to_dict() == pytest.approx(
        {"corrected": 0.15, "weighted": 0.096, "threshold": 0.12, "linear": 0.15}
    )
    assert lines(tables["groups"]).approval_rate.tolist() == pytest.approx([0.775, 0.625])
    assert lines(tables["groups"]).n.tolist() == pytest.approx([1000, 1000])
    found = line(tables["disparities"], metric="approval_gap")
    # The weights are 1.125 and −0.125, each way.
    kinds = [(1.125, -0.125, 1, 760), (1.125, -0.125, 0, 240), (-0.125, 1.125, 1, 640), (-0.125, 1.125, 0, 360)]
    error = sum(n * (a * (y - 0.775) - b * (y - 0.625)) ** 2 for a, b, y, n in kinds) ** 0.5 / 1000
    assert found["value"] == pytest.approx(0.15)
    # Each rate's limits are widened to Wilson's where those are wider, which they are by a little.
    assert 1 <= (found["high"] - found["low"]) / (2 * 1.959964 * error) < 1.03
    assert found["estimated"]


def test_a_small_group_whose_few_likely_rows_are_all_approved_gives_no_finding():
    # At 80%, 20 approvals of 21 happen to one group in 17. The sandwich alone would see next to no spread.
    frame = copies("pr_a pr_b approved", (1, 0, 1, 1600), (1, 0, 0, 400), (0.1, 0.9, 1, 11))
    frame = pd.concat([frame, copies("pr_a pr_b approved", (0.3, 0.7, 1, 9), (0.3, 0.7, 0, 1))])
    found = line(tables_on(frame, attribute=GIVEN)["disparities"], metric="approval_gap")
    assert found["value"] < -0.15
    assert found["p_value"] > 0.05
    assert found["finding"] == "inconclusive"


@pytest.mark.slow
def test_the_gap_is_that_of_the_regression_on_names_and_places():
    frame = lend(residents(20_000, 3, minorities=0.5), by_place=0.2)
    p = estimate(frame, surname="surname", tract="tract")[[f"pr_{key}" for key in RACE_KEYS]].to_numpy()
    tracts, names = census("tract").set_index("code"), census("surnames")
    m = (tracts / tracts.sum()).loc[frame.tract].to_numpy() * (
        names.people.astype(float) @ names[list(RACE_KEYS)]
    ).to_numpy()

    def scaled(chances):
        return chances * factors / (chances @ factors)[:, None]

    factors = np.ones(6)
    for _ in range(3000):
        # Names settle the shares of Hispanic and Asian applicants alone.
        factors[2:4] *= (scaled(p).sum(axis=0) / scaled(m).sum(axis=0))[2:4]
    p, m = scaled(p), scaled(m)[:, 1:]
    fit = sm.OLS(frame.approved.to_numpy(), np.hstack([p, m])).fit(cov_type="HC0")
    contrast = np.r_[1, -1, 0, 0, 0, 0, np.average(m, 0, p[:, 0]) - np.average(m, 0, p[:, 1])]
    found = line(tables_on(loan_file(frame), attribute=RACE)["disparities"], group="Black", metric="approval_gap")
    assert found["value"] == pytest.approx(fit.params @ contrast, abs=5e-4)
    assert -norm.ppf(found["p_value"] / 2) == pytest.approx(abs(fit.t_test(contrast).tvalue.item()), rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("lender", [{"by_race": 0.15}, {"by_race": 0, "by_place": 0.4}])
def test_the_corrected_gap_is_right_where_a_usual_one_is_not(lender):
    frame = lend(residents(150_000, 1, minorities=0.5), **lender)
    known = RACE | {"shares": frame.truth.value_counts(normalize=True).to_dict()}
    found = gaps(tables_on(frame[["surname", "tract", "approved"]], attribute=known), group="Black")
    truth = true_gap(frame)
    assert found.corrected == pytest.approx(truth, abs=0.015)
    assert found.weighted < 0.6 * truth if lender["by_race"] else found.threshold > 1.4 * truth


@pytest.mark.slow
def test_probabilities_of_0_and_1_give_every_figure_of_the_declared_attribute():
    frame = loan_file((whole := lend(residents(3000))).assign(group=np.where(whole.truth == "Black", "b", "a")))
    frame = frame.drop(columns=["surname", "first_name", "tract"])
    settings = {"outcome": REPAID, "existing": DECIDED | {"price": "rate", "score": "score", "controls": ["income"]}}
    data = {"segment": "product", "id": "id"}
    declared = tables_on(frame, data, attribute={"name": "race", "column": "group", "reference": "a"}, **settings)
    given = frame.assign(pr_a=1.0 * (frame.group == "a"), pr_b=1.0 * (frame.group == "b")).drop(columns="group")
    estimated = tables_on(given, data, attribute=GIVEN, **settings)
    for name in ("groups", "disparities", "focal_points", "regressions", "performance"):
        pd.testing.assert_frame_equal(estimated[name].drop(columns="estimated"), declared[name])
    assert gaps(estimated).tolist() == [pytest.approx(true_gap(frame, by="group", group="b", reference="a"))] * 4


def test_a_weight_is_a_frequency():
    frame = loan_file(lend(residents(3000)))[["surname", "tract", "approved"]].assign(k=np.arange(3000) % 3 + 1)
    weighted = tables_on(frame, {"weight": "k"}, attribute=RACE)["disparities"]
    copied = tables_on(frame.loc[frame.index.repeat(frame.k)], attribute=RACE)["disparities"]
    pd.testing.assert_frame_equal(weighted, copied, rtol=1e-6)


@pytest.mark.slow
def test_a_declared_group_wins_and_shows_how_good_the_estimate_is():
    frame = lend(residents(30_000), by_race=0.2)
    # Only those who declare are penalised, so their gap says nothing of the others'.
    declares = frame.id % 2 == 0
    frame["approved"] = np.where(declares, frame.approved, lend(frame, by_race=0).approved)
    frame["said"] = frame.truth.replace({"Black": "B", "White": "W"}).where(declares, "Not provided")
    groups = {name: [name] for name in RACES[2:]} | {"white": ["W"], "Black": ["B"]}
    tables = tables_on(loan_file(frame), attribute=RACE | {"column": "said", "groups": groups})
    assert gaps(tables, group="Black").corrected == pytest.approx(true_gap(frame), abs=0.015)
    assert line(tables["estimate_basis"], basis="declared")["n"] == 15_000
    accuracy, seen = line(tables["estimate_accuracy"], group="Black"), frame[declares]
    chance, black = estimate(seen, surname="surname", tract="tract").pr_black, seen.truth == "Black"
    area = (chance.rank()[black].mean() - (black.sum() + 1) / 2) / (~black).sum()
    expected = [
        black.sum(),
        chance.sum(),
        area,
        black[chance > 0.8].mean(),
        (chance[black] > 0.8).mean(),
        true_gap(seen),
    ]
    columns = ("declared", "expected", "auc", "precision", "recall", "declared_gap")
    assert [accuracy[each] for each in columns] == pytest.approx(expected)
    assert accuracy["estimated_gap_low"] < true_gap(seen) < accuracy["estimated_gap_high"]


def test_declared_values_need_no_mapping_where_they_name_their_group():
    frame = loan_file(whole := lend(residents(2000)))
    frame["gender"] = whole.true_sex.map({"women": "F", "men": "Male"}).where(frame.id > 3, "X")
    results = run_on(frame, attribute=SEX | {"column": "gender"})
    assert {"estimate.strays", "estimate.too_few"} <= warned(results).keys()
    counts = whole.true_sex[3:].value_counts()
    assert lines(result_tables(results)["groups"]).n.tolist() == [counts["women"], counts["men"], 3]


def test_places_that_only_the_approved_have_make_no_gap():
    frame = lend(residents(30_000), by_race=0).assign(approved=1 * (np.arange(30_000) % 10 < 7))
    results = run_on(loan_file(frame).assign(tract=frame.tract.where(frame.approved == 1)), attribute=RACE)
    assert warned(results)["uneven.dropped"]["found"].values == {"column": "tract", "refused": 1, "others": 0}
    assert "limit.no_place" in warned(results)
    assert "material" not in set(result_tables(results)["disparities"].finding)


@pytest.mark.slow
def test_places_that_are_blank_by_chance_leave_the_groups_their_sizes():
    frame = lend(residents(60_000), by_race=0.2)
    results = run_on(loan_file(frame).assign(tract=frame.tract.where(frame.id % 5 > 1)), attribute=RACE)
    assert warned(results)["places.blank"]["rows"] == 24_000
    tables, sizes = result_tables(results), frame.truth.value_counts()
    assert [line(tables["groups"], group=x)["n"] for x in RACES[:4]] == pytest.approx(
        sizes[list(RACES[:4])].tolist(), rel=0.05
    )
    assert gaps(tables, group="Black").corrected == pytest.approx(true_gap(frame), abs=0.02)


def test_what_the_estimate_cannot_tell_is_absent_with_the_reason():
    flat = tables_on(two_kinds(0.49, 0.51), attribute=GIVEN)
    assert "cannot tell" in line(flat["disparities"], metric="approval_gap")["note"]
    assert lines(flat["groups"])[["approved", "approval_rate"]].isna().all(axis=None)
    beyond = copies("pr_a pr_b approved", (0.7, 0.3, 1, 950), (0.7, 0.3, 0, 50), (0.3, 0.7, 1, 500), (0.3, 0.7, 0, 500))
    results = run_on(
        beyond.assign(income=np.arange(2000) % 7), attribute=GIVEN, existing=DECIDED | {"controls": "income"}
    )
    for metric in ("approval_gap", "adjusted_approval_gap"):
        found = line(result_tables(results)["disparities"], metric=metric)
        assert (found["value"], found["finding"]) == (None, "not_measurable")
        assert "falls outside 0 to 100%" in found["note"]
    assert 'there is no approval rate for "a"' in " ".join(summary_of(results))
    # With places alone, a group's effect cannot be told from its neighbourhood's.
    nameless = tables_on(loan_file(lend(residents(5000))).assign(surname="Qqqz"), attribute=RACE)
    assert nameless["disparities"].value.isna().all()
    assert lines(nameless["groups"]).n.sum() == pytest.approx(5000)


def test_probabilities_as_files_hold_them():
    clean = gaps(tables_on(frame := two_kinds(), attribute=GIVEN)).corrected
    results = run_on(
        frame.assign(pr_a=100 * frame.pr_a, pr_b=(100 * frame.pr_b).map("{:.0f}%".format)), attribute=GIVEN
    )
    assert gaps(result_tables(results)).corrected == pytest.approx(clean)
    assert "given.percent" in warned(results)
    odd = copies("pr_a pr_b approved", (0.9, 0.6, 1, 7), (-0.1, 0.5, 0, 5), (None, 0.5, 1, 3), (None, None, 1, 1))
    results = run_on(pd.concat([frame, odd]), attribute=GIVEN)
    assert [warned(results)[f"given.{kind}"]["rows"] for kind in ("over_one", "negative", "blank")] == [7, 5, 4]
    assert gaps(tables := result_tables(results), group="b").corrected == pytest.approx(clean)
    assert line(tables["groups"], group="unknown")["n"] == pytest.approx(16)
    with pytest.raises(FairDeskError, match="sum to over 1 in 2,000 rows"):
        run_on(frame.assign(pr_a=frame.pr_a + 0.15), attribute=GIVEN)
    with pytest.raises(FairDeskError, match="about 1,000 rows have them from 0 to 1"):
        run_on(frame * np.where(frame.index % 2, 100, 1)[:, None] ** np.array([1, 1, 0]), attribute=GIVEN)
    with pytest.raises(FairDeskError, match="on one scale"):
        run_on(frame.assign(pr_a=100 * frame.pr_a), attribute=GIVEN)


def test_the_remainder_of_the_probabilities_is_unknown():
    frame = lend(residents(30_000))
    frame = frame.join(estimate(frame, surname="surname", first_name="first_name", tract="tract"))
    given = {"name": "race", "probabilities": {"White": "pr_white", "Black": "pr_black"}}
    results = run_on(loan_file(frame), attribute=given)
    tables = result_tables(results)
    assert line(tables["groups"], group="unknown")["n"] == pytest.approx((1 - frame.pr_white - frame.pr_black).sum())
    assert gaps(tables, group="Black").corrected == pytest.approx(true_gap(frame), abs=0.02)
    assert "limit.estimated_probabilities" in warned(results)


@pytest.mark.parametrize(
    ("settings", "said", "setting"),
    [
        ({"attribute": RACE, "profile": "eu"}, "GDPR, Article 9", "attribute.0.estimate"),
        ({"attribute": RACE, "profile": "france"}, "GDPR, Article 9", "attribute.0.estimate"),
        ({"attribute": {"estimate": "race"}}, "which column holds the surname", "attribute.0.surname"),
        ({"attribute": {"estimate": "sex", "surname": "surname"}}, "the first name", "attribute.0.first_name"),
        ({"attribute": {"column": "product", "surname": "surname"}}, "estimate", "attribute.0.estimate"),
        ({"attribute": RACE | GIVEN}, "Keep one of the two", "attribute.0.estimate"),
        ({"attribute": RACE | {"tract": "trac"}}, 'Did you mean "tract"', "attribute.0.tract"),
        ({"attribute": RACE | {"surname": "income", "tract": None}}, "No row has a listed name", "attribute.0"),
        ({"attribute": RACE | {"places": "absent.csv"}}, "absent.csv", "attribute.0.places"),
        (
            {"attribute": RACE | {"column": "product", "groups": {"Car": ["car"]}}},
            "not an estimated",
            "attribute.0.groups",
        ),
        ({"attribute": RACE, "data": {"segment": "tract"}}, "must stay out of the results", "data.segment"),
    ],
)
def test_a_study_that_cannot_be_estimated_names_its_setting(settings, said, setting):
    with pytest.raises(FairDeskError, match=said) as caught:
        run_on(loan_file(lend(residents(200))), **settings)
    assert caught.value.setting == setting
