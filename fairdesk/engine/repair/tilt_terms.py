"""Each constraint's part in `blind_tilt`: its estimated terms, and what its multipliers add to the rule."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairdesk.engine.data.table import Floats
from fairdesk.engine.measure.counts import RateName
from fairdesk.engine.measure.criteria import CRITERION_RATES
from fairdesk.engine.policy.tilt import GroupAdjustment, Tilt, memberships
from fairdesk.engine.repair.constraints import POPULATIONS, BadRateCeiling, Constraint, GapLimit, members
from fairdesk.engine.repair.problem import Problem
from fairdesk.engine.repair.tilt_models import TiltModels


class TiltTerms(NamedTuple):
    """`terms` are each tune row's expected part in each of the constraint's levels, relative to that in the revenue."""

    terms: Floats
    add_to: Callable[[Tilt, Floats], Tilt]


def tilt_terms(problem: Problem, constraint: Constraint, learnt: TiltModels, chance: Floats, size: float) -> TiltTerms:
    """`size` is the weight of the rows that the revenue is averaged over."""
    if isinstance(constraint, GapLimit):
        return _of_gap(problem, constraint, learnt, chance, size)
    tune = problem.tune
    if not isinstance(constraint, BadRateCeiling):
        return TiltTerms(np.ones((1, len(tune))), lambda tilt, own: replace(tilt, offset=tilt.offset + float(own[0])))
    scale = size / float(tune.weight @ members(tune, "bad"))

    def add_to(tilt: Tilt, multipliers: Floats) -> Tilt:
        cost = -float(multipliers[0]) * scale
        return replace(tilt, offset=tilt.offset + cost * constraint.limit, default_cost=cost)

    return TiltTerms(scale * (1 - chance[None] - constraint.limit), add_to)


def _of_gap(problem: Problem, gap: GapLimit, learnt: TiltModels, chance: Floats, size: float) -> TiltTerms:
    tune, weightings, count = problem.tune, CRITERION_RATES[gap.criterion], len(gap.groups)
    scales: dict[RateName, Floats] = {}
    lines = np.zeros((len(weightings), count, len(tune)))
    for line, weights in zip(lines, weightings, strict=True):
        for rate, share in weights.items():
            in_rate = tune.weight * members(tune, POPULATIONS[rate])
            sizes = np.array([(in_rate * tune.attributes[gap.attribute].weights(group)).sum() for group in gap.groups])
            scales[rate] = share * size / sizes
            shares = memberships(POPULATIONS[rate], chance, problem.applicants.margins(learnt.groups[gap, rate]))
            line += scales[rate][:, None] * shares[:count]
    others = (0.0,) * (len(shares) - count)

    def add_to(tilt: Tilt, multipliers: Floats) -> Tilt:
        adjustments = (
            GroupAdjustment(POPULATIONS[rate], learnt.groups[gap, rate], (*(own * scales[rate]).tolist(), *others))
            for weights, own in zip(weightings, multipliers.reshape(-1, count), strict=True)
            for rate in weights
            if own.any()
        )
        return replace(tilt, adjustments=(*tilt.adjustments, *adjustments))

    return TiltTerms(np.concatenate(lines), add_to)
