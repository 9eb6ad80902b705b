"""The applicants on whom one stage of lending is examined, with the controls of that stage."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Column, Floats
from fairdesk.engine.study.schema import Metric

Target = Literal["withdrawal", "denial", "price"]
RAW: dict[Target, Metric] = {"withdrawal": "withdrawal_gap", "denial": "approval_gap", "price": "price_gap"}
ADJUSTED: dict[Target, Metric] = {
    "withdrawal": "adjusted_withdrawal_gap",
    "denial": "adjusted_approval_gap",
    "price": "adjusted_price_gap",
}


@dataclass(frozen=True, eq=False)
class Sample:
    """`values` are 1 for a withdrawal or a denial and 0 for none, or the prices of the approved: more is worse.

    They line up with the rows of `portfolio`. `control_names` are the controls that passed the screening.
    A stage that only some applicants reach comes of a `whole` sample, which has NaN for the others.
    """

    target: Target
    segment: str | None
    portfolio: Portfolio
    values: Floats
    control_names: tuple[str, ...]
    whole: "Sample | None" = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_binary(self) -> bool:
        return self.target != "price"

    @property
    def weight(self) -> Floats:
        return self.portfolio.weight

    @cached_property
    def controls(self) -> list[Column]:
        return [self.portfolio.table.column(name) for name in self.control_names]

    def filled(self) -> "Sample":
        rows = np.flatnonzero(~np.isnan(self.values))
        return replace(self, portfolio=self.portfolio.take(rows), values=self.values[rows], whole=self)

    def in_segment(self, segment: str) -> "Sample":
        """It may be empty."""
        if self.whole is not None:
            return self.whole.in_segment(segment).filled()
        segments = self.portfolio.segment
        assert segments
        rows = np.flatnonzero(segments.members(segment) if segment in segments.names else [])
        return replace(self, segment=segment, portfolio=self.portfolio.part(rows), values=self.values[rows])
