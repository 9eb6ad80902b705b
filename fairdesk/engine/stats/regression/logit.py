"""The logistic regression of denial: which likelihood it needs, its odds ratios and its marginal effects."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit

from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.intervals import Estimate, normal_estimate, normal_test
from fairdesk.engine.stats.regression.fits import Fit, firth, logit
from fairdesk.engine.stats.regression.results import Coefficient, Label
from fairdesk.engine.stats.regression.terms import Design, Term

LARGEST_FIRTH_RATIO = 100
"""Under separation, a larger odds ratio comes from the penalty and the number of rows, and is not given."""
SEPARATING_PULL = 0.6
"""In errors. The pull on an indicator is 0.71 if none of its many rows is denied, and 0.41 if one is."""
LARGEST_LOG = 700


def fit_logit(design: Design, check: Check, controls: Fit | None = None) -> Fit | None:
    """The logit, or Firth's under separation. It starts from any fit of the `controls` alone, which come first."""
    rate = np.average(design.values, weights=design.weight)
    known = controls.coefficients if controls else np.array([math.log(rate / (1 - rate))])
    start = np.pad(known, (0, len(design.terms) - len(known)))
    separated = (controls and controls.pull is not None) or any(_one_sided(x, design.values) for x in design.terms)
    return (None if separated else logit(design, start, check)) or firth(design, start, check)


def _one_sided(term: Term, values: Floats) -> Message | None:
    """A note if nobody with this indicator was denied, or everybody."""
    if term.label.kind in ("intercept", "number"):
        return None
    own = values[term.values > 0]
    key = "regression.none_denied_in" if not own.any() else "regression.all_denied_in" if own.all() else None
    return say(key, term=term.label.title) if key and own.min() == own.max() else None


def mcfadden(design: Design, fit: Fit) -> float:
    rate = float(np.average(design.values, weights=design.weight))
    return 1 + fit.loss / float(design.weight.sum()) / (rate * math.log(rate) + (1 - rate) * math.log1p(-rate))


def separating(design: Design, fit: Fit) -> list[int]:
    """The places of the terms that only Firth's penalty keeps finite."""
    if fit.pull is None:
        return []
    strong = np.abs(fit.pull) > SEPARATING_PULL * np.sqrt(np.diag(fit.covariance))
    return [place for place, term in enumerate(design.terms[1:], 1) if strong[place] or _one_sided(term, design.values)]


def logit_coefficients(design: Design, fit: Fit) -> list[Coefficient]:
    own_units = design.to_own_units()
    values, errors = own_units @ fit.coefficients, np.sqrt(np.diag(own_units @ fit.covariance @ own_units.T))
    apart, found = separating(design, fit), []
    for place, (term, effect) in enumerate(zip(design.terms, _effects(design, fit), strict=True)):
        value, error = float(values[place]), float(errors[place])
        estimate = replace(normal_estimate(value, error), p_value=normal_test(value / error))
        if fit.pull is not None and place in apart:
            why = _one_sided(term, design.values) or say("regression.separates", term=term.label.title)
            estimate = replace(estimate, reason=why)
            # With few rows the penalty can outweigh them, and find higher odds of denial where nobody was denied.
            if term.label.kind != "number" and value * fit.pull[place] <= 0:
                estimate = effect = Estimate(reason=say("then", first=why, second=say("regression.no_estimate")))
        ratio = _odds_ratio(term.label, estimate, fit.pull is not None)
        found.append(Coefficient(term.label, estimate, None if estimate.value is None else error, ratio, effect))
    return found


def _odds_ratio(label: Label, estimate: Estimate, penalised: bool) -> Estimate:
    if label.kind == "intercept" or estimate.value is None or estimate.low is None or estimate.high is None:
        return Estimate(reason=estimate.reason)
    too_large = penalised and abs(estimate.value) > math.log(LARGEST_FIRTH_RATIO)
    if too_large or max(-estimate.low, estimate.high) > LARGEST_LOG:
        why = say("regression.ratio_separated" if penalised else "regression.ratio_too_large")
        return Estimate(reason=say("then", first=estimate.reason, second=why) if estimate.reason else why)
    reason = estimate.reason or (say("regression.by_firth") if penalised and label.kind == "group" else None)
    return Estimate(math.exp(estimate.value), math.exp(estimate.low), math.exp(estimate.high), estimate.p_value, reason)


def _effects(design: Design, fit: Fit) -> list[Estimate]:
    """The average marginal effects: a number's slope, and the change from its control's base to an indicator.

    A group's has an interval, by the delta method.
    """
    labels, coefficients = [term.label for term in design.terms], fit.coefficients
    families: dict[str | None, list[int]] = {}
    for place, label in enumerate(labels[1:], 1):
        families.setdefault(label.control, []).append(place)
    groups = families.get(None, [])
    sums, gradients, slope = np.zeros(len(labels)), np.zeros((len(labels), len(labels))), 0.0
    for terms, _, weight in design.blocks():
        log_odds = coefficients @ terms
        chance = expit(log_odds)
        slope += float(weight @ (chance * (1 - chance)))
        for family in families.values():
            if indicators := [place for place in family if labels[place].kind != "number"]:
                base = log_odds - coefficients[family] @ terms[family]
                without, within = expit(base), expit(base + coefficients[indicators, None])
                sums[indicators] += (within - without) @ weight
                if family is groups:
                    spread = within * (1 - within) * weight
                    gradient = (spread - without * (1 - without) * weight) @ terms.T
                    gradient[:, groups] = np.diag(spread.sum(axis=1))
                    gradients[groups] += gradient
    total, effects = float(design.weight.sum()), [Estimate()]
    for place, term in enumerate(design.terms[1:], 1):
        value = float(slope * coefficients[place] / term.scale if term.label.kind == "number" else sums[place]) / total
        error = math.sqrt(max(0.0, gradients[place] @ fit.covariance @ gradients[place])) / total
        effects.append(normal_estimate(value, error) if place in groups else Estimate(value))
    return effects
