"""All that a run hands over, as files by name."""

from collections.abc import Collection, Sequence

from fairdesk.engine.policy.saved import policy_bytes
from fairdesk.engine.report.csv_file import csv_bytes
from fairdesk.engine.report.figure import Figure
from fairdesk.engine.report.handover import can_be_saved, saved_policy
from fairdesk.engine.report.sheets import Sheet, result_sheets
from fairdesk.engine.results import Results
from fairdesk.engine.text import Voice
from fairdesk.export.folder import file_name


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
    results: Results, voice: Voice, formats: Collection[str], figures: Sequence[Figure] | None = None
) -> dict[str, bytes]:
    """The figures are drawn here unless they are given, so only then may this run off the main thread."""
    files = policy_files(results)
    if "csv" in formats:
        files |= csv_files(result_sheets(results, voice))
    if "png" in formats:
        if figures is None:
            from fairdesk.export.figures import draw_figures, start_qt

            start_qt()
            figures = list(draw_figures(results, voice))
        files |= figure_files(figures)
    return files
