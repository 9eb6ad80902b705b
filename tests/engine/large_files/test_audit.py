from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import fairdesk
from fairdesk.cli import main
from fairdesk.engine.base import CancelledError, FairDeskError, Progress
from fairdesk.engine.large_files import aggregate, audit, column_types
from fairdesk.engine.large_files.parquet import parquet_chunks
from fairdesk.engine.policies.models.store import ThreadRunner
from fairdesk.engine.project.file import load_project
from fairdesk.engine.run import run_from_file
from fairdesk.engine.stats.stages import have_controls
from fairdesk.engine.study import parse_study, save_study
from tests.engine.lender import AGES, loans
from tests.engine.workers import local_cluster, tasks_done

ROWS = 4000
DECIDED = {"decision": "action", "approved": ["granted"], "refused": ["denied"]}
SEX = {"column": "sex"}
STUDIES = {
    "decisions alone": {"outcome": None, "existing": DECIDED},
    "a score's cut-off": {"existing": {"score": "bureau", "cutoff": 620}},
    "lower is better": {"existing": {"score": "risk", "cutoff": 0.3, "higher_is_better": False}},
    "loans that were made": {"existing": {"price": "rate"}},
    "refusals never seen": {"outcome": {"column": "seen", "good": "repaid"}, "existing": DECIDED | {"score": "bureau"}},
    "overrides and prices": {"existing": DECIDED | {"score": "bureau", "cutoff": 620, "price": "rate"}},
    "few controls": {"existing": DECIDED | {"price": "rate", "controls": ["home", "exposure"]}},
    "continuous controls": {"existing": DECIDED | {"price": "rate", "controls": ["ltv", "home", "noise"]}},
    "withdrawals and reasons": {
        "existing": DECIDED | {"withdrawn": "withdrawn", "reasons": "home", "controls": "debt"}
    },
    "a date as control": {"existing": DECIDED | {"controls": ["opened"]}},
    "one column in many roles": {
        "data": {"weight": "size", "keep": {"size": ">0.5"}},
        "money": {"amount": "size"},
        "existing": DECIDED | {"price": "size", "controls": ["size", "age"]},
    },
    "weights, filters and money": {
        "data": {"weight": "weight", "keep": {"debt": "<0.7", "home": ["own", "rent"]}, "missing": [999]},
        "money": {"gain": "rate", "loss": "exposure", "amount": "size"},
        "existing": DECIDED | {"score": "bureau", "price": "rate", "controls": ["size"]},
    },
    "segments and crosses": {
        "data": {"segment": "year"},
        "attribute": [AGES | {"groups": {"young": "<30", "old": ">55"}}, SEX, {"cross": ["age", "sex"]}],
        "existing": DECIDED | {"score": "bureau", "price": "rate"},
    },
    "other outcomes": {
        "column": {"waited": {"difference": ["opened", "born"]}},
        "existing": DECIDED | {"score": "bureau", "cutoff": 620, "controls": ["exposure"]},
        "test": [
            {"name": "Owner", "column": "home", "values": ["own"], "better": "higher", "among": "approved"},
            {"name": "Wait", "column": "waited", "better": "lower"},
            {"name": "Lifted", "column": "action", "values": ["granted"], "better": "higher", "among": "below_cutoff"},
        ],
    },
    "recoded, and aged from dates": {
        "column": {"home": {"recode": {"owner": "own"}}, "years": {"birth_date": "born", "as_of": "opened"}},
        "attribute": [AGES | {"column": "Years"}, {"column": "HOME"}],
        "existing": DECIDED,
    },
}
ABOUT_INPUTS = {"proxies", "drivers", "columns", "warnings"}
ABOUT_CONTROLS = {"focal_points", "tests", "after_controls", "regressions", "gap_parts", "pair_counts"}


def applications():
    frame, draw = loans(ROWS), np.random.RandomState(1)

    def some(share):
        return draw.uniform(size=ROWS) < share

    granted = (frame.granted == "yes") ^ some(0.05)
    opened = np.datetime64("2020-01-01") + draw.randint(0, 900, ROWS)
    return frame.assign(
        # Sorted by year, so that parts lack values and spellings that others have.
        year=np.sort(draw.choice([2020, 2021, 2022], ROWS)),
        sex=np.where(np.arange(ROWS) < 600, "m", np.where(some(0.02), None, frame.sex)),
        action=np.where(some(0.03), "withdrawn", np.where(granted, "granted", "denied")),
        status=frame.status.mask(some(0.05)),
        seen=frame.status.where(granted),
        bureau=frame.bureau.mask(some(0.02)),
        risk=frame.debt.round(2).astype(np.float32),
        chance=draw.uniform(size=ROWS),
        rate=np.where(some(0.01), 9999, np.where(some(0.1), np.nan, draw.gamma(4, 1, ROWS) + (frame.age < 35))),
        ltv=np.where(np.arange(ROWS) > 3900, "Exempt", draw.uniform(20, 99, ROWS).round(2).astype(str)),
        size=np.where(some(0.02), 0, draw.lognormal(size=ROWS)),
        weight=draw.choice([0, 0.5, 1, 3], ROWS),
        opened=opened,
        born=opened - (frame.age * 365.25 + 9).to_numpy(int) + np.where(some(0.01), 40_000, 0),
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("portfolio") / "loans"
    for year, frame in applications().groupby("year"):
        (path / f"year={year}").mkdir(parents=True)
        frame = frame.drop(columns=["year", "noise"] if year == 2021 else "year")
        frame = frame.astype({"exposure": float}) if year == 2022 else frame
        frame.to_parquet(path / f"year={year}" / "part.parquet", index=False, row_group_size=500)
    return path


@pytest.fixture
def in_parts(monkeypatch):
    """After this is called, the small files here are treated as a large one is."""

    def switch():
        monkeypatch.setattr(audit, "MOST_ROWS_WHOLE", 100)
        monkeypatch.setattr("fairdesk.engine.large_files.parquet.CHUNK_ROWS", 600)
        monkeypatch.setattr(column_types, "MOST_NUMBERS_LISTED", 1000)
        monkeypatch.setattr(aggregate, "LINES_BEFORE_ADDING_UP", 50)

    return switch


def study_of(file, data=None, **sections):
    settings = {"outcome": {"column": "status", "good": "repaid"}, "attribute": [AGES, SEX]} | sections
    settings["data"] = {"file": str(file), "id": "id"} | (data or {})
    return parse_study({key: value for key, value in settings.items() if value is not None})


def assert_same_tables(results, expected, but=ABOUT_INPUTS, **tolerance):
    tables = fairdesk.result_tables(results)
    for name, table in fairdesk.result_tables(expected).items():
        found = tables[name]
        if name == "disparities":
            # It needs a model of the inputs, as the causes do.
            needs_inputs = table.metric.eq("eod_estimated") & results.provenance.chunked
            found, table = without_fitted_gaps(found, table[~needs_inputs].reset_index(drop=True))
        if name == "findings" and have_controls(expected.stages):
            found, table = without_fitted_findings(found, table)
        if name not in but and not (expected.study.existing.controls and name in ABOUT_CONTROLS):
            pd.testing.assert_frame_equal(found, table, obj=name, **tolerance or {"rtol": 1e-9, "atol": 1e-11})


def without_fitted_gaps(found, expected):
    """A gap after controls comes from models, so it is only held to a half of the whole file's interval."""
    ours, theirs = (each[each.metric.str.startswith("adjusted_")] for each in (found, expected))
    assert ours.value.isna().tolist() == theirs.value.isna().tolist()
    assert not (abs(ours.value.to_numpy(float) - theirs.value) > (theirs.high - theirs.low) / 4).any()
    fitted = "adjusted_|regression_|denial_odds"
    return (each[~each.metric.str.match(fitted)].reset_index(drop=True) for each in (found, expected))


def without_fitted_findings(found, expected):
    """The same for the findings. A fitted gap's line keeps its raw gap, but may move, and so move the others' ranks."""
    names = ["kind", "segment", "attribute", "group", "reference", "measure"]
    unfitted = [each.loc[~each.measure.str.startswith("adjusted_"), names] for each in (found, expected)]
    pd.testing.assert_frame_equal(*(each.reset_index(drop=True) for each in unfitted))
    tables = [each.drop(columns="rank").sort_values(names, ignore_index=True) for each in (found, expected)]
    without_fitted_gaps(*(each.rename(columns={"measure": "metric"}) for each in tables))
    for each in tables:
        each.loc[each.measure.str.startswith("adjusted_"), ["value", "low", "high", "finding", "note"]] = None
    return tables


def keys(results):
    """Less the note on the date that these studies do not name, which the tests of young loans cover."""
    return [each.key for each in results.warnings if each.key.startswith("parts.") and each.key != "parts.no_window"]


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_the_sum_of_the_parts_is_the_audit_of_the_whole(folder, in_parts, name):
    study = study_of(folder, **STUDIES[name])
    whole = fairdesk.run_study(study)
    in_parts()
    added = fairdesk.run_study(study)
    sampled = ["parts.sampled"] if have_controls(whole.stages) else []
    unexamined = ["parts.no_examination"] if study.existing.controls else []
    assert (keys(whole), keys(added)) == ([], [*sampled, "parts.no_causes", *unexamined])
    assert_same_tables(added, whole)
    assert added.provenance.sha256 == whole.provenance.sha256
    read = {each.name: each for each in added.provenance.columns}
    assert "history" not in read
    assert {(each.name, each.type, each.missing) for each in whole.provenance.columns if each.name in read} == {
        (each.name, each.type, each.missing) for each in read.values()
    }
    assert [each for each in added.warnings if not each.key.startswith("parts.")] == [
        each
        for each in whole.warnings
        if each.values.get("column") in (None, *read) and not each.key.startswith("inputs.")
    ]
    for ours, theirs in zip(added.planes, whole.planes, strict=True):
        for group, curve in theirs.curves.items():
            assert np.interp(0.3, *np.array(ours.curves[group]).T) == pytest.approx(np.interp(0.3, *np.array(curve).T))
    assert added.monitoring.inputs
    for column, bands in added.monitoring.inputs.items():
        assert bands.edges == whole.monitoring.inputs[column].edges
        assert bands.sizes == pytest.approx(whole.monitoring.inputs[column].sizes)


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["values", "lines"])
def test_a_score_with_too_many_values_is_not_ranked_and_says_so(folder, in_parts, monkeypatch, limit):
    score = {"score": "chance", "cutoff": 0.4} if limit == "values" else {"score": "bureau", "cutoff": 620}
    study = study_of(folder, existing=DECIDED | score)
    whole = fairdesk.run_study(study)
    in_parts()
    monkeypatch.setattr(audit, "MOST_LINES_RANKED", 100)
    added = fairdesk.run_study(study)
    assert keys(added) == ["parts.no_causes", "parts.no_ranking"]
    whole = replace(whole, candidates={"existing": replace(whole.candidates["existing"], gini=None)})
    assert_same_tables(added, whole, but={*ABOUT_INPUTS, "performance", "calibration"})
    assert not added.analyses["performance"]
    assert [(each.points, each.curves) for each in added.planes] == [(each.points, {}) for each in whole.planes]
    assert score["score"] not in added.monitoring.inputs


def test_a_cut_off_outside_the_scores_quotes_no_means_as_their_range(folder, in_parts):
    in_parts()
    added = fairdesk.run_study(study_of(folder, existing={"score": "bureau", "cutoff": 0.5}))
    assert [each.values for each in added.warnings if each.key.endswith("cutoff_outside")] == [{"cutoff": 0.5}]


def test_an_attribute_with_too_many_values_is_grouped_exactly_and_not_sliced(folder, in_parts):
    edge = float(applications().chance[7])
    groups = {"low": f"<={edge / 2!r}", "one": [edge], "high": f">{edge!r}"}
    study = study_of(folder, attribute=[{"column": "chance", "groups": groups}], existing=DECIDED)
    whole = fairdesk.run_study(study)
    in_parts()
    added = fairdesk.run_study(study)
    assert keys(added) == ["parts.no_causes", "parts.no_slices"]
    assert_same_tables(added, whole, but={*ABOUT_INPUTS, "along"})
    assert not added.audits[0].along
    strays = [next(each for each in side.warnings if each.key == "groups.strays") for side in (added, whole)]
    assert strays[0].values["rows"] == strays[1].values["rows"]
    assert [each.key for each in strays[0].values["found"]] == ["values.many"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault",
    [
        {"existing": DECIDED | {"approved": ["accepted"]}},
        {"existing": {"decision": "action", "approved": ["granted"]}},
        {"existing": DECIDED | {"price": "home"}},
        {"existing": DECIDED | {"score": "burau"}},
        {"existing": DECIDED, "data": {"keep": {"age": ">200"}}},
        {"existing": DECIDED, "data": {"weight": "bureau"}},
        {"existing": DECIDED, "money": {"amount": "noise"}},
        {"existing": DECIDED, "attribute": [AGES | {"groups": {"young": "<10", "old": "*"}}]},
        {"existing": DECIDED, "column": {"hme": {"type": "text"}}},
        {"existing": DECIDED, "column": {"sex": {"type": "number"}}},
    ],
)
def test_a_fault_gets_the_same_message_as_in_a_small_file(folder, in_parts, fault):
    with pytest.raises(FairDeskError) as whole:
        fairdesk.run_study(study_of(folder, **fault))
    in_parts()
    with pytest.raises(FairDeskError) as added:
        fairdesk.run_study(study_of(folder, **fault))
    assert str(added.value) == str(whole.value)
    assert added.value.setting == whole.value.setting


@pytest.mark.slow
@pytest.mark.parametrize(("damaged", "sound"), [("history", True), ("action", False)])
def test_only_the_columns_that_the_study_names_are_read(tmp_path, in_parts, damaged, sound):
    parquet.write_table(pa.Table.from_pandas(applications()), file := tmp_path / "loans.parquet")
    study = study_of(file, existing=DECIDED)
    whole = fairdesk.run_study(study)
    facts = parquet.read_metadata(file)
    chunk = facts.row_group(0).column(facts.schema.names.index(damaged))
    with file.open("r+b") as stream:
        stream.seek(chunk.dictionary_page_offset)
        stream.write(b"\xff" * chunk.total_compressed_size)
    in_parts()
    if sound:
        assert_same_tables(fairdesk.run_study(study), whole)
    else:
        with pytest.raises(FairDeskError, match="damaged"):
            fairdesk.run_study(study)


def test_an_infinite_number_is_read_as_in_a_small_file(tmp_path, in_parts):
    frame = applications()
    frame.assign(rate=frame.rate.mask(frame.index == 3500, np.inf)).to_parquet(file := tmp_path / "loans.parquet")
    study = study_of(file, existing=DECIDED | {"price": "rate"})
    whole = fairdesk.run_study(study)
    in_parts()
    added = fairdesk.run_study(study)
    assert_same_tables(added, whole)
    assert added.provenance.sha256 == whole.provenance.sha256


@pytest.mark.slow
def test_threads_and_a_cluster_give_the_very_same_sums(folder, in_parts):
    in_parts()
    study = study_of(folder, **STUDIES["weights, filters and money"])
    alone = run_from_file(study, Progress(), ThreadRunner(1)).results
    assert_same_tables(run_from_file(study, Progress(), ThreadRunner(5)).results, alone, but=(), check_exact=True)
    with local_cluster(2) as cluster:
        assert_same_tables(fairdesk.run_study(study, cluster=cluster.scheduler.address), alone, (), check_exact=True)
        assert tasks_done(cluster, "count") == len(parquet_chunks(folder)) > 3


@pytest.mark.slow
def test_the_command_line_writes_every_export_of_it(folder, in_parts, tmp_path, capsys):
    in_parts()
    save_study(study_of(folder, existing=DECIDED | {"score": "chance"}), path := tmp_path / "study.toml")
    assert main(["run", str(path), "--out", str(tmp_path / "out")]) == 0
    assert "audited in parts" in capsys.readouterr().out
    assert keys(load_project(tmp_path / "out" / "project.fairdesk").results) == ["parts.no_causes", "parts.no_ranking"]


def test_it_can_be_cancelled(folder, in_parts):
    in_parts()
    progress = Progress(lambda status: status.task.key == "task.counting" and status.done and progress.cancel())
    with pytest.raises(CancelledError):
        run_from_file(study_of(folder, existing=DECIDED), progress, ThreadRunner())


def test_a_study_that_trains_reads_its_file_whole(folder, in_parts):
    in_parts()
    assert audit.chunks_to_audit(study_of(folder, existing=DECIDED)).rows == ROWS
    assert audit.chunks_to_audit(study_of(folder, existing=DECIDED, model={"train": True})) is None
