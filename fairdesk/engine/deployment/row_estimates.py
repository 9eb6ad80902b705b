"""Each applicant's estimated race and sex as a table, for `fairdesk estimate`, the window and Python."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fairdesk.engine.base import ENGLISH, FairDeskError, Message, Progress, naming, say
from fairdesk.engine.exhibits.sheet import Sheet, as_text
from fairdesk.engine.portfolio.census import RACE_KEYS
from fairdesk.engine.portfolio.estimation.bisg import BASES, COMPANY, NONE, CensusLookup, match_rates
from fairdesk.engine.portfolio.estimation.places import distinct_cells
from fairdesk.engine.reading.column_types import with_basic_type
from fairdesk.engine.reading.distinct_values import DistinctValues, as_texts, distinct_values
from fairdesk.engine.reading.formats import read_raw_table
from fairdesk.engine.reading.numbers import matches
from fairdesk.engine.reading.raw_table import Array, unique_names
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.reading.typed_formats import read_frame
from fairdesk.engine.study.estimation import Estimation
from fairdesk.engine.study.parsing import parse_section
from fairdesk.engine.study.profile import Profile
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Attribute

DECIMALS = 6


@dataclass(frozen=True, eq=False)
class RowEstimates:
    """Each applicant's estimated groups.

    `columns` has a line for each row. The first of `notes` gives the match rates.
    """

    columns: dict[str, Array]
    notes: tuple[Message, ...]

    @property
    def sheet(self) -> Sheet:
        rounded = (pc.round(x, DECIMALS) if pa.types.is_floating(x.type) else x for x in self.columns.values())
        return Sheet("estimates", tuple(self.columns), list(zip(*(each.to_pylist() for each in rounded), strict=True)))

    def csv(self) -> bytes:
        def written(name: str, values: Array) -> Array:
            if pa.types.is_floating(values.type):
                # Whole millionths are exact as decimals, which are written several times as fast as doubles.
                whole = pc.cast(pc.round(pc.multiply(values, 10**DECIMALS)), pa.int32())
                return whole.view(pa.decimal32(9, DECIMALS))
            if name == "basis" or not (risky := matches(values, r"^ *[=+@\t\r-]")).any():
                return values
            safe = pa.array(map(as_text, values.filter(risky).to_pylist()), values.type)
            return pc.replace_with_mask(values, pa.array(risky), safe)

        content = pa.BufferOutputStream()
        csv.write_csv(pa.table({as_text(name): written(name, each) for name, each in self.columns.items()}), content)
        return bytes(content.getvalue())


def estimate(
    applicants: pd.DataFrame,
    *,
    surname: str,
    first_name: str | None = None,
    block_group: str | None = None,
    tract: str | None = None,
    zip: str | None = None,
    id: str | None = None,
    places: str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """The table that `fairdesk estimate` writes, on the same index. The arguments but `places` name columns.

    `attrs["notes"]` has the match rates and the warnings. Raises FairDeskError where a column is absent.
    """
    names = {"surname": surname, "first_name": first_name, "block_group": block_group, "tract": tract, "zip": zip}
    sources = Estimation.model_validate(names | {"places": places})
    header = _header("DataFrame", list(map(str, applicants.columns)))
    wanted = {name: _place(header, name) for name in (*sources.sources.values(), *filter(None, [id]))}
    read = read_frame(applicants.iloc[:, list(wanted.values())]).columns
    columns = {name: with_basic_type(read[place]).values for place, name in enumerate(wanted)}
    found = _estimated(header.file, sources, lambda name: distinct_values(columns[name]), len(applicants), None)
    frame: pd.DataFrame = pa.table(found.columns).to_pandas().astype({"basis": "str"}).set_axis(applicants.index)
    if id:
        frame.insert(0, _id_heading(id), applicants.iloc[:, wanted[id]].array)
    frame.attrs = {"notes": [ENGLISH.render(note) for note in found.notes]}
    return frame


def estimate_file(path: Path, sources: Estimation, id: str | None, progress: Progress) -> RowEstimates:
    """Only the columns that are named are parsed."""
    with naming(path.name):
        raw = read_raw_table(Source(file=path), progress, isolated=False)[0]
    header = _header(path.name, [column.name for column in raw.columns])

    def values(name: str) -> Array:
        return with_basic_type(raw.columns[_place(header, name)]).values

    ids = (header.column(id).name, as_texts(values(id))) if id else None
    found = _estimated(path.name, sources, lambda name: distinct_values(values(name)), raw.rows, ids)
    passed_over = (say("apply.passed_over", step=each.step, rows=each.rows) for each in raw.steps)
    return replace(found, notes=(*found.notes, *passed_over))


def estimate_table(table: Table, sources: Estimation, id: str | None) -> RowEstimates:
    ids = None
    if id:
        cells = distinct_cells(table.column(id))
        ids = table.column(id).name, cells.texts.take(cells.codes)
    return _estimated(table.file, sources, lambda name: distinct_cells(table.column(name)), table.rows, ids)


def listed_sources(attributes: list[dict[str, Any]], profile: Profile) -> Estimation:
    """The columns of a study's estimated race, or else of its estimated sex. `attributes` are as in its file."""
    for kind, needed in (("race", "surname"), ("sex", "first_name")):
        for attribute in (each for each in attributes if each.get("estimate") == kind and needed in each):
            if kind == "race" and not profile.may_estimate_race:
                raise FairDeskError(say("estimate.unlawful", profile=profile.name))
            return parse_section(Attribute, attribute)
    raise FairDeskError(say("estimate.no_attribute"))


def _header(file: str, names: list[str]) -> Table:
    return Table(file, 0, {name: Column(name, "text") for name in unique_names(names)[0]})


def _place(header: Table, name: str) -> int:
    return list(header.columns).index(header.column(name).name)


def _id_heading(name: str) -> str:
    return f"{name}_id" if name == "basis" or name.startswith("pr_") else name


def _estimated(
    file: str, sources: Estimation, cells: Callable[[str], DistinctValues], rows: int, ids: tuple[str, Array] | None
) -> RowEstimates:
    """A row with nothing to go by has no probabilities. With no surname, only sex is estimated."""
    if not rows:
        raise FairDeskError(say("in_file", file=file, problem=say("read.no_rows")))
    lookup = CensusLookup(sources, cells, rows)
    found = lookup.race() if sources.surname else lookup.sex()
    unknown, columns = (found.basis == NONE) | (found.basis == COMPANY), {}
    if ids:
        columns[_id_heading(ids[0])] = ids[1].combine_chunks() if isinstance(ids[1], pa.ChunkedArray) else ids[1]
    if sources.surname:
        columns |= {f"pr_{key}": pa.array(found.chances[at], mask=unknown) for at, key in enumerate(RACE_KEYS)}
    columns["basis"] = pa.DictionaryArray.from_arrays(found.basis.astype(np.int8), BASES)
    if sources.first_name:
        columns["pr_female"] = pa.array(lookup.sex().chances[0], mask=lookup.names.first_name < 0)
    bases = Counter(dict(zip(BASES, np.bincount(found.basis).tolist(), strict=False)))
    figures = {"rows": rows, "known": int((~unknown).sum())}
    headline = say("estimate.done", file=file, shares=match_rates(bases), **figures)
    return RowEstimates(columns, (headline, *lookup.notes(), say("estimate.caution")))
