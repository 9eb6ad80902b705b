"""Books whose latest loans have not had the time to default."""

import numpy as np
import pandas as pd
import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError
from fairdesk.engine.large_files import audit
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.portfolio.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import prepare_portfolio
from fairdesk.engine.portfolio.young_loans import find_window
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.run import run_study
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.profile import load_profile
from tests.engine.lender import results_for, written
from tests.engine.studies import DECIDED, REPAID, summary_of, warned

AGES = np.arange(60) + 0.5
REPAIR = {"attribute": "group", "criterion": "demographic_parity", "limits": [0.05], "methods": ["flip"]}


def book(young=6, rows=4800, last="2026-12", seed=0):
    """24 months of equal size, in which one loan in ten defaults, but none of the `young` months'."""
    draw, age = np.random.default_rng(seed), np.arange(rows) % 24
    opened = (np.datetime64(last) - age).astype("datetime64[D]") + draw.integers(0, 28, rows)
    columns = {
        "opened": opened.astype(str),
        "group": draw.choice(["a", "b"], rows),
        "income": draw.normal(50, 10, rows).round(2),
        "approved": (draw.random(rows) < 0.8).astype(int),
        "repaid": ((draw.random(rows) > 0.1) | (age < young)).astype(int),
    }
    return pd.DataFrame(columns)


def study(outcome=None, file="loans.csv", **settings):
    usual = {"data": {"file": str(file)}, "attribute": [{"column": "group", "reference": "a"}]}
    return parse_study(usual | {"outcome": REPAID | (outcome or {})} | settings)


def prepared(frame, outcome=None, **settings):
    own = study(outcome, **settings)
    return prepare_portfolio(own, table_from_frame(frame, own.column), load_profile(own.profile))


def young_notes(notes):
    found = [each for each in notes if each.key.startswith("young.")]
    assert all(map(ENGLISH.render, found))
    return {each.key: each.values for each in found}


def windows_found(loans, months, curve, files):
    draw = np.random.default_rng(1)
    sizes = (draw.multinomial(loans, (months > AGES) / months) for _ in range(files))
    return np.array([find_window(each, draw.binomial(each, 0.06 * curve(draw))) for each in sizes])


@pytest.mark.parametrize(("loans", "months"), [(700, 24), (3000, 24), (15_000, 12), (350_000, 48)])
def test_a_mature_book_with_a_trend_and_seasons_gets_no_window(loans, months):
    def curve(draw):
        return (0.82 + 0.36 * AGES / months) * (1 + 0.25 * np.sin(AGES * np.pi / 6 + draw.uniform(0, 2 * np.pi)))

    assert (windows_found(loans, months, curve, 500) > 0).mean() < 0.02


def test_a_crisis_long_ago_is_no_window():
    assert not windows_found(50_000, 48, lambda _: 1 + 2 * (AGES > 30), 20).any()


@pytest.mark.parametrize("curve", [AGES > 12, np.minimum(AGES / 12, 1), np.clip((AGES - 3) / 9, 0, 1)])
def test_the_window_is_found_whether_defaults_step_or_climb(curve):
    assert (abs(windows_found(40_000, 36, lambda _: curve, 20) - 12) <= 2).all()


def test_a_given_window_sets_aside_defaults_too_and_ends_on_the_day():
    frame = book(young=0)
    frame.loc[:1, "opened"] = ["2026-06-30", "2026-07-01"]
    found = prepared(frame, {"date": "opened", "window_months": 6, "as_of": "2026-12-31"})
    young = (frame.opened >= "2026-07-01").to_numpy()
    assert ((found.portfolio.outcome == NO_OUTCOME) == young).all()
    assert not found.portfolio.profit[young].any()
    expected = {"rows": young.sum(), "months": 6, "column": "opened", "date": "2026-12-31"}
    assert young_notes(found.warnings) == {"young.given": expected}


def test_a_window_is_found_unasked_and_does_what_giving_it_does():
    found, given = prepared(book()), prepared(book(), {"window_months": 6})
    expected = {"rows": 1200, "months": 6, "column": "opened", "date": "2026-12-28"}
    assert young_notes(found.warnings) == {"young.found": expected}
    assert all(map(np.array_equal, (found.portfolio.outcome, *found.parts), (given.portfolio.outcome, *given.parts)))
    assert not young_notes(prepared(book(), {"window_months": 0}).warnings)
    assert not young_notes(prepared(book(young=0)).warnings)


@pytest.mark.parametrize("name", ["birth_date", "date_naissance", "default_date", "closed", "last_payment_date"])
def test_another_kind_of_date_is_not_taken(name):
    assert not young_notes(prepared(book().rename(columns={"opened": name})).warnings)


@pytest.mark.parametrize("of_repaid", [None, "2026-12-31"])
def test_a_date_of_the_outcome_is_not_taken_whatever_its_heading(of_repaid):
    frame = book().rename(columns={"opened": "date"})
    frame.loc[frame.repaid == 1, "date"] = of_repaid
    assert not young_notes(prepared(frame).warnings)


def test_neither_a_stray_date_nor_a_filter_moves_the_latest_date():
    frame = book().assign(kept=lambda own: (own.opened < "2026-10").astype(int))
    frame.loc[0, "opened"] = "2062-12-01"
    found = prepared(frame, {"window_months": 6}, data={"file": "loans.csv", "keep": {"kept": [1]}})
    assert young_notes(found.warnings)["young.given"]["rows"] == 600


def test_the_test_rows_do_not_find_the_window():
    frame = book(rows=7200).assign(part=np.repeat(["fit", "tune", "test"], 2400))
    frame.loc[(frame.part == "test") & (frame.opened > "2026-07"), "repaid"] = 0
    assert young_notes(prepared(frame, split={"column": "part"}).warnings)["young.found"]["months"] == 6


def test_a_split_by_date_keeps_old_loans_to_test_on():
    frame = book()
    found = prepared(frame, split={"date": "opened"})
    known = [(found.portfolio.outcome[rows] != NO_OUTCOME).sum() / 3600 for rows in found.parts]
    assert known == pytest.approx(study().split.shares, abs=0.01)
    assert frame.opened[found.parts.tune].max() < frame.opened[found.parts.test].min()


def test_latest_test_rows_that_a_column_names_show_the_window():
    frame = book()
    frame["part"] = np.select([frame.opened > "2026-04", frame.opened > "2025-11"], ["test", "tune"], "fit")
    assert young_notes(prepared(frame, split={"column": "part"}).warnings)["young.found"]["months"] == 6


def test_only_a_blank_date_beside_an_outcome_is_noted():
    frame = book().astype({"repaid": float})
    frame.loc[frame.approved == 0, ["opened", "repaid"]] = None
    assert list(young_notes(prepared(frame).warnings)) == ["young.found"]
    frame.loc[0, ["opened", "repaid"]] = None, 0
    found = prepared(frame)
    assert (young_notes(found.warnings)["young.undated"]["rows"], found.portfolio.outcome[0]) == (1, BAD)


@pytest.mark.parametrize(
    ("changes", "outcome", "key", "setting"),
    [
        ({}, {"date": "income"}, "young.not_dates", "date"),
        ({"opened": None}, {"date": "opened"}, "young.no_dates", "date"),
        ({"opened": "soon"}, {"window_months": 6}, "young.no_date", "date"),
        ({}, {"as_of": "31/12/2026"}, "study.not_a_day", "as_of"),
        ({}, {"window_months": -1}, "study.invalid", "window_months"),
        ({}, {"window_months": 24}, "young.all", "window_months"),
        ({"repaid": 1}, {"window_months": 6}, "young.no_default", "window_months"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_setting(changes, outcome, key, setting):
    with pytest.raises(FairDeskError) as refused:
        prepared(book().assign(**changes), outcome)
    assert (refused.value.message.key, refused.value.setting) == (key, f"outcome.{setting}")


@pytest.mark.parametrize("more", [{}, {"repair": REPAIR, "model": {"train": True}}])
@pytest.mark.parametrize(("repaid", "months", "key"), [(1, 24, "all"), (None, 24, "all"), (1, 6, "no_default")])
def test_decisions_are_audited_where_the_window_leaves_no_default(more, repaid, months, key):
    own = study({"window_months": months}, existing=DECIDED, **more)
    results = results_for(own, book(rows=960).assign(repaid=repaid))
    notes = young_notes(results.warnings)
    assert (f"young.{key}" in notes, "young.audit_alone" in notes) == (True, bool(more))
    assert list(results.candidates) == ["existing"]
    assert summary_of(results)
    assert result_tables(results)["groups"].approval_rate.notna().all()


def test_a_later_period_takes_the_saved_window_up_to_its_own_latest_date(tmp_path):
    own = study({"as_of": "2026-12-31"}, written(book(), tmp_path / "loans.csv"), existing=DECIDED)
    save_project(Project(own, run_study(own)), tmp_path / "saved.fairdesk")
    project, later = load_project(tmp_path / "saved.fairdesk"), book(young=0, rows=960, last="2027-12")
    period = measure_period(project, written(later, tmp_path / "later.csv"))
    expected = {"rows": 240, "months": 6, "column": "opened", "date": later.opened.max()}
    assert young_notes(period.notes) == {"young.given": expected}
    assert [each.values["rows"] for each in period.notes if each.key == "outcome.unknown"] == [240]
    for undated in (later.drop(columns="opened"), later.assign(opened=None)):
        period = measure_period(project, written(undated, tmp_path / "undated.csv"))
        assert "period.without_dates" in [each.key for each in period.notes]


@pytest.mark.parametrize("outcome", [{"date": "opened"}, {"date": "opened", "window_months": 9}, {}])
@pytest.mark.slow
def test_a_file_read_in_parts_gives_the_same_or_says_why_not(outcome, tmp_path, monkeypatch):
    book().astype({"opened": "datetime64[s]"}).to_parquet(tmp_path / "loans.parquet")
    own = study(outcome, tmp_path / "loans.parquet", existing=DECIDED | {"controls": ["income"]})
    whole = run_study(own)
    monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
    monkeypatch.setattr("fairdesk.engine.large_files.parquet.CHUNK_ROWS", 1000)
    parts = run_study(own)
    if outcome:
        assert young_notes(parts.warnings) == young_notes(whole.warnings) != {}
        pd.testing.assert_frame_equal(result_tables(parts)["groups"], result_tables(whole)["groups"])
    else:
        assert warned(parts)["parts.no_window"] == {"column": "opened"}
