"""What `blind_tilt` learns from the fit rows: the chance of repayment, and the groups that an applicant may be in."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairdesk.engine.data.facts import BAD, GOOD
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.measure.criteria import rates_of
from fairdesk.engine.models.model import Model
from fairdesk.engine.models.store import Order
from fairdesk.engine.models.training import Spec
from fairdesk.engine.models.tuning import tune_loss
from fairdesk.engine.policy.rules import Recorded
from fairdesk.engine.policy.scores import ColumnScore, ModelScore, learn_stakes
from fairdesk.engine.policy.tilt import Population, Tilt
from fairdesk.engine.repair.calibration import calibrate
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.study.schema import Money
from fairdesk.engine.text import Message, say

POPULATIONS: dict[RateName, Population] = {"tpr": "good", "fpr": "bad", "approval_rate": "all"}
MEMBERSHIP = Spec(rounds=50, settings={"learning_rate": 0.25, "feature_fraction": 0.7})
# A tilt moves the bar far from break-even for some applicants, where a smoother score ranks them better.
SMOOTHER = Spec(settings={"feature_fraction": 0.5})
ROWS_PER_PENALTY = 2500


@dataclass(frozen=True)
class Learnt:
    """`untilted` approves at break-even. Each model of `groups` has the repair's groups as its first classes."""

    untilted: Tilt
    groups: dict[RateName, Model]
    classes: int


def learn(problem: Problem) -> Learnt | Message:
    """The models, or why there can be none."""
    trainer, score, inputs, method = problem.trainer, problem.base.score, _inputs(problem), say("method.blind_tilt")
    if not trainer.can_learn_from(inputs):
        return say("method.needs_inputs", method=method)
    if score is None and any(counts.unseen for counts in problem.assess(problem.base).groups.values()):
        return say("method.needs_refused_outcomes", method=method)
    if not all(members(trainer.fit, population).any() for population in ("good", "bad")):
        return say("blind.one_outcome", method=method)

    # The groups outside the repair share one class.
    classes = min(len(problem.groups) + 1, len(problem.grouping.names))
    spec = MEMBERSHIP if classes == 2 else replace(MEMBERSHIP, objective="multiclass", classes=classes)
    rates = rates_of(problem.repair.criterion)
    orders = [_penalised(trainer.order(inputs, partial(_class_of, problem, POPULATIONS[rate]), spec)) for rate in rates]
    if score is None:
        # A bare decision ranks nobody, so a score is learnt from it and the inputs.
        orders.append(trainer.order(inputs))
    elif isinstance(score, ModelScore) and not (trainer.study.model.tune or trainer.study.split.in_sample):
        orders.append(_penalised(trainer.order(score.model.names, spec=SMOOTHER)))
    trainer.progress.begin(say("task.memberships"), len(orders))
    models = list(trainer.train(orders))

    calibration = None
    if isinstance(score, ColumnScore):
        values = score.values(trainer.applicants(trainer.fit.table))
        if not (calibration := calibrate(values, score.higher_is_better, trainer.fit)):
            return say("blind.one_outcome", method=method)
    else:
        rivals = [*([score.model] if score else []), *models[len(rates) :]]
        score = ModelScore(min(rivals, key=partial(tune_loss, trainer)))
    stakes = learn_stakes(trainer.study.money or Money(), trainer.fit)
    return Learnt(Tilt(score, stakes, calibration=calibration), dict(zip(rates, models, strict=False)), classes)


def members(portfolio: Portfolio, population: Population) -> Flags:
    if population == "all":
        return np.ones(len(portfolio), bool)
    return np.asarray(portfolio.outcome == (GOOD if population == "good" else BAD))


def _inputs(problem: Problem) -> tuple[str, ...]:
    """What the groups are estimated from: the inputs, and whatever score or decision the lender has of its own."""
    base = problem.base
    barred = set(problem.roles.protected) - set(base.columns())
    own = base.score.column if isinstance(base.score, ColumnScore) else None
    own = own or (base.column if isinstance(base, Recorded) else None)
    return tuple(dict.fromkeys(name for name in (*problem.inputs, own) if name and name not in barred))


def _class_of(problem: Problem, population: Population, portfolio: Portfolio) -> Floats:
    grouping, groups = portfolio.attributes[problem.attribute], problem.groups
    places = np.array([groups.index(name) if name in groups else len(groups) for name in grouping.names], float)
    return np.where(members(portfolio, population), places[grouping.codes], np.nan)


def _penalised(order: Order) -> Order:
    """With an L2 penalty on the leaves, in step with the rows' weight so that a small file is not flattened."""
    penalty = float(order.rows.fit.weight.sum()) / ROWS_PER_PENALTY
    return replace(order, spec=replace(order.spec, settings=order.spec.settings | {"lambda_l2": penalty}))
