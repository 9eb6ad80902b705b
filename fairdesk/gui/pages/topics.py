"""The pages of topics, each a sentence, a plot and a table: their base, the groups, the examination and the causes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from fairdesk.engine.analyses.analysis import exhibit_in_focus
from fairdesk.engine.analyses.drivers.decomposition import Drivers
from fairdesk.engine.analyses.registry import ANALYSES, EXPORTS
from fairdesk.engine.audit.findings import Finding, in_order
from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.finding_words import in_full
from fairdesk.engine.exhibits.gap_units import stage_title
from fairdesk.engine.exhibits.phrases import Headline, joined, lacking_score, threshold_basis
from fairdesk.engine.exhibits.view import View
from fairdesk.engine.report.gaps import along_headline, findings_on, gap_notes
from fairdesk.engine.report.verdict import is_on_approvals
from fairdesk.engine.report.views import disparities_view, groups_view, segments_view
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import PRICE
from fairdesk.gui import dialogs
from fairdesk.gui.pages.page import Page, set_tabs, splitter
from fairdesk.gui.pages.selection_bar import SelectionBar
from fairdesk.gui.theme import tab_style
from fairdesk.gui.widgets.basic import Choices, button, by_name, escape_mnemonic, hbox, label, show_text, vbox
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.analysis import AnalysisChart
from fairdesk.plots.chart import Chart
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart, drawn_metric, measured_metrics
from fairdesk.session.after_run import can_be_traced, with_drivers


@dataclass(frozen=True)
class Topic:
    """What a page shows of one topic. `pickers` are those of `SelectionBar.fill`; `remark` goes beneath the table."""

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
        listed = (each for each in ANALYSES.values() if each.page == self.name and each.applies(results))
        return {each.name: self.translator.render(each.title) for each in listed}

    def exhibit(self, results: Results, topic: str) -> Topic:
        analysis, focus, render = ANALYSES[topic], self.state.focus, self.translator.render
        if skipped := results.skipped.get(topic):
            return Topic(Headline(skipped))
        exhibits = list(analysis.exhibits(results, focus, self.translator))
        if not (shown := exhibit_in_focus(exhibits, focus)):
            return Topic(Headline(say("after_controls.no_gap")), by_segment=analysis.by_segment)
        pickers: dict[str, tuple[Choices, str | None]] = {}
        if shown.groups:
            pickers["group"] = by_name(shown.groups), shown.group
        if staged := [each.stage for each in exhibits if each.stage and exhibits[1:]]:
            pickers["stage"] = [(render(stage_title(each)), each) for each in staged], shown.stage
        headline = next(iter(shown.sentences), render(shown.otherwise) if shown.otherwise else "")
        remark = render(shown.remark) if shown.remark else ""
        return Topic(headline, AnalysisChart, shown.view, remark, analysis.by_segment, pickers)

    def build(self) -> None:
        self.bar, self.tabs = SelectionBar(self.state, self.translator), QTabBar(expanding=False, drawBase=False)
        self.table, self.remark = TableWidget(self.translator), label(tone="muted")
        self.row_exports: dict[str, QWidget] = {}
        self.plot_views: dict[type[Chart] | str, PlotView] = {}
        self.tabs.setStyleSheet(tab_style(2))
        self.topic, self._topics = "", dict[str, str]()
        self.tabs.currentChanged.connect(lambda place: self.open_topic(list(self._topics)[place]))
        self._plots = QStackedWidget()
        # Where some topics have no picker, the tabs come first, so that they stay under the mouse.
        top = (self.bar, self.tabs) if self.by_policy else (self.tabs, self.bar)
        split = splitter(type(self).__name__, [66, 34], self._plots, self.table)
        column = vbox(self.body, *top, split, self.remark, stretch=split)
        # Takes the room of a topic with neither plot nor table, so that the pickers stay at the top.
        column.addStretch()
        for format in (format for format, analysis in EXPORTS.items() if analysis.page == self.name):
            title = self.translator.render(say(f"export.{format}"))
            self.row_exports[format] = button(title, partial(self.exports.save_rows, format))
        column.addWidget(hbox(*self.row_exports.values(), None))

    def topic_focus(self) -> Focus:
        return replace(self.state.focus, analysis=self.topic)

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
            plot.fit(drawn := plot.chart.draw(results, replace(self.topic_focus(), **drawing)))
        self._plots.setVisible(drawn)
        self.table.setVisible(bool(exhibit.view and exhibit.view.lines))
        self.table.fill(exhibit.view)
        self.table.fit_height(drawn)
        show_text(self.remark, exhibit.remark)
        for format, own in self.row_exports.items():
            own.setVisible(bool(EXPORTS[format].of(results)))

    def _set_topics(self, topics: dict[str, str]) -> None:
        self.topic = self.topic if self.topic in topics else next(iter(topics))
        self._topics = topics
        set_tabs(self.tabs, list(map(escape_mnemonic, topics.values())), list(topics).index(self.topic))
        self.tabs.setVisible(len(topics) > 1)


class ExaminationPage(TopicsPage):
    """The examination. It is always of the lender's own policy, at the cut-off of the last run."""

    name, by_policy = "examination", False

    def fill(self, results: Results) -> None:
        results, tr = self.state.results or results, self.translator.tr
        if not results.study.existing:
            reason = tr("The examination is of your own decisions and prices.")
            self.show_placeholder(reason, tr("Say what was decided"), self.ask_for("existing.decision"))
        elif self.topics(results):
            super().fill(results)
        elif self.state.running:
            self.show_placeholder(tr("The examination is made at the end of the run."))
        else:
            self.show_placeholder(tr("These results hold no examination."), tr("Run"), self.runs.run)


class RedliningPage(TopicsPage):
    """The redlining analysis, with a topic for each of its exhibits. The maps have the page to themselves."""

    name, by_policy = "redlining", False

    def topics(self, results: Results) -> dict[str, str]:
        tr = self.translator.tr
        titles = tr("Map"), tr("Market share"), tr("Tracts"), tr("Every lender"), tr("By year"), tr("By band")
        return dict(zip(("map", "share", "tracts", "lenders", "years", "bands"), titles, strict=True))

    def topic_focus(self) -> Focus:
        return replace(self.state.focus, analysis=self.name, stage=self.topic)

    def exhibit(self, results: Results, topic: str) -> Topic:
        shown = {each.stage: each for each in ANALYSES[self.name].exhibits(results, self.state.focus, self.translator)}
        (lead, *others), no_map = shown["map"].sentences, ANALYSES[self.name].of(results).no_map
        remark = joined([*(each.message for each in others), shown["map"].introduction, no_map])
        chart, own = (None, shown["map"]) if topic == "tracts" else (AnalysisChart, shown[topic])
        view = None if topic in ("map", "share") and own.plot else own.view
        return Topic(lead, chart, view, self.translator.format_field(remark, ""))

    def fill(self, results: Results) -> None:
        found, tr = ANALYSES[self.name].of(results := self.state.results or results), self.translator.tr
        if not found or found.reason:
            reason = say("redlining.noted", notes=found.reason if found else say("redlining.get_market"))
            waiting = tr("The examination is made at the end of the run.") if not results.complete else ""
            return self.show_placeholder(waiting or reason, tr("Add the market file…"), partial(self._add, "market"))
        super().fill(results)
        self.bar.hide()
        return self.offer(tr("Add the tracts' shapes…"), partial(self._add, "shapes") if found.no_map else None)

    def _add(self, key: str) -> None:
        if path := dialogs.ask_for_market(self, self.translator):
            self.state.set(("redlining", key), str(path))
            self.runs.run()


class CausesPage(TopicsPage):
    name = "causes"

    def build(self) -> None:
        super().build()
        self._results: Results | None = None
        self._traced: dict[str, Drivers | None] = {}

    def fill(self, results: Results) -> None:
        tr = self.translator.tr
        if results.complete:
            super().fill(self._with_selected(results))
            if self.topic == "validation" and results.proposal and not self.table.view.lines:
                self.offer(tr("Show the proposal"), partial(self.state.select, policy=results.default_policy))
        elif self.state.running:
            self.show_placeholder(tr("The causes are looked for at the end of the run."))
        else:
            self.show_placeholder(tr("The run was stopped before the causes were found."), tr("Run"), self.runs.run)

    def _with_selected(self, results: Results) -> Results:
        """The results with the selected policy's drivers. A run traces the base's, and a remedy's wait until now."""
        if results is not self.state.results:
            return results
        if results is not self._results:
            self._results, self._traced = results, {}
        policy, traced = results.candidates[self.state.focus.policy].policy, self._traced

        def done(drivers: Drivers | None) -> None:
            traced[policy.name] = drivers
            self.state.view_changed.emit()

        if policy.name not in traced and can_be_traced(results, policy):
            self.runs.trace(policy, done)
        return with_drivers(results, found) if (found := traced.get(policy.name)) else results


_BY_SEGMENT = ("rates", "gaps", "price")


class DisparitiesPage(TopicsPage):
    name = "disparities"

    def topics(self, results: Results) -> dict[str, str]:
        tr, focus = self.translator.tr, self.state.focus
        topics = {"rates": tr("Rates by group"), "gaps": tr("Gaps and findings")}
        if results.study.existing and results.study.existing.price and focus.policy == "existing":
            topics["price"] = tr("Price")
        if results.segments:
            topics["segments"] = tr("By segment")
        if results.audit(focus.policy, focus.attribute).along:
            topics["along"] = tr("Along {attribute}", attribute=focus.attribute)
        return topics | super().topics(results)

    def exhibit(self, results: Results, topic: str) -> Topic:
        if topic in ANALYSES:
            return super().exhibit(results, topic)
        focus, render = self.state.focus, self.translator.render
        audit = results.audit(focus.policy, focus.attribute, focus.segment if topic in _BY_SEGMENT else None)
        findings = findings_on(results, focus.policy, focus.attribute, audit.segment)
        own = [x for x in findings if x.segment == audit.segment and x.place is None]
        notes = list(gap_notes(results, audit))

        def first(candidates: Iterable[Finding]) -> Headline | None:
            return next((in_full(results, focus.policy, each) for each in in_order(candidates)), None)

        if topic == "rates":
            lead = first(filter(is_on_approvals, own)) or first(own) or next(iter(notes), "")
            also = [each.message for each in notes if each is not lead and each.finding == "not_measurable"]
            remark = " ".join(map(render, [*also, *results.candidates[focus.policy].cautions]))
            return Topic(lead, RatesChart, groups_view(audit), remark, by_segment=True)
        if topic == "along":
            return Topic(Headline(along_headline(audit)), AlongChart, groups_view(audit))
        if topic == "segments":
            within = first(each for each in findings if each.segment is not None and each.is_material)
            return self._gaps(results, audit, topic, within or self.translator.tr("No segment has a material finding."))
        if topic == "price":
            priced = first(each for each in own if each.kind == PRICE.name)
            otherwise = self.translator.tr("The gaps in price are in the table.")
            return self._gaps(results, audit, topic, priced or otherwise)
        kinds = [name for name, stage in results.stages.items() if focus.metric in stage.metrics]
        wanted = first(each for each in own if each.kind in kinds or each.measure == focus.metric)
        return self._gaps(results, audit, topic, wanted or first(own) or next(iter(notes), ""))

    def _gaps(self, results: Results, audit: Audit, topic: str, lead: Headline | str) -> Topic:
        tr, render, wanted = self.translator.tr, self.translator.render, self.state.focus.metric
        metrics = [each for each in measured_metrics(audit) if topic != "price" or each in PRICE.metrics]
        metric = drawn_metric(metrics, wanted, "impact_ratio" if topic == "segments" else None)
        pickers = {"metric": ([(render(say(f"metric.{each}")), each) for each in metrics], metric)} if metric else {}
        if topic == "segments":
            return Topic(lead, SegmentsChart, segments_view(results, audit), pickers=pickers)
        basis = " ".join(map(render, filter(None, (threshold_basis(results), lacking_score(results)))))
        if topic == "price":
            of_price = tuple(each for each in audit.disparities if each.metric in PRICE.metrics)
            prices = replace(audit, disparities=of_price)
            column = results.study.existing.price if results.study.existing else None
            if in_basis_points(1.0, audit.price_unit):
                units = tr("Gaps are over approved loans. A positive gap means that the group pays more.")
            else:
                units = tr(
                    'Gaps are in the units of "{column}", over approved loans. A positive gap means that the group '
                    "pays more. A finding needs a threshold, under Thresholds of the findings.",
                    column=column,
                )
            units = f"{units} {basis}"
            return Topic(lead, GapsChart if metric else None, disparities_view(prices), units, True, pickers)
        return Topic(lead, GapsChart, disparities_view(audit), basis, True, pickers)
