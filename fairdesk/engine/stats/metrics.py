"""A group against its reference. A gap is reference minus group, and a ratio is group over reference."""

import math
from dataclasses import replace
from typing import cast

from fairdesk.engine.base import say
from fairdesk.engine.stats.counts import Counts, RateName, Share
from fairdesk.engine.stats.intervals import Z95, Estimate, mover, parity_test, ratio_interval
from fairdesk.engine.stats.means import Moments
from fairdesk.engine.study.schema import Metric

RATES: dict[Metric, tuple[RateName, ...]] = {
    "eod": ("tpr",),
    "aod": ("tpr", "fpr"),
    "fpr_gap": ("fpr",),
    "approval_gap": ("approval_rate",),
    "impact_ratio": ("approval_rate",),
    "denial_ratio": ("approval_rate",),
    "tpr_ratio": ("tpr",),
    "fpr_ratio": ("fpr",),
    "shortfall": ("approval_rate",),
}
"""The metrics that come from counts alone, and the rates that each reads."""


def metric_of_test(kind: str, test: str) -> Metric:
    """The name of one of a test's gaps, as in `adjusted_test_gap[Credit line]`."""
    return cast(Metric, f"{kind}[{test}]")


def is_of_test(metric: str) -> bool:
    return metric.endswith("]")


def is_ratio(metric: str) -> bool:
    return metric.endswith("_ratio")


def is_in_points(metric: str) -> bool:
    """Whether it is a difference of rates."""
    return not is_ratio(metric) and metric not in ("smd", "shortfall") and not metric.endswith(("price_gap", "]"))


def is_against(metric: str, value: float) -> bool:
    """Whether a figure is worse for the group than for its reference."""
    if not is_ratio(metric):
        return value > 0
    return value > 1 if metric.startswith("denial_") else value < 1


def measure(
    metric: Metric, group: Counts, reference: Counts, names: tuple[str, str] = ("", ""), z: float = Z95
) -> Estimate:
    """`names` are those of the group and the reference, for the reason why a figure is absent."""
    pairs = []
    for rate in RATES[metric]:
        own, other = group.share(rate), reference.share(rate)
        if not own or not other:
            return Estimate(reason=group.why_no(rate, names[0]) or reference.why_no(rate, names[1]))
        pairs.append((own, other))
    own, other = pairs[0]
    if metric == "denial_ratio":
        own, other = group.denials, reference.denials
    p_value = parity_test(own, other) if len(pairs) == 1 else None
    if is_ratio(metric):
        if not other.part:
            divisor = "denial_rate" if metric == "denial_ratio" else RATES[metric][0]
            return Estimate(reason=say(f"reason.zero_{divisor}", group=names[1]))
        low, high = ratio_interval(own, other, z)
        if math.isinf(high):
            return Estimate(reason=say("reason.unbounded_ratio", group=names[1]))
        return Estimate(own.rate / other.rate, low, high, p_value)
    scale = (group.applicants if metric == "shortfall" else 1.0) / len(pairs)
    value, low, high = mover([term for own, other in pairs for term in ((1.0, other), (-1.0, own))], z)
    return Estimate(scale * value, scale * low, scale * high, p_value)


def widened(metric: str, estimate: Estimate, *sides: Counts | Share | Moments) -> Estimate:
    """An estimated group's gap, with an interval that takes in what is unknown of the lender's mix and of real names.

    Those scale a gap and do not make one, so its test stays as it is.
    """
    scales = [scale for each in sides if each.products for scale in each.products.scales]
    if estimate.low is None or estimate.high is None or set(scales) <= {1.0}:
        return estimate

    def scaled(end: float, scale: float) -> float:
        if not is_ratio(metric):
            return min(max(end * scale, -1.0), 1.0) if is_in_points(metric) else end * scale
        # A ratio below 1 falls in a straight line at first, and never reaches 0.
        return float(end**scale if end > 1 else max(1 - (1 - end) * scale, max(end, 0.0) ** scale / 2))

    ends = [scaled(end, scale) for end in (estimate.low, estimate.high) for scale in (min(scales), max(scales))]
    return replace(estimate, low=min(ends), high=max(ends))


def withdrawal_gap(group: Share, reference: Share, names: tuple[str, str] = ("", "")) -> Estimate:
    """The group's share of files withdrawn, minus the reference's: as with every gap, positive is against it."""
    for name, share in zip(names, (group, reference), strict=True):
        if not share.is_measurable:
            return Estimate(reason=share.why_not(name) or say("reason.absent", group=name))
    return Estimate(*mover([(1.0, group), (-1.0, reference)]), parity_test(group, reference))
