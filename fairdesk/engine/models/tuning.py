"""The search for LightGBM's settings, judged by log-loss on the tune rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_expit

from fairdesk.engine.data.facts import GOOD, NO_OUTCOME
from fairdesk.engine.models.model import Model
from fairdesk.engine.models.trainer import Trainer

STAGES: tuple[tuple[dict[str, float], ...], ...] = (
    ({}, {"num_leaves": 4}, {"num_leaves": 8}, {"num_leaves": 40}),
    ({"min_data_in_leaf": 20}, {"min_data_in_leaf": 300}),
    ({"feature_fraction": 0.7}, {"feature_fraction": 0.4}),
    ({"lambda_l2": 5}, {"lambda_l2": 30}),
    ({"learning_rate": 0.04}, {"extra_trees": 1}),
)
"""Each stage is tried on top of the best so far. The first trial is the usual settings."""
TRIALS = sum(map(len, STAGES))


@dataclass(frozen=True)
class Tuned:
    """`settings` holds only those that differ from the usual ones."""

    model: Model
    settings: dict[str, float]
    loss: float


def tune_model(trainer: Trainer, names: Iterable[str]) -> Tuned:
    order, tune = trainer.order(names), trainer.tune
    applicants, weight = trainer.applicants(tune.table), tune.weight * (tune.outcome != NO_OUTCOME)
    sign = np.where(tune.outcome == GOOD, 1, -1)
    tried: list[Tuned] = []
    for stage in STAGES:
        trials = [(tried[0].settings if tried else {}) | change for change in stage]
        models = trainer.train(replace(order, spec=replace(order.spec, settings=settings)) for settings in trials)
        for settings, model in zip(trials, models, strict=True):
            loss = -np.average(log_expit(sign * applicants.margins(model)), weights=weight)
            tried.append(Tuned(model, settings, float(loss)))
        tried.sort(key=lambda each: each.loss)
    return tried[0]
