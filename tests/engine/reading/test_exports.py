"""Files as lenders' systems export them: sections, months, lakehouse tables, warehouse types and merged cells."""

import io
import json
import tarfile
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from pyarrow import parquet

from fairdesk.engine.base import FairDeskError, Progress
from fairdesk.engine.large_files import column_types
from fairdesk.engine.large_files.parquet import parquet_chunks
from fairdesk.engine.reading.loading import load_table, table_from_frame
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study import parse_study
from fairdesk.engine.study.reading import ColumnSettings, Source
from tests.engine.reading.contents import BODY, CLEAN, HEADER, LOANS, contents, notes, steps, values

TWICE = {name: cells * 2 for name, cells in LOANS.items()}


@pytest.mark.parametrize(
    "title",
    [
        "\nLoans that do not meet the credit policy\n",
        "Loans that do not meet the credit policy\n",
        ",,,\nPrêts hors politique,,,\n,,,\n",
        "Second quarter,,,\n",
        "\nNorth\n",
        "\nMarch 2024\n",
        "North\n" + HEADER,
    ],
)
def test_a_title_between_two_blocks_is_left_out_and_counted(read, title):
    table = read(CLEAN + title + BODY)
    assert (contents(table), steps(table)["section_titles"]) == (TWICE, 1)


def test_a_title_over_each_block_of_numbered_rows(read):
    table = read("id,sex,age\nNorth,,\n1,F,30\n2,M,40\n3,M,41\nSouth,,\n4,F,50\n5,F,51\n")
    assert (contents(table)["id"], steps(table)["section_titles"]) == ([1, 2, 3, 4, 5], 2)


@pytest.mark.parametrize(
    "text",
    [
        "id,sex,age\n1,F,30\n\n2,,\n3,M,40\n",
        "id,sex,age\n1,F,30\n\nA2,,\n3,M,40\n",
        "id,sex,age\n1,F,30\nNA,,\n3,M,40\n",
        "name,sex,age\nAl Roy,F,30\nMary Ann Lee,,\nBo Li,M,40\n",
        "name,sex,age\n\nAl,F,30\n\nDi,,\n\nBo,M,40\n",
    ],
)
def test_an_applicant_with_one_cell_is_no_title(read, text):
    assert read(text).rows == 3


def test_a_number_far_under_the_table_is_no_applicant(read):
    table = read(CLEAN + ",,,\n" * 50 + ",,7,\n")
    assert (contents(table), steps(table)["remarks"]) == (LOANS, 1)


@pytest.mark.parametrize("zone", ["Europe/Paris", "America/New_York"])
def test_the_first_and_last_day_stay_dates_in_any_time_zone(tmp_path, zone):
    times = pa.array([datetime.max, datetime.min, None], pa.timestamp("us", zone))
    parquet.write_table(pa.table({"closed": times}), file := tmp_path / "w.parquet")
    assert contents(load_table(Source(file=file)))["closed"] == ["9999-12-31", "0001-01-01", None]


def test_a_line_that_was_cut_short_is_no_title(read):
    with pytest.raises(FairDeskError, match="Line 6 has 1 cell"):
        read(CLEAN + "Eva\n" + BODY)


@pytest.mark.parametrize(
    "cell",
    ["Aug-11", "AUG11", "Aug 11", "Aug '11", "août-11", "August, 2011", "2011-Aug", "2011m8", "8/2011", "08-2011"],
)
def test_a_month_and_a_year(read, cell):
    table = read(f'id,issued\n1,"{cell}"\n2,Sept-68\n')
    assert contents(table)["issued"] == ["2011-08-01", "1968-09-01"]
    assert "two digits" in notes(table)


@pytest.mark.parametrize("cell", ["11-Aug", "08/11", "Plan-11", "2011Q3", "1-2011"])
def test_what_is_not_surely_a_month_stays_text(read, cell):
    assert read(f"id,issued\n1,{cell}\n").column("issued").type == "text"


def delta_table(folder, *commits):
    for name, ids in {"year=1/old 1": [1, 2], "year=1/new": [2], "year=2/unlisted": [9]}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        parquet.write_table(pa.table({"id": ids}), folder / f"{name}.parquet")
    (folder / "_delta_log").mkdir()
    for version, actions in enumerate(commits):
        if actions:
            (folder / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


OLD, NEW = {"path": "year=1/old%201.parquet"}, {"path": "year=1/new.parquet", "partitionValues": {"year": "1"}}


def test_a_delta_table_has_the_files_that_its_log_lists(tmp_path):
    delta_table(tmp_path, [{"add": OLD}], [{"add": NEW}, {"remove": OLD}])
    assert contents(load_table(Source(file=tmp_path))) == {"id": [2], "year": [1]}
    assert parquet_chunks(tmp_path).rows == 1
    with pytest.raises(FairDeskError, match="Delta"):
        load_table(Source(file=tmp_path / "year=1"))


@pytest.mark.parametrize(
    "commits",
    [
        [[], [{"add": NEW}]],
        [[{"add": NEW | {"deletionVector": {"cardinality": 1}}}]],
        [[{"add": NEW}, {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}]],
        [[{"add": {"path": "gone.parquet"}}]],
        [[{"add": NEW | {"partitionValues": {"branch": "North"}}}]],
        [["damaged"]],
    ],
)
def test_a_delta_table_that_is_more_than_its_files_is_refused(tmp_path, commits):
    delta_table(tmp_path, *commits)
    assert parquet_chunks(tmp_path) is None
    with pytest.raises(FairDeskError, match="Delta"):
        load_table(Source(file=tmp_path))


@pytest.mark.parametrize(("log", "kind"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/1.commit", "Hudi")])
@pytest.mark.parametrize("chosen", ["", "loans", "loans/data"])
def test_other_lakehouse_tables_are_refused(tmp_path, log, kind, chosen):
    for name in (log, "data/part.parquet"):
        (tmp_path / "loans" / name).parent.mkdir(parents=True)
        (tmp_path / "loans" / name).touch()
    with pytest.raises(FairDeskError, match=kind):
        load_table(Source(file=tmp_path / chosen))


IDS = [0, 7, 10**19, 10**19 + 1]
WAREHOUSE = {
    "account": [str(each) for each in IDS],
    "amount": [0.1, 1.125, 0, None],
    "closed": ["9999-12-31", "2024-03-01", "1500-01-01", None],
}


@pytest.fixture
def warehouse(tmp_path):
    kind = pa.decimal128(38, 10)
    columns = {
        "account": pa.array(map(Decimal, IDS), kind),
        "amount": pa.array([Decimal("0.1"), Decimal("1.125"), Decimal(0), None], kind),
        "closed": pa.array([datetime(9999, 12, 31), datetime(2024, 3, 1, 9), datetime(1500, 1, 1, 9), None]),
    }
    parquet.write_table(pa.table(columns), tmp_path / "w.parquet", use_deprecated_int96_timestamps=True)
    return tmp_path / "w.parquet"


@pytest.mark.parametrize("id", [None, "account"])
def test_long_decimals_and_far_timestamps_are_kept(warehouse, id):
    assert contents(load_table(Source(file=warehouse, id=id))) == WAREHOUSE
    frame = parquet.read_table(warehouse, columns=["account"]).to_pandas()
    assert contents(table_from_frame(frame, id=id))["account"] == WAREHOUSE["account"]


@pytest.mark.parametrize("listed", [1, 1000])
def test_they_are_kept_in_chunks_too(warehouse, monkeypatch, listed):
    monkeypatch.setattr("fairdesk.engine.large_files.parquet.CHUNK_ROWS", 2)
    monkeypatch.setattr(column_types, "MOST_NUMBERS_LISTED", listed)
    settings = {"attribute": [{"column": "account"}], "existing": {"score": "amount", "cutoff": 1}}
    study, chunks = parse_study({"data": {"file": str(warehouse)}, **settings}), parquet_chunks(warehouse)
    header = Table("", 0, {name: Column(name, "text") for name in WAREHOUSE})
    types = column_types.read_column_types(chunks, study, header, list(WAREHOUSE), Progress())
    first, second = (contents(types.typed(chunk, WAREHOUSE)) for chunk in chunks.read(WAREHOUSE))
    assert {name: first[name] + second[name] for name in first} == WAREHOUSE
    assert list(types.unlisted) == ["amount"] * (listed == 1)


DAYS = (date(2024, 3, 1) - date(1960, 1, 1)).days
SPSS = (date(2024, 3, 1) - date(1582, 10, 14)).days * 86400
WRITERS = {"xpt": pyreadstat.write_xport, "sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}


@pytest.mark.parametrize(
    ("kind", "shown_as", "stored", "expected"),
    [
        *[("xpt", name, DAYS, "2024-03-01") for name in ("MONYY7.", "EURDFDD10.", "NLDATE20.", "YYMMN6.", "YYQ6.")],
        *[("xpt", name, DAYS * 86400 + 60, "2024-03-01") for name in ("NLDATM30.", "DTDATE9.", "DATETIME20.")],
        *[("xpt", name, DAYS, "2024-03-01") for name in ("DATE9.", "MMDDYY10.", "E8601DA10.", "WEEKDATE29.")],
        ("xpt", "TIME8.", 3660, "01:01:00"),
        ("sav", "TIME8", 3660, "01:01:00"),
        ("dta", "%tcHH:MM", 3660_000, "01:01:00"),
        *[("sav", name, SPSS, "2024-03-01") for name in ("DATE11", "ADATE10", "EDATE10", "DATETIME20", "YMDHMS19")],
        *[("dta", name, DAYS, "2024-03-01") for name in ("%td", "%d")],
        ("dta", "%tc", DAYS * 86400_000 + 5, "2024-03-01"),
        ("xpt", "DOLLAR12.2", DAYS, DAYS),
        ("dta", "%tdDD/NN/CCYY", DAYS, "2024-03-01"),
        ("dta", "%tcCCYY.NN.DD_HH:MM", DAYS * 86400_000 + 5, "2024-03-01"),
        ("dta", "%tm", 64 * 12 + 2, "2024-03-01"),
        ("dta", "%tm", -1, "1959-12-01"),
        ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
        ("dta", "%th", 64 * 2 + 1, "2024-07-01"),
        ("dta", "%tw", 64 * 52 + 2, "2024-01-15"),
        ("dta", "%ty", 2024, 2024),
        ("sav", "MOYR8", SPSS, "2024-03-01"),
        ("sav", "QYR8", SPSS, "2024-03-01"),
        ("sav", "MONTH3", 3, 3),
    ],
)
def test_a_statistical_file_s_format_tells_its_dates(tmp_path, kind, shown_as, stored, expected):
    path = tmp_path / f"loans.{kind}"
    frame = pd.DataFrame({"opened": [float(stored), None], "income": [1.0, 2.0]})
    WRITERS[kind](frame, path, variable_format={"opened": shown_as})
    assert values(load_table(Source(file=path)).column("opened")) == [expected, None]
    # As a policy reads it that took it for a number.
    as_number = load_table(Source(file=path), {"opened": ColumnSettings(type="number")})
    assert values(as_number.column("opened")) == [stored, None]


def sheet_with(change):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet("Loans")
        for place, row in enumerate([["branch", "sex", "age"], *([None, "FM"[n % 2], 30 + n] for n in range(5))]):
            sheet.write_row(place, 0, row)
        change(sheet, book)
    return content.getvalue()


def test_a_merged_cell_is_on_each_of_its_rows(read):
    def merge(sheet, _):
        sheet.merge_range("A2:A3", "North")
        sheet.merge_range("A5:A6", "South")
        sheet.merge_range("A8:C9", "Source: the loan system")

    table = read(sheet_with(merge))
    assert contents(table)["branch"] == ["North", "North", None, "South", "South"]
    assert 'cover, in "branch"' in notes(table)


def test_merged_cells_in_opendocument(read):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    rows = [cell("sex") + cell("branch"), cell("F") + cell("North", 'table:number-rows-spanned="2"')]
    rows += [cell("M") + "<table:covered-table-cell/>", cell("M")]
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="Loans">{body}</table:table>'
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    assert contents(read(content.getvalue()))["branch"] == ["North", "North", None]


@pytest.mark.parametrize("cell", ["Z300000", "XFD6"])
@pytest.mark.parametrize("source", [{}, {"sheet": "Loans"}])
def test_a_cell_far_from_the_table_is_named(read, cell, source):
    with pytest.raises(FairDeskError, match=f'"Loans" is mostly empty, but reaches as far as {cell}'):
        read(sheet_with(lambda sheet, _: sheet.write(cell, "x")), **source)


@pytest.mark.parametrize("stray", ["x", 7])
def test_a_nearer_stray_cell_is_left_out(read, stray):
    table = read(sheet_with(lambda sheet, _: sheet.write("K900", stray)))
    assert (table.rows, list(table.columns), steps(table)["remarks"]) == (5, ["branch", "sex", "age"], 1)


def test_a_far_cell_that_is_only_formatted_does_no_harm(read):
    content = sheet_with(lambda sheet, book: sheet.write_blank("Z300000", None, book.add_format({"bold": True})))
    assert read(content).rows == 5


def tarred(mode="w:gz", **members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(f"./export/{name.replace('_', '.')}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def test_a_file_alone_in_a_tar(read):
    assert contents(read(tarred(loans_csv=CLEAN, readme_txt="x"))) == LOANS
    with pytest.raises(FairDeskError, match="several files"):
        read(tarred(a_csv=CLEAN, b_csv=CLEAN))
    with pytest.raises(FairDeskError, match="cut short"):
        read(tarred("w", loans_csv=CLEAN * 20)[:1500])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "utf-32-le"])
def test_wide_encodings(read, encoding):
    table = read(CLEAN.encode(encoding))
    assert (contents(table), table.notes) == (LOANS, ())


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (CLEAN.encode() + BODY.encode("cp1252"), "LÃ©a"),
        ("âge,nom\n1,x\n".encode() + "2,é\n".encode("cp1252"), "Ã¢ge"),
        ("name,income\nAl,12€\nBo,13€\n".encode("utf-16-le"), "12¬"),
    ],
)
def test_garbled_letters_are_pointed_out(read, content, shown):
    assert f'garbled letters, as in "{shown}"' in notes(read(content))


def test_true_accents_are_not(read):
    assert not read("nom,ville\n«\xa0marié\xa0»,SÃO PAULO\nÂGÉ\xa0!,Åre\n").notes
