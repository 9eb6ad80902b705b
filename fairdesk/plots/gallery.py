"""Every plot that a run has, for export."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdesk.engine.results import Results
from fairdesk.plots.causes import CalibrationChart, DriversChart, ProxyChart
from fairdesk.plots.chart import Chart, Focus
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart
from fairdesk.plots.roc import RocChart
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods


@dataclass(frozen=True)
class Plot:
    """`subject` is the attribute, method or policy that tells it from others of its kind."""

    kind: str
    subject: str
    chart: type[Chart]
    focus: Focus
    height: int = 460


def every_plot(results: Results, chosen: str | None = None) -> Iterator[Plot]:
    """Some turn out to have nothing to show."""
    remedies, audited = results.remedies, results.audited.name
    if remedies:
        focus = Focus(chosen or results.default_policy, remedies.attribute)
        yield Plot("tradeoff", "", TradeOffChart, focus, 560)
        yield Plot("tradeoff", "all", TradeOffChart, replace(focus, zoomed=False), 560)
        if not results.study.split.in_sample:
            yield Plot("tradeoff", "tune", TradeOffChart, replace(focus, on_tune=True), 560)
        for method in swept_methods(results):
            yield Plot("sweep", method, SweepChart, replace(focus, method=method), 380)
        if focus.policy != audited:
            yield Plot("rates_after", remedies.attribute, RatesChart, focus, 0)
        for name in results.chosen:
            if name == focus.policy or results.candidates[name].policy.method in ("flip", "group_cutoffs"):
                yield Plot("roc_after", name, RocChart, replace(focus, policy=name), 680)
    for attribute, groups in results.attributes.items():
        focus = Focus(audited, attribute)
        yield Plot("rates", attribute, RatesChart, focus, 0)
        yield Plot("gaps", attribute, GapsChart, focus, 0)
        yield Plot("drivers", attribute, DriversChart, focus, 0)
        if not groups.crossed:
            yield Plot("segments", attribute, SegmentsChart, focus, 0)
            yield Plot("along", attribute, AlongChart, focus)
            yield Plot("proxies", attribute, ProxyChart, focus, 0)
            yield Plot("calibration", attribute, CalibrationChart, focus)
            yield Plot("roc", attribute, RocChart, replace(focus, policy=results.study.base), 680)
