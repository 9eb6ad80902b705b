"""A finding, the one order of all findings, and those that an audit's gaps give."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from operator import attrgetter

from fairdesk.engine.audit.results import Audit, Results
from fairdesk.engine.base import Message
from fairdesk.engine.stats.intervals import ALPHA, Estimate, z_for
from fairdesk.engine.stats.judgements import SEVERITY, Disparity, Judgement, find, with_findings
from fairdesk.engine.stats.metrics import RATES, is_against, is_of_test, is_ratio, measure
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE, SMALL_GROUP, large_groups
from fairdesk.engine.stats.stages import DENIAL, Stage
from fairdesk.engine.study.cells import UNKNOWN
from fairdesk.engine.study.schema import Metric

MOST_GROWTH = 20
ERROR_RATES = "error_rates"
"""The kind of a finding on the approvals of good applicants."""


@dataclass(frozen=True)
class Finding:
    """How one group fares against its reference, by one measure. A positive gap is against the group.

    `kind` is a stage's name, `ERROR_RATES`, or an analysis's own. `size` is the smaller side's applicants, and
    `affected` how many of the group would fare otherwise at the reference's rate.
    """

    kind: str
    attribute: str
    group: str
    reference: str
    measure: str
    unit: str | None
    estimate: Estimate
    threshold: float | None
    judgement: Judgement | None
    size: float
    affected: float = 0.0
    segment: str | None = None
    needed: int | None = None
    """The size of group that would settle it."""
    raw: "Finding | None" = None
    """The raw gap that stands beside a gap after controls, or the gap in points beside a ratio."""
    pairs: int = 1
    """Over 1 where it is the widest of so many pairs of groups, which its interval allows for."""
    allowed: bool = False
    """It is in favour of the elderly, as the law allows."""
    place: tuple[str, str] | None = None
    """A column and one of its values, such as a branch. Its gap is then the excess over the others'."""
    sentence: Message | None = None
    """An analysis's own words for it, which `detail` follows."""
    detail: Message | None = None
    label: Message | None = None
    """What it is about, where that is no group of applicants. Its figure is then never turned round."""

    @property
    def is_material(self) -> bool:
        return self.judgement == "material"

    @property
    def is_material_alone(self) -> bool:
        """Whether it would be material if it were the only comparison."""
        alone = self.threshold is not None and find(self.measure, self.estimate, self.estimate.p_value, self.threshold)
        return alone == "material" and self.is_significant and self.size >= FEWEST_TO_JUDGE

    @property
    def is_significant(self) -> bool:
        return self.estimate.low is not None and self.strength > 0

    @property
    def favours(self) -> bool:
        """Whether it is the reference that fares worse."""
        value = self.estimate.value or 0.0
        return not self.label and value != is_ratio(self.measure) and not is_against(self.measure, value)

    @property
    def worse(self) -> str:
        return self.reference if self.favours else self.group

    @property
    def better(self) -> str:
        return self.group if self.favours else self.reference

    @property
    def shortfall(self) -> Estimate:
        """The gap of the worse side against the better."""
        return turned(self.measure, self.estimate) if self.favours else self.estimate

    @property
    def strength(self) -> float:
        """The near end of the interval, as a multiple of the threshold. For a ratio, both are logarithms."""
        low, high = self.shortfall.low, self.shortfall.high
        if low is None or high is None:
            return -math.inf
        if not is_ratio(self.measure):
            return low / (self.threshold or high - low or 1.0)
        near = low if is_against(self.measure, 2.0) else 1 / high
        return math.log(near) / (abs(math.log(self.threshold or math.e)) or 1.0) if near > 0 else -math.inf

    @property
    def is_settled_soon(self) -> bool:
        """Whether it is inconclusive, and a number of applicants that the lender could come to have would settle it."""
        return bool(self.needed and self.needed <= MOST_GROWTH * self.size)

    @property
    def is_minor(self) -> bool:
        return self.size < SMALL_GROUP or UNKNOWN in (self.group, self.reference)

    @property
    def may_lead(self) -> bool:
        return not (self.is_minor or self.allowed)

    @property
    def has_material_raw_gap(self) -> bool:
        return bool(self.raw and self.raw.is_material)

    @property
    def explained(self) -> str | None:
        """Whether, beyond chance, the controls explain `all` of a material raw gap, or `most`: over half."""
        low, high = self.estimate.low, self.estimate.high
        if self.is_material or not self.raw or not self.raw.is_material or low is None or high is None:
            return None
        raw = self.raw.raw or self.raw
        most_left = max(low / (raw.estimate.value or math.inf), high / (raw.estimate.value or math.inf))
        if self.judgement == "below_threshold" and not self.is_significant and most_left < 1:
            return "all"
        return "most" if most_left <= 0.5 else None


def turned(metric: str, estimate: Estimate) -> Estimate:
    """The same gap or ratio, with the two sides swapped."""
    ends = (estimate.value, estimate.high, estimate.low)
    if is_ratio(metric):
        value, low, high = (None if each is None else 1 / each if each else math.inf for each in ends)
    else:
        value, low, high = (each and -each for each in ends)
    return Estimate(value, low, high, estimate.p_value)


def rank(finding: Finding, others: Iterable[Finding] = ()) -> tuple[object, ...]:
    """A finding's place among the `others`: see "The order of findings" in docs/methods.md."""
    in_part = finding.segment is not None or finding.place is not None
    standing: tuple[float, ...]
    if finding.is_material:
        standing = 0, finding.allowed, finding.is_minor, finding.favours, repeats(finding, others), bool(finding.place)
    else:
        unjudged = finding.judgement is None and finding.is_significant
        severity = 0.5 if finding.has_material_raw_gap else 0.75 if unjudged else SEVERITY.index(finding.judgement)
        standing = 1 + in_part, not finding.may_lead, severity, finding.favours, is_of_test(finding.measure), False
    shown = finding.raw if finding.raw and finding.raw.is_material and not finding.is_material else finding
    return *standing, -round(shown.strength, 9), -finding.affected


def repeats(finding: Finding, findings: Iterable[Finding]) -> bool:
    """Whether it is a segment's gap that the whole file has too, with no interval wholly beyond the whole file's."""
    subject = attrgetter("attribute", "group", "kind", "favours", "judgement")
    for whole in (x for x in findings if finding.segment and x.segment is None and subject(x) == subject(finding)):
        higher, lower = (finding, whole) if is_against(whole.measure, 2.0) else (whole, finding)
        # An estimated group's far end is stretched alike in both, so each interval counts by its shorter side.
        gaps = [(x.value or 0, x.low or 0, x.high or 0) for x in (higher.shortfall, lower.shortfall)]
        chance = sum(min(value - low, high - value) for value, low, high in gaps)
        return whole.measure != finding.measure or gaps[0][0] - gaps[1][0] <= chance
    return False


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The findings by rank, but that the first one that may lead does."""
    listed = list(findings)
    ranked = sorted(listed, key=lambda each: rank(each, listed))
    lead = next((place for place, each in enumerate(ranked) if each.may_lead), 0)
    return [*ranked[lead : lead + 1], *ranked[:lead], *ranked[lead + 1 :]]


def audit_findings(results: Results, audit: Audit) -> list[Finding]:
    """One finding for each stage and group that has a figure, and one for each group's good applicants."""
    found = []
    for stage in results.stages.values():
        # Each test would be one more chance to accuse the lender over those whose group is unknown.
        groups = [group for group in audit.compared if group != UNKNOWN or not stage.is_test]
        own = [x for group in groups if (x := stage_finding(results, audit, stage, group))]
        raw_denials = stage.name == DENIAL.name and not any(each.measure == stage.adjusted for each in own)
        found += _with_widest_pair(results, audit, own, stage.raw) if raw_denials else own
    good = (_finding(results, audit, ERROR_RATES, audit.disparity(group, "eod")) for group in audit.compared)
    return found + _with_widest_pair(results, audit, list(filter(None, good)), "eod")


def stage_finding(results: Results, audit: Audit, stage: Stage, group: str) -> Finding | None:
    """The gap after controls; or else the raw gap, or a ratio where only that is material."""
    raw = _finding(results, audit, stage.name, audit.disparity(group, stage.raw))
    if raw and not raw.is_material:
        ratios = (_finding(results, audit, stage.name, each) for each in _ratios(audit, stage, group))
        raw = next((replace(x, raw=raw, affected=raw.affected) for x in ratios if x and x.is_material), raw)
    after_controls = audit.disparity(group, stage.adjusted)
    if adjusted := _finding(results, audit, stage.name, after_controls):
        return replace(adjusted, raw=raw)
    if raw and raw.is_material and after_controls and raw.is_minor:
        # Its stage is judged after controls, for which so few applicants are too few.
        return replace(raw, judgement="inconclusive")
    return raw


def _ratios(audit: Audit, stage: Stage, group: str) -> Iterator[Disparity | None]:
    """Against a reference with no denial, the denial ratio has no value, but its inverse has."""
    own, reference = audit.counts[group], audit.counts[audit.reference]
    none_denied = reference.share("approval_rate") and not reference.refused
    for found in filter(None, (audit.disparity(group, metric) for metric in stage.ratios)):
        if found.metric == "denial_ratio" and none_denied and own.refused:
            inverse = {each: measure(found.metric, reference, audit.counts[each]) for each in audit.compared}
            judged = with_findings(found.metric, inverse, found.threshold, audit.counts, audit.reference)
            yield next(replace(x, estimate=turned(x.metric, x.estimate)) for x in judged if x.group == group)
        else:
            yield found


def _behind(results: Results, audit: Audit, kind: str, group: str) -> float:
    return audit.counts[group].good if kind == ERROR_RATES else audit.behind(group, results.stages[kind])


def _finding(
    results: Results, audit: Audit, kind: str, gap: Disparity | None, reference: str | None = None
) -> Finding | None:
    if not gap or gap.estimate.value is None or gap.group in audit.not_judged:
        return None
    reference, value = reference or audit.reference, gap.estimate.value
    own, other = (_behind(results, audit, kind, group) for group in (gap.group, reference))
    unit = "ratio" if is_ratio(gap.metric) else "share" if kind == ERROR_RATES else results.stages[kind].unit
    elders = results.attributes[audit.attribute].favours_elders(gap.group, is_against(gap.metric, value), reference)
    return Finding(
        *(kind, audit.attribute, gap.group, reference, gap.metric, unit, gap.estimate, gap.threshold, gap.finding),
        size=min(own, other),
        affected=own * abs(value) if unit == "share" else own,
        segment=audit.segment,
        needed=gap.needed,
        allowed=elders and gap.finding != "below_threshold",
    )


def _with_widest_pair(results: Results, audit: Audit, own: list[Finding], metric: Metric) -> list[Finding]:
    """Where the reference is at neither end, the worst-treated group is set against the best, if that is graver."""
    kind, (rate,) = ERROR_RATES if metric == "eod" else DENIAL.name, RATES[metric]
    rates = {group: x for group, counts in audit.known.items() if (x := counts.rate(rate)) is not None}
    judged = (group for group in rates if group not in audit.not_judged)
    large = large_groups({group: _behind(results, audit, kind, group) for group in judged})
    if len(large) < 2 or audit.segment is not None:
        return own
    worse, *_, better = sorted(large, key=rates.__getitem__)
    if audit.reference in (worse, better):
        return own
    pairs = math.comb(len(large), 2)
    estimate = measure(metric, audit.counts[worse], audit.counts[better], (worse, better), z_for(ALPHA / 2 / pairs))
    estimate = replace(estimate, p_value=estimate.p_value and min(1.0, estimate.p_value * pairs))
    threshold = results.thresholds_for(audit.policy).get(metric)
    (gap,) = with_findings(metric, {worse: estimate}, threshold, audit.counts, better, pairs)
    widest, others = _finding(results, audit, kind, gap, better), [each for each in own if each.group != worse]
    against_reference = (SEVERITY.index(x.judgement) for x in own if x.group == worse and not x.is_minor)
    if widest and SEVERITY.index(widest.judgement) < next(against_reference, len(SEVERITY)):
        return [*others, replace(widest, pairs=pairs)]
    return own
