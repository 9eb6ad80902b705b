"""`blind_tilt`: the most profitable rule within a limit that needs no protected attribute to decide.

It learns from the fit rows the chance of repayment, and the groups that an applicant may be in.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.store import TrainingJob
from fairdesk.engine.policies.models.trainer import log_loss
from fairdesk.engine.policies.models.training import ModelSpec, TrainingSet
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.scores import ModelScore, learn_payoffs
from fairdesk.engine.policies.tilt import GroupAdjustment, Population, SecondModel, Tilt, memberships
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.calibration import calibrate_score
from fairdesk.engine.remedies.constraints import POPULATIONS, BadRateCeiling, Constraint, GapLimit, members
from fairdesk.engine.remedies.multipliers import Solver, Trial
from fairdesk.engine.remedies.problem import Problem, even_limits
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.criteria import CRITERION_RATES, rates_of, why_no_gap, within

MANY_ROWS = 4000


class Schedule(NamedTuple):
    """The L2 penalty on the leaves is proportional to the rows' weight, so that a small file is not flattened."""

    rounds: int
    settings: dict[str, float]
    rows_per_penalty: float


Schedules = tuple[Schedule, Schedule]
"""The first stops early on the tune rows. With MANY_ROWS in each class, the second's few long steps do as well."""
MEMBERSHIP = (
    Schedule(50, {"learning_rate": 0.25, "feature_fraction": 0.7}, 2500),
    Schedule(20, {"learning_rate": 0.5, "num_leaves": 32}, 700),
)
# Unlike the base model, so that their errors partly cancel in the mean.
_SAMPLED = {"feature_fraction": 0.5}
SECOND = Schedule(2000, _SAMPLED, 400), Schedule(60, {"learning_rate": 0.15, **_SAMPLED}, 400)


@dataclass(frozen=True)
class TiltModels:
    """The models behind a tilt.

    `untilted` approves at break-even. Each model of `groups` has its limit's groups as its first classes.
    """

    untilted: Tilt
    groups: dict[tuple[GapLimit, RateName], Model]


def learn(problem: Problem) -> TiltModels | Message:
    """The models, or why there can be none."""
    trainer, score, inputs, method = problem.trainer, problem.score, _inputs(problem), say("method.blind_tilt")
    if not trainer.can_learn_from(inputs):
        return say("method.needs_inputs", method=method)
    if score is None and any(counts.unseen for counts in problem.today.groups.values()):
        return say("method.needs_refused_outcomes", method=method)
    if not all(members(trainer.fit, population).any() for population in ("good", "bad")):
        return say("blind.one_outcome", method=method)

    gaps = (each for each in problem.constraints if isinstance(each, GapLimit))
    wanted = [(gap, rate) for gap in gaps for rate in rates_of(gap.criterion)]
    jobs = [_membership_job(problem, inputs, gap, POPULATIONS[rate]) for gap, rate in wanted]
    shift = None
    if score is None:
        # A bare decision ranks nobody, so a score is learnt from it and the inputs.
        jobs.append(trainer.job(inputs))
    elif score.model and score.is_calibrated and not trainer.study.split.in_sample:
        job, shift = _balanced(trainer.job(score.model.names))
        jobs.append(_scheduled(job, SECOND, 2))
    trainer.progress.begin(say("task.memberships"), len(jobs))
    models = list(trainer.train(jobs))

    calibration = None
    if score and not score.is_calibrated and not (calibration := calibrate_score(score, trainer)):
        return say("blind.one_outcome", method=method)
    payoffs = learn_payoffs(trainer.study.money, trainer.fit)
    untilted = Tilt(score or ModelScore(models[-1]), payoffs, calibration=calibration)
    if shift is not None:
        untilted = _with_second_model(problem, untilted, SecondModel(models[-1], shift))
    return TiltModels(untilted, dict(zip(wanted, models, strict=False)))


def _inputs(problem: Problem) -> tuple[str, ...]:
    """What the groups are estimated from: the inputs, and whatever score or decision the lender has of its own."""
    base = problem.base
    barred = set(problem.roles.protected) - set(base.columns())
    own = (base.score.column if base.score else None) or base.decision_column
    return tuple(dict.fromkeys(name for name in (*problem.inputs, own) if name and name not in barred))


def _membership_job(problem: Problem, inputs: tuple[str, ...], gap: GapLimit, population: Population) -> TrainingJob:
    """The groups outside the limit share one class."""
    places = {group: place for place, group in enumerate(gap.groups)}

    def class_of(portfolio: Portfolio) -> Floats:
        labels = portfolio.attributes[gap.attribute].relabelled(places, len(places))
        return np.where(members(portfolio, population), labels, np.nan)

    classes = min(len(places) + 1, len(problem.tune.attributes[gap.attribute].names))
    spec = ModelSpec() if classes == 2 else ModelSpec("multiclass", classes=classes)
    return _scheduled(problem.trainer.job(inputs, class_of, spec), MEMBERSHIP, len(places))


def _balanced(job: TrainingJob) -> tuple[TrainingJob, float]:
    """Good and bad loans weigh the same in all, which spends the trees on telling the safer applicants apart.

    Also gives the shift that brings the model's output back to the true log-odds (King and Zeng 2001).
    """
    rows = job.rows
    sizes = np.bincount(rows.fit.label.astype(np.intp), rows.fit.weight)

    def reweighted(examples: TrainingSet) -> TrainingSet:
        return replace(examples, weight=examples.weight * (sizes.min() / sizes)[examples.label.astype(np.intp)])

    rows = replace(rows, fit=reweighted(rows.fit), tune=rows.tune and reweighted(rows.tune))
    return replace(job, rows=rows), math.log(sizes[1] / sizes[0])


def _with_second_model(problem: Problem, alone: Tilt, second: SecondModel) -> Tilt:
    """Averaged with the second model, if that lowers the log-loss on the tune rows."""
    both = replace(alone, second=second)
    outputs = [problem.applicants.margins(model) for model in both.models]
    before, after = (log_loss(problem.tune, each.log_odds(outputs, problem.tune.table)) for each in (alone, both))
    return both if after < before else alone


def _scheduled(job: TrainingJob, schedules: Schedules, classes: int) -> TrainingJob:
    """The first `classes` are those that must be learnt well."""
    rows, (schedule, fast) = job.rows, schedules
    if np.bincount(rows.fit.label.astype(np.intp), minlength=classes)[:classes].min() >= MANY_ROWS:
        rows, schedule = replace(rows, tune=None), fast
    settings = schedule.settings | {"lambda_l2": float(rows.fit.weight.sum()) / schedule.rows_per_penalty}
    return TrainingJob(job.inputs, rows, replace(job.spec, rounds=schedule.rounds, settings=settings))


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
