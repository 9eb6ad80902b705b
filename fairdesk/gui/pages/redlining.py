"""The page of redlining: the map and the other plots, each with its table, and the settings."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QTabBar

from fairdesk.engine.analyses.redlining.analysis import ANALYSIS
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import joined
from fairdesk.gui.pages.page import Page, set_tabs, splitter
from fairdesk.gui.panels.redlining import ask_for_file
from fairdesk.gui.theme import tab_style
from fairdesk.gui.widgets.basic import hbox, label, page_button
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.analysis import AnalysisChart


class RedliningPage(Page):
    def build(self) -> None:
        tr = self.translator.tr
        self._titles = [tr("Map"), tr("Market share"), tr("Every lender"), tr("By year"), tr("By band")]
        self.tabs, self._stack = QTabBar(expanding=False, drawBase=False), QStackedWidget()
        self.tabs.setStyleSheet(tab_style(2))
        set_tabs(self.tabs, self._titles, 0)
        self.tabs.currentChanged.connect(self.refresh)
        self.plots = [PlotView(AnalysisChart(self.translator, theme()), self.exports.save_plot) for _ in self._titles]
        for plot in self.plots:
            self._stack.addWidget(plot)
        self.shortest, self.table = TableWidget(self.translator), TableWidget(self.translator)
        self.no_map, self.remark = label(), label(tone="muted")
        self.shapes = page_button(tr("Add the tracts' shapes…"), partial(self._add, "shapes"), primary=True)
        self._save = page_button(tr("Save the plot as PNG…"), lambda: self.exports.save_plot(self.plot.chart))
        self.content.addWidget(hbox(self.tabs, None, self.shapes, self._save))
        self.content.addWidget(self.no_map)
        self.content.addWidget(splitter("redlining", [70, 36], self._stack, self.shortest, horizontal=True), 1)
        self.content.addWidget(self.table)
        self.content.addWidget(self.remark)

    @property
    def plot(self) -> PlotView:
        return self.plots[self.tabs.currentIndex()]

    def _add(self, key: str) -> None:
        if ask_for_file(self, self.state, self.translator, key):
            self.runs.run()

    def fill(self, results: Results) -> None:
        results, tr, render = self.state.results or results, self.translator.tr, self.translator.render
        if not results.complete:
            return self.show_placeholder(tr("The examination is made at the end of the run."))
        if not (found := ANALYSIS.of(results)) or found.reason:
            reason = (found and found.reason) or say("redlining.get_market")
            return self.show_placeholder(reason, tr("Add the market file…"), partial(self._add, "market"))
        exhibits, place = list(ANALYSIS.exhibits(results, self.state.focus, self.translator)), self.tabs.currentIndex()
        (lead, *others), shown, is_map = exhibits[0].sentences, exhibits[place], place < 2
        self.set_headline(lead.message, lead.finding)
        self._stack.setCurrentWidget(self.plot)
        drawn = self.plot.chart.draw(results, replace(self.state.focus, analysis=ANALYSIS.name, stage=shown.stage))
        self.shortest.fill(exhibits[0].view)
        self.shortest.setToolTip(render(say("redlining.shortest")))
        self.table.fill(shown.view)
        self.table.fit_height(True)
        self.no_map.setText(render(found.no_map) if found.no_map else "")
        self.remark.setText(
            self.translator.format_field(joined([*(x.message for x in others), exhibits[0].introduction]), "")
        )
        lacking, tabled = is_map and bool(found.no_map), not is_map and bool(shown.view.lines)
        visible = {self._stack: drawn, self._save: drawn, self.shortest: is_map, self.table: tabled}
        for widget, is_visible in (visible | {self.no_map: lacking, self.shapes: lacking}).items():
            widget.setVisible(is_visible)
        return None
