"""Why there is a gap: the inputs that carry it, the proxies, and how well the score serves each group."""

from fairdesk.engine.results import Results
from fairdesk.gui.pages.topics import TopicsPage


class CausesPage(TopicsPage):
    name = "causes"

    def fill(self, results: Results) -> None:
        tr = self.translator.tr
        if results.complete:
            super().fill(results)
        elif self.state.running:
            self.show_placeholder(tr("The causes are looked for at the end of the run."))
        else:
            self.show_placeholder(tr("The run was stopped before the causes were found."), tr("Run"), self.runs.run)
