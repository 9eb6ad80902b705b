"""The AUC of a score, and its interval."""

import math
from collections.abc import Sequence

import numpy as np

from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.stats.intervals import Z95, Estimate


def auc(scores: Floats, members: Flags | Floats, weight: Floats) -> float | None:
    """The chance that a member scores above another applicant, a tie counting half. `members` may be weights."""
    _, codes = np.unique(scores, return_inverse=True)
    return auc_of_steps(*(np.bincount(codes, weight * kind)[::-1].astype(float) for kind in (members, 1.0 - members)))


def auc_of_steps(members: Floats, others: Floats) -> float | None:
    """The AUC from the weight of each kind at each distinct score, best first."""
    pairs = members.sum() * others.sum()
    return float(others @ (np.cumsum(members) - members / 2) / pairs) if pairs > 0 else None


def auc_estimate(members: Floats, others: Floats, squares: Sequence[Floats] = ()) -> Estimate:
    """The AUC with DeLong's variance (1988), taken on the logit scale so that the interval stays within 0 and 1.

    An estimated group has the `squares` of its signed weights, for each kind.
    """
    area, n, m = auc_of_steps(members, others), float(members.sum()), float(others.sum())
    if area is None or min(n, m) <= 1 or not 1e-12 < area < 1 - 1e-12:
        return Estimate(area)
    beaten = 1 - (np.cumsum(others) - others / 2) / m
    beating = (np.cumsum(members) - members / 2) / n
    members, others = squares or (members, others)
    variance = members @ (beaten - area) ** 2 / (n * (n - 1)) + others @ (beating - area) ** 2 / (m * (m - 1))
    centre, half = math.log(area / (1 - area)), min(30.0, Z95 * math.sqrt(variance) / (area * (1 - area)))
    return Estimate(area, 1 / (1 + math.exp(half - centre)), 1 / (1 + math.exp(-half - centre)))
