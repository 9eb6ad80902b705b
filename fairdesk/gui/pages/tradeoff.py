"""Every option: each policy's revenue against its gap, who gains and who loses, and the scorecard."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import Message, Value, say
from fairdesk.engine.repair.choice import Verdict
from fairdesk.engine.report.options import choices_with_status
from fairdesk.engine.report.proposal import verdict_at
from fairdesk.engine.report.recommendation import revenue_kept
from fairdesk.engine.report.scorecards import scorecard_view
from fairdesk.engine.report.views import candidates_view
from fairdesk.engine.results import Results
from fairdesk.gui.pages.comparison import ComparisonTab
from fairdesk.gui.pages.options import RemediesPage
from fairdesk.gui.pages.page import splitter, tab_widget
from fairdesk.gui.pages.policy_card import PolicyCard
from fairdesk.gui.widgets.basic import hbox, tooltip
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.scorecard import ScorecardChart
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods

PLOT_HEIGHT = 320


class TradeOffPage(RemediesPage):
    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.chart = TradeOffChart(translator, theme(), live=True)
        # Queued, since the slots redraw the items that emit these signals.
        self.chart.picked.connect(self._on_point, Qt.ConnectionType.QueuedConnection)
        self.chart.limit_moved.connect(self.runs.move_limit, Qt.ConnectionType.QueuedConnection)
        self._frontier = PlotView(self.chart, self.exports.save_plot)
        self._sweep = PlotView(SweepChart(translator, theme()), self.exports.save_plot)
        self._scorecard = PlotView(ScorecardChart(translator, theme()), self.exports.save_plot)
        self._plots = QStackedWidget()
        self._plots.setMinimumHeight(PLOT_HEIGHT)
        self._plots.addWidget(self._scorecard)
        self._plots.addWidget(self._frontier)
        self._plots.addWidget(self._sweep)
        self.plot_picker = Picker(lambda method: state.select(method=method), 18)
        self.zoom_out, self.on_tune = QCheckBox(tr("Zoom out")), QCheckBox(tr("As when choosing"))
        self.zoom_out.setToolTip(tooltip(tr("Also show the policies that earn far less than the best.")))
        tip = tr("Show the figures that the choices were made on, not those of the test rows.")
        self.on_tune.setToolTip(tooltip(tip))
        self.zoom_out.clicked.connect(lambda on: state.select(zoomed=not on))
        self.on_tune.clicked.connect(lambda on: state.select(on_tune=on))
        self.limit_picker = Picker(self.runs.move_limit, 10)
        pickers = hbox(tr("Limit"), self.limit_picker, tr("Plot"), self.plot_picker)
        self.content.addWidget(Columns((pickers, 0), (hbox(self.zoom_out, self.on_tune, None), 1)))
        self.card = PolicyCard(state, translator, self.exports)
        self.choices, self.candidates = TableWidget(translator), TableWidget(translator)
        self.comparison = ComparisonTab(state, self.runs, translator)
        self.points = TableWidget(translator)
        titles = (tr("Best for this limit"), tr("Every policy"), tr("Who gains and who loses"), tr("Scorecard"))
        pages = (self.choices, self.candidates, self.comparison, self.points)
        self.tabs = tab_widget(dict(zip(pages, titles, strict=True)))
        self.tabs.currentChanged.connect(self.refresh)
        for table in (self.choices, self.candidates):
            table.picked.connect(partial(self._on_line, table))
        upper = Columns((self._plots, 2), (self.card, 1))
        self.content.addWidget(splitter("tradeoff_table", [70, 30], upper, self.tabs), 1)

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if not results.remedies:
            return self.show_no_remedies(results)
        self.set_headline(self._headline(results))
        methods, focus = swept_methods(results), state.focus
        method = focus.method if focus.method in methods else None
        sweeps = [(tr("{method}, by its setting", method=say(f"method.{each}")), each) for each in methods]
        self.plot_picker.set_choices([(tr("Revenue against the gap"), None), *sweeps], method)
        for box, on in ((self.zoom_out, not focus.zoomed), (self.on_tune, focus.on_tune)):
            box.setChecked(on)
            box.setEnabled(method is None)
        verdict, card = self._verdict(results), results.candidates[focus.policy].policy.rule.card
        every = {each.limit for each in (*results.verdicts, verdict) if each}
        limits = [(tr("{limit:points} points", limit=each), each) for each in sorted(every, reverse=True)]
        self.limit_picker.set_choices(limits, verdict.limit if verdict else None)
        self.tabs.blockSignals(True)
        self.tabs.setTabVisible(self.tabs.indexOf(self.points), card is not None)
        self.tabs.blockSignals(False)
        on_card = self.tabs.currentWidget() is self.points
        self._plots.setCurrentWidget(plot := self._scorecard if on_card else self._sweep if method else self._frontier)
        plot.fit(plot.chart.draw(results, focus))
        self.card.fill(results)
        if on_card and card:
            return self.points.fill(scorecard_view(card))
        if self.tabs.currentWidget() is self.comparison:
            return self.comparison.fill(results)
        # Until there are choices, list the policies.
        listing = self.tabs.currentWidget() is self.candidates or not results.remedies.verdicts
        table = self.candidates if self.tabs.currentWidget() is self.candidates else self.choices
        if results is state.results or not table.view.lines:
            settled = state.results or results
            table.fill(candidates_view(settled) if listing else choices_with_status(settled, verdict))
        current, policies = table.current(), table.view.policies
        line = current if current is not None and policies[current] == focus.policy else None
        return table.select_line(policies.index(focus.policy) if line is None and focus.policy in policies else line)

    def _headline(self, results: Results) -> str | Message:
        assert results.remedies
        tr, candidate, base = self.translator.tr, results.candidates[self.state.focus.policy], results.base
        policy, attribute, gap = policy_title(candidate.policy), results.remedies.attribute, candidate.gap
        values: dict[str, Value] = {"policy": policy, "attribute": attribute, "gap": gap.value}
        if gap.value is None:
            reason = gap.reason or ""
            return tr("{policy}: the gap by {attribute} cannot be measured. {reason}", reason=reason, **values)
        if candidate is base or base.gap.value is None:
            return tr(
                "{policy}: the gap by {attribute} is {gap:points} points. "
                "Click a point or a line to see another policy.",
                **values,
            )
        return tr(
            "{policy}: it takes the gap by {attribute} from {before:points} to {gap:points} points, and {kept}.",
            before=base.gap.value,
            kept=revenue_kept(results, candidate),
            **values,
        )

    def _verdict(self, results: Results) -> Verdict | None:
        return verdict_at(self.state.results or results, self.state.focus.limit)

    def _on_point(self, policy: str) -> None:
        self.state.select(policy=policy)

    def _on_line(self, table: TableWidget, line: int) -> None:
        if policy := table.view.policies[line]:
            self.state.select(policy=policy)
