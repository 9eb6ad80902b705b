"""A made-up lender that decides by a points table, and never learns whether those it refused would have repaid."""

from functools import cache

import numpy as np
import pandas as pd

from fairdesk.engine.base import Progress
from fairdesk.engine.policies.models.store import ThreadRunner
from fairdesk.engine.run import run_from_file
from fairdesk.engine.study import parse_study

POINTS = """input,bin,low,high,values,points
(base),,,,,600
debt,low,,20,,30
debt,fair,20,35,,7
debt,high,35,,,-32
years,new,,4,,-20
years,some,4,12,,-3
years,long,12,,,18
home,own,,,Own,11
home,rent,,,Rent,-6
"""
CUTOFF = 600


def points(frame):
    debt = np.select([frame.debt <= 20, frame.debt <= 35], [30, 7], -32)
    years = np.select([frame.years <= 4, frame.years <= 12], [-20, -3], 18)
    return pd.DataFrame({"debt": debt, "years": years, "home": np.where(frame.home == "Own", 11, -6)}, frame.index)


@cache
def applicants(rows=4000):
    draw = np.random.RandomState(3)
    age = draw.randint(20, 75, rows)
    frame = pd.DataFrame({"id": [f"{row:05}" for row in range(rows)], "age": age, "debt": draw.randint(5, 55, rows)})
    frame["years"], frame["home"] = draw.randint(0, age - 18), draw.choice(["Own", "Rent"], rows)
    frame["part"] = draw.choice(["fit", "tune", "test"], rows, p=[0.45, 0.25, 0.3])
    frame["granted"] = np.where(600 + points(frame).sum(axis=1) >= CUTOFF, "yes", "no")
    frame["status"] = np.where(draw.uniform(size=rows) < 0.02 + frame.debt / 250, "defaulted", "repaid")
    return frame


def study_in(folder, booked_only=False, **changes):
    frame = applicants()
    frame = frame.assign(status=frame.status.where(frame.granted == "yes")) if booked_only else frame
    frame.to_csv(folder / "loans.csv", index=False)
    (folder / "points.csv").write_text(POINTS)
    settings = {
        "data": {"file": str(folder / "loans.csv"), "id": "id"},
        "outcome": {"column": "status", "good": "repaid"},
        "attribute": [{"column": "age", "groups": {"young": "<35", "older": ">=35"}, "reference": "older"}],
        "existing": {"decision": "granted", "approved": "yes", "model": str(folder / "points.csv"), "cutoff": CUTOFF},
        "money": {"gain": 1, "loss": 4},
        "split": {"column": "part"},
        "repair": {"attribute": "age", "criterion": "demographic_parity", "methods": ["drop_input", "cutoff"]},
        "reasons": {"debt": "Debts too high for the income", "years": "Too short a time in the job"},
    }
    return parse_study(settings | changes)


def run_of(study):
    return run_from_file(study, Progress(), ThreadRunner())
