"""Views of the data as read: its columns, its first rows, and the rows left out."""

import numpy as np

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.view import Entry, View, figure, headings
from fairdesk.engine.reading.describe import ColumnSummary
from fairdesk.engine.reading.table import Column, Table
from fairdesk.session.data_profile import DataProfile
from fairdesk.session.draft import Draft

FIRST_ROWS = 50
VALUES_SHOWN = 5


def data_profile_view(data_profile: DataProfile, draft: Draft, results: Results | None) -> View:
    """A run's roles come before the draft's, since a run screens the inputs."""
    screened = {each.name: each.role for each in results.provenance.columns} if results else {}
    lines: list[tuple[Entry, ...]] = []
    for name, summary in data_profile.summaries.items():
        role = screened.get(name) or draft.role(name) or data_profile.roles[name]
        about, unsettled = say(f"role.{role}.about"), role == "unsettled"
        role_cell = Entry(say(f"role.{role}"), note=about, finding="inconclusive" if unsettled else None)
        content = Entry(_content(summary), finding="inconclusive" if summary.codes or summary.words else None)
        type_cell = Entry(say(f"type.{summary.type}"))
        lines.append((Entry(name), role_cell, type_cell, figure("count", summary.missing), content))
    return View(headings("column role type missing content"), lines)


def first_rows_view(table: Table) -> View:
    rows = np.arange(min(FIRST_ROWS, table.rows))
    columns = [_entries(column.take(rows)) for column in table.columns.values()]
    return View(("",) * len(columns), list(zip(*columns, strict=True)))


def steps_view(table: Table) -> View:
    return View(headings("step rows"), [(Entry(each.step), figure("count", each.rows)) for each in table.steps])


def _entries(column: Column) -> list[Entry]:
    numbers = column.numbers if column.type == "number" and column.numbers is not None else np.full(len(column), np.nan)
    texts = (Entry(cell if isinstance(cell, str) else "") for cell in column.cells.tolist())
    pairs = zip(texts, numbers.tolist(), strict=True)
    return [text if np.isnan(number) else Entry(say("as.exact", value=number), number) for text, number in pairs]


def _content(summary: ColumnSummary) -> Message:
    if summary.mean is not None:
        content = say("inspect.numbers", low=summary.min, high=summary.max, mean=summary.mean)
    elif summary.earliest is not None:
        content = say("inspect.dates", earliest=summary.earliest, latest=summary.latest)
    else:
        commonest = ", ".join(value for value, _ in summary.values[:VALUES_SHOWN])
        content = say("preview.values", count=summary.distinct, values=commonest)
    odd = [*summary.words[:VALUES_SHOWN], *summary.codes]
    values = tuple(say("preview.value", value=value, rows=rows) for value, rows in odd)
    return say("preview.odd", content=content, values=values) if odd else content
