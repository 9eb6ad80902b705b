"""The small table of counts that every rate comes from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fairdesk.engine.data.membership import Membership, sums_within
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message, say

RateName = Literal["approval_rate", "tpr", "fpr", "good_rate", "accuracy"]
Unseen = Literal["outcomes", "decisions"]


class Share(NamedTuple):
    """`part` of `whole` applicants."""

    part: float
    whole: float

    @property
    def rate(self) -> float:
        return self.part / self.whole


@dataclass(frozen=True, slots=True)
class Counts:
    """One group under one policy, in weighted applicants: expected numbers if the policy is randomised.

    `earned` is spread over `priced` applicants. `unseen` says what the file hides of a lender's own policy: the
    outcomes of all whom it refused, or its decisions altogether.
    """

    good_approved: float = 0.0
    bad_approved: float = 0.0
    unknown_approved: float = 0.0
    good_refused: float = 0.0
    bad_refused: float = 0.0
    unknown_refused: float = 0.0
    earned: float = 0.0
    priced: float = 0.0
    unseen: Unseen | None = None

    def __add__(self, other: "Counts") -> "Counts":
        sums = [mine + theirs for mine, theirs in zip(self._figures(), other._figures(), strict=True)]
        return counts_from(sums, self.unseen or other.unseen)

    def times(self, factor: float) -> "Counts":
        return counts_from([figure * factor for figure in self._figures()], self.unseen)

    def _figures(self) -> tuple[float, ...]:
        approved = (self.good_approved, self.bad_approved, self.unknown_approved)
        return (*approved, self.good_refused, self.bad_refused, self.unknown_refused, self.earned, self.priced)

    @property
    def good(self) -> float:
        return self.good_approved + self.good_refused

    @property
    def bad(self) -> float:
        return self.bad_approved + self.bad_refused

    @property
    def approved(self) -> float:
        return self.good_approved + self.bad_approved + self.unknown_approved

    @property
    def refused(self) -> float:
        return self.good_refused + self.bad_refused + self.unknown_refused

    @property
    def applicants(self) -> float:
        return self.approved + self.refused

    def share(self, name: RateName) -> Share | None:
        """The applicants behind a rate, or None where `why_no` has a reason."""
        if self.unseen == "decisions" and name != "good_rate":
            return None
        if name == "approval_rate":
            share = Share(self.approved, self.applicants)
        elif name == "good_rate":
            share = Share(self.good, self.good + self.bad)
        elif self.unseen:
            return None
        elif name == "tpr":
            share = Share(self.good_approved, self.good)
        elif name == "fpr":
            share = Share(self.bad_approved, self.bad)
        else:
            share = Share(self.good_approved + self.bad_refused, self.good + self.bad)
        return share if share.whole > 0 else None

    def rate(self, name: RateName) -> float | None:
        share = self.share(name)
        return share.rate if share else None

    def why_no(self, name: RateName, group: str) -> Message | None:
        if self.share(name):
            return None
        if not self.applicants:
            return say("reason.absent", group=group)
        if self.unseen == "decisions" and name != "good_rate":
            return say("reason.no_decision")
        if not self.good + self.bad:
            return say("reason.no_outcome", group=group)
        if self.unseen:
            return say("reason.refused_unseen")
        return say("reason.no_good" if name == "tpr" else "reason.no_bad", group=group)

    @property
    def revenue(self) -> float | None:
        """What the approved loans with a known outcome earned."""
        return self.earned if self.priced and (self.good + self.bad) else None

    @property
    def revenue_per_applicant(self) -> float | None:
        return None if self.revenue is None else self.revenue / self.priced

    @property
    def theil(self) -> float | None:
        """Generalised entropy (α = 1) of the benefit b = decision − outcome + 1 (Speicher et al. 2018)."""
        right = self.good_approved + self.bad_refused
        benefit = right + 2 * self.bad_approved
        if self.unseen or not benefit:
            return None
        mean = benefit / (self.good + self.bad)
        return (right * math.log(1 / mean) + 2 * self.bad_approved * math.log(2 / mean)) / benefit


def counts_from(figures: list[float], unseen: Unseen | None = None) -> Counts:
    return Counts(*figures, unseen)  # type: ignore[arg-type, call-arg]


def total(groups: Iterable[Counts]) -> Counts:
    return sum(groups, Counts())


def sums_by_cell(portfolio: Portfolio, *values: Floats) -> dict[tuple[str, str | None, str], tuple[float, ...]]:
    """The sums of each of `values`, by attribute, segment and group. The segment None is all of them together."""
    found: dict[tuple[str, str | None, str], tuple[float, ...]] = {}
    for name, grouping in portfolio.attributes.items():
        breakdowns: list[tuple[tuple[str | None, ...], Membership]] = [((None,), grouping.membership)]
        if segment := portfolio.segment:
            breakdowns += [(segment.names, grouping.membership.within(segment.membership.labels, len(segment.names)))]
        for segments, membership in breakdowns:
            cells = ((name, each, group) for each in segments for group in grouping.names)
            found |= zip(cells, zip(*(membership.sums(each).tolist() for each in values), strict=True), strict=True)
    return found


class Tally:
    """Counts a portfolio's groups under any set of decisions."""

    def __init__(self, portfolio: Portfolio, membership: Membership) -> None:
        self._portfolio, self._by_outcome = portfolio, membership.within(portfolio.outcome, 3)
        self._priced = self._sum(portfolio.weight * portfolio.priced).sum(axis=1)

    def count(self, approval: Floats) -> list[Counts]:
        """`approval` is each applicant's probability of approval."""
        approved = self._portfolio.weight * approval
        refused = self._sum(self._portfolio.weight - approved)
        earned = self._sum(approved * self._portfolio.profit).sum(axis=1)
        return list(map(counts_from, np.column_stack([self._sum(approved), refused, earned, self._priced]).tolist()))

    def _sum(self, values: Floats) -> Floats:
        return sums_within(self._by_outcome, values, 3)
