"""Denial ratios, prices, denial reasons and the focal points that rank them."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.multitest import multipletests

from fairdesk import result_tables
from tests.benchmarks.lenders import CONTROLS, rate_sheet
from tests.engine.studies import DECIDED, copies, line, lines, run_on, summary_of, tables_on, warned

RACE = [{"column": "race", "reference": "White"}]


def test_a_denial_rate_of_6_against_2_5_percent_is_the_headline():
    results = run_on(copies("group approved", ("a", 0, 100), ("a", 1, 3900), ("b", 0, 90), ("b", 1, 1410)))
    tables = result_tables(results)
    ratio = line(tables["disparities"], metric="denial_ratio")
    assert (ratio["value"], ratio["threshold"], ratio["finding"]) == (pytest.approx(2.4), 1.5, "material")
    assert (
        '"b" are denied at 6.0%, against 2.5% for applicants whose group is "a": a denial ratio of 2.400'
        in summary_of(results)[1]
    )
    point = line(tables["focal_points"])
    assert (point["raw"], point["affected"]) == pytest.approx((0.035, 52.5))
    assert (point["adjusted"], point["finding"]) == (None, "material")


def priced(scale=1.0, **settings):
    """Half a point more, on 200 loans of 100,000, among 1,000 applications."""
    rate = np.tile([5.9, 6.1], 500) + 0.5 * (np.arange(1000) < 200)
    frame = pd.DataFrame({"group": np.repeat(["b", "a"], [200, 800]), "rate": rate * scale, "lent": 100_000})
    money = {"amount": "lent"} | settings.pop("money", {})
    return run_on(frame, existing={"price": "rate", **settings}, money=money)


@pytest.mark.parametrize(("unit", "scale"), [("percent", 1), ("bp", 100), ("fraction", 0.01)])
def test_a_price_gap_is_in_its_own_units_and_is_stated_in_basis_points_and_money(unit, scale):
    tables = result_tables(results := priced(scale, price_unit=unit))
    gap = line(tables["disparities"], metric="price_gap")
    assert (gap["value"], gap["threshold"], gap["finding"]) == (
        *map(pytest.approx, (scale / 2, scale / 20)),
        "material",
    )
    assert '"b" pay 50 basis points more than borrowers whose group is "a"' in summary_of(results)[1]
    assert "about 100,000 in twelve months' interest, per 1,000 applications" in summary_of(results)[1]
    assert line(tables["focal_points"])["affected"] == pytest.approx(100_000)


def test_money_is_given_for_a_year_only_with_the_year_s_applications():
    assert "about 4,000,000 a year" in summary_of(priced(money={"applications_per_year": 40_000}))[1]


@pytest.mark.parametrize("scale", [100, 0.01])
def test_a_price_in_other_units_than_stated_gets_a_warning_and_no_finding(scale):
    results = priced(scale)
    gap = line(result_tables(results)["disparities"], metric="price_gap")
    assert (gap["value"], gap["finding"]) == (pytest.approx(scale / 2), None)
    assert "price.other_unit" in warned(results)
    assert "basis points" not in " ".join(summary_of(results))


def test_a_reason_counts_once_in_whichever_column_it_stands():
    denied = ("a", 0, "debt", None, 30), ("a", 0, "history", "Debt", 10), ("a", 0, None, None, 10)
    denied += ("b", 0, "history", "history", 15), ("b", 0, "debt", None, 5)
    frame = copies("group approved first second", *denied, ("a", 1, None, None, 50), ("b", 1, "history", None, 30))
    table = tables_on(frame, existing=DECIDED | {"reasons": ["first", "second"]})["denial_reasons"]
    found = line(table, group="b", reason="history")
    assert (found["n"], found["share"], found["reference_share"]) == (15, 0.75, 0.2)
    assert found["p_value"] == pytest.approx(fisher_exact([[15, 5], [10, 40]]).pvalue)
    assert lines(table, group="a").set_index("reason").n.to_dict() == {"debt": 40, "history": 10, "(none given)": 10}


@pytest.mark.slow
def test_a_gap_within_one_product_ranks_first_and_one_that_the_law_allows_after_the_other_material_ones():
    frame = rate_sheet(draw := np.random.default_rng(1), 4500)
    frame = frame.assign(product=draw.choice(["car", "card", "home"], 4500), age=draw.choice([40, 70], 4500))
    black, in_car = frame.race == "Black", frame["product"] == "car"
    frame["rate"] += 0.2 * (black & in_car) - 0.1 * (black & ~in_car) - 0.3 * (frame.age == 70)
    ages = {"column": "age", "groups": {"under 62": "<62", "62 or older": ">=62"}, "reference": "under 62"}
    existing = {"price": "rate", "controls": CONTROLS}
    results = run_on(frame, {"id": "id", "segment": "product"}, attribute=[*RACE, ages], existing=existing)
    points = result_tables(results)["focal_points"]
    assert points["rank"].tolist() == list(range(1, 9))
    assert points.loc[0, ["segment", "group", "stage", "finding"]].tolist() == ["car", "Black", "price", "material"]
    assert points.adjusted[0] == pytest.approx(0.2, abs=0.03)
    assert points.q_value.tolist() == pytest.approx(multipletests(points.p_value, method="fdr_bh")[1])
    last = points[points.finding == "material"].tail(4)
    assert (set(last.group), set(last.finding)) == ({"62 or older"}, {"material"})
    assert last.note.str.contains("The law allows").all()
    assert summary_of(results)[1].startswith(
        'Where product is "car": Black borrowers pay more than White borrowers, beyond'
    )


def test_the_segment_that_holds_a_gap_ranks_before_all_the_segments_together():
    alike = ("a", "x", 0, 100), ("a", "x", 1, 900), ("a", "y", 0, 100), ("a", "y", 1, 900)
    cells = *alike, ("b", "x", 0, 300), ("b", "x", 1, 700), ("b", "y", 0, 110), ("b", "y", 1, 890)
    points = tables_on(copies("group product approved", *cells), {"segment": "product"})["focal_points"]
    assert points.segment.fillna("all").tolist() == ["x", "all", "y"]
    assert points.affected.tolist() == pytest.approx([200, 210, 10])


def test_one_cell_of_forty_that_is_significant_alone_is_no_focal_point():
    cells = [
        (group, product, approved, n) for group in "ab" for product in range(40) for approved, n in enumerate((40, 160))
    ]
    cells[-2:] = ("b", 39, 0, 62), ("b", 39, 1, 138)
    tables = tables_on(copies("group product approved", *cells), {"segment": "product"})
    assert line(tables["disparities"], segment="39", metric="approval_gap")["finding"] == "material"
    # With nothing material, the whole file comes before any segment.
    first = tables["focal_points"].fillna({"segment": "all"}).loc[:1, ["segment", "finding"]]
    assert first.to_numpy().tolist() == [["all", "below_threshold"], ["39", "inconclusive"]]
    assert "material" not in {*tables["focal_points"].finding, *tables["findings"].finding}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overcharge", "metric", "finding"),
    [
        (0, "adjusted_approval_gap", "below_threshold"),
        (0, "adjusted_price_gap", "below_threshold"),
        (0.5, "adjusted_price_gap", "material"),
    ],
)
def test_an_innocent_lender_is_cleared_and_an_overcharge_is_found(overcharge, metric, finding):
    frame = rate_sheet(np.random.default_rng(2), 12_000, overcharge)
    refused = (frame.score < 640) | (frame.dti > 45)
    frame = frame.assign(approved=(~refused).astype(int), rate=frame.rate.mask(refused))
    tables = tables_on(frame, {"id": "id"}, attribute=RACE, existing=DECIDED | {"price": "rate", "controls": CONTROLS})
    found = line(tables["disparities"], metric=metric)
    assert (found["value"], found["finding"]) == (pytest.approx(overcharge, abs=0.02), finding)
