"""Finds applicants' names in the Census tables, however the lender wrote them."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np
import pyarrow.compute as pc

from fairdesk.engine.portfolio.census import NameTable, name_table
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.numbers import matches
from fairdesk.engine.reading.table import Codes, Flags

TIMES_AS_COMMON = 5
"""Among surnames, a first word is taken for a first name only if it is so many times as common as one."""
ROWS_JUDGED = 2000


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TITLES = _set_of("MR MRS MS MISS MX DR PROF REV HON SIR FR SGT CAPT LT COL AND")
_SUFFIXES = _set_of("JR JNR SR SNR II III IV ESQ MD PHD DDS CPA")
_PARTICLES = _set_of("AL BEN BIN DA DE DEL DELLA DER DEN DI DOS DU EL LA LAS LE LOS MAC MC SAN ST VAN VON")
_COMPANIES = _set_of(
    "LLC LLP LLLP PLLC LP INC INCORPORATED CORP CORPORATION CO COMPANY LTD LIMITED PLC PC DBA TRUST BANK UNION "
    "HOLDINGS GROUP PARTNERS PARTNERSHIP ASSOCIATES ASSOCIATION ENTERPRISES VENTURES INVESTMENTS PROPERTIES REALTY "
    "SERVICES SOLUTIONS INDUSTRIES CONSTRUCTION TRUCKING MOTORS FARMS FOUNDATION MINISTRIES SONS BROS "
    "BAPTIST METHODIST UNIVERSITY ACADEMY HOSPITAL CLINIC RESTAURANT"
)
# Letters that Unicode does not split into a plain one and an accent, and the marks that a name is written through.
_PLAIN = str.maketrans({"Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Þ": "TH", "Æ": "AE", "Œ": "OE", "&": " AND "})
_DROPPED = re.compile(r"\([^)]*\)|[\u0300-\u036f\u00ad\u200b-\u200f\ufeff\ufffd'’‘`ʻʼ]|(?<=\b[A-Z])\.(?=[A-Z]\b)")
_WORD = re.compile(r"[A-Z]+(?:\s*[-‐–—/]\s*[A-Z]+)*")

Words = list[str]
"""The parts of a hyphenated word stay in one item, with spaces between them."""


@dataclass(frozen=True, eq=False)
class Names:
    """The applicants' names, as looked up.

    Each row's line in the table of surnames and of first names, or −1. `in_full` counts the rows of full names.
    """

    surname: Codes
    first_name: Codes
    company: Flags
    in_full: int


def find_names(surnames: DistinctValues | None, first_names: DistinctValues | None, rows: int) -> Names:
    """Look up each row's names. The columns may be one; with no surnames, first names may be full names too."""
    surname, first_name = np.full((2, rows), -1, np.int32)
    company, in_full = np.zeros(rows, bool), 0
    if surnames:
        lines, given, companies, full = _of_surnames(surnames, with_first_names=first_names is surnames)
        surname, first_name, company = lines[surnames.codes], given[surnames.codes], companies[surnames.codes]
        in_full = surnames.rows(full)
    if first_names and first_names is not surnames:
        given, companies = _of_first_names(first_names)
        first_name, company = given[first_names.codes], company | companies[first_names.codes]
    return Names(np.where(company, -1, surname), np.where(company, -1, first_name), company, in_full)


def _single_words(cells: DistinctValues, table: NameTable) -> tuple[Codes, list[tuple[int, list[Words]]]]:
    """The lines of the cells that are one plain word, which most are. And each other cell, cut at its commas."""
    others = np.flatnonzero(~matches(cells.texts, "^[A-Za-z]*$"))
    texts = cells.texts.take(others).to_pylist()
    return table.find(pc.ascii_upper(cells.texts)), list(zip(others.tolist(), map(_cut, texts), strict=True))


def _cut(text: str) -> list[Words]:
    """A name's words between its commas, without case, accents, punctuation, titles and suffixes."""
    with suppress(UnicodeError):
        # "MuÃ±oz" would otherwise be the surname Mua.
        text = text.encode("cp1252").decode()
    plain = _DROPPED.sub("", unicodedata.normalize("NFKD", text.replace("´", "")).upper().translate(_PLAIN))
    sides = []
    for side in plain.split(","):
        words = [word if word.isalpha() else " ".join(re.findall("[A-Z]+", word)) for word in _WORD.findall(side)]
        if words := [word for word in words if word not in _TITLES and word not in _SUFFIXES]:
            sides.append(words)
    return sides


def _is_company(sides: list[Words]) -> bool:
    words = [word for side in sides for word in side]
    return not _COMPANIES.isdisjoint(words[1:])


def _of_surnames(cells: DistinctValues, with_first_names: bool) -> tuple[Codes, Codes, Flags, Flags]:
    surnames = name_table("surnames")
    surname, others = _single_words(cells, surnames)
    first_name, (company, full) = np.full(len(surname), -1, np.int32), np.zeros((2, len(surname)), bool)
    are_full = with_first_names or _are_full_names(cells, dict(others))
    for place, sides in others:
        company[place] = _is_company(sides)
        if sides and not company[place]:
            given, family = (sides[1], sides[0]) if sides[1:] else _given_and_family(sides[0], are_full)
            surname[place], full[place] = _first_listed(family, surnames), bool(given)
            if with_first_names:
                first_name[place] = _first_listed(given, name_table("first_names"))
    return surname, first_name, company, full


def _of_first_names(cells: DistinctValues) -> tuple[Codes, Flags]:
    table = name_table("first_names")
    first_name, others = _single_words(cells, table)
    company = np.zeros(len(first_name), bool)
    for place, sides in others:
        company[place] = _is_company(sides)
        if sides:
            words = sides[min(1, len(sides) - 1)]
            # In "J. Smith", only the initial is a first name.
            given = [each for each in words if not _is_mostly_surname(each)] or words[:1]
            first_name[place] = _first_listed(given, table)
    return first_name, company


def _are_full_names(cells: DistinctValues, several_words: dict[int, list[Words]]) -> bool:
    """Whether most rows begin with a first name and go on."""
    sample = cells.codes[:: len(cells.codes) // ROWS_JUDGED + 1]
    sample = sample[cells.filled[sample]]
    found = (several_words.get(code) for code in sample.tolist())
    return 2 * sum(bool(sides and sides[0][1:] and _is_given(sides[0][0], 1)) for sides in found) > len(sample)


def _is_given(word: str, times: float) -> bool:
    name = word.partition(" ")[0]
    return len(name) == 1 or name_table("first_names").bearers(name) > times * name_table("surnames").bearers(name)


def _is_mostly_surname(word: str) -> bool:
    return name_table("surnames").bearers(word) > TIMES_AS_COMMON * name_table("first_names").bearers(word)


def _given_and_family(words: Words, is_full: bool) -> tuple[Words, Words]:
    """Split words into given and family names. Unless the column `is_full` names, the cell has to show it is one."""
    if not words[1:] or "".join(words).replace(" ", "") in name_table("surnames").lines:
        return [], words
    if not is_full and (words[0] in _PARTICLES or not _is_given(words[0], TIMES_AS_COMMON)):
        return [], words
    if _is_mostly_surname(words[0]) and _is_given(words[1], TIMES_AS_COMMON) and words[0] not in _PARTICLES:
        return words[1:], words[:1]
    start = 1
    while start < len(words) - 1 and words[start] not in _PARTICLES and _is_middle(words[start:]):
        start += 1
    return words[:start], words[start:]


def _is_middle(words: Words) -> bool:
    """Whether the first of these is a middle name or an initial, and not the start of a surname such as O Brien."""
    return "".join(words) not in name_table("surnames").lines and not _is_mostly_surname(words[0])


def _first_listed(words: Words, table: NameTable) -> int:
    """The line of the whole name, or else of its first part that is listed. "De" or an initial alone is no part."""
    parts = " ".join(words).split()
    for start in range(len(parts)):
        for end in range(len(parts), start, -1):
            names = list(dropwhile(lambda part: len(part) == 1 or part in _PARTICLES, parts[start:end]))
            is_whole = end - start == len(parts) and len(parts[-1]) > 1
            if (names or is_whole) and (line := table.lines.get("".join(parts[start:end]))) is not None:
                return line
    return -1
