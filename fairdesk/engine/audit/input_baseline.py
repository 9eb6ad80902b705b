"""The usual values of a run's inputs, and how many rows the guards against unusual ones affect."""

import numpy as np

from fairdesk.engine.audit.auditor import Auditor
from fairdesk.engine.audit.context import RunContext
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues, learn_usual_values
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.groups import value_counts
from fairdesk.engine.portfolio.loan_fields import NO_OUTCOME
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.study.cells import cell_key

NOTABLE_SHARE, MUCH_POOLED = 0.01, 0.1


def input_baseline(context: RunContext) -> InputBaseline:
    """From the fit rows, where anything is fitted. A column of pooled means has no percentiles."""
    study, roles = context.study, context.roles
    fitted = study.trains or study.repair
    rows = context.trainer.fit if fitted else context.everyone
    trained_on, columns = rows.outcome != NO_OUTCOME, {}
    own = context.own.score.model.names if context.own else ()
    for name in dict.fromkeys((*(roles.full if fitted else ()), *roles.having("score", "money"), *own)):
        context.progress.check()
        if (column := rows.table.columns[name]).spread is None:
            common = context.trainer.common(name) if fitted and name in roles.full else nameable_keys(column)
            columns[name] = learn_usual_values(column, rows.weight, trained_on, common)
    for name in roles.having("decision"):
        found = value_counts(context.everyone.table.columns[name])
        columns[name] = UsualValues(words=tuple(cell_key(value) for value, _ in found))
    return InputBaseline(columns, roles.having("input", "score", "decision"))


def pooled_inputs(context: RunContext) -> tuple[str, ...]:
    """The models' inputs that lose much of their detail, since many of their rows hold a rare value."""
    if not (context.study.trains or context.study.repair):
        return ()
    trainer = context.trainer
    texts = (column for name in context.roles.full if (column := trainer.fit.table.columns[name]).numbers is None)
    rare = {each.name: ~each.is_empty() & ~each.is_among(trainer.common(each.name)) for each in texts}
    return tuple(name for name, rows in rare.items() if rows.mean() >= MUCH_POOLED)


def guarded_share(rule: Rule, auditor: Auditor) -> float:
    """The share of the audited applicants whom the guards against blanks decide."""
    applicants, weight = auditor.applicants, auditor.portfolio.weight
    rows = np.any(
        [applicants.incomplete(rule.columns()), *applicants.blanks_to_fill(rule.inputs_to_fill).values()], axis=0
    )
    return float(weight @ rows / weight.sum())
