"""A table as it was read, as views: its columns, its first rows, and the rows that were left out."""

import numpy as np

from fairdesk.engine.data.describe import ColumnSummary
from fairdesk.engine.data.table import Column, Table
from fairdesk.engine.display.view import Entry, View, figure, headings
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.results import Results
from fairdesk.engine.session.data_profile import DataProfile
from fairdesk.engine.session.draft import Draft

FIRST_ROWS = 50
VALUES_SHOWN = 5


def data_profile_view(data_profile: DataProfile, draft: Draft, results: Results | None) -> View:
    """A run knows more of the roles than the settings do, since it screens the inputs."""
    screened = {each.name: each.role for each in results.provenance.columns} if results else {}
    lines = [
        (
            Entry(name),
            Entry(
                say(f"role.{role}"),
                note=say(f"role.{role}.about"),
                finding="inconclusive" if role == "unsettled" else None,
            ),
            Entry(say(f"type.{summary.type}")),
            figure("count", summary.missing),
            Entry(_content(summary), finding="inconclusive" if summary.codes or summary.words else None),
        )
        for name, summary in data_profile.summaries.items()
        for role in [screened.get(name) or draft.role(name) or data_profile.roles[name]]
    ]
    return View(headings("column role type missing content"), list(lines))


def first_rows_view(table: Table) -> View:
    rows = np.arange(min(FIRST_ROWS, table.rows))
    columns = [_entries(column.take(rows)) for column in table.columns.values()]
    return View(("",) * len(columns), list(zip(*columns, strict=True)))


def steps_view(table: Table) -> View:
    return View(
        ("heading.step", "heading.rows"), [(Entry(each.step), figure("count", each.rows)) for each in table.steps]
    )


def _entries(column: Column) -> list[Entry]:
    numbers = column.numbers if column.type == "number" and column.numbers is not None else np.full(len(column), np.nan)
    return [
        Entry(cell if isinstance(cell, str) else "")
        if np.isnan(number)
        else Entry(say("as.exact", value=number), number)
        for cell, number in zip(column.cells.tolist(), numbers.tolist(), strict=True)
    ]


def _content(summary: ColumnSummary) -> Message:
    if summary.mean is not None:
        content = say("inspect.numbers", low=summary.min, high=summary.max, mean=summary.mean)
    elif summary.earliest is not None:
        content = say("inspect.dates", earliest=summary.earliest, latest=summary.latest)
    else:
        content = say(
            "preview.values",
            count=summary.distinct,
            values=", ".join(value for value, _ in summary.values[:VALUES_SHOWN]),
        )
    if odd := [*summary.words[:VALUES_SHOWN], *summary.codes]:
        return say(
            "preview.odd",
            content=content,
            values=tuple(say("preview.value", value=value, rows=rows) for value, rows in odd),
        )
    return content
