"""What more searching could still be expected to gain."""

import math
from collections.abc import Iterable

import numpy as np

from fairdesk.engine.i18n import say
from fairdesk.engine.repair.problem import LimitNote, Problem

BEST_USED = 5


def search_note(problem: Problem, method: str, limit: float, tried: int, earned: Iterable[float]) -> LimitNote:
    """`earned` is the tune revenue of each model that meets the limit.

    The best of them are taken to have an exponential tail, whose scale is the mean of k × (the k-th best less the next)
    (Weissman 1978). Twice the trials then raise the best by that scale × log 2, on average.
    """
    best = np.sort([each for each in earned if each > 0])[::-1][:BEST_USED]
    base = problem.assess(problem.base).revenue_per_applicant or 0.0
    if len(best) < BEST_USED or base <= 0:
        return LimitNote(method, limit, say("search.unknown_gain", tried=tried, meeting=len(best)))
    scale = float(np.mean(-np.diff(best) * np.arange(1, len(best))))
    return LimitNote(method, limit, say("search.gain", tried=tried, gain=scale * math.log(2) / base))
