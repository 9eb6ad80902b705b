"""Warnings about new applicants' inputs, and the rows in which a policy has to guess. None stops a decision."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.policies.models.applicants import Applicants, unlearnt_blanks
from fairdesk.engine.policies.models.usual_values import InputBaseline, UsualValues, without_data
from fairdesk.engine.policies.rule import Rule
from fairdesk.engine.portfolio.banding import weighted_median
from fairdesk.engine.portfolio.groups import commonest
from fairdesk.engine.portfolio.loan_fields import numbers_of
from fairdesk.engine.portfolio.privacy import storable_notes
from fairdesk.engine.reading.table import Columns, Flags, Floats, Table

OTHER_UNITS_RATIO = 20
FEWEST_TO_DOUBT_A_SCORE = 20


@dataclass(frozen=True, eq=False)
class InputChecks:
    """Row counts: unseen categories and non-numbers by column, and rows in no group. `review` marks each guess."""

    unseen_categories: dict[str, int]
    not_numbers: dict[str, int]
    unknown_groups: int
    review: Flags
    notes: tuple[Message, ...]


def check_inputs(rule: Rule, applicants: Applicants, weight: Floats | None = None) -> InputChecks:
    table, baseline = applicants.table, applicants.baseline
    usual = usual_values(rule, baseline)
    unseen, words, notes, review = {}, {}, [], np.zeros(table.rows, bool)
    # A bound guesses at no category: it refuses or passes each.
    texts = {x.name: (x, own) for own in _scoring(rule) for x in own.inputs if x.type == "text"}
    for name, kind in rule.columns().items():
        column = table.column(name)
        if name in texts and (odd := np.isnan(texts[name][0].codes(column)) & ~column.is_empty()).any():
            unseen[name] = int(odd.sum())
            key = "apply.unseen_in_card" if (score := texts[name][1].score) and score.card else "apply.unseen"
            notes.append(say(key, column=name, rows=unseen[name], found=commonest(column, odd, 3)))
            review |= odd
        elif name == rule.decision_column and name in usual:
            if (odd := ~column.is_among(usual[name].words) & ~column.is_empty()).any():
                notes.append(say("apply.other_decisions", column=name, found=commonest(column, odd, 3)))
                review |= odd
        elif kind == "number" and column.text is not None and (odd := column.text.codes >= 0).any():
            words[name] = int(odd.sum())
            notes.append(say("apply.not_numbers", column=name, rows=words[name], found=commonest(column, odd, 3)))
            review |= odd & ~column.is_among(usual.get(name, UsualValues()).words)
    attribute, ungrouped = rule.ungrouped(table) or ("", np.zeros(table.rows, bool))
    if unknown := int(ungrouped.sum()):
        notes.append(say("apply.unknown_group", attribute=attribute, rows=unknown))
    notes += [*_empty_notes(rule, table), *_amount_notes(rule, table)]
    read_directly = [rule.decision_column, *_own_scores(rule), *(each.column for each in rule.amounts)]
    for name, kind in _read(rule, read_directly).items():
        review |= without_data(table, {name: kind})
    guarded = []
    for rows, note in _blanks(rule, applicants, usual):
        review |= rows
        guarded.append(note)
    warned = {each.values["column"] for each in notes if each.kind == "other_units"}
    ranges = {name: usual[name] for name in rule.columns() if name in usual and name not in warned}
    guarded += _unusual_medians(applicants, ranges, np.ones(table.rows) if weight is None else weight)
    if not baseline:
        guarded += _doubtful_score(rule, applicants)
        guarded += [say("apply.save_again")] if guarded else []
    review |= ungrouped
    counted = [say("apply.review", rows=int(review.sum()))] if review.any() else []
    return InputChecks(unseen, words, unknown, review, (*notes, *guarded, *counted))


def usual_values(rule: Rule, baseline: InputBaseline | None) -> dict[str, UsualValues]:
    return baseline.columns if baseline else {k: v for x in rule.models[::-1] for k, v in x.training_ranges().items()}


def reading_notes(table: Table, rule: Rule, others: Iterable[str] = ()) -> Iterator[Message]:
    """The reader's notes on the file and the columns used, except those that `check_inputs` repeats."""
    read, also = ({found.name for name in names if (found := table.find(name))} for names in (rule.columns(), others))
    for note in storable_notes(table.notes, table.find):
        # A note on the second file is wrapped in one that names that file.
        inner = note.values.get("problem")
        column = (inner if isinstance(inner, Message) else note).values.get("column")
        if column in (None, *read, *also) and not (note.kind == "words" and column in read):
            yield note


def _scoring(rule: Rule) -> tuple[Rule, ...]:
    return (rule.reach.floor, rule) if rule.reach.floor else (rule,)


def _own_scores(rule: Rule) -> set[str | None]:
    """The lender's columns of scores that the rule or its floor reads, corrected or not."""
    scores = filter(None, (each.score for each in _scoring(rule)))
    return {each.card.names[0] if each.card and each.card.corrects else each.column for each in scores}


def _read(rule: Rule, names: Collection[str | None]) -> Columns:
    return {name: kind for name, kind in rule.columns().items() if name in names}


def _blanks(rule: Rule, applicants: Applicants, usual: dict[str, UsualValues]) -> Iterator[tuple[Flags, Message]]:
    """The incomplete applications, and then each input's blanks that the models never learnt."""
    table, guarded = applicants.table, applicants.baseline is not None
    scored = rule.score.columns() if rule.score else {}
    empty = applicants.incomplete(rule.columns()) if guarded else without_data(table, _read(rule, scored))
    if empty.any():
        yield empty, say("apply.incomplete" if guarded else "apply.unguarded_empty", rows=int(empty.sum()))
    card = rule.score.card if rule.score else None
    inputs = {each.name: each for own in (*rule.reach.conditions, rule) for each in own.inputs}
    for each in inputs.values():
        if each.name not in usual or each.name in _own_scores(rule) or rule.has_bin_for_blank(each.name):
            continue
        if (rows := unlearnt_blanks(each, usual[each.name], table) & ~empty).any():
            filled = guarded and each in rule.inputs_to_fill
            key = "imputed" if each.fill is not None else "least_favourable" if filled else "unguarded_blanks"
            if (card and not filled) or each not in rule.inputs:
                key = "blank_in_reach" if each not in rule.inputs else "fewest_points"
                key = "unguarded_blanks" if card and card.corrects and each in card.inputs else key
                rows = rows & (each.type == "number" or table.column(each.name).is_empty())
            if rows.any():
                yield rows, say(f"apply.{key}", column=each.name, rows=int(rows.sum()))


def _unusual_medians(applicants: Applicants, usual: dict[str, UsualValues], weight: Floats) -> Iterator[Message]:
    for name, own in usual.items():
        median = weighted_median(applicants.table.column(name).floats, weight)
        if median is not None and own.excludes(median):
            key = "apply.unusual_median" if applicants.baseline else "apply.unguarded_median"
            yield say(key, column=name, median=median, low=own.low, high=own.high)


def _doubtful_score(rule: Rule, applicants: Applicants) -> Iterator[Message]:
    """With no baseline, the only sign of other units in the lender's own score is a batch that is decided alike."""
    if rule.score and (name := rule.score.column) in rule.columns() and len(applicants) >= FEWEST_TO_DOUBT_A_SCORE:
        approval = rule.approval(applicants)
        if (approval < 1).all() or (approval > 0).all():
            yield say("apply.unguarded_score", column=name)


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
        elif name in _own_scores(rule) and empty.any():
            yield say("apply.no_score", column=name, rows=int(empty.sum()))
        elif len(empty) > 1 and empty.all():
            yield say("apply.all_empty", column=name)
