"""Were applicants who are alike treated alike: focal points, gaps after controls, matched pairs and outliers."""

from fairdesk.engine.analyses import matched_pairs
from fairdesk.engine.results import Results
from fairdesk.gui.pages.topics import TopicsPage
from fairdesk.gui.widgets.basic import button, hbox


class ExaminationPage(TopicsPage):
    """It is always of the lender's own policy, at the cut-off of the last run."""

    name, by_policy = "examination", False

    def build(self) -> None:
        super().build()
        tip = self.translator.tr("A workbook of applicants who are alike and fared differently, side by side.")
        self.review = button(self.translator.tr("Save the matched pairs…"), self.exports.save_review, tip)
        self.content.addWidget(hbox(self.review, None))

    def topics(self, results: Results) -> dict[str, str]:
        """The denial reasons are among the causes."""
        return {name: title for name, title in super().topics(results).items() if name != "denial_reasons"}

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
            self.review.setVisible(bool(matched_pairs.ANALYSIS.of(results)))
        elif self.state.running:
            self.show_placeholder(tr("The examination is made at the end of the run."))
        else:
            self.show_placeholder(tr("These results hold no examination."), tr("Run"), self.runs.run)
