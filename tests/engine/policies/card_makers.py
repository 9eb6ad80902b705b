"""Scorecards that OptBinning or scorecardpy fit to random tables, each saved as its users save it.

    python card_makers.py LIBRARY FOLDER COUNT

It runs apart, since scorecardpy needs an older pandas than FairDesk does.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression


def table(draw, rows=700):
    homes = np.array(["own", "rent", "with family", "mum's flat", "other"], object)
    frame = pd.DataFrame({"fico": draw.integers(550, 850, rows) * 1.0, "home": draw.choice(homes, rows)})
    frame["debt ratio"], frame["late"] = draw.random(rows).round(draw.choice([1, 2, 5])), draw.poisson(0.8, rows) * 1.0
    risk = (700 - frame.fico) / 60 + 2 * frame["debt ratio"] + frame.late / 2 - 1.5 * (frame.home == "own") - 1.5
    bad = (draw.random(rows) < 1 / (1 + np.exp(-risk))) * 1
    frame["debt ratio"] = frame["debt ratio"].mask(draw.random(rows) < draw.choice([0, 0.1]))
    frame["fico"] = frame.fico.mask(draw.random(rows) < draw.choice([0, 0.1]), -9)
    return frame, bad


def by_optbinning(frame, bad, draw):
    from optbinning import BinningProcess, Scorecard

    codes = [[-9], {"No file": -9}][draw.integers(2)]
    options = {"intercept_based": bool(draw.random() < 0.3), "rounding": bool(draw.random() < 0.3)}
    options |= {"scaling_method": "pdo_odds", "scaling_method_params": {"pdo": 20, "odds": 10, "scorecard_points": 600}}
    card = Scorecard(BinningProcess(list(frame), max_n_bins=4, special_codes=codes), LogisticRegression(), **options)
    metric = ["empirical", 0][draw.integers(2)]
    card.fit(frame, bad, metric_special=metric, metric_missing=metric)
    return card.table(["summary", "detailed"][draw.integers(2)]), card.score(frame)


def by_scorecardpy(frame, bad, draw):
    import scorecardpy as sc

    # In a column of floats, it scores a special value by its range, against what its own table says.
    frame = frame.astype({"fico": int})
    data, codes = frame.assign(bad=bad), {"fico": [-9]} if (frame.fico == -9).any() else None
    bins = sc.woebin(data, "bad", special_values=codes, no_cores=1, print_step=0)
    weights = sc.woebin_ply(data, bins, no_cores=1).drop(columns="bad")
    card = sc.scorecard(
        bins, LogisticRegression().fit(weights, bad), weights.columns, basepoints_eq0=draw.random() < 0.3
    )
    return pd.concat(card), sc.scorecard_ply(frame, card).score.to_numpy()


if __name__ == "__main__":
    for seed in range(int(sys.argv[3])):
        draw, stem = np.random.default_rng(seed), Path(sys.argv[2], f"{sys.argv[1]}-{seed}")
        frame, bad = table(draw)
        card, scores = globals()[f"by_{sys.argv[1]}"](frame, bad, draw)
        card.to_csv(f"{stem}.card", index=bool(draw.random() < 0.5))
        frame.assign(score=scores).to_csv(f"{stem}.csv", index=False)
