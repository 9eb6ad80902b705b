"""`scorecard_search`: ordinary scorecards on fewer inputs and coarser bins. The attribute only ranks them.

A card is the set of steps between bins that it keeps. The search changes one input at a time, and ranks each change
from one Newton step. The cards that it settles on are fitted in full, and judged on the rows that choose.
A second search keeps each input's shape, and moves only its weight.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.cutoff import CUTOFFS, harmless_cutoffs, try_cutoffs
from fairdesk.engine.remedies.drop_input import shorter_scores
from fairdesk.engine.remedies.problem import LimitNote, Problem, search_note
from fairdesk.engine.remedies.scorecards.binned_rows import BinnedRows
from fairdesk.engine.remedies.scorecards.design import Characteristic
from fairdesk.engine.remedies.scorecards.regression import CardFit, characteristics
from fairdesk.engine.remedies.scorecards.trials import Card, Trial, Trials

PENALTIES = (0.5, 2.0, 10.0)
"""The share of the revenue that a gap of 1 beyond the limit is taken to cost, at each stage."""
FURTHER_PENALTIES, LEAST_TIGHTENING = (20.0, 40.0, 80.0), 0.005
LEAST_GAIN = 0.0003
MOST_CHANGES = 6000
WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0)
MOST_SWEEPS, STARTS = 4, 2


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
    rules = {trials.rule(each): search.change(each.card) for each in logged}
    for card in dict.fromkeys(each.card for each in (plain, *logged[-len(limits) :])):
        score = search.regression.rule(card.points, 0.0).score
        harmless = harmless_cutoffs(problem, try_cutoffs(problem, score, CUTOFFS))
        rules |= {Cutoff(score, cutoff): search.change(card) for cutoff in sorted(harmless)}
    if search.regression.own and "drop_input" not in problem.repair.methods:
        rules |= dict(each for each in shorter_scores(problem) if not isinstance(each, Message))
    for rule, model in rules.items():
        change = say("change.trial", model=model, cutoff=say("change.cutoff_at", cutoff=rule.cutoff))
        yield problem.policy("scorecard_search", float(next(serial)), "selection", rule, change)
    for limit, own in by_limit.items():
        earned = [each.metrics.revenue for each in own if not each.excess]
        yield search_note(problem, "scorecard_search", limit, len(search.cards) + search.screened, earned)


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
        self._lighter: dict[Card, tuple[str, ...]] = {}
        self._least_gain = LEAST_GAIN * regression.most_revenue

    def improve(self, limit: float, changes: int) -> list[Trial]:
        """The card that each stage ends on. Each starts from the best so far, and screens its share of `changes`.

        A card that just meets the limit by the sums may miss it once its rows are counted. The search then goes on,
        with the bounds tightened by what it missed.
        """
        regression, ends, first = self.regression, list[Trial](), self.screened
        card, tightened = self.cards[-1], np.zeros(1)
        for stage, penalty in enumerate([*PENALTIES, *FURTHER_PENALTIES], 1):
            near = self.trials.most_profitable(card, limit)
            matrix, bounds = self.trials.problem.system(near.metrics, limit)
            aim = Aim(regression.fit, matrix, bounds - tightened, penalty * regression.most_revenue)
            card = max(self.cards, key=lambda each: aim.worth(each.points))
            while self.screened < first + changes * stage // len(PENALTIES) and (better := self._changed(card, aim)):
                card = better
            rivals = sorted(self.cards, key=lambda each: -aim.worth(each.points))[:STARTS]
            starts = dict.fromkeys([card, *rivals, self.cards[0]])
            card = max([card, *(self._weighed(each, aim) for each in starts)], key=lambda each: aim.worth(each.points))
            ends.append(self.trials.best(card, limit))
            if stage >= len(PENALTIES):
                rank = int(np.abs(card.sweep.cutoffs - aim.best(card.points)[1]).argmin())
                if not (excess := self.trials.at(card, rank, limit).excess):
                    break
                missed = matrix @ card.sweep.levels[:, rank] - bounds
                if missed.max() > LEAST_TIGHTENING:
                    continue  # The penalty was too low to hold it.
                # Under `confidence` the system is approximate, so its nearest line answers for the whole excess.
                missed[missed.argmax()] = max(missed.max(), excess)
                tightened = tightened + np.where(missed > 0, missed + LEAST_TIGHTENING, 0)
        return ends

    def change(self, card: Card) -> Message:
        design, dropped, coarser = self.regression.design, list[str](), list[str]()
        moved = card.points != self.regression.before
        for each, bins in design.bins.items():
            if moved[bins].any() if self.regression.own else not self._used[card][design.coefficients[each]].all():
                still_counts = np.ptp(card.points[bins][[bool(x.share) for x in each.bins]])
                (coarser if still_counts else dropped).append(each.input.name)
        key = "change.card" + "_dropped" * bool(dropped) + "_coarser" * bool(coarser)
        if card not in self._lighter:
            return say(key, dropped=tuple(dropped), coarser=tuple(coarser))
        lighter = tuple(name for name in self._lighter[card] if name not in dropped)
        key = "change.card" + "_dropped" * bool(dropped) + "_lighter" * bool(lighter)
        return say(key, dropped=tuple(dropped), lighter=lighter)

    def _weighed(self, card: Card, aim: Aim) -> Card:
        """The card with each input's points multiplied by one of `WEIGHTS`, which are settled one input at a time."""
        inputs, kept = self.regression.design.coefficients.items(), self.trials.problem.kept
        weights, most = np.ones(len(card.coefficients)), aim.worth(card.points)
        settled: dict[Characteristic, Floats] = {}
        for _ in range(MOST_SWEEPS):
            before = weights
            for each, own in inputs:
                self.trials.problem.trainer.progress.check()
                start = weights
                if not card.coefficients[own][1:].any() or settled.get(each) is weights:
                    continue
                for weight in (x for x in WEIGHTS[each.input.name in kept :] if x != start[own.stop - 1]):
                    tried = np.r_[start[: own.start + 1], np.full(own.stop - own.start - 1, weight), start[own.stop :]]
                    self.screened += 1
                    worth = aim.worth(self.regression.points(card.coefficients * tried, calibrated=True))
                    if worth > most + self._least_gain:
                        weights, most = tried, worth
                settled[each] = weights
            if weights is before:
                break
        if (weights == 1).all():
            return card
        self.cards.append(found := self.trials.card(card.coefficients * weights, calibrated=True))
        self._used[found] = self._used[card] & (weights > 0)
        by_input = {each.input.name: weights[own.stop - 1] for each, own in inputs if card.coefficients[own][1:].any()}
        lighter = (name for name, weight in by_input.items() if weight < max(by_input.values()))
        self._lighter[found] = tuple(dict.fromkeys([*self._lighter.get(card, ()), *lighter]))
        return found

    def _changed(self, card: Card, aim: Aim) -> Card | None:
        """Each input's best change is found, and they are made from the best down, as long as they still help."""
        regression, used = self.regression, self._used[card]
        quadratic = None if regression.own else regression.quadratic(card.coefficients)

        def screen(steps: Flags) -> float:
            self.screened += 1
            return aim.worth(regression.points(self._near(quadratic, steps), calibrated=True))

        by_input, start = [], aim.worth(card.points)
        for each, own in regression.design.coefficients.items():
            self.trials.problem.trainer.progress.check()
            if choices := [(screen(steps), steps) for steps in self._choices(used, own, each.input.name)]:
                by_input.append(max(choices, key=lambda pair: pair[0]))
        best, most = used, start
        for alone, steps in sorted(by_input, key=lambda pair: -pair[0]):
            if alone > start and (worth := screen(both := best ^ steps ^ used)) > most + self._least_gain:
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

    def _choices(self, used: Flags, own: slice, name: str) -> Iterator[Flags]:
        """The input's steps: none, all, those up to or from each one, and those in use with one more or one fewer."""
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
