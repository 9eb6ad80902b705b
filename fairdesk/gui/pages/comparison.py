"""The selected policy against another: who is newly approved, who is newly refused, and what that is worth."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from fairdesk.engine.i18n import Translator
from fairdesk.engine.measure.swap_sets import Comparison
from fairdesk.engine.report.views import View, ranged, swaps_view
from fairdesk.engine.results import Results
from fairdesk.engine.session.comparison import compare_policies
from fairdesk.gui.pages.focus_bar import policy_choices
from fairdesk.gui.tables import Table
from fairdesk.gui.widgets import Picker, label, side_by_side
from fairdesk.gui.worker import Job
from fairdesk.gui.workspace import Workspace


class ComparisonTab(QWidget):
    def __init__(self, workspace: Workspace, translator: Translator) -> None:
        super().__init__()
        self._workspace, self._translator = workspace, translator
        self._results: Results | None = None
        self._known: dict[tuple[str, str], Comparison | None] = {}
        self._against = self._attribute = ""
        self.against, self.attribute = Picker(self._on_against, 14), Picker(self._on_attribute, 10)
        self.verdict, self.table = label(), Table(translator)
        top = side_by_side(
            translator.tr("In place of"), self.against, translator.tr("by"), self.attribute, self.verdict, None
        )
        top.layout().setStretchFactor(self.verdict, 1)  # type: ignore[union-attr]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(top)
        layout.addWidget(self.table, 1)

    def fill(self, results: Results) -> None:
        workspace, tr = self._workspace, self._translator.tr
        if results is not self._results:
            stored = results.remedies.comparisons if results.remedies and results is workspace.results else ()
            self._results, self._known = results, {(each.policy, each.against): each for each in stored}
        against = self._against if self._against in results.candidates else results.study.base
        attribute = self._attribute if self._attribute in results.attributes else workspace.focus.attribute
        self.against.offer(policy_choices(results, self._translator), against)
        self.attribute.offer([(name, name) for name in results.attributes], attribute)
        pair, ready = (workspace.focus.policy, against), results is workspace.results and not workspace.running
        comparison = self._known.get(pair)
        self.table.fill(swaps_view(comparison, attribute) if comparison else View((), []))
        if comparison:
            revenue = comparison.revenue
            currency = (results.study.money.currency if results.study.money else None) or ""
            change = f"{ranged('money', revenue).worded(self._translator)} {currency}".strip()
            self.verdict.setText(
                self._translator.render(revenue.reason)
                if revenue.reason
                else tr("Revenue per applicant changes by {change}.", change=change)
            )
        elif pair[0] == pair[1]:
            self.verdict.setText(tr("Select another policy to compare."))
        elif ready and not workspace.ledger:
            self.verdict.setText(tr("This comparison needs the applicants. Run the study again to have it."))
        else:
            self.verdict.setText(tr("Comparing…"))
            if ready and pair not in self._known:
                self._compare(results, pair)

    def _compare(self, results: Results, pair: tuple[str, str]) -> None:
        ledger, known = self._workspace.ledger, self._known
        assert ledger
        new, old = (results.candidates[name].policy for name in pair)
        # The comparison that was under way is dropped, so it is no longer awaited.
        for each in [each for each, found in known.items() if found is None]:
            del known[each]
        known[pair] = None

        def done(comparison: Comparison) -> None:
            known[pair] = comparison
            self._workspace.view_changed.emit()

        self._workspace.errands.start(
            Job(lambda progress, _: compare_policies(ledger, new, old, progress), done, self._workspace.fail)
        )

    def _on_against(self, name: str) -> None:
        self._against = name
        self._workspace.view_changed.emit()

    def _on_attribute(self, name: str) -> None:
        self._attribute = name
        self._workspace.view_changed.emit()
