"""Reads the tracts' shapes, from a zipped shapefile or GeoJSON."""

import io
import json
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import shapely
from shapely.geometry import shape

from fairdesk.engine.analyses.redlining.records import TRACTS_IN_COUNTY, tract_codes
from fairdesk.engine.base import FairDeskError, say

DETAIL = 50
"""A simplified outline strays from the true one by the tract's width over this, at most."""


def _features(content: bytes) -> list[tuple[dict[str, Any], Any]]:
    import shapefile

    if not content.startswith(b"PK"):
        return [(each["properties"], each["geometry"]) for each in json.loads(content)["features"]]
    archive = ZipFile(io.BytesIO(content))
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    shp, dbf = (sorted(name for name in names if name.lower().endswith(end)) for end in (".shp", ".dbf"))
    parts = ((io.BytesIO(archive.read(x)), io.BytesIO(archive.read(y))) for x, y in zip(shp, dbf, strict=True))
    readers = [shapefile.Reader(shp=x, dbf=y, encodingErrors="replace") for x, y in parts]
    return [(x.record.as_dict(), x.shape) for each in readers for x in each if x.record and x.shape and x.shape.points]


def read_shapes(path: Path, counties: Collection[int]) -> tuple["pd.Series[Any]", str]:
    """The shapes of those counties' tracts, by code, and the file's SHA-256."""
    try:
        features = _features(content := path.read_bytes())
        ids = (next((v for k, v in x.items() if k.upper() in ("GEOID", "GEOID20", "GEOID10")), "") for x, _ in features)
        codes = tract_codes([str(each) for each in ids]).tolist()
        found = {
            x: shape(y) for x, (_, y) in zip(codes, features, strict=True) if y and x // TRACTS_IN_COUNTY in counties
        }
        shapes = pd.Series({code: each for code, each in found.items() if each.area > 0}, dtype=object)
    # A damaged file can raise nearly anything in zipfile, json, pyshp or Shapely.
    except Exception as error:
        raise FairDeskError(say("redlining.no_shapes", file=path.name)) from error
    if shapes.empty:
        key = "redlining.other_state" if max(codes, default=0) > 0 and not found else "redlining.no_shapes"
        raise FairDeskError(say(key, file=path.name))
    return shapes, sha256(content).hexdigest()


def counties_touching(shapes: "pd.Series[Any]", counties: Collection[int]) -> set[int]:
    """The counties that have a tract beside one of those counties'."""
    of_tract, polygons = shapes.index.to_numpy() // TRACTS_IN_COUNTY, shapes.to_numpy()
    within = np.isin(of_tract, list(counties))
    found = shapely.STRtree(polygons[within]).query(polygons[~within], "intersects")[0]
    return set(of_tract[~within][found].tolist())


def simplified(shapes: "pd.Series[Any]") -> "pd.Series[str]":
    """Each shape as WKT, with few points. Degrees are projected, so that a mile is as long east as north."""
    polygons = shapes.to_numpy()
    west, south, east, north = shapely.total_bounds(polygons)
    if max(-west, east) <= 180 and max(-south, north) <= 90:
        scale = np.cos(np.radians((south + north) / 2))
        polygons = shapely.transform(polygons, lambda xy: np.c_[xy[:, 0] % 360 * scale, xy[:, 1]])
    polygons = shapely.simplify(polygons, np.sqrt(shapely.area(polygons)) / DETAIL)
    return pd.Series(shapely.to_wkt(polygons, rounding_precision=5), shapes.index)
