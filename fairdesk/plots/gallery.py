"""Every plot that a run has, for export."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdesk.engine.analyses.analysis import figure_kind
from fairdesk.engine.analyses.registry import ANALYSES
from fairdesk.engine.display.focus import Focus
from fairdesk.engine.repair.registry import CORRECTIONS
from fairdesk.engine.report.brief import causes_focus
from fairdesk.engine.report.grid import findings_grid
from fairdesk.engine.report.proposal import limit_of, proposed
from fairdesk.engine.report.verdict import lead_finding
from fairdesk.engine.results import Results
from fairdesk.plots.analysis import AnalysisChart
from fairdesk.plots.chart import Chart
from fairdesk.plots.options import OptionsChart, ProposalChart
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart
from fairdesk.plots.roc import RocChart
from fairdesk.plots.scorecard import ScorecardChart
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods

WIDTH, BRIEF_WIDTH, TALLEST_IN_BRIEF = 900, 720, 280


@dataclass(frozen=True)
class Export:
    """`subject` is the attribute, method or policy that is plotted."""

    kind: str
    subject: str
    chart: type[Chart]
    focus: Focus
    height: int = 0
    width: int = WIDTH


def brief_plots(results: Results, chosen: str | None) -> Iterator[Export]:
    """The proposal against today or, for want of one, the gap of the verdict; and what that gap is made of."""
    grid = findings_grid(results)
    lead, candidate = lead_finding(results, grid), proposed(results, chosen)
    if results.remedies and candidate and candidate is not results.base and candidate.gap.value is not None:
        height = min(100 + 30 * len(results.remedies.groups), TALLEST_IN_BRIEF)
        yield Export("lead", "", ProposalChart, Focus(candidate.name, results.remedies.attribute), height, BRIEF_WIDTH)
    elif gap := lead.gap:
        height = min(130 + 24 * len(results.attributes[gap.attribute].names), TALLEST_IN_BRIEF)
        focus = Focus(results.audited.name, gap.attribute, metric=gap.metric, brief=True)
        yield Export("lead", "", GapsChart, focus, height, BRIEF_WIDTH)
    yield Export("why", "", AnalysisChart, replace(causes_focus(results, grid), brief=True), 220, BRIEF_WIDTH)


def every_plot(results: Results, chosen: str | None = None, limit: float | None = None) -> Iterator[Export]:
    """Some turn out to have nothing to show."""
    remedies, audited = results.remedies, results.audited.name
    if remedies:
        focus = Focus(chosen or results.default_policy, remedies.attribute)
        focus = replace(focus, limit=limit_of(results, results.candidates[focus.policy], limit))
        yield Export("options", "", OptionsChart, focus, 380)
        yield Export("tradeoff", "", TradeOffChart, focus, 560)
        yield Export("tradeoff", "all", TradeOffChart, replace(focus, zoomed=False), 560)
        if not results.study.split.in_sample:
            yield Export("tradeoff", "tune", TradeOffChart, replace(focus, on_tune=True), 560)
        for method in swept_methods(results):
            yield Export("sweep", method, SweepChart, replace(focus, method=method), 380)
        if focus.policy != audited:
            yield Export("rates_after", remedies.attribute, RatesChart, focus)
        recommended = (each.recommended for each in results.verdicts if each.recommended)
        reviewed = (each.for_review for each in results.verdicts[-1:] if each.for_review)
        for name in dict.fromkeys([focus.policy, *recommended, *reviewed]):
            yield Export("scorecard", name, ScorecardChart, replace(focus, policy=name))
        for name in results.chosen:
            if name == focus.policy or results.candidates[name].policy.method in CORRECTIONS:
                yield Export("roc_after", name, RocChart, replace(focus, policy=name), 680)
    for name in (name for name, analysis in ANALYSES.items() if not analysis.by_attribute):
        yield Export(name, "", AnalysisChart, Focus(audited, next(iter(results.attributes)), analysis=name))
    for attribute, groups in results.attributes.items():
        focus = Focus(audited, attribute)
        yield Export("rates", attribute, RatesChart, focus)
        yield Export("gaps", attribute, GapsChart, focus)
        for name, analysis in ANALYSES.items():
            if analysis.by_attribute and (kind := analysis.figure_name(groups)):
                for each in analysis.each_target(results, replace(focus, analysis=name)):
                    yield Export(figure_kind(kind, each), attribute, AnalysisChart, each)
        if not groups.crossed:
            yield Export("segments", attribute, SegmentsChart, focus)
            yield Export("along", attribute, AlongChart, focus)
            yield Export("roc", attribute, RocChart, replace(focus, policy=results.study.base), 680)
