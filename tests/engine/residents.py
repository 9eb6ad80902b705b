"""Made-up applicants whose race, sex, names and places are drawn from the Census tables, so that the truth is known."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from fairdesk.engine.portfolio.census import FOLDER, PARTS_OF_A_PERSON, RACE_KEYS
from fairdesk.engine.study.estimation import RACES

SOUTH, CALIFORNIA = (13, 37), (6,)
RACE = {"name": "race", "estimate": "race", "surname": "surname", "tract": "tract", "reference": "White"}
SEX = {"name": "sex", "estimate": "sex", "first_name": "first_name", "reference": "men"}


@cache
def census(name):
    table = pd.read_parquet(FOLDER / f"{name}.parquet")
    if "name" in table:
        return table[table.name != "ALL OTHER NAMES"]
    return table.assign(**{key: table[key] / PARTS_OF_A_PERSON for key in RACE_KEYS})


def _drawn(rng, weights, size):
    totals = np.cumsum(np.asarray(weights, float))
    return np.searchsorted(totals, rng.random(size) * totals[-1])


def residents(rows, seed=0, states=SOUTH, minorities=1.0, level="tract", black=1.0, regional=0.0):
    """Each race but White applies `minorities` times as often as it does. `mix` is the Black share of the place.

    Black residents apply `black` times as often again. With `regional`, White people bear a surname so many times more
    often as all its bearers in the nation are Black, as they do in much of the South.
    """
    rng, places = np.random.default_rng(seed), census(level)
    places = places[(places.code // (10**9 if level == "tract" else 10**10)).isin(states)] if level != "zip" else places
    people = places[list(RACE_KEYS)].to_numpy(float)
    place, race = np.divmod(
        _drawn(rng, (people * [1, minorities * black, *[minorities] * 4]).ravel(), rows), len(RACES)
    )
    frame = pd.DataFrame(
        {"id": np.arange(rows) + 1, level: places.code.to_numpy()[place], "truth": np.take(RACES, race)}
    )
    frame["mix"] = (people[:, 1] / people.sum(axis=1))[place]
    for column, table in (("surname", census("surnames")), ("first_name", census("first_names"))):
        lines = np.zeros(rows, int)
        for code, key in enumerate(RACE_KEYS):
            weights = table.people * table[key].astype(float)
            weights *= 1 + regional * (table.black / 10_000) * ((column, key) == ("surname", "white"))
            lines[race == code] = _drawn(rng, weights, (race == code).sum())
        frame[column] = table.name.str.title().take(lines).array
    frame["true_sex"] = np.where(rng.random(rows) < table.female.to_numpy()[lines] / 10_000, "women", "men")
    return frame


def lend(frame, seed=0, by_race=0.1, by_place=0.0, overcharge=0.0):
    """Black applicants score lower, and are approved `by_race` less often whatever their score.

    `chance` is that of approval. Every applicant has an outcome.
    """
    rng, black = np.random.default_rng([seed, 1]), (frame.truth == "Black").to_numpy()
    score = rng.normal(size=len(frame)) - 0.4 * black
    chance = 0.62 + 0.3 * expit(1.5 * score) - by_race * black - by_place * frame.mix
    return frame.assign(
        score=np.round(680 + 50 * score),
        income=np.round(np.exp(rng.normal(4, 0.4, len(frame)) + 0.1 * score)),
        product=rng.choice(["card", "car"], len(frame)),
        chance=chance,
        approved=(rng.random(len(frame)) < chance).astype(int),
        repaid=(rng.random(len(frame)) < expit(1.6 + 1.2 * score)).astype(int),
        rate=np.round(7 - 0.3 * score + overcharge * black + rng.normal(0, 0.25, len(frame)), 3),
    )


def loan_file(frame):
    """Without what the lender does not know."""
    return frame.drop(columns=["truth", "true_sex", "mix", "chance"], errors="ignore")


def true_gap(frame, column="approved", group="Black", by="truth", reference="White"):
    means = frame.groupby(by)[column].mean()
    return means[reference] - means[group]
