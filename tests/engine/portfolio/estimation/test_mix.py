"""The lender's own mix of races, where surnames are regional and it has half its neighbours' Black applicants."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from fairdesk import estimate
from fairdesk.cli import main
from fairdesk.engine.audit.hmda_study import shares_in_register
from fairdesk.engine.base import FairDeskError
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.name_columns import suggested_sources
from tests.benchmarks.estimation import gaps_of, rows_of
from tests.engine.registers import register
from tests.engine.residents import RACE, census, lend, loan_file, residents, true_gap
from tests.engine.studies import line, run_on, summary_of, warned


@cache
def borrowers():
    """Black borrowers pay exactly one point more."""
    frame = residents(20_000, 5, black=0.5, regional=10)
    return frame.assign(rate=7.0 + (frame.truth == "Black"), declared=frame.truth.where(frame.id % 8 == 0))


def measured(*columns, **attribute):
    results = run_on(
        borrowers()[["surname", "tract", "rate", *columns]], attribute=RACE | attribute, existing={"price": "rate"}
    )
    tables = result_tables(results)
    return results, tables, line(tables["disparities"], group="Black", metric="price_gap")


@pytest.mark.slow
def test_with_no_known_mix_the_estimate_is_too_small_and_its_interval_holds_the_truth():
    results, tables, gap = measured()
    assert gap["value"] < 0.8 < 1 < gap["high"] < gap["low"] + 0.9
    assert "mix.unknown" in warned(results)
    assert line(tables["estimates"], group="Black", metric="price_gap", estimator="corrected")["high"] == gap["high"]


@pytest.mark.slow
def test_the_groups_add_up_to_their_shares_and_the_interval_narrows():
    shares = borrowers().truth.value_counts(normalize=True)
    results, tables, gap = measured(shares=shares[:4].to_dict())
    for group, share in shares[:4].items():
        assert line(tables["groups"], group=group)["n"] == pytest.approx(20_000 * share, rel=0.002)
    assert gap["low"] < 1 < gap["high"] < gap["low"] + 0.35
    assert "mix.unknown" not in warned(results)
    # An examiner's own estimators know no shares.
    weighted = (
        line(x["estimates"], group="Black", metric="price_gap", estimator="weighted") for x in (tables, measured()[1])
    )
    assert next(weighted)["value"] == pytest.approx(next(weighted)["value"])


@pytest.mark.slow
def test_declared_rows_correct_the_others_and_the_finding_says_that_they_disagree():
    results, tables, gap = measured("declared", column="declared")
    assert line(tables["groups"], group="Black")["n"] == pytest.approx((borrowers().truth == "Black").sum(), rel=0.1)
    assert gap["low"] < 1 < gap["high"]
    assert gap["value"] == pytest.approx(1, abs=0.12)
    assert any(" pay " in each and "disagrees with what applicants declared" in each for each in summary_of(results))


@pytest.mark.parametrize(
    ("shares", "problem"),
    [
        ({"White": 0.7}, '"Black" among them'),
        ({"Black": 0.2, "Martian": 0.1}, "as one of"),
        ({"Black": 0.5, "White": 0.6}, "add up to 110"),
    ],
)
def test_shares_that_cannot_be_right_are_refused(shares, problem):
    with pytest.raises(FairDeskError, match=problem):
        run_on(pd.DataFrame(), attribute=RACE | {"shares": shares})


@pytest.mark.slow
def test_a_register_gives_the_shares_of_those_who_gave_their_race(tmp_path):
    rows = [{}] * 5 + [{33: 3}] * 2 + [{19: 1}, {19: 11, 33: 3}, {33: 22}, {33: 6}, {11: 6, 33: 3}]
    (tmp_path / "lar.txt").write_text(register(*rows))
    expected = {"White": 0.5, "Black": 0.2, "Hispanic": 0.2, "Asian or Pacific Islander": 0.1}
    assert shares_in_register(tmp_path / "lar.txt") == expected


@pytest.mark.parametrize("level", ["tract", "block_group"])
def test_connecticut_s_planning_regions_are_read_as_its_counties(level):
    size = 10**6 * (10 if level == "block_group" else 1)
    old = census(level).code[lambda codes: codes // (1000 * size) == 9].to_numpy()[::50]
    both = [
        pd.DataFrame({"name": "Latham", "place": [f"0{x}" for x in codes]}) for codes in (old, 9110 * size + old % size)
    ]
    before, after = (estimate(frame, surname="name", **{level: "place"}) for frame in both)
    pd.testing.assert_frame_equal(before, after)
    assert set(after.basis) == {f"surname+{level}"}


def test_a_table_of_places_may_have_thousands_and_the_estimates_may_go_to_a_workbook(tmp_path):
    (tmp_path / "names.csv").write_text("last,zip\nGarcia,30303\n=Washington,02138\n")
    table = "zip,white,black,hispanic,api,aian,mult_other\n"
    table += '30303,"2,100","3,400",410,520,12,230\n02138,"21,000",300,100,400,30,900\n'
    for name, text in (("a", table), ("b", table.replace('"2,100","3,400"', "2100,3400").replace('"21,000"', "21000"))):
        (tmp_path / f"{name}.csv").write_text(text)
    for places, out in (("a.csv", "a.xlsx"), ("b.csv", "b.out.csv")):
        files = [tmp_path / "names.csv", "--places", tmp_path / places, "--out", tmp_path / out]
        assert main(["estimate", *map(str, files), "--surname", "last", "--zip", "zip"]) == 0
    found, expected = pd.read_excel(tmp_path / "a.xlsx"), pd.read_csv(tmp_path / "b.out.csv")
    np.testing.assert_allclose(found.filter(like="pr_"), expected.filter(like="pr_"), atol=1e-6)


def test_a_borrower_s_last_and_first_are_names():
    assert suggested_sources(["Borrower Last", "Borrower First", "Last payment"]) == {
        "surname": "Borrower Last",
        "first_name": "Borrower First",
    }


@pytest.mark.slow
@pytest.mark.parametrize("known", [False, True])
def test_a_segment_with_few_black_applicants_has_its_own_mix(known):
    """A third as many Black applicants as others ask for a jumbo loan. Only the whole file's mix can be given."""
    frame = borrowers()
    jumbo = np.random.default_rng(0).random(len(frame)) < np.where(frame.truth == "Black", 0.2, 0.6)
    frame = frame.assign(product=np.where(jumbo, "jumbo", "other"))
    race = RACE | ({"shares": frame.truth.value_counts(normalize=True).to_dict()} if known else {})
    loans = frame[["surname", "tract", "rate", "product"]]
    tables = result_tables(run_on(loans, {"segment": "product"}, attribute=race, existing={"price": "rate"}))
    for segment in ("jumbo", "other"):
        gap = line(tables["disparities"], segment=segment, group="Black", metric="price_gap")
        assert gap["low"] < 1 < gap["high"]
    if known:
        counted = line(tables["groups"], segment="jumbo", group="Black")["n"]
        assert counted == pytest.approx((jumbo & (frame.truth == "Black")).sum(), rel=0.25)


@pytest.mark.slow
def test_a_vendor_s_probabilities_are_in_as_much_doubt_as_our_own():
    given = estimate(borrowers(), surname="surname", tract="tract").assign(rate=borrowers().rate)
    race = {"name": "race", "probabilities": {"Black": "pr_black", "White": "pr_white"}, "reference": "White"}
    results = run_on(given[["pr_black", "pr_white", "rate"]], attribute=race, existing={"price": "rate"})
    gap = line(result_tables(results)["disparities"], group="Black", metric="price_gap")
    assert gap["value"] < 0.8 < 1 < gap["high"] < gap["low"] + 0.9


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["price_gap", "adjusted_price_gap"])
def test_a_price_gap_s_error_is_its_spread_from_file_to_file(metric):
    gaps = noiseless_gaps()
    errors = [each[metric].value / norm.isf(max(each[metric].p_value, 1e-300) / 2) for each in gaps]
    assert np.mean(errors) == pytest.approx(np.std([each[metric].value for each in gaps], ddof=1), rel=0.25)


@cache
def noiseless_gaps(files=40, rows=2500):
    frame = lend(residents(files * rows, 6)).eval("rate = 7.0 + (truth == 'Black')")
    parts = (loan_file(frame[place::files]).drop(columns="first_name") for place in range(files))
    return [gaps_of(rows_of(each.reset_index(drop=True), RACE, ("score",))) for each in parts]


@pytest.mark.slow
@pytest.mark.parametrize("is_large", [False, True])
def test_a_vendor_s_probabilities_take_the_file_s_places_so_that_dear_places_make_no_gap(
    is_large, tmp_path, monkeypatch
):
    frame = residents(20_000, 7)
    given = estimate(frame, surname="surname", tract="tract")[["pr_black", "pr_white"]]
    given.assign(tract=frame.tract, rate=7 + frame.mix).to_parquet(tmp_path / "loans.parquet")
    monkeypatch.setattr("fairdesk.engine.large_files.audit.MOST_ROWS_WHOLE", 100 if is_large else 10**6)
    race = {"name": "race", "probabilities": {"White": "pr_white", "Black": "pr_black"}, "reference": "White"}
    data = {"file": str(tmp_path / "loans.parquet")}
    results = run_study(study := parse_study({"data": data, "attribute": race, "existing": {"price": "rate"}}))
    gap = line(result_tables(results)["disparities"], group="Black", metric="price_gap")
    assert gap["value"] == pytest.approx(-true_gap(frame, "mix"), rel=0.1)
    assert (results.study, results.provenance.chunked) == (study, is_large)
