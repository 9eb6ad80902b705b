"""The Trade-off page: each policy's revenue against its gap."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from fairdesk.engine.audit.results_builder import RUINOUS
from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import say
from fairdesk.engine.report.options import choices_with_status
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.report.views import candidates_view
from fairdesk.engine.results import Results
from fairdesk.gui.pages.comparison import ComparisonTab
from fairdesk.gui.pages.page import Page, splitter, tab_widget
from fairdesk.gui.pages.policy_card import PolicyCard
from fairdesk.gui.widgets.basic import Picker, hbox, tooltip, vbox
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods


class TradeOffPage(Page):
    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.chart = TradeOffChart(translator, theme(), live=True)
        # Queued, since the slots redraw the items that emit these signals.
        self.chart.picked.connect(self._on_point, Qt.ConnectionType.QueuedConnection)
        self.chart.limit_moved.connect(self.runs.move_limit, Qt.ConnectionType.QueuedConnection)
        self._frontier = PlotView(self.chart, self.exports.save_plot)
        self._sweep = PlotView(SweepChart(translator, theme()), self.exports.save_plot)
        self._plots = QStackedWidget()
        self._plots.addWidget(self._frontier)
        self._plots.addWidget(self._sweep)
        self.plot_picker = Picker(lambda method: state.select(method=method), 22)
        self.zoom_out, self.on_tune = QCheckBox(tr("Zoom out")), QCheckBox(tr("On the tune rows"))
        self.zoom_out.setToolTip(tooltip(tr("Also show the policies that earn far less than the best.")))
        tip = tr("Show the figures that the choices were made on, not those of the test rows.")
        self.on_tune.setToolTip(tooltip(tip))
        self.zoom_out.clicked.connect(lambda on: state.select(zoomed=not on))
        self.on_tune.clicked.connect(lambda on: state.select(on_tune=on))
        top = hbox(tr("Plot"), self.plot_picker, self.zoom_out, self.on_tune, None)
        vbox(container := QWidget(), top, self._plots, stretch=self._plots, spacing=3)
        self.card = PolicyCard(state, translator, self.exports)
        self.choices, self.candidates = TableWidget(translator), TableWidget(translator)
        self.comparison = ComparisonTab(state, self.runs, translator)
        titles = (tr("Best for each limit"), tr("Every policy"), tr("Who gains and who loses"))
        self.tabs = tab_widget(dict(zip((self.choices, self.candidates, self.comparison), titles, strict=True)))
        self.tabs.currentChanged.connect(self.refresh)
        for table in (self.choices, self.candidates):
            table.picked.connect(partial(self._on_line, table))
        upper = splitter("tradeoff", [72, 28], container, self.card, horizontal=True)
        self.content.addWidget(splitter("tradeoff_table", [70, 30], upper, self.tabs))

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if not results.remedies:
            return self._show_no_remedies(results)
        self.set_headline(self._headline(results))
        methods, focus = swept_methods(results), state.focus
        method = focus.method if focus.method in methods else None
        sweeps = [(tr("{method}, by its setting", method=say(f"method.{each}")), each) for each in methods]
        self.plot_picker.set_choices([(tr("Revenue against the gap"), None), *sweeps], method)
        for box, on in ((self.zoom_out, not focus.zoomed), (self.on_tune, focus.on_tune)):
            box.setChecked(on)
            box.setEnabled(method is None)
        self._plots.setCurrentWidget(plot := self._sweep if method else self._frontier)
        plot.fit(plot.chart.draw(results, focus))
        self.card.fill(results)
        if self.tabs.currentWidget() is self.comparison:
            return self.comparison.fill(results)
        # Until there are choices, list the policies.
        listing = self.tabs.currentWidget() is self.candidates or not results.remedies.verdicts
        table = self.candidates if self.tabs.currentWidget() is self.candidates else self.choices
        if results is state.results or not table.view.lines:
            table.fill((candidates_view if listing else choices_with_status)(state.results or results))
        current, policies = table.current(), table.view.policies
        line = current if current is not None and policies[current] == focus.policy else None
        return table.select_line(policies.index(focus.policy) if line is None and focus.policy in policies else line)

    def _show_no_remedies(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if reasons := summarise(results).remedies:
            self.show_placeholder(reasons[0].message)
        elif not results.study.outcome:
            reason = tr("A remedy's cost is what its loans earn and lose, so it needs a column that says who repaid.")
            self.show_placeholder(reason)
        elif state.running:
            self.show_placeholder(tr("The study is running. The first figures appear in a moment."))
        else:
            action = tr("Look for remedies by {attribute}", attribute=state.focus.attribute)
            reason = tr("This study only audits. Remedies show what each narrowing of a gap would cost.")
            self.show_placeholder(reason, action, self._repair)

    def _repair(self) -> None:
        self.state.edit(self.state.draft.repairing(self.state.focus.attribute))
        self.runs.run()

    def _headline(self, results: Results) -> str:
        assert results.remedies
        tr, candidate, base = self.translator.tr, results.candidates[self.state.focus.policy], results.base
        gap, kept = candidate.gap, results.revenue_kept(candidate.name)
        values = {"policy": policy_title(candidate.policy), "attribute": results.remedies.attribute, "gap": gap.value}
        if gap.value is None:
            reason = gap.reason or ""
            return tr("{policy}: the gap by {attribute} cannot be measured. {reason}", reason=reason, **values)
        # The tightest limit that does not cost most of the revenue, if there is one.
        options = [(each.limit, each.recommended) for each in reversed(results.remedies.verdicts) if each.recommended]
        limit, best = min(
            options, key=lambda each: (results.revenue_kept(each[1]) or 0) < RUINOUS, default=(None, None)
        )
        if candidate is base and best and results is self.state.results and results.revenue_kept(best) is not None:
            review = results.candidates[best].policy.attribute_use == "training"
            return tr(
                "{policy} has a gap by {attribute} of {gap:points} points. For a limit of {limit:points}, {best} is "
                "{standing}: it keeps {kept:percent} of the revenue, with a gap of {after:points}.",
                after=results.candidates[best].gap.value,
                standing=say("standing.recommended_for_review" if review else "standing.recommended"),
                limit=limit,
                best=best,
                kept=results.revenue_kept(best),
                **values,
            )
        if candidate is base or kept is None or base.gap.value is None:
            return tr(
                "{policy}: the gap by {attribute} is {gap:points} points. "
                "Click a point or a line to see another policy.",
                **values,
            )
        return tr(
            "{policy} takes the gap by {attribute} from {before:points} to {gap:points} points, and keeps "
            "{kept:percent} of the revenue.",
            before=base.gap.value,
            kept=kept,
            **values,
        )

    def _on_point(self, policy: str) -> None:
        self.state.select(policy=policy)

    def _on_line(self, table: TableWidget, line: int) -> None:
        if policy := table.view.policies[line]:
            self.state.select(policy=policy)
