"""A group's counts at every cut-off, as cumulative sums: moving a cut-off is a look-up."""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.loan_fields import BAD, GOOD, NO_OUTCOME
from fairdesk.engine.data.membership import Membership, one_group
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.measure.counts import Counts, counts_from


@dataclass(frozen=True, eq=False)
class CutoffCurve:
    """Rank k approves the k best distinct `scores`. An applicant with no score is always refused.

    `approved` has a row for each rank: the good, bad and unknown applicants approved, and what they earned.
    """

    scores: Floats
    higher_is_better: bool
    approved: Floats
    everyone: Floats
    priced: float

    def rank(self, cutoff: float) -> int:
        """Approve at or above the cut-off; where lower is better, strictly below it."""
        if self.higher_is_better:
            return len(self.scores) - int(np.searchsorted(self.scores[::-1], cutoff))
        return int(np.searchsorted(self.scores, cutoff))

    def cutoff(self, rank: int) -> float:
        """The roundest cut-off that leads to `rank`; an infinite one refuses or approves everyone."""
        if rank in (0, len(self.scores)):
            return np.inf if (rank == 0) == self.higher_is_better else -np.inf
        low, high = sorted(self.scores[rank - 1 : rank + 1].tolist())
        return roundest(low, high)

    def counts(self, rank: int) -> Counts:
        *approved, earned = self.approved[rank].tolist()
        refused = (self.everyone - self.approved[rank, :3]).tolist()
        return counts_from([*approved, *refused, earned, self.priced])

    def at(self, cutoff: float) -> Counts:
        return self.counts(self.rank(cutoff))


def roundest(low: float, high: float) -> float:
    """A number with few digits that is above `low` and not above `high`."""
    for digits in range(1, 17):
        for near in ((low + high) / 2, high):
            if low < (candidate := float(f"{near:.{digits}g}")) <= high:
                return candidate
    return high


def cutoff_curves(
    portfolio: Portfolio, scores: Floats, higher_is_better: bool, groups: Membership
) -> list[CutoffCurve]:
    curves = []
    for rows, membership in groups.members(np.argsort(-scores if higher_is_better else scores)):
        weight, outcome, ranked = portfolio.weight[rows] * membership, portfolio.outcome[rows], scores[rows]
        sums = np.zeros((len(rows) + 1, 4))
        for place, share in enumerate((outcome == GOOD, outcome == BAD, outcome == NO_OUTCOME, portfolio.profit[rows])):
            np.cumsum(weight * share, out=sums[1:, place])
        ranked = ranked[~np.isnan(ranked)]
        ends = np.flatnonzero(np.diff(ranked, append=np.nan) != 0)
        priced = float(weight @ portfolio.priced[rows])
        approved, everyone = sums[np.r_[0, ends + 1]], sums[-1, :3].copy()
        curves.append(CutoffCurve(ranked[ends], higher_is_better, approved, everyone, priced))
    return curves


def overall_curve(portfolio: Portfolio, scores: Floats, higher_is_better: bool) -> CutoffCurve:
    return cutoff_curves(portfolio, scores, higher_is_better, one_group(len(portfolio)))[0]
