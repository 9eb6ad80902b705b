"""Supervised bins for a scorecard, from the rows that it is fitted on."""

from itertools import pairwise

import numpy as np
from scipy.special import xlogy

from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Bins, read_values
from fairdesk.engine.policies.models.usual_values import round_edges
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.describe import likely_codes
from fairdesk.engine.reading.table import Codes, Floats

MOST_BINS = 8
"""With those for special codes and for other categories. Missing values have one more."""
SMALLEST_SHARE = 0.02
FEWEST_ROWS = 30
DISTINCT_Z = 3.0
BIN_PRICE = 3.0
"""The log-likelihood that one more bin has to gain."""
GROUP_WEIGHT = 0.4
_TAIL = np.array([0.001, 0.003, 0.006, 0.01])
_QUANTILES = np.r_[_TAIL, np.arange(2, 99, 2) / 100, 1 - _TAIL[::-1]]


def learn_bins(column: Input, fit: Portfolio, groups: Codes | None = None) -> Bins:
    """With each row's label among `groups`, the bins also part the applicants where the groups' shares change."""
    values, weight = read_values(column, fit.table), fit.weight / fit.weight.mean()

    def counts(places: Codes, rows: Floats, size: int) -> Floats:
        """For each place: its rows, the good, the bad, and then each group's."""
        kinds = [True, fit.outcome == GOOD, fit.outcome == BAD]
        kinds += [] if groups is None else [groups == label for label in np.unique(groups)]
        return np.column_stack([np.bincount(places, rows * kind, size) for kind in kinds])

    if column.type == "text":
        seen = values >= 0
        by_category = counts(np.where(seen, values, 0).astype(np.intp), weight * seen, len(column.categories))
        return (*_category_bins(column, fit, by_category), Bin("other"), Bin("missing"))
    codes = tuple(code for code, _ in likely_codes(fit.table.column(column.name)) if (values == float(code)).any())
    plain = np.isfinite(values) & ~np.isin(values, [float(code) for code in codes])
    special = [Bin("values", values=codes)] if codes else []
    edges = round_edges(values[plain], weight[plain], _QUANTILES) if plain.any() else []
    fine = counts(np.searchsorted(edges, np.nan_to_num(values)), weight * plain, len(edges) + 1)
    kept = [None, *(edges[end - 1] for end in _merged(fine, len(fit), MOST_BINS - len(special))[1:-1]), None]
    return (*(Bin("range", low, high) for low, high in pairwise(kept)), *special, Bin("missing"))


def _category_bins(column: Input, fit: Portfolio, counts: Floats) -> list[Bin]:
    """In order of risk, the safest last. A rare category is left to the bin for others, unless its risk is distinct."""
    source, everyone = fit.table.column(column.name), counts.sum(axis=0)
    shown = dict(zip(source.keys, source.cells.categories.tolist(), strict=True))
    listed = [
        place
        for place, own in enumerate(counts)
        if own[0] >= SMALLEST_SHARE * len(fit) or (own[0] >= FEWEST_ROWS and _are_distinct(own, everyone - own))
    ]
    listed.sort(key=lambda place: (counts[place, 1] + 0.5) / (counts[place, 2] + 0.5))
    ends = _merged(counts[listed], len(fit), MOST_BINS - 1) if listed else []
    names = [shown[column.categories[place]] for place in listed]
    return [Bin("values", values=tuple(sorted(names[start:end]))) for start, end in pairwise(ends)]


def _merged(counts: Floats, rows: int, most: int) -> list[int]:
    """The ends of the runs of neighbours, from 0, that best tell the outcomes apart: by dynamic programming."""
    size, sums = len(counts), np.vstack([np.zeros(counts.shape[1]), counts.cumsum(axis=0)])
    runs = np.maximum(sums[None] - sums[:, None], 0)
    worth = _likelihood(runs[..., 1:3]) + GROUP_WEIGHT * _likelihood(runs[..., 3:]) - BIN_PRICE
    worth -= DISTINCT_Z**2 / 2 * (runs[..., 0] < SMALLEST_SHARE * rows)
    worth[runs[..., 0] < max(min(FEWEST_ROWS, sums[-1, 0]), 1e-9)] = -np.inf
    best, ends = worth[0].copy(), [[0, end] for end in range(size + 1)]
    for _ in range(most - 1):
        longer = best[:, None] + worth
        starts, better = longer.argmax(axis=0), longer.max(axis=0) > best
        ends = [[*ends[starts[end]], end] if better[end] else ends[end] for end in range(size + 1)]
        best = np.maximum(best, longer.max(axis=0))
    found = ends[size]
    while len(found) > 2:
        bins = np.diff(sums[found], axis=0)
        small = bins[:, 0] < SMALLEST_SHARE * rows
        alike = (x for x in range(len(bins) - 1) if small[x : x + 2].any() and not _are_distinct(*bins[x : x + 2]))
        if (place := next(alike, None)) is None:
            break
        del found[place + 1]
    return found


def _likelihood(counts: Floats) -> Floats:
    return np.asarray(xlogy(counts, counts).sum(axis=-1) - xlogy(total := counts.sum(axis=-1), total))


def _are_distinct(first: Floats, second: Floats) -> bool:
    """By the likelihood-ratio test of their bad rates."""
    gain = _likelihood(first[1:3]) + _likelihood(second[1:3]) - _likelihood(first[1:3] + second[1:3])
    return bool(2 * gain >= DISTINCT_Z**2)
