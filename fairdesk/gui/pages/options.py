"""Today against the proposal, beside revenue against the gap, at one limit."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from fairdesk.engine.analyses.registry import findings_of
from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import joined, policy_title
from fairdesk.engine.remedies.choice import Verdict
from fairdesk.engine.report import advice, proposal
from fairdesk.engine.report.grid import attributes_in_order
from fairdesk.engine.report.summary import remedy_headlines
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.policy_buttons import PolicyButtons
from fairdesk.gui.widgets.basic import escape_mnemonic, hbox, label, page_button, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import FIGURE_SCALE, FigureTable, TableWidget
from fairdesk.plots.options import OptionsChart
from fairdesk.plots.tradeoff import TradeOffChart

MOST_BUTTONS, PLOT_HEIGHT = 6, 430


class RemediesPage(Page):
    """A page that needs remedies, and otherwise says how to get them."""

    def show_no_remedies(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if reasons := list(remedy_headlines(results)):
            self.show_placeholder(reasons[0].message, tr("Choose another criterion"), self.ask_for("repair.criterion"))
        elif not results.study.outcome:
            reason = tr("A remedy's cost is what its loans earn and lose, so it needs a column that says who repaid.")
            self.show_placeholder(reason, tr("Say who repaid"), self.ask_for("outcome.column"))
        elif state.running:
            self.show_placeholder(tr("The study is running. The first figures appear in a moment."))
        else:
            reason = tr("This study only audits. Remedies show what each narrowing of a gap would cost.")
            attribute = state.focus.attribute
            action = tr("Look for remedies by {attribute}", attribute=attribute)
            self.show_placeholder(reason, action, partial(self.repair, attribute))

    def follow(self, chart: TradeOffChart) -> None:
        # Queued, since the slots redraw the items that emit these signals.
        chart.picked.connect(self.select_policy, Qt.ConnectionType.QueuedConnection)
        chart.label_clicked.connect(self.hide_or_show, Qt.ConnectionType.QueuedConnection)
        chart.limit_moved.connect(self.runs.move_limit, Qt.ConnectionType.QueuedConnection)

    def select_policy(self, policy: str | None) -> None:
        self.state.select(policy=policy)

    def hide_or_show(self, method: str) -> None:
        self.state.select(hidden_methods=self.state.focus.hidden_methods ^ {method})

    def repair(self, attribute: str) -> None:
        self.state.edit(self.state.draft.repairing(attribute))
        self.runs.run()


class OptionsPage(RemediesPage):
    opens_a_step = True

    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.chart = OptionsChart(translator, theme(), live=True)
        self.follow(self.chart)
        self.plot, self.figures = PlotView(self.chart, self.exports.save_plot), FigureTable(translator)
        self.plot.setMinimumHeight(PLOT_HEIGHT)
        self.cautions, self.advice = label(scale=FIGURE_SCALE, tone="inconclusive"), label()
        self.buttons = PolicyButtons(state, translator, self.exports)
        self.remove = self.buttons.menu.addAction(tr("Remove this what-if"), self._remove)
        places = range(MOST_BUTTONS)
        self.limits = [page_button("", partial(lambda at: self.runs.move_limit(self._limits[at]), x)) for x in places]
        self.attributes = [page_button("", partial(lambda at: self.repair(self._attributes[at]), x)) for x in places]
        self._limits, self._attributes = list[float](), list[str]()
        self.table = TableWidget(translator)
        self.table.picked.connect(lambda line: self.select_policy(self.table.view.policies[line]))
        vbox(left := QWidget(), self.figures, self.buttons, self.cautions, self.advice, spacing=10).addStretch()
        vbox(right := QWidget(), hbox(tr("Limit"), *self.limits, None), self.plot, stretch=self.plot, spacing=2)
        vbox(self.body, both := Columns((left, 4), (right, 6)), self.table, stretch=both)
        self.others = hbox(*self.attributes, None)
        self.outer.insertWidget(self.outer.indexOf(self.body), self.others)

    def update_page(self) -> None:
        self.others.hide()
        super().update_page()

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if not results.remedies:
            return self._offer(results)
        if not (verdict := proposal.verdict_at(state.results or results, state.focus.limit)):
            if state.running:
                waiting = tr("The remedies are being tried. Every option shows them as they come.")
                return self.show_placeholder(waiting, tr("Every option"), self.go_to("tradeoff"))
            return self.show_placeholder(tr("The run was stopped before a choice was made."), tr("Run"), self.runs.run)
        picked = results.candidates[state.focus.policy]
        usual = results.candidates.get(proposal.policy_at(state.results or results, state.focus.limit) or "")
        chosen = state.chosen if state.focus.limit in (None, state.document.limit) else None
        shown = picked if picked.policy.setting is not None else results.candidates.get(chosen or "", usual)
        self._headline(results, verdict, shown)
        self.figures.fill(proposal.today_against(results, shown, shown is proposal.proposed(results, None)))
        self._notes(results, verdict, shown)
        self.buttons.fill(results, (shown or results.base).name)
        self.remove.setVisible(picked.name in results.what_ifs and not state.stale and bool(state.output.any_rows))
        self._limits = sorted({*(each.limit for each in results.verdicts[: MOST_BUTTONS - 1]), verdict.limit})[::-1]
        _set_titles(self.limits, [self._limit_title(each) for each in self._limits])
        for each, limit in zip(self.limits, self._limits, strict=False):
            each.setCheckable(True)
            each.setChecked(limit == verdict.limit)
        policy = (shown or results.base).name
        focus = replace(state.focus, policy=policy, limit=verdict.limit, beaten=False, zoomed=True)
        self.plot.fit(self.chart.draw(results, focus))
        self.table.fill(view := proposal.options_at(state.results or results, verdict))
        self.table.fit_height(True)
        self.table.setMinimumHeight(self.table.maximumHeight())
        self.table.setVisible(bool(view.lines))
        return self.table.select_line(view.policies.index(focus.policy) if focus.policy in view.policies else None)

    def _limit_title(self, limit: float) -> str:
        points = round(100 * limit, 6)
        return self.translator.tr("[{points:number:point|points}||≥ {limit:least_ratio}]", points=points, limit=limit)

    def _notes(self, results: Results, verdict: Verdict, shown: Candidate | None) -> None:
        cautions, more = [], [advice.no_cost_policy(results, shown)]
        if shown:
            against = advice.objection(results, shown, verdict.limit)
            pilot = None if against or shown.policy.attribute_use == "decision" else advice.pilot_asked(results, shown)
            cautions = [against, *proposal.short_notes(shown), pilot]
            more = [advice.card_costs(results, shown), *shown.policy.rule.reach.describe(), *more]
        for each, words in ((self.cautions, joined(cautions)), (self.advice, joined(more))):
            each.setText(self.translator.render(words) if words else "")

    def _headline(self, results: Results, verdict: Verdict, shown: Candidate | None) -> None:
        tr = self.translator.tr
        if not shown and (results.proposal or self.state.focus.limit is not None):
            return self.set_headline(tr("Nothing is recommended at this limit"), None, joined(verdict.reasons))
        if not shown:
            return self.set_headline(say("brief.no_proposal"), None, advice.why_no_proposal(results))
        title = policy_title(shown.policy)
        if shown.name == self.state.chosen:
            first = tr("Chosen: {policy}", policy=title)
        elif shown is proposal.proposed(results, None):
            first = self.translator.render(say("brief.proposal", policy=title))
        elif shown.name != verdict.recommended:
            first = self.translator.render(title)
        elif verdict in results.verdicts:
            first = tr("Recommended at this limit: {policy}", policy=title)
        else:
            first = tr("The best found: {policy}", policy=title)
        made = shown.policy.change if shown.name in results.what_ifs else None
        held_out = say("what_if.held_out") if made and shown.rows == "test" else None
        does = made, held_out, advice.what_it_does(results, shown), advice.bad_rate_range(shown)
        about = joined([*does, proposal.above_limit(shown, verdict.limit), advice.why_proposed(results, shown)])
        return self.set_headline(first, None, about)

    def _offer(self, results: Results) -> None:
        """A button for each attribute, beginning with the one that has the gravest finding."""
        if not results.study.outcome or results.study.repair or self.state.running:
            return self.show_no_remedies(results)
        tr = self.translator.tr
        self.show_placeholder(tr("This study only audits. Remedies show what each narrowing of a gap would cost."))
        self._attributes = list(attributes_in_order(results, findings_of(results))[:3])
        _set_titles(self.attributes, [tr("Look for remedies by {attribute}", attribute=x) for x in self._attributes])
        return self.others.show()

    def _remove(self) -> None:
        self.runs.keep(self.state.focus.policy.rpartition("-")[2], None)


def _set_titles(buttons: list[QPushButton], titles: list[str]) -> None:
    for place, each in enumerate(buttons):
        each.setText(escape_mnemonic(titles[place]) if place < len(titles) else "")
        each.setVisible(place < len(titles))
