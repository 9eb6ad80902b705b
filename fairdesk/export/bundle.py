"""The exported files of a project, by name."""

import gc
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import call
from typing import Any

from fairdesk.engine.base import Progress, Translator, say
from fairdesk.engine.deployment.decisions import saved_policy, why_not_saveable, with_own_model
from fairdesk.engine.exhibits.document import Document, Figure
from fairdesk.engine.exhibits.sheet import Sheet
from fairdesk.engine.monitoring.period_summary import period_sheets, period_summaries
from fairdesk.engine.policies.file import policy_bytes
from fairdesk.engine.project.project import Project
from fairdesk.engine.report.build import build_brief, build_report, results_of
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.report.tiny_groups import project_for_documents
from fairdesk.export.csv_file import csv_bytes, table_bytes
from fairdesk.export.folder import file_name

SINGLE_FILES = {"brief": "brief.pdf", "pdf": "report.pdf", "docx": "report.docx", "xlsx": "tables.xlsx"}
DRAWN = {"png", "docx", "pdf", "brief"}


def named_files(formats: Collection[str]) -> list[str]:
    """The documents and the workbook that an export of those formats writes, whatever the results."""
    wanted = {*formats, *(["brief"] if "pdf" in formats else [])}
    return [name for format, name in SINGLE_FILES.items() if format in wanted]


def policy_files(project: Project) -> dict[str, bytes]:
    """Each method's choices, the officer's, and the lender's own model at its cut-off."""
    results = results_of(project)
    wanted, lender = [*results.chosen, *results.what_ifs, project.chosen or ""], results.study.existing
    if lender and lender.model:
        results, wanted = with_own_model(results), [*wanted, results.audited.name]
    names = [x for x in wanted if x in results.candidates and not why_not_saveable(results.candidates[x].policy)]
    return {f"policies/{file_name(name, '.fairpolicy')}": policy_bytes(saved_policy(results, name)) for name in names}


def row_files(tables: dict[str, list[Sheet]]) -> dict[str, bytes]:
    """An analysis's tables of single applicants, as files."""
    from fairdesk.export.xlsx_file import review_bytes

    return {name: review_bytes(own) if name.endswith(".xlsx") else table_bytes(own[0]) for name, own in tables.items()}


def figure_files(figures: Sequence[Figure]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for figure in figures:
        stem = f"{figure.kind}-{figure.subject}" if figure.subject else figure.kind
        files[file_name(stem, ".png", {name.casefold() for name in files})] = figure.png
    return {f"figures/{name}": png for name, png in files.items()}


def project_brief(project: Project, translator: Translator, figures: Sequence[Figure] = ()) -> Document:
    project = project_for_documents(project)
    return build_brief(project, translator, figures, period_summaries(project))


def project_report(project: Project, translator: Translator, figures: Sequence[Figure] = ()) -> Document:
    project = project_for_documents(project)
    return build_report(project, translator, figures, period_summaries(project))


def project_figures(
    project: Project,
    translator: Translator,
    progress: Progress | None = None,
    brief: bool = False,
    on_main_thread: Callable[[Callable[[], Any]], Any] = call,
) -> list[Figure]:
    """All of a project's figures, or the `brief`'s. Each is compressed while the next is drawn."""
    from fairdesk.export.figures import drawings, start_qt

    start_qt()
    progress, plots, figures = progress or Progress(), drawings(project, translator, brief), []
    progress.begin(say("task.drawing"), len(plots))
    # Garbage is collected on any thread, and a chart that is freed off the main one crashes the process.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with ThreadPoolExecutor(1) as pool:
            for draw in plots:
                figures += [pool.submit(picture)] if (picture := on_main_thread(draw)) else []
                progress.advance()
    finally:
        if collecting:
            gc.enable()
    return [each.result() for each in figures]


def format_files(
    project: Project, translator: Translator, formats: set[str], figures: Sequence[Figure] | None, progress: Progress
) -> dict[str, bytes]:
    """The files of those formats. Off the main thread, `figures` must be given. The tables alone import no Qt."""
    files: dict[str, bytes] = {}
    if formats & DRAWN and figures is None:
        figures = project_figures(project, translator, progress)
    progress.begin(say("task.exporting"), len(formats & SINGLE_FILES.keys()))
    if formats & {"csv", "xlsx"}:
        sheets = result_sheets(results_of(project), translator)
        sheets += period_sheets(project, translator) if project.periods else []
    if formats & {"docx", "pdf"}:
        document = project_report(project, translator, figures or ())
    if "csv" in formats:
        files |= {f"{sheet.name}.csv": csv_bytes(sheet.columns, sheet.lines) for sheet in sheets}
    if "xlsx" in formats:
        from fairdesk.export.xlsx_file import xlsx_bytes

        files["tables.xlsx"] = xlsx_bytes(sheets)
        progress.advance()
    if "png" in formats:
        files |= figure_files(figures or ())
    if "docx" in formats:
        from fairdesk.export.docx_file import docx_bytes

        files["report.docx"] = docx_bytes(document)
        progress.advance()
    if formats & {"pdf", "brief"}:
        from fairdesk.export.pdf import pdf_bytes

        files["brief.pdf"] = pdf_bytes(project_brief(project, translator, figures or ()))
        files |= {"report.pdf": pdf_bytes(document)} if "pdf" in formats else {}
        progress.advance()
    return files
