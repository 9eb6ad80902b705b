"""The answers on offer for each of the reader's doubts."""

from typing import Any, NamedTuple

from fairdesk.engine.base import Message, say
from fairdesk.session.draft import Draft, Key

_ANSWERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "decimal": ("decimal", (".", ",")),
    "percent": ("percent", ("fraction", "whole")),
    "date_order": ("date_order", ("dmy", "mdy")),
    "mixed_dates": ("date_order", ("dmy", "mdy")),
    "zeros": ("type", ("text",)),
    "words": ("type", ("text",)),
}
_NAMES = {".": "point", ",": "comma"}
_AS_MISSING = {"codes": "codes", "words": "examples", "words_among_dates": "examples"}


class Answer(NamedTuple):
    title: Message
    key: Key
    value: Any


def answers_to(note: Message, draft: Draft) -> list[Answer]:
    """Empty where the only ways are to accept it, or to change the layout by hand."""
    column, answers = str(note.values.get("column")), []
    if listed := note.values.get(_AS_MISSING.get(note.kind or "", "")):
        assert isinstance(listed, tuple)
        key = ("column", column, "missing")
        answers.append(Answer(say("answer.missing"), key, [*draft.get(key, ()), *listed]))
    setting, values = _ANSWERS.get(note.kind or "", ("", ()))
    return answers + [Answer(say(f"answer.{_NAMES.get(x, x)}"), ("column", column, setting), x) for x in values]
