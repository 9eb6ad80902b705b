"""Rounded scorecards on the rows that choose, each at its best cut-off for a limit."""

from dataclasses import dataclass, field

import numpy as np

from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.problem import TuneMetrics
from fairdesk.engine.remedies.scorecards.binned_rows import Sweep
from fairdesk.engine.remedies.scorecards.regression import CardFit
from fairdesk.engine.stats.counts import ROUNDING

MOST_CHECKS = 12


@dataclass(frozen=True, eq=False)
class Card:
    """A scorecard under trial.

    `counted` are its metrics at the cut-offs that have been checked, by their rank in the `sweep`.
    """

    coefficients: Floats
    points: Floats
    sweep: Sweep
    counted: dict[int, TuneMetrics] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """A card at one cut-off. `excess` is how far it is beyond the constraints."""

    card: Card
    rank: int
    metrics: TuneMetrics
    excess: float

    @property
    def merit(self) -> tuple[float, float]:
        return -self.excess, float(self.card.sweep.revenue[self.rank])


class Trials:
    """The sweep says which cut-offs should meet a limit. Whether one does is settled by counting the rows."""

    def __init__(self, regression: CardFit) -> None:
        self.regression, self.problem = regression, regression.problem

    def card(self, coefficients: Floats, calibrated: bool = False) -> Card:
        self.problem.trainer.progress.check()
        points = self.regression.points(coefficients, calibrated)
        return Card(coefficients, points, self.regression.tune.sweep(points))

    def at(self, card: Card, rank: int, limit: float) -> Trial:
        if rank not in card.counted:
            card.counted[rank] = self.problem.metrics(self.problem.count(self.approval(card, rank)))
        return Trial(card, rank, card.counted[rank], self.problem.excess(card.counted[rank], limit))

    def approval(self, card: Card, rank: int) -> Floats:
        tune = self.regression.tune
        passed = tune.scores(card.points) + 1e-9 >= card.sweep.cutoffs[rank]
        return np.asarray(passed[tune.pools] & tune.reachable, float)

    def most_profitable(self, card: Card, limit: float) -> Trial:
        return self.at(card, int(card.sweep.revenue.argmax()), limit)

    def keeps_inputs(self, card: Card) -> bool:
        """Whether each input that must stay still tells applicants apart, if it does so with no limit."""
        design, before = self.regression.design, self.regression.before
        kept = (bins for each, bins in design.bins.items() if each.input.name in self.problem.kept)
        return all(np.ptp(card.points[bins]) or not np.ptp(before[bins]) for bins in kept)

    def best(self, card: Card, limit: float) -> Trial:
        """At the most profitable cut-off within the constraints or, if there is none, at one that comes close."""
        revenue, trial = card.sweep.revenue, self.most_profitable(card, limit)
        closest, untried = trial, np.ones(len(revenue), bool)
        for _ in range(MOST_CHECKS):
            if not trial.excess:
                return trial
            untried[trial.rank] = False
            matrix, bounds = self.problem.system(trial.metrics, limit)
            beyond = np.maximum(matrix @ card.sweep.levels - bounds[:, None], 0).sum(axis=0)
            if not (hopeful := untried & (beyond <= ROUNDING)).any():
                worthwhile = np.where(revenue >= min(revenue.max() / 2, revenue.max()), beyond, np.inf)
                return max(closest, self.at(card, int(worthwhile.argmin()), limit), key=lambda each: each.merit)
            trial = self.at(card, int(np.where(hopeful, revenue, -np.inf).argmax()), limit)
            closest = max(closest, trial, key=lambda each: each.merit)
        return closest

    def fewest_moves(self, tried: list[Trial], limit: float, steps: tuple[float, ...]) -> Trial:
        """Of the lender's own card: the one that moves the fewest points, within a standard error of the best.

        Each input's moves are then cut to the first share among `steps` at which that still holds.
        """
        regression, best = self.regression, max(tried, key=lambda each: each.merit)

        def is_close(trial: Trial) -> bool:
            if trial.excess or not self.keeps_inputs(trial.card):
                return False
            lost = best.metrics.revenue - trial.metrics.revenue
            return lost <= self.problem.paired_error(*(self.approval(x.card, x.rank) for x in (best, trial)))

        found = min(filter(is_close, tried), key=lambda each: regression.moved(each.card.points), default=best)
        moves = found.card.points - regression.before
        moved = (bins for bins in regression.design.bins.values() if moves[bins].any())
        for bins in sorted(moved, key=lambda x: abs(moves[x]).sum()):
            for share in steps:
                points = found.card.points.copy()
                points[bins] = regression.before[bins] + np.round(share * moves[bins])
                card = Card(found.card.coefficients, points, regression.tune.sweep(points))
                if is_close(trial := self.best(card, limit)):
                    found = trial
                    break
        return found

    def rule(self, trial: Trial) -> Cutoff:
        return self.regression.rule(trial.card.points, float(trial.card.sweep.cutoffs[trial.rank]))
