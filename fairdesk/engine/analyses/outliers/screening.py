"""The officers, branches or dealers whose gap between a group and the reference stands out from the others'."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from fairdesk.engine.analyses.outliers.unit_gaps import (
    UnitGaps,
    UnitRows,
    can_be_tested,
    estimated_unit_gaps,
    unit_gaps,
)
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.intervals import FALSE_DISCOVERY_RATE, Z95, Estimate, is_discovery, q_values
from fairdesk.engine.stats.judgements import Judgement, find
from fairdesk.engine.stats.means import moments_by
from fairdesk.engine.study.schema import Metric

POWER = 0.8


@dataclass(frozen=True)
class Unit:
    """An officer, branch or dealer.

    `n` are its applicants of the group and the reference. `excess_error` is that of `gap` less `others`. `detectable`
    is the difference from the others that a unit of its size would show four times in five.
    """

    name: str
    n: float
    n_group: float
    gap: float
    error: float
    others: float
    excess_error: float
    p_value: float
    q_value: float | None = None
    detectable: float | None = None
    finding: Judgement | None = None
    information: float | None = None
    """Where the groups are estimated: one over the variance of its gap, for rows whose variance is 1."""

    @property
    def even_size(self) -> float:
        """The number of declared applicants who, evenly split, would give as precise a gap."""
        return 4 * (self.information or self.n_group * (self.n - self.n_group) / self.n)

    @property
    def own(self) -> Estimate:
        return Estimate(self.gap, self.gap - Z95 * self.error, self.gap + Z95 * self.error)

    @property
    def excess(self) -> Estimate:
        value, half = self.gap - self.others, Z95 * self.excess_error
        return Estimate(value, value - half, value + half)

    @property
    def stands_out(self) -> bool:
        return self.finding == "material" or (self.finding is None and is_discovery(self.q_value))


@dataclass(frozen=True)
class Screening:
    """The `units` of the column `by` that could be tested, for one group and stage. `small` counts the others."""

    by: str
    attribute: str
    group: str
    target: str
    adjusted: bool
    small: int
    units: tuple[Unit, ...] = ()
    overall: float = 0.0
    row_variance: float = 0.0


def screen_units(examination: Examination, thresholds: Mapping[Metric, float]) -> tuple[Screening, ...]:
    """Test and judge every unit. Every column, stage and group shares one false discovery rate."""
    found = list(_screenings(examination))
    tests = [unit.p_value for each in found for unit in each.units]
    corrected = iter(q_values(tests))
    reach = float(ndtri(POWER) - ndtri(FALSE_DISCOVERY_RATE / 2 / max(len(tests), 1)))

    def judged(unit: Unit, screening: Screening) -> Unit:
        metric = examination.stages[screening.target].adjusted
        q_value, threshold = next(corrected), thresholds.get(metric)
        finding = None if threshold is None else find(metric, unit.excess, float(not is_discovery(q_value)), threshold)
        return replace(unit, q_value=q_value, detectable=reach * unit.excess_error, finding=finding)

    return tuple(replace(x, units=tuple(judged(unit, x) for unit in x.units)) for x in found)


def _screenings(examination: Examination) -> Iterator[Screening]:
    assert examination.study.existing
    for by in dict.fromkeys(examination.study.existing.decided_by):
        for target in (name for name, stage in examination.stages.items() if stage.rows != "applications"):
            for name, grouping in examination.sample(target).portfolio.attributes.items():
                if isinstance(grouping, EstimatedGrouping):
                    yield from _estimated_screenings(examination, by, target, name)
                    continue
                for group in (each for each in grouping.known if each != grouping.reference):
                    examination.check()
                    yield _screening(examination, by, target, name, group)


def _estimated_screenings(examination: Examination, by: str, target: str, attribute: str) -> Iterator[Screening]:
    """The screenings of an estimated attribute. The estimator is fitted to each unit's applicants on their own."""
    sample = examination.sample(target)
    whole = sample if sample.whole is None else sample.whole
    grouping, column = whole.portfolio.attributes[attribute], whole.portfolio.table.column(by)
    names, residuals = column.cells.categories.tolist(), whole.values.copy()
    residuals[~np.isnan(residuals)] -= examination.expected(target)
    examination.check()
    units = grouping.in_parts(Declared(column.cells.codes.astype(np.intp) + 1, len(names) + 1), whole.weight)
    moments, width = moments_by(residuals, whole.weight, units), len(grouping.names)
    by_group = {group: moments[width + place :: width] for place, group in enumerate(grouping.names)}
    for group in (each for each in grouping.known if each != grouping.reference):
        pairs = dict(zip(names, zip(by_group[group], by_group[grouping.reference], strict=True), strict=True))
        tested = {name: pair for name, pair in sorted(pairs.items()) if all(map(can_be_tested, pair))}
        present = sum(bool(own.size) for own, _ in pairs.values())
        found = Screening(column.name, attribute, group, target, bool(sample.stage.controls), present)
        if len(tested) > 1 and np.ptp(sample.values):
            gaps, information = estimated_unit_gaps(list(tested.values()))
            sizes = [own.size + other.size for own, other in tested.values()], [x.size for x, _ in tested.values()]
            lines = zip(tested, np.transpose([*sizes, *gaps[:5]]).tolist(), information.tolist(), strict=True)
            listed = tuple(
                replace(Unit(x, *line), information=own) for x, line, own in lines if not math.isnan(line[-1])
            )
            found = _with_units(found, listed, gaps)
        yield found


def _with_units(empty: Screening, tested: tuple[Unit, ...], gaps: UnitGaps) -> Screening:
    small = empty.small - len(tested)
    return replace(empty, small=small, units=tested, overall=gaps.overall, row_variance=gaps.row_variance)


def _screening(examination: Examination, by: str, target: str, attribute: str, group: str) -> Screening:
    sample = examination.sample(target)
    grouping, column = sample.portfolio.attributes[attribute], sample.portfolio.table.column(by)
    codes, own, other = column.cells.codes, grouping.members(group), grouping.members(grouping.reference)
    present, compared = (np.unique(codes[side & (codes >= 0)]) for side in (own, other))
    both = np.intersect1d(present, compared)
    empty = Screening(column.name, attribute, group, target, bool(sample.stage.controls), len(present))
    at = np.flatnonzero((own | other) & np.isin(codes, both))
    if len(both) < 2 or np.ptp(sample.values[at]) == 0:
        return empty
    units = np.searchsorted(both, codes[at])
    rows = UnitRows(units, len(both), own[at], sample.weight[at], sample.values[at], examination.expected(target)[at])
    if not rows.tested.any():
        return empty
    gaps, names = unit_gaps(rows, sample.stage.is_binary, examination.check), column.cells.categories[both].tolist()
    figures = rows.sizes.sum(axis=0), rows.sizes[1], gaps.gap, gaps.error, gaps.others, gaps.excess_error, gaps.p_value
    lines = zip(names, np.transpose(figures).tolist(), strict=True)
    tested = tuple(
        sorted((Unit(name, *line) for name, line in lines if not math.isnan(line[-1])), key=lambda x: x.name)
    )
    return _with_units(empty, tested, gaps)
