"""Every plot that a run has, for export."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairdesk.engine.analyses.registry import ANALYSES, findings_of
from fairdesk.engine.audit.results import Results
from fairdesk.engine.base import ENGLISH
from fairdesk.engine.exhibits.exhibit import Focus
from fairdesk.engine.remedies.registry import CORRECTIONS
from fairdesk.engine.report.proposal import limit_of, proposed
from fairdesk.engine.report.verdict import causes_focus, lead_of
from fairdesk.plots.analysis import AnalysisChart
from fairdesk.plots.chart import Chart
from fairdesk.plots.options import OptionsChart, ProposalChart
from fairdesk.plots.rates import AlongChart, GapsChart, RatesChart, SegmentsChart
from fairdesk.plots.roc import RocChart
from fairdesk.plots.scorecard import ScorecardChart
from fairdesk.plots.tradeoff import SweepChart, TradeOffChart, swept_methods

WIDTH, BRIEF_WIDTH, TALLEST_IN_BRIEF, MAP_IN_BRIEF = 900, 720, 280, 370


@dataclass(frozen=True)
class Export:
    """A plot to export. `subject` is the attribute, method or policy that is plotted."""

    kind: str
    subject: str
    chart: type[Chart]
    focus: Focus
    height: int = 0
    width: int = WIDTH


def map_focus(results: Results) -> Focus:
    """The redlining map or, for want of shapes, every lender's share."""
    stage = "lenders" if ANALYSES["redlining"].of(results).no_map else "map"
    return Focus(results.audited.name, next(iter(results.attributes)), analysis="redlining", stage=stage)


def brief_plots(results: Results, chosen: str | None) -> Iterator[Export]:
    """The proposal against today or, for want of one, the gap of the verdict; and what that gap is made of."""
    findings = findings_of(results)
    lead, candidate = lead_of(results, findings), proposed(results, chosen)
    if results.remedies and candidate and candidate is not results.base and candidate.gap.value is not None:
        height = min(100 + 30 * len(results.remedies.groups), TALLEST_IN_BRIEF)
        yield Export("lead", "", ProposalChart, Focus(candidate.name, results.remedies.attribute), height, BRIEF_WIDTH)
    elif (gap := lead.finding) and gap.place is None and not gap.label:
        height = min(130 + 24 * len(results.attributes[gap.attribute].names), TALLEST_IN_BRIEF)
        focus = Focus(results.audited.name, gap.attribute, gap.segment, metric=gap.measure, brief=True)
        yield Export("lead", "", GapsChart, focus, height, BRIEF_WIDTH)
    if any(each.label and each.is_material for each in findings):
        yield Export("map", "", AnalysisChart, map_focus(results), MAP_IN_BRIEF, BRIEF_WIDTH)
    yield Export("why", "", AnalysisChart, replace(causes_focus(results, findings), brief=True), 220, BRIEF_WIDTH)


def every_plot(results: Results, chosen: str | None = None, limit: float | None = None) -> Iterator[Export]:
    """The plots of a full export. Some turn out to have nothing to show."""
    remedies, audited = results.remedies, results.audited.name
    if remedies:
        focus = Focus(chosen or results.default_policy, remedies.attribute)
        focus = replace(focus, limit=limit_of(results, results.candidates[focus.policy], limit))
        yield Export("options", "", OptionsChart, focus, 460)
        yield Export("tradeoff", "", TradeOffChart, focus, 560)
        yield Export("tradeoff", "all", TradeOffChart, replace(focus, zoomed=False, beaten=True), 560)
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
                yield Export("roc_after", name, RocChart, replace(focus, policy=name), 520)
    yield from _of_analyses(results, Focus(audited, next(iter(results.attributes))), by_attribute=False)
    for attribute, groups in results.attributes.items():
        focus = Focus(audited, attribute)
        yield Export("rates", attribute, RatesChart, focus)
        yield Export("gaps", attribute, GapsChart, focus)
        yield from _of_analyses(results, focus, by_attribute=True)
        if not groups.crossed:
            yield Export("segments", attribute, SegmentsChart, focus)
            yield Export("along", attribute, AlongChart, focus)
            yield Export("roc", attribute, RocChart, replace(focus, policy=results.study.base), 520)


def _of_analyses(results: Results, focus: Focus, by_attribute: bool) -> Iterator[Export]:
    for analysis in (each for each in ANALYSES.values() if each.by_attribute == by_attribute):
        for exhibit in (each for each in analysis.exhibits(results, focus, ENGLISH) if each.plot):
            own = replace(focus, analysis=analysis.name, stage=exhibit.stage)
            yield Export(analysis.figure_name(exhibit), focus.attribute if by_attribute else "", AnalysisChart, own)
