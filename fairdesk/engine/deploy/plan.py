"""What a policy that can be deployed comes down to: fields, a sum of points or of trees, and one comparison."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from fairdesk.engine.deploy.fields import Field, field_of
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.scorecard import Scorecard
from fairdesk.engine.models.trees import Tree
from fairdesk.engine.policy.rule import Rule
from fairdesk.engine.policy.saved import SavedPolicy

FARTHEST_MARGIN = 700.0


@dataclass(frozen=True)
class Plan:
    """The sum is a `card`'s points, or else that of `trees`, whose logistic function is the score.

    It is approved at or above `cutoff` or, where lower is better, below it. An applicant who is blank in every field
    of the `application` has no score, and is not approved.
    """

    saved: SavedPolicy
    fields: tuple[Field, ...]
    card: Scorecard | None
    trees: tuple[Tree, ...]
    cutoff: float
    higher_is_better: bool
    application: tuple[Field, ...]

    def output_name(self, name: str) -> str:
        """`approved` or `score`, unless an input has that name, as a bureau's score may."""
        taken = {each.name.casefold() for each in self.fields}
        while name in taken:
            name = f"policy_{name}"
        return name

    def reason(self, field: Field) -> str:
        return self.saved.wording.get(field.name, field.name)


def why_not_deployable(rule: Rule) -> Message | None:
    if rule.is_record:
        return say("saved.recorded")
    if rule.common_cutoff is None or rule.score is None:
        return rule.why_no_cutoff()
    if rule.score.column:
        return say("deploy.own_column", column=rule.score.column, rule=rule.describe()[0])
    return None


def plan_of(saved: SavedPolicy) -> Plan:
    """Raises FairDeskError, with the reason, where another system could not decide as `apply` does."""
    rule, schema = saved.policy.rule, saved.schema
    problem = why_not_deployable(rule) or (say("deploy.hmda") if schema.layout.get("hmda") else None)
    for name in rule.columns():
        if (settings := schema.columns.get(name)) and settings.birth_date:
            problem = problem or say("deploy.age", column=name, born=settings.birth_date)
    if problem:
        raise FairDeskError(say("deploy.refused", policy=saved.name, reason=problem))
    assert rule.score
    (model,), card, higher = rule.models, rule.card, rule.score.higher_is_better
    fields = tuple(field_of(saved, model, each) for each in model.inputs)
    application = tuple(each for each in fields if saved.baseline and each.name in saved.baseline.application)
    if card and rule.common_cutoff is not None:
        return Plan(saved, fields, card, (), rule.common_cutoff, higher, application)
    cutoff = _least(lambda margin: bool(rule.passes(expit(np.array([margin])))[0]) == higher)
    return Plan(saved, fields, None, model.trees(), cutoff, higher, application)


def _least(holds: Callable[[float], bool]) -> float:
    """The least margin from which it holds, to the last bit, so that no rounding of a probability turns a decision."""
    low, high = -FARTHEST_MARGIN, FARTHEST_MARGIN
    while low < (middle := (low + high) / 2) < high and not math.isclose(low, high, rel_tol=0, abs_tol=1e-30):
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
