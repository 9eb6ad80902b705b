"""The report's section on the data."""

from collections.abc import Iterator

from fairdesk.engine.display.document import Block
from fairdesk.engine.display.view import Entry, View
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.report import views
from fairdesk.engine.results import Results


def data(writer: Writer, results: Results) -> Iterator[Block]:
    provenance = results.provenance
    yield writer.text(say("report.data_lead", file=provenance.file))
    yield from writer.table(views.reconciliation_view(results))
    by_role: dict[str, list[Message | str]] = {}
    for each in provenance.columns:
        name = say("report.with_blanks", column=each.name, rows=each.missing) if each.missing else each.name
        by_role.setdefault(each.role, []).append(name)
    lines = [(Entry(say(f"role.{role}")), Entry(say("report.names", names=tuple(x)))) for role, x in by_role.items()]
    yield from writer.table(View(("heading.role", "report.column_names"), list(lines)), say("report.columns"))
    yield from writer.glossary(*(f"role.{each.role}" for each in provenance.columns))
