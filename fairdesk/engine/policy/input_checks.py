"""What new applicants have that a policy never met. None of it stops a decision, and all of it is counted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.groups import commonest
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.table import Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.policy.rule import Rule

OTHER_UNITS = 20


@dataclass(frozen=True)
class InputChecks:
    """Rows with a category that the fit rows lacked, or a word in place of a number, by column; and with no group."""

    unseen_categories: dict[str, int]
    not_numbers: dict[str, int]
    unknown_groups: int
    notes: tuple[Message, ...]


def check_inputs(rule: Rule, table: Table) -> InputChecks:
    unseen, words, notes = {}, {}, []
    texts = {each.name: each for model in rule.models[::-1] for each in model.inputs if each.type == "text"}
    for name, kind in rule.columns().items():
        column = table.column(name)
        if name in texts and (odd := np.isnan(texts[name].codes(column)) & ~column.is_empty()).any():
            unseen[name] = int(odd.sum())
            notes.append(say("apply.unseen", column=name, rows=unseen[name], found=commonest(column, odd, 3)))
        elif kind == "number" and column.text is not None and (odd := column.text.codes >= 0).any():
            words[name] = int(odd.sum())
            notes.append(say("apply.not_numbers", column=name, rows=words[name], found=commonest(column, odd, 3)))
    attribute, unknown = rule.ungrouped(table) or ("", 0)
    if unknown:
        notes.append(say("apply.unknown_group", attribute=attribute, rows=unknown))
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
    for stake in rule.amounts:
        if stake.column:
            sums = numbers_of(table, stake.column, None)
            if rows := int(np.isnan(sums).sum()):
                yield say("apply.typical_sum", column=stake.column, rows=rows, typical=stake.typical)
            median = float(np.nanmedian(sums)) if rows < len(sums) else stake.typical
            if max(median, stake.typical) > OTHER_UNITS * min(median, stake.typical):
                yield say("apply.other_units", column=stake.column, median=median, typical=stake.typical)


def _blanks(rule: Rule, table: Table) -> Iterator[Message]:
    for name in rule.columns():
        empty = table.column(name).is_empty()
        if name == rule.decision_column and empty.any():
            yield say("apply.no_decision", column=name, rows=int(empty.sum()))
        elif rule.score and name == rule.score.column and empty.any():
            yield say("apply.no_score", column=name, rows=int(empty.sum()))
        elif len(empty) > 1 and empty.all():
            yield say("apply.all_empty", column=name)
