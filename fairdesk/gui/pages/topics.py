"""A page of several topics, each a sentence, a plot and a table about the selected policy and attribute."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from PySide6.QtWidgets import QStackedWidget, QTabBar

from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.phrases import Headline
from fairdesk.engine.display.view import View
from fairdesk.engine.i18n import say
from fairdesk.engine.results import Results
from fairdesk.gui.pages.page import Page, splitter
from fairdesk.gui.pages.selection_bar import SelectionBar
from fairdesk.gui.theme import tab_style
from fairdesk.gui.widgets.basic import Choices, by_name, escape_mnemonic, label
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.analysis import AnalysisChart
from fairdesk.plots.chart import Chart


@dataclass(frozen=True)
class Exhibit:
    """`pickers` are those of `SelectionBar.fill`, and `remark` goes beneath the table."""

    headline: Headline | str
    chart: type[Chart] | None = None
    view: View | None = None
    remark: str = ""
    by_segment: bool = False
    pickers: Mapping[str, tuple[Choices, str | None]] = field(default_factory=dict)


class TopicsPage(Page):
    """Shows the analyses whose `page` is its `name`. A subclass may add topics of its own."""

    name: ClassVar[str]
    by_policy: ClassVar[bool] = True

    def topics(self, results: Results) -> dict[str, str]:
        listed = (each for each in ANALYSES.values() if each.page == self.name and each.has_tab(results))
        return {each.name: each.title(self.translator) for each in listed}

    def exhibit(self, results: Results, topic: str) -> Exhibit:
        analysis, focus, render = ANALYSES[topic], self.state.focus, self.translator.render
        if skipped := results.skipped.get(topic):
            return Exhibit(Headline(skipped))
        focus = replace(focus, target=analysis.target(results, focus))
        headline = next(iter(analysis.findings(results, focus)), analysis.why_none(results, focus, self.translator))
        remark, choices = analysis.remark(results, focus), analysis.group_choices(results, focus)
        pickers: dict[str, tuple[Choices, str | None]] = {}
        if choices:
            pickers["group"] = by_name(choices[0]), choices[1]
        if len(targets := analysis.targets(results)) > 1:
            pickers["target"] = [(render(say(f"stage.{each}")), each) for each in targets], focus.target
        view = analysis.view(results, focus)
        return Exhibit(headline, AnalysisChart, view, render(remark) if remark else "", analysis.by_segment, pickers)

    def build(self) -> None:
        self.bar, self.tabs = SelectionBar(self.state, self.translator), QTabBar(expanding=False, drawBase=False)
        self.table, self.remark = TableWidget(self.translator), label(tone="muted")
        self.plot_views: dict[type[Chart] | str, PlotView] = {}
        self.tabs.setStyleSheet(tab_style(2))
        self.topic, self._topics = "", dict[str, str]()
        self.tabs.currentChanged.connect(lambda place: self.open_topic(list(self._topics)[place]))
        self._plots = QStackedWidget()
        # Where some topics have no picker, the tabs come first, so that they stay under the mouse.
        for widget in (self.bar, self.tabs) if self.by_policy else (self.tabs, self.bar):
            self.content.addWidget(widget)
        self.content.addWidget(splitter(type(self).__name__, [66, 34], self._plots, self.table), 1)
        self.content.addWidget(self.remark)
        # Takes the room of a topic with neither plot nor table, so that the pickers stay at the top.
        self.content.addStretch()

    def open_topic(self, topic: str) -> None:
        self.topic = topic
        self.refresh()

    def fill(self, results: Results) -> None:
        self._set_topics(self.topics(results))
        exhibit = self.exhibit(results, self.topic)
        if isinstance(exhibit.headline, str):
            self.set_headline(exhibit.headline)
        else:
            self.set_headline(exhibit.headline.message, exhibit.headline.finding)
        self.bar.fill(results, exhibit.by_segment, **exhibit.pickers)
        self.bar.boxes["policy"].setVisible(self.by_policy)
        self.bar.boxes["attribute"].setVisible(self.topic not in ANALYSES or ANALYSES[self.topic].by_attribute)
        drawn, drawing = False, dict[str, Any]({name: value for name, (_, value) in exhibit.pickers.items()})
        if exhibit.chart:
            if (key := self.topic if exhibit.chart is AnalysisChart else exhibit.chart) not in self.plot_views:
                self.plot_views[key] = PlotView(exhibit.chart(self.translator, theme()), self.exports.save_plot)
                self._plots.addWidget(self.plot_views[key])
            self._plots.setCurrentWidget(plot := self.plot_views[key])
            plot.fit(drawn := plot.chart.draw(results, replace(self.state.focus, analysis=self.topic, **drawing)))
        self._plots.setVisible(drawn)
        self.table.setVisible(bool(exhibit.view and exhibit.view.lines))
        self.table.fill(exhibit.view)
        self.table.fit_height(drawn)
        self.remark.setText(exhibit.remark)
        self.remark.setVisible(bool(exhibit.remark))

    def _set_topics(self, topics: dict[str, str]) -> None:
        self.topic = self.topic if self.topic in topics else next(iter(topics))
        self.tabs.blockSignals(True)
        if topics != self._topics:
            self._topics = topics
            while self.tabs.count():
                self.tabs.removeTab(0)
            for title in topics.values():
                self.tabs.addTab(escape_mnemonic(title))
        self.tabs.setCurrentIndex(list(topics).index(self.topic))
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(topics) > 1)
