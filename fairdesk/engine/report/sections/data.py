"""The report's section on the data."""

from collections.abc import Iterator

from fairdesk.engine.display.document import Block
from fairdesk.engine.display.writer import Writer
from fairdesk.engine.i18n import say
from fairdesk.engine.report import views
from fairdesk.engine.results import Results


def data(writer: Writer, results: Results) -> Iterator[Block]:
    provenance = results.provenance
    yield writer.text(say("report.data_lead", file=provenance.file))
    yield from writer.table(views.reconciliation_view(results))
    yield from writer.table(views.columns_view(results), say("report.columns"))
    yield from writer.glossary(*(f"role.{each.role}" for each in provenance.columns))
