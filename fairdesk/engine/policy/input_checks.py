"""What new applicants have that a policy never met. None of it stops a decision, and all of it is counted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.groups import commonest
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.table import Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.models.model import Model
from fairdesk.engine.policy.policy import Rule
from fairdesk.engine.policy.rules import BreakEven, Flip, GroupCutoffs, Recorded
from fairdesk.engine.policy.scores import ModelScore
from fairdesk.engine.policy.tilt import Tilt

OTHER_UNITS = 20


@dataclass(frozen=True)
class InputChecks:
    """Rows with a category that the fit rows lacked, or a word in place of a number, by column; and with no group."""

    unseen_categories: dict[str, int]
    not_numbers: dict[str, int]
    unknown_groups: int
    notes: tuple[Message, ...]


def models_of(rule: Rule) -> tuple[Model, ...]:
    if isinstance(rule, Tilt):
        return rule.models
    return (rule.score.model,) if isinstance(rule.score, ModelScore) else ()


def check_inputs(rule: Rule, table: Table) -> InputChecks:
    unseen, words, notes = {}, {}, []
    texts = {each.name: each for model in models_of(rule)[::-1] for each in model.inputs if each.type == "text"}
    for name, kind in rule.columns().items():
        column = table.column(name)
        if name in texts and (odd := np.isnan(texts[name].codes(column)) & ~column.is_empty()).any():
            unseen[name] = int(odd.sum())
            notes.append(say("apply.unseen", column=name, rows=unseen[name], found=commonest(column, odd, 3)))
        elif kind == "number" and column.text is not None and (odd := column.text.codes >= 0).any():
            words[name] = int(odd.sum())
            notes.append(say("apply.not_numbers", column=name, rows=words[name], found=commonest(column, odd, 3)))
    unknown = 0
    if isinstance(rule, Flip | GroupCutoffs) and (unknown := int((rule.attribute.assign(table) < 0).sum())):
        notes.append(say("apply.unknown_group", attribute=rule.attribute.name, rows=unknown))
    return InputChecks(unseen, words, unknown, (*notes, *_blanks(rule, table), *_sums(rule, table)))


def reading_notes(table: Table, rule: Rule, others: Iterable[str] = ()) -> Iterator[Message]:
    """What the reader says of the file, and of the columns that count, without what `check_inputs` says better."""
    read, also = ({found.name for name in names if (found := table.find(name))} for names in (rule.columns(), others))
    for note in table.notes:
        column = note.values.get("column")
        if column in (None, *read, *also) and not (note.key == "read.words_among_numbers" and column in read):
            yield note


def _sums(rule: Rule, table: Table) -> Iterator[Message]:
    """A gain, loss or amount moves a decision directly, so one that is absent or in other units must be seen."""
    base = rule.base if isinstance(rule, Flip | GroupCutoffs) else rule
    payoffs = (base.gain, base.loss) if isinstance(base, BreakEven) else ()
    for stake in (base.payoffs.gain, base.payoffs.loss, base.payoffs.amount) if isinstance(base, Tilt) else payoffs:
        if stake.column:
            sums = numbers_of(table, stake.column, None)
            if rows := int(np.isnan(sums).sum()):
                yield say("apply.typical_sum", column=stake.column, rows=rows, typical=stake.typical)
            median = float(np.nanmedian(sums)) if rows < len(sums) else stake.typical
            if max(median, stake.typical) > OTHER_UNITS * min(median, stake.typical):
                yield say("apply.other_units", column=stake.column, median=median, typical=stake.typical)


def _blanks(rule: Rule, table: Table) -> Iterator[Message]:
    base = rule.base if isinstance(rule, Flip | GroupCutoffs) else rule
    for name in rule.columns():
        empty = table.column(name).is_empty()
        if isinstance(base, Recorded) and name == base.column and empty.any():
            yield say("apply.no_decision", column=name, rows=int(empty.sum()))
        elif rule.score and not isinstance(rule.score, ModelScore) and name == rule.score.column and empty.any():
            yield say("apply.no_score", column=name, rows=int(empty.sum()))
        elif len(empty) > 1 and empty.all():
            yield say("apply.all_empty", column=name)
