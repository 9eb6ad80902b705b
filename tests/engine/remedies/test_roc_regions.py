import numpy as np
import pytest
import shapely
from scipy.spatial import ConvexHull
from sklearn.metrics import roc_auc_score

from fairdesk.engine.remedies.roc_regions import corners, feasible_regions, roc_plane
from fairdesk.engine.stats.cutoff_curve import cutoff_curves
from tests.engine.applicants import confusion, intake_of


def test_corners_agree_with_qhull():
    x, y = np.random.default_rng(0).random((2, 500))
    assert corners(x, y).tolist() == sorted(ConvexHull(np.column_stack([x, y])).vertices)


def test_corners_of_a_line_and_of_a_point():
    assert corners(np.arange(4.0), np.arange(4.0)).tolist() == [0, 3]
    assert corners(np.zeros(1), np.zeros(1)).tolist() == [0]


def test_two_triangles_by_hand():
    # y = 2x, the edge of b's triangle, meets y = 0.5 + x/2, the edge of a's, at (1/3, 2/3).
    regions = feasible_regions({"a": ((0, 0.5),), "b": ((0.5, 1),)})
    assert set(regions.groups["a"]) == {(0, 0), (0, 0.5), (1, 1)}
    assert np.array(sorted(set(regions.shared))) == pytest.approx(np.array([(0, 0), (1 / 3, 2 / 3), (1, 1)]))


@pytest.mark.parametrize("point", [(0.3, 0.3), (0.7, 0.2), (0, 0)])
def test_a_predictor_no_better_than_chance_leaves_the_diagonal(point):
    assert set(feasible_regions({"a": ((0.1, 0.8),), "b": (point,)}).shared) == {(0, 0), (1, 1)}


def test_the_plane_draws_each_measurable_group_in_few_points():
    random = np.random.default_rng(0)
    repaid = np.r_[random.integers(0, 2, 4000), 1]
    scores = random.normal(repaid)
    file = {"group": "ab" * 2000 + "c", "repaid": repaid, "approved": repaid}
    portfolio = intake_of(file, outcome={"column": "repaid", "good": 1}).portfolio
    curves = cutoff_curves(portfolio, scores, True, portfolio.attributes["group"].membership)
    base = {"a": confusion(8, 10, 1, 5), "b": confusion(6, 10, 2, 5), "c": confusion(1, 1, 0, 0)}
    plane = roc_plane("group", "tune", base, dict(zip("abc", curves, strict=True)))
    assert plane.points == {"a": (0.2, 0.8), "b": (0.4, 0.6)}
    assert list(plane.curves) == ["a", "b"]
    fpr, tpr = np.transpose(plane.curves["b"])
    assert len(fpr) < 400
    assert np.trapezoid(tpr, fpr) == pytest.approx(roc_auc_score(repaid[1::2], scores[1::2]), abs=1e-3)
    assert shapely.Polygon(plane.by_cutoff.groups["b"]).buffer(1e-9).covers(shapely.MultiPoint(plane.curves["b"]))
    assert set(plane.by_flip.shared) == {(0, 0), (0.4, 0.6), (1, 1)}
