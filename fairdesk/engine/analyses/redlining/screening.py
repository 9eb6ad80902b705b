"""The steps from the files to the result: the records, the area, the comparisons, and the counts by tract."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairdesk.engine.analyses.redlining import records
from fairdesk.engine.analyses.redlining.comparison import Comparison, compare, peers_of, tally
from fairdesk.engine.analyses.redlining.records import read_shapes
from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.exhibits.exhibit import Tract
from fairdesk.engine.portfolio.estimation.places import USUAL_MATCH
from fairdesk.engine.reading.table import Flags, Table
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Study

KINDS = {"majority_minority": ("minority", 50), "high_minority": ("minority", 80)}
KINDS["majority_black_hispanic"], REDRAWN = ("black_hispanic", 50), "2022"


@dataclass(frozen=True)
class Screening:
    """The result, or the `reason` for none. The first comparison is of majority-minority applications, in all years."""

    lender: str = ""
    area: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    wider: tuple[Comparison, ...] = ()
    """The same with the counties beside the area."""
    lenders: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """Each one's applications, those inside, and 1 for a peer."""
    tracts: tuple[Tract, ...] = ()
    mapped: tuple[str, ...] = ()
    """The years that the tracts count: those of the latest census."""
    no_map: Message | None = None
    notes: tuple[Message, ...] = ()
    digests: dict[str, str] = field(default_factory=dict)
    reason: Message | None = None


def screen(study: Study, table: Table, progress: Progress) -> Screening:
    """Raises FairDeskError if nothing can be compared."""
    settings, notes, digests = study.redlining, list[Message](), dict[str, str]()
    source = Source(file=settings.market) if settings.market else study.data.model_copy(update={"hmda": False})
    progress.begin(say("task.reading", file=source.file.name))
    market, digests[source.file.name] = records.read_columns(source, records.NEEDED, progress)
    area = records.area_of(rows := records.comparable_records(study, table, market, notes), settings.area)
    rows = rows.assign(in_area=rows.tract.isin(area) | rows.county.isin(area))
    if not (years := sorted(rows.year[rows.own & rows.in_area].unique())):
        raise FairDeskError(say("redlining.none_in_area"))
    rows, leis, lender = rows[rows.year.isin(years)], rows.lei.cat.categories, int(rows.lei.cat.codes[rows.own].iloc[0])
    if unknown := tuple(each for each in settings.peers if each.strip().upper() not in leis):
        raise FairDeskError(say("redlining.unknown_peers", lenders=unknown))
    named = np.asarray(leis.isin([each.strip().upper() for each in settings.peers]))
    try:
        if settings.tracts:
            percent, digests[settings.tracts.name] = records.read_tracts(settings.tracts, progress)
            rows["black_hispanic"] = rows.tract.map(percent)
    except FairDeskError as error:
        notes.append(error.message)
    mapped, shapes = tuple(x for x in years if (x >= REDRAWN) == (years[-1] >= REDRAWN)), pd.DataFrame({"shape": []})
    no_map: Message | None = say("redlining.get_shapes", census="2010" if "" < years[-1] < REDRAWN else "2020")
    try:
        if settings.shapes:
            drawn = rows[rows.in_area & rows.year.isin(mapped)]
            shapes, digests[settings.shapes.name] = read_shapes(settings.shapes, drawn)
            rows, no_map = rows[rows.in_area | rows.county.isin(shapes.county)], None
            shapes = shapes[shapes.county.isin(rows.county)]
    except FairDeskError as error:
        no_map = error.message
    year, lei = (rows[name].cat.codes.to_numpy(int) for name in ("year", "lei"))
    sizes = (np.bincount(lei, rows.in_area & (year == x), len(leis)).astype(float) for x in range(year.max() + 1))
    rows["peer"] = np.array([peers_of(each, lender, named)[0] for each in sizes])[year, lei] & rows.in_area
    within = rows[rows.in_area].assign(n=1, inside=rows.minority > 50)
    lines, wider = tuple(_comparisons(within, lender, named, notes)), list[Comparison]()
    # Without shapes, the file's other counties may lie anywhere.
    unplaced = no_map and rows.county.nunique() > within.county.nunique()
    for each in _comparisons(rows, lender, named, []) if len(within) < len(rows) else ():
        wider.append(replace(each, finding="inconclusive") if unplaced and each.finding == "material" else each)
    by_lender = within.groupby("lei").agg({"n": "sum", "inside": "sum", "peer": "max"})
    lenders = {name: tuple(map(int, counts)) for name, *counts in by_lender.itertuples()}
    tracts = tuple(_tracts(rows[rows.year.isin(mapped)], set(area), shapes[["shape"]]))
    if not no_map and (undrawn := sum(not each.shape for each in tracts)):
        notes.append(say("redlining.undrawn", tracts=undrawn))
    codes = tuple(f"{code:0{5 if code < records.TRACTS_IN_COUNTY else 11}}" for code in area)
    return Screening(leis[lender], codes, lines, tuple(wider), lenders, tracts, mapped, no_map, tuple(notes), digests)


def _comparisons(rows: pd.DataFrame, lender: int, named: Flags, notes: list[Message]) -> Iterator[Comparison]:
    years = {str(year): part for year, part in rows.groupby("year")}
    for kind, (column, least) in (each for each in KINDS.items() if each[1][0] in rows):
        known = {year: part[part[column].notna()] for year, part in years.items()}
        # A file of tracts that lacks many of a year's is of another census, where a code may be another place's.
        known |= {y: x[:0] for y, x in known.items() if x.tract.nunique() < USUAL_MATCH * years[y].tract.nunique()}
        if lost := len(rows) - sum(map(len, known.values())):
            notes.append(say("redlining.unlisted_tracts", rows=lost))
        for name, chosen in (("applications", records.APPLIED), ("originations", records.APPLIED[:1])):
            parts = {year: part[part.action.isin(chosen)] for year, part in known.items()}
            tallies = {year: tally(x, (x[column] > least).to_numpy(), lender, named) for year, x in parts.items()}
            for year in (None, *filter(None, years)):
                yield compare(year, kind, name, [x for y, x in tallies.items() if year in (None, y)], lender)


def _tracts(rows: pd.DataFrame, area: set[int], shapes: pd.DataFrame) -> Iterator[Tract]:
    found = rows.groupby("tract").agg({"minority": "median", "own": "sum", "peer": "sum", "lei": "size"})
    for code, percent, *counts, shape in found.join(shapes, how="outer").astype(object).fillna(0).itertuples():
        in_area, minority = bool(area & {code, code // records.TRACTS_IN_COUNTY}), percent if counts[2] else None
        yield Tract(f"{code:011}", in_area, minority, int(counts[0]), int(counts[1]), int(counts[2]), shape or "")
