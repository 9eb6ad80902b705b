"""The applicants on whom one stage of lending is examined, with the controls of that stage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Codes, Column, Floats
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
    """

    target: Target
    segment: str | None
    portfolio: Portfolio
    values: Floats
    control_names: tuple[str, ...]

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

    def take(self, rows: Codes, segment: str | None = None) -> "Sample":
        return Sample(self.target, segment, self.portfolio.take(rows), self.values[rows], self.control_names)
