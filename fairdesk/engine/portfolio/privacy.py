"""Which columns and values could identify an applicant, and so may be neither stored nor written."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairdesk.engine.base import Message
from fairdesk.engine.portfolio.census import name_table
from fairdesk.engine.portfolio.spellings import words_for_unknown
from fairdesk.engine.reading.table import Codes, Column, Floats, Table
from fairdesk.engine.study.cells import cell_key, heading_words
from fairdesk.engine.study.name_columns import heading_kind, level_named

RARE = 20
"""A value on fewer rows is never named."""
MANY_VALUES = 50
FEWEST_CUSTOMERS = 5
_MOST_JUDGED, _MOSTLY, _NEARLY_ALL = 1000, 0.6, 0.95
_NUMBER_WORDS = {"ssn", "nir", "iban", "passport"}
_CONTACT_WORDS = {*_NUMBER_WORDS, "email", "mail", "courriel", "phone", "telephone", "nom", "prenom"}
_MEASURES = {"age", "days", "months", "since", "score"}
_EMAIL = re.compile(r"\w@\w")
_EMAIL_OR_LONG_NUMBER = re.compile(rf"{_EMAIL.pattern}|(\d[ .()/-]*){{9}}")
_SHORT_CODE = re.compile(r"[\d\W]{1,4}|\w")
_QUOTING_FIELDS = ("example", "examples", "signed", "bare", "dmy", "mdy", "codes")


def is_identifying(column: Column) -> bool:
    """Whether a column holds names, addresses, personal numbers or free text: many values, most of them rare.

    Under 100 values, they must be rarer still, since a small file has few rows for each of 60 regions. A file with a
    row for each customer and month has no rare name, so the heading and the look of the values count as well.
    """
    if column.numbers is not None:
        return column.type == "number" and are_personal_numbers(column.name, column.numbers)
    sizes = column.count_by(column.cells.codes)
    used = np.flatnonzero(sizes)
    if len(used) <= RARE:
        return False
    if sizes.max() < RARE or (len(used) > MANY_VALUES and np.median(sizes[used]) < min(RARE, len(used) / 5)):
        return True
    return look_personal(column.name, column.cells.categories[used[:: len(used) // _MOST_JUDGED + 1]].tolist())


def look_personal(heading: str, values: Sequence[str]) -> bool:
    """Whether the heading says that they are names or contact details, or most of the values look it."""
    is_name = heading_kind(heading) in ("surname", "first_name", "name")
    if is_name or _CONTACT_WORDS.intersection(heading_words(heading)):
        return True
    if sum(bool(_EMAIL_OR_LONG_NUMBER.search(each)) for each in values) >= _MOSTLY * len(values):
        return not level_named(heading)
    listed = name_table("first_names").lines
    if sum(each.upper() in listed for each in values) >= _NEARLY_ALL * len(values):
        return True
    names = [words for each in values if len(words := re.findall(r"[^\W\d]+", each.upper())) > 1]
    # Counties are named after people too, but share their last word.
    if len({words[-1] for words in names}) < _MOSTLY * len(values) / 2:
        return False
    return max(sum(words[place] in listed for words in names) for place in (0, -1)) >= _MOSTLY * len(values)


def are_personal_numbers(heading: str, numbers: Floats, fewest: int = MANY_VALUES) -> bool:
    """Whether the heading says so, or they have nine digits or more, nearly all as many, and are not round."""
    sample = numbers[:: len(numbers) // (10 * _MOST_JUDGED) + 1]
    values, words = pd.unique(sample[np.isfinite(sample) & (sample >= 1)]), heading_words(heading)
    if len(values) <= fewest or np.median(values) < 1000 or (values % 1).any() or level_named(heading):
        return False
    digits = np.log10(values).astype(int) + 1
    length = np.median(digits)
    if _NUMBER_WORDS.intersection(words) and _MEASURES.isdisjoint(words):
        return True
    alike = length >= 9 and np.mean(digits == length) >= 0.8 and np.mean(values % 10 == 0) < 0.5
    return bool(alike or (length >= 7 and _CONTACT_WORDS.intersection(words)))


def common_keys(*parts: Column) -> frozenset[str]:
    """The `cell_key` of each word that is not rare in these parts of one column, taken together."""
    if (text := parts[0].text) is None:
        return frozenset()
    size = len(text.categories)
    sizes: Codes = np.sum([each.count_by(each.text.codes, size) for each in parts if each.text is not None], axis=0)
    common = text.categories[sizes >= RARE].tolist()
    return frozenset(cell_key(each) for each in common if not _EMAIL.search(each)) - parts[0].private


def with_private_words(table: Table, customers: Collection[str]) -> Table:
    """The table, knowing each word that under five customers hold, as the columns of `customers` tell them apart.

    One customer with 26 loans would otherwise make their guarantor's name a category.
    """
    ids = (table.columns[name] for name in customers)
    codes = (each.cells.codes if each.numbers is None else pd.factorize(each.numbers)[0] for each in ids)
    filled = (each for each in codes if (each >= 0).mean() > _MOSTLY)
    repeating = [each for each in filled if np.bincount(each + 1)[1:].max() >= FEWEST_CUSTOMERS]
    columns = dict(table.columns)
    for name, column in table.columns.items():
        if column.text is None or name in customers:
            continue
        for owners in repeating:
            # A value that many rows share, such as a placeholder or a large employer, is no one customer.
            known = (column.text.codes >= 0) & (owners >= 0) & (np.bincount(owners + 1)[owners + 1] < len(owners) / 20)
            words, size = column.text.codes[known].astype(np.int64), len(column.text.categories)
            people = np.bincount(pd.unique(words * len(owners) + owners[known]) // len(owners), minlength=size)
            few = (people < FEWEST_CUSTOMERS) & (np.bincount(words, minlength=size) >= RARE / 2)
            private = columns[name].private.union(map(cell_key, column.text.categories[few].tolist()))
            columns[name] = replace(column, private=private) if private else column
    return replace(table, columns=columns) if repeating else table


def nameable_keys(column: Column) -> frozenset[str]:
    """The `cell_key` of each of a column's words that may be stored."""
    return frozenset() if column.numbers is None and is_identifying(column) else common_keys(column)


def may_quote(column: Column) -> Callable[[str], bool]:
    """Whether a stored message may quote a value. A short code, or a word for "not known", names nobody."""
    if is_identifying(column):
        return lambda value: False
    common = common_keys(column)
    return lambda x: cell_key(x) in common or bool(_SHORT_CODE.fullmatch(x) or words_for_unknown([x]))


def storable_notes(
    notes: Iterable[Message], find: Callable[[str], Column | None], personal: Container[str] = ()
) -> list[Message]:
    """The reader's notes, without those on `personal` columns. A rare cell that one quotes is shown on screen only."""

    def storable(note: Message) -> Message | None:
        if isinstance(inner := note.values.get("problem"), Message):
            kept = storable(inner)
            return kept and replace(note, values=note.values | {"problem": kept})
        if (name := str(note.values.get("column"))) in personal:
            return None
        if not (quoting := [field for field in _QUOTING_FIELDS if field in note.values]) or note.kind == "codes":
            # The codes for "missing", such as -999, are from FairDesk's own list.
            return note
        column = find(name)
        allowed, values = (lambda _: False) if column is None else may_quote(column), dict(note.values)
        for field in quoting:
            cells = quoted if isinstance(quoted := values[field], tuple) else (quoted,)
            shown = tuple(dict.fromkeys(x if allowed(str(x)) else "…" for x in cells))
            values[field] = shown if isinstance(quoted, tuple) else shown[0]
        return note if values == note.values else Message(note.key, values, on_screen=note)

    return list(filter(None, map(storable, notes)))
