"""The chance that an applicant with these controls is in a group and not in its reference, out of fold."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Protocol

import numpy as np

from fairdesk.engine.data.table import Floats
from fairdesk.engine.examination.cross_fitting import Check, CrossFit, Lines, cross_fit
from fairdesk.engine.examination.features import Feature

LEAST_SHARE = 1e-3


class MembershipFit(Protocol):
    def predict(self, lines: Lines, check: Check) -> Floats:
        """A line for each split."""


@dataclass(frozen=True, eq=False)
class SideFit:
    """An estimated group's mean weight given the controls, by least squares: signed weights have no likelihood.

    They are noisy, and noise in the chance shrinks the gap. So the fit is drawn towards its mean, by the `slope` of
    the weights on what was predicted for them.
    """

    fit: CrossFit
    slope: float

    @classmethod
    def of(cls, features: list[Feature], lines: Lines, side: Floats, splits: int, check: Check) -> "SideFit":
        fit, predicted = cross_fit(features, lines, side, False, splits, check)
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


def fit_membership(
    features: list[Feature], lines: Lines, member: Floats, splits: int, check: Check, known: dict[str, SideFit]
) -> tuple[MembershipFit, Floats]:
    """`member` has the rows' weights in the group and in the reference. Also gives these rows' chances.

    `known` keeps the fits of this stage's sides, since every estimated group has the same reference.
    """
    if np.isin(member, (0, 1)).all():
        return cross_fit(features, lines, member[0], True, splits, check)
    keys = [sha256(side.tobytes()).hexdigest() for side in member]
    for key, side in zip(keys, member, strict=True):
        if key not in known:
            known[key] = SideFit.of(features, lines, side, splits, check)
    found = _FromSides(*(known[key] for key in keys))
    return found, found.predict(lines, check)
