"""Revenue against the gap: every policy, the choice for each limit, and the one that is selected."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from fairdesk.engine.audit.results_builder import RUINOUS
from fairdesk.engine.display.phrases import policy_title
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.report.options import choices_with_status
from fairdesk.engine.report.summary import summarise
from fairdesk.engine.report.views import candidates_view
from fairdesk.engine.results import Results
from fairdesk.gui.frame import Frame, theme
from fairdesk.gui.handouts import Handouts
from fairdesk.gui.pages.comparison import ComparisonTab
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.pages.policy_card import PolicyCard
from fairdesk.gui.tables import Table
from fairdesk.gui.widgets import Picker, side_by_side, tooltip
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods


class TradeOffPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator, handouts: Handouts) -> None:
        super().__init__(workspace, translator, translator.tr("Trade-off"))
        self._handouts = handouts

    def build(self) -> None:
        workspace, translator, tr = self.workspace, self.translator, self.translator.tr
        self.chart = TradeOffChart(translator, theme(), live=True)
        # Queued, since the answer takes apart the very items that are sending these.
        self.chart.picked.connect(self._on_point, Qt.ConnectionType.QueuedConnection)
        self.chart.limit_moved.connect(workspace.move_limit, Qt.ConnectionType.QueuedConnection)
        self._plots, self._frontier, self._sweep = (
            QStackedWidget(),
            Frame(self.chart),
            Frame(SweepChart(translator, theme())),
        )
        self._plots.addWidget(self._frontier)
        self._plots.addWidget(self._sweep)
        self.plot = Picker(lambda method: workspace.select(method=method), 22)
        self.everything, self.on_tune = QCheckBox(tr("Zoom out")), QCheckBox(tr("On the tune rows"))
        self.everything.setToolTip(tooltip(tr("Also show the policies that earn far less than the best.")))
        self.on_tune.setToolTip(
            tooltip(tr("Show the figures that the choices were made on, not those of the test rows."))
        )
        self.everything.clicked.connect(lambda on: workspace.select(zoomed=not on))
        self.on_tune.clicked.connect(lambda on: workspace.select(on_tune=on))
        left = QVBoxLayout(holder := QWidget())
        left.setContentsMargins(0, 0, 0, 0)
        left.setSpacing(3)
        left.addWidget(side_by_side(tr("Plot"), self.plot, self.everything, self.on_tune, None))
        left.addWidget(self._plots, 1)
        self.card, self.tabs = PolicyCard(workspace, translator, self._handouts), QTabWidget(documentMode=True)
        self.choices, self.candidates, self.comparison = (
            Table(translator),
            Table(translator),
            ComparisonTab(workspace, translator),
        )
        self.tabs.addTab(self.choices, tr("Best for each limit"))
        self.tabs.addTab(self.candidates, tr("Every policy"))
        self.tabs.addTab(self.comparison, tr("Who gains and who loses"))
        self.tabs.currentChanged.connect(self.refresh)
        for table in (self.choices, self.candidates):
            table.picked.connect(partial(self._on_line, table))
        upper = split("tradeoff", [72, 28], holder, self.card, across=True)
        self.column.addWidget(split("tradeoff_table", [70, 30], upper, self.tabs))

    def fill(self, results: Results) -> None:
        workspace, tr = self.workspace, self.translator.tr
        if not results.remedies:
            return self._explain(results)
        self.open_with(self._lead(results))
        methods, focus = swept_methods(results), workspace.focus
        method = focus.method if focus.method in methods else None
        sweeps = [(tr("{method}, by its setting", method=say(f"method.{each}")), each) for each in methods]
        self.plot.offer([(tr("Revenue against the gap"), None), *sweeps], method)
        for box, on in ((self.everything, not focus.zoomed), (self.on_tune, focus.on_tune)):
            box.setChecked(on)
            box.setEnabled(method is None)
        self._plots.setCurrentWidget(frame := self._sweep if method else self._frontier)
        frame.fit(frame.chart.draw(results, focus))
        self.card.fill(results)
        if self.tabs.currentWidget() is self.comparison:
            return self.comparison.fill(results)
        # Until the choices are made, the policies are all that there is to list.
        listing = self.tabs.currentWidget() is self.candidates or not results.remedies.verdicts
        table = self.candidates if self.tabs.currentWidget() is self.candidates else self.choices
        if results is workspace.results or not table.view.lines:
            table.fill((candidates_view if listing else choices_with_status)(workspace.results or results))
        current, policies = table.current(), table.view.policies
        line = current if current is not None and policies[current] == focus.policy else None
        return table.point_at(policies.index(focus.policy) if line is None and focus.policy in policies else line)

    def _explain(self, results: Results) -> None:
        workspace, tr = self.workspace, self.translator.tr
        if reasons := summarise(results).remedies:
            self.nothing(self.translator.render(reasons[0].message))
        elif not results.study.outcome:
            self.nothing(
                tr("A remedy's cost is what its loans earn and lose, so it needs a column that says who repaid.")
            )
        elif workspace.running:
            self.nothing(tr("The study is running. The first figures appear in a moment."))
        else:
            way_out = tr("Look for remedies by {attribute}", attribute=workspace.focus.attribute)
            self.nothing(
                tr("This study only audits. Remedies show what each narrowing of a gap would cost."),
                way_out,
                self._repair,
            )

    def _repair(self) -> None:
        self.workspace.edit(self.workspace.draft.repairing(self.workspace.focus.attribute))
        self.workspace.run()

    def _lead(self, results: Results) -> str:
        assert results.remedies
        tr, candidate, base = self.translator.tr, results.candidates[self.workspace.focus.policy], results.base
        values = {
            "policy": policy_title(candidate.policy),
            "attribute": results.remedies.attribute,
            "gap": candidate.gap.value,
        }
        kept = results.revenue_kept(candidate.name)
        if candidate.gap.value is None:
            return tr(
                "{policy}: the gap by {attribute} cannot be measured. {reason}",
                reason=candidate.gap.reason or "",
                **values,
            )
        # The tightest limit that does not cost most of the revenue, if there is one.
        offers = [(each.limit, each.recommended) for each in reversed(results.remedies.verdicts)]
        offers.sort(key=lambda offer: bool(offer[1]) and (results.revenue_kept(offer[1] or "") or 0) < RUINOUS)
        limit, best = next((offer for offer in offers if offer[1]), (None, None))
        if candidate is base and best and results is self.workspace.results and results.revenue_kept(best) is not None:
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
        self.workspace.select(policy=policy)

    def _on_line(self, table: Table, line: int) -> None:
        if policy := table.view.policies[line]:
            self.workspace.select(policy=policy)
