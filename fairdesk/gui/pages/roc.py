"""What each group's decisions can be made to reach, and where the selected policy takes them."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QCheckBox

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import policy_description, policy_notes, policy_title
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.roc_views import RocView, roc_views
from fairdesk.engine.report.views import groups_view
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.selection_bar import SelectionBar
from fairdesk.gui.widgets.basic import RichText, button, hbox, heading, paragraph, vbox
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.roc import RocChart


class RocPage(Page):
    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self.bar = SelectionBar(self.state, translator)
        self.plot = PlotView(RocChart(translator, theme()), self.exports.save_plot, main=True)
        self.details, self.table = RichText(), TableWidget(translator)
        tip = tr("Show this method's choice for the tightest limit.")
        titles = {method: translator.render(say(f"method.{method}")) for method in CORRECTIONS}
        self.shortcuts = {x: button(title, partial(self._show_best, x), tip) for x, title in titles.items()}
        self.both = QCheckBox(tr("Both models"))
        self.both.clicked.connect(lambda on: self.state.select(both_models=on))
        self.table.setMinimumHeight(160)
        top = Columns((self.bar, 1), (hbox(*self.shortcuts.values(), self.both, None), 0))
        vbox(self.body, top, self.plot, self.details, self.table, stretch=self.plot)

    def fill(self, results: Results) -> None:
        focus, tr = self.state.focus, self.translator.tr
        if not results.planes:
            reason = tr(
                "The ROC plane needs the outcomes of both approved and refused applicants, which this study does "
                "not have."
            )
            if results.study.outcome:
                return self.show_placeholder(reason, tr("Give your score"), self.ask_for("existing.score"))
            return self.show_placeholder(reason, tr("Say who repaid"), self.ask_for("outcome.column"))
        self.plot.fit(self.plot.chart.draw(results, focus))
        views = roc_views(results, focus)
        absent = tr("The error rates of this policy cannot be measured by {attribute}.", attribute=focus.attribute)
        self.set_headline(" ".join(self._sentence(results, each) for each in views if each.plane.points) or absent)
        self.bar.fill(results)
        self.bar.boxes["policy"].setEnabled(len(views) < 2)
        self.both.setVisible("full" in results.candidates)
        self.both.setChecked(focus.both_models)
        for method, shortcut in self.shortcuts.items():
            shortcut.setVisible(results.tightest(method) is not None)
        self.details.set_html(self._paragraphs(results.candidates[views[-1].audit.policy if views else focus.policy]))
        return self.table.fill(groups_view(views[-1].audit) if views else None)

    def _sentence(self, results: Results, view: RocView) -> str:
        """The range of the groups' two rates, on the rows of the plot."""
        tr, rates = self.translator.tr, zip(*(view.targets or view.plane.points).values(), strict=True)
        ends = (map(self.translator.percent, (min(each), max(each))) for each in rates)
        bad, good = (low if low == high else tr("{low} to {high}", low=low, high=high) for low, high in ends)
        policy = self.plot.chart.policy_name(results.candidates[view.audit.policy].policy)
        words = {"policy": policy, "good": good, "bad": bad}
        return tr("{policy}: each group has {good} of its good applicants approved, and {bad} of its bad.", **words)

    def _paragraphs(self, candidate: Candidate) -> Iterator[str]:
        render = self.translator.render
        yield heading(self.translator.format_field(policy_title(candidate.policy), ""))
        yield paragraph(render(say(f"method.{candidate.policy.method}.about")), "muted")
        yield from (paragraph(render(each)) for each in policy_description(candidate.policy))
        yield from (paragraph(render(each), "inconclusive") for each in policy_notes(candidate))

    def _show_best(self, method: str) -> None:
        if (results := self.state.shown) and results.remedies:
            self.state.select(policy=results.tightest(method), attribute=results.remedies.attribute, both_models=False)
