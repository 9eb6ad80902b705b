"""The small table of counts that every rate comes from."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.membership import Estimated, Membership, sums_within
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.sandwich import CrossProducts, WeightedMean, cross_products, products_behind_means
from fairdesk.engine.stats.sizes import too_few_to_show

RateName = Literal["approval_rate", "tpr", "fpr", "good_rate", "accuracy"]
Unseen = Literal["outcomes", "decisions", "withheld"]
ROUNDING = 1e-9
Found = TypeVar("Found")
Cells = tuple[int, ...]
"""Places among the six counts: the good, bad and unknown approved, and then those refused."""
_EVERYONE, _KNOWN = (0, 1, 2, 3, 4, 5), (0, 1, 3, 4)
_CELLS: dict[RateName, tuple[Cells, Cells]] = {
    "approval_rate": ((0, 1, 2), _EVERYONE),
    "tpr": ((0,), (0, 3)),
    "fpr": ((1,), (1, 4)),
    "good_rate": ((0, 3), _KNOWN),
    "accuracy": ((0, 4), _KNOWN),
}


class Share(NamedTuple):
    """A rate, as counts.

    `part` of `whole` applicants. An estimated group has the `products` from which the rate's error comes.
    """

    part: float
    whole: float
    products: CrossProducts | None = None

    @property
    def rate(self) -> float:
        return self.part / self.whole

    @property
    def weighted(self) -> WeightedMean:
        assert self.products
        return WeightedMean(self.whole, self.rate if self.whole else 0.0, self.products)

    @property
    def effective_size(self) -> float:
        return self.weighted.effective_size if self.products else self.whole

    @property
    def is_measurable(self) -> bool:
        return self.whole > 0 and not self.why_not("")

    def why_not(self, group: str) -> Message | None:
        """Why an estimated group's rate is no figure."""
        if not self.products or not self.whole:
            return None
        outside = None if -ROUNDING <= self.rate <= 1 + ROUNDING else say("reason.out_of_range", group=group)
        return self.weighted.why_not(group) or outside


@dataclass(frozen=True, slots=True)
class Counts:
    """One group under one policy, in weighted applicants: expected numbers if the policy is randomised.

    `earned` is spread over `priced` applicants. `unseen` says what the file hides of a lender's own policy: the
    outcomes of all whom it refused, or its decisions altogether. A document has a tiny group's rates `withheld`.
    An estimated group has `products` for each of the six counts, and its counts may be negative.
    Of the unknown approved, so many are `costed` at an estimate, with `expected_bad` defaults, and so many are `beyond`
    the reach of the evidence.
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
    products: CrossProducts | None = None
    costed: float = 0.0
    expected_bad: float = 0.0
    beyond: float = 0.0

    def __add__(self, other: "Counts") -> "Counts":
        sums = [mine + theirs for mine, theirs in zip(self._figures(), other._figures(), strict=True)]
        return counts_from(sums, next((x for x in (self.unseen, other.unseen) if x and x != "withheld"), None))

    def times(self, factor: float) -> "Counts":
        products = self.products and self.products.times(factor)
        return counts_from([figure * factor for figure in self._figures()], self.unseen, products)

    def _figures(self) -> tuple[float, ...]:
        approved = (self.good_approved, self.bad_approved, self.unknown_approved)
        refused = (self.good_refused, self.bad_refused, self.unknown_refused)
        return (*approved, *refused, self.earned, self.priced, self.costed, self.expected_bad, self.beyond)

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
        share = self.unchecked(name)
        return share if share and share.is_measurable else None

    def unchecked(self, name: RateName) -> Share | None:
        """As `share`, even if an estimated group's rate is not measurable."""
        if self.unseen == "withheld" or (self.unseen == "decisions" and name != "good_rate"):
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
        return self._with_products(share, *_CELLS[name]) if self.products else share

    @property
    def denials(self) -> Share:
        return self._with_products(Share(self.refused, self.applicants), (3, 4, 5), _EVERYONE)

    @property
    def defaults(self) -> Share:
        """Among the approved."""
        return self._with_products(Share(self.bad_approved, self.good_approved + self.bad_approved), (1,), (0, 1))

    @property
    def bad_loans(self) -> Share:
        """The defaults among the approved, with those that have no outcome at their estimate."""
        known = self.defaults
        return Share(known.part + self.expected_bad, known.whole + self.costed)

    @property
    def bad_rate(self) -> float | None:
        return loans.rate if (loans := self.bad_loans).whole > ROUNDING else None

    def share_of_approved(self, applicants: float) -> float:
        return applicants / self.approved if self.approved > ROUNDING else 0.0

    @property
    def is_credible(self) -> bool:
        """Whether the counts could be those of real applicants, as an estimated group's may not."""
        return not self.products or (self.denials.is_measurable and min(self._figures()[:6]) >= -ROUNDING)

    def _with_products(self, share: Share, part: Cells, whole: Cells) -> Share:
        if not (own := self.products):
            return share
        sums = tuple(x and (sum(x[at] for at in whole), *[sum(x[at] for at in part)] * 2) for x in own.sums)
        return Share(share.part, share.whole, CrossProducts(own.group, own.separable, sums, str(whole), own.scales))

    def rate(self, name: RateName) -> float | None:
        share = self.share(name)
        return share.rate if share else None

    def why_no(self, name: RateName, group: str) -> Message | None:
        if self.share(name):
            return None
        if (share := self.unchecked(name)) and (reason := share.why_not(group)):
            return reason
        if not self.applicants:
            return say("reason.absent", group=group)
        if self.unseen == "withheld":
            return too_few_to_show(group)
        if self.unseen == "decisions" and name != "good_rate":
            return say("reason.no_decision")
        if not self.good + self.bad:
            return say("reason.no_outcome", group=group)
        if self.unseen:
            return say("reason.refused_unseen")
        return say("reason.no_good" if name == "tpr" else "reason.no_bad", group=group)

    @property
    def revenue(self) -> float | None:
        """What the approved loans earned or, where they are costed, are expected to."""
        return self.earned if self.priced and (self.good + self.bad) and self.is_credible else None

    @property
    def revenue_per_applicant(self) -> float | None:
        return None if self.revenue is None else self.revenue / self.priced

    @property
    def theil(self) -> float | None:
        """Generalised entropy (α = 1) of the benefit b = decision − outcome + 1 (Speicher et al. 2018)."""
        right = self.good_approved + self.bad_refused
        benefit = right + 2 * self.bad_approved
        if self.unseen or not benefit or not self.is_credible:
            return None
        mean = benefit / (self.good + self.bad)
        return (right * math.log(1 / mean) + 2 * self.bad_approved * math.log(2 / mean)) / benefit


def counts_from(figures: list[float], unseen: Unseen | None = None, products: CrossProducts | None = None) -> Counts:
    return Counts(*figures[:8], unseen, products, *figures[8:])  # type: ignore[arg-type, call-arg]


def total(groups: Iterable[Counts]) -> Counts:
    return sum(groups, Counts())


def shares_by(membership: Membership, part: Floats, whole: Floats) -> list[Share]:
    """Each group's, from the weights of the rows in each."""
    sums = (membership.sums(each).tolist() for each in (part, whole))
    return list(map(Share, *sums, products_behind_means(membership, whole, part, part)))


def by_cell(
    portfolio: Portfolio, measure: Callable[[Membership], Iterable[Found]]
) -> dict[tuple[str, str | None, str], Found]:
    """What `measure` gives for each group, by attribute, segment and group. The segment None is all together."""
    found: dict[tuple[str, str | None, str], Found] = {}
    for name, grouping in portfolio.attributes.items():
        for segments, membership in portfolio.breakdowns(name):
            cells = ((name, each, group) for each in segments for group in grouping.names)
            found |= zip(cells, measure(membership), strict=True)
    return found


class Tally:
    """Counts a portfolio's groups under any set of decisions."""

    def __init__(self, portfolio: Portfolio, membership: Membership) -> None:
        self._portfolio, self._by_outcome = portfolio, membership.within(portfolio.outcome, 3)
        self._priced = self._sum(portfolio.weight * portfolio.priced).sum(axis=1)
        self._everyone = self._products(portfolio.weight)

    def count(self, approval: Floats) -> list[Counts]:
        """`approval` is each applicant's probability of approval."""
        approved = self._portfolio.weight * approval
        refused = self._sum(self._portfolio.weight - approved)
        earned = self._sum(approved * self._portfolio.profit).sum(axis=1)
        unknown = self._portfolio.unknown
        estimated = [self._sum(approved * each).sum(axis=1) for each in unknown.figures] if unknown else []
        figures = np.column_stack([self._sum(approved), refused, earned, self._priced, *estimated]).tolist()
        if not isinstance(self._by_outcome, Estimated):
            return list(map(counts_from, figures))
        sums = np.concatenate([of_approved := self._products(approved), self._everyone - of_approved], axis=-1)
        products = cross_products(self._by_outcome, sums)
        return [counts_from(own, None, each) for own, each in zip(figures, products, strict=True)]

    def _products(self, values: Floats) -> Floats:
        """Groups × groups of a stratum × outcomes."""
        if not isinstance(groups := self._by_outcome, Estimated):
            return np.empty(0)
        return np.stack(np.split(groups.products(values), 3), axis=-1)

    def _sum(self, values: Floats) -> Floats:
        return sums_within(self._by_outcome, values, 3)
