"""The multipliers λ of `blind_tilt`, whose rule approves where profit + Σ λ·term is positive.

A term is an applicant's expected part in one group's rate. λ solves the dual of "earn the most within the limit" (Xian
and Zhao, arXiv:2405.04025), by Newton's method. The estimated terms give only the slopes. The rates themselves are
counted on the rows that choose at every step, so an error in the estimates costs revenue and never breaks the limit.
"""

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.optimize import nnls

from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.problem import Problem, TuneMetrics

ENOUGH_STEPS = 5
MOST_STEPS = 40
TOLERANCE = 0.001
NEAR_SHARE = 0.03
FEWEST_NEAR = 100
DAMPING = 1e-3
SHIFTS = 100
LEAST_KEPT = 0.5


@dataclass(frozen=True, eq=False)
class Trial:
    """One rule on the tune rows. `expected` is its expected profit, which is far less noisy than what it earned."""

    multipliers: Floats
    offset: float
    metrics: TuneMetrics
    expected: float

    @property
    def bound(self) -> float:
        return math.inf if self.metrics.bound is None else self.metrics.bound


class Solver:
    """The solver of a tilt's multipliers.

    `terms` has a row for each level of the problem's constraints. `counted` marks who is in the rates. Every rule that
    is tried is kept, so each limit starts from the last and may be served by any.
    """

    def __init__(self, problem: Problem, profit: Floats, terms: Floats, counted: Flags) -> None:
        self._problem = problem
        scored = ~np.isnan(profit)
        self._profit, self._terms = np.where(scored, profit, -np.inf), np.where(scored, terms, 0.0)
        self._weight = problem.tune.weight * (counted & scored) / problem.tune.weight[counted].sum()
        self._revenue = self._weight * np.where(scored, profit, 0.0)
        self._money = float(np.abs(self._revenue).sum()) or 1.0
        self._damping = DAMPING * np.diag(np.einsum("kn,kn,n->k", self._terms, self._terms, self._weight) + 1)
        self._trials: list[Trial] = []
        self._shifted: dict[Trial, list[Trial]] = {}
        self.untilted = self._try(np.zeros(len(terms)), self._profit)

    def solve(self, limit: float) -> bool:
        """Look for the best rule within the limit and the other constraints, and say whether there is one."""
        if not self.untilted.metrics.meets(limit):
            self._search(limit)
        if not (closest := self._best(self._trials, limit)).metrics.meets(limit):
            self._shift(closest)
            self._shift(self.untilted)
        return self.best(limit).metrics.meets(limit)

    def best(self, limit: float) -> Trial:
        return self._best([*self._trials, *chain(*self._shifted.values())], limit)

    def _best(self, trials: list[Trial], limit: float) -> Trial:
        """The rule that should earn the most within the constraints or, if there is none, the closest."""
        if meeting := [each for each in trials if each.metrics.meets(limit)]:
            return max(meeting, key=lambda each: each.expected)
        return max(trials, key=lambda each: (-self._problem.excess(each.metrics, limit), each.expected))

    def _search(self, limit: float) -> None:
        problem, trial = self._problem, self._best(self._trials, limit)
        constraints, spare = problem.at_limit(limit), np.full(len(problem.constraints), TOLERANCE / 2)
        margin, pace, last = self._margin(trial), 1 / 0.6, np.zeros(len(self._terms))
        for step in range(MOST_STEPS):
            problem.trainer.progress.check()
            near, width = self._nearest(margin)
            slopes = np.einsum("kn,ln->kl", self._terms[:, near] * self._weight[near], self._terms[:, near]) / width
            slopes += self._damping / self._money
            untilted = problem.levels(trial.metrics) - slopes @ trial.multipliers
            if (wanted := self._balance(untilted, slopes, *problem.system(trial.metrics, limit, spare))) is None:
                return
            move = wanted - trial.multipliers
            # Counted rates move in jumps, so the step shrinks where a step turns back.
            pace = min(pace * 1.4, 1.0) if move @ slopes @ last > 0 else pace * 0.6
            if trial.metrics.meets(limit) and (step >= ENOUGH_STEPS or pace * np.abs(slopes @ move).max() < TOLERANCE):
                return
            shift = np.einsum("k,kn->n", move, self._terms)
            length, last = self._length(margin, shift, width, float(move @ slopes @ move), pace), move
            margin = margin + length * shift
            trial = self._try(trial.multipliers + length * move, margin)
            if step >= 3 and not any(each.metrics.meets(limit) for each in self._trials):
                pairs = zip(constraints, trial.metrics.figures(limit), strict=True)
                spare += [0.2 * min(max(each.excess(figure), 0.0), 0.1 * each.limit) for each, figure in pairs]

    def _shift(self, trial: Trial) -> None:
        """Move the cut-off for everyone: rates near 0 or 1 lie closer together, and are better known.

        This serves where the inputs cannot single out a group, as when it is small. It stops well short of refusing
        everyone, which would meet any limit and tell the user nothing.
        """
        if trial in self._shifted:
            return
        margin, found = self._margin(trial), []
        scored = np.isfinite(margin)
        curves = self._problem.curves(np.where(scored, margin, np.nan), True)
        order = np.argsort(-margin)[: scored.sum()]
        ranked, expected = margin[order], np.cumsum(self._revenue[order])
        distinct = np.diff(ranked) < -1e-9 * self._money
        ends = np.flatnonzero(distinct & (expected[:-1] > LEAST_KEPT * self.untilted.expected))
        for end in ends[:: len(ends) // SHIFTS + 1]:
            cutoff = float(ranked[end] + ranked[end + 1]) / 2
            metrics = self._problem.at_cutoff(curves, cutoff)
            found.append(Trial(trial.multipliers, -cutoff, metrics, float(expected[end])))
        self._shifted[trial] = found

    def _margin(self, trial: Trial) -> Floats:
        return np.asarray(self._profit + np.einsum("k,kn->n", trial.multipliers, self._terms))

    def _try(self, multipliers: Floats, margin: Floats) -> Trial:
        approval = (margin > 0).astype(float)
        metrics = self._problem.metrics(self._problem.count(approval))
        self._trials.append(Trial(multipliers, 0.0, metrics, float(np.einsum("n,n->", approval, self._revenue))))
        return self._trials[-1]

    def _nearest(self, margin: Floats) -> tuple[Flags, float]:
        """The rows that a small step can flip, and the width of their band of margins."""
        distance = np.abs(margin[self._weight > 0])
        rank = min(max(FEWEST_NEAR, int(NEAR_SHARE * len(distance))), len(distance) // 2)
        reach = max(float(np.partition(distance, rank)[rank]), 1e-4 * self._money)
        return np.abs(margin) <= reach, 2 * reach

    def _balance(self, levels: Floats, slopes: Floats, matrix: Floats, bounds: Floats) -> Floats | None:
        """The cheapest λ for which `matrix @ (levels + slopes @ λ) ≤ bounds`. None if the bounds conflict.

        This is a least-distance programme (Lawson and Hanson, Solving Least Squares Problems, chapter 23).
        """
        root = np.linalg.cholesky(slopes * self._money)
        system = np.column_stack([-matrix @ root, matrix @ levels - bounds]).T
        target = np.eye(len(system))[-1]
        residual = system @ nnls(system, target, maxiter=100 * len(system))[0] - target
        if residual[-1] > -1e-12:
            return None
        return np.asarray(np.linalg.solve(root.T, -residual[:-1] / residual[-1]) * self._money)

    def _length(self, margin: Floats, shift: Floats, width: float, predicted: float, pace: float) -> float:
        """The share of a step to take: less than all where it flips many more decisions than the slopes predict."""
        before, length = np.clip(margin / width, -0.5, 0.5), pace
        while length > 1e-6:
            turned = np.clip((margin + length * shift) / width, -0.5, 0.5) - before
            if np.einsum("n,n,n->", turned, shift, self._weight) <= 1.3 * predicted:
                break
            length *= 0.6
        return length
