"""A scorecard's regression design: its bins, and a coefficient for each step from one bin to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag

from fairdesk.engine.policies.models.inputs import Input
from fairdesk.engine.policies.models.scorecard import Bin, Bins, bin_places, read_values
from fairdesk.engine.policies.models.usual_values import FEWEST_BLANKS_LEARNT
from fairdesk.engine.portfolio.loan_fields import BAD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.study.schema import Direction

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
        self.characteristics = tuple(characteristics)
        matrices = [each.matrix() for each in characteristics]
        self.matrix: Floats = block_diag(np.ones((1, 1)), *matrices)
        self.bins = _slices([len(each) for each in matrices])
        self.coefficients = _slices([each.shape[1] for each in matrices])
        self.signs = np.array([0, *(x for each in characteristics for x in (0, *each.signs, *[0] * len(each.apart)))])
        self.levels: Codes = np.array([each.start for each in self.coefficients])
        """The coefficients that move all of an input's bins alike, and so no decision."""
        self.shares = np.array([1.0, *(x.share or 0.0 for each in characteristics for x in each.bins)])

    def places(self, rows: Portfolio) -> Codes:
        """Each row's bins, as lines of `matrix`: a column for the base, and one for each input."""
        by_input = (
            own.start + bin_places(each.input, each.bins, read_values(each.input, rows.table))
            for each, own in zip(self.characteristics, self.bins, strict=True)
        )
        return np.column_stack([np.zeros(len(rows), np.int16), *by_input])

    def bounds(self) -> tuple[Floats, Floats]:
        return np.where(self.signs > 0, 0.0, -np.inf), np.where(self.signs < 0, 0.0, np.inf)


def _slices(sizes: list[int]) -> list[slice]:
    return [slice(start, end) for start, end in pairwise(np.cumsum([1, *sizes]).tolist())]
