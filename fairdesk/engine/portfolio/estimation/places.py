"""Finds each applicant's block group, tract or ZIP code in a table of places: the Census's, or the lender's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairdesk.engine.base import FairDeskError, Message, say
from fairdesk.engine.portfolio.census import RACE_KEYS, PlaceTable, is_territory, place_table, population
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.reading.numbers import matches
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats, Table
from fairdesk.engine.study.estimation import LEVELS, RACES, census_group
from fairdesk.engine.study.name_columns import level_named
from fairdesk.engine.study.reading import Source

USUAL_MATCH, FEWEST_PLACES = 0.9, 10
"""Under that share of a file's tracts are found only if they are of another census. About 0.7 of 2010's are."""
_NUMBER = r"^\d+(\.\d*)?([eE]\+?\d{1,2})?$"
_SMALLEST = {"block_group": 10**10, "tract": 10**9, "zip": 500}
_BEYOND = {"block_group": 10**12, "tract": 10**11, "zip": 10**5}
_SHOWN_DIGITS = 6
_CONNECTICUT, _PLANNING_REGIONS = 9, range(9110, 9200, 10)


@dataclass(frozen=True, eq=False)
class Places:
    """The applicants' places, as looked up.

    Each row's place among `LEVELS`, or −1, and its column of `shares`. The last column, of ones, is no place.
    """

    level: Codes
    line: Codes
    shares: Floats
    notes: tuple[Message, ...]


def find_places(columns: Mapping[str, tuple[str, DistinctValues]], rows: int, own: Path | None) -> Places:
    """Look up each row's place in `columns`, by level. A block group that is not found still tells its tract."""
    tables = dict([own_places(own, tuple(columns))] if own else [])
    level, line, notes = np.full(rows, -1, np.int8), np.full(rows, -1, np.int32), list[Message]()
    shares, tried = list[Floats](), []
    for name, (heading, cells) in columns.items():
        codes, rounded = read_codes(cells, name)
        tried.append((name, cells, codes))
        tried += [("tract", cells, codes // 10)] if name == "block_group" else []
        table = tables.get(name) or place_table(name)
        notes += _notes(name, heading, cells, codes, rounded, table.find(codes) >= 0, name in tables)
    for name, cells, codes in sorted(tried, key=lambda each: LEVELS.index(each[0])):
        if len(unplaced := np.flatnonzero(level < 0)):
            table = tables.get(name) or place_table(name)
            found = table.find(codes)[cells.codes[unplaced]]
            placed = unplaced[found >= 0]
            level[placed], line[placed] = LEVELS.index(name), found[found >= 0] + sum(x.shape[1] for x in shares)
            shares.append(table.shares)
    return Places(level, line, np.hstack([*shares, np.ones((len(RACES), 1))]), tuple(notes))


def read_codes(cells: DistinctValues, level: str) -> tuple[Codes, Flags]:
    """Each distinct cell's code as a number, which needs no leading zero, or −1. And those that have been rounded."""
    texts, digits = cells.texts, matches(cells.texts, r"^\d*$")
    if not digits.all():
        # ZIP+4, and the Census's own prefix. What is left may be parted, as in 01-113-0307.00.
        cut = r"^'|^\d{7}US" + (r"|\s*[-–— +]\s*\d{0,4}$" if level == "zip" else r"|[- ]")
        texts = pc.replace_substring(pc.replace_substring_regex(texts, cut, ""), ",", ".")
        digits = matches(texts, _NUMBER)
    numbers = np.nan_to_num(pc.cast(pc.if_else(pa.array(digits & cells.filled), texts, "0"), pa.float64()).to_numpy())
    if level == "zip":
        numbers = np.where(numbers >= 10**6, numbers // 10**4, numbers)
    else:
        # A tract's last two digits may follow a decimal point, and a block's code begins with its block group's.
        suffixed = (numbers < 10**9) & (level == "tract")
        numbers = np.where(suffixed, np.round(numbers * 100, 4), numbers)
        numbers = np.where(numbers >= 10**13, numbers // (10**4 if level == "tract" else 10**3), numbers)
    valid = (numbers % 1 == 0) & (numbers >= _SMALLEST[level]) & (numbers < _BEYOND[level])
    codes = np.where(valid, numbers, -1).astype(np.int64)
    # A spreadsheet saves a long code as 1.11303E+09, which may well be another place's.
    step = 10 ** np.maximum(np.log10(np.maximum(codes, 1)).astype(np.int64) + 1 - _SHOWN_DIGITS, 0)
    rounded = valid & (step > 1) & (codes % step == 0)
    if 2 * rounded.sum() <= valid.sum() or rounded.sum() < 3:
        rounded &= matches(cells.texts, r"[eE]\+")
    return _by_county(np.where(rounded, -1, codes), level), rounded


def _by_county(codes: Codes, level: str) -> Codes:
    """Connecticut's codes under its counties, as in 2020. Its planning regions took their place in 2022.

    A tract kept its own number, which is unique in the state.
    """
    digits = 10 if level == "block_group" else 1
    moved = np.flatnonzero(np.isin(codes // (10**6 * digits), _PLANNING_REGIONS))
    if level == "zip" or not len(moved):
        return codes
    tracts = place_table("tract").codes
    by_number = {code % 10**6: code for code in tracts[tracts // 10**9 == _CONNECTICUT].tolist()}
    tract, block_group = np.divmod(codes[moved], digits)
    codes[moved] = np.array([by_number.get(code % 10**6, code) for code in tract.tolist()]) * digits + block_group
    return codes


def _notes(
    level: str, column: str, cells: DistinctValues, codes: Codes, rounded: Flags, found: Flags, own: bool
) -> Iterator[Message]:
    """The warnings on a column of places. They quote no cell, since a project keeps them."""
    territory = ~found & (codes >= 0) & is_territory(level, codes)
    expected = (codes >= 0) & ~territory
    kinds = {"blank": ~cells.filled, "rounded": rounded, "unreadable": cells.filled & (codes < 0) & ~rounded}
    for kind, chosen in (kinds | {"territory": territory, "unlisted": expected & ~found}).items():
        if rows := cells.rows(chosen):
            yield say(f"places.{kind}", column=column, rows=rows, form=say(f"places.form.{level}"))
    share = cells.rows(found) / max(1, cells.rows(expected))
    if level != "zip" and not own and expected.sum() >= FEWEST_PLACES and share < USUAL_MATCH:
        yield say("places.other_census", column=column, share=share)


def distinct_cells(column: Column) -> DistinctValues:
    """The distinct cells of these rows alone, although a part of a table keeps the whole file's categories."""
    cells = column.cells.remove_unused_categories()
    texts, codes = pa.array(cells.categories.array, pa.large_string()), cells.codes
    texts = pa.concat_arrays([*getattr(texts, "chunks", [texts]), pa.array([""], pa.large_string())])
    return DistinctValues(texts, np.where(codes < 0, len(texts) - 1, codes.astype(np.int32)), column.copies)


def own_places(path: Path, levels: tuple[str, ...]) -> tuple[str, PlaceTable]:
    """The level of the lender's table of people by place and race, which must be one of `levels`, and the table."""
    table = load_table(Source(file=path))
    if any(column.question for column in table.columns.values()):
        # Where nothing in the file says what "2,100" is, a count of people has thousands and no thousandths.
        table = load_table(Source(file=path, decimal="," if table.layout.separator == ";" else "."))
    heading, level = next(((name, level) for name in table.columns if (level := level_named(name))), ("", None))
    races = {census_group(name): name for name in table.columns}
    if not level or not set(RACES) <= set(races):
        raise FairDeskError(say("places.own_headings", file=table.file, levels=LEVELS, races=RACE_KEYS))
    if level not in levels and (level != "tract" or "block_group" not in levels):
        raise FairDeskError(say("places.own_level", file=table.file, level=level))
    cells = distinct_cells(table.columns[heading])
    codes, people = read_codes(cells, level)[0][cells.codes], np.array([_people(table, races[x]) for x in RACES])
    if (codes < 0).any():
        form = say(f"places.form.{level}")
        raise FairDeskError(say("places.own_codes", file=table.file, rows=int((codes < 0).sum()), form=form))
    kept = np.flatnonzero(people.any(axis=0) & ~is_territory(level, codes))
    codes, lines = np.unique(codes[kept], return_inverse=True)
    if len(codes) < len(kept) or not len(kept):
        raise FairDeskError(say("places.own_twice" if len(kept) else "places.own_empty", file=table.file))
    people = people[:, kept[np.argsort(lines)]]
    # P(place | race) is a share of the whole country, which a table of a few states does not add up to.
    totals = people.sum(axis=1)
    is_whole = totals.sum() > population().sum() / 2 or np.allclose(totals, 1, atol=0.01)
    return level, PlaceTable(codes, people / np.where(is_whole & (totals > 0), totals, population())[:, None])


def _people(table: Table, name: str) -> Floats:
    column = table.columns[name]
    if column.numbers is None or not (np.isfinite(column.numbers) & (column.numbers >= 0)).all():
        raise FairDeskError(say("places.own_people", file=table.file, column=name))
    return column.numbers
