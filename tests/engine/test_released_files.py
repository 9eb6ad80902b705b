"""The files in `files/`, of every format. Release b5caa23 wrote those of format 1."""

import io
import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from fairdesk import load_policy
from fairdesk.engine.base import ENGLISH, Message
from fairdesk.engine.base.storage import stored_form
from fairdesk.engine.monitoring.period_summary import period_sheets
from fairdesk.engine.policies.file import policy_bytes
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.project.file import ProjectFile, load_project
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.export.csv_file import csv_bytes
from tests.engine.files.make import applicants_with_blanks
from tests.engine.lender import loans
from tests.engine.studies import summary_of

KEPT = Path(__file__).parent / "files"
POLICIES = sorted(path.stem for path in KEPT.glob("*.fairpolicy") if not path.stem.startswith("format-"))
EMPTY_ADDITIONS = [
    ("heading", None),
    ("formatted", False),
    *((key, None) for key in ("products", "estimation", "estimated", "gini", "costing", "why", "young_age")),
    *((key, []) for key in ("others", "also", "group_drifts", "not_judged", "measures")),
    *(
        (key, {})
        for key in (
            "wording",
            "notes",
            "group_scores",
            "unlisted_shares",
            "blank_shares",
            "overturned",
            "reached",
            "tests",
        )
    ),
    ("kept", {"value": None, "low": None, "high": None, "p_value": None, "reason": None}),
    *((key, 0) for key in ("default_cost", "costed", "expected_bad", "beyond", "out_of_reach", "shift")),
    *((key, None) for key in ("harm", "no_cost", "withdrawn", "pilot")),
    ("reach", {"floor": None, "bounds": []}),
    ("too_tight", -1),
    ("model_sha256", ""),
    *(("language", "en"), ("law", "other"), ("protected", None), ("recorded", {})),
]


def stored(content, part):
    with ZipFile(io.BytesIO(content)) as archive:
        return json.loads(archive.read(part), object_hook=without_empty_additions)


def without_empty_additions(record):
    """Less the keys that were added since, where they are empty. A share has one as its third item."""
    kept = {key: x for key, x in record.items() if (key, x) not in EMPTY_ADDITIONS}
    shares = (key for key in ("approved_below", "refused_above") if kept.get(key, [])[2:] == [None])
    return kept | {key: kept[key][:2] for key in shares}


def test_a_policy_of_each_rule_is_kept():
    rules = [stored((KEPT / f"{name}.fairpolicy").read_bytes(), "policy.json")["policy"]["rule"] for name in POLICIES]
    kinds = {each["kind"] for rule in rules for each in (rule, rule.get("base", rule))}
    assert kinds == {"recorded", "cutoff", "break_even", "flip", "group_cutoffs", "tilt"}


@pytest.mark.parametrize("name", POLICIES)
def test_a_released_policy_decides_as_it_did(name):
    decided = load_policy(KEPT / f"{name}.fairpolicy").decide(loans(200, 9))
    expected = pd.read_csv(KEPT / f"{name}.csv", dtype=decided.dtypes.to_dict())
    pd.testing.assert_frame_equal(decided.drop(columns="review"), expected, rtol=1e-12)


def test_a_policy_of_format_2_decides_as_it_did_and_keeps_its_baseline():
    path = KEPT / "format-2.fairpolicy"
    decided = load_policy(path).decide(applicants_with_blanks())
    expected = pd.read_csv(KEPT / "format-2.csv", dtype=decided.dtypes.to_dict())
    pd.testing.assert_frame_equal(decided, expected, rtol=1e-12)
    assert stored(path.read_bytes(), "manifest.json")["format"] == 2
    again, kept = (stored(each, "policy.json") for each in (policy_bytes(load_policy(path)), path.read_bytes()))
    assert again == kept


@pytest.mark.parametrize("name", ["format-3", "format-3-card", "format-3-advice"])
def test_a_policy_of_format_3_decides_as_it_did(name):
    decided = load_policy(KEPT / f"{name}.fairpolicy").decide(applicants_with_blanks())
    expected = pd.read_csv(KEPT / f"{name}.csv", dtype=decided.dtypes.to_dict())
    pd.testing.assert_frame_equal(decided, expected, rtol=1e-12)


def test_a_scorecard_of_format_2_decides_as_it_did_in_the_lenders_words():
    decided = load_policy(KEPT / "format-2-card.fairpolicy").decide(applicants_with_blanks())
    pd.testing.assert_frame_equal(decided, pd.read_csv(KEPT / "format-2-card.csv", dtype=decided.dtypes.to_dict()))
    assert "Too much debt" in set(decided.reason_1)


@pytest.mark.parametrize("name", POLICIES)
def test_a_released_policy_is_saved_again_under_the_same_keys(name):
    path = KEPT / f"{name}.fairpolicy"
    again = stored(policy_bytes(load_policy(path)), "policy.json")
    assert (again.pop("baseline"), again["recipe"].pop("notations")) == (None, {})
    assert again == stored(path.read_bytes(), "policy.json")


@pytest.mark.parametrize("name", ["decided", "chunked"])
def test_a_project_of_format_1_loses_nothing_when_it_is_saved_again(name):
    path = KEPT / f"{name}.fairdesk"
    saved_again = ProjectFile.of(load_project(path), KEPT / path.name).content
    old, new = (stored(each, "project.json") for each in (path.read_bytes(), saved_again))
    analyses, skipped = (new["results"].pop(key) for key in ("analyses", "skipped"))
    assert analyses | analyses["proxies"] == old["results"].pop("causes")
    assert new["results"]["provenance"].pop("chunked") == (name == "chunked")
    assert set(skipped) == ({"drivers", "proxies"} if name == "chunked" else set())
    assert all(each["tune"].pop("feasible") for each in new["results"]["candidates"].values() if each["tune"])
    assert [new["results"]["yardstick"].pop(key) for key in ("usual", "other_values", "notations")] == [None, None, {}]
    assert [new["results"]["provenance"].pop(key) for key in ("dropped_controls", "dropped_price_controls")] == [[], []]
    # The gaps within bands become notes, as another test shows.
    for audit in (
        x for project in (old, new) for each in (project["results"], *project["periods"]) for x in each["audits"]
    ):
        audit["disparities"] = [each for each in audit["disparities"] if not each["metric"].startswith("adjusted")]
    assert new["results"]["profile"].pop("price_basis_points", None) is None
    assert not any(each.pop("elders") for each in new["results"]["attributes"].values())
    for audit in (audit for each in (new["results"], *new["periods"]) for audit in each["audits"]):
        assert [audit.pop(key) for key in ("withdrawn", "loans", "price_unit")] == [{}, {}, None]
        assert not any(each.pop("named") for each in audit["disparities"])
    if remedies := new["results"]["remedies"]:
        repair = old["results"]["study"]["repair"]
        settled = [remedies.pop(key) for key in ("criterion", "limits", "confidence", "threshold")]
        assert settled == [repair["criterion"], sorted(repair["limits"], reverse=True), repair["confidence"], None]
        recommended = [each["recommended"] for each in remedies["verdicts"] if each["recommended"]]
        assert [each["policy"] for each in remedies.pop("proposals")] == recommended[-1:]
        assert not recommended or new["results"]["warnings"].pop()["key"] == "project.earlier_advice"
    assert new == old


@pytest.mark.parametrize(
    ("name", "count"),
    [
        *{"decided": 19, "chunked": 19, "format-2": 19}.items(),
        *{"format-2-examined": 26, "format-2-estimated": 29, "format-2-card": 30}.items(),
        *((f"format-3{suffix}", 34) for suffix in ("", "-examined", "-estimated", "-card", "-advice")),
    ],
)
@pytest.mark.slow
def test_a_released_project_gives_every_table_that_it_gave(name, count):
    project = load_project(KEPT / f"{name}.fairdesk")
    sheets = {each.name: each for each in (*result_sheets(project.results, ENGLISH), *period_sheets(project, ENGLISH))}
    with ZipFile(KEPT / f"{name}-tables.zip") as tables:
        assert len(tables.namelist()) == count
        for file in tables.namelist():
            sheet = sheets[file.removesuffix(".csv")]
            # Sentences may be reworded, and columns added.
            expected = pd.read_csv(tables.open(file)).drop(columns=["note", "change", "step", "text"], errors="ignore")
            expected = expected.drop(columns="title", errors="ignore")
            found = pd.read_csv(io.BytesIO(csv_bytes(sheet.columns, sheet.lines)))
            if "metric" in expected and not name.startswith("format"):
                found, expected = (each[~each.metric.str.startswith("adjusted")] for each in (found, expected))
            if file == "outliers.csv":  # Findings have had another order.
                found, expected = (
                    x.sort_values(list(expected.columns[:5]), ignore_index=True) for x in (found, expected)
                )
            pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-12)


def test_a_released_gap_within_bands_becomes_a_note_that_keeps_its_figures():
    results = load_project(KEPT / "decided.fairdesk").results
    with ZipFile(KEPT / "decided-tables.zip") as tables:
        was = pd.read_csv(tables.open("disparities.csv")).query("metric.str.startswith('adjusted') and value == value")
    now = [x.estimate for audit in results.audits for x in audit.disparities if x.metric.startswith("adjusted")]
    assert {each.value for each in now} == {None}
    noted = [each.reason.values["value"] for each in now if each.reason.key == "controls.was_within_bands"]
    assert sorted(noted) == pytest.approx(sorted(was.value))
    assert not [each for each in summary_of(results) if "points after controls" in each or "like applicants" in each]


def test_a_released_project_keeps_the_officer_s_work():
    project = load_project(KEPT / "decided.fairdesk")
    assert (project.chosen, project.limit) == ("flip-0.1", 0.05)
    assert project.comments == {"decision": "Approved.\nReview in June.", "causes": "=History <b>carries</b> it."}
    assert [period.label for period in project.periods] == ["Q2", "Q3"]


def test_an_analysis_from_a_later_release_is_kept_when_the_project_is_saved_again(tmp_path):
    project = load_project(KEPT / "format-2.fairdesk")
    later = replace(project.results, analyses=project.results.analyses | {"later": {"gaps": [0.25]}})
    (tmp_path / "p").write_bytes(ProjectFile.of(replace(project, results=later), tmp_path / "p").content)
    saved_again = stored(ProjectFile.of(load_project(tmp_path / "p"), tmp_path / "p").content, "project.json")
    assert saved_again["results"]["analyses"]["later"] == {"gaps": [0.25]}


def working_objects(value):
    if is_dataclass(value) and not isinstance(value, Model):
        yield value
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from working_objects(each)


def test_every_field_of_a_saved_type_has_a_stored_key():
    saved = [*map(load_project, KEPT.glob("*.fairdesk")), *map(load_policy, KEPT.glob("*.fairpolicy"))]
    examples = {type(each): each for each in working_objects(saved)}
    assert len(examples) > 40
    tags = {kind: {"kind"} - {field.name for field in fields(kind)} for kind in examples}
    keys = {kind: set(stored_form(each)) - tags[kind] for kind, each in examples.items()}
    keys[TuneMetrics].add("counts")  # Only a run needs them.
    keys[Message].add("on_screen")  # It must never be stored.
    assert [kind for kind in examples if len(keys[kind]) != len(fields(kind))] == []
