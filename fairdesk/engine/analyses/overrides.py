"""How often the lender's decision departs from its own cut-off, each way."""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Flags, Floats
from fairdesk.engine.measure.counts import Share


@dataclass(frozen=True)
class Overrides:
    """Of those who failed the cut-off, the approved; of those who passed it, the refused."""

    attribute: str
    group: str
    approved_below: Share
    refused_above: Share


def find_overrides(portfolio: Portfolio, approved: Flags, scores: Floats, passed: Flags) -> list[Overrides]:
    failed = ~passed & ~np.isnan(scores)
    found = []
    for attribute, grouping in portfolio.attributes.items():
        sums = [
            np.bincount(grouping.codes, portfolio.weight * rows, len(grouping.names)).tolist()
            for rows in (failed & approved, failed, passed & ~approved, passed)
        ]
        for group, lifted, below, dropped, above in zip(grouping.names, *sums, strict=True):
            found.append(Overrides(attribute, group, Share(lifted, below), Share(dropped, above)))
    return found
