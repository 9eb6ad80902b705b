"""The Summary page: the findings, most serious first."""

from collections.abc import Iterator
from dataclasses import replace

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message
from fairdesk.engine.report.summary import Summary, summarise
from fairdesk.gui.pages.page import Page, splitter
from fairdesk.gui.widgets.basic import RichText, finding_paragraph, heading, paragraph
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.plots.rates import RatesChart


class SummaryPage(Page):
    def build(self) -> None:
        self.plot = PlotView(RatesChart(self.translator, theme()), self.exports.save_plot)
        self.details = RichText()
        self.content.addWidget(splitter("summary", [36, 64], self.plot, self.details))

    def fill(self, results: Results) -> None:
        summary = summarise(results)
        lead, focus = summary.lead, replace(self.state.focus, policy=results.audited.name, segment=None)
        self.set_headline(lead.first, lead.judgement, lead.second)
        focus = replace(focus, attribute=lead.finding.attribute) if lead.finding else focus
        self.plot.fit(self.plot.chart.draw(results, focus))
        warnings, slider = results.warnings, self.state.output.slider
        if results is not self.state.results and slider and slider.setting:
            # During a preview, the remedies and causes are still those of the old cut-off.
            summary, warnings = replace(summary, remedies=[], causes=[]), ()
        self.details.set_html(self._paragraphs(summary, warnings))

    def _paragraphs(self, summary: Summary, warnings: tuple[Message, ...]) -> Iterator[str]:
        tr, render = self.translator.tr, self.translator.render
        yield from (paragraph(render(each.message)) for each in summary.scope)
        parts = {
            tr("Is a group treated worse?"): summary.gaps,
            tr("What would each remedy cost?"): summary.remedies,
            tr("Why?"): summary.causes,
        }
        for title, headlines in parts.items():
            if headlines:
                yield heading(title)
                for each in headlines:
                    yield finding_paragraph(self.translator, render(each.message), each.finding)
        if warnings:
            yield heading(tr("Limitations and warnings"))
            yield from (paragraph(render(each)) for each in warnings)
