"""The controls as codes: a number by its rank, and a word by its level. A blank has a code too, so no row is lost."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri

from fairdesk.engine.reading.table import Codes, Column, Floats
from fairdesk.engine.study.cells import cell_key

Encoded = NDArray[np.uint16]
"""A line for each feature, and a column for each row."""

RANKS, FEW_NUMBERS = 250, 8
FEW_LEVELS, MOST_LEVELS = 20, 60_000
KNOTS = ndtri([0.2, 0.4, 0.6, 0.8])


@dataclass(frozen=True, eq=False)
class Ranks:
    """Code 0 is no number. The terms are linear splines in the rank, so that no far value can steer a fit."""

    control: int
    edges: Floats
    terms: Floats

    @classmethod
    def of(cls, control: int, numbers: Floats, weight: Floats) -> "Ranks":
        known = ~np.isnan(numbers)
        values, places = np.unique(numbers[known], return_inverse=True)
        sizes = np.bincount(places, weight[known])
        starts = np.arange(len(values))
        if len(values) > RANKS:
            middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
            starts = np.unique((middles * RANKS).astype(int), return_index=True)[1]
        sizes = np.add.reduceat(sizes, starts)
        scores = ndtri(np.clip((np.cumsum(sizes) - sizes / 2) / sizes.sum(), 1e-4, 1 - 1e-4))[:, None]
        bends = np.eye(len(sizes)) if len(sizes) <= FEW_NUMBERS else np.maximum(scores - KNOTS, 0)
        terms = np.pad(np.hstack([scores, bends]), ((1, 0), (0, int(not known.all()))))
        terms[0, -1] = not known.all()
        return cls(control, values[starts[1:]], terms)

    def codes(self, column: Column) -> Codes:
        if column.numbers is None:
            return np.zeros(len(column), np.intp)
        return np.where(np.isnan(column.numbers), 0, np.searchsorted(self.edges, column.numbers, side="right") + 1)


@dataclass(frozen=True, eq=False)
class Levels:
    """Code 0 is no word, or one that was never seen. The others go from the commonest word to the rarest."""

    control: int
    levels: dict[str, int]
    terms: Floats

    @classmethod
    def of(cls, control: int, column: Column, weight: Floats) -> "Levels":
        assert column.text is not None
        sizes = np.bincount(column.text.codes.astype(np.intp) + 1, weight)[1:]
        words = column.text.categories.tolist()
        found = sorted((-round(sizes[code], 6), cell_key(words[code])) for code in np.flatnonzero(sizes))[:MOST_LEVELS]
        size = len(found) + 1
        terms = np.eye(size) if len(found) <= FEW_LEVELS else np.empty((size, 0))
        return cls(control, {key: code for code, (_, key) in enumerate(found, 1)}, terms)

    def codes(self, column: Column) -> Codes:
        if column.text is None:
            return np.zeros(len(column), np.intp)
        codes = [self.levels.get(cell_key(word), 0) for word in column.text.categories.tolist()]
        return np.asarray(np.array([*codes, 0])[column.text.codes])


Feature = Ranks | Levels
"""The codes of the control whose place is `control`, with the regression's `terms` for each code.
A category of many levels has no terms, and an effect for each code."""


def features_of(controls: list[Column], weight: Floats) -> list[Feature]:
    """A number column with words among its numbers gives two features."""
    features: list[Feature] = []
    for place, column in enumerate(controls):
        if column.numbers is not None and not np.isnan(column.numbers).all():
            features.append(Ranks.of(place, column.numbers, weight))
        if column.text is not None and (column.text.codes >= 0).any():
            features.append(Levels.of(place, column, weight))
    return features


def encode(features: list[Feature], controls: list[Column], rows: int) -> Encoded:
    encoded = np.empty((len(features), rows), np.uint16)
    for line, feature in zip(encoded, features, strict=True):
        line[:] = feature.codes(controls[feature.control])
    return encoded


MOST_UNSELECTED, BEARS = 10, 0.01
LEVELS_COMPARED, ROWS_AT_ONCE = 60, 20_000


def selected(
    features: list[Feature], encoded: Encoded, values: Floats, weight: Floats, kept: Collection[int]
) -> list[int]:
    """The places of the `kept` features, and of those that a forward selection by least squares adds to them.

    This is the double selection of Belloni et al. (2014). A fit on thirty controls and a few hundred applicants is
    mostly noise, which its error does not show.
    """
    if len(features) <= MOST_UNSELECTED:
        return list(range(len(features)))
    terms = [each.terms if each.terms.size else np.eye(len(each.terms), LEVELS_COMPARED) for each in features]
    owner = np.repeat(np.arange(-1, len(terms) + 1), [1, *(each.shape[1] for each in terms), 1])
    products = np.zeros((len(owner), len(owner)))
    for start in range(0, len(values), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        own = (each[codes] for each, codes in zip(terms, encoded[:, rows], strict=True))
        block = np.column_stack([np.ones(len(values[rows])), *own, values[rows]]) * np.sqrt(weight[rows, None])
        products += block.T @ block
    chosen, least = list[int](), 1e-9 * float(weight.sum())

    def explained(place: int) -> Floats:
        """What a feature's terms explain of every column, with a line for each degree of freedom."""
        sizes, axes = np.linalg.eigh(products[np.ix_(owner == place, owner == place)])
        return np.asarray((axes[:, sizes > least] / np.sqrt(sizes[sizes > least])).T @ products[owner == place])

    def p_value(place: int) -> float:
        parts = explained(place)[:, -1]
        return float(chdtrc(len(parts), weight.sum() * (parts @ parts) / products[-1, -1])) if len(parts) else 1.0

    waiting = [-1, *kept]
    while waiting:
        for place in waiting:
            products -= (lines := explained(place)).T @ lines
        chosen += waiting
        others = {x: p_value(x) for x in range(len(terms)) if x not in chosen and products[-1, -1] > least}
        waiting = [x for x in sorted(others, key=others.__getitem__)[:1] if others[x] < BEARS]
    return sorted(chosen[1:])
