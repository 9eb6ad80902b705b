"""What each group's decisions can be made to reach, and where the selected policy takes them."""

from collections.abc import Iterator
from functools import partial

from fairdesk.engine.display.phrases import policy_notes, policy_title, policy_workings
from fairdesk.engine.i18n import Translator, say
from fairdesk.engine.report.views import groups_view
from fairdesk.engine.results import Results
from fairdesk.gui.frame import Frame, theme
from fairdesk.gui.pages.focus_bar import FocusBar
from fairdesk.gui.pages.page import Page, split
from fairdesk.gui.prose import Prose, heading, sentence
from fairdesk.gui.tables import Table
from fairdesk.gui.widgets import button, ink, label, side_by_side
from fairdesk.gui.workspace import Workspace
from fairdesk.plots.roc import RocChart

CORRECTIONS = ("flip", "group_cutoffs")


class RocPage(Page):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__(workspace, translator, translator.tr("ROC regions"))

    def build(self) -> None:
        translator = self.translator
        self.bar, self.frame = FocusBar(self.workspace, translator), Frame(RocChart(translator, theme()))
        self.prose, self.table = Prose(), Table(translator)
        self.shortcuts = {
            method: button(
                translator.render(say(f"method.{method}")),
                partial(self._show_best, method),
                translator.tr("Show this method's choice for the tightest limit."),
            )
            for method in CORRECTIONS
        }
        top = side_by_side(self.bar, *self.shortcuts.values())
        top.layout().setStretchFactor(self.bar, 1)  # type: ignore[union-attr]
        self.column.addWidget(top)
        self.caption = label(colour=ink(None))
        upper = split("roc", [68, 32], self.frame, self.prose, across=True)
        self.column.addWidget(split("roc_table", [80, 20], upper, self.table), 1)
        self.column.addWidget(self.caption)

    def fill(self, results: Results) -> None:
        focus, tr = self.workspace.focus, self.translator.tr
        if not results.planes:
            return self.nothing(
                tr(
                    "The ROC plane needs the outcomes of both approved and refused applicants, which this study does "
                    "not have."
                )
            )
        self.frame.fit(drawn := self.frame.chart.draw(results, focus))
        audit = results.audit(focus.policy, focus.attribute)
        rates = {group: rate for group, counts in audit.known.items() if (rate := counts.rate("tpr")) is not None}
        if drawn and rates:
            worse, better = min(rates, key=rates.__getitem__), max(rates, key=rates.__getitem__)
            self.open_with(
                tr(
                    '{policy} approves from {low:percent} of the good applicants in "{worse}" to {high:percent} in '
                    '"{better}". Groups can be given the same rates only where their shaded regions overlap.',
                    policy=policy_title(results.candidates[focus.policy].policy),
                    low=rates[worse],
                    worse=worse,
                    high=rates[better],
                    better=better,
                )
            )
        else:
            self.open_with(
                tr(
                    "The error rates of this policy cannot be measured by {attribute}. "
                    "The plot, if any, rests on the loans with an outcome.",
                    attribute=focus.attribute,
                )
            )
        self.caption.setText(tr("The sentence and the table are on {rows}.", rows=say(f"rows.{audit.rows}")))
        self.bar.fill(results)
        for method, shortcut in self.shortcuts.items():
            shortcut.setVisible(self._best(results, method) is not None)
        self.prose.write(self._account(results))
        return self.table.fill(groups_view(audit))

    def _account(self, results: Results) -> Iterator[str]:
        candidate, render = results.candidates[self.workspace.focus.policy], self.translator.render
        yield heading(self.translator.format_field(policy_title(candidate.policy), ""))
        yield sentence(render(say(f"method.{candidate.policy.method}.about")), ink(None))
        yield from (sentence(render(each)) for each in policy_workings(candidate.policy))
        yield from (sentence(render(each), ink("inconclusive")) for each in policy_notes(candidate))

    @staticmethod
    def _best(results: Results, method: str) -> str | None:
        verdicts = reversed(results.remedies.verdicts if results.remedies else ())
        return next(filter(None, (verdict.choices.get(method) for verdict in verdicts)), None)

    def _show_best(self, method: str) -> None:
        if (results := self.workspace.shown) and results.remedies:
            self.workspace.select(policy=self._best(results, method), attribute=results.remedies.attribute)
