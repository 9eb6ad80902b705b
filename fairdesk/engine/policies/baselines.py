"""The baseline policies: the lender's own, and the full and blind models."""

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.policies.models.model import Model
from fairdesk.engine.policies.models.trainer import TRIALS, Trainer, tune_model
from fairdesk.engine.policies.rule import AttributeUse, Policy, Rule
from fairdesk.engine.policies.rules import BreakEven, Cutoff, Recorded
from fairdesk.engine.policies.scores import ColumnScore, ModelScore, Score, learn_payoffs
from fairdesk.engine.portfolio.roles import Roles
from fairdesk.engine.reading.table import Table
from fairdesk.engine.study.schema import Existing


def existing_policy(existing: Existing, table: Table, model: Score | None = None) -> Policy:
    """`model` is the score of the lender's own model, if the study names one."""
    score = model or (ColumnScore(table.column(existing.score).name, existing.favours_high) if existing.score else None)
    if score and existing.cutoff is not None and not existing.decision:
        return Policy("existing", None, "none", Cutoff(score, existing.cutoff, is_actual=True))
    column = table.column(existing.decision).name if existing.decision else None
    return Policy("existing", None, "none", Recorded(column, existing.approved, score))


def trained_policies(trainer: Trainer, roles: Roles) -> list[Policy]:
    inputs = {"full": roles.full, "blind": roles.blind}
    if not all(map(trainer.can_learn_from, inputs.values())):
        raise FairDeskError(say("inputs.none"), "model.train")
    policies = []
    for name, (model, change) in zip(inputs, _models(trainer, list(inputs.values())), strict=True):
        use: AttributeUse = "decision" if set(model.names) & set(roles.protected) else "none"
        policies.append(Policy(name, None, use, model_rule(ModelScore(model), trainer), change))
    return policies


def _models(trainer: Trainer, inputs: list[tuple[str, ...]]) -> list[tuple[Model, Message | None]]:
    """A model for each set of inputs, with a note on its tuning."""
    study = trainer.study
    if not study.model.tune or study.split.in_sample:
        trainer.progress.begin(say("task.baselines"), len(inputs))
        change = say("change.not_tuned") if study.model.tune else None
        return [(model, change) for model in trainer.train(trainer.job(names) for names in inputs)]
    trainer.progress.begin(say("task.tuning"), TRIALS * len(inputs))
    found: list[tuple[Model, Message | None]] = []
    for tuned in (tune_model(trainer, names) for names in inputs):
        settings = tuple(f"{name} = {value}" for name, value in tuned.settings.items())
        key = "change.tuned" if settings else "change.tuned_usual"
        found.append((tuned.model, say(key, trials=TRIALS, settings=settings)))
    return found


def model_rule(score: ModelScore, trainer: Trainer) -> Rule:
    """The study's cut-off, or else break-even."""
    if trainer.study.model.cutoff is not None:
        return Cutoff(score, trainer.study.model.cutoff)
    payoffs = learn_payoffs(trainer.study.money, trainer.fit)
    return BreakEven(score, payoffs.gain, payoffs.loss)
