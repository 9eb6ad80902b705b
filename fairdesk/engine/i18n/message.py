"""A message for the user, before translation."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Message:
    """A template's key and its values. `on_screen` says the same with cells of the loan file, and is never stored."""

    key: str
    values: dict[str, Value] = field(default_factory=dict)
    on_screen: Message | None = field(default=None, compare=False, repr=False)


Atom = str | int | float | Message | None
Value = Atom | tuple[Atom, ...]


def say(key: str, /, **values: Value) -> Message:
    return Message(key, values)
