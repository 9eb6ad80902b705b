"""`blind_tilt`: the most profitable rule within a limit that needs no protected attribute to decide."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fairdesk.engine.data.facts import BAD, GOOD, NO_OUTCOME
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.measure.criteria import BLENDS, rates_of, why_no_gap, within
from fairdesk.engine.models.model import Model
from fairdesk.engine.models.training import Spec
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import Recorded
from fairdesk.engine.policy.scores import ColumnScore, ModelScore, learn_stakes
from fairdesk.engine.policy.tilt import Leaning, Population, Tilt, memberships
from fairdesk.engine.repair.calibration import calibrate
from fairdesk.engine.repair.multipliers import Solver
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.study.schema import Money
from fairdesk.engine.text import Message, say

FRONTIER = 25
MEMBERSHIP = Spec(rounds=100, settings={"learning_rate": 0.15})
ONE_OUTCOME = say("blind.one_outcome", method=say("method.blind_tilt"))
POPULATIONS: dict[RateName, Population] = {"tpr": "good", "fpr": "bad", "approval_rate": "all"}


def blind_tilt(problem: Problem) -> Iterator[Policy | Message]:
    """A policy for each limit that is asked for, and for an even spread of limits below the untilted rule's gap."""
    criterion, tune = problem.repair.criterion, problem.tune
    inputs = _inputs(problem)
    if not problem.trainer.can_learn_from(inputs):
        yield say("method.needs_inputs", method=say("method.blind_tilt"))
        return
    if reason := why_no_gap(criterion, problem.standing(problem.tally.count(np.ones(len(tune)))).groups):
        yield say("blind.no_gap", method=say("method.blind_tilt"), reason=reason)
        return
    if isinstance(plain := _untilted(problem, inputs), Message):
        yield plain
        return
    rates = rates_of(criterion)
    models = _membership_models(problem, inputs, rates)
    chance = plain.chance([problem.applicants.margins(model) for model in plain.models], tune.table)
    counted = np.ones(len(tune), bool) if "approval_rate" in rates else tune.outcome != NO_OUTCOME
    scales = {rate: _scales(problem, rate, counted) for rate in rates}

    def terms(rate: RateName) -> Floats:
        shares = memberships(POPULATIONS[rate], chance, problem.applicants.margins(models[rate]))
        return np.asarray(scales[rate][:, None] * shares[: len(problem.groups)])

    lines = np.concatenate([np.sum([terms(rate) for rate in blend], axis=0) for blend in BLENDS[criterion]])
    solver = Solver(problem, plain.stakes.expected_profit(chance, tune.table), lines, counted)

    def rule(multipliers: Floats) -> Tilt:
        others = (0.0,) * (_classes(problem) - len(problem.groups))
        leanings = (
            Leaning(POPULATIONS[rate], models[rate], (*(own * scales[rate]).tolist(), *others))
            for blend, own in zip(BLENDS[criterion], multipliers.reshape(-1, len(problem.groups)), strict=True)
            for rate in blend
            if own.any()
        )
        return replace(plain, leanings=tuple(leanings))

    limits = sorted({*problem.limits, *_spread(solver)}, reverse=True)
    problem.trainer.progress.begin(say("task.tilting"), len(limits))
    for limit in limits:
        trial = solver.solve(limit)
        problem.trainer.progress.advance()
        change = say("change.tilted" if trial.multipliers.any() else "change.untilted", attribute=problem.attribute)
        yield problem.policy("blind_tilt", limit, "training", rule(trial.multipliers), change)
        if limit in problem.limits and not within(trial.bound, limit) and math.isfinite(trial.bound):
            key = "tilt.cannot_vouch" if problem.repair.confidence else "tilt.unmet"
            yield say(key, limit=limit, closest=math.ceil(trial.bound * 1000) / 1000)


def _inputs(problem: Problem) -> tuple[str, ...]:
    """What the groups are estimated from: the inputs, and whatever score or decision the lender has of its own."""
    base = problem.base
    barred = set(problem.roles.protected) - set(base.columns())
    own = base.score.column if isinstance(base.score, ColumnScore) else None
    own = own or (base.column if isinstance(base, Recorded) else None)
    return tuple(dict.fromkeys(name for name in (*problem.inputs, own) if name and name not in barred))


def _untilted(problem: Problem, inputs: tuple[str, ...]) -> Tilt | Message:
    """Break-even on the base's score. A bare decision has none, so a model learns one from it and the inputs."""
    trainer, score = problem.trainer, problem.base.score
    stakes = learn_stakes(trainer.study.money or Money(), trainer.fit)
    if isinstance(score, ModelScore):
        return Tilt(score, stakes)
    if score is not None:
        values = score.values(trainer.applicants(trainer.fit.table))
        calibration = calibrate(values, score.higher_is_better, trainer.fit)
        return Tilt(score, stakes, calibration=calibration) if calibration else ONE_OUTCOME
    if any(counts.unseen for counts in problem.assess(problem.base).groups.values()):
        return say("method.needs_refused_outcomes", method=say("method.blind_tilt"))
    if not {GOOD, BAD} <= set(np.unique(trainer.fit.outcome).tolist()):
        return ONE_OUTCOME
    trainer.progress.begin(say("task.scoring_decision"), 1)
    (model,) = trainer.train([trainer.order(inputs)])
    return Tilt(ModelScore(model), stakes)


def _members(portfolio: Portfolio, population: Population) -> Flags:
    if population == "all":
        return np.ones(len(portfolio), bool)
    return np.asarray(portfolio.outcome == (GOOD if population == "good" else BAD))


def _classes(problem: Problem) -> int:
    """A class for each group of the repair, and one for all the others together."""
    return min(len(problem.groups) + 1, len(problem.grouping.names))


def _class_of(problem: Problem, population: Population, portfolio: Portfolio) -> Floats:
    grouping, groups = portfolio.attributes[problem.attribute], problem.groups
    places = np.array([groups.index(name) if name in groups else len(groups) for name in grouping.names], float)
    return np.where(_members(portfolio, population), places[grouping.codes], np.nan)


def _membership_models(problem: Problem, inputs: tuple[str, ...], rates: tuple[RateName, ...]) -> dict[RateName, Model]:
    trainer, classes = problem.trainer, _classes(problem)
    spec = MEMBERSHIP if classes == 2 else replace(MEMBERSHIP, objective="multiclass", classes=classes)
    trainer.progress.begin(say("task.memberships"), len(rates))
    orders = (trainer.order(inputs, partial(_class_of, problem, POPULATIONS[rate]), spec) for rate in rates)
    return dict(zip(rates, trainer.train(orders), strict=True))


def _scales(problem: Problem, rate: RateName, counted: Flags) -> Floats:
    """What one applicant of each group weighs in its rate, against one applicant in the revenue."""
    weight = problem.tune.weight
    behind = weight * _members(problem.tune, POPULATIONS[rate])
    sizes = np.array([behind[problem.grouping.members(group)].sum() for group in problem.groups])
    share = next(blend[rate] for blend in BLENDS[problem.repair.criterion] if rate in blend)
    return np.asarray(share * weight[counted].sum() / sizes)


def _spread(solver: Solver) -> list[float]:
    """Round limits, from the untilted rule's gap down to nearly the least that the tune rows can vouch for."""
    top = min(solver.untilted.bound, 1.0)
    least = min(float(solver.allowances(solver.untilted.standing).max()), 0.8 * top)
    step = max(top - least, 0.001) / FRONTIER
    digits = math.ceil(-math.log10(step / 2))
    return [math.ceil((least + step * rung) * 10**digits) / 10**digits for rung in range(1, FRONTIER + 1)]
