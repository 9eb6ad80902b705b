"""A made-up lender's file, and studies of it that use every method."""

from functools import cache

import numpy as np
import pandas as pd

from fairdesk.engine.base import Progress
from fairdesk.engine.reading.loading import table_from_frame
from fairdesk.engine.run import run
from fairdesk.engine.study import parse_study

METHODS = ["cutoff", "cost_sweep", "fairness_sweep", "flip", "group_cutoffs", "blind_tilt", "blind_search"]
AGES = {"column": "age", "groups": {"young": "<35", "middle": "35-55", "old": ">55"}, "reference": "old"}
REPAIR = {
    "attribute": "age",
    "criterion": "equal_opportunity",
    "limits": [0.1, 0.03],
    "methods": METHODS,
    "cost_sweep": {"costs": [4]},
    "fairness_sweep": {"cost": 4, "factors": [3]},
}
OWN = {"decision": "granted", "approved": ["yes"], "score": "bureau"}
STUDIES = {
    "trained": {"repair": REPAIR},
    "per_loan": {
        "money": {"gain": 1, "loss": "exposure", "amount": "amount"},
        "repair": REPAIR | {"criterion": "equalized_odds", "methods": ["blind_tilt", "group_cutoffs"]},
    },
    "scored": {
        "existing": {"score": "bureau", "cutoff": 620},
        "repair": REPAIR | {"methods": ["cutoff", "flip", "group_cutoffs", "blind_tilt"]},
    },
    "decided": {"existing": OWN, "repair": REPAIR | {"methods": ["flip", "group_cutoffs", "blind_tilt"]}},
    "audit": {"existing": OWN},
}


def loans(rows=3000, seed=0):
    """The young have shorter histories and default more; `noise` tells nothing."""
    draw = np.random.RandomState(seed)
    age = draw.randint(20, 75, rows)
    history = np.round(draw.uniform(0, 1, rows) * (age - 18), 1)
    debt = np.round(draw.beta(2, 4, rows), 3)
    home = draw.choice(["own", "rent", "family"], rows)
    merit = 2.2 + 0.07 * history - 5 * debt + 0.6 * (home == "own") + 0.012 * (age - 20)
    bureau = np.round(560 + 45 * merit + draw.normal(0, 25, rows))
    return pd.DataFrame(
        {
            "id": [f"{seed}{row:05}" for row in range(rows)],
            "age": age,
            "sex": draw.choice(["F", "M"], rows),
            "history": np.where(draw.uniform(size=rows) < 0.03, 999, history),
            "debt": debt,
            "home": np.where((home == "own") & (draw.uniform(size=rows) < 0.5), "owner", home),
            "noise": np.round(draw.normal(size=rows), 2),
            "amount": draw.randint(1, 20, rows) * 500,
            "exposure": draw.randint(2, 8, rows),
            "bureau": bureau,
            "granted": np.where(bureau >= 620, "yes", "no"),
            "status": np.where(draw.uniform(size=rows) < 1 / (1 + np.exp(-merit)), "repaid", "defaulted"),
            "part": draw.choice(["fit", "tune", "test"], rows, p=[0.45, 0.25, 0.3]),
        }
    )


def study_of(kind, file="loans.csv", data=None, **changes):
    settings = {
        "data": {"file": file, "id": "id", "missing": [999]} | (data or {}),
        "column": {"home": {"recode": {"owner": "own"}}},
        "outcome": {"column": "status", "good": "repaid"},
        "attribute": [AGES, {"column": "sex", "reference": "M"}],
        "money": {"loss": 4},
        "split": {"column": "part"},
        "model": {"exclude": [] if "existing" in STUDIES[kind] else ["bureau", "granted"]},
    }
    return parse_study(settings | STUDIES[kind] | changes)


def results_for(study, frame):
    return run(study, table_from_frame(frame, study.column, study.data.missing, id=study.data.id), Progress()).results


@cache
def results_of(kind):
    return results_for(study_of(kind), loans())


def written(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path
