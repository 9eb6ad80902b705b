"""Hyperparameter search, by log-loss on the tune rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_expit

from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats

STAGES: tuple[tuple[dict[str, float], ...], ...] = (
    ({}, {"num_leaves": 4}, {"num_leaves": 8}, {"num_leaves": 40}),
    ({"min_data_in_leaf": 20}, {"min_data_in_leaf": 300}),
    ({"feature_fraction": 0.7}, {"feature_fraction": 0.4}),
    ({"lambda_l2": 5}, {"lambda_l2": 30}),
    ({"learning_rate": 0.04}, {"extra_trees": True}),
)
"""Each stage is tried on top of the best so far. The first trial is the defaults."""
TRIALS = sum(map(len, STAGES))


@dataclass(frozen=True)
class Tuned:
    """The outcome of a search of settings. `settings` holds only those that differ from the defaults."""

    model: Model
    settings: dict[str, float]
    loss: float


def tune_model(trainer: Trainer, names: Iterable[str]) -> Tuned:
    job, applicants = trainer.job(names), trainer.applicants(trainer.tune.table)
    tried: list[Tuned] = []
    for stage in STAGES:
        trials = [(tried[0].settings if tried else {}) | change for change in stage]
        models = trainer.train(replace(job, spec=replace(job.spec, settings=settings)) for settings in trials)
        for settings, model in zip(trials, models, strict=True):
            tried.append(Tuned(model, settings, log_loss(trainer.tune, applicants.margins(model))))
        tried.sort(key=lambda each: each.loss)
    return tried[0]


def log_loss(rows: Portfolio, log_odds: Floats) -> float:
    """The weighted mean over the rows with an outcome. 0 if there are none."""
    weight = rows.weight * (rows.outcome != NO_OUTCOME)
    log_chances = log_expit(np.where(rows.outcome == GOOD, log_odds, -log_odds))
    return -float((weight * log_chances).sum() / (weight.sum() or 1.0))
