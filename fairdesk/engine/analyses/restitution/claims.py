"""The sums that are owed for the material gaps in price: by group, by unit, and in all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.analyses.focal_points.analysis import FocalPoint
from fairdesk.engine.analyses.outliers.screening import Screening
from fairdesk.engine.analyses.restitution.accounts import Accounts
from fairdesk.engine.audit.results import Audit
from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.estimation.correction import fit_correction
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.stats.stages import PRICE, Sample


@dataclass(frozen=True, eq=False)
class Claim:
    """One group's claim on the accounts: each one's `probability` of being in it, and its `gaps`.

    Those have a line for the estimate and for each end of its interval. They are 0 in a segment that is owed nothing.
    """

    attribute: str
    group: str
    probability: Floats
    gaps: Floats
    units: tuple[Message, ...] = ()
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
    """At the overall gap. The segments' gaps stand in if that is not material, or if some segment clearly has less."""
    portfolio, priced = sample.portfolio, [each for each in points if each.stage == PRICE.name and not each.allowed]
    for audit in (each for each in audits if each.segment is None):
        grouping = portfolio.attributes[audit.attribute]
        # The groups of an estimated intersection are those of its parts again, and not independent of them.
        for group in () if grouping.rule.parts and grouping.rule.is_estimated else grouping.judged:
            own = [each for each in priced if (each.attribute, each.group) == (audit.attribute, group)]
            owed = [each for each in own if each.finding == "material" and (each.tested.value or 0) > 0]
            whole, parts = [x for x in owed if x.segment is None], [x for x in owed if x.segment is not None]
            least = max((each.tested.low or 0 for each in parts), default=0)
            is_uneven = any(x.finding == "below_threshold" or (x.tested.high or least) < least for x in own)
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
            named = tuple(say("restitution.unit", by=each.by, unit=x.name) for x in units)
            yield Claim(each.attribute, each.group, probability, gaps, named)


def _probability(sample: Sample, attribute: str, group: str) -> Floats:
    grouping = sample.portfolio.attributes[attribute]
    if not isinstance(grouping, EstimatedGrouping):
        return grouping.weights(group)
    rows = grouping.whole.segment(grouping.probabilities, sample.weight)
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
