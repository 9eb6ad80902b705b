"""The population stability index (PSI) of a column against the study's distribution."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtri

from fairdesk.engine.portfolio.banding import band_tops
from fairdesk.engine.portfolio.privacy import nameable_keys
from fairdesk.engine.reading.table import Codes, Column, Floats
from fairdesk.engine.stats.intervals import ALPHA
from fairdesk.engine.study.cells import visible

BANDS = 10
MOST_CATEGORIES = 20
# The trade's rule of thumb.
MODERATE, LARGE = 0.1, 0.25

Shift = Literal["stable", "moderate", "large", "inconclusive"]


@dataclass(frozen=True)
class Bands:
    """Applicants in each band. A number's bands end at `edges`, each included; a text's are its `categories`.

    Two more follow: all above the last edge, or any other category; and the missing.
    """

    sizes: tuple[float, ...]
    edges: tuple[float, ...] = ()
    categories: tuple[str, ...] | None = None

    def count(self, column: Column, weight: Floats) -> Floats:
        return np.bincount(self.codes(column), weight, len(self.sizes)).astype(float)

    def codes(self, column: Column) -> Codes:
        if self.categories is None:
            numbers = np.full(len(column), np.nan) if column.numbers is None else column.numbers
            return np.where(np.isnan(numbers), len(self.edges) + 1, np.searchsorted(self.edges, numbers))
        places = {visible(key): place for place, key in reversed(list(enumerate(self.categories)))}
        other = len(self.categories)
        by_code = np.array([*(places.get(key, other) for key in column.keys), other + 1])
        return np.asarray(by_code[column.cells.codes])


def learn_bands(column: Column, weight: Floats) -> Bands:
    if column.numbers is not None:
        tops = band_tops(column.numbers, weight, BANDS)
        # Halfway to the next value, so that an edge is no applicant's figure and rounding moves nobody across it.
        distinct = np.unique(column.numbers[~np.isnan(column.numbers)])
        following = distinct[np.searchsorted(distinct, tops[:-1], "right")]
        empty = Bands((0.0,) * (len(following) + 2), tuple((tops[:-1] / 2 + following / 2).tolist()))
    else:
        codes = column.cells.codes
        sizes = np.bincount(codes[codes >= 0], weight[codes >= 0], len(column.keys))
        ranked, nameable = sorted(zip((-sizes).tolist(), column.keys, strict=True)), nameable_keys(column)
        common = tuple(key for _, key in ranked if key in nameable)[:MOST_CATEGORIES]
        empty = Bands((0.0,) * (len(common) + 2), categories=common)
    return Bands(tuple(empty.count(column, weight).tolist()), empty.edges, empty.categories)


def stability_index(before: Floats, after: Floats) -> float:
    """Σ (a − b) ln(a / b) over the bands' shares. A band that is empty on one side only has half an applicant there."""
    used = (before > 0) | (after > 0)
    old, new = (np.where(sizes[used] > 0, sizes[used], 0.5) for sizes in (before, after))
    old, new = old / old.sum(), new / new.sum()
    return float(((new - old) * np.log(new / old)).sum())


def shift(before: Floats, after: Floats) -> Shift:
    """Two samples of one population have an index of about χ² × (1/n + 1/m), which few applicants make large."""
    index = stability_index(before, after)
    if index < MODERATE:
        return "stable"
    freedom = max(1, int(np.count_nonzero(before + after)) - 1)
    if index <= chdtri(freedom, ALPHA) * (1 / before.sum() + 1 / after.sum()):
        return "inconclusive"
    return "moderate" if index < LARGE else "large"
