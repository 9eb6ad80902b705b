import hashlib

import pytest

from fairdesk.engine.base import FairDeskError
from fairdesk.engine.reading import raw_table as limits
from fairdesk.engine.reading.table import Layout
from tests.engine.reading.contents import BODY, CLEAN, HEADER, LOANS, contents, notes, steps

FRENCH = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": FRENCH,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",\n", ",NA\n").replace(",", " "),
    "runs of spaces": CLEAN.replace(",\n", ",NA\n").replace(",", "   ").replace("Max", '  "Max"'),
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian utf-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows": FRENCH.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "end of file mark": CLEAN + "\x1a",
    "sep line": "sep=;\n" + FRENCH,
    "titles": "Loan book, by month\nPrinted on 3 March\n\n" + CLEAN,
    "padded titles": "Loan book,,,\nAs of:,2024-01-31,Desk 4,\n,,,\n" + CLEAN,
    "codes above the names": ",X1,X2,X3\n" + CLEAN,
    "groups above the names": "Applicant,,Figures,\n" + CLEAN,
    "units under the names": HEADER + ",,years,EUR\n" + BODY,
    "units among dashes": HEADER + "-,-,-,(EUR)\n" + BODY,
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "padded with zero bytes": CLEAN.replace("Max", "Max\0\0"),
    "dashes for units": HEADER + ",,-,-\n" + BODY,
    "comments": "# From the loan system, a, b, c\n# March\n" + CLEAN,
    "totals with a count": CLEAN + "Total,4 loans,,5180.75\n",
    "labels under the names": HEADER + "Given name,Sex at birth,Age in years,Monthly income\n" + BODY,
    "rule under the names": HEADER + "----,---,---,------\n" + BODY + "\n(4 rows affected)\n",
    "names merged down": "name,sex,Figures,\n,,age,income\n" + BODY,
    "empty rows": "\n" + HEADER + "\n" + BODY.replace("Max", ",,,\n  \nMax") + "\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "spare separator on the rows": HEADER + BODY.replace("\n", ",\n"),
    "spare separator on the header": HEADER.replace("\n", ",\n") + BODY,
    "spare separator on one row": CLEAN.replace("3000", "3000,,"),
    "padding": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",F", ', "F"'),
    "totals": CLEAN + "Total,,,5180.75\n",
    "totals with no label": CLEAN + ",,165,5180.75\n",
    "subtotals": CLEAN.replace("Max", "Total F,,,1200.5\nMax") + "Total M,,,3980.25\nGrand total,,,5180.75\n",
    "remarks": CLEAN + "\nSource: the loan system\nConfidential, do not forward this: ever\n",
    "repeated header": CLEAN.replace("Max", HEADER + "Max"),
    "repeated header in capitals": CLEAN.replace("Max", HEADER.upper() + "Max"),
    "joined by Windows' copy": CLEAN.replace("Max", "\x1a" + HEADER + "Max"),
    "two titled files joined": "Loans January\n\n" + CLEAN.replace("Max", "Loans February\n\n" + HEADER + "Max"),
    "two marked files joined": "\ufeff" + CLEAN.replace("Max", "\ufeff" + HEADER + "Max"),
    "a marked file joined to a plain one": CLEAN.replace("Max", "\ufeff" + HEADER + "Max"),
    "two utf-16 files joined": CLEAN.replace("Max", "\ufeff" + HEADER + "Max").encode("utf-16"),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", SAME)
def test_a_file_as_it_was_saved_reads_like_a_clean_one(read, form):
    table = read(SAME[form])
    assert contents(table) == LOANS
    assert table.steps[0].rows - sum(step.rows for step in table.steps[1:]) == table.rows == 4


@pytest.mark.slow
@pytest.mark.parametrize("form", SAME)
def test_the_layout_that_was_found_gives_the_same_table_when_it_is_set(read, form):
    found = read(SAME[form]).layout
    given = {key: getattr(found, key) for key in ("header_row", "separator", "decimal", "encoding")}
    assert contents(read(SAME[form], **given)) == LOANS


def test_a_repeated_header_is_found_where_a_column_is_named_by_a_year(read):
    table = read("name,2024\nZoé,5\nname,2024\nMax,2024\n", header_row=1)
    assert contents(table) == {"name": ["Zoé", "Max"], "2024": [5, 2024]}
    assert steps(table) == {"file": 3, "repeated_headers": 1}


@pytest.mark.parametrize("row", ["car,home,", "home,home,home", "home,x,y"])
def test_cells_that_hold_a_column_s_name_are_no_header(read, row):
    assert read(f"car,home,boat\na,b,c\n{row}\nd,e,f\n", header_row=1).rows == 3


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["01234", "02345", "75001.0"], '"01234" lose their leading zeros'),
        (["01234", "02345", "-1"], '"01234" lose their leading zeros'),
        (["45000", "52000", "45.000", "61000"], '"45.000" is read as 45'),
        (["3", "4", "3.125"], None),
    ],
)
def test_a_reading_that_may_be_wrong_is_pointed_out(read, cells, words):
    said = notes(read("name,x\n" + "".join(f"a,{cell}\n" for cell in cells)))
    assert words in said if words else not said


def test_the_layout_and_the_fingerprint_are_recorded(read):
    content = ("Prêts\n\n" + FRENCH).encode("cp1252")
    table = read(content)
    assert table.layout == Layout("csv", header_row=3, separator=";", decimal=",", encoding="cp1252")
    assert table.sha256 == hashlib.sha256(content).hexdigest()


def test_a_file_that_mixes_utf8_and_windows_1252_is_read_as_windows_1252(read):
    table = read(CLEAN.encode() + BODY.encode("cp1252"))
    assert table.layout.encoding == "cp1252"
    assert contents(table)["name"][::4] == ["ZoÃ©", "Zoé"]


def test_each_kind_of_row_that_is_left_out_is_counted(read):
    table = read(CLEAN + ",,,\n" + CLEAN + "\nTotal,,,1\nSource: the loan system\n")
    assert steps(table) == {"file": 13, "empty_rows": 2, "repeated_headers": 1, "totals_rows": 1, "remarks": 1}


@pytest.mark.parametrize(
    "content",
    [
        "employer,income\nAxa,1\nTotal,2\nSaab,3\nTotal,4\n",
        "employer,income\nAxa,1\nSaab,2\nIkea,3\nTotal Energies,4\n",
        "employer,sex,income\nAxa,F,1\nSaab,M,2\nIkea,F,3\nTotal,M,4\n",
        "id,income,debt\nA1,1,1\nA2,2,2\nA3,3,3\nA4,,\n",
        "id,income,debt\n1,1,1\n2,2,2\n3,3,3\n4,6,\n",
        "id,ltv,value\nA1,Exempt,Exempt\nA2,2,2\nA3,3,3\nA4,4,4\n",
        "name,town,note\nAl,Lyon,x\nBo,Metz,y\nCy,Pau,z\nDi,,\n",
    ],
)
def test_applicants_are_not_taken_for_totals_remarks_or_headers(read, content):
    assert read(content).rows == 4


def test_a_file_with_no_header_keeps_its_first_row(read):
    table = read(BODY)
    assert list(contents(table).values()) == list(LOANS.values())
    assert list(table.columns) == ["column 1", "column 2", "column 3", "column 4"]
    assert "looks like data" in notes(table)
    assert contents(read(BODY, columns=list(LOANS))) == LOANS
    assert contents(read("A,B,C,D\n" + BODY, columns=list(LOANS))) == LOANS
    assert read(CLEAN, header_row=0).rows == 5


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (" âge ,âge,,âge (2)", ["âge", "âge (3)", "unnamed 3", "âge (2)"]),
        ('"loan\namount",a\u0302ge,b,c', ["loan amount", "âge", "b", "c"]),
        ("id,2021,2022,2023", ["id", "2021", "2022", "2023"]),
        ("# id,a,b,c", ["# id", "a", "b", "c"]),
        ("0,1,2,3", ["0", "1", "2", "3"]),
        ("a,b,c", ["unnamed 1", "a", "b", "c"]),
    ],
)
def test_column_names(read, header, names):
    table = read(header + "\n1,5,6,7\n2,8,9,10\n3,4,4,4\n")
    assert (list(table.columns), table.rows) == (names, 3)


def test_a_file_that_excel_may_have_cut_is_pointed_out(read):
    assert "exactly 65,536 rows" in notes(read("a,b\n" + "1,2\n" * 65_535))


def test_a_single_column(read):
    assert contents(read("rate\n1,5\n2,25\n3\n")) == {"rate": [1.5, 2.25, 3]}
    assert contents(read("town\nLe Mans\nPau\n")) == {"town": ["Le Mans", "Pau"]}


def test_quoted_cells_keep_their_separators_and_line_ends(read):
    table = read('a,note,b\n1,"x, ""y""",2\n3,"two\nlines",4\n5,5" nail,6\n')
    assert contents(table)["note"] == ['x, "y"', "two\nlines", '5" nail']


def test_spaces_before_a_quote_are_skipped_only_outside_quoted_cells(read):
    table = read('a,note\n1, "x,  ""y"""\n2,5" nail\n3,  "two\n ""lines"""\n')
    assert contents(table)["note"] == ['x,  "y"', '5" nail', 'two\n "lines"']


@pytest.mark.parametrize(
    ("content", "source", "words", "setting"),
    [
        ("", {}, "is empty", None),
        (" \n,,\n", {}, "is empty", None),
        (HEADER, {}, "no rows", None),
        (CLEAN.replace("980.25", "980,25"), {}, "Line 4 has 5 cells", None),
        (CLEAN.replace("Léa,F,45,", "Léa,45"), {}, "Line 3 has 2 cells", None),
        (CLEAN + "Eva,F,3", {}, "Line 6 has 3 cells", None),
        (CLEAN + "Eva", {}, "Line 6 has 1 cell ", None),
        ("Title\n\n" + CLEAN + BODY * 100 + "Eva,F,3,4,5\n", {}, "Line 408 has 5 cells", None),
        ("a,b\n7,2,5\n8,3,5\n9,4,5\n", {}, "Line 2 has 3 cells", None),
        (CLEAN.replace("980.25", '"980.25'), {}, "quotation mark on line 4", None),
        (CLEAN.replace("3000", '""30"'), {}, "quotation mark on line 5", None),
        (CLEAN + '"Source: the loan system', {}, "quotation mark on line 6", None),
        (CLEAN.replace("Léa", '"L\r\né\ra"') + "Eva,F,3,4,5\n", {}, "Line 8 has 5 cells", None),
        (CLEAN.replace("3000", '3000,"x,"'), {}, "Line 5 has 5 cells", None),
        (CLEAN.replace("3000", '"30'), {}, "quotation mark on line 5", None),
        (CLEAN.replace("Léa", '"Léa').replace("Max", 'Max"'), {}, "quotation mark on line 3", None),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "not a table", None),
        ("<html><table><tr><td>1</td></tr></table></html>", {}, "not a table", None),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "Line 2 is not in", "data.encoding"),
        (CLEAN.encode() + BODY.encode("cp1252"), {"encoding": "utf-8"}, "Line 6 is not in", "data.encoding"),
        (CLEAN + "name,sex,income,age\nEve,F,900,30\n", {}, 'Row 5 .* "income" under "age"', None),
        (CLEAN + "NAME,INCOME,gender,AGE\nEve,900,F,30\n", {}, 'Row 5 .* "INCOME" under "sex"', None),
        (CLEAN, {"encoding": "klingon"}, "not an encoding", "data.encoding"),
        (CLEAN, {"separator": ";;"}, "cannot be the separator", "data.separator"),
        (CLEAN, {"header_row": 40}, "Row 40", "data.header_row"),
        (BODY, {"columns": ["a", "b"]}, "2 names, but the file has 4", "data.columns"),
        (CLEAN, {"id": "nam"}, 'no column "nam"', "data.id"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, content, source, words, setting):
    with pytest.raises(FairDeskError, match=words) as refusal:
        read(content, **source)
    assert "loans.csv" in str(refusal.value)
    assert refusal.value.setting == setting


@pytest.mark.parametrize(("limit", "words"), [("MOST_ROWS", "3 rows"), ("MOST_COLUMNS", "4 col"), ("MOST_BYTES", "GB")])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(FairDeskError, match=words):
        read(CLEAN)
