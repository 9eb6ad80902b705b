"""What each group's decisions can be made to reach, and where the selected policy takes them."""

from collections.abc import Iterator
from functools import partial

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import say
from fairdesk.engine.exhibits.phrases import policy_description, policy_notes, policy_title
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.views import groups_view
from fairdesk.engine.stats.sizes import large_groups
from fairdesk.gui.pages.page import Page, splitter
from fairdesk.gui.pages.selection_bar import SelectionBar
from fairdesk.gui.widgets.basic import RichText, button, hbox, heading, label, paragraph
from fairdesk.gui.widgets.layouts import Columns
from fairdesk.gui.widgets.plot_view import PlotView, theme
from fairdesk.gui.widgets.table import TableWidget
from fairdesk.plots.roc import RocChart

PLOT_HEIGHT = 300


class RocPage(Page):
    def build(self) -> None:
        translator = self.translator
        self.bar = SelectionBar(self.state, translator)
        self.plot = PlotView(RocChart(translator, theme()), self.exports.save_plot)
        self.details, self.table = RichText(), TableWidget(translator)
        tip = translator.tr("Show this method's choice for the tightest limit.")
        self.shortcuts = {
            method: button(translator.render(say(f"method.{method}")), partial(self._show_best, method), tip)
            for method in CORRECTIONS
        }
        self.content.addWidget(Columns((self.bar, 1), (hbox(*self.shortcuts.values(), None), 0)))
        self.caption = label(tone="muted")
        upper = Columns((self.plot, 2), (self.details, 1))
        self.plot.setMinimumHeight(PLOT_HEIGHT)
        self.content.addWidget(splitter("roc_table", [80, 20], upper, self.table), 1)
        self.content.addWidget(self.caption)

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
        self.plot.fit(drawn := self.plot.chart.draw(results, focus))
        audit = results.audit(focus.policy, focus.attribute)
        rates = {group: rate for group, counts in audit.known.items() if (rate := counts.rate("tpr")) is not None}
        rates = {group: rates[group] for group in large_groups({group: audit.counts[group].good for group in rates})}
        if drawn and rates:
            worse, better = min(rates, key=rates.__getitem__), max(rates, key=rates.__getitem__)
            sentence = tr(
                '{policy} approves from {low:percent} of the good applicants in "{worse}" to {high:percent} in '
                '"{better}". Groups can be given the same rates only within the shaded region.',
                policy=policy_title(results.candidates[focus.policy].policy),
                low=rates[worse],
                worse=worse,
                high=rates[better],
                better=better,
            )
        else:
            sentence = tr(
                "The error rates of this policy cannot be measured by {attribute}. "
                "The plot, if any, rests on the loans with an outcome.",
                attribute=focus.attribute,
            )
        self.set_headline(sentence)
        self.caption.setText(tr("The sentence and the table are on {rows}.", rows=say(f"rows.{audit.rows}")))
        self.bar.fill(results)
        for method, shortcut in self.shortcuts.items():
            shortcut.setVisible(self._best(results, method) is not None)
        self.details.set_html(self._paragraphs(results))
        return self.table.fill(groups_view(audit))

    def _paragraphs(self, results: Results) -> Iterator[str]:
        candidate, render = results.candidates[self.state.focus.policy], self.translator.render
        yield heading(self.translator.format_field(policy_title(candidate.policy), ""))
        yield paragraph(render(say(f"method.{candidate.policy.method}.about")), "muted")
        yield from (paragraph(render(each)) for each in policy_description(candidate.policy))
        yield from (paragraph(render(each), "inconclusive") for each in policy_notes(candidate))

    @staticmethod
    def _best(results: Results, method: str) -> str | None:
        verdicts = reversed(results.verdicts)
        return next(filter(None, (verdict.choices.get(method) for verdict in verdicts)), None)

    def _show_best(self, method: str) -> None:
        if (results := self.state.shown) and results.remedies:
            self.state.select(policy=self._best(results, method), attribute=results.remedies.attribute)
