"""`blind_tilt`: the most profitable rule within a limit that needs no protected attribute to decide."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.tilt import GroupAdjustment, Tilt, memberships
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.constraints import POPULATIONS, BadRateCeiling, Constraint, GapLimit, members
from fairdesk.engine.remedies.multipliers import Solver, Trial
from fairdesk.engine.remedies.problem import Problem, even_limits
from fairdesk.engine.remedies.tilt_models import TiltModels, learn
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.criteria import CRITERION_RATES, rates_of, why_no_gap, within


class TiltTerms(NamedTuple):
    """The terms that a tilt weighs.

    `terms` are each tune row's expected part in each of the constraint's levels, relative to that in the revenue.
    """

    terms: Floats
    add_to: Callable[[Tilt, Floats], Tilt]


def tilt_terms(problem: Problem, constraint: Constraint, learnt: TiltModels, chance: Floats, size: float) -> TiltTerms:
    """`size` is the weight of the rows that the revenue is averaged over."""
    if isinstance(constraint, GapLimit):
        return _of_gap(problem, constraint, learnt, chance, size)
    tune = problem.tune
    if not isinstance(constraint, BadRateCeiling):
        return TiltTerms(np.ones((1, len(tune))), lambda tilt, own: replace(tilt, offset=tilt.offset + float(own[0])))
    scale = size / float(tune.weight @ members(tune, "bad"))

    def add_to(tilt: Tilt, multipliers: Floats) -> Tilt:
        cost = -float(multipliers[0]) * scale
        return replace(tilt, offset=tilt.offset + cost * constraint.limit, default_cost=cost)

    return TiltTerms(scale * (1 - chance[None] - constraint.limit), add_to)


def _of_gap(problem: Problem, gap: GapLimit, learnt: TiltModels, chance: Floats, size: float) -> TiltTerms:
    tune, weightings, count = problem.tune, CRITERION_RATES[gap.criterion], len(gap.groups)
    scales: dict[RateName, Floats] = {}
    lines = np.zeros((len(weightings), count, len(tune)))
    for line, weights in zip(lines, weightings, strict=True):
        for rate, share in weights.items():
            in_rate = tune.weight * members(tune, POPULATIONS[rate])
            sizes = np.array([(in_rate * tune.attributes[gap.attribute].weights(group)).sum() for group in gap.groups])
            scales[rate] = share * size / sizes
            shares = memberships(POPULATIONS[rate], chance, problem.applicants.margins(learnt.groups[gap, rate]))
            line += scales[rate][:, None] * shares[:count]
    others = (0.0,) * (len(shares) - count)

    def add_to(tilt: Tilt, multipliers: Floats) -> Tilt:
        adjustments = (
            GroupAdjustment(POPULATIONS[rate], learnt.groups[gap, rate], (*(own * scales[rate]).tolist(), *others))
            for weights, own in zip(weightings, multipliers.reshape(-1, count), strict=True)
            for rate in weights
            if own.any()
        )
        return replace(tilt, adjustments=(*tilt.adjustments, *adjustments))

    return TiltTerms(np.concatenate(lines), add_to)


FRONTIER = 25
MOST_FAILURES = 3


def blind_tilt(problem: Problem) -> Iterator[Policy | Message]:
    """A policy for each limit that is asked for, and for an even spread of limits below the untilted rule's gap."""
    if isinstance(learnt := learn(problem), Message):
        yield learnt
        return
    tune, untilted = problem.tune, learnt.untilted
    chance = untilted.chance([problem.applicants.margins(model) for model in untilted.models], tune.table)
    on_everyone = len(problem.constraints) > 1 or "approval_rate" in rates_of(problem.gap.criterion)
    counted = np.ones(len(tune), bool) if on_everyone else tune.outcome != NO_OUTCOME
    parts = [tilt_terms(problem, each, learnt, chance, float(tune.weight @ counted)) for each in problem.constraints]

    def rule(trial: Trial) -> Tilt:
        tilt, ends = replace(untilted, offset=trial.offset), np.cumsum([len(each.terms) for each in parts])
        for part, multipliers in zip(parts, np.split(trial.multipliers, ends[:-1]), strict=True):
            tilt = part.add_to(tilt, multipliers)
        return tilt

    terms = np.concatenate([each.terms for each in parts])
    profit = untilted.payoffs.expected_profit(chance, tune.table)
    solver = Solver(problem, np.where(problem.reachable(untilted.score), profit, np.nan), terms, counted)
    if solver.untilted.metrics.gap is None:
        reason = why_no_gap(problem.gap.criterion, solver.untilted.metrics.groups)
        estimated = problem.grouping.rule.is_estimated
        yield say("tilt.no_gap", reason=reason) if estimated else say("tilt.refuses_everyone")
        return
    for limit in _solve_frontier(problem, solver):
        trial = solver.best(limit)
        tilt = rule(trial)
        yield problem.policy("blind_tilt", limit, "training", tilt, _change(problem, tilt))
        if not trial.metrics.meets(limit) and len(problem.constraints) == 1:
            key = "tilt.cannot_vouch" if problem.gap.confidence and limit > problem.too_tight else "tilt.unmet"
            yield say(key, limit=limit, closest=math.ceil(trial.bound * 1000) / 1000)


def _change(problem: Problem, tilt: Tilt) -> Message:
    if tilt.score.column:
        score = say("change.score.calibrated", column=tilt.score.column)
    elif tilt.calibration:
        score = say("change.score.own_model")
    elif problem.score is None:
        score = say("change.score.learnt")
    else:
        score = say("change.score.averaged" if tilt.second else "change.score.base")
    if tilt.adjustments:
        return say("change.tilted", score=score, attribute=problem.gap.attribute)
    if tilt.default_cost:
        return say("change.dearer_defaults", score=score)
    return say("change.shifted" if tilt.offset else "change.untilted", score=score)


def _solve_frontier(problem: Problem, solver: Solver) -> list[float]:
    """Solve from the loosest limit to the tightest. Gives those asked for, and a spread of those that can be met."""
    top, progress = min(solver.untilted.bound, 1.0), problem.trainer.progress
    margin = float(problem.gap.confidence_margins(solver.untilted.metrics.groups).max())
    spread = even_limits(min(margin, 0.8 * top), top, FRONTIER)
    limits = sorted({*problem.limits, *spread}, reverse=True)
    progress.begin(say("task.tilting"), len(limits))
    failures = 0
    for limit in limits:
        if limit in problem.limits or failures < MOST_FAILURES:
            failures += not solver.solve(limit)
        progress.advance()
    if not within(closest := solver.best(0).bound, min(spread, default=0)):
        for limit in (spread := even_limits(closest, top, FRONTIER)):
            solver.solve(limit)
    return sorted({*problem.limits, *spread}, reverse=True)
