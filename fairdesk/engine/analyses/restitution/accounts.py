"""The priced loans, and what each overpays for an excess in its price."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.loan_fields import amounts_of, numbers_of
from fairdesk.engine.portfolio.price_units import HIGHEST_RATE, SMALLEST_RATE
from fairdesk.engine.reading.dates import EPOCH
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import Sample
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import heading_words

_YEARS, _MONTHS = {"year", "years", "yr", "yrs", "an", "ans", "annees"}, {"month", "months", "mos", "mths", "mois"}
SHORTEST_IN_MONTHS, LONGEST_IN_YEARS, LONGEST_IN_MONTHS = 10, 40, 600


def level_payment(amount: Floats, rate: Floats, months: Floats) -> Floats:
    """The monthly payment that repays a loan, at a yearly rate given as a fraction."""
    monthly = np.where(rate == 0, 1.0, rate / 12)
    return np.where(rate == 0, amount / months, amount * monthly / -np.expm1(-months * np.log1p(monthly)))


@dataclass(frozen=True, eq=False)
class Accounts:
    """The priced loans. A figure that one lacks is NaN.

    `rate` is a fraction, and `scale` turns the price into one. `markup` is the price where that is a markup, and
    `elapsed` the months that have been paid. With no `scale`, the price is a sum of money that is paid once.
    """

    amount: Floats
    months: Floats
    rate: Floats
    scale: float | None
    markup: Floats | None
    elapsed: Floats | None

    @classmethod
    def of(cls, study: Study, sample: Sample) -> "Accounts":
        """Raises FairDeskError where a column is not in the unit that it should be."""
        table, settings, price = sample.portfolio.table, study.restitution, sample.stage.column
        assert settings
        assert study.money
        assert study.money.amount
        if sample.stage.unit is None:
            raise FairDeskError(say("restitution.price_unit", column=price))
        points, sources = in_basis_points(1.0, sample.stage.unit), study.difference_of(price)
        scale, months = points and points / 10_000, _months(table, settings.term, settings.term_unit)
        paid = settings.rate or next(iter(sources), str(price))
        rate = numbers_of(table, paid, "restitution.rate") * (scale or 0.0)
        usual = 100 * np.median(rate[rate > 0]) if (rate > 0).any() else 0.0
        if scale and not SMALLEST_RATE <= usual <= HIGHEST_RATE:
            raise FairDeskError(say("restitution.rate_unit", column=paid, unit=say(f"unit.{sample.stage.unit}")))
        elapsed = None
        if settings.opened:
            as_of = settings.as_of or (study.outcome.as_of if study.outcome else None)
            elapsed = np.clip(_months_since(table, settings.opened, as_of), 0, months)
        amount = amounts_of(table, study.money.amount, "money.amount")
        is_rate = (rate >= 0) & (100 * rate <= HIGHEST_RATE)
        markup = sample.values if study.price_is_markup else None
        return cls(amount, months, np.where(is_rate, rate, np.nan), scale, markup, elapsed)

    @property
    def usable(self) -> Flags:
        return np.asarray(~np.isnan(self.amount + self.months + self.rate) | (self.scale is None))

    def excess(self, gap: Floats) -> Floats:
        """The gap, in the price's unit, but no more than an account's markup or its rate."""
        most = self.rate / self.scale if self.scale else np.inf
        return np.asarray(np.clip(gap, 0, most if self.markup is None else np.clip(self.markup, 0, most)))

    def overpaid(self, excess: Floats) -> Floats:
        """The payments at the account's rate, less those at that rate without the excess, over its term."""
        if not self.scale:
            return excess
        paid, due = (level_payment(self.amount, self.rate - x, self.months) for x in (0.0, excess * self.scale))
        return np.asarray((paid - due) * self.months)


def _months(table: Table, name: str, unit: str | None) -> Floats:
    terms, words = numbers_of(table, name, "restitution.term"), set(heading_words(name))
    given = terms[terms > 0]
    unit = unit or ("years" if words & _YEARS else "months" if words & _MONTHS else None)
    is_round = len(given) and given.max() <= LONGEST_IN_YEARS and np.mean(given % 5 == 0) > 0.9
    if unit is None and len(given) and (is_round or np.quantile(given, 0.99) <= SHORTEST_IN_MONTHS):
        raise FairDeskError(say("restitution.term_unit", column=name, found=commonest(table.column(name), most=3)))
    months = terms * (12 if unit == "years" else 1)
    return np.where((months >= 1) & (months <= LONGEST_IN_MONTHS), months, np.nan)


def _months_since(table: Table, name: str, as_of: str | None) -> Floats:
    """The whole months from each date to that day: by default the latest of them."""
    column = table.column(name, "restitution.opened")
    if column.type != "date" or column.numbers is None or np.isnan(column.numbers).all():
        raise FairDeskError(say("restitution.not_dates", column=column.name))
    last = pd.Timestamp((date.fromisoformat(as_of) - EPOCH).days if as_of else np.nanmax(column.numbers), unit="D")
    opened = pd.to_datetime(column.numbers, unit="D")
    early = (last.day < opened.day) & (not last.is_month_end)
    return np.asarray(12 * (last.year - opened.year) + last.month - opened.month - early, float)
