"""The limitations that a run's file and study put on its findings."""

from collections.abc import Iterator

import numpy as np

from fairdesk.engine.data.grouping import EstimatedGrouping
from fairdesk.engine.data.hmda_study import hmda_limitations
from fairdesk.engine.data.loan_fields import NO_OUTCOME, numbers_of
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study import Study
from fairdesk.engine.study.estimation import LEVELS


def limitations(study: Study, everyone: Portfolio, test: Portfolio, approval: Floats | None) -> Iterator[Message]:
    """`approval` is the lender's own decision, where the file has one."""
    known, count = everyone.outcome != NO_OUTCOME, everyone.table.count
    refused = np.zeros(len(everyone), bool) if approval is None else approval == 0
    modelled = study.trains or study.repair is not None
    if not study.outcome:
        yield say("limit.no_outcome")
    elif not refused.any():
        yield say("limit.approved_alone")
    elif not (refused & known).any():
        yield say("limit.refused_unseen")
        if modelled:
            yield say("limit.learnt_on_approved")
    elif (refused & ~known).any():
        yield say("limit.some_refused_unseen", seen=count(refused & known), refused=count(refused))
    for name, grouping in everyone.attributes.items():
        if isinstance(grouping, EstimatedGrouping) and (estimation := grouping.rule.estimation):
            yield say(f"limit.estimated_{estimation.estimate or 'probabilities'}", attribute=name)
            if estimation.estimate == "race" and estimation.sources.keys().isdisjoint(LEVELS):
                yield say("limit.no_place", attribute=name)
    yield from hmda_limitations(study, everyone.table)
    if study.split.in_sample:
        yield say("limit.in_sample")
    elif modelled:
        for grouping in test.attributes.values():
            sizes = grouping.membership.sums(test.weight)
            if absent := tuple(name for name, size in zip(grouping.names, sizes, strict=True) if not size):
                yield say("limit.absent_from_test", attribute=grouping.name, groups=absent)
    if (existing := study.existing) and existing.price:
        unpriced = np.isnan(numbers_of(everyone.table, existing.price, "existing.price"))
        if rows := count(refused & ~unpriced):
            yield say("limit.refused_priced", rows=rows)
        if rows := count(~refused & unpriced):
            yield say("limit.approved_unpriced", rows=rows)
    if existing and existing.score:
        unscored = np.isnan(scores := numbers_of(everyone.table, existing.score, "existing.score"))
        low, high = float(np.fmin.reduce(scores)), float(np.fmax.reduce(scores))
        if existing.cutoff is not None and (existing.cutoff < low or existing.cutoff > high):
            # Means of pooled rows are on the right side of the cut-off, but are not the lowest and highest scores.
            if "score" in everyone.spreads:
                yield say("parts.cutoff_outside", cutoff=existing.cutoff)
            else:
                yield say("limit.cutoff_outside", cutoff=existing.cutoff, low=low, high=high)
        if rows := count(unscored):
            yield say("limit.unscored", rows=rows)
