"""Whether a gap is material, below its threshold, or not settled by these applicants."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fairdesk.engine.base import say
from fairdesk.engine.stats.counts import ROUNDING, Counts, Share
from fairdesk.engine.stats.intervals import ALPHA, Z95, Estimate, holm, normal_test, z_for
from fairdesk.engine.stats.metrics import RATES, is_ratio, measure, widened, withdrawal_gap
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.study.schema import Metric

Judgement = Literal["material", "below_threshold", "inconclusive", "not_measurable"]
SEVERITY: tuple[Judgement | None, ...] = ("material", "inconclusive", None, "below_threshold", "not_measurable")
MOST_GROWTH = 2**14


@dataclass(frozen=True, slots=True)
class Disparity:
    """A group's gap on one metric, with its judgement.

    `needed` is the size of group that would settle an inconclusive finding, if the rates stayed as they are.
    A gap that was `named` in advance is judged with no allowance for the other comparisons.
    """

    group: str
    metric: Metric
    estimate: Estimate
    p_holm: float | None = None
    threshold: float | None = None
    finding: Judgement | None = None
    needed: int | None = None
    named: bool = False


def tolerated(metric: str, threshold: float) -> tuple[float, float]:
    """The values that a threshold lets pass, in either direction."""
    if is_ratio(metric):
        return min(threshold, 1 / threshold), max(threshold, 1 / threshold)
    return -threshold, threshold


def find(metric: str, estimate: Estimate, p_holm: float | None, threshold: float) -> Judgement:
    if estimate.value is None:
        return "not_measurable"
    if estimate.low is None or estimate.high is None:
        return "inconclusive"
    floor, ceiling = tolerated(metric, threshold)
    floor, ceiling = floor - ROUNDING, ceiling + ROUNDING
    parity = 1.0 if is_ratio(metric) else 0.0
    sure = not estimate.low <= parity <= estimate.high if p_holm is None else p_holm < ALPHA
    if sure and not floor <= estimate.value <= ceiling:
        return "material"
    return "below_threshold" if floor <= estimate.low and estimate.high <= ceiling else "inconclusive"


def with_findings(
    metric: Metric,
    estimates: Mapping[str, Estimate],
    threshold: float | None,
    counts: Mapping[str, Counts],
    reference: str,
    pairs: int = 1,
) -> list[Disparity]:
    """One metric's findings, with Holm's correction across the attribute's groups.

    The estimates of a pair that was picked as the widest of several `pairs` already allow for that.
    A group that is too small to judge is corrected for all the others, and they are not corrected for it.
    """
    p_values = {group: estimate.p_value for group, estimate in estimates.items()}
    judged = {group: p_value for group, p_value in p_values.items() if counts[group].applicants >= FEWEST_TO_JUDGE}
    corrected, tests = dict[str, float | None](), dict[str, int]()
    for family in (p_values, judged):
        corrected |= dict(zip(family, holm(list(family.values())), strict=True))
        tests |= dict.fromkeys(family, sum(p_value is not None for p_value in family.values()))
    disparities = []
    for group, estimate in estimates.items():
        p_holm, own, other = corrected[group], counts[group], counts[reference]
        whole = widened(metric, estimate, own, other)
        finding = None if threshold is None else find(metric, whole, p_holm, threshold)
        fewest, needed = min(own.applicants, other.applicants), None
        if finding == "material" and fewest < FEWEST_TO_JUDGE:
            finding = "inconclusive"
        if finding == "inconclusive" and threshold is not None:
            growth = _growth_to_settle(metric, estimate, own, other, threshold, tests[group], pairs)
            needed = math.ceil(max(growth, FEWEST_TO_JUDGE / fewest) * own.applicants) if growth else None
        disparities.append(Disparity(group, metric, whole, p_holm, threshold, finding, needed))
    return disparities


def compare_groups(counts: Mapping[str, Counts], reference: str, thresholds: Mapping[Metric, float]) -> list[Disparity]:
    """Every metric that comes from counts, for every group but the reference."""
    others = [group for group in counts if group != reference]
    found = []
    for metric in RATES:
        estimates = {group: measure(metric, counts[group], counts[reference], (group, reference)) for group in others}
        found += with_findings(metric, estimates, thresholds.get(metric), counts, reference)
    return found


def compare_withdrawals(shares: Mapping[str, Share], reference: str, threshold: float | None) -> list[Disparity]:
    """Rows with no withdrawn file at all may have been exported without them, so they show no parity."""
    others, found = [group for group in shares if group != reference], any(each.part for each in shares.values())
    none = Estimate(reason=say("reason.none_withdrawn"))
    estimates = {x: withdrawal_gap(shares[x], shares[reference], (x, reference)) if found else none for x in others}
    return with_findings("withdrawal_gap", estimates, threshold, files_behind(shares), reference)


def files_behind(withdrawn: Mapping[str, Share]) -> dict[str, Counts]:
    """Each group's decided and withdrawn files, as the sizes by which a withdrawal gap is judged."""
    return {group: Counts(unknown_refused=share.whole, products=share.products) for group, share in withdrawn.items()}


def _growth_to_settle(
    metric: Metric, estimate: Estimate, group: Counts, reference: Counts, threshold: float, tests: int, pairs: int
) -> float | None:
    """How many times larger both groups must be, to within 2%. None for a figure that sits on its threshold."""
    z = z_for(ALPHA / 2 / pairs)

    def settles(growth: float) -> bool:
        if metric in RATES and not group.products:
            grown = measure(metric, group.times(growth), reference.times(growth), z=z)
        else:
            grown = widened(metric, _narrowed(estimate, growth, float(is_ratio(metric))), group, reference)
        # Bonferroni stands in for Holm, which is never stricter.
        p_value = None if grown.p_value is None else grown.p_value * tests * pairs
        return find(metric, grown, p_value, threshold) != "inconclusive"

    low, high = 1.0, float(MOST_GROWTH)
    if not settles(high):
        return None
    while high > 1.02 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if settles(middle) else (middle, high)
    return high


def _narrowed(estimate: Estimate, growth: float, parity: float) -> Estimate:
    """A normal interval on `growth` times the applicants."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate
    half = (estimate.high - estimate.low) / 2 / math.sqrt(growth)
    p_value = None if estimate.p_value is None else normal_test((estimate.value - parity) * Z95 / half)
    return Estimate(estimate.value, estimate.value - half, estimate.value + half, p_value)
