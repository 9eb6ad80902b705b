"""The reasons for a refusal, and the cells that call for a review, as data from which to do as `apply` does."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from fairdesk.engine.base import Translator, say
from fairdesk.engine.deployment.plan import Field, Plan, Sum
from fairdesk.engine.policies.input_checks import usual_values

Guess = Literal["blank", "unseen", "word"]
"""A cell with no value; a category that the input does not list; a word among numbers that is not a usual one."""


class Reason(NamedTuple):
    """What is said of an input that has fewer than its `best` points: `text`, or `if_blank` where it has no value."""

    field: Field
    best: float
    text: str
    if_blank: str


def reasons_of(plan: Plan, own: Sum, translator: Translator) -> list[Reason]:
    """One for each input of a card, and none for trees. A column of scores is its own and only reason."""
    if not own.card:
        return []
    found = []
    for field, bins in list(zip(own.fields, own.card.bins, strict=True))[: 1 if own.corrected else None]:
        blank = say("refusal.no_score" if own.corrected else "refusal.no_value", column=field.name)
        best = (max if own.higher_is_better else min)(each.points for each in bins)
        text, if_blank = (translator.format_field(plan.saved.worded(each), "") for each in (field.name, blank))
        found.append(Reason(field, best, text, if_blank))
    return found


def guesses(plan: Plan) -> Iterator[tuple[Field, Guess]]:
    """Each cell that marks an applicant for review, as `check_inputs` does. So does an application with no data."""
    rule = plan.saved.policy.rule
    usual, kinds = usual_values(rule, plan.saved.baseline), rule.columns()
    scoring = plan.sums[: 2 if rule.reach.floor else 1][::-1]
    scores = {own.corrected.name: own.corrected for own in scoring if own.corrected}
    texts = {each.name: each for own in scoring for each in own.fields if not each.is_number}
    numbers = {each.name: each for each in plan.fields if each.is_number and kinds[each.name] == "number"}
    yield from ((each, "unseen") for each in texts.values())
    yield from ((each, "word") for each in numbers.values())
    yield from ((each, "blank") for each in scores.values())
    for name, each in {x.name: x for own in (*plan.sums[1:], plan.sums[0]) for x in own.fields}.items():
        if name in usual and name not in scores and not (usual[name].blank_learnt or rule.has_bin_for_blank(name)):
            yield each, "blank"
