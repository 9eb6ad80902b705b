"""How well the blind inputs tell who is in each group, together and one by one."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from fairdesk.engine.audit.input_screening import FEWEST_ROWS, membership
from fairdesk.engine.audit.single_input import SingleInput
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.measure.ranking import auc
from fairdesk.engine.models.trainer import Trainer, repayment
from fairdesk.engine.models.training import ModelSpec
from fairdesk.engine.study.cells import UNKNOWN

TOGETHER = "(all)"
MOST_CLASSES = 12
SCHEDULE = ModelSpec(rounds=80, settings={"learning_rate": 0.15, "lambda_l2": 5.0})


@dataclass(frozen=True)
class Proxy:
    """`auc` is 0.5 for an input that says nothing of the group, and 1 for one that gives it away."""

    attribute: str
    group: str
    input: str
    auc: float | None
    reason: Message | None = None


def find_proxies(
    trainer: Trainer, inputs: tuple[str, ...], test: Portfolio
) -> tuple[list[Proxy], dict[str, float | None]]:
    """The proxies, and how well each input alone tells the outcome. An intersection has none beyond its parts'."""
    parts = (trainer.fit, trainer.tune, test)
    names = [name for name, grouping in test.attributes.items() if grouping.rule.column]
    classes = {name: groups for name in names if len(groups := _classes(trainer.fit, name)) > 1}
    if not trainer.can_learn_from(inputs):
        classes = {}
    trainer.progress.begin(say("task.proxies"), len(classes))
    models = trainer.train(
        trainer.order(inputs, partial(_class_of, name, groups), _spec(_class_count(test, name, groups)))
        for name, groups in classes.items()
    )
    members = {
        (name, group): [membership(part.attributes[name], group) for part in parts]
        for name in names
        for group in test.attributes[name].known
    }
    areas: dict[tuple[str, str, str], float | None] = {}
    for_outcome = {}
    for column in inputs:
        trainer.progress.check()
        alone = SingleInput(column, parts)
        for_outcome[column] = alone.auc([repayment(part) for part in parts])
        areas |= {(*key, column): alone.auc(each) for key, each in members.items() if _enough(each)}
    applicants = trainer.applicants(test.table)
    for (name, groups), model in zip(classes.items(), models, strict=True):
        margins = applicants.margins(model)
        chances = softmax(margins, axis=1) if margins.ndim > 1 else np.column_stack([-margins, margins])
        for place, group in enumerate(groups):
            if _enough(members[name, group]):
                known = ~np.isnan(inside := members[name, group][-1])
                areas[name, group, TOGETHER] = auc(chances[known, place], inside[known] == 1, test.weight[known])
    proxies = [
        Proxy(name, group, column, area, say("reason.too_few_to_learn", group=group) if area is None else None)
        for name, group in members
        for column in (TOGETHER, *inputs)
        for area in [areas.get((name, group, column))]
    ]
    return proxies if inputs else [], for_outcome


def _enough(members: list[Floats]) -> bool:
    return all((each == side).sum() >= FEWEST_ROWS for each in (members[0], members[-1]) for side in (0, 1))


def _classes(fit: Portfolio, attribute: str) -> list[str]:
    """The largest groups, which get a class each; the others share one."""
    grouping = fit.attributes[attribute]
    sizes = {group: int(grouping.members(group).sum()) for group in grouping.known}
    largest = sorted(sizes, key=lambda group: -sizes[group])[:MOST_CLASSES]
    return [group for group in largest if sizes[group] >= FEWEST_ROWS]


def _class_count(portfolio: Portfolio, attribute: str, groups: list[str]) -> int:
    return min(len(groups) + 1, len(portfolio.attributes[attribute].known))


def _class_of(attribute: str, groups: list[str], portfolio: Portfolio) -> Floats:
    grouping = portfolio.attributes[attribute]
    places: dict[str, float] = {group: place for place, group in enumerate(groups)} | {UNKNOWN: np.nan}
    return np.array([places.get(name, len(groups)) for name in grouping.names], float)[grouping.codes]


def _spec(classes: int) -> ModelSpec:
    return (
        SCHEDULE
        if classes == 2
        else ModelSpec("multiclass", SCHEDULE.rounds, classes=classes, settings=SCHEDULE.settings)
    )
