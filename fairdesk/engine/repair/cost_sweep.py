"""`cost_sweep`: Hureaux's first sweep, a model for each cost of approving a bad loan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.store import TrainingJob
from fairdesk.engine.models.training import ModelSpec
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import POSITIVE_MARGIN, Cutoff
from fairdesk.engine.policy.scores import ModelScore
from fairdesk.engine.repair.problem import Problem

# Short and fixed: stopping early on plain log-loss takes anything from 2 to 8,000 trees, and the curves jump about.
SCHEDULE = ModelSpec("article", rounds=80)


def cost_sweep(problem: Problem) -> Iterator[Policy | Message]:
    if not problem.trainer.can_learn_from(problem.inputs):
        yield say("method.needs_inputs", method=say("method.cost_sweep"))
        return
    costs = sorted(set(problem.repair.cost_sweep.costs))
    for cost, rule in zip(costs, cost_rules(problem, costs), strict=True):
        yield problem.policy("cost_sweep", cost, "selection", rule)


def cost_rules(problem: Problem, costs: Sequence[float]) -> Iterator[Cutoff]:
    job = problem.trainer.job(problem.inputs, spec=SCHEDULE)
    jobs = [replace(job, spec=replace(job.spec, cost=cost)) for cost in costs]
    return sweep(problem, jobs, say("method.cost_sweep"))


def sweep(problem: Problem, jobs: list[TrainingJob], task: Message) -> Iterator[Cutoff]:
    """Each model, approving where its margin is above 0."""
    problem.trainer.progress.begin(task, len(jobs))
    return (Cutoff(ModelScore(model), POSITIVE_MARGIN) for model in problem.trainer.train(jobs))
