"""The constraints on a remedy. Each is linear in the approvals, and is measured on the rows that choose."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.tilt import Population
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.remedies.linear_programme import Inequality, LinearProgramme
from fairdesk.engine.stats.counts import ROUNDING, Counts, RateName, total
from fairdesk.engine.stats.criteria import CRITERION_RATES, bound_z, gap_bound, gap_estimate
from fairdesk.engine.stats.intervals import Estimate, rate_estimate
from fairdesk.engine.study.schema import Criterion, Repair

ByGroup = Mapping[str, Counts]
POPULATIONS: dict[RateName, Population] = {"tpr": "good", "fpr": "bad", "approval_rate": "all"}
LOWEST_RATE = 0.001


def members(portfolio: Portfolio, population: Population) -> Flags:
    if population == "all":
        return np.ones(len(portfolio), bool)
    return np.asarray(portfolio.outcome == (GOOD if population == "good" else BAD))


@dataclass(frozen=True)
class Constraint(ABC):
    """A limit on a policy.

    It holds a `figure` to `limit`. For a solver it is `matrix @ levels ≤ bounds`, with `levels = terms @ approvals`.
    Its counts are by the groups of `attribute`.
    """

    attribute: str
    limit: float

    @abstractmethod
    def figure(self, counts: ByGroup) -> float | None: ...

    @abstractmethod
    def describe(self, figure: float) -> Message:
        """The constraint in words, if its limit were that figure."""

    @abstractmethod
    def levels(self, counts: ByGroup) -> Floats: ...

    @abstractmethod
    def terms(self, portfolio: Portfolio) -> Floats: ...

    @abstractmethod
    def system(self, counts: ByGroup, spare: float = 0.0) -> tuple[Floats, Floats]:
        """The matrix and the bounds that leave `spare` inside the limit, for a policy near the one that is counted."""

    @abstractmethod
    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        """Empty if the programme's options cannot express it. Its policies are then only filtered by `holds`."""

    def in_units(self, figure: float) -> Message:
        return say("as.percent", value=figure)

    def broken_by(self, counts: ByGroup) -> dict[str, Message] | None:
        """What is `wanted` and the `figure`, if that is beyond it on rows other than those it was chosen on."""
        if (figure := self.figure(counts)) is None or self.holds(figure):
            return None
        return {"wanted": self.describe(self.limit), "figure": self.in_units(figure)}

    @abstractmethod
    def estimate(self, counts: ByGroup) -> Estimate:
        """The figure with its 95% interval."""

    def is_surely_broken(self, counts: ByGroup) -> bool:
        found = self.estimate(counts)
        return found.low is not None and not (self.holds(found.low) or self.holds(found.high))

    def excess(self, figure: float | None) -> float:
        """How far a figure is beyond the limit. One that cannot be measured is as far as can be."""
        return 1.0 if figure is None else figure - self.limit

    def holds(self, figure: float | None) -> bool:
        return self.excess(figure) <= ROUNDING


@dataclass(frozen=True)
class GapLimit(Constraint):
    """The widest gap among `groups` is at most `limit`: under `confidence`, the gap's upper bound is."""

    groups: tuple[str, ...]
    criterion: Criterion
    confidence: float | None = None
    searched: int = 0
    """The inputs that a search may change, on the rows that then vouch for it. They widen the margin."""

    def among(self, counts: ByGroup) -> dict[str, Counts]:
        return {group: counts[group] for group in self.groups}

    def estimate(self, counts: ByGroup) -> Estimate:
        return gap_estimate(self.criterion, self.among(counts))

    def figure(self, counts: ByGroup) -> float | None:
        return gap_bound(self.criterion, self.among(counts), self.confidence, self.searched)

    def describe(self, figure: float) -> Message:
        if self.criterion == "relative_approval_gap":
            return say("constraint.ratio", attribute=self.attribute, ratio=1 - figure)
        return say("constraint.gap", attribute=self.attribute, limit=figure)

    def in_units(self, figure: float) -> Message:
        is_ratio = self.criterion == "relative_approval_gap"
        return say("as.ratio", value=1 - figure) if is_ratio else say("as.points", value=figure)

    def broken_by(self, counts: ByGroup) -> dict[str, Message] | None:
        """By the gap itself: `confidence` is for choosing."""
        return Constraint.broken_by(replace(self, confidence=None), counts)

    def levels(self, counts: ByGroup) -> Floats:
        def rate(group: str, name: RateName) -> float:
            share = counts[group].unchecked(name)
            return share.rate if share and share.whole else 0.0

        lines = ((weights, group) for weights in CRITERION_RATES[self.criterion] for group in self.groups)
        return np.array([sum(x * rate(group, name) for name, x in weights.items()) for weights, group in lines])

    def terms(self, portfolio: Portfolio) -> Floats:
        def term(group: str, rate: RateName) -> Floats:
            weight = portfolio.weight * members(portfolio, POPULATIONS[rate])
            weight = weight * portfolio.attributes[self.attribute].weights(group)
            return np.asarray(weight / (weight.sum() or 1.0))

        lines = ((weights, group) for weights in CRITERION_RATES[self.criterion] for group in self.groups)
        return np.array([sum(x * term(group, rate) for rate, x in weights.items()) for weights, group in lines])

    def system(self, counts: ByGroup, spare: float = 0.0) -> tuple[Floats, Floats]:
        limits, (high, low) = np.maximum(self.limit - spare - self.confidence_margins(counts), 0), self._pairs
        each = np.eye(high.max() + 1)
        if self.criterion == "relative_approval_gap":
            return (1 - limits)[:, None] * each[high] - each[low], np.zeros(len(high))
        return each[high] - each[low], limits

    def least_margin(self, counts: ByGroup) -> float:
        """The margin that even a policy with no gap would need, if it approved each outcome as often as this one."""
        whole = total(counts.values())
        shares = ((whole.good_approved, whole.good), (whole.bad_approved, whole.bad))
        if any("approval_rate" in weights for weights in CRITERION_RATES[self.criterion]):
            shares = ((whole.approved, whole.applicants),) * 2
        good, bad = (part / size if size else 0.0 for part, size in shares)

        def even(own: Counts) -> Counts:
            unknown = own.unknown_approved + own.unknown_refused
            approved = own.good * good, own.bad * bad, unknown * good
            refused = own.good * (1 - good), own.bad * (1 - bad), unknown * (1 - good)
            return Counts(*approved, *refused, products=own.products)

        return float(self.confidence_margins({group: even(own) for group, own in counts.items()}).max())

    def confidence_margins(self, counts: ByGroup) -> Floats:
        """The approximate margin that `confidence` takes off each pair's limit."""
        if not self.confidence:
            return np.zeros(len(self._pairs[0]))
        z = bound_z(self.criterion, len(self.groups), self.confidence, self.searched)
        weightings = CRITERION_RATES[self.criterion]
        variances = np.zeros((len(weightings), len(self.groups)))
        for line, weights in enumerate(weightings):
            for place, group in enumerate(self.groups):
                for name, weight in weights.items():
                    share = counts[group].share(name)
                    part, whole = (share.rate * share.effective_size, share.effective_size) if share else (0.0, 0.0)
                    rate = (part + z * z / 2 + 1e-9) / (whole + z * z + 2e-9)
                    variances[line, place] += weight**2 * rate * (1 - rate) / (whole + z * z)
        high, low = (variances.ravel()[side] for side in self._pairs)
        if self.criterion != "relative_approval_gap":
            return np.asarray(z * np.sqrt(high + low))
        higher, lower = (np.maximum(self.levels(counts), LOWEST_RATE)[side] for side in self._pairs)
        return np.asarray(z * np.sqrt(np.minimum(lower / higher, 1) ** 2 * high + low) / higher)

    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        if programme.attribute != self.attribute or not set(self.groups) <= set(programme.options):
            return []
        scale, slack = (1 - self.limit, 0.0) if self.criterion == "relative_approval_gap" else (1.0, self.limit)
        pairs = list(permutations(map(list(programme.options).index, self.groups), 2))
        rates = programme.rates(self.criterion)
        return [(scale * lines[high] - lines[low], slack) for lines in rates for high, low in pairs]

    @cached_property
    def _pairs(self) -> tuple[Codes, Codes]:
        """The places, among the levels, of each ordered pair of groups."""
        size, pairs = len(self.groups), np.array(list(permutations(range(len(self.groups)), 2)))
        high, low = np.concatenate([pairs + size * line for line in range(len(CRITERION_RATES[self.criterion]))]).T
        return high, low


@dataclass(frozen=True)
class ApprovalFloor(Constraint):
    """At least `limit` of all the applicants are approved."""

    def figure(self, counts: ByGroup) -> float | None:
        return total(counts.values()).rate("approval_rate")

    def estimate(self, counts: ByGroup) -> Estimate:
        return rate_estimate(total(counts.values()).share("approval_rate"))

    def describe(self, figure: float) -> Message:
        return say("constraint.approvals", rate=figure)

    def excess(self, figure: float | None) -> float:
        return 1.0 if figure is None else self.limit - figure

    def levels(self, counts: ByGroup) -> Floats:
        return np.array([self.figure(counts) or 0.0])

    def terms(self, portfolio: Portfolio) -> Floats:
        return np.asarray(portfolio.weight[None] / portfolio.weight.sum())

    def system(self, counts: ByGroup, spare: float = 0.0) -> tuple[Floats, Floats]:
        return -np.ones((1, 1)), np.array([-min(self.limit + spare, 1.0)])

    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        applicants = programme.others.applicants + sum(own[0].applicants for own in programme.options.values())
        approved = programme.lines(lambda counts: counts.approved).sum(axis=0) / applicants
        return [(-approved, programme.others.approved / applicants - self.limit)]


@dataclass(frozen=True)
class BadRateCeiling(Constraint):
    """At most `limit` of the approved loans are bad, with those that have no outcome at their estimate.

    Its level is the bad loans beyond that share, over all the bad loans, which moves about as much as a rate does.
    """

    def figure(self, counts: ByGroup) -> float | None:
        return total(counts.values()).bad_rate

    def estimate(self, counts: ByGroup) -> Estimate:
        loans = total(counts.values()).bad_loans
        return rate_estimate(loans if loans.whole > ROUNDING else None)

    def describe(self, figure: float) -> Message:
        return say("constraint.bad_rate", rate=figure)

    def levels(self, counts: ByGroup) -> Floats:
        everyone = total(counts.values())
        return np.array([self._beyond(everyone) / (everyone.bad or 1.0)])

    def terms(self, portfolio: Portfolio) -> Floats:
        beyond = portfolio.weight * np.nan_to_num(portfolio.defaults - self.limit)
        return np.asarray(beyond[None] / (portfolio.weight @ (portfolio.outcome == BAD) or 1.0))

    def system(self, counts: ByGroup, spare: float = 0.0) -> tuple[Floats, Floats]:
        return np.ones((1, 1)), np.array([-spare])

    def inequalities(self, programme: LinearProgramme) -> list[Inequality]:
        bad = programme.others.bad + sum(own[0].bad for own in programme.options.values()) or 1.0
        return [(programme.lines(self._beyond).sum(axis=0) / bad, -self._beyond(programme.others) / bad)]

    def _beyond(self, counts: Counts) -> float:
        return counts.bad_loans.part - self.limit * counts.bad_loans.whole


def overall_limits(repair: Repair, attribute: str) -> Iterator[Constraint]:
    """The repair's limits on all the applicants together."""
    if repair.min_approval_rate:
        yield ApprovalFloor(attribute, repair.min_approval_rate)
    if repair.max_bad_rate is not None:
        yield BadRateCeiling(attribute, repair.max_bad_rate)
