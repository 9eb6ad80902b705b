import pandas as pd
import pytest

from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.remedies.registry import METHODS
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.study import load_study
from fairdesk.engine.study.columns import declared_columns
from fairdesk.engine.study.file import SAMPLES, sample_study
from tests.benchmarks.outcomes import planted_harm
from tests.engine.applicants import refused
from tests.engine.dealers import PLANTED_DEALER, car_loans
from tests.engine.lender import results_for
from tests.engine.studies import line, lines
from tools import mortgage_sample


def sample_rows(name):
    return pd.read_csv(load_study(sample_study(name)).data.file)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_s_study_fits_its_file_and_the_file_is_credited(name):
    study = load_study(sample_study(name))
    assert {column for column, _, _ in declared_columns(study)} <= {*sample_rows(name), *study.column}
    assert set(study.repair.methods if study.repair else ()) <= set(METHODS)
    assert study.data.file.name in (RESOURCES / "samples" / "CREDITS").read_text(encoding="utf-8")


def test_the_credit_cards_have_their_published_counts():
    rows = sample_rows("credit-cards")
    assert (len(rows), sum(rows.outcome == "defaulted"), sum(rows.sex == "woman")) == (30_000, 6636, 18_112)


def test_the_census_has_its_published_counts():
    rows = sample_rows("adult")
    assert pd.crosstab(rows.sex, rows.income).to_numpy().tolist() == [[10_771 - 1179, 1179], [21_790 - 6662, 6662]]


@pytest.mark.slow
def test_the_mortgages_are_the_made_up_ones_and_the_examination_finds_what_was_planted():
    rows = sample_rows("mortgages")
    pd.testing.assert_frame_equal(rows, mortgage_sample.applications(), check_dtype=False)
    tables = result_tables(results_for(load_study(sample_study("mortgages")), rows))
    adjusted = tables["disparities"][tables["disparities"].metric.str.startswith("adjusted")]
    price = line(adjusted, metric="adjusted_price_gap", group="Hispanic")
    assert abs(price["low"]) < mortgage_sample.PLANTED_PRICE < abs(price["high"])
    material = lines(adjusted, finding="material")
    assert set(zip(material.metric, material.group, strict=True)) == {
        ("adjusted_approval_gap", "Black"),
        ("adjusted_price_gap", "Hispanic"),
    }
    assert set(lines(tables["outliers"], finding="material").unit) == {mortgage_sample.PLANTED_BRANCH}
    assert tables["redlining"].loc[0, ["n", "peers", "finding"]].tolist() == [mortgage_sample.ROWS, 4, "material"]


def test_an_unknown_sample():
    with refused("sample.unknown", None):
        sample_study("cards")


@pytest.mark.slow
def test_the_car_loans_are_the_made_up_ones_and_their_restitution_holds_the_planted_harm():
    rows, made = sample_rows("car-loans"), car_loans(12_000)
    assert rows.contract_rate.equals(made.contract_rate)
    tables = result_tables(results_for(load_study(sample_study("car-loans")), rows))
    owed = line(tables["restitution_sum"])
    assert owed["low"] < planted_harm(made) < owed["high"]
    assert set(tables["outliers"].query("finding == 'material'").unit) == {PLANTED_DEALER}
