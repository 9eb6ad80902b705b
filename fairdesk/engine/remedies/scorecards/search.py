"""`scorecard_search`: ordinary scorecards on fewer inputs and coarser bins. The attribute only ranks them.

A card is the set of steps between bins that it keeps. The search changes one input at a time, and ranks each change
from one Newton step. The cards that it settles on are fitted in full, and judged on the tune rows.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.problem import LimitNote, Problem, search_note
from fairdesk.engine.remedies.scorecards.binned_rows import BinnedRows
from fairdesk.engine.remedies.scorecards.regression import CardFit, characteristics
from fairdesk.engine.remedies.scorecards.trials import Card, Trial, Trials

PENALTIES = (0.5, 2.0, 10.0)
"""The share of the revenue that a gap of 1 beyond the limit is taken to cost, at each stage."""
TIGHTENINGS, LEAST_TIGHTENING = 3, 0.005
LEAST_GAIN = 0.0003
MOST_CHANGES = 6000
MANY_TUNE_ROWS = 10_000
"""Thousands of trials would fit the noise of fewer, so the fit rows then rank the changes."""


def scorecard_search(problem: Problem) -> Iterator[Policy | Message | LimitNote]:
    """Each card that the search settled on, at its best cut-off for the limit that it was found for."""
    found = characteristics(problem, "scorecard_search", problem.repair.scorecard.monotone, by_group=False)
    if isinstance(found, Message):
        yield found
        return
    search = Search(CardFit(problem, found))
    trials, serial, limits = search.trials, count(1), problem.limits
    problem.trainer.progress.begin(say("task.searching_scorecards"), len(limits))
    plain = trials.most_profitable(search.cards[0], 1.0)
    logged = [plain]
    for limit in limits:
        if trials.most_profitable(plain.card, limit).excess:
            logged += search.improve(limit, MOST_CHANGES // len(limits))
        problem.trainer.progress.advance()
    by_limit = {limit: [trials.best(card, limit) for card in search.cards] for limit in limits}
    if search.regression.own:
        # Only these are offered, since the choice among a method's policies is by revenue alone.
        logged = [plain, *(trials.fewest_moves(own, limit, (0.0,)) for limit, own in by_limit.items())]
    else:
        logged += [max(own, key=lambda each: each.merit) for own in by_limit.values()]
    for trial in {(each.card, each.rank): each for each in logged}.values():
        change = say("change.trial", model=search.change(trial.card), cutoff=_cutoff(trials, trial))
        yield problem.policy("scorecard_search", float(next(serial)), "selection", trials.rule(trial), change)
    for limit, own in by_limit.items():
        earned = [each.metrics.revenue_per_applicant or 0.0 for each in own if not each.excess]
        yield search_note(problem, "scorecard_search", limit, len(search.cards) + search.screened, earned)


def _cutoff(trials: Trials, trial: Trial) -> Message:
    return say("change.cutoff_at", cutoff=trials.rule(trial).cutoff)


class Aim(NamedTuple):
    """The revenue on `rows`, less `penalty` for each unit by which `matrix @ levels` is beyond `bounds`."""

    rows: BinnedRows
    matrix: Floats
    bounds: Floats
    penalty: float

    def worth(self, points: Floats) -> float:
        return self.best(points)[0]

    def best(self, points: Floats) -> tuple[float, float]:
        """The most that a card is worth, and the cut-off at which it is."""
        sweep = self.rows.sweep(points)
        beyond = np.maximum(self.matrix @ sweep.levels - self.bounds[:, None], 0).sum(axis=0)
        worth = sweep.revenue - self.penalty * beyond
        return float(worth.max()), float(sweep.cutoffs[worth.argmax()])


class Search:
    """A search among scorecards. `cards` are those that were fitted in full, and `screened` counts the others."""

    def __init__(self, regression: CardFit) -> None:
        self.regression, self.trials, self.screened = regression, Trials(regression), 0
        self.cards = [self.trials.card(regression.start, calibrated=True)]
        self._used = {self.cards[0]: np.ones(len(regression.start), bool)}
        self._most = regression.most_revenue

    def improve(self, limit: float, changes: int) -> list[Trial]:
        """The card that each stage ends on. Each starts from the best so far, and screens its share of `changes`.

        A card that just meets the limit on the fit rows may miss it on the tune rows. The search then goes on, with
        the bounds tightened by what it missed.
        """
        regression, ends, first = self.regression, list[Trial](), self.screened
        rows = regression.tune if regression.tune.size >= MANY_TUNE_ROWS else regression.fit
        card, tightened = self.cards[-1], np.zeros(1)
        for stage, penalty in enumerate([*PENALTIES, *PENALTIES[-1:] * TIGHTENINGS], 1):
            near = self.trials.most_profitable(card, limit)
            matrix, bounds = self.trials.problem.system(near.metrics, limit)
            aim = Aim(rows, matrix, bounds - tightened, penalty * self._most)
            card = max(self.cards, key=lambda each: aim.worth(each.points))
            while self.screened < first + changes * stage // len(PENALTIES) and (better := self._changed(card, aim)):
                card = better
            ends.append(self.trials.best(card, limit))
            if stage >= len(PENALTIES):
                rank = int(np.abs(card.sweep.cutoffs - aim.best(card.points)[1]).argmin())
                if rows is regression.tune or not (excess := self.trials.at(card, rank, limit).excess):
                    break
                missed = matrix @ card.sweep.levels[:, rank] - bounds
                # Under `confidence` the system is approximate, so its nearest line answers for the whole excess.
                missed[missed.argmax()] = max(missed.max(), excess)
                tightened = tightened + np.where(missed > 0, missed + LEAST_TIGHTENING, 0)
        return ends

    def change(self, card: Card) -> Message:
        design, dropped, coarser = self.regression.design, list[str](), list[str]()
        moved = card.points != self.regression.before
        for each, own, bins in zip(design.characteristics, design.coefficients, design.bins, strict=True):
            if moved[bins].any() if self.regression.own else not self._used[card][own].all():
                (coarser if np.ptp(card.points[bins][[bool(x.share) for x in each.bins]]) else dropped).append(
                    each.input.name
                )
        key = "change.card" + "_dropped" * bool(dropped) + "_coarser" * bool(coarser)
        return say(key, dropped=tuple(dropped), coarser=tuple(coarser))

    def _changed(self, card: Card, aim: Aim) -> Card | None:
        """Each input's best change is found, and they are made from the best down, as long as they still help."""
        regression, used = self.regression, self._used[card]
        quadratic = None if regression.own else regression.quadratic(card.coefficients)

        def screen(steps: Flags) -> float:
            self.screened += 1
            return aim.worth(regression.points(self._near(quadratic, steps), calibrated=True))

        by_input, start = [], aim.worth(card.points)
        for place in range(len(regression.design.characteristics)):
            self.trials.problem.trainer.progress.check()
            if choices := [(screen(steps), steps) for steps in self._choices(used, place)]:
                by_input.append(max(choices, key=lambda pair: pair[0]))
        best, most = used, start
        for alone, steps in sorted(by_input, key=lambda pair: -pair[0]):
            if alone > start and (worth := screen(both := best ^ steps ^ used)) > most + LEAST_GAIN * self._most:
                best, most = both, worth
        if best is used:
            return None
        near = self._near(quadratic, best)
        found = self.trials.card(near if regression.own else regression.refit(best, near), calibrated=True)
        if not self.trials.keeps_inputs(found):
            return None
        self.cards.append(found)
        self._used[found] = best
        return found if aim.worth(found.points) > start else None

    def _choices(self, used: Flags, place: int) -> Iterator[Flags]:
        """The input's steps: none, all, those up to or from each one, and those in use with one more or one fewer."""
        design = self.regression.design
        own, name = design.coefficients[place], design.characteristics[place].input.name
        now, size = used[own][1:], own.stop - own.start - 1
        rising = np.tri(size + 1, size, -1, bool)
        choices = np.unique(np.vstack([rising, ~rising, now ^ np.eye(size, dtype=bool)]), axis=0)
        for steps in choices:
            if (steps != now).any() and (steps.any() or name not in self.trials.problem.kept):
                yield np.r_[used[: own.start + 1], steps, used[own.stop :]]

    def _near(self, quadratic: tuple[Floats, Floats] | None, used: Flags) -> Floats:
        """About the regression on those steps, less any of the wrong sign. The lender's own are not refitted."""
        if quadratic is None:
            return np.asarray(self.regression.start * used)
        while True:
            found = np.zeros(len(used))
            found[used] = np.linalg.solve(quadratic[0][np.ix_(used, used)], quadratic[1][used])
            if not (wrong := found * self.regression.design.signs < 0).any():
                return found
            used = used & ~wrong
