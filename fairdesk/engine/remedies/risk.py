"""The risk of the loans that have no outcome: a line through today's score, and trees for what the score misses.

docs/recommendation.md gives the steps and what they assume. Nothing here learns from a test row.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.policies.models.usual_values import percentiles
from fairdesk.engine.policies.rule import Reach, Rule
from fairdesk.engine.policies.scores import Score, learn_payoffs
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD, NO_OUTCOME, read_outcome
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.portfolio.split import SplitRows
from fairdesk.engine.portfolio.unknown_outcomes import CENTRAL, UnknownOutcomes
from fairdesk.engine.reading.table import Codes, Flags, Floats, Table
from fairdesk.engine.remedies.reach import Evidence, find_bounds, find_knock_outs, floor_on

NOTABLE_SHARE = 0.01
"""Fewer loans than this with no outcome are left out of the revenue, and are not costed."""
MOST_ROWS = 100_000
FEWEST_DEFAULTS = 20
ODDS, ODDS_AFTER_JUDGEMENT = (0.6, 2.0), (1.0, 4.0)
REACH_PERCENTILE, REACH_ODDS = 0.99, 2.0
SLOPE_BEYOND, PRIOR_OF_INPUTS = 0.5, 10.0
UNEXPLAINED_BY_SCORE, UNEXPLAINED_BY_MODEL = 0.1, 0.25
"""The decisions that the file may fail to explain, as a share of the approvals or the refusals, whichever are fewer."""
THE_REST = ModelSpec(rounds=60, settings={"num_leaves": 8, "learning_rate": 0.05, "lambda_l2": 10})
DECISIONS = ModelSpec(rounds=120, settings={"num_leaves": 4, "learning_rate": 0.15})
"""Small trees, whose log-odds rise smoothly past the cut-off, as a score's would."""


class Line(NamedTuple):
    """A logistic regression: each row's log-odds, the first term's slope with its error, and the log-likelihood."""

    log_odds: Floats
    slope: float
    error: float
    likelihood: float


def fit_line(terms: Floats, rows: Codes, bad: Flags, weight: Floats, precision: float = 1.0) -> Line:
    """Default on `terms`, which has a column for each, among `rows`. A blank is taken for the mean.

    `precision` is that of the prior on each term but the first.
    """
    scale = np.nanstd(terms[rows], axis=0)
    scale = np.where(scale > 0, scale, 1.0)
    design = np.column_stack([np.nan_to_num((terms - np.nanmean(terms[rows], axis=0)) / scale), np.ones(len(terms))])
    seen, bad, weight = design[rows], bad[rows], weight[rows] / weight[rows].mean()
    found = np.r_[np.zeros(terms.shape[1]), logit((weight @ bad + 0.5) / (len(rows) + 1))]
    prior = np.diag([1, *[precision] * (terms.shape[1] - 1), 1e-6])
    for _ in range(25):
        chance = expit(seen @ found)
        hessian = (seen.T * weight * chance * (1 - chance)) @ seen + prior
        step = np.linalg.solve(hessian, seen.T @ (weight * (bad - chance)) - prior @ found)
        found += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    likelihood = float(weight @ log_expit(np.where(bad, 1, -1) * (seen @ found)))
    return Line(design @ found, found[0] / scale[0], math.sqrt(np.linalg.inv(hessian)[0, 0]) / scale[0], likelihood)


@dataclass(frozen=True, eq=False)
class Costed:
    """The applicants with their unknown outcomes estimated, the reach of the evidence, and the notes on both."""

    everyone: Portfolio
    evidence: Evidence | None = None
    notes: tuple[Message, ...] = ()


def cost_unknown_outcomes(
    everyone: Portfolio, parts: SplitRows, roles: Roles, own: Rule | None, trainer: Trainer
) -> Costed:
    """`own` is the lender's policy. Without one, a loan whose outcome is blank is taken to have been refused.

    An audit alone leaves out the booked loans that have no outcome, so its revenue is what the file shows.
    """
    study, unknown = trainer.study, everyone.outcome == NO_OUTCOME
    applicants, weight = trainer.applicants(everyone.table), everyone.weight
    refused = own.approval(applicants) == 0 if own else read_outcome(everyone.table, study.outcome) == NO_OUTCOME
    costed = unknown if study.trains or study.repair else unknown & refused
    rows = (parts.fit if study.split.in_sample else np.r_[parts.fit, parts.tune])[:MOST_ROWS]
    booked = rows[~unknown[rows]]
    if not len(booked) or weight[rows] @ costed[rows] <= NOTABLE_SHARE * weight[rows].sum():
        return Costed(everyone)
    unseen = rows[(refused & unknown)[rows]]
    unseen = unseen if weight[unseen].sum() > NOTABLE_SHARE * weight[rows].sum() else unseen[:0]
    score = own.score if own else None
    inputs = tuple(dict.fromkeys([*roles.blind, *(score.model.names if score and score.model else ())]))
    # A score on which the refused do better than the booked is not the one that they were refused on.
    backwards = bool(score and len(unseen)) and not _is_worse(_risk_on(score, applicants), unseen, booked)
    score = None if backwards else score
    barred = {*roles.protected, *roles.having("excluded")}
    allowed = trainer.inputs(name for name in inputs if name not in barred)
    bounds = find_bounds(everyone, booked, unseen, allowed)
    in_bounds = Reach(None, tuple(each.rule for each in bounds)).passes(applicants)
    if score and len(unseen):
        within = rows[in_bounds[rows] & (~unknown | refused)[rows]]
        risk = np.nan_to_num(_risk_on(score, applicants)[within], nan=np.inf)
        passing = within[risk <= _best_cutoff(risk, refused[within], weight[within])[0]]
        bounds += tuple(find_knock_outs(everyone.take(passing), unknown[passing], allowed))
        in_bounds = Reach(None, tuple(each.rule for each in bounds)).passes(applicants)
    inside = rows[in_bounds[rows]]
    risk, judged = _todays_risk(everyone, inside, refused, score, inputs, roles.protected, trainer, bool(len(unseen)))

    bad, enough = everyone.outcome == BAD, int(np.bincount(everyone.outcome[booked], minlength=2).min())
    # Refused applicants with an outcome show how much the file fails to say of them.
    shown = int((refused & bad)[booked].sum()) >= FEWEST_DEFAULTS
    lines = (fit_line(np.column_stack([x, refused][: 1 + shown]), booked, bad, weight) for x in _scales(risk))
    line = max(lines, key=lambda each: each.likelihood)
    ranks = bool(line.slope > 2 * line.error)
    flat = fit_line(np.zeros((len(everyone), 1)), booked, bad, weight)
    log_odds = line.log_odds if line.slope > 0 else flat.log_odds
    near = _near(risk, log_odds, booked, weight, ranks)
    judged = judged and bool(own) and not shown
    if enough >= FEWEST_DEFAULTS:
        rest = _the_rest(everyone, booked, log_odds, inputs, costed, trainer)
        # Underwriters book a weak file for reasons that it lacks, so such loans cannot vouch for the refused.
        log_odds = log_odds + np.where(judged & refused, np.maximum(rest, 0), rest)

    low, high = ODDS_AFTER_JUDGEMENT if judged else ODDS
    low, high = (study.repair and study.repair.unknown_odds) or (low, high)
    factors = np.log([[low], [math.sqrt(low * high)], [high]]) * refused
    evidence = None
    if len(unseen):
        floor = floor_on(score, applicants, rows, near, barred) if score and enough >= FEWEST_DEFAULTS else None
        evidence = Evidence(floor, bounds, frozenset(barred))
        near = evidence.reach().passes(applicants) if floor else near & in_bounds & (enough >= FEWEST_DEFAULTS)
    beyond = costed & refused & ~near & bool(len(unseen))
    notes = [say("risk.few_defaults", defaults=enough, fewest=FEWEST_DEFAULTS)] * (enough < FEWEST_DEFAULTS)
    if evidence and enough >= FEWEST_DEFAULTS:
        figures = {"low": low, "high": high, "share": float(weight @ beyond / (weight @ (costed & refused)))}
        notes += [say("risk.estimated", **figures), *[say("risk.judgement")] * judged]
        notes += [say("risk.no_ranking")] * (backwards or (bool(score) and not ranks))
    found = _priced(everyone, costed, expit(log_odds + factors) * costed, beyond, trainer)
    return Costed(found, evidence, tuple(notes) if study.trains or study.repair else ())


def _todays_risk(
    everyone: Portfolio,
    rows: Codes,
    refused: Flags,
    score: Score | None,
    inputs: tuple[str, ...],
    protected: Iterable[str],
    trainer: Trainer,
    matters: bool,
) -> tuple[Floats, bool]:
    """A figure that rises with the lender's view of the risk, and whether its decisions go beyond what the file holds.

    With no score, a model of the decisions stands in for one.
    """
    applicants, weight = trainer.applicants(everyone.table), everyone.weight
    risk = _risk_on(score, applicants)
    if not matters or (score and _best_cutoff(risk[rows], refused[rows], weight[rows])[1] <= UNEXPLAINED_BY_SCORE):
        return risk, False
    inputs += (score.column,) if score and score.column else ()
    if not trainer.can_learn_from(inputs) or len(rows) < 2 * FEWEST_DEFAULTS:
        return risk, True
    fit, held_out = np.array_split(rows, [len(rows) * 3 // 4])
    decided = replace(everyone, outcome=np.where(refused, BAD, GOOD))
    learner = trainer.on(decided.take(fit), decided.take(held_out))
    # What a protected attribute explains of the decisions is no knowledge of the risk.
    jobs = (learner.job(dict.fromkeys(each), spec=DECISIONS) for each in (inputs, (*inputs, *protected)))
    modelled = [-applicants.margins(each) for each in learner.train(jobs)]
    unexplained = min(_best_cutoff(each[held_out], refused[held_out], weight[held_out])[1] for each in modelled)
    return risk if score else modelled[0], unexplained > UNEXPLAINED_BY_MODEL


def _risk_on(score: Score | None, applicants: Applicants) -> Floats:
    if score is None:
        return np.zeros(len(applicants))
    raw = applicants.margins(score.model) if score.model else score.values(applicants)
    return np.where(np.isfinite(raw), raw, np.nan) * (-1 if score.higher_is_better else 1)


def _is_worse(risk: Floats, refused: Codes, booked: Codes) -> bool:
    """Whether the refused have the higher mean risk. With no score for either, it cannot be said that they do not."""
    first, second = (risk[rows][~np.isnan(risk[rows])] for rows in (refused, booked))
    return not (len(first) and len(second)) or bool(first.mean() > second.mean())


def _best_cutoff(risk: Floats, refused: Flags, weight: Floats) -> tuple[float, float]:
    """The highest risk that passes the cut-off which fits the decisions best, and the decisions that depart from it.

    Those are given over the fewer of the approvals and the refusals.
    """
    values, places = np.unique(np.nan_to_num(risk, nan=np.inf), return_inverse=True)
    no, yes = (np.r_[0, np.bincount(places, weight * each).cumsum()] for each in (refused, ~refused))
    wrong = no + yes[-1] - yes
    return float(np.r_[-np.inf, values][wrong.argmin()]), float(wrong.min() / (min(no[-1], yes[-1]) or 1.0))


def _scales(risk: Floats) -> list[Floats]:
    """The scales on which a score may be linear in the log-odds. One that lies within 0 to 1 is a probability."""
    size, side = np.abs(risk), np.sign(np.nansum(risk))
    if np.isnan(risk).all() or np.nanmin(risk * side) < 0 or (top := np.nanmax(size)) > 100:
        return [np.nan_to_num(risk) if np.isnan(risk).all() else risk]
    as_odds = side * logit(np.clip(size / (1 if top <= 1 else 100), 1e-4, 1 - 1e-4))
    return [as_odds] if top <= 1 else [risk, as_odds]


def _near(risk: Floats, log_odds: Floats, booked: Codes, weight: Floats, ranks: bool) -> Flags:
    """The applicants whom the line can be carried to.

    A score that does not rank the booked loans carries it nowhere.
    """
    figure = np.where(np.isnan(risk), np.nan, log_odds) if ranks else risk
    if not len(scored := booked[~np.isnan(figure[booked])]):
        return np.zeros(len(risk), bool)
    (edge,) = percentiles(figure[scored], weight[scored], np.array([REACH_PERCENTILE]))
    return np.asarray(figure <= edge + ranks * math.log(REACH_ODDS))


def _the_rest(
    everyone: Portfolio, booked: Codes, line: Floats, inputs: tuple[str, ...], wanted: Flags, trainer: Trainer
) -> Floats:
    """What the inputs add to the line's log-odds of default, for the `wanted` rows.

    A slope for each undoes a penalty that the defaults do not bear out, and trees then add what that misses.
    """
    found, learner = np.zeros(len(everyone)), trainer.on(loans := everyone.take(booked), loans.take(booked[:0]))
    if learner.can_learn_from(inputs):
        job, rows, seen = learner.job(inputs, spec=THE_REST), np.r_[booked, np.flatnonzero(wanted)], len(booked)
        table = everyone.table.take(rows, lazy=True)
        terms = np.column_stack([line[rows], *(_ranks(each, table, line[booked]) for each in job.inputs)])
        start = fit_line(terms, np.arange(seen), loans.outcome == BAD, loans.weight, PRIOR_OF_INPUTS).log_odds
        (edge,) = percentiles(start[:seen], loans.weight, np.array([REACH_PERCENTILE]))
        start -= (1 - SLOPE_BEYOND) * np.maximum(start - edge, 0)
        (model,) = learner.train([replace(job, rows=replace(job.rows, fit=replace(job.rows.fit, start=-start[:seen])))])
        found[wanted] = (start - trainer.applicants(table).margins(model) - line[rows])[seen:]
    return found


def _ranks(column: Input, table: Table, line: Floats) -> Floats:
    """Among the booked loans, which come first and have that `line`. A category ranks by its mean of the line."""
    values = column.encode(table)
    if column.type == "text":
        codes = np.nan_to_num(values + 1).astype(np.intp)
        sizes, sums = (np.bincount(codes[: len(line)], x, len(column.categories) + 1) for x in (None, line))
        values = ((sums + line.mean()) / (sizes + 1))[codes]
    seen = np.sort(values[: len(line)])
    ranks = np.searchsorted(seen, values) + np.searchsorted(seen, values, "right")
    return np.where(np.isnan(values), np.isfinite(seen).sum(), ranks).astype(float)


def _priced(everyone: Portfolio, costed: Flags, defaults: Floats, beyond: Flags, trainer: Trainer) -> Portfolio:
    payoffs, table = learn_payoffs(trainer.study.money, trainer.fit), everyone.table
    repaid, lost = (payoffs.expected_profit(np.full(len(everyone), each), table) for each in (1.0, 0.0))
    profit = np.where(costed, repaid - defaults[CENTRAL] * (repaid - lost), everyone.profit)
    unknown = UnknownOutcomes(costed, defaults, repaid - lost, beyond)
    return replace(everyone, profit=profit, priced=everyone.priced | costed, unknown=unknown)
