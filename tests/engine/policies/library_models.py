"""Random models that the libraries themselves train on random tables, and how FairDesk fares with each."""

import subprocess
from pathlib import Path

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost
from scipy.special import expit

from fairdesk.engine.policies.models.own_model.evidence import Evidence
from fairdesk.engine.policies.models.own_model.file import read_own_model
from fairdesk.engine.reading.loading import load_table
from fairdesk.engine.study.reading import Source


def random_trees(seed, folder):
    """The model's file, and a loan file with its `score`. Each column is coded in one of the ways that modellers do."""
    draw, rows = np.random.default_rng(seed), 600
    is_xgboost, how = seed % 2, draw.choice(["plain", "code", "zero"], p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame({"income": draw.lognormal(10, 0.5, rows).round(), "late count": draw.poisson(1, rows) * 1.0})
    frame["tier"], frame["channel"] = (draw.integers(0, 4, rows) + draw.integers(2) for _ in range(2))
    frame["grade"], frame["verified"] = draw.choice(["C", "A", "B b", "D"], rows), draw.random(rows) < 0.5
    risk = 10 - np.log(frame.income) + frame.tier % 2 - frame.channel / 2 + (frame.grade == "A") - frame.verified
    bad = draw.random(rows) < expit(risk + (frame["late count"] % 2))
    frame["income"] = frame.income.mask(draw.random(rows) < 0.1 + 0.1 * bad, -999 if how == "code" else np.nan)
    frame["grade"] = frame.grade.mask(draw.random(rows) < draw.choice([0, 0.1]))
    inputs = frame[draw.permutation(list(frame))]
    for name in ("tier", "channel", "grade"):
        coding = draw.choice(["category", "ordered", "dummies", *["number"] * (name != "grade")])
        if coding == "dummies":
            inputs = pd.get_dummies(inputs, columns=[name], drop_first=draw.random() < 0.5, dummy_na=name == "grade")
        elif coding != "number":
            order = draw.permutation(frame[name].dropna().unique().tolist())
            inputs = inputs.assign(**{name: pd.Categorical(inputs[name], order.tolist(), coding == "ordered")})
    if is_xgboost:
        missing = {"plain": np.nan, "code": -999, "zero": 0}[how]
        coded = any(kind == "category" for kind in inputs.dtypes)
        train, held = (
            xgboost.DMatrix(
                inputs[part], bad[part], missing=np.nan if coded and not missing else missing, enable_categorical=True
            )
            for part in (slice(None), slice(0, 80))
        )
        settings = {
            "objective": "binary:logistic",
            "nthread": 1,
            "max_depth": 3,
            "num_parallel_tree": draw.integers(1, 3),
        }
        settings |= {"booster": "dart", "rate_drop": 0.3} if draw.random() < 0.3 else {}
        held.set_label(draw.random(80) < 0.5)
        stop = (
            {"evals": [(held, "held")], "early_stopping_rounds": 5, "verbose_eval": False}
            if draw.random() < 0.4
            else {}
        )
        model = xgboost.train(settings, train, 10, **stop)
        scores = model.predict(
            train, iteration_range=(0, model.best_iteration + 1 if stop and draw.random() < 0.5 else 0)
        )
    else:
        settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "num_leaves": 7, "min_data_per_group": 10}
        settings |= {"boosting": draw.choice(["gbdt", "dart"]), "zero_as_missing": how == "zero"}
        model = lgb.train(settings, lgb.Dataset(inputs, bad), 10)
        scores = model.predict(inputs)
    model.save_model(file := folder / f"trees-{seed}.{'json' if is_xgboost else 'txt'}")
    frame.assign(score=scores).to_csv(file.with_suffix(".csv"), index=False)
    return file


def random_cards(python, library, folder, count):
    subprocess.run(
        [python, Path(__file__).with_name("card_makers.py"), library, folder, str(count)],
        check=True,
        capture_output=True,
    )
    return sorted(folder.glob(f"{library}-*.card"))


def fares(file, with_scores):
    """ "equal" to the library's scores, "refused" with the setting to mend, "warned" of rounded edges, or "wrong"."""
    table = load_table(Source(file=file.with_suffix(".csv")))
    theirs = table.column("score").numbers
    found = read_own_model(file, table, Evidence(theirs if with_scores else None))
    if found.problem:
        return f"refused: {found.problem.setting}"
    ours = found.model.score(found.model.encode(table), lambda: None)
    if np.allclose(ours if file.suffix == ".card" else expit(ours), theirs, rtol=0, atol=1e-5):
        return "equal"
    return "warned" if any(each.key == "points.rounded_edges" for each in found.notes) else "wrong"
