"""Every option: each policy's revenue against its gap, who gains and who loses, and the scorecard."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Message, Translator, Value, say
from fairdesk.engine.exhibits.phrases import policy_description, policy_notes, policy_title
from fairdesk.engine.exhibits.view import gap_entry, with_interval
from fairdesk.engine.report import advice
from fairdesk.engine.report.advice import credit_figures, has_range, other_attributes, revenue_kept
from fairdesk.engine.report.proposal import choices_with_status, verdict_at
from fairdesk.engine.report.scorecards import scorecard_view
from fairdesk.engine.report.views import candidates_view, kept_entry, swaps_view
from fairdesk.engine.stats.swap_sets import Comparison
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.pages.options import RemediesPage
from fairdesk.gui.pages.page import tab_widget
from fairdesk.gui.pages.policy_buttons import PolicyButtons
from fairdesk.gui.pages.selection_bar import policy_choices
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import RichText, by_name, fact_table, hbox, heading, label, paragraph, tooltip, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.scorecard import ScorecardChart
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods


class ComparisonTab(QWidget):
    def __init__(self, state: StudyState, runs: RunController, translator: Translator) -> None:
        super().__init__()
        self._state, self._runs, self._translator = state, runs, translator
        self._results: Results | None = None
        self._cache: dict[tuple[str, str], Comparison | None] = {}
        self._picked = {"policy": "", "attribute": ""}
        self.against = Picker(partial(self._pick, "policy"), 14)
        self.attribute = Picker(partial(self._pick, "attribute"), 10)
        self.verdict, self.table = label(), TableWidget(translator)
        tr = translator.tr
        top = hbox(tr("In place of"), self.against, tr("by"), self.attribute, self.verdict, None, stretch=self.verdict)
        vbox(self, top, self.table, stretch=self.table).setContentsMargins(0, 4, 0, 0)

    def fill(self, results: Results) -> None:
        state, tr = self._state, self._translator.tr
        if results is not self._results:
            stored = results.remedies.comparisons if results.remedies and results is state.results else ()
            self._results, self._cache = results, {(each.policy, each.against): each for each in stored}
        against = x if (x := self._picked["policy"]) in results.candidates else results.study.base
        attribute = x if (x := self._picked["attribute"]) in results.attributes else state.focus.attribute
        self.against.set_choices(policy_choices(results, self._translator), against)
        self.attribute.set_choices(by_name(results.attributes, self._translator.label), attribute)
        pair, ready = (state.focus.policy, against), results is state.results and not state.running
        comparison = self._cache.get(pair)
        self.table.fill(swaps_view(comparison, attribute) if comparison else None)
        if comparison and comparison.revenue.reason:
            self.verdict.setText(self._translator.render(comparison.revenue.reason))
        elif comparison:
            currency = (results.study.money and results.study.money.currency) or ""
            change = f"{with_interval('money', comparison.revenue).render(self._translator)} {currency}".strip()
            self.verdict.setText(tr("Revenue per applicant changes by {change}.", change=change))
        elif pair[0] == pair[1]:
            self.verdict.setText(tr("Select another policy to compare."))
        elif ready and not state.output.rows:
            self.verdict.setText(tr("This comparison needs the applicants. Run the study again to have it."))
        else:
            self.verdict.setText(tr("Comparing…"))
            if ready and pair not in self._cache:
                self._compare(results, pair)

    def _compare(self, results: Results, pair: tuple[str, str]) -> None:
        cache = self._cache
        new, old = (results.candidates[name].policy for name in pair)
        # Starting a comparison cancels the pending one.
        for each in [each for each, found in cache.items() if found is None]:
            del cache[each]
        cache[pair] = None

        def done(comparison: Comparison) -> None:
            cache[pair] = comparison
            self._state.view_changed.emit()

        self._runs.compare(new, old, done)

    def _pick(self, which: str, name: str) -> None:
        self._picked[which] = name
        self._state.view_changed.emit()


TABLE_HEIGHT = 230


def policy_details(results: Results, name: str, translator: Translator) -> Iterator[str]:
    candidate, tr, render = results.candidates[name], translator.tr, translator.render
    policy, total, money = candidate.policy, candidate.total, results.study.money
    currency = (money and money.currency) or ""
    gap, kept, rate = candidate.gap, kept_entry(results, candidate), total.rate("approval_rate")
    mean, whole = candidate.revenue_per_applicant, None if candidate.costing else total.revenue
    lines = {
        render(say("heading.gap")): gap.value is not None and gap_entry(gap).render(translator),
        tr("Revenue kept"): kept.text is not None and kept.render(translator),
        tr("Per applicant"): mean is not None and f"{translator.money(mean)} {currency}",
        tr("In all"): whole is not None and f"{translator.money(whole)} {currency}",
        render(say("rate.approval_rate")): rate is not None and translator.percent(rate),
        render(say("heading.bad_rate")): candidate.bad_rate is not None and translator.percent(candidate.bad_rate),
        render(say("heading.gini")): candidate.gini is not None and translator.ratio(candidate.gini),
        render(say("heading.use")): policy.name != "existing" and render(say(f"use.{policy.attribute_use}")),
        tr("In the tables"): name,
        tr("Measured on"): render(say(f"rows.{candidate.rows}")),
    }
    yield heading(translator.format_field(policy_title(policy), ""))
    yield fact_table([(title, value) for title, value in lines.items() if value])
    if verdict := next((each for each in reversed(results.verdicts) if each.recommended == name), None):
        yield paragraph(tr("Recommended for {limit:limit}. {why}", limit=verdict.limit, why=verdict.why or ""))
    if against := advice.objection(results, candidate):
        yield paragraph(render(against), "material")
    effects = [advice.why_proposed(results, candidate), advice.card_costs(results, candidate)]
    effects += [advice.bad_rate_range(candidate)] * has_range(candidate)
    effects += [*credit_figures(results, candidate), other_attributes(results, candidate)]
    yield from (paragraph(render(each)) for each in effects if each)
    yield from (paragraph(render(each), "inconclusive") for each in policy_notes(candidate))
    yield from (paragraph(render(each)) for each in policy_description(policy))
    chosen_for = (each for each in reversed(results.verdicts) if each.choices.get(policy.method) == name)
    if remark := next((each.notes.get(policy.method) for each in chosen_for), None):
        yield paragraph(render(remark))
    yield paragraph(render(say(f"method.{policy.method}.about")), "muted")
    if policy.attribute_use == "selection":
        yield paragraph(render(say("use.selection.about")), "muted")
    if results.remedies and len(results.remedies.groups) > 2 and gap.low is not None:
        note = tr(
            "The [gap is the widest||ratio is the lowest] of all pairs of groups, and its 95% interval is widened to "
            "allow for that."
        )
        yield paragraph(note, "muted")


class TradeOffPage(RemediesPage):
    def build(self) -> None:
        state, translator, tr = self.state, self.translator, self.translator.tr
        self.chart = TradeOffChart(translator, theme(), live=True)
        self.follow(self.chart)
        self._plots = QStackedWidget()
        charts = self.chart, SweepChart(translator, theme()), ScorecardChart(translator, theme())
        self._frontier, self._sweep, self._scorecard = (PlotView(x, self.exports.save_plot, True) for x in charts)
        for plot in (self._frontier, self._sweep, self._scorecard):
            self._plots.addWidget(plot)
        self.plot_picker = Picker(lambda method: state.select(method=method), 24)
        self.zoom_out, self.beaten = QCheckBox(tr("Zoom out")), QCheckBox(tr("Show beaten policies"))
        self.zoom_out.setToolTip(tooltip(tr("Also show the policies that earn far less than the best.")))
        self.beaten.setToolTip(tooltip(tr("Those for which the same method has another, fairer and more profitable.")))
        self.zoom_out.clicked.connect(lambda on: state.select(zoomed=not on))
        self.beaten.clicked.connect(lambda on: state.select(beaten=on))
        self.limit_picker = Picker(self.runs.move_limit, 10)
        hint = label(tr("A click on a name hides its line."), tone="muted")
        pickers = hbox(tr("Limit"), self.limit_picker, tr("Plot"), self.plot_picker)
        top = Columns((pickers, 0), (hbox(self.beaten, self.zoom_out, hint, stretch=hint), 1))
        self.details, self.buttons = RichText(), PolicyButtons(state, translator, self.exports)
        self.buttons.setMaximumWidth(460)
        self.details.setMinimumHeight(TABLE_HEIGHT)
        self.choices, self.candidates = TableWidget(translator), TableWidget(translator)
        self.comparison = ComparisonTab(state, self.runs, translator)
        self.points = TableWidget(translator)
        titles = (tr("Best for this limit"), tr("Every policy"), tr("Who gains and who loses"), tr("Scorecard"))
        pages = (self.choices, self.candidates, self.comparison, self.points)
        self.tabs = tab_widget(dict(zip(pages, titles, strict=True)))
        self.tabs.currentChanged.connect(self.refresh)
        for table in (self.choices, self.candidates):
            table.picked.connect(partial(self._on_line, table))
        self.tabs.setMinimumHeight(TABLE_HEIGHT)
        vbox(self.body, top, self._plots, self.tabs, self.buttons, self.details, stretch=self._plots)

    def fill(self, results: Results) -> None:
        state, tr = self.state, self.translator.tr
        if not results.remedies:
            return self.show_no_remedies(results)
        self.set_headline(self._headline(results))
        methods, focus = swept_methods(results), state.focus
        method = focus.method if focus.method in methods else None
        sweeps = [(tr("{method}, by its setting", method=say(f"method.{each}")), each) for each in methods]
        self.plot_picker.set_choices([(tr("Revenue against the [gap||impact ratio]"), None), *sweeps], method)
        for box, on in ((self.zoom_out, not focus.zoomed), (self.beaten, focus.beaten)):
            box.setChecked(on)
            box.setEnabled(method is None)
        verdict = verdict_at(state.results or results, focus.limit)
        every = sorted({each.limit for each in (*results.verdicts, verdict) if each}, reverse=True)
        limits = [(tr("[{limit:limit}||≥ {limit:least_ratio}]", limit=each), each) for each in every]
        self.limit_picker.set_choices(limits, verdict.limit if verdict else None)
        card = results.candidates[focus.policy].policy.rule.card
        with QSignalBlocker(self.tabs):
            self.tabs.setTabVisible(self.tabs.indexOf(self.points), card is not None)
        on_card = self.tabs.currentWidget() is self.points
        self._plots.setCurrentWidget(plot := self._scorecard if on_card else self._sweep if method else self._frontier)
        plot.fit(plot.chart.draw(results, focus))
        self.details.set_html(policy_details(results, focus.policy, self.translator))
        self.buttons.fill(results, focus.policy)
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
        values["rows"] = say(f"rows.{candidate.rows}")
        if gap.value is None:
            values["reason"] = gap.reason or ""
            return tr("{policy}: the [gap||impact ratio] by {attribute} cannot be measured. {reason}", **values)
        if candidate is base or base.gap.value is None:
            return tr(
                "{policy}: on {rows}, the [gap||impact ratio] by {attribute} is {gap:gap}. Click a point or a line to "
                "see another policy.",
                **values,
            )
        values |= {"before": base.gap.value, "kept": revenue_kept(results, candidate)}
        return tr(
            "{policy}: on {rows}, it takes the [gap||impact ratio] by {attribute} from {before:bare_gap} to "
            "{gap:gap}, and {kept}.",
            **values,
        )

    def _on_line(self, table: TableWidget, line: int) -> None:
        if policy := table.view.policies[line]:
            self.state.select(policy=policy)
