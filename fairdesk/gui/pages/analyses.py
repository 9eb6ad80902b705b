"""The two pages that hold only analyses: the examination, and the causes."""

from fairdesk.engine.analyses.drivers.decomposition import Drivers
from fairdesk.engine.audit.results import Results
from fairdesk.gui.pages.topics import TopicsPage
from fairdesk.session.after_run import can_be_traced, with_drivers


class ExaminationPage(TopicsPage):
    """The examination. It is always of the lender's own policy, at the cut-off of the last run."""

    name, by_policy = "examination", False

    def fill(self, results: Results) -> None:
        results, tr = self.state.results or results, self.translator.tr
        if not results.study.existing:
            self.show_placeholder(
                tr("The examination is of your own decisions and prices."),
                tr("Go to the questions"),
                self.go_to("questions"),
            )
        elif self.topics(results):
            super().fill(results)
        elif self.state.running:
            self.show_placeholder(tr("The examination is made at the end of the run."))
        else:
            self.show_placeholder(tr("These results hold no examination."), tr("Run"), self.runs.run)


class CausesPage(TopicsPage):
    name = "causes"

    def build(self) -> None:
        super().build()
        self._results: Results | None = None
        self._traced: dict[str, Drivers | None] = {}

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
