import tomllib
from pathlib import Path

import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.study import load_study, parse_study, save_study, study_settings
from tests.engine.applicants import refused

EVERY_KEY = Path(__file__).parent / "files" / "format-1.toml"
LEAST = {"data": {"file": "loans.csv"}, "outcome": {"column": "bad", "good": 0}, "attribute": [{"column": "age"}]}
REPAIR = {"attribute": "age", "criterion": "equal_opportunity", "limits": [0.05], "methods": ["cutoff"]}
OWN = {"decision": "action", "approved": [1]}


def banded(**groups):
    return {"attribute": [{"column": "age", "groups": groups}]}


def test_format_1_is_read_key_for_key():
    written = tomllib.loads(EVERY_KEY.read_text(encoding="utf-8"))
    written["data"]["file"] = str(EVERY_KEY.parent.absolute() / "data" / "loans.csv")
    written["outcome"] |= {"good": [0], "bad": [1]}
    assert study_settings(load_study(EVERY_KEY)) == written


def test_defaults():
    study = parse_study(LEAST)
    assert (study.profile, study.language, study.seed, study.split.shares) == ("us-ecoa", "en", 0, (0.5, 0.2, 0.3))
    assert (study.trains, study.base, study.money, study.repair) == (True, "blind", None, None)
    own = parse_study(LEAST | {"existing": OWN})
    assert (own.trains, own.base) == (False, "existing")


def test_an_intersection_is_named_after_its_parts():
    assert [attribute.label for attribute in load_study(EVERY_KEY).attribute] == ["age", "sex", "age × sex"]


@pytest.mark.parametrize("split", [{"column": "part"}, {"customer": "client"}, {"in_sample": True}, {"date": "on"}])
def test_saving_and_loading_changes_nothing(tmp_path, split):
    settings = study_settings(load_study(EVERY_KEY)) | {"split": split, "title": 'A "quoted" \\ title\nà deux lignes'}
    settings["attribute"][1]["groups"] = {"<b>men</b>": [1, "1st", True], "a.b": [2.5]}
    study = parse_study(settings)
    save_study(study, tmp_path / "saved.toml")
    assert load_study(tmp_path / "saved.toml") == study


def test_a_study_moves_with_its_data_and_its_profile(tmp_path):
    old = tmp_path / "old"
    old.mkdir()
    paths = {"data": {"file": str(old / "data" / "loans.csv")}, "profile": str(old / "ours.toml")}
    save_study(parse_study(LEAST | paths), old / "study.toml")
    new = old.rename(tmp_path / "new")
    study = load_study(new / "study.toml")
    assert (study.data.file, Path(study.profile)) == (new / "data" / "loans.csv", new / "ours.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_as_notepad_saves_it(tmp_path, encoding):
    text = EVERY_KEY.read_text(encoding="utf-8").replace("\n", "\r\n").replace('"data/loans.csv"', r"'data\loans.csv'")
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    study = load_study(tmp_path / "study.toml")
    assert (study.title, study.data.file) == ("Prêts à la consommation", tmp_path / "data" / "loans.csv")


@pytest.mark.parametrize(
    ("change", "meant"),
    [
        ({"outcome": {"colum": "bad", "good": 0}}, "outcome.column"),
        ({"attribute": [{"column": "age", "refrence": "old"}]}, "attribute.reference"),
        ({"atribute": []}, "attribute"),
        ({"loss": 20}, "money.loss"),
        ({"model": {"weight": "n"}}, "data.weight"),
        ({"repair": REPAIR | {"limit": 0.1}}, "repair.limits"),
        ({"repair": REPAIR | {"cost_sweep": {"cost": [1]}}}, "repair.cost_sweep.costs"),
        ({"repair": REPAIR | {"criterion": "equalised_odds"}}, "equalized_odds"),
        ({"thresholds": {"impact_ration": 0.9}}, "impact_ratio"),
    ],
)
def test_a_slip_gets_the_nearest_name(change, meant):
    with pytest.raises(FairDeskError, match=f'Did you mean "{meant}"'):
        parse_study(LEAST | change)


@pytest.mark.parametrize(
    ("change", "key", "setting"),
    [
        ({"format": 2, "new_key": 1}, "newer", "format"),
        ({"data": {}}, "missing_key", "data.file"),
        ({"outcome": {"column": "bad"}}, "missing_key", "outcome.good"),
        ({"outcome": None}, "nothing_to_audit", "outcome.column"),
        ({"outcome": {"column": "bad", "good": 1, "bad": " 1.0"}}, "value_twice", "outcome.bad"),
        ({"attribute": []}, "no_attribute", "attribute"),
        ({"attribute": [{"name": "age"}]}, "attribute_source", "attribute.0.column"),
        ({"attribute": [{"column": "age"}, {"column": "AGE"}]}, "attribute_twice", "attribute.0.column"),
        ({"attribute": [{"column": "age"}, {"cross": ["age", "sex"]}]}, "unknown_attribute", "attribute.1.cross"),
        (banded(young="<=35", old=">=35"), "bands_overlap", "attribute.0.groups"),
        (banded(some="*", others="*"), "bands_overlap", "attribute.0.groups"),
        (banded(men="M"), "rule", "attribute.0.groups"),
        (banded(middle="65-35"), "empty_rule", "attribute.0.groups"),
        (banded(men=[1], women=["1"]), "value_twice", "attribute.0.groups"),
        ({"existing": {}}, "existing_empty", "existing.decision"),
        ({"existing": {"decision": "action"}}, "needs", "existing.approved"),
        ({"existing": {"score": "fico"}}, "needs", "existing.cutoff"),
        ({"thresholds": {"eod": 5}}, "rate_threshold", "thresholds.eod"),
        ({"thresholds": {"impact_ratio": 80}}, "ratio_threshold", "thresholds.impact_ratio"),
        ({"money": {"loss": -20}}, "invalid", "money.loss"),
        ({"money": {"gain": float("nan")}}, "invalid", "money.gain"),
        ({"seed": "lucky"}, "invalid", "seed"),
        ({"split": {"shares": [50, 20, 30]}}, "shares", "split.shares"),
        ({"split": {"date": "on", "customer": "client"}}, "one_split", "split"),
        ({"model": {"train": False}}, "nothing_decides", "model.train"),
        ({"outcome": None, "existing": OWN, "repair": REPAIR}, "needs_outcome", "outcome.column"),
        ({"repair": REPAIR | {"limits": [0.1, 5]}}, "invalid", "repair.limits.1"),
        ({"repair": REPAIR | {"limits": []}}, "invalid", "repair.limits"),
        ({"repair": REPAIR | {"attribute": "sex"}}, "unknown_attribute", "repair.attribute"),
        ({"repair": REPAIR | {"groups": ["old", "Old"]}}, "repair_groups", "repair.groups"),
        ({"repair": REPAIR | {"base": "existing"}}, "base_absent", "repair.base"),
        ({"existing": OWN, "repair": REPAIR | {"base": "full"}}, "base_untrained", "repair.base"),
    ],
)
def test_a_fault_names_its_setting(change, key, setting):
    with refused(f"study.{key}", setting):
        parse_study(LEAST | change)


@pytest.mark.parametrize(
    ("content", "told"),
    [(b"format = 1\ntitle = loans\n", "line 2"), (b"", '"data" is required'), (None, "no such file")],
)
def test_a_faulty_file_is_named(tmp_path, content, told):
    if content is not None:
        (tmp_path / "study.toml").write_bytes(content)
    with pytest.raises(FairDeskError, match=rf"study\.toml: .*{told}"):
        load_study(tmp_path / "study.toml")


def test_saving_where_nothing_can_be_written(tmp_path):
    with refused("file.unwritable", None):
        save_study(parse_study(LEAST), tmp_path / "absent" / "study.toml")


def test_the_reason_for_a_column_named_file_is_no_path(tmp_path):
    study = parse_study(LEAST | {"data": {"file": str(tmp_path / "loans.csv")}, "reasons": {"file": "Thin file"}})
    save_study(study, tmp_path / "study.toml")
    assert tomllib.loads((tmp_path / "study.toml").read_text("utf-8"))["reasons"] == {"file": "Thin file"}
    assert load_study(tmp_path / "study.toml").reasons == {"file": "Thin file"}
