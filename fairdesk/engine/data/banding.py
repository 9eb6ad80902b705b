"""Quantile bands, for strata and plots."""

import numpy as np
import pandas as pd

from fairdesk.engine.data.table import Codes, Column, Floats

MOST_EXACT_VALUES = 12
APPLICANTS_PER_STRATUM = 20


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


def strata_of(controls: list[Column], weight: Floats) -> tuple[Codes, int]:
    """A code for each combination of the controls, and the number of bands per continuous control."""
    many = [each for each in controls if each.numbers is not None and len(pd.unique(each.numbers)) > MOST_EXACT_VALUES]
    codes = _combine([each.cells.codes for each in controls if each not in many], len(weight))
    if not many:
        return codes, 0
    bands = bands_for(len(many), codes, weight)
    banded = []
    for control in many:
        assert control.numbers is not None
        banded.append(band_codes(control.numbers, band_tops(control.numbers, weight, bands)))
        if control.text is not None:
            banded.append(control.text.codes)
    return _combine([codes, *banded], len(weight)), bands


def bands_for(controls: int, strata: Codes, weight: Floats) -> int:
    """How many bands each continuous control can have, within the strata of the others."""
    room = weight.sum() / APPLICANTS_PER_STRATUM / (strata.max() + 1)
    return int(np.clip(room ** (1 / controls), 3, 10))


def _combine(columns: list[Codes], rows: int) -> Codes:
    codes = np.zeros(rows, np.int64)
    for column in columns:
        codes = pd.factorize(codes * (int(column.max()) + 2) + column + 1)[0]
    return codes


def weighted_median(values: Floats, weight: Floats) -> float | None:
    """The median by frequency weights, ignoring NaN."""
    filled = ~np.isnan(values)
    if not filled.any():
        return None
    distinct, codes = np.unique(values[filled], return_inverse=True)
    below = np.cumsum(np.bincount(codes, weight[filled]))
    middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
    return float(distinct[middle].mean())
