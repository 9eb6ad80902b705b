"""How well one input alone tells who is in a group: quick enough to ask of every input and every group."""

import numpy as np
import pandas as pd

from fairdesk.engine.data.banding import band_codes, band_tops
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Codes, Floats
from fairdesk.engine.measure.ranking import auc_of_steps

COARSE_BANDS, FINE_BANDS = 16, 255


class SingleInput:
    """An input cut into bins, each scored by its share of the group among the fit rows.

    Numbers are tried in coarse bins, in fine bins, and in their own order either way; the tune rows pick one.
    """

    def __init__(self, name: str, parts: tuple[Portfolio, ...]) -> None:
        """`parts` are the fit rows, the tune rows, and then the rows to report on, if they are others."""
        self._parts = parts
        columns = [part.table.columns[name] for part in parts]
        self._binnings: list[tuple[list[Codes], int]] = []
        self._ranks: list[Codes] | None = None
        if columns[0].numbers is None:
            self._binnings.append(
                ([each.cells.codes.astype(np.intp) + 1 for each in columns], len(columns[0].keys) + 1)
            )
            return
        numbers = [each.numbers for each in columns if each.numbers is not None]
        for bands in (COARSE_BANDS, FINE_BANDS):
            tops = band_tops(numbers[0], parts[0].weight, bands)
            self._binnings.append(([band_codes(each, tops) for each in numbers], len(tops) + 1))
        self._ranks = [pd.factorize(each, sort=True)[0] + 1 for each in numbers]

    def auc(self, membership: list[Floats]) -> float | None:
        """On the last of the parts. `membership` is 1 or 0 for each row of each part, or NaN to leave it out."""
        inside = [part.weight * (each == 1) for part, each in zip(self._parts, membership, strict=True)]
        outside = [part.weight * (each == 0) for part, each in zip(self._parts, membership, strict=True)]
        if not inside[0].sum() or not outside[0].sum():
            return None
        overall = inside[0].sum() / (inside[0].sum() + outside[0].sum())
        scorings: list[tuple[list[Codes], int]] = []
        for codes, size in self._binnings:
            members, others = (np.bincount(codes[0], side[0], size) for side in (inside, outside))
            rank = np.unique((members + overall) / (members + others + 1), return_inverse=True)[1]
            scorings.append(([rank[each] for each in codes], -1))
        if self._ranks:
            scorings += [(self._ranks, -1), (self._ranks, 1)]

        def area(scoring: tuple[list[Codes], int], part: int) -> float | None:
            ranks, step = scoring
            return auc_of_steps(
                *(np.bincount(ranks[part], side[part]).astype(float)[::step] for side in (inside, outside))
            )

        return area(max(scorings, key=lambda scoring: area(scoring, 1) or 0.0), -1)
