"""`blind_search`: the search for a less discriminatory model, in which no model learns from the attribute.

Every model that is tried is returned, with what was changed, as the record of the search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.baselines import model_rule
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.policies.rule import Policy, Rule
from fairdesk.engine.policies.rules import Cutoff
from fairdesk.engine.policies.scores import ModelScore
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD
from fairdesk.engine.reading.table import Flags, Floats
from fairdesk.engine.remedies.constraints import POPULATIONS, members
from fairdesk.engine.remedies.cutoff import CUTOFFS, best_cutoffs, harmless_cutoffs, try_cutoffs
from fairdesk.engine.remedies.problem import LimitNote, Problem, TuneMetrics, search_note
from fairdesk.engine.stats.criteria import extremes

MOST_DROPPED = 6
DROPS_TRIED = 2
ROWS_PER_GROUP = 400
SETTINGS = {
    "stumps": ModelSpec(rounds=300, settings={"num_leaves": 2, "learning_rate": 0.3}),
    "small": ModelSpec(rounds=300, settings={"num_leaves": 6, "learning_rate": 0.12}),
    "sampled": ModelSpec(rounds=300, settings={"feature_fraction": 0.5, "lambda_l2": 30}),
    "random": ModelSpec(rounds=300, settings={"extra_trees": True, "learning_rate": 0.12}),
}
"""Each has the message `change.settings.NAME`."""


@dataclass(frozen=True)
class Plan:
    dropped: tuple[str, ...] = ()
    settings: str | None = None

    @property
    def change(self) -> Message:
        settings = say(f"change.settings.{self.settings}") if self.settings else None
        if self.dropped:
            key = "change.dropped_resettled" if settings else "change.dropped"
            return say(key, inputs=self.dropped, settings=settings)
        return say("change.resettled", settings=settings) if settings else say("change.same_inputs")


@dataclass(frozen=True)
class Alternative:
    plan: Plan
    score: ModelScore
    cutoffs: dict[float, TuneMetrics]

    def total_revenue(self, limits: Sequence[float]) -> float:
        """The sum, over the limits, of its best cut-off's revenue within each."""
        return sum(max([0.0, *(x.revenue for x in self.cutoffs.values() if x.meets(limit))]) for limit in limits)


def blind_search(problem: Problem) -> Iterator[Policy | Message | LimitNote]:
    """Each model at the study's own cut-off, and at the best common cut-off for each limit."""
    inputs = tuple(name for name in problem.inputs if name not in problem.roles.protected)
    if not problem.trainer.can_learn_from(inputs):
        yield say("method.needs_inputs", method=say("method.blind_search"))
        return
    if not {GOOD, BAD} <= set(np.unique(problem.trainer.fit.outcome).tolist()):
        yield say("blind.one_outcome", method=say("method.blind_search"))
        return
    serial, earned = count(1), []
    for each in _search(problem, inputs):
        earned.append([each.total_revenue([limit]) for limit in problem.limits])
        rules: list[tuple[Rule, Message]] = [(model_rule(each.score, problem.trainer), say("change.cutoff_kept"))]
        rules += [
            (Cutoff(each.score, cutoff), say("change.cutoff_moved", cutoff=cutoff))
            for cutoff in sorted(best_cutoffs(problem, each.cutoffs) | harmless_cutoffs(problem, each.cutoffs))
        ]
        for rule, moved in rules:
            change = say("change.trial", model=each.plan.change, cutoff=moved)
            yield problem.policy("blind_search", float(next(serial)), "selection", rule, change)
    for limit, own in zip(problem.limits, zip(*earned, strict=True), strict=True):
        yield search_note(problem, "blind_search", limit, len(own), own)


def _search(problem: Problem, inputs: tuple[str, ...]) -> Iterator[Alternative]:
    """Drop one input at a time, the better of the two that most drive the gap. Then vary the settings."""
    trainer = problem.trainer

    def kept(plan: Plan) -> list[str]:
        return [name for name in inputs if name not in plan.dropped]

    def attempt(plans: list[Plan]) -> list[Alternative]:
        jobs = (trainer.job(kept(plan), spec=SETTINGS.get(plan.settings or "")) for plan in plans)
        scores = zip(plans, map(ModelScore, trainer.train(jobs)), strict=True)
        return [Alternative(plan, score, try_cutoffs(problem, score, CUTOFFS)) for plan, score in scores]

    drops = DROPS_TRIED * min(MOST_DROPPED, len(inputs) - 1)
    trainer.progress.begin(say("task.searching"), 1 + drops + 2 * len(SETTINGS))
    path = attempt([Plan()])
    yield path[0]
    # Limits that no model meets, or that all do, would not tell two models apart.
    start = problem.assess(model_rule(path[0].score, trainer)).bound or 0.0
    limits = [*problem.limits, 0.75 * start, 0.5 * start, 0.25 * start]
    for _ in range(MOST_DROPPED):
        drivers = [name for name in _drivers(problem, path[-1].score) if name not in problem.kept]
        plans = (Plan((*path[-1].plan.dropped, name)) for name in drivers[:DROPS_TRIED])
        if not (tried := attempt([plan for plan in plans if trainer.can_learn_from(kept(plan))])):
            break
        yield from tried
        path.append(max(tried, key=lambda each: each.total_revenue(limits)))
    best = max(path[1:] or path, key=lambda each: each.total_revenue(limits))
    yield from attempt([Plan(dropped, name) for dropped in dict.fromkeys([(), best.plan.dropped]) for name in SETTINGS])


def _drivers(problem: Problem, score: ModelScore) -> list[str]:
    """The inputs that most lift the better-off group's scores above the worse-off's (TreeSHAP)."""
    tune, criterion = problem.tune, problem.gap.criterion
    metrics = problem.assess(model_rule(score, problem.trainer))
    if metrics.gap is None:
        middle = float(np.median(score.values(problem.applicants)))
        metrics = problem.assess(Cutoff(score, middle))
    if metrics.gap is None:
        return []
    worse, better, weights = extremes(criterion, metrics.groups)

    def mean_contributions(group: str, among: Flags) -> Floats:
        rows, weight = problem.grouping.sample(group, tune.weight, ROWS_PER_GROUP, among)
        parts = problem.trainer.applicants(tune.table.take(rows)).contributions(score.model)[:, :-1]
        return np.asarray(np.average(parts, axis=0, weights=weight))

    lifts = np.zeros(len(score.model.names))
    for rate in weights:
        lifts += mean_contributions(better, members(tune, POPULATIONS[rate]))
        lifts -= mean_contributions(worse, members(tune, POPULATIONS[rate]))
    return [score.model.names[place] for place in np.argsort(-lifts, kind="stable") if lifts[place] > 0]
