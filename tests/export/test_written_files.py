"""What reaches the user's disk: names that are no paths, cells that are no formulas, and all of an export or none."""

import csv
import io

import pytest

from fairdesk.engine.base import ENGLISH, FairDeskError, Progress, files
from fairdesk.engine.exhibits.document import Figure
from fairdesk.export.bundle import figure_files, format_files
from fairdesk.export.folder import write_folder
from tests.engine.report.reports import hostile


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_csv_cell_is_a_formula_and_ordinary_names_stay_as_they_are():
    tables = format_files(hostile(), ENGLISH, {"csv"}, None, Progress())
    cells = {cell for table in tables.values() for line in csv.reader(io.StringIO(table.decode())) for cell in line}
    assert {"'=1+1", "'=cmd|<u>", "<b>bold</b>", "../x", "<35", "-5 to 0"} <= cells
    assert [cell for cell in cells if cell.startswith(("=", "+", "@"))] == []


def test_a_name_is_no_path_and_no_figure_is_lost_to_another(tmp_path):
    names = ("../x", "..\\x", "/x", "<b>", "<B>", "=1+1", "<35", "-5 to 0", "long" * 150)
    write_folder(tmp_path / "out", figure_files([Figure("rates", name, "", name.encode(), 1, 1) for name in names]))
    pictures = list(tmp_path.rglob("*.png"))
    assert {path.parent for path in pictures} == {tmp_path / "out" / "figures"}
    assert sorted(path.read_text() for path in pictures) == sorted(names)
    assert len({path.name.casefold() for path in pictures}) == len(names)


def test_an_export_that_fails_part_way_leaves_the_earlier_one_whole(tmp_path):
    write_folder(tmp_path, {"groups.csv": b"old", "figures/a.png": b"old", "figures/b.png": b"old"})
    (tmp_path / "report.pdf").mkdir()
    before = contents(tmp_path)
    with pytest.raises(FairDeskError, match=r"report\.pdf cannot be written"):
        write_folder(tmp_path, {"groups.csv": b"new", "figures/a.png": b"new", "new.csv": b"new", "report.pdf": b"new"})
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    files.write_file(tmp_path / "report.pdf", b"old")
    monkeypatch.setattr(files, "fsync", full)
    with pytest.raises(FairDeskError, match=r"report\.pdf cannot be written \(No space left"):
        files.write_file(tmp_path / "report.pdf", b"new")
    assert contents(tmp_path) == {"report.pdf": b"old"}
