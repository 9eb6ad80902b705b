"""`scorecard`: one page of points, learnt with the limits.

On the fit rows it maximises the revenue of a smoothed decision, less a penalty on each constraint that is broken. The
rates are then counted on the tune rows, and the constraints' bounds are moved by what they miss: the method of
multipliers. Every card is rounded before it is judged.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.problem import LimitNote, Problem, even_limits
from fairdesk.engine.remedies.scorecards.regression import CardFit, characteristics
from fairdesk.engine.remedies.scorecards.search import Aim
from fairdesk.engine.remedies.scorecards.trials import Trial, Trials

SHARPNESS = 4.0
"""The smoothed decision is the logistic function of this many times the log-odds above the cut-off."""
PENALTY = 30.0
RIDGE = 1e-4
PRICES_OF_A_MOVE = (0.016, 0.004, 0.001)
"""For the lender's own card: the share of the money at stake that one bin's move of 1 in log-odds has to earn."""
SHARES_OF_A_MOVE = (0.0, 0.25, 0.5, 0.75, 0.9)
SMOOTHING = 0.01
FEWEST_ROUNDS, MOST_ROUNDS = 3, 10
ITERATIONS = 40
TOLERANCE = 0.0005
FRONTIER = 8
PRUNING_PENALTY, NEARLY = 2.0, 0.85
KEPT_SHARE = 0.5
MONOTONE_COST = 0.05


def scorecard(problem: Problem) -> Iterator[Policy | Message | LimitNote]:
    """A card for each limit that is asked for, and for a few more, and with no limit: the cost of being a card."""
    monotone = problem.repair.scorecard.monotone
    if isinstance(found := characteristics(problem, "scorecard", monotone, by_group=True), Message):
        yield found
        return
    solver = Solver(CardFit(problem, found))
    top = min(solver.trials.most_profitable(solver.plain, 1.0).metrics.bound or 1.0, 1.0)
    spread = [] if solver.regression.own else even_limits(min(problem.limits[-1], top), top, FRONTIER)
    chosen = solver.frontier(sorted({*problem.limits, *spread}, reverse=True))
    chosen[1.0] = solver.trials.most_profitable(solver.plain, 1.0)
    for limit, trial in chosen.items():
        yield problem.policy("scorecard", limit, "training", solver.trials.rule(trial), solver.change(trial))
    if monotone and not isinstance(found := characteristics(problem, "scorecard", False, by_group=True), Message):
        base = problem.today.revenue
        for limit, free in Solver(CardFit(problem, found)).frontier(problem.limits).items():
            ours, theirs = (0.0 if each.excess else each.metrics.revenue for each in (chosen[limit], free))
            if base > 0 and theirs - ours > MONOTONE_COST * base:
                key = "card.free_meets" if chosen[limit].excess else "card.free_keeps"
                yield LimitNote("scorecard", limit, say(key, free=theirs / base, monotone=ours / base))


class Solver:
    """The solver of a card within a limit.

    Every card that is tried is kept, so each limit starts from the last and may be served by any.
    """

    def __init__(self, regression: CardFit) -> None:
        self.regression, self.problem, self.trials = regression, regression.problem, Trials(regression)
        design, start = regression.design, regression.start
        self.plain = self.trials.card(start, calibrated=True)
        self._cards = [self.plain]
        self._scale = np.maximum(np.sqrt(design.shares @ design.matrix**2), 0.1)
        low, high = design.bounds()
        for each, own in design.coefficients.items():
            if each.input.name in self.problem.kept and own.stop > own.start + 1:
                largest = own.start + 1 + int((np.abs(start) * self._scale)[own][1:].argmax())
                (low if start[largest] > 0 else high)[largest] = KEPT_SHARE * start[largest]
        self._bounds = Bounds(low * self._scale, high * self._scale)

    def frontier(self, limits: Sequence[float]) -> dict[float, Trial]:
        """The limits go from the loosest to the tightest."""
        prices, progress = PRICES_OF_A_MOVE if self.regression.own else (0.0,), self.problem.trainer.progress
        binding = [limit for limit in limits if self.trials.most_profitable(self.plain, limit).excess]
        progress.begin(say("task.scorecards"), len(binding) * len(prices))
        for price in prices:
            best_cutoff = float(self.plain.sweep.cutoffs[self.plain.sweep.revenue.argmax()])
            coefficients, shift = self._cut_at(self.plain.coefficients, best_cutoff), np.zeros(1)
            for limit in binding:
                coefficients, shift = self._solve(limit, price, coefficients, shift)
                progress.advance()
        for limit in (each for each in binding if each in self.problem.limits):
            if (start := self._pruned(limit)) is not None:
                self._solve(limit, prices[-1], start, np.zeros(1))
        return {limit: self._best(limit) for limit in limits}

    def change(self, trial: Trial) -> Message:
        own = self.regression.own
        if not (moved := self.regression.moved(trial.card.points)):
            return say("change.card_as_it_is" if own else "change.card_ordinary")
        bins = int(np.count_nonzero((trial.card.points - self.regression.before)[1:]))
        return say("change.card_moved", points=moved, bins=bins) if own else say("change.card_learnt")

    def _pruned(self, limit: float) -> Floats | None:
        """A second start: the plain card without the inputs that cost most at that limit, if that is nearly as good.

        Walking the limit down can end in approving nearly everyone, and small steps never leave that.
        """
        regression, trials, found = self.regression, self.trials, self.plain.coefficients
        system = self.problem.system(trials.most_profitable(self.plain, limit).metrics, limit)
        aim = Aim(regression.fit, *system, PRUNING_PENALTY * regression.most_revenue)

        def worth(coefficients: Floats) -> float:
            self.problem.trainer.progress.check()
            return aim.worth(regression.points(coefficients, calibrated=True))

        inputs, at = regression.design.coefficients.items(), np.arange(len(found))
        free = [(own.start < at) & (at < own.stop) for each, own in inputs if each.input.name not in self.problem.kept]
        most = worth(found)
        for steps in sorted(free, key=lambda steps: -worth(np.where(steps, 0.0, self.plain.coefficients))):
            if (now := worth(fewer := np.where(steps, 0.0, found))) > most:
                found, most = fewer, now
        if found is self.plain.coefficients or most < NEARLY * max(aim.worth(each.points) for each in self._cards):
            return None
        self._cards.append(trials.card(found, calibrated=True))
        return self._cut_at(found, aim.best(self._cards[-1].points)[1])

    def _best(self, limit: float) -> Trial:
        trials = self.trials
        if not (plain := trials.most_profitable(self.plain, limit)).excess:
            return plain
        tried = [trials.best(card, limit) for card in self._cards if trials.keeps_inputs(card)]
        if self.regression.own:
            return trials.fewest_moves(tried, limit, SHARES_OF_A_MOVE)
        return max(tried, key=lambda each: each.merit)

    def _cut_at(self, coefficients: Floats, cutoff: float) -> Floats:
        """With the intercept that puts that cut-off of their points at 0."""
        regression, found = self.regression, coefficients.copy()
        nearest = np.abs(regression.fit.scores(regression.points(found, calibrated=True)) - cutoff).argmin()
        found[0] -= (regression.fit.scores(regression.design.matrix @ found))[nearest]
        return found

    def _solve(self, limit: float, price: float, coefficients: Floats, shift: Floats) -> tuple[Floats, Floats]:
        """`shift` is how far each bound has been tightened on the fit rows."""
        fit, tune, design = self.regression.fit, self.regression.tune, self.regression.design.matrix
        trial = self.trials.best(self._cards[-1], limit)
        for done in range(1, MOST_ROUNDS + 1):
            matrix, bounds = self.problem.system(trial.metrics, limit, TOLERANCE * done)
            coefficients = self._fit(coefficients, price, matrix, bounds - shift)
            smoothed = matrix @ (fit.terms @ expit(SHARPNESS * (fit.scores(design @ coefficients)))) - bounds
            counted = matrix @ (tune.terms @ (tune.scores(design @ coefficients) > 0)) - bounds
            shift = np.clip(np.maximum(shift, -smoothed) + counted, -1, 1)
            self._cards.append(self.trials.card(coefficients))
            trial = self.trials.best(self._cards[-1], limit)
            if done >= FEWEST_ROUNDS and not trial.excess and counted.max() < 4 * TOLERANCE:
                break
        return coefficients, shift

    def _fit(self, start: Floats, price: float, matrix: Floats, bounds: Floats) -> Floats:
        fit, design, scale = self.regression.fit, self.regression.design.matrix, self._scale
        ridge = np.r_[0.0, np.full(len(start) - 1, RIDGE)]

        def loss(scaled: Floats) -> tuple[float, Floats]:
            approval = expit(SHARPNESS * (fit.scores(design @ (scaled / scale))))
            beyond = np.maximum(matrix @ (fit.terms @ approval) - bounds, 0)
            slope = (2 * PENALTY * (beyond @ matrix) @ fit.terms - fit.profit) * approval * (1 - approval) * SHARPNESS
            away = scaled / scale - self.regression.start
            moves = np.r_[0.0, (design @ away)[1:]]
            sizes = np.hypot(moves, SMOOTHING)
            value = PENALTY * beyond @ beyond - fit.profit @ approval + ridge @ away**2 + price * sizes.sum()
            return value, (design.T @ (fit.sums(slope) + price * moves / sizes) + 2 * ridge * away) / scale

        options: Any = {"maxiter": ITERATIONS * (2 if price else 1), "ftol": 1e-7}
        found = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=self._bounds, options=options)
        return np.asarray(found.x / scale)
