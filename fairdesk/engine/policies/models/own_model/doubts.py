"""The points on which a model's file can be read in several ways, and the codes in a column that raise many of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fairdesk.engine.base import Message
from fairdesk.engine.reading.table import Column

NONE = "none"
MOST_CODES = 5


@dataclass(frozen=True)
class Doubt:
    """A question on a model's file, which `existing.reading` answers under `key`.

    The first of the `options` is tried first. If it `is_usual`, it stands unless the loan file refutes it. A doubt
    with one option asks for a confirmation. Decisions cannot settle one that `needs_scores`: no option may be right.
    """

    key: str
    question: Message
    options: tuple[str, ...]
    is_usual: bool = False
    needs_scores: bool = False


@dataclass
class Reading:
    """One way to read a file: the `answers` so far, and the `doubts` that its reader has met."""

    answers: Mapping[str, str]
    doubts: dict[str, Doubt] = field(default_factory=dict)

    def answer(self, doubt: Doubt) -> str:
        self.doubts[doubt.key] = doubt
        return self.answers.get(doubt.key, doubt.options[0])


def codes_in(column: Column) -> list[float]:
    """The numbers that look like codes for "not known": a few negatives, or nines far above the rest."""
    values = np.unique(column.floats[np.isfinite(column.floats)])
    negative = values[values < 0]
    found = negative.tolist() if len(negative) <= MOST_CODES and not (negative % 1).any() else []
    for sign in (1, -1):
        ranked = np.sort(sign * values)[-MOST_CODES - 1 :].tolist()
        for place in range(1, len(ranked)):
            nines = all(each >= 96 and not each % 1 and f"{each:.0f}"[:-1].strip("9") == "" for each in ranked[place:])
            if nines and ranked[place] > 1.1 * ranked[place - 1]:
                found += [sign * each for each in ranked[place:]]
    return sorted(set(found))
