"""Why there is a gap: what it is made of, the proxies, and how well the score serves each group."""

from fairdesk.engine.analyses.denial_reasons import ANALYSIS as DENIAL_REASONS
from fairdesk.engine.analyses.gap_decomposition import Drivers
from fairdesk.engine.results import Results
from fairdesk.engine.session.causes import can_be_traced, with_drivers
from fairdesk.gui.pages.topics import TopicsPage


class CausesPage(TopicsPage):
    name = "causes"

    def build(self) -> None:
        super().build()
        self._results: Results | None = None
        self._traced: dict[str, Drivers | None] = {}

    def topics(self, results: Results) -> dict[str, str]:
        reasons = {DENIAL_REASONS.name: DENIAL_REASONS.title(self.translator)} if DENIAL_REASONS.of(results) else {}
        return super().topics(results) | reasons

    def fill(self, results: Results) -> None:
        tr = self.translator.tr
        if results.complete:
            super().fill(self._with_selected(results))
        elif self.state.running:
            self.show_placeholder(tr("The causes are looked for at the end of the run."))
        else:
            self.show_placeholder(tr("The run was stopped before the causes were found."), tr("Run"), self.runs.run)

    def _with_selected(self, results: Results) -> Results:
        """A run traces the base policy's gaps. A remedy's are traced when it is selected."""
        if results is not self.state.results:
            return results
        if results is not self._results:
            self._results, self._traced = results, {}
        policy, traced = results.candidates[self.state.focus.policy].policy, self._traced

        def done(drivers: Drivers | None) -> None:
            traced[policy.name] = drivers
            self.state.view_changed.emit()

        if policy.name not in traced and can_be_traced(results, policy):
            self.runs.trace(policy, done)
        return with_drivers(results, found) if (found := traced.get(policy.name)) else results
