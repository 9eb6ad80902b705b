"""All that a run hands over, as files by name."""

from collections.abc import Collection, Sequence

from fairdesk.engine.apply.decisions import can_be_saved, saved_policy
from fairdesk.engine.display.csv_file import csv_bytes
from fairdesk.engine.display.document import Document
from fairdesk.engine.display.figure import Figure
from fairdesk.engine.display.sheet import Sheet
from fairdesk.engine.i18n import Translator
from fairdesk.engine.monitor import (
    period_sheets,
    period_summaries,
)
from fairdesk.engine.policy.file import policy_bytes
from fairdesk.engine.project import Project
from fairdesk.engine.report.build import build_report, results_of
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.results import Results
from fairdesk.export.folder import file_name

REPORTS = ("docx", "pdf")


def csv_files(sheets: Sequence[Sheet]) -> dict[str, bytes]:
    return {f"{sheet.name}.csv": csv_bytes(sheet.columns, sheet.lines) for sheet in sheets}


def policy_files(results: Results) -> dict[str, bytes]:
    names = [name for name in results.chosen if not can_be_saved(results.candidates[name].policy)]
    return {f"policies/{file_name(name, '.fairpolicy')}": policy_bytes(saved_policy(results, name)) for name in names}


def figure_files(figures: Sequence[Figure]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for figure in figures:
        stem = f"{figure.kind}-{figure.subject}" if figure.subject else figure.kind
        files[file_name(stem, ".png", {name.casefold() for name in files})] = figure.png
    return {f"figures/{name}": png for name, png in files.items()}


def export_files(
    project: Project, translator: Translator, formats: Collection[str], figures: Sequence[Figure] | None = None
) -> dict[str, bytes]:
    """The figures are drawn here unless they are given, so only then may this run off the main thread."""
    results = results_of(project)
    files = policy_files(results)
    if {"csv", "xlsx"} & set(formats):
        sheets = project_sheets(project, translator)
        files |= csv_files(sheets) if "csv" in formats else {}
        files |= {"tables.xlsx": _workbook(sheets)} if "xlsx" in formats else {}
    if {"png", *REPORTS} & set(formats):
        figures = project_figures(project, translator) if figures is None else figures
        files |= figure_files(figures) if "png" in formats else {}
        if reports := [format for format in REPORTS if format in formats]:
            document = project_report(project, translator, figures)
            files |= {f"report.{format}": _written(document, format) for format in reports}
    return files


def report_file(
    project: Project, translator: Translator, format: str, figures: Sequence[Figure] | None = None
) -> bytes:
    """The content of one file: `format` is pdf, docx or xlsx. It may run off the main thread as `export_files` may."""
    if format == "xlsx":
        return _workbook(project_sheets(project, translator))
    figures = project_figures(project, translator) if figures is None else figures
    return _written(project_report(project, translator, figures), format)


def project_sheets(project: Project, translator: Translator) -> list[Sheet]:
    return [
        *result_sheets(results_of(project), translator),
        *(period_sheets(project, translator) if project.periods else ()),
    ]


def project_report(project: Project, translator: Translator, figures: Sequence[Figure] = ()) -> Document:
    return build_report(project, translator, figures, period_summaries(project))


def project_figures(project: Project, translator: Translator) -> list[Figure]:
    """On Qt's main thread only."""
    from fairdesk.export.figures import draw_figures, start_qt

    start_qt()
    return list(draw_figures(project, translator))


def _workbook(sheets: Sequence[Sheet]) -> bytes:
    from fairdesk.engine.display.xlsx_file import xlsx_bytes

    return xlsx_bytes(sheets)


def _written(document: Document, format: str) -> bytes:
    if format == "docx":
        from fairdesk.engine.display.docx_file import docx_bytes

        return docx_bytes(document)
    if format != "pdf":
        raise ValueError(format)
    from fairdesk.export.figures import start_qt
    from fairdesk.export.pdf import pdf_bytes

    start_qt()
    return pdf_bytes(document)
