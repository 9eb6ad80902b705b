"""Simulated applicants, and the way from a data frame to a repair's Problem."""

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk.engine.audit.context import prepare
from fairdesk.engine.base import Progress
from fairdesk.engine.policies.baselines import trained_policies
from fairdesk.engine.policies.models.applicants import Applicants
from fairdesk.engine.policies.models.store import ModelStore, ThreadRunner
from fairdesk.engine.policies.rule import Policy
from fairdesk.engine.reading.table import Column, Table
from fairdesk.engine.study import parse_study


def simulate(rows, seed=0, groups="ab"):
    """`tenure` tells the groups apart and says a little of the risk. `chance` is the true probability of repayment."""
    random = np.random.default_rng(seed)
    code = random.integers(len(groups), size=rows)
    tenure = random.normal(1 - 2 * code / (len(groups) - 1), 1)
    income, noise = random.normal(size=(2, rows))
    chance = expit(1 + 1.3 * income + 0.5 * tenure)
    inputs = {"income": income, "tenure": tenure, "noise": noise, "channel": random.choice(["shop", "web"], rows)}
    facts = {"cohort": np.array(list(groups))[code], "repaid": (random.random(rows) < chance).astype(float)}
    return pd.DataFrame(inputs | facts | {"chance": chance})


def table_of(frame):
    columns = {
        name: Column(name, "number", cells.to_numpy(float))
        if pd.api.types.is_numeric_dtype(cells)
        else Column(name, "text", text=pd.Categorical(cells))
        for name, cells in frame.items()
    }
    return Table("loans.csv", len(frame), columns)


def set_up(frame, store=None, **sections):
    """`sections` are laid over a study of the simulated applicants. A section that is a list replaces its own."""
    usual = {
        "data": {"file": "loans.csv"},
        "outcome": {"column": "repaid", "good": 1},
        "attribute": [{"column": "cohort"}],
        "money": {"gain": 1, "loss": 3},
        "repair": {
            "attribute": "cohort",
            "criterion": "equal_opportunity",
            "limits": [0.05],
            "methods": ["cutoff"],
            "confidence": 0.5,
        },
    }
    settings = usual | {
        key: usual.get(key, {}) | given if isinstance(given, dict) else given for key, given in sections.items()
    }
    table = table_of(frame.drop(columns="chance", errors="ignore"))
    return prepare(parse_study(settings), table, store or ModelStore(), ThreadRunner(), Progress()).costed()


def problem_of(context):
    if context.study.base == "existing":
        base = context.existing
    else:
        base = next(
            each for each in trained_policies(context.trainer, context.roles) if each.name == context.study.base
        )
    return context.problem(base.rule)[0]


def policies(method, problem):
    return {each.setting: each for each in method(problem) if isinstance(each, Policy)}


def decisions(rule, frame):
    return rule.approval(Applicants(table_of(frame)))
