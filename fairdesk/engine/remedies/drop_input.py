"""`drop_input`: today's own card or score without one input, or two, with the cut-off set again."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.remedies.constraints import POPULATIONS, members
from fairdesk.engine.remedies.cutoff import CUTOFFS, best_cutoffs, fairest_at_no_cost, harmless_cutoffs, try_cutoffs
from fairdesk.engine.remedies.harm import seems_harmless
from fairdesk.engine.remedies.own_score import Imitation, imitate, without
from fairdesk.engine.remedies.problem import Problem, TuneMetrics
from fairdesk.engine.stats.criteria import extremes
from fairdesk.engine.stats.intervals import Z95

TRIED_ALONE, TRIED_IN_PAIRS = 6, 3
LEAST_FIT = 0.5
LEAST_SPREAD = 0.05
"""An input whose part in the imitation varies by less than this share of the whole is taken not to be in the score."""


class Shorter(NamedTuple):
    """A score without some inputs, and its metrics at each cut-off."""

    score: Score
    change: Message
    cutoffs: dict[float, TuneMetrics]


def drop_input(problem: Problem) -> Iterator[Policy | Message]:
    for serial, found in enumerate(shorter_scores(problem), 1):
        if isinstance(found, Message):
            yield found
        else:
            change = say("change.trial", model=found[1], cutoff=say("change.cutoff_at", cutoff=found[0].cutoff))
            yield problem.policy("drop_input", float(serial), "selection", found[0], change)


def shorter_scores(problem: Problem) -> Iterator[tuple[Cutoff, Message] | Message]:
    """Each score at its best cut-offs, and what it lacks. Two inputs go only where that clearly beats one."""
    method, own = say("method.drop_input"), problem.base.score
    if not own or not (own.card or own.column):
        yield say("method.needs_own_score", method=method)
        return
    imitation = None if own.card else imitation_of(problem, own)
    if not (card := own.card or (imitation and imitation.card)):
        yield say("method.needs_inputs", method=method)
        return
    if imitation and imitation.fit < LEAST_FIT:
        yield say("method.poor_imitation", method=method, fit=imitation.fit)
        return
    barred = tuple(name for name in card.names if name in (*problem.roles.having("excluded"), *problem.roles.protected))

    def tried(names: tuple[str, ...]) -> list[Shorter]:
        score = imitation.without(names) if imitation else without(own, names)
        change = say("change.own_corrected", inputs=names, fit=imitation.fit) if imitation else None
        change = change or say("change.own_without", inputs=names)
        return [Shorter(score, change, try_cutoffs(problem, score, CUTOFFS))] if score and names else []

    drivers = [x for x in _drivers(problem, card, own, bool(imitation)) if x not in (*problem.kept, *barred)]
    singles = [*tried(barred), *(each for name in drivers[:TRIED_ALONE] for each in tried((*barred, name)))]
    pairs = [each for pair in combinations(drivers[:TRIED_IN_PAIRS], 2) for each in tried((*barred, *pair))]
    if not singles:
        yield say("method.nothing_to_drop", method=method)
    for each in singles:
        cutoffs = best_cutoffs(problem, each.cutoffs) | harmless_cutoffs(problem, each.cutoffs)
        yield from ((Cutoff(each.score, cutoff), each.change) for cutoff in sorted(cutoffs))
    for each in pairs:
        yield from ((Cutoff(each.score, x), each.change) for x in sorted(_clearly_better(problem, each, singles)))


def imitation_of(problem: Problem, score: Score) -> Imitation | None:
    values = score.values(problem.applicants)
    names = [name for name in problem.inputs if name not in (*problem.roles.protected, score.column)]
    if not names or not np.isfinite(values).any():
        return None
    approved = problem.base.approval(problem.applicants).mean()
    cutoff = float(np.nanquantile(values, 1 - approved if score.higher_is_better else approved))
    return imitate(score, values, cutoff, problem.tune, problem.trainer.inputs(names))


def _drivers(problem: Problem, card: Scorecard, score: Score, imitated: bool) -> list[str]:
    """The inputs whose points lift the better-off group above the worse-off, beyond chance, the most first."""
    if problem.today.gap is None:
        return []
    worse, better, rates = extremes(problem.gap.criterion, problem.today.groups)
    points = card.points(card.encode(problem.tune.table)) * (1 if score.higher_is_better else -1)
    lifts, squares = np.zeros(len(card.names)), 0.0
    for group, sign in ((better, 1), (worse, -1)):
        for rate in rates:
            inside = problem.grouping.weights(group) * members(problem.tune, POPULATIONS[rate])
            weight = problem.tune.weight * inside
            lifts += sign * weight @ points / weight.sum()
            squares += weight @ inside / weight.sum() ** 2
    counts = points.std(axis=0) >= imitated * LEAST_SPREAD * points.sum(axis=1).std()
    counts &= lifts > Z95 * np.sqrt(squares) * points.std(axis=0)
    return [card.names[place] for place in np.argsort(-lifts, kind="stable") if counts[place]]


def _clearly_better(problem: Problem, pair: Shorter, singles: list[Shorter]) -> Iterator[float]:
    """Its fairest cut-off at no cost, and its best within each limit if that beats them all by a standard error."""

    def best(found: Shorter, limit: float) -> tuple[float, Cutoff | None]:
        meeting = (x for x in found.cutoffs.items() if x[1].meets(limit) and seems_harmless(problem, x[1]))
        earned, cutoff = max(((x.revenue, at) for at, x in meeting), default=(-np.inf, None))
        return earned, None if cutoff is None else Cutoff(found.score, cutoff)

    harmless = {cutoff: metrics for cutoff, metrics in pair.cutoffs.items() if seems_harmless(problem, metrics)}
    found = {fairest_at_no_cost(problem, harmless)}
    for limit in problem.limits:
        earned, rule = best(pair, limit)
        rival_earned, rival = max((best(each, limit) for each in singles), key=lambda each: each[0])
        rules = (x.approval(problem.applicants) * problem.reachable(x.score) for x in (rule, rival) if x)
        if rule and (not rival or earned - rival_earned > problem.paired_error(*rules)):
            found.add(rule.cutoff)
    return (each for each in found if each is not None)
