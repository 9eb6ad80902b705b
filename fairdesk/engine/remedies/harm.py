"""Whether a policy does harm, against the base policy. Refusing nearly everyone closes any gap in points."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.unknown_outcomes import MOST_OUT_OF_REACH
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.remedies.constraints import POPULATIONS, ByGroup, members
from fairdesk.engine.remedies.problem import Problem, TuneMetrics
from fairdesk.engine.stats.counts import ROUNDING, Counts, RateName, Tally, total
from fairdesk.engine.stats.criteria import THRESHOLD_METRICS, extremes, gap_estimate, level, threshold_of, widest_gap
from fairdesk.engine.stats.intervals import Z95
from fairdesk.engine.stats.sizes import SMALL_GROUP
from fairdesk.engine.study.schema import Criterion, Metric

Z90 = 1.2816
RATIO: Criterion = "relative_approval_gap"
USUAL_SWAPS = 0.1
"""About this share of a group changes sides under another score."""


class Change(NamedTuple):
    """A figure that is harm where it is above 0, with its standard error.

    To be recommended, a policy has it `z` errors below 0.
    """

    size: float
    error: float
    z: float
    message: Message


def seems_harmless(problem: Problem, metrics: TuneMetrics) -> bool:
    """A quick test from the counts alone, by which a method picks the cut-offs to offer."""
    today, everyone = problem.today, total(metrics.counts[problem.gap.attribute].values())
    if not problem.worst_off or today.gap is None or metrics.gap is None or metrics.gap >= today.gap:
        return False
    unguarded = problem.evidence and not problem.evidence.floor
    if unguarded and everyone.share_of_approved(everyone.beyond) > MOST_OUT_OF_REACH:
        return False
    old, new = (each.groups[problem.worst_off].share("approval_rate") for each in (today, metrics))
    if not old or not new or new.rate - old.rate < Z90 * math.sqrt(USUAL_SWAPS / old.effective_size):
        return False
    before, after = (widest_gap(RATIO, each.groups) for each in (today, metrics))
    return before is not None and after is not None and after <= before


class Harm:
    """The changes that a policy makes on one set of rows."""

    def __init__(self, rows: Portfolio, old: Floats, problem: Problem, thresholds: Mapping[Metric, float]) -> None:
        """`old` are the base policy's approvals of those rows."""
        gap, base = problem.gap, problem.base
        self._rows, self._old, self._gap, self._worst, self._thresholds = rows, old, gap, problem.worst_off, thresholds
        groupings = {name: x for name, x in rows.attributes.items() if not x.rule.parts or name == gap.attribute}
        self._tallies = {name: Tally(rows, each.membership) for name, each in groupings.items()}
        self._before = {name: self._counts(name, old, base) for name in groupings}
        self._squares = cache(self._squared_weights)

    def when_choosing(self, new: Floats) -> Message | None:
        """Why the policy cannot be recommended, if it cannot."""
        for each in self._changes(new):
            if each.size + each.z * each.error > (-ROUNDING if each.z == Z95 else ROUNDING):
                return each.message
        return None

    def when_testing(self, new: Floats) -> Message | None:
        """The harm that a whole 95% interval shows, if any does."""
        return next((x.message for x in self._changes(new) if x.size - Z95 * x.error > ROUNDING), None)

    def _changes(self, new: Floats) -> Iterator[Change]:
        gap, changed = self._gap, np.abs(new - self._old)
        before, after = gap.among(self._before[gap.attribute]), gap.among(self._counts(gap.attribute, new))
        if not (own := self._widening(gap.attribute, gap.criterion, before, after, changed)):
            yield Change(0.0, 0.0, Z95, say("harm.unmeasured"))
            return
        rates = [each[self._worst].rate("approval_rate") for each in (before, after)] if self._worst else []
        if self._worst and rates[0] is not None and rates[1] is not None:
            error = math.sqrt(self._squares(gap.attribute, self._worst, "approval_rate") @ changed)
            key = "harm.fewer" if rates[1] < rates[0] else "harm.may_be_fewer"
            yield Change(rates[0] - rates[1], error, Z90, say(key, group=self._worst, before=rates[0], after=rates[1]))
        if ratio := self._widening(gap.attribute, RATIO, before, after, changed):
            yield Change(ratio[1] - ratio[0], ratio[2], 0.0, say("harm.ratio", before=1 - ratio[0], after=1 - ratio[1]))
        yield Change(own[1] - own[0], own[2], Z95, say("harm.wider" if own[1] > own[0] else "harm.no_narrower"))
        for name in (each for each in self._tallies if each != gap.attribute):
            yield from self._material(name, self._counts(name, new), changed)

    def _material(self, attribute: str, after: ByGroup, changed: Floats) -> Iterator[Change]:
        """Each gap of another attribute that becomes material, or that was so and widens by its whole threshold."""
        known = (x for x in self._rows.attributes[attribute].known if self._before[attribute][x].share("approval_rate"))
        groups = [group for group in known if after[group].applicants >= SMALL_GROUP]
        old, new = ({group: side[group] for group in groups} for side in (self._before[attribute], after))
        for criterion in ("demographic_parity", RATIO, "equal_opportunity") if len(groups) > 1 else ():
            is_judged = THRESHOLD_METRICS[criterion] in self._thresholds
            if is_judged and (x := self._widening(attribute, criterion, old, new, changed)):
                threshold = threshold_of(criterion, self._thresholds)
                allowed = threshold if x[0] <= threshold else x[0] + threshold
                if x[1] > allowed and gap_estimate(criterion, new).low:
                    name = say(f"criterion.{criterion}")
                    yield Change(x[1] - allowed, x[2], 0.0, say("harm.other", attribute=attribute, gap=name))

    def _widening(
        self, attribute: str, criterion: Criterion, before: ByGroup, after: ByGroup, changed: Floats
    ) -> tuple[float, float, float] | None:
        """The widest gap before and after, and the standard error of the change, from the decisions that differ."""
        old, new = widest_gap(criterion, before), widest_gap(criterion, after)
        if old is None or new is None:
            return None
        errors = []
        for side in (before, after):
            *pair, rates = extremes(criterion, side)
            terms = (x**2 * self._squares(attribute, group, rate) for group in pair for rate, x in rates.items())
            scale = level(rates, side[pair[1]]) if criterion == RATIO else 1.0
            errors.append(math.sqrt(sum(each @ changed for each in terms)) / scale)
        return old, new, max(errors)

    def _squared_weights(self, attribute: str, group: str, rate: RateName) -> Floats:
        """What a change of each row's decision adds to the variance of the group's rate."""
        rows = self._rows
        inside = rows.attributes[attribute].weights(group) * members(rows, POPULATIONS[rate])
        return np.asarray(rows.weight * inside**2 / (rows.weight @ inside) ** 2)

    def _counts(self, attribute: str, approval: Floats, rule: Rule | None = None) -> dict[str, Counts]:
        counted = self._tallies[attribute].count(approval)
        marked = rule.mark_unseen(counted) if rule else counted
        return dict(zip(self._rows.attributes[attribute].names, marked, strict=True))
