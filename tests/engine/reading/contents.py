"""A table in plain Python values, and one small table that many files spell in their own ways."""

import math

from fairdesk.engine.base import ENGLISH

LOANS = {
    "name": ["Zoé", "Léa", "Max", "Ali"],
    "sex": ["F", "F", "M", "M"],
    "age": [31, 45, 27, 62],
    "income": [1200.5, None, 980.25, 3000],
}
HEADER = "name,sex,age,income\n"
BODY = "Zoé,F,31,1200.5\nLéa,F,45,\nMax,M,27,980.25\nAli,M,62,3000\n"
CLEAN = HEADER + BODY


def values(column):
    """Numbers as numbers, anything else as it is shown, and None where a cell is empty."""
    shown = [None if code < 0 else column.cells.categories[code] for code in column.cells.codes]
    if column.type != "number":
        return shown
    return [word if math.isnan(number) else number for number, word in zip(column.numbers.tolist(), shown, strict=True)]


def contents(table):
    return {name: values(column) for name, column in table.columns.items()}


def steps(table):
    return {step.step.key.removeprefix("step."): step.rows for step in table.steps}


def notes(table):
    return " ".join(ENGLISH.render(note) for note in table.notes)
