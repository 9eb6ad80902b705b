"""The options at a glance: each method's line, a what-if among them, and each group's rate under the proposal."""

import pyqtgraph as pg

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.proposal import today_heading
from fairdesk.engine.stats.criteria import extremes, level, why_no_gap
from fairdesk.plots.annotations import Label
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import GREY, faded
from fairdesk.plots.tradeoff import TradeOffChart, revenue_axis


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
        policies = (results.base.name, focus.policy)
        audits = (results.audit(x, remedies.attribute, rows=results.base.rows) for x in policies)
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
        sides = (before, -0.2, "#AEB4BB", today_heading(results)), (after, 0.2, self.theme.accent, "proposal.proposal")
        for counts, offset, colour, key in sides:
            rates, rows = [level(weights, each) for each in counts.values()], [at + offset for at in range(len(counts))]
            panel.addItem(pg.BarGraphItem(x0=0, y=rows, width=rates, height=0.36, brush=colour, pen=pg.mkPen(None)))
            for rate, row in zip(rates, rows, strict=True):
                self.text(panel, self.translator.percent(rate), rate, row)
            self.key(colour, "s", self.term(key))
        panel.setXRange(0, 1.1 * max(level(weights, x) for side in (before, after) for x in side.values()), padding=0)
        return True


class WhatIfChart(Chart):
    def place(self, results: Results, today: Candidate, tried: Candidate) -> bool:
        remedies, tr, accent, ink = results.remedies, self.translator.tr, self.theme.accent, self.theme.ink
        figures = ((each.gap.value, each.revenue_per_applicant) for each in (today, tried))
        ends = [(100 * x, y) for x, y in figures if x is not None and y is not None]
        if not remedies or len(ends) < 2:
            return False
        self.title.setText(tr("Revenue against the [gap||impact ratio] by {attribute}", attribute=remedies.attribute))
        panel = self.panel(self.term(f"criterion.{remedies.criterion}.axis"), revenue_axis(results, self.translator))
        self.as_gap(panel, "bottom", remedies.criterion == RATIO)
        found = (results.candidates[name].tune for name in remedies.blind_frontier)
        points = ((100 * (each.gap or 0), each.revenue) for each in found if each)
        best = [(x, y) for x, y in points if y > ends[0][1] / 2]
        self.line(panel, best, pg.mkPen(GREY, width=2))
        panel.notes.arrows.append(ends)
        (gap, earned), base = ends[1], ends[0][1]
        across = 100 * (tried.gap.low or 0), earned, 100 * (tried.gap.high or 0), earned
        up = [] if tried.kept.low is None else [(gap, base * tried.kept.low, gap, base * (tried.kept.high or 0))]
        self.whiskers(panel, [across, *up], faded(accent, 0.2), 6)
        self.dots(panel, ends, brush=[ink, accent], symbol=["s", "o"], size=[11, 15])
        panel.notes.labels += [
            Label(tr("What if, with its ranges"), accent, ends[1:]),
            Label(self.term(today_heading(results)), ink, ends[:1]),
            Label(tr("The best policies found"), GREY, best),
        ]
        panel.enableAutoRange()
        return True
