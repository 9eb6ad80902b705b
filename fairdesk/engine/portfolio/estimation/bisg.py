"""BISG (Elliott et al. 2009) and BIFSG (Voicu 2018), and sex from the first name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from fairdesk.engine.base import Message, say
from fairdesk.engine.portfolio.census import name_table, population
from fairdesk.engine.portfolio.estimation.names import ROWS_JUDGED, find_names
from fairdesk.engine.portfolio.estimation.places import find_places
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.table import Codes, Flags, Floats
from fairdesk.engine.study.estimation import LEVELS, RACES, Estimation

_PARTS = product(("", *LEVELS), ("", "first_name"), ("", "surname"))
BASES = (*("+".join(filter(None, parts[::-1])) or "none" for parts in _PARTS), "company")
"""What a row's estimate rests on. Its code is 1 for a surname, plus 2 for a first name, plus 4 for each level."""
NONE, FIRST_NAME, FIRST_PLACED, COMPANY = map(BASES.index, ("none", "first_name", LEVELS[0], "company"))
USUAL_MATCH, FEWEST_ROWS = 0.6, 20
"""Nine in ten Americans have a listed name."""
MOST_NULLS = 0.005
_BLANKS = ("null", "nan")


@dataclass(frozen=True, eq=False)
class Estimates:
    """The chances of each race or sex.

    `chances` has a line for each group, and is 0 on the rows whose `basis` is `NONE` or `COMPANY`. `without_names`
    gives the chances that a row would have on average, over all the names that might be found for it.
    """

    chances: Floats
    basis: Codes
    without_names: Callable[[], Floats]


class CensusLookup:
    """Looks a file's names and places up once, for race and for sex. `cells` gives a column by its name."""

    def __init__(self, sources: Estimation, cells: Callable[[str], DistinctValues], rows: int) -> None:
        self._sources = sources
        self._columns = {name: cells(name) for name in dict.fromkeys(sources.sources.values())}
        surnames, first_names = (self._columns.get(name or "") for name in (sources.surname, sources.first_name))
        self.names = find_names(surnames, first_names, rows)
        placed = {level: (name, self._columns[name]) for level, name in sources.sources.items() if level in LEVELS}
        self.places = find_places(placed, rows, sources.places)

    def race(self) -> Estimates:
        """Race by P(race | surname) × P(first name | race) × P(place | race). A part that rules out all is left out."""
        names, places, nation = self.names, self.places, population() / population().sum()
        chances = np.column_stack([name_table("surnames").shares, nation]).take(names.surname, axis=1)
        with_place = _multiply(chances, places.shares, places.line)
        basis: Codes = (names.surname >= 0).astype(np.int8) + np.where(with_place, 4 * (places.level + 1), 0)
        if self._sources.first_name:
            first = name_table("first_names")
            likelihood = np.column_stack([first.shares * first.people / first.total[:, None], np.ones(len(nation))])
            basis += 2 * _multiply(chances, likelihood, names.first_name).astype(np.int8)
        basis[names.company] = COMPANY
        known = (basis != NONE) & (basis != COMPANY)

        def without_names() -> Floats:
            # Races differ in how many of their names are listed, so that a name was found says something too.
            first = name_table("first_names")
            priors = [x * y for y in (1, first.listed / first.total) for x in (nation, name_table("surnames").listed)]
            found = np.transpose(priors).take(basis % 4, axis=1)
            _multiply(found, places.shares, np.where(with_place, places.line, -1))
            return _scaled(found, known)

        return Estimates(_scaled(chances, known), basis, without_names)

    def neighbours(self, groups: list[str | None]) -> Floats:
        """Each group's share of the place, or of the nation for a row with none. What is no race has none."""
        shares = np.repeat(population()[:, None], len(self.places.line), axis=1).astype(float)
        _multiply(shares, self.places.shares, self.places.line)
        shares /= shares.sum(axis=0)
        return np.array([shares[RACES.index(x)] if x in RACES else 0 * shares[0] for x in groups])

    def sex(self) -> Estimates:
        """The chances of each sex by the first name: women, and then men."""
        table, known = name_table("first_names"), self.names.first_name >= 0
        women, usual = table.female[self.names.first_name], np.average(table.female, weights=table.people)
        basis = np.where(self.names.company, COMPANY, np.where(known, FIRST_NAME, NONE)).astype(np.int8)
        return Estimates(np.array([women, 1 - women]) * known, basis, lambda: np.outer([usual, 1 - usual], known))

    def notes(self) -> Iterator[Message]:
        names, sources = self.names, self._sources
        if names.in_full:
            yield say("names.in_full", column=sources.surname, rows=names.in_full)
        if rows := int(names.company.sum()):
            yield say("names.companies", rows=rows)
        if _are_first_names(names.surname):
            yield say("names.swapped", column=sources.surname)
        for column, lines in {sources.first_name: names.first_name, sources.surname: names.surname}.items():
            if column:
                cells = self._columns[column]
                filled = cells.rows(cells.filled)
                if rows := len(lines) - filled:
                    yield say("names.blank", column=column, rows=rows)
                if filled >= FEWEST_ROWS and (share := float((lines >= 0).sum() / filled)) < USUAL_MATCH:
                    yield say("names.few_listed", column=column, share=share)
                if (rows := cells.rows(cells.is_among(_BLANKS))) > max(FEWEST_ROWS, MOST_NULLS * filled):
                    yield say("names.nulls", column=column, rows=rows)
        yield from self.places.notes


def _are_first_names(surnames: Codes) -> bool:
    """Whether most of these listed surnames are commoner as first names."""
    listed = surnames[surnames >= 0][:ROWS_JUDGED]
    if len(listed) < FEWEST_ROWS:
        return False
    table, first = name_table("surnames"), name_table("first_names")
    as_first = np.append(first.people, 0)[first.find(table.names.take(listed))]
    return bool(np.mean(as_first > table.people[listed]) > 0.5)


def match_rates(bases: Mapping[str, int]) -> tuple[Message, ...]:
    """The share of rows that rest on each kind of source, in words, from the rows of each basis."""
    kinds = dict.fromkeys(LEVELS, "place") | {"company": "none"}
    rows = dict.fromkeys(("declared", "probabilities", "surname", "first_name", "place", "none"), 0)
    for basis, count in bases.items():
        for part in basis.split("+"):
            rows[kinds.get(part, part)] += count
    return tuple(say(f"quality.{kind}", share=count / sum(bases.values())) for kind, count in rows.items() if count)


def _multiply(chances: Floats, factors: Floats, lines: Codes) -> Flags:
    """Multiply in place by each row's column of `factors`, if it has one and keeps some chance. Gives those rows."""
    products = factors.take(lines, axis=1)
    products *= chances
    used = (lines >= 0) & (products.sum(axis=0) > 0)
    np.copyto(chances, products, where=used)
    return np.asarray(used)


def _scaled(chances: Floats, known: Flags) -> Floats:
    chances *= known / chances.sum(axis=0)
    return chances
