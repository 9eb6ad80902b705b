"""Whether a score is as good for each group: how it ranks, and whether it means the same."""

from dataclasses import dataclass

import numpy as np

from fairdesk.engine.data.banding import band_codes, band_tops
from fairdesk.engine.data.loan_fields import GOOD, NO_OUTCOME
from fairdesk.engine.data.portfolio import Portfolio
from fairdesk.engine.data.table import Floats
from fairdesk.engine.i18n import say
from fairdesk.engine.measure.counts import Share
from fairdesk.engine.measure.cutoff_curve import cutoff_curves
from fairdesk.engine.measure.intervals import Estimate, rate_estimate
from fairdesk.engine.measure.ranking import auc_estimate

CALIBRATION_BANDS = 10


@dataclass(frozen=True)
class ScoreBand:
    """A group's applicants in one tenth of everyone's scores."""

    band: int
    applicants: float
    mean_score: float
    good_rate: Estimate


@dataclass(frozen=True)
class Performance:
    """Over the group's applicants who have both a score and an outcome."""

    policy: str
    rows: str
    attribute: str
    group: str
    good: float
    bad: float
    mean_score: float | None
    auc: Estimate
    ks: float | None
    calibration: tuple[ScoreBand, ...]

    @property
    def gini(self) -> float | None:
        return None if self.auc.value is None else 2 * self.auc.value - 1


def score_performance(
    policy: str, rows: str, portfolio: Portfolio, scores: Floats, higher_is_better: bool
) -> list[Performance]:
    scores = np.where(portfolio.outcome == NO_OUTCOME, np.nan, scores)
    if np.isnan(scores).all():
        return []
    tops = band_tops(scores, portfolio.weight, CALIBRATION_BANDS)
    bands, size = band_codes(scores, tops), len(tops) + 1
    found = []
    for attribute, grouping in portfolio.attributes.items():
        cells = grouping.codes.astype(np.intp) * size + bands
        sums = [
            np.bincount(cells, portfolio.weight * values, len(grouping.names) * size).reshape(-1, size)[:, :-1]
            for values in (1.0, np.nan_to_num(scores), portfolio.outcome == GOOD)
        ]
        curves = cutoff_curves(portfolio, scores, higher_is_better, grouping.codes, len(grouping.names))
        for group, curve, sizes, scored, repaid in zip(grouping.names, curves, *sums, strict=True):
            goods, bads = curve.approved[:, 0], curve.approved[:, 1]
            good, bad = float(goods[-1]), float(bads[-1])
            if good and bad:
                area, ks = auc_estimate(np.diff(goods), np.diff(bads)), float(np.abs(goods / good - bads / bad).max())
            else:
                area, ks = Estimate(reason=say("reason.no_bad" if good else "reason.no_good", group=group)), None
            calibration = tuple(
                ScoreBand(band + 1, whole, score / whole, rate_estimate(Share(part, whole)))
                for band, (whole, score, part) in enumerate(
                    zip(sizes.tolist(), scored.tolist(), repaid.tolist(), strict=True)
                )
                if whole
            )
            mean = float(scored.sum() / sizes.sum()) if calibration else None
            found.append(Performance(policy, rows, attribute, group, good, bad, mean, area, ks, calibration))
    return found
