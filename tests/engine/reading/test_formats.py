import gzip
import io
import os
import random
import time
import zipfile
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from threading import Timer

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from fairdesk.engine.base import CancelledError, FairDeskError, Progress
from fairdesk.engine.reading import raw_table as limits
from fairdesk.engine.reading.formats import read_in_subprocess
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import Source
from tests.engine.reading.contents import CLEAN, LOANS, contents, notes, steps

FILES = Path(__file__).parent / "files"
ROWS = [list(LOANS), *zip(*LOANS.values(), strict=True)]
WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xpt": pyreadstat.write_xport,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 1, row)
    return content.getvalue()


def stored(tmp_path, kind, columns=LOANS, **options):
    path = tmp_path / f"written.{kind}"
    WRITERS[kind](pd.DataFrame(columns), path, **options)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("loans.csv.gz", gzip.compress(CLEAN.encode())),
        ("loans.zip", zipped({"a/loans.csv": CLEAN, "__MACOSX/._loans.csv": "x", "readme.txt": "x"})),
        ("loans.zip", zipped({"loans.xlsx": workbook(Loans=ROWS)})),
        ("really_text.xls", CLEAN),
        ("really_a_workbook.csv", workbook(Loans=ROWS)),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_file_is_known_by_its_content(read, name, content):
    assert contents(read(content, name)) == LOANS


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbooks(kind):
    table = load_table(Source(file=FILES / f"loans.{kind}"))
    assert (table.layout.format, contents(table)) == (kind, LOANS)


@pytest.mark.parametrize("kind", WRITERS)
def test_files_that_store_their_types(read, tmp_path, kind):
    extra = {"debt": [0, 1.234, 0, -2], "zip": ["01000", "75001", "", "02100"], "opened": [date(2024, 2, 1)] * 4}
    table = read(stored(tmp_path, kind, LOANS | extra), f"loans.{kind}")
    expected = LOANS | extra | {"zip": ["01000", "75001", None, "02100"], "opened": ["2024-02-01"] * 4}
    assert (table.layout.format, contents(table)) == (kind, expected)


def test_value_labels_replace_codes_only_where_every_code_has_one(read, tmp_path):
    labels = {"sex": {1: "man", 2: "woman"}, "age": {99: "refused"}}
    content = stored(tmp_path, "sav", {"sex": [1, 2], "age": [30, 99]}, variable_value_labels=labels)
    assert contents(read(content, "loans.sav")) == {"sex": ["man", "woman"], "age": [30, 99]}


def test_a_folder_as_spark_writes_it(tmp_path):
    for sex, rows in pd.DataFrame(LOANS).groupby("sex"):
        (tmp_path / f"sex={sex}").mkdir()
        rows.drop(columns="sex").to_parquet(tmp_path / f"sex={sex}" / "part-0.snappy.parquet", index=False)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "sex=F" / ".part-0.snappy.parquet.crc").write_text("x")
    assert contents(load_table(Source(file=tmp_path))) == LOANS


def test_the_data_is_found_on_a_later_sheet_under_titles(read):
    content = workbook(
        Cover=[["Loan book"]], Loans=[["March"], [], *ROWS, [], ["Total", None, None, 5180.75]], Empty=[]
    )
    table = read(content, "loans.xlsx")
    assert contents(table) == LOANS
    assert (table.layout.sheets, table.layout.sheet, table.layout.header_row) == (
        ("Cover", "Loans", "Empty"),
        "Loans",
        3,
    )
    assert steps(table) == {"file": 6, "empty_rows": 1, "totals_rows": 1}
    assert '"Loans"' in notes(table)


@pytest.mark.parametrize("sheet", ["small", 2])
def test_a_sheet_is_chosen_by_name_or_place(read, sheet):
    assert contents(read(workbook(Loans=ROWS, Small=[["a"], [1]]), sheet=sheet)) == {"a": [1]}


def test_a_workbook_s_cells_may_be_stored_or_typed(read):
    rows = [["id", "rate", "opened"], [7, 1.125, date(2024, 2, 1)], ["008", "2,5", "25/01/2024"], [9, "1,250", None]]
    expected = {"id": ["7", "008", "9"], "rate": [1.125, 2.5, 1.25], "opened": ["2024-02-01", "2024-01-25", None]}
    assert contents(read(workbook(Loans=rows), id="id")) == expected


@pytest.mark.parametrize(
    ("content", "source", "words"),
    [
        (workbook(Loans=ROWS)[:-200], {}, "damaged or cut short"),
        (gzip.compress(CLEAN.encode())[:-10], {}, "damaged or cut short"),
        ((FILES / "loans.xls").read_bytes()[:2000], {}, "damaged"),
        ((FILES / "locked.xlsx").read_bytes(), {}, "password"),
        (workbook(Loans=[]), {}, "empty"),
        (workbook(Loans=ROWS[:1]), {}, "no rows"),
        (workbook(Loans=ROWS), {"sheet": "Prêts"}, 'The sheets are "Loans"'),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), {}, "several files"),
        (zipped({}), {}, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, content, source, words):
    with pytest.raises(FairDeskError, match=f"^broken: .*{words}"):
        read(content, "broken", **source)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_stored_table_that_is_cut_short_is_refused(read, tmp_path, kind):
    content = stored(tmp_path, kind, {"a": range(1000), "b": range(1000)})
    with pytest.raises(FairDeskError, match="cut short"):
        read(content[: len(content) * 2 // 3 + 1], f"loans.{kind}")


@pytest.mark.slow
def test_damaged_text_gives_a_table_or_a_message_but_never_a_crash(read):
    rng = random.Random(0)
    for _ in range(80):
        content = bytearray(CLEAN.encode())
        for _ in range(rng.randint(1, 12)):
            place = rng.randrange(len(content) + 1)
            content[place : place + rng.randint(0, 9)] = rng.choices(b',;"\n\r \t\xe90-', k=rng.randint(0, 3))
        with suppress(FairDeskError):
            table = read(bytes(content))
            assert {len(column) for column in table.columns.values()} == {table.rows}


def test_an_archive_is_held_to_the_limit_on_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 2000)
    for content in (gzip.compress(CLEAN.encode() * 100), zipped({"loans.csv": CLEAN * 100})):
        with pytest.raises(FairDeskError, match="unpacks to more"):
            read(content)


@pytest.mark.parametrize(("name", "words"), [("absent.csv", "no such file"), ("", "folder")])
def test_a_path_that_is_no_data_file(tmp_path, name, words):
    with pytest.raises(FairDeskError, match=words) as refusal:
        load_table(Source(file=tmp_path / name))
    assert refusal.value.setting == "data.file"


@pytest.mark.slow
def test_another_process_gives_the_same_table_and_the_same_refusal():
    assert contents(load_table(Source(file=FILES / "loans.xls"), isolated=True)) == LOANS
    with pytest.raises(FairDeskError, match="no sheet") as refusal:
        load_table(Source(file=FILES / "loans.xls", sheet="x"), isolated=True)
    assert refusal.value.setting == "data.sheet"


def test_a_crash_in_the_other_process_is_a_message():
    with pytest.raises(FairDeskError, match="damaged"):
        read_in_subprocess(partial(os._exit, 1), Progress())


def test_the_other_process_can_be_cancelled():
    progress = Progress()
    Timer(0.2, progress.cancel).start()
    with pytest.raises(CancelledError):
        read_in_subprocess(partial(time.sleep, 60), progress)
