"""A made-up lender with eight other outcomes. Each follows the score, in which the groups differ."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.engine.studies import DECIDED

YES, OF_LOANS = {"values": ["Y"]}, {"among": "approved"}
TESTS = {
    "exception": YES | {"better": "higher"},
    "concession": YES | OF_LOANS | {"better": "higher"},
    "steered": YES | OF_LOANS | {"better": "lower"},
    "forborne": YES | OF_LOANS | {"better": "higher"},
    "markup": OF_LOANS | {"better": "lower", "unit": "percent"},
    "fees": OF_LOANS | {"better": "lower", "unit": "money"},
    "line": OF_LOANS | {"better": "higher", "unit": "money"},
    "days": {"better": "lower", "unit": "days"},
}
PLANTED = dict(zip(TESTS, (-0.05, -0.06, 0.06, -0.06, 0.1, 80, -400, 2), strict=True))
"""Added to a Black applicant's chance or figure."""


def applications(rows, seed=0, planted=()):
    draw = np.random.default_rng(seed)
    race = draw.choice(["White", "Black", "Hispanic", "Asian"], rows, p=[0.6, 0.17, 0.15, 0.08])
    risk = draw.normal(0.6 * np.isin(race, ["Black", "Hispanic"]), 1)
    approved = draw.random(rows) < expit(1.8 - risk)
    usual = {
        "exception": 0.08 + 0.1 * expit(risk),
        "concession": 0.1 + 0.25 * expit(-risk),
        "steered": 0.6 * expit(1.5 * risk - 1),
        "forborne": 0.15 + 0.2 * expit(risk),
        "markup": draw.gamma(4, 0.22, rows) + 0.1 * risk,
        "fees": draw.lognormal(7 + 0.1 * risk, 0.35),
        "line": draw.lognormal(8.5 - 0.25 * risk, 0.3),
        "days": draw.gamma(4, 4 + expit(risk)),
    }
    frame = pd.DataFrame({"id": np.arange(rows) + 1, "race": race, "sex": draw.choice(["F", "M"], rows)})
    frame = frame.assign(score=np.round(700 - 50 * risk), income=np.round(draw.lognormal(4 - 0.1 * risk, 0.4)))
    for name, test in TESTS.items():
        value = usual[name] + PLANTED[name] * (name in planted) * (race == "Black")
        column = pd.Series(np.where(draw.random(rows) < value, "Y", "N") if "values" in test else np.round(value, 2))
        frame[name] = column.where(approved) if "among" in test else column
    return frame.assign(approved=approved.astype(int), branch=draw.choice(list("ABCD"), rows))


def settings(names=TESTS, **existing):
    return {
        "attribute": [{"column": "race", "reference": "White"}, {"column": "sex", "reference": "M"}],
        "existing": DECIDED | {"controls": ["score", "income"], "decided_by": ["branch"]} | existing,
        "test": [{"name": name.title(), "column": name} | TESTS[name] for name in names],
    }
