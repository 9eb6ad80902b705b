"""The swap-set analysis of the selected policy against another."""

from PySide6.QtWidgets import QWidget

from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import Translator
from fairdesk.engine.exhibits.view import with_interval
from fairdesk.engine.report.views import swaps_view
from fairdesk.engine.stats.swap_sets import Comparison
from fairdesk.gui.controllers.runs import RunController
from fairdesk.gui.pages.selection_bar import policy_choices
from fairdesk.gui.state import StudyState
from fairdesk.gui.widgets.basic import by_name, hbox, label, vbox
from fairdesk.gui.widgets.pickers import Picker
from fairdesk.gui.widgets.table import TableWidget


class ComparisonTab(QWidget):
    def __init__(self, state: StudyState, runs: RunController, translator: Translator) -> None:
        super().__init__()
        self._state, self._runs, self._translator = state, runs, translator
        self._results: Results | None = None
        self._cache: dict[tuple[str, str], Comparison | None] = {}
        self._against = self._attribute = ""
        self.against, self.attribute = Picker(self._on_against, 14), Picker(self._on_attribute, 10)
        self.verdict, self.table = label(), TableWidget(translator)
        tr = translator.tr
        top = hbox(tr("In place of"), self.against, tr("by"), self.attribute, self.verdict, None, stretch=self.verdict)
        vbox(self, top, self.table, stretch=self.table).setContentsMargins(0, 4, 0, 0)

    def fill(self, results: Results) -> None:
        state, tr = self._state, self._translator.tr
        if results is not self._results:
            stored = results.remedies.comparisons if results.remedies and results is state.results else ()
            self._results, self._cache = results, {(each.policy, each.against): each for each in stored}
        against = self._against if self._against in results.candidates else results.study.base
        attribute = self._attribute if self._attribute in results.attributes else state.focus.attribute
        self.against.set_choices(policy_choices(results, self._translator), against)
        self.attribute.set_choices(by_name(results.attributes), attribute)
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

    def _on_against(self, name: str) -> None:
        self._against = name
        self._state.view_changed.emit()

    def _on_attribute(self, name: str) -> None:
        self._attribute = name
        self._state.view_changed.emit()
