"""Quantile bands, and the median."""

import numpy as np

from fairdesk.engine.reading.table import Codes, Floats


def band_tops(values: Floats, weight: Floats, bands: int) -> Floats:
    """The upper edges of at most `bands` bands of about equal weight. Equal values share a band."""
    filled = ~np.isnan(values)
    distinct, sizes = np.unique(values[filled], return_counts=True)
    if len(distinct) <= bands:
        return distinct
    # Finding each row's place among the values takes several times as long, and only weights need it.
    if not (weight == 1).all():
        sizes = np.bincount(np.unique(values[filled], return_inverse=True)[1], weight[filled])
    share = np.cumsum(sizes)
    return np.unique(distinct[np.searchsorted(share / share[-1], np.arange(1, bands + 1) / bands - 1e-12)])


def band_codes(values: Floats, tops: Floats) -> Codes:
    """Each value's band; a missing value gets one of its own, after the last."""
    return np.where(np.isnan(values), len(tops), np.searchsorted(tops[:-1], values))


def weighted_median(values: Floats, weight: Floats) -> float | None:
    """The median by frequency weights, ignoring NaN."""
    filled = ~np.isnan(values)
    if not filled.any():
        return None
    distinct, codes = np.unique(values[filled], return_inverse=True)
    below = np.cumsum(np.bincount(codes, weight[filled]))
    middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
    return float(distinct[middle].mean())
