"""The result tables for Python programs."""

import pandas as pd

from fairdesk.engine.i18n import Translator
from fairdesk.engine.report.sheets import result_sheets
from fairdesk.engine.results import Results


def result_tables(results: Results) -> dict[str, pd.DataFrame]:
    """The tables that `fairdesk run` writes as CSV, by name: `groups`, `disparities`, `candidates` and the rest."""
    sheets = result_sheets(results, Translator(results.study.language))
    return {sheet.name: pd.DataFrame(sheet.lines, columns=list(sheet.columns)) for sheet in sheets}
