"""The models of one stage, and the sums from which its gap after controls and that gap's error come.

They are fitted and summed alike for a whole file and for the parts of a large one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pandas as pd

from fairdesk.engine.base import Check, Message, say
from fairdesk.engine.portfolio.membership import Estimated
from fairdesk.engine.portfolio.split import Hashes
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.counts import Share
from fairdesk.engine.stats.cross_fitting import CrossFit, Lines, cross_fit
from fairdesk.engine.stats.features import Feature
from fairdesk.engine.stats.intervals import Z95, Estimate, normal_test
from fairdesk.engine.stats.stages import Stage

FEWEST_A_SIDE, FEWEST_EXPECTED = 30, 5
# The applicants who have a like one on the other side: in number, and as a share of what like groups would have.
FEWEST_OVERLAPPING, LEAST_OVERLAP = 5, 0.1
BUCKETS = 4096


@dataclass(frozen=True, eq=False)
class Sides:
    """The group and then the reference: their applicants, the sum of their values, and what the controls expect."""

    stage: Stage
    names: tuple[str, str]
    sizes: Floats
    totals: Floats
    expected: Floats
    lowest: float
    highest: float

    def __add__(self, other: "Sides") -> "Sides":
        sums = self.sizes + other.sizes, self.totals + other.totals, self.expected + other.expected
        return Sides(self.stage, self.names, *sums, min(self.lowest, other.lowest), max(self.highest, other.highest))

    def why_not(self) -> Message | None:
        """Why these applicants can show no gap, whatever their overlap."""
        if reason := too_few(self.names, self.sizes):
            return reason
        (group, reference), kind = self.names, self.stage.kind
        if not self.stage.is_binary or (kind == "test" and self.lowest == self.highest):
            return say(f"reason.one_{kind}", group=group, reference=reference) if self.lowest == self.highest else None
        if self.highest == 0 or self.lowest == 1:
            return say(f"reason.{'all' if self.lowest else 'no'}_{kind}", group=group, reference=reference)
        rate = self.totals.sum() / self.sizes.sum()
        for name, size, expected in zip(self.names, self.sizes, self.expected, strict=True):
            if max(rate * size, expected) < FEWEST_EXPECTED:
                return say(f"reason.rare_{kind}", group=name, fewest=FEWEST_EXPECTED)
            if size - min(rate * size, expected) < FEWEST_EXPECTED:
                key = "reason.rare_test" if kind == "test" else f"reason.common_{kind}"
                return say(key, group=name, fewest=FEWEST_EXPECTED)
        return None


def too_few(names: tuple[str, str], sizes: Floats) -> Message | None:
    for name, size in zip(names, sizes.tolist(), strict=True):
        if round(size, 6) < FEWEST_A_SIDE:
            return say("reason.too_few", group=name, n=size) if size else say("reason.absent", group=name)
    return None


def why_unmeasurable(names: tuple[str, str], everyone: Mapping[str, Share]) -> Message | None:
    """`everyone` has all of each group's applicants, as a share of themselves."""
    sides = [everyone.get(name, Share(0, 0)) for name in names]
    estimated = (side.why_not(name) for name, side in zip(names, sides, strict=True))
    return next(filter(None, estimated), None) or too_few(names, np.array([side.whole for side in sides]))


def _row_terms(u: Floats, member: Floats, e: Floats, weight: Floats) -> list[Floats]:
    """Each row's uv, v² and u√(e(1 − e)), of which `Sums` are made. It counts on each side by its weight there."""
    own, other = member
    v, spread = own * (1 - e) - other * e, np.maximum(e * (1 - e), 0)
    if not np.isin(member, (0, 1)).all():
        # Signed weights vary more than 0 and 1 do.
        spread *= (v**2 @ weight / (spread @ weight))[:, None]
    return [u * v, own * (1 - e) ** 2 + other * e**2, u * np.sqrt(spread)]


@dataclass(frozen=True, eq=False)
class Sums:
    """The sums behind one group's gap after controls, over some or all of a file's rows.

    With u the residual of the value, e the chance of membership and v its residual, `moments` has for each split:
    Σuv and Σv²; and over customers Σ(uv)², Σ(uv)(v²), Σ(v²)² and Σu²e(1 − e).

    A customer's rows may lie in several parts of a large file, and the squares of its sums do not add up over those.
    So each is put in one of many `buckets`, with a random sign. The squares of the buckets estimate those of the
    customers, with no bias and to about 2% (the count sketch of Charikar et al. 2002).
    """

    sides: Sides
    moments: Floats
    customers: float
    buckets: Floats | None = None

    def __add__(self, other: "Sums") -> "Sums":
        buckets = None if self.buckets is None or other.buckets is None else self.buckets + other.buckets
        return Sums(self.sides + other.sides, self.moments + other.moments, self.customers + other.customers, buckets)

    def of_residuals(self, groups: Estimated, pair: "Pair", weight: Floats, u: Floats, e: Floats) -> "Sums":
        """With errors from what the `groups`' probabilities leave of the terms, which `u` and `e` have for the `pair`.

        The pair's weights and `weight` are those of every row of the estimator's fit, and not of this stage alone.
        """
        terms = np.zeros((4, len(u), len(weight)))
        terms[:, :, pair.rows] = np.broadcast_arrays(u * (1 - e), (1 - e) ** 2, -u * e, e**2)
        left = groups.residuals(terms.reshape(-1, len(weight)), weight).reshape(terms.shape)
        uv, vv = pair.member[0] * left[:2] + pair.member[1] * left[2:]
        squares = [(a * b) @ weight for a, b in ((uv, uv), (uv, vv), (vv, vv))]
        return replace(self, moments=np.array([*self.moments[:2], *squares, self.moments[5]]))

    def estimate(self) -> Estimate:
        """The median over the splits, whose disagreement is added to the variance (Chernozhukov et al. 2018, 3.4)."""
        if self.buckets is not None:
            uv, vv, null = self.buckets
            moments = np.array([*self.moments[:2], *(each.sum(axis=1) for each in (uv**2, uv * vv, vv**2, null**2))])
            return Sums(self.sides, moments, float(np.count_nonzero(vv[0]))).estimate()
        if reason := self.sides.why_not() or self._why_not():
            return Estimate(reason=reason)
        uv, vv, uv_uv, uv_vv, vv_vv, null = self.moments
        gaps, binary = uv / vv, self.sides.stage.is_binary
        robust = uv_uv - 2 * gaps * uv_vv + gaps**2 * vv_vv
        # Where the controls tell every decision, the error is still that of one decision.
        variances = np.maximum(np.maximum(robust, null), float(binary)) / vv**2
        value = float(np.median(gaps))
        error = float(np.sqrt(np.median(variances + (gaps - value) ** 2)))
        error = max(error, 1e-9 * (self.sides.highest - self.sides.lowest))
        if not np.isfinite(error):
            return Estimate(reason=say("reason.no_spread"))
        ends = [value, value - Z95 * error, value + Z95 * error]
        gap, low, high = np.clip(ends, -1, 1).tolist() if binary else ends
        return Estimate(gap, low, high, normal_test(value / error))

    def _why_not(self) -> Message | None:
        (group, reference), sizes = self.sides.names, self.sides.sizes
        if self.customers < FEWEST_A_SIDE:
            return say("reason.few_customers", group=group, reference=reference, n=self.customers)
        if np.median(self.moments[1]) < max(FEWEST_OVERLAPPING, LEAST_OVERLAP * sizes.prod() / sizes.sum()):
            return say("reason.no_overlap", group=group, reference=reference)
        return None


LEAST_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class SideFit:
    """An estimated group's mean weight given the controls, by least squares: signed weights have no likelihood.

    They are noisy, and noise in the chance shrinks the gap. So the fit is drawn towards its mean, by the `slope` of
    the weights on what was predicted for them.
    """

    fit: CrossFit
    slope: float

    def predict(self, lines: Lines, check: Check) -> Floats:
        mean = self.fit.mean
        return np.maximum(mean + self.slope * (self.fit.predict(lines, check) - mean), LEAST_SHARE * mean)


@dataclass(frozen=True, eq=False)
class _FromSides:
    own: SideFit
    other: SideFit

    def predict(self, lines: Lines, check: Check) -> Floats:
        own = self.own.predict(lines, check)
        return np.asarray(own / (own + self.other.predict(lines, check)))


class Pair(NamedTuple):
    """A group and its reference: their `rows` among a stage's, and a line of those rows' weights for each."""

    attribute: str
    group: str
    reference: str
    rows: Codes
    member: Floats


@dataclass(eq=False)
class StageModels:
    """The fitted outcome and membership models of one stage, without its rows.

    Each membership has the group's odds in the file, over those in the rows that it was fitted on.
    """

    stage: Stage
    features: list[Feature]
    splits: int
    outcome: CrossFit | None = None
    memberships: dict[tuple[str, str], tuple[CrossFit | _FromSides, float]] = field(default_factory=dict)
    _sides: dict[str, SideFit] = field(default_factory=dict)

    def fit_outcome(self, lines: Lines, values: Floats, check: Check) -> Floats:
        """Step 1, on every group's rows. Gives what the controls predict out of fold, for each split."""
        self.outcome, expected = cross_fit(self.features, lines, values, self.stage.is_binary, self.splits, check)
        return expected

    def fit_membership(self, pair: Pair, lines: Lines, check: Check, odds: float = 1.0) -> Floats:
        """Step 2, on the group and the reference alone. Gives their chances of being in the group, out of fold."""
        lines = lines.take(pair.rows)
        fit: CrossFit | _FromSides
        kept = self.outcome.used if self.outcome else ()
        if np.isin(pair.member, (0, 1)).all():
            fit, chances = cross_fit(self.features, lines, pair.member[0], True, self.splits, check, kept)
        else:
            fit = _FromSides(*(self._side(lines, side, check, kept) for side in pair.member))
            chances = fit.predict(lines, check)
        self.memberships[pair.attribute, pair.group] = fit, odds
        return chances

    def chances(self, pair: Pair, lines: Lines, check: Check) -> Floats:
        fit, odds = self.memberships[pair.attribute, pair.group]
        chance = fit.predict(lines.take(pair.rows), check)
        return chance if odds == 1 else chance * odds / (chance * odds + 1 - chance)

    def sides(self, pair: Pair, weight: Floats, values: Floats, expected: Floats) -> Sides:
        weight, values, expected = weight[pair.rows], values[pair.rows], expected[:, pair.rows].mean(axis=0)
        sizes, totals, expected = (pair.member @ (weight * x) for x in (1.0, values, expected))
        lowest, highest = values.min(initial=np.inf), values.max(initial=-np.inf)
        return Sides(self.stage, (pair.group, pair.reference), sizes, totals, expected, lowest, highest)

    def sums(
        self,
        pair: Pair,
        weight: Floats,
        values: Floats,
        expected: Floats,
        chances: Floats,
        customers: Codes | None = None,
        hashes: Hashes | None = None,
    ) -> Sums:
        """Step 3. The `chances` are of the pair's rows, and the rest of all the stage's.

        Where customers repeat, a whole file gives their codes, and a part of one their `hashes`.
        """
        rows, sides = pair.rows, self.sides(pair, weight, values, expected)
        weight, buckets = weight[rows], None
        terms = _row_terms(values[rows] - expected[:, rows], pair.member, chances, weight)
        if hashes is not None:
            places = (hashes[rows] % np.uint64(BUCKETS)).astype(np.intp)
            signed = np.sqrt(weight) * np.where(hashes[rows] >> np.uint64(63), -1, 1)
            buckets = np.array([[np.bincount(places, signed * split, BUCKETS) for split in each] for each in terms])
        if customers is not None and len(rows):
            # Lines of weight 3 are three such customers, as one line of weight 3 is three applicants.
            codes = pd.factorize(customers[rows])[0]
            copies = np.bincount(codes, weight) / np.bincount(codes)
            terms = [np.array([np.bincount(codes, weight * split) / copies for split in each]) for each in terms]
            weight = copies
        uv, vv, null = terms
        moments = [uv @ weight, vv @ weight, uv**2 @ weight, (uv * vv) @ weight, vv**2 @ weight, null**2 @ weight]
        return Sums(sides, np.array(moments), float(weight.sum()), buckets)

    def _side(self, lines: Lines, side: Floats, check: Check, kept: tuple[int, ...]) -> SideFit:
        """Kept, since every estimated group has the same reference."""
        if (key := sha256(side.tobytes()).hexdigest()) not in self._sides:
            fit, predicted = cross_fit(self.features, lines, side, False, self.splits, check, kept)
            spread = lines.weight * (predicted - fit.mean)
            squares = float((spread * (predicted - fit.mean)).sum())
            slope = float(np.clip((spread * (side - fit.mean)).sum() / squares, 0, 1)) if squares else 0.0
            self._sides[key] = SideFit(fit, slope)
        return self._sides[key]
