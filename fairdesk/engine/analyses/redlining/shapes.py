"""Reads the tracts' shapes, from a zipped shapefile or GeoJSON."""

import json
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import shapefile
import shapely

from fairdesk.engine.analyses.redlining.records import TRACTS_IN_COUNTY, tract_codes
from fairdesk.engine.base import FairDeskError, say
from fairdesk.engine.portfolio.estimation.places import USUAL_MATCH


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
