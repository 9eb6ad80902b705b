"""The ROC plane: what each group can reach, and what all can reach together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import shapely

from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.counts import Counts
from fairdesk.engine.stats.cutoff_curve import CutoffCurve

Point = tuple[float, float]
"""FPR, then TPR."""
Outline = tuple[Point, ...]
CURVE_POINTS = 300


@dataclass(frozen=True)
class Regions:
    """The regions of the ROC plane.

    Each group's feasible region, the convex hull of its points, and their intersection.
    """

    groups: dict[str, Outline]
    shared: Outline


@dataclass(frozen=True)
class RocPlane:
    """One attribute's groups on the ROC plane.

    `by_flip` is what overturning the base decisions can reach, and `by_cutoff` what cut-offs on the score can.
    """

    attribute: str
    rows: str
    points: dict[str, Point]
    curves: dict[str, Outline]
    by_flip: Regions | None
    by_cutoff: Regions | None


def roc_point(counts: Counts) -> Point | None:
    fpr, tpr = counts.rate("fpr"), counts.rate("tpr")
    return None if fpr is None or tpr is None else (fpr, tpr)


def corners(x: Floats, y: Floats) -> Codes:
    """The positions of the points on the convex hull. Shapely carries each through as the height of its point."""
    hull = shapely.convex_hull(shapely.linestrings(np.r_[x, x[0]], np.r_[y, y[0]], np.r_[np.arange(len(x)), 0]))
    return np.unique(shapely.get_coordinates(hull, include_z=True)[:, 2].astype(np.intp))


def feasible_regions(points: Mapping[str, Outline]) -> Regions | None:
    """Refusing everyone, (0, 0), and approving everyone, (1, 1), are open to every group."""
    if len(points) < 2:
        return None
    hulls = {group: shapely.MultiPoint([(0, 0), *own, (1, 1)]).convex_hull for group, own in points.items()}
    shared = shapely.intersection_all(list(hulls.values())).union(shapely.LineString([(0, 0), (1, 1)])).convex_hull
    outlines = {group: _points(shapely.get_coordinates(hull)) for group, hull in hulls.items()}
    return Regions(outlines, _points(shapely.get_coordinates(shared)))


def roc_plane(attribute: str, rows: str, base: Mapping[str, Counts], curves: Mapping[str, CutoffCurve]) -> RocPlane:
    """For the groups whose error rates can be measured."""
    outlines, hulls = {}, {}
    for group, curve in curves.items():
        if curve.everyone[:2].all():
            rates = curve.approved[:, [1, 0]] / curve.everyone[[1, 0]]
            hull = corners(rates[:, 0], rates[:, 1])
            drawn = np.union1d(hull, np.linspace(0, len(rates) - 1, CURVE_POINTS).astype(np.intp))
            outlines[group], hulls[group] = _points(rates[drawn]), _points(rates[hull])
    return with_base(RocPlane(attribute, rows, {}, outlines, None, feasible_regions(hulls)), base)


def with_base(plane: RocPlane, base: Mapping[str, Counts]) -> RocPlane:
    points = {group: point for group, counts in base.items() if (point := roc_point(counts))}
    return replace(plane, points=points, by_flip=feasible_regions({group: (point,) for group, point in points.items()}))


def _points(coordinates: Floats) -> Outline:
    return tuple((x, y) for x, y in coordinates.tolist())
