"""The estimated risk of the loans that have no outcome, row by row."""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.reading.table import Codes, Flags, Floats

LOW, CENTRAL, HIGH = range(3)
MOST_OUT_OF_REACH = 0.01
"""The share of a policy's approvals that may be out of reach, where its rule cannot keep them out."""


@dataclass(frozen=True, eq=False)
class UnknownOutcomes:
    """The loans that are `costed` at an estimate, for want of an outcome.

    `defaults` has each one's chance of default at the LOW, CENTRAL and HIGH odds, and 0 for any other row. `stake` is
    what a default takes from a loan's profit. Those `beyond` the reach of the evidence are unlike any booked loan.
    """

    costed: Flags
    defaults: Floats
    stake: Floats
    beyond: Flags

    def take(self, rows: Codes) -> "UnknownOutcomes":
        return UnknownOutcomes(self.costed[rows], self.defaults[:, rows], self.stake[rows], self.beyond[rows])

    def at(self, end: int, beyond: Flags | None = None) -> Floats:
        """The chances of default at one end of the range. At the high end, every loan that is `beyond` defaults."""
        return np.where((self.beyond if beyond is None else beyond) & (end == HIGH), 1.0, self.defaults[end])

    @property
    def figures(self) -> tuple[Floats | Flags, ...]:
        """What `Counts` sums over the approved."""
        return self.costed, self.defaults[CENTRAL], self.beyond
