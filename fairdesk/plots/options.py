"""The options at a glance: one line for each method, and each group's rate today and under the proposal."""

import pyqtgraph as pg

from fairdesk.engine.audit.results import Results
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.proposal import today_heading
from fairdesk.engine.stats.criteria import extremes, level, why_no_gap
from fairdesk.plots.chart import Chart
from fairdesk.plots.tradeoff import TradeOffChart


class OptionsChart(TradeOffChart):
    """The plot of the options, which leaves out what could never be proposed."""

    left_out = CORRECTIONS


class ProposalChart(Chart):
    """The rate that the repair's criterion compares."""

    of_remedies = True

    def _draw(self, results: Results, focus: Focus) -> bool:
        remedies, repair, tr = results.remedies, results.study.repair, self.translator.tr
        if not remedies or not repair:
            return False
        audits = (
            results.audit(x, remedies.attribute, rows=results.base.rows) for x in (results.base.name, focus.policy)
        )
        before, after = ({group: each.counts[group] for group in remedies.groups} for each in audits)
        if why_no_gap(remedies.criterion, before) or why_no_gap(remedies.criterion, after):
            return False
        weights, attribute = extremes(remedies.criterion, before)[2], remedies.attribute
        titles: dict[tuple[str, ...], str] = {
            ("tpr",): tr("Good applicants who are approved, by {attribute}", attribute=attribute),
            ("fpr",): tr("Bad applicants who are approved, by {attribute}", attribute=attribute),
            ("approval_rate",): tr("Applicants who are approved, by {attribute}", attribute=attribute),
        }
        both = tr("Mean of the good and the bad applicants approved, by {attribute}", attribute=attribute)
        title, applicants = titles.get(tuple(weights), both), results.base.total.applicants
        held_out = tr("{title} (only the {applicants:count} held out)", title=title, applicants=applicants)
        self.title.setText(held_out if results.base.rows == "test" else title)
        panel = self.panel("")
        self.name_rows(panel, remedies.groups)
        self.as_percent(panel, "bottom")
        sides = (
            (before, -0.2, "#AEB4BB", today_heading(results)),
            (after, 0.2, self.theme.accent, "proposal.proposal"),
        )
        for counts, offset, colour, key in sides:
            rates, rows = [level(weights, each) for each in counts.values()], [at + offset for at in range(len(counts))]
            panel.addItem(pg.BarGraphItem(x0=0, y=rows, width=rates, height=0.36, brush=colour, pen=pg.mkPen(None)))
            for rate, row in zip(rates, rows, strict=True):
                panel.addItem(text := pg.TextItem(self.translator.percent(rate), self.theme.ink, anchor=(0, 0.5)))
                text.setPos(rate, row)
            self.key(colour, "s", self.term(key))
        panel.setXRange(0, 1.1 * max(level(weights, x) for side in (before, after) for x in side.values()), padding=0)
        return True
