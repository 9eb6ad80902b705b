"""The US Census tables of names and places, each read when it is first used."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fairdesk.engine.base.bundled import RESOURCES
from fairdesk.engine.reading.table import Codes, Flags, Floats

FOLDER = RESOURCES / "census"
RACE_KEYS = ("white", "black", "hispanic", "api", "aian", "mult_other")
"""The CFPB's headings, in the order of `RACES`."""
PARTS_OF_A_PERSON = 10
"""The tables of places count in tenths, since their source shares some people out among races."""
_OTHER_NAMES = "ALL OTHER NAMES"
_FIRST_TERRITORY = 60
_TERRITORY_ZIPS = ((600, 999), (96799, 96799), (96900, 96999))


@dataclass(frozen=True, eq=False)
class NameTable:
    """A Census table of names.

    `shares` has a line for each race, and `female` is for first names. `total` counts the unlisted names too.
    """

    names: pa.Array
    people: Floats
    shares: Floats
    female: Floats
    total: Floats

    @cached_property
    def listed(self) -> Floats:
        """Each race's people who have a listed name."""
        return np.asarray(self.shares @ self.people)

    @cached_property
    def lines(self) -> dict[str, int]:
        return {name: line for line, name in enumerate(self.names.to_pylist())}

    def find(self, names: pa.Array) -> Codes:
        """Each name's line, or −1."""
        return np.array(pc.fill_null(pc.index_in(names, self.names.cast(names.type)), -1))

    def bearers(self, name: str) -> float:
        return float(self.people[self.lines[name]]) if name in self.lines else 0.0


@dataclass(frozen=True, eq=False)
class PlaceTable:
    """A Census table of places. `codes` ascend. `shares` is P(place | race), with a line for each race."""

    codes: Codes
    shares: Floats

    def find(self, codes: Codes) -> Codes:
        """Each code's line, or −1."""
        lines = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        return np.where(self.codes[lines] == codes, lines, -1)


def _read(name: str) -> tuple[pa.Array, Floats]:
    table = pq.ParquetFile(FOLDER / f"{name}.parquet").read()
    return table, np.array([table[key].to_numpy() for key in RACE_KEYS], float)


@cache
def name_table(name: str) -> NameTable:
    """`surnames` or `first_names`."""
    table, shares = _read(name)
    shares /= shares.sum(axis=0)
    people, listed = table["people"].to_numpy().astype(float), np.array(pc.not_equal(table["name"], _OTHER_NAMES))
    female = table["female"].to_numpy()[listed] / 10_000 if "female" in table.column_names else np.empty(0)
    names = table["name"].filter(listed).combine_chunks()
    return NameTable(names, people[listed], shares[:, listed], female, shares @ people)


@cache
def place_table(level: str) -> PlaceTable:
    """`block_group`, `tract` or `zip`."""
    table, people = _read(level)
    return PlaceTable(table["code"].to_numpy(), people / people.sum(axis=1, keepdims=True))


@cache
def population() -> Floats:
    """The people of each race in the tables of places."""
    return np.asarray(_read("zip")[1].sum(axis=1) / PARTS_OF_A_PERSON)


def is_territory(level: str, codes: Codes) -> Flags:
    if level == "zip":
        return np.asarray(np.any([(codes >= low) & (codes <= high) for low, high in _TERRITORY_ZIPS], axis=0))
    return np.asarray(codes // (10**9 if level == "tract" else 10**10) >= _FIRST_TERRITORY)
