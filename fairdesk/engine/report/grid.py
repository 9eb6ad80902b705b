"""The grid of findings: for each attribute and each measure, the gap that leads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb
from typing import Literal

from fairdesk.engine.display.phrases import in_units
from fairdesk.engine.display.view import Entry, View
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.findings import SEVERITY, Disparity, Finding
from fairdesk.engine.measure.intervals import Estimate
from fairdesk.engine.measure.metrics import RATES, is_against, is_ratio, measure
from fairdesk.engine.measure.sizes import SMALL_GROUP, large_groups
from fairdesk.engine.report.adjusted_gaps import ADJUSTED, is_explained
from fairdesk.engine.report.gap_phrases import worse_first
from fairdesk.engine.report.gaps import pair_disparity
from fairdesk.engine.report.ranking import applicants_behind, is_allowed, is_minor, people_affected
from fairdesk.engine.results import Audit, Results
from fairdesk.engine.study.schema import Metric, PriceUnit

Measure = Literal["approval", "controls", "price", "withdrawal", "good"]
METRICS: dict[Measure, tuple[Metric, ...]] = {
    "approval": ("approval_gap", "denial_ratio", "impact_ratio"),
    "controls": ("adjusted_approval_gap",),
    "price": ("price_gap",),
    "withdrawal": ("withdrawal_gap",),
    "good": ("eod",),
}
"""A measure shows its first metric, unless a later one has a graver finding."""
MARKS: dict[Finding | None, str] = {"material": "■", "inconclusive": "◪", "below_threshold": "□", None: "○"}


@dataclass(frozen=True)
class Gap:
    """`worse` fares worse than `better` by `estimate`. `others` counts the other groups with a material finding.

    `pairs` is over 1 where it is the widest of so many pairs, and its interval allows for that. `other_pair` says
    that `better` must be named, since it is neither the reference nor the only other group.
    """

    attribute: str
    measure: Measure
    disparity: Disparity
    worse: str
    better: str
    estimate: Estimate
    unit: PriceUnit | None
    affected: float
    minor: bool
    allowed: bool
    explained: bool = False
    pairs: int = 1
    others: int = 0
    other_pair: bool = False

    @property
    def finding(self) -> Finding | None:
        return self.disparity.finding

    @property
    def metric(self) -> Metric:
        return self.disparity.metric

    @property
    def standing(self) -> tuple[bool, bool, float]:
        """Sorts the gravest first, as the headlines do."""
        adjusted = self.metric.startswith("adjusted") and self.finding == "material"
        return self.allowed, self.minor, -0.5 if adjusted else 0.5 if self.explained else SEVERITY.index(self.finding)

    @property
    def favours(self) -> bool:
        """Whether it is the reference that fares worse."""
        return self.worse != self.disparity.group

    @property
    def group(self) -> Message | str:
        """A bare code would read as a figure."""
        return say("grid.coded", attribute=self.attribute, code=self.worse) if self.worse.isdigit() else self.worse

    @property
    def who(self) -> Message | str:
        group = say("grid.against", group=self.group, better=self.better) if self.other_pair else self.group
        group = say("grid.with_others", gap=group, n=self.others) if self.others else group
        return say("grid.allowed", group=group) if self.allowed and self.finding == "material" else group

    @property
    def short_figure(self) -> Message:
        figure = self.figure
        return say("grid.bp", **figure.values) if figure.key == "as.basis_points" else figure

    @property
    def figure(self) -> Message:
        if is_ratio(self.metric):
            return say("grid.times", value=round(self.estimate.value or 0, 2))
        return in_units(self.metric, self.estimate.value, unit=self.unit)

    @property
    def direction(self) -> Message:
        return say(f"grid.direction.{self.metric if is_ratio(self.metric) else self.measure}")

    @property
    def words(self) -> Message:
        """As in "women, 9.0 points lower"."""
        return say("grid.gap", group=self.group, figure=self.short_figure, direction=self.direction)


@dataclass(frozen=True)
class Grid:
    """A cell with no gap has the reason."""

    attributes: tuple[str, ...]
    measures: tuple[Measure, ...]
    cells: dict[tuple[str, Measure], Gap | Message]

    @property
    def gaps(self) -> list[Gap]:
        return [each for each in self.cells.values() if isinstance(each, Gap)]

    @property
    def measured(self) -> tuple[Measure, ...]:
        return tuple(each for each in self.measures if any(gap.measure == each for gap in self.gaps))

    def view(self, rows: int | None = None) -> View:
        """Only the measures that have a figure."""
        lines = [(Entry(name), *(_entry(self.cells[name, x]) for x in self.measured)) for name in self.attributes]
        return View(("heading.attribute", *(f"grid.{each}" for each in self.measured)), lines[:rows])


def findings_grid(results: Results, policy: str | None = None) -> Grid:
    """By default of the audited policy. The attributes with the gravest findings come first."""
    audits = [results.audit(policy or results.audited.name, name) for name in results.attributes]
    cells = {(audit.attribute, each): _cell(results, audit, each) for audit in audits for each in METRICS}
    withdrawals = any(isinstance(cells[name, "withdrawal"], Gap) for name in results.attributes)

    def rank(name: str) -> tuple[object, ...]:
        own = (gap.standing for (attribute, _), gap in cells.items() if attribute == name and isinstance(gap, Gap))
        return results.attributes[name].crossed, min(own, default=(True, True, len(SEVERITY)))

    measures = tuple(each for each in METRICS if each != "withdrawal" or withdrawals)
    return Grid(tuple(sorted(results.attributes, key=rank)), measures, cells)


def _entry(cell: Gap | Message) -> Entry:
    if isinstance(cell, Message):
        return Entry(None, note=cell)
    words = say("grid.gap", group=cell.who, figure=cell.short_figure, direction=cell.direction)
    return Entry(say("grid.marked", mark=MARKS[cell.finding], gap=words), finding=cell.finding)


def _cell(results: Results, audit: Audit, kind: Measure) -> Gap | Message:
    metrics = METRICS[kind]
    if kind == "price" and not audit.within_bands and any(_measured(audit, "adjusted_price_gap")):
        metrics = ("adjusted_price_gap",)
    found = [_gap(results, audit, kind, each) for metric in metrics for each in _measured(audit, metric)]
    if kind == "controls" and audit.within_bands:
        return say("controls.within_bands")
    if kind in ("approval", "good"):
        found += _widest(results, audit, kind, metrics[0])
    if not found and kind == "good" and not results.study.outcome:
        return say("grid.good.needs")
    if not found:
        own = (each.estimate.reason for each in audit.disparities if each.metric in metrics)
        return next(filter(None, own), say(f"grid.{kind}.needs"))
    first = min(found, key=lambda x: (x.standing, x.favours, x.pairs > 1, metrics.index(x.metric), -x.affected))
    material = {each.disparity.group for each in found if each.finding == "material" and each.pairs == 1}
    other_pair = first.better != audit.reference and len(audit.known) > 2
    return replace(first, others=len(material - {first.disparity.group, first.better}), other_pair=other_pair)


def _measured(audit: Audit, metric: Metric) -> Iterator[Disparity]:
    """A ratio only stands in for the gap in points where it has a threshold to be judged by."""
    own = (each for each in audit.disparities if each.metric == metric and each.group in audit.known)
    return (each for each in own if each.estimate.value is not None and (each.finding or not is_ratio(metric)))


def _gap(results: Results, audit: Audit, kind: Measure, found: Disparity) -> Gap:
    metric, group = found.metric, found.group
    worse, better, estimate = worse_first(audit, found)
    if is_ratio(metric) and not is_against(metric, found.estimate.value or 0.0):
        turned = measure(metric, audit.counts[audit.reference], audit.counts[group])
        worse, better, estimate = (worse, better, estimate) if turned.value is None else (better, worse, turned)
    allowed = is_allowed(results.attributes[audit.attribute], found)
    explained = found.finding == "material" and metric in ADJUSTED and is_explained(audit, group, metric)
    weight = people_affected(audit, found), is_minor(audit, found), allowed, explained
    return Gap(audit.attribute, kind, found, worse, better, estimate, audit.price_unit, *weight)


def _widest(results: Results, audit: Audit, kind: Measure, metric: Metric) -> Iterator[Gap]:
    """The widest pair of large groups, if the reference is not in it and no controls speak for its groups."""
    rates = {group: x for group, counts in audit.known.items() if (x := counts.rate(RATES[metric][0])) is not None}
    sizes = {group: applicants_behind(audit, group, metric) for group in rates}
    if len(large := large_groups(sizes)) < 2:
        return
    worse, *_, better = sorted(large, key=rates.__getitem__)
    if audit.reference in (worse, better) or (kind == "approval" and any(_measured(audit, "adjusted_approval_gap"))):
        return
    found = pair_disparity(results, audit, metric, worse, better, pairs := comb(len(large), 2))
    if found.estimate.value is not None:
        allowed = results.attributes[audit.attribute].favours_elders(worse, True, better)
        weight = found.estimate.value * sizes[worse], min(sizes[worse], sizes[better]) < SMALL_GROUP, allowed
        yield Gap(audit.attribute, kind, found, worse, better, found.estimate, None, *weight, pairs=pairs)
