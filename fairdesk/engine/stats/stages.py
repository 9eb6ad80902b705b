"""The stages of lending at which a group may fare worse, and the applicants on whom each is examined."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from fairdesk.engine.portfolio.loan_fields import numbers_of
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Column, Flags, Floats, Table
from fairdesk.engine.stats.metrics import is_of_test, metric_of_test
from fairdesk.engine.study import Study
from fairdesk.engine.study.cells import Cell, cell_key
from fairdesk.engine.study.schema import BASIS_POINTS, Existing, Metric, OutcomeTest, PriceUnit


class Cut(NamedTuple):
    """Those who pass, or who fail, a cut-off on a column of scores."""

    column: str
    cutoff: float
    higher_is_better: bool
    passing: bool

    def holds(self, table: Table) -> Flags:
        scores = numbers_of(table, self.column, None)
        passed = scores >= self.cutoff if self.higher_is_better else scores <= self.cutoff
        return np.asarray((passed == self.passing) & ~np.isnan(scores))


@dataclass(frozen=True)
class Stage:
    """One thing that happens to the applicants who reach it: all `applications`, the `decided` or the `approved`.

    It is the number in its `column`, or whether that column holds one of its `values`. With no column, it is the
    policy's refusal. Its `unit` is None where that is in doubt. The metrics name its gaps. A test may be
    `among` those on one side of a cut-off.
    """

    name: str
    rows: Literal["applications", "decided", "approved"]
    raw: Metric
    adjusted: Metric
    regression: Metric | None = None
    ratios: tuple[Metric, ...] = ()
    column: str | None = None
    values: tuple[Cell, ...] = ()
    higher_is_worse: bool = True
    unit: str | None = "share"
    controls: tuple[str, ...] = ()
    among: "Cut | None" = None

    @property
    def is_test(self) -> bool:
        return is_of_test(self.raw)

    @property
    def kind(self) -> str:
        """The word in the keys of its messages, which all tests share."""
        return "test" if self.is_test else self.name

    @property
    def is_binary(self) -> bool:
        return self.unit == "share"

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return (self.raw, *self.ratios, self.adjusted, *filter(None, [self.regression]))

    def read(self, table: Table, approval: Floats | None) -> Floats:
        """Each row's value, of which more is worse: NaN where it has none. With no `approval`, all are loans."""
        if self.column is None:
            assert approval is not None
            return 1 - approval
        column = table.column(self.column)
        values = column.is_among(self.values).astype(float) if self.values else numbers_of(table, self.column, None)
        if self.is_test and self.values and not ((values > 0) | (blank := column.is_empty())).all():
            # A blank is a no only where the column has no other word for that.
            values[blank] = np.nan
        if self.among:
            values = np.where(self.among.holds(table), values, np.nan)
        if not self.higher_is_worse:
            values = self.is_binary - values
        return np.where(approval > 0, values, np.nan) if self.rows == "approved" and approval is not None else values


WITHDRAWAL = Stage("withdrawal", "applications", "withdrawal_gap", "adjusted_withdrawal_gap")
DENIAL = Stage(
    "denial", "decided", "approval_gap", "adjusted_approval_gap", "denial_odds_ratio", ("denial_ratio", "impact_ratio")
)
PRICE = Stage("price", "approved", "price_gap", "adjusted_price_gap", "regression_price_gap", unit=None)
Stages = dict[str, Stage]
_UNITS = {"%": "percent", "basis points": "bp", "share": None, "ratio": None, "": None} | {x: x for x in BASIS_POINTS}


def stages_of(
    study: Study,
    price_unit: PriceUnit | None,
    dropped: Collection[str] = (),
    dropped_of_price: Collection[str] = (),
    tests: Collection[str] | None = None,
) -> Stages:
    """A study's stages in their order, without the controls that the screening `dropped`, and with those `tests`."""
    existing = study.existing or Existing()
    controls = tuple(name for name in existing.controls if name not in dropped)
    stages = [replace(DENIAL, controls=controls)]
    if existing.decision and existing.withdrawn:
        stages.insert(0, replace(WITHDRAWAL, column=existing.decision, values=existing.withdrawn, controls=controls))
    if existing.price:
        of_price = tuple(name for name in existing.controls_of_price if name not in dropped_of_price)
        stages.append(replace(PRICE, column=existing.price, unit=price_unit, controls=of_price))
    for test in (each for each in study.test if tests is None or each.name in tests):
        own = controls if test.controls is None else tuple(x for x in test.controls if x not in dropped_of_price)
        stages.append(_of_test(study, test, own))
    return {stage.name: stage for stage in stages}


def _of_test(study: Study, test: OutcomeTest, controls: tuple[str, ...]) -> Stage:
    existing, among = study.existing or Existing(), None
    if test.among.endswith("cutoff"):
        assert existing.score
        assert existing.cutoff is not None
        among = Cut(existing.score, existing.cutoff, existing.favours_high, test.among == "above_cutoff")
        controls = tuple(dict.fromkeys((existing.score, *controls)))
    # A test's own column would explain it away.
    own = set(map(cell_key, (test.column, *study.difference_of(test.column)[:1])))
    unit = _UNITS.get(cell_key(test.unit or ""), test.unit)
    if unit == "money":
        unit = study.money.currency if study.money else None
    return Stage(
        test.name,
        "approved" if test.among == "approved" else "decided",
        metric_of_test("test_gap", test.name),
        metric_of_test("adjusted_test_gap", test.name),
        metric_of_test("regression_test_gap", test.name),
        column=test.column,
        values=test.values,
        higher_is_worse=test.better == "lower",
        unit="share" if test.values else unit,
        controls=tuple(name for name in controls if cell_key(name) not in own),
        among=among,
    )


def have_controls(stages: Stages) -> bool:
    return any(stage.controls for stage in stages.values())


@dataclass(frozen=True, eq=False)
class Sample:
    """The applicants of one stage, in one segment or in all, with their `values`.

    A stage that only some applicants reach comes of a `whole` sample, which has NaN for the others.
    """

    stage: Stage
    segment: str | None
    portfolio: Portfolio
    values: Floats
    whole: "Sample | None" = None

    @classmethod
    def of(cls, stage: Stage, portfolio: Portfolio, approval: Floats | None) -> "Sample":
        sample = cls(stage, None, portfolio, stage.read(portfolio.table, approval))
        return sample.filled() if stage.rows == "approved" or stage.is_test else sample

    def __len__(self) -> int:
        return len(self.values)

    @property
    def weight(self) -> Floats:
        return self.portfolio.weight

    @cached_property
    def controls(self) -> list[Column]:
        return [self.portfolio.table.column(name) for name in self.stage.controls]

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
        part = self.portfolio.part(rows, is_segment=True)
        return replace(self, segment=segment, portfolio=part, values=self.values[rows])


def thresholds_of_tests(tests: Mapping[str, float]) -> dict[Metric, float]:
    return {metric_of_test(kind, name): x for name, x in tests.items() for kind in ("test_gap", "adjusted_test_gap")}
