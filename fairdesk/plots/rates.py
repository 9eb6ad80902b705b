"""Each group's rates, its gaps against the reference, and the rates along a numeric attribute."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.exhibits.phrases import in_units, metric_title, policy_title, unit_of
from fairdesk.engine.report.views import measured_rates
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.intervals import rate_limits
from fairdesk.engine.stats.judgements import Disparity, tolerated
from fairdesk.engine.stats.metrics import is_in_points, is_of_test, is_ratio
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.study.schema import Metric
from fairdesk.plots.chart import Chart, dashed
from fairdesk.plots.style import GREY, PALETTE, faded, group_colour, group_style


def _scope(results: Results, audit: Audit) -> dict[str, str | Message]:
    policy: str | Message = policy_title(results.candidates[audit.policy].policy)
    if audit.segment is not None:
        policy = say("as.in_segment", policy=policy, column=results.study.data.segment, segment=audit.segment)
    return {"attribute": audit.attribute, "policy": policy, "rows": say(f"rows.{audit.rows}")}


def measured_metrics(audit: Audit) -> list[Metric]:
    """The metrics that have a figure. The equal opportunity difference and the impact ratio come first."""
    measured = (each.metric for each in audit.disparities if each.estimate.value is not None)
    found = dict.fromkeys(metric for metric in measured if not is_of_test(metric))
    return sorted(found, key=lambda metric: (metric != "eod", metric != "impact_ratio"))


def drawn_metric(metrics: list[Metric], *wanted: str | None) -> Metric | None:
    """The first of `wanted` that is in `metrics`, or else the first of those."""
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
            panel = self.panel(self.term(f"rate.{rate}"))
            self.name_rows(panel, groups.names, shown=rate == rates[0])
            self.canvas.ci.layout.setColumnStretchFactor(rates.index(rate), 1)
            panel.getAxis("bottom").setTicks([[(at, self.percent(at)) for at in (0, 0.5, 1)]])
            panel.setXRange(-0.09, 1.14, padding=0)
            shares = {row: share for row, each in enumerate(audit.counts.values()) if (share := each.share(rate))}
            brushes = [faded(group_colour(groups, groups.names[row]), 0.75) for row in shares]
            self.bars(panel, list(shares), [share.rate for share in shares.values()], brushes)
            limits = {row: np.clip(rate_limits(share), 0, 1) for row, share in shares.items()}
            self.whiskers(panel, [(low, row, high, row) for row, (low, high) in limits.items()], self.theme.ink)
            if before and rate != "good_rate":
                earlier = enumerate(each.rate(rate) for each in before.counts.values())
                old = [(at, row) for row, at in earlier if at is not None]
                self.dots(panel, old, symbol="d", brush=self.theme.paper, pen=self.theme.ink)
        self.key(self.theme.ink, "—", self.translator.tr("95% interval"))
        if before:
            self.key(self.theme.ink, "◇", self.policy_name(results.base.policy))
        return True


def metric_axis(results: Results, metric: str, translator: Translator) -> tuple[float, str]:
    """What a metric is multiplied by on an axis, and that axis's title."""
    name, unit = metric_title(metric), unit_of(results, metric)
    if is_in_points(metric) or unit == "share":
        return 100.0, translator.tr("{metric} (points)", metric=name)
    if (metric.endswith("price_gap") or is_of_test(metric)) and (basis_points := in_basis_points(1.0, unit)):
        return basis_points, translator.tr("{metric} (basis points)", metric=name)
    return 1.0, translator.render(name)


def draw_parity(panel: Any, metric: Metric, scale: float, threshold: float | None, orientation: str) -> list[float]:
    """Draw the line of no gap and the band within the threshold, and give their places on the metric's axis."""
    parity, band = float(is_ratio(metric)), [scale * edge for edge in tolerated(metric, threshold)] if threshold else []
    panel.addItem(pg.InfiniteLine(parity, angle=90 if orientation == "vertical" else 0, pen=pg.mkPen(GREY)))
    if band:
        panel.addItem(pg.LinearRegionItem(band, orientation, faded(GREY, 0.15), dashed(GREY), movable=False))
    return [parity, *band]


class GapsChart(Chart):
    """One metric for every group, against its threshold."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        audit = results.audit(focus.policy, focus.attribute, focus.segment)
        tests = [each.metric for each in audit.disparities if each.metric == focus.metric and is_of_test(each.metric)]
        if not (metric := drawn_metric(tests or measured_metrics(audit), focus.metric)):
            return False
        names = {"metric": metric_title(metric), "reference": audit.reference, **_scope(results, audit)}
        self.title.setText(self.translator.tr('{metric} compared with "{reference}": {policy}, on {rows}', **names))
        found = [each for each in audit.disparities if each.metric == metric]
        self._forest(results, audit, metric, [each.group for each in found], list(enumerate(found)))
        if focus.brief:
            tr, column = self.translator.tr, results.study.data.segment
            title = tr('Each group against "{reference}", by {attribute}', **names)
            within = say("as.in_segment", policy=title, column=column, segment=audit.segment)
            self.title.setText(self.translator.render(within) if audit.segment else title)
            self.remark(tr("Further left is worse.") if metric == "impact_ratio" else tr("Further right is worse."))
        return True

    def _forest(
        self, results: Results, audit: Audit, metric: Metric, names: list[str], placed: list[tuple[float, Disparity]]
    ) -> None:
        groups, tr = results.attributes[audit.attribute], self.translator.tr
        scale, name = metric_axis(results, metric, self.translator)
        panel = self.panel(name)
        self.name_rows(panel, names)
        threshold = results.thresholds_for(audit.policy).get(metric)
        extent = draw_parity(panel, metric, scale, threshold, "vertical")
        if threshold:
            value = in_units(metric, threshold, unit=unit_of(results, metric))
            self.key(GREY, "s", tr("within the threshold of {value}", value=value))
        for group in groups.names:
            own = [(row, each.estimate) for row, each in placed if each.group == group]
            points = [(scale * each.value, row) for row, each in own if each.value is not None]
            ends = ((row, each.low, each.high) for row, each in own)
            spans = [(scale * x, row, scale * y, row) for row, x, y in ends if x is not None and y is not None]
            if points:
                colour, symbol = group_style(groups, group)
                self.whiskers(panel, spans, colour)
                self.dots(panel, points, brush=colour, symbol=symbol, size=10)
            extent += [at for at, _ in points]
            furthest = 2 * max([1.0, *(at for at, _ in points)]) if metric.startswith("denial_") else 2.0
            extent += [min(end, furthest) if is_ratio(metric) else end for span in spans for end in span[::2]]
        self.key(self.theme.ink, "—", tr("95% interval"))
        panel.setXRange(min(extent), max(extent), padding=0.06)


class SegmentsChart(GapsChart):
    """The same metric in each segment."""

    def _draw(self, results: Results, focus: Focus) -> bool:
        overall, groups = results.audit(focus.policy, focus.attribute), results.attributes[focus.attribute]
        audits = [overall, *results.within_segments(overall)]
        if len(audits) == 1 or not (metric := drawn_metric(measured_metrics(overall), focus.metric, "impact_ratio")):
            return False
        tr, column = self.translator.tr, results.study.data.segment
        names = {"metric": say(f"metric.{metric}"), "reference": overall.reference, **_scope(results, overall)}
        title = tr('{metric} compared with "{reference}" in each {column}: {policy}, on {rows}', column=column, **names)
        self.title.setText(title)
        others = [group for group in groups.names if group != overall.reference]
        for group in others:
            self.key(*group_style(groups, group), group)
        placed = [
            (row + 0.8 * ((others.index(each.group) + 0.5) / len(others) - 0.5), each)
            for row, audit in enumerate(audits)
            for each in audit.disparities
            if each.metric == metric
        ]
        self._forest(results, overall, metric, [each.segment or tr("all") for each in audits], placed)
        self.wanted_height = 130 + len(audits) * max(20, 9 * len(others))
        return True


class AlongChart(Chart):
    def _draw(self, results: Results, focus: Focus) -> bool:
        audit, tr = results.audit(focus.policy, focus.attribute), self.translator.tr
        titles: dict[RateName, str] = {"approval_rate": tr("all applicants"), "tpr": tr("good applicants (TPR)")}
        rates = [rate for rate in titles if any(each.counts.share(rate) for each in audit.along)]
        if not rates:
            return False
        self.title.setText(tr("Approvals along {attribute}: {policy}, on {rows}", **_scope(results, audit)))
        panel = self.panel(focus.attribute, self.term("rate.approval_rate"))
        self.as_percent(panel, "left")
        for rate, colour in zip(rates, (self.theme.ink, PALETTE[5]), strict=False):
            self._band(panel, audit, rate, colour)
            self.key(colour, "—", titles[rate])
        for edge in results.attributes[focus.attribute].edges:
            panel.addItem(pg.InfiniteLine(edge, pen=dashed(PALETTE[0], 1.3)))
        self.key(PALETTE[0], "|", tr("limit between groups"))
        self.remark(tr("Shading is the 95% interval."))
        panel.enableAutoRange()
        return True

    def _band(self, panel: Any, audit: Audit, rate: RateName, colour: str) -> None:
        shares = [(each.mean, share) for each in audit.along if (share := each.counts.share(rate))]
        edges = ([(at, rate_limits(share)[side]) for at, share in shares] for side in (0, 1))
        low, high = (self.line(panel, each, None) for each in edges)
        panel.addItem(pg.FillBetweenItem(low, high, faded(colour, 0.16)))
        self.line(panel, [(at, share.rate) for at, share in shares], pg.mkPen(colour, width=2))
