"""Finds a model's inputs among a file's columns, as they are or as dummies."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.policies.models.own_model.doubts import Doubt, Reading
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study.cells import cell_key

TRUTHS = ({"false": 0.0, "true": 1.0}, {"faux": 0.0, "vrai": 1.0}, {"f": 0.0, "t": 1.0})
"""How Python, R, Excel and PostgreSQL write a truth value, which a model reads as a number."""
BLANK_DUMMIES = ("nan", "na", "none", "<na>")
MOST_OFFERED = 8


def plain(name: str) -> str:
    """LightGBM writes a space in a name as an underscore."""
    return cell_key(name).replace(" ", "_")


def column_named(name: str, table: Table) -> Column | None:
    """scikit-learn's ColumnTransformer puts the name of its step before the column's, as in `num__income`."""
    by_plain = {plain(each): each for each in table.columns}
    for each in (name, name.partition("__")[2]):
        if each and (found := table.find(each if table.find(each) is not None else by_plain.get(plain(each), each))):
            return found
    return None


def dummy_named(name: str, table: Table) -> tuple[Column, str] | None:
    """The column and the category of a name such as `housing_owner`. The longest heading that fits is taken."""
    for spelt in (plain(name), plain(name.partition("__")[2])):
        for heading in sorted(table.columns, key=len, reverse=True):
            if parts := re.fullmatch(rf"{re.escape(plain(heading))}[_=.]+?(.+)", spelt):
                column = table.columns[heading]
                return column, {plain(key): key for key in column.keys}.get(cell_key(parts[1]), cell_key(parts[1]))
    return None


def sources_of(
    names: Sequence[str], table: Table, reading: Reading, fits: Callable[[str, Column], bool], dummies: bool = False
) -> list[tuple[Column, str | None]]:
    """Each input's column and, for a dummy, its category. An absent name is a doubt among the columns that it `fits`.

    A dummy may name a category that no row has, if another of that column's names one that some row has. Otherwise
    `income_log` would pass for a dummy of `income`.
    """
    found: dict[str, tuple[Column, str | None]] = {}
    for name in names:
        if (column := column_named(name, table)) is not None:
            found[name] = column, None
        elif dummies and (dummy := dummy_named(name, table)):
            found[name] = dummy
    dummied = {column.name for column, key in found.values() if key in column.keys}
    whole = {column.name for column, key in found.values() if key is None}
    found = {name: x for name, x in found.items() if x[1] is None or x[0].name in dummied - whole}
    absent = tuple(name for name in dict.fromkeys(names) if name not in found)
    if absent and all(re.fullmatch(r"(Column_|f)\d+", name) for name in absent):
        raise FairDeskError(say("own.unnamed", example=absent[0]))
    for name in absent:
        key, taken = f"{name}: column", {column.name for column, _ in found.values()}
        left = [x for x, column in table.columns.items() if x not in taken and fits(name, column)]
        left.sort(key=lambda x: (x != reading.answers.get(key), -SequenceMatcher(None, plain(name), plain(x)).ratio()))
        lacks = say("own.absent_inputs", data=table.file, count=len(absent), columns=absent)
        if not left or len(absent) > 2 * MOST_OFFERED:
            raise FairDeskError(lacks)
        asked, options = say("own.ask_column", lacks=lacks, name=name), tuple(left[:MOST_OFFERED])
        found[name] = table.column(reading.answer(Doubt(key, asked, options, needs_scores=True))), None
    if question := next((column.question for column, _ in found.values() if column.question), None):
        raise FairDeskError(question)
    return [found[name] for name in names]


def truths_of(column: Column) -> dict[str, float] | None:
    """The number for each of the two words of a column of True and False. None for any other column."""
    return next((each for each in TRUTHS if column.type == "text" and set(column.keys) <= set(each)), None)
