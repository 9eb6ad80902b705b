"""Two policies on the same applicants: who is newly approved and newly refused, and what that is worth."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.counts import Counts, Tally
from fairdesk.engine.measure.intervals import Z95, Estimate, rate_estimate
from fairdesk.engine.measure.revenue import revenue_difference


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
    """`policy` in place of `against`. `revenue` is the change per applicant, with its paired interval."""

    policy: str
    against: str
    rows: str
    revenue: Estimate
    priced: float
    swaps: tuple[GroupSwaps, ...]


def compare_decisions(
    policy: str, against: str, rows: str, portfolio: Portfolio, new: Floats, old: Floats
) -> Comparison:
    """Randomised policies share each applicant's draw, so a decision changes with probability |new − old|."""
    swaps = []
    for attribute, grouping in portfolio.attributes.items():
        tally = Tally(portfolio, grouping.membership)
        gained, lost = tally.count(np.maximum(new - old, 0)), tally.count(np.maximum(old - new, 0))
        for group, ins, outs in zip(grouping.names, gained, lost, strict=True):
            swaps.append(GroupSwaps(attribute, group, ins.applicants, _swap_set(ins, group), _swap_set(outs, group)))
    weight = portfolio.weight * portfolio.priced
    revenue = _revenue_change(portfolio, new, old)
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
    return Estimate(mean, mean - Z95 * error, mean + Z95 * error)
