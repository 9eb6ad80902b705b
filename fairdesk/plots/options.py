"""The options at a glance: one line for each method, and each group's rate today and under the proposal."""

from typing import Any

import pyqtgraph as pg

from fairdesk.engine.audit.results import Candidate, Results
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.choice import LEAST_KEPT, TunedPolicy, frontier
from fairdesk.engine.report.proposal import today_heading
from fairdesk.engine.stats.criteria import extremes, level, why_no_gap
from fairdesk.plots.chart import Chart
from fairdesk.plots.style import faded, method_style
from fairdesk.plots.tradeoff import TradeOffChart

MOST_ON_A_LINE = 7


class OptionsChart(TradeOffChart):
    """The plot of the options.

    Of each method that needs no attribute to decide, a few policies of its own frontier on the tune rows.
    """

    def _shown(self, results: Results, focus: Focus) -> list[Candidate]:
        by_method: dict[str, list[TunedPolicy]] = {}
        for each in results.candidates.values():
            if each.tune and each.policy.setting is not None and each.policy.attribute_use != "decision":
                by_method.setdefault(each.policy.method, []).append(TunedPolicy(each.policy, each.tune))
        self._curves, least = (
            {},
            LEAST_KEPT * max((results.base.tune and results.base.tune.revenue_per_applicant) or 0, 0),
        )
        for method, policies in by_method.items():
            names = frontier(each for each in policies if each.revenue >= least)
            step = -(-len(names) // MOST_ON_A_LINE)
            kept = {*names[::step], *names[-1:], *results.chosen} if names else set()
            self._curves[method] = [name for name in names if name in kept]
        names = [results.base.name, *(name for own in self._curves.values() for name in own), focus.policy]
        return [results.candidates[name] for name in dict.fromkeys(names)]

    def _title(self, results: Results, focus: Focus, attribute: str) -> str:
        return self.translator.tr("Revenue against the [gap||impact ratio] by {attribute}", attribute=attribute)

    def _lines(self, panel: Any, results: Results, floor: float) -> None:
        for method, names in self._curves.items():
            points = sorted(self.points[name] for name in names if name in self.points)
            self.line(panel, points, pg.mkPen(faded(method_style(method, self.theme)[0], 0.7), width=1.8))

    def _key_selection(self, results: Results, focus: Focus, floor: float) -> None:
        self.key(self.theme.ink, "◯", self.translator.tr("selected, with its 95% interval"))

    def _baseline_name(self, results: Results, baseline: Candidate) -> str:
        return self.term(today_heading(results)) if baseline is results.base else self.policy_name(baseline.policy)

    def _key_uses(self, uses: set[str]) -> None:
        """The table beside it says how each uses the attribute."""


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
