"""One pass over a file's parts: each is pooled by the runner, and the pools are added up in the file's order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from fairdesk.engine.data.pooling import WEIGHT, Marks, pool, stacked
from fairdesk.engine.data.reading.lexicon import Lexicon
from fairdesk.engine.data.reading.parts import ParquetParts, Part
from fairdesk.engine.data.table import Column, Table
from fairdesk.engine.models.store import Runner, awaited
from fairdesk.engine.progress import Progress
from fairdesk.engine.text import say

PARTS_AT_ONCE = 4
LINES_BEFORE_ADDING_UP = 100_000


@dataclass(frozen=True)
class Question:
    """What to pool: the `names`, and columns `derived` from those or from `also`. Past `most` lines it is given up."""

    names: list[str]
    averaged: dict[str, Marks]
    weight: str | None
    derived: dict[str, Callable[[Table], Column]] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    most: float = np.inf

    def answer(self, part: Table) -> Table:
        weight = part.columns[self.weight].numbers if self.weight else None
        # A row without a usable weight is in a line of its own kind, which is then left out or refused.
        weight = np.ones(part.rows) if weight is None else np.where(weight > 0, weight, 1.0)
        columns = {name: part.columns[name] for name in self.names} | {WEIGHT: Column(WEIGHT, "number", weight)}
        columns |= {name: replace(derive(part), name=name) for name, derive in self.derived.items()}
        return pool(replace(part, columns=columns), self.averaged)


@dataclass(frozen=True)
class Census:
    parts: ParquetParts
    lexicon: Lexicon
    runner: Runner
    progress: Progress

    def take(self, questions: list[Question]) -> list[Table | None]:
        """Each question's pooled table, with the file's steps and notes."""
        self.progress.begin(say("task.counting"), len(self.parts))
        pools: list[list[Table] | None] = [[] for _ in questions]
        for answers in self._answers(questions):
            for place, (question, tables, answer) in enumerate(zip(questions, pools, answers, strict=True)):
                if tables is not None:
                    tables.append(answer)
                    # Adding up only once the new lines outnumber the old keeps the work in step with the rows.
                    if sum(each.rows for each in tables[1:]) > max(tables[0].rows, LINES_BEFORE_ADDING_UP):
                        pools[place] = _added_up(tables, question)
            self.progress.advance()
        file = self.lexicon.table
        totals = [tables and _added_up(tables, question) for tables, question in zip(pools, questions, strict=True)]
        return [
            replace(file, rows=each[0].rows, columns=each[0].columns, notes=file.notes + each[0].notes)
            if each
            else None
            for each in totals
        ]

    def _answers(self, questions: list[Question]) -> Iterator[list[Table]]:
        names = list(dict.fromkeys(name for each in questions for name in (*each.names, *each.also)))
        waiting: deque[Future[list[Table]]] = deque()
        for part in self.parts.read(self.lexicon.sources(names)):
            waiting.append(self.runner.call(partial(_answer, part, self.lexicon, names, questions)))
            if len(waiting) >= PARTS_AT_ONCE:
                yield awaited(waiting.popleft(), self.progress)
        while waiting:
            yield awaited(waiting.popleft(), self.progress)


def _answer(part: Part, lexicon: Lexicon, names: list[str], questions: list[Question]) -> list[Table]:
    table = lexicon.typed(part, names)
    return [question.answer(table) for question in questions]


def _added_up(tables: list[Table], question: Question) -> list[Table] | None:
    """Empties `tables`, so that they are not held twice."""
    together = stacked(tables)
    tables.clear()
    total = pool(together, question.averaged)
    return [total] if total.rows <= question.most else None
