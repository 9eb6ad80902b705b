"""`cutoff`: one cut-off for all, moved."""

import math
from collections.abc import Iterator

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.remedies.harm import seems_harmless
from fairdesk.engine.remedies.problem import Problem, TuneMetrics
from fairdesk.engine.stats.criteria import within
from fairdesk.engine.stats.cutoff_curve import overall_curve, roundest

SEARCHED, CUTOFFS = 1000, 200
"""The cut-offs that are tried on the base policy's score, and on each of many other scores."""
SHOWN = 20


def cutoff(problem: Problem) -> Iterator[Policy | Message]:
    """An even spread of cut-offs, to draw the curve, the base policy's own, and the best for each limit."""
    if (score := problem.score) is None:
        yield say("method.reads_excluded" if problem.base.score else "method.needs_score", method=say("method.cutoff"))
        return
    tried = try_cutoffs(problem, score)
    found = {*list(tried)[:: -max(1, len(tried) // SHOWN)], *nearest_cutoffs(problem, tried)}
    found |= best_cutoffs(problem, tried) | harmless_cutoffs(problem, tried)
    dropped = tuple(name for name in (problem.base.score or score).columns() if name not in score.columns())
    found |= {problem.base.common_cutoff} if problem.base.common_cutoff is not None and not dropped else set()
    for setting in sorted(found):
        moved = say("change.cutoff_at", cutoff=setting)
        change = say("change.trial", model=say("change.own_without", inputs=dropped), cutoff=moved) if dropped else None
        yield problem.policy("cutoff", setting, "selection", Cutoff(score, setting), change)


def try_cutoffs(problem: Problem, score: Score, most: int = SEARCHED) -> dict[float, TuneMetrics]:
    """Up to `most` cut-offs, evenly spread over the distinct scores within reach, the strictest first."""
    scores = np.where(problem.reachable(score), score.values(problem.applicants), np.nan)
    everyone = overall_curve(problem.tune, scores, score.higher_is_better)
    if not (distinct := len(everyone.scores)):
        return {}
    ranks = np.unique(np.linspace(1, distinct, most).round().astype(np.intp))[:-1]
    worst = float(everyone.scores[-1])
    room = 0.1 * abs(worst) or 1.0
    lenient = roundest(worst - room, worst) if score.higher_is_better else roundest(worst, worst + room)
    curves = problem.curves(scores, score.higher_is_better)

    def at(setting: float) -> TuneMetrics:
        """A gap that is beyond every limit needs no margin worked out."""
        plain = problem.without_margin.at_cutoff(curves, setting)
        matters = within(plain.gap, problem.limits[0]) or len(problem.constraints) > 1
        return problem.at_cutoff(curves, setting) if matters and problem.gap.confidence else plain

    return {setting: at(setting) for setting in [*map(everyone.cutoff, ranks.tolist()), lenient]}


def best_cutoffs(problem: Problem, tried: dict[float, TuneMetrics]) -> set[float]:
    """The most profitable with no limit, and within each limit."""
    ranked = sorted(tried, key=lambda setting: -tried[setting].revenue)
    best = (next((each for each in ranked if tried[each].meets(limit)), None) for limit in [math.inf, *problem.limits])
    return {setting for setting in best if setting is not None}


def harmless_cutoffs(problem: Problem, tried: dict[float, TuneMetrics]) -> set[float]:
    """Of those that seem to do no harm: the most profitable within each limit, and the fairest that costs nothing."""
    harmless = {setting: metrics for setting, metrics in tried.items() if seems_harmless(problem, metrics)}
    free = fairest_at_no_cost(problem, harmless)
    return best_cutoffs(problem, harmless) | (set() if free is None else {free})


def fairest_at_no_cost(problem: Problem, tried: dict[float, TuneMetrics]) -> float | None:
    free = {x: each.gap or 0.0 for x, each in tried.items() if each.feasible and each.revenue >= problem.today.revenue}
    return min(free, key=free.__getitem__, default=None)


def nearest_cutoffs(problem: Problem, tried: dict[float, TuneMetrics]) -> set[float]:
    """Where constraints conflict: for each of them, the cut-off that meets it and comes nearest to the others."""
    nearest = set()
    for limit in problem.limits if len(problem.constraints) > 1 else ():
        for place, constraint in enumerate(problem.at_limit(limit)):
            own = {x: metrics for x, metrics in tried.items() if constraint.holds(metrics.figures(limit)[place])}
            if own and not any(metrics.meets(limit) for metrics in own.values()):
                nearest.add(min((problem.excess(metrics, limit), x) for x, metrics in own.items())[1])
    return nearest
