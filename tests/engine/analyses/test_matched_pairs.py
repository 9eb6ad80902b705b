"""The matched pairs, checked row by row against the file, and the workbook that holds them."""

from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fairdesk.cli import main
from fairdesk.engine.study import parse_study, save_study
from tests.benchmarks.lenders import programmes
from tests.engine.lender import written
from tests.engine.studies import DECIDED, line


def run(folder, frame, export, data=None, **existing):
    data = {"file": str(written(frame, folder / "loans.csv")), **(data or {})}
    attribute = [{"column": "race", "reference": "White"}]
    save_study(parse_study({"data": data, "attribute": attribute, "existing": DECIDED | existing}), folder / "s.toml")
    assert main(["run", str(folder / "s.toml"), "--out", str(folder / "out"), "--export", export]) == 0
    return folder / "out"


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    frame = programmes(draw := np.random.default_rng(0), 2000, 0.7)
    rate = 6 - frame.score.fillna(600) / 200 + frame.ltv / 50 + frame.dti / 50 + draw.normal(0, 0.2, 2000)
    frame = frame.assign(
        id="=A" + frame.id.astype(str),
        rate=rate.round(3).where(frame.approved == 1),
        why=np.where(frame.approved, None, "=debts"),
        area=draw.choice(["north", "south"], 2000),
    )
    existing = {"price": "rate", "controls": ["score", "dti", "programme"], "reasons": "why"}
    folder = run(tmp_path_factory.mktemp("pairs"), frame, "csv,review", {"id": "id", "segment": "area"}, **existing)
    return frame.set_index("id"), folder


@pytest.mark.parametrize("target", ["denial", "price"])
def test_a_comparator_is_alike_and_no_better_qualified_and_fared_better(reviewed, target):
    frame, folder = reviewed
    every = pd.read_csv(folder / "matched_pairs.csv")
    pairs = every[every.target == target]
    own, other = (frame.loc[pairs[key].str.lstrip("'")].reset_index() for key in ("id", "comparator_id"))
    assert len(pairs) == line(pd.read_csv(folder / "pair_counts.csv"), target=target)["pairs"] > 30
    assert (set(own.race), set(other.race), set(other.approved)) == ({"Black"}, {"White"}, {1})
    assert own[["area", "programme"]].equals(other[["area", "programme"]])
    assert own.score.isna().equals(other.score.isna())
    assert not (other.score > own.score).any()
    assert (other.dti >= own.dti).all()
    assert (own.approved == 0).all() if target == "denial" else (own.rate - other.rate > 0.0499).all()
    assert own.id.is_unique
    assert every.comparator_id.value_counts().max() == 3


def test_the_workbook_sets_each_pair_side_by_side_and_keeps_text_as_text(reviewed):
    frame, folder = reviewed
    book = openpyxl.load_workbook(folder / "file_review.xlsx")
    # Only the denials have a material finding.
    assert book.sheetnames == ["Denial pairs", "About"]
    headings, *rows = book["Denial pairs"].rows
    for cells in (dict(zip((each.value for each in headings), row, strict=True)) for row in rows):
        own, other = (frame.loc[cells[key].value] for key in ("Applicant", "Comparator"))
        assert (cells["dti: applicant"].value, cells["dti: comparator"].value) == (own.dti, other.dti)
        assert (cells["dti: applicant"].fill.fill_type == "solid") == (own.dti != other.dti)
        assert cells["programme: applicant"].fill.fill_type is None
        assert (cells["Stated denial reasons"].value, cells["Applicant"].data_type) == ("=debts", "s")
        assert cells["Reviewer's explanation"].value is cells["Conclusion"].value is None
    assert len(rows) == 50


def test_no_applicant_is_in_the_project(reviewed):
    with ZipFile(reviewed[1] / "project.fairdesk") as project:
        assert not any(b"=A1" in project.read(name) for name in project.namelist())


SMALL = pd.DataFrame(
    [
        ("White", 700, "withdrawn"),
        ("Black", 720, 0),
        ("White", 730, 1),
        ("White", 710, 1),
        ("White", 690, 1),
        ("Black", 500, 0),
        ("White", 600, 0),
        ("Black", 590, 1),
        ("Black", 790, 1),
    ],
    columns=["race", "score", "approved"],
)


def test_the_nearest_comparator_is_taken_and_with_no_id_rows_go_by_their_number(tmp_path):
    folder = run(tmp_path, SMALL, "csv,review", refused=[0], controls="score")
    assert pd.read_csv(folder / "matched_pairs.csv")[["id", "comparator_id"]].to_numpy().tolist() == [[2, 4]]
    counts = line(pd.read_csv(folder / "pair_counts.csv"))
    assert [counts[key] for key in ("cases", "pairs", "reverse_cases", "reverse_pairs")] == [2, 1, 1, 1]


def test_the_pairs_are_written_only_when_asked_for_and_need_controls(tmp_path, capsys):
    folder = run(tmp_path, SMALL, "csv,xlsx", refused=[0], controls="score")
    assert not {"matched_pairs.csv", "file_review.xlsx"} & {each.name for each in folder.iterdir()}
    assert pd.read_csv(run(tmp_path, SMALL, "csv,review", refused=[0]) / "matched_pairs.csv").empty
    assert "There are no matched pairs, which need" in capsys.readouterr().out
