"""The sums that are owed for the material gaps in price: by account, by group, by unit, and in all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from fairdesk.engine.analyses.focal_points.analysis import FocalPoint
from fairdesk.engine.analyses.outliers.screening import Screening
from fairdesk.engine.audit.results import Audit
from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.portfolio.estimation.correction import fit_correction
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.loan_fields import amounts_of, numbers_of
from fairdesk.engine.portfolio.price_units import HIGHEST_RATE, SMALLEST_RATE
from fairdesk.engine.reading.dates import EPOCH
from fairdesk.engine.reading.table import Flags, Floats, Table
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.prices import in_basis_points
from fairdesk.engine.stats.stages import PRICE, Sample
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


@dataclass(frozen=True, eq=False)
class Claim:
    """One group's claim on the accounts: each one's `probability` of being in it, and its `gaps`.

    Those have a line for the estimate and for each end of its interval. They are 0 in a segment that is owed nothing.
    """

    attribute: str
    group: str
    probability: Floats
    gaps: Floats
    units: tuple[str, ...] = ()
    """The dealers, branches or officers at which alone it is owed, if any."""


@dataclass(frozen=True)
class Total:
    """What a group is owed on `n` accounts, at one `unit` of the column `by` or at all. With no group, everyone."""

    attribute: str | None
    group: str | None
    by: str | None
    unit: str | None
    n: float
    total: Estimate


def claims_of(points: Sequence[FocalPoint], audits: Sequence[Audit], sample: Sample, usable: Floats) -> Iterator[Claim]:
    """At the overall gap. The segments' gaps stand in if that is not material, or if some segment clearly has none."""
    portfolio, priced = sample.portfolio, [each for each in points if each.stage == PRICE.name and not each.allowed]
    for audit in (each for each in audits if each.segment is None):
        grouping = portfolio.attributes[audit.attribute]
        # The groups of an estimated intersection are those of its parts again, and not independent of them.
        for group in () if grouping.rule.parts and grouping.rule.is_estimated else grouping.judged:
            own = [each for each in priced if (each.attribute, each.group) == (audit.attribute, group)]
            owed = [each for each in own if each.finding == "material" and (each.tested.value or 0) > 0]
            whole, parts = [x for x in owed if x.segment is None], [x for x in owed if x.segment is not None]
            is_uneven = any(each.finding == "below_threshold" for each in own)
            gaps = np.zeros((3, len(sample)))
            for each in parts if parts and (is_uneven or not whole) else whole:
                rows = portfolio.segment.members(each.segment) if portfolio.segment and each.segment else slice(None)
                gaps[:, rows] = np.array([[x or 0.0] for x in (each.tested.value, each.tested.low, each.tested.high)])
            if gaps.any():
                probability = _probability(sample, audit.attribute, group) * usable * (gaps[0] > 0)
                yield Claim(audit.attribute, group, probability, gaps)


def unit_claims(screenings: Sequence[Screening], threshold: float, sample: Sample, usable: Floats) -> Iterator[Claim]:
    """Where some units stand out and the others' gap is within the threshold, only those units' borrowers overpaid."""
    for each in (each for each in screenings if each.target == PRICE.name):
        units = [x for x in each.units if x.stands_out and (x.own.low or 0) > 0 and x.gap > x.others]
        if units and all(x.others < threshold for x in units):
            gaps, column = np.zeros((3, len(sample))), sample.portfolio.table.column(each.by)
            for unit in units:
                gaps[:, column.is_among([unit.name])] = np.array([[unit.gap], [unit.own.low], [unit.own.high]])
            probability = _probability(sample, each.attribute, each.group) * usable * (gaps[0] > 0)
            yield Claim(each.attribute, each.group, probability, gaps, tuple(x.name for x in units))


def _probability(sample: Sample, attribute: str, group: str) -> Floats:
    grouping = sample.portfolio.attributes[attribute]
    if not isinstance(grouping, EstimatedGrouping):
        return grouping.weights(group)
    rows = grouping.probabilities
    return np.asarray(rows.merged(fit_correction(rows, sample.weight).chances(rows))[grouping.names.index(group)])


def totals_of(
    claims: Sequence[Claim], accounts: Accounts, sample: Sample, decided_by: Sequence[str]
) -> Iterator[Total]:
    """Everyone's first, in which an account counts once, at its largest excess. Then each group's, and its units'."""
    sums = [np.nan_to_num([accounts.overpaid(accounts.excess(gap)) for gap in claim.gaps]) for claim in claims]
    first = [sample.weight * _chance_of_largest(claims, place) for place in range(len(claims))]
    whole = np.sum([own @ weight for own, weight in zip(sums, first, strict=True)], axis=0)
    yield Total(None, None, None, None, float(np.sum(first)), Estimate(*whole.tolist()))
    for claim, own in zip(claims, sums, strict=True):
        weight, names = sample.weight * claim.probability, (claim.attribute, claim.group)
        yield Total(*names, None, None, float(weight.sum()), Estimate(*(own @ weight).tolist()))
        for column in map(sample.portfolio.table.column, dict.fromkeys(decided_by)):
            codes, units = column.cells.codes.astype(np.intp) + 1, [None, *column.cells.categories.tolist()]
            figures = np.transpose([np.bincount(codes, weight * each, len(units)) for each in (1.0, *own)]).tolist()
            lines = sorted(zip(figures, units, strict=True), key=lambda line: -line[0][1])
            yield from (Total(*names, column.name, unit, n, Estimate(*owed)) for (n, *owed), unit in lines if n)


def _chance_of_largest(claims: Sequence[Claim], place: int) -> Floats:
    """Each account's chance of being in that claim's group, and in none that has a larger gap."""
    own, larger = claims[place], dict[str, Floats]()
    for at, other in enumerate(claims):
        if other.attribute != own.attribute:
            wins = (other.gaps[0] > own.gaps[0]) | ((other.gaps[0] == own.gaps[0]) & (at < place))
            larger[other.attribute] = larger.get(other.attribute, 0.0) + other.probability * wins
    return np.asarray(own.probability * np.prod([1 - each for each in larger.values()], axis=0))
