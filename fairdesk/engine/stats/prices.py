"""A price gap in basis points and in money."""

from typing import NamedTuple

import numpy as np

from fairdesk.engine.portfolio.loan_fields import amounts_of
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.sizes import FEWEST_TO_JUDGE
from fairdesk.engine.study.schema import BASIS_POINTS, PriceUnit


class Loans(NamedTuple):
    """A group's priced loans, and the amount `lent` in them where that is known."""

    number: float
    lent: float | None


def in_basis_points(gap: float, unit: str | None) -> float | None:
    """None for a price in money, or one whose unit is in doubt."""
    return next((gap * scale for name, scale in BASIS_POINTS.items() if name == unit and scale), None)


def in_money(gap: float, unit: PriceUnit | None, loans: Loans) -> float | None:
    """A gap on a group's loans: twelve months' interest on the amount lent, or the sum of a price in money."""
    if unit == "money":
        return gap * loans.number
    points = in_basis_points(gap, unit)
    return None if points is None or loans.lent is None else points / 10_000 * loans.lent


def amounts_lent(portfolio: Portfolio, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """Row by row, what `loans_of` takes the sums of."""
    name = portfolio.amount_column
    amounts = amounts_of(portfolio.table, name, "money.amount") if name else np.full(len(portfolio), np.nan)
    return weight, weight * ~np.isnan(amounts), weight * np.nan_to_num(amounts)


def loans_of(loans: float, with_amount: float, lent: float) -> Loans:
    """A loan with no amount counts at the mean of those that have one."""
    return Loans(loans, lent * loans / with_amount if with_amount and loans >= FEWEST_TO_JUDGE else None)
