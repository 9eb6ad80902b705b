"""One policy against another: the revenue that it gains or loses, and the applicants who change sides."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.base import say
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import HIGH, LOW
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.stats.counts import Counts, Tally
from fairdesk.engine.stats.intervals import Z95, Estimate, normal_estimate, rate_estimate


def revenue_difference(portfolio: Portfolio, new: Floats, old: Floats) -> tuple[float, float]:
    """The change per applicant, and its standard error. Randomised policies share each applicant's draw."""
    weight, shift = portfolio.weight * portfolio.priced, new - old
    if (size := float(weight.sum())) <= 1:
        return 0.0, math.inf
    mean = float(weight @ (shift * portfolio.profit)) / size
    # The mean square includes the randomisation: a decision changes with chance |shift|.
    variance = max(0.0, float(weight @ (np.abs(shift) * portfolio.profit**2)) - size * mean**2) / (size - 1)
    return mean, math.sqrt(variance / size)


def revenue_ratio(portfolio: Portfolio, new: Floats, old: Floats) -> Estimate:
    """The new revenue over the old, if that is positive, with Fieller's interval (1954).

    The interval has no ends where the old revenue cannot be told from nothing.
    """
    weight = portfolio.weight * portfolio.priced
    size, earned, squared = float(weight.sum()), weight * portfolio.profit, weight * portfolio.profit**2
    if size <= 1 or (below := float(earned @ old) / size) <= 0:
        return Estimate()
    above = float(earned @ new) / size

    def reduced(first: float, second: float, both: Floats) -> float:
        """The product of two means, less z² times their covariance."""
        return first * second - Z95**2 * (float(squared @ both) / size - first * second) / (size - 1)

    a, b, c = reduced(below, below, old), reduced(above, below, np.minimum(new, old)), reduced(above, above, new)
    if a <= 0:
        return Estimate(above / below)
    half = math.sqrt(max(b * b - a * c, 0.0))
    return Estimate(above / below, (b - half) / a, (b + half) / a)


def over_range(portfolio: Portfolio, measure: Callable[[Portfolio], Estimate], beyond: Flags | None = None) -> Estimate:
    """A figure at the central odds of the loans with no outcome, with an interval that takes in their whole range."""
    central = measure(portfolio)
    if not portfolio.unknown or central.value is None:
        return central
    found = [central, *(measure(portfolio.at_odds(end, beyond)) for end in (LOW, HIGH))]
    ends = [end for each in found for end in (each.low, each.high) if end is not None]
    return replace(central, low=min(ends), high=max(ends)) if len(ends) == 2 * len(found) else Estimate(central.value)


@dataclass(frozen=True)
class SwapSet:
    """The applicants of one group whose decision changes one way."""

    applicants: float | None
    default_rate: Estimate


@dataclass(frozen=True)
class GroupSwaps:
    attribute: str
    group: str
    applicants: float
    newly_approved: SwapSet
    newly_refused: SwapSet


@dataclass(frozen=True)
class Comparison:
    """One policy against another.

    `policy` in place of `against`. `revenue` is the change per applicant, with its paired interval.
    """

    policy: str
    against: str
    rows: str
    revenue: Estimate
    priced: float
    swaps: tuple[GroupSwaps, ...]


def compare_decisions(
    policy: str, against: str, rows: str, portfolio: Portfolio, new: Floats, old: Floats, beyond: Flags | None = None
) -> Comparison:
    """Randomised policies share each applicant's draw, so a decision changes with probability |new − old|."""
    swaps = []
    for attribute, grouping in portfolio.attributes.items():
        tally = Tally(portfolio, grouping.membership)
        gained, lost = tally.count(np.maximum(new - old, 0)), tally.count(np.maximum(old - new, 0))
        for group, ins, outs in zip(grouping.names, gained, lost, strict=True):
            swaps.append(GroupSwaps(attribute, group, ins.applicants, _swap_set(ins, group), _swap_set(outs, group)))
    weight = portfolio.weight * portfolio.priced
    revenue = over_range(portfolio, lambda rows: _revenue_change(rows, new, old), beyond)
    return Comparison(policy, against, rows, revenue, float(weight.sum()), tuple(swaps))


def _swap_set(counts: Counts, group: str) -> SwapSet:
    if reason := counts.denials.why_not(group):
        return SwapSet(None, Estimate(reason=reason))
    if (defaults := counts.defaults).whole:
        return SwapSet(counts.approved, replace(rate_estimate(defaults), reason=defaults.why_not(group)))
    reason = say("reason.movers_unseen" if counts.approved else "reason.no_movers")
    return SwapSet(counts.approved, Estimate(reason=reason))


def _revenue_change(portfolio: Portfolio, new: Floats, old: Floats) -> Estimate:
    mean, error = revenue_difference(portfolio, new, old)
    if math.isinf(error) or not portfolio.profit.any():
        return Estimate(reason=say("reason.no_revenue"))
    return normal_estimate(mean, error)
