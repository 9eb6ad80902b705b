"""Whole runs, from a data frame to the result tables."""

import numpy as np
import pandas as pd

from fairdesk.engine.base import ENGLISH
from fairdesk.engine.report.sheets import result_tables
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.study import parse_study
from tests.engine.lender import results_for

DECIDED = {"decision": "approved", "approved": [1]}
REPAID = {"column": "repaid", "good": 1}


def run_on(frame, data=None, **settings):
    """Unless told otherwise, an audit of the column `approved` by the column `group`, against "a"."""
    usual = {"attribute": [{"column": "group", "reference": "a"}], "existing": DECIDED}
    return results_for(parse_study({"data": {"file": "loans.csv", **(data or {})}} | usual | settings), frame)


def tables_on(frame, data=None, **settings):
    return result_tables(run_on(frame, data, **settings))


def copies(columns, *lines):
    """Each line holds a cell for each of the columns, and then how many rows are like it."""
    frame = pd.DataFrame([line[:-1] for line in lines], columns=columns.split())
    return frame.loc[np.repeat(frame.index, [line[-1] for line in lines])].reset_index(drop=True)


def lines(table, **cells):
    """The lines that hold those cells: by default, those for all segments together."""
    wanted = ({"segment": None} if "segment" in table else {}) | cells
    for column, cell in wanted.items():
        table = table[table[column].isna() if cell is None else table[column] == cell]
    return table


def line(table, **cells):
    (found,) = lines(table, **cells).to_dict("records")
    return {column: None if pd.isna(cell) else cell for column, cell in found.items()}


def summary_of(results):
    summary = summarise(results)
    return [
        ENGLISH.render(each.message) for each in (*summary.scope, *summary.gaps, *summary.remedies, *summary.causes)
    ]


def warned(results):
    return {each.key: each.values for each in results.warnings}


def check_absent_figures_have_reasons(tables):
    for name, table in tables.items():
        assert not np.isinf(table.select_dtypes("number")).any(axis=None), name
    absent = tables["disparities"][tables["disparities"].value.isna()]
    assert absent.note.notna().all()
    assert absent[["low", "high", "p_value", "p_holm"]].isna().all(axis=None)
    assert (absent.finding[absent.threshold.notna()] == "not_measurable").all()
    groups = tables["groups"]
    assert groups.note[groups[["approval_rate", "tpr", "fpr", "theil"]].isna().any(axis=1)].notna().all()
