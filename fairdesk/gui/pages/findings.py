"""The pages of findings: the verdict with its grid and the selected cell's plot, and all the findings in words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from fairdesk.engine.analyses.registry import EXPORTS, findings_of
from fairdesk.engine.analyses.restitution.analysis import RestitutionAnalysis
from fairdesk.engine.audit.findings import Finding
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, say
from fairdesk.engine.exhibits.finding_words import verdict_on
from fairdesk.engine.exhibits.phrases import caveats_once, joined, policy_title
from fairdesk.engine.report.grid import Cell, Grid, column_of, findings_grid
from fairdesk.engine.report.summary import Summary, summarise
from fairdesk.engine.report.verdict import further_findings, lead_of, what_was_measured
from fairdesk.export import REVIEW
from fairdesk.gui.pages.page import Page, splitter
from fairdesk.gui.panels.decision import CONTROLS, DECISION, OUTCOME, PRICE
from fairdesk.gui.widgets.basic import RichText, heading, label, page_button, paragraph, show_text, tagged, vbox
from fairdesk.gui.widgets.findings_grid import FindingsGrid, Place
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.plots.analysis import AnalysisChart
from fairdesk.plots.gallery import map_focus
from fairdesk.plots.rates import GapsChart, RatesChart


class FindingsPage(Page):
    """The verdict and the grid. It is of the audited policy, or of the cut-off that is being tried beside it."""

    opens_a_step = True

    def build(self) -> None:
        tr = self.translator.tr
        self._picked: Place | None = None
        self.grid = FindingsGrid(self.translator)
        self.plot = PlotView(GapsChart(self.translator, theme()), self.exports.save_plot)
        self.map = PlotView(AnalysisChart(self.translator, theme()), self.exports.save_plot)
        self.further, self.caption, self.scope = label(tone="material"), label(), label(tone="muted")
        self.grid.picked.connect(self._on_cell)
        self.remedy = page_button(tr("What would a remedy cost?"), self.go_to("options"), primary=True)
        self.review = page_button(self.translator.render(say("export.review")), partial(self.exports.save_rows, REVIEW))
        title = self.translator.render(say("export.restitution"))
        self.restitution = page_button(title, partial(self.exports.save_rows, RestitutionAnalysis.name))
        self.owed = label(bold=True)
        self.period = page_button(tr("Measure a new period…"), self.exports.measure_period)
        brief = page_button(tr("Save the brief…"), partial(self.exports.export, "brief"))
        titles = {DECISION: tr("Say what was decided"), CONTROLS: tr("Give the controls"), PRICE: tr("Give the price")}
        titles[OUTCOME] = tr("Say who repaid")
        self.ways_out = {key: page_button(title, self.ask_for(".".join(key))) for key, title in titles.items()}
        above = self.caption, self.scope, *self.ways_out.values()
        steps = self.remedy, brief, self.restitution, self.review, self.period
        vbox(notes := QWidget(), *above, *steps, spacing=6).insertStretch(len(above))
        vbox(plots := QWidget(), self.plot, self.map)
        key, below = label(self.translator.render(say("grid.key")), tone="muted"), Columns((plots, 2), (notes, 1))
        vbox(self.body, self.owed, self.further, self.grid, key, below, stretch=below, spacing=8)

    def fill(self, results: Results) -> None:
        state, render, tr = self.state, self.translator.render, self.translator.tr
        tried = results.candidates[state.focus.policy].policy
        policy = tried.name if tried.method == "what_if" else results.audited.name
        findings = findings_of(results, policy)
        grid, lead = findings_grid(results, findings, policy), lead_of(results, findings)
        if tried.method == "what_if":
            self.set_headline(tr("What if: {policy}", policy=policy_title(tried)))
        else:
            self.set_headline(joined([lead.first, lead.caution]) or lead.first, lead.judgement, lead.second)
        sentences, further = further_findings(results, findings, grid)
        more = say("findings.more_in_window", n=left) if (left := further - len(sentences[:1])) else None
        texts = (self.headline.text(), self.subline.text(), " ".join(map(render, filter(None, [*sentences[:1], more]))))
        _, second, rest = caveats_once(texts, results, self.translator)
        self.subline.setText(second)
        self.further.setText(rest)
        self.further.setVisible(bool(further) and results is state.results)
        first = (lead.finding.attribute, column_of(lead.finding)) if lead.finding else None
        place = self._picked if self._picked in grid.cells else first
        self.grid.fill(grid, place)
        self.scope.setText("\n".join(map(render, (what_was_measured(results), *grid.not_measured()))))
        askable = self.ways_out if results.study.existing else (DECISION, OUTCOME)
        for key, each in self.ways_out.items():
            each.setVisible(key in askable and not state.draft.get(key))
        self._show_cell(results, grid, policy, place, lead.finding)
        self.remedy.setVisible(bool(results.study.outcome))
        self.review.setVisible(bool(EXPORTS[REVIEW].of(results) and state.output.rows))
        show_text(self.owed, " ".join(map(render, RestitutionAnalysis().notes(results))))
        self.restitution.setVisible(bool(RestitutionAnalysis.of(results).totals and state.output.rows))
        self.period.setVisible(bool(state.document.path))

    def _show_cell(self, results: Results, grid: Grid, policy: str, place: Place | None, lead: Finding | None) -> None:
        cell = next((found for at, found in grid.cells.items() if at == place), None)
        words: Message | None = cell if isinstance(cell, Message) else None
        if isinstance(cell, Cell) and cell.finding is not lead and policy == results.audited.name:
            words = joined(verdict_on(results, cell.finding))
        show_text(self.caption, self.translator.render(words) if words else "")
        focus = replace(self.state.focus, policy=policy, segment=None, brief=True)
        found = cell.finding if isinstance(cell, Cell) else None
        self.map.fit(bool(found and found.label and self.map.chart.draw(results, map_focus(results))))
        gap = replace(focus, attribute=found.attribute, metric=found.measure) if found and not found.label else None
        self.plot.fit(bool(gap and self.plot.chart.draw(results, gap)))

    def _on_cell(self, attribute: str, measure: str) -> None:
        self._picked = attribute, measure
        self.state.select(attribute=attribute)


class SummaryPage(Page):
    def build(self) -> None:
        self.plot = PlotView(RatesChart(self.translator, theme()), self.exports.save_plot)
        self.details = RichText()
        vbox(self.body, splitter("summary", [36, 64], self.plot, self.details))

    def fill(self, results: Results) -> None:
        summary = summarise(results)
        lead, focus = summary.lead, replace(self.state.focus, policy=results.audited.name, segment=None)
        self.set_headline(joined([lead.first, lead.caution]) or lead.first, lead.judgement, lead.second)
        focus = replace(focus, attribute=lead.finding.attribute) if lead.finding and not lead.finding.label else focus
        self.plot.fit(self.plot.chart.draw(results, focus))
        warnings, slider = results.warnings, self.state.output.slider
        if results is not self.state.results and slider and slider.setting:
            # During a preview, the remedies and causes are still those of the old cut-off.
            summary, warnings = replace(summary, remedies=[], causes=[]), ()
        self.details.set_html(self._paragraphs(results, summary, warnings))

    def _paragraphs(self, results: Results, summary: Summary, warnings: tuple[Message, ...]) -> Iterator[str]:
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
                texts = caveats_once((render(each.message) for each in headlines), results, self.translator)
                for text, each in zip(texts, headlines, strict=True):
                    yield tagged(text, render(say(f"finding.{x}")), x) if (x := each.finding) else paragraph(text)
        if warnings:
            yield heading(tr("Limitations and warnings"))
            yield from (paragraph(render(each)) for each in warnings)
