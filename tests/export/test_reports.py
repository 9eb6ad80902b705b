"""The exported files, read back by other libraries."""

import csv
import io
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import docx
import pytest
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from fairdesk.cli import main
from fairdesk.engine.base import ENGLISH, Progress, Translator
from fairdesk.engine.exhibits.document import A4, Document, ReportTable, Text
from fairdesk.engine.exhibits.layout import keep_with_next
from fairdesk.engine.exhibits.sheet import Sheet
from fairdesk.engine.exhibits.view import Entry, View
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.monitoring.measure import measure_period
from fairdesk.engine.project.file import save_project
from fairdesk.export import xlsx_file
from fairdesk.export.bundle import format_files, project_figures, project_report
from fairdesk.export.docx_file import docx_bytes
from fairdesk.export.pdf import Typesetter, paginate, pdf_bytes
from tests.engine.lender import loans, results_for, study_of, written
from tests.engine.report.reports import HOSTILE, audit, hostile, project_of, repair

pytestmark = pytest.mark.usefixtures("qapp")
FRENCH = Translator("fr")


class Wordy(Translator):
    """Longer than any translation."""

    def tr(self, template, /, **values):
        return super().tr(template + " encore" * (len(re.sub(r"\{.*?\}", "", template)) // 16), **values)


def export_files(project, translator, formats, figures=None):
    return format_files(project, translator, set(formats), figures, Progress())


@pytest.fixture(scope="module")
def files(qapp):
    return export_files(repair(), ENGLISH, ["csv", "xlsx"])


def lines_of(files, name):
    return list(csv.DictReader(io.StringIO(files[f"{name}.csv"].decode())))


def pdf_pages(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


def docx_text(content):
    word = docx.Document(io.BytesIO(content))
    rows = (" ".join(cell.text for cell in row.cells) for table in word.tables for row in table.rows)
    return "\n".join([*(paragraph.text for paragraph in word.paragraphs), *rows])


def workbook(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


@pytest.mark.slow
def test_the_workbook_equals_the_csv_files_cell_for_cell(files):
    sheets = workbook(files["tables.xlsx"])
    assert {f"{name}.csv" for name in sheets} == {name for name in files if name.endswith(".csv")}
    kinds = set()
    for name, lines in sheets.items():
        expected = list(csv.reader(io.StringIO(files[f"{name}.csv"].decode())))
        for line, texts in zip(lines, expected, strict=True):
            for cell, text in zip(line, texts, strict=True):
                kinds.add(type(cell))
                if text in ("true", "false"):
                    assert cell is (text == "true")
                elif re.fullmatch(r"-?\d[\d.]*(e[-+]\d+)?", text):
                    assert cell == pytest.approx(float(text), rel=1e-14, abs=0)
                else:
                    assert cell == text
    assert {bool, float, str} <= kinds


@pytest.mark.slow
@pytest.mark.parametrize("translator", [ENGLISH, FRENCH], ids=["english", "french"])
@pytest.mark.parametrize("format", ["docx", "pdf"])
def test_the_reports_figures_are_those_of_the_csv_files(files, format, translator):
    content = export_files(repair(), translator, [format], [])[f"report.{format}"]
    mark, thousands, to = (",", "", "à") if translator is FRENCH else (".", ",", "to")
    text = re.sub(r"\s", "", docx_text(content) if format == "docx" else "".join(pdf_pages(content)))

    def fixed(cell, digits=1, times=100):
        return f"{round(float(cell) * times, digits) + 0.0:.{digits}f}".replace(".", mark)

    def count(cell):
        return f"{int(cell):,}".replace(",", thousands)

    def points(cell):
        return fixed(cell) + ("point" if translator is FRENCH and abs(round(float(cell), 3)) < 0.02 else "points")

    def rate(line, name):
        return f"{fixed(line[name])}%({fixed(line[f'{name}_low'])}%{to}{fixed(line[f'{name}_high'])}%)"

    expected = [
        count(line["n"]) + "".join(rate(line, name) for name in ("approval_rate", "tpr", "fpr", "good_rate"))
        for line in lines_of(files, "groups")
        if line["policy"] == "blind"
    ]
    for line in lines_of(files, "disparities"):
        if line["policy"] == "blind" and line["metric"] in ("eod", "aod", "fpr_gap", "approval_gap"):
            expected.append(f"{line['group']}{points(line['value'])}{fixed(line['low'])}{to}{fixed(line['high'])}")
        elif line["policy"] == "blind" and line["metric"] in ("impact_ratio", "smd"):
            value, low, high = (fixed(line[key], 3, 1) for key in ("value", "low", "high"))
            expected.append(f"{line['group']}{value}{low}{to}{high}")
    candidates = lines_of(files, "candidates")
    base = next(float(line["revenue"]) for line in candidates if line["policy"] == "blind")
    best = {line["policy"] for line in lines_of(files, "choices")}
    for line in (line for line in candidates if line["policy"] in best):
        gap = f"{fixed(line['gap'])}({fixed(line['gap_low'])}{to}{fixed(line['gap_high'])})"
        expected += [f"{fixed(float(line['revenue']) / base)}%(", f"{gap}{fixed(line['bad_rate'])}%"]
    for line in (line for line in candidates if not line["setting"]):
        expected.append(f"{fixed(line['bad_rate'])}%{fixed(line['gini'], 3, 1)}{fixed(line['approval_rate'])}%")
    for line in (line for line in lines_of(files, "performance") if line["policy"] == "blind"):
        value, low, high = (fixed(line[key], 3, 1) for key in ("auc", "auc_low", "auc_high"))
        expected.append(f"{value}({low}{to}{high})")
    for line in lines_of(files, "groups"):
        if line["policy"] == repair().chosen and line["attribute"] == "age":
            expected.append("".join(rate(line, name) for name in ("approval_rate", "tpr", "fpr")))
    blind, chosen = (next(x for x in candidates if x["policy"] == name) for name in ("blind", repair().chosen))
    expected += [f"{fixed(blind[name])}%{fixed(chosen[name])}%" for name in ("approval_rate", "bad_rate")]
    expected += [points(blind["gap"]) + points(chosen["gap"]), f"{fixed(float(chosen['revenue']) / base)}%"]
    steps = lines_of(export_files(repair(), translator, ["csv"]), "reconciliation")
    expected += ["".join(line["step"].split()) + count(line["rows"]) for line in steps]
    assert len(expected) > 50
    assert [each for each in expected if each not in text] == []


@pytest.mark.slow
@pytest.mark.parametrize("translator", [ENGLISH, FRENCH], ids=["english", "french"])
def test_users_text_stays_text_in_the_reports(translator):
    files = export_files(hostile(), translator, ["docx", "pdf"], figures=[])
    for text in (docx_text(files["report.docx"]), "".join(pdf_pages(files["report.pdf"]))):
        packed = re.sub(r"\s", "", text)
        for name in (*HOSTILE, "=cmd|<u>", "<35", "<h1>Q3</h1> {0}", "<i>Agreed</i> & =SUM(A1) Second line of -1.5"):
            assert re.sub(r"[\s\x07]", "", name) in packed
    assert "=SUM(A1)\nSecond line" in docx_text(files["report.docx"])


def test_users_text_stays_text_in_the_workbook():
    content = export_files(hostile(), ENGLISH, ["xlsx"])["tables.xlsx"]
    # An invisible character is no part of a group's name.
    assert {name.replace("\x07", "") for name in HOSTILE} <= {line[4] for line in workbook(content)["groups"]}
    archive = zipfile.ZipFile(io.BytesIO(content))
    sheets = [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]
    assert sheets
    assert all(b"<f>" not in sheet and b'state="frozen"' in sheet for sheet in sheets)


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(xlsx_file, "MOST_LINES", 2)
    sheets = workbook(xlsx_file.xlsx_bytes([Sheet("groups", ("n",), [(1,), (2,), (3,)])]))
    assert sheets == {"groups": [["n"], [1], [2]], "groups 2": [["n"], [3]]}


@pytest.mark.slow
@pytest.mark.parametrize("translator", [ENGLISH, FRENCH, Wordy("en")], ids=["english", "french", "wordy"])
@pytest.mark.parametrize("project", [audit, repair, hostile])
def test_the_brief_is_two_pages_that_open_the_report(project, translator):
    talkative = replace(project(), comments={"decision": "Because of the reasons given. " * 200})
    files = export_files(talkative, translator, ["pdf"])
    brief, pages = pdf_pages(files["brief.pdf"]), pdf_pages(files["report.pdf"])
    english = ("The decision that is asked for", "The whole comment is under", "Contents of the annex", "of")
    french = ("Décision demandée", "Le commentaire complet figure", "Sommaire de l’annexe", "sur")
    asked, comment, contents, of = french if translator is FRENCH else english
    assert [page.removesuffix(" 2") for page in brief] == [page.removesuffix(f" {len(pages)}") for page in pages[:2]]
    assert asked in pages[0]
    assert ("avéré au seuil" if translator is FRENCH else "material, at a") in pages[0]
    assert comment in pages[1]
    assert "Signature" in pages[1]
    assert pages[2].startswith(contents)
    assert all(f"Page {number} {of} {len(pages)}" in page for number, page in enumerate(pages, 1))


@pytest.mark.slow
def test_each_bookmark_and_each_line_of_the_contents_leads_to_its_section():
    content = export_files(repair(), ENGLISH, ["pdf"], [])["report.pdf"]
    reader, pages = PdfReader(io.BytesIO(content)), pdf_pages(content)
    marks = {x.title: reader.get_destination_page_number(x) for x in reader.outline if not isinstance(x, list)}
    for section in project_report(repair(), ENGLISH).sections:
        assert pages[marks[section]].count(section) >= 1 + (marks[section] == 2)
        assert re.search(rf"{re.escape(section)}\W*{marks[section] + 1}\b", pages[2])


@pytest.mark.parametrize(("profile", "millimetres"), [("us-ecoa", (216, 279)), ("eu", (210, 297))])
def test_the_paper_follows_the_profile(profile, millimetres):
    project = project_of(results_for(study_of("audit", profile=profile), loans(300)))
    files = export_files(project, ENGLISH, ["pdf", "docx"], figures=[])
    box, section = (
        PdfReader(io.BytesIO(files["brief.pdf"])).pages[0].mediabox,
        docx.Document(io.BytesIO(files["report.docx"])).sections[0],
    )
    assert (round(box.width * 25.4 / 72), round(box.height * 25.4 / 72)) == millimetres
    assert (round(section.page_width.mm), round(section.page_height.mm)) == millimetres


@pytest.mark.slow
def test_the_credit_cards_report_is_at_most_15_pages(tmp_path):
    assert main(["run", "--sample", "credit-cards", "--out", str(tmp_path), "--export", "pdf"]) == 0
    assert len(PdfReader(tmp_path / "brief.pdf").pages) == 2
    assert len(PdfReader(tmp_path / "report.pdf").pages) <= 15


@pytest.mark.slow
def test_a_long_table_repeats_its_heading_and_loses_no_line():
    lines = [(Text(f"line{number}.", "cell"),) for number in range(150)]
    lines.append((Text(" ".join(f"word{number}." for number in range(3000)), "cell"),))
    table = ReportTable((Text("Heading", "column"),), tuple(lines), (False,))
    pages = pdf_pages(pdf_bytes(Document("", "en", "", "{page}", (table,))))
    assert len(pages) > 4
    assert all(page.startswith("Heading") for page in pages)
    assert re.findall(r"line(\d+)\.", "".join(pages)) == list(map(str, range(150)))
    assert re.findall(r"word(\d+)\.", "".join(pages)) == list(map(str, range(3000)))


def test_no_heading_is_stranded_and_nothing_runs_off_the_page_wherever_it_falls():
    setter = Typesetter()
    heading = setter.strips(Text("Heading", "topic"))
    table = setter.strips(ReportTable((Text("Column", "column"),), ((Text("cell", "cell"),),) * 40, (False,)))
    for filler in range(30, 60):
        pages = paginate([*setter.strips(Text("line")) * filler, *heading, *table], A4.room)
        assert all(top + strip.height <= A4.room for page in pages for top, strip in page)
        assert all(page[-1][1] not in (*heading, table[0]) for page in pages)


def test_a_note_is_never_parted_from_its_table():
    setter, table = Typesetter(), ReportTable((Text("Column", "column"),), ((Text("cell", "cell"),),) * 30, (False,))
    strips = [strip for block in keep_with_next([table, Text("Note", "small")]) for strip in setter.strips(block)]
    for filler in range(5, 30):
        assert paginate([*setter.strips(Text("line")) * filler, *strips], A4.room)[-1][-2][1] is strips[-2]


def test_a_change_for_the_better_and_one_for_the_worse_are_green_and_red():
    view = View(("proposal.change",), [(Entry("up", better=True),), (Entry("down", better=False),), (Entry("same"),)])
    document = Document("", "en", "", "", tuple(Writer(ENGLISH).table(view, style="figure")))
    cells = docx.Document(io.BytesIO(docx_bytes(document))).tables[0].columns[0].cells[1:]
    assert [str(each.paragraphs[0].runs[0].font.color.rgb) for each in cells] == ["1B6B50", "A82A14", "None"]
    drawn = PdfReader(io.BytesIO(pdf_bytes(document))).pages[0].get_contents().operations
    colours = {bytes(round(255 * x) for x in operands).hex() for operands, name in drawn if name == b"scn"}
    assert {"1b6b50", "a82a14"} <= colours


def test_word_repeats_headings_and_keeps_a_minus_sign_with_its_figure():
    content = export_files(hostile(), ENGLISH, ["docx"], [])["report.docx"]
    body = zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml").decode()
    assert body.count("<w:tblHeader/>") == body.count("<w:tbl>") > 5
    assert "<w:noBreakHyphen/><w:t>1.5</w:t>" in body


@pytest.mark.slow
def test_with_the_figures_given_a_worker_thread_writes_the_same_report():
    figures = project_figures(audit(), ENGLISH)
    with ThreadPoolExecutor(1) as worker:
        files = worker.submit(export_files, audit(), ENGLISH, ["pdf", "docx"], figures).result()
    assert pdf_pages(files["report.pdf"]) == pdf_pages(export_files(audit(), ENGLISH, ["pdf"], figures)["report.pdf"])
    shown = [block for block in project_report(audit(), ENGLISH, figures).blocks if block in figures]
    assert len(docx.Document(io.BytesIO(files["report.docx"])).inline_shapes) == len(shown) > 3
    assert sum(len(page.images) for page in PdfReader(io.BytesIO(files["report.pdf"])).pages) == len(shown)


@pytest.mark.slow
def test_later_periods_join_the_tables_and_the_report(tmp_path):
    project = repair()
    project = project.with_period(measure_period(project, written(loans(900, 1), tmp_path / "q1.csv"), "2027 <Q1>"))
    files = export_files(project, ENGLISH, ["csv", "xlsx", "pdf"], figures=[])
    assert {"periods", "stability"} <= workbook(files["tables.xlsx"]).keys()
    pages, latest = pdf_pages(files["report.pdf"]), lines_of(files, "periods")[-1]
    assert "Latest period, 2027 <Q1>" in pages[0]
    assert re.search(rf"2027 <Q1> Some decisions .{{0,60}} 900 {float(latest['approval_rate']):.1%}", " ".join(pages))


@pytest.mark.slow
def test_the_tables_alone_need_no_qt(tmp_path):
    save_project(audit(), tmp_path / "audit.fairdesk")
    script = (
        "import sys; from fairdesk.engine.project.file import load_project; from fairdesk.engine.base import ENGLISH;"
        "from fairdesk.export.bundle import format_files; from fairdesk.engine.base import Progress;"
        "files = format_files(load_project(sys.argv[1]), ENGLISH, {'csv', 'xlsx'}, None, Progress());"
        "print('tables.xlsx' in files, 'PySide6' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "audit.fairdesk"], capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False"], done.stderr
