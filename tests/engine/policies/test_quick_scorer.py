import lightgbm as lgb
import numpy as np
import pytest

from fairdesk.engine.policies.models.quick_scorer import quick_scorer


def rows(count, seed):
    """Inputs that are continuous, whole, often missing, often zero, and never used."""
    draw = np.random.default_rng(seed)
    matrix = draw.normal(size=(count, 5)).astype(np.float32)
    matrix[:, 1], matrix[:, 4] = draw.integers(0, 6, count), 1
    matrix[draw.random(count) < 0.3, 2] = np.nan
    matrix[draw.random(count) < 0.5, 3] = 0
    merit = matrix[:, 0] * matrix[:, 1] + np.nan_to_num(matrix[:, 2], nan=1.5) + 2 * np.sign(matrix[:, 3])
    return matrix, np.digitize(merit + draw.normal(size=count), [0, 2])


def trained(settings, categorical=(), rounds=30):
    matrix, label = rows(3000, 0)
    label = np.minimum(label, 1) if settings.get("objective") == "binary" else label
    dataset = lgb.Dataset(matrix, label, categorical_feature=list(categorical))
    return lgb.train({"verbose": -1, "num_threads": 1, "min_data_in_leaf": 5} | settings, dataset, rounds)


@pytest.mark.parametrize("count", [1, 2, 3334, 9000])
@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary", "num_leaves": 16},
        {"objective": "binary", "num_leaves": 2},
        {"objective": "regression", "num_leaves": 64, "extra_trees": True},
        {"objective": "multiclass", "num_class": 3, "num_leaves": 32},
        # No row is of the last class, whose trees are single leaves.
        {"objective": "multiclass", "num_class": 4, "num_leaves": 9},
    ],
)
def test_the_margins_are_lightgbms_to_the_last_bit(settings, count):
    model = trained(settings)
    scorer, (matrix, _) = quick_scorer(model.model_to_string()), rows(count, 1)
    draw = np.random.default_rng(2)
    for place, thresholds in scorer.thresholds.items():
        on_edge = np.clip(thresholds, -3e38, 3e38).astype(np.float32)
        beside = [np.nextafter(on_edge, np.float32(side)) for side in (-np.inf, np.inf)]
        odd = np.concatenate([on_edge, *beside, [np.nan] * 20, [0, -0.0, 1e-36, -1e-36, 3e38, -3e38]])
        changed = draw.random(count) < 0.3
        matrix[changed, place] = draw.choice(odd, changed.sum())
    np.testing.assert_array_equal(scorer.margins(matrix), model.predict(matrix, raw_score=True, num_threads=1))


@pytest.mark.parametrize(
    ("settings", "categorical"),
    [
        ({}, [1]),
        ({"num_leaves": 65}, []),
        ({"zero_as_missing": True}, []),
        ({"linear_tree": True}, []),
        ({"min_gain_to_split": 1e9}, []),
    ],
)
def test_any_other_model_is_left_to_lightgbm(settings, categorical):
    assert quick_scorer(trained(settings, categorical, 3).model_to_string()) is None
