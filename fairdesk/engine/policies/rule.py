"""A policy, and the interface of the rule by which it decides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.blanks import with_least_favourable
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.policies.scores import Amount, Reasons, Score, Waterfall, cutoff_in_words, waterfall_of
from fairdesk.engine.reading.table import Columns, Flags, Floats, Table
from fairdesk.engine.stats.counts import Counts

Line = dict[str, str | bool | int | float | Message | None]
"""A line of a result table, by column."""


@dataclass(frozen=True)
class Reach:
    """The conditions that keep a remedy among applicants who are like the loans that were booked.

    `floor` is a cut-off on today's score. Each of `bounds` is a cut-off of 0 on a card whose bins have 0 points
    or −1. It refuses those who get −1 for every one of its inputs, which is usually one.
    """

    floor: "Rule | None" = None
    bounds: "tuple[Rule, ...]" = ()

    @property
    def conditions(self) -> "tuple[Rule, ...]":
        return (self.floor, *self.bounds) if self.floor else self.bounds

    def passes(self, applicants: Applicants) -> Flags:
        passed = np.ones(len(applicants), bool)
        for each in self.conditions:
            passed &= each._approval(applicants.as_given) > 0
        return passed

    def columns(self) -> Columns:
        return {name: kind for each in self.conditions for name, kind in each.columns().items()}

    def describe(self) -> Iterator[Message]:
        if (floor := self.floor) and (score := floor.score) and floor.common_cutoff is not None:
            rule = cutoff_in_words(score, floor.common_cutoff)
            yield say("reach.floor", rule=rule, columns=tuple(score.columns()))
        for card in filter(None, (each.card for each in self.bounds)):
            barred = zip(card.names, (tuple(x.title for x in bins if x.points) for bins in card.bins), strict=True)
            yield say("reach.bound", conditions=tuple(say("reach.condition", column=x, bins=own) for x, own in barred))


class Rule(ABC):
    """The way a policy decides. The defaults suit a deterministic rule on one score that reads no group."""

    score: Score | None
    reach: Reach = Reach()
    is_actual: bool = False
    """Whether the lender really decided this way."""
    is_record: ClassVar[bool] = False
    """Whether it only repeats the lender's decisions, and so cannot be moved or applied to new applicants."""
    overturns: ClassVar[bool] = False
    """Whether it changes another rule's decisions without reading a score."""
    why_no_cutoff: ClassVar[Message] = say("deploy.by_group")
    """Why it is not one cut-off on one score, which is all that another system can be given."""

    def approval(self, applicants: Applicants) -> Floats:
        """Each applicant's chance of approval: 0 or 1, unless the rule is randomised.

        Where the applicants have a baseline, a blank is no favour, and an incomplete application is not approved.
        """
        approval = self._approval(applicants)
        if blanks := applicants.blanks_to_fill(self.inputs_to_fill):
            rows = np.flatnonzero(np.any(list(blanks.values()), axis=0))
            approval[rows] = self._approval(self.with_blanks_filled(applicants.take(rows)))
        approval[applicants.incomplete(self.columns()) | ~self.reach.passes(applicants)] = 0
        return approval

    def within(self, reach: Reach) -> "Rule":
        """The same rule, which also refuses everyone out of that reach."""
        return replace(self, reach=reach)  # type: ignore[type-var]

    def all_reasons(self, refused: Applicants) -> list[Reasons]:
        """Its own `reasons` or, for an applicant whom only the reach refuses, those of the first condition to fail."""
        if not self.reach.conditions:
            return self.reasons(refused)
        found: list[Reasons] = [()] * len(refused)
        for rule, applicants in ((self, refused), *((each, refused.as_given) for each in self.reach.conditions)):
            rows = [row for row in np.flatnonzero(rule._approval(applicants) == 0).tolist() if not found[row]]
            for row, own in zip(rows, rule.reasons(applicants.take(np.array(rows))) if rows else (), strict=True):
                found[row] = own
        return found

    def with_blanks_filled(self, applicants: Applicants) -> Applicants:
        return with_least_favourable(applicants, self.models, self.inputs_to_fill, self._merit)

    def ranking(self, applicants: Applicants) -> Floats | None:
        """The figure by which it ranks the applicants, the best highest. None if it has none."""
        return self.score.values(applicants) * (1 if self.score.higher_is_better else -1) if self.score else None

    def waterfall(self, applicant: Applicants) -> Waterfall | None:
        """How one applicant's score is made up. None if it has no score."""
        return waterfall_of(self.score, applicant, self.common_cutoff) if self.score else None

    def _merit(self, applicants: Applicants) -> Floats:
        """A figure that rises with the chance of approval. Only a rule that has a model is asked."""
        return applicants.margins(self.models[0])

    @abstractmethod
    def _approval(self, applicants: Applicants) -> Floats:
        """`approval`, with the blanks as they are."""

    def columns(self) -> Columns:
        """The required columns."""
        return self.reach.columns() | (self.score.columns() if self.score else {}) | self._amount_columns()

    def _amount_columns(self) -> Columns:
        return {each.column: "number" for each in self.amounts if each.column}

    @abstractmethod
    def reasons(self, refused: Applicants) -> list[Reasons]:
        """The adverse action reasons of each applicant. There is at least one applicant."""

    def describe(self) -> list[Message]:
        """The rule in words, if it can be put in a few."""
        return []

    @property
    def models(self) -> tuple[Model, ...]:
        return (self.score.model,) if self.score and self.score.model else ()

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The inputs of all its models."""
        return tuple(dict.fromkeys(each for model in self.models for each in model.inputs))

    @property
    def inputs_to_fill(self) -> tuple[Input, ...]:
        """A scorecard has a bin for a blank, and the lender's own model reads one in its own way."""
        return tuple(dict.fromkeys(each for model in self.models if model.is_trained_here for each in model.inputs))

    @property
    def card(self) -> Scorecard | None:
        """Its scorecard, if that and one cut-off are all that it decides by."""
        return self.score.card if self.score and self.common_cutoff is not None else None

    def has_bin_for_blank(self, name: str) -> bool:
        """Whether a blank there is an answer like any other: on its card or, failing that, on its floor's."""
        score = self.score
        if floor := self.reach.floor:
            score = score if score and name in score.columns() else floor.score
        return bool(score and score.card and name in score.card.names and score.card.has_bin_for_blank(name))

    @property
    def amounts(self) -> tuple[Amount, ...]:
        """The gains, losses and loan amounts that move its decisions."""
        return ()

    @property
    def common_cutoff(self) -> float | None:
        """The cut-off, if it is the same for every applicant."""
        return None

    def passes(self, scores: Floats) -> Floats:
        """The approvals at those scores. Only a rule that has a common cut-off is asked."""
        raise NotImplementedError

    @property
    def decision_column(self) -> str | None:
        """The column of the lender's decisions, if it reads them."""
        return None

    @property
    def randomised(self) -> bool:
        return False

    @property
    def is_observed(self) -> bool:
        """False where the file holds only loans that were made, and so shows no decision."""
        return True

    def disclosures(self) -> list[Message]:
        """Notices to show wherever the rule is shown."""
        return [say("use.randomised")] if self.randomised else []

    def decision_notes(self, applicants: Applicants, approved: Flags) -> list[Message]:
        """Notes on a decided batch."""
        return []

    def ungrouped(self, table: Table) -> tuple[str, Flags] | None:
        """The attribute that it decides by, if any, and the rows that are in none of its groups."""
        return None

    def by_group(self) -> list[Line]:
        """Its lines in the table `group_rules`."""
        return []

    def for_file(self, table: Table) -> "Rule":
        """The same decisions, without a score that it only reports and the table lacks."""
        return self

    def mark_unseen(self, groups: list[Counts]) -> list[Counts]:
        """The groups' counts under this rule, marked where decisions or outcomes are unobserved.

        A lender never learns whether a refused applicant would have repaid. Error rates over the rows with an
        outcome would then show a TPR of 100% in every group, for any lender at all.
        """
        if not self.is_observed:
            return [replace(counts, unseen="decisions") for counts in groups]
        if not self.is_actual:
            return groups
        seen = [bool(counts.good_refused or counts.bad_refused) for counts in groups]
        return [
            replace(counts, unseen="outcomes") if not any(seen) or (counts.unknown_refused and not own) else counts
            for counts, own in zip(groups, seen, strict=True)
        ]


AttributeUse = Literal["none", "selection", "training", "decision"]
SCENARIO = "scenario"
"""The method of a what-if that the officer made."""


@dataclass(frozen=True)
class Policy:
    """A rule, with the method that found it.

    `setting` is the method's parameter; a baseline has none. `change` records what was tried.
    """

    method: str
    setting: float | None
    attribute_use: AttributeUse
    rule: Rule
    change: Message | None = None

    @property
    def dropped_from_own(self) -> tuple[str, ...]:
        """The inputs that it takes out, if it is the lender's own score without them."""
        model = self.change.values.get("model") if self.change else None
        inputs = model.values["inputs"] if isinstance(model, Message) and model.kind == "own_without" else ()
        return tuple(map(str, inputs)) if isinstance(inputs, tuple) else ()

    @property
    def name(self) -> str:
        if self.setting is None:
            return self.method
        return f"{self.method}-{self.setting!r}".removesuffix(".0")
