"""Reads the files: the market's HMDA records and the lender's own that can be compared, and the tracts' shapes."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import shapefile
import shapely

from fairdesk.engine.base import FairDeskError, Message, Progress, say
from fairdesk.engine.base.errors import naming
from fairdesk.engine.portfolio.estimation.places import USUAL_MATCH, read_codes
from fairdesk.engine.reading.column_types import with_basic_type
from fairdesk.engine.reading.distinct_values import DistinctValues
from fairdesk.engine.reading.formats import read_raw_table
from fairdesk.engine.reading.hmda.fields import CODES, Cells, actions, field_name
from fairdesk.engine.reading.table import Codes, Floats, Table
from fairdesk.engine.study.reading import Source
from fairdesk.engine.study.schema import Study

MINORITY, BLACK_OR_HISPANIC = "tract_minority_population_percent", "black_or_hispanic_percent"
NEEDED = ("lei", "action_taken", "census_tract", MINORITY)
OPTIONAL = ("activity_year", "loan_purpose", "loan_type", "lien_status", "occupancy_type")
APPLIED, TRACTS_IN_COUNTY = actions(1, 2, 3, 4, 5), 10**6


def tract_codes(texts: Sequence[str]) -> Codes:
    return read_codes(DistinctValues(pa.array(texts, pa.large_string()), np.arange(len(texts))), "tract")[0]


def setting_of(path: Path) -> str | None:
    """The key of `[redlining]` that a file could serve for, by its first bytes or, in a zip, its last."""
    with suppress(OSError, zlib.error), path.open("rb") as file:
        head, _, tail = file.read(2**14), file.seek(max(path.stat().st_size - 2**12, 0)), file.read()
        text = (zlib.decompressobj(31).decompress(head) if head[:2] == b"\x1f\x8b" else head + tail).decode("latin-1")
        signs = {"shapes": ".shp" if text[:2] == "PK" else "FeatureCollection", "market": MINORITY}
        return next((key for key, sign in (signs | {"tracts": BLACK_OR_HISPANIC}).items() if sign in text), None)
    return None


def read_columns(source: Source, needed: Sequence[str], progress: Progress) -> tuple[dict[str, Cells], str]:
    """The columns of a file that this analysis reads, and its SHA-256."""
    if not source.file.exists():
        raise FairDeskError(say("file.missing", file=source.file.name))
    with naming(source.file.name):
        table, digest = read_raw_table(source, progress, isolated=False)
    named = {field_name(each.name) or each.name.strip().casefold(): each for each in reversed(table.columns)}
    if lacking := tuple(name for name in needed if name not in named):
        raise FairDeskError(say("redlining.lacks", file=source.file.name, columns=lacking))
    return {x: Cells.of(with_basic_type(named[x]).values) for x in (*needed, *OPTIONAL) if x in named}, digest


def _percentages(cells: Cells) -> Floats:
    numbers = pd.to_numeric(pd.Series(cells.texts).str.replace(",", ".").str.rstrip("% "), errors="coerce")
    return np.asarray(numbers.where(numbers.between(0, 100)).to_numpy(float)[cells.places])


def read_tracts(path: Path, progress: Progress) -> tuple["pd.Series[float]", str]:
    """The percentage of each tract that is Black or Hispanic, and the file's SHA-256."""
    columns, digest = read_columns(Source(file=path), ("census_tract", BLACK_OR_HISPANIC), progress)
    codes = tract_codes(columns["census_tract"].texts)[columns["census_tract"].places]
    by_tract = pd.Series(_percentages(columns[BLACK_OR_HISPANIC]), codes)[codes > 0].groupby(level=0)
    if not by_tract.first().max() > 1 or (by_tract.nunique() > 1).any():
        raise FairDeskError(say("redlining.bad_tracts", file=path.name))
    return by_tract.first(), digest


def _frame(files: list[dict[str, Cells]], lacking: Sequence[str]) -> pd.DataFrame:
    """The rows of the market and then of any file of the lender's, with words for codes."""
    columns: dict[str, Any] = {}
    for name in ("lei", "action_taken", *OPTIONAL):
        parts = [x["lei"].changed(lambda _: "") if name in lacking else x[name] for x in files]
        texts = ([CODES.get(name, {}).get(x, x.upper() if name == "lei" else x) for x in each.texts] for each in parts)
        cells = [pd.Categorical(x)[each.places] for x, each in zip(texts, parts, strict=True)]
        columns[name] = pd.api.types.union_categoricals(cells, sort_categories=True)
    frame = pd.DataFrame(columns).rename(columns={"activity_year": "year", "action_taken": "action"})
    tracts = np.concatenate([tract_codes(x["census_tract"].texts)[x["census_tract"].places] for x in files])
    frame = frame.assign(tract=tracts, county=tracts // TRACTS_IN_COUNTY, mix=frame.groupby([*OPTIONAL[1:]]).ngroup())
    frame["minority"] = pd.Series(percent := _percentages(files[0][MINORITY]))
    known = frame.groupby(["year", "tract"]).minority.transform("first")
    return frame.assign(minority=frame.minority.fillna(known), own=frame.index >= len(percent))


def comparable_records(study: Study, table: Table, market: dict[str, Cells], notes: list[Message]) -> pd.DataFrame:
    """All lenders' applications, of which some are the lender's `own`. An HMDA `table` stands in for its rows."""
    stands_in = study.data.hmda and bool(study.redlining.market)
    columns = {x: table.columns[x].cells for x in market if x in table.columns and study.data.hmda}
    leis = {x.upper() for x in columns["lei"].categories} if "lei" in columns else set()
    if len(leis) > 1 or not (lei := (study.redlining.lender or min(leis, default="")).strip().upper()):
        raise FairDeskError(say("redlining.which_lender"))
    if stands_in and "census_tract" not in columns:
        raise FairDeskError(say("redlining.lacks", file=table.file, columns=("census_tract",)))
    own = {name: Cells([*cells.categories, ""], cells.codes) for name, cells in columns.items()}
    if lacking := tuple(name for name in OPTIONAL if name not in (own if stands_in else market)):
        notes.append(say("redlining.without_fields", columns=lacking))
    rows = _frame([market, own | {"lei": Cells([lei], np.zeros(table.rows, int))}] if stands_in else [market], lacking)
    rows = rows[rows.action.isin(APPLIED) & (rows.lei != "")]
    held = set(rows.action[~rows.own].unique())
    listed = rows.lei.isin([lei, *leis] if stands_in else [lei]) & ~rows.own
    if stands_in:
        # The lender's own file may be an extract too, which its rows of the market show.
        held -= set() if table.layout.hmda == "register" else set(rows.action[listed]) - set(rows.action[rows.own])
        notes.append(say("redlining.stands_in", lender=lei, own=int(rows.own.sum()), listed=int(listed.sum())))
    rows = rows[~listed] if stands_in else rows.assign(own=listed)
    if not rows.own.any() or rows.own.all():
        raise FairDeskError(say("redlining.one_lender" if rows.own.any() else "redlining.no_lender", lender=lei))
    if len(held) < len(APPLIED):
        notes.append(say("redlining.some_actions", actions=tuple(n for n, x in enumerate(APPLIED, 1) if x in held)))
    ours, theirs = (tuple(sorted(rows.year[side].unique())) for side in (rows.own, ~rows.own))
    if not (years := set(ours) & set(theirs)):
        raise FairDeskError(say("redlining.other_years", own=ours, market=theirs))
    kept = rows.action.isin(held)
    for cause, passes in (("year", rows.year.isin(years)), ("tract", rows.tract > 0), ("market", rows.minority >= 0)):
        if (lost := kept & ~passes).any():
            notes.append(say(f"redlining.without_{cause}", own=int((lost & rows.own).sum()), all=int(lost.sum())))
        kept &= passes
    return rows[kept]


def area_of(rows: pd.DataFrame, named: Sequence[object]) -> list[int]:
    """The codes of the counties or tracts named, or else of the counties that give nine tenths of its applications."""
    texts, known = [str(each).strip() for each in named], set(rows.county.unique())
    codes = [int(x) if x.isdecimal() and len(x) <= 5 else int(tract_codes([x])[0]) for x in texts]
    if unknown := [x for x, code in zip(texts, codes, strict=True) if not known & {code, code // TRACTS_IN_COUNTY}]:
        raise FairDeskError(say("redlining.unknown_area", places=tuple(unknown[:5])))
    sizes = rows[rows.own].groupby("county").size().sort_values(ascending=False, kind="stable")
    return codes or sorted(sizes.index[10 * (sizes.cumsum() - sizes) < 9 * sizes.sum()].tolist())


def _features(content: bytes) -> list[tuple[dict[str, Any], Any]]:
    if not content.startswith(b"PK"):
        return [(each["properties"], each["geometry"]) for each in json.loads(content)["features"] if each["geometry"]]
    archive = ZipFile(BytesIO(content))
    names = sorted(x for x in archive.namelist() if not x.startswith("__MACOSX"))
    shp, dbf = ([BytesIO(archive.read(x)) for x in names if x.lower().endswith(end)] for end in (".shp", ".dbf"))
    readers = [shapefile.Reader(shp=x, dbf=y, encodingErrors="replace") for x, y in zip(shp, dbf, strict=True)]
    return [(x.record.as_dict(), x.shape) for each in readers for x in each if x.record and x.shape and x.shape.points]


def read_shapes(path: Path, area: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The simplified `shape` as WKT, by tract, in and beside the counties of the area's records. And the SHA-256."""
    try:
        features = _features(content := path.read_bytes())
        ids = [next(str(v) for k, v in x.items() if k.upper() in ("GEOID", "GEOID20", "GEOID10")) for x, _ in features]
        found = pd.Series([shapely.geometry.shape(each) for _, each in features], tract_codes(ids), object)
        found = found[(shapely.area(found.to_numpy()) > 0) & (found.index > 0) & ~found.index.duplicated()]
    except Exception:  # A damaged file can raise nearly anything in zipfile, json, pyshp or Shapely.
        found = pd.Series()
    if found.empty:
        raise FairDeskError(say("redlining.no_shapes" if path.exists() else "file.missing", file=path.name))
    county, polygons = found.index.to_numpy() // TRACTS_IN_COUNTY, found.to_numpy()
    within, wanted = np.isin(county, area.county.unique()), area.tract[area.county.isin(county)].drop_duplicates()
    if (matched := int(wanted.isin(found.index).sum())) < max(1, USUAL_MATCH * len(wanted)):
        key = "redlining.other_census" if within.any() else "redlining.other_state"
        raise FairDeskError(say(key, file=path.name, found=matched, tracts=len(wanted)))
    touching = shapely.STRtree(polygons[within]).query(polygons[~within], "intersects")[0]
    polygons = polygons[kept := within | np.isin(county, county[~within][touching])]
    if np.abs(bounds := shapely.total_bounds(polygons)).max() <= 180:
        # Degrees are projected, so that a mile is as long east as north.
        scale = np.cos(np.radians(bounds[1::2].mean()))
        polygons = shapely.transform(polygons, lambda xy: np.c_[xy[:, 0] % 360 * scale, xy[:, 1]])
    texts = shapely.to_wkt(shapely.simplify(polygons, np.sqrt(shapely.area(polygons)) / 60), rounding_precision=5)
    return pd.DataFrame({"shape": texts, "county": county[kept]}, found.index[kept]), sha256(content).hexdigest()
