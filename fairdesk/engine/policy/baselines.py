"""The policies that a study starts from: the lender's own, and the models with and without the protected inputs."""

from fairdesk.engine.data.roles import Roles
from fairdesk.engine.data.table import Table
from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.models.trainer import Trainer
from fairdesk.engine.policy.policy import Policy
from fairdesk.engine.policy.rules import BaseRule, BreakEven, Cutoff, Recorded
from fairdesk.engine.policy.scores import ColumnScore, ModelScore, learn_stakes
from fairdesk.engine.study.schema import Existing, Money
from fairdesk.engine.text import say


def existing_policy(existing: Existing, table: Table) -> Policy:
    score = ColumnScore(table.column(existing.score).name, existing.higher_is_better) if existing.score else None
    if score and existing.cutoff is not None and not existing.decision:
        return Policy("existing", None, "none", Cutoff(score, existing.cutoff, recorded=True))
    column = table.column(existing.decision).name if existing.decision else None
    return Policy("existing", None, "none", Recorded(column, existing.approved, score))


def trained_policies(trainer: Trainer, roles: Roles) -> list[Policy]:
    inputs = {"full": roles.full, "blind": roles.blind}
    for names in inputs.values():
        if not trainer.can_learn_from(names):
            raise FairDeskError(say("inputs.none"), "model.train")
    trainer.progress.begin(say("task.baselines"), len(inputs))
    models = trainer.train(trainer.order(names) for names in inputs.values())
    return [
        Policy(
            name,
            None,
            "decision" if set(model.names) & set(roles.protected) else "none",
            model_rule(ModelScore(model), trainer),
        )
        for name, model in zip(inputs, models, strict=True)
    ]


def model_rule(score: ModelScore, trainer: Trainer) -> BaseRule:
    """The study's cut-off on a model's score: the one that it gives, or else break-even."""
    if trainer.study.model.cutoff is not None:
        return Cutoff(score, trainer.study.model.cutoff)
    stakes = learn_stakes(trainer.study.money or Money(), trainer.fit)
    return BreakEven(score, stakes.gain, stakes.loss)
