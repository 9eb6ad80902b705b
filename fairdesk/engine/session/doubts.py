"""Each doubt about how a file was read, with the answers that settle it."""

from typing import Any, NamedTuple

from fairdesk.engine.i18n import Message, say
from fairdesk.engine.session.draft import Draft, Key

_ANSWERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "question.decimal": ("decimal", (".", ",")),
    "question.percent": ("percent", ("fraction", "whole")),
    "question.date_order": ("date_order", ("dmy", "mdy")),
    "question.mixed_dates": ("date_order", ("dmy", "mdy")),
    "read.zeros_lost": ("type", ("text",)),
    "read.words_among_numbers": ("type", ("text",)),
}
_NAMES = {".": "point", ",": "comma"}
_AS_MISSING = {
    "read.likely_codes": "codes",
    "read.words_among_numbers": "examples",
    "read.words_among_dates": "examples",
}


class Answer(NamedTuple):
    title: Message
    key: Key
    value: Any


def answers_to(note: Message, draft: Draft) -> list[Answer]:
    """Empty where the only ways are to accept it, or to change the layout by hand."""
    column, answers = str(note.values.get("column")), []
    if listed := note.values.get(_AS_MISSING.get(note.key, "")):
        assert isinstance(listed, tuple)
        key = ("column", column, "missing")
        answers.append(Answer(say("answer.missing"), key, [*draft.get(key, ()), *listed]))
    setting, values = _ANSWERS.get(note.key, ("", ()))
    return answers + [Answer(say(f"answer.{_NAMES.get(x, x)}"), ("column", column, setting), x) for x in values]


def must_be_answered(note: Message) -> bool:
    return note.key.startswith("question.")
