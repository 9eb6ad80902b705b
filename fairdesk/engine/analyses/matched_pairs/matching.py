"""The search for applicants who are alike and fared differently, for each stage, attribute and group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fairdesk.engine.audit.control_screening import names_credit_score
from fairdesk.engine.portfolio.split import row_hashes
from fairdesk.engine.reading.table import Codes, Column, Flags, Floats
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.regression.results import Regression
from fairdesk.engine.stats.stages import Sample
from fairdesk.engine.study.cells import cell_key
from fairdesk.engine.study.schema import Metric

MOST_USES = 3
LEAST_MARGIN = 1e-9
ALWAYS_MATCHED, BEARS = 12, 0.01
"""Hardly two applicants agree in thirty controls. Past the first twelve, only those with such a p-value are matched."""
MOST_SEARCHED, MOST_COMPARATORS = 2_000, 20_000


@dataclass(frozen=True, slots=True)
class MatchedPair:
    """Two rows of a sample. `distance` is between their numeric controls, in standard deviations of the ranks."""

    row: int
    comparator: int
    distance: float
    surprise: float


@dataclass(frozen=True)
class Matches:
    """The pairs found for one group.

    Of the `cases`, who were refused or paid more than expected, the most unexpected were `searched` for a pair.
    """

    cases: int
    searched: int
    pairs: list[MatchedPair]


class Matcher:
    """The search for comparators in one stage.

    `within` has, for some numeric controls, how far apart a pair may be: either may then be the better. A pair's
    prices must differ by the stage's threshold at least.
    """

    def __init__(
        self, examination: Examination, target: str, thresholds: Mapping[Metric, float], within: Mapping[str, float]
    ) -> None:
        sample, seed, check = examination.sample(target), examination.study.seed, examination.check
        self._sample, self._expected, self._check = sample, examination.expected(target), check
        margin = 0 if sample.stage.is_binary else thresholds.get(sample.stage.adjusted, 0) * (1 - LEAST_MARGIN)
        self._margin = max(margin, LEAST_MARGIN)
        by_key = {cell_key(name): most for name, most in within.items()}
        within = {each.name: by_key[cell_key(each.name)] for each in sample.controls if cell_key(each.name) in by_key}
        matched, directions = matched_controls(examination, target), directions_of(examination, target)
        controls = [each for each in sample.controls if each.name in within or each in matched]
        numeric = [(each.name, each.numbers) for each in controls if each.numbers is not None]
        self._risks = np.zeros((len(numeric), len(sample)))
        for place, (name, numbers) in enumerate(numeric):
            self._risks[place] = directions.get(name, 1) * _normal_scores(numbers)
        self._within = [(x, within[name] * (1 + LEAST_MARGIN)) for name, x in numeric if name in within]
        self._ordered = [*(name not in within for name, _ in numeric), True]
        self._kinds = _kinds(sample, controls)
        table = sample.portfolio.table
        self._draw = row_hashes([table.columns[name] for name in sorted(table.columns)], len(sample), seed, check)
        self._drawn = np.argsort(self._draw, kind="stable")

    def match(self, groups: Mapping[str, Flags], others: Flags, uses: Codes) -> dict[str, Matches]:
        """Each group's pairs with the `others`, the most unexpected first. Each row's `uses` are counted on."""
        values, binary = self._sample.values, self._sample.stage.is_binary
        excess = values - self._expected
        harmed = values > 0.5 if binary else excess > 0
        cases = {group: self._ranked(np.flatnonzero(members & harmed), -excess) for group, members in groups.items()}
        searched = np.concatenate([np.empty(0, np.intp), *(rows[:MOST_SEARCHED] for rows in cases.values())])
        comparators = self._drawn[((others & ~harmed if binary else others) & (uses < MOST_USES))[self._drawn]]
        pairs = sorted(self._pairs(self._ranked(searched, -excess), comparators, uses), key=lambda each: -each.surprise)
        return {
            group: Matches(len(rows), min(len(rows), MOST_SEARCHED), [x for x in pairs if groups[group][x.row]])
            for group, rows in cases.items()
        }

    def _ranked(self, rows: Codes, key: Floats) -> Codes:
        return rows[np.lexsort((self._draw[rows], key[rows]))]

    def _pairs(self, cases: Codes, comparators: Codes, uses: Codes) -> Iterator[MatchedPair]:
        """Pair each case in turn with the nearest comparator who is still free."""
        by_kind = pd.Series(comparators).groupby(self._kinds[comparators]).indices
        pools: dict[int, tuple[Codes, Floats, Flags]] = {}
        for row in cases.tolist():
            self._check()
            if (kind := int(self._kinds[row])) not in by_kind:
                continue
            if kind not in pools:
                pool = comparators[by_kind[kind][:MOST_COMPARATORS]]
                # One more line, so that a comparator must also have paid less, or not have been refused.
                lines = np.vstack([self._risks[:, pool], -self._sample.values[pool]]).astype(float, order="C")
                pools[kind] = pool, lines, uses[pool] < MOST_USES
            pool, lines, free = pools[kind]
            own = self._risks[:, row]
            fit = free.copy()
            limits = zip(lines, [*own, self._margin - self._sample.values[row]], strict=True)
            for line, least in compress(limits, self._ordered):
                fit &= line >= least
            for numbers, most in self._within:
                fit &= ~(np.abs(numbers[pool] - numbers[row]) > most)
            if len(found := np.flatnonzero(fit)):
                squares = ((lines[:-1, found] - own[:, None]) ** 2).sum(axis=0)
                comparator = int(pool[nearest := found[squares.argmin()]])
                uses[comparator] += 1
                free[nearest] = uses[comparator] < MOST_USES
                yield MatchedPair(row, comparator, float(np.sqrt(squares.min())), self._surprise(row, comparator))

    def _surprise(self, row: int, comparator: int) -> float:
        """One minus the chance of both decisions, or the difference in price that the controls do not explain."""
        values, expected = self._sample.values, self._expected
        if self._sample.stage.is_binary:
            return float(1 - expected[row] * (1 - expected[comparator]))
        return float(values[row] - expected[row] - (values[comparator] - expected[comparator]))


def _normal_scores(numbers: Floats) -> Floats:
    """Each number's rank, on a normal scale, and 0 for a blank. The order is kept, and no far value dominates."""
    ranks = pd.Series(numbers).rank().to_numpy()
    return np.asarray(np.nan_to_num(ndtri((ranks - 0.5) / max(1, int(np.count_nonzero(~np.isnan(ranks)))))))


def _kinds(sample: Sample, controls: list[Column]) -> Codes:
    """A code that rows share if they have the same segment, categories and missing numbers."""
    segment = sample.portfolio.segment
    kinds = np.zeros(len(sample), np.int64) if segment is None else segment.labels.astype(np.int64)
    for column in controls:
        codes = np.zeros(len(sample), np.int64) if column.text is None else column.text.codes.astype(np.int64) + 1
        missing = 0 if column.numbers is None else np.isnan(column.numbers)
        kinds = pd.factorize((kinds * (codes.max(initial=0) + 1) + codes) * 2 + missing)[0]
    return kinds


@dataclass(frozen=True)
class GroupPairs:
    """One group's pairs at one stage.

    `reverse` has the reference's applicants who fared worse than a like applicant of the group.
    """

    target: str
    attribute: str
    group: str
    matches: Matches
    reverse: Matches


def pair_files(examination: Examination, thresholds: Mapping[Metric, float]) -> Iterator[GroupPairs]:
    """Each group's pairs at each stage with controls. A comparator's uses count over all stages and attributes."""
    samples = [examination.sample(each) for each in examination.regressed]
    places = [each.portfolio.table.places_of(np.arange(len(each))) for each in samples]
    uses, reverse_uses = np.zeros((2, 1 + max((int(each.max(initial=0)) for each in places), default=0)), np.int8)
    for sample, own in zip(samples, places, strict=True):
        matcher, target = Matcher(examination, sample.stage.name, thresholds, {}), sample.stage.name
        used, reverse_used = uses[own], reverse_uses[own]
        for name, grouping in sample.portfolio.attributes.items():
            reference = grouping.members(grouping.reference)
            groups = {group: grouping.members(group) for group in grouping.judged}
            for group, matches in matcher.match(groups, reference, used).items():
                reverse = matcher.match({group: reference}, groups[group], reverse_used)[group]
                yield GroupPairs(target, name, group, matches, reverse)
        uses[own], reverse_uses[own] = used, reverse_used


def matched_controls(examination: Examination, target: str) -> list[Column]:
    terms = _regression(examination, target).coefficients
    estimates = ((each.label.control, each.estimate) for each in terms if each.estimate.value)
    bearing = {name for name, x in estimates if x.p_value is None or x.p_value < BEARS}
    controls = examination.sample(target).controls
    return [each for place, each in enumerate(controls) if place < ALWAYS_MATCHED or each.name in bearing]


def _regression(examination: Examination, target: str) -> Regression:
    return min(examination.regressions(target).values(), key=lambda each: each.method is None)


def directions_of(examination: Examination, target: str) -> dict[str, int]:
    """Each numeric control's direction, by the first regression: 1 if more is worse, and −1 otherwise.

    A control in bands goes by its highest band. One that the regression left out goes by its own correlation.
    """
    sample, directions = examination.sample(target), {}
    regression = _regression(examination, target)
    for column in (each for each in matched_controls(examination, target) if each.numbers is not None):
        assert column.numbers is not None
        terms = [each for each in regression.coefficients if each.label.control == column.name]
        lines = [each for each in terms if each.label.kind == "number"]
        bands = [each for each in terms if (each.label.level or "").startswith("≥")]
        slope = next((each.estimate.value for each in (*lines, *bands[::-1])), None)
        if slope is None and (known := ~np.isnan(column.numbers)).any():
            weight, values = sample.weight[known], sample.values[known]
            slope = float(weight * column.numbers[known] @ (values - np.average(values, weights=weight)))
        # Chance alone does not turn a credit score round.
        is_proven = any((each.estimate.low or 0) > 0 for each in (*lines, *bands[-1:]))
        directions[column.name] = 1 if (slope or 0) > 0 and (is_proven or not names_credit_score(column.name)) else -1
    return directions
