"""A message for the user, before translation."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Message:
    key: str
    values: dict[str, Value] = field(default_factory=dict)


Atom = str | int | float | Message | None
Value = Atom | tuple[Atom, ...]


def say(key: str, /, **values: Value) -> Message:
    return Message(key, values)
