"""`blind_tilt`: the most profitable rule within a limit that needs no protected attribute to decide."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdesk.engine.data.loan_fields import NO_OUTCOME
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.criteria import rates_of, why_no_gap, within
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.tilt import Tilt
from fairdesk.engine.repair.multipliers import Solver, Trial
from fairdesk.engine.repair.problem import Problem, even_limits
from fairdesk.engine.repair.tilt_models import learn
from fairdesk.engine.repair.tilt_terms import tilt_terms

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
    solver = Solver(problem, untilted.payoffs.expected_profit(chance, tune.table), terms, counted)
    if solver.untilted.metrics.gap is None:
        reason = why_no_gap(problem.gap.criterion, solver.untilted.metrics.groups)
        estimated = problem.grouping.rule.is_estimated
        yield say("tilt.no_gap", reason=reason) if estimated else say("tilt.refuses_everyone")
        return
    for limit in _solve_frontier(problem, solver):
        trial = solver.best(limit)
        tilt = rule(trial)
        yield problem.policy("blind_tilt", limit, "training", tilt, _change(problem, tilt))
        if not within(trial.bound, limit) and len(problem.constraints) == 1:
            key = "tilt.cannot_vouch" if problem.gap.confidence else "tilt.unmet"
            yield say(key, limit=limit, closest=math.ceil(trial.bound * 1000) / 1000)


def _change(problem: Problem, tilt: Tilt) -> Message:
    if tilt.score.column:
        score = say("change.score.calibrated", column=tilt.score.column)
    elif tilt.calibration:
        score = say("change.score.own_model")
    elif problem.base.score is None:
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
