"""`blind_tilt`: the most profitable rule within a limit that needs no protected attribute to decide."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdesk.engine.data.loan_fields import NO_OUTCOME
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.measure.criteria import CRITERION_RATES, why_no_gap, within
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.tilt import GroupAdjustment, Tilt, memberships
from fairdesk.engine.repair.multipliers import Solver, Trial
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.repair.tilt_models import POPULATIONS, learn, members

FRONTIER = 25
MOST_FAILURES = 3


def blind_tilt(problem: Problem) -> Iterator[Policy | Message]:
    """A policy for each limit that is asked for, and for an even spread of limits below the untilted rule's gap."""
    if isinstance(learnt := learn(problem), Message):
        yield learnt
        return
    weightings, tune, size = CRITERION_RATES[problem.gap.criterion], problem.tune, len(problem.gap.groups)
    untilted, models = learnt.untilted, learnt.groups
    chance = untilted.chance([problem.applicants.margins(model) for model in untilted.models], tune.table)
    counted = np.ones(len(tune), bool) if "approval_rate" in models else tune.outcome != NO_OUTCOME
    scales = {rate: _scales(problem, rate, counted) for rate in models}

    def terms(rate: RateName) -> Floats:
        shares = memberships(POPULATIONS[rate], chance, problem.applicants.margins(models[rate]))
        return np.asarray(scales[rate][:, None] * shares[:size])

    def rule(trial: Trial) -> Tilt:
        others = (0.0,) * (learnt.classes - size)
        adjustments = (
            GroupAdjustment(POPULATIONS[rate], models[rate], (*(own * scales[rate]).tolist(), *others))
            for weights, own in zip(weightings, trial.multipliers.reshape(-1, size), strict=True)
            for rate in weights
            if own.any()
        )
        return replace(untilted, adjustments=tuple(adjustments), offset=trial.offset)

    lines = np.concatenate([np.sum([terms(rate) for rate in weights], axis=0) for weights in weightings])
    solver = Solver(problem, untilted.payoffs.expected_profit(chance, tune.table), lines, counted)
    if solver.untilted.metrics.gap is None:
        reason = why_no_gap(problem.gap.criterion, solver.untilted.metrics.groups)
        estimated = problem.grouping.rule.is_estimated
        yield say("tilt.no_gap", reason=reason) if estimated else say("tilt.refuses_everyone")
        return
    for limit in _solve_frontier(problem, solver):
        trial = solver.best(limit)
        tilt = rule(trial)
        yield problem.policy("blind_tilt", limit, "training", tilt, _change(problem, tilt))
        if not within(trial.bound, limit):
            key = "tilt.cannot_vouch" if problem.gap.confidence else "tilt.unmet"
            yield say(key, limit=limit, closest=math.ceil(trial.bound * 1000) / 1000)


def _change(problem: Problem, tilt: Tilt) -> Message:
    if tilt.score.column:
        score = say("change.score.calibrated", column=tilt.score.column)
    elif problem.base.score is None:
        score = say("change.score.learnt")
    else:
        score = say("change.score.averaged" if tilt.second else "change.score.base")
    if tilt.adjustments:
        return say("change.tilted", score=score, attribute=problem.gap.attribute)
    return say("change.shifted" if tilt.offset else "change.untilted", score=score)


def _scales(problem: Problem, rate: RateName, counted: Flags) -> Floats:
    """An applicant's weight in each group's rate, relative to their weight in the revenue."""
    weight = problem.tune.weight
    in_rate = weight * members(problem.tune, POPULATIONS[rate])
    sizes = np.array([(in_rate * problem.grouping.weights(group)).sum() for group in problem.gap.groups])
    share = next(weights[rate] for weights in CRITERION_RATES[problem.gap.criterion] if rate in weights)
    return np.asarray(share * weight[counted].sum() / sizes)


def _solve_frontier(problem: Problem, solver: Solver) -> list[float]:
    """Solve from the loosest limit to the tightest. Gives those asked for, and a spread of those that can be met."""
    top, progress = min(solver.untilted.bound, 1.0), problem.trainer.progress
    spread = _even_limits(min(float(solver.confidence_margins(solver.untilted.metrics).max()), 0.8 * top), top)
    limits = sorted({*problem.limits, *spread}, reverse=True)
    progress.begin(say("task.tilting"), len(limits))
    failures = 0
    for limit in limits:
        if limit in problem.limits or failures < MOST_FAILURES:
            failures += not solver.solve(limit)
        progress.advance()
    if not within(closest := solver.best(0).bound, min(spread, default=0)):
        for limit in (spread := _even_limits(closest, top)):
            solver.solve(limit)
    return sorted({*problem.limits, *spread}, reverse=True)


def _even_limits(least: float, top: float) -> list[float]:
    """Round limits, evenly spaced from `top` down to just above `least`."""
    if (step := (top - least) / FRONTIER) < 1e-6:
        return []
    scale = 10 ** math.ceil(-math.log10(step / 2))
    return [math.ceil((least + step * rank) * scale) / scale for rank in range(FRONTIER, 0, -1)]
