"""Applicants pooled by their bins, with the sums from which any scorecard's revenue and rates follow."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from fairdesk.engine.policies.scores import learn_payoffs
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import HIGH
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.scorecards.design import Design

MOST_ROWS = 150_000
MOST_CUTOFFS = 2000
INPUTS_COMBINED, FEW_MOVED = 4, 3
MODEL_SHARE = 0.7
"""A loan counts this much at the risk model's estimate, and the rest at its outcome, which is far noisier."""


class Sweep(NamedTuple):
    """At each cut-off, from the strictest: the revenue, and a column of the constraints' levels."""

    cutoffs: Floats
    revenue: Floats
    levels: Floats


class BinnedRows:
    """The rows that a card is fitted on, in bins. They are the first of those that choose.

    `good` and `bad` are shares of the known and estimated outcomes, and `profit` is a share of all the money at stake.
    """

    def __init__(self, problem: Problem, design: Design, rows: Portfolio) -> None:
        pools, places = _different(design.places(rows), len(design.matrix))
        self.pools, self.reachable = pools, problem.reachable()[: len(rows)]
        # Each pool has one combination of the bins of each few inputs, so a sum over all its bins has fewer terms.
        parts = np.array_split(places, -(-places.shape[1] // INPUTS_COMBINED), axis=1)
        codes, combinations = zip(*(_different(each, len(design.matrix)) for each in parts), strict=True)
        starts = np.cumsum([0, *map(len, combinations)])
        self._combinations = _flags(np.column_stack(codes) + starts[:-1], starts[-1])
        self._bins = csr_array(vstack([_flags(each, len(design.matrix)) for each in combinations]))
        known, defaults = rows.weight * ~np.isnan(rows.defaults), np.nan_to_num(rows.defaults)
        self.size = int(np.count_nonzero(rows.outcome != NO_OUTCOME))
        self.good, self.bad = (np.bincount(pools, known * each) / known.sum() for each in (1 - defaults, defaults))
        profit = rows.weight * self.reachable * _steadied_profit(problem, rows)
        self.profit = np.bincount(pools, profit) / (np.abs(profit).sum() or 1.0)
        lines = (line * self.reachable for each in problem.constraints for line in each.terms(rows))
        self.terms = np.array([np.bincount(pools, line) for line in lines])
        self._places, self._firsts = places.T.astype(np.intp, order="C"), [0, *(x.start for x in design.bins.values())]
        self._last = np.zeros(len(design.matrix)), np.zeros(len(places))

    def scores(self, by_bin: Floats) -> Floats:
        return np.asarray(self._combinations @ (self._bins @ by_bin))

    def sums(self, by_pool: Floats) -> Floats:
        """For each bin."""
        return np.asarray(by_pool @ self._combinations @ self._bins)

    def products(self, by_pool: Floats) -> Floats:
        """The sums for each pair of bins."""
        own = self._combinations
        weighted = csr_array((np.repeat(by_pool, np.diff(own.indptr)), own.indices, own.indptr), own.shape)
        return np.asarray((self._bins.T @ (own.T @ weighted) @ self._bins).toarray())

    def sweep(self, points: Floats) -> Sweep:
        """`points` are those of the design's bins. The cut-offs are whole numbers."""
        # A search mostly moves one input at a time, and whole points can be added to the last scores without error.
        moves, scores = points - self._last[0], self._last[1]
        moved = [self._places[at] for at in np.flatnonzero(np.add.reduceat(np.abs(moves), self._firsts))]
        few = len(moved) <= FEW_MOVED and not ((points % 1).any() or (moves % 1).any())
        scores = sum(map(moves.take, moved), scores) if few else np.floor(self.scores(points) + 1e-9)
        self._last = points.copy(), scores
        top, width = scores.max(), np.ceil((np.ptp(scores) + 1) / MOST_CUTOFFS)
        ranks = ((top - scores) / width).astype(np.intp)
        used = np.flatnonzero(np.bincount(ranks))
        revenue, *levels = (np.bincount(ranks, each)[used].cumsum() for each in (self.profit, *self.terms))
        return Sweep(top - (used + 1) * width + 1, revenue, np.array(levels))


def _different(places: Codes, size: int) -> tuple[Codes, Codes]:
    """Each line's place among the different lines of `places`, and those lines."""
    codes = np.zeros(len(places), np.intp)
    for column in places.T:
        codes = pd.factorize(codes * size + column)[0]
    return codes, places[np.unique(codes, return_index=True)[1]]


def _flags(places: Codes, size: int) -> csr_array:
    """A 1 in each line, at each of its `places`."""
    starts = np.arange(0, places.size + 1, places.shape[1])
    return csr_array((np.ones(places.size), places.ravel(), starts), (len(places), size))


def fit_rows(problem: Problem) -> Portfolio:
    """No more than a scorecard gains from."""
    fit = problem.tune
    return fit.part(np.arange(MOST_ROWS)) if len(fit) > MOST_ROWS else fit


def _steadied_profit(problem: Problem, rows: Portfolio) -> Floats:
    profit = rows.profit
    if problem.evidence and not problem.evidence.floor and rows.unknown:
        # No floor keeps a card from those who are out of reach, so their worst case has to.
        profit = np.where(rows.unknown.beyond, rows.at_odds(HIGH).profit, profit)
    if (chances := problem.chances) is None:
        return profit
    payoffs = learn_payoffs(problem.trainer.study.money, problem.trainer.fit)
    expected = payoffs.expected_profit(chances[: len(rows)], rows.table)
    return np.where(rows.outcome == NO_OUTCOME, profit, MODEL_SHARE * expected + (1 - MODEL_SHARE) * profit)
