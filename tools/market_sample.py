"""Makes up the mortgage sample's market and town: `python -m tools.market_sample`. No lender or tract is real."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray
from scipy.special import expit

FOLDER, ROWS = Path(__file__).resolve().parents[1] / "resources" / "samples", 20_000
LENDER, YEARS, TRACTS = "MADEUP00000000000001", (2023, 2024), 150
PLANTED_ODDS = 0.42
"""The lender's applications from a tract are multiplied by its power of 0.6 over 50% minority, and of 2 over 80%."""
OTHERS = (17_000, 14_000, 12_500, 11_000, *(int(6000 * 0.85**place) for place in range(28)))
"""The other lenders' applications. The first four are the lender's peers."""


def town(draw: np.random.Generator) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
    """Tracts that grow from the centre outwards, on both banks of a river, and their minority percentages."""
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    reach = 1 + 0.1 * np.sin(3 * turn) + 0.07 * np.cos(5 * turn + 1)
    along = np.linspace(-1.3, 1.3, 25)
    river = shapely.LineString(np.c_[0.2 + 0.16 * np.sin(3.2 * along) + 0.25 * along, along]).buffer(0.025, 2)
    land = shapely.Polygon(np.c_[1.35 * reach * np.cos(turn), reach * np.sin(turn)]).difference(river)
    places = np.arange(TRACTS)
    radius, angle = 0.88 * ((places + 1) / TRACTS) ** 0.7, 2.4 * places
    seeds = np.c_[1.35 * radius * np.cos(angle), radius * np.sin(angle)] + draw.normal(0, 0.022, (TRACTS, 2))
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=land.envelope))
    tracts = shapely.intersection(cells, land)
    x, y = shapely.get_coordinates(shapely.centroid(tracts)).T
    minority = 100 * expit(3 - 6.2 * np.hypot((x - 0.5) / 1.2, y + 0.2) + 0.5 * (x > 0.3) + draw.normal(0, 0.3, TRACTS))
    return tracts, (6 + 0.92 * minority).round(1)


def market(draw: np.random.Generator, minority: NDArray[np.float64]) -> pd.DataFrame:
    parts = []
    for place, size in enumerate((ROWS, *OTHERS)):
        odds = np.exp(draw.normal(0, 0.08 if place < 5 else 0.3)) if place else PLANTED_ODDS
        weights = odds ** np.select([minority > 80, minority > 50], [2.0, 0.6])
        tract = draw.choice(TRACTS, size, p=weights / weights.sum())
        columns = {
            "activity_year": draw.choice(YEARS, size),
            "lei": f"MADEUP{place + 1:014}",
            "census_tract": 99_001_000_100 + 100 * tract,
            "tract_minority_population_percent": minority[tract],
            "loan_purpose": draw.choice([1, 31], size, p=[0.7, 0.3]),
            **dict.fromkeys(("loan_type", "lien_status", "occupancy_type"), 1),
            "action_taken": draw.choice([1, 2, 3, 4, 5], size, p=[0.77, 0.005, 0.15, 0.07, 0.005]),
        }
        parts.append(pd.DataFrame(columns).sort_values(list(columns)))
    return pd.concat(parts)


if __name__ == "__main__":
    tracts, minority = town(draw := np.random.default_rng(0))
    packed = {"method": "gzip", "mtime": 0}
    market(draw, minority).to_csv(FOLDER / "market.csv.gz", index=False, lineterminator="\n", compression=packed)
    # In yards, so that no map takes them for degrees.
    outlines = shapely.transform(tracts, lambda xy: (9000 * xy).round())
    features = [
        {
            "type": "Feature",
            "properties": {"GEOID": str(99_001_000_100 + 100 * place)},
            "geometry": each.__geo_interface__,
        }
        for place, each in enumerate(outlines)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":")).replace(".0", "")
    (FOLDER / "town.geojson").write_text(text + "\n", "utf-8", newline="\n")
