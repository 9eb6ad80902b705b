"""Findings among many comparisons at once, at a false discovery rate (Benjamini and Hochberg 1995)."""

from collections.abc import Sequence

import numpy as np

FALSE_DISCOVERY_RATE = 0.025
"""For the focal points together, and as much again for the outliers: 5% in all."""


def q_values(p_values: Sequence[float | None]) -> list[float | None]:
    """Over the tests that could be made. SciPy's is in `scipy.stats`, which the packaged application leaves out."""
    made = np.array([each for each in p_values if each is not None])
    order, found = np.argsort(-made), np.empty(len(made))
    found[order] = np.minimum.accumulate(made[order] * len(made) / np.arange(len(made), 0, -1))
    adjusted = iter(found.tolist())
    return [None if each is None else next(adjusted) for each in p_values]


def is_discovery(q_value: float | None) -> bool:
    return q_value is not None and q_value < FALSE_DISCOVERY_RATE
