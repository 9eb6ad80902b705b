"""A group's counts at every cut-off, as cumulative sums: moving a cut-off is a look-up."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from fairdesk.engine.portfolio.loan_fields import BAD, GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.membership import Estimated, Membership, one_group
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.counts import Counts, counts_from
from fairdesk.engine.stats.sandwich import CrossProducts, cross_products

ROWS_IN_BLOCK = 512


@dataclass(frozen=True, eq=False)
class CutoffCurve:
    """Rank k approves the k best distinct `scores`. An applicant with no score is always refused.

    `approved` has a row for each rank: the good, bad and unknown applicants approved, and what they earned.
    `estimated` has the sums of those with no outcome, as `Counts` does.
    """

    scores: Floats
    higher_is_better: bool
    approved: Floats
    everyone: Floats
    priced: float
    estimated: Floats
    products: Callable[[int], CrossProducts] | None = None
    """An estimated group's, by rank."""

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
        figures = [*approved, *refused, earned, self.priced, *self.estimated[rank].tolist()]
        return counts_from(figures, None, self.products(rank) if self.products else None)

    def at(self, cutoff: float) -> Counts:
        return self.counts(self.rank(cutoff))


def roundest(low: float, high: float) -> float:
    """A number with few digits that is above `low` and not above `high`."""
    for digits in range(1, 17):
        for near in ((low + high) / 2, high):
            if low < (candidate := float(f"{near:.{digits}g}")) <= high:
                return candidate
    return high


class _ProductsByRank:
    """The cross products of one stratum's groups at any rank. They are many, so they are kept only for some ranks."""

    def __init__(self, portfolio: Portfolio, groups: Estimated, first: int, rows: Codes, approved: Codes) -> None:
        """`rows` are in order of score, and rank k approves the first `approved[k]`. The groups begin at `first`."""
        self._portfolio, self._groups, self._first = portfolio, groups, first
        self._rows, self._approved = rows, approved
        self._last: tuple[int, list[CrossProducts]] = -1, []

    def of(self, group: int, rank: int) -> CrossProducts:
        if (last := self._last)[0] != rank:
            block, rest = divmod(end := int(self._approved[rank]), ROWS_IN_BLOCK)
            approved = self._by_block[block] + self._sum(end - rest, end)
            sums = np.concatenate([approved, self._by_block[-1] - approved], axis=-1)
            last = self._last = rank, cross_products(self._groups, sums, self._first)
        return last[1][group]

    @cached_property
    def _by_block(self) -> Floats:
        blocks = (self._sum(start, start + ROWS_IN_BLOCK) for start in range(0, len(self._rows), ROWS_IN_BLOCK))
        return np.cumsum([self._sum(0, 0), *blocks], axis=0)

    def _sum(self, start: int, end: int) -> Floats:
        rows = self._rows[start:end]
        by_outcome = self._portfolio.weight[rows] * (self._portfolio.outcome[rows] == np.arange(3)[:, None])
        return self._groups.products_of(rows, by_outcome)


def cutoff_curves(
    portfolio: Portfolio, scores: Floats, higher_is_better: bool, groups: Membership
) -> list[CutoffCurve]:
    curves: list[CutoffCurve] = []
    for rows, membership in groups.members(np.argsort(-scores if higher_is_better else scores)):
        weight, outcome, ranked = portfolio.weight[rows] * membership, portfolio.outcome[rows], scores[rows]
        figures = [outcome == GOOD, outcome == BAD, outcome == NO_OUTCOME, portfolio.profit[rows]]
        figures += [each[rows] for each in portfolio.unknown.figures] if portfolio.unknown else []
        sums = np.zeros((len(rows) + 1, len(figures)))
        for place, share in enumerate(figures):
            np.cumsum(weight * share, out=sums[1:, place])
        ranked = ranked[~np.isnan(ranked)]
        ends = np.flatnonzero(np.diff(ranked, append=np.nan) != 0)
        priced = float(weight @ portfolio.priced[rows])
        approved, everyone = sums[np.r_[0, ends + 1]], sums[-1, :3].copy()
        curves.append(CutoffCurve(ranked[ends], higher_is_better, approved[:, :4], everyone, priced, approved[:, 4:]))
        if isinstance(groups, Estimated):
            if not (place := (len(curves) - 1) % len(groups.matrix)):
                by_rank = _ProductsByRank(portfolio, groups, len(curves) - 1, rows, np.r_[0, ends + 1])
            curves[-1] = replace(curves[-1], products=partial(by_rank.of, place))
    return curves


def overall_curve(portfolio: Portfolio, scores: Floats, higher_is_better: bool) -> CutoffCurve:
    return cutoff_curves(portfolio, scores, higher_is_better, one_group(len(portfolio)))[0]
