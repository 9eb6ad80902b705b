"""The time and memory of an examination, against plain LightGBM fits and against DoubleML."""

from importlib.util import find_spec

import lightgbm
import numpy as np

from tests.benchmarks.bench import Ratio, apart, seconds
from tests.benchmarks.lenders import CONTROLS, LENDERS, examination_of, knock_out
from tests.benchmarks.size import measure

NUMBERS = (*CONTROLS, "income", "amount", "term", "reserves")
CATEGORIES = {"programme": 4, "lien": 2, "occupancy": 3}
ATTRIBUTES = {
    "ethnicity": {"not Hispanic": 0.8, "Hispanic": 0.2},
    "sex": {"men": 0.4, "women": 0.25, "joint": 0.35},
    "age": {"under 62": 0.8, "62 or older": 0.2},
}


def applications(rows):
    """A lender with knock-out rules and a price, ten controls, and four attributes of eleven groups in all."""
    frame = knock_out(draw := np.random.default_rng(0), rows)
    frame["race"] = frame.race.mask(draw.random(rows) < 0.12, draw.choice(["Asian", "other"], rows, p=[0.75, 0.25]))
    frame = frame.assign(**{name: draw.lognormal(4, 0.5, rows).round() for name in NUMBERS[3:]})
    frame = frame.assign(**{name: draw.choice(list("abcd")[:size], rows) for name, size in CATEGORIES.items()})
    frame = frame.assign(**{name: draw.choice(list(x), rows, p=list(x.values())) for name, x in ATTRIBUTES.items()})
    rate = 6 + 0.125 * np.ceil((760 - frame.score) / 40).clip(0, 4) + draw.normal(0, 0.2, rows)
    return frame.assign(rate=rate.round(3).where(frame.approved == 1))


def million(bench):
    frame, file = applications(rows := bench.rows(1_000_000)), bench.folder / "applications.parquet"
    frame.to_parquet(file)
    inputs = frame[[*NUMBERS, *CATEGORIES]].astype(dict.fromkeys(CATEGORIES, "category"))
    trees = {"objective": "binary", "num_leaves": 31, "verbose": -1}
    fit = seconds(lambda: lightgbm.train(trees, lightgbm.Dataset(inputs, frame.approved), 100), 3)
    study = {
        "data": {"file": str(file), "id": "id"},
        "attribute": [{"column": name} for name in ("race", *ATTRIBUTES)],
        "existing": {"decision": "approved", "approved": [1], "price": "rate", "controls": [*NUMBERS, *CATEGORIES]},
    }
    time, _, peak, _ = apart(measure, study)
    work = f"A whole run on {rows:,} applications, with ten controls and four attributes, in fits of 100 rounds"
    yield Ratio(work, time / fit, 20, f"{time:.0f} s; a fit takes {fit:.1f} s")
    yield Ratio("Its peak memory, over 2 GB", peak / 2000, 1, f"{peak:.0f} MB")


def one_gap(bench):
    frame, work = applications(bench.rows(100_000)), "One gap after controls on 100,000 rows, over DoubleML's"
    if not find_spec("doubleml"):
        yield Ratio(work, None, 1, "needs `pip install doubleml`")
        return
    from doubleml import DoubleMLData, DoubleMLPLR

    frame = frame[frame.race.isin(["Black", "White"])].reset_index(drop=True)
    settings, found = LENDERS["knock_out"].settings(), []
    settings["existing"]["controls"] = NUMBERS
    ours = seconds(lambda: found.append(examination_of(frame, settings).gap("denial", "race", "Black")), 3)
    data = DoubleMLData.from_arrays(frame[list(NUMBERS)].to_numpy(), 1 - frame.approved, (frame.race == "Black") * 1)
    peer = DoubleMLPLR(data, lightgbm.LGBMRegressor(verbose=-1), lightgbm.LGBMClassifier(verbose=-1))
    theirs = seconds(peer.fit, 3)
    gaps = f"{100 * found[0].value:.2f} and {100 * peer.coef[0]:.2f} points"
    yield Ratio(work, ours / theirs, 1, f"{ours:.1f} s against {theirs:.1f} s, for {gaps}")
