"""The steps from the files to the result: the records, the area, the comparisons, and the counts by tract."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fairdesk.engine.analyses.redlining import records, shapes
from fairdesk.engine.analyses.redlining.comparison import Comparison, compare, peers_of, tally
from fairdesk.engine.analyses.redlining.records import APPLIED, TRACTS_IN_COUNTY
from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.portfolio.estimation.places import USUAL_MATCH
from fairdesk.engine.reading.table import Flags, Table
from fairdesk.engine.stats.intervals import Estimate
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Study

KINDS = {"majority_minority": ("minority", 50), "high_minority": ("minority", 80)}
KINDS["majority_black_hispanic"] = "black_hispanic", 50
"""Each kind of tract: the column of a percentage, and what it must exceed."""
BANDS = (0, 20, 50, 80, 100)
REDRAWN = "2022"


@dataclass(frozen=True)
class Lender:
    lei: str
    n: int
    inside: int
    is_peer: bool


@dataclass(frozen=True)
class Tract:
    """A tract's applications: the lender's `own`, its `peers`' and the whole `market`'s. Its `shape` is WKT."""

    code: str
    in_area: bool
    minority: float | None
    own: int
    peers: int
    market: int
    shape: str


@dataclass(frozen=True)
class Screening:
    """The result, or the `reason` why there is none. `wider` takes in the counties `beside` the area.

    The first comparison is that of applications from majority-minority tracts, over all years. `bands` are the
    lender's applications and its peers' in each of `BANDS`. `tracts` are those of the latest census, in `mapped` years.
    """

    lender: str = ""
    area: tuple[str, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    beside: tuple[str, ...] = ()
    wider: tuple[Comparison, ...] = ()
    lenders: tuple[Lender, ...] = ()
    bands: tuple[tuple[int, ...], ...] = ()
    tracts: tuple[Tract, ...] = ()
    mapped: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    reason: Message | None = None
    no_map: Message | None = None
    digests: dict[str, str] = field(default_factory=dict)


def screen(study: Study, table: Table, progress: Progress) -> Screening:
    """Raises FairDeskError if nothing can be compared."""
    settings, notes, digests = study.redlining, list[Message](), dict[str, str]()
    as_text = study.data.model_copy(update={"hmda": False})
    source = Source(file=settings.market) if settings.market else as_text
    market, digests[source.file.name] = records.read_columns(source, records.NEEDED, progress)
    rows, lei = records.comparable_records(study, table, market, notes)
    area = records.area_of(rows, settings.area)
    rows = rows.assign(county=rows.tract // TRACTS_IN_COUNTY)
    rows["in_area"] = rows.tract.isin(area) | rows.county.isin(area)
    if not (rows.own & rows.in_area).any():
        raise FairDeskError(say("redlining.none_in_area"))
    leis, peers = rows.lei.cat.categories, {each.strip().upper() for each in settings.peers} - {lei}
    if unknown := tuple(sorted(peers - set(leis))):
        raise FairDeskError(say("redlining.unknown_peers", lenders=unknown))
    if settings.tracts:
        try:
            percent, digests[settings.tracts.name] = records.read_tracts(settings.tracts, progress)
            rows["black_hispanic"] = rows.tract.map(percent)
        except FairDeskError as error:
            notes.append(error.message)
    years = tuple(sorted(rows.year[rows.own].unique()))
    mapped = tuple(year for year in years if (year >= REDRAWN) == (years[-1] >= REDRAWN))
    counties, near, polygons = set(rows.county[rows.in_area].unique()), set(rows.county.unique()), None
    no_map: Message | None = say("redlining.get_shapes", census="2010" if "" < years[-1] < REDRAWN else "2020")
    if settings.shapes:
        try:
            found, digests[settings.shapes.name] = shapes.read_shapes(records.existing(settings.shapes), near)
            _check_shapes(found, rows.tract[rows.in_area & rows.year.isin(mapped)], settings.shapes.name, notes)
            near, polygons, no_map = counties | shapes.counties_touching(found, counties), found, None
        except FairDeskError as error:
            no_map = error.message
    progress.check()
    rows, lender, named = rows[rows.county.isin(near)], int(leis.get_indexer(pd.Index([lei]))[0]), leis.isin(peers)
    within, is_peer = rows[rows.in_area], np.zeros(len(rows), bool)
    within = within.assign(peer=_from_peers(within, lender, named))
    is_peer[rows.in_area] = within.peer
    wider = () if rows.in_area.all() else tuple(_comparisons(rows, lender, named, []))
    if polygons is None:
        # Without shapes, the file's other counties may lie anywhere.
        wider = tuple(replace(x, finding="inconclusive") if x.finding == "material" else x for x in wider)
    by_lender = within.assign(inside=within.minority > 50).groupby("lei")
    counts = by_lender.agg(n=("inside", "size"), inside=("inside", "sum"), peer=("peer", "any"))
    band = np.searchsorted(BANDS[1:-1], within.minority)
    return Screening(
        lei,
        tuple(f"{code:0{5 if code < TRACTS_IN_COUNTY else 11}}" for code in area),
        tuple(_comparisons(within, lender, named, notes)),
        tuple(f"{code:05}" for code in sorted(rows.county[~rows.in_area].unique())),
        wider,
        tuple(Lender(*line) for line in counts.sort_values("n", ascending=False, kind="stable").itertuples()),
        tuple(tuple(np.bincount(band[x], minlength=len(BANDS) - 1).tolist()) for x in (within.own, within.peer)),
        _tracts(rows.assign(peer=is_peer)[rows.year.isin(mapped)], area, polygons),
        mapped,
        tuple(dict.fromkeys(notes)),
        no_map=no_map,
        digests=digests,
    )


def _check_shapes(polygons: "pd.Series[Any]", tracts: "pd.Series[int]", file: str, notes: list[Message]) -> None:
    """An area may reach into a state that the file lacks, but the counties that it has must be of this census."""
    codes, drawn = tracts.unique(), polygons.index.to_numpy()
    found, covered = np.isin(codes, drawn), np.isin(codes // TRACTS_IN_COUNTY, drawn // TRACTS_IN_COUNTY)
    if found.sum() < max(1, USUAL_MATCH * covered.sum()):
        key = "redlining.other_census" if covered.any() else "redlining.other_state"
        raise FairDeskError(say(key, file=file, found=int(found.sum()), tracts=int(covered.sum())))
    if not found.all():
        notes.append(say("redlining.undrawn", file=file, tracts=int((~found).sum())))


def _from_peers(rows: pd.DataFrame, lender: int, named: Flags) -> Flags:
    """Whether each application is from a peer of its year."""
    found, codes = np.zeros(len(rows), bool), rows.lei.cat.codes.to_numpy()
    for places in rows.groupby("year").indices.values():
        found[places] = peers_of(np.bincount(codes[places], minlength=len(named)) * 1.0, lender, named)[0][
            codes[places]
        ]
    return found


def _comparisons(rows: pd.DataFrame, lender: int, named: Flags, notes: list[Message]) -> Iterator[Comparison]:
    years = {str(year): part for year, part in rows.groupby("year") if part.own.any()}
    for kind, (column, least) in (each for each in KINDS.items() if each[1][0] in rows):
        known = {year: part[part[column].notna()] for year, part in years.items()}
        # A file of tracts that lacks many of a year's is of another census, where a code may be another place's.
        known = {y: x for y, x in known.items() if x.tract.nunique() >= USUAL_MATCH * years[y].tract.nunique()}
        if lost := sum(map(len, years.values())) - sum(map(len, known.values())):
            notes.append(say("redlining.unlisted_tracts", rows=lost))
        for name, chosen in (("applications", APPLIED), ("originations", APPLIED[:1])):
            parts = {year: part[part.action.isin(chosen)] for year, part in known.items()}
            tallies = {year: tally(x, (x[column] > least).to_numpy(), lender, named) for year, x in parts.items()}
            for year in (None, *filter(None, years)):
                line, own = Comparison(year, kind, name), [x for y, x in tallies.items() if year in (None, y)]
                absent = Estimate(reason=say("redlining.reason.unlisted"))
                yield compare(line, own, lender) if own else replace(line, odds=absent)


def _tracts(rows: pd.DataFrame, area: list[int], polygons: "pd.Series[Any] | None") -> tuple[Tract, ...]:
    sums = {"own": ("own", "sum"), "peers": ("peer", "sum"), "market": ("own", "size")}
    found = rows.sort_values("year", kind="stable").groupby("tract").agg(minority=("minority", "last"), **sums)
    if polygons is not None:
        drawn = np.isin(polygons.index.to_numpy() // TRACTS_IN_COUNTY, rows.county.unique())
        found = found.join(shapes.simplified(polygons[drawn]).rename("wkt"), how="outer")
    found = found.assign(wkt=found.get("wkt", "")).fillna(dict.fromkeys(sums, 0) | {"wkt": ""})
    named = set(area)
    return tuple(
        Tract(
            f"{code:011}",
            bool(named & {code, code // TRACTS_IN_COUNTY}),
            None if np.isnan(share) else share,
            int(own),
            int(peers),
            int(market),
            wkt,
        )
        for code, share, own, peers, market, wkt in found.itertuples()
    )
