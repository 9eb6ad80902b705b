"""A what-if among the policies that were found, on the rows that choose."""

import pyqtgraph as pg

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.base.i18n import RATIO
from fairdesk.engine.report.proposal import today_heading
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, faded
from fairdesk.plots.tradeoff import revenue_axis


class WhatIfChart(Chart):
    def place(self, results: Results, today: Candidate, tried: Candidate) -> bool:
        remedies, tr, accent = results.remedies, self.translator.tr, self.theme.accent
        ends = [
            (100 * x.gap.value, y)
            for x in (today, tried)
            if x.gap.value is not None and (y := x.revenue_per_applicant) is not None
        ]
        if not remedies or len(ends) < 2:
            return False
        self.title.setText(tr("Revenue against the [gap||impact ratio] by {attribute}", attribute=remedies.attribute))
        panel = self.panel(self.term(f"criterion.{remedies.criterion}.axis"), revenue_axis(results, self.translator))
        self.as_gap(panel, "bottom", remedies.criterion == RATIO)
        found = (results.candidates[name].tune for name in remedies.blind_frontier)
        best = [
            (100 * (x.gap or 0), own) for x in found if x and (own := x.revenue_per_applicant or 0) > ends[0][1] / 2
        ]
        self.line(panel, best, pg.mkPen(GREY, width=2))
        self.key(GREY, "—", tr("the best policies found"))
        self.line(panel, ends, dashed(faded(accent, 0.6)))
        (gap, earned), base = ends[1], ends[0][1]
        across = 100 * (tried.gap.low or 0), earned, 100 * (tried.gap.high or 0), earned
        up = [] if tried.kept.low is None else [(gap, base * tried.kept.low, gap, base * (tried.kept.high or 0))]
        self.whiskers(panel, [across, *up], faded(accent, 0.5))
        self.dots(panel, ends, brush=[self.theme.ink, accent], symbol=["star", "o"], size=16)
        self.key(self.theme.ink, "star", self.term(today_heading(results)))
        self.key(accent, "o", tr("what if, with its ranges"))
        panel.enableAutoRange()
        return True
