"""Simulated lenders that never read race, unless a penalty is planted. Black applicants have weaker files.

Each gives a data frame with `id`, `race`, its controls, `approved`, and `rate` if it sets prices.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from fairdesk.engine.audit.examined_gaps import samples_of
from fairdesk.engine.portfolio.portfolio import build_portfolio
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.stats.examination import Examination
from fairdesk.engine.stats.stages import stages_of
from fairdesk.engine.study import parse_study

CONTROLS = ("score", "ltv", "dti")
LOG_ODDS, PERCENT = 0.7, 0.07
"""The penalties that are planted: on the odds of a denial, and on the rate."""


def applicants(draw, rows, share=0.25):
    """The score and the loan-to-value ratio are correlated, which makes a rate sheet harder to see through."""
    black = draw.random(rows) < share
    strength, other = draw.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 10_000,
            "race": np.where(black, "Black", "White"),
            "score": (725 - 45 * black + 55 * strength).clip(450, 850).round(),
            "ltv": (76 + 7 * black + 13 * (-0.4 * strength + 0.84**0.5 * other)).clip(20, 100).round(1),
            "dti": (35 + 3 * black + draw.normal(0, 8, rows)).clip(5, 65).round(1),
        }
    )


def decided(draw, frame, log_odds, penalty):
    denied = draw.random(len(frame)) < expit(log_odds + penalty * (frame.race == "Black"))
    return frame.assign(approved=(~denied).astype(int))


def priced(draw, frame, rate, penalty):
    rate = rate + penalty * (frame.race == "Black") + draw.normal(0, 0.125, len(frame))
    return frame.assign(approved=1, rate=rate.round(3))


def scorecard(draw, rows, penalty=0.0):
    frame = applicants(draw, rows)
    risk = -2.2 - (frame.score - 715) / 55 + (frame.ltv - 78) / 30 + (frame.dti - 36) / 16
    return decided(draw, frame, risk, penalty)


def knock_out(draw, rows, penalty=0.0):
    """Refuses a low score, high debts, or a thin deposit with a middling score, with some exceptions either way."""
    frame = applicants(draw, rows)
    out = (frame.score < 640) | (frame.dti > 45) | ((frame.ltv > 90) & (frame.score < 700))
    return decided(draw, frame, logit(np.where(out, 0.85, 0.06)), penalty)


def rate_sheet(draw, rows, penalty=0.0):
    """Steps of 20 points of score, times steps of 10 points of loan-to-value."""
    frame = applicants(draw, rows)
    score, ltv = np.ceil((780 - frame.score) / 20).clip(0, 8), np.ceil((frame.ltv - 60) / 10).clip(0, 4)
    return priced(draw, frame, 6 + 0.05 * score * ltv, penalty)


def programmes(draw, rows, penalty=0.0):
    """Each programme has its own cut-offs. Black applicants more often have no score, which most programmes refuse."""
    frame = applicants(draw, rows)
    black = (frame.race == "Black").to_numpy()
    kind = np.where(
        black, draw.choice(4, rows, p=[0.3, 0.45, 0.2, 0.05]), draw.choice(4, rows, p=[0.6, 0.15, 0.1, 0.15])
    )
    frame["programme"] = np.array(["conventional", "FHA", "VA", "jumbo"])[kind]
    frame["score"] = frame.score.mask(draw.random(rows) < np.where(black, 0.18, 0.06))
    out = (frame.score < np.array([660, 580, 620, 720])[kind]) | (frame.dti > np.array([45, 55, 50, 40])[kind])
    out |= frame.score.isna() & (kind != 1)
    return decided(draw, frame, logit(np.where(out, 0.85, 0.06)), penalty)


def markets(draw, rows, penalty=0.0):
    """Forty markets, dearer where more Black applicants live. A debt ratio that is blank or a word costs extra."""
    frame = applicants(draw, rows)
    black, places = (frame.race == "Black").to_numpy(), np.linspace(-1, 1, 40)
    shares = [np.exp(tilt * places) / np.exp(tilt * places).sum() for tilt in (1.0, -0.5)]
    market = np.where(black, *(draw.choice(40, rows, p=each) for each in shares))
    blank, exempt = draw.random((2, rows)) < np.where(black, 0.15, 0.05)
    rate = 6 + (0.15 * places + draw.normal(0, 0.1, 40))[market] + 0.25 * (blank | exempt)
    rate += 0.125 * np.ceil((760 - frame.score) / 40).clip(0, 4) + 0.25 * (frame.ltv > 80)
    frame["market"] = np.char.add("market ", market.astype(str))
    frame["dti"] = frame.dti.astype(object).mask(exempt, "Exempt").mask(blank)
    return priced(draw, frame, rate, penalty)


def branches(draw, rows, overcharge=0.0):
    """Knock-out rules and a rate sheet, in three products and many small branches.

    Each branch has its own customers, strictness and price level. With an `overcharge`, one more branch has 200 loans,
    and its Black borrowers pay that much more.
    """
    frame, count = applicants(draw, rows), rows // 20
    black, sizes, mix = (frame.race == "Black").to_numpy(), draw.lognormal(0, 1, count), draw.beta(2, 6, count)
    shares = [each / each.sum() for each in (sizes * mix, sizes * (1 - mix))]
    branch = np.where(black, *(draw.choice(count, rows, p=each) for each in shares))
    out = (frame.score < 640) | (frame.dti > 45) | ((frame.ltv > 90) & (frame.score < 700))
    frame = decided(draw, frame, logit(np.where(out, 0.85, 0.06)) + draw.normal(0, 0.3, count)[branch], 0.0)
    score, ltv = np.ceil((780 - frame.score) / 20).clip(0, 8), np.ceil((frame.ltv - 60) / 10).clip(0, 4)
    rate = 6 + 0.05 * score * ltv + draw.normal(0, 0.05, count)[branch] + draw.normal(0, 0.25, rows)
    frame["branch"] = np.char.add("branch ", branch.astype(str))
    if overcharge:
        frame.loc[draw.choice(np.flatnonzero(frame.approved), 200, replace=False), "branch"] = "planted"
        rate += overcharge * (black & (frame.branch == "planted"))
    sex, product = draw.choice(["women", "men"], rows), draw.choice(["purchase", "refinance", "improvement"], rows)
    return frame.assign(rate=rate.round(3).where(frame.approved == 1), sex=sex, product=product)


BRANCHES = {
    "data": {"file": "loans.csv", "id": "id", "segment": "product"},
    "attribute": [{"column": "race", "reference": "White"}, {"column": "sex", "reference": "men"}],
    "existing": {
        "decision": "approved",
        "approved": [1],
        "price": "rate",
        "controls": CONTROLS,
        "decided_by": "branch",
    },
}


@dataclass(frozen=True)
class Lender:
    """`file` takes a random generator, the number of rows and the penalty."""

    title: str
    file: Callable[..., pd.DataFrame]
    target: str
    controls: tuple[str, ...] = CONTROLS

    @property
    def penalty(self):
        return PERCENT if self.target == "price" else LOG_ODDS

    def settings(self, file="loans.csv"):
        existing = {"decision": "approved", "approved": [1], "controls": list(self.controls)}
        return {
            "data": {"file": str(file), "id": "id"},
            "existing": existing | ({"price": "rate"} if self.target == "price" else {}),
            "attribute": [{"column": "race", "reference": "White"}],
        }


LENDERS = {
    "scorecard": Lender("Smooth scorecard", scorecard, "denial"),
    "knock_out": Lender("Knock-out rules", knock_out, "denial"),
    "rate_sheet": Lender("Rate sheet", rate_sheet, "price"),
    "programmes": Lender("Programmes, missing scores", programmes, "denial", (*CONTROLS, "programme")),
    "markets": Lender("Markets, missing ratios", markets, "price", (*CONTROLS, "market")),
}


def examination_of(frame, settings):
    """Of a file with the columns `approved` and perhaps `rate`, with no screening and nothing else of a run."""
    study = parse_study(settings)
    portfolio, _ = build_portfolio(study, table_from_frame(frame, study.column, study.data.missing, id=study.data.id))
    stages = stages_of(study, portfolio.price_unit).values()
    return Examination(study, samples_of(stages, portfolio, frame.approved.to_numpy(float)), lambda: None)
