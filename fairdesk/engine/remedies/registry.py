"""The repair methods by name, in the order that they run: the quick ones first."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from fairdesk.engine.base import FairDeskError, Message, Progress, nearest, say
from fairdesk.engine.policies.models.trainer import MOST_ROWS_FOR_MANY_FOLDS
from fairdesk.engine.policies.rule import SCENARIO, Policy
from fairdesk.engine.remedies.blind_search import blind_search
from fairdesk.engine.remedies.blind_tilt import blind_tilt
from fairdesk.engine.remedies.corrections import flip, group_cutoffs
from fairdesk.engine.remedies.cutoff import cutoff
from fairdesk.engine.remedies.drop_input import drop_input
from fairdesk.engine.remedies.problem import LimitNote, Problem
from fairdesk.engine.remedies.scorecards.search import scorecard_search
from fairdesk.engine.remedies.scorecards.with_limit import scorecard
from fairdesk.engine.remedies.sweeps import cost_sweep, fairness_sweep

MOST_ROWS_IN_FOLDS = 200_000


class Method(NamedTuple):
    """A remedy.

    `find` gives policies as it finds them, and messages to say why there are none, or fewer than asked for.
    """

    find: Callable[[Problem], Iterator[Policy | Message | LimitNote]]
    complexity: int
    """Of remedies that earn alike, the lowest is recommended."""
    serial: bool = False
    """Its setting is only a serial number, and makes no curve."""
    on_roc_plane: bool = False
    """It moves each group to a point of the ROC plane, and is a benchmark."""
    searches: bool = False
    """It picks among many models by their gaps, and so needs a wider margin."""
    most_rows_in_folds: float = MOST_ROWS_IN_FOLDS
    """On more fit rows than this, it chooses on the tune rows alone, and fits each model once."""
    runs_ahead: bool = False
    """It mostly waits for fits, so it is started early, to use the cores that the methods before it leave idle."""

    def problem(self, problem: Problem) -> Problem:
        """The study's problem, as this method is to solve it."""
        problem = problem.on_tune_rows if len(problem.trainer.fit) > self.most_rows_in_folds else problem
        problem = problem.for_searches if self.searches else problem
        return problem.for_benchmarks if self.on_roc_plane else problem

    def solve(self, problem: Problem, progress: Progress | None = None) -> Iterator[Policy | Message | LimitNote]:
        """With a `progress` of its own, it may run beside another method."""
        if progress:
            problem = replace(problem, trainer=copy(problem.trainer))
            problem.trainer.progress = progress
        yield from self.find(self.problem(problem))


METHODS = {
    "drop_input": Method(drop_input, -1, serial=True),
    "cutoff": Method(cutoff, 0),
    "flip": Method(flip, 5, on_roc_plane=True),
    "group_cutoffs": Method(group_cutoffs, 5, on_roc_plane=True),
    "blind_tilt": Method(blind_tilt, 5, most_rows_in_folds=MOST_ROWS_FOR_MANY_FOLDS),
    "scorecard": Method(scorecard, 2),
    "scorecard_search": Method(scorecard_search, 1, serial=True, searches=True),
    "blind_search": Method(blind_search, 3, serial=True, searches=True, most_rows_in_folds=10_000, runs_ahead=True),
    "cost_sweep": Method(cost_sweep, 3, most_rows_in_folds=0),
    "fairness_sweep": Method(fairness_sweep, 4, most_rows_in_folds=0),
}
"""Each has the messages `method.NAME`, `method.NAME.about`, `method.NAME.setting` and `title.NAME`."""
UNORDERED = (*(name for name, method in METHODS.items() if method.serial), SCENARIO)
CORRECTIONS = tuple(name for name, method in METHODS.items() if method.on_roc_plane)


def chosen_methods(names: Iterable[str]) -> list[Method]:
    names = tuple(names)
    for name in names:
        if name not in METHODS:
            close, known = nearest(name, METHODS), tuple(METHODS)
            problem = say("study.unknown_choice", key="repair.methods", value=name, nearest=close, known=known)
            raise FairDeskError(problem, "repair.methods")
    return [method for name, method in METHODS.items() if name in names]


def problem_of(problem: Problem, policy: Policy) -> Problem:
    """The problem as that policy's method solved it."""
    return METHODS[policy.method].problem(problem) if policy.method in METHODS else problem


def complexity(policy: Policy) -> tuple[int, int]:
    """A policy's place in the order of simplicity. Today's score less an input is first, whichever method found it."""
    if dropped := policy.dropped_from_own:
        return METHODS["drop_input"].complexity, len(dropped)
    return METHODS[policy.method].complexity, 0
