"""`cost_sweep` and `fairness_sweep`: Hureaux's two sweeps of a model's costs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.store import TrainingJob
from fairdesk.engine.policies.models.training import ModelSpec
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.policies.rules import POSITIVE_MARGIN, Cutoff
from fairdesk.engine.policies.scores import ModelScore
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.remedies.problem import Problem
from fairdesk.engine.stats.criteria import extremes

# Short and fixed: stopping early on plain log-loss takes anything from 2 to 8,000 trees, and the curves jump about.
SCHEDULE = ModelSpec("article", rounds=80)


def cost_sweep(problem: Problem) -> Iterator[Policy | Message]:
    if not problem.trainer.can_learn_from(problem.inputs):
        yield say("method.needs_inputs", method=say("method.cost_sweep"))
        return
    for cost, rule in cost_rules(problem):
        yield problem.policy("cost_sweep", cost, "selection", rule)


def cost_rules(problem: Problem, only: float | None = None) -> Iterator[tuple[float, Cutoff]]:
    """Each of the study's costs, or the `only` one, with its rule."""
    costs = [only] if only else sorted(set(problem.repair.cost_sweep.costs))
    job = problem.trainer.job(problem.inputs, spec=SCHEDULE)
    jobs = [replace(job, spec=replace(job.spec, cost=cost)) for cost in costs]
    return zip(costs, sweep(problem, jobs, say("method.cost_sweep")), strict=True)


def sweep(problem: Problem, jobs: list[TrainingJob], task: Message) -> Iterator[Cutoff]:
    """Each model, approving where its margin is above 0."""
    problem.trainer.progress.begin(task, len(jobs))
    return (Cutoff(ModelScore(model), POSITIVE_MARGIN) for model in problem.trainer.train(jobs))


FACTORS = tuple(tenths / 10 for tenths in range(11, 60))
FURTHER_FACTORS = (8.0, 12.0, 20.0, 30.0, 50.0, 100.0)


def fairness_sweep(problem: Problem) -> Iterator[Policy | Message]:
    name = say("method.fairness_sweep")
    if not problem.trainer.can_learn_from(problem.inputs):
        yield say("method.needs_inputs", method=name)
        return
    # It starts from the cost that is given, or else from the most profitable of the cost sweep.
    starts = ((cost, problem.assess(rule)) for cost, rule in cost_rules(problem, problem.repair.fairness_sweep.cost))
    cost, start = max(starts, key=lambda pair: pair[1].revenue)
    if start.gap is None:
        yield say("method.nothing_to_weigh", cost=cost)
        return
    worse, better, _ = extremes(problem.gap.criterion, start.groups)
    fit = problem.trainer.fit
    grouping = fit.attributes[problem.gap.attribute]
    side = grouping.relabelled({worse: 1, better: -1}, 0).astype(np.int8)[fit.outcome != NO_OUTCOME]
    job = problem.trainer.job(problem.inputs, spec=replace(SCHEDULE, cost=cost))
    job = replace(job, rows=replace(job.rows, side=side))
    change = say("change.weighted", cost=cost, worse=worse, better=better)

    given = problem.repair.fairness_sweep.factors
    batches = [sorted(set(given))] if given else [list(FACTORS), *([factor] for factor in FURTHER_FACTORS)]
    met = False
    for factors in batches:
        jobs = [replace(job, spec=replace(job.spec, factor=factor)) for factor in factors]
        for factor, rule in zip(factors, sweep(problem, jobs, name), strict=True):
            met = met or problem.assess(rule).meets(problem.limits[-1])
            yield problem.policy("fairness_sweep", factor, "training", rule, change)
        if met:
            return
