"""Trains a run's models, and tunes them by log-loss. It holds the fit and tune rows, never the test rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np
from scipy.special import log_expit

from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input, encode, learn_input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.store import ModelStore, Runner, TrainingJob
from fairdesk.engine.policies.models.training import ModelSpec, TrainingRows, TrainingSet
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME, known_chances
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.privacy import common_keys
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.study import Study

FOLDS, FEWEST_IN_A_FOLD = 3, 5
MOST_ROWS_FOR_MANY_FOLDS = 30_000
"""On more fit rows, only the base model is fitted again in folds."""
Target = Callable[[Portfolio], Floats]
"""Each row's training label; NaN leaves the row out."""


def repayment(portfolio: Portfolio) -> Floats:
    return known_chances(portfolio.outcome)


class Trainer:
    def __init__(
        self, study: Study, fit: Portfolio, tune: Portfolio, store: ModelStore, runner: Runner, progress: Progress
    ) -> None:
        self.study, self.fit, self.tune, self.progress = study, fit, tune, progress
        self._store, self._runner, self.predictions = store, runner, store.predictions
        self._inputs: dict[str, Input] = {}
        self._jobs: dict[str, TrainingJob] = {}
        # Jobs that differ only in their settings share their rows, for as long as any of them is pending.
        self._examples: WeakValueDictionary[tuple[object, ...], TrainingSet] = WeakValueDictionary()

    def on(self, fit: Portfolio, tune: Portfolio) -> "Trainer":
        """A trainer of other rows, none of which may be a test row."""
        return Trainer(self.study, fit, tune, self._store, self._runner, self.progress)

    def inputs(self, names: Iterable[str]) -> tuple[Input, ...]:
        names = tuple(names)
        impute = self.study.data.impute == "mode"
        for name in set(names) - self._inputs.keys():
            self._inputs[name] = learn_input(self.fit.table.columns[name], self.fit.weight, impute, self.common(name))
        return tuple(self._inputs[name] for name in names)

    def common(self, name: str) -> frozenset[str]:
        """The keys of a column's words that are not rare, judged without the test rows."""
        parts = [self.fit] if self.study.split.in_sample else [self.fit, self.tune]
        return common_keys(*(each.table.columns[name] for each in parts))

    def can_learn_from(self, names: Iterable[str]) -> bool:
        """Whether any of those inputs varies among the fit rows."""
        sample = self.fit.table.take(np.arange(min(len(self.fit), 10_000)))
        return any(len(np.unique(each.encode(sample))) > 1 for each in self.inputs(names))

    def job(self, names: Iterable[str], target: Target = repayment, spec: ModelSpec | None = None) -> TrainingJob:
        """The job that trains a model of `target` on those inputs."""
        inputs = self.inputs(names)

        def examples(portfolio: Portfolio) -> TrainingSet:
            if known := self._examples.get(key := (portfolio, inputs, target)):
                return known
            self.progress.check()
            label = target(portfolio)
            rows = np.flatnonzero(~np.isnan(label))
            table = portfolio.table if len(rows) == len(portfolio) else portfolio.take(rows).table
            made = TrainingSet(encode(inputs, table), label[rows], portfolio.weight[rows], rows)
            return self._examples.setdefault(key, made)

        stopping = None if self.study.split.in_sample else examples(self.tune)
        categorical = tuple(place for place, each in enumerate(inputs) if each.type == "text")
        rows = TrainingRows(examples(self.fit), stopping if stopping and len(stopping.label) else None, categorical)
        return TrainingJob(inputs, rows, replace(spec or ModelSpec(), seed=self.study.seed))

    def train(self, jobs: Iterable[TrainingJob]) -> Iterator[Model]:
        """The models, in order, trained in parallel. Each counts as one step of the progress."""
        jobs = list(jobs)
        for job, model in zip(jobs, self._store.models(jobs, self._runner, self.progress), strict=True):
            if len(self.fit) <= MOST_ROWS_FOR_MANY_FOLDS:
                self._jobs[model.digest] = job
            yield model

    def out_of_fold(self, model: Model, margins: Floats) -> Floats:
        """A model's `margins` on rows that begin with the fit rows, as if each of those had been new to it.

        The folds are runs of rows, since the split puts a row's copies beside it.
        """
        job = self._jobs.get(model.digest) or self.job(model.names)
        seen, found = job.rows.fit, margins.copy()
        assert seen.places is not None
        folds = np.array_split(np.arange(len(seen.label)), FOLDS)
        if len(folds[-1]) < FEWEST_IN_A_FOLD:
            return margins

        def without(fold: Codes) -> TrainingJob:
            rest = np.delete(np.arange(len(seen.label)), fold)
            examples = TrainingSet(seen.matrix[rest], seen.label[rest], seen.weight[rest])
            return replace(job, rows=replace(job.rows, fit=examples))

        for fold, own in zip(folds, self._store.models(map(without, folds), self._runner, self.progress), strict=True):
            found[seen.places[fold]] = own.score(seen.matrix[fold], self.progress.check)
        return found

    def applicants(self, table: Table) -> Applicants:
        return Applicants(table, self.predictions, self.progress.check)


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
