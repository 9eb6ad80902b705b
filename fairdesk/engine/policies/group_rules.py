"""The rules that read the protected attribute to decide: flips, and a cut-off for each group."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.rule import Line, Rule
from fairdesk.engine.policies.scores import MOST_REASONS, Amount, Reasons, Score, cutoff_in_words, passes
from fairdesk.engine.portfolio.groups import GroupRule
from fairdesk.engine.reading.table import Columns, Flags, Floats, Table


class ByGroup(Rule):
    """A rule for the listed `groups` of `attribute`. Other groups keep the decision of `base`."""

    base: Rule
    attribute: GroupRule
    groups: Mapping[str, object]

    @property
    def amounts(self) -> tuple[Amount, ...]:
        return self.base.amounts

    @property
    def decision_column(self) -> str | None:
        return self.base.decision_column

    def ungrouped(self, table: Table) -> tuple[str, Flags]:
        return self.attribute.name, self.attribute.assign(table) < 0

    def _reasons(self, refused: Applicants, changed: Flags, key: str, score: Score | None) -> list[Reasons]:
        """`key` is the reason of those in `groups` whom the rule has `changed`, and `score` adds its own."""
        table, names = refused.table, self.attribute.names
        codes, drawn = self.attribute.assign(table), self.approval(refused) > 0
        own = changed & np.isin(codes, [names.index(group) for group in self.groups])
        rows, others = np.flatnonzero(own), np.flatnonzero(~own)
        by_base = self.base.reasons(refused.take(others)) if len(others) else []
        reasons = dict(zip(others.tolist(), by_base, strict=True))
        inputs = score.reasons(refused.take(rows)) if score and len(rows) else [()] * len(rows)
        for row, more in zip(rows.tolist(), inputs, strict=True):
            first = say(f"{key}_by_lot" if drawn[row] else key, group=names[codes[row]], attribute=self.attribute.name)
            reasons[row] = (first, *more)[:MOST_REASONS]
        return [reasons[row] for row in range(len(refused))]


@dataclass(frozen=True)
class FlipRates:
    """The share of a group's approvals that stand, and the share of its refusals that become approvals."""

    keep: float
    lift: float


@dataclass(frozen=True)
class Flip(ByGroup):
    """Overturns a random share of the base decisions in each group."""

    base: Rule
    attribute: GroupRule
    groups: dict[str, FlipRates]
    overturns = True

    @cached_property
    def score(self) -> Score | None:  # type: ignore[override]
        return self.base.score

    @property
    def randomised(self) -> bool:
        return any(0 < share < 1 for flips in self.groups.values() for share in (flips.keep, flips.lift))

    def _approval(self, applicants: Applicants) -> Floats:
        approval, codes = self.base._approval(applicants), self.attribute.assign(applicants.table)
        for group, flips in self.groups.items():
            members = codes == self.attribute.names.index(group)
            approval[members] = np.where(approval[members] > 0, flips.keep, flips.lift)
        return approval

    def columns(self) -> Columns:
        return self.attribute.columns() | self.base.columns()

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return self._reasons(refused, self.base.approval(refused) > 0, "refusal.flip", None)

    def describe(self) -> list[Message]:
        sentences = []
        for group, flips in self.groups.items():
            changes = (("flips.refuse", 1 - flips.keep), ("flips.approve", flips.lift))
            own = [say(key, group=group, share=share) for key, share in changes if share > 0]
            sentences += own or [say("flips.none", group=group)]
        return sentences

    def by_group(self) -> list[Line]:
        return [
            {"group": group, "approvals_kept": flips.keep, "refusals_approved": flips.lift}
            for group, flips in self.groups.items()
        ]

    def for_file(self, table: Table) -> Rule:
        return replace(self, base=self.base.for_file(table))


@dataclass(frozen=True)
class CutoffShare:
    """A cut-off, and the share of a group that it applies to. An infinite one refuses or approves all."""

    cutoff: float
    share: float


@dataclass(frozen=True)
class GroupCutoffs(ByGroup):
    """A cut-off for each group, or a random draw among two or three."""

    base: Rule
    score: Score
    attribute: GroupRule
    groups: dict[str, tuple[CutoffShare, ...]]

    @property
    def randomised(self) -> bool:
        return any(len(cutoffs) > 1 for cutoffs in self.groups.values())

    def _approval(self, applicants: Applicants) -> Floats:
        approval, codes = self.base._approval(applicants), self.attribute.assign(applicants.table)
        scores = self.score.values(applicants)
        for group, cutoffs in self.groups.items():
            members = codes == self.attribute.names.index(group)
            passed = sum(each.share * passes(self.score, scores[members], each.cutoff) for each in cutoffs)
            # Divided by the shares' own sum, so that passing every cut-off is exactly 1.
            approval[members] = passed / sum(each.share for each in cutoffs)
        return approval

    def columns(self) -> Columns:
        return self.attribute.columns() | self.base.columns() | self.score.columns()

    def reasons(self, refused: Applicants) -> list[Reasons]:
        return self._reasons(refused, np.ones(len(refused), bool), "refusal.group_cutoffs", self.score)

    def describe(self) -> list[Message]:
        def in_words(each: CutoffShare, drawn: bool) -> Message:
            rule = cutoff_in_words(self.score, each.cutoff)
            return say("lots.drawn", rule=rule, share=each.share) if drawn else rule

        return [
            say("lots.cutoff", group=group, rule=tuple(in_words(each, len(cutoffs) > 1) for each in cutoffs))
            for group, cutoffs in self.groups.items()
        ]

    def by_group(self) -> list[Line]:
        lines: list[Line] = []
        for group, cutoffs in self.groups.items():
            for each in cutoffs:
                note = cutoff_in_words(self.score, each.cutoff) if math.isinf(each.cutoff) else None
                cutoff = None if note else each.cutoff
                lines.append({"group": group, "cutoff": cutoff, "share": each.share, "note": note})
        return lines
