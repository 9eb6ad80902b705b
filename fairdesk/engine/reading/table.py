"""The typed table, with the record of how its file was read."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairdesk.engine.base import FairDeskError, Message, nearest, say
from fairdesk.engine.study.cells import Cell, cell_key, cell_text
from fairdesk.engine.study.reading import ColumnType, DateOrder, DecimalMark

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.signedinteger]
Columns = dict[str, ColumnType]


@dataclass(frozen=True)
class Notation:
    """How a file writes a column: what settles 1.234 and 01/02/2024, and whether value `labels` stand for its codes.

    The `decimal` mark is `stated` if the study set it. `thousands` is whether any number reaches 1,000. `heading`
    is the file's own, where it has a line break or the like that the column's name has not. Numbers are
    `formatted` if some have a sign or a separator that a database would not read, as in 28.5% or $85,000.
    """

    decimal: DecimalMark | None = None
    stated: bool = False
    thousands: bool = False
    date_order: DateOrder | None = None
    labels: bool = False
    heading: str | None = None
    formatted: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """A typed column. A number column has `numbers`, and `text` only for the words among them, such as `Exempt`.

    A text column has `text` alone, with one category for all the spellings that share a `cell_key`.
    A date column has `numbers`, as whole days since 1970, and `text` for the words among them.
    What is missing is NaN in both. A column that can be read in two ways stays text, and has a `question`.

    Where a large file's rows are pooled, `copies` is each pool's size. A column with a `spread` holds each pool's
    mean, and `spread` its variance.
    """

    name: str
    type: ColumnType
    numbers: Floats | None = None
    text: pd.Categorical | None = None
    question: Message | None = None
    copies: Codes | None = None
    spread: Floats | None = None
    notation: Notation = Notation()
    private: frozenset[str] = frozenset()
    """The keys of words that are a few customers' own, however many rows those have."""

    def __len__(self) -> int:
        return len(self.numbers) if self.numbers is not None else len(self.cells)

    @property
    def floats(self) -> Floats:
        """Each cell's number, whatever the type. A text column has NaN alone."""
        return np.full(len(self), np.nan) if self.numbers is None else self.numbers

    @cached_property
    def cells(self) -> pd.Categorical:
        """Each cell as it is shown, whatever the type. The categories are in the type's order, and may be unused."""
        if self.numbers is None:
            assert self.text is not None
            return self.text
        codes, distinct = pd.factorize(self.numbers, sort=True)
        if self.type == "date":
            shown = distinct.astype(np.int64).astype("datetime64[D]").astype(str).tolist()
        else:
            shown = [cell_text(number) for number in distinct.tolist()]
        if self.text is not None:
            codes = np.where(self.text.codes >= 0, self.text.codes.astype(np.int64) + len(shown), codes)
            shown += list(self.text.categories)
        return pd.Categorical.from_codes(codes, pd.Index(shown, dtype=str))

    @cached_property
    def keys(self) -> list[str]:
        """The `cell_key` of each category of `cells`."""
        return [cell_key(shown) for shown in self.cells.categories.tolist()]

    def is_empty(self) -> Flags:
        """A mask of the cells that have neither a number nor a word."""
        no_number = True if self.numbers is None else np.isnan(self.numbers)
        return np.asarray(no_number & (True if self.text is None else self.text.codes < 0))

    def is_among(self, values: Iterable[Cell]) -> Flags:
        """A mask of the cells that a person would read as one of `values`. The number 7 matches the text `007`."""
        values = tuple(values)
        wanted = {cell_key(value) for value in values}
        found = np.zeros(len(self), bool)
        if self.type == "number":
            numbers = pd.to_numeric(pd.Series([key.replace(",", ".") for key in wanted]), errors="coerce")
            found = np.isin(self.floats, numbers.to_numpy(float))
        cells = self.text if self.type == "number" else self.cells
        if cells is not None:
            whole = {cell_key(value) for value in values if not isinstance(value, str)}
            keys = map(cell_key, cells.categories.tolist())
            hits = [key in wanted or (key.isdigit() and (key.lstrip("0") or "0") in whole) for key in keys]
            found |= np.array([*hits, False])[cells.codes]
        return found

    def count(self, where: Flags) -> int:
        """The number of the file's rows selected, counting pooled copies."""
        return int(where.sum() if self.copies is None else self.copies[where].sum())

    def count_by(self, codes: Codes, size: int = 0) -> Codes:
        """The file's rows for each code. A negative code is not counted."""
        copies = None if self.copies is None else self.copies[codes >= 0]
        return np.bincount(codes[codes >= 0], copies, size).astype(np.intp)

    def take(self, rows: Codes) -> "Column":
        arrays = {name: getattr(self, name) for name in ("numbers", "text", "copies", "spread")}
        return replace(self, **{name: array[rows] for name, array in arrays.items() if array is not None})


@dataclass(frozen=True)
class Step:
    """One line of the row reconciliation. An `aside` counts rows that were kept, so is not in the sum."""

    step: Message
    rows: int
    aside: bool = False


@dataclass(frozen=True)
class Layout:
    """How a file was read, in the terms of `Source`. What does not apply to its format is None.

    `hmda` is the layout of a file that was read as HMDA: "register", "modified" or "export".
    `lenders` are the LEI and the name on each of its transmittal sheets.
    """

    format: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    hmda: str | None = None
    lenders: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A file's typed columns.

    `steps` starts with the file's rows and counts each kind that was left out; `notes` are warnings for the user. A
    part of a table has `places`: where each of its rows stood in the table as it was read, from 0.
    """

    file: str
    rows: int
    columns: Mapping[str, Column]
    sha256: str = ""
    steps: tuple[Step, ...] = ()
    notes: tuple[Message, ...] = ()
    layout: Layout = Layout()
    demographics_sha256: str = ""
    places: Codes | None = None

    def find(self, name: str) -> Column | None:
        own = matching_name(name, self.columns)
        return None if own is None else self.columns[own]

    def column(self, name: str, setting: str | None = None) -> Column:
        if (found := self.find(name)) is not None:
            return found
        raise unknown_column(self.file, name, self.columns, setting)

    def with_column(self, column: Column) -> "Table":
        """With that column added, or in place of the one of its name."""
        return replace(self, columns={**self.columns, column.name: column})

    def count(self, where: Flags) -> int:
        return next(iter(self.columns.values())).count(where)

    def take(self, rows: Codes, lazy: bool = False) -> "Table":
        columns = LazyRows(self.columns, rows) if lazy else {name: x.take(rows) for name, x in self.columns.items()}
        return replace(self, rows=len(rows), columns=columns, places=self.places_of(rows))

    def places_of(self, rows: Codes) -> Codes:
        return rows if self.places is None else self.places[rows]


class LazyRows(Mapping[str, Column]):
    """A lazy row subset of a large table. Plain number columns are copied on each access, not cached."""

    def __init__(self, columns: Mapping[str, Column], rows: Codes) -> None:
        self._columns, self._rows = columns, rows
        self._kept: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name in self._kept:
            return self._kept[name]
        column = self._columns[name].take(self._rows)
        return column if column.type == "number" and column.text is None else self._kept.setdefault(name, column)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def matching_name(name: str, known: Collection[str]) -> str | None:
    """The column that a name refers to. Letter case and spaces count only where they tell two columns apart."""
    alike = [name] if name in known else [own for own in known if cell_key(own) == cell_key(name)]
    return alike[0] if len(alike) == 1 else None


def unknown_column(file: str, name: str, known: Iterable[str], setting: str | None) -> FairDeskError:
    known = tuple(known)
    if close := nearest(name, known, 0.0 if len(known) > 12 else 0.4):
        return FairDeskError(say("column.misspelt", file=file, column=name, nearest=close), setting)
    return FairDeskError(say("column.unknown", file=file, column=name, known=known), setting)
