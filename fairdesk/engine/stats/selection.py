"""Picks, among many controls, those that bear on a value (the double selection of Belloni et al. 2014).

A fit on thirty controls and a few hundred applicants is mostly noise, which its error does not show.
"""

from collections.abc import Collection

import numpy as np
from scipy.special import chdtrc

from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.features import Encoded, Feature

MOST_UNSELECTED, BEARS = 10, 0.01
MOST_LEVELS, ROWS_AT_ONCE = 60, 20_000


def selected(
    features: list[Feature], encoded: Encoded, values: Floats, weight: Floats, kept: Collection[int]
) -> list[int]:
    """The places of the `kept` features, and of those that a forward selection by least squares adds to them."""
    if len(features) <= MOST_UNSELECTED:
        return list(range(len(features)))
    terms = [each.terms if each.terms.size else np.eye(len(each.terms), MOST_LEVELS) for each in features]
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
