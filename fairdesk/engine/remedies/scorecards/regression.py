"""A scorecard's logistic regression, and its points."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import expit

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import CardScore
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.constraints import members
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.remedies.scorecards.binned_rows import MOST_ROWS, BinnedRows, fit_rows
from fairdesk.engine.remedies.scorecards.design import Characteristic, Design, characteristic, learn_bins
from fairdesk.engine.study.schema import Direction

PRIOR_PRECISION = 2.0
"""Of a normal prior on each step, in log-odds."""
NEWTON_STEPS = 25
LONGEST_STEP = 2.0
"""In any applicant's log-odds. Newton's method overshoots in a small bin of very bad risks."""
CLOSE_ENOUGH = 0.1
LEAST_SLOPE = 0.1


def characteristics(problem: Problem, method: str, monotone: bool, by_group: bool) -> list[Characteristic] | Message:
    """The lender's own bins if the remedies start from its scorecard, or else learnt ones; or why there are none."""
    fit, own = fit_rows(problem), problem.score.card if problem.score else None
    if not (members(fit, "good").any() and members(fit, "bad").any()):
        return say("blind.one_outcome", method=say(f"method.{method}"))
    given = {fit.table.column(name).name: each for name, each in problem.repair.scorecard.directions.items()}
    default: Direction | None = None if monotone else "free"
    if own:
        pairs = zip(own.inputs, own.bins, strict=True)
        return [characteristic(x, bins, fit, given.get(x.name, default), own=True) for x, bins in pairs]
    names = [name for name in problem.inputs_and_score if name not in problem.roles.protected]
    groups, found = fit.attributes[problem.gap.attribute].labels if by_group else None, []
    for column in (replace(each, fill=None) for each in problem.trainer.inputs(names)):
        problem.trainer.progress.check()
        each = characteristic(column, learn_bins(column, fit, groups), fit, given.get(column.name, default), own=False)
        found += [each] if len(each.learnt) > 1 or (each.learnt and column.name in problem.kept) else []
    return found or say("method.needs_inputs", method=say(f"method.{method}"))


class CardFit:
    """Coefficients are in log-odds of repayment. Points here always rise with them, whichever way the lender's go."""

    def __init__(self, problem: Problem, characteristics: list[Characteristic]) -> None:
        self.problem, score = problem, problem.score
        self.own = score.card if score else None
        self.sign = -1 if score and self.own and not score.higher_is_better else 1
        self.design = Design(characteristics)
        self.design.signs *= self.sign
        self.fit = self.tune = BinnedRows(problem, self.design, problem.tune)
        if len(problem.tune) > MOST_ROWS:
            self.fit = BinnedRows(problem, self.design, fit_rows(problem))

    @cached_property
    def start(self) -> Floats:
        """With no limit: the lender's own points, or else the ordinary regression."""
        if self.own:
            points, (shift, slope) = self._own_points, self._own_scale
            log_odds = np.r_[shift + slope * points[0], slope * points[1:]]
            return np.asarray(np.linalg.lstsq(self.design.matrix, log_odds)[0])
        intercept = np.zeros(len(self.design.signs))
        intercept[0] = math.log(self.fit.good.sum() / self.fit.bad.sum())
        return self.refit(np.ones(len(intercept), bool), intercept)

    def refit(self, used: Flags, near: Floats) -> Floats:
        """The regression within the design's signs, in which only the `used` coefficients may differ from 0."""
        found, (low, high) = near * used, (each[used] for each in self.design.bounds())
        for _ in range(NEWTON_STEPS):
            hessian, target = self.quadratic(found)
            root, step = np.linalg.cholesky(hessian[np.ix_(used, used)]), -found
            step[used] += lsq_linear(root.T, np.linalg.solve(root, target[used]), (low, high), "bvls").x
            longest = float(np.abs(self.fit.scores(self.design.matrix @ step)).max())
            found = found + step / max(1.0, longest / LONGEST_STEP)
            if longest < CLOSE_ENOUGH:
                break
        return found

    def quadratic(self, around: Floats) -> tuple[Floats, Floats]:
        """The Hessian H and the vector b of the loss ½ xᵀHx − bᵀx that matches the log-loss at those coefficients."""
        self.problem.trainer.progress.check()
        fit, matrix = self.fit, self.design.matrix
        chance, weight = expit(fit.scores(matrix @ around)), fit.good + fit.bad
        hessian = matrix.T @ fit.products(weight * chance * (1 - chance)) @ matrix
        target = hessian @ around + matrix.T @ fit.sums(fit.good - weight * chance)
        return hessian + np.diag(np.r_[1e-9, np.full(len(around) - 1, PRIOR_PRECISION / fit.size)]), target

    def points(self, coefficients: Floats, calibrated: bool = False) -> Floats:
        """Whole points for the base and each bin. The lender's own card moves by whole points from what it has."""
        design, log_odds = self.design, self.design.matrix @ coefficients
        if self.own:
            moves = (log_odds - design.matrix @ self.start) / self._own_scale[1]
            by_input = (_moved(each, self._own_points[bins], moves[bins]) for each, bins in design.bins.items())
            return np.concatenate([self._own_points[:1], *by_input])
        scale = self.problem.repair.scorecard
        factor, (shift, slope) = scale.pdo / math.log(2), (0.0, 1.0) if calibrated else self._line(log_odds)
        points = factor * slope * log_odds
        points[0] += scale.base + factor * (shift - math.log(scale.odds))
        least = np.minimum.reduceat(np.where(design.learnt, points, np.inf), [x.start for x in design.bins.values()])
        above = (points - np.append(0, least)[design.owners]) * design.learnt
        above[0] = points[0] + least.sum()
        return np.asarray(np.round(above))

    def moved(self, points: Floats) -> float:
        """The points that differ from those of the card with no limit, over all the bins."""
        return float(np.abs(points - self.before)[1:].sum())

    def rule(self, points: Floats, cutoff: float) -> Cutoff:
        """It approves those whose `points` add up to the cut-off. An input that tells nobody apart is left out."""
        before, by_input, base = self.sign * self.before + 0.0, {}, float(points[0])
        for each, bins in self.design.bins.items():
            held = points[bins][[bool(x.share) for x in each.bins]] if self.own else points[bins]
            if not np.ptp(held) and each.input.name not in self.problem.kept:
                base += float(held[0])
            else:
                lines = zip(each.bins, (self.sign * points[bins] + 0.0).tolist(), before[bins].tolist(), strict=True)
                by_input[each.input] = tuple(replace(x, points=now, before=then) for x, now, then in lines)
        if not by_input:
            first = next(iter(self.design.bins))
            by_input[first.input] = tuple(replace(each, points=0.0) for each in first.bins)
        card = Scorecard.of(list(by_input), list(by_input.values()), self.sign * base, float(before[0]))
        # Where lower is better, the rule approves strictly below its cut-off.
        return Cutoff(CardScore(card, self.sign > 0), cutoff if self.sign > 0 else 1 - cutoff)

    @cached_property
    def before(self) -> Floats:
        return self.points(self.start, calibrated=True)

    @cached_property
    def most_revenue(self) -> float:
        """That of the card with no limit, as a share of the money at stake."""
        return max(float(self.fit.sweep(self.before).revenue.max()), 0.01)

    @cached_property
    def _own_points(self) -> Floats:
        assert self.own
        return np.array([self.sign * x for x in (self.own.base, *(x.points for bins in self.own.bins for x in bins))])

    @cached_property
    def _own_scale(self) -> tuple[float, float]:
        """The log-odds at no points, and those of one point."""
        scores, weight = self.fit.scores(self._own_points), self.fit.good + self.fit.bad
        mean = float(weight @ scores)
        spread = math.sqrt(weight @ (scores - mean) ** 2) or 1.0
        shift, slope = self._line(np.r_[self._own_points[0] - mean, self._own_points[1:]] / spread)
        return shift - slope * mean / spread, slope / spread

    def _line(self, by_bin: Floats) -> tuple[float, float]:
        """The intercept and slope that make a score the log-odds of repayment, on the fit rows."""
        fit = self.fit
        terms, weight = np.array([np.ones(len(fit.good)), fit.scores(by_bin)]), fit.good + fit.bad
        line = np.array([math.log(fit.good.sum() / fit.bad.sum()), 0.0])
        for _ in range(NEWTON_STEPS):
            chance = expit(line @ terms)
            hessian = (terms * weight * chance * (1 - chance)) @ terms.T + np.eye(2) / fit.size
            step = np.linalg.solve(hessian, terms @ (fit.good - weight * chance))
            line += step / max(1.0, (longest := float(np.abs(step @ terms).max())) / LONGEST_STEP)
            if longest < CLOSE_ENOUGH:
                break
        return float(line[0]), max(float(line[1]), LEAST_SLOPE)


def _moved(characteristic: Characteristic, points: Floats, moves: Floats) -> Floats:
    """One input of the lender's own card. The moves are measured from their median, which makes them fewest.

    A missing or other bin that holds no fit row keeps its points and, if they were the fewest, stays the worst.
    """
    empty = np.array([not each.share and each.kind in ("missing", "other") for each in characteristic.bins])
    if empty.all():
        return points
    moved = points + np.round(moves - np.sort(moves[~empty])[np.count_nonzero(~empty) // 2]) * ~empty
    return np.asarray(np.where(empty & (points <= points.min()), moved.min(), moved))
