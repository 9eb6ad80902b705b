"""From a lender's own score, on any scale, to the probability of repayment."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fairdesk.engine.policies.models.trainer import Trainer
from fairdesk.engine.policies.scores import Score
from fairdesk.engine.policies.tilt import Calibration
from fairdesk.engine.portfolio.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.portfolio.portfolio import Portfolio
from fairdesk.engine.reading.table import Floats

KNOTS = (0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995, 1)
SMALLEST_RISE = 1e-3
SMOOTHING = 5.0


def calibrate(scores: Floats, higher_is_better: bool, fit: Portfolio) -> Calibration | None:
    """A monotone, piecewise-linear logistic fit. None unless the scored loans include both good and bad.

    Each piece's rise is drawn towards its neighbours'. That steadies the curve where loans are few, and carries its
    trend on through the scores that the lender always refused.
    """
    scored = np.isfinite(scores)
    seen = scored & (fit.outcome != NO_OUTCOME)
    good, weight = fit.outcome[seen] == GOOD, fit.weight[seen]
    if good.all() or not good.any():
        return None
    knots = np.unique(np.quantile(scores[scored], KNOTS, weights=fit.weight[scored], method="inverted_cdf"))
    pieces, direction = len(knots) - 1, 1 if higher_is_better else -1
    position = np.interp(scores[seen], knots, np.arange(len(knots)))
    piece = position.astype(np.intp)
    along = position - piece

    def heights(values: Floats) -> Floats:
        return np.asarray(values[0] + direction * np.cumsum(np.r_[0, values[1:]]))

    def loss(values: Floats) -> tuple[float, Floats]:
        log_odds = np.interp(position, np.arange(len(knots)), heights(values))
        error = weight * (expit(log_odds) - good)
        by_knot = np.bincount(piece, error * (1 - along), pieces + 2)
        by_knot += np.bincount(piece + 1, error * along, pieces + 2)
        slope = np.cumsum(by_knot[::-1])[::-1][:-1] * np.r_[1, np.full(pieces, direction)]
        bends = np.diff(values[1:])
        slope[2:] += 2 * SMOOTHING * bends
        slope[1:-1] -= 2 * SMOOTHING * bends
        fitted = -(weight * log_expit(np.where(good, log_odds, -log_odds))).sum()
        return (fitted + SMOOTHING * (bends @ bends)) / weight.sum(), slope / weight.sum()

    bounds = [(None, None), *[(SMALLEST_RISE, None)] * pieces]
    start = np.r_[0, np.full(pieces, SMALLEST_RISE)]
    found = minimize(loss, start, jac=True, method="TNC", bounds=bounds, options={"maxfun": 500})
    return Calibration(tuple(knots.tolist()), tuple(heights(found.x).tolist()))


def calibrate_score(score: Score, trainer: Trainer) -> Calibration | None:
    """On the fit rows. A model is calibrated from its raw output, which is what a `Tilt` reads."""
    applicants = trainer.applicants(trainer.fit.table)
    raw = applicants.margins(score.model) if score.model else score.values(applicants)
    return calibrate(raw, score.higher_is_better, trainer.fit)
