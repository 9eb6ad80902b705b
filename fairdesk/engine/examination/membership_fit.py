"""The chance that an applicant with these controls is in a group and not in its reference, out of fold."""

from dataclasses import dataclass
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
class _FromWeights:
    """Signed weights have no likelihood to maximise, so each side's mean weight is fitted by least squares.

    The weights are noisy, and noise in the chance shrinks the gap. So each fit is drawn towards its mean, by the
    `slopes` of the weights on what was predicted for them.
    """

    fits: tuple[CrossFit, ...]
    slopes: tuple[float, ...]

    def predict(self, lines: Lines, check: Check) -> Floats:
        return self.chances([fit.predict(lines, check) for fit in self.fits])

    def chances(self, predicted: list[Floats]) -> Floats:
        own, other = (
            np.maximum(fit.mean + slope * (each - fit.mean), LEAST_SHARE * fit.mean)
            for fit, slope, each in zip(self.fits, self.slopes, predicted, strict=True)
        )
        return np.asarray(own / (own + other))


def fit_membership(
    features: list[Feature], lines: Lines, member: Floats, splits: int, check: Check
) -> tuple[MembershipFit, Floats]:
    """`member` has the rows' weights in the group and in the reference. Also gives these rows' chances."""
    if np.isin(member, (0, 1)).all():
        return cross_fit(features, lines, member[0], True, splits, check)
    fits, predicted = zip(*(cross_fit(features, lines, side, False, splits, check) for side in member), strict=True)
    slopes = []
    for fit, side, each in zip(fits, member, predicted, strict=True):
        spread = lines.weight * (each - fit.mean)
        squares = float((spread * (each - fit.mean)).sum())
        slopes.append(float(np.clip((spread * (side - fit.mean)).sum() / squares, 0, 1)) if squares else 0.0)
    found = _FromWeights(fits, tuple(slopes))
    return found, found.chances(list(predicted))
