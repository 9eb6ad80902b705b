"""The one linear programme behind `flip` and `group_cutoffs` (Hardt, Price and Srebro 2016).

Each group gets a probability distribution over its options. Its rates and its revenue are linear in that
distribution, so the most profitable one within a limit is a linear programme.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linprog

from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.stats.criteria import CRITERION_RATES, level
from fairdesk.engine.study.schema import Criterion

NEGLIGIBLE_SHARE = 1e-11
Inequality = tuple[Floats, float]
"""(a, b) in a·shares ≤ b."""


class LinearProgramme:
    """The linear programme of a correction.

    Built once from the counts of each of an attribute's groups under each of its options. `others` are the applicants
    in none of those groups, whose decisions it leaves as they are.
    """

    def __init__(self, attribute: str, options: Mapping[str, Sequence[Counts]], others: Counts | None = None) -> None:
        self.attribute, self.options, self.others = attribute, options, others or Counts()
        earned = np.array([counts.earned for own in options.values() for counts in own])
        self._cost = -earned / (np.abs(earned).max() or 1.0)
        self._sizes = [len(own) for own in options.values()]
        self._sums = block_diag(*map(np.ones, self._sizes))
        self.rates = cache(self._rates)

    def lines(self, figure: Callable[[Counts], float]) -> Floats:
        """A matrix row for each group, whose product with the shares of all the options is the group's figure."""
        return block_diag(*(np.array(list(map(figure, own))) for own in self.options.values()))

    def _rates(self, criterion: Criterion) -> list[Floats]:
        """The matrix of each rate that the criterion compares."""
        return [self.lines(partial(level, weights)) for weights in CRITERION_RATES[criterion]]

    def solve(self, inequalities: Iterable[Inequality]) -> dict[str, Floats]:
        """Each group's share of each option. Raises ArithmeticError if the inequalities conflict."""
        rows, bounds = map(np.array, zip(*inequalities, strict=True))
        solution = linprog(
            self._cost,
            A_ub=rows,
            b_ub=bounds,
            A_eq=self._sums,
            b_eq=np.ones(len(self._sizes)),
            method="highs-ds",
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )
        if solution.x is None:
            raise ArithmeticError(solution.message)
        by_group = np.split(np.where(solution.x > NEGLIGIBLE_SHARE, solution.x, 0.0), np.cumsum(self._sizes)[:-1])
        return {group: each / each.sum() for group, each in zip(self.options, by_group, strict=True)}
