"""Made-up HMDA markets and their tracts' shapes, and the redlining analysis run alone."""

import io
import json
import zipfile

import pandas as pd
import shapefile

from fairdesk.engine.analyses.redlining.screening import screen
from fairdesk.engine.base import Progress
from fairdesk.engine.reading.loading import study_table
from fairdesk.engine.study import parse_study

WHITE, MIXED, BLACK, NEXT_DOOR, FAR = 1001000100, 1001000200, 1001000300, 1003000100, 1005000100
MINORITY = {WHITE: 10, MIXED: 60, BLACK: 90, NEXT_DOOR: 95, FAR: 95}
SQUARES = {WHITE: 0, MIXED: 1, BLACK: 2, NEXT_DOOR: 3, FAR: 9}
USUAL = {"activity_year": 2023, "action_taken": 1, "loan_purpose": 1, "loan_type": 1, "lien_status": 1}
USUAL |= {"occupancy_type": 1}
PEERS = {"B": {WHITE: 50, MIXED: 30, BLACK: 20}, "C": {WHITE: 25, BLACK: 25}, "D": {WHITE: 100, MIXED: 100}}
"""Exactly a half, once and twice the size of `OWN`."""
OWN = {"A": {WHITE: 80, MIXED: 15, BLACK: 5}}
NOT_PEERS = {"E": {WHITE: 49}, "F": {WHITE: 101, BLACK: 100}}


def records(lenders, **fields):
    """Each lender's applications by tract, as the Data Browser has them, but that the tracts lack their first zero."""
    rows = [(lei, tract) for lei, tracts in lenders.items() for tract, n in tracts.items() for _ in range(n)]
    frame = pd.DataFrame(rows, columns=["lei", "census_tract"]).assign(**USUAL | fields)
    sex = ["Female" if row % 2 else "Male" for row in range(len(frame))]
    return frame.assign(derived_sex=sex, tract_minority_population_percent=frame.census_tract.map(MINORITY))


def market(*more):
    return pd.concat([records(OWN | PEERS | NOT_PEERS), *more], ignore_index=True)


def study_of(file, lei="A", **redlining):
    existing = {"decision": "action_taken", "approved": ["Originated"]}
    data = {"file": str(file), "hmda": True, "lender": lei}
    return parse_study(
        {"data": data, "attribute": {"column": "derived_sex"}, "existing": existing, "redlining": redlining}
    )


def screened(file, lei="A", **redlining):
    return screen(study := study_of(file, lei, **redlining), study_table(study), Progress())


def square(place):
    x = -86.0 + place / 10
    return [(x, 32.0), (x, 32.1), (-86.0 + (place + 1) / 10, 32.1), (-86.0 + (place + 1) / 10, 32.0), (x, 32.0)]


def zipped(path, rings):
    """A shapefile of a ring for each tract, as the Census Bureau zips one."""
    parts = {name: io.BytesIO() for name in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts) as writer:
        writer.field("GEOID", "C", 11)
        for tract, ring in rings.items():
            writer.poly([ring])
            writer.record(f"{tract:011}")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("tracts.shp.iso.xml", "<about/>")
        for name, part in parts.items():
            archive.writestr(f"tracts.{name}", part.getvalue())
    return path


def shapes(folder, squares=SQUARES):
    return zipped(folder / "shapes.zip", {tract: square(place) for tract, place in squares.items()})


def geojson(folder):
    features = [
        {"properties": {"GEOID": tract}, "geometry": {"type": "Polygon", "coordinates": [square(place)]}}
        for tract, place in SQUARES.items()
    ]
    (path := folder / "shapes.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path
