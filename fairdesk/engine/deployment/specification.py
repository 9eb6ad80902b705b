"""A policy in a page or two, from which it can be built by hand: its inputs, points, decision and checks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fairdesk.engine.base import Message, Translator, say
from fairdesk.engine.deployment.plan import Field, Plan, Sum, guesses, reasons_of
from fairdesk.engine.exhibits.document import Block, Document, ReportTable
from fairdesk.engine.exhibits.writer import Writer
from fairdesk.engine.policies.models.own_model.doubts import codes_in
from fairdesk.engine.policies.models.scorecard import DECIMALS, Bin
from fairdesk.engine.policies.models.usual_values import UsualValues
from fairdesk.engine.policies.private_values import columns_held
from fairdesk.engine.reading.table import Column
from fairdesk.engine.study.cells import cell_text
from fairdesk.engine.study.reading import ColumnSettings

Words = Message | str
MOST_CATEGORIES = 12


def specification(plan: Plan, head: Message, notes: Sequence[Message], cases: int, translator: Translator) -> Document:
    """`head` says which policy it is, and `cases` is the number of test cases."""
    text = Writer(translator).text

    def table(headings: str, lines: Iterable[Sequence[Words]]) -> ReportTable:
        titles = tuple(text(say(f"spec.heading.{each}"), "column") for each in headings.split())
        cells = tuple(tuple(text(each, "cell") for each in line) for line in lines)
        return ReportTable(titles, cells, tuple(each == "points" for each in headings.split()))

    blocks: list[Block] = [text(say("spec.title"), "title"), text(head, "small"), text(say("spec.inputs"), "topic")]
    fields = {each.name: each for each in plan.fields[::-1]}
    blocks.append(table("input type values blank", (_input(plan, fields[name]) for name in plan.saved.columns)))
    blocks.append(text(say("spec.reading"), "small"))
    for place, own in enumerate(plan.sums):
        blocks.append(text(say("spec.condition", number=place) if place else say("spec.score"), "topic"))
        blocks.append(text(say("spec.passes", how=_how(own), rule=own.in_words)))
        if own.card and own.is_rounded:
            blocks.append(table("input takes points reason", _points(plan, own, translator)))
    blocks.append(text(say("spec.decision"), "topic"))
    blocks += [text(each, "bullet") for each in _decision(plan, translator)]
    blocks.append(text(say("spec.checks"), "topic"))
    checks = (say("spec.check_cases", cases=cases), say("spec.check_types"), say("spec.check_book"), *notes)
    blocks += [text(each, "bullet") for each in checks]
    title, label = text(say("spec.title")).text, translator.render(say("report.page", page="{page}", pages="{pages}"))
    return Document(title, translator.language, plan.saved.name, label, tuple(blocks))


def _input(plan: Plan, field: Field) -> tuple[Words, ...]:
    saved, name = plan.saved, field.name
    usual = (saved.baseline.columns if saved.baseline else {}).get(name, UsualValues())
    settings = saved.schema.columns.get(name, ColumnSettings())
    values: list[Words] = []
    if usual.numbers and settings.type == "number":
        codes = codes_in(Column(name, "number", np.array(usual.numbers)))
        ordinary = [each for each in usual.numbers if each not in codes] or list(usual.numbers)
        values.append(say("spec.usual", low=ordinary[0], high=ordinary[-1]))
        values += [say("spec.codes", values=tuple(map(cell_text, codes)))] if codes else []
    elif usual.words and name not in columns_held(saved.notes):
        values.append(say("spec.such_as", values=usual.words[:MOST_CATEGORIES]))
    values += [say("spec.recoded", old=old, new=cell_text(new)) for old, new in settings.recode.items()]
    markers = (*saved.schema.missing, *settings.missing, *([] if field.missing is None else [field.missing]))
    values += [say("spec.markers", values=tuple(map(cell_text, markers)))] if markers else []
    own = next(each for each in plan.sums if any(x is field for x in each.fields))
    blank = say("spec.blank_fails" if field is own.corrected else "spec.blank_bin" if own.card else "spec.blank_trees")
    if field.blank is not None:
        blank = say("spec.blank_filled", value=cell_text(field.blank))
    is_reviewed = any(each.name == name and guess == "blank" for each, guess in guesses(plan))
    is_flag = {"true", "1"} & set(settings.recode) and set(settings.recode) & {"false", "0"}
    kind = "flag" if is_flag else field.input.type
    listed = say("spec.listed", parts=tuple(values)) if values else ""
    return plan.heading(name), say(f"spec.{kind}"), listed, say("spec.reviewed", blank=blank) if is_reviewed else blank


def _how(own: Sum) -> Message:
    if not own.card:
        return say("spec.by_trees", trees=len(own.trees))
    if own.corrected:
        return say("spec.by_correction" if own.is_rounded else "spec.by_column", column=own.corrected.name)
    return say("spec.by_points", base=own.card.base, decimals=DECIMALS)


def _points(plan: Plan, own: Sum, translator: Translator) -> Iterator[tuple[Words, ...]]:
    def takes(line: Bin) -> Words:
        if line.kind == "range":
            return line.edges
        return say("spec.one_of", values=line.values) if line.values else say(f"spec.{line.kind}")

    assert own.card
    reasons = {each.field.name: each for each in reasons_of(plan, own, translator)}
    for field, bins in list(zip(own.fields, own.card.bins, strict=True))[bool(own.corrected) :]:
        reason = reasons.get(field.name)
        for place, each in enumerate(bins):
            said = "" if not reason else reason.if_blank if each.kind == "missing" else reason.text
            said = "" if reason and each.points == reason.best else said
            yield "" if place else field.name, takes(each), say("as.exact", value=each.points), said


def _decision(plan: Plan, translator: Translator) -> Iterator[Message]:
    yield say("spec.approve_all" if plan.sums[1:] else "spec.approve")
    if plan.application and plan.names_incomplete:
        reason = translator.render(say("refusal.incomplete"))
        yield say("spec.incomplete", columns=tuple(each.name for each in plan.application), reason=reason)
    yield say("spec.reasons", otherwise=say("refusal.cutoff")) if plan.gives_reasons else say("spec.no_reasons")
    yield say("spec.review")
