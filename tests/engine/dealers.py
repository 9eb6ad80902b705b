"""A made-up car lender, whose dealers mark up the rate. `truth` is the race, and `excess` the planted overcharge."""

import numpy as np
import pandas as pd

from tests.engine.residents import residents

DEALERS = ("Airport", "Bayview", "Capitol", "Crossroads", "Heritage", "Lakeside", "Parkway", "Summit")
PLANTED = {"Black": 0.25, "Hispanic": 0.15}
"""Added to the markup, in percentage points."""
PLANTED_DEALER, PLANTED_THERE = "Parkway Motors", 0.45
ESTIMATED = {"estimate": "race", "surname": "surname", "first_name": "first_name", "zip": "zip", "reference": "White"}


def car_loans(rows, seed=0, planted=PLANTED, there=PLANTED_THERE):
    people, draw = residents(rows, seed, level="zip"), np.random.default_rng([seed, 2])
    dealer = np.char.add(draw.choice(DEALERS, rows), " Motors")
    score = np.clip(draw.normal(715 - 25 * (people.truth == "Black"), 55), 520, 850).round()
    buy = np.round(5.49 + 0.5 * ((850 - score) // 40), 2)
    excess = people.truth.map(planted).fillna(0) + there * ((people.truth == "Black") & (dealer == PLANTED_DEALER))
    return pd.DataFrame(
        {
            "account": [f"C{700_001 + each}" for each in range(rows)],
            "contract_date": np.datetime64("2025-01-01") + draw.integers(0, 365, rows),
            "surname": people.surname,
            "first_name": people.first_name,
            "zip": people.zip.astype(str).str.zfill(5),
            "dealer": dealer,
            "credit_score": score.astype(int),
            "term": draw.choice([48, 60, 72, 84], rows, p=[0.15, 0.35, 0.38, 0.12]),
            "amount": draw.lognormal(10.15, 0.35, rows).round(-1),
            "buy_rate": buy,
            "contract_rate": np.round(buy + np.minimum(draw.gamma(4, 0.22, rows), 2) + excess, 2),
            "truth": people.truth,
            "excess": excess,
        }
    )


def settings(attribute=ESTIMATED, **changes):
    return {
        "data": {"file": "loans.csv", "id": "account"},
        "column": {"markup": {"difference": ["contract_rate", "buy_rate"]}},
        "attribute": attribute,
        "existing": {"price": "markup", "controls": ["credit_score"], "decided_by": ["dealer"]},
        "money": {"amount": "amount", "currency": "$"},
        "restitution": {"term": "term"},
    } | changes
