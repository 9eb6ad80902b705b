"""Each group's rates, its gaps against the reference, and the rates along a numeric attribute."""

from typing import Any

import pyqtgraph as pg

from fairdesk.engine.display.focus import Focus
from fairdesk.engine.display.phrases import in_units, policy_title
from fairdesk.engine.i18n import Message, Value, say
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.measure.findings import Disparity, tolerated
from fairdesk.engine.measure.intervals import wilson
from fairdesk.engine.measure.metrics import is_ratio
from fairdesk.engine.report.views import measured_rates
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, PALETTE, faded, group_colour, group_symbol


def _scope(results: Results, audit: Audit) -> dict[str, str | Message]:
    policy: str | Message = policy_title(results.candidates[audit.policy].policy)
    if audit.segment is not None:
        policy = say("as.in_segment", policy=policy, column=results.study.data.segment, segment=audit.segment)
    return {"attribute": audit.attribute, "policy": policy, "rows": say(f"rows.{audit.rows}")}


def measured_metrics(audit: Audit) -> list[Metric]:
    """The most telling first."""
    found = dict.fromkeys(each.metric for each in audit.disparities if each.estimate.value is not None)
    return sorted(found, key=lambda metric: (metric != "eod", metric != "impact_ratio"))


def drawn_metric(audit: Audit, *wanted: Metric | None) -> Metric | None:
    """The first of those wanted that was measured, or else the most telling."""
    metrics = measured_metrics(audit)
    return next((each for each in (*wanted, *metrics) if each in metrics), None)


class RatesChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        audit, groups = results.audit(focus.policy, focus.attribute, focus.segment), results.attributes[focus.attribute]
        if not (rates := measured_rates(audit)):
            return False
        self.title.setText(self.translator.tr("Rates by {attribute}: {policy}, on {rows}", **_scope(results, audit)))
        remedy = results.candidates[focus.policy].policy.setting is not None and results.base.rows == audit.rows
        before = results.audit(results.study.base, focus.attribute, focus.segment, audit.rows) if remedy else None
        for rate in rates:
            panel = self.panel(self.translator.render(say(f"rate.{rate}")))
            self.name_rows(panel, groups.names, shown=rate == rates[0])
            self.canvas.ci.layout.setColumnStretchFactor(rates.index(rate), 1)
            panel.getAxis("bottom").setTicks(
                [[(at, self.translator.tr("{value:number}%", value=100 * at)) for at in (0, 0.5, 1)]]
            )
            panel.setXRange(-0.09, 1.14, padding=0)
            shares = {row: share for row, each in enumerate(audit.counts.values()) if (share := each.share(rate))}
            brushes = [faded(group_colour(groups, groups.names[row]), 0.75) for row in shares]
            widths = [share.rate for share in shares.values()]
            panel.addItem(
                pg.BarGraphItem(x0=0, y=list(shares), width=widths, height=0.6, brushes=brushes, pen=pg.mkPen(None))
            )
            limits = {row: wilson(share) for row, share in shares.items()}
            self.whiskers(panel, [(low, row, high, row) for row, (low, high) in limits.items()], self.theme.ink)
            if before and rate != "good_rate":
                old = [
                    (at, row) for row, each in enumerate(before.counts.values()) if (at := each.rate(rate)) is not None
                ]
                self.dots(panel, old, symbol="d", brush=self.theme.paper, pen=self.theme.ink)
        self.key(self.theme.ink, "─", self.translator.tr("95% interval"))
        if before:
            self.key(self.theme.ink, "◇", self.translator.format_field(policy_title(results.base.policy), ""))
        return True


class GapsChart(Chart):
    """One metric for every group, against its threshold."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        audit = results.audit(focus.policy, focus.attribute, focus.segment)
        if not (metric := drawn_metric(audit, focus.metric)):
            return False
        names = {"metric": say(f"metric.{metric}"), "reference": audit.reference, **_scope(results, audit)}
        self.title.setText(self.translator.tr('{metric} compared with "{reference}": {policy}, on {rows}', **names))
        found = [each for each in audit.disparities if each.metric == metric]
        self._forest(results, audit, metric, [each.group for each in found], list(enumerate(found)))
        return True

    def _forest(
        self, results: Results, audit: Audit, metric: Metric, names: list[str], placed: list[tuple[float, Disparity]]
    ) -> None:
        groups, in_points = results.attributes[audit.attribute], in_units(metric, 0).key == "as.points"
        scale, name = (100.0 if in_points else 1.0), say(f"metric.{metric}")
        panel = self.panel(
            self.translator.tr("{metric} (points)", metric=name) if in_points else self.translator.render(name)
        )
        self.name_rows(panel, names)
        parity = float(is_ratio(metric))
        panel.addItem(pg.InfiniteLine(parity, pen=pg.mkPen(GREY)))
        reach = [parity]
        if threshold := results.thresholds.get(metric):
            reach += (band := [scale * edge for edge in tolerated(metric, threshold)])
            panel.addItem(pg.LinearRegionItem(band, brush=faded(GREY, 0.15), pen=dashed(GREY), movable=False))
            self.key(
                GREY, "▒", self.translator.tr("within the threshold of {value}", value=in_units(metric, threshold))
            )
        for group in groups.names:
            own = [(row, each.estimate) for row, each in placed if each.group == group]
            points = [(scale * each.value, row) for row, each in own if each.value is not None]
            spans = [
                (scale * e.low, row, scale * e.high, row) for row, e in own if e.low is not None and e.high is not None
            ]
            if points:
                colour = group_colour(groups, group)
                self.whiskers(panel, spans, colour)
                self.dots(panel, points, brush=colour, symbol=group_symbol(groups, group), size=10)
            reach += [at for at, _ in points] + [
                min(end, 2.0) if parity else end for span in spans for end in span[::2]
            ]
        self.key(self.theme.ink, "─", self.translator.tr("95% interval"))
        panel.setXRange(min(reach), max(reach), padding=0.06)


class SegmentsChart(GapsChart):
    """The same metric in each segment."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        overall, groups = results.audit(focus.policy, focus.attribute), results.attributes[focus.attribute]
        audits = [overall, *results.within_segments(overall)]
        if len(audits) == 1 or not (metric := drawn_metric(overall, focus.metric, "impact_ratio")):
            return False
        names: dict[str, Value] = {
            "metric": say(f"metric.{metric}"),
            "reference": overall.reference,
            "column": results.study.data.segment,
        }
        title = self.translator.tr(
            '{metric} compared with "{reference}" in each {column}: {policy}, on {rows}',
            **names,
            **_scope(results, overall),
        )
        self.title.setText(title)
        others = [group for group in groups.names if group != overall.reference]
        for group in others:
            self.key(group_colour(groups, group), group_symbol(groups, group), group)
        placed = [
            (row + 0.8 * ((others.index(each.group) + 0.5) / len(others) - 0.5), each)
            for row, audit in enumerate(audits)
            for each in audit.disparities
            if each.metric == metric
        ]
        self._forest(results, overall, metric, [each.segment or self.translator.tr("all") for each in audits], placed)
        self.wanted_height = 130 + len(audits) * max(20, 9 * len(others))
        return True


class AlongChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        audit = results.audit(focus.policy, focus.attribute)
        rates: list[RateName] = [
            r for r in ("approval_rate", "tpr") if any(each.counts.share(r) for each in audit.along)
        ]
        if not rates:
            return False
        self.title.setText(
            self.translator.tr("Approvals along {attribute}: {policy}, on {rows}", **_scope(results, audit))
        )
        panel = self.panel(focus.attribute, self.translator.render(say("rate.approval_rate")))
        self.as_percent(panel, "left")
        for rate, colour in zip(rates, (self.theme.ink, PALETTE[5]), strict=False):
            self._band(panel, audit, rate, colour)
        for edge in results.attributes[focus.attribute].edges:
            panel.addItem(pg.InfiniteLine(edge, pen=dashed(PALETTE[0], 1.3)))
        self.key(PALETTE[0], "┆", self.translator.tr("limit between groups"))
        self.remark(self.translator.tr("Shading is the 95% interval."))
        panel.enableAutoRange()
        return True

    def _band(self, panel: Any, audit: Audit, rate: RateName, colour: str) -> None:
        shares = [(each.mean, share) for each in audit.along if (share := each.counts.share(rate))]
        low, high = (self.line(panel, [(at, wilson(share)[side]) for at, share in shares], None) for side in (0, 1))
        panel.addItem(pg.FillBetweenItem(low, high, faded(colour, 0.16)))
        self.line(panel, [(at, share.rate) for at, share in shares], pg.mkPen(colour, width=2))
        label = (
            self.translator.tr("all applicants")
            if rate == "approval_rate"
            else self.translator.tr("good applicants (TPR)")
        )
        self.key(colour, "━", label)
