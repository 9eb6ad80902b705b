"""Which columns and values could identify an applicant, and so may be neither stored nor written."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairdesk.engine.data.census import name_table
from fairdesk.engine.data.spellings import words_for_unknown
from fairdesk.engine.data.table import Codes, Column
from fairdesk.engine.i18n import Message, say
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.headings import heading_words
from fairdesk.engine.study.name_columns import heading_kind, level_named

RARE = 20
"""A value on fewer rows is never named."""
MANY_VALUES = 50
_MOST_JUDGED, _MOSTLY = 1000, 0.6
_CONTACT_WORDS = {"ssn", "nir", "email", "mail", "courriel", "phone", "telephone", "iban", "passport", "nom", "prenom"}
_EMAIL_OR_LONG_NUMBER = re.compile(r"\w@\w|(\d[ .()/-]*){9}")
_SHORT_CODE = re.compile(r"[\d\W]{1,4}|\w")
_QUOTING_FIELDS = ("example", "examples", "signed", "bare", "dmy", "mdy", "codes")
_OWN_LISTS = ("read.likely_codes",)
"""Notes that quote only FairDesk's own codes for "missing", such as -999."""


def is_identifying(column: Column) -> bool:
    """Whether a column holds names, addresses, personal numbers or free text: many values, most of them rare.

    Under 100 values, they must be rarer still, since a small file has few rows for each of 60 regions. A file with a
    row for each customer and month has no rare name, so the heading and the look of the values count as well.
    """
    if column.numbers is not None:
        return column.type == "number" and _are_personal_numbers(column)
    sizes = column.count_by(column.cells.codes)
    used = np.flatnonzero(sizes)
    if len(used) <= MANY_VALUES:
        return len(used) > RARE and bool(sizes.max() < RARE)
    if np.median(sizes[used]) < min(RARE, len(used) / 5):
        return True
    return look_personal(column.name, column.cells.categories[used[:: len(used) // _MOST_JUDGED + 1]].tolist())


def look_personal(heading: str, values: Sequence[str]) -> bool:
    """Whether the heading says that they are names or contact details, or most of the values look it."""
    if heading_kind(heading) in ("surname", "first_name", "name") or _CONTACT_WORDS.intersection(
        heading_words(heading)
    ):
        return True
    if sum(bool(_EMAIL_OR_LONG_NUMBER.search(each)) for each in values) >= _MOSTLY * len(values):
        return not level_named(heading)
    names = [words for each in values if len(words := re.findall(r"[^\W\d]+", each.upper())) > 1]
    # Counties are named after people too, but share their last word.
    if len({words[-1] for words in names}) < _MOSTLY * len(values) / 2:
        return False
    listed = name_table("first_names").lines
    return max(sum(words[place] in listed for words in names) for place in (0, -1)) >= _MOSTLY * len(values)


def _are_personal_numbers(column: Column) -> bool:
    """Whole numbers of nine digits or more, nearly all as long and not round, as sums of money would not be."""
    assert column.numbers is not None
    sample = column.numbers[:: len(column) // (10 * _MOST_JUDGED) + 1]
    values = pd.unique(sample[np.isfinite(sample) & (sample >= 1)])
    if len(values) <= MANY_VALUES or np.median(values) < 1e6 or (values % 1).any() or level_named(column.name):
        return False
    digits = np.log10(values).astype(int) + 1
    alike = np.median(digits) >= 9 and np.mean(digits == np.median(digits)) >= 0.8 and np.mean(values % 10 == 0) < 0.5
    return bool(alike or _CONTACT_WORDS.intersection(heading_words(column.name)))


def common_keys(*parts: Column) -> frozenset[str]:
    """The `cell_key` of each word that is not rare in these parts of one column, taken together."""
    if (text := parts[0].text) is None:
        return frozenset()
    size = len(text.categories)
    sizes: Codes = np.sum([each.count_by(each.text.codes, size) for each in parts if each.text is not None], axis=0)
    return frozenset(map(cell_key, text.categories[sizes >= RARE].tolist()))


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
        if not (quoting := [field for field in _QUOTING_FIELDS if field in note.values]) or note.key in _OWN_LISTS:
            return note
        column = find(name)
        allowed, values = (lambda _: False) if column is None else may_quote(column), dict(note.values)
        for field in quoting:
            cells = quoted if isinstance(quoted := values[field], tuple) else (quoted,)
            shown = tuple(dict.fromkeys(x if allowed(str(x)) else "…" for x in cells))
            values[field] = shown if isinstance(quoted, tuple) else shown[0]
        return note if values == note.values else Message(note.key, values, on_screen=note)

    return list(filter(None, map(storable, notes)))


def withheld(value: Message, rows: int) -> Message:
    """A value and its rows, of which a file gets only the rows."""
    return replace(say("values.withheld", rows=rows), on_screen=value)
