"""All that the run found, the gravest first."""

from collections.abc import Iterator
from dataclasses import replace

from fairdesk.engine.i18n import Message, Translator
from fairdesk.engine.report.summary import Summary, summarise
from fairdesk.engine.results import Results
from fairdesk.gui.frame import Frame, theme
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.prose import Prose, heading, sentence, tagged
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.rates import RatesChart


class SummaryPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator, translator.tr("Summary"))

    def build(self) -> None:
        self.frame, self.prose = Frame(RatesChart(self.translator, theme())), Prose()
        self.column.addWidget(split("summary", [36, 64], self.frame, self.prose))

    def fill(self, results: Results) -> None:
        summary = summarise(results)
        lead = summary.lead or summary.scope[0]
        self.open_with(self.translator.render(lead.message), lead.finding)
        attribute = lead.message.values.get("attribute")
        focus = replace(self.workspace.focus, policy=results.audited.name, segment=None)
        focus = replace(focus, attribute=str(attribute)) if attribute in results.attributes else focus
        self.frame.fit(self.frame.chart.draw(results, focus))
        if results is self.workspace.results or not (self.workspace.slider and self.workspace.slider.setting):
            self.prose.write(self._account(summary, results.warnings))
        else:
            # While the cut-off is being moved, the rest would be about the cut-off that it has left.
            self.prose.write(self._account(replace(summary, remedies=[], causes=[]), ()))

    def _account(self, summary: Summary, warnings: tuple[Message, ...]) -> Iterator[str]:
        tr, render = self.translator.tr, self.translator.render
        yield from (sentence(render(each.message)) for each in summary.scope)
        parts = {
            tr("Is a group treated worse?"): summary.gaps,
            tr("What would each remedy cost?"): summary.remedies,
            tr("Why?"): summary.causes,
        }
        for title, headlines in parts.items():
            if headlines:
                yield heading(title)
                yield from (tagged(self.translator, render(each.message), each.finding) for each in headlines)
        if warnings:
            yield heading(tr("Limitations and warnings"))
            yield from (sentence(render(each)) for each in warnings)
