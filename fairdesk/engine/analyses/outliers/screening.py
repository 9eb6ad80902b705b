"""The officers, branches or dealers whose gap between a group and the reference stands out from the others'."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtri

from fairdesk.engine.analyses.outliers.unit_gaps import UnitGaps, UnitRows, estimated_unit_gaps, unit_gaps
from fairdesk.engine.portfolio.grouping import EstimatedGrouping
from fairdesk.engine.portfolio.groups import value_counts
from fairdesk.engine.portfolio.membership import Declared
from fairdesk.engine.reading.table import Floats
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.intervals import FALSE_DISCOVERY_RATE, Z95, Estimate, is_discovery, q_values
from fairdesk.engine.stats.judgements import Judgement, find
from fairdesk.engine.stats.means import Moments, moments_by
from fairdesk.engine.study.schema import Metric

POWER = 0.8
FEWEST_EFFECTIVE = 20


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
    scales: tuple[float, ...] = (1.0, 1.0)
    """And the least and the most that its true gap may be, as multiples of the estimate."""

    @property
    def even_size(self) -> float:
        """The number of declared applicants who, evenly split, would give as precise a gap."""
        return 4 * (self.information or self.n_group * (self.n - self.n_group) / self.n)

    @property
    def own(self) -> Estimate:
        return self._estimate(self.gap, self.error)

    @property
    def excess(self) -> Estimate:
        return self._estimate(self.gap - self.others, self.excess_error)

    def _estimate(self, value: float, error: float) -> Estimate:
        ends = [(value + side * Z95 * error) * scale for side in (-1, 1) for scale in self.scales]
        return Estimate(value, min(ends), max(ends))

    @property
    def stands_out(self) -> bool:
        return self.finding == "material" or (self.finding is None and is_discovery(self.q_value))


@dataclass(frozen=True)
class Screening:
    """The `units` of the column `by` that could be tested, for one group and stage. `small` counts the others.

    `sizes` has every unit's applicants of the group and the reference together, and of the group.
    """

    by: str
    attribute: str
    group: str
    target: str
    adjusted: bool
    small: int
    units: tuple[Unit, ...] = ()
    overall: float = 0.0
    row_variance: float = 0.0
    sizes: dict[str, tuple[float, ...]] = field(default_factory=dict)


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
                for group in grouping.judged:
                    examination.check()
                    yield _screening(examination, by, target, name, group)


def _can_be_tested(side: Moments) -> bool:
    """Whether an estimated group is large enough within a unit, for a normal test."""
    return side.weighted.effective_size >= FEWEST_EFFECTIVE and not side.why_not("")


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
    for group in grouping.judged:
        pairs = dict(zip(names, zip(by_group[group], by_group[grouping.reference], strict=True), strict=True))
        tested = {name: pair for name, pair in sorted(pairs.items()) if all(map(_can_be_tested, pair))}
        present = sum(bool(own.size) for own, _ in pairs.values())
        found = Screening(column.name, attribute, group, target, bool(sample.stage.controls), present)
        # So few rows may give an estimated size below 0, and would give away one applicant's probabilities.
        sure = {name: (own.size + other.size, own.size) for name, (own, other) in tested.items()}
        found = replace(found, sizes={name: sure.get(name, ()) for name in _units_of(examination, by)})
        if len(tested) > 1 and np.ptp(sample.values):
            gaps, information = estimated_unit_gaps(list(tested.values()))
            found = _with_units(found, list(tested), np.array(list(sure.values())), gaps)
            known = dict(zip(tested, information.tolist(), strict=True))
            scales = {name: own.weighted.products.scales for name, (own, _) in tested.items()}
            listed = (replace(x, information=known[x.name], scales=scales[x.name]) for x in found.units)
            found = replace(found, units=tuple(listed))
        yield found


def _units_of(examination: Examination, by: str) -> list[str]:
    """Every unit that has a decided application or a loan."""
    sample = examination.sample(next(name for name, x in examination.stages.items() if x.rows != "applications"))
    units = (sample if sample.whole is None else sample.whole).portfolio.table.column(by)
    return sorted(name for name, _ in value_counts(units))


def _with_units(empty: Screening, names: list[str], sizes: Floats, gaps: UnitGaps) -> Screening:
    lines = zip(names, np.column_stack([sizes, *gaps[:5]]).tolist(), strict=True)
    tested = tuple(Unit(name, *line) for name, line in sorted(lines) if not math.isnan(line[-1]))
    small = empty.small - len(tested)
    return replace(empty, small=small, units=tested, overall=gaps.overall, row_variance=gaps.row_variance)


def _screening(examination: Examination, by: str, target: str, attribute: str, group: str) -> Screening:
    sample = examination.sample(target)
    grouping, column = sample.portfolio.attributes[attribute], sample.portfolio.table.column(by)
    codes, own, other = column.cells.codes, grouping.members(group), grouping.members(grouping.reference)
    present, compared = (np.unique(codes[side & (codes >= 0)]) for side in (own, other))
    both = np.intersect1d(present, compared)
    empty = Screening(column.name, attribute, group, target, bool(sample.stage.controls), len(present))
    every = column.cells.categories.tolist()
    sides = [np.bincount(codes.astype(np.intp) + 1, sample.weight * x, len(every) + 1)[1:] for x in (own | other, own)]
    sizes = dict(zip(every, map(tuple, np.transpose(sides).tolist()), strict=True))
    empty = replace(empty, sizes={name: sizes.get(name, (0.0, 0.0)) for name in _units_of(examination, by)})
    at = np.flatnonzero((own | other) & np.isin(codes, both))
    if len(both) < 2 or np.ptp(sample.values[at]) == 0:
        return empty
    units = np.searchsorted(both, codes[at])
    rows = UnitRows(units, len(both), own[at], sample.weight[at], sample.values[at], examination.expected(target)[at])
    if not rows.tested.any():
        return empty
    gaps, names = unit_gaps(rows, sample.stage.is_binary, examination.check), column.cells.categories[both].tolist()
    return _with_units(empty, names, np.column_stack([rows.sizes.sum(axis=0), rows.sizes[1]]), gaps)
