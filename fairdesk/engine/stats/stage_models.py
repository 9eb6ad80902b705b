"""The models of one stage, which are fitted and then summed alike for a whole file and for the parts of a large one."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from fairdesk.engine.base import Check
from fairdesk.engine.portfolio.split import Hashes
from fairdesk.engine.reading.table import Codes, Floats
from fairdesk.engine.stats.cross_fitting import CrossFit, Lines, cross_fit
from fairdesk.engine.stats.features import Feature
from fairdesk.engine.stats.stages import Stage
from fairdesk.engine.stats.sums import Sides, Sums, row_terms

LEAST_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class SideFit:
    """An estimated group's mean weight given the controls, by least squares: signed weights have no likelihood.

    They are noisy, and noise in the chance shrinks the gap. So the fit is drawn towards its mean, by the `slope` of
    the weights on what was predicted for them.
    """

    fit: CrossFit
    slope: float

    @classmethod
    def of(
        cls, features: list[Feature], lines: Lines, side: Floats, splits: int, check: Check, kept: tuple[int, ...]
    ) -> "SideFit":
        fit, predicted = cross_fit(features, lines, side, False, splits, check, kept)
        spread = lines.weight * (predicted - fit.mean)
        squares = float((spread * (predicted - fit.mean)).sum())
        return cls(fit, float(np.clip((spread * (side - fit.mean)).sum() / squares, 0, 1)) if squares else 0.0)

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


MembershipFit = CrossFit | _FromSides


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
    memberships: dict[tuple[str, str], tuple[MembershipFit, float]] = field(default_factory=dict)
    _sides: dict[str, SideFit] = field(default_factory=dict)

    def fit_outcome(self, lines: Lines, values: Floats, check: Check) -> Floats:
        """Step 1, on every group's rows. Gives what the controls predict out of fold, for each split."""
        self.outcome, expected = cross_fit(self.features, lines, values, self.stage.is_binary, self.splits, check)
        return expected

    def fit_membership(self, pair: Pair, lines: Lines, check: Check, odds: float = 1.0) -> Floats:
        """Step 2, on the group and the reference alone. Gives their chances of being in the group, out of fold."""
        lines = lines.take(pair.rows)
        fit: MembershipFit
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
        rows, names = pair.rows, (pair.group, pair.reference)
        return Sides.of(self.stage, names, pair.member, weight[rows], values[rows], expected[:, rows].mean(axis=0))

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
        """Step 3. The `chances` are of the pair's rows, and the rest of all the stage's. See `Sums.of`."""
        rows = pair.rows
        terms = row_terms(values[rows] - expected[:, rows], pair.member, chances, weight[rows])
        customers, hashes = None if customers is None else customers[rows], None if hashes is None else hashes[rows]
        return Sums.of(self.sides(pair, weight, values, expected), terms, weight[rows], customers, hashes)

    def _side(self, lines: Lines, side: Floats, check: Check, kept: tuple[int, ...]) -> SideFit:
        """Kept, since every estimated group has the same reference."""
        if (key := sha256(side.tobytes()).hexdigest()) not in self._sides:
            self._sides[key] = SideFit.of(self.features, lines, side, self.splits, check, kept)
        return self._sides[key]
