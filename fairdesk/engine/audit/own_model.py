"""The lender's own model as the score of its policy, with the warnings that go with it."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.own_model.evidence import Evidence
from fairdesk.engine.policies.models.own_model.file import SETTING, OwnModel, read_own_model
from fairdesk.engine.policies.models.scorecard import Scorecard
from fairdesk.engine.policies.scores import CardScore, ModelScore
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.loan_fields import known_chances, numbers_of, read_decision, read_outcome
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.remedies.scorecards.design import with_statistics
from fairdesk.engine.stats.means import mean_gap, moments_by
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Existing, Study

LEAST_SHIFT, MOST_FORETOLD, FEWEST_IN_GROUP, MOST_ROWS = 0.02, 0.1, 30, 20_000
_TREES = {"num_leaves": 12, "min_data_in_leaf": 10, "num_threads": 1, "verbose": -1}


class OwnScore(NamedTuple):
    score: ModelScore | CardScore
    sha256: str
    warnings: tuple[Message, ...]


def examine_model(
    study: Study, table: Table, fit: Codes | None = None, check: Callable[[], None] = lambda: None
) -> OwnModel:
    """The study's model, held to what the table knows of it. Only the outcomes of the `fit` rows may speak."""
    existing = study.existing
    assert existing
    assert existing.model
    scores = numbers_of(table, existing.score, "existing.score") if existing.score else None
    if scores is not None and not np.isfinite(scores).any():
        raise FairDeskError(say("column.empty", column=existing.score), "existing.score")
    approved = repaid = None
    if existing.decision and existing.approved:
        yes, no = read_decision(table, existing)
        approved = np.where(yes | no, yes, np.nan) if yes.any() and no.any() else None
    if study.outcome and existing.higher_is_better is None:
        repaid = known_chances(read_outcome(table, study.outcome))
        repaid = repaid if fit is None else np.where(np.isin(np.arange(table.rows), fit), repaid, np.nan)
    evidence = Evidence(scores, approved, repaid, existing.cutoff, existing.higher_is_better)
    return read_own_model(existing.model, table, evidence, existing.reading, check)


def own_score(found: OwnModel, existing: Existing, everyone: Portfolio, fit: Portfolio, roles: Roles) -> OwnScore:
    """A scorecard's shares and bad rates are those of the `fit` rows. Raises the model's problem, if it has one."""
    if found.problem:
        raise found.problem
    model = found.model
    assert model
    assert existing.model
    if outcome := next((name for name in model.names if roles.by_column[name] in ("outcome", "decision")), None):
        raise FairDeskError(say("own.reads_result", file=existing.model.name, column=outcome), SETTING)
    score: ModelScore | CardScore = ModelScore(model, found.higher_is_better)
    if isinstance(model, Scorecard):
        bins = [with_statistics(column, own, fit) for column, own in zip(model.inputs, model.bins, strict=True)]
        score = CardScore(Scorecard.of(model.inputs, bins, model.base), found.higher_is_better)
    values = score.values(Applicants(everyone.table))
    notes = (*found.notes, *_agreement(found, values, everyone, (*model.names, *roles.blind)))
    return OwnScore(score, found.sha256, (*notes, *_warnings(score, values, existing.cutoff, everyone.table, roles)))


def _agreement(found: OwnModel, values: Floats, everyone: Portfolio, inputs: tuple[str, ...]) -> Iterator[Message]:
    """A model that no scores prove is refused if it has another gap than the decisions, and `inputs` foretell them."""
    approved, weight = found.evidence.approved, everyone.weight
    if approved is None or not (wrong := found.evidence.overrides(values, found.higher_is_better)).any():
        return
    shift = 0.0
    for grouping in () if found.is_reproduced else everyone.attributes.values():
        moments = moments_by(wrong * (2 * approved - 1), weight, grouping.membership)[: len(grouping.known)]
        large = (each for each in moments if each.size >= FEWEST_IN_GROUP and not each.why_not(""))
        shift = max([shift, *(mean_gap(*pair).low or 0.0 for pair in permutations(large, 2))])
    if shift > LEAST_SHIFT and _are_foretold(approved, values, everyone, inputs):
        rows = found.evidence.beside_decisions(values, wrong, everyone.table)
        raise FairDeskError(say("own.not_overrides", shift=shift, rows=rows), SETTING)
    share = float(np.average(~wrong, weights=weight * np.isfinite(approved)))
    yield say("own.agreement", share=share, rows=everyone.table.count(wrong))


def _are_foretold(approved: Floats, values: Floats, everyone: Portfolio, inputs: tuple[str, ...]) -> bool:
    """Whether the inputs remove much of the held-out error that the score and the groups leave in the decisions."""
    import lightgbm

    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(approved)))[:MOST_ROWS]
    given = [values, *(each.weights(group) for each in everyone.attributes.values() for group in each.known)]
    more = [x.cells.codes if x.numbers is None else x.numbers for x in map(everyone.table.column, inputs)]
    features, target, errors = np.column_stack([each[rows] for each in (*given, *more)]), approved[rows], []
    for own in (features[:, : len(given)], features):
        trees = lightgbm.train(_TREES, lightgbm.Dataset(own[::2].copy(), target[::2].copy()), 60)
        errors.append(np.mean((target[1::2] - trees.predict(own[1::2].copy())) ** 2))
    return bool(errors[1] < (1 - MOST_FORETOLD) * errors[0])


def _warnings(
    score: ModelScore | CardScore, values: Floats, cutoff: float | None, table: Table, roles: Roles
) -> Iterator[Message]:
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
