"""A model's margins for many rows, bit for bit as LightGBM gives them, without walking its trees.

After QuickScorer (Lucchese et al. 2015). A tree's leaves are the bits of a number, from left to right. Each split that
sends a row to the right clears the leaves on its left, and the first leaf to survive is the row's. What one input
clears in every tree is a single line of a table, so a row costs one look-up for each input and no branches.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairdesk.engine.policies.models.inputs import Matrix
from fairdesk.engine.policies.models.trees import DEFAULT_LEFT, KNOWS_NAN, ZERO, read_trees
from fairdesk.engine.reading.table import Floats

MOST_LEAVES = 64
_CELLS_IN_CACHE = 50_000


@dataclass(frozen=True, eq=False)
class QuickScorer:
    """A fast scorer of small trees.

    For each input, `survivors` has a line for each gap between its `thresholds`, then one for a missing value.
    """

    thresholds: dict[int, Floats]
    survivors: dict[int, NDArray[Any]]
    leaves: Floats
    classes: int

    def margins(self, matrix: Matrix) -> Floats:
        lines = {place: self._lines(place, matrix[:, place]) for place in self.thresholds}
        trees, width = self.leaves.shape
        starts = np.arange(trees)[:, None] * width - 1
        margins, step = np.empty((self.classes, len(matrix))), max(64, _CELLS_IN_CACHE // trees)
        for start in range(0, len(matrix), step):
            rows = slice(start, start + step)
            alive, *others = (table.take(lines[place][rows], axis=0) for place, table in self.survivors.items())
            for other in others:
                alive &= other
            first = np.ascontiguousarray(np.bitwise_count(alive ^ (alive - 1)).T)
            values = self.leaves.take(first + starts).reshape(trees // self.classes, self.classes, -1)
            # In the order of the trees, as LightGBM adds them. NumPy would sum a lone row pairwise.
            margins[:, rows] = values.sum(axis=0) if len(alive) > 1 else values.cumsum(axis=0)[-1]
        return margins[0] if self.classes == 1 else margins.T

    def _lines(self, place: int, values: Matrix) -> NDArray[np.intp]:
        thresholds = self.thresholds[place]
        lines = np.searchsorted(thresholds, np.where(np.abs(values) <= ZERO, 0, values).astype(float))
        return np.where(np.isnan(values), len(thresholds) + 1, lines)


def quick_scorer(text: str) -> QuickScorer | None:
    """None for a model that splits on categories, or is in any other way more than plain trees of a modest size."""
    trees = read_trees(text)
    splits, width = [x for tree in trees for x in tree.splits], max((len(tree.leaves) for tree in trees), default=0)
    is_odd = any(each.flags & ~(DEFAULT_LEFT | KNOWS_NAN) for each in splits)
    if is_odd or re.search("\n(is_linear=1|average_output)", text) or not 1 < width <= MOST_LEAVES:
        return None
    leaves, cleared = np.zeros((len(trees), width)), list[int]()
    for at, tree in enumerate(trees):
        # The bits of the leaves that are on each split's left, by its left child.
        on_the_left = {each.left: 0 for each in tree.splits}
        for rank, (passed, leaf) in enumerate(tree.paths()):
            leaves[at, rank] = tree.leaves[leaf]
            for each in passed:
                on_the_left[each.left] |= 1 << rank
        cleared += on_the_left.values()
    bits = np.min_scalar_type(2**width - 1)
    kept, tree_of = ~np.array(cleared, bits), np.repeat(range(len(trees)), [len(tree.splits) for tree in trees])
    places, thresholds = np.array([(each.input, each.threshold) for each in splits]).T
    missing_goes_right = np.array([not each.missing_goes_left for each in splits])
    edges, survivors = {}, {}
    for place in np.unique(places).astype(int).tolist():
        own = places == place
        edges[place], ranks = np.unique(thresholds[own], return_inverse=True)
        table = survivors[place] = ~np.zeros((len(edges[place]) + 2, len(leaves)), bits)
        np.bitwise_and.at(table, (ranks + 1, tree_of[own]), kept[own])
        table[:-1] = np.bitwise_and.accumulate(table[:-1])
        np.bitwise_and.at(table[-1], tree_of[own & missing_goes_right], kept[own & missing_goes_right])
    return QuickScorer(edges, survivors, leaves, int(re.findall(r"\nnum_tree_per_iteration=(\d+)", text)[0]))
