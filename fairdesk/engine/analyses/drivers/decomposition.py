"""A gap in mean scores, split among the inputs by a model's contributions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairdesk.engine.audit.input_screening import FEWEST_ROWS
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.intervals import mover
from fairdesk.engine.stats.means import Moments, mean_gap, moments_by

Target = Callable[[Portfolio], Floats]
ROWS_PER_GROUP = 3000
SURROGATE = ModelSpec("regression", rounds=200, settings={"learning_rate": 0.12})


@dataclass(frozen=True)
class GapDecomposition:
    """The reference's mean minus the group's, and each input's part in it, largest first.

    The parts add up to the gap, except for a surrogate model. `margin` is half the gap's 95% interval, or None
    where a group has too few applicants. The interval's middle is `lean` above the gap, as it may be for rates.
    """

    attribute: str
    group: str
    gap: float
    parts: dict[str, float]
    margin: float | None
    lean: float = 0.0

    @property
    def unexplained(self) -> float:
        return self.gap - sum(self.parts.values())

    @property
    def beyond_chance(self) -> bool:
        return self.margin is not None and abs(self.gap + self.lean) > self.margin


@dataclass(frozen=True)
class Drivers:
    """A policy's gaps, split among its inputs.

    `unit` is what the gaps are in. `fit` is the R² of a surrogate model of the lender's score or decision.
    """

    policy: str
    unit: Literal["log_odds", "score", "approval"]
    fit: float | None
    gaps: tuple[GapDecomposition, ...]


def find_drivers(trainer: Trainer, policy: str, rule: Rule, inputs: tuple[str, ...], test: Portfolio) -> Drivers | None:
    """Split a policy's gaps among its inputs. None if a needed surrogate has a constant target or no inputs."""
    if rule.score and rule.score.model:
        gaps = _decompose(trainer, rule.score.model, test, sign=1 if rule.score.higher_is_better else -1)
        return Drivers(policy, "score" if rule.score.card else "log_odds", None, gaps)

    def target(portfolio: Portfolio) -> Floats:
        applicants = trainer.applicants(portfolio.table)
        return rule.approval(applicants) if (ranking := rule.ranking(applicants)) is None else ranking

    actual, learnt = target(test), target(trainer.fit)
    scored = ~np.isnan(actual)
    constant = any(len(np.unique(each[~np.isnan(each)])) < 2 for each in (actual, learnt))
    if constant or not trainer.can_learn_from(inputs):
        return None
    (model,) = trainer.train([trainer.job(inputs, target, SURROGATE)])
    test = test.take(np.flatnonzero(scored))
    actual, weight = actual[scored], test.weight
    missed = np.average((actual - trainer.applicants(test.table).margins(model)) ** 2, weights=weight)
    fit = 1 - missed / np.average((actual - np.average(actual, weights=weight)) ** 2, weights=weight)
    gaps = _decompose(trainer, model, test, target)
    return Drivers(policy, "score" if rule.score else "approval", float(fit), gaps)


def _decompose(
    trainer: Trainer, model: Model, portfolio: Portfolio, actual: Target | None = None, sign: int = 1
) -> tuple[GapDecomposition, ...]:
    """Split each group's gap from its reference, on the first rows of each: the test rows are in a random order."""
    drawn = {
        (name, group): grouping.sample(group, portfolio.weight, ROWS_PER_GROUP, np.ones(len(portfolio), bool))
        for name, grouping in portfolio.attributes.items()
        for group in grouping.known
    }
    rows = np.unique(np.concatenate([own for own, _ in drawn.values()]))
    if not len(rows):
        return ()
    sample = portfolio.take(rows)
    contributions = sign * trainer.applicants(sample.table).contributions(model)
    figures = np.column_stack([contributions[:, :-1], actual(sample) if actual else contributions.sum(axis=1)])
    are_rates = bool(np.isin(figures[:, -1], (0, 1)).all())
    means, moments = {}, {}
    for (name, group), (own, weight) in drawn.items():
        theirs, part = figures[np.searchsorted(rows, own)], portfolio.attributes[name].part(own, portfolio.weight[own])
        side = moments_by(theirs[:, -1], portfolio.weight[own], part.membership)[part.names.index(group)]
        if side.size and not side.why_not(group):
            means[name, group], moments[name, group] = np.average(theirs, axis=0, weights=weight), side
    found = []
    for (name, group), mean in means.items():
        if (reference := (name, portfolio.attributes[name].reference)) in means and reference != (name, group):
            *parts, gap = (means[reference] - mean).tolist()
            ranked = sorted(zip(model.names, parts, strict=True), key=lambda pair: -pair[1] * (gap or 1))
            margin, lean = _margin(moments[reference], moments[name, group], are_rates)
            found.append(GapDecomposition(name, group, gap, dict(ranked), margin, lean))
    return tuple(found)


def _margin(reference: Moments, group: Moments, are_rates: bool) -> tuple[float | None, float]:
    """Newcombe's interval for decisions and Welch's for scores, as half its width and its lean."""
    if min(reference.size, group.size) < FEWEST_ROWS:
        return None, 0.0
    if are_rates and not group.products:
        first, second = (Share(side.mean * side.size, side.size) for side in (reference, group))
        gap, low, high = mover([(1, first), (-1, second)])
        return (high - low) / 2, (high + low) / 2 - gap
    welch = mean_gap(reference, group)
    return (0.0 if welch.low is None or welch.high is None else (welch.high - welch.low) / 2), 0.0
