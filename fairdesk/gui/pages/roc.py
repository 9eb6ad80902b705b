"""What each group's decisions can be made to reach, and where the selected policy takes them."""

from collections.abc import Iterator
from functools import partial

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import policy_description, policy_notes, policy_title
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.main_plots import RocView, roc_view
from fairdesk.engine.report.views import groups_view
from fairdesk.gui.pages.page import Page
from fairdesk.gui.pages.selection_bar import SelectionBar
from fairdesk.gui.widgets.basic import RichText, button, hbox, heading, paragraph
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.roc import ModelsChart, RocChart

TABLE_HEIGHT = 190


class RocPage(Page):
    def build(self) -> None:
        translator, tr = self.translator, self.translator.tr
        self.bar = SelectionBar(self.state, translator)
        self.plot, self.models = (
            PlotView(x(translator, theme()), self.exports.save_plot, True) for x in (RocChart, ModelsChart)
        )
        self.details, self.table = RichText(), TableWidget(translator)
        tip = tr("Show this method's choice for the tightest limit.")
        self.shortcuts = {
            method: button(translator.render(say(f"method.{method}")), partial(self._show_best, method), tip)
            for method in CORRECTIONS
        }
        self.both = button(tr("Both models"), self.refresh, tr("With and without the protected inputs, side by side."))
        self.both.setCheckable(True)
        self.bar.pickers["policy"].activated.connect(lambda: self.both.isChecked() and self.both.click())
        self.table.setMinimumHeight(TABLE_HEIGHT)
        self.content.addWidget(Columns((self.bar, 1), (hbox(*self.shortcuts.values(), self.both, None), 0)))
        self.content.addWidget(self.plot, 1)
        self.content.addWidget(self.models, 1)
        self.content.addWidget(Columns((self.table, 2), (self.details, 1)))

    def fill(self, results: Results) -> None:
        focus, tr = self.state.focus, self.translator.tr
        if not results.planes:
            reason = tr(
                "The ROC plane needs the outcomes of both approved and refused applicants, which this study does "
                "not have."
            )
            return self.show_placeholder(reason, tr("Go to the questions"), self.go_to("questions"))
        self.both.setVisible("full" in results.candidates)
        self.models.fit(both := self.both.isChecked() and self.models.chart.draw(results, focus))
        self.plot.fit(not both and self.plot.chart.draw(results, focus))
        views = [roc_view(results, name, focus.attribute) for name in (("full", "blind") if both else (focus.policy,))]
        self.set_headline(" ".join(self._sentence(results, view) for view in views))
        self.bar.fill(results)
        for method, shortcut in self.shortcuts.items():
            shortcut.setVisible(results.tightest(method) is not None)
        self.details.set_html(self._paragraphs(results))
        view = roc_view(results, focus.policy, focus.attribute) if both else views[0]
        return self.table.fill(groups_view(view.audit) if view else None)

    def _sentence(self, results: Results, view: RocView | None) -> str:
        """The range of the groups' two rates, on the rows of the plot."""
        tr = self.translator.tr
        if not view or not (points := view.targets or view.plane.points):
            return tr(
                "The error rates of this policy cannot be measured by {attribute}. "
                "The plot, if any, rests on the loans with an outcome.",
                attribute=self.state.focus.attribute,
            )
        bad, good = (
            low if low == high else tr("{low} to {high}", low=low, high=high)
            for rates in zip(*points.values(), strict=True)
            for low, high in [map(self.translator.percent, (min(rates), max(rates)))]
        )
        policy = policy_title(results.candidates[view.audit.policy].policy)
        return tr(
            "{policy}: each group has {good} of its good applicants approved, and {bad} of its bad ones.",
            policy=policy,
            good=good,
            bad=bad,
        )

    def _paragraphs(self, results: Results) -> Iterator[str]:
        candidate, render = results.candidates[self.state.focus.policy], self.translator.render
        yield heading(self.translator.format_field(policy_title(candidate.policy), ""))
        yield paragraph(render(say(f"method.{candidate.policy.method}.about")), "muted")
        yield from (paragraph(render(each)) for each in policy_description(candidate.policy))
        yield from (paragraph(render(each), "inconclusive") for each in policy_notes(candidate))

    def _show_best(self, method: str) -> None:
        if (results := self.state.shown) and results.remedies:
            self.both.setChecked(False)
            self.state.select(policy=results.tightest(method), attribute=results.remedies.attribute)
