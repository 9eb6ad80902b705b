"""Estimates with their intervals and tests, and the corrections for many comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import gammaln, stdtr, stdtrit

from fairdesk.engine.base import Message
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.sandwich import covariance, gap_variance, variance

ALPHA = 0.05
SMALLEST_EXPECTED_CELL = 30


def z_for(tail: float) -> float:
    """The normal deviate that leaves `tail` above it."""
    return NormalDist().inv_cdf(1 - tail)


Z95 = z_for(ALPHA / 2)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95% interval and the p-value of parity, or the reason why there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    reason: Message | None = None


def wilson(share: Share, z: float = Z95) -> tuple[float, float]:
    """Wilson's score interval for a rate (1927)."""
    part, whole = share.part, share.whole
    centre = (part + z * z / 2) / (whole + z * z)
    half = z * math.sqrt(max(0.0, part * (whole - part)) / whole + z * z / 4) / (whole + z * z)
    high = min(1.0, centre + half) if part < whole else 1.0
    # From the product of the two limits: centre − half cancels to 0 for the tiny expected counts of a randomised rule.
    return (part * part / (whole * (whole + z * z) * high) if part > 0 else 0.0), high


def rate_limits(share: Share, z: float = Z95) -> tuple[float, float]:
    """Wilson's. An estimated group has the sandwich's, or Wilson's at its effective size where those are wider:
    if the few rows that weigh most are all approved, the sandwich sees no spread.
    """
    if not share.products:
        return wilson(share, z)
    rate, size = share.rate, share.effective_size
    half = z * math.sqrt(variance([(1.0, share.weighted)]))
    low, high = wilson(Share(min(max(rate, 0), 1) * size, size), z)
    return min(low, rate - half), max(high, rate + half)


def rate_estimate(share: Share | None, overall: float | None = None) -> Estimate:
    """An estimated group's distance from the `overall` rate is in as much doubt as its gaps are."""
    if not share or not share.is_measurable:
        return Estimate()
    low, high = rate_limits(share)
    if share.products and overall is not None:
        ends = [end + (end - overall) * (scale - 1) for end in (low, high) for scale in share.products.scales]
        low, high = min(ends), max(ends)
    return Estimate(share.rate, max(low, 0.0), min(high, 1.0))


def _correlation(first: Share, second: Share) -> float:
    """Declared groups share no applicant."""
    if not first.products:
        return 0.0
    spread = math.sqrt(math.prod(variance([(1.0, each.weighted)]) for each in (first, second)))
    return min(max(covariance(first.weighted, second.weighted) / spread, -1.0), 1.0) if spread else 0.0


def mover(terms: list[tuple[float, Share]], z: float = Z95) -> tuple[float, float, float]:
    """Σ coefficient × rate, with its limits (Zou, Huang and Zhang 2009). For two rates this is Newcombe's interval."""
    value = below = above = 0.0
    earlier: list[tuple[Share, float, float]] = []
    for coefficient, share in terms:
        low, high = sorted(coefficient * limit for limit in rate_limits(share, z))
        term, sign = coefficient * share.rate, math.copysign(1, coefficient)
        value, below, above = value + term, below + (term - low) ** 2, above + (high - term) ** 2
        for other, down, up in earlier if share.products else ():
            twice = 2 * sign * _correlation(share, other)
            below, above = below + twice * down * (term - low), above + twice * up * (high - term)
        earlier.append((share, sign * (term - low), sign * (high - term)))
    return value, value - math.sqrt(max(below, 0.0)), value + math.sqrt(max(above, 0.0))


def ratio_interval(top: Share, bottom: Share, z: float = Z95) -> tuple[float, float]:
    """MOVER for top ÷ bottom (Donner and Zou 2012). The bottom rate must be above 0.

    An estimated one that may be 0 leaves no upper limit.
    """
    if not z:
        return top.rate / bottom.rate, top.rate / bottom.rate
    inverse = _lowest_ratio(bottom, top, z)
    return _lowest_ratio(top, bottom, z), 1 / inverse if inverse else math.inf


def _lowest_ratio(top: Share, bottom: Share, z: float) -> float:
    # The published root, times its conjugate: as printed it is 0/0 where the upper limit is twice the rate.
    low, high = rate_limits(top, z)[0], rate_limits(bottom, z)[1]
    product = top.rate * bottom.rate - _correlation(top, bottom) * (top.rate - low) * (high - bottom.rate)
    above, below = low * (2 * top.rate - low), high * (2 * bottom.rate - high)
    root = product + math.sqrt(max(0.0, product**2 - above * below))
    return above / root if min(low, above, root) > 0 else 0.0


def parity_test(first: Share, second: Share) -> float:
    """The two-sided p-value of equal rates: the pooled z test, or Fisher's where an expected cell is small."""
    whole, part = first.whole + second.whole, first.part + second.part
    if first.products:
        spread = gap_variance(first.weighted, second.weighted, part * (whole - part) / whole**2)
        return normal_test((first.rate - second.rate) / math.sqrt(spread)) if spread > 1e-15 else 1.0
    if min(first.whole, second.whole) * min(part, whole - part) / whole < SMALLEST_EXPECTED_CELL:
        return _fisher(first, second)
    pooled = part * (whole - part) / whole / (first.whole * second.whole)
    return normal_test((first.rate - second.rate) / math.sqrt(pooled))


def normal_test(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def normal_estimate(value: float, error: float) -> Estimate:
    """A figure with its normal interval, and no test."""
    return Estimate(value, value - Z95 * error, value + Z95 * error)


def student_estimate(value: float, error: float, freedom: float) -> Estimate:
    """A figure with Student's interval and test."""
    half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Estimate(value, value - half, value + half, float(2 * stdtr(freedom, -abs(value) / error)))


def _fisher(first: Share, second: Share) -> float:
    """As scipy.stats.fisher_exact, which is too slow to follow a slider. Fractions of applicants are rounded."""
    (a, b), (c, d) = ((round(share.part), round(share.whole - share.part)) for share in (first, second))
    lowest, highest = max(0, a - d), a + min(b, c)
    # The smallest expected cell is under 30, so a table more than 1,000 from its expectation has no chance to speak of.
    expected = (a + b) * (a + c) // max(1, a + b + c + d)
    cells = np.arange(max(lowest, expected - 1000), min(highest, expected + 1000) + 1)
    if not cells[0] <= a <= cells[-1]:
        return 0.0
    logs = -(gammaln(cells + 1) + gammaln(a + b - cells + 1) + gammaln(a + c - cells + 1) + gammaln(d - a + cells + 1))
    chances = np.exp(logs - logs.max())
    return float(chances[logs <= logs[a - cells[0]] + 1e-7].sum() / chances.sum())


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's step-down correction (1979), over the tests that could be made."""
    ranked = sorted((p_value, place) for place, p_value in enumerate(p_values) if p_value is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p_value, place) in enumerate(ranked):
        corrected[place] = floor = min(1.0, max(floor, p_value * (len(ranked) - rank)))
    return corrected


FALSE_DISCOVERY_RATE = 0.025
"""For the focal points together, and as much again for the outliers: 5% in all."""


def q_values(p_values: Sequence[float | None]) -> list[float | None]:
    """Over the tests that could be made. SciPy's is in `scipy.stats`, which the packaged application leaves out."""
    made = np.array([each for each in p_values if each is not None])
    order, found = np.argsort(-made), np.empty(len(made))
    found[order] = np.minimum.accumulate(made[order] * len(made) / np.arange(len(made), 0, -1))
    adjusted = iter(found.tolist())
    return [None if each is None else next(adjusted) for each in p_values]


def is_discovery(q_value: float | None) -> bool:
    return q_value is not None and q_value < FALSE_DISCOVERY_RATE
