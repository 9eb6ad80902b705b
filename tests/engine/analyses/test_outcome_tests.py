"""Any outcome as a stage: its figures against pandas and statsmodels, its words, and bad input."""

import numpy as np
import openpyxl
import pytest
import statsmodels.formula.api as smf

from fairdesk.cli import main
from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.base import FairDeskError, Translator
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.file import load_project, save_project
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.study import parse_study, save_study
from tests.engine.lender import written
from tests.engine.outcomes import PLANTED, applications, settings
from tests.engine.studies import line, lines, run_on, summary_of, warned

NAMES = ("concession", "line", "days")


@pytest.fixture(scope="module")
def tested():
    frame = applications(8000, 0, NAMES)
    return frame, run_on(frame, **settings(NAMES), money={"currency": "$"})


def test_a_raw_gap_is_the_difference_of_the_means_and_is_positive_against_the_group(tested):
    frame, results = tested
    loans, table = frame[frame.approved == 1], result_tables(results)["tests"]
    means = {
        "Concession": (loans.concession == "Y").groupby(loans.race).mean(),
        "Line": loans.groupby("race").line.mean(),
    }
    for name, mean in (means | {"Days": -frame.groupby("race").days.mean()}).items():
        found = line(table, test=name, group="Black")
        assert found["raw"] == pytest.approx(mean.White - mean.Black)
        assert found["low"] < abs(PLANTED[name.lower()]) < found["high"]
        assert found["finding"] == "material"
    assert line(table, test="Line", group="Black")["n"] == (loans.race == "Black").sum()
    assert "material" not in set(lines(table, group="Hispanic").finding)


def test_the_gap_after_controls_is_near_that_of_a_regression(tested):
    frame, results = tested
    fit = smf.ols("days ~ C(race, Treatment('White')) + score + income", frame).fit()
    expected = fit.params["C(race, Treatment('White'))[T.Black]"]
    assert line(result_tables(results)["tests"], test="Days", group="Black")["adjusted"] == pytest.approx(
        expected, abs=0.2
    )


def test_each_test_is_worded_in_its_own_name_unit_and_direction(tested):
    words = " ".join(summary_of(tested[1]))
    for name, phrase in (("Concession", "points less often"), ("Line", "$"), ("Days", "days higher")):
        assert any(name in each and phrase in each for each in words.split(". "))
    assert "pay more" not in words
    assert "{" not in Translator("fr").render(summarise(tested[1]).lead.first)


def test_a_tested_column_is_no_input_and_the_tests_are_saved(tested, tmp_path):
    results = tested[1]
    assert {each.role for each in results.provenance.columns if each.name in NAMES} == {"tested"}
    save_project(Project(results.study, results), tmp_path / "p.fairdesk")
    again = load_project(tmp_path / "p.fairdesk").results
    assert result_tables(again)["tests"].equals(result_tables(results)["tests"])
    assert [(x.kind, x.group) for x in findings_of(again)] == [(x.kind, x.group) for x in findings_of(results)]


@pytest.mark.slow
def test_a_later_period_is_in_breach_on_a_test(tested, tmp_path):
    project = Project(tested[1].study, tested[1])
    periods = [written(applications(5000, 1, planted), tmp_path / f"{len(planted)}.csv") for planted in ((), ("days",))]
    assert [measure_period(project, each).breached for each in periods] == [False, True]


@pytest.mark.slow
def test_a_test_that_cannot_be_made_has_its_reason_and_the_rest_goes_on():
    frame = applications(1500, 0, ("days",))
    frame = frame.assign(same="Y", blank=np.nan, note=[f"note {each}" for each in range(len(frame))])
    study = settings(("days",), controls=["score", "days"])
    study["test"] += [{"name": name, "column": name, "better": "higher"} for name in ("blank", "note")]
    study["test"].append({"name": "same", "column": "same", "values": ["Y"], "better": "higher"})
    results = run_on(frame, **study)
    assert {"test.blank", "test.words", "test.constant", "test.own_control"} <= set(warned(results))
    assert set(result_tables(results)["tests"].dropna(subset="raw").test) == {"Days"}
    assert line(result_tables(results)["tests"], test="Days", group="Black")["adjusted"] > 1
    assert "note 1" not in " ".join(map(str, results.warnings))


def test_overrides_are_tested_on_one_side_of_the_cut_off():
    frame = applications(3000)
    test = {"name": "Lifted", "column": "approved", "values": [1], "better": "higher", "among": "below_cutoff"}
    results = run_on(frame, **settings((), score="score", cutoff=680) | {"test": [test]})
    lifted = frame[frame.score < 680].groupby("race").approved.mean()
    assert line(result_tables(results)["tests"], group="Black")["raw"] == pytest.approx(lifted.White - lifted.Black)


def test_a_difference_of_a_number_and_a_word_is_an_error_that_names_both():
    with pytest.raises(FairDeskError, match='"score" less "race"'):
        run_on(applications(200), **settings(()), column={"odd": {"difference": ["score", "race"]}})


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_export_takes_a_test_of_any_name(tmp_path, language):
    study = settings(("concession", "days"))
    study["test"][1]["name"] = "=Days: <b>a/b</b> {n}"
    data = {"file": str(written(applications(4000, 0, NAMES), tmp_path / "loans.csv")), "id": "id"}
    save_study(parse_study(study | {"data": data, "language": language}), tmp_path / "s.toml")
    assert (
        main(["run", str(tmp_path / "s.toml"), "--out", str(tmp_path / "out"), "--export", "review,restitution"]) == 0
    )
    assert openpyxl.load_workbook(tmp_path / "out" / "file_review.xlsx")["1 =Days  <b>a b< b> {n}"].max_row == 51
