"""The one linear programme behind `flip` and `group_cutoffs` (Hardt, Price and Srebro 2016).

Each group gets a probability distribution over its options. Its rates and its revenue are linear in that
distribution, so the most profitable one within a limit is a linear programme.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linprog

from fairdesk.engine.data.table import Floats
from fairdesk.engine.measure.counts import Counts
from fairdesk.engine.measure.criteria import CRITERION_RATES, level
from fairdesk.engine.study.schema import Criterion

NEGLIGIBLE_SHARE = 1e-11


class LinearProgramme:
    """Built once from each group's counts under each of its options, and solved for any limit."""

    def __init__(self, criterion: Criterion, options: Mapping[str, Sequence[Counts]]) -> None:
        self._relative = criterion == "relative_approval_gap"
        self._sizes = {group: len(choices) for group, choices in options.items()}
        earned = np.array([counts.earned for choices in options.values() for counts in choices])
        self._cost = -earned / (np.abs(earned).max() or 1.0)
        self._sums = block_diag(*(np.ones(size) for size in self._sizes.values()))
        self._levels = [
            block_diag(*([level(weights, counts) for counts in choices] for choices in options.values()))
            for weights in CRITERION_RATES[criterion]
        ]

    def solve(self, limit: float) -> dict[str, Floats]:
        """Each group's share of each option. Refusing everyone is always feasible, so there is always a solution."""
        scale, slack = (1 - limit, 0.0) if self._relative else (1.0, limit)
        pairs = list(permutations(range(len(self._sizes)), 2))
        rows = np.array([scale * levels[high] - levels[low] for levels in self._levels for high, low in pairs])
        solution = linprog(
            self._cost,
            A_ub=rows,
            b_ub=np.full(len(rows), slack),
            A_eq=self._sums,
            b_eq=np.ones(len(self._sizes)),
            method="highs-ds",
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )
        if solution.x is None:
            raise ArithmeticError(solution.message)
        shares = np.where(solution.x > NEGLIGIBLE_SHARE, solution.x, 0.0)
        by_group = np.split(shares, np.cumsum(list(self._sizes.values()))[:-1])
        return {group: each / each.sum() for group, each in zip(self._sizes, by_group, strict=True)}
