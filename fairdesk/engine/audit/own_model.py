"""The lender's own model as the score of its policy, with the warnings that go with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.own_model.file import SETTING, read_own_model
from fairdesk.engine.policies.models.scorecard import Bins, Scorecard
from fairdesk.engine.policies.scores import CardScore, ModelScore
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.remedies.scorecards.design import with_statistics
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Existing


class OwnScore(NamedTuple):
    score: ModelScore | CardScore
    sha256: str
    warnings: tuple[Message, ...]


def own_score(existing: Existing, everyone: Portfolio, fit: Portfolio, roles: Roles) -> OwnScore:
    """A scorecard's shares and bad rates are those of the `fit` rows."""
    assert existing.model
    model, sha256 = read_own_model(existing.model, everyone.table)
    if outcome := next((name for name in model.names if roles.by_column[name] in ("outcome", "decision")), None):
        raise FairDeskError(say("own.reads_result", file=existing.model.name, column=outcome), SETTING)
    score: ModelScore | CardScore = ModelScore(model, existing.higher_is_better)
    if isinstance(model, Scorecard):
        pairs = zip(model.inputs, model.bins, strict=True)
        bins = [with_statistics(column, _no_favour(own, existing.higher_is_better), fit) for column, own in pairs]
        score = CardScore(Scorecard.of(model.inputs, bins, model.base), existing.higher_is_better)
    elif existing.cutoff is not None and not 0 <= existing.cutoff <= 1:
        raise FairDeskError(say("own.cutoff_range", cutoff=existing.cutoff), "existing.cutoff")
    return OwnScore(score, sha256, tuple(_warnings(score, existing.cutoff, everyone, roles)))


def _no_favour(bins: Bins, higher_is_better: bool) -> Bins:
    """A bin that the table lacks has the input's least favourable points."""
    added = [each for each in bins if each.kind in ("missing", "other") and not each.label]
    worst = (min if higher_is_better else max)(each.points for each in bins if each not in added)
    return tuple(replace(each, points=worst) if each in added else each for each in bins)


def _warnings(
    score: ModelScore | CardScore, cutoff: float | None, everyone: Portfolio, roles: Roles
) -> Iterator[Message]:
    table, values = everyone.table, score.values(Applicants(everyone.table))
    if protected := tuple(name for name in score.model.names if name in roles.protected):
        yield say("own.reads_protected", columns=protected)
    if leaks := tuple(name for name in score.model.names if name in roles.having("after_decision", "after_outcome")):
        yield say("own.reads_leaks", columns=leaks)
    if cutoff is not None and not values.min() <= cutoff <= values.max():
        yield say("limit.cutoff_outside", cutoff=cutoff, low=float(values.min()), high=float(values.max()))
    for each in score.model.inputs:
        column, unread = table.column(each.name), np.isnan(each.encode(table))
        if score.card and each.type == "text":
            bins = score.card.bins[score.card.names.index(each.name)]
            if absent := tuple(x for own in bins for x in own.values if cell_key(x) not in column.keys):
                yield say("points.never_seen", column=each.name, found=absent)
        if score.card and not score.card.has_bin_for_blank(each.name):
            if (blank := column.is_empty() if each.type == "text" else unread).any():
                yield say("points.no_missing_bin", column=each.name, rows=table.count(blank))
        elif not score.card and each.type == "text" and (unseen := unread & ~column.is_empty()).any():
            yield say("apply.unseen", column=each.name, rows=table.count(unseen), found=commonest(column, unseen, 3))
