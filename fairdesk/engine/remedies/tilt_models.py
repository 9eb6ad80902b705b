"""What `blind_tilt` learns from the fit rows: the chance of repayment, and the groups that an applicant may be in."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.store import TrainingJob
from fairdesk.engine.policies.models.training import ModelSpec, TrainingSet
from fairdesk.engine.policies.models.tuning import log_loss
from fairdesk.engine.policies.scores import ModelScore, learn_payoffs
from fairdesk.engine.policies.tilt import Population, SecondModel, Tilt
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.calibration import calibrate_score
from fairdesk.engine.remedies.constraints import POPULATIONS, GapLimit, members
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.stats.counts import RateName
from fairdesk.engine.stats.criteria import rates_of

MANY_ROWS = 4000


class Schedule(NamedTuple):
    """The L2 penalty on the leaves is proportional to the rows' weight, so that a small file is not flattened."""

    rounds: int
    settings: dict[str, float]
    rows_per_penalty: float


class Schedules(NamedTuple):
    """Two schedules of training.

    `slow` stops early on the tune rows. With MANY_ROWS in each class, a few long steps do as well.
    """

    slow: Schedule
    fast: Schedule


MEMBERSHIP = Schedules(
    Schedule(50, {"learning_rate": 0.25, "feature_fraction": 0.7}, 2500),
    Schedule(20, {"learning_rate": 0.5, "num_leaves": 32}, 700),
)
# Unlike the base model, so that their errors partly cancel in the mean.
SECOND = Schedules(
    Schedule(2000, {"feature_fraction": 0.5}, 400), Schedule(60, {"learning_rate": 0.15, "feature_fraction": 0.5}, 400)
)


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
    rows, schedule = job.rows, schedules.slow
    if np.bincount(rows.fit.label.astype(np.intp), minlength=classes)[:classes].min() >= MANY_ROWS:
        rows, schedule = replace(rows, tune=None), schedules.fast
    settings = schedule.settings | {"lambda_l2": float(rows.fit.weight.sum()) / schedule.rows_per_penalty}
    return TrainingJob(job.inputs, rows, replace(job.spec, rounds=schedule.rounds, settings=settings))
