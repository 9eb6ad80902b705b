"""One policy's revenue against another's on the same applicants, with the error of the pairing."""

import math

import numpy as np

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.measure.intervals import Z95, Estimate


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
