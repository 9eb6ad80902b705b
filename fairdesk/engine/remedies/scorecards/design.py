"""A scorecard's design: its bins, learnt from the rows that it is fitted on, and a coefficient for each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag
from scipy.special import xlogy

from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Bins, bin_places, read_values
from fairdesk.engine.policies.models.usual_values import FEWEST_BLANKS_LEARNT, round_edges
from fairdesk.engine.portfolio.loan_fields import BAD, GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.describe import likely_codes
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.study.schema import Direction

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


SIGNS: dict[Direction, int] = {"up": 1, "down": -1, "free": 0}


@dataclass(frozen=True, eq=False)
class Characteristic:
    """One input. `ordered` are the places of the bins that follow one another, and `apart` those of the others.

    A bin that is in neither had too few rows to learn from. Each step's sign is that of `signs`, where 0 is free.
    """

    input: Input
    bins: Bins
    ordered: tuple[int, ...]
    apart: tuple[int, ...]
    signs: tuple[int, ...]

    @property
    def learnt(self) -> list[int]:
        return [*self.ordered, *self.apart]

    def matrix(self) -> Floats:
        """From its coefficients to its bins' log-odds: the mean of the ordered bins, each step, and each bin apart."""
        shares = np.array([self.bins[place].share or 0.0 for place in self.ordered])
        stairs = np.tri(len(shares), k=-1)[:, :-1]
        matrix = np.zeros((len(self.bins), 1 + len(self.signs) + len(self.apart)))
        matrix[:, 0] = 1
        matrix[list(self.ordered), 1 : 1 + len(self.signs)] = stairs - shares @ stairs / (shares.sum() or 1.0)
        matrix[list(self.apart), 1 + len(self.signs) :] = np.eye(len(self.apart))
        return matrix


def with_statistics(column: Input, bins: Bins, rows: Portfolio) -> Bins:
    """Each bin with its share of the rows and its bad rate."""
    places = bin_places(column, bins, read_values(column, rows.table))
    kinds = (True, rows.outcome != NO_OUTCOME, rows.outcome == BAD)
    sizes, known, bad = (np.bincount(places, rows.weight * kind, len(bins)).tolist() for kind in kinds)
    return tuple(
        replace(each, share=size / sum(sizes), bad_rate=defaults / seen if seen else None)
        for each, size, seen, defaults in zip(bins, sizes, known, bad, strict=True)
    )


def characteristic(column: Input, bins: Bins, fit: Portfolio, direction: Direction | None, own: bool) -> Characteristic:
    """With no `direction`, the points follow the input's risk or, in the lender's `own` card, keep their order."""
    bins = with_statistics(column, bins, fit)
    in_order = "range" if column.type == "number" else "values"
    ordered = [place for place, each in enumerate(bins) if each.kind == in_order]
    if own and column.type == "text":
        ordered.sort(key=lambda place: bins[place].points)
    places = bin_places(column, bins, read_values(column, fit.table))[fit.outcome != NO_OUTCOME]
    seen = np.bincount(places, minlength=len(bins)) >= (0 if own else FEWEST_BLANKS_LEARNT)
    apart = tuple(place for place in np.flatnonzero(seen).tolist() if place not in ordered)
    line = [bins[place] for place in ordered]
    if direction == "free" or (direction and column.type == "number"):
        signs = [SIGNS[direction]] * (len(line) - 1)
    elif own:
        overall = 1 if not line or line[-1].points >= line[0].points else -1
        signs = [int(np.sign(high.points - low.points)) or overall for low, high in pairwise(line)]
    else:
        signs = [risk_direction(line)] * (len(line) - 1)
    return Characteristic(column, bins, tuple(ordered), apart, tuple(signs))


def risk_direction(bins: Sequence[Bin]) -> int:
    """1 if the later bins are on the whole the safer ones, and otherwise −1."""
    shares = np.array([(each.share or 0.0) * (each.bad_rate is not None) for each in bins])
    ranks = shares.cumsum() - shares / 2 - shares.sum() / 2
    return 1 if shares * ranks @ np.array([each.bad_rate or 0.0 for each in bins]) <= 0 else -1


class Design:
    """The first coefficient is the intercept. `matrix` turns them into log-odds: the base, then each input's bins."""

    def __init__(self, characteristics: Sequence[Characteristic]) -> None:
        matrices = [each.matrix() for each in characteristics]
        self.matrix: Floats = block_diag(np.ones((1, 1)), *matrices)
        self.bins = _slices(characteristics, [len(each) for each in matrices])
        self.coefficients = _slices(characteristics, [each.shape[1] for each in matrices])
        self.signs = np.array([0, *(x for each in characteristics for x in (0, *each.signs, *[0] * len(each.apart)))])
        self.owners = np.repeat(np.arange(len(matrices) + 1), [1, *map(len, matrices)])
        self.learnt = np.array([False, *(at in x.learnt for x in characteristics for at in range(len(x.bins)))])
        self.shares = np.array([1.0, *(x.share or 0.0 for each in characteristics for x in each.bins)])

    def places(self, rows: Portfolio) -> Codes:
        """Each row's bins, as lines of `matrix`: a column for the base, and one for each input."""
        by_input = (
            own.start + bin_places(x.input, x.bins, read_values(x.input, rows.table)) for x, own in self.bins.items()
        )
        return np.column_stack([np.zeros(len(rows), np.int16), *by_input])

    def bounds(self) -> tuple[Floats, Floats]:
        return np.where(self.signs > 0, 0.0, -np.inf), np.where(self.signs < 0, 0.0, np.inf)


def _slices(inputs: Sequence[Characteristic], sizes: list[int]) -> dict[Characteristic, slice]:
    return {each: slice(*ends) for each, ends in zip(inputs, pairwise(np.cumsum([1, *sizes]).tolist()), strict=True)}
