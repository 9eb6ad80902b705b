"""The gap that a repair must close: the widest over all pairs of its groups."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from math import comb

from fairdesk.engine.base import Message, say
from fairdesk.engine.stats.counts import ROUNDING, Counts, RateName, Share
from fairdesk.engine.stats.intervals import ALPHA, Estimate, mover, ratio_interval, z_for
from fairdesk.engine.stats.metrics import widened
from fairdesk.engine.study.schema import Criterion, Metric

RateWeights = dict[RateName, float]

CRITERION_RATES: dict[Criterion, tuple[RateWeights, ...]] = {
    "equal_opportunity": ({"tpr": 1.0},),
    "equalized_odds": ({"tpr": 1.0}, {"fpr": 1.0}),
    "average_odds": ({"tpr": 0.5, "fpr": 0.5},),
    "demographic_parity": ({"approval_rate": 1.0},),
    "relative_approval_gap": ({"approval_rate": 1.0},),
}
"""The one or two weighted sums of rates that each criterion equalises across groups."""
THRESHOLD_METRICS: dict[Criterion, Metric] = {
    "equal_opportunity": "eod",
    "equalized_odds": "eod",
    "average_odds": "aod",
    "demographic_parity": "approval_gap",
    "relative_approval_gap": "impact_ratio",
}
USUAL_THRESHOLDS: dict[Metric, float] = {"eod": 0.05, "aod": 0.05, "approval_gap": 0.05, "impact_ratio": 0.8}


def threshold_of(criterion: Criterion, thresholds: Mapping[Metric, float]) -> float:
    """The gap beyond which a criterion is material. A profile that sets none is given the usual one."""
    metric = THRESHOLD_METRICS[criterion]
    threshold = thresholds.get(metric, USUAL_THRESHOLDS[metric])
    return round(1 - min(threshold, 1 / threshold), 6) if metric == "impact_ratio" else threshold


def rates_of(criterion: Criterion) -> tuple[RateName, ...]:
    return tuple(rate for weights in CRITERION_RATES[criterion] for rate in weights)


def within(gap: float | None, limit: float) -> bool:
    return gap is not None and gap <= limit + ROUNDING


def why_no_gap(criterion: Criterion, groups: Mapping[str, Counts]) -> Message | None:
    for name, counts in groups.items():
        for rate in rates_of(criterion):
            if reason := counts.why_no(rate, name):
                return reason
    if criterion == "relative_approval_gap" and not any(counts.approved for counts in groups.values()):
        return say("reason.refuses_everyone")
    return None


def level(weights: RateWeights, counts: Counts) -> float:
    return sum(weight * _share(counts, rate).rate for rate, weight in weights.items())


def extremes(criterion: Criterion, groups: Mapping[str, Counts]) -> tuple[str, str, RateWeights]:
    """The worse-off and the better-off group of the widest pair, and the rates that differ. The gap must exist."""
    by_weighting = [
        ({name: level(weights, counts) for name, counts in groups.items()}, weights)
        for weights in CRITERION_RATES[criterion]
    ]
    levels, weights = max(by_weighting, key=lambda pair: max(pair[0].values()) - min(pair[0].values()))
    ranked = sorted(levels, key=levels.__getitem__)
    return ranked[0], ranked[-1], weights


def widest_gap(criterion: Criterion, groups: Mapping[str, Counts]) -> float | None:
    if why_no_gap(criterion, groups):
        return None
    worse, better, weights = extremes(criterion, groups)
    lowest, highest = level(weights, groups[worse]), level(weights, groups[better])
    return 1 - lowest / highest if criterion == "relative_approval_gap" else highest - lowest


def gap_estimate(criterion: Criterion, groups: Mapping[str, Counts]) -> Estimate:
    """The widest gap, with a 95% interval that allows for its being the widest (Bonferroni over pairs and rates)."""
    if reason := why_no_gap(criterion, groups):
        return Estimate(reason=reason)
    z = z_for(ALPHA / 2 / (comb(len(groups), 2) * len(CRITERION_RATES[criterion])))
    lows, highs = zip(*_pair_limits(criterion, groups, z), strict=True)
    gap = Estimate(widest_gap(criterion, groups), max(0.0, *lows), max(highs))
    return widened("approval_gap", gap, *groups.values())


def gap_bound(
    criterion: Criterion, groups: Mapping[str, Counts], confidence: float | None, searched: int = 0
) -> float | None:
    """What must be within a limit: the gap itself or, with `confidence`, the highest one-sided bound of a pair."""
    if confidence is None or why_no_gap(criterion, groups):
        return widest_gap(criterion, groups)
    z = bound_z(criterion, len(groups), confidence, searched)
    return max(high for _, high in _pair_limits(criterion, groups, z))


def bound_z(criterion: Criterion, groups: int, confidence: float, searched: int = 0) -> float:
    """Bonferroni over pairs and rates, and over at least two: a rule looks better on the rows that chose it.

    A search can profit from chance once for each input that it changes, so `searched` of them are also the least.
    """
    return z_for((1 - confidence) / max(2, searched, comb(groups, 2) * len(rates_of(criterion))))


def smallest_sample(criterion: Criterion, groups: Mapping[str, Counts]) -> tuple[float, str]:
    """The smallest number of applicants behind any rate that the criterion reads, and their group.

    An estimated group counts as the declared applicants who would give as precise a rate.
    """
    shares = ((counts.share(rate), name) for name, counts in groups.items() for rate in rates_of(criterion))
    return min((share.effective_size if share else 0.0, name) for share, name in shares)


def _pair_limits(criterion: Criterion, groups: Mapping[str, Counts], z: float) -> Iterator[tuple[float, float]]:
    """The lower and upper limit of the size of each pair's gap."""
    for pair in combinations([{rate: _share(x, rate) for rate in rates_of(criterion)} for x in groups.values()], 2):
        for weights in CRITERION_RATES[criterion]:
            if criterion == "relative_approval_gap":
                lower, higher = sorted((each["approval_rate"] for each in pair), key=lambda share: share.rate)
                low, high = ratio_interval(lower, higher, z) if higher.part else (0.0, 1.0)
                yield 1 - high, 1 - min(low, 1 / max(high, 1.0))
            else:
                signed = zip((1, -1), pair, strict=True)
                terms = [(sign * weights[rate], each[rate]) for sign, each in signed for rate in weights]
                _, low, high = mover(terms, z)
                yield max(low, -high), max(high, -low)


def _share(counts: Counts, rate: RateName) -> Share:
    share = counts.unchecked(rate)
    assert share, "why_no_gap is asked first"
    return share
