"""Warnings about new applicants' inputs. None stops a decision."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.groups import commonest
from fairdesk.engine.data.loan_fields import numbers_of
from fairdesk.engine.data.table import Table
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.policy.rule import Rule

OTHER_UNITS_RATIO = 20


@dataclass(frozen=True)
class InputChecks:
    """Row counts: unseen categories and non-numbers by column, and rows in no group."""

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
    return InputChecks(unseen, words, unknown, (*notes, *_empty_notes(rule, table), *_amount_notes(rule, table)))


def reading_notes(table: Table, rule: Rule, others: Iterable[str] = ()) -> Iterator[Message]:
    """The reader's notes on the file and the columns used, except those that `check_inputs` repeats."""
    read, also = ({found.name for name in names if (found := table.find(name))} for names in (rule.columns(), others))
    for note in table.notes:
        column = note.values.get("column")
        if column in (None, *read, *also) and not (note.key == "read.words_among_numbers" and column in read):
            yield note


def _amount_notes(rule: Rule, table: Table) -> Iterator[Message]:
    """Warn of a gain, loss or amount that is missing or in other units, since it moves decisions directly."""
    for amount in rule.amounts:
        if amount.column:
            sums = numbers_of(table, amount.column, None)
            if rows := int(np.isnan(sums).sum()):
                yield say("apply.typical_sum", column=amount.column, rows=rows, typical=amount.typical)
            median = float(np.nanmedian(sums)) if rows < len(sums) else amount.typical
            if max(median, amount.typical) > OTHER_UNITS_RATIO * min(median, amount.typical):
                yield say("apply.other_units", column=amount.column, median=median, typical=amount.typical)


def _empty_notes(rule: Rule, table: Table) -> Iterator[Message]:
    for name in rule.columns():
        empty = table.column(name).is_empty()
        if name == rule.decision_column and empty.any():
            yield say("apply.no_decision", column=name, rows=int(empty.sum()))
        elif rule.score and name == rule.score.column and empty.any():
            yield say("apply.no_score", column=name, rows=int(empty.sum()))
        elif len(empty) > 1 and empty.all():
            yield say("apply.all_empty", column=name)
