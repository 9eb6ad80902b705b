"""Intervals and tests, in closed form from the counts. Those of estimated groups are normal, with sandwich errors."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from scipy.special import gammaln

from fairdesk.engine.i18n import Message
from fairdesk.engine.measure.counts import Share
from fairdesk.engine.measure.sandwich import covariance, variance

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


def rate_limits(share: Share) -> tuple[float, float]:
    if not share.products:
        return wilson(share)
    _, low, high = mover([(1.0, share)])
    return max(low, 0.0), min(high, 1.0)


def rate_estimate(share: Share | None) -> Estimate:
    return Estimate(share.rate, *rate_limits(share)) if share and share.is_measurable else Estimate()


def _sandwich_variance(terms: list[tuple[float, Share]]) -> float:
    """Of Σ coefficient × rate, over estimated groups. Where all are approved, it is still that of two decisions."""
    least = sum((2 * coefficient / share.effective_size) ** 2 for coefficient, share in terms)
    return max(variance([(coefficient, share.weighted) for coefficient, share in terms]), least)


def mover(terms: list[tuple[float, Share]], z: float = Z95) -> tuple[float, float, float]:
    """Σ coefficient × rate, with its limits (Zou, Huang and Zhang 2009). For two rates this is Newcombe's interval."""
    if terms[0][1].products:
        value, half = sum(weight * share.rate for weight, share in terms), z * math.sqrt(_sandwich_variance(terms))
        return value, value - half, value + half
    value = below = above = 0.0
    for coefficient, share in terms:
        low, high = sorted(coefficient * limit for limit in wilson(share, z))
        term = coefficient * share.rate
        value, below, above = value + term, below + (term - low) ** 2, above + (high - term) ** 2
    return value, value - math.sqrt(below), value + math.sqrt(above)


def ratio_interval(top: Share, bottom: Share, z: float = Z95) -> tuple[float, float]:
    """MOVER on Wilson's limits for top ÷ bottom (Donner and Zou 2012). The bottom rate must be above 0."""
    if not z:
        return top.rate / bottom.rate, top.rate / bottom.rate
    if top.products:
        return _fieller(top, bottom, z)
    inverse = _lowest_ratio(bottom, top, z)
    return _lowest_ratio(top, bottom, z), 1 / inverse


def _fieller(top: Share, bottom: Share, z: float) -> tuple[float, float]:
    """Fieller's limits (1954). There is no upper one if the bottom rate may be 0."""
    a, c = (each.rate**2 - z * z * _sandwich_variance([(1.0, each)]) for each in (bottom, top))
    b = top.rate * bottom.rate - z * z * covariance(top.weighted, bottom.weighted)
    root = b + math.sqrt(max(0.0, b * b - a * c))
    return c / root if min(c, root) > 0 else 0.0, root / a if a > 0 else math.inf


def _lowest_ratio(top: Share, bottom: Share, z: float) -> float:
    # The published root, times its conjugate: as printed it is 0/0 where the upper limit is twice the rate.
    low, high = wilson(top, z)[0], wilson(bottom, z)[1]
    product = top.rate * bottom.rate
    above, below = low * (2 * top.rate - low), high * (2 * bottom.rate - high)
    return above / (product + math.sqrt(max(0.0, product**2 - above * below))) if above > 0 else 0.0


def parity_test(first: Share, second: Share) -> float:
    """The two-sided p-value of equal rates: the pooled z test, or Fisher's where an expected cell is small."""
    if first.products:
        return normal_test((first.rate - second.rate) / math.sqrt(_sandwich_variance([(1.0, first), (-1.0, second)])))
    whole, part = first.whole + second.whole, first.part + second.part
    if min(first.whole, second.whole) * min(part, whole - part) / whole < SMALLEST_EXPECTED_CELL:
        return _fisher(first, second)
    pooled = part * (whole - part) / whole / (first.whole * second.whole)
    return normal_test((first.rate - second.rate) / math.sqrt(pooled))


def normal_test(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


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
