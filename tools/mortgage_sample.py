"""Makes up the mortgage sample: `python -m tools.mortgage_sample`. No row is a real applicant's."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

FILE = Path(__file__).resolve().parents[1] / "resources" / "samples" / "mortgages.csv.gz"
ROWS = 20_000
RACES = {"White": 0.62, "Black": 0.15, "Hispanic": 0.15, "Asian": 0.08}
SCORE_SHIFT = {"White": 0, "Black": -28, "Hispanic": -16, "Asian": 8}
BRANCHES = ("Airport", "Central", "Eastgate", "Harbor", "Hillside", "Lakeview", "Northfield", "Riverside")
PLANTED_DENIALS = 0.03
"""Added to a Black applicant's chance of denial, at every branch."""
PLANTED_BRANCH, PLANTED_THERE = "Riverside", 0.16
PLANTED_PRICE = 0.11
"""Added to a Hispanic borrower's rate, in percentage points."""


def applications() -> pd.DataFrame:
    draw = np.random.default_rng(0)
    race = pd.Series(draw.choice(list(RACES), ROWS, p=list(RACES.values())))
    shift, branch = race.map(SCORE_SHIFT).to_numpy(float), draw.choice(BRANCHES, ROWS)
    score = np.clip(draw.normal(735 + shift, 48), 520, 850).round()
    income = draw.lognormal(4.55 + shift / 200, 0.45).round()
    ltv, dti = (
        np.clip(draw.normal(78 - shift / 8, 12), 30, 100).round(),
        np.clip(draw.normal(36, 8, ROWS), 8, 65).round(),
    )
    weights = {"credit history": (700 - score) / 32, "collateral": (ltv - 88) / 12, "debt to income": (dti - 43) / 5}
    planted = (race == "Black") * (PLANTED_DENIALS + PLANTED_THERE * (branch == PLANTED_BRANCH))
    denied = draw.random(ROWS) < expit(sum(weights.values()) - 0.3) + planted
    withdrawn = draw.random(ROWS) < 0.07
    rate = (
        6.4 + (740 - score) / 180 + (ltv - 78) / 90 + PLANTED_PRICE * (race == "Hispanic") + draw.normal(0, 0.2, ROWS)
    )
    return pd.DataFrame(
        {
            "application": np.arange(1, ROWS + 1),
            "race": race,
            "sex": draw.choice(["man", "woman"], ROWS, p=[0.56, 0.44]),
            "age": np.clip(draw.gamma(5, 5, ROWS) + 20, 21, 85).astype(int),
            "branch": branch,
            "purpose": draw.choice(["purchase", "refinance"], ROWS, p=[0.7, 0.3]),
            "credit_score": score.astype(int),
            "loan_to_value": ltv.astype(int),
            "debt_to_income": dti.astype(int),
            "income": 1000 * income.astype(int),
            "amount": 5000 * (income * draw.uniform(0.4, 0.9, ROWS)).astype(int),
            "decision": np.select([withdrawn, denied], ["withdrawn", "denied"], "approved"),
            "denial_reason": pd.DataFrame(weights).idxmax(axis=1).where(denied & ~withdrawn),
            "rate": pd.Series((rate * 8).round() / 8).where(~denied & ~withdrawn),
        }
    )


if __name__ == "__main__":
    applications().to_csv(FILE, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0})
